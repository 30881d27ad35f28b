"""The shipped results are what today's code computes."""

import numpy as np
import pytest

import sjade
from sjade._support.paths import DATA
from sjade.cli.study import shipped_protocol
from sjade.studies.loading import shipped_names
from sjade.studies.plan import Plan, named_methods

# Another processor's rounding sooner or later flips a comparison, after which two runs part ways.
# So only the start of each run is compared.
COMPARED = 1_000


@pytest.mark.parametrize(
    "name",
    [name for name in shipped_names() if not name.startswith(("peers", "practical", "models"))],
)  # benchmarks make the first two kinds, and the last is a part of "paper"
def test_a_shipped_study_holds_its_protocols_runs_in_order(name):
    results = sjade.load_results(name)
    methods, problems, runs, budget, seed = shipped_protocol(name)
    # Each method has whole runs from the first on, although a slow one may not have them all.
    made = results.runs.groupby("method")["run"].nunique()
    planned = Plan(methods, problems, budget, seed).runs(runs)
    planned = [run for run in planned if run.run < made[run.method_name]]
    assert results.runs["key"].tolist() == [
        run.key for run in sorted(planned, key=lambda r: r.position)
    ]
    assert results.failed.empty


@pytest.mark.parametrize(
    ("name", "method", "number"),
    [
        ("paper", "jade", 24),
        ("paper", "jade-knn", 15),
        ("paper", "jade-knn archive=2", 3),
        ("models", "jade-rf", 2),
        ("models", "jade-xgboost", 3),
        ("models", "jade-svr", 12),
        ("archives", "jade-rf archive=5", 1),
        ("archives", "jade-xgboost archive=5", 1),
        ("archives", "jade-svr archive=2", 6),
    ],
)
def test_a_shipped_run_can_be_made_again(name, method, number):
    stored = sjade.load_results(name).select(method, f"F{number}", runs=1)
    settings, problem = named_methods(shipped_protocol(name).methods)[method], sjade.cec2013(number)
    again = sjade.minimize(problem, method=settings, budget=COMPARED, seed=stored.runs["seed"][0])
    early = stored.checkpoints <= COMPARED
    np.testing.assert_allclose(
        again.best_at(stored.checkpoints[early]) - problem.optimum,
        stored.errors[0, early],
        rtol=1e-6,
    )


def test_the_shipped_runs_of_jade_screen_are_todays():
    """Its linear algebra rounds differently from one library to the next, and a run then takes
    another path. So each start must agree, and the ends must be those of the same method."""
    numbers = (1, 6, 11, 12, 14, 15, 22, 26)
    stored = sjade.load_results("peers").select("jade-screen", [f"F{n}" for n in numbers])
    problems, seed = list(map(sjade.cec2013, numbers)), stored.runs["study_seed"][0]
    again = sjade.study(["jade-screen"], problems, runs=2, budget=1000, seed=seed, workers=1)
    np.testing.assert_allclose(
        again.at(25)["error"], stored.select(runs=2).at(25)["error"], rtol=1e-4
    )
    assert set(again.runs["key"]) <= set(stored.runs["key"])
    both = stored + again.rename({"jade-screen": "today"})
    assert abs(sjade.analysis.compare(both, "jade-screen")["effect"].mean()) < 0.4


def test_the_data_stays_small():
    assert sum(file.stat().st_size for file in DATA.rglob("*")) < 25e6

"""The shipped results are what today's code computes."""

import numpy as np
import pytest

import sjade
from sjade.shipped_files import DATA
from sjade.studies.loading import shipped_names
from sjade.studies.plan import named_methods, plan
from sjade.studies.shipped import protocols

# Another processor's rounding sooner or later flips a comparison, after which two runs part ways.
# So only the start of each run is compared.
COMPARED = {"jade-rf": 80, "jade-xgboost": 100}


@pytest.mark.parametrize(
    "name", sorted(set(shipped_names()) - {"peers", "peers-elsewhere"})
)  # a benchmark makes those
def test_a_shipped_study_holds_its_protocols_runs_in_order(name):
    results = sjade.load_results(name)
    planned = sorted(plan(*protocols()[name]), key=lambda run: run.position)
    assert results.runs["key"].tolist() == [run.key for run in planned]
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
        ("archives", "jade-rf archive=5 refit=incremental", 1),
        ("archives", "jade-xgboost archive=5 refit=incremental", 1),
    ],
)
def test_a_shipped_run_can_be_made_again(name, method, number):
    stored = sjade.load_results(name).select(method, f"F{number}", runs=1)
    budget = COMPARED.get(method, 1000 if name == "paper" else 300)
    settings, problem = named_methods(protocols()[name].methods)[method], sjade.cec2013(number)
    again = sjade.minimize(problem, method=settings, budget=budget, seed=stored.runs["seed"][0])
    early = stored.checkpoints <= budget
    np.testing.assert_allclose(
        again.best_at(stored.checkpoints[early]) - problem.optimum,
        stored.errors[0, early],
        rtol=1e-6,
    )


def test_the_shipped_runs_of_jade_screen_are_todays():
    """Its linear algebra rounds differently from one library to the next, so only the start."""
    stored, problem = (
        sjade.load_results("peers").select("jade-screen", "F12", runs=1),
        sjade.cec2013(12),
    )
    again = sjade.minimize(problem, method="jade-screen", budget=1000, seed=stored.runs["seed"][0])
    early = stored.checkpoints <= 60
    np.testing.assert_allclose(
        again.best_at(stored.checkpoints[early]) - problem.optimum,
        stored.errors[0, early],
        rtol=1e-4,
    )


def test_the_data_stays_small():
    assert sum(file.stat().st_size for file in DATA.rglob("*")) < 25e6

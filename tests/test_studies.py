import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import differential_evolution
from sklearn.svm import SVR

import sjade
from sjade.running.identity import identity
from sjade.studies.checkpoints import checkpoints
from sjade.studies.store import Store

PROBLEMS = [sjade.cec2013(1, 2), sjade.cec2013(15, 2)]
BOX = [(-5, 5)] * 2
study = partial(sjade.study, workers=1, progress=False)
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def runs_made(*arguments, **options):
    made = [0]
    study(*arguments, **options, progress=lambda done, total: made.append(done))
    return made[-1]


def test_each_run_is_minimize_with_the_recorded_seed():
    results = study(["jade", "jade-knn"], PROBLEMS, runs=2, budget=300)
    assert list(results.final)[:6] == ["method", "problem", "dim", "run", "error", "nfev"]
    for run, curve in zip(results.runs.itertuples(), results.errors, strict=True):
        problem = sjade.cec2013(int(run.problem[1:]), 2)
        alone = sjade.minimize(problem, method=run.method, budget=300, seed=run.seed)
        np.testing.assert_array_equal(curve, alone.best_at(results.checkpoints) - problem.optimum)
    assert results.runs.groupby("run")["seed"].nunique().eq(1).all()
    assert "numpy" in results.runs["versions"][0]


@given(st.integers(1, 10**8))
def test_checkpoints_hold_the_budget_and_cecs_fractions(budget):
    grid = checkpoints(budget)
    assert grid[0] == 1 and grid[-1] == budget and len(grid) < 170
    assert {max(1, budget // 100), max(1, budget * 3 // 10)} <= set(grid)


def test_more_runs_or_methods_cost_only_the_difference(tmp_path):
    options = {"budget": 100, "store": tmp_path}
    assert runs_made(["jade"], PROBLEMS, runs=2, **options) == 4
    assert runs_made(["jade"], PROBLEMS, runs=3, **options) == 2
    assert (
        runs_made({"plain": sjade.JADE(p=0.2), "near": "jade-knn"}, PROBLEMS, runs=3, **options)
        == 6
    )
    assert runs_made({"jade": sjade.JADE(p=0.3)}, PROBLEMS, runs=3, **options) == 6
    assert runs_made(["jade"], PROBLEMS, runs=3, seed=1, **options) == 6
    assert runs_made(["jade"], PROBLEMS, runs=3, budget=100, reuse=tmp_path) == 0
    # Three different things in this store are called jade, and must not be pooled.
    assert sjade.load_results(tmp_path).final.groupby("method").size().tolist() == [6] * 4


def test_a_function_is_known_by_its_code_and_what_it_reads():
    def shifted(shift):
        return lambda x: x[0] - shift

    calls, counts, settings = [], {"n": 0}, {"scale": 1}

    def logged(x):
        calls.append(x)
        counts["n"] += 1
        return settings["scale"] * x

    assert identity(shifted(1)) == identity(shifted(1)) != identity(shifted(2))
    assert identity(shifted(np.zeros(9999))) != identity(shifted(np.eye(1, 9999, 5000)[0]))
    assert (
        len(
            {
                identity(f)
                for f in (lambda x: x + 1, lambda x: x + 2, partial(max, 1), partial(max, 2))
            }
        )
        == 4
    )
    before, vouched = identity(logged), identity(logged, vouched=True)
    logged(1)
    assert identity(logged, vouched=True) == vouched and identity(logged) != before
    before, settings["scale"] = identity(logged), 2
    assert identity(logged) != before
    assert identity(SVR(C=2)) == identity(SVR(C=2)) != identity(SVR(C=3))


def test_a_version_tells_two_like_functions_apart(tmp_path):
    made = [
        runs_made(["jade"], [sjade.Problem(sum, BOX, version=v)], runs=1, budget=30, store=tmp_path)
        for v in (1, 1, 2)
    ]
    assert made == [1, 0, 1]


def scipy_de(f, bounds, budget, seed):
    differential_evolution(f, bounds, seed=seed, maxiter=budget, tol=0, polish=False)


def test_an_own_optimiser_is_held_to_the_budget(recorder):
    def stubborn(f, bounds, budget, seed):
        f([0, 7])  # outside the box, and better than anything inside
        while True:
            with suppress(Exception):
                f(np.ones((7, 2)))

    f = recorder(lambda x: -x[1])
    results = study([scipy_de, stubborn], [sjade.Problem(f, BOX)], runs=1, budget=100)
    assert len(f.points) == 200 and results.final["nfev"].tolist() == [100, 100]
    assert results.final["error"].tolist() == [min(-x[1] for x in f.points[:100]), -1]


def test_a_run_that_raises_is_recorded_and_tried_again_next_time(tmp_path):
    def broken(f, bounds, budget, seed):
        raise RuntimeError("no licence")

    for expected in (4, 2):
        with pytest.warns(UserWarning, match="2 runs failed.*no licence"):
            assert (
                runs_made(["jade", broken], PROBLEMS, runs=1, budget=50, store=tmp_path) == expected
            )
    results = sjade.load_results(tmp_path)
    assert results.failed["failure"].tolist() == ["RuntimeError: no licence"] * 2
    assert results.methods == ["jade"]


def mixed_study(**options):
    own = sjade.Problem(lambda x: x @ x, BOX, name="own")

    def scipy_de(f, bounds, budget, seed):  # here, so that workers need not import this module
        differential_evolution(f, bounds, seed=seed, maxiter=budget, tol=0, polish=False)

    methods = ["jade", "jade-knn", scipy_de]
    return sjade.study(methods, [PROBLEMS[1], own], runs=3, budget=200, progress=False, **options)


def test_results_are_the_same_on_any_number_of_workers():
    alone, together = mixed_study(workers=1), mixed_study(workers=3)
    assert alone.final.equals(together.final)
    np.testing.assert_array_equal(alone.errors, together.errors)


def test_a_dask_cluster_gives_the_same_results_and_survives_a_killed_worker():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        cluster.get_client() as client,
    ):
        victim = next(iter(client.run(os.getpid).values()))

        def kill_a_worker(done, total):
            if done == 2:
                os.kill(victim, signal.SIGKILL)

        slow = sjade.Problem(lambda x: time.sleep(0.001) or x @ x, BOX, name="slow")
        arguments = {"methods": ["jade"], "problems": [slow], "runs": 12, "budget": 60}
        survived = sjade.study(**arguments, executor=client, progress=kill_a_worker)
        assert victim not in client.run(os.getpid).values()
        assert survived.final.equals(study(**arguments).final)
        assert mixed_study(executor=cluster.scheduler_address).final.equals(
            mixed_study(workers=1).final
        )


@pytest.mark.parametrize("ending", ["SIGKILL", "SIGINT"])
def test_a_killed_study_keeps_its_finished_runs(tmp_path, ending):
    script = f"""
import os, signal, sjade
signal.signal(signal.SIGINT, signal.default_int_handler)
kill = lambda done, total: done == 3 and os.kill(os.getpid(), signal.{ending})
sjade.study(["jade"], [sjade.Problem(sum, {BOX})], runs=9, budget=50, store=".",
            workers=1, progress=kill)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert runs_made(["jade"], [sjade.Problem(sum, BOX)], runs=9, budget=50, store=tmp_path) == 6


def test_a_full_disk_loses_no_finished_run(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    def fill_disk(done, total):
        if done == 2:
            monkeypatch.setattr(os, "fsync", full_disk)

    with pytest.raises(OSError, match="No space") as raised:
        study(
            ["jade"],
            [sjade.Problem(sum, BOX)],
            runs=9,
            budget=50,
            store=tmp_path,
            progress=fill_disk,
        )
    assert len(raised.value.partial_result.final) == 3
    assert len(sjade.load_results(tmp_path).final) == len(list(tmp_path.iterdir())) == 2


def test_studies_can_share_a_store(tmp_path):
    def several_studies(method):
        for runs in range(1, 7):
            study([method, "jade"], [sjade.Problem(sum, BOX)], runs=runs, budget=30, store=tmp_path)

    threads = [
        threading.Thread(target=several_studies, args=[m])
        for m in sjade.sweep("jade", c=[0.2, 0.3, 0.4])
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sjade.load_results(tmp_path).final.groupby("method").size().tolist() == [6] * 4


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-40], lambda b: b"", lambda b: b[:900] + bytes(60) + b[960:]]
)
def test_a_damaged_file_is_named_and_recomputed(tmp_path, damage):
    arguments = {
        "methods": ["jade"],
        "problems": PROBLEMS,
        "runs": 3,
        "budget": 100,
        "store": tmp_path,
    }
    sound = study(**arguments)
    (file,) = tmp_path.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    with pytest.warns(UserWarning, match=f"{file.name} is damaged"):
        assert study(**arguments).final.equals(sound.final)
    assert sjade.load_results(tmp_path).final.equals(sound.final)


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    study(["jade"], PROBLEMS, runs=1, budget=20, store=tmp_path)
    newer = Store(tmp_path).read().replace_schema_metadata({"sjade_format": "3"})
    pq.write_table(newer, tmp_path / "runs-newer.parquet")
    with pytest.raises(ValueError, match="newer sjade"):
        study(["jade"], PROBLEMS, runs=2, budget=20, store=tmp_path)
    assert (tmp_path / "runs-newer.parquet").exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"methods": []}, "methods is empty"),
        ({"methods": [lambda *_: 1, lambda *_: 2]}, "Two methods are called"),
        ({"problems": [sum]}, "sjade.Problem"),
        ({"problems": PROBLEMS * 2}, "Two problems are called"),
        ({"runs": 10**9}, "runs must be"),
        ({"budget": 0}, "budget must be"),
        ({"executor": 4, "workers": None}, "executor must be"),
        (
            {
                "methods": [sjade.JADE(surrogate="knn", archive=1)],
                "problems": [sjade.cec2013(1, 30)],
            },
            "k = 32",
        ),
    ],
)
def test_a_bad_study_is_refused_before_it_starts(tmp_path, changes, message):
    arguments = {"methods": ["jade"], "problems": PROBLEMS, "runs": 1, "budget": 20} | changes
    with pytest.raises((ValueError, TypeError), match=message):
        study(**arguments, store=tmp_path / "store")
    assert not (tmp_path / "store").exists()


def test_the_estimate_counts_only_what_is_missing(tmp_path):
    study(["jade"], PROBLEMS, runs=3, budget=100, store=tmp_path)
    costs = sjade.estimate_cost(
        ["jade", "jade-knn", scipy_de], PROBLEMS, runs=3, budget=100, store=tmp_path
    )
    assert costs["runs"].tolist() == [0, 6, 6]
    assert (costs["core_seconds"] > 0).tolist() == [False, True, True]


def test_the_budget_may_depend_on_the_problem():
    pytest.importorskip("ioh")
    problems = [sjade.bbob(15, dim) for dim in (2, 5)]
    results = study(["jade", "jade-knn"], problems, runs=1, budget=lambda problem: 50 * problem.dim)
    assert results.final["nfev"].tolist() == results.at()["budget"].tolist() == [100, 100, 250, 250]
    assert list(sjade.wilcoxon_table(results).index[:2]) == ["BBOB15 (D = 2)", "BBOB15 (D = 5)"]


@pytest.mark.parametrize(
    ("method", "problem", "workers"),
    [
        ("jade-knn", sjade.cec2013(16, 100), 2),
        ("jade-svr", sjade.cec2013(16), 1),
        ("jade-svr", sjade.cec2013(16), 2),
        (
            lambda f, bounds, budget, seed: all(f(bounds[:, 0]) for _ in range(budget)),
            PROBLEMS[1],
            1,
        ),
    ],
)
def test_stop_ends_the_runs_under_way_and_stores_none_of_them(tmp_path, method, problem, workers):
    stop = threading.Event()
    threading.Timer(0.5, stop.set).start()
    hours = {"runs": 3, "budget": 10**8, "store": tmp_path}
    results = sjade.study([method], [problem], **hours, workers=workers, stop=stop)
    assert results.runs.empty and results.failed.empty and not list(tmp_path.iterdir())


def test_stopping_one_study_leaves_another_running(tmp_path):
    started, released = tmp_path / "started", tmp_path / "released"

    def waits_to_be_released(x):
        started.touch()
        while not released.exists():
            time.sleep(0.01)
        return x @ x

    stop = threading.Event()
    arguments = {"methods": ["jade"], "runs": 2, "workers": 2}
    with ThreadPoolExecutor(1) as thread:
        problem = sjade.Problem(waits_to_be_released, BOX)
        other = thread.submit(sjade.study, problems=[problem], budget=20, **arguments)
        while not (started.exists() or other.done()):
            time.sleep(0.01)
        threading.Timer(0.3, stop.set).start()
        try:
            sjade.study(problems=[sjade.Problem(sum, BOX)], budget=10**8, stop=stop, **arguments)
        finally:
            released.touch()
    assert len(other.result().final) == 2


def test_a_local_worker_that_dies_ends_the_study_and_the_next_one_works():
    fatal = sjade.Problem(lambda x: os._exit(1), BOX)
    with pytest.raises(BrokenExecutor):
        sjade.study(["jade"], [fatal], runs=2, budget=20, workers=2)
    assert not mixed_study(workers=2).final.empty

"""No evaluation is lost, and no process is left behind."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import psutil
import pytest

import sjade

BOX = [(-5, 5)] * 2
SLEEPER = [sys.executable, "-c", "import time; time.sleep(600)"]


def has_gone(pid):
    deadline = time.monotonic() + 60
    with suppress(psutil.NoSuchProcess):
        while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.05)
    return True


def test_a_function_may_load_a_large_model_once():
    loaded = []

    def f(x):
        loaded.append(np.ones(45_000_000) if not loaded else time.sleep(0.3))
        return len(loaded)

    result = sjade.minimize(f, BOX, budget=8, timeout=60)
    assert not result.failures and result.best_at([1, 8]).tolist() == [1, 1]


@pytest.mark.parametrize("afterwards", [lambda: np.nan, lambda: 1 / 0, lambda: -99.0])
def test_an_interrupt_that_the_function_swallows_stops_the_run_unrecorded(
    tmp_path, recorder, afterwards
):
    def swallowing(x):
        if len(f.points) < 5:
            return 1.0
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
        return afterwards()

    f, usual = recorder(swallowing), signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        result = sjade.minimize(f, BOX, budget=40, retries=1, journal=tmp_path / "run.csv")
    finally:
        signal.signal(signal.SIGINT, usual)
    assert (result.nfev, result.fun, result.failures) == (
        4,
        1,
        [],
    ) and "Interrupted" in result.message
    assert len((tmp_path / "run.csv").read_text().splitlines()) == 2 + 4


def test_a_crashing_point_on_dask_is_one_recorded_failure(tmp_path):
    distributed = pytest.importorskip("distributed")
    fatal = sjade.Optimizer(BOX, method="jade", budget=6, seed=0).ask()[2, 0]

    def f(x):
        if x[0] == fatal:
            (tmp_path / f"crash-{os.getpid()}").touch()
            os._exit(1)
        return x @ x

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=1, **options) as cluster,
        cluster.get_client() as client,
    ):
        result = sjade.minimize(
            f, BOX, method="jade", budget=6, seed=0, timeout=60, executor=client
        )
    assert (result.nfev, len(result.failures), len(list(tmp_path.iterdir()))) == (6, 1, 1)


def test_nothing_new_starts_on_an_executor_after_the_time_limit_or_a_fatal_error(recorder):
    slow, broken = recorder(lambda x: time.sleep(0.3) or 1.0), recorder(lambda x: 1 / 0)
    with ThreadPoolExecutor(2) as pool:
        result = sjade.minimize(slow, BOX, method="jade", time_limit=0.5, executor=pool)
        with pytest.raises(ZeroDivisionError):
            sjade.minimize(broken, BOX, method="jade", executor=pool)
    assert 2 <= result.nfev == len(slow.points) <= 4 and len(broken.points) == 2


def test_a_crash_takes_its_program_along_and_an_exit_is_a_failure(tmp_path):
    def f(x):
        if (tmp_path / "pid").exists():
            sys.exit(3)
        (tmp_path / "pid").write_text(str(subprocess.Popen(SLEEPER).pid))
        os._exit(1)

    with pytest.raises(RuntimeError, match="SystemExit: 3") as raised:
        sjade.minimize(f, BOX, budget=2, timeout=60)
    assert len(raised.value.partial_result.failures) == 2
    assert has_gone(int((tmp_path / "pid").read_text()))


@pytest.mark.parametrize(
    "call",
    [
        "study(['jade'], [sjade.Problem(f, box)], runs=2, budget=9, workers=2)",
        "minimize(f, box, workers=2)",
    ],
)
def test_after_a_kill_no_worker_and_no_program_goes_on(tmp_path, call):
    script = f"""
import os, subprocess, sjade
def f(x):
    program = subprocess.Popen({SLEEPER})
    open(f"{{os.getpid()}} {{program.pid}}", "w").close()
    program.wait()
box = {BOX}
sjade.{call}
"""
    owner = subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path)
    while len(list(tmp_path.iterdir())) < 2 and owner.poll() is None:
        time.sleep(0.05)
    owner.kill()
    assert owner.wait() == -signal.SIGKILL
    assert all(has_gone(int(pid)) for file in tmp_path.iterdir() for pid in file.name.split())


def test_added_journal_columns_are_kept_to_the_letter(tmp_path):
    journal, options = tmp_path / "run.csv", {"method": "jade", "seed": 0, "budget": 20}
    optimizer = sjade.Optimizer(BOX, journal=journal, **options)
    optimizer.tell(optimizer.ask(4), [1.0, 2.0, 3.0, 4.0])
    title, *lines = journal.read_text().splitlines()
    notes = ["sample", "001", "1.10", "12345678901234567890", " to do"]
    edited = [f"{line},{note}" for line, note in zip(lines, notes, strict=True)]
    journal.write_text("\n".join([title, *edited]))
    optimizer = sjade.Optimizer(BOX, journal=journal, **options)
    optimizer.tell(optimizer.ask(1), 5.0)
    assert journal.read_text().splitlines()[1:-1] == edited and optimizer.nfev == 5


def test_the_default_budget_fits_a_journal(tmp_path):
    assert (
        sjade.Optimizer([(0, 1)] * 200, method="jade", journal=tmp_path / "run.csv").budget > 15_000
    )


def test_it_works_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "uncached.py").write_text(
        "import numba.core.caching as caching\n"
        "def refuse(self): raise PermissionError\n"
        "caching._CacheLocator.ensure_cache_path = refuse\n"
        "from sjade.algorithm.jade import share_of\nprint(share_of(0.2, 20))"
    )
    assert (
        subprocess.check_output([sys.executable, tmp_path / "uncached.py"], text=True).strip()
        == "4"
    )

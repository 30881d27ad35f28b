"""How long users wait: start-up, the command line, panels, notebooks and workers."""

import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import nbformat
import pyarrow.compute as pc
from nbclient import NotebookClient

import sjade
from sjade import course
from sjade._support.paths import NOTEBOOKS
from sjade.studies.protocol import cec2013_suite
from sjade.studies.results import with_column
from sjade.studies.store import Store
from sjade.widgets import (
    ArchivePanel,
    ConvergencePanel,
    LivePanel,
    ResultsPanel,
    StudyPanel,
    WilcoxonPanel,
)


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def start_up() -> None:
    first_run = "import sjade; sjade.minimize(sjade.cec2013(1), method='jade-knn', budget=1000)"
    for label, code in (("import sjade", "import sjade"), ("import and a first run", first_run)):
        command = partial(subprocess.run, [sys.executable, "-c", code], check=True)
        print(f"{label}: {min(timed(command) for _ in range(3)):.2f} s")


def live_panel() -> None:
    models = ("jade-knn", "jade-rf", "jade-xgboost", "jade-svr")
    LivePanel(15, models=models, runs=1, budget=60).still()
    race = LivePanel(15, models=models, runs=5, budget=1_000)
    print(f"Five runs of 1,000: {timed(race.job.start) + timed(race.job.wait):.1f} s")
    panel = LivePanel(15, models=models, budget=100_000)
    panel.still()  # as showing the panel does

    def first_curve() -> None:
        panel.job.run.click()
        while not panel.shown.data:
            time.sleep(0.005)

    print(f"Run to first curve, all four models: {timed(first_curve):.2f} s")
    time.sleep(12)  # so that the training sets have grown
    print(f"Stop: {timed(lambda: (panel.job.stop.click(), panel.job.wait())):.2f} s")


def slowest_answer(*controls: Any) -> float:
    """Over up to eight options of each control."""
    return max(
        timed(partial(setattr, control, "index", index))
        for control in controls
        for index in range(len(control.options))[:: -(1 + len(control.options) // 8)]
    )


def stored_views() -> None:
    table, boxes, curves, other = (
        WilcoxonPanel(),
        ArchivePanel("archives"),
        ConvergencePanel(),
        ResultsPanel("paper"),
    )
    for name, seconds in {
        "Table 1": slowest_answer(table.test.test, table.budget),
        "box plots, one function or all 28": slowest_answer(boxes.function, boxes.model),
        "Figure 1": slowest_answer(curves.functions[0], curves.statistic),
        "the other views": slowest_answer(other.kind),
    }.items():
        print(f"slowest answer, {name}: {1000 * seconds:.0f} ms")


def lessons() -> None:
    game = course.GamePanel()
    game.round.value = "with a map"
    clicks = [timed(partial(game.click, x, x * x % 100)) for x in range(-96, 100, 8)]
    print(f"slowest answer, GamePanel: {1000 * max(clicks):.0f} ms")
    infill, control, inside = course.InfillPanel(), course.ControlPanel(), course.ScreenPanel()
    for panel, changes in {
        infill: {"criterion": "lcb", "curve": "a hidden well", "step": 7},
        control: {"control": "ranking", "host": "CMA-ES", "function": 6, "generation": 3},
        inside: {"function": 2, "step": 20, "seed": 1},
    }.items():
        waits = [timed(partial(setattr, getattr(panel, k), "value", v)) for k, v in changes.items()]
        print(f"slowest answer, {type(panel).__name__}: {1000 * max(waits):.0f} ms")


def store_copies(name: str, copies: int, folder: str) -> int:
    """As if a shipped study had so many times its runs. Return their number."""
    table = sjade.load_results(name).table
    runs = pc.max(table["run"]).as_py() + 1
    for copy in range(copies):
        keyed = with_column(table, "key", [f"{key}-{copy}" for key in table["key"].to_pylist()])
        Store(folder).add(with_column(keyed, "run", pc.add(table["run"], runs * copy)))
    Store(folder).merge_parts()
    return copies * len(table)


def ten_times_the_results() -> None:
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            runs = store_copies("paper", copies, folder)
            work = lambda: sjade.wilcoxon_table(sjade.load_results(folder))  # noqa: E731
            print(f"load and tabulate {runs:,} runs: {min(timed(work), timed(work)):.2f} s")


def a_large_sweep() -> None:
    """The 9,408 runs of the worked study, eleven times over."""
    with tempfile.TemporaryDirectory() as folder:
        store_copies("knn-settings", 11, folder)
        panel = ResultsPanel(sjade.load_results(folder))
    panel.still()
    for view in panel.kind.options:
        panel.kind.value = view
        print(f"{view}: {1000 * slowest_answer(panel.budget):.0f} ms", flush=True)


def a_study_in_three_ways() -> None:
    for functions, runs, budget in (("1 12", 3, 1_000), ("1-28", 11, 5_000)):
        with tempfile.TemporaryDirectory() as folder:
            panel = StudyPanel(functions=functions, runs=runs, budget=budget, store=f"{folder}/a")
            panel.estimate.join()
            request, estimate = panel.request(), panel.cost.value
            methods, problems, *_ = request.protocol()
            job = {"runs": runs, "budget": budget, "store": f"{folder}/b", "progress": False}
            command = [sys.executable, "-m", *shlex.split(request.command(f"{folder}/c"))]
            seconds = {
                "function": timed(partial(sjade.study, methods, problems, **job)),
                "panel": timed(panel.job.start) + timed(panel.job.wait),
                "command": timed(partial(subprocess.run, command, check=True, capture_output=True)),
            }
        print(estimate, ", ".join(f"{k} {s:.2f} s" for k, s in seconds.items()))


def two_cores() -> None:
    work = partial(
        sjade.study, ["jade-knn"], cec2013_suite(), runs=3, budget=100_000, progress=False
    )
    one, two = (timed(partial(work, workers=workers)) for workers in (1, 2))
    print(f"84 runs: {one:.1f} s on one worker, {two:.1f} s on two: {one / two:.2f}×")


def three_ways() -> None:
    """One job through the function, the command line and the live panel."""
    for dim, budget in ((2, 1_000), (10, 1_000), (10, 100_000), (50, 20_000), (100, 20_000)):
        job = {"runs": 5, "budget": budget}
        study = partial(sjade.study, ["jade", "jade-knn"], [sjade.cec2013(16, dim)], **job)
        panel = LivePanel(16, dim, ("jade-knn",), **job)
        panel.job.start(), panel.job.wait()  # a notebook has loaded all it needs by showing it
        with tempfile.TemporaryDirectory() as folder:
            options = (
                f"--methods jade jade-knn --functions 16 --dim {dim} --runs 5 --budget {budget}"
            )
            command = [sys.executable, "-m", "sjade", "study", *options.split(), "--store", folder]
            seconds = {
                "function": timed(partial(study, progress=False)),
                "command": timed(partial(subprocess.run, command, check=True, capture_output=True)),
                "panel": timed(panel.job.start) + timed(panel.job.wait),
            }
        print(f"D = {dim}, {budget:,}:", ", ".join(f"{k} {s:.2f} s" for k, s in seconds.items()))


def notebooks() -> None:
    """From starting the kernel to the end of the last cell."""
    for path in sorted(NOTEBOOKS.glob("*.ipynb")):
        with tempfile.TemporaryDirectory() as folder:
            client = NotebookClient(nbformat.read(path, as_version=4), store_widget_state=False)
            print(f"{path.stem}: {timed(partial(client.execute, cwd=folder)):.1f} s", flush=True)


PARTS = {
    part.__name__: part
    for part in (
        start_up,
        three_ways,
        live_panel,
        stored_views,
        lessons,
        ten_times_the_results,
        a_large_sweep,
        a_study_in_three_ways,
        two_cores,
        notebooks,
    )
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()

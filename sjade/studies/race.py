"""Methods racing on one problem, each on a thread of its own, to be watched while they run."""

import threading
import time
from typing import Any, NamedTuple

import numpy as np

from sjade._support.arrays import Floats, Indices
from sjade.problems.problem import Problem
from sjade.running.executors import checked_workers
from sjade.running.runs import start_run
from sjade.studies.checkpoints import checkpoints
from sjade.studies.plan import Plan, PlannedRun
from sjade.studies.results import errors_of

SECONDS_BETWEEN_REPORTS = 0.15
SECONDS_OF_PACE = 0.3  # of work, over which a method's pace is measured


class Standing(NamedTuple):
    """Where one method is. `nfev` reaches as far as the slowest of its runs has come."""

    nfev: Indices
    errors: Floats  # runs × nfev
    records: Any  # the generations of all its runs
    share_done: float
    work_left: float | None  # in seconds of one core, once the pace can be told


class Race:
    """The same runs as `study` makes for these arguments. A method's runs take turns, so that
    its median grows steadily."""

    def __init__(self, methods: Any, problem: Problem, runs: int, budget: int, seed: int) -> None:
        self.problem, self.budget, self.runs = problem, budget, runs
        planned = Plan(methods, [problem], budget, seed).runs(runs)
        self.methods = list(dict.fromkeys(run.method_name for run in planned))
        self.standings: dict[str, Standing] = {}
        self.errors: dict[str, Exception] = {}
        self.stop = threading.Event()
        self._threads = [
            threading.Thread(
                target=self._run_method,
                args=[[run for run in planned if run.method_name == name]],
                daemon=True,
            )
            for name in self.methods
        ]

    @property
    def share_done(self) -> float:
        """Of the slowest method."""
        return min(s.share_done if s else 0.0 for s in map(self.standings.get, self.methods))

    @property
    def seconds_left(self) -> float | None:
        """All the work that is left, at the rate at which work has been getting done."""
        running = [name for name in self.methods if name not in self.errors]
        left: list[Any] = [s and s.work_left for s in map(self.standings.get, running)]
        if None in left or not left:
            return None
        clock, work = self._started
        cores = min(
            (time.process_time() - work) / (time.monotonic() - clock), checked_workers(None, None)
        )
        return max(sum(left) / cores, max(left) / min(1, cores))

    def start(self) -> None:
        self._started = time.monotonic(), time.process_time()
        for thread in self._threads:
            thread.start()

    def wait(self, seconds: float | None = None) -> bool:
        """Return whether the race is over."""
        for thread in self._threads:
            thread.join(seconds)
            if thread.is_alive():
                return False
        return True

    def _run_method(self, planned: list[PlannedRun]) -> None:
        name, reported = planned[0].method_name, -np.inf
        marks: list[tuple[float, float]] = []
        runs: list[Any] = []
        try:
            runs = [start_run(p.problem, p.method, p.budget, p.seed) for p in planned]
            while (unfinished := [run for run in runs if not run.done]) and not self.stop.is_set():
                min(unfinished, key=lambda run: run.nfev).advance()
                is_due = time.monotonic() - reported > SECONDS_BETWEEN_REPORTS
                if is_due and all(run.nfev for run in runs):
                    self.standings[name] = self._standing(runs, marks)
                    reported = time.monotonic()
        except Exception as error:
            self.errors[name] = error
        if runs:
            self.standings[name] = self._standing(runs, marks)

    def _standing(self, runs: list[Any], marks: list[tuple[float, float]]) -> Standing:
        results = [run.result() for run in runs]
        reached = [self.budget if result.success else result.nfev for result in results]
        grid = checkpoints(self.budget)
        nfev = np.append(grid[grid < min(reached)], min(reached))
        return Standing(
            nfev,
            errors_of(np.array([result.best_at(nfev) for result in results]), self.problem.optimum),
            np.concatenate([result.records[1:] for result in results]),
            share_done=np.mean(reached).item() / self.budget,
            work_left=self._work_left(runs[0].settings, np.mean(reached).item(), marks),
        )

    def _work_left(
        self, settings: Any, nfev: float, marks: list[tuple[float, float]]
    ) -> float | None:
        """An evaluation costs in proportion to the training set, until that is full."""
        full = settings.training_size(self.problem.dim) if settings.surrogate else 1

        def effort(nfev: float) -> float:
            return min(nfev, full) ** 2 / 2 + full * max(0, nfev - full)

        marks.append((time.thread_time(), effort(nfev)))
        now, done = marks[-1]
        # The latest half says the most, and the first mark may have waited for the compiler.
        then, before = marks[len(marks) // 2 - (len(marks) > 2)]
        if nfev < self.budget and (now - then < SECONDS_OF_PACE or done == before):
            return None
        return (effort(self.budget) - done) * (now - then) / ((done - before) or 1)

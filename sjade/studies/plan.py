"""Methods × problems × runs, each with the key under which it is stored."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sjade._support.checks import whole_number
from sjade.algorithm.base import Settings
from sjade.algorithm.presets import PRESETS, settings_of
from sjade.problems.problem import Problem
from sjade.running.base import checked_budget
from sjade.running.identity import digest, is_wholly_ours
from sjade.running.objective import Objective
from sjade.running.runs import Run
from sjade.running.space import Space
from sjade.running.values import values_agree
from sjade.studies.baselines import BASELINES, baseline
from sjade.studies.keys import method_identity, problem_identity
from sjade.studies.own_method import Method

MOST_RUNS = 1_000_000


class PlannedRun(NamedTuple):
    key: str
    method_name: str
    method: Settings | Method
    method_identity: str
    problem: Problem
    problem_identity: str
    budget: int
    study_seed: int
    run: int
    seed: int
    position: int  # among the study's pairs of problem and method


class Plan:
    """The identities are taken once, before any call can change a function's state."""

    def __init__(self, methods: Any, problems: Any, budget: Any, seed: int) -> None:
        self.methods, self.problems = named_methods(methods), checked_problems(problems)
        self.checked_runs(1)
        self.seed = whole_number("seed", seed, 0, 2**63 - 1)
        self.budgets = [
            checked_budget(budget(p) if callable(budget) else budget) for p in self.problems
        ]
        self._of_methods = _kept_apart(
            (method_identity(method, getattr(method, "name", "") or name), name, method)
            for name, method in self.methods.items()
        )
        self._of_problems = _kept_apart(
            (problem_identity(problem), problem.name, problem.function) for problem in self.problems
        )
        self._is_checked = False
        sizes = {
            (p.dim if p.suite else p, b): p
            for p, b in zip(self.problems, self.budgets, strict=True)
        }
        for (_, allowed), problem in sizes.items():
            for method in self.methods.values():
                if not isinstance(method, Method):  # refuses impossible sizes now
                    Run(problem, method=method, budget=allowed, seed=0)

    def checked_runs(self, runs: int) -> int:
        return whole_number("runs", runs, 1, MOST_RUNS // (len(self.methods) * len(self.problems)))

    def runs(self, count: int) -> list[PlannedRun]:
        """Ordered run by run across all problems, so that an unfinished study is already usable."""
        pairs = [
            (name, method, of_method, *about_problem)
            for about_problem in zip(self.problems, self._of_problems, self.budgets, strict=True)
            for (name, method), of_method in zip(
                self.methods.items(), self._of_methods, strict=True
            )
        ]
        planned = []
        for run in range(self.checked_runs(count)):
            run_seed = seed_of_run(self.seed, run)
            for position, pair in enumerate(pairs):
                _, _, of_method, _, of_problem, allowed = pair
                key = digest(f"{of_method} {of_problem} {allowed} {self.seed} {run}")
                planned.append(PlannedRun(key, *pair, self.seed, run, run_seed, position))
        return planned

    def check_problems(self, stores: list[pa.Table]) -> None:
        """No description sees a data file or a program. So a user's problem must give a stored
        point its stored value, or else it is a new edition, with runs of its own."""
        if self._is_checked:
            return
        self._is_checked = True
        stored = {each for rows in stores for each in rows["problem_identity"].unique().to_pylist()}
        for i, problem in enumerate(self.problems):
            if problem.suite or problem.version is not None:
                continue
            edition = self._of_problems[i]
            while digest(edition) in stored:
                edition = digest(edition)
            is_same = all(_behaves_as_stored(problem, edition, rows) for rows in stores)
            self._of_problems[i] = edition if is_same else digest(edition)


def _behaves_as_stored(problem: Problem, identity: str, stored: pa.Table) -> bool:
    rows = stored.filter(pc.equal(stored["problem_identity"], identity))
    samples = rows.filter(pc.is_finite(rows["sample_value"])).slice(0, 1).to_pylist()
    if not samples:  # with runs but no sample there is no way to tell
        return not len(rows)
    try:
        objective = Objective(problem, Space(problem.bounds))
        (value,) = objective.values(np.array([samples[0]["sample_x"]]))
    except Exception:  # the new runs will say why
        return False
    return values_agree(value, samples[0]["sample_value"])


def _kept_apart(described: Iterable[tuple[str, str, Any]]) -> list[str]:
    """From (identity, name, thing). Objects that only look alike get their names added."""
    described, objects = list(described), defaultdict(set)
    for identity, _, thing in described:
        if not is_wholly_ours(thing):
            objects[identity].add(id(thing.function if isinstance(thing, Method) else thing))
    return [
        digest(f"{identity} {name}") if len(objects[identity]) > 1 else identity
        for identity, name, _ in described
    ]


def seed_of_run(study_seed: int, run: int) -> int:
    """The same for every method, so that runs can be compared in pairs."""
    return int(np.random.SeedSequence([study_seed, run]).generate_state(1)[0] >> 1)


def _flattened(methods: Any) -> Iterable[tuple[str, Any]]:
    if isinstance(methods, Mapping):
        return [(str(name), method) for name, method in methods.items()]
    if isinstance(methods, Iterable) and not isinstance(methods, str):
        return [pair for item in methods for pair in _flattened(item)]
    return [("", methods)]


def method_of(given: Any) -> Settings | Method:
    if isinstance(given, str) and given.lower() not in PRESETS:
        if given.lower() not in BASELINES:
            names = ", ".join(map(repr, [*PRESETS, *BASELINES]))
            raise ValueError(f"A method's name must be one of {names}; got {given!r}")
        return baseline(given.lower())
    return (
        given
        if isinstance(given, Method)
        else Method(given)
        if callable(given)
        else settings_of(given)
    )


def named_methods(methods: Any) -> dict[str, Settings | Method]:
    """Settings that would share a label, such as two models of one class, are numbered."""
    named: dict[str, Settings | Method] = {}
    for given_name, given in _flattened(methods):
        method = method_of(given)
        if isinstance(method, Method):
            name = given_name or method.name or getattr(method.function, "__name__", "own")
        else:
            name, number = given_name or method.label, 1
            while not given_name and name in named and not _is_same(named[name], method):
                name = f"{method.label} #{(number := number + 1)}"
        if name in named and not _is_same(named[name], method):
            raise ValueError(f"Two methods are called {name!r}. Name them: {{'a': ..., 'b': ...}}")
        named[name] = method
    if not named:
        raise ValueError("methods is empty: give at least one, such as ['jade', 'jade-knn']")
    return named


def _is_same(one: Any, other: Any) -> bool:
    if isinstance(one, Method) or (is_wholly_ours(one) and is_wholly_ours(other)):
        return one == other
    return one is other


def checked_problems(problems: Any) -> list[Problem]:
    problems = list(problems) if isinstance(problems, Iterable) else [problems]
    if not problems:
        raise ValueError("problems is empty: give at least one, such as [sjade.cec2013(1)]")
    seen = set()
    for problem in problems:
        if not isinstance(problem, Problem):
            raise TypeError(
                "problems must come from sjade.cec2013, sjade.bbob or "
                f"sjade.Problem(function, bounds); got {problem!r}"
            )
        if (problem.name, problem.dim) in seen:
            raise ValueError(f"Two problems are called {problem.name!r}. Give each its own name.")
        seen.add((problem.name, problem.dim))
    return problems

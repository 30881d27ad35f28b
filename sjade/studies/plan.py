"""Methods × problems × runs, each with the key under which it is stored."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import islice, product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from sjade.algorithm.presets import Settings, label_of, settings_of
from sjade.checks import whole_number
from sjade.problems.problem import Problem
from sjade.running.course import checked_budget
from sjade.running.runs import Run
from sjade.running.space import Space
from sjade.studies.identity import identity
from sjade.surrogates import NAMED

MOST_RUNS = 1_000_000
MOST_SWEPT = 100_000


@dataclass(frozen=True)
class Method:
    """Your own optimiser: `function(f, bounds, budget, seed)`. It returns nothing; the study
    watches its calls of f, and ends it when the budget is spent.

    Change `version` when the function's behaviour changes but its source does not.
    """

    function: Callable[..., Any]
    name: str = ""
    version: str | int | None = None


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


def sweep(method: Any, **values: Iterable[Any]) -> list[Settings]:
    """A method at every combination of the given settings.

    >>> [label_of(settings) for settings in sweep("jade-knn", archive=[2, 20])]
    ['jade-knn archive=2', 'jade-knn']
    """
    for name, options in values.items():
        if isinstance(options, str) or not isinstance(options, Iterable):
            raise TypeError(f"{name} must be a list of values to try; got {options!r}")
    lists = [list(islice(options, MOST_SWEPT + 1)) for options in values.values()]
    if prod(map(len, lists)) > MOST_SWEPT:
        raise ValueError(f"A sweep may have up to {MOST_SWEPT:,} combinations of values")
    base = settings_of(method)
    return [replace(base, **dict(zip(values, row, strict=True))) for row in product(*lists)]


def seed_of_run(study_seed: int, run: int) -> int:
    """The same for every method, so that runs can be compared in pairs."""
    return int(np.random.SeedSequence([study_seed, run]).generate_state(1)[0] >> 1)


def _flattened(methods: Any) -> Iterable[tuple[str, Any]]:
    if isinstance(methods, Mapping):
        return [(str(name), method) for name, method in methods.items()]
    if isinstance(methods, Iterable) and not isinstance(methods, str):
        return [pair for item in methods for pair in _flattened(item)]
    return [("", methods)]


def method_identity(method: Settings | Method) -> str:
    if isinstance(method, Method):
        return _shortened(identity([method.function, method.version]))
    revisions = {"revision": method.revision}
    model = NAMED[method.surrogate] if isinstance(method.surrogate, str) else method.surrogate
    if hasattr(model, "revision"):
        revisions["model"] = model.revision
    return _shortened(identity([method, revisions]))


def named_methods(methods: Any) -> dict[str, Settings | Method]:
    named: dict[str, Settings | Method] = {}
    for given_name, given in _flattened(methods):
        method = Method(given) if callable(given) else given
        if isinstance(method, Method):
            name = given_name or method.name or getattr(method.function, "__name__", "own")
        else:
            method = settings_of(method)
            name = given_name or label_of(method)
        if name in named and method_identity(named[name]) != method_identity(method):
            raise ValueError(f"Two methods are called {name!r}. Name them: {{'a': ..., 'b': ...}}")
        named[name] = method
    if not named:
        raise ValueError("methods is empty: give at least one, such as ['jade', 'jade-knn']")
    return named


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


def problem_identity(problem: Problem) -> str:
    space = Space(problem.bounds)
    box = [space.names if space.is_named else None, space.variables]
    text = identity([problem.function, box, problem.optimum, problem.version])
    return _digest(text)


def plan(methods: Any, problems: Any, runs: int, budget: Any, seed: int) -> list[PlannedRun]:
    """Ordered run by run across all problems, so that an unfinished study is already usable."""
    methods, problems = named_methods(methods), checked_problems(problems)
    runs = whole_number("runs", runs, 1, MOST_RUNS // (len(methods) * len(problems)))
    seed = whole_number("seed", seed, 0, 2**63 - 1)
    identities = {name: method_identity(method) for name, method in methods.items()}
    pairs = []
    for problem in problems:
        allowed = checked_budget(budget(problem) if callable(budget) else budget)
        described = problem_identity(problem)
        for name, method in methods.items():
            if not isinstance(method, Method):
                Run(problem, method=method, budget=allowed, seed=0)  # refuses impossible sizes now
            pairs.append((name, method, identities[name], problem, described, allowed))
    planned = []
    for run in range(runs):
        run_seed = seed_of_run(seed, run)
        for position, pair in enumerate(pairs):
            _, _, of_method, _, of_problem, allowed = pair
            key = _digest(f"{of_method} {of_problem} {allowed} {seed} {run}")
            planned.append(PlannedRun(key, *pair, seed, run, run_seed, position))
    return planned


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def _shortened(text: str) -> str:
    """Settings stay readable in the store; a long source is replaced by its digest."""
    return text if len(text) <= 400 else _digest(text)

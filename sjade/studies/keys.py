"""What a stored run says of its method and its problem: their identities, and their plain data."""

import json
from typing import Any

from sjade.algorithm.base import Settings
from sjade.problems.problem import Problem
from sjade.running.identity import digest, identity
from sjade.running.space import Space
from sjade.studies.own_method import Method
from sjade.surrogates import NAMED, parts_of

LONGEST_READABLE = 400  # settings stay readable in the store, and anything longer is a digest


def method_identity(method: Settings | Method, name: str = "") -> str:
    """A `version` hides a function's data, so then only its name can tell it from its siblings."""
    if isinstance(method, Method):
        if method.version is None:
            return digest(identity(method.function))
        return digest(identity((method.function, method.version, name), vouched=True))
    revisions: dict[str, Any] = {"revision": method.revision}
    surrogate = NAMED[method.surrogate]() if isinstance(method.surrogate, str) else method.surrogate
    model, *inner = parts_of(surrogate)
    if hasattr(model, "revision"):
        revisions["model"] = model.revision
    if of_inner := [part.revision for part in inner if hasattr(part, "revision")]:
        revisions["inner"] = of_inner
    text = identity([method, revisions])
    return text if len(text) <= LONGEST_READABLE else digest(text)


def problem_identity(problem: Problem) -> str:
    space, is_vouched = Space(problem.bounds), problem.version is not None
    box = (tuple(space.names) if space.is_named else None, tuple(space.variables))
    parts = (problem.function, box, problem.optimum, problem.version)
    return digest(identity((*parts, problem.name) if is_vouched else parts, is_vouched))


def place_in_suite(problem: Problem) -> dict[str, Any]:
    function: Any = problem.function
    if problem.suite is None:
        return {}
    return {"suite": problem.suite, "function": function.number, "instance": function.instance}


def settings_as_json(method: Settings | Method) -> str | None:
    return None if isinstance(method, Method) else json.dumps(method.as_data())

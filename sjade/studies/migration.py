"""Stores of format 1 gain the columns of format 2 as they load. Their files are not changed.

The suite and the settings are recovered from the identities, which cannot lie as a name can.
"""

import json
import re
from contextlib import suppress
from functools import cache
from typing import Any

import pyarrow as pa

from sjade import surrogates
from sjade.algorithm.presets import PRESETS
from sjade.problems import SUITES, Problem
from sjade.studies.keys import problem_identity, settings_as_json

USUAL_INSTANCES = range(1, 16)


def from_format_one(table: pa.Table, schema: pa.Schema) -> pa.Table:
    problems = ["problem_identity", "problem", "dim", "optimum"]
    distinct = table.group_by(problems).aggregate([]).select(problems).to_pylist()
    places = {row["problem_identity"]: _place(*row.values()) for row in distinct}
    of_problem = table["problem_identity"].combine_chunks().dictionary_encode()
    of_method = table["method_identity"].combine_chunks().dictionary_encode()
    for field in (field for field in schema if field.name not in table.column_names):
        if field.name == "settings":
            values, rows = list(map(_settings, of_method.dictionary.to_pylist())), of_method
        else:
            keys, rows = of_problem.dictionary.to_pylist(), of_problem
            values = [places[key].get(field.name) for key in keys]
        table = table.append_column(field, pa.array(values, field.type).take(rows.indices))
    return table


@cache
def _place(identity: str, name: str, dim: int, optimum: float | None) -> dict[str, Any]:
    """The numbers in the name are tried first, but only the identity decides."""
    if optimum is None:
        return {}
    hints = [int(number) for number in re.findall(r"\d{1,7}", name)]
    for suite, instances in (("cec2013", [1]), ("bbob", [*hints[1:], *USUAL_INSTANCES])):
        kind = SUITES[suite].function
        box = [(-kind.edge, kind.edge)] * dim
        for instance in instances:
            for number in [*hints[:1], *kind.numbers]:
                function = kind(number, dim, instance)
                if problem_identity(Problem(function, box, optimum=optimum)) == identity:
                    return {"suite": suite, "function": number, "instance": instance}
    return {}


@cache
def _settings(identity: str) -> str | None:
    """None for an optimiser of the user's own, or for settings too long to be spelled out."""
    hosts = {type(preset).__name__: type(preset) for preset in PRESETS.values()}
    with suppress(ValueError, TypeError, KeyError):
        (host, values), _ = json.loads(identity)
        if isinstance(values.get("surrogate"), list):
            values["surrogate"] = _model(*values["surrogate"])
        return settings_as_json(hosts[host](**values))
    return None


def _model(name: Any, values: Any = None, *_: Any) -> Any:
    """One of ours is made again. Any other is known by its class's name alone."""
    name = name[0] if isinstance(name, list) else name
    with suppress(AttributeError, TypeError, ValueError):
        inner = {key: _model(*value) for key, value in values.items() if isinstance(value, list)}
        return getattr(surrogates, name)(**values | inner)
    return type(name, (), dict.fromkeys(["fit", "predict", "update"]))()

"""A study as the command line and the study panel spell it: names, numbers and short texts."""

import json
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sjade._support.checks import one_of
from sjade.algorithm.presets import PRESETS
from sjade.problems import SUITES, Problem
from sjade.running.variables import Log
from sjade.studies.designs import design, sweep
from sjade.studies.plan import method_of
from sjade.studies.protocol import StudyProtocol


@dataclass(frozen=True, kw_only=True)
class Request:
    """`sweeps` are texts such as "archive=2,5,10", or for a design "archive=2:50:log"."""

    methods: tuple[str, ...] = ()
    sweeps: tuple[str, ...] = ()
    design: str = "grid"
    points: int = 64
    suite: str = "cec2013"
    functions: str = ""
    dims: tuple[int, ...] = (10,)
    instances: str = ""
    runs: int = 1
    budget: int = 1
    seed: int = 0

    def protocol(self) -> StudyProtocol:
        return StudyProtocol(
            self.varied_methods(), self.problems(), self.runs, self.budget, self.seed
        )

    def problems(self) -> list[Problem]:
        if self.instances and self.suite != "bbob":
            raise ValueError(f"Only bbob has instances, and {self.suite} has none")
        instances = [[number] for number in numbers_in(self.instances, "--instances")] or [[]]
        make = SUITES[self.suite].problem
        return [
            make(n, dim, *more) for dim in self.dims for n in self._numbers() for more in instances
        ]

    def varied_methods(self) -> list[Any]:
        return [
            method
            if not values
            else sweep(method, **values)
            if self.design == "grid"
            else design(method, self.points, kind=self.design, **values)
            for method, values in self._settings().items()
        ]

    def python(self, store: str) -> str:
        def call(method: str, values: dict[str, Any]) -> str:
            settings = ", ".join(f"{name}={_as_code(value)}" for name, value in values.items())
            if self.design == "grid":
                return f"sjade.sweep({method!r}, {settings})"
            return f"sjade.design({method!r}, {self.points}, kind={self.design!r}, {settings})"

        methods = "".join(
            f"    {call(m, v) if v else repr(m)},\n" for m, v in self._settings().items()
        )
        return (
            f"methods = [\n{methods}]\n"
            f"functions = {self._numbers()}\n"
            f"dims = {list(self.dims)}\n"
            f"problems = [sjade.{self.suite}(n, dim) for dim in dims for n in functions]\n"
            f"results = sjade.study(methods, problems, runs={self.runs}, "
            f"budget={self.budget}, seed={self.seed}, store={store!r})"
        )

    def command(self, store: str) -> str:
        words: list[Any] = ["sjade", "study", "--methods", *self.methods]
        words += ["--sweep", *self.sweeps] * bool(self.sweeps)
        words += ["--design", self.design, "--points", self.points] * (self.design != "grid")
        words += ["--suite", self.suite, *["--functions", self.functions] * bool(self.functions)]
        words += ["--dim", *self.dims, "--runs", self.runs, "--budget", self.budget]
        return shlex.join(map(str, [*words, "--seed", self.seed, f"--store={store}"]))

    def _numbers(self) -> list[int]:
        one_of("suite", self.suite, SUITES)
        return numbers_in(self.functions, "--functions") or list(
            SUITES[self.suite].function.numbers
        )

    def _settings(self) -> dict[str, dict[str, Any]]:
        """A setting is varied only for the methods to which it matters."""
        swept = dict(map(self._values, self.sweeps))
        if len(swept) < len(self.sweeps):
            raise ValueError(f"A setting is varied twice: {', '.join(self.sweeps)}")
        settings = {}
        for method in self.methods:
            method_of(method)  # so that a wrong name is refused first
            own = {
                name: v for name, v in swept.items() if hasattr(PRESETS.get(method.lower()), name)
            }
            # One swept setting may bring another into play, as the control does with trials.
            choices = {
                n: v
                for n, v in own.items()
                if n in ("surrogate", "control", "adaptation", "external_archive")
            }
            cases = sweep(method, **choices) if own else []
            settings[method] = {
                n: v for n, v in own.items() if any(n not in c.unused for c in cases)
            }
        for name in swept.keys() - {name for values in settings.values() for name in values}:
            raise ValueError(f"None of the methods has a use for the setting {name!r}")
        return settings

    def _values(self, text: str) -> tuple[str, Any]:
        name, _, options = text.partition("=")
        if not options.strip():
            raise ValueError(f"--sweep takes SETTING=A,B such as archive=2,5,10; got {text!r}")
        if ":" not in options:
            return name, [_value(option) for option in re.findall(r"[^\s,;]+", options)]
        low, high, *scale = map(_value, map(str.strip, options.split(":")))
        if self.design == "grid" or scale not in ([], ["log"]):
            raise ValueError(
                f"A range is LOW:HIGH or LOW:HIGH:log, and needs a sobol or random design; "
                f"got {text!r}"
            )
        return name, Log(low, high) if scale else (low, high)


def numbers_in(text: str, name: str) -> list[int]:
    """
    >>> numbers_in("1-3, F15", "functions")
    [1, 2, 3, 15]
    """
    numbers: list[int] = []
    for part in re.findall(r"[^\s,;]+", re.sub(r"\s*[-–]\s*", "-", text)):
        ends = re.fullmatch(r"[fF]?(\d{1,3})(?:-[fF]?(\d{1,3}))?", part)
        if not ends or int(ends[1]) > int(ends[2] or ends[1]):
            raise ValueError(f"{name} takes numbers and ranges such as 1-5 15; got {part!r}")
        numbers += range(int(ends[1]), int(ends[2] or ends[1]) + 1)
    return list(dict.fromkeys(numbers))


def _value(text: str) -> Any:
    with suppress(ValueError):
        return json.loads(re.sub(r"^\.", "0.", text.lower().replace("none", "null")))
    return text


def _as_code(value: Any) -> str:
    return f"sjade.Log({value.low}, {value.high})" if hasattr(value, "log") else repr(value)

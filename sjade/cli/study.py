"""`sjade study`: from options to a protocol, and run it."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from sjade._support.checks import one_of
from sjade._support.text import duration
from sjade.studies.cost import estimate_cost
from sjade.studies.loading import shipped_names, store_of_added_runs
from sjade.studies.plan import named_methods
from sjade.studies.protocol import StudyProtocol
from sjade.studies.request import Request
from sjade.studies.shipped import paper_protocols
from sjade.studies.study import study


def run_study(options: Namespace) -> int:
    """Return the exit status: 1 if a run failed, 130 if the study was interrupted."""
    protocol = _protocol(options)
    store = options.store or store_of_added_runs(options.name or "study")
    reuse = [options.name] if options.name in shipped_names() and not options.recompute else []
    arguments: dict[str, Any] = protocol._asdict() | {"store": store, "reuse": reuse}
    if options.estimate:
        costs = estimate_cost(**arguments)
        costs.loc["all"] = costs.sum()
        shown = costs[["runs"]].astype(int).assign(one_core=costs["core_seconds"].map(duration))
        print(shown.to_string())
        return 0
    results = study(**arguments, workers=options.workers, executor=options.scheduler)
    planned = len(named_methods(protocol.methods)) * len(protocol.problems) * protocol.runs
    finished, shipped = len(results.runs), " and the shipped results" if reuse else ""
    print(f"{finished:,} of {planned:,} runs are finished, in {Path(store)}{shipped}.")
    if finished < planned:
        print("The same command makes the rest.")
    return 130 if finished + len(results.failed) < planned else int(finished < planned)


def shipped_protocol(name: str) -> StudyProtocol:
    protocols = paper_protocols()
    if name not in protocols:  # the lessons are slow to import
        from sjade.course.experiments import lesson_protocols

        protocols |= lesson_protocols()
    one_of("The study's name", name, protocols)
    return protocols[name]


def _protocol(options: Namespace) -> StudyProtocol:
    """A shipped study's protocol, with whatever the options change."""
    if options.sweep and not options.methods:
        raise ValueError("--sweep needs --methods")
    request = Request(
        methods=tuple(options.methods or ()),
        sweeps=tuple(options.sweep),
        design=options.design,
        points=options.points,
        suite=options.suite or "cec2013",
        functions=" ".join(options.functions),
        dims=tuple(options.dim or [10]),
        instances=" ".join(options.instances),
    )
    given = {name: getattr(options, name) for name in ("runs", "budget", "seed")}
    given = {name: value for name, value in given.items() if value is not None}
    if options.methods:
        given["methods"] = request.varied_methods()
    if options.functions or options.suite or options.dim or options.instances or not options.name:
        given["problems"] = request.problems()
    if options.name:
        return shipped_protocol(options.name)._replace(**given)
    if absent := [f"--{name}" for name in ("methods", "runs", "budget") if name not in given]:
        raise ValueError(
            f"name a shipped study ({', '.join(paper_protocols())}), or give {', '.join(absent)}"
        )
    return StudyProtocol(**given)

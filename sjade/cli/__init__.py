"""The command line: `sjade lab`, `sjade handout`, `sjade study` and `sjade figures`."""

import argparse
import sys
import warnings
from pathlib import Path

from sjade.problems import SUITES


def main(arguments: list[str] | None = None) -> int:
    parser = _parser()
    options, unknown = parser.parse_known_args(arguments)
    if unknown and options.command != "lab":
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
            # Imported here, so that each command waits only for what it needs.
            if options.command == "lab":
                from sjade.cli.lab import open_workbook

                return open_workbook(options.folder, options.app, unknown)
            if options.command == "handout":
                from sjade.cli.handout import write_handout

                return write_handout(options.folder)
            if options.command == "study":
                from sjade.cli.study import run_study

                return run_study(options)
            from sjade.cli.figures import write_figures

            return write_figures(options)
    except (ValueError, TypeError, OSError, ModuleNotFoundError) as error:
        print(f"sjade {options.command}: {error}", file=sys.stderr)
        return 2


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="sjade", description="Surrogate-assisted JADE.")
    commands = parser.add_subparsers(dest="command", required=True)

    lab = commands.add_parser(
        "lab",
        help="open the workbook",
        epilog="Other options, such as --port=8890, go to the server.",
        allow_abbrev=False,
    )
    lab.add_argument("--folder", type=Path, help="where to keep your copy of the notebooks")
    lab.add_argument("--app", action="store_true", help="serve the panels without their code")

    handout = commands.add_parser("handout", help="copy the notebooks without their answers")
    handout.add_argument("folder", type=Path, help="a new or empty folder")

    study = commands.add_parser("study", help="run a study, or resume it")
    study.add_argument("name", nargs="?", help="a shipped study to extend or recompute")
    study.add_argument("--methods", nargs="+", metavar="NAME")
    study.add_argument(
        "--sweep",
        nargs="+",
        default=[],
        metavar="SETTING=A,B",
        help="such as archive=2,5,10, or for a design archive=2:50:log",
    )
    study.add_argument("--design", choices=["grid", "sobol", "random"], default="grid")
    study.add_argument("--points", type=int, default=64, help="of a design (default: 64)")
    study.add_argument(
        "--functions", nargs="+", default=[], metavar="N", help="such as 1-5 15 (default: all)"
    )
    study.add_argument("--suite", choices=SUITES)
    study.add_argument("--instances", nargs="+", default=[], metavar="N", help="of bbob")
    study.add_argument("--dim", type=int, nargs="+", help="(default: 10)")
    study.add_argument("--runs", type=int)
    study.add_argument("--budget", type=float, help="true evaluations for each run")
    study.add_argument("--seed", type=int)
    study.add_argument("--store", type=Path, help="(default: my-results/NAME)")
    study.add_argument("--recompute", action="store_true", help="do not reuse the shipped runs")
    study.add_argument("--workers", type=int, help="(default: one for each core)")
    study.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster")
    study.add_argument("--estimate", action="store_true", help="only say what it would cost")

    figures = commands.add_parser("figures", help="write every figure and table to files")
    figures.add_argument("--out", type=Path, default=Path("figures"), help="(default: figures)")
    figures.add_argument(
        "--results", help="what load_results opens, instead of the shipped results"
    )
    figures.add_argument("--suite", choices=SUITES, help="for files that do not say")
    figures.add_argument("--width", choices=["page", "column"], default="page")
    formats = ["html", "pdf", "svg", "png"]
    figures.add_argument("--formats", nargs="+", choices=formats, default=formats)
    return parser

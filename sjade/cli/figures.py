"""`sjade figures`: write every figure and table to files."""

import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from sjade import analysis, plots
from sjade._support.text import for_file_name
from sjade.algorithm.presets import PAPER_PRESETS
from sjade.analysis import reduction
from sjade.analysis.paper import FIGURE_ONE, MODEL_NAMES, PROBLEMS
from sjade.analysis.settings import swept_settings
from sjade.analysis.table import Table
from sjade.plots.images import images_of
from sjade.plots.reduction import plot_equal_size, plot_merging, plot_monthly_power
from sjade.studies.loading import load_results, shipped_names, store_of_added_runs
from sjade.studies.photovoltaic import PAPER_SITES, load_reduction_results, power_picture
from sjade.studies.results import Results
from sjade.studies.shipped import archive_sweep

PANELS_PER_PAGE = 14
PEERS = ["jade-screen", "lq-CMA-ES", "DYCORS", "jade-knn"]

Exhibits = Iterator[tuple[str, Any]]  # a name; and a table, a file, or a figure for a width


def jade_paper_exhibits() -> Exhibits:
    paper, archives = load_results("paper"), load_results("archives")
    models = paper.select(PAPER_PRESETS)
    yield "table-1", analysis.table_one(models)
    yield "figure-1", _figure(plots.plot_convergence, models, FIGURE_ONE, statistic="mean")
    for name, wanted in (("", list(MODEL_NAMES)), ("-knn", ["jade-knn"])):
        results = archive_sweep(paper, archives, *wanted)
        yield f"figure-2{name}", _figure(plots.plot_boxes, results, PROBLEMS[:14])
        yield f"figure-3{name}", _figure(plots.plot_boxes, results, PROBLEMS[14:])
        yield f"archive-sizes{name}", analysis.archive_table(results)
    yield from _named("models", overall_exhibits(models))


def reduction_paper_exhibits() -> Exhibits:
    merging, equal_size = load_reduction_results("merge"), load_reduction_results("equal-size")
    yield "monthly-power", _scaled(plot_monthly_power(load_reduction_results("monthly-power")))
    protocol = "5-fold cross-validation with 5 seeds."
    yield "headlines", Table.of(reduction.headline_table(merging), f"Travis; {protocol}")
    for site in PAPER_SITES:
        yield for_file_name(f"power {site}").lower(), power_picture(site)
    for site, method in merging[["site", "method"]].drop_duplicates().to_numpy():
        name = for_file_name(f"{site} {method}").lower()
        yield name, _scaled(plot_merging(merging, site, method))
        table = reduction.tolerance_table(merging, site, method)
        yield (
            f"{name}-table",
            Table.of(table, f"{site}, {method}, by tolerance in per cent; {protocol}"),
        )
    shuffled = reduction.select(equal_size, split="rows")
    shuffled = shuffled[shuffled["site"].isin(PAPER_SITES)]
    yield "equal-size", _scaled(plot_equal_size(shuffled))
    losses = reduction.loss_table(shuffled)
    yield (
        "equal-size-table",
        Table.of(losses, f"Per cent of R² lost with a quarter kept; {protocol}"),
    )


def peers_exhibits() -> Exhibits:
    results = load_results("peers").select(PEERS)
    yield "savings", analysis.saving_table(results, PEERS[0])
    yield from overall_exhibits(results)


def shipped_exhibits() -> Exhibits:
    yield from jade_paper_exhibits()
    yield from _named("reduction", reduction_paper_exhibits())
    yield from _named("peers", peers_exhibits())
    yield from _named("knn-settings", settings_exhibits(load_results("knn-settings")))


def overall_exhibits(results: Results) -> Exhibits:
    yield "errors", analysis.cec_table(results)
    if len(results.methods) > 1:
        baseline = "jade" if "jade" in results.methods else results.methods[0]
        yield "wilcoxon", analysis.wilcoxon_table(results, baseline)
        yield "journal-table", analysis.journal_table(results, baseline)
        yield "effect-sizes", analysis.effect_table(results, baseline)
        yield "pairwise", analysis.pairwise_table(results)
    if len(results.methods) > 2 and len(results.problems) > 1:
        yield "critical-difference", _figure(plots.plot_critical_difference, results)
    if len(results.budgets) > 1:
        yield "ecdf", _figure(plots.plot_ecdf, results)


def settings_exhibits(results: Results) -> Exhibits:
    settings = list(swept_settings(results))
    for setting in settings:
        yield f"response-{setting}", _figure(plots.plot_response, results, setting)
    if len(settings) > 1:
        importance = analysis.importance(results)
        pair = importance.index[importance["is_interaction"]][0].split(" × ")
        yield "heat-map", _figure(plots.plot_heat_map, results, *pair)
        yield "importance", _figure(plots.plot_importance, results)


def own_exhibits(results: Results) -> Exhibits:
    yield from overall_exhibits(results)
    yield from settings_exhibits(results)
    for start in range(0, len(results.problems), PANELS_PER_PAGE):
        problems = results.problems[start : start + PANELS_PER_PAGE]
        page = f"{start // PANELS_PER_PAGE + 1}-{for_file_name(problems[0])}"
        yield f"boxes-{page}", _figure(plots.plot_boxes, results, problems)
        if len(results.budgets) > 1:
            yield f"convergence-{page}", _figure(plots.plot_convergence, results, problems)


def write_figures(options: Namespace) -> int:
    """Return the exit status: 1 if any file could not be made."""
    if options.results:
        exhibits = dict(own_exhibits(load_results(options.results, suite=options.suite)))
    else:
        exhibits = dict(shipped_exhibits())
        for store in sorted({*map(store_of_added_runs, shipped_names())}):
            if store.is_dir():
                print(f"Your added runs in {store} are included.")
    folder, images = options.out, dict[Path, Any]()
    folder.mkdir(parents=True, exist_ok=True)
    for name, exhibit in exhibits.items():
        if isinstance(exhibit, pd.DataFrame):
            for ending in ("tex", "md", "csv", "html"):
                exhibit.save(folder / f"{name}.{ending}")
        elif isinstance(exhibit, Path):
            shutil.copyfile(exhibit, folder / f"{name}{exhibit.suffix}")
        else:
            if "html" in options.formats:
                exhibit(None).write_html(folder / f"{name}.html", include_plotlyjs="directory")
            printed, endings = exhibit(options.width), set(options.formats) - {"html"}
            images |= {folder / f"{name}.{ending}": (printed, ending) for ending in sorted(endings)}
    if faults := _write_images(images) if images else []:
        print(
            *faults, f"The tables and any HTML are written to {folder}.", sep="\n", file=sys.stderr
        )
        return 1
    print(f"Wrote {len(exhibits)} figures and tables to {folder}")
    return 0


def _write_images(wanted: dict[Path, Any]) -> list[str]:
    try:
        images = dict(zip(wanted, images_of(list(wanted.values())), strict=True))
    except OSError as error:
        return [f"Could not write {next(iter(wanted))}, or any other image. {error}"]
    for path, image in images.items():
        if isinstance(image, bytes):
            path.write_bytes(image)
    return [
        f"Could not write {path}: {why}" for path, why in images.items() if isinstance(why, str)
    ]


def _figure(plot: Any, *arguments: Any, **options: Any) -> Any:
    return lambda width: plot(*arguments, **options, width=width)


def _scaled(figure: Any) -> Any:
    return lambda width: plots.for_print(figure, width) if width else figure


def _named(prefix: str, exhibits: Exhibits) -> Exhibits:
    return ((f"{prefix}-{name}", exhibit) for name, exhibit in exhibits)

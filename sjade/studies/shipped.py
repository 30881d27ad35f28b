"""The protocols of the papers' studies and of the worked parameter study, which ship in `data/`."""

from sjade.algorithm.presets import PAPER_PRESETS
from sjade.studies.designs import sweep
from sjade.studies.protocol import StudyProtocol, cec2013_suite
from sjade.studies.results import Results

ARCHIVE_SIZES = (2, 5, 10, 20, 30, 50)


def paper_protocols() -> dict[str, StudyProtocol]:
    suite, others = cec2013_suite(), ["jade-rf", "jade-xgboost", "jade-svr"]
    knn, *sized = (sweep(method, archive=ARCHIVE_SIZES) for method in ["jade-knn", *others])
    interplay = sweep("jade-knn", archive=[5, 10, 20, 40], k=[1, 3, 6, 12], population=[10, 20, 40])
    return {
        "paper": StudyProtocol(["jade", knn, others], suite, 51, 100_000),
        "models": StudyProtocol(PAPER_PRESETS, suite, 51, 100_000),
        "archives": StudyProtocol(["jade", sized], suite, 9, 5_000),
        "knn-settings": StudyProtocol(interplay, suite, 7, 5_000),
    }


def archive_sweep(paper: Results, archives: Results, *models: str) -> Results:
    """Plain JADE and these presets at each archive size. kNN's sizes are in `paper`."""

    def sizes_of(results: Results, wanted: list[str]) -> Results:
        presets = results.settings["preset"]
        return results.select(presets.index[presets.isin(wanted)])

    results = sizes_of(paper, ["jade", *(model for model in models if model == "jade-knn")])
    others = [model for model in models if model != "jade-knn"]
    return results + sizes_of(archives, others) if others else results

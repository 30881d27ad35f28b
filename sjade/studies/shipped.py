"""The protocols of the studies whose results ship in `data/`."""

from pathlib import Path

from sjade.algorithm.presets import PAPER_PRESETS
from sjade.studies import course_protocols
from sjade.studies.plan import sweep
from sjade.studies.protocol import Protocol, cec2013_suite

OWN_RESULTS = Path("my-results")  # where runs that a user adds are kept
ARCHIVE_SIZES = (2, 5, 10, 20, 30, 50)


def protocols() -> dict[str, Protocol]:
    suite = cec2013_suite()
    others = ["jade-rf", "jade-xgboost", "jade-svr"]
    knn, *sized = (sweep(method, archive=ARCHIVE_SIZES) for method in ["jade-knn", *others])
    return {
        "paper": Protocol(["jade", knn, others], suite, 51, 100_000),
        "models": Protocol(PAPER_PRESETS, suite, 51, 100_000),
        "archives": Protocol(["jade", sized], suite, 9, 5_000),
    } | course_protocols.protocols()

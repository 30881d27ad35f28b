"""The experiments of the course, and the protocols of their shipped results."""

from typing import NamedTuple

from sjade.algorithm.settings import JADE
from sjade.studies.protocol import StudyProtocol, cec2013_suite
from sjade.surrogates import SVR, Bowl, MendedSVR, Perfect, PerIndividual, Random, Vote


class Experiment(NamedTuple):
    """Methods that differ in one respect. Each is measured against plain JADE."""

    title: str
    study: str
    variants: dict[str, JADE]
    borrows_from: str = ""  # a shipped study that has the runs which its own lacks

    @property
    def methods(self) -> dict[str, JADE]:
        return {"jade": JADE(), **self.variants}


KNN_AS_IN_PAPER = {"jade-knn": JADE(surrogate="knn")}
FOREST = {"jade-rf": JADE(surrogate="rf")}
HALVES_OF_KNN = {
    "jade-knn skipping only": JADE(surrogate="knn", keep_true_values=True),
    "jade-knn re-scoring only": JADE(surrogate="knn", n_init=20, adapt_n_init=False),
}

EXPERIMENTS = {
    "local": Experiment(
        "One model, or one for each individual",
        "choices",
        {
            "jade-bowl": JADE(surrogate=Bowl()),
            "jade-bowl per individual": JADE(surrogate=PerIndividual(Bowl())),
            "jade-bowl true values kept": JADE(surrogate=Bowl(), keep_true_values=True),
            "jade-bowl per individual, true values kept": JADE(
                surrogate=PerIndividual(Bowl()), keep_true_values=True
            ),
        },
    ),
    "retraining": Experiment(
        "How often to retrain",
        "choices",
        KNN_AS_IN_PAPER
        | {f"jade-knn refit_every={n}": JADE(surrogate="knn", refit_every=n) for n in (2, 5, 20)}
        | {
            "jade-knn refit_every=20, true values kept": JADE(
                surrogate="knn", refit_every=20, keep_true_values=True
            )
        },
    ),
    "samples": Experiment(
        "Which samples to keep",
        "choices",
        KNN_AS_IN_PAPER
        | {
            "jade-knn keep=best": JADE(surrogate="knn", keep="best"),
            "jade-knn keep=nearest": JADE(surrogate="knn", keep="nearest"),
        },
    ),
    "incremental": Experiment(
        "From scratch, or incrementally",
        "choices-slow",
        FOREST | {"jade-rf incremental": JADE(surrogate="rf", refit="incremental")},
    ),
    "class": Experiment(
        "The model's class",
        "choices-slow",
        {"jade-perfect": JADE(surrogate=Perfect())}
        | KNN_AS_IN_PAPER
        | FOREST
        | {
            "jade-xgboost": JADE(surrogate="xgboost"),
            "jade-svr": JADE(surrogate="svr"),
            "jade-random": JADE(surrogate=Random()),
            "jade-random true values kept": JADE(surrogate=Random(), keep_true_values=True),
        },
    ),
    "classifier": Experiment(
        "Regression, or classification",
        "choices",
        KNN_AS_IN_PAPER | {"jade-vote": JADE(surrogate=Vote())},
    ),
    "svr": Experiment(
        "What mends SVR",
        "choices-slow",
        {
            "jade-svr": JADE(surrogate="svr"),
            "jade-svr polynomial kernel": JADE(surrogate=SVR(kernel="poly")),
            "jade-svr scaled inputs": JADE(surrogate=SVR(standardize_inputs=True)),
            "jade-svr scaled targets": JADE(surrogate=SVR(standardize_targets=True)),
            "jade-svr both scaled": JADE(
                surrogate=SVR(standardize_inputs=True, standardize_targets=True)
            ),
            "jade-svr true values kept": JADE(surrogate="svr", keep_true_values=True),
            "jade-svr-mended": JADE(surrogate=MendedSVR()),
        },
    ),
    "rescoring": Experiment(
        "Where kNN's gain comes from",
        "rescoring",
        KNN_AS_IN_PAPER | HALVES_OF_KNN,
        borrows_from="paper",
    ),
}


def _methods_of(study: str) -> dict[str, JADE]:
    experiments = (each for each in EXPERIMENTS.values() if each.study == study)
    return {name: method for each in experiments for name, method in each.methods.items()}


def lesson_protocols() -> dict[str, StudyProtocol]:
    sample = cec2013_suite()[::3]  # F1, F4, … F28: a rule, so that none is picked for its result
    return {
        "choices": StudyProtocol(_methods_of("choices"), sample, 11, 3_000),
        "choices-slow": StudyProtocol(_methods_of("choices-slow"), sample, 9, 1_000),
        "rescoring": StudyProtocol(HALVES_OF_KNN, cec2013_suite(), 21, 100_000),
    }

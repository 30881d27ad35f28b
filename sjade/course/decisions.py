"""With hindsight: how well models would have judged a recorded run, and what their errors cost."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sjade import surrogates
from sjade._support.arrays import Floats
from sjade.algorithm.ledger import Ledger
from sjade.algorithm.model import Model
from sjade.algorithm.settings import JADE
from sjade.algorithm.task import Task
from sjade.course.recording import Recording
from sjade.studies.results import errors_of
from sjade.surrogates.agreement import rank_agreement


class Forecast(NamedTuple):
    """A fitted model, and what it says of a generation's offspring before any is evaluated."""

    model: Any
    predicted: Floats
    true: Floats

    @property
    def rank_agreement(self) -> float:
        return rank_agreement(self.predicted, self.true)

    @property
    def error(self) -> float:
        """Root mean square."""
        return float(np.sqrt(np.mean((self.predicted - self.true) ** 2)))


def forecast(
    recording: Recording, generation: int, surrogate: Any, archive: int = JADE.archive
) -> Forecast:
    """Fit a copy of the surrogate to the archive as it stood when this generation began."""
    surrogates.check_surrogate(surrogate)
    S, step = recording.training_set(generation, archive), recording[generation]
    problem = recording.problem
    task = Task(problem.dim, len(S), recording.seed, Ledger(problem.dim), objective=problem)
    model = Model(surrogate, task).fit(S.X, S.y)
    return Forecast(
        model, model.predict_beside(step.parents.x, step.offspring.x), step.true_offspring
    )


def agreements(
    recordings: Iterable[Recording], models: Mapping[str, Any], generations: Iterable[int]
) -> pd.DataFrame:
    """Models × generations: Kendall's τ, as the mean over the recordings. A model that gives all
    offspring one value has ranked nothing, and scores 0."""
    recordings = list(recordings)

    def mean_agreement(model: Any, generation: int) -> float:
        each = [forecast(run, generation, model).rank_agreement for run in recordings]
        return np.nan_to_num(each).mean()

    columns = {g: [mean_agreement(model, g) for model in models.values()] for g in generations}
    return pd.DataFrame(columns, index=list(models)).rename_axis(columns="generation")


def verdicts(recordings: Mapping[str, Recording], since: int = 0) -> pd.DataFrame:
    """What became of every 100 offspring, in the generations after `since` evaluations."""
    rows = {}
    for name, recording in recordings.items():
        steps = [step for step in recording if step.before["nfev"] >= since]
        if not steps:
            raise ValueError(f"since is {since:,}, but {name} made no generation after that")
        fates = {
            "evaluated": [step.offspring.known for step in steps],
            "better than the parent": [step.true_winners for step in steps],
            "better, but lost unseen": [step.lost_unseen for step in steps],
            "better, evaluated, but rejected": [step.lost_although_seen for step in steps],
            "worse, but accepted": [step.wrongly_accepted for step in steps],
        }
        rows[name] = {fate: 100 * np.concatenate(flags).mean() for fate, flags in fates.items()}
    return pd.DataFrame.from_dict(rows, orient="index").round(1)


def population_history(recording: Recording, rows: int = 200) -> pd.DataFrame:
    """How good and how scattered the parents truly are, at about `rows` moments of the run."""
    steps = recording.generations[:: max(1, len(recording) // rows)]
    values = np.median([step.true_parents for step in steps], axis=1)
    return pd.DataFrame(
        {
            "nfev": [step.before["nfev"] for step in steps],
            "median_error": errors_of(values, recording.problem.optimum),
            "spread": [step.parents.x.std(axis=0).mean() for step in steps],
        }
    )

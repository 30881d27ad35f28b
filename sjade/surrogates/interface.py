"""What a surrogate is: any object with `fit(X, y)` and `predict(X)`.

It may also have any of these, and ours have no other way in:

predict(X, return_std=True)
    Returns the mean and the standard deviation, for the infill criteria "lcb" and "ei".
update(X, y, changed)
    Used instead of `fit` under `refit="incremental"`. X and y are the whole training set;
    `changed` lists the rows that hold new points, each in the place of the one it pushed out.
update_is_exact = True
    `update` gives the same model as `fit`, and so is always used. The model must copy what it keeps
    of X. A subclass with a `fit` of its own does not inherit this.
points_needed(dim), or n_neighbors
    Until the training set is this large, every offspring is truly evaluated.
most_points
    A larger training set is refused before the run starts.
scaled_inputs = True
    The model sees every free variable scaled to [−100, 100], instead of in the user's units.
largest_target
    Values beyond it are scaled down by a power of two before a fit, and predictions scaled back.
random_state = None
    Is set from the run's seed.
predict_pairs(parents, offspring)
    Used instead of `predict`, by models that judge an offspring against its parent.
revision
    Part of a stored run's key, to be raised when the model's predictions change.
peek_at(objective)
    Hands over the objective, for the perfect surrogate that serves as a control.
"""

import copy
from collections.abc import Callable
from inspect import signature
from math import ceil, log2
from typing import Any

import numpy as np

from sjade._support.arrays import Floats
from sjade.surrogates.additive import Additive
from sjade.surrogates.boosting import Boosting
from sjade.surrogates.forest import Forest
from sjade.surrogates.gaussian_process import GaussianProcess
from sjade.surrogates.knn import KNN
from sjade.surrogates.rbf import RBF
from sjade.surrogates.svr import SVR

NAMED: dict[str, Any] = {
    "knn": KNN,
    "rf": Forest,
    "xgboost": Boosting,
    "svr": SVR,
    "gp": GaussianProcess,
    "rbf": RBF,
    "additive": Additive,
}

LARGEST_DOUBLE_TARGET = 1e140  # sums of squares still fit
SINGLE_PRECISION_LIBRARIES = ("xgboost", "lightgbm", "catboost")


def check_surrogate(surrogate: Any, incremental: bool = False, k: int | None = None) -> None:
    model = NAMED.get(surrogate) if isinstance(surrogate, str) else surrogate
    if isinstance(surrogate, type):
        raise TypeError(f"surrogate must be an object, not a class: write {surrogate.__name__}()")
    if surrogate is not None and not (hasattr(model, "fit") and hasattr(model, "predict")):
        raise ValueError(
            f"surrogate must be None, one of {', '.join(map(repr, NAMED))}, or an object with "
            f"fit and predict; got {surrogate!r}"
        )
    if incremental and not hasattr(model, "update"):
        raise ValueError(
            f"refit='incremental' needs 'rf', 'xgboost' or a model with update(); got {surrogate!r}"
        )
    if k is not None and model is not KNN:
        raise ValueError(f"k belongs to surrogate='knn'; got surrogate={surrogate!r}")


def check_uncertainty(surrogate: Any, needed_by: str) -> None:
    model = NAMED[surrogate] if isinstance(surrogate, str) else surrogate
    parameters = signature(model.predict).parameters.values()
    if not any(each.name == "return_std" or each.kind == each.VAR_KEYWORD for each in parameters):
        raise ValueError(
            f"{needed_by} needs a surrogate with predict(X, return_std=True), such as 'gp' or "
            f"'rf'; got {surrogate!r}"
        )


def for_run(surrogate: Any, seed: int, k: int | None = None) -> Any:
    """A seeded model of the run's own, so that the user's object is never changed."""
    if isinstance(surrogate, str):
        model = KNN(k) if k else NAMED[surrogate]()
    else:
        model = copy.deepcopy(surrogate)
    model_seed = int(np.random.SeedSequence(seed).spawn(1)[0].generate_state(1)[0] >> 1)
    for part in parts_of(model):
        if getattr(part, "random_state", 0) is None:
            part.random_state = model_seed
    return model


def parts_of(model: Any) -> list[Any]:
    """The model, and those inside it if it is a pipeline or another of scikit-learn's wrappers."""
    inner = model.get_params(deep=True).values() if hasattr(model, "get_params") else ()
    found = [part for each in inner if hasattr(each, "fit") for part in parts_of(each)]
    return list({id(part): part for part in [model, *found]}.values())


def points_needed(model: Any, dim: int) -> int:
    return max(
        part.points_needed(dim)
        if hasattr(part, "points_needed")
        else getattr(part, "n_neighbors", 2)
        for part in parts_of(model)
    )


def updates_exactly(model: Any) -> bool:
    fitter = next((kind for kind in type(model).__mro__ if "fit" in vars(kind)), object)
    return vars(fitter).get("update_is_exact", False)


def inputs_for(model: Any, in_user_units: Callable[[Floats], Floats]) -> Callable[[Floats], Floats]:
    if not getattr(model, "scaled_inputs", False):
        return in_user_units
    return np.asarray if updates_exactly(model) else np.array


def target_scale(model: Any, y: Floats) -> float:
    """1, unless the model's library would overflow on these values."""
    largest = np.abs(y).max()
    if largest <= Boosting.largest_target and not hasattr(model, "largest_target"):
        return 1.0
    libraries = {type(part).__module__.partition(".")[0] for part in parts_of(model)}
    is_single = not libraries.isdisjoint(SINGLE_PRECISION_LIBRARIES)
    usual = Boosting.largest_target if is_single else LARGEST_DOUBLE_TARGET
    limit = getattr(model, "largest_target", usual)
    # Coarse steps, because every change of scale costs an incremental model a full refit.
    return 1.0 if largest <= limit else 2.0 ** (8 * ceil(log2(largest / limit) / 8))

"""A surrogate that thins its training set before every fit."""

from dataclasses import dataclass
from typing import Any, Self

from sjade._support.arrays import Floats
from sjade.surrogates.interface import NAMED, check_surrogate, points_needed

# All of the interface but `update`: each reduction gives a new set, so there is nothing to update.
_PASSED_ON = ("scaled_inputs", "largest_target", "most_points", "predict_pairs", "peek_at")


@dataclass
class Reduced:
    """`model` (a surrogate or its name) fitted to what `reducer` leaves of the training set.

    While that would be too few points for the model, it gets them all.

    >>> from sjade.reduction import RandomReducer
    >>> surrogate = Reduced("rf", RandomReducer(keep=0.25))  # for sjade.JADE(surrogate=...)
    """

    model: Any
    reducer: Any

    def __post_init__(self) -> None:
        if self.model is None:
            raise ValueError("model must be a surrogate or its name, such as 'rf'; got None")
        check_surrogate(self.model)
        if isinstance(self.reducer, type) or not hasattr(self.reducer, "fit_resample"):
            raise TypeError(
                "reducer must be an object with fit_resample, such as RandomReducer(keep=0.25); "
                f"got {self.reducer!r}"
            )
        if isinstance(self.model, str):
            self.model = NAMED[self.model]()

    def fit(self, X: Floats, y: Floats) -> Self:
        # On a plateau there is nothing to thin by, and two values would be taken for classes.
        X_small, y_small = self.reducer.fit_resample(X, y) if len(set(y)) > 2 else (X, y)
        if len(y_small) >= points_needed(self.model, X.shape[1]):
            X, y = X_small, y_small
        self.model.fit(X, y)
        return self

    def predict(self, X: Floats, **options: Any) -> Any:
        return self.model.predict(X, **options)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parts, as scikit-learn lists them, so that a run can seed each one."""
        parts = {"model": self.model, "reducer": self.reducer}
        inner = {
            f"{name}__{key}": value
            for name, part in parts.items()
            if deep and hasattr(part, "get_params")
            for key, value in part.get_params().items()
        }
        return parts | inner

    def __getattr__(self, name: str) -> Any:
        if name in _PASSED_ON:
            return getattr(self.model, name)
        raise AttributeError(f"Reduced has no attribute {name!r}")

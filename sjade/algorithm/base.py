"""What the settings of all methods share: a label, a form as plain data, and a search."""

from dataclasses import fields, is_dataclass
from typing import Any, ClassVar

import numpy as np

from sjade.algorithm.asking import Asker, Generations
from sjade.algorithm.task import Conversation, Task
from sjade.surrogates import MendedSVR


def changed_fields(settings: Any, usual: dict[str, Any] | None = None) -> dict[str, Any]:
    """The fields of a dataclass that differ from the `usual` values, or else the defaults."""
    defaults = {field.name: field.default for field in fields(settings)} | (usual or {})
    values = {name: getattr(settings, name) for name in defaults}
    return {
        name: value
        for name, value in values.items()
        if value is not defaults[name] and np.any(value != defaults[name])
    }


def plain(value: Any) -> Any:
    """A number or a name stays as it is, and a piece gets a short name."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, MendedSVR) and value == MendedSVR():
        return "svr-mended"
    if hasattr(value, "__name__"):
        return value.__name__.strip("<>")
    if not is_dataclass(value):
        is_described = hasattr(value, "get_params") and len(repr(value)) < 70
        return repr(value) if is_described else type(value).__name__
    changes = changed_fields(value).items()
    shown = ", ".join(f"{k}={v}" for k, v in changes if isinstance(v, int | float | str))
    return type(value).__name__ + (f"({shown})" if shown else "")


class Settings:
    """What the settings of every method can do. Subclasses are frozen dataclasses."""

    revision: ClassVar[int]  # part of a stored run's key: raise it if a seed's run changes
    surrogate: Any
    most_variables = 2_000
    unused: Any = ()  # the settings that change nothing for this method
    can_compile: Any = False
    # It needs no whole generations, and understands constraints, choices and noise.
    is_steady: ClassVar[bool] = False

    def asker(self, task: Task) -> Asker:
        return Generations(self.search, task)

    def search(self, task: Task) -> Conversation:
        raise NotImplementedError

    def training_size(self, dim: int) -> int:
        raise NotImplementedError

    def nearest_preset(self) -> tuple[str, dict[str, Any]]:
        """Its name, and those of its values that are not the defaults."""
        raise NotImplementedError

    @property
    def changes(self) -> dict[str, Any]:
        return changed_fields(self, self.nearest_preset()[1])

    @property
    def label(self) -> str:
        """The nearest preset, followed by what differs from it.

        >>> import sjade
        >>> sjade.JADE(surrogate="knn", archive=5).label
        'jade-knn archive=5'
        """
        changes = (f"{name}={plain(value)}" for name, value in self.changes.items())
        return " ".join([self.nearest_preset()[0], *changes])

    def as_data(self) -> dict[str, Any]:
        """Every setting that matters, beside the nearest preset and the names of those changed."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]
        used = {name: plain(value) for name, value in values.items() if name not in self.unused}
        return {"preset": self.nearest_preset()[0], "changed": list(self.changes), **used}

"""Named settings, and names for any other settings."""

from dataclasses import fields, is_dataclass
from typing import Any, TypeAlias

import numpy as np

from sjade.algorithm.restarts import screen_with_restarts
from sjade.algorithm.screen_settings import Screen
from sjade.algorithm.search import Search
from sjade.algorithm.settings import JADE
from sjade.algorithm.task import Conversation, Task, on_one_thread
from sjade.surrogates import MendedSVR

Settings: TypeAlias = JADE | Screen

PRESETS: dict[str, Settings] = {
    "jade": JADE(),
    "jade-knn": JADE(surrogate="knn"),
    "jade-rf": JADE(surrogate="rf"),
    "jade-xgboost": JADE(surrogate="xgboost"),
    "jade-svr": JADE(surrogate="svr"),
    "jade-svr-mended": JADE(surrogate=MendedSVR()),
    "jade-screen": Screen(),
}
PAPER_PRESETS = ("jade", "jade-knn", "jade-rf", "jade-xgboost", "jade-svr")
DEFAULT_METHOD = "jade-screen"


def settings_of(method: Any) -> Settings:
    method = DEFAULT_METHOD if method is None else method
    if isinstance(method, Settings):
        return method
    if isinstance(method, str) and method.lower() in PRESETS:
        return PRESETS[method.lower()]
    raise ValueError(
        f"method must be one of {', '.join(map(repr, PRESETS))}, or settings such as "
        f"sjade.JADE(surrogate='knn', archive=10); got {method!r}"
    )


def search_with(settings: Settings, task: Task) -> Conversation:
    if isinstance(settings, Screen):
        if task.dim > settings.most_variables:
            raise ValueError(
                f"jade-screen takes up to {settings.most_variables} variables, not {task.dim}. "
                "Use method='jade'."
            )
        return on_one_thread(screen_with_restarts(settings, task))
    return Search(settings, task).run()


def changed_fields(settings: Any) -> dict[str, Any]:
    """The fields of a dataclass that differ from their defaults."""
    values = {field: getattr(settings, field.name) for field in fields(settings)}
    return {
        field.name: value
        for field, value in values.items()
        if value is not field.default and np.any(value != field.default)
    }


def label_of(settings: Settings) -> str:
    """The nearest preset, followed by what differs from it.

    >>> label_of(JADE(surrogate="knn", archive=5))
    'jade-knn archive=5'
    """
    changes = changed_fields(settings)
    if isinstance(settings, Screen):
        name = "jade-screen"
    else:
        surrogate = changes.pop("surrogate", None)
        alike = (name for name, preset in PRESETS.items() if _is_jade_with(preset, surrogate))
        name = next(alike, f"jade-{_short(surrogate)}")
    return " ".join([name, *(f"{key}={_short(value)}" for key, value in changes.items())])


def _is_jade_with(preset: Settings, surrogate: Any) -> bool:
    return isinstance(preset, JADE) and preset.surrogate == surrogate


def _short(model: Any) -> str:
    if isinstance(model, str) or not hasattr(model, "fit"):
        return str(model)
    if not is_dataclass(model):
        is_described = hasattr(model, "get_params") and len(repr(model)) < 70
        return repr(model) if is_described else type(model).__name__
    changes = changed_fields(model).items()
    shown = ", ".join(f"{k}={v}" for k, v in changes if isinstance(v, int | float | str))
    return type(model).__name__ + (f"({shown})" if shown else "")

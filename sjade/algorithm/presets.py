"""Settings by name."""

from typing import Any

from sjade.algorithm.base import Settings
from sjade.algorithm.screen.settings import Screen
from sjade.algorithm.settings import CMAES, JADE, L_SHADE, SHADE
from sjade.surrogates import MendedSVR

PRESETS: dict[str, Settings] = {
    "jade": JADE(),
    "jade-knn": JADE(surrogate="knn"),
    "jade-rf": JADE(surrogate="rf"),
    "jade-xgboost": JADE(surrogate="xgboost"),
    "jade-svr": JADE(surrogate="svr"),
    "jade-svr-mended": JADE(surrogate=MendedSVR()),
    "jade-screen": Screen(),
    "shade": JADE(**SHADE),
    "l-shade": JADE(**L_SHADE),
    "cma-es": CMAES(),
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

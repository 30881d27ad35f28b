"""Where the notebooks and the shipped results are: inside a wheel, or beside a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
IN_CHECKOUT = not (_PACKAGE / "shipped").is_dir()
_ROOT = _PACKAGE.parent if IN_CHECKOUT else _PACKAGE / "shipped"

NOTEBOOKS = _ROOT / "notebooks"
DATA = _ROOT / "data"

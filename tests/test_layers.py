"""A layer imports only from the layers before it."""

import ast
from pathlib import Path

import sjade

LAYERS = [
    "_support tables",
    "problems surrogates reduction",
    "algorithm",
    "running",
    "studies",
    "analysis",
    "plots",
    "widgets",
    "course",
    "cli __main__ __init__",
]
LEVELS = {name: level for level, names in enumerate(LAYERS) for name in names.split()}
PACKAGE = Path(sjade.__file__).parent


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def level_of(module):
    return LEVELS.get([*module.split("."), "__init__"][1], LEVELS["__init__"])


def test_no_layer_imports_from_a_later_one():
    upwards = {
        (path.relative_to(PACKAGE).as_posix(), module)
        for path in PACKAGE.rglob("*.py")
        for module in imported_by(path)
        if module.split(".")[0] == "sjade"
        and level_of(module) > LEVELS[path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
    }
    assert upwards == {("running/result.py", "sjade.plots.run")}  # for result.plot()

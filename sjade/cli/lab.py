"""Open the notebooks in JupyterLab, or serve their panels through Voilà."""

import hashlib
import json
import os
import subprocess
import sys
import sysconfig
import time
from functools import partial
from pathlib import Path

from sjade import cec2013, minimize
from sjade._support.files import replace_atomically
from sjade._support.paths import IN_CHECKOUT, NOTEBOOKS
from sjade.algorithm.presets import DEFAULT_METHOD

USERS_FOLDER = Path("sjade-workbook")
EARLIER = Path(__file__).with_name("earlier_notebooks.txt")  # digests, of 0.2.0 and before
# By default the server drops an upload above 10 MB in silence. Ours reach the reader's own limit.
LARGE_MESSAGES = str({"websocket_max_message_size": 2**30})


def prepare_folder(folder: Path | None) -> Path:
    """Copy the notebooks that `folder` lacks, and renew those whose cells are as we wrote them.
    One that the user has edited is never touched."""
    if folder is None and IN_CHECKOUT:
        return NOTEBOOKS
    folder = (folder or USERS_FOLDER).expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    if folder.resolve() == NOTEBOOKS.resolve():
        return folder
    copied = folder / ".sjade-copied"
    unedited = {
        *EARLIER.read_text().split(),
        *(copied.read_text().split() if copied.exists() else ()),
    }
    for notebook in NOTEBOOKS.glob("*.ipynb"):
        copy, latest = folder / notebook.name, _digest_of_cells(notebook)
        if not copy.exists() or _digest_of_cells(copy) in unedited - {latest}:
            replace_atomically(copy, notebook.read_bytes())
        unedited.add(latest)
    copied.write_text("\n".join(sorted(unedited)))
    return folder


def _digest_of_cells(notebook: Path) -> str:
    """Running a notebook and saving it is no edit."""
    try:
        cells = [
            "".join(cell["source"]).strip() for cell in json.loads(notebook.read_bytes())["cells"]
        ]
    except ValueError, KeyError, TypeError:
        return "damaged"
    return hashlib.sha256(json.dumps(list(filter(None, cells))).encode()).hexdigest()[:16]


def compile_everything() -> None:
    """Numba keeps what it compiles on disk, so that no panel has to wait for it."""
    print("Compiling the algorithm (up to a minute, the first time only)… ", end="", flush=True)
    started = time.monotonic()
    # Numba compiles one function at a time, so a second process takes half of the work.
    command = [sys.executable, "-Pc", f"import {__name__} as lab; lab.compile_cec2013()"]
    with subprocess.Popen(command) as second:
        run = partial(minimize, lambda x: x @ x, [(-1, 2)] * 2, seed=0, progress=False)
        for method in ("jade-knn", DEFAULT_METHOD):
            run(method=method, budget=100)
        for method in ("jade-rf", "jade-xgboost", "jade-svr"):
            run(method=method, budget=45)
    if second.returncode:
        raise subprocess.CalledProcessError(second.returncode, command)
    print(f"ready after {time.monotonic() - started:.0f} s.", flush=True)


def compile_cec2013() -> None:
    """The functions, and the loop that runs JADE on them."""
    problem = cec2013(1, dim=2)
    problem(problem.bounds[:, 0])
    minimize(problem, method="jade-knn", budget=100, seed=0, progress=False)


def open_workbook(folder: Path | None, as_app: bool, server_options: list[str]) -> int:
    folder = prepare_folder(folder).resolve()
    compile_everything()
    if as_app:
        command = ["voila", str(folder)]
        defaults = {
            "--Voila.ip": "127.0.0.1",
            "--Voila.auto_token": "True",  # the panels read and write files
            "--Voila.tornado_settings": LARGE_MESSAGES,
            # Exercises, and text about code, are of no use where the code is hidden.
            "--TagRemovePreprocessor.enabled": "True",
            "--TagRemovePreprocessor.remove_cell_tags": "needs-code",
        }
    else:
        first = min(folder.glob("[0-9][0-9]-*.ipynb"))
        command = ["jupyterlab", f"--LabApp.default_url=/lab/tree/{first.name}"]
        defaults = {"--ServerApp.tornado_settings": LARGE_MESSAGES}
        if os.name == "posix":  # a login shell would set a PATH of its own
            shell = {"shell_command": [os.environ.get("SHELL") or "sh"]}
            defaults["--ServerApp.terminado_settings"] = str(shell)
        if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in most containers
            command.append("--allow-root")
    given = {option.partition("=")[0] for option in server_options}
    command += [f"{name}={value}" for name, value in defaults.items() if name not in given]
    command = [sys.executable, "-m", *command, *server_options]
    os.chdir(folder)
    # So that `sjade` is found in a terminal and in `!sjade`, although the venv is not activated.
    os.environ["PATH"] = os.pathsep.join(
        [sysconfig.get_path("scripts"), os.environ.get("PATH", "")]
    )
    if os.name == "posix":
        os.execv(sys.executable, command)  # the server takes over, and so hears Ctrl-C itself
    return subprocess.call(command)

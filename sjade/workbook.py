"""Open the notebooks in JupyterLab, or serve their panels through Voilà."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from sjade import cec2013, minimize
from sjade.algorithm.presets import DEFAULT_METHOD
from sjade.shipped_files import IN_CHECKOUT, NOTEBOOKS

USERS_FOLDER = Path("sjade-workbook")
# By default the server drops an upload above 10 MB in silence. Ours reach the reader's own limit.
LARGE_MESSAGES = str({"websocket_max_message_size": 2**30})


def prepare_folder(folder: Path | None) -> Path:
    """Copy the notebooks that `folder` lacks. One that is there is never touched."""
    if folder is None and IN_CHECKOUT:
        return NOTEBOOKS
    folder = (folder or USERS_FOLDER).expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    for notebook in NOTEBOOKS.glob("*.ipynb"):
        if not (folder / notebook.name).exists():
            shutil.copyfile(notebook, folder / notebook.name)
    return folder


def compile_everything() -> None:
    """Numba keeps what it compiles on disk, so that no panel has to wait for it."""
    print("Compiling the algorithm (up to a minute, the first time only)… ", end="", flush=True)
    started, problem = time.monotonic(), cec2013(1, dim=2)
    for method in ("jade-knn", DEFAULT_METHOD):
        minimize(problem, method=method, budget=100, seed=0, progress=False)
        minimize(
            problem.function, problem.bounds, method=method, budget=100, seed=0, progress=False
        )
    print(f"ready after {time.monotonic() - started:.0f} s.", flush=True)


def open_workbook(folder: Path | None, as_app: bool, server_options: list[str]) -> int:
    folder = prepare_folder(folder).resolve()
    compile_everything()
    if as_app:
        command = ["voila", str(folder)]
        defaults = {"--Voila.ip": "127.0.0.1", "--Voila.tornado_settings": LARGE_MESSAGES}
    else:
        first = min(folder.glob("[0-9][0-9]-*.ipynb"))
        command = ["jupyterlab", f"--LabApp.default_url=/lab/tree/{first.name}"]
        defaults = {"--ServerApp.tornado_settings": LARGE_MESSAGES}
        if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in most containers
            command.append("--allow-root")
    given = {option.partition("=")[0] for option in server_options}
    command += [f"{name}={value}" for name, value in defaults.items() if name not in given]
    command = [sys.executable, "-m", *command, *server_options]
    os.chdir(folder)
    if os.name == "posix":
        os.execv(sys.executable, command)  # the server takes over, and so hears Ctrl-C itself
    return subprocess.call(command)

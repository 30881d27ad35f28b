"""Leave no process behind, whether a worker crashes or its owner is killed."""

import os
import threading
import time
from contextlib import suppress

import psutil

TAG = "SJADE_OWNER"  # in a worker's environment, so that the programs it starts inherit it
SECONDS_BETWEEN_LOOKS = 0.3


def tagged(name: object) -> dict[str, str]:
    """It starts with this process's own tag, so that ending a worker ends its workers too."""
    return {TAG: f"{os.environ.get(TAG, '')}/{os.getpid()}-{name}/"}


def end_all(tag: dict[str, str]) -> None:
    """The processes with this tag, orphans included, and their children, whatever their tags."""
    doomed = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get(TAG, "").startswith(tag[TAG]):
                doomed += [process, *process.children(recursive=True)]
    for process in doomed:
        with suppress(psutil.Error):
            if process.pid != os.getpid():
                process.kill()


def leave_with(owner: int) -> None:
    """After a `kill -9` of the owner, nobody else would stop a simulation under way."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(owner)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(SECONDS_BETWEEN_LOOKS)
        end_all({TAG: os.environ[TAG]})
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()

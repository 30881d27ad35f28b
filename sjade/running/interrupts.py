"""Hear Ctrl-C even when the objective swallows it, as XGBoost's callbacks do."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

heard: list[int] = []  # the thread that was interrupted; a list, because it is read at every call


def raise_if_heard() -> None:
    if threading.get_ident() in heard:
        raise KeyboardInterrupt


@contextmanager
def listening() -> Iterator[None]:
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield  # whoever has a handler of their own decides what Ctrl-C means
        return
    signal.signal(signal.SIGINT, _note_and_raise)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if heard:
            heard.clear()
            _skip_the_queued_cells()


def _note_and_raise(*_: Any) -> None:
    heard.append(threading.get_ident())
    raise KeyboardInterrupt


def _skip_the_queued_cells() -> None:
    """We return what we have, so the cell ends well. Run All stops only if it counts as failed."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        return

    def mark_as_interrupted(outcome: Any) -> None:
        shell.events.unregister("post_run_cell", mark_as_interrupted)
        if outcome is not None and outcome.success:
            outcome.error_in_exec = KeyboardInterrupt()

    shell.events.register("post_run_cell", mark_as_interrupted)

"""Writing that survives a crash."""

import os
import uuid
from pathlib import Path


def write_durably(path: Path, contents: bytes, mode: str) -> None:
    with path.open(mode) as file:
        file.write(contents)
        file.flush()
        os.fsync(file.fileno())


def replace_atomically(path: Path, contents: bytes) -> None:
    """Readers see the old file or the whole new one, whatever happens meanwhile."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        write_durably(draft, contents, "wb")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

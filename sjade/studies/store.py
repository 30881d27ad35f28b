"""A folder of Parquet files with one row for each run.

A file is written under a temporary name and then renamed, and never changes afterwards. Small
files are deleted only once a merged one holds their rows. So neither a crash nor a second study
on the same folder can lose a run, and no lock is needed.
"""

import uuid
import warnings
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sjade._support.files import replace_atomically
from sjade.studies.migration import from_format_one

FORMAT = 2
RUNS_PER_FILE = 2_000

SCHEMA = pa.schema(
    [
        ("key", pa.string()),
        ("method", pa.string()),
        ("method_identity", pa.string()),
        ("problem", pa.string()),
        ("problem_identity", pa.string()),
        ("dim", pa.int64()),
        ("budget", pa.int64()),
        ("study_seed", pa.int64()),
        ("run", pa.int64()),
        ("seed", pa.int64()),
        ("nfev", pa.int64()),
        ("optimum", pa.float64()),
        ("checkpoints", pa.list_(pa.int64())),
        ("best", pa.list_(pa.float64())),
        ("x", pa.list_(pa.float64())),
        ("share_evaluated", pa.float64()),
        ("rank_agreement", pa.float64()),
        ("seconds", pa.float64()),
        ("failure", pa.string()),
        ("versions", pa.string()),
        ("position", pa.int64()),
        # Since format 2:
        ("suite", pa.string()),
        ("function", pa.int64()),
        ("instance", pa.int64()),
        ("settings", pa.string()),
        ("created", pa.float64()),
        ("sample_x", pa.list_(pa.float64())),
        ("sample_value", pa.float64()),
        ("source", pa.string()),
        ("digits", pa.int64()),
        ("decimals", pa.int64()),
    ],
    metadata={"sjade_format": str(FORMAT)},
)


def table_of(rows: list[dict[str, Any]]) -> pa.Table:
    return pa.Table.from_pylist(rows, schema=SCHEMA)


def joined(tables: list[pa.Table]) -> pa.Table:
    return pa.concat_tables([SCHEMA.empty_table(), *tables]).combine_chunks()


class Store:
    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder).expanduser()
        self.damaged: set[Path] = set()

    def read(self) -> pa.Table:
        """Every row of every sound file. Damaged files are named in a warning."""
        tables: dict[Path, pa.Table | None] = {}
        # Another study may merge files meanwhile, so look again until nothing is new.
        while unread := sorted(set(self._files("runs") + self._files("part")) - set(tables)):
            tables |= {path: self._read_file(path) for path in unread}
        return joined([table for table in tables.values() if table is not None])

    def prepare_to_write(self) -> None:
        """Fail now, not after the first run, if nothing can be written here."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self._write(SCHEMA.empty_table(), "part").unlink(missing_ok=True)
        for path in self.damaged:
            path.replace(path.with_suffix(".damaged"))

    def add(self, table: pa.Table) -> None:
        self._write(table, "part")

    def merge_parts(self) -> None:
        parts = {path: self._read_file(path) for path in self._files("part")}
        sound = {path: table for path, table in parts.items() if table is not None}
        rows = joined(list(sound.values())).sort_by(
            [("run", "ascending"), ("position", "ascending")]
        )
        for start in range(0, len(rows), RUNS_PER_FILE):
            self._write(rows.slice(start, RUNS_PER_FILE), "runs")
        for path in sound:
            path.unlink(missing_ok=True)

    def _files(self, kind: str) -> list[Path]:
        return list(self.folder.glob(f"{kind}-*.parquet"))

    def _write(self, table: pa.Table, kind: str) -> Path:
        contents = pa.BufferOutputStream()
        pq.write_table(table, contents, compression="zstd", write_page_checksum=True)
        path = self.folder / f"{kind}-{uuid.uuid4().hex[:16]}.parquet"
        replace_atomically(path, contents.getvalue().to_pybytes())
        return path

    def _read_file(self, path: Path) -> pa.Table | None:
        try:
            contents = pa.BufferReader(path.read_bytes())
        except FileNotFoundError:
            return None
        try:
            table = pq.ParquetFile(contents, page_checksum_verification=True).read(
                use_threads=False
            )
            version = int(table.schema.metadata[b"sjade_format"])
            if version <= FORMAT:
                table = (from_format_one(table, SCHEMA) if version == 1 else table).cast(SCHEMA)
                table.validate(full=True)
                return table
        except (pa.ArrowException, OSError, KeyError, TypeError, ValueError) as error:
            self.damaged.add(path)
            warnings.warn(
                f"{path} is damaged ({error}). Its runs are left out; a study recomputes them.",
                stacklevel=2,
            )
            return None
        raise ValueError(f"{path} has format {version}, from a newer sjade. Upgrade to read it.")

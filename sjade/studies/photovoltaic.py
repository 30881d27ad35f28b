"""The photovoltaic data: the paper's file, which sjade does not ship, and an offline stand-in."""

from os import PathLike
from pathlib import Path

import pandas as pd

from sjade._support.checks import one_of
from sjade._support.paths import DATA
from sjade.studies.reduction_data import Dataset
from sjade.tables import as_dates, read_table, require_columns

# Williams and Wagner (2019), Mendeley Data V5, DOI 10.17632/hfhwmn8w24.5: two copies of one file.
SHA256 = "11303d801de054f93f01e4a9f909ee80811496550f89119feaa2b0b82d590b12"
ADDRESSES = tuple(
    f"https://raw.githubusercontent.com/{commit}/Pasion%20et%20al%20dataset.csv"
    for commit in (
        "SandraVillamar/Solar-EDA/99cb9914585faf0050690d021de2b07756796127",
        "MarkoDojkic/Solar-power-production-prediction/ded103912152a176eb0a1f082922a0ad1d9ca930",
    )
)
RESULTS = DATA / "reduction"
SERF_EAST = RESULTS / "serf-east.csv"
PAPER_SITES = ("Travis", "Camp Murray", "Hill Weber", "Malmstrom", "MNANG")
TARGET = "PolyPwr"
FEATURES = (
    *("Time", "Month", "Season", "Latitude", "Altitude", "Humidity", "AmbientTemp"),
    *("Wind.Speed", "Visibility", "Pressure", "Cloud.Ceiling"),
)
# The paper does not give its coding, and where Method 2 stops depends on it.
SEASON_CODES = {"winter": 0, "spring": 1, "summer": 2, "fall": 3}


def load_photovoltaic(
    path: str | PathLike[str] | None = None, *, download: bool = False
) -> pd.DataFrame:
    """The paper's twelve sites, from your copy of the file or, if you ask, from the internet.

    A download (2 MB) is checked against its SHA-256 and kept in your user cache folder.
    """
    if path is None and not download:
        raise ValueError(
            "sjade does not ship the paper's data. Give the path of your copy, or download=True; "
            "load_serf_east() is a stand-in that works offline."
        )
    numeric = [name for name in [*FEATURES, TARGET] if name != "Season"]
    table = read_table(_download() if path is None else path)
    table = require_columns(table, ["Location", "Date", "Season", *numeric], numeric=numeric)
    table = table.assign(Date=_days(table["Date"]))[["Location", "Date", *FEATURES, TARGET]]
    table["Season"] = table["Season"].astype(str).str.lower().map(SEASON_CODES)
    for name, gaps in table.isna().items():
        if gaps.any():
            raise ValueError(
                f"In {table.attrs['source']}, column {name!r} is empty or not understood in data "
                f"row {gaps.argmax() + 1}. Correct that cell or remove its row."
            )
    return table


def site_dataset(table: pd.DataFrame, site: str) -> Dataset:
    """One site of `load_photovoltaic`'s table, with the paper's eleven features."""
    one_of("site", site, table["Location"].unique())
    rows = table[table["Location"] == site].reset_index(drop=True)
    return Dataset(site, rows[list(FEATURES)], rows[TARGET], rows["Date"])


def load_serf_east() -> Dataset:
    """Real measurements from NREL's SERF East array in 2016. These are not the paper's data."""
    table = read_table(SERF_EAST)
    clock = table.pop("measured_on").dt
    power = table.pop("ac_power")
    X = table.assign(Time=clock.hour + clock.minute / 60, Month=clock.month)
    return Dataset("SERF East", X, power, clock.normalize())


def load_reduction_results(name: str) -> pd.DataFrame:
    """A shipped table of results; data/reduction/README.md describes each."""
    one_of("name", name, ["merge", "equal-size", "monthly-power", "archive"])
    return read_table(RESULTS / f"{name}.csv")


def power_picture(site: str) -> Path:
    """The shipped scatter plot of a site's power: a picture, so that it holds no rows."""
    one_of("site", site, PAPER_SITES)
    return RESULTS / f"power-{site.lower().replace(' ', '-')}.png"


def june_to_september(X: pd.DataFrame) -> pd.Series:
    """The rows that the paper's Method 2 may merge."""
    from_dates = X.filter(like=" (month)")  # what `prepare_table` makes of a date
    month = from_dates.iloc[:, 0] if from_dates.size else require_columns(X, ["Month"])["Month"]
    return month.between(6, 9)


def _days(dates: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(dates):  # The original writes 20171203.
        return pd.to_datetime(dates.map("{:.0f}".format), format="%Y%m%d", errors="coerce")
    return dates if pd.api.types.is_datetime64_any_dtype(dates) else as_dates(dates)


def _download() -> str:
    import pooch

    failures = []
    for address in ADDRESSES:
        try:
            return pooch.retrieve(
                address, f"sha256:{SHA256}", fname="photovoltaic.csv", path=pooch.os_cache("sjade")
            )
        except (OSError, ValueError) as failure:
            failures.append(f"{address}: {failure}")
    raise OSError(
        "The photovoltaic data could not be downloaded. Get it from "
        "https://doi.org/10.17632/hfhwmn8w24.5 and give its path.\n" + "\n".join(failures)
    )

"""The names under which runs are pooled. Different things never share one."""

import pandas as pd

from sjade.problems import SUITES

PROBLEM_TRAITS = ["problem", "dim", "suite", "function", "instance", "problem_identity"]
METHOD_TRAITS = ["method", "budget", "study_seed", "method_identity", "source"]


def with_distinct_names(runs: pd.DataFrame) -> pd.DataFrame:
    """Worked out on the distinct cases, which are far fewer than the runs."""
    for name, traits in (
        ("problem", PROBLEM_TRAITS),
        ("method", [*METHOD_TRAITS, "problem", "dim"]),
    ):
        groups = runs.groupby(traits, sort=False, dropna=False)
        cases = groups["created"].min().reset_index()
        names = _problem_names(cases) if name == "problem" else _method_names(cases)
        runs[name] = names.take(groups.ngroup()).set_axis(runs.index)
    return runs


def _problem_names(cases: pd.DataFrame) -> pd.Series:
    """A suite's function has one name, whatever its instance and whoever ran it."""
    first_names: dict[tuple[str, int], str] = {}
    in_suite = cases.dropna(subset="suite")
    for row in in_suite.itertuples():
        kind, number = SUITES[row.suite].function, int(row.function)
        is_usual = row.problem == kind.name_of(number, int(row.instance))
        first_names.setdefault(
            (row.suite, number), kind.name_of(number) if is_usual else row.problem
        )
    keys = zip(in_suite["suite"], in_suite["function"], strict=True)
    cases.loc[in_suite.index, "problem"] = [first_names[key] for key in keys]
    within = ["problem", "dim"]
    _add_where_it_varies(cases, within, cases["suite"].fillna("no suite"))
    _add_where_it_varies(
        cases,
        within,
        ("function " + cases["function"].astype("Int64").astype(str)).where(cases["suite"].notna()),
    )
    _add_variants(cases, within, cases["problem_identity"].where(cases["suite"].isna()))
    return cases["problem"]


def _method_names(cases: pd.DataFrame) -> pd.Series:
    within = ["method", "problem", "dim"]
    _add_where_it_varies(cases, within, "budget " + cases["budget"].astype(str))
    _add_where_it_varies(cases, within, cases["source"].fillna("run here"))
    seeds = "seed " + cases["study_seed"].astype("Int64").astype(str)
    _add_where_it_varies(cases, within, seeds.where(cases["study_seed"].notna()))
    _add_variants(cases, within, cases["method_identity"])
    return cases["method"]


def _clashing(cases: pd.DataFrame, within: list[str], trait: pd.Series) -> pd.Series:
    varies = trait.groupby([cases[column] for column in within]).transform("nunique") > 1
    return cases[within[0]].isin(cases.loc[varies, within[0]]) & trait.notna()


def _add_where_it_varies(cases: pd.DataFrame, within: list[str], trait: pd.Series) -> None:
    if (clashing := _clashing(cases, within, trait)).any():
        cases.loc[clashing, within[0]] += " (" + trait[clashing] + ")"


def _add_variants(cases: pd.DataFrame, within: list[str], identities: pd.Series) -> None:
    """Numbered from the oldest. Runs of format 1 and from files have no date, and come first."""
    clashing = cases[_clashing(cases, within, identities)]
    for name, rows in clashing.groupby(within[0]):
        dates = rows["created"].groupby(identities[rows.index], sort=False).min()
        dates = dates.sort_values(na_position="first", kind="stable")
        words = {identity: f"variant {number}" for number, identity in enumerate(dates.index, 1)}
        words[dates.index[-1]] += ", newest" if dates.notna().any() else ""
        cases.loc[rows.index, within[0]] = [f"{name} ({words[i]})" for i in identities[rows.index]]

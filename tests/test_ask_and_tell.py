"""Ask and tell as a laboratory works: a few points at a time, rounded, and over many days."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sjade

BOUNDS = {"heat": (20, 90), "dose": sjade.Log(1e-3, 1), "solvent": sjade.Categorical([0.1, True])}
BOX = [(-5, 5)] * 2
pytestmark = pytest.mark.filterwarnings("error")


def loss(p):
    return (p["heat"] - 61) ** 2 / 100 + np.log10(p["dose"] / 0.02) ** 2 + (p["solvent"] is True)


def rows_of(journal):
    return pd.read_csv(journal, header=1, engine="pyarrow")


def save_as_a_spreadsheet(journal, edit=lambda table: table):
    title = journal.read_text().splitlines()[0]
    table = edit(rows_of(journal)).replace({"True": "TRUE", "0.1": "0,1"})
    text = table.to_csv(sep=";", decimal=",", float_format="%.15g", index=False)
    journal.write_text(f"{title};;;\n{text}".replace("\n", "\r\n"), "utf-8-sig", newline="")


@settings(max_examples=10)
@given(st.lists(st.integers(-3, 5), min_size=5, max_size=30), st.booleans())
def test_any_order_of_asking_and_telling_keeps_the_books(tmp_path_factory, moves, reopens):
    options = {"budget": 40, "seed": 0, "journal": tmp_path_factory.mktemp("lab") / "lab.csv"}
    optimizer, asked, told = sjade.Optimizer(BOX, **options), [], []
    for move in moves:
        if move > 0 and len(asked) < 40:
            asked += map(tuple, optimizer.ask(move))
        for x in optimizer.pending[::-1][: max(0, -move)]:
            optimizer.tell(x, x @ x)
            told.append(tuple(x))
        optimizer = sjade.Optimizer(BOX, **options) if reopens else optimizer
        assert len(set(asked)) == len(asked) <= 40 and optimizer.nfev == len(told)
        assert set(map(tuple, optimizer.pending)) == set(asked) - set(told)
    rows = rows_of(options["journal"])
    assert list(rows[["x0", "x1"]].itertuples(index=False))[: len(told)] == told
    assert rows["status"].tolist() == ["ok"] * len(told) + ["pending"] * (len(asked) - len(told))


def test_a_campaign_of_rounded_experiments_over_many_days_finds_the_optimum(tmp_path):
    options = {"budget": 45, "seed": 0, "journal": tmp_path / "lab.csv"}
    for _ in range(15):
        monday = sjade.Optimizer(BOUNDS, **options)
        plans = monday.named(monday.ask(3))
        runs = [p | {"heat": round(p["heat"]), "dose": float(f"{p['dose']:.2g}")} for p in plans]
        friday = sjade.Optimizer(BOUNDS, **options)
        friday.tell(runs, [loss(run) for run in runs])
        assert not len(friday.pending)
    assert friday.done and friday.result().fun < 0.05
    assert (rows_of(options["journal"])["heat"] % 1 == 0).all()


@pytest.mark.parametrize("method", [None, "jade"])
@pytest.mark.parametrize("change", ["spreadsheet", "budget"])
def test_pending_points_survive(tmp_path, method, change):
    journal = tmp_path / "lab.csv"
    first = sjade.Optimizer(BOX, method=method, budget=60, seed=0, journal=journal)
    while first.nfev < 20:
        first.tell(points := first.ask(), (points**2).sum(axis=1))
    points = first.ask(3)
    if change == "spreadsheet":
        save_as_a_spreadsheet(journal, lambda table: table.assign(note=table["status"].str[0]))
    budget = 600 if change == "budget" else 60
    second = sjade.Optimizer(BOX, method=method, budget=budget, journal=journal)
    np.testing.assert_allclose(second.pending, points, rtol=1e-13)
    second.tell(points, [1.0, 2.0, 3.0])
    rows = rows_of(journal)
    assert not len(second.pending) and rows["value"].tail(3).tolist() == [1, 2, 3]
    assert change != "spreadsheet" or rows["note"].tail(4).tolist() == list("oppp")
    assert len(second.ask(2)) == 2


def test_a_value_typed_into_a_pending_row_is_told(tmp_path):
    first = sjade.Optimizer(BOUNDS, seed=0, journal=(journal := tmp_path / "lab.csv"))
    plans = first.named(first.ask(3))
    save_as_a_spreadsheet(journal, lambda table: table.assign(value=[np.nan, 0.25, np.nan]))
    second = sjade.Optimizer(BOUNDS, journal=journal)
    assert (second.nfev, len(second.pending), second.result().fun) == (1, 2, 0.25)
    assert second.result().params == pytest.approx(plans[1])
    assert rows_of(journal)["status"].tolist() == ["ok", "pending", "pending"]


@pytest.mark.parametrize("method", [None, "jade"])
def test_a_point_of_ones_own_is_recorded_and_settles_nothing(method):
    optimizer = sjade.Optimizer({"a": (0, 1), "b": (0, 1)}, method=method, budget=30, seed=0)
    (asked,) = optimizer.ask(1)
    own = dict(zip("ab", (asked + 0.5) % 1, strict=True))
    optimizer.tell(pd.DataFrame([own]), [-1.0])
    assert optimizer.result().params == own and len(optimizer.pending) == 1
    while not optimizer.done:
        optimizer.tell(points := optimizer.ask(), points.sum(axis=1))
    result = optimizer.result()
    assert (result.nfev, len(result.evaluations), result.params) == (30, 30, own)


def test_a_wrong_tell_names_its_fault_and_changes_nothing():
    optimizer = sjade.Optimizer(BOUNDS, seed=0)
    (plan,) = optimizer.named(optimizer.ask(1))
    for point, message in [
        (plan | {"heat": 95}, "heat = 95"),
        (plan | {"solvent": "water"}, "'water' is not one of the choices"),
        ({"heat": 30}, "no value for 'dose'"),
    ]:
        with pytest.raises(ValueError, match=message):
            optimizer.tell(point, 1.0)
    assert (optimizer.nfev, len(optimizer.pending)) == (0, 1)


def test_a_whole_plate_of_new_points_spreads_beyond_the_best_ones_neighbourhood():
    optimizer = sjade.Optimizer(BOX, budget=1_000, seed=0)
    optimizer.tell(points := optimizer.ask(20), (points**2).sum(axis=1))
    plate = optimizer.ask(384)
    assert len(np.unique(plate, axis=0)) == 384
    assert np.mean(np.linalg.norm(plate, axis=1) < 0.02) < 0.1  # where the descent would go


def test_when_no_new_point_can_be_given_the_error_says_what_to_do():
    generation = sjade.Optimizer(BOX, method="jade", seed=0)
    assert [len(generation.ask(8)) for _ in range(3)] == [8, 8, 4]
    with pytest.raises(RuntimeError, match="needs a whole generation"):
        generation.ask(1)
    short = sjade.Optimizer(BOX, budget=5, seed=0)
    assert len(short.ask(8)) == 5
    with pytest.raises(RuntimeError, match="rest of the budget is pending"):
        short.ask(1)


def test_a_journal_is_read_as_a_result_without_being_touched(tmp_path):
    optimizer = sjade.Optimizer(BOX, maximize=True, seed=0, journal=(journal := tmp_path / "a.csv"))
    optimizer.tell(optimizer.ask(5)[:3], [1.0, 7.0, np.nan])
    journal.write_bytes(before := journal.read_bytes() + b"4,0.12")
    result = sjade.load_journal(journal)
    assert (result.fun, result.nfev, journal.read_bytes()) == (7, 3, before)
    assert result.message.startswith("a.csv has 3 evaluations, and 2 points are pending. 1 failed")

from pathlib import Path

import pandas as pd
import pytest

from sjade.plots.reduction import plot_archive, plot_monthly_power
from sjade.studies import reduction_protocol
from sjade.studies.photovoltaic import load_reduction_results
from sjade.studies.reduction_data import prepare_table
from sjade.widgets.reduction import CostPanel, SitePanel
from sjade.widgets.reduction_shrink import ShrinkPanel

HOUSES = "<b>Area</b>;Roof;Price\n" + "".join(
    f"{50 + i},5;{'flat' if i % 3 else 'steep'};{100 + 2 * i}\n" for i in range(60)
)


@pytest.fixture
def panel(tmp_path, monkeypatch):
    monkeypatch.setattr(reduction_protocol, "TREES", 4)
    monkeypatch.chdir(tmp_path)
    Path("houses.csv").write_text(HOUSES)
    panel = ShrinkPanel()
    panel.path.value = '"houses.csv"'
    return panel


def shrink(panel):
    panel.job.run.click()
    panel.job.wait()


def test_a_higher_tolerance_reaches_fewer_rows():
    panel = SitePanel("Hill Weber", "Method 1", 10)
    before = min(panel.shown[0].data[1].x)
    panel.tolerance.value = 25
    assert min(panel.shown[0].data[1].x) < before
    assert "0.647" in panel.text.value  # the paper's figure, beside ours


def test_the_bill_follows_the_assumptions_and_refuses_impossible_ones():
    panel = CostPanel()
    panel.watts.value = 0
    assert not panel.table.filter(like="estimated").any(axis=None)
    panel.watts.value = -1
    assert "watts must be" in panel.error.value


def test_shrink_and_save_never_overwrite(panel):
    shrink(panel)
    assert panel.error.value == "" and "Kept 15 of 60 rows" in panel.text.value
    assert "fewer trees" in panel.text.value
    panel.save.click()
    panel.save.click()
    assert pd.read_csv("houses-reduced-2.csv").shape == (15, 4)
    assert Path("houses.csv").read_text() == HOUSES and Path("houses-reduced-1.csv").exists()


def test_faults_show_as_text_and_the_controls_work_again(panel):
    panel.method.value = "Method 2"
    shrink(panel)
    assert "no column" in panel.error.value and "&lt;b&gt;Area" in panel.error.value
    assert panel.save.disabled and not panel.job.run.disabled
    panel.path.value = "missing.csv"
    assert "missing.csv" in panel.error.value and panel.data is None


def test_the_overview_figures_show_every_site_and_method():
    assert len(plot_monthly_power(load_reduction_results("monthly-power")).data[0].y) == 12
    runs = load_reduction_results("archive")
    assert {trace.name for trace in plot_archive(runs).data} == set(runs["method"])


def test_a_change_of_controls_forgets_the_result(panel):
    shrink(panel)
    panel.keep.value = 50
    assert panel.save.disabled and "Kept" not in panel.text.value


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_the_message_offers_the_encoding_and_a_corrected_file_is_read_again(panel, encoding):
    Path("houses.csv").write_text(HOUSES.replace("Area", "Fläche"), encoding=encoding)
    panel.again.click()
    assert "choose its encoding" in panel.error.value
    panel.encoding.value = encoding
    assert "<b>Fläche</b>" in panel.target.options and not panel.error.value


def test_cells_are_read_as_the_spreadsheet_shows_them(panel):
    rows = [
        f'{n}%,"${n},200.50","{n},160",{n % 12 or 12}:05 {"AP"[n % 24 > 11]}M,'
        f"2024-0{n % 9 + 1}-01,{n}"
        for n in range(1, 81)
    ]
    Path("sheet.csv").write_text("\n".join(["Share,Price,Count,Time,Day,y", *rows]))
    panel.path.value, panel.method.value = "sheet.csv", "Method 2"
    shrink(panel)
    X = prepare_table(panel.data, "y").X
    assert X.iloc[14, :4].tolist() == pytest.approx([0.15, 15_200.5, 15_160, 15 + 5 / 60])
    assert "Method 2" in panel.table.index and not panel.error.value

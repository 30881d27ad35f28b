"""One look for every figure, on the screen and in print."""

import re
import textwrap
import zlib
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any, NamedTuple

import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from sjade._support.checks import one_of

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLACK, GREY, BLUE, SKY, GREEN = "#222222", "#888888", "#0072B2", "#56B4E9", "#009E73"
ORANGE, RED, PINK, YELLOW = "#E69F00", "#D55E00", "#CC79A7", "#F0E442"

METHOD_COLOURS = {
    "jade": BLACK,
    "jade-knn": BLUE,
    "jade-rf": GREEN,
    "jade-xgboost": ORANGE,
    "jade-svr": PINK,
    "jade-svr-mended": "#661155",
    "jade-screen": RED,
    "lq-cma-es": GREY,
    "DYCORS": SKY,
}
SPARE_COLOURS = ("#882255", SKY, "#999933", "#332288", "#44AA99", ORANGE, GREEN, RED, BLUE, GREY)
DASHES = ("solid", "7px,3px", "2px,2px", "9px,3px,2px,3px", "14px,4px")
MARKERS = ("circle", "square", "triangle-up", "diamond", "x", "triangle-down", "cross", "star")

_AXIS = {
    "gridcolor": "#ececec",
    "linecolor": "#666666",
    "showline": True,
    "ticks": "outside",
    "ticklen": 4,
    "zeroline": False,
    "automargin": True,
    "exponentformat": "none",
    "separatethousands": True,
    "title": {"standoff": 8, "font": {"size": 13}},
}
# A legend at the container's foot makes room for itself, however many rows it wraps to.
LEGEND_BELOW = {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"}
TEMPLATE = go.layout.Template(
    layout={
        "font": {"family": "Helvetica, Arial, sans-serif", "size": 13, "color": BLACK},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "colorway": [BLUE, ORANGE, GREEN, PINK, SKY, RED, BLACK],
        "margin": {"l": 70, "r": 25, "t": 55, "b": 55},
        "title": {"x": 0.01, "font": {"size": 15}},
        "hovermode": "closest",
        "modebar": {"remove": ["sendChartToCloud", "sendDataToCloud"]},  # they upload the data
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
)


class Sheet(NamedTuple):
    """Sizes in pixels, of which a printed inch has 96 and a point 4/3."""

    width: int
    font: float
    is_printed: bool = True

    def characters(self, font: float) -> int:
        return int(self.width / (0.52 * font))


SCREEN = Sheet(680, 13, is_printed=False)  # a notebook's width in a window of 1024
SHEETS = {None: SCREEN, "column": Sheet(336, 11), "page": Sheet(672, 11)}  # 3.5 and 7 in; 8¼ pt


def sheet_for(width: str | None) -> Sheet:
    one_of("width", width, SHEETS)
    return SHEETS[width]


class Look(NamedTuple):
    colour: str
    dash: str
    marker: str


def colour_of(method: str) -> str:
    """A variant such as "jade-knn archive=5" has its preset's colour."""
    family = method.partition(" ")[0]
    spare = SPARE_COLOURS[zlib.crc32(family.encode()) % 5]
    return METHOD_COLOURS.get(family, spare)


def looks_of(methods: Iterable[str]) -> dict[str, Look]:
    """Each has a dash and a marker of its own, and while colours last, a colour."""
    methods, colours = list(methods), dict[str, str]()
    for method in sorted(methods, key=lambda name: name not in METHOD_COLOURS):
        free = (c for c in (colour_of(method), *SPARE_COLOURS) if c not in colours.values())
        colours[method] = next(free, colour_of(method))
    return {
        method: Look(colours[method], DASHES[n % len(DASHES)], MARKERS[n % len(MARKERS)])
        for n, method in enumerate(methods)
    }


def translucent(colour: str, opacity: float) -> str:
    return "rgba({}, {}, {}, {})".format(*hex_to_rgb(colour), opacity)


def as_text(name: object) -> str:
    """Plotly reads tags in labels, and a pair of dollar signs as a formula."""
    return escape(str(name), quote=False).replace("$", "&#36;")


def wrapped(text: str, characters: int) -> str:
    """Plotly never breaks a line. Tags take no room. Neither they nor "D = 10" are broken."""
    lines = []
    for line in text.split("<br>"):
        tags = iter(re.findall(r"<[^>]*>", line))
        parts = textwrap.wrap(
            re.sub(r"<[^>]*>", "\0", line).replace(" = ", "\1=\1"),
            characters,
            break_on_hyphens=False,
            break_long_words=False,
        )
        lines += [re.sub("\0", lambda _: next(tags), part) for part in parts]  # noqa: B023
    return "<br>".join(lines).replace("\1", " ")


def new_figure(traces: Sequence[Any], height: int = 420, **layout: Any) -> go.Figure:
    return go.Figure(list(traces), {"template": TEMPLATE, "height": height, **layout})


def framed(
    traces: Sequence[Any], title: str, height: float, sheet: Sheet, above: int = 0, **layout: Any
) -> go.Figure:
    """The title on top, then `above` pixels, a plot of this height, and the legend below."""
    font = sheet.font + (1 if sheet.is_printed else 2)
    title = wrapped(title, sheet.characters(font))
    names = {trace["name"] for trace in traces if _is_in_legend(trace)}
    # Plotly makes the legend's columns as wide as the longest name, unless one row holds all.
    entry = 50 + 0.5 * sheet.font * max(map(len, names), default=0)
    legend = (sheet.font + 9) * -(-len(names) // max(1, (sheet.width - 40) // entry))
    top, bottom = 14 + 1.3 * font * (1 + title.count("<br>")) + above, 3.6 * sheet.font
    foot = 10 * sheet.is_printed * bool(names)  # Chrome can cut this much off a PDF's last line
    total = int(top + height + bottom + legend + foot)
    margin = {"t": top, "b": bottom} | ({"l": 30, "r": 22} if sheet.is_printed else {})
    layout.setdefault("showlegend", bool(names))
    layout.setdefault("legend", LEGEND_BELOW | {"tracegroupgap": 0, "y": foot / total})
    layout["margin"] = margin | layout.get("margin", {})
    # Plotly hangs several lines from the first one's baseline, but a single one from its top.
    drop = 6 + (font if "<br>" in title else 0)
    heading = {"text": title, "y": 1 - drop / total, "yanchor": "top", "font": {"size": font}}
    if sheet.is_printed:
        layout |= {"width": sheet.width, "font": {"size": sheet.font}}
        for axis in (layout[key] for key in layout if key[1:5] == "axis"):
            axis["title"] = axis.get("title", {}) | {"font": {"size": sheet.font}, "standoff": 4}
    return new_figure(traces, total, title=heading, **layout)


def _is_in_legend(trace: Any) -> bool:
    trace = trace if isinstance(trace, dict) else trace.to_plotly_json()
    return bool(trace.get("name")) and trace.get("showlegend", True)


def for_print(figure: go.Figure, width: str) -> go.Figure:
    """Any figure at a journal's "column" or "page" width, with text of 8 to 9 points. Functions
    that take a `width` themselves do better, because they also rearrange their panels."""
    sheet = sheet_for(width)

    def resized(part: Any, is_font: bool = False) -> Any:
        if isinstance(part, list | tuple):
            return [resized(each) for each in part]
        if not isinstance(part, dict):
            return part
        inner = {key: resized(value, key.endswith("font")) for key, value in part.items()}
        return inner | {"size": sheet.font} if is_font else inner

    printed = go.Figure(resized(figure.to_dict()))
    title = wrapped(figure.layout.title.text or "", sheet.characters(sheet.font))
    more = 15 * (title.count("<br>") - (figure.layout.title.text or "").count("<br>"))
    top = (figure.layout.margin.t or TEMPLATE.layout.margin.t) + more
    height = int(0.85 * figure.layout.height) + more
    return printed.update_layout(width=sheet.width, height=height, title_text=title, margin_t=top)


class Grid:
    """Panels in rows and columns. Plotly's `make_subplots` is too slow to follow a slider."""

    def __init__(
        self,
        count: int,
        columns: int,
        row_height: float,
        gap: tuple[float, float],
        sheet: Sheet = SCREEN,
    ) -> None:
        """`gap` is a share of the width between columns, and pixels between rows."""
        self.columns, self.rows, self.sheet = columns, -(-count // columns), sheet
        self.height = self.rows * row_height + (self.rows - 1) * gap[1]
        self._gaps = gap[0], gap[1] / self.height
        self.layout: dict[str, Any] = {"annotations": []}

    def panel(self, index: int, title: str, x: dict[str, Any], y: dict[str, Any]) -> dict[str, str]:
        """Lay out a panel's axes, and return what a trace needs to be drawn in it."""
        row, column = divmod(index, self.columns)
        across = self._span(column, self.columns, self._gaps[0])
        up = self._span(self.rows - 1 - row, self.rows, self._gaps[1])
        number = str(index + 1) if index else ""
        self.layout[f"xaxis{number}"] = x | {"domain": across, "anchor": f"y{number}"}
        self.layout[f"yaxis{number}"] = y | {"domain": up, "anchor": f"x{number}"}
        place = {
            "x": across[0],
            "y": up[1],
            "xanchor": "left",
            "yanchor": "bottom",
            "align": "left",
        }
        title = wrapped(title, self.sheet.characters(self.sheet.font) * 9 // (10 * self.columns))
        self.layout["annotations"].append(
            {"text": title, "xref": "paper", "yref": "paper", "showarrow": False, **place}
        )
        return {"xaxis": f"x{number}", "yaxis": f"y{number}"}

    @staticmethod
    def _span(position: int, count: int, gap: float) -> list[float]:
        size = (1 - gap * (count - 1)) / count
        return [position * (size + gap), min(1.0, position * (size + gap) + size)]

    def figure(self, traces: Sequence[Any], title: str) -> go.Figure:
        lines = 1 + max(note["text"].count("<br>") for note in self.layout["annotations"])
        above = int(1.35 * self.sheet.font * lines)
        return framed(traces, title, self.height, self.sheet, above, **self.layout)

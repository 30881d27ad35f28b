"""Be the optimiser: 25 clicks on a hidden landscape, first blind and then with a model's map."""

from functools import lru_cache
from typing import Any

import ipywidgets as w
import numpy as np
import plotly.graph_objects as go

from sjade._support.arrays import Floats
from sjade.algorithm.jade import random_points
from sjade.algorithm.state import EDGE
from sjade.course.figures.landscape import NO_TICKS, PALE, WHOLE_BOX, Surface, markers
from sjade.plots.style import BLUE, GREY, ORANGE, RED, Grid
from sjade.running.minimize import minimize
from sjade.surrogates import RBF
from sjade.widgets.controls import labelled, paragraph, row
from sjade.widgets.panel import Panel

CLICKS, HOLLOWS = 25, 5
OUR_RUNS, RANDOM_RUNS = 5, 201
ROUNDS = {"blind": ORANGE, "with a map": BLUE}
BLANK = [[0, "#f3f3f3"], [1, "#f3f3f3"]]


class Landscape:
    """Tilted hollows of different depths. Its lowest value is 0, and its highest 100."""

    def __init__(self, seed: int, turned: bool = False) -> None:
        rng = np.random.default_rng(seed)
        self._centres, self._depths = (
            0.85 * random_points(rng, HOLLOWS, 2),
            rng.uniform(1, 3, HOLLOWS),
        )
        self._shapes = (np.eye(2) + rng.normal(0, 0.35, (HOLLOWS, 2, 2))) / 25
        # The second round hides the same landscape, so that the two rounds are equally hard.
        self._turn = np.array([[0, 1], [1, 0]]) * rng.choice([-1, 1], 2) if turned else np.eye(2)
        heights = Surface.of(self._heights, WHOLE_BOX, 201).z
        self._lowest, self._range = heights.min(), np.ptp(heights)

    def __call__(self, X: Floats) -> Any:
        return np.maximum(100 * (self._heights(X) - self._lowest) / self._range, 0)

    def _heights(self, X: Floats) -> Any:
        offsets = np.einsum(
            "...ki,kij->...kj", (X @ self._turn)[..., np.newaxis, :] - self._centres, self._shapes
        )
        return -(self._depths / (1 + (offsets**2).sum(axis=-1))).sum(axis=-1)


@lru_cache(4)
def _game(seed: int) -> tuple[dict[str, Landscape], dict[str, Floats]]:
    """A landscape for each round, and the rivals' median best values after each evaluation."""
    f, steps = Landscape(seed), np.arange(1, CLICKS + 1)
    guesses = random_points(np.random.default_rng(seed), RANDOM_RUNS * CLICKS, 2)
    by_chance = np.minimum.accumulate(f(guesses).reshape(-1, CLICKS), axis=1)
    runs = (
        minimize(f, [(-EDGE, EDGE)] * 2, budget=CLICKS, seed=s, progress=False)
        for s in range(OUR_RUNS)
    )
    rivals: dict[str, Any] = {
        "random search": by_chance,
        "jade-screen": [run.best_at(steps) for run in runs],
    }
    landscapes = dict(zip(ROUNDS, (f, Landscape(seed, turned=True)), strict=True))
    return landscapes, {name: np.median(curves, axis=0) for name, curves in rivals.items()}


def plot_game(seed: int, clicks: dict[str, list[Any]], round_: str) -> go.Figure:
    (landscapes, rivals), grid = _game(seed), Grid(2, 2, 300, gap=(0.1, 0))
    f, X = landscapes[round_], np.reshape(clicks[round_], (-1, 2))
    title, surface = "Click to evaluate", Surface.of(f, WHOLE_BOX, 101).trace(colours=PALE)
    if len(X) == CLICKS:
        title = "The truth. Darker is lower"
    elif round_ != "blind" and len(X) >= RBF().points_needed(2):
        title = "The model's guess. Darker is lower"
        surface = Surface.of(RBF().fit(X, f(X)).predict, WHOLE_BOX, 101).trace(colours=PALE)
    else:
        surface |= {"z": 0 * surface["z"], "colorscale": BLANK}
    x_axis, y_axis = WHOLE_BOX.axes(fixedrange=True, **NO_TICKS)
    axes = grid.panel(0, title, x_axis, y_axis)
    labels = {
        "mode": "markers+text",
        "text": [f"{v:.0f}" for v in f(X)],
        "textposition": "top center",
    }
    dots = markers("", X, ROUNDS[round_], showlegend=False, hoverinfo="skip", cliponaxis=False)
    traces = [surface | axes, dots | labels | axes]

    x_axis = {"range": [1, CLICKS], "title": {"text": "evaluations"}}
    axes = grid.panel(1, "Lowest value so far", x_axis, {"range": [0, 100]})
    yours = {
        f"you, {r}": np.minimum.accumulate(landscapes[r](np.reshape(clicks[r], (-1, 2))))
        for r in ROUNDS
    }
    for (name, best), colour in zip(
        (rivals | yours).items(), (GREY, RED, *ROUNDS.values()), strict=True
    ):
        line = {"color": colour, "shape": "hv", "dash": "dot" if name in rivals else "solid"}
        curve = {"type": "scatter", "mode": "lines", "x": np.arange(1, best.size + 1), "y": best}
        traces.append(curve | {"name": name, "line": line} | axes)
    return grid.figure(
        traces,
        f"Landscape {seed}; medians of {RANDOM_RUNS} and {OUR_RUNS} runs for the two methods",
    )


class GamePanel(Panel):
    """Find the lowest point of a hidden landscape with 25 clicks."""

    def __init__(self, seed: int = 3) -> None:
        self.round = w.ToggleButtons(options=list(ROUNDS), style={"button_width": "110px"})
        self.seed = labelled(w.BoundedIntText(seed, min=0, max=10**9), "Landscape", 160)
        self.again = w.Button(description="Start again")
        self.clicks: dict[str, list[Any]] = {name: [] for name in ROUNDS}
        self.seed.observe(self._start_again, "value")
        self.again.on_click(self._start_again)
        self.assemble([row(self.round, self.seed, self.again)], [self.round, self.seed])
        self.canvas.on_click(self.click)

    def click(self, x: float, y: float) -> None:
        if len(clicks := self.clicks[self.round.value]) < CLICKS:
            clicks.append(np.clip([x, y], -EDGE, EDGE).round(1).tolist())
            self.refresh()

    def view(self) -> Any:
        (landscapes, rivals), name = _game(self.seed.value), self.round.value
        values = landscapes[name](np.reshape(self.clicks[name], (-1, 2)))
        story = f"Your lowest is {values.min():.1f}. " if values.size else "The lowest value is 0. "
        story += f"You have {CLICKS - values.size} evaluations left."
        if values.size == CLICKS:
            ends = " and ".join(f"{rival} at {best[-1]:.1f}" for rival, best in rivals.items())
            story = f"You ended at {values.min():.1f}, {ends}."
            story += " Now try it with a map: the landscape is turned." * (name == "blind")
        return [plot_game(self.seed.value, self.clicks, name), paragraph(story)]

    def still(self) -> Any:
        clicks = random_points(np.random.default_rng(0), 12, 2).tolist()
        figure = plot_game(self.seed.value, {"blind": [], "with a map": clicks}, "with a map")
        return [figure, paragraph("A game after twelve random clicks.")]

    def python(self) -> str:
        call = f"plot_game({self.seed.value}, {self.clicks}, {self.round.value!r})"
        return f"from {__name__} import plot_game\n\n{call}"

    def _start_again(self, *_: Any) -> None:
        self.clicks = {name: [] for name in ROUNDS}
        self.refresh()

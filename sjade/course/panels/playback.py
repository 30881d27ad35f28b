"""Panels that go back and forth through a recorded run."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import ipywidgets as w

from sjade.algorithm.settings import JADE
from sjade.course.decisions import Forecast, forecast
from sjade.course.figures.forecasts import plot_forecasts
from sjade.course.figures.rounds import plot_rounds
from sjade.course.figures.steps import plot_step
from sjade.course.narration import STAGES, tell_round, tell_stage
from sjade.course.recording import Recording, record
from sjade.problems import cec2013
from sjade.studies.shipped import ARCHIVE_SIZES
from sjade.surrogates import KNN, SVR, Boosting, Forest, Perfect, Random
from sjade.widgets.controls import function_choice, labelled, paragraph, row, slider
from sjade.widgets.panel import Panel

MILLISECONDS_A_FRAME = 600
RANKERS: dict[str, tuple[Any, int]] = {  # with budgets that take about a second at most
    "kNN": ("knn", 1_000),
    "SVR": ("svr", 400),
    "Perfect": (Perfect(), 300),
    "Random": (Random(), 1_000),
}


@lru_cache(maxsize=16)
def _recorded(function: int, dim: int, ranker: str | None, seed: int) -> Recording:
    surrogate, budget = RANKERS[ranker] if ranker else (None, 1_220)
    run = record(cec2013(function, dim), JADE(surrogate=surrogate), budget=budget, seed=seed)
    # The budget may cut the last generation short, and that is no fault of the model's.
    return replace(run, generations=run.generations[:-1]) if ranker else run


class Playback(Panel):
    """A function, a seed, and a generation that can be played or dragged."""

    def __init__(self, function: int, generation: int, seed: int) -> None:
        self.function = function_choice(function)
        self.seed = labelled(w.BoundedIntText(seed, min=0, max=10**9), "Seed", 140)
        self.generation = slider("Generation", generation, 1, generation, 420)
        self.play = w.Play(generation, min=1, max=generation, interval=MILLISECONDS_A_FRAME)
        self.play.show_repeat = False
        for trait in ("max", "value"):
            w.link((self.generation, trait), (self.play, trait))

    def recorded(self) -> Recording:
        return _recorded(self.function.value, 2, None, self.seed.value)

    def current(self) -> tuple[Recording, int]:
        """The run and the generation on show. A run that reaches the optimum is shorter."""
        recording = self.recorded()
        self.generation.max = len(recording)
        return recording, self.generation.value


class StepPanel(Playback):
    """Plain JADE in two dimensions, one offspring at a time."""

    def __init__(
        self, function: int = 11, generation: int = 1, individual: int = 2, seed: int = 0
    ) -> None:
        super().__init__(function, generation, seed)
        self.individual = slider("Parent", individual, 0, JADE.population - 1, 280)
        stages = [(f"{n} {stage.capitalize()}", stage) for n, stage in enumerate(STAGES, 1)]
        self.stage = w.ToggleButtons(
            options=stages, value="mutation", style={"button_width": "110px"}
        )
        self.follow = labelled(w.Checkbox(True, indent=False), "Follow the population")
        self.assemble(
            [
                row(self.function, self.seed, self.follow),
                row(self.generation, self.play),
                row(self.individual, self.stage),
            ],
            [self.function, self.seed, self.generation, self.individual, self.stage, self.follow],
        )

    def view(self) -> Any:
        which = (*self.current(), self.individual.value, self.stage.value)
        return [plot_step(*which, self.follow.value), paragraph(tell_stage(*which), room=3)]


class ModelsPanel(Playback):
    """The paper's four models, trained on the same points of a run of plain JADE."""

    def __init__(
        self, function: int = 1, generation: int = 3, archive: int = 5, seed: int = 0
    ) -> None:
        super().__init__(function, generation, seed)
        sizes = [(f"{size} × µ", size) for size in sorted({1, archive, *ARCHIVE_SIZES})]
        self.archive = labelled(w.Dropdown(options=sizes, value=archive), "Archive size")
        self.shared = labelled(w.Checkbox(True, indent=False), "Same shades in all maps")
        self.k = slider("kNN: k", 4, 1, 20, 230)
        self.trees, self.rounds, self.C = (
            labelled(w.Dropdown(options=options, value=value), label)
            for label, options, value in [
                ("Forest: trees", (1, 3, 10, 100), 100),
                ("XGBoost: trees", (1, 3, 10, 100), 100),
                ("SVR: C", (1, 100, 10_000), 1),
            ]
        )
        self.scaled = labelled(w.Checkbox(False, indent=False), "SVR: scaled")
        self._fits: dict[str, tuple[Any, Forecast]] = {}
        run, settings = (
            [self.function, self.seed, self.archive],
            [self.k, self.trees, self.rounds, self.C, self.scaled],
        )
        self.assemble(
            [row(*run), row(self.generation, self.shared), row(*settings)],
            [*run, self.generation, self.shared, *settings],
        )

    def models(self) -> dict[str, Any]:
        scaled = self.scaled.value
        return {
            "kNN": KNN(self.k.value),
            "Random forest": Forest(self.trees.value),
            "XGBoost": Boosting(self.rounds.value),
            "SVR": SVR(C=self.C.value, standardize_inputs=scaled, standardize_targets=scaled),
        }

    def view(self) -> Any:
        (recording, generation), archive = self.current(), self.archive.value
        for name, model in self.models().items():
            question = (recording, generation, model, archive)
            if name not in self._fits or self._fits[name][0] != question:
                self._fits[name] = question, forecast(*question)
        forecasts = {name: fit for name, (_, fit) in self._fits.items()}
        return plot_forecasts(recording, generation, archive, forecasts, self.shared.value)


class RoundsPanel(Playback):
    """The ranking procedure at D = 10, one round at a time."""

    def __init__(
        self, function: int = 1, generation: int = 7, model: str = "kNN", seed: int = 0
    ) -> None:
        super().__init__(function, generation, seed)
        self.model = labelled(w.Dropdown(options=list(RANKERS), value=model), "Model")
        self.round: int | None = None  # None shows the whole generation
        self.first, self.next, self.whole = buttons = [
            w.Button(description=label, layout={"width": "auto"})
            for label in ("First round", "Next round", "Whole generation")
        ]
        self.first.on_click(lambda _: self.go_to(0))
        self.next.on_click(self._advance)
        self.whole.on_click(lambda _: self.go_to(None))
        self.assemble(
            [
                row(self.function, self.model, self.seed),
                row(self.generation, self.play),
                row(*buttons),
            ],
            [self.function, self.model, self.seed, self.generation],
        )
        # The account goes right under its buttons, so that a small screen shows both.
        parts = [part for part in self.widget.children if part is not self.text]
        self.widget.children = [*parts[:3], self.text, *parts[3:]]

    def python(self) -> str:
        *opening, last = super().python().splitlines()
        return "\n".join([*opening, f"panel.go_to({self.round})", last])

    def recorded(self) -> Recording:
        return _recorded(self.function.value, 10, self.model.value, self.seed.value)

    def go_to(self, number: int | None) -> None:
        self.round = number
        self.refresh()

    def _round_on_show(self) -> tuple[int, int]:
        """And the last there is, which stands for the selection."""
        recording, generation = self.current()
        last = len(recording[generation].rounds)
        return (last if self.round is None else min(self.round, last)), last

    def _advance(self, *_: Any) -> None:
        number, last = self._round_on_show()
        if number < last:
            self.go_to(number + 1)
        elif self.generation.value < self.generation.max:
            self.round = 0
            self.generation.value += 1

    def view(self) -> Any:
        (recording, generation), (number, last) = self.current(), self._round_on_show()
        told = range(last + 1) if self.round is None else [number]
        story = [tell_round(recording, generation, each) for each in told]
        return [plot_rounds(recording, generation, number), paragraph(*story, room=3)]

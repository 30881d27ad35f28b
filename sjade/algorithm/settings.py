"""The settings of the two hosts, checked when they are made."""

from dataclasses import dataclass, fields
from math import log
from typing import Any, ClassVar, Literal

from numpy.random import Generator

from sjade._support.checks import (
    check_call,
    check_fields,
    flag,
    name_or_function,
    one_of,
    real_number,
    whole_number,
)
from sjade.algorithm.base import Settings, changed_fields, plain
from sjade.algorithm.control.generations import Generations
from sjade.algorithm.control.own import OwnControl
from sjade.algorithm.control.preselection import Preselection
from sjade.algorithm.control.ranking import Ranking
from sjade.algorithm.hosts import DifferentialEvolution, EvolutionStrategy, Host
from sjade.algorithm.infill import INFILLS
from sjade.algorithm.search import Search
from sjade.algorithm.state import OWN_ADAPTATION, RUNNING_MEANS, SUCCESS_HISTORY, Rules
from sjade.algorithm.task import Conversation, Task
from sjade.algorithm.threads import on_one_thread
from sjade.surrogates import KNN, check_surrogate, check_uncertainty

LARGEST_POPULATION = 10_000
LARGEST_TRAINING_SET = 1_000_000
SETTINGS_OF_CONTROL = {
    "ranking": ("n_init", "n_batch", "adapt_n_init", "keep_true_values"),
    "preselection": ("trials",),
    "generations": ("model_generations",),
}
ADAPTATIONS = {"jade": RUNNING_MEANS, "shade": SUCCESS_HISTORY}


@dataclass(frozen=True)
class PerVariable:
    """A population of `size` for each variable, as in `JADE(population=PerVariable(18))`."""

    size: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", whole_number("size", self.size, 1, LARGEST_POPULATION))


# The values in their authors' code for SHADE 1.1 and L-SHADE (Tanabe and Fukunaga, 2014).
SHADE: dict[str, Any] = {"adaptation": "shade", "population": 100, "p": 0.1, "accept_ties": True}
SHADE |= {"external_archive": True, "external_size": 2.0, "repair": "midway"}
L_SHADE: dict[str, Any] = SHADE | {"population": PerVariable(18), "final_population": 4}
L_SHADE |= {"p": 0.11, "memory": 6, "external_size": 2.6}


@dataclass(frozen=True, kw_only=True)
class Assisted(Settings):
    """The settings that every host takes. They matter only with a surrogate.

    surrogate: None, "knn", "rf", "xgboost", "svr", "gp", or any object with `fit` and `predict`.
    archive: the size of the model's training set S, in populations.
    control: who gets a true evaluation: "ranking", "preselection", "generations" or a function.
    infill: how a control tells promising candidates: "mean", "lcb", "ei" or a function.
    k: the neighbours of "knn"; D + 2 by default.
    keep: which points a full training set keeps: the newest, the best, or those nearest the best.
    refit: "incremental" renews only a part of a forest or of a boosted model at each refit.
    refit_every: refit in every n-th generation only.
    n_init, n_batch: offspring that "ranking" evaluates first (µ) and in each further round (µ/10).
    adapt_n_init: with False, n_init stays where it starts.
    keep_true_values: "ranking" never replaces a known true value with the model's.
    trials: the candidates that "preselection" makes for each offspring.
    model_generations: how many "generations" leaves to the model between two true ones.
    """

    surrogate: Any = None
    archive: int = 20
    population: Any = None
    p: float = 0.2
    control: Any = "ranking"
    infill: Any = "mean"
    k: int | None = None
    keep: Literal["newest", "best", "nearest"] = "newest"
    refit: Literal["scratch", "incremental"] = "scratch"
    refit_every: int = 1
    n_init: int | None = None
    n_batch: int | None = None
    adapt_n_init: bool = True
    keep_true_values: bool = False
    trials: int = 10
    model_generations: int = 3

    revision: ClassVar[int] = 1

    def __post_init__(self) -> None:
        is_fixed = not isinstance(self.population, PerVariable)
        if is_fixed:
            check_fields(self, whole_number, 4, LARGEST_POPULATION, names="population")
        most = self.population if is_fixed and self.population else LARGEST_POPULATION
        check_fields(self, whole_number, 1, LARGEST_TRAINING_SET // self.size(1), names="archive")
        check_fields(self, whole_number, 1, 10**6, names="refit_every")
        check_fields(self, whole_number, 1, 1_000, names="trials model_generations")
        check_fields(self, whole_number, 1, most, names="n_init n_batch")
        check_fields(self, whole_number, 1, self.archive * most, names="k")
        check_fields(self, real_number, 0, 1, names="p")
        check_fields(self, flag, names="adapt_n_init keep_true_values")
        one_of("keep", self.keep, ["newest", "best", "nearest"])
        one_of("refit", self.refit, ["scratch", "incremental"])
        name_or_function("control", self.control, SETTINGS_OF_CONTROL, "candidates model evaluate")
        name_or_function("infill", self.infill, INFILLS, "mean std best")
        check_surrogate(self.surrogate, self.refit == "incremental", self.k)
        if self.surrogate is None and (self.control, self.infill) != ("ranking", "mean"):
            raise ValueError("control and infill need a surrogate, such as surrogate='knn'")
        if self.infill != "mean":
            check_uncertainty(self.surrogate, f"infill={plain(self.infill)!r}")

    def size(self, dim: int) -> int:
        """µ at the start."""
        if isinstance(self.population, PerVariable):
            return min(max(4, self.population.size * dim), LARGEST_POPULATION)
        return self.population or 4 + int(3 * log(dim))

    def training_size(self, dim: int) -> int:
        return self.archive * self.size(dim)

    def new_host(self, task: Task, rng: Generator, restarts: int) -> Host:
        raise NotImplementedError

    def new_control(self, mu: int) -> Any:
        if callable(self.control):
            return OwnControl(self.control)
        return {
            "ranking": Ranking(min(self.n_init or mu, mu), self.n_batch, self.p, self.adapt_n_init),
            "preselection": Preselection(self.trials),
            "generations": Generations(self.model_generations),
        }[self.control]

    def search(self, task: Task) -> Conversation:
        conversation = Search(self, task).run()
        return conversation if self.can_compile else on_one_thread(conversation)

    @property
    def unused(self) -> tuple[str, ...]:
        if self.surrogate is None:
            shared = (field.name for field in fields(Assisted))
            return tuple(name for name in shared if name not in ("population", "p"))
        others = (names for key, names in SETTINGS_OF_CONTROL.items() if key != self.control)
        return sum(others, () if self.surrogate == "knn" else ("k",))

    @property
    def changes(self) -> dict[str, Any]:
        """In the order of a label: the archive, then the host's settings, then the model's."""
        later = [field.name for field in fields(Assisted)][4:]
        return dict(sorted(super().changes.items(), key=lambda change: change[0] in later))

    def _with_model(self, name: str, values: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        suffix = "" if self.surrogate is None else f"-{plain(self.surrogate)}"
        return name + suffix, values | {"surrogate": self.surrogate}


@dataclass(frozen=True, kw_only=True)
class JADE(Assisted):
    """JADE and its descendants. The defaults are the paper's where it states them.

    population: µ, as a number or as `PerVariable(18)`.
    p: the share of the population that counts as best.
    c: how fast µF and µCR adapt.
    mu_F, mu_CR, sigma_F, sigma_CR: where F and CR start, and their spread.
    external_archive, external_size: let replaced parents, up to so many populations of them, serve
        in difference vectors.
    mutation: your own function `(x, pbest, r1, r2, F)`, which returns the mutant.
    adaptation: "jade", "shade", or your own object with `draw(rng, count)`, which returns F and CR,
        and `update(F, CR, gains)`.
    memory: the length of SHADE's success history; D by default.
    final_population: the population shrinks to this as the budget is spent.
    repair: a coordinate outside the box is "reflect"ed, or put "midway" from parent to bound.
    accept_ties: an offspring that only equals its parent replaces it.
    """

    population: Any = 20
    c: float = 0.1
    mu_F: float = 0.5
    mu_CR: float = 0.5
    sigma_F: float = 0.1
    sigma_CR: float = 0.1
    external_archive: bool = False
    external_size: float = 1.0
    mutation: Any = None
    adaptation: Any = "jade"
    memory: int | None = None
    final_population: int | None = None
    repair: Literal["reflect", "midway"] = "reflect"
    accept_ties: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_fields(self, real_number, 0, 1, names="c mu_CR sigma_F sigma_CR")
        check_fields(self, real_number, 1e-6, 1, names="mu_F")
        check_fields(self, real_number, 0.1, 10, names="external_size")
        check_fields(self, whole_number, 1, 10_000, names="memory")
        check_fields(
            self, whole_number, 4, self.size(self.most_variables), names="final_population"
        )
        check_fields(self, flag, names="external_archive accept_ties")
        one_of("repair", self.repair, ["reflect", "midway"])
        if self.mutation is not None:
            check_call("mutation", self.mutation, "x pbest r1 r2 F", optional=("rng", "population"))
        if isinstance(self.adaptation, str):
            one_of("adaptation", self.adaptation, ADAPTATIONS)
            return
        if isinstance(self.adaptation, type):
            raise TypeError(f"adaptation must be an object: write {self.adaptation.__name__}()")
        for method, arguments in (("draw", "rng count"), ("update", "F CR gains")):
            check_call(f"adaptation.{method}", getattr(self.adaptation, method, None), arguments)

    def rules(self, dim: int) -> Rules:
        is_named = isinstance(self.adaptation, str)
        return Rules(
            self.p,
            self.c,
            self.sigma_F,
            self.sigma_CR,
            adaptation=ADAPTATIONS[self.adaptation] if is_named else OWN_ADAPTATION,
            external_size=self.external_size * self.external_archive,
            reflects=self.repair == "reflect",
            accept_ties=self.accept_ties,
            population=self.size(dim),
            final_population=self.final_population or self.size(dim),
        )

    def new_host(self, task: Task, rng: Generator, restarts: int) -> Host:
        return DifferentialEvolution(self, task, rng)

    @property
    def can_compile(self) -> bool:
        """Only built-in pieces can, so that a user's own is never passed over."""
        is_knn = self.surrogate == "knn" or type(self.surrogate) is KNN
        way = self.control, self.keep, self.refit_every, self.final_population
        has_model_of_paper = is_knn and way == ("ranking", "newest", 1, None)
        is_built_in = (
            type(self) is JADE and self.mutation is None and isinstance(self.adaptation, str)
        )
        return is_built_in and (self.surrogate is None or has_model_of_paper)

    @property
    def unused(self) -> tuple[str, ...]:
        of_adaptation = ("memory",) if self.adaptation == "jade" else ("c",)
        return (
            super().unused + of_adaptation + (() if self.external_archive else ("external_size",))
        )

    def nearest_preset(self) -> tuple[str, dict[str, Any]]:
        def differences(values: dict[str, Any]) -> int:
            return len(changed_fields(self, values))

        presets = {"jade": {}, "shade": SHADE, "l-shade": L_SHADE}
        name = min(presets, key=lambda name: differences(presets[name]))
        return self._with_model(name, presets[name])


@dataclass(frozen=True, kw_only=True)
class CMAES(Assisted):
    """CMA-ES as a host, by pycma. It restarts from a random point whenever pycma would stop.

    population: λ; 4 + 3·ln D by default.
    p: the share of the offspring whose order must hold under "ranking".
    sigma: the first step size, as a share of each range.
    doublings: how many restarts double the population.
    """

    keep_true_values: bool = True
    sigma: float = 0.2
    doublings: int = 9

    def __post_init__(self) -> None:
        super().__post_init__()
        check_fields(self, real_number, 1e-6, 1 / 3, names="sigma")
        check_fields(self, whole_number, 0, 9, names="doublings")

    def new_host(self, task: Task, rng: Generator, restarts: int) -> Host:
        return EvolutionStrategy(self, task, rng, restarts)

    def nearest_preset(self) -> tuple[str, dict[str, Any]]:
        return self._with_model("cma-es", {})


for _host in (JADE, CMAES):  # so that `help` lists every setting
    _host.__doc__ = f"{_host.__doc__}\n    {Assisted.__doc__}"

"""Approximate ranking: Algorithm 2 of Krawczyk and Arabas (2023), after Kern, Hansen and
Koumoutsakos (2006). Candidates are evaluated until the model stops changing its mind."""

from dataclasses import dataclass

from sjade._support.arrays import Indices
from sjade._support.jit import kernel
from sjade.algorithm.control import Evaluate
from sjade.algorithm.jade import share_of
from sjade.algorithm.judge import Judge
from sjade.algorithm.state import Individuals
from sjade.algorithm.task import Conversation


@kernel
def ranking_holds(order: Indices, previous: Indices, places: int) -> bool:
    """Are the first places the same, in the same order?"""
    moved = 0
    for place in range(places):
        moved += int(order[place] != previous[place])
    return moved == 0


@kernel
def next_n_init(n_init: int, last_round: int, mu: int, n_b: int) -> int:
    """Start with more evaluations after a ranking that was slow to settle, fewer after a quick."""
    if last_round > 2:
        return min(n_init + n_b, mu - n_b)
    if last_round < 2:
        return max(n_b, n_init - n_b)
    return n_init


@dataclass
class Ranking:
    n_init: int
    n_batch: int | None
    p: float
    adapts: bool

    def __call__(self, candidates: Individuals, model: Judge, evaluate: Evaluate) -> Conversation:
        mu = len(candidates.x)
        n_init, n_b = min(self.n_init, mu), self.n_b(mu)
        order = model.rank(candidates)
        yield from evaluate(model.most_promising(candidates, n_init))
        if not model.is_learning:  # a model that cannot change would always seem to have settled
            return
        i = 0
        for i in range(1, (mu - n_init) // n_b + 1):  # noqa: B007 (i is used below)
            previous, order = order, model.rank(candidates)
            if ranking_holds(order, previous, share_of(self.p, mu)):
                break
            yield from evaluate(model.most_promising(candidates, n_b))
        if self.adapts:
            self.n_init = next_n_init(n_init, i, mu, n_b)

    def n_b(self, mu: int) -> int:
        return min(self.n_batch or max(1, mu // 10), mu)

"""Wilcoxon's two tests on many pairs of samples at once. Each row is one comparison."""

from collections.abc import Callable
from itertools import product
from math import comb
from typing import NamedTuple

import numpy as np
from scipy import stats

from sjade._support.arrays import Flags, Floats
from sjade.analysis.ties import Precision

EXACT = Precision(0.0, np.inf, np.inf)
MOST_ENUMERATED = 13


class Verdicts(NamedTuple):
    p: Floats  # two-sided
    effect: Floats  # the rank-biserial correlation: 1 if ours is always lower, −1 if always higher
    smallest_p: float  # that samples of this size could give


def _has_ties(rows: Floats) -> Flags:
    ordered = np.sort(rows, axis=1)
    return (ordered[:, 1:] == ordered[:, :-1]).any(axis=1)


def _p_values(test: Callable[[Flags, str], Floats], differ: Flags, exact: Flags) -> Floats:
    """SciPy would pick one method for all rows, and give NaN where nothing differs."""
    p = np.ones(len(differ))
    for method, rows in (("exact", differ & exact), ("asymptotic", differ & ~exact)):
        if rows.any():
            p[rows] = test(rows, method)
    return p


def rank_sum(ours: Floats, theirs: Floats, precision: Precision = EXACT) -> Verdicts:
    """For independent runs: exact up to 8 runs without ties, else normal with a tie correction."""
    n, m = ours.shape[1], theirs.shape[1]
    ranks = stats.rankdata(precision.levels(np.hstack([ours, theirs])), axis=1)
    p = _p_values(
        lambda rows, method: (
            stats.mannwhitneyu(ranks[rows, :n], ranks[rows, n:], axis=1, method=method).pvalue
        ),
        differ=np.ptp(ranks, axis=1) > 0,
        exact=~_has_ties(ranks) & (min(n, m) <= 8),
    )
    pairs_lost = ranks[:, :n].sum(axis=1) - n * (n + 1) / 2
    # With few, tied runs the normal approximation claims more than any ordering could show.
    smallest_p = min(1.0, 2 / comb(n + m, n))
    return Verdicts(np.maximum(p, smallest_p), 1 - 2 * pairs_lost / (n * m), smallest_p)


def signed_rank(ours: Floats, theirs: Floats, precision: Precision = EXACT) -> Verdicts:
    """For paired runs, as SciPy does it: exact up to 50 pairs without ties and up to 13 with them,
    and else normal. Equal pairs are dropped."""
    ours, theirs = precision.rounded(ours), precision.rounded(theirs)
    with np.errstate(invalid="ignore"):
        gains = np.where(precision.agree(ours, theirs), 0, theirs - ours)
    equal, pairs = (gains == 0).sum(axis=1), gains.shape[1]
    sizes = precision._replace(digits=np.inf, decimals=np.inf).levels(np.abs(gains))
    ranks = np.sign(gains) * (stats.rankdata(sizes, axis=1) - equal[:, np.newaxis])
    if pairs <= MOST_ENUMERATED:
        p = _by_every_choice_of_signs(ranks)
    else:
        p = _p_values(
            lambda rows, method: stats.wilcoxon(ranks[rows], axis=1, method=method).pvalue,
            differ=equal < pairs,
            exact=~_has_ties(np.abs(ranks)) & (equal == 0) & (pairs <= 50),
        )
    effect = ranks.sum(axis=1) / np.maximum(np.abs(ranks).sum(axis=1), 1)
    p = np.clip(p, np.minimum(1, 2.0 ** (1 - pairs + equal)), 1)
    return Verdicts(p, effect, min(1.0, 2.0 ** (1 - pairs)))


def _by_every_choice_of_signs(ranks: Floats) -> Floats:
    """SciPy's permutation test, which takes a second for each row, for all rows at once."""
    signs = np.array(list(product([-1.0, 1.0], repeat=ranks.shape[1])))
    sizes, rows = np.unique(np.sort(np.abs(ranks)), axis=0, return_inverse=True)
    sums = np.sort(np.abs(sizes @ signs.T))
    observed = zip(rows.ravel(), np.abs(ranks.sum(axis=1)), strict=True)
    return 1 - np.array([np.searchsorted(sums[row], total) for row, total in observed]) / len(signs)


def holm(p: Floats) -> Floats:
    """Holm's step-down correction of one family of p-values."""
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)

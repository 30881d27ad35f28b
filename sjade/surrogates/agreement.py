"""How well predictions rank points."""

from math import sqrt

import numpy as np

from sjade._support.arrays import Floats
from sjade._support.jit import kernel


@kernel
def rank_agreement(predicted: Floats, true: Floats) -> float:
    """Kendall's τ-b over the points that have a true value: 1 is the same order, −1 the reverse.

    NaN where fewer than two differ. SciPy's takes longer than a whole generation.
    """
    balance = predicted_pairs = true_pairs = 0
    for i in range(true.size):
        if np.isnan(true[i]):
            continue
        for j in range(true.size):
            model_says_lower = (predicted[j] < predicted[i]) & (true[j] == true[j])
            is_lower, is_higher = true[j] < true[i], true[j] > true[i]
            balance += int(model_says_lower & is_lower) - int(model_says_lower & is_higher)
            predicted_pairs += int(model_says_lower)
            true_pairs += int(is_lower)
    return balance / sqrt(predicted_pairs * true_pairs)

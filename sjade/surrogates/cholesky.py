"""A positive definite matrix, factorised once and used many times."""

from functools import cache
from typing import Any

import numpy as np

from sjade._support.arrays import Floats


@cache
def lapack() -> Any:
    """LAPACK itself, because `scipy.linalg`'s checks cost as much as a small solve."""
    from scipy.linalg import lapack

    return lapack


class Cholesky:
    """L·Lᵀ = matrix + ridge·I. The ridge grows if points all but coincide."""

    def __init__(self, matrix: Floats, ridge: float | Floats = 1e-12) -> None:
        diagonal = matrix.diagonal() * (1 + 1e-14)
        for growth in 100.0 ** np.arange(16):
            ridged = matrix.copy().T
            np.fill_diagonal(ridged, diagonal + ridge * growth)
            self.L, failed = lapack().dpotrf(ridged, lower=True, overwrite_a=True)
            if not failed:
                return
        raise np.linalg.LinAlgError("The model's matrix is not positive definite")

    def whiten(self, b: Floats) -> Floats:
        """L⁻¹·b"""
        return lapack().dtrtrs(self.L, b, lower=True)[0]

    def unwhiten(self, b: Floats) -> Floats:
        """L⁻ᵀ·b"""
        return lapack().dtrtrs(self.L, b, lower=True, trans=True)[0]

    def solve(self, b: Floats) -> Floats:
        return self.unwhiten(self.whiten(b))

    def inverse_root(self) -> Floats:
        """L⁻¹"""
        return np.ascontiguousarray(lapack().dtrtri(self.L, lower=True)[0])

    def inverse(self) -> Floats:
        lower = lapack().dpotri(self.L, lower=True)[0]
        return lower + np.tril(lower, -1).T

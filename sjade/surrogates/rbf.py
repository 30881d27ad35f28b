"""Radial basis functions with a polynomial tail, which choose their own form.

    s(z) = Σ wᵢ·φ(|z − zᵢ|) + Σ cⱼ·pⱼ(z),    where (Φ + smoothing·I)·w + P·c = y and Pᵀ·w = 0

φ is the kernel, the pⱼ are the terms of the tail, and Φ and P hold their values at the points zᵢ.
SciPy's `RBFInterpolator` has neither leave-one-out errors, nor these tails, nor derivatives.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from sjade._support.arrays import Floats
from sjade._support.jit import compiled
from sjade.surrogates.agreement import rank_agreement
from sjade.surrogates.cholesky import Cholesky


class Basis(NamedTuple):
    is_cubic: bool  # r³, or else the inverse multiquadric 1/√(1 + r²)
    smoothing: float


SMOOTHING = (Basis(True, 0.01), Basis(True, 3.0))
INTERPOLATING = (Basis(True, 1e-10), Basis(False, 1e-10))
LOG_OFFSET = 0.03  # keeps the logarithm of the best value finite
# Each maps values above the best, in units of their median, and back.
TRANSFORMS: dict[str, tuple[Any, Any]] = {
    "none": (lambda u: u, lambda v: v),
    "root": (np.sqrt, lambda v: v * np.abs(v)),
    "log": (lambda u: np.log(u + LOG_OFFSET), lambda v: np.exp(np.minimum(v, 50)) - LOG_OFFSET),
}
HEAD_START = 0.05  # in τ, for an interpolant's richest tail, whose curvature guides a search
SETTLED_SIZE = 7  # points for each variable; a smaller training set changes with every point
CHOOSE_EVERY_AT_FIRST = 2
LEAST_JUDGED = 20  # left-out points by which a form is judged
NEWTON_STEPS = 8
DAMPINGS = np.append(1e-12, np.logspace(-4, 2.5, 14))[:, np.newaxis]


def tail_sizes(dim: int) -> list[int]:
    """The terms of a linear, a round, a diagonal and a full quadratic tail."""
    return sorted({dim + 1, dim + 2, 2 * dim + 1, (dim + 1) * (dim + 2) // 2})


@compiled
def _tail_terms(Z: Floats, count: int) -> Floats:
    """1, the coordinates, |z|², then single products: each tail begins with the one before."""
    size, dim = Z.shape
    terms = np.ones((count, size))
    for n in range(size):
        z, term = Z[n], dim + 2
        for i in range(dim):
            terms[1 + i, n] = z[i]
        if count > dim + 1:
            terms[dim + 1, n] = (z * z).sum()
        for gap in range(dim):
            for i in range(gap == 0, min(dim - gap, count - term + (gap == 0))):
                terms[term, n] = z[i] * z[i + gap]
                term += 1
    return terms.T


@compiled
def _curvature(squares: Floats, dim: int) -> Floats:
    """The Hessian of a tail, from the coefficients of its quadratic terms."""
    half, term = np.zeros((dim, dim)), 1
    for gap in range(dim):
        for i in range(gap == 0, min(dim - gap, squares.size - term + (gap == 0))):
            half[i, i + gap] = squares[term]
            term += 1
    return half + half.T + 2 * squares[:1].sum() * np.eye(dim)


@compiled
def _kernel(A: Floats, B: Floats, is_cubic: bool) -> Floats:
    values, columns = np.zeros((len(A), len(B))), B.T.copy()
    for i, row in enumerate(values):
        for j in range(A.shape[1]):
            for n in range(row.size):
                row[n] += (A[i, j] - columns[j, n]) ** 2
        for n in range(row.size):
            row[n] = row[n] * np.sqrt(row[n]) if is_cubic else 1 / np.sqrt(1 + row[n])
    return values


@dataclass
class RBF:
    """At every `choose_every`-th fit it takes the kernel, the tail and the transform of the values
    that best rank left-out points of the better half. `confidence` is that ranking's τ.

    It smooths the values, unless it `interpolates`.
    """

    choose_every: int = 8
    interpolates: bool = False
    scaled_inputs: ClassVar[bool] = True
    revision: ClassVar[int] = 3

    def __post_init__(self) -> None:
        self._fits, self.confidence = 0, 0.0

    def points_needed(self, dim: int) -> int:
        return dim + 2

    def fit(self, X: Floats, y: Floats) -> Self:
        size, dim = X.shape
        self._centre, self._lowest = X[y.argmin()].copy(), y.min()
        self._radius = np.sqrt(((X - self._centre) ** 2).sum(axis=1).mean()) or 1.0
        self._unit = np.median(y - self._lowest) or np.ptp(y) or 1.0
        self._Z = np.ascontiguousarray((X - self._centre) / self._radius)
        u = np.minimum(y - self._lowest, 1e100 * float(self._unit)) / self._unit
        every = self.choose_every if size >= SETTLED_SIZE * dim else CHOOSE_EVERY_AT_FIRST
        if self._fits % every == 0 or self._tail > size:
            self._choose_form(u)
        self._fits += 1

        # Generalised least squares gives the tail, and the kernel fits what that leaves.
        matrix, absorbed = self._matrix(self._kernel)
        terms = matrix.whiten(_tail_terms(self._Z, self._tail))
        rest = matrix.whiten(TRANSFORMS[self._transform][0](u))
        normal, tail = Cholesky(terms.T @ terms), np.zeros(self._tail)
        for _ in range(2):  # the second pass wins back the digits that the normal equations lose
            tail += normal.solve(terms.T @ (rest - terms @ tail))
        self._weights = matrix.unwhiten(rest - terms @ tail)
        tail[: dim + 1] += self._weights @ absorbed
        self._constant, self._slope = tail[0], tail[1 : dim + 1]
        self._curvature = _curvature(tail[dim + 1 :], dim)
        return self

    def predict(self, X: Floats) -> Floats:
        heights = self._heights((X - self._centre) / self._radius)
        return self._lowest + self._unit * TRANSFORMS[self._transform][1](heights)

    @property
    def curvature(self) -> Floats:
        """The Hessian at the best point, up to a factor."""
        return self._derivatives(np.zeros_like(self._slope))[1]

    def minimum(self, reach: float, confine: Callable[[Floats], Floats]) -> Floats:
        """Damped Newton steps from the best point, to at most `reach` away from it.
        `confine` moves points back into the box."""
        z = np.zeros_like(self._slope)
        height = self._heights(z[np.newaxis])[0]
        for _ in range(NEWTON_STEPS):
            gradient, hessian = self._derivatives(z)
            eigenvalues, axes = np.linalg.eigh(hessian)
            eigenvalues = np.abs(eigenvalues) + DAMPINGS * np.abs(eigenvalues).mean() + 1e-100
            ends = z - (gradient @ axes / eigenvalues) @ axes.T
            lengths = np.linalg.norm(ends, axis=1, keepdims=True)
            ends *= reach / np.maximum(lengths * self._radius, reach)
            ends = (confine(ends * self._radius + self._centre) - self._centre) / self._radius
            heights = self._heights(ends)
            if not heights.min() < height - 1e-6 * abs(height):
                break
            z, height = ends[heights.argmin()], heights.min()
        return z * self._radius + self._centre

    def _matrix(self, kernel: Basis) -> tuple[Cholesky, Floats]:
        """The cubic's matrix is positive definite only with the added terms here. They are linear
        in one point or the other, so the tail absorbs them and the fit stays the same."""
        Z = self._Z
        matrix, linear = _kernel(Z, Z, kernel.is_cubic), _tail_terms(Z, Z.shape[1] + 1)
        absorbed = np.zeros_like(linear)
        if kernel.is_cubic:
            r = np.linalg.norm(Z, axis=1, keepdims=True)
            absorbed = np.hstack([-(r**3), 3 * r * Z])
            matrix += np.hstack([linear, absorbed]) @ np.hstack([absorbed + linear, linear]).T
        return Cholesky(matrix, kernel.smoothing), absorbed

    def _choose_form(self, u: Floats) -> None:
        """One inverse gives all leave-one-out predictions (Rippa, 1999), and each term of the
        tail takes one more direction out of that inverse."""
        size, dim = self._Z.shape
        tails = [terms for terms in tail_sizes(dim) if terms <= max(size - 2, dim + 1)]
        targets = np.column_stack([transform(u) for transform, _ in TRANSFORMS.values()])
        better = np.argsort(u, kind="stable")[: max(LEAST_JUDGED, size // 2)]
        scores = {}
        for kernel in INTERPOLATING if self.interpolates else SMOOTHING:
            matrix, _ = self._matrix(kernel)
            inverse, terms = matrix.inverse(), matrix.whiten(_tail_terms(self._Z, tails[-1]))
            directions = matrix.unwhiten(Cholesky(terms.T @ terms).whiten(terms.T).T)
            for tail in tails:
                taken = directions[:, :tail]
                weights = inverse @ targets - taken @ (taken.T @ targets)
                diagonal = inverse.diagonal() - (taken * taken).sum(axis=1)
                with np.errstate(all="ignore"):
                    left_out = targets.T - weights.T / diagonal
                for name, predicted in zip(TRANSFORMS, left_out, strict=True):
                    tau = rank_agreement(predicted[better], u[better])
                    scores[kernel, tail, name] = tau if np.isfinite(tau) else -1.0
        head_start = HEAD_START * self.interpolates
        form = max(scores, key=lambda form: scores[form] + head_start * (form[1] == tails[-1]))
        self._kernel, self._tail, self._transform = form
        self.confidence = scores[form]

    def _heights(self, Z: Floats) -> Floats:
        tail = self._constant + Z @ self._slope + (Z @ self._curvature * Z).sum(axis=1) / 2
        kernel = _kernel(np.ascontiguousarray(Z), self._Z, self._kernel.is_cubic)
        return kernel @ self._weights + tail

    def _derivatives(self, z: Floats) -> tuple[Floats, Floats]:
        offsets = z - self._Z
        r = np.sqrt((offsets * offsets).sum(axis=1)) + 1e-12
        # φ′(r)/r, and its derivative over r
        first, second = (
            (3 * r, 3 / r)
            if self._kernel.is_cubic
            else (-((1 + r * r) ** -1.5), 3 * (1 + r * r) ** -2.5)
        )
        gradient = (self._weights * first) @ offsets + self._slope + self._curvature @ z
        hessian = (offsets.T * (self._weights * second)) @ offsets + self._curvature
        return gradient, hessian + (self._weights @ first) * np.eye(z.size)

"""The components of a Gaussian mixture in the kernels' units, and the steps that fit them."""

import contextlib
import functools
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from fastseg import _core
from fastseg._arguments import Progress
from fastseg._arrays import Doubles
from fastseg.clustering.points import Points

type Covariance = Literal["full", "diag", "spherical"]

# The least share of a variance that no other channel explains. With it, the Cholesky factor always
# exists, and whitening in float32 is still good to a few percent of a deviation.
_LEAST_VARIANCE_SHARE = 2e-11
_LEAST_WEIGHT = 1e-30

_lower_triangle = functools.cache(np.tril_indices)


@dataclass(frozen=True, eq=False)
class Components:
    weights: Doubles
    means: Doubles
    covariances: Doubles  # (k, channels, channels), whatever the kind.
    kind: Covariance

    @classmethod
    def around(
        cls, centers: Doubles, points: Points, kind: Covariance, floor: Doubles
    ) -> Components:
        """A component for the points that are nearest to each centre."""
        k, channels = centers.shape
        round_ones = cls(np.ones(k), centers, np.tile(np.eye(channels), (k, 1, 1)), kind)
        return round_ones.step(points, floor, by_distance=True)[0]

    @cached_property
    def _factors(self) -> Doubles:
        return np.asarray(np.linalg.cholesky(self.covariances), np.float64)

    @property
    def core(self) -> _core.Gaussians:
        return _core.Gaussians(*self.for_core())

    def for_core(self, *, by_distance: bool = False) -> tuple[Any, ...]:
        """The arguments of `_core.Gaussians`, which pickle."""
        k, channels = self.means.shape
        whitening, rounded = np.linalg.inv(self._factors), self.means.astype(np.float32)
        biases = (whitening @ (rounded - self.means)[..., None])[..., 0]
        diagonals = whitening.diagonal(axis1=1, axis2=2)
        log_scales = np.log(self.weights) + np.log(diagonals / math.sqrt(2 * math.pi)).sum(axis=1)
        log_scales *= not by_distance  # Added to a small distance, they would round it away.
        rows = whitening.reshape(k, channels**2) if self.kind == "full" else diagonals
        biases, rows, log_scales = (
            np.ascontiguousarray(a, "f4") for a in (biases, rows, log_scales)
        )
        return rounded, biases, rows, log_scales, self.kind != "full"

    def parameter_count(self) -> int:
        k, channels = self.means.shape
        each = {"full": channels * (channels + 1) // 2, "diag": channels, "spherical": 1}
        return int(k * (1 + channels + each[self.kind]) - 1)

    def step(
        self, points: Points, floor: Doubles, *, by_distance: bool = False
    ) -> tuple[Components, float]:
        """One step of EM. Returns the next components, and the mean log-likelihood of these.

        With ``by_distance``, each point goes wholly to the nearest component.
        """
        k, channels = self.means.shape
        raw = points.mixture_moments(self.for_core(by_distance=by_distance), by_distance)
        sums, total = raw[:-1].reshape(k, -1), float(raw[:-1].reshape(k, -1)[:, 0].sum())
        masses = np.maximum(sums[:, 0], _LEAST_WEIGHT * total)
        moments = sums[:, 1:] / masses[:, None]

        shifts, diagonal = moments[:, :channels, None], np.arange(channels)
        rows, columns = _lower_triangle(channels) if self.kind == "full" else (diagonal, diagonal)
        scatter = np.zeros((k, channels, channels))
        scatter[:, rows, columns] = scatter[:, columns, rows] = (
            moments[:, channels:] - shifts[:, rows, 0] * shifts[:, columns, 0]
        )
        roots = self._factors @ _square_roots(scatter, self.kind)
        covariances = roots @ roots.swapaxes(1, 2)
        variances = covariances[:, diagonal, diagonal]
        variances += np.maximum(floor, _LEAST_VARIANCE_SHARE * variances)
        if self.kind == "spherical":
            variances = variances.mean(axis=1, keepdims=True)
        covariances[:, diagonal, diagonal] = variances
        means = self.means + (self._factors @ shifts)[..., 0]
        return Components(masses / total, means, covariances, self.kind), float(raw[-1]) / total

    def fit(
        self,
        points: Points,
        floor: Doubles,
        max_iter: int,
        tol: float,
        progress: Progress | None = None,
    ) -> tuple[Components, float, int]:
        """Run EM. Returns the components, their mean log-likelihood, and the steps taken."""
        current, (following, likelihood) = self, self.step(points, floor)
        # As in scikit-learn, one more step follows the one that gained less than `tol`.
        gain, done, converged = math.inf, 0, False
        while done < max_iter and not converged:
            converged, current, before = abs(gain) < tol, following, likelihood
            following, likelihood = current.step(points, floor)
            gain, done = likelihood - before, done + 1
            if progress:
                progress(done, likelihood)
        return current, likelihood, done


def _square_roots(scatter: Doubles, kind: Covariance) -> Doubles:
    """Matrices R with R R' = scatter, but for the negative variances that rounding has left."""
    if kind != "full":
        return np.sqrt(np.maximum(scatter, 0))
    with contextlib.suppress(np.linalg.LinAlgError):
        return np.asarray(np.linalg.cholesky(scatter))
    scales = np.sqrt(np.maximum(scatter.diagonal(axis1=1, axis2=2), 1e-60))[..., None]
    values, vectors = np.linalg.eigh(np.clip(scatter / scales / scales.swapaxes(1, 2), -1, 1))
    return np.asarray(scales * vectors * np.sqrt(np.maximum(values, 0))[:, None])

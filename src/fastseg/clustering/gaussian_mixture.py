"""Gaussian mixtures."""

import functools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastseg._arguments import Progress, as_generator, choice, integer, listener, number
from fastseg._arrays import Array, Doubles, Floats, Labels, Shape
from fastseg._config import require_memory, resolve_workers
from fastseg._inputs import ChannelAxis, ImageLike, SpacingLike, as_image
from fastseg.clustering.gaussians import Components, Covariance
from fastseg.clustering.kmeans import better, lloyd, settled_starts
from fastseg.clustering.points import Dataset, Points
from fastseg.clustering.units import Units, as_centers, as_like_fitted, load_centered

_MAX_COMPONENTS = 4096
_FLOOR_SHARE = 1e-10  # For 8-bit pictures, about the 1e-6 of scikit-learn.
# In the kernels' units. Whitened values then stay within what float32 can square.
_VARIANCE_LIMITS = (2.0**-60, 2.0**120)


@dataclass(frozen=True, eq=False)
class GaussianMixture:
    """A weighted sum of Gaussians.

    Attributes
    ----------
    labels : int32 array of the image's spatial shape
        The most probable component, from 0, and -1 outside the mask.
    weights : (k,) array
        Fewer than ``k`` only if the image has fewer different values.
    means : (k, channels) array
    covariances : array
        (k, channels, channels) if full, (k, channels) if diagonal, (k,) if spherical.
    log_likelihood : float
        The mean over the pixels, in nats.
    bic : float
        The Bayesian information criterion; lower is better.
    n_iter : int
    channel_axis : int or None
        That of the fitted image, and the default of the methods.
    """

    labels: Labels
    weights: Doubles
    means: Doubles
    covariances: Doubles
    log_likelihood: float
    bic: float
    n_iter: int
    channel_axis: int | None = -1

    def predict(
        self,
        image: ImageLike,
        *,
        channel_axis: ChannelAxis = "auto",
        mask: ArrayLike | None = None,
        workers: int | None = None,
    ) -> Labels:
        """Each pixel's most probable component, and -1 outside the mask."""
        return self._evaluate("labels", np.int32, (), image, channel_axis, mask, workers)[0]

    def predict_proba(
        self,
        image: ImageLike,
        *,
        channel_axis: ChannelAxis = "auto",
        mask: ArrayLike | None = None,
        workers: int | None = None,
    ) -> Floats:
        """The components' probabilities on a new last axis, and 0 outside the mask."""
        last = self.weights.shape
        return self._evaluate("probabilities", "f4", last, image, channel_axis, mask, workers)[0]

    def log_density(
        self,
        image: ImageLike,
        *,
        channel_axis: ChannelAxis = "auto",
        mask: ArrayLike | None = None,
        workers: int | None = None,
    ) -> Floats:
        """The natural logarithm of the density at each pixel, and NaN outside the mask."""
        logs, units = self._evaluate("log_densities", "f4", (), image, channel_axis, mask, workers)
        logs += self.means.shape[1] * math.log(units.scale)
        return logs

    def sample(self, n: int, *, rng: Any = 0) -> Doubles:
        """Draw an (n, channels) table of points from the mixture."""
        n, generator = integer("n", n, minimum=0), as_generator(rng)
        require_memory(16 * n * self.means.shape[1])
        chosen = generator.choice(len(self.weights), n, p=self.weights)
        points = generator.standard_normal((n, self.means.shape[1]))
        for j, factor in enumerate(np.linalg.cholesky(self._matrices())):
            points[chosen == j] = points[chosen == j] @ factor.T + self.means[j]
        return points

    def _matrices(self) -> Doubles:
        if self.covariances.ndim == 3:
            return self.covariances
        return self.covariances.reshape(len(self.means), -1, 1) * np.eye(self.means.shape[1])

    def _in_units(self, units: Units, kind: Covariance) -> Components:
        matrices = self._matrices() * units.scale * units.scale
        diagonals = np.einsum("kii->ki", matrices)
        np.clip(diagonals, *_VARIANCE_LIMITS, out=diagonals)
        if kind != "full":
            matrices = matrices * np.eye(self.means.shape[1])
        return Components(self.weights, units.inward(self.means), matrices, kind)

    def _extent(self) -> Doubles:
        """Values that span the mixture."""
        deviations = np.sqrt(self._matrices().diagonal(axis1=1, axis2=2))
        return np.concatenate([self.means - deviations, self.means + deviations])

    def _evaluate(
        self,
        output: str,
        dtype: Any,
        last_axes: Shape,
        image: ImageLike,
        channel_axis: ChannelAxis,
        mask: ArrayLike | None,
        workers: int | None,
    ) -> tuple[Array, Units]:
        workers, channels = resolve_workers(workers), self.means.shape[1]
        checked = as_like_fitted(image, channel_axis, mask, self.channel_axis, channels)
        require_memory(4 * math.prod(checked.shape + last_axes))
        _, loaded, units = load_centered(checked, workers, self._extent(), is_model=True)
        components = self._in_units(units, "full" if self.covariances.ndim == 3 else "diag")
        result = np.empty(checked.shape + last_axes, dtype)
        components.core.evaluate(loaded.core, workers, **{output: result.reshape(-1)})
        return result, units


def _default_floor(points: Points, units: Units) -> Doubles:
    """A tiny share of each channel's variance, unmoved by outliers."""
    values = points.loaded.values_at(points.image.sample_indices(256))
    squares = np.square(values - np.sort(values, axis=0)[len(values) // 2], dtype=np.float64)
    rank = (np.count_nonzero(squares == 0, axis=0) + len(values) - 1) // 2  # Of those above 0.
    typical = 4 * np.sort(squares, axis=0)[rank, np.arange(len(rank))]
    variance = np.minimum(points.moments.variance, np.where(typical > 0, typical, np.inf))
    of_constant = variance.max() or min(units.scale, 2.0**24) ** 2
    return np.asarray(_FLOOR_SHARE * np.where(variance > 0, variance, of_constant), np.float64)


def _as_counts(k: int | Iterable[int]) -> list[int]:
    given: Any = k if np.iterable(k) else [k]
    counts = {integer("k", count, minimum=1, maximum=_MAX_COMPONENTS) for count in given}
    if not counts:
        raise ValueError(f"k must hold at least one number of components, not {k!r}")
    return sorted(counts)


def gaussian_mixture(
    image: ImageLike,
    k: int | Iterable[int],
    *,
    covariance: Covariance = "full",
    init: ArrayLike | GaussianMixture | None = None,
    max_iter: int = 100,
    tol: float = 1e-3,
    reg_covar: float | None = None,
    sample_weight: ArrayLike | None = None,
    progress: Progress | None = None,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    rng: Any = 0,
    workers: int | None = None,
) -> GaussianMixture:
    """Fit a sum of Gaussians to the values of pixels, or to the rows of a table.

    Runs expectation-maximisation over all points, from the clusters of k-means. An iteration takes
    O(points * k * channels ** 2). Singular data, such as grey stored as RGB, is fitted too.

    Parameters
    ----------
    image : array or Image
        Or an (N, D) table, with ``channel_axis=-1``.
    k : int, or several such as ``range(1, 8)``
        Of several, the one with the lowest BIC is kept.
    covariance : {"full", "diag", "spherical"}
    init : (k, channels) array or GaussianMixture, optional
        Centres, each of which starts with the points nearest to it; or a fit to go on from.
    max_iter : int
    tol : float
        Stop once an iteration adds less than this to the mean log-likelihood.
    reg_covar : float, optional
        Added to every variance, in the image's units squared. By default 1e-10 of each channel's.
    sample_weight : array of the image's spatial shape, optional
        For BIC, a weight counts as that many points.
    progress : callable, optional
        Called as ``progress(iteration, log_likelihood)``.
    channel_axis, spacing, mask, rng, workers
        See docs/conventions.md.

    Returns
    -------
    GaussianMixture

    References
    ----------
    A. Dempster, N. Laird and D. Rubin, "Maximum likelihood from incomplete data via the EM
    algorithm", 1977.

    Examples
    --------
    >>> mixture = fs.gaussian_mixture([[10, 12, 50, 54]], 2, init=[0, 60])
    >>> mixture.means[:, 0].round(3), mixture.covariances[:, 0, 0].round(3)
    (array([11., 52.]), array([1., 4.]))
    """
    counts, kind = _as_counts(k), covariance
    choice("covariance", covariance, ("full", "diag", "spherical"))
    max_iter, tol = integer("max_iter", max_iter, minimum=0), number("tol", tol)
    progress, generator = listener(progress), as_generator(rng)
    checked = as_image(image, channel_axis, spacing, mask, tables=True)
    channels, given = checked.channels, None
    if init is not None:
        if len(counts) > 1:
            raise ValueError(f"init needs a single k, not {k!r}")
        means = init.means if isinstance(init, GaussianMixture) else init
        given = as_centers("init", means, counts[0], channels)
    require_memory(256 * counts[-1] * channels**2)
    data = Dataset.of(checked, sample_weight, resolve_workers(workers), given)
    points, units = data.points, data.units
    if reg_covar is None:
        floor = _default_floor(points, units)
    else:
        floor = np.full(channels, number("reg_covar", reg_covar) * units.scale * units.scale)
    floor = np.clip(floor, *_VARIANCE_LIMITS)
    if not 1e-130 < units.scale < 1e130:
        raise ValueError("the image's variances do not fit a float64; scale its values toward 1")
    log_scale, size = channels * math.log(units.scale), points.moments.weight * data.weight_unit

    def start(count: int) -> Components:
        if isinstance(init, GaussianMixture):
            return init._in_units(units, kind)
        if given is not None:
            return Components.around(
                lloyd(points, units.inward(given), 0).centers, points, kind, floor
            )
        best = functools.reduce(better, settled_starts(points, count, generator))
        return Components.around(lloyd(points, best.centers).centers, points, kind, floor)

    def fit(count: int) -> tuple[float, Components, float, int]:
        report = progress and (lambda done, likelihood: progress(done, likelihood + log_scale))
        found, likelihood, done = start(count).fit(points, floor, max_iter, tol, report)
        likelihood += log_scale
        return (
            found.parameter_count() * math.log(size) - 2 * size * likelihood,
            found,
            likelihood,
            done,
        )

    bic, best, likelihood, iterations = min(map(fit, counts), key=lambda fitted: fitted[0])
    matrices = best.covariances / units.scale / units.scale
    diagonals = matrices.diagonal(axis1=1, axis2=2).copy()
    return GaussianMixture(
        labels=points.likeliest_labels(best.for_core()),
        weights=best.weights,
        means=units.outward(best.means),
        covariances={"full": matrices, "diag": diagonals, "spherical": diagonals[:, 0]}[kind],
        log_likelihood=likelihood,
        bic=bic,
        n_iter=iterations,
        channel_axis=data.channel_axis,
    )

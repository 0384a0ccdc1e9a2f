"""k-means."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fastseg import _core
from fastseg._arguments import Progress, as_generator, choice, integer, listener, number
from fastseg._arrays import Doubles, Labels
from fastseg._config import resolve_workers
from fastseg._inputs import INT32_MAX, ChannelAxis, ImageLike, SpacingLike, as_image
from fastseg.clustering.points import MAX_CLUSTERS, Dataset, Points, Table
from fastseg.clustering.units import as_centers, as_like_fitted, load_centered

type Start = Literal["k-means++", "random"]

_N_INIT, _MAX_ITER, _TOLERANCE = 3, 300, 1e-4
_MAX_STARTS = 100_000
_SAMPLE_SIZE, _SAMPLE_PER_CLUSTER = 4096, 64
# The fewer the clusters, the more a bad draw costs, so a start is then the best of up to four.
_FEW_CLUSTERS = 16
# A start is run on all points unless its inertia on the sample is this much above the best.
_HOPELESS = 1.01


@dataclass(frozen=True, eq=False)
class KMeans:
    """Clusters, each of the points that are nearest to its centre.

    Attributes
    ----------
    labels : int32 array of the image's spatial shape
        From 0, and -1 outside the mask.
    centers : (k, channels) array
        Fewer than ``k`` only if the image has fewer different values.
    inertia : float
        The weighted sum of the squared distances from the points to their centres.
    n_iter : int
    channel_axis : int or None
        That of the fitted image, and the default of `predict`.
    """

    labels: Labels
    centers: Doubles
    inertia: float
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
        """Label another image or table by the nearest centres."""
        workers, channels = resolve_workers(workers), self.centers.shape[1]
        checked = as_like_fitted(image, channel_axis, mask, self.channel_axis, channels)
        _, loaded, units = load_centered(checked, workers, self.centers, is_model=True)
        labels = np.empty(checked.shape, np.int32)
        _core.nearest_to_pixels(loaded.core, units.inward(self.centers), labels.ravel(), workers)
        return labels


class Partition(NamedTuple):
    """Clusters of `Points`, in the kernels' units. None is empty."""

    inertia: float
    iterations: int
    centers: Doubles
    labels: Labels


def better(first: Partition, second: Partition) -> Partition:
    """The margin keeps rounding from choosing between two numberings of one result."""
    return second if second.inertia < first.inertia * (1 - 1e-6) else first


def lloyd(
    points: Points,
    start: Doubles,
    max_iter: int = _MAX_ITER,
    tol: float = _TOLERANCE,
    progress: Progress | None = None,
) -> Partition:
    centers = start.copy()
    tolerance = tol and tol * float(points.moments.variance.mean())
    inertia, iterations, labels, weights = points.lloyd(centers, max_iter, tolerance, progress)
    if not weights.all():  # Weightless points may still hold the labels that go.
        return lloyd(points, centers[weights > 0], 0)._replace(iterations=iterations)
    return Partition(inertia, iterations, centers, labels)


def draw_centers(sample: Table, k: int, start: Start, rng: np.random.Generator) -> Doubles:
    values, weights = sample
    assert weights is not None
    if start == "random":
        chosen = np.argsort(rng.exponential(size=len(weights)) / weights)[:k]
    else:
        table = np.zeros((values.shape[1] + 1, -(-len(values) // _core.BLOCK) * _core.BLOCK), "f4")
        table[:-1, : len(values)], table[-1, : len(values)] = values.T, weights
        chosen = np.zeros(k, np.int64)
        _core.kmeans_plus_plus(table[:-1], table[-1], rng.random((k, 2 + int(math.log(k)))), chosen)
    return values[chosen].astype(np.float64)


def settled_starts(
    points: Points, k: int, rng: np.random.Generator, start: Start = "k-means++", n: int = _N_INIT
) -> Iterator[Partition]:
    """Draw ``n`` starts, and run each to convergence on one sample of the points."""
    k = min(k, points.size)
    sample = points.sample(max(_SAMPLE_SIZE, _SAMPLE_PER_CLUSTER * k), rng)
    sampled = sample.as_points(points.workers)
    for _ in range(n):
        draws = [draw_centers(sample, k, start, rng) for _ in range(min(4, 1 + _FEW_CLUSTERS // k))]
        found = functools.reduce(better, (lloyd(sampled, centers) for centers in draws))
        # If the sample has too few values, the rule for empty clusters places the other centres.
        yield found._replace(centers=np.resize(found.centers, (k, found.centers.shape[1])))


def kmeans(
    image: ImageLike,
    k: int,
    *,
    init: Start | ArrayLike = "k-means++",
    n_init: int = _N_INIT,
    max_iter: int = _MAX_ITER,
    tol: float = _TOLERANCE,
    sample_weight: ArrayLike | None = None,
    progress: Progress | None = None,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    rng: Any = 0,
    workers: int | None = None,
) -> KMeans:
    """Cluster the values of pixels, or the rows of a table, around ``k`` centres.

    Runs exact Lloyd iterations over all points, each in at most O(points * k * channels). The
    centre of an empty cluster moves to the point that is farthest from its own.

    Parameters
    ----------
    image : array or Image
        Or an (N, D) table, with ``channel_axis=-1``.
    k : int
    init : {"k-means++", "random"} or (k, channels) array
        A drawn start is first settled on a sample of the points. An array is used as it is, once.
    n_init : int
        The number of starts to draw. The lowest inertia wins.
    max_iter : int
    tol : float
        Stop once the centres' squared shifts sum to this share of the channels' mean variance.
    sample_weight : array of the image's spatial shape, optional
    progress : callable, optional
        Called as ``progress(iteration, inertia)``, from 1 again for each start.
    channel_axis, spacing, mask, rng, workers
        See docs/conventions.md.

    Returns
    -------
    KMeans
        With ``.labels``, ``.centers``, ``.inertia``, ``.n_iter`` and ``.predict()``.

    References
    ----------
    D. Arthur and S. Vassilvitskii, "k-means++: the advantages of careful seeding", 2007.

    Examples
    --------
    >>> found = fs.kmeans([[10, 12, 50, 54]], 2, init=[0, 60])
    >>> found.labels, found.centers[:, 0], found.inertia
    (array([[0, 0, 1, 1]], dtype=int32), array([11., 52.]), 10.0)
    """
    k = integer("k", k, minimum=1, maximum=MAX_CLUSTERS)
    n_init = integer("n_init", n_init, minimum=1, maximum=_MAX_STARTS)
    max_iter = integer("max_iter", max_iter, minimum=0, maximum=INT32_MAX)
    tol, progress = number("tol", tol), listener(progress)
    checked = as_image(image, channel_axis, spacing, mask, tables=True)
    given = None if isinstance(init, str) else as_centers("init", init, k, checked.channels)
    points, units, weight_unit, axis = Dataset.of(
        checked, sample_weight, resolve_workers(workers), given
    )

    def in_callers_units(inertia: float) -> float:
        return inertia * weight_unit / units.scale / units.scale

    def run(start: Doubles) -> Partition:
        report = progress and (lambda done, inertia: progress(done, in_callers_units(inertia)))
        return lloyd(points, start, max_iter, tol, report)

    if given is not None:
        best = run(units.inward(given))
    else:
        method: Any = choice("init", init, ("k-means++", "random"))
        starts = settled_starts(points, k, as_generator(rng), method, n_init)
        first = next(starts)
        best, least = run(first.centers), first.inertia
        for start in starts:
            if start.inertia < _HOPELESS * least:
                least, best = min(least, start.inertia), better(best, run(start.centers))
    labels, centers = points.nearest_labels(best.centers, best.labels), units.outward(best.centers)
    return KMeans(labels, centers, in_callers_units(best.inertia), best.iterations, axis)

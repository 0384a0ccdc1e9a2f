"""Clustering by the modes of the density of values."""

import math
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fastseg import _core
from fastseg._arguments import Progress, as_generator, choice, integer, listener, number
from fastseg._arrays import Array, Doubles, Floats, Labels
from fastseg._config import resolve_workers
from fastseg._inputs import INT32_MAX, ChannelAxis, ImageLike, SpacingLike, as_image
from fastseg.clustering.points import Dataset, Points, Table
from fastseg.filters.statistics import Sample, quantile

_SAMPLE_SIZE = 8192
# In bandwidths: the radius of the tessellation's cells, and how near two windows travel as one.
_CELL, _MEETING = 0.2, 0.08
# With more points than this to a cell, the windows first climb among the cells' centroids. They
# are then near their modes, and may meet from farther apart.
_CROWD, _LAST_MEETING = 8, 0.25
_BANDWIDTH_SAMPLE, _SPREAD_SHARE, _NEIGHBOR_SHARE = 512, 0.4, 0.05
_OVER_CONTRAST = 1.5
_MANY_LEVELS, _STEPS_SPANNED = 16, 2.2
_DEVIATION_OVER_RADIUS = 0.5  # Of a Gaussian and a flat kernel that smooth about as much.


@dataclass(frozen=True, eq=False)
class MeanShift:
    """Clusters, each of the points that climb to one mode.

    Attributes
    ----------
    labels : int32 array of the image's spatial shape
        From 0, and -1 outside the mask.
    centers : (n, channels) array
        The modes, densest first.
    bandwidth : float
        The one that was used.
    """

    labels: Labels
    centers: Doubles
    bandwidth: float


class _Groups(NamedTuple):
    leaders: Labels  # A row for each group.
    of_rows: Labels

    @classmethod
    def of(cls, rows: Floats, radius: float) -> _Groups:
        """Each row in turn that is in no group yet starts one, with all such rows near it."""
        points, leaders = Table(rows).as_points(1), np.empty(len(rows), np.int32)
        _core.Tree(points.blocks, 1).choose_leaders(points.places, radius, leaders)
        leads = leaders == np.arange(len(rows))
        numbers = np.cumsum(leads, dtype=np.int32) - 1
        return cls(np.flatnonzero(leads).astype(np.int32), numbers[leaders])


def _contrast(points: Points) -> float:
    """How much an image's neighbouring pixels typically differ. A table has no neighbours."""
    if len(points.image.shape) == 1:
        return 0.0
    return quantile(Sample.of(points.loaded, _BANDWIDTH_SAMPLE).contrasts, 0.5)


def _estimate_bandwidth(sample: Table, contrast: float) -> float:
    """A share of the points' spread; with many channels, enough to reach some neighbours."""
    values, weights = sample.values.astype(np.float64), np.asarray(sample.weights, np.float64)
    running = np.cumsum(weights)
    places = (np.arange(_BANDWIDTH_SAMPLE) + 0.5) * (running[-1] / _BANDWIDTH_SAMPLE)
    typical = values[np.searchsorted(running[:-1], places)]
    squares = np.square(typical - np.median(typical, axis=0)).sum(axis=1)
    if not squares.any():  # Nearly all points are equal.
        return _SPREAD_SHARE * quantile(
            np.unique(np.linalg.norm(values - typical[0], axis=1))[1:], 0.5
        )
    inliers = typical[squares <= quantile(squares[squares > 0], 0.98)]
    apart = np.linalg.norm(typical[:: _BANDWIDTH_SAMPLE // 32, None] - typical[::2], axis=-1)
    reach = np.sort(apart, axis=1)[:, int(_NEIGHBOR_SHARE * apart.shape[1])]
    # Values that come in many even steps are a continuum, coarsely stored: a window must span them.
    gaps = np.diff(np.unique(values[:, 0]))
    step = gaps.min() if len(gaps) >= _MANY_LEVELS else 0.0
    spread = math.sqrt(inliers.var(axis=0).sum())
    # A window narrower than the noise shatters small objects. But where neighbours differ because
    # classes mingle, it need only reach about half of the points of a cluster.
    near = quantile(reach, 0.8)
    noise = min(_OVER_CONTRAST * contrast, near * (0.5 / _NEIGHBOR_SHARE) ** (1 / values.shape[1]))
    return float(max(_SPREAD_SHARE * spread, near, noise, _STEPS_SPANNED * step))


def _nearest(points: Points, centers: Array) -> tuple[Labels, Floats, Table]:
    """Each point's nearest centre and squared distance, and the centroid of each one's points."""
    labels, squares, sums, _ = points.sums_by_nearest(centers.astype(np.float64))
    sums = sums[sums[:, -1] > 0]
    centroids = Table((sums[:, :-1] / sums[:, -1:]).astype("f4"), sums[:, -1].astype("f4"))
    return labels, squares, centroids


def _tessellate(points: Points, sample: Table, bandwidth: float) -> tuple[Floats, Labels, Table]:
    """Return a start for each cell, each point's cell, and the cells' centroids."""
    starts = sample.values[_Groups.of(sample.values, _CELL * bandwidth).leaders]
    # Whole numbers often lie midway between two starts. A nudge keeps rounding from choosing.
    nudges = np.sin(np.arange(starts.size, dtype=np.float32)).reshape(starts.shape)
    cells, squares, centroids = _nearest(
        points, starts + nudges * (0.01 * _CELL * bandwidth / math.sqrt(starts.shape[1]))
    )
    strays = np.flatnonzero(squares > bandwidth**2)  # The sample has missed these.
    if len(strays):
        values = points.take(strays).values
        order = np.lexsort(values.T)
        strays, values = strays[order], values[order]
        groups = _Groups.of(values, _CELL * bandwidth)
        cells[strays] = len(starts) + groups.of_rows
        starts = np.concatenate([starts, values[groups.leaders]])
    return starts, cells, centroids


def _climb(
    points: Points,
    windows: Floats,
    options: dict[str, Any],
    max_iter: int,
    meeting: float,
    progress: Progress | None,
) -> tuple[Floats, Doubles, Labels]:
    """Return where the windows arrive, the densities there, and which of those each one reached.

    They move in rounds of growing length, after each of which those that have met go on as one.
    """
    tree, reached = _core.Tree(points.blocks, points.workers), np.arange(len(windows), dtype="i4")
    densities, moving = np.zeros(len(windows)), np.arange(len(windows))
    done = 0
    while len(moving) and done < max_iter:
        if meeting and len(moving) > 1:
            groups, successors = _Groups.of(windows[moving], meeting), np.arange(len(windows))
            successors[moving] = moving[groups.leaders][groups.of_rows]
            reached, moving = successors[reached], moving[groups.leaders]
        steps = min(max(done, 2), max_iter - done)
        batch, found, arrived = windows[moving], np.empty(len(moving)), np.empty(len(moving), bool)
        settings = options | {"max_steps": steps}
        tree.shift_windows(settings, batch, found, arrived.view(np.uint8), points.workers)
        windows[moving], densities[moving] = batch, found
        moving, done = moving[~arrived], done + steps
        if progress:
            progress(done, len(moving))
    survivors, reached = np.unique(reached, return_inverse=True)
    return windows[survivors], densities[survivors], reached.astype(np.int32)


def _merge_modes(modes: Floats, densities: Doubles, bandwidth: float) -> tuple[Floats, Labels]:
    """Keep the densest of modes within a bandwidth of each other, and give each its cluster."""
    order = np.argsort(-densities, kind="stable")[: np.count_nonzero(densities)]
    centers = modes[order[_Groups.of(modes[order], bandwidth).leaders]]
    every = Table(modes).as_points(1)
    return centers, every.into_pixel_labels(_nearest(every, centers)[0])


def mean_shift(
    image: ImageLike,
    bandwidth: float | None = None,
    *,
    kernel: Literal["flat", "gaussian"] = "flat",
    starts: Literal["tessellation", "all"] = "tessellation",
    max_iter: int = 300,
    tol: float = 1e-3,
    sample_weight: ArrayLike | None = None,
    progress: Progress | None = None,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    rng: Any = 0,
    workers: int | None = None,
) -> MeanShift:
    """Cluster the values of pixels, or the rows of a table, without being told how many.

    Windows move to the mean of the points in them until they rest on a mode of the density. Of
    modes within a bandwidth of each other, the densest is kept. A point's label is that of the mode
    that its window reaches, which need not be the nearest.

    Parameters
    ----------
    image : array or Image
        Or an (N, D) table, with ``channel_axis=-1``.
    bandwidth : float, optional
        The flat kernel's radius, or the Gaussian's deviation, in the image's units. Larger gives
        fewer clusters. By default 0.4 of the values' deviation over all channels, but above an
        image's noise; and half of that for the Gaussian kernel.
    kernel : {"flat", "gaussian"}
    starts : {"tessellation", "all"}
        One window for each cell of nearby points, which approximates the basins' borders; or one
        for each point, which takes O(points ** 2).
    max_iter : int
    tol : float
        A window rests after a shift shorter than this many bandwidths.
    sample_weight : array of the image's spatial shape, optional
    progress : callable, optional
        Called as ``progress(iteration, windows still moving)``, after rounds of growing length.
    channel_axis, spacing, mask, rng, workers
        See docs/conventions.md.

    Returns
    -------
    MeanShift
        With ``.labels``, ``.centers`` and ``.bandwidth``.

    References
    ----------
    D. Comaniciu and P. Meer, "Mean shift: a robust approach toward feature space analysis", 2002.

    Examples
    --------
    >>> found = fs.mean_shift([[10, 11, 12, 50, 54]], bandwidth=8)
    >>> found.labels, found.centers[:, 0]
    (array([[0, 0, 0, 1, 1]], dtype=int32), array([11., 52.]))
    """
    if bandwidth is not None:
        bandwidth = number("bandwidth", bandwidth, positive=True)
    gaussian = choice("kernel", kernel, ("flat", "gaussian")) == "gaussian"
    from_all = choice("starts", starts, ("tessellation", "all")) == "all"
    max_iter = integer("max_iter", max_iter, minimum=1, maximum=INT32_MAX)
    tol, progress, generator = number("tol", tol), listener(progress), as_generator(rng)
    checked = as_image(image, channel_axis, spacing, mask, tables=True)
    points, units, _, _ = Dataset.of(checked, sample_weight, resolve_workers(workers))
    sample = points.sample(_SAMPLE_SIZE, generator)
    if bandwidth is None:
        radius = _estimate_bandwidth(sample, _contrast(points)) or units.scale
        bandwidth = radius * (_DEVIATION_OVER_RADIUS if gaussian else 1) / units.scale
    width = min(bandwidth * units.scale, 1e18)

    options = {"bandwidth": width, "gaussian": gaussian, "tolerance": tol}
    if from_all:
        cells, meeting = np.arange(points.blocks.size, dtype=np.int32), 0.0
        windows = points.take(cells.astype(np.int64)).values
    else:
        (windows, cells, centroids), meeting = _tessellate(points, sample, width), _MEETING * width
        if points.blocks.size > _CROWD * len(windows):
            summary = centroids.as_points(points.workers)
            windows, _, reached = _climb(summary, windows, options, max_iter, meeting, None)
            cells, meeting = reached[cells], _LAST_MEETING * width
    modes, densities, reached = _climb(points, windows, options, max_iter, meeting, progress)
    centers, clusters = _merge_modes(modes, densities, width)
    return MeanShift(
        points.into_pixel_labels(clusters[reached][cells]), units.outward(centers), bandwidth
    )

"""Paths that cross from one side to the other without turning back."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg import _core
from fastseg._arguments import integer
from fastseg._arrays import core_array
from fastseg._config import require_memory, resolve_workers
from fastseg._inputs import INT32_MAX, ImageLike, SpacingLike
from fastseg.paths.path import NoPathError, Path, points_of
from fastseg.paths.points import as_point, flat_index
from fastseg.paths.step_model import CostArray


@dataclass(frozen=True, eq=False, kw_only=True)
class Seam(Path):
    """The cheapest :class:`Path` across, whose ``cost`` is the sum of its pixels.

    Attributes
    ----------
    distance : float64 array
        The path array: the least such sum from the first side to each pixel, or infinity.
    axis : int
    """

    distance: NDArray[np.float64] = field(repr=False)
    axis: int
    _previous: NDArray[np.int32] = field(repr=False)

    def path_to(self, point: ArrayLike) -> Path:
        """Return the cheapest path from the first side to ``point``."""
        position = as_point("point", point, self.distance.shape)
        if (cost := float(self.distance[position])) == np.inf:
            raise NoPathError(f"no seam reaches {position}")
        return Path.through(_trace(self._previous, self.axis, position), cost, self.spacing)


def _trace(previous: NDArray[np.int32], axis: int, end: tuple[int, ...]) -> NDArray[np.intp]:
    """``previous`` has the seam's axis first."""
    across, rows = previous.shape[1:], previous.reshape(len(previous), -1)
    places = [flat_index(end[:axis] + end[axis + 1 :], across)]
    for index in range(end[axis], 0, -1):
        places.append(rows.item(index, places[-1]))
    sideways = np.unravel_index(places[::-1], across)
    return np.array([*sideways[:axis], np.arange(len(places)), *sideways[axis:]]).T.copy()


def seam(
    cost: ImageLike,
    axis: int = 1,
    *,
    max_step: int = 1,
    start: ArrayLike | None = None,
    cut_corners: bool = False,
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> Seam:
    """Find the cheapest path that has one pixel for each index of an axis.

    One pass of dynamic programming, exact, in O(pixels * max_step). For layers in a scan, tracks in
    a spectrogram, and seam carving.

    Parameters
    ----------
    cost : 2-D or 3-D array
        Not negative. NaN and infinity are walls.
    axis : int
        The one along which it runs: with 1, from the left side of an image to the right.
    max_step : int
        The most pixels that it may move sideways at a step, on each other axis.
    start : one point, (n, ndim) int array, or bool array of the cost's shape, optional
        Where on the first side it may begin. By default, anywhere.
    cut_corners : bool
        Whether a sideways step may pass, or jump, a wall.
    spacing, mask, workers
        See docs/conventions.md. The spacing only enters the length.

    Returns
    -------
    Seam
        With ``.points``, ``.cost``, ``.distance`` and ``.path_to(point)``.

    Raises
    ------
    NoPathError
        If walls bar every seam.

    Examples
    --------
    >>> found = fs.seam([[1, 9, 9], [5, 2, 9], [9, 9, 3]])
    >>> found.points.tolist(), found.cost
    ([[0, 0], [1, 1], [2, 2]], 6.0)
    """
    max_step = min(integer("max_step", max_step, minimum=0), INT32_MAX)
    workers = resolve_workers(workers)
    array = CostArray.of(cost, spacing, mask, workers)
    array.require_finite_sums()
    ndim = array.values.ndim
    axis = integer("axis", axis, minimum=-ndim, maximum=ndim - 1) % ndim
    turned = np.moveaxis(array.values, axis, 0)
    require_memory(12 * turned.size + 60 * turned[0].size)
    totals, previous = np.empty(turned.shape), np.empty(turned.shape, np.int32)
    distance = np.moveaxis(totals, 0, axis)
    totals[0] = 0 if start is None else np.inf
    if start is not None:
        starts = points_of(array.indices_of("start", start), distance.shape)
        if starts[:, axis].any():
            raise ValueError(f"start must lie on the first side, with 0 on axis {axis}")
        distance[tuple(starts.T)] = 0

    planes = core_array(turned if ndim == 3 else turned[:, None])
    rules = max_step, bool(cut_corners) or not (array.found.has_nan or array.found.has_infinity)
    _core.fill_path_array(planes, *rules, totals.ravel(), previous.ravel(), workers)
    end = [int(index) for index in np.unravel_index(totals[-1].argmin(), totals.shape[1:])]
    end.insert(axis, len(totals) - 1)
    if (total := float(totals[-1].min())) == np.inf:
        raise NoPathError(f"walls bar every seam along axis {axis} with max_step={max_step}")
    points = _trace(previous, axis, tuple(end))
    return Seam.through(
        points, total, array.spacing, distance=distance, axis=axis, _previous=previous
    )

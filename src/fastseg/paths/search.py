"""Cheapest paths between two pixels, and from sources to every pixel."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg._arguments import choice
from fastseg._arrays import as_array
from fastseg._config import require_memory, resolve_workers
from fastseg._inputs import ImageLike, SpacingLike, require_int32_pixels
from fastseg.paths.backtracking import NoPathError, Path, follow_directions
from fastseg.paths.step_model import CostMap, Steps, as_cost_map, as_point, as_points

Method: TypeAlias = Literal["auto", "fstar", "dijkstra", "astar"]

_METHOD_CODES = {"auto": 0, "fstar": 0, "dijkstra": 1, "astar": 2}  # The core's PathMethod.
_NO_GOAL = -1


@dataclass(frozen=True, eq=False)
class DistanceField:
    """The cheapest way to each pixel from any of some sources.

    Attributes
    ----------
    distance : float64 array
        The least cost; infinite where no source reaches.
    nearest : int32 array
        The index of the source with that cost, the first in a tie; -1 where none reaches.
    """

    distance: NDArray[np.float64]
    nearest: NDArray[np.int32]
    _directions: NDArray[np.uint8] = field(repr=False)
    _steps: Steps = field(repr=False)

    def path_to(self, point: ArrayLike) -> Path:
        """Return the cheapest path from the nearest source to ``point``."""
        position = tuple(as_point("point", point, self._steps.shape)[0].tolist())
        index = int(np.ravel_multi_index(position, self._steps.shape))
        if not self._directions[index]:
            raise NoPathError(f"no source reaches {position}")
        cost = float(self.distance[position])
        return follow_directions(self._steps, self._directions, index, cost, reverse=True)


def least_costs(
    costs: CostMap, method: Method, sources: NDArray[np.int64], workers: int, goal: int = _NO_GOAL
) -> NDArray[np.float64]:
    """Flat distances from flat indices. With a goal, only that one's magnitude is sure."""
    code = _METHOD_CODES[choice("method", method, _METHOD_CODES)]
    require_int32_pixels(costs.steps.shape)
    require_memory(costs.values.nbytes + 8 * costs.values.size)
    distance = np.empty(costs.values.size)
    costs.core.find_distances(code, sources, goal, distance, workers)
    return distance


def shortest_path(
    cost: ImageLike,
    start: ArrayLike,
    goal: ArrayLike,
    *,
    method: Method = "auto",
    neighbors: int | None = None,
    cut_corners: bool = False,
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> Path:
    """Find the cheapest path between two pixels of an image or a volume.

    A step costs its length times the mean of its two pixels' costs. Every method is exact. Of
    equally cheap paths, one with the fewest steps is taken, and of those the shortest.

    Parameters
    ----------
    cost : 2-D or 3-D array
        Not negative. Zero is free; NaN and infinity are walls.
    start, goal : sequence of int
        As (row, column) or (plane, row, column).
    method : {"auto", "fstar", "astar", "dijkstra"}
        "fstar" sweeps tiles in parallel and is the default. The others use a binary heap on one
        thread, in O(n log n) for the n pixels that they explore.
    neighbors : int, optional
        4, 8 (default) or 16 in 2-D; 6, 18 or 26 (default) in 3-D.
    cut_corners : bool
        Whether a diagonal step may pass the corner of a wall.
    spacing, mask, workers
        See docs/conventions.md. Pixels outside the mask are walls.

    Returns
    -------
    Path
        With ``.points``, ``.cost`` and ``.length``.

    Raises
    ------
    NoPathError
        If walls part the goal from the start.

    References
    ----------
    M. Fischler, J. Tenenbaum and H. Wolf, "Detection of roads and linear structures in
    low-resolution aerial imagery using a multisource knowledge integration technique", 1981.
    P. Hart, N. Nilsson and B. Raphael, "A formal basis for the heuristic determination of minimum
    cost paths", 1968.

    Examples
    --------
    >>> path = fs.shortest_path([[1, 9, 1], [1, 1, 1]], (0, 0), (0, 2))
    >>> path.points.tolist(), round(path.cost, 3)
    ([[0, 0], [1, 1], [0, 2]], 2.828)
    """
    workers = resolve_workers(workers)
    costs = as_cost_map(cost, neighbors, cut_corners, spacing, mask, workers)
    first, last = (
        as_point("start", start, costs.steps.shape),
        as_point("goal", goal, costs.steps.shape),
    )
    sources, end = costs.indices_of("start", first), int(costs.indices_of("goal", last)[0])
    distance = least_costs(costs, method, sources, workers, end)
    total = abs(float(distance[end]))
    if total == math.inf:
        raise NoPathError(f"walls part {tuple(last[0].tolist())} from {tuple(first[0].tolist())}")
    directions, begin = np.zeros(distance.size, np.uint8), int(sources[0])
    costs.core.trace_to_goal(distance, begin, end, directions, np.empty(distance.size, np.int32))
    return follow_directions(costs.steps, directions, begin, total, reverse=False)


def distance_field(
    cost: ImageLike,
    sources: ArrayLike,
    *,
    method: Method = "auto",
    neighbors: int | None = None,
    cut_corners: bool = False,
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> DistanceField:
    """Find the cheapest path to every pixel from the nearest of some sources.

    Parameters
    ----------
    cost : 2-D or 3-D array
    sources : (n, ndim) int array, one point, or bool array of the cost's shape
        A mask's sources are numbered in the order of ``np.argwhere``.
    method, neighbors, cut_corners, spacing, mask, workers
        As for :func:`shortest_path`. Without a goal, "astar" is "dijkstra".

    Returns
    -------
    DistanceField
        With ``.distance``, ``.nearest`` and ``.path_to(point)``.

    Examples
    --------
    >>> found = fs.distance_field(np.ones((1, 5)), [(0, 0), (0, 4)])
    >>> found.distance, found.nearest
    (array([[0., 1., 2., 1., 0.]]), array([[0, 0, 0, 1, 1]], dtype=int32))
    """
    workers = resolve_workers(workers)
    costs = as_cost_map(cost, neighbors, cut_corners, spacing, mask, workers)
    shape = costs.steps.shape
    given = as_array("sources", sources)
    if given.dtype == bool:
        if given.shape != shape or not given.any():
            raise ValueError(f"sources as a mask must have shape {shape}, and a True in it")
        given = np.argwhere(given)
    indices = costs.indices_of("source", as_points("source", given, shape))
    distance = least_costs(costs, method, indices, workers)
    directions, nearest = np.empty(distance.size, np.uint8), np.empty(distance.size, np.int32)
    costs.core.trace_field(distance, indices, directions, nearest, workers)
    return DistanceField(distance.reshape(shape), nearest.reshape(shape), directions, costs.steps)

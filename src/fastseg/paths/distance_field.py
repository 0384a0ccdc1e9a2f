"""Cheapest paths from some sources to every pixel."""

from dataclasses import dataclass, field
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg import _core
from fastseg._arguments import choice
from fastseg._arrays import three_axes
from fastseg._config import resolve_workers
from fastseg._inputs import ImageLike, SpacingLike
from fastseg._offsets import ByOffset
from fastseg.paths.path import NoPathError, Path, points_of
from fastseg.paths.points import as_point, flat_index
from fastseg.paths.step_model import Charge, CostArray, CostMap, Steps
from fastseg.paths.strategy import Combine, FieldMethod, as_strategy

_METHODS = get_args(FieldMethod.__value__)


@dataclass(frozen=True, eq=False)
class DistanceField:
    """The cheapest way to each pixel from any of some sources.

    Attributes
    ----------
    distance : float64 array
        The least cost; infinite where no source reaches.
    nearest : int32 array
        The index of the source with that cost, the first in a tie; -1 where none reaches.
    expanded, passes : int or None
        As in :class:`Path`.
    """

    distance: NDArray[np.float64]
    nearest: NDArray[np.int32]
    _directions: NDArray[np.uint8] = field(repr=False)
    _steps: Steps = field(repr=False)
    expanded: int | None = None
    passes: int | None = None

    def path_to(self, point: ArrayLike) -> Path:
        """Return the cheapest path from the nearest source to ``point``."""
        shape, spacing, neighbors = self._steps
        position = as_point("point", point, shape)
        index = flat_index(position, shape)
        if not self._directions[index]:
            raise NoPathError(f"no source reaches {position}")
        raw = _core.follow_directions(three_axes(shape, 1), neighbors, self._directions, index)
        points = points_of(np.frombuffer(raw, np.int64)[::-1], shape)
        return Path.through(points, float(self.distance[position]), spacing)


def least_costs(
    costs: CostMap, how: _core.Strategy, sources: NDArray[np.int64], workers: int
) -> tuple[NDArray[np.float64], int]:
    """Flat distances from flat indices, and the search's effort."""
    distance = np.empty(costs.array.values.size)
    return distance, costs.core.find_distances(how, sources, distance, workers)


def distance_field(
    cost: ImageLike,
    sources: ArrayLike,
    *,
    method: FieldMethod = "auto",
    max_cost: float | None = None,
    combine: Combine = "sum",
    neighbors: int | None = None,
    cut_corners: bool = False,
    charge: Charge = "mean",
    by_direction: ByOffset | None = None,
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
    method : {"auto", "fstar", "dijkstra", "astar"}
        Without a goal, "astar" is "dijkstra".
    max_cost : float, optional
        The search stops there, and what costs more counts as not reached.
    combine, neighbors, cut_corners, charge, by_direction, spacing, mask, workers
        As for :func:`shortest_path`.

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
    choice("method", method, _METHODS)
    workers = resolve_workers(workers)
    array = CostArray.of(cost, spacing, mask, workers)
    costs = CostMap.of(array, neighbors, cut_corners, charge, by_direction)
    strategy = as_strategy(costs, method, max_cost, combine, has_goal=False)
    indices, how, shape = array.indices_of("sources", sources), strategy.core, costs.steps.shape
    distance, effort = least_costs(costs, how, indices, workers)
    directions, nearest = np.empty(distance.size, np.uint8), np.empty(distance.size, np.int32)
    costs.core.trace_field(how, distance, indices, directions, nearest, workers)
    maps = distance.reshape(shape), nearest.reshape(shape), directions
    return DistanceField(*maps, costs.steps, **strategy.effort(effort))

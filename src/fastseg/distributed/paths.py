"""Minimal paths over costs in chunks."""

import math
from dataclasses import dataclass, field
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from fastseg._arguments import choice
from fastseg._arrays import Array
from fastseg._inputs import SpacingLike
from fastseg._offsets import ByOffset
from fastseg.distributed.path_search import (
    Search,
    Terrain,
    nearest_in_tile,
)
from fastseg.distributed.tiling import Lazy
from fastseg.paths.path import NoPathError, Path
from fastseg.paths.points import as_point, has_waypoints
from fastseg.paths.step_model import Charge
from fastseg.paths.strategy import FieldMethod, as_limit


@dataclass(frozen=True, eq=False)
class DistanceField:
    """As :class:`fastseg.DistanceField`, with lazy ``distance`` and ``nearest``.

    ``passes`` is the number of rounds of exchange.
    """

    distance: Lazy
    nearest: Lazy
    passes: int
    _search: Search = field(repr=False)

    def path_to(self, point: ArrayLike) -> Path:
        """Return the cheapest path from the nearest source to ``point``."""
        terrain = self._search.terrain
        position = as_point("point", point, terrain.shape)
        cost, *end = self._search.arrival(int(np.ravel_multi_index(position, terrain.shape)))
        if cost == math.inf:
            raise NoPathError(f"no source reaches {position}")
        return Path.through(self._search.points(*end), cost, terrain.steps.spacing)


def _limit(method: FieldMethod, max_cost: float | None) -> float:
    choice("method", method, get_args(FieldMethod.__value__))
    return as_limit(max_cost)


def distance_field(
    cost: Any,
    sources: Any,
    *,
    method: FieldMethod = "auto",
    max_cost: float | None = None,
    neighbors: int | None = None,
    cut_corners: bool = False,
    charge: Charge = "mean",
    by_direction: ByOffset | None = None,
    spacing: SpacingLike = None,
    mask: Any = None,
    workers: int | None = None,
) -> DistanceField:
    """:func:`fastseg.distance_field`. The borders are settled now, by F* for every ``method``.

    It has no ``combine``.
    """
    terrain = Terrain(cost, neighbors, cut_corners, charge, by_direction, spacing, mask, workers)
    search = Search(
        terrain, ("sources",), terrain.indices_of("sources", sources), _limit(method, max_cost)
    )
    search.run()
    return DistanceField(
        search.field(), search.field(nearest_in_tile, np.int32), search.rounds, search
    )


def shortest_path(
    cost: Any,
    start: Any,
    goal: Any,
    *,
    via: ArrayLike | None = None,
    method: FieldMethod = "auto",
    max_cost: float | None = None,
    neighbors: int | None = None,
    cut_corners: bool = False,
    charge: Charge = "mean",
    by_direction: ByOffset | None = None,
    spacing: SpacingLike = None,
    mask: Any = None,
    workers: int | None = None,
) -> Path:
    """:func:`fastseg.shortest_path`. Of paths that tie, it may take another.

    It has no ``combine``, ``turn_penalty``, heuristic or ``goal_test``.

    Chunks that are dearer to reach than the goal are not read. ``passes`` counts the rounds.
    """
    terrain = Terrain(cost, neighbors, cut_corners, charge, by_direction, spacing, mask, workers)
    limit, total, rounds, parts = _limit(method, max_cost), 0.0, 0, list[Array]()
    waypoints = terrain.indices_of("via", via)[:, None] if has_waypoints(via) else ()
    first = terrain.indices_of("start", start)
    for last in (*waypoints, terrain.indices_of("goal", goal)):
        search = Search(terrain, ("start", "goal"), first, limit)
        leg, *end = search.run(last)
        if (total := total + leg) == math.inf or total > limit:
            within = f" within max_cost={limit:g}" * (limit < math.inf)
            raise NoPathError(f"the search found no way to the goal{within}")
        parts.append(search.points(*end)[bool(parts) :])
        first, rounds = last, rounds + search.rounds
    return Path.through(np.concatenate(parts), total, terrain.steps.spacing, passes=rounds)

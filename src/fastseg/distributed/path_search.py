"""Chunks exchange the distances on their borders until nothing changes.

Only those distances are kept between rounds. Each also keeps the tile and the pixel from which it
was last lowered, and these links lead back to a source.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastseg._arrays import Array, Indices, Mask
from fastseg._inputs import SpacingLike, as_map
from fastseg._offsets import ByOffset, Offset, by_offset
from fastseg.distributed.image import as_chunked, as_lazy, nonzero, threads_in_a_task
from fastseg.distributed.tiling import Lazy, Seams, Task, Tile, Tiling, compute, task
from fastseg.paths.path import points_of
from fastseg.paths.points import as_indices
from fastseg.paths.router import Router
from fastseg.paths.step_model import Charge, CostArray, CostMap, on_a_wall
from fastseg.paths.strategy import as_strategy

_NOBODY = np.iinfo(np.int32).max


class _Steps(NamedTuple):
    spacing: tuple[float, ...]
    neighbors: int | None
    cut_corners: bool
    charge: Charge
    directions: list[Offset]
    workers: int

    def costs(self, cost: Array, mask: Mask | None, *factors: Array) -> CostMap:
        array = CostArray.of(cost, self.spacing, mask, self.workers)
        by_direction = dict(zip(self.directions, factors, strict=True))
        return CostMap.of(array, self.neighbors, self.cut_corners, self.charge, by_direction)


class _Known(NamedTuple):
    """What a tile is told: of its seam, and then of its own sources."""

    depth: int
    sources: Indices  # In the window.
    distances: NDArray[np.float64]
    nearest: NDArray[np.int32]
    limit: float


def _solve(
    tile: Tile, steps: _Steps, known: _Known, costs: CostMap, *, traced: bool
) -> tuple[Array, Array, Array]:
    """Flat over the window: distances; and if traced, nearest sources and the starts used."""
    starts = np.concatenate([tile.seam(known.depth), known.sources])
    distance = np.full(math.prod(tile.shape), np.inf)
    np.minimum.at(distance, starts, known.distances)
    if len(reached := starts[known.distances < np.inf]):
        costs.core.spread(known.limit, reached, distance, steps.workers)
    order = np.argsort(known.nearest, kind="stable")
    roots = order[((distance[starts] == known.distances) & (known.distances < np.inf))[order]]
    which = np.full(distance.size * traced, -1, np.int32)
    if traced and len(roots):
        how, directions = as_strategy(costs, "fstar").core, np.empty(distance.size, np.uint8)
        costs.core.trace_field(how, distance, starts[roots], directions, which, steps.workers)
    return (
        distance,
        np.append(known.nearest[roots], np.int32(-1))[which],
        np.append(starts[roots], -1)[which],
    )


def _visit(
    tile: Tile,
    steps: _Steps,
    known: _Known,
    goals: Indices,
    names: tuple[str, ...],
    traced: bool,
    *windows: Array,
) -> tuple[Array, ...]:
    """As `_solve`, for the seam and then the goals, with starts in the whole."""
    costs = steps.costs(*windows)
    for name, pixels in zip(names, (known.sources, goals), strict=False):
        if len(walls := pixels[~(costs.array.values.flat[pixels] < np.inf)]):
            raise on_a_wall(name, points_of(walls, tile.shape)[0] + tile.origin)
    wanted = np.concatenate([tile.seam(known.depth), goals])
    distance, nearest, roots = _solve(tile, steps, known, costs, traced=traced)
    if not traced:
        return distance[wanted], np.zeros(len(wanted), np.int32), wanted
    return distance[wanted], nearest[wanted], tile.to_whole(roots[wanted].clip(0))


def _distances(tile: Tile, steps: _Steps, known: _Known, *windows: Array) -> Array:
    return _solve(tile, steps, known, steps.costs(*windows), traced=False)[0].reshape(tile.shape)[
        tile.inner
    ]


def nearest_in_tile(tile: Tile, steps: _Steps, known: _Known, *windows: Array) -> Array:
    return _solve(tile, steps, known, steps.costs(*windows), traced=True)[1].reshape(tile.shape)[
        tile.inner
    ]


def _leg(tile: Tile, steps: _Steps, ends: Indices, *windows: Array) -> Array:
    costs, (start, goal) = steps.costs(*windows), points_of(tile.to_window(ends), tile.shape)
    return (
        Router(costs, steps.workers).route(start, goal, None, as_strategy(costs)).points
        + tile.origin
    )


class Terrain:
    """Costs in tiles."""

    def __init__(
        self,
        cost: Any,
        neighbors: int | None,
        cut_corners: bool,
        charge: Charge,
        by_direction: ByOffset | None,
        spacing: SpacingLike,
        mask: Any,
        workers: int | None,
    ) -> None:
        checked: Any = as_map("cost", cost, spacing, mask, as_chunked)
        values, self.shape = checked.pixels[..., 0], checked.shape
        given = dict(by_offset("by_direction", by_direction or {}, len(self.shape)))
        factors = [
            as_lazy("by_direction", factor, values, scalar=True) for factor in given.values()
        ]
        self.steps = _Steps(
            checked.spacing, neighbors, cut_corners, charge, list(given), threads_in_a_task(workers)
        )
        self.depth = 2 if neighbors == 16 else 1
        self.tiling = Tiling(checked.chunks, self.depth)
        self.seams = Seams(self.tiling, self.depth)
        self.windows = list(
            zip(*map(self.tiling.windows, (values, checked.mask, *factors)), strict=True)
        )

    def indices_of(self, name: str, pixels: Any) -> Indices:
        if getattr(pixels, "dtype", None) == np.dtype(bool) and pixels.shape == self.shape:
            if len(found := nonzero(as_lazy(name, pixels))[0]):
                return found
            raise ValueError(f"{name} as a mask must have a True in it")
        return as_indices(name, pixels, self.shape)

    def task(self, function: Any, tile: Tile, *fixed: Any) -> Task:
        return task(function, tile, self.steps, *fixed, of=self.windows[tile.number])


class Search:
    """Unless it is ``traced``, it knows distances alone.

    ``names`` are for errors: of the sources, and of the goals if those must not be walls.
    """

    def __init__(
        self,
        terrain: Terrain,
        names: tuple[str, ...],
        sources: Indices,
        limit: float,
        *,
        traced: bool = True,
    ) -> None:
        self.terrain, self._names, self._sources, self._limit, self._traced = (
            terrain,
            names,
            sources,
            limit,
            traced,
        )
        self._own_sources = terrain.tiling.by_owner(sources)
        size = len(terrain.seams.pixels)
        self._distance, self.nearest_in_tile = (
            np.full(size, np.inf),
            np.full(size, _NOBODY, np.int32),
        )
        self._root, self._by = np.empty(size, np.int64), np.empty(size, np.int32)
        self.rounds = 0

    def _known(self, tile: Tile) -> _Known:
        places, own = (
            self.terrain.seams.places[tile.number],
            self._own_sources.get(tile.number, np.empty(0, np.int64)),
        )
        distances = np.append(self._distance[places], np.zeros(len(own)))
        nearest = np.append(self.nearest_in_tile[places], own.astype(np.int32))
        return _Known(
            self.terrain.depth, tile.to_window(self._sources[own]), distances, nearest, self._limit
        )

    def _visits(self, numbers: Sequence[int], goals: dict[int, Indices]) -> list[Any]:
        tiles, none = (
            [self.terrain.tiling.tiles[number] for number in numbers],
            np.empty(0, np.int64),
        )
        return compute(
            self.terrain.task(
                _visit,
                tile,
                self._known(tile),
                tile.to_window(goals.get(tile.number, none)),
                self._names,
                self._traced,
            )
            for tile in tiles
        )

    def run(self, goals: Indices | None = None) -> tuple[float, int, int, int]:
        """Until all is settled, or the nearest goal is. Returns its cost, tile, start and index."""
        tiling, seams, best = self.terrain.tiling, self.terrain.seams, (math.inf, 0, 0, 0)
        own_goals = (
            {} if goals is None else {n: goals[at] for n, at in tiling.by_owner(goals).items()}
        )
        due = sorted({*self._own_sources, *own_goals})
        while due:
            self.rounds += 1
            reports, touched = dict(zip(due, self._visits(due, own_goals), strict=True)), []
            for number, (distance, nearest, root) in reports.items():
                places, size = seams.places[number], len(seams.places[number])
                better = self._improves(places, distance[:size], nearest[:size])
                touched.append(at := places[better])
                self._distance[at], self.nearest_in_tile[at] = (
                    distance[:size][better],
                    nearest[:size][better],
                )
                self._root[at], self._by[at] = root[:size][better], number
                if (
                    len(distance) > size
                    and distance[goal := size + distance[size:].argmin()] < best[0]
                ):
                    best = (
                        float(distance[goal]),
                        number,
                        int(root[goal]),
                        int(own_goals[number][goal - size]),
                    )
            self._limit = min(self._limit, best[0])
            due = self._due(reports, np.concatenate(touched))
        return best

    def _improves(self, places: Indices, distance: Array, nearest: Array) -> Mask:
        known = self._distance[places]
        ties = (distance == known) & (nearest < self.nearest_in_tile[places]) & (known < np.inf)
        return np.asarray((distance < known) | ties)

    def _due(self, reports: dict[int, Any], touched: Indices) -> list[int]:
        """The tiles that have not seen some news on their seam."""
        tiling, due = self.terrain.tiling, []
        is_news = np.zeros(len(self._distance), bool)
        is_news[touched] = self._distance[touched] <= self._limit
        for number in sorted(
            {n.number for done in reports for n in tiling.around(tiling.tiles[done])}
        ):
            news = is_news[places := self.terrain.seams.places[number]]
            if number in reports:
                distance, nearest = (part[: len(places)] for part in reports[number][:2])
                news &= (self._distance[places] != distance) | (
                    self.nearest_in_tile[places] != nearest
                )
            due += [number] * bool(news.any())
        return due

    def field(self, function: Any = _distances, dtype: type = np.float64) -> Lazy:
        tiling = self.terrain.tiling
        return tiling.join(
            [self.terrain.task(function, tile, self._known(tile)) for tile in tiling.tiles], dtype
        )

    def arrival(self, goal: int) -> tuple[float, int, int, int]:
        """As `run`, once all is settled."""
        (number,) = self.terrain.tiling.by_owner(goals := np.array([goal]))
        distance, _, root = self._visits([number], {number: goals})[0]
        return float(distance[-1]), number, int(root[-1]), goal

    def points(self, number: int, root: int, goal: int) -> Array:
        """Follow the links back, and then find all the legs at once."""
        terrain, legs, sources = self.terrain, [], set(self._sources.tolist())
        while True:
            legs.append(terrain.task(_leg, terrain.tiling.tiles[number], np.array([root, goal])))
            if root in sources:
                first, *rest = compute(reversed(legs))
                return np.concatenate([first, *(leg[1:] for leg in rest)])
            place = np.searchsorted(terrain.seams.pixels, root)
            number, root, goal = int(self._by[place]), int(self._root[place]), root

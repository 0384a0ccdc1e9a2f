"""Max-flow by region discharge (Shekhovtsov and Hlavac 2013); see csrc/cuts/region_discharge.hpp.

Each tile's residual network stays with the workers. Only the levels on the seams, and the flow that
crosses them, pass through here.
"""

import functools
import itertools
import math
import operator
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import dask
import numpy as np

from fastseg import _core
from fastseg._arguments import choice
from fastseg._arrays import Array, Mask, both, three_axes, viewed
from fastseg._offsets import ByOffset, Offset, by_offset, neighbor_offsets
from fastseg.cuts.capacities import (
    Bounds,
    Rounding,
    as_capacities,
    check_capacities,
    choose_rounding,
    safe_ceiling,
)
from fastseg.cuts.flow import Flow, is_final
from fastseg.cuts.grid_max_flow import Method, grid_problem
from fastseg.cuts.offsets import as_offset_arrays, smallest_neighborhood
from fastseg.distributed.image import as_lazy, as_lazy_mask, threads_in_a_task, unmask
from fastseg.distributed.tiling import (
    Lazy,
    Seams,
    Task,
    Tile,
    Tiling,
    compute,
    keep_and_report,
    task,
)

_CUT_OFF = np.iinfo(np.int32).max
_DRAW = np.dtype([("pixel", np.int64), ("neighbor", np.int64), ("amount", np.int64)])


def _together(parts: Iterable[Bounds]) -> Bounds:
    return functools.reduce(operator.or_, parts)


class _Region(NamedTuple):
    planes: Array  # Flat over the window: the excess, and each neighbour's residuals.
    reached: Mask  # Over the core.


class _Grid(NamedTuple):
    """Its methods take a tile, and then windows of the mask, the terminals and the arcs."""

    offsets: list[Offset]
    degree: int
    symmetric: bool
    workers: int

    def _arrays(
        self, tile: Tile, mask: Mask | None, *given: Array
    ) -> tuple[list[Array], dict[Offset, Array], Bounds]:
        terminals = [
            as_capacities(name, values, tile.shape)
            for name, values in zip(("source", "sink"), given, strict=False)
        ]
        arcs = dict(zip(self.offsets, given[2:], strict=True))
        return terminals, *as_offset_arrays(
            "capacities", arcs, tile.shape, mask, self.symmetric, self.workers
        )

    def _problem(
        self, rounding: Rounding, tile: Tile, mask: Mask | None, *given: Array
    ) -> _core.GridProblem:
        terminals, arcs, _ = self._arrays(tile, mask, *given)
        in_order = map(arcs.get, neighbor_offsets(self.degree, len(tile.shape)))
        return grid_problem(terminals, mask, in_order, self.symmetric, rounding)

    def bounds(self, tile: Tile, mask: Mask | None, *given: Array) -> tuple[Bounds, Bounds]:
        terminals, _, of_arcs = self._arrays(tile, mask, *given)
        named = zip(("source", "sink"), terminals, strict=True)
        return of_arcs, _together(check_capacities(*pair, mask, self.workers) for pair in named)

    def start(self, rounding: Rounding, tile: Tile, *windows: Array) -> tuple[_Region, Array]:
        planes = np.empty((1 + self.degree, math.prod(tile.shape)), rounding.dtype)
        levels, problem = (
            np.empty(planes.shape[1], np.int32),
            self._problem(rounding, tile, *windows),
        )
        _core.start_region(problem, _as_bytes(tile, planes), tile.part, levels, self.workers)
        return _Region(planes, levels.reshape(tile.shape)[tile.inner] == 0), _of_own_seam(
            tile, levels
        )

    def cut_value(
        self, rounding: Rounding, tile: Tile, side: Mask, mask: Mask | None, *given: Array
    ) -> float:
        """Of the terminals in the core, and the arcs that start there."""
        own = np.zeros(tile.shape, bool)
        own[tile.inner] = True
        kept = [np.where(own, values, np.zeros((), values.dtype)) for values in given]
        flat = np.ascontiguousarray(side).reshape(-1).view(np.uint8)
        return self._problem(rounding, tile, mask, *kept).cut_value(flat, self.workers)


def _as_bytes(tile: Tile, planes: Array) -> Array:
    return planes.reshape(-1, *three_axes(tile.shape, 1), 1).view(np.uint8)


def _of_own_seam(tile: Tile, levels: Array) -> Array:
    """With -1 in the halo."""
    seam = tile.seam(1)
    return np.where(tile.in_core(seam), levels[seam], -1)


def _discharge(
    tile: Tile, given: Array, drawn: Array, workers: int, region: _Region
) -> tuple[_Region, tuple[Array, Array]]:
    """Take note of what others have drawn from this tile, and draw from them in turn."""
    planes, seam = region.planes.copy(), tile.seam(1)
    strides = np.cumprod((1, *tile.shape[:0:-1]))[::-1]
    steps = np.array(neighbor_offsets(len(planes) - 1, len(tile.shape))) @ strides
    tails, ways, amounts = tile.to_window(drawn["pixel"]), drawn["neighbor"], drawn["amount"]
    np.subtract.at(planes[0], tails, amounts)
    np.subtract.at(planes, (1 + ways, tails), amounts)
    np.add.at(planes, (1 + (ways ^ 1), tails + steps[ways]), amounts)

    levels, halo = np.empty(planes.shape[1], np.int32), seam[~tile.in_core(seam)]
    levels[seam], before = given, planes[1:, halo]
    _core.discharge_region(_as_bytes(tile, planes), tile.part, levels, workers)
    ways, places = np.nonzero(amounts := before - planes[1:, halo])
    draws = np.empty(len(ways), _DRAW)
    draws["pixel"], draws["neighbor"], draws["amount"] = (
        tile.to_whole(halo[places]),
        ways,
        amounts[ways, places],
    )
    reached = levels.reshape(tile.shape)[tile.inner] != _CUT_OFF
    return _Region(planes, reached), (_of_own_seam(tile, levels), draws)


class _Exchange:
    def __init__(self, tiling: Tiling, started: list[Task], workers: int) -> None:
        self._tiling, self._seams, self._workers = tiling, Seams(tiling, 1), workers
        self._regions, reports = keep_and_report(started)
        self._levels = np.empty(len(self._seams.pixels), np.int32)
        for places, levels in zip(self._seams.places, reports, strict=True):
            self._levels[places[levels >= 0]] = levels[levels >= 0]
        self._drawn: dict[int, list[Array]] = defaultdict(list)

    def _sweep(self, due: set[int], *, floods: bool) -> None:
        """Tiles that touch never work at once."""
        tiles = self._tiling.tiles
        for color in itertools.cycle(range(2 ** len(self._tiling.shape))):
            if not due:
                return
            turn = [number for number in sorted(due) if tiles[number].color == color]
            due.difference_update(turn)
            regions, reports = keep_and_report([self._task(tiles[number]) for number in turn])
            for number, region, (levels, draws) in zip(turn, regions, reports, strict=True):
                self._regions[number] = region
                places, levels = self._seams.places[number][levels >= 0], levels[levels >= 0]
                if floods:
                    fresh = places[(levels != _CUT_OFF) & (self._levels[places] == _CUT_OFF)]
                    self._levels[fresh] = 0
                    others = (
                        other.number
                        for other in self._tiling.around(tiles[number])
                        if other.number != number
                    )
                    due.update(n for n in others if np.isin(self._seams.places[n], fresh).any())
                else:
                    self._levels[places] = levels
                for owner, own in self._tiling.by_owner(draws["pixel"]).items():
                    self._drawn[owner].append(draws[own])
                    due.add(owner)
            if turn and not floods:
                self._close_gap()

    def _task(self, tile: Tile) -> Task:
        drawn = np.concatenate([np.empty(0, _DRAW), *self._drawn.pop(tile.number, ())])
        levels = self._levels[self._seams.places[tile.number]]
        return task(_discharge, tile, levels, drawn, self._workers, of=[self._regions[tile.number]])

    def _close_gap(self) -> None:
        """No excess reaches past a level that no pixel has."""
        counts = np.bincount(self._levels[self._levels != _CUT_OFF])
        self._levels[self._levels > np.append(counts, 0).argmin()] = _CUT_OFF

    def source_side(self) -> Lazy:
        every = range(len(self._regions))
        self._close_gap()
        self._sweep(set(every), floods=False)
        # Levels are only bounds, so what the excess really reaches is found anew.
        self._levels.fill(_CUT_OFF)
        self._sweep(set(every), floods=True)
        return self._tiling.join(dask.persist(*(region[1] for region in self._regions)), bool)


def grid_max_flow(
    source: Any,
    sink: Any,
    capacities: ByOffset,
    *,
    symmetric: bool = True,
    mask: Any = None,
    method: Method = "auto",
    workers: int | None = None,
) -> Flow:
    """:func:`fastseg.grid_max_flow`, for offsets of -1, 0 or 1 in 2-D or 3-D.

    The work is done now, in the same way for every ``method``. The workers hold the residual
    network meanwhile, and then ``source_side``.
    """
    choice("method", method, ("auto", "push_relabel", "bk"))
    everything = source, sink, *(capacities.values() if hasattr(capacities, "values") else ())
    arrays = sorted(
        filter(np.ndim, map(viewed, everything)),
        key=lambda array: not dask.is_dask_collection(array),
    )
    if not arrays:
        raise ValueError("source or sink must be an array, which gives the grid its shape")
    like = as_lazy("source", arrays[0])
    arcs = dict(by_offset("capacities", capacities, like.ndim))
    if not (degree := smallest_neighborhood(set(arcs), like.ndim)):
        raise ValueError("in chunks, capacities takes offsets of -1, 0 or 1 in 2-D or 3-D")
    names = "source", "sink", *(f"capacities[{offset}]" for offset in arcs)
    given = [
        as_lazy(name, values, like, scalar=True)
        for name, values in zip(names, everything, strict=True)
    ]
    valid = functools.reduce(
        both, (unmask(each)[1] for each in given[:2]), as_lazy_mask(mask, like)
    )
    given = [each if unmask(each)[1] is None else dask.array.ma.filled(each, 0) for each in given]

    grid, tiling = (
        _Grid(list(arcs), degree, symmetric, threads_in_a_task(workers)),
        Tiling(like.chunks, 1),
    )
    of_arcs, of_terminals = map(
        _together, zip(*compute(tiling.tasks(grid.bounds, valid, *given)), strict=True)
    )
    ceiling = safe_ceiling(of_arcs, of_terminals, like.size, degree)
    while True:
        rounding = choose_rounding(of_arcs, of_terminals, degree, ceiling)
        started = tiling.tasks(functools.partial(grid.start, rounding), valid, *given)
        side = _Exchange(tiling, started, grid.workers).source_side()
        flow = sum(
            compute(tiling.tasks(functools.partial(grid.cut_value, rounding), side, valid, *given))
        )
        if is_final(flow, of_arcs | of_terminals, rounding, ceiling):
            return Flow(flow, side)
        ceiling = 2 * flow

"""Running a search between checked pixels, leg by leg."""

import itertools
import math

import numpy as np
from numpy.typing import ArrayLike

from fastseg import _core
from fastseg._arrays import Indices
from fastseg._config import physical_memory
from fastseg._threads import Lock
from fastseg.paths.path import NoPathError, Path, points_of
from fastseg.paths.points import has_waypoints
from fastseg.paths.step_model import CostMap
from fastseg.paths.strategy import Strategy


class Router:
    """Keeps the arrays of one search for the next."""

    def __init__(self, costs: CostMap, workers: int) -> None:
        self.costs, self._workers, self._lock = costs, workers, Lock()
        self._core = _core.Router(costs.core, np.zeros(costs.array.values.size, np.uint8))

    def prepare(self) -> None:
        """Do now what would slow the next search."""
        with self._lock:
            self._core.prepare(self._workers)

    def route(
        self, start: ArrayLike, goal: ArrayLike, via: ArrayLike | None, strategy: Strategy
    ) -> Path:
        array = self.costs.array
        starts, goals = array.indices_of("start", start), array.indices_of("goal", goal)
        waypoints = np.empty(0, np.int64)
        if has_waypoints(via):
            if strategy.estimates is not None:
                raise ValueError("heuristic is for one goal, so it cannot be combined with via")
            waypoints = array.indices_of("via", via)
        if strategy.method == "greedy" and len(starts) + len(goals) > 2:
            raise ValueError("method='greedy' takes one start and one goal")

        # The price of a turn ties the legs together, so that search takes all at once.
        stops = [starts, goals] if strategy.turn_penalty else [starts, *waypoints[:, None], goals]
        parts: list[Indices] = []
        total, effort = 0.0, 0
        for first, last in itertools.pairwise(stops):
            with self._lock:
                raw, cost, work = self._leg(first, waypoints, last, strategy)
            pixels = np.frombuffer(raw, np.int64)
            total = max(total, cost) if strategy.is_bottleneck else total + cost
            if total == math.inf or total > strategy.limit:
                raise NoPathError(self._reason(first, last, pixels, cost, strategy))
            parts.append(pixels[bool(parts) :])
            effort = max(effort, work) if strategy.method == "fstar" else effort + work
        points = points_of(np.concatenate(parts), self.costs.steps.shape)
        return Path.through(points, total, array.spacing, **strategy.effort(effort))

    def _leg(
        self, first: Indices, waypoints: Indices, last: Indices, strategy: Strategy
    ) -> tuple[bytearray, float, int]:
        if strategy.method == "greedy":
            return self.costs.core.walk_greedily(int(first[0]), int(last[0]))
        if penalty := strategy.turn_penalty:
            stops = first, waypoints, last
            return self._core.find_with_turns(
                strategy.core, penalty, physical_memory(), *stops, self._workers
            )
        return self._core.find(strategy.core, first, last, self._workers)

    def _reason(
        self, first: Indices, last: Indices, walked: Indices, cost: float, strategy: Strategy
    ) -> str:
        def named(pixels: Indices, several: str) -> str:
            point = tuple(points_of(pixels[-1:], self.costs.steps.shape)[0].tolist())
            return several if len(pixels) > 1 else str(point)

        start, goal = named(first, "every start"), named(last, "every goal")
        if strategy.method == "greedy" and cost == math.inf:
            return (
                f"the greedy search is stuck at {named(walked[-1:], '')}, where walls bar each "
                f"step toward {goal}. Another method may find a way around"
            )
        if strategy.limit < math.inf:
            return f"the search found no way to {goal} within max_cost={strategy.limit:g}"
        return f"walls or forbidden steps bar every way from {start} to {goal}, by any waypoints"

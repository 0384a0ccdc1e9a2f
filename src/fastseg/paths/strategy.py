"""The options that say how to search, and which of them go together."""

import math
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg import _core
from fastseg._arguments import choice, number
from fastseg._arrays import Shape, as_array, first_position, packed
from fastseg.paths.step_model import CostMap

type Method = Literal["auto", "fstar", "dijkstra", "astar", "greedy"]
type FieldMethod = Literal["auto", "fstar", "dijkstra", "astar"]
type Combine = Literal["sum", "max"]
type GoalTest = Literal["expanded", "generated"]

_METHODS = get_args(Method.__value__)


class Strategy(NamedTuple):
    method: Literal["fstar", "dijkstra", "astar", "greedy"]
    may_use_buckets: bool
    limit: float
    is_bottleneck: bool
    stops_early: bool
    weight: float
    estimates: NDArray[np.float64] | None
    turn_penalty: float

    @property
    def core(self) -> _core.Strategy:
        rules = self.limit, self.is_bottleneck, self.stops_early, self.weight
        return _core.Strategy(self.method == "fstar", *rules, self.may_use_buckets, self.estimates)

    def effort(self, count: int) -> dict[str, Any]:
        """The field of a result that says how much work it took."""
        return {"passes" if self.method == "fstar" else "expanded": count}


def _as_estimates(heuristic: ArrayLike, shape: Shape) -> NDArray[np.float64]:
    estimates = packed(as_array("heuristic", heuristic), np.float64)
    if estimates.shape != shape:
        raise ValueError(f"heuristic must have the cost's shape, {shape}, not {estimates.shape}")
    if not (fits := (estimates >= 0) & ((estimates < 1e290) | (estimates == np.inf))).all():
        position = first_position(~fits)
        raise ValueError(
            f"heuristic must be from 0 to 1e290 or infinite, but is {estimates[position]} at "
            f"{position}"
        )
    return estimates.ravel()


def as_limit(max_cost: float | None) -> float:
    unlimited = max_cost is None or (np.ndim(max_cost) == 0 and max_cost == math.inf)
    return math.inf if unlimited else number("max_cost", max_cost)


def as_strategy(
    costs: CostMap,
    method: Method = "auto",
    max_cost: float | None = None,
    combine: Combine = "sum",
    *,
    has_goal: bool = True,
    goal_test: GoalTest = "expanded",
    heuristic: ArrayLike | None = None,
    heuristic_weight: float = 1.0,
    turn_penalty: float = 0.0,
) -> Strategy:
    choice("method", method, _METHODS)
    limit = as_limit(max_cost)
    weight = number("heuristic_weight", heuristic_weight, maximum=1e6)
    penalty = number("turn_penalty", turn_penalty, maximum=1e290)
    is_bottleneck = choice("combine", combine, ("sum", "max")) == "max"
    stops_early = choice("goal_test", goal_test, ("expanded", "generated")) == "generated"

    guides = {"heuristic": heuristic is not None, "heuristic_weight": weight != 1}
    variants = {"combine": is_bottleneck, "goal_test": stops_early}
    given = [name for name, is_set in (guides | variants).items() if is_set]
    if penalty and given:
        raise ValueError(f"turn_penalty cannot be combined with the option {given[0]}")
    given += ["turn_penalty"] * bool(penalty)
    in_corridors = method == "auto" and not given and costs.core.has_narrow_corridors(has_goal)
    chosen = method if method != "auto" else "astar" if given or in_corridors else "fstar"
    refused = [name for name in given if chosen != "dijkstra" or name in guides]
    if refused and chosen != "astar":
        others = "'astar'" if refused[0] in guides else "'astar', 'dijkstra'"
        raise ValueError(f"{refused[0]} needs method={others} or 'auto', not {method!r}")
    estimates = None if heuristic is None else _as_estimates(heuristic, costs.steps.shape)
    if chosen != "astar" or weight == 0:
        weight, estimates = 0.0, None
    elif has_goal:
        limit *= 1 + 1e-10  # Of paths that tie, A* may follow one whose sum rounds up.
    rules = limit, is_bottleneck, stops_early, weight, estimates, penalty
    return Strategy(chosen, in_corridors, *rules)

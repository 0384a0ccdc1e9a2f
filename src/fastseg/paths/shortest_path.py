"""The cheapest path between two pixels, once or many times."""

from numpy.typing import ArrayLike

from fastseg._config import resolve_workers
from fastseg._inputs import ImageLike, SpacingLike
from fastseg._offsets import ByOffset
from fastseg.paths.path import Path
from fastseg.paths.router import Router
from fastseg.paths.step_model import Charge, CostArray, CostMap
from fastseg.paths.strategy import Combine, GoalTest, Method, as_strategy


class PathFinder:
    """Many searches over one cost array, each in time by what it explores and not by its size.

    Takes the options of :func:`shortest_path` that describe the steps, and copies the arrays. With
    the default method, a search from the same start as the last goes on where that one stopped.

    Examples
    --------
    >>> finder = fs.PathFinder(np.ones((900, 900)))
    >>> [finder.shortest_path((5, 5), (5, column)).cost for column in (9, 25)]
    [4.0, 20.0]
    """

    def __init__(
        self,
        cost: ImageLike,
        *,
        neighbors: int | None = None,
        cut_corners: bool = False,
        charge: Charge = "mean",
        by_direction: ByOffset | None = None,
        spacing: SpacingLike = None,
        mask: ArrayLike | None = None,
        workers: int | None = None,
    ) -> None:
        workers = resolve_workers(workers)
        array = CostArray.of(cost, spacing, mask, workers)
        costs = CostMap.of(array, neighbors, cut_corners, charge, by_direction, keep=True)
        self._router = Router(costs, workers)
        self._router.prepare()

    def shortest_path(
        self,
        start: ArrayLike,
        goal: ArrayLike,
        *,
        via: ArrayLike | None = None,
        method: Method = "auto",
        max_cost: float | None = None,
        combine: Combine = "sum",
        turn_penalty: float = 0.0,
        heuristic: ArrayLike | None = None,
        heuristic_weight: float = 1.0,
        goal_test: GoalTest = "expanded",
    ) -> Path:
        """As :func:`shortest_path`."""
        strategy = as_strategy(
            self._router.costs,
            method,
            max_cost,
            combine,
            goal_test=goal_test,
            heuristic=heuristic,
            heuristic_weight=heuristic_weight,
            turn_penalty=turn_penalty,
        )
        return self._router.route(start, goal, via, strategy)


def shortest_path(
    cost: ImageLike,
    start: ArrayLike,
    goal: ArrayLike,
    *,
    via: ArrayLike | None = None,
    method: Method = "auto",
    max_cost: float | None = None,
    combine: Combine = "sum",
    turn_penalty: float = 0.0,
    heuristic: ArrayLike | None = None,
    heuristic_weight: float = 1.0,
    goal_test: GoalTest = "expanded",
    neighbors: int | None = None,
    cut_corners: bool = False,
    charge: Charge = "mean",
    by_direction: ByOffset | None = None,
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> Path:
    """Find the cheapest path between two pixels of an image or a volume.

    A step costs its length times the mean of its two pixels' costs. The result is exact unless an
    option below says otherwise. Of equally cheap paths that the search has seen, one with the
    fewest steps is taken, and of those the shortest.

    Parameters
    ----------
    cost : 2-D or 3-D array
        Not negative. Zero is free; NaN and infinity are walls.
    start, goal : one point, (n, ndim) int array, or bool array of the cost's shape
        Points are (row, column) or (plane, row, column). Of several, the cheapest pair is joined.
    via : (n, ndim) int array, optional
        Waypoints to pass, in this order.
    method : {"auto", "fstar", "astar", "dijkstra", "greedy"}
        "fstar" sweeps tiles in parallel, and "astar" and "dijkstra" use a binary heap on one
        thread; "auto" takes the fastest exact method for the costs and options. "greedy" always
        takes the cheapest step that nears the goal: it is not optimal, and walls may stop it.
    max_cost : float, optional
        The search gives up there.
    combine : {"sum", "max"}
        A path costs the sum of its steps, or as much as the dearest: the bottleneck.
    turn_penalty : float
        Added for each radian by which the path turns.
    heuristic : array of the cost's shape, optional
        Estimates of the cost from each pixel to the goal. Exact if none is too high, but
        slow if they are far from consistent.
    heuristic_weight : float
        Multiplies the heuristic. Above 1, the cost may be up to that many times the least.
    goal_test : {"expanded", "generated"}
        "generated" stops at the first step into the goal, and is not optimal.
    neighbors : int, optional
        4, 8 (default) or 16 in 2-D; 6, 18 or 26 (default) in 3-D.
    cut_corners : bool
        Whether a diagonal step may pass the corner of a wall.
    charge : {"mean", "entered"}
        Whether a step pays for both of its pixels, or for the one that it enters.
    by_direction : mapping from offset to scalar or array, optional
        Multiplies the step from ``p`` to ``p + offset`` by entry ``p``. Infinity forbids it.
    spacing, mask, workers
        See docs/conventions.md. Pixels outside the mask are walls.

    Returns
    -------
    Path
        With ``.points``, ``.cost``, ``.length`` and ``.smoothed()``.

    Raises
    ------
    NoPathError
        If walls part the goal from the start, it is beyond ``max_cost``, or "greedy" is stuck.

    References
    ----------
    M. Fischler, J. Tenenbaum and H. Wolf, "Detection of roads and linear structures in
    low-resolution aerial imagery using a multisource knowledge integration technique", 1981.
    P. Hart, N. Nilsson and B. Raphael, "A formal basis for the heuristic determination of minimum
    cost paths", 1968.
    J. Pearl, "Heuristics: intelligent search strategies for computer problem solving", 1984.

    Examples
    --------
    >>> path = fs.shortest_path([[1, 9, 1], [1, 1, 1]], (0, 0), (0, 2))
    >>> path.points.tolist(), round(path.cost, 3)
    ([[0, 0], [1, 1], [0, 2]], 2.828)
    """
    workers = resolve_workers(workers)
    array = CostArray.of(cost, spacing, mask, workers)
    costs = CostMap.of(array, neighbors, cut_corners, charge, by_direction)
    strategy = as_strategy(
        costs,
        method,
        max_cost,
        combine,
        goal_test=goal_test,
        heuristic=heuristic,
        heuristic_weight=heuristic_weight,
        turn_penalty=turn_penalty,
    )
    return Router(costs, workers).route(start, goal, via, strategy)

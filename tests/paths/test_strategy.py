"""The options that change what is sought, or how."""

import itertools

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import fastseg as fs
from tests.paths.problems import assert_is_path, problems, tiny_shapes
from tests.reference import paths as reference
from tests.strategies import generators

exact_methods = st.sampled_from(["auto", "fstar", "astar", "dijkstra"])


def nodes(points, shape):
    return np.ravel_multi_index(np.atleast_2d(points).T, shape)


def cost_or_infinity(*arguments, **options):
    try:
        return fs.shortest_path(*arguments, **options).cost
    except fs.NoPathError:
        return np.inf


@given(problems(), exact_methods)
def test_several_starts_and_goals(problem, method):
    cost, points, options = problem
    each = reference.distances(reference.step_graph(cost, **options), cost.shape, points[:2])
    found = cost_or_infinity(cost, points[:2], points[2:], method=method, **options)
    assert found == pytest.approx(each[:, *points[2:].T].min(), rel=1e-10)


@given(problems(), exact_methods)
def test_waypoints(problem, method):
    cost, points, options = problem
    graph = reference.step_graph(cost, **options)
    each = reference.distances(graph, cost.shape, points)
    expected = sum(each[leg][tuple(points[leg + 1])] for leg in range(4))
    assume(expected < np.inf)
    path = fs.shortest_path(cost, points[0], points[4], via=points[1:4], method=method, **options)
    assert path.cost == pytest.approx(expected, rel=1e-10)
    assert_is_path(path, points[0], points[4], graph, cost.shape, options["spacing"])
    passed = iter(path.points.tolist())
    assert all(point in passed for point, _ in itertools.groupby(points.tolist()))


@given(problems(), exact_methods)
def test_a_cost_limit(problem, method):
    cost, (start, goal, edge, *_), options = problem
    whole = fs.distance_field(cost, start, **options).distance
    limit = min(whole[tuple(edge)], 1e300)
    field = fs.distance_field(cost, start, max_cost=limit, method=method, **options)
    np.testing.assert_array_equal(field.distance, np.where(whole <= limit, whole, np.inf))
    np.testing.assert_array_equal(field.nearest, np.where(whole <= limit, 0, -1))
    found = cost_or_infinity(cost, start, goal, max_cost=limit, method=method, **options)
    assert found == pytest.approx(field.distance[tuple(goal)]) or found == pytest.approx(limit)


@given(problems(), generators)
def test_bottlenecks_match_brute_force(problem, rng):
    cost, (start, goal, other, *_), options = problem
    graph = reference.step_graph(cost, **options)
    both = reference.bottlenecks(graph, nodes([start, other], cost.shape))
    field = fs.distance_field(cost, [start, other], combine="max", **options)
    np.testing.assert_allclose(field.distance.ravel(), both, rtol=1e-12)

    to_goal = reference.bottlenecks(graph.T, nodes(goal, cost.shape)).reshape(cost.shape)
    assume(to_goal[tuple(start)] < np.inf)
    for heuristic in (None, to_goal * rng.uniform(0.1, 1, cost.shape)):
        path = fs.shortest_path(cost, start, goal, combine="max", heuristic=heuristic, **options)
        assert path.cost == pytest.approx(to_goal[tuple(start)], rel=1e-12)
        assert_is_path(path, start, goal, graph, cost.shape, options["spacing"], max)
    source = (start, other)[field.nearest[tuple(goal)]]
    assert_is_path(field.path_to(goal), source, goal, graph, cost.shape, options["spacing"], max)


@given(problems(tiny_shapes), st.sampled_from([0.01, 1, 30]), st.integers(0, 2), st.booleans())
def test_turning_matches_brute_force(problem, penalty, waypoints, guided):
    cost, points, options = problem
    graph, spacing = reference.step_graph(cost, **options), options["spacing"]
    starts, via, goal = points[:2], points[2 : 2 + waypoints], points[4]
    stops = [nodes(stop, cost.shape) for stop in (starts, *via, goal)]
    expected = reference.cost_with_turns(graph, cost.shape, spacing, penalty, stops)
    options |= {"via": via, "turn_penalty": penalty, "method": "astar" if guided else "dijkstra"}
    assert cost_or_infinity(cost, starts, goal, **options) == pytest.approx(expected, rel=1e-9)
    assume(expected < np.inf)
    path = fs.shortest_path(cost, starts, goal, **options)
    moves = np.diff(path.points, axis=0) * (spacing or 1)
    steps = sum(graph[step] for step in itertools.pairwise(nodes(path.points, cost.shape)))
    turns = reference.angles(moves[:-1], moves[1:]).sum()
    assert steps + penalty * turns == pytest.approx(expected, rel=1e-9)


@given(problems(), generators)
def test_heuristics_and_early_stops(problem, rng):
    cost, (start, goal, *_), options = problem
    graph = reference.step_graph(cost, **options)
    to_goal = reference.distances(graph.T, cost.shape, [goal])[0]
    assume((least := to_goal[tuple(start)]) < np.inf)
    inconsistent = to_goal * rng.uniform(0.01, 1, cost.shape)
    for variant, most in (
        ({"heuristic": inconsistent}, least),
        ({"heuristic": inconsistent, "heuristic_weight": 2}, 2 * least),
        ({"heuristic_weight": 0.5}, least),
        ({"heuristic_weight": 3}, 3 * least),
        ({"goal_test": "generated"}, np.inf),
    ):
        path = fs.shortest_path(cost, start, goal, **variant, **options)
        assert least * (1 - 1e-10) <= path.cost <= most * (1 + 1e-10)
        assert_is_path(path, start, goal, graph, cost.shape, options["spacing"])


def test_the_early_goal_test_is_quicker_and_not_optimal():
    cost, options = np.ones((2, 2)), {"neighbors": 4, "by_direction": {(0, 1): [[9, 1], [1, 1]]}}
    late, early = (
        fs.shortest_path(cost, (0, 0), (0, 1), method="dijkstra", goal_test=test, **options)
        for test in ("expanded", "generated")
    )
    assert (late.cost, early.cost, early.expanded) == (3, 9, 1)


def test_a_limit_that_equals_the_cost_is_enough():
    for goal in itertools.product(range(12), repeat=2):
        least = fs.shortest_path(np.ones((12, 12)), (0, 0), goal).cost
        assert fs.shortest_path(np.ones((12, 12)), (0, 0), goal, method="astar", max_cost=least)


def test_only_your_own_heuristic_reopens_pixels():
    cost = np.random.default_rng(0).uniform(1, 2, (150, 150))
    cost[:140, 75] = np.inf
    estimates = 0.9 * fs.distance_field(cost, (0, 149), combine="max").distance
    for variant in ({"heuristic_weight": 5}, {"combine": "max", "heuristic": estimates}):
        assert fs.shortest_path(cost, (0, 0), (0, 149), **variant).expanded <= cost.size


def test_a_turning_search_too_large_for_the_machine_is_stopped(monkeypatch):
    monkeypatch.setattr("fastseg.paths.router.physical_memory", lambda: 1e5)
    with pytest.raises(MemoryError):
        fs.shortest_path(np.zeros((99, 99)), (0, 0), (98, 50), turn_penalty=1)


def test_a_better_heuristic_expands_less(photo):
    cost, ends = 1 + photo[..., 0] / 50, ((20, 20), (250, 400))
    perfect = fs.distance_field(cost, ends[1]).distance
    variants = ({"method": "dijkstra"}, {"method": "astar"}, {"heuristic": perfect})
    counts = [fs.shortest_path(cost, *ends, **variant).expanded for variant in variants]
    assert cost.size >= counts[0] > counts[1] > 20 * counts[2]


@given(problems())
def test_greedy_takes_the_cheapest_step_that_nears_the_goal(problem):
    cost, (start, goal, *_), options = problem
    graph, spacing = reference.step_graph(cost, **options), options["spacing"]
    try:
        path = fs.shortest_path(cost, start, goal, method="greedy", **options)
    except fs.NoPathError as error:
        assume("stuck" not in str(error))
        raise
    assert_is_path(path, start, goal, graph, cost.shape, spacing)
    left = np.linalg.norm((np.argwhere(np.ones(cost.shape)) - goal) * (spacing or 1), axis=1)
    for here, there in itertools.pairwise(nodes(path.points, cost.shape)):
        nearer = left[graph[here].indices] < left[here] * (1 - 1e-12)
        assert left[there] < left[here] * (1 + 1e-12)
        assert (graph[here, there] <= graph[here].data[nearer] * (1 + 1e-12)).all()


def test_greedy_says_where_it_is_stuck():
    cost = np.ones((9, 9))
    cost[2:7, 5] = np.inf
    with pytest.raises(fs.NoPathError, match=r"stuck at \(4, 4\)"):
        fs.shortest_path(cost, (4, 0), (4, 8), method="greedy")


@given(problems(st.sampled_from([(150, 330), (30, 40, 70), (9, 9)])), generators)
def test_a_finder_answers_as_single_searches_do(problem, rng):
    cost, points, options = problem
    finder = fs.PathFinder(cost, **options)
    variants = [
        {},
        {},
        {},
        {"method": "astar"},
        {"max_cost": 30},
        {"turn_penalty": 1, "max_cost": 30},
    ]
    for _ in range(6):
        start, variant = points[rng.integers(2)], variants[rng.integers(6)]
        near = (start + rng.integers(-9, 9, len(start))).clip(0, np.subtract(cost.shape, 1))
        goal = near if cost[tuple(near)] < np.inf and rng.random() < 0.7 else points[4]
        try:
            expected = fs.shortest_path(cost, start, goal, **variant, **options)
        except fs.NoPathError:
            with pytest.raises(fs.NoPathError):
                finder.shortest_path(start, goal, **variant)
        else:
            np.testing.assert_array_equal(
                finder.shortest_path(start, goal, **variant).points, expected.points
            )


def test_a_finder_keeps_its_own_costs_and_resumes():
    cost = np.random.default_rng(0).random((300, 300))
    finder, expected = fs.PathFinder(cost), fs.shortest_path(cost, (0, 0), (99, 99))
    cost[:] = -1
    assert finder.shortest_path((0, 0), (299, 299)).passes > 0
    again = finder.shortest_path((0, 0), (99, 99))
    assert (again.cost, again.passes) == (expected.cost, 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "fstar", "combine": "max"}, "combine needs method='astar'"),
        ({"method": "dijkstra", "heuristic_weight": 2}, "heuristic_weight needs"),
        ({"method": "greedy", "turn_penalty": 1}, "turn_penalty needs"),
        ({"turn_penalty": 1, "combine": "max"}, "cannot be combined"),
        ({"heuristic": np.ones((3, 3))}, "heuristic must have"),
        ({"heuristic": np.full((5, 5), np.nan)}, "heuristic must be from 0"),
        ({"heuristic": np.ones((5, 5)), "via": [(1, 1)]}, "combined with via"),
        ({"via": [(9, 9)]}, r"via \(9, 9\) is not a pixel"),
        ({"max_cost": -1}, "max_cost must be"),
        ({"max_cost": 2}, "within max_cost=2"),
        ({"by_direction": {(0, 2): 1}}, "no step of the 8"),
        ({"by_direction": {(0, 1): -1}}, "at least 0"),
        ({"by_direction": {(0, 1): np.ones(3)}}, "a number or of shape"),
        ({"charge": "left"}, "charge must be"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        fs.shortest_path(np.ones((5, 5)), (0, 0), (4, 4), **options)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastseg as fs
from tests.paths.problems import assert_is_path, problems
from tests.reference import paths as reference
from tests.strategies import generators, shapes

METHODS = ("fstar", "astar", "dijkstra")
each_method = pytest.mark.parametrize("method", METHODS)


@given(problems())
def test_paths_match_scipy(problem):
    cost, (start, goal, *_), options = problem
    graph = reference.step_graph(cost, **options)
    expected = reference.distances(graph, cost.shape, [start])[0][tuple(goal)]
    for method in (*METHODS, "auto"):
        if expected == np.inf:
            with pytest.raises(fs.NoPathError):
                fs.shortest_path(cost, start, goal, method=method, **options)
        else:
            path = fs.shortest_path(cost, start, goal, method=method, **options)
            assert path.cost == pytest.approx(expected, rel=1e-10)
            assert_is_path(path, start, goal, graph, cost.shape, options["spacing"])


@given(problems(), st.integers(1, 4))
def test_fields_match_scipy(problem, count):
    cost, points, options = problem
    sources, target = points[:count], tuple(points[4])
    graph = reference.step_graph(cost, **options)
    each = reference.distances(graph, cost.shape, sources)
    field, other = (fs.distance_field(cost, sources, method=m, **options) for m in METHODS[::2])
    np.testing.assert_array_equal(field.distance, other.distance)
    np.testing.assert_array_equal(
        field.distance, fs.distance_field(cost, sources, **options).distance
    )
    np.testing.assert_allclose(field.distance, each.min(axis=0), rtol=1e-12)
    np.testing.assert_array_equal(field.nearest < 0, np.isinf(field.distance))
    by_nearest = np.take_along_axis(each, field.nearest[None], axis=0)[0]
    np.testing.assert_allclose(by_nearest, field.distance, rtol=1e-12)
    if field.nearest[target] < 0:
        with pytest.raises(fs.NoPathError):
            field.path_to(target)
    else:
        start = sources[field.nearest[target]]
        assert_is_path(field.path_to(target), start, target, graph, cost.shape, options["spacing"])


@pytest.mark.parametrize("neighbors", [4, 8, 16])
@pytest.mark.parametrize("options", [{}, {"spacing": (3, 1)}, {"charge": "entered"}])
def test_batches_of_the_heap_lose_no_path(photo, neighbors, options):
    cost = 1 + (photo[:200, :200, 0] / 25.0) ** 2
    options = {"neighbors": neighbors, **options}
    swept = fs.distance_field(cost, (9, 9), method="fstar", **options).distance
    limit = np.median(swept)
    near = fs.distance_field(cost, (9, 9), method="dijkstra", max_cost=limit, **options).distance
    np.testing.assert_array_equal(near, np.where(swept <= limit, swept, np.inf))
    path = fs.shortest_path(cost, (9, 9), (190, 170), method="astar", **options)
    assert path.cost == pytest.approx(swept[190, 170], rel=1e-10)


def test_methods_agree_across_many_tiles(photo):
    cost = 1 + (photo[..., 0] / 25.0) ** 2
    cost[photo[..., 2] > 190] = np.inf
    start, goal = np.argwhere(np.isfinite(cost))[[4000, -4000]]
    swept, heaped = (fs.distance_field(cost, start, method=m).distance for m in METHODS[::2])
    np.testing.assert_array_equal(swept, heaped)
    for method in METHODS:
        assert fs.shortest_path(cost, start, goal, method=method).cost == swept[tuple(goal)]


@pytest.mark.parametrize("shape", [(24, 24, 64), (20, 25, 70)])
def test_no_tile_starves(shape):
    """In a few of these, tiles see a better way through a third one that is waiting its turn."""
    for seed in range(60):
        rng = np.random.default_rng(seed)
        cost, sources = rng.uniform(1, 9, shape), rng.integers(shape, size=(1 + seed % 2, 3))
        swept, heaped = (fs.distance_field(cost, sources, method=m).distance for m in METHODS[::2])
        np.testing.assert_array_equal(swept, heaped)


def wall(value):
    cost = np.ones((7, 7))
    cost[:, 3] = value
    return cost


@each_method
@pytest.mark.parametrize("neighbors", [4, 8, 16])
@pytest.mark.parametrize("cut_corners", [False, True])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_no_step_crosses_a_wall(method, neighbors, cut_corners, value):
    options = {"method": method, "neighbors": neighbors, "cut_corners": cut_corners}
    with pytest.raises(fs.NoPathError):
        fs.shortest_path(wall(value), (0, 0), (6, 6), **options)


@each_method
def test_a_diagonal_wall_holds_unless_corners_may_be_cut(method):
    mask = ~np.eye(7, dtype=bool)
    with pytest.raises(fs.NoPathError):
        fs.shortest_path(np.ones((7, 7)), (6, 0), (0, 6), mask=mask, method=method)
    path = fs.shortest_path(
        np.ones((7, 7)), (4, 3), (3, 4), mask=mask, method=method, cut_corners=True
    )
    assert len(path.points) == 2


@each_method
def test_zero_is_free(method):
    assert fs.shortest_path(wall(0), (0, 0), (6, 6), method=method).cost == pytest.approx(5)


@each_method
@pytest.mark.parametrize("value", [0, 0.5, 1])
def test_even_ground_gives_the_straight_line(method, value):
    cost, line = np.full((21, 21), value), [[10, column] for column in range(21)]
    path = fs.shortest_path(cost, (10, 0), (10, 20), method=method)
    assert (path.points.tolist(), path.cost) == (line, 20 * value)
    assert fs.distance_field(cost, (10, 0), method=method).path_to((10, 20)).points.tolist() == line


@each_method
def test_float32_costs_stay_optimal_beyond_a_huge_one(method):
    cost = np.ones((21, 30), np.float32)
    cost[:, 3], cost[7:14, 12:18] = 1e9, 20
    path = fs.shortest_path(cost, (10, 0), (10, 29), method=method)
    assert (cost[tuple(path.points.T)] != 20).all()


@pytest.mark.parametrize("dtype", ["f2", ">f4", ">i2", "u1", "i8"])
def test_any_dtype_gives_the_same_path(dtype):
    cost = np.random.default_rng(0).integers(1, 100, (20, 20)).astype(np.float32)
    found, expected = (fs.shortest_path(c, (0, 0), (19, 19)) for c in (cost.astype(dtype), cost))
    np.testing.assert_array_equal(found.points, expected.points)


@pytest.mark.parametrize("sources", [[(4, 0), (4, 8)], [(4, 8), (4, 0)]])
def test_a_tie_goes_to_the_first_source(sources):
    assert (fs.distance_field(np.ones((9, 9)), sources).nearest[:, 4] == 0).all()


@given(generators, shapes)
def test_every_tie_goes_to_the_first_source(rng, shape):
    """Small whole costs and axis steps make the sums exact, and the ties many."""
    cost, sources = (
        rng.integers(rng.integers(2), 3, shape),
        rng.integers(shape, size=(6, len(shape))),
    )
    each = reference.distances(reference.step_graph(cost, 2 * len(shape)), shape, sources)
    field = fs.distance_field(cost, sources, neighbors=2 * len(shape))
    np.testing.assert_array_equal(field.nearest, each.argmin(axis=0))
    for point in rng.integers(shape, size=(5, len(shape))):
        np.testing.assert_array_equal(
            field.path_to(point).points[0], sources[field.nearest[tuple(point)]]
        )


@pytest.mark.parametrize("share", [0, 0.25, 0.45])
@pytest.mark.parametrize("neighbors", [4, 8, 16])
def test_wide_free_ground_is_crossed_in_the_fewest_steps(share, neighbors):
    walls = np.random.default_rng(0).random((200, 260)) < share * (0.7 if neighbors == 4 else 1)
    walls[30:, 130] = True
    walls[95:105, :9] = walls[185:, 245:] = False
    cost, options = np.where(walls, np.inf, 0), {"neighbors": neighbors, "cut_corners": True}
    graph = reference.step_graph(cost, **options)
    graph.data[:] = 1
    steps = reference.distances(graph, cost.shape, [(100, 3)])[0, 190, 250]
    assert len(fs.shortest_path(cost, (100, 3), (190, 250), **options).points) == steps + 1


def test_auto_takes_a_queue_through_narrow_corridors():
    cost = np.ones((90, 91))
    assert fs.shortest_path(cost, (0, 0), (89, 90)).passes > 0
    cost[:, 1::2] = np.inf
    cost[-1, 1::4] = cost[0, 3::4] = 2
    swept, queued = (fs.shortest_path(cost, (0, 0), (89, 90), method=m) for m in ("fstar", "auto"))
    assert (swept.expanded, queued.passes) == (None, None)
    assert swept.passes > 10
    assert 0 < queued.expanded < np.isfinite(cost).sum()
    np.testing.assert_array_equal(queued.points, swept.points)


def test_sources_as_a_mask():
    mask = np.eye(5, dtype=bool)
    assert fs.distance_field(np.ones((5, 5)), mask).nearest[mask].tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("cost", "start", "message"),
    [
        (wall(-1), (0, 0), r"negative.*\(0, 3\)"),
        (wall(-np.inf), (0, 0), "negative"),
        (wall(1e308), (0, 0), "overflow"),
        (wall(np.inf), (2, 3), "on a wall"),
        (wall(1), (0, 7), "not a pixel"),
        (wall(1), (-1, 0), "not a pixel"),
        (wall(1), (0.5, 0), "not a pixel"),
        (wall(1), (0, 0, 0), "2 coordinates"),
    ],
)
def test_bad_input(cost, start, message):
    with pytest.raises(ValueError, match=message):
        fs.shortest_path(cost, start, (6, 6))


@pytest.mark.parametrize("method", [*METHODS, "auto"])
@pytest.mark.parametrize("name", ["arena", "Berlin_0_512", "maze512-32-9", "random512-10-0"])
def test_moving_ai_scenarios(public_data, name, method):
    lines = (public_data / "movingai" / f"{name}.map").read_text().splitlines()[4:]
    cost = np.where(np.isin([list(line) for line in lines], list(".GS")), 1, np.inf)
    scenarios = np.loadtxt(
        public_data / "movingai" / f"{name}.map.scen", skiprows=1, usecols=range(4, 9)
    )
    for x, y, goal_x, goal_y, length in scenarios[:: len(scenarios) // 25]:
        path = fs.shortest_path(cost, (y, x), (goal_y, goal_x), method=method)
        assert path.cost == pytest.approx(length, rel=1e-5)

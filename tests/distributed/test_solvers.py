import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import fastseg as fs
from fastseg._offsets import neighbor_offsets
from fastseg.benchmark import workloads
from tests.distributed.arrays import chunked, few, shapes, spiral
from tests.strategies import generators, maybe_mask, maybe_spacing


def cost_of(cost, path, options):
    """By the in-memory search, one step at a time."""
    return fs.shortest_path(
        cost, path.points[0], path.points[-1], via=path.points[1:-1], **options
    ).cost


@few
@given(generators, shapes, st.integers(0, 2), st.sampled_from([0, 0.3, 1]), st.booleans())
def test_distances_and_paths(rng, shape, size, zeros, is_uneven):
    cost = rng.integers(1, 4, shape) * (rng.random(shape) >= zeros) * 1.0
    cost[rng.random(shape) < 0.1] = np.inf
    sources, goal = np.split(rng.integers(shape, size=(4, len(shape))), [3])
    cost[*sources.T] = cost[*goal.T] = 0
    options = {
        "neighbors": {2: (4, 8, 16), 3: (6, 18, 26)}[len(shape)][size],
        "spacing": maybe_spacing(rng, len(shape)),
    }
    if is_uneven:
        options |= {
            "charge": "entered",
            "by_direction": {(0, 0, 1)[-len(shape) :]: rng.random(shape)},
        }
    lazy, theirs = chunked(rng, cost), fs.distance_field(cost, sources, **options)
    ours = fs.distributed.distance_field(lazy, sources, **options)
    assert_array_equal(ours.distance, theirs.distance)
    assert_array_equal(ours.nearest, theirs.nearest)
    if (expected := theirs.distance[*goal[0]]) == np.inf:
        with pytest.raises(fs.NoPathError):
            fs.distributed.shortest_path(lazy, sources, goal, **options)
        return
    for path in (ours.path_to(goal), fs.distributed.shortest_path(lazy, sources, goal, **options)):
        assert path.cost == expected == pytest.approx(cost_of(cost, path, options))
        assert path.points[0].tolist() in sources.tolist()
        assert_array_equal(path.points[-1:], goal)
        assert np.abs(np.diff(path.points, axis=0)).max(initial=0) <= 2


def test_a_maze_that_spirals_through_every_chunk():
    corridor, start, goal = spiral(60, 4)
    lazy = da.from_array(cost := np.where(corridor, 1.0, np.inf), (13, 22))
    assert_array_equal(
        fs.distributed.shortest_path(lazy, start, goal).points,
        fs.shortest_path(cost, start, goal).points,
    )


def test_waypoints_limits_and_masks_of_sources():
    cost = np.random.default_rng(0).random((40, 50))
    lazy, ends = da.from_array(cost, 15), ((0, 0), (39, 49))
    ours, theirs = (
        api.shortest_path(c, *ends, via=[(35, 3)])
        for api, c in ((fs.distributed, lazy), (fs, cost))
    )
    assert_array_equal(ours.points, theirs.points)
    with pytest.raises(fs.NoPathError, match="max_cost"):
        fs.distributed.shortest_path(lazy, *ends, max_cost=3)
    field = fs.distributed.distance_field(lazy, lazy > 0.997, max_cost=4)
    assert_array_equal(field.nearest, fs.distance_field(cost, cost > 0.997, max_cost=4).nearest)
    with pytest.raises(ValueError, match=r"goal \(39, 49\) is on a wall"):
        fs.distributed.shortest_path(lazy, *ends, mask=cost != cost[-1, -1])


@few
@given(generators, shapes, st.integers(0, 1), st.booleans(), st.sampled_from([1, 0.1, 2**40]))
def test_max_flow(rng, shape, size, symmetric, unit):
    offsets = neighbor_offsets({2: (4, 8), 3: (6, 26)}[len(shape)][size], len(shape))
    arcs = {offset: rng.integers(9, size=shape) * unit for offset in offsets[:: 1 + symmetric]}
    share = rng.choice([0.01, 1])
    source, sink = rng.integers(99, size=(2, *shape)) * (rng.random((2, *shape)) < share) * unit
    options = {"symmetric": symmetric, "mask": maybe_mask(rng, shape)}
    lazy = chunked(rng, source)
    ours, theirs = (
        fs.distributed.grid_max_flow(lazy, sink, arcs, **options),
        fs.grid_max_flow(source, sink, arcs, **options),
    )
    assert_array_equal(ours.source_side, theirs.source_side)
    assert ours.flow == (pytest.approx(theirs.flow, 1e-12) if unit < 1 else theirs.flow)


def test_a_flow_that_spirals_through_every_chunk():
    corridor, start, goal = spiral(40, 4)
    source, sink = np.zeros((2, 40, 40))
    source[start] = sink[goal] = np.inf
    arcs = {(0, 1): np.random.default_rng(0).uniform(1, 9, (40, 40)), (1, 0): 5}
    ours = fs.distributed.grid_max_flow(da.from_array(source, 14), sink, arcs, mask=corridor)
    assert_array_equal(
        ours.source_side, fs.grid_max_flow(source, sink, arcs, mask=corridor).source_side
    )


@pytest.mark.parametrize(
    "options", [{}, {"model": "mixture", "neighbors": 4}, {"model": {3: 200, 6: 90}, "prior": 0}]
)
@pytest.mark.parametrize("is_masked", [False, True])
def test_graph_cut(photo, options, is_masked):
    image = photo[::2, ::2]
    seeds, mask = 3 * workloads.strokes(image), image[..., 0] > 60 if is_masked else None
    ours = fs.distributed.graph_cut(da.from_array(image, (80, 90, 3)), seeds, mask=mask, **options)
    assert_array_equal(
        ours.compute(), fs.graph_cut(image, seeds, mask=mask, **options), strict=True
    )


def test_graph_cut_of_a_volume():
    ball = np.linalg.norm(np.indices((20, 24, 24)) - 10, axis=0) < 7
    volume, seeds = np.random.default_rng(0).normal(ball, 0.5), np.zeros(ball.shape, int)
    seeds[10, 8:12, 8:12], seeds[0] = 1, 2
    options = {"channel_axis": None, "spacing": (2, 1, 1)}
    assert_array_equal(
        fs.distributed.graph_cut(da.from_array(volume, 12), seeds, **options),
        fs.graph_cut(volume, seeds, **options),
    )


def test_no_path_leads_onto_a_wall():
    field = fs.distributed.distance_field(da.from_array(np.array([[1, 1, np.inf]]), 2), (0, 0))
    with pytest.raises(fs.NoPathError):
        field.path_to((0, 2))

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastseg as fs
from fastseg.benchmark import workloads
from tests.reference import cuts as reference
from tests.reference.paths import offsets
from tests.strategies import generators, maybe_mask, shapes

METHODS = ("push_relabel", "bk")
each_method = pytest.mark.parametrize("method", METHODS)


@st.composite
def problems(draw):
    rng, shape, symmetric = draw(generators), draw(shapes), draw(st.booleans())
    near = offsets(len(shape), draw(st.sampled_from([4, 8] if len(shape) == 2 else [6, 18, 26])))
    if symmetric:
        near = [tuple(rng.choice([1, -1]) * np.array(o)) for o in near[: len(near) // 2]]
    top = draw(st.sampled_from([2, 10, 200]))
    capacities = {o: rng.integers(top, size=shape) for o in near if rng.random() < 0.9}
    seeded = rng.random((2, *shape)) < draw(st.sampled_from([0.02, 1]))
    source, sink = rng.integers(draw(st.sampled_from([3, 50, 5000])), size=(2, *shape)) * seeded
    return source, sink, capacities, {"symmetric": symmetric, "mask": maybe_mask(rng, shape)}


def assert_matches_scipy(found, source, sink, capacities, symmetric=True, mask=None, scale=1):
    edges, forward = reference.grid_edges(source.shape, capacities, mask)
    if mask is not None:
        source, sink = source * mask, sink * mask
    flow, side = reference.max_flow(source, sink, edges, forward, forward * symmetric)
    assert found.flow == int(flow) * scale
    np.testing.assert_array_equal(found.source_side, side)


@given(problems(), st.sampled_from([1, 2**40, 2.0**-30, np.float32(0.5)]))
def test_matches_scipy(problem, scale):
    source, sink, capacities, options = problem
    scaled = {offset: values * scale for offset, values in capacities.items()}
    for method in METHODS:
        found = fs.grid_max_flow(source * scale, sink * scale, scaled, method=method, **options)
        assert_matches_scipy(found, source, sink, capacities, **options, scale=scale)
        assert isinstance(found.flow, int) == isinstance(scale, int)


@given(generators, st.sampled_from([(30,), (9, 11), (3, 4, 5), (3, 2, 3, 2)]), st.booleans())
def test_other_offsets_match_scipy(rng, shape, symmetric):
    far = {
        (int(rng.integers(2, 5)), *rng.integers(-3, 4, len(shape) - 1).tolist()) for _ in range(3)
    }
    capacities = {offset: rng.integers(9, size=shape) for offset in far}
    source, sink = rng.integers(12, size=(2, *shape))
    options = {"symmetric": symmetric, "mask": maybe_mask(rng, shape)}
    found = fs.grid_max_flow(source, sink, capacities, **options)
    assert_matches_scipy(found, source, sink, capacities, **options)


@pytest.mark.parametrize(
    "make",
    [
        lambda photo: workloads.two_tones(photo, 50, offsets=workloads.EIGHT),
        lambda photo: workloads.two_tones(255 - photo, 5000, noise=20),
        lambda photo: workloads.two_tones(np.tile(photo[:40], (1, 7, 1)), 500),
        lambda photo: workloads.two_tone_volume(workloads.volume(photo)),
        workloads.seeds_only,
    ],
)
def test_both_methods_agree_across_tiles_and_blocks(photo, make):
    problem = make(photo)
    pushed, grown = (fs.grid_max_flow(*problem, method=method) for method in METHODS)
    assert pushed.flow == grown.flow
    assert pushed.source_side.any()
    np.testing.assert_array_equal(pushed.source_side, grown.source_side)


@given(problems(), generators, st.sampled_from(METHODS))
def test_solving_again_equals_solving_afresh(problem, rng, method):
    source, sink, capacities, options = problem
    network = fs.GridFlow(source, sink, capacities, method=method, **options)
    for share in (0.02, 0.5, 0.02):
        network.solve()
        where = rng.random(source.shape) < share
        source[where], sink[where] = rng.choice([0, 5, 40, 9000], (2, where.sum()))
        network.set_terminals(where, source[where], sink[where])
        assert_matches_scipy(network.solve(), source, sink, capacities, **options)


@pytest.mark.parametrize(
    "where", [(1, 2), [(1, 2)], np.s_[1:2, 2:3], ([1], [2]), np.arange(12).reshape(3, 4) == 6]
)
def test_ways_to_name_nodes(where):
    network = fs.GridFlow(np.zeros((3, 4), np.uint8), 1, {(0, 1): 1, (1, 0): 1})
    assert network.solve().flow == 0
    network.set_terminals(where, np.inf, 0.5)
    assert network.solve().flow == 4.5


def test_a_network_is_not_tied_to_the_callers_arrays():
    source, capacity = np.array([[5, 0]]), np.array([[3, 3]])
    network = fs.GridFlow(source, [[0, 5]], {(0, 1): capacity})
    network.set_terminals((0, 0), 4, 0)
    assert source[0, 0] == 5
    capacity[:] = 0
    assert network.solve().flow == 3


@given(generators, st.sampled_from(METHODS))
def test_floats_of_any_size_match_brute_force(rng, method):
    def values():
        return rng.random((2, 4)) * rng.choice([0, 1e-12, 1, 1, 1e18, 1e30, np.inf], (2, 4))

    with np.errstate(invalid="ignore"):
        source, sink, capacities = values(), values(), {(0, 1): values(), (1, 0): values()}
    edges, forward = reference.grid_edges((2, 4), capacities)
    expected = reference.least_cut_value(source, sink, edges, forward, forward)
    if expected == np.inf:
        with pytest.raises(ValueError, match="infinite"):
            fs.grid_max_flow(source, sink, capacities, method=method)
    else:
        found = fs.grid_max_flow(source, sink, capacities, method=method)
        assert found.flow == pytest.approx(expected, rel=1e-9, abs=0)


def test_a_float_cut_does_not_depend_on_the_order_of_the_work():
    rng = np.random.default_rng(0)
    source, sink, right, down = rng.integers(4, size=(4, 50, 60)) / 10
    plain = fs.grid_max_flow(source, sink, {(0, 1): right, (1, 0): down})
    turned = fs.grid_max_flow(source.T, sink.T, {(1, 0): right.T, (0, 1): down.T}, method="bk")
    np.testing.assert_array_equal(plain.source_side, turned.source_side.T)


@each_method
@pytest.mark.parametrize(("terminal", "arc"), [(2**31 - 1, 2**31 - 2), (2**63 - 1, 2**57 + 1)])
def test_large_integers_are_exact(method, terminal, arc):
    dtype = np.int32 if terminal < 2**31 else np.int64
    source = np.full((200, 2), [terminal, 0], dtype)
    capacities = {(0, 1): dtype(arc), (1, 0): dtype(arc)}
    assert fs.grid_max_flow(source, source[:, ::-1], capacities, method=method).flow == 200 * arc


def test_values_on_unused_arcs_and_masked_pixels_are_ignored():
    source, sink = np.array([[[4, 0, np.nan]], [[0, 9, -1]]])
    found = fs.grid_max_flow(source, sink, {(0, 1): [[3, np.nan, -1]]}, mask=[[1, 1, 0]])
    assert (found.flow, found.source_side.tolist()) == (3, [[True, False, False]])


@pytest.mark.parametrize(
    ("capacities", "message"),
    [
        ({(0, -1): [[1, np.nan]]}, r"NaN.*\(0, 1\)"),
        ({(0, 1): -1}, "negative"),
        ({(0, 1): np.inf}, "infinite"),
        ({(0, 1): [[1]]}, "shape"),
        ({(0, 0): 1}, "offset"),
        ({(0, 1, 0): 1}, "offset"),
        ({(0, 1): 1, (0, -1): 1}, "both"),
    ],
)
def test_bad_capacities(capacities, message):
    with pytest.raises(ValueError, match=message):
        fs.grid_max_flow([[np.inf, 0]], [[0, np.inf]], capacities)

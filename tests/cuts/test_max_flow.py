import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import fastseg as fs
from fastseg.benchmark import workloads
from tests.reference import cuts as reference
from tests.strategies import generators


@st.composite
def problems(draw):
    """With loops, repeated edges and lone nodes."""
    rng, nodes = draw(generators), draw(st.sampled_from([1, 2, 9, 60, 1500]))
    count = int(nodes * draw(st.sampled_from([0, 1, 4])))
    terminals = rng.integers(100, size=(2, nodes)) * (rng.random((2, nodes)) < rng.choice([0.1, 1]))
    return *terminals, rng.integers(nodes, size=(count, 2)), *rng.integers(25, size=(2, count))


def assert_matches_scipy(found, *problem):
    flow, side = reference.max_flow(*problem)
    assert found.flow == flow
    np.testing.assert_array_equal(found.source_side, side)


@given(problems(), st.sampled_from(["auto", "bk"]))
def test_matches_scipy(problem, method):
    assert_matches_scipy(fs.max_flow(*problem, method=method), *problem)


@given(problems(), st.sampled_from([1, 0.25]))
def test_edge_flows_are_a_maximum_flow(problem, scale):
    source, sink, edges, forward, backward = problem
    source, sink, forward, backward = (a * scale for a in (source, sink, forward, backward))
    network = fs.GraphFlow(10 * source, sink, edges, forward, backward)
    network.solve()
    network.set_terminals(slice(None), source, sink)
    found = network.solve(edge_flows=True)
    assert ((-backward <= found.edge_flows) & (found.edge_flows <= forward)).all()
    sent = np.zeros(len(source))
    np.add.at(sent, edges[:, 0], found.edge_flows)
    np.subtract.at(sent, edges[:, 1], found.edge_flows)
    assert ((-sink <= sent) & (sent <= source)).all()
    assert np.minimum(source, sink + sent).sum() == found.flow


@given(problems(), generators)
def test_solving_again_equals_solving_afresh(problem, rng):
    source, sink, *arcs = problem
    network = fs.GraphFlow(*problem)
    for count in (1, len(source), 3):
        network.solve()
        nodes = rng.permutation(len(source))[:count]
        source[nodes], sink[nodes] = rng.choice([0, 7, 60, 9000], (2, len(nodes)))
        network.set_terminals(nodes, source[nodes], sink[nodes])
        assert_matches_scipy(network.solve(), source, sink, *arcs)


@pytest.mark.parametrize("make", [workloads.seeds_only, lambda p: workloads.two_tones(p, 5000, 20)])
def test_hard_graphs_in_blocks_equal_the_grid_solver(photo, make):
    source, sink, capacities = make(photo)
    edges, values = reference.grid_edges(source.shape, capacities)
    found = fs.max_flow(source.ravel(), sink.ravel(), edges, values, values)
    expected = fs.grid_max_flow(source, sink, capacities)
    assert found.flow == expected.flow
    np.testing.assert_array_equal(found.source_side, expected.source_side.ravel())


def test_arcs_are_one_way_by_default_and_in_a_matrix():
    matrix = sparse.csr_array([[0, 3], [0, 0]])
    for arcs in ([[(0, 1)], [3]], [matrix]):
        assert fs.max_flow([5, 0], [0, 5], *arcs).flow == 3
        assert fs.max_flow([0, 5], [5, 0], *arcs).flow == 0


@pytest.mark.parametrize("huge", [*2.0 ** np.arange(54, 64), np.inf])
def test_a_huge_capacity_does_not_blur_the_small_ones(huge):
    found = fs.max_flow([9, 0, 0, 0], [0, 0, 0, np.inf], [(0, 1), (1, 2), (2, 3)], [0.9, huge, 0.1])
    assert (found.flow, found.source_side.tolist()) == (0.1, [True, True, True, False])


@pytest.mark.parametrize(
    ("arcs", "message"),
    [
        (([(0, 2)], [1]), r"edges\[0\] is \[0, 2\]"),
        (([(0, 1), (-1, 0)], 1), r"edges\[1\]"),
        (([(0.5, 1)], [1]), "integers"),
        (([(0, 1)], [1, 2]), "shape"),
        (([(0, 1)], [-1]), "negative"),
        (([(0, 1)], [1], [np.nan]), "reverse_capacities"),
        (([(0, 1)],), "capacities"),
        ((sparse.eye(3),), "2 x 2"),
    ],
)
def test_bad_arcs(arcs, message):
    with pytest.raises(ValueError, match=message):
        fs.max_flow([1, 0], [0, 1], *arcs)


@pytest.mark.parametrize("where", [[2], [-1], [0.5], [True]])
def test_bad_node_numbers(where):
    with pytest.raises(ValueError, match="where"):
        fs.GraphFlow([1, 0], [0, 1], [(0, 1)], [1]).set_terminals(where, 1, 1)

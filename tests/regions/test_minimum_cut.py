import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import fastseg as fs
from tests.reference import graphs
from tests.strategies import generators


@given(generators, st.integers(2, 10), st.sampled_from([0.3, 0.6, 1]), st.booleans())
def test_matches_brute_force(rng, nodes, density, ties):
    weights = graphs.random_graph(rng, nodes, density)
    weights = np.ceil(weights / 4) if ties else weights
    halves = rng.random(nodes) < 0.5
    weights *= np.where(halves[:, None] == halves, 4, 1)
    found = fs.minimum_cut(weights)
    least = min(weights[side][:, ~side].sum() for side in graphs.bipartitions(nodes))
    assert found.value == pytest.approx(least)
    assert weights[found.side][:, ~found.side].sum() == pytest.approx(least)
    assert 0 < found.side.sum() <= nodes / 2


def test_a_long_ring():
    nodes = np.arange(50_000)
    ring = scipy.sparse.csr_array((np.ones(len(nodes)), (nodes, np.roll(nodes, 1))))
    assert fs.minimum_cut(ring + ring.T).value == 2


def test_it_takes_off_a_speck_where_the_normalized_cut_does_not(photo):
    weights = fs.affinity(photo[:100, :100])
    assert fs.minimum_cut(weights).side.sum() < 5
    assert np.bincount(fs.normalized_cut(weights, 2))[1:].min() > 100


def test_an_entry_on_one_side_within_the_tolerance():
    weights = np.pad(np.ones((5, 5)), (1, 0))
    weights[1, 0] = 1e-9
    assert fs.minimum_cut(weights).side.tolist() == [True] + [False] * 5

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from fastseg.labels.components import label_similar
from tests.strategies import generators, maybe_mask, shapes


@given(generators, shapes | st.sampled_from([(300, 330), (5, 150, 129), (70, 30, 64)]))
def test_matches_scipy(rng, shape):
    values = rng.random((*shape, rng.integers(1, 4)), np.float32)
    distance, mask = np.float32(rng.uniform(0.1, 0.7)), maybe_mask(rng, shape)
    valid = np.ones(shape, bool) if mask is None else mask
    numbers, rows = np.arange(valid.size).reshape(shape), values.reshape(valid.size, -1)
    pairs = np.hstack(
        [[np.delete(numbers, end, axis).ravel() for end in (0, -1)] for axis in range(len(shape))]
    )
    close = np.square(rows[pairs[0]] - rows[pairs[1]]).sum(axis=1) <= distance**2
    pairs = pairs[:, close & valid.flat[pairs].all(axis=0)]
    links = coo_array((np.ones(pairs.shape[1]), tuple(pairs)), (valid.size,) * 2)
    pieces = connected_components(links, directed=False)[1].reshape(shape)

    found = label_similar(values, distance, mask, workers=int(rng.integers(1, 4)))
    np.testing.assert_array_equal(
        found[valid], np.unique(pieces[valid], return_inverse=True)[1] + 1
    )
    assert not found[~valid].any()

import numpy as np
from hypothesis import given

import fastseg as fs
from tests.strategies import generators, maybe_mask, shapes


def test_falls_with_the_gradient(photo):
    magnitude = fs.gradient(photo[:90, :99], 1.5).magnitude
    typical = np.quantile(magnitude, 0.8, method="lower")
    expected = 0.1 + 0.9 * typical / (magnitude + typical)
    np.testing.assert_allclose(fs.edge_cost(photo[:90, :99], 1.5, color="raw"), expected, rtol=1e-5)


@given(generators, shapes)
def test_a_mask_is_a_wall_and_no_edge(rng, shape):
    mask = maybe_mask(rng, shape)
    valid = np.ones(shape, bool) if mask is None else mask
    found = fs.edge_cost(np.where(valid, 0.7, np.nan), mask=mask, channel_axis=None)
    np.testing.assert_allclose(found, np.where(valid, 1, np.inf))

import numpy as np
from hypothesis import assume, given
from scipy import ndimage

from fastseg.labels.distance_transform import distance_to_outside
from tests.strategies import generators, shapes


@given(generators, shapes)
def test_the_distance_transform_matches_scipy(rng, shape):
    inside, steps = (
        rng.random(shape) < rng.choice([0.3, 0.9, 0.995]),
        tuple(rng.uniform(1, 4, len(shape))),
    )
    assume(not inside.all())
    expected = ndimage.distance_transform_edt(inside, steps)
    np.testing.assert_allclose(distance_to_outside(inside, steps, 2), expected, rtol=1e-6)

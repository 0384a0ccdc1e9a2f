import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastseg as fs
from tests.reference import canny as reference
from tests.strategies import generators, maybe_mask, shapes


@given(
    generators,
    shapes | st.sampled_from([(300, 700), (40, 50, 130)]),
    st.sampled_from(["u1", "f4", "f8"]),
)
def test_matches_connected_components(rng, shape, dtype):
    strength, mask = rng.uniform(0, 200, shape).astype(dtype), maybe_mask(rng, shape)
    low, valid = (119.5 if len(shape) == 2 else 180), True if mask is None else mask
    expected = reference.hysteresis((strength >= low) & valid, strength >= 199)
    np.testing.assert_array_equal(fs.hysteresis(strength, low, 199, mask=mask), expected)


def test_zero_is_never_an_edge():
    assert fs.hysteresis([[1, 0, 9, 1, -1]], 0, 5).tolist() == [[False, False, True, True, False]]
    assert not fs.hysteresis(np.ones((3, 3), np.float32), 1, 1e300).any()


def test_bad_input():
    with pytest.raises(ValueError, match=r"strength has NaN or infinity at \(0, 1\).*mask="):
        fs.hysteresis([[1, np.nan]], 1, 2)
    with pytest.raises(ValueError, match="above high"):
        fs.hysteresis([[1, 2]], 2, 1)

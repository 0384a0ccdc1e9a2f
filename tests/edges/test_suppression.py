"""Its agreement with the reference is tested through canny, which it must compose to."""

import numpy as np
import pytest

import fastseg as fs


@pytest.mark.parametrize("scale", [1, 1e-40, 1e60])
def test_a_gradient_of_your_own(scale):
    magnitude = np.tile([1.0, 3, 2, 2, 5, 5, 0], (4, 1)) * scale
    across = np.stack([0 * magnitude, -np.ones_like(magnitude)])
    expected = np.tile([0, 3, 0, 0, 5, 0, 0], (4, 1)) * scale
    np.testing.assert_array_equal(fs.non_max_suppression(fs.Gradient(across, magnitude)), expected)


def test_bad_input(step):
    with pytest.raises(TypeError, match=r"what fs.gradient returns"):
        fs.non_max_suppression(step)
    with pytest.raises(ValueError, match="a component for each axis"):
        fs.non_max_suppression(fs.Gradient(step, step))
    with pytest.raises(ValueError, match="NaN"):
        fs.non_max_suppression(fs.Gradient(np.full((2, 16, 16), np.nan), step))

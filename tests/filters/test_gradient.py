import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastseg as fs
from tests.reference import canny as reference
from tests.strategies import generators, maybe_mask, maybe_spacing, shapes


@given(generators, shapes, st.sampled_from([0.6, 1.4, 3]), st.sampled_from([1, 2, 3, 6]))
def test_matches_the_reference(rng, shape, sigma, channels):
    image = rng.random((*shape, channels)) * 100
    mask, spacing = maybe_mask(rng, shape), maybe_spacing(rng, len(shape))
    found = fs.gradient(image, sigma, channel_axis=-1, mask=mask, spacing=spacing)
    valid = np.ones(shape, bool) if mask is None else mask
    steps = np.ones(len(shape)) if spacing is None else np.divide(spacing, min(spacing))
    magnitude, direction = reference.gradient(image, sigma, valid, steps)
    np.testing.assert_allclose(found.magnitude, magnitude, rtol=3e-4, atol=2e-3)
    np.testing.assert_allclose(np.linalg.norm(found.components, axis=0), found.magnitude, atol=1e-4)
    along = abs(np.einsum("a...,...a->...", found.components, direction))
    assert np.mean(np.isclose(along, magnitude, rtol=1e-3, atol=2e-3)) > 0.99


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("slope", [(3, 4), (-3, 0), (1, -2, 2), (-5, 0, 0)])
@pytest.mark.parametrize("scale", [1, 1e-25, 1e200])
def test_a_ramp_gives_its_slope_per_finest_pixel(slope, channels, scale):
    spacing = (2e-6, 1e-6, 1.5e-6)[: len(slope)]
    places = np.indices((15,) * len(slope)).T * spacing / 1e-6
    ramp = np.repeat((places @ slope).T[..., None] * scale, channels, axis=-1)
    found, middle = fs.gradient(ramp, spacing=spacing), (7,) * len(slope)
    np.testing.assert_allclose(found.components[:, *middle] / scale, slope, atol=1e-4)
    assert found.magnitude[middle] / scale == pytest.approx(np.linalg.norm(slope), rel=1e-5)
    if any(slope[-2:]):
        assert found.orientation[middle] == pytest.approx(np.arctan2(*slope[-2:]), abs=1e-4)


def test_colours_of_equal_sum_have_a_gradient(step):
    found = fs.gradient(np.where(step[..., None], (90, 0, 0), (0, 90, 0)))
    assert abs(found.components[1, 8, 7]) == found.magnitude[8, 7] > 10

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastseg as fs
from tests.reference import mean_shift as reference
from tests.strategies import generators, maybe_mask, maybe_spacing

small_shapes = st.tuples(st.integers(1, 14), st.integers(1, 30)) | st.tuples(
    *[st.integers(1, 7)] * 3
)


@given(generators, small_shapes, st.integers(1, 6), st.sampled_from([1, 2.5, 8, 11]))
def test_filter_matches_the_reference(rng, shape, channels, radius):
    pixels = rng.normal(rng.choice([60, 120], (*shape, 1)), 9, (*shape, channels))
    options = {"mask": maybe_mask(rng, shape), "spacing": maybe_spacing(rng, len(shape))}
    max_iter = rng.choice([1, 3, 100])
    found = fs.mean_shift_filter(pixels, radius, 25, max_iter=max_iter, channel_axis=-1, **options)
    expected = reference.mean_shift_filter(pixels, radius, 25, max_iter, **options)
    assert found.dtype == np.float32
    # Rounding may tip a pixel across a window's rim, after which that window goes its own way.
    assert np.mean(np.abs(found - expected).max(axis=-1) > 1e-3) <= 0.01


@settings(max_examples=settings().max_examples // 4)
@given(generators, st.sampled_from([(19, 58), (1, 90), (4, 4, 40)]), st.integers(1, 5))
def test_smooth_pictures_match_the_reference(rng, shape, channels):
    ramp = np.linspace(0, rng.uniform(0, 40), shape[-1])[:, None]
    pixels = ramp + rng.normal(100, rng.choice([0, 1, 3]), (*shape, channels))
    pixels[tuple(rng.integers(shape))] += rng.uniform(10, 40)
    mask = rng.random(shape) > rng.choice([0, 0.002])
    options = {"mask": mask, "spacing": maybe_spacing(rng, len(shape))}
    radius, max_iter = rng.choice([0.5, 1, 3.5, 8]), rng.choice([1, 100])
    found = fs.mean_shift_filter(pixels, radius, 25, max_iter=max_iter, channel_axis=-1, **options)
    expected = reference.mean_shift_filter(pixels, radius, 25, max_iter, **options)
    assert np.mean(np.abs(found - expected).max(axis=-1) > 1e-3) <= 0.002


def test_a_window_moves_on_where_its_mean_loses_a_member():
    pixels = np.zeros((15, 64))
    pixels[6, ::8], pixels[8:] = 9, -9
    expected = reference.mean_shift_filter(pixels[..., None], 7, 10, 100)[..., 0]
    np.testing.assert_allclose(fs.mean_shift_filter(pixels, 7, 10)[7], expected[7], atol=1e-4)


def test_a_pixel_depends_only_on_its_surroundings(photo):
    whole, part = (fs.mean_shift_filter(image, 4, 16) for image in (photo, photo[33:, 57:]))
    np.testing.assert_allclose(whole[33 + 21 :, 57 + 21 :], part[21:, 21:], atol=1e-4)


def test_a_voxel_depends_only_on_its_surroundings(photo):
    volume = photo[:200, :60, 0].reshape(200, 6, 10)
    whole, part = (fs.mean_shift_filter(v, 2, 30, channel_axis=None) for v in (volume, volume[33:]))
    np.testing.assert_array_equal(whole[33 + 11 :], part[11:])


def test_filter_keeps_the_callers_layout_and_units(photo):
    expected = fs.mean_shift_filter(photo[:60], 8, 16)
    found = fs.mean_shift_filter(np.moveaxis(photo[:60] / 255, -1, 0), 8, 16 / 255, channel_axis=0)
    assert np.mean(np.abs(np.moveaxis(found, 0, -1) * 255 - expected) > 1e-3) < 0.005
    assert fs.mean_shift_filter(photo[:9, :8, 0], 2, 5).shape == (9, 8)


@pytest.mark.parametrize("radii", [(0, 1), (1, 0), (np.nan, 1), (1e9, 1), (1, np.inf)])
def test_bad_radii(step, radii):
    with pytest.raises(ValueError, match="_radius"):
        fs.mean_shift_filter(step, *radii)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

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


def test_a_pixel_depends_only_on_its_surroundings(photo):
    whole, part = (fs.mean_shift_filter(image, 4, 16) for image in (photo, photo[33:, 57:]))
    np.testing.assert_array_equal(whole[33 + 21 :, 57 + 21 :], part[21:, 21:])


def test_filter_keeps_the_callers_layout_and_units(photo):
    expected = fs.mean_shift_filter(photo[:60], 8, 16)
    found = fs.mean_shift_filter(np.moveaxis(photo[:60] / 255, -1, 0), 8, 16 / 255, channel_axis=0)
    assert np.mean(np.abs(np.moveaxis(found, 0, -1) * 255 - expected) > 1e-3) < 0.005
    assert fs.mean_shift_filter(photo[:9, :8, 0], 2, 5).shape == (9, 8)


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_segments_noisy_squares(dtype):
    truth = np.kron([[1, 2], [3, 4]], np.ones((40, 40), int))
    colors = np.array([0, 0, 0, 200, 40, 40, 40, 160, 40, 40, 40, 200, 190, 190, 60]).reshape(5, 3)
    image = np.random.default_rng(0).normal(colors[truth], 6).astype(dtype)
    np.testing.assert_array_equal(fs.mean_shift_segment(image), truth)


def test_regions_are_connected_large_enough_and_inside_the_mask(photo):
    mask = np.hypot(*(np.indices(photo.shape[:2]) - 140)) < 130
    labels = fs.mean_shift_segment(photo, min_size=50, mask=mask)
    assert labels.dtype == np.int32
    np.testing.assert_array_equal(labels > 0, mask)
    assert 10 < labels.max() < 300
    assert np.bincount(labels.ravel())[1:].min() >= 50
    assert all(ndimage.label(labels == label)[1] == 1 for label in range(1, labels.max() + 1))


def test_regions_do_not_depend_on_how_the_picture_is_stored(photo):
    def borders(image):
        return np.diff(fs.mean_shift_segment(image)) != 0

    expected = borders(photo)
    opaque = np.dstack([photo, np.full(photo.shape[:2], 255, np.uint8)])
    for stored in (photo / 255, photo * np.uint16(16), opaque):
        assert (borders(stored) != expected).sum() < 0.03 * expected.sum()


def test_defaults_suit_a_volume_that_is_mostly_zeros():
    volume = np.zeros((20, 40, 40), np.int16)
    volume[4:14, 5:20, 5:20] = np.random.default_rng(0).normal(300, 20, (10, 15, 15))
    labels = fs.mean_shift_segment(volume, 3, channel_axis=None)
    np.testing.assert_array_equal(labels, 1 + (volume > 0))


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (5, 5, 3)])
def test_a_constant_image_is_one_region(shape):
    for value in (0, 7):
        assert (fs.mean_shift_segment(np.full(shape, value)) == 1).all()
    assert not fs.mean_shift_segment(np.ones(shape), mask=np.zeros(shape[:2], bool)).any()


@pytest.mark.parametrize("radii", [(0, 1), (1, 0), (np.nan, 1), (1e9, 1), (1, np.inf)])
def test_bad_radii(step, radii):
    with pytest.raises(ValueError, match="_radius"):
        fs.mean_shift_filter(step, *radii)

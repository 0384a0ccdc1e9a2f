import numpy as np
import pytest
from scipy import ndimage

import fastseg as fs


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


def test_small_cells_that_stand_out_are_kept():
    cells = (np.hypot(*(np.indices((400, 400)) % 80 - 40)) < 8) * 400
    image = np.random.default_rng(0).normal(2000 + cells, 10).astype(np.uint16)
    assert fs.mean_shift_segment(image).max() == 26
    assert fs.mean_shift_segment(image, min_size=300).max() == 1


def test_a_slow_gradient_does_not_link_black_to_white():
    image = np.tile(np.linspace(0, 255, 600), (40, 1))
    assert 2 < fs.mean_shift_segment(image).max() < 12


@pytest.mark.parametrize("channels", [1, 2, 6])
def test_masked_volumes_of_any_channels(channels):
    rng, places = np.random.default_rng(0), np.indices((10, 40, 40))
    truth, mask = 1 + places[2] // 20, places[1] < 30
    volume = rng.normal(100 * truth[..., None], 5, (*truth.shape, channels))
    volume[~mask] = np.nan
    labels = fs.mean_shift_segment(volume, 4, channel_axis=-1, mask=mask, spacing=(3, 1, 1))
    np.testing.assert_array_equal(labels, truth * mask)

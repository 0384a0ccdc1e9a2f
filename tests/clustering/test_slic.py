import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import fastseg as fs
from bench import data
from tests.strategies import generators, maybe_spacing, shapes


def assert_regions(labels, mask=None):
    assert labels.dtype == np.int32
    np.testing.assert_array_equal(labels > 0, True if mask is None else mask)
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        assert ndimage.label(labels[box] == label)[1] == 1


def color_error(image, labels):
    graph = fs.region_graph(image, labels)
    return np.sqrt(graph.size @ np.square(graph.deviation).sum(axis=1) / labels.size)


@given(generators, shapes, st.integers(1, 150), st.sampled_from([1, 2, 3, 5]))
def test_regions_are_connected_and_as_many_as_asked(rng, shape, count, channels):
    image = rng.random((*shape, channels)) * rng.integers(2)
    spacing = maybe_spacing(rng, len(shape))
    labels = fs.slic(image, count, channel_axis=-1, spacing=spacing)
    assert_regions(labels)
    assert 0.85 * min(count, labels.size) <= labels.max() <= count


@given(generators, shapes, st.integers(1, 60))
def test_any_mask(rng, shape, count):
    mask = ndimage.gaussian_filter(rng.normal(size=shape), rng.uniform(0, 3)) > 0
    image = np.where(mask, rng.random(shape), np.nan)
    labels = fs.slic(image, count, channel_axis=None, mask=mask)
    assert_regions(labels, mask)
    assert 0.85 * min(count, mask.sum()) <= labels.max() <= count + ndimage.label(mask)[1]


@pytest.mark.parametrize("count", [1, 2, 50, 1000, 30_000])
def test_counts_on_noise_and_on_a_photograph(photo, count):
    assert fs.slic(photo, count).max() == count
    assert fs.slic(np.random.default_rng(0).random((48, 48)), count).max() == min(count, 48 * 48)


@pytest.mark.parametrize(("count", "expected"), [(1, 2), (10, 10)])
def test_a_block_and_a_detached_pixel(photo, count, expected):
    mask = np.zeros(photo.shape[:2], bool)
    mask[20:90, 30:80] = mask[200, 300] = True
    labels = fs.slic(photo, count, mask=mask)
    assert_regions(labels, mask)
    assert labels.max() == expected


@pytest.mark.parametrize("kind", ["ring", "frame", "comb"])
def test_regions_in_a_thin_mask_are_of_like_size(photo, kind):
    rows, columns = np.indices(photo.shape[:2])
    mask = {
        "ring": abs(np.hypot(rows - 140, columns - 200) - 130) < 3,
        "frame": ~np.pad(np.ones((275, 416), bool), 4),
        "comb": (rows % 10 < 2) | (columns < 3),
    }[kind]
    sizes = np.bincount(fs.slic(photo, 50, mask=mask)[mask])[1:]
    assert sizes.max() < 5 * sizes.mean()


def test_hot_pixels_do_not_darken_the_picture(photo):
    hot = photo * np.uint16(16)
    hot[::20, ::20] = 65535
    assert color_error(photo, fs.slic(hot, 200)) < 1.1 * color_error(photo, fs.slic(photo, 200))


def test_a_flat_image_gives_the_grid():
    expected = np.arange(1, 13).reshape(3, 4).repeat(20, axis=0).repeat(20, axis=1)
    np.testing.assert_array_equal(
        fs.slic(np.zeros((60, 80)), 12, max_iter=0)[5::10, 5::10], expected[5::10, 5::10]
    )
    assert np.mean(fs.slic(np.zeros((60, 80)), 12) == expected) > 0.9


def test_supervoxels_are_physical_cubes():
    labels = fs.slic(np.zeros((16, 32, 32)), 16, channel_axis=None, spacing=(4, 1, 1))
    box = fs.region_graph(labels, labels, channel_axis=None).box
    np.testing.assert_allclose((box[:, 3:] - box[:, :3]) * (4, 1, 1), 16, atol=1)


@pytest.mark.parametrize("shape", [(90, 120), (30, 40, 50)])
@pytest.mark.parametrize("noise", [0, 10])
def test_no_region_crosses_a_clear_edge(shape, noise):
    ball = min(shape) * 0.4 > np.linalg.norm(np.indices(shape).T - np.divide(shape, 2), axis=-1).T
    image = np.random.default_rng(0).normal(1000 + 100 * ball, noise)
    labels = fs.slic(image, 150, channel_axis=None)
    assert fs.metrics.achievable_accuracy(labels, ball) > 0.997


def test_every_form_of_a_picture_is_followed_alike(photo):
    expected, grid = fs.slic(photo, 200), fs.slic(0 * photo, 200)
    for same in (np.dstack([photo, 0 * photo[..., 0] + 255]), photo * np.uint16(16), photo / 255):
        assert color_error(photo, fs.slic(same, 200)) == pytest.approx(
            color_error(photo, expected), rel=0.02
        )
    standardized = ((photo - photo.mean(axis=(0, 1))) / photo.std(axis=(0, 1))).transpose(2, 0, 1)
    as_tensor = color_error(photo, fs.slic(standardized, 200, channel_axis=0))
    assert as_tensor < 1.1 * color_error(photo, expected) < 0.7 * color_error(photo, grid)

    grey = photo[..., 1]
    errors = [color_error(grey, fs.slic(g, 200)) for g in (grey, grey / 255, np.dstack([grey] * 3))]
    assert max(errors) < 1.1 * min(errors) < 0.7 * color_error(grey, grid)


def test_compactness_shortens_the_borders(photo):
    lengths = [
        fs.region_graph(photo, fs.slic(photo, 200, compactness=c)).boundary_length.sum()
        for c in (3, 30, 300)
    ]
    assert (np.diff(lengths) < 0).all()


def test_accuracy_on_bsds(public_data):
    """fast-slic scores 0.9555 with 380 regions."""
    scores = [
        fs.metrics.achievable_accuracy(fs.slic(image, 380), truths)
        for image, truths in data.segmented_photographs(public_data, "val")
    ]
    assert np.mean(scores) > 0.9555

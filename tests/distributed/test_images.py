import dask.array as da
import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import fastseg as fs
from tests.distributed.arrays import chunked, few, shapes, spiral
from tests.strategies import generators, maybe_mask, maybe_spacing

dtypes, channels = st.sampled_from(["u1", "i2", "f4", "f8"]), st.sampled_from([1, 3])


def pictures(rng, shape, count, dtype):
    """One in memory, and the same in chunks."""
    blurred = scipy.ndimage.uniform_filter(rng.random((*shape, count)), (5,) * len(shape) + (1,))
    pixels = (400 * blurred - 80).clip(0, 255).astype(dtype)
    mask, spacing = maybe_mask(rng, shape), maybe_spacing(rng, len(shape))
    lazy = fs.Image(chunked(rng, pixels, len(shape)), -1, spacing, chunked(rng, mask))
    return fs.Image(pixels, -1, spacing, mask), lazy


@few
@given(generators, shapes, channels, dtypes)
def test_filters(rng, shape, count, dtype):
    image, lazy = pictures(rng, shape, count, dtype)
    ours, theirs = fs.distributed.gradient(lazy, 1.1), fs.gradient(image, 1.1)
    assert ours.magnitude.chunks == lazy.pixels.chunks[:-1]
    assert_array_equal(ours.components, theirs.components)
    assert_array_equal(ours.orientation.compute(), theirs.orientation)
    assert_array_equal(
        fs.distributed.mean_shift_filter(lazy, 2, 20), fs.mean_shift_filter(image, 2, 20)
    )


@pytest.mark.parametrize("radius", [1.5, 3, 8])
def test_mean_shift_of_a_smooth_picture(radius):
    pixels = np.random.default_rng(0).normal(0, 1, (50, 300)).astype(np.float32)
    lazy = fs.distributed.mean_shift_filter(da.from_array(pixels, (27, 53)), radius, 5.5)
    assert_array_equal(lazy, fs.mean_shift_filter(pixels, radius, 5.5))


@few
@given(generators, shapes, channels, dtypes, st.sampled_from([0, 1]))
def test_features(rng, shape, count, dtype, texture):
    image, lazy = pictures(rng, shape, count, dtype)
    options = {"position": 1, "gradient": 1, "texture": texture, "extra": rng.random(shape)}
    found = fs.distributed.pixel_features(lazy, **options).pixels
    assert_allclose(found, fs.pixel_features(image, **options).pixels, atol=1e-3)


def test_texture_on_cells(photo):
    options = {"texture": 1, "texture_scale": 10}
    found = fs.distributed.pixel_features(da.from_array(photo, (100, 101, 3)), **options).pixels
    assert_allclose(found, fs.pixel_features(photo, **options).pixels, atol=1e-3)


@few
@given(generators, shapes, channels, dtypes, st.sampled_from([0, 1.4]))
def test_canny(rng, shape, count, dtype, sigma):
    image, lazy = pictures(rng, shape, count, dtype)
    for options in ({}, {"low": 0.3, "high": 0.97, "use_quantiles": True}):
        expected = fs.canny_thresholds(image, sigma, **options)
        assert fs.distributed.canny_thresholds(lazy, sigma, **options) == expected
    low, high = expected
    assert_array_equal(
        fs.distributed.canny(lazy, sigma, low=low, high=high),
        fs.canny(image, sigma, low=low, high=high),
    )


def test_canny_on_a_photograph_and_on_nearly_nothing(photo):
    for image in (photo, np.pad(photo[:9, :9], ((200, 100), (50, 300), (0, 0))), 0 * photo):
        assert_array_equal(
            fs.distributed.canny(da.from_array(image, (90, 130, 3))), fs.canny(image)
        )


def test_an_edge_that_spirals_through_every_chunk():
    line, _, end = spiral(120, 10)
    image = 20.0 * scipy.ndimage.binary_dilation(line, np.ones((5, 5)))
    image *= 1 + 5 * np.exp(-((np.indices(line.shape).T - end).T ** 2).sum(axis=0) / 50)
    expected = fs.canny(image, 1, low=3, high=20)
    assert expected[:15].any()
    assert not fs.canny(image, 1, low=20, high=20)[:40].any()
    assert_array_equal(fs.distributed.canny(da.from_array(image, 17), 1, low=3, high=20), expected)


@pytest.mark.parametrize("dtype", ["u1", "u2", "f8"])
@pytest.mark.parametrize("variant", ["plain", "mask", "weights"])
def test_clusters(photo, dtype, variant):
    rng, image = np.random.default_rng(0), photo[::2, ::2].astype(dtype)
    extra = rng.random(image.shape[:2])
    options = {
        "plain": {},
        "mask": {"mask": extra * np.arange(image.shape[1]) > 80},
        "weights": {"sample_weight": extra},
    }[variant]
    lazy = da.from_array(image, (80, 75, 2))
    ours, theirs = fs.distributed.kmeans(lazy, 4, **options), fs.kmeans(image, 4, **options)
    assert_allclose(ours.centers, theirs.centers, rtol=1e-5)
    assert (ours.inertia, ours.n_iter) == (pytest.approx(theirs.inertia, 1e-5), theirs.n_iter)
    assert np.mean(ours.labels.compute() != theirs.labels) < 1e-4
    ours, theirs = (
        api.gaussian_mixture(x, 3, max_iter=5, **options)
        for api, x in ((fs.distributed, lazy), (fs, image))
    )
    assert_allclose(ours.means, theirs.means, rtol=1e-4)
    assert_allclose(ours.bic, theirs.bic, rtol=1e-5)
    assert np.mean(ours.labels.compute() != theirs.labels) < 1e-3


def test_empty_clusters_in_a_table():
    table, start = np.random.default_rng(0).random((300, 2)), [(0, 0), (9, 9), (8, 9)]
    for rows in (table, table > 2):
        ours = fs.distributed.kmeans(da.from_array(rows * 1.0, 70), 3, init=start, channel_axis=-1)
        assert_allclose(ours.centers, fs.kmeans(rows, 3, init=start, channel_axis=-1).centers, 1e-5)


def test_superpixels_have_no_seams(photo):
    labels = fs.distributed.slic(da.from_array(photo, (100, 100, 3)), 600).compute()
    count, theirs = labels.max(), fs.slic(photo, 600)
    assert 540 < count < 690
    boxes = enumerate(scipy.ndimage.find_objects(labels), start=1)
    assert all(scipy.ndimage.label(labels[box] == label)[1] == 1 for label, box in boxes)
    assert (labels[:, 1:] != labels[:, :-1]).mean(axis=0).max() < 0.35
    assert (labels[1:] != labels[:-1]).mean(axis=1).max() < 0.35
    truth = fs.mean_shift_segment(photo)
    accuracy = fs.metrics.achievable_accuracy
    assert accuracy(labels, truth) > accuracy(theirs, truth) - 0.01


@few
@given(generators, shapes, st.sampled_from([1, 150, 10**6]))
def test_superpixels_cover_the_mask(rng, shape, count):
    image, lazy = pictures(rng, shape, 1, "f4")
    labels = fs.distributed.slic(lazy, count).compute()
    assert_array_equal(labels > 0, True if image.mask is None else image.mask)
    assert len(np.unique(labels[labels > 0])) == labels.max()


def test_bad_input_is_found_in_any_chunk():
    image = np.ones((40, 40))
    image[33, 21] = np.nan
    with pytest.raises(ValueError, match=r"\(33, 21\)"):
        fs.distributed.canny(da.from_array(image, 10))
    assert not fs.distributed.canny(da.from_array(np.ma.masked_invalid(image), 10)).any()
    with pytest.raises(ValueError, match="channel_axis=None"):
        fs.distributed.canny(da.zeros((6, 16, 16)))


def test_a_large_dask_array_is_not_loaded_silently():
    huge = da.zeros((10**5, 10**5), chunks=10**4)
    for call in (
        fs.canny,
        lambda x: fs.distance_field(x, (0, 0)),
        lambda x: fs.slic(fs.Image(x, None), 9),
    ):
        with pytest.raises(TypeError, match=r"fs\.distributed"):
            call(huge)
    assert not fs.canny(huge[:50, :50]).any()


def test_features_in_zarr_are_still_not_colour(photo, tmp_path):
    fs.io.write_image(tmp_path / "features.zarr", fs.pixel_features(photo))
    assert not fs.io.read_image(tmp_path / "features.zarr").is_color

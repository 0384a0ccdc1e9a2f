import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastseg as fs
from tests.reference import clustering as reference
from tests.strategies import as_table, blobs, generators, maybe_weights, same_partition

KERNELS = ["flat", "gaussian"]


@given(generators, st.integers(1, 300), st.integers(1, 5), st.sampled_from(KERNELS))
def test_each_point_takes_the_mode_that_it_climbs_to(rng, size, channels, kernel):
    table, sample_weight = blobs(rng, (size,), channels)[0], maybe_weights(rng, (size,))
    points, weights, _ = as_table(table, None, sample_weight)
    bandwidth = rng.uniform(4, 20)
    found = fs.mean_shift(
        table,
        bandwidth,
        kernel=kernel,
        starts="all",
        tol=1e-6,
        sample_weight=sample_weight,
        channel_axis=-1,
    )
    modes = reference.climb(points, weights, points, bandwidth, kernel)
    apart = np.sqrt(reference.squared_distances(modes, found.centers)) / bandwidth
    own = apart[np.arange(size), found.labels]
    assert apart.min(axis=0).max() < 0.02
    assert np.mean((own < 1.001) & (own < apart.min(axis=1) + 0.02)) > 0.98
    between = reference.squared_distances(found.centers, found.centers)
    assert (between[np.triu_indices(len(between), 1)] > 0.999 * bandwidth**2).all()


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("noise", [0, 0.3])
def test_centres_are_modes_of_a_photograph(photo, kernel, noise):
    image = photo + np.random.default_rng(0).normal(0, noise, photo.shape)
    found, points = fs.mean_shift(image, 14, kernel=kernel), image.reshape(-1, 3)
    moved = reference.climb(points, 1, found.centers, 14, kernel, iterations=1)
    assert len(found.centers) > 2
    assert np.linalg.norm(moved - found.centers, axis=1).max() < 14 * 0.003


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_tessellation_is_close_to_starting_everywhere(photo, kernel):
    found, exact = (
        fs.mean_shift(photo[::3, ::3], 14, kernel=kernel, starts=starts)
        for starts in ("tessellation", "all")
    )
    apart = np.linalg.norm(found.centers[found.labels] - exact.centers[exact.labels], axis=-1)
    assert np.mean(apart < 7) > 0.94


def test_labels_follow_basins_and_not_the_nearest_centre():
    rng = np.random.default_rng(0)
    values = np.concatenate([rng.exponential(30, 40_000), rng.normal(125, 1, 5000)])
    values = values[values < 130]
    found = fs.mean_shift(values, 6, kernel="gaussian")
    assert len(found.centers) == 2
    assert (found.labels[values < 95] == 0).all()
    assert (found.labels[values > 115] == 1).all()


def test_points_that_the_sample_misses_are_clusters_too():
    image = np.random.default_rng(0).normal(0, 1, (400, 400))
    image[:200] += 1000
    image[300, 7] = 500
    found = fs.mean_shift(image, 10)
    assert found.centers[found.labels[300, 7], 0] == pytest.approx(500)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("count", [2, 3, 5])
@pytest.mark.parametrize("channels", [1, 2, 3])
def test_the_estimated_bandwidth_finds_the_blobs(kernel, count, channels):
    points, which = blobs(np.random.default_rng(0), (2000,), channels, count)
    found = fs.mean_shift(points, kernel=kernel, channel_axis=-1)
    assert same_partition(found.labels, which)
    again = fs.mean_shift(points, found.bandwidth, kernel=kernel, channel_axis=-1)
    np.testing.assert_allclose(again.centers, found.centers)


def test_coarse_grey_levels_are_not_clusters():
    rng = np.random.default_rng(0)
    image = np.rint(rng.exponential(2, (200, 200)) * (rng.random((200, 200)) < 0.26)) * 62
    assert len(fs.mean_shift(image).centers) < len(np.unique(image)) / 4


def test_a_mostly_empty_image():
    image = np.zeros((200, 200))
    image[:20] = np.random.default_rng(0).normal(100, 3, (20, 200))
    image[-20:] = image[:20] + 100
    assert same_partition(fs.mean_shift(image).labels, (image > 50) * 1 + (image > 150))


@pytest.mark.parametrize(("bandwidth", "clusters"), [(1e-300, 256), (0.5, 256), (1e300, 1)])
def test_extreme_bandwidths(bandwidth, clusters):
    image = np.tile(np.arange(256, dtype=np.uint8), (30, 1))
    assert len(fs.mean_shift(image, bandwidth).centers) == clusters


@pytest.mark.parametrize("shape", [(128, 128), (128, 128, 3), (32, 32, 32, 1)])
def test_a_small_object_in_noise_is_one_cluster(shape):
    image = np.random.default_rng(0).normal(50, 5, shape)
    image[10:20, 10:20] += 100
    labels = fs.mean_shift(image).labels
    assert np.mean(labels[10:20, 10:20] == 1) > 0.97
    assert np.mean(labels[20:] == 0) > 0.99


def test_classes_that_mingle_are_not_noise():
    rng = np.random.default_rng(0)
    found = fs.mean_shift(rng.normal(rng.choice([0, 10, 20], (90, 90))))
    assert np.sort(found.centers.ravel()) == pytest.approx([0, 10, 20], abs=0.3)

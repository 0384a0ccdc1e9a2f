import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import fastseg as fs
from tests.reference import clustering as reference
from tests.strategies import as_table, blobs, generators, maybe_mask, maybe_weights, shapes


@given(generators, shapes | st.just((90, 70)), st.sampled_from([1, 2, 3, 4, 7]), st.integers(1, 20))
def test_each_iteration_is_lloyds(rng, shape, channels, k):
    image = blobs(rng, shape, channels)[0].clip(0, 255).astype(rng.choice(["u1", "i2", "f4", "f8"]))
    mask, sample_weight = maybe_mask(rng, shape), maybe_weights(rng, shape)
    points, weights, valid = as_table(image, mask, sample_weight)
    assume(len(points) > 4 * k)
    start = points[rng.choice(len(points), k, replace=False)] + rng.normal(0, 0.1, (k, channels))
    options = {"channel_axis": -1, "mask": mask, "sample_weight": sample_weight, "tol": 0}
    before, found = (fs.kmeans(image, k, init=start, max_iter=n, **options) for n in (3, 4))

    squares = reference.squared_distances(points, found.centers)
    own = squares[np.arange(len(points)), found.labels[valid]]
    np.testing.assert_allclose(own, squares.min(axis=1), rtol=1e-5, atol=1e-3)
    assert found.inertia == pytest.approx(weights @ own, rel=1e-5, abs=1e-6)
    assert found.inertia <= before.inertia * (1 + 1e-6)
    assert (found.labels[~valid] == -1).all()
    np.testing.assert_array_equal(found.predict(image, mask=mask), found.labels)

    members = (before.labels[valid] == np.c_[: len(before.centers)]) * weights
    means = members @ points / members.sum(axis=1, keepdims=True)
    if reference.lloyd(points, weights, means, 1) is not None:  # No centre had to be moved.
        np.testing.assert_allclose(found.centers, means, rtol=1e-6, atol=1e-4)


@pytest.mark.parametrize("k", [2, 8, 40])
def test_a_whole_run_on_a_photograph(photo, k):
    image, rng = photo[::2, ::2], np.random.default_rng(k)
    points = image.reshape(-1, 3).astype(float)
    start = fs.kmeans(image[::9, ::9], k).centers + rng.normal(0, 1, (k, 3))
    expected = reference.lloyd(points, np.ones(len(points)), start, 10)
    found = fs.kmeans(image, k, init=start, max_iter=10, tol=0)
    np.testing.assert_allclose(found.centers, expected, atol=0.02)


def test_progress_never_rises(photo):
    seen = []
    found = fs.kmeans(photo, 8, init=photo[::36, 7], progress=lambda *step: seen.append(step))
    iterations, inertias = np.transpose(seen)
    np.testing.assert_array_equal(iterations, np.arange(found.n_iter) + 1)
    assert (np.diff(inertias) <= 0).all()
    assert inertias[-1] == found.inertia
    with pytest.raises(ZeroDivisionError):
        fs.kmeans(photo, 8, progress=lambda *_: 1 / 0)


@pytest.mark.parametrize("init", ["k-means++", "random"])
def test_more_starts_are_never_worse(photo, init):
    inertias = [fs.kmeans(photo, 20, init=init, n_init=n).inertia for n in (1, 2, 4, 8)]
    assert inertias == sorted(inertias, reverse=True)
    assert inertias[-1] < inertias[0]


@pytest.mark.parametrize("rng", range(5))
def test_a_few_far_pixels_get_their_own_clusters(rng):
    image = np.random.default_rng(0).normal(0, 1, (500, 500))
    image[7, 7:10], image[400, 3] = 3000, -9000
    centers = fs.kmeans(image, 3, rng=rng).centers[:, 0]
    np.testing.assert_allclose(np.sort(centers), [-9000, 0, 3000], atol=0.1)


def test_equal_pixels_are_not_split():
    found = fs.kmeans(np.repeat([[0, 255]], 20, axis=1).astype(np.uint8), 4)
    assert sorted(found.centers[:, 0]) == [0, 255]
    assert found.inertia == 0
    assert set(found.labels[0, :20]) | set(found.labels[0, 20:]) == {0, 1}


def test_an_empty_cluster_takes_the_farthest_point():
    found = fs.kmeans([[0, 1, 2, 30]], 2, init=[1, 500])
    np.testing.assert_allclose(found.centers[:, 0], [1, 30])


def test_weights_count_as_repeats():
    rng = np.random.default_rng(0)
    points, repeats = blobs(rng, (300,), 2)[0], rng.integers(0, 4, 300)
    options = {"init": points[:5], "channel_axis": -1, "tol": 0}
    weighted = fs.kmeans(points, 5, sample_weight=repeats, **options)
    repeated = fs.kmeans(points.repeat(repeats, axis=0), 5, **options)
    np.testing.assert_allclose(weighted.centers, repeated.centers)
    assert weighted.inertia == pytest.approx(repeated.inertia)


def test_a_light_cluster_survives_the_loss_of_a_heavy_point():
    weights = [[1e18, 1e18, 1, 1]]
    found = fs.kmeans([[0, 4, 20, 22]], 2, init=[-1, 8], sample_weight=weights, tol=0, max_iter=1)
    np.testing.assert_allclose(found.centers[:, 0], [0, 4])
    found = fs.kmeans([[3, 4.6, 20, 22]], 2, init=[0, 9], sample_weight=[[1, 1e-3, 1e-4, 1e-4]])
    np.testing.assert_allclose(found.centers[1], 21)


def test_predict_on_another_layout_and_scale(photo):
    found = fs.kmeans(np.moveaxis(photo, -1, 0), 5, channel_axis=0)
    np.testing.assert_array_equal(found.predict(np.moveaxis(photo, -1, 0)[:, :9]), found.labels[:9])
    np.testing.assert_array_equal(found.predict(photo[0], channel_axis=1), found.labels[0])
    darkest = np.square(found.centers).sum(axis=1).argmin()
    assert (found.predict(np.full((3, 2, 2), 1e-30)) == darkest).all()
    with pytest.raises(ValueError, match="3 channels, but image has 283"):
        found.predict(photo)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "k must be"),
        ({"k": 2, "init": "best"}, "init must be"),
        ({"k": 2, "init": [1, 2, 3]}, "init must have shape"),
        ({"k": 2, "init": [1, np.nan]}, "init has NaN"),
        ({"k": 2, "n_init": 0}, "n_init"),
    ],
)
def test_bad_options(step, options, message):
    with pytest.raises(ValueError, match=message):
        fs.kmeans(step, **options)

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.special import logsumexp, softmax

import fastseg as fs
from tests.reference import clustering as reference
from tests.strategies import (
    as_table,
    blobs,
    generators,
    maybe_mask,
    maybe_weights,
    same_partition,
    shapes,
)

KINDS = ["full", "diag", "spherical"]


@given(
    generators, shapes | st.just((90, 70)), st.sampled_from([1, 2, 3, 6]), st.sampled_from(KINDS)
)
def test_matches_plain_em(rng, shape, channels, kind):
    image = blobs(rng, shape, channels)[0] + rng.normal(0, 20, (*shape, 1))
    image = image.clip(0, 255).astype(rng.choice(["u1", "f4", "f8"]))
    mask, sample_weight = maybe_mask(rng, shape), maybe_weights(rng, shape)
    points, weights, valid = as_table(image, mask, sample_weight)
    assume(len(points) > 60)
    start = points[:3] + rng.normal(0, 0.1, (3, channels))
    assume(reference.lloyd(points, weights, start, 1) is not None)
    found = fs.gaussian_mixture(
        image,
        3,
        covariance=kind,
        init=start,
        max_iter=4,
        tol=0,
        reg_covar=0.5,
        channel_axis=-1,
        mask=mask,
        sample_weight=sample_weight,
    )

    expected = reference.expectation_maximization(points, weights, start, kind, 0.5, 4)
    variances = expected[2].diagonal(axis1=1, axis2=2)
    stored = {"full": expected[2], "diag": variances, "spherical": variances[:, 0]}[kind]
    np.testing.assert_allclose(found.weights, expected[0], atol=1e-4)
    np.testing.assert_allclose(found.means, expected[1], atol=0.02)
    np.testing.assert_allclose(found.covariances, stored, rtol=2e-3, atol=0.1)

    logs = reference.weighted_log_densities(points, *expected)
    densities, shares = logsumexp(logs, axis=0), found.predict_proba(image, mask=mask)
    assert found.log_likelihood == pytest.approx(np.average(densities, weights=weights), abs=1e-3)
    np.testing.assert_allclose(found.log_density(image, mask=mask)[valid], densities, atol=0.02)
    np.testing.assert_allclose(shares[valid], softmax(logs, axis=0).T, atol=0.005)
    assert (logs[found.labels[valid], np.arange(len(points))] > logs.max(axis=0) - 0.02).all()
    assert np.mean(found.predict(image, mask=mask) == found.labels) > 0.999
    assert not shares[~valid].any()
    assert np.isnan(found.log_density(image, mask=mask)[~valid]).all()


@pytest.mark.parametrize("kind", KINDS)
def test_the_likelihood_never_falls(photo, kind):
    seen = []
    found = fs.gaussian_mixture(
        photo, 5, covariance=kind, max_iter=30, tol=0, progress=lambda _, value: seen.append(value)
    )
    assert len(seen) == found.n_iter == 30
    assert (np.diff(seen) > -1e-5).all()
    assert seen[-1] == found.log_likelihood > seen[0]


def singular_images(photo):
    grey = photo[..., 1:2].astype(np.float32)
    hot = grey.repeat(3, axis=-1)
    hot[0, 0] = 1e12
    return {
        "grey as RGB": grey.repeat(3, axis=-1) / 255,
        "tinted": grey * np.float32([0.3, 0.7, 1.1]),
        "constant alpha": np.dstack([photo, np.full_like(grey, 255)]),
        "saturated": np.where(grey > 120, 255, photo),
        "three values": (grey // 90).repeat(3, axis=-1),
        "hot pixel": hot,
        "fewer points than channels": np.random.default_rng(0).random((2, 3, 40)),
    }


@pytest.mark.parametrize("kind", KINDS)
def test_singular_data_is_fitted(photo, kind):
    for name, image in singular_images(photo).items():
        found = fs.gaussian_mixture(image, 3, covariance=kind, channel_axis=-1)
        assert len(np.unique(found.labels)) == 3, name
        assert found.log_density(image).mean() == pytest.approx(found.log_likelihood, abs=0.01), (
            name
        )
        np.testing.assert_allclose(found.predict_proba(image).sum(axis=-1), 1, atol=1e-5)
        assert np.isfinite(found.sample(9)).all(), name


def test_grey_as_rgb_clusters_as_grey_does(photo):
    grey = photo[..., 1].astype(np.float32)
    as_rgb = fs.gaussian_mixture(np.dstack([grey] * 3), 3)
    assert np.mean(as_rgb.labels == fs.gaussian_mixture(grey, 3).labels) > 0.99


@pytest.mark.parametrize("count", [1, 2, 4])
def test_bic_finds_the_number_of_components(count):
    points = blobs(np.random.default_rng(0), (3000,), 2, count)[0]
    found = fs.gaussian_mixture(points, range(1, 7), channel_axis=-1)
    assert len(found.weights) == count
    assert found.bic == pytest.approx((6 * count - 1) * np.log(3000) - 6000 * found.log_likelihood)


@pytest.mark.parametrize("kind", KINDS)
def test_samples_give_the_mixture_back(kind):
    points = blobs(np.random.default_rng(0), (3000,), 2)[0] @ [[1, 0.5], [0, 1]]
    first = fs.gaussian_mixture(points, 3, covariance=kind, channel_axis=-1)
    drawn = first.sample(60_000)
    again = fs.gaussian_mixture(drawn, 3, covariance=kind, init=first, channel_axis=-1)
    np.testing.assert_allclose(again.weights, first.weights, atol=0.01)
    np.testing.assert_allclose(again.means, first.means, atol=0.2)
    np.testing.assert_allclose(again.covariances, first.covariances, atol=1.5)


def test_a_hot_pixel_leaves_the_other_components_alone():
    image, which = blobs(np.random.default_rng(0), (80, 80), 1)
    image[0, 0], which[0, 0] = 1e13, 3
    assert same_partition(fs.gaussian_mixture(image, 4).labels, which)


def test_variances_beyond_float64_are_refused(photo):
    with pytest.raises(ValueError, match="scale its values"):
        fs.gaussian_mixture(photo * 1e200, 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": range(0)}, "at least one"),
        ({"k": range(3)}, "k must be at least 1"),
        ({"k": [2, 3], "init": [0, 1]}, "single k"),
        ({"k": 2, "covariance": "tied"}, "covariance must be"),
    ],
)
def test_bad_options(step, options, message):
    with pytest.raises(ValueError, match=message):
        fs.gaussian_mixture(step, **options)

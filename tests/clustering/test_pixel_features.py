import numpy as np
import pytest
from hypothesis import given
from scipy import ndimage

import fastseg as fs
from tests.strategies import generators, maybe_spacing, shapes


def agreement(labels, truth):
    return fs.metrics.achievable_accuracy(labels, truth)


@pytest.mark.parametrize(
    ("color", "expected"),
    [
        ("lab", [(53.241, 80.092, 67.203), (32.297, 79.188, -107.860), (100, 0, 0), (0, 0, 0)]),
        ("luv", [(53.241, 175.015, 37.756), (32.297, -9.405, -130.342), (100, 0, 0), (0, 0, 0)]),
        ("rgb", [(100, 0, 0), (0, 0, 100), (100, 100, 100), (0, 0, 0)]),
        ("intensity", [[53.241], [32.297], [100], [0]]),
        ("raw", [(255, 0, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)]),
    ],
)
def test_published_colours(color, expected):
    image = np.uint8([[(255, 0, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)]])
    features = fs.pixel_features(image, color=color, value_range=(0, 255)).pixels
    assert features.dtype == np.float32
    np.testing.assert_allclose(features[0], expected, atol=0.02)


@given(generators, shapes)
def test_gradient_and_position_match_scipy(rng, shape):
    image, spacing = rng.random(shape) * 100, maybe_spacing(rng, len(shape))
    steps = np.ones(len(shape)) if spacing is None else np.divide(spacing, min(spacing))
    features = fs.pixel_features(
        image,
        color=None,
        position=2,
        gradient=3,
        value_range=(0, 100),
        spacing=spacing,
        channel_axis=None,
    ).pixels
    places = np.moveaxis(np.indices(shape), 0, -1) * steps * 200 / max(steps * shape)
    np.testing.assert_allclose(features[..., :-1], places, rtol=1e-5)

    squares, radius = 0, np.ceil(3.5 * 1.4 / steps).astype(int)
    radius[-2:] = 5
    for axis, order in enumerate(np.eye(len(shape), dtype=int)):
        slope = ndimage.gaussian_filter(image, 1.4 / steps, order, mode="nearest", radius=radius)
        ramp = ndimage.gaussian_filter1d(
            np.arange(41.0), 1.4 / steps[axis], order=1, radius=radius[axis]
        )
        squares += (slope / ramp[20] / steps[axis]) ** 2
    expected = 3 * 1.4 * np.sqrt(2 * np.pi * squares)
    np.testing.assert_allclose(features[..., -1], expected, atol=1e-3)


def plain_texture(image, scale):
    responses = []
    for sigma in (0.4, 0.9, 2.0):
        radius = int(np.ceil(3.5 * sigma))
        smooth = np.pad(
            ndimage.gaussian_filter(image, sigma, mode="nearest", radius=radius), 1, "edge"
        )
        dy, dx = np.gradient(smooth)
        dxy = np.gradient(dy, axis=1)[1:-1, 1:-1]
        dyy, dxx = np.diff(smooth, 2, axis=0)[:, 1:-1], np.diff(smooth, 2, axis=1)[1:-1]
        for angle in np.radians([0, 60, 120]):
            responses.append(sigma * abs(np.cos(angle) * dy + np.sin(angle) * dx)[1:-1, 1:-1])
        for angle in np.radians([30, 90, 150]):
            bend = np.cos(angle) ** 2 * dyy + np.sin(angle) ** 2 * dxx + np.sin(2 * angle) * dxy
            responses.append(sigma**2 * abs(bend))
        responses += [np.maximum(sign * 2.8 * sigma**2 * (dyy + dxx), 0) for sign in (1, -1)]
    normalized = responses / (np.linalg.norm(responses, axis=0) + 0.3)
    return 700 * np.moveaxis(
        ndimage.gaussian_filter(normalized, (0, scale, scale), mode="nearest"), 0, -1
    )


@pytest.mark.parametrize(("scale", "tolerance"), [(2, 0.2), (12, 10)])
def test_texture_matches_plain_filters(photo, scale, tolerance):
    image = photo[..., 1] / 2.55
    options = {"color": None, "texture": 1, "texture_scale": scale, "value_range": (0, 100)}
    error = np.abs(fs.pixel_features(image, **options).pixels - plain_texture(image, scale))
    inner = slice(2 * scale, -2 * scale)
    assert error[inner, inner].max() < tolerance


@pytest.mark.parametrize("shape", [(128, 256), (40, 40, 96)])
def test_textures_of_equal_brightness_are_told_apart(shape):
    rng, places = np.random.default_rng(0), np.indices(shape)
    truth = places[-1] * 4 // shape[-1]
    coarse = ndimage.gaussian_filter(rng.normal(size=shape), 2)
    stripes = [np.sin(0.7 * (places[0] + sign * places[1])) for sign in (1, -1)]
    textures = [rng.normal(size=shape), stripes[0], coarse / coarse.std(), stripes[1]]
    features = fs.pixel_features(
        np.choose(truth, textures), texture=1, texture_scale=4, channel_axis=None
    )
    assert agreement(fs.kmeans(features, 4).labels, truth) > 0.93


def test_the_mask_is_no_edge_and_no_texture():
    mask = np.hypot(*(np.indices((60, 80)) - 30)) < 25
    image = np.where(mask, 0.7, np.nan)
    features = fs.pixel_features(image, gradient=1, texture=1, mask=mask, value_range=(0, 1))
    np.testing.assert_allclose(features.pixels[mask][:, 0], 70, rtol=1e-6)
    assert np.abs(features.pixels[..., 1:]).max() < 0.5
    np.testing.assert_array_equal(fs.kmeans(features, 1).labels, mask - 1)


def test_a_huge_texture_scale_pools_the_whole_image(photo):
    features = fs.pixel_features(photo, color=None, texture=1, texture_scale=1e9).pixels
    assert features.min() > 0
    assert not np.ptp(features, axis=(0, 1)).any()


def test_value_range_as_an_array(photo):
    for image in (photo, photo[..., 0]):
        given, expected = (
            fs.pixel_features(image, value_range=r) for r in (np.array([9, 200]), (9, 200))
        )
        np.testing.assert_array_equal(given, expected)


def test_dtype_does_not_matter(photo):
    options = {"position": 1, "gradient": 1, "texture": 1}
    for image in (photo, photo[..., 0]):
        expected = fs.pixel_features(image, **options).pixels
        for same in (image * np.uint16(16), image / 255):
            np.testing.assert_allclose(
                fs.pixel_features(same, **options).pixels, expected, atol=0.05
            )


def test_extra_channels_join_on_the_same_scale(photo):
    flow = np.stack(np.indices(photo.shape[:2]), axis=-1) * (1e-4, 50) + 3
    features = fs.pixel_features(photo, extra=flow, extra_weight=(1, 0.5)).pixels
    np.testing.assert_array_equal(features[..., :3], fs.pixel_features(photo).pixels)
    np.testing.assert_allclose(np.ptp(features[..., 3:], axis=(0, 1)), (100, 50), rtol=0.03)


def test_features_are_never_taken_for_rgb(photo):
    features = fs.pixel_features(photo)
    np.testing.assert_array_equal(fs.slic(features, 50), fs.slic(features.pixels, 50, color="raw"))


def test_features_pool_over_regions(photo):
    features, labels = fs.pixel_features(photo, texture=1), fs.slic(photo, 30)
    expected = [
        features.pixels[labels == label].mean(axis=0, dtype=float) for label in range(1, 31)
    ]
    np.testing.assert_allclose(fs.region_graph(features, labels).mean, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"color": None}, "give a weight"),
        ({"color": "hsv"}, "color must be"),
        ({"texture": -1}, "texture must be"),
        ({"texture_scale": 0}, "texture_scale"),
        ({"extra": np.zeros((4, 4))}, "extra must have"),
        ({"extra": np.zeros((16, 16)), "extra_weight": (1, 2)}, "extra_weight"),
    ],
)
def test_bad_options(step, options, message):
    with pytest.raises(ValueError, match=message):
        fs.pixel_features(step, **options)

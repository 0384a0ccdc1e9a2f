import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastseg as fs
from tests.strategies import generators, image_shapes, maybe_mask


def disc(radius, center, spacing=(1, 1)):
    """Each pixel holds the share of its area that is inside."""
    shape = np.ceil((2 * radius + 30) / np.array(spacing)).astype(int)
    places = ((np.indices(16 * shape).T + 0.5) / 16 - 0.5) * spacing
    inside = radius > np.linalg.norm(places - center, axis=-1).T
    return inside.reshape(shape[0], 16, shape[1], 16).mean(axis=(1, 3))


@pytest.mark.parametrize("radius", [8, 15.5, 40, 70.3])
@pytest.mark.parametrize("sigma", [1, 1.4, 2])
@pytest.mark.parametrize("shift", [(0, 0), (0.5, 0.5), (0.17, -0.3)])
def test_a_disc_is_one_loop_of_the_right_radius(radius, sigma, shift):
    center = np.add(int(radius) + 15, shift)
    (contour,) = fs.edge_contours(100 * disc(radius, center), sigma)
    outward = contour.points - center
    errors = np.hypot(*outward.T) - radius
    assert contour.closed
    assert abs(errors.mean()) < 0.03
    assert np.abs(errors).max() < (0.05 if sigma == 1.4 else 0.09)
    np.testing.assert_allclose(contour.strength, 40 / np.hypot(sigma, 0.3), rtol=0.2)
    assert (np.cos(contour.direction - np.arctan2(*-outward.T)) > 0.995).all()
    turns = np.diff(np.unwrap(np.arctan2(*outward.T)))
    assert turns.max() < 0.05 / radius  # With the bright disc on its left.
    assert turns.min() > -2 / radius


def test_spacing_and_colours_of_equal_sum():
    share = disc(30, (45, 45), (2, 1))[..., None]
    (contour,) = fs.edge_contours(share * (90, 0, 0) + (1 - share) * (0, 90, 0), 2, spacing=(2, 1))
    assert contour.closed
    np.testing.assert_allclose(np.hypot(*(contour.points * (2, 1) - 45).T), 30, atol=0.15)


@pytest.mark.parametrize("angle", np.radians([0, 10, 30, 45, 77, 90, 135, 200]))
def test_a_straight_edge_is_one_open_chain(angle):
    normal = np.array([np.sin(angle), np.cos(angle)])
    (contour,) = fs.edge_contours(np.tanh((np.indices((60, 60)).T - 29.8) @ normal).T, min_points=5)
    assert not contour.closed
    assert np.abs((contour.points[12:-12] - 29.8) @ normal).max() < 0.02


@given(generators, image_shapes, st.sampled_from([0, 1, 2]))
def test_chains_hold_each_edge_pixel_once(rng, shape, sigma):
    image, options = rng.random((*shape, 3)), {"mask": maybe_mask(rng, shape), "low": 0.01}
    contours, edges = (f(image, sigma, **options) for f in (fs.edge_contours, fs.canny))
    sizes = [len(contour.points) for contour in contours]
    assert sizes == sorted(sizes, reverse=True)
    strengths = np.concatenate([[], *(contour.strength for contour in contours)])
    magnitude = fs.gradient(image, sigma, mask=options["mask"]).magnitude
    np.testing.assert_array_equal(np.sort(strengths), np.sort(magnitude[edges]))
    for contour in contours:
        path = np.vstack([contour.points, contour.points[: contour.closed]])
        assert np.linalg.norm(np.diff(path, axis=0), axis=1).max(initial=0) < 2 + sigma / 2
    assert len(fs.edge_contours(image, sigma, min_points=4, **options)) == np.sum(
        np.array(sizes) >= 4
    )


def test_a_volume_is_refused():
    with pytest.raises(ValueError, match="Pass one plane"):
        fs.edge_contours(np.zeros((5, 5, 5)), channel_axis=None)


def test_points_stay_within_the_image():
    contours = fs.edge_contours(np.random.default_rng(0).random((64, 64)), 4, low=0, high=0)
    points = np.concatenate([contour.points for contour in contours])
    assert (points.min(), points.max()) == (0, 63)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastseg as fs
from tests.reference import graphs
from tests.strategies import generators, maybe_spacing

small_shapes = st.tuples(st.integers(1, 7), st.integers(1, 9)) | st.tuples(*[st.integers(1, 4)] * 3)


@given(generators, small_shapes, st.sampled_from([1, 1.5, 2.9, np.inf]))
def test_pixels_match_the_formula(rng, shape, radius):
    image, contours, mask = rng.normal(50, 9, shape), rng.random(shape), rng.random(shape) < 0.9
    mask.flat[0] = True
    spacing = np.array(maybe_spacing(rng, len(shape)) or [1] * len(shape))
    sigmas = {"sigma_distance": 2, "sigma_intensity": 11, "sigma_boundary": 0.6}
    found = fs.affinity(
        image,
        radius=radius,
        boundaries=contours,
        channel_axis=None,
        spacing=spacing,
        mask=mask,
        **sigmas,
    )
    steps = spacing / spacing.min()
    expected = graphs.pixel_affinity(image, contours, mask, steps, radius, *sigmas.values())
    np.testing.assert_allclose(found.toarray(), expected, rtol=1e-4)
    assert (found != found.T).nnz == 0


def test_long_rows_match_the_formula():
    image = np.random.default_rng(0).normal(0, 1, (2, 300))
    found = fs.affinity(image, sigma_intensity=1, boundaries=image**2, sigma_boundary=2)
    expected = graphs.pixel_affinity(image, image**2, image < 99, 1, 1.5, 2**0.5, 1, 2)
    np.testing.assert_allclose(found.toarray(), expected, rtol=1e-4)


def test_regions_are_weighed_by_their_means_and_borders():
    image, labels = [[0, 2, 5, 9], [0, 2, 5, 9]], [[7, 7, 3, 3], [7, 7, 9, -1]]
    found = fs.affinity(image, labels=labels, sigma_intensity=4, sigma_boundary=np.inf).toarray()
    pairs = found[[0, 0, 1], [1, 2, 2]]
    np.testing.assert_allclose(pairs, graphs.lifted(np.array([6, 2, 4]), 4), rtol=1e-5)


def test_colors_of_equal_grey_are_apart():
    image = np.repeat([[(255, 0, 0), (0, 75, 0)]], 8, axis=1).repeat(8, axis=0).astype(np.uint8)
    weights = fs.affinity(image, sigma_intensity=np.inf, sigma_boundary=np.inf)
    assert weights[7, 8] < 0.02 * weights[2, 3]


def test_texture_parts_stripes_of_two_directions():
    rows, columns = np.indices((48, 96))
    stripes = np.where(columns < 48, rows, columns) // 2 % 2
    off = {"sigma_intensity": np.inf, "sigma_boundary": np.inf}
    halves = fs.normalized_cut(fs.affinity(stripes[:, 16:], sigma_texture=None, **off), 2)
    assert abs(np.mean(halves == 1) * 80 - 32) < 3


def test_default_scales_follow_the_units(photo):
    grey = photo[:60, :80, 1]
    np.testing.assert_allclose(fs.affinity(grey * 1e-9).data, fs.affinity(grey).data, rtol=1e-2)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"radius": np.nan}, ValueError, "radius"),
        ({"radius": np.inf}, ValueError, "limit"),
        ({"sigma_color": 0}, ValueError, "sigma_color"),
        ({"boundaries": np.ones((3, 3))}, ValueError, "boundaries must have"),
        ({"boundaries": -np.ones((300, 300))}, ValueError, "reaches -1"),
        ({"labels": np.ones((300, 300)), "radius": 3}, TypeError, "touch"),
    ],
)
def test_bad_options(options, error, message):
    with pytest.raises(error, match=message):
        fs.affinity(np.zeros((300, 300)), **options)


def test_large_regions_keep_their_means():
    labels = np.pad(np.ones((10, 10), int), ((1990, 0), (1990, 0)))
    image = np.full(labels.shape, 77.7, np.float32)
    options = {"sigma_intensity": 1, "sigma_boundary": np.inf, "value_range": (0, 100)}
    np.testing.assert_allclose(fs.affinity(image, labels=labels, **options)[0, 1], 20, rtol=1e-3)


def test_default_scales_do_not_depend_on_the_orientation(step):
    across, down = (fs.affinity(image, sigma_boundary=np.inf) for image in (step, step.T))
    np.testing.assert_allclose(across[7, 8], down[112, 128], rtol=1e-4)

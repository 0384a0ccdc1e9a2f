import imagecodecs
import numpy as np
import pytest
from scipy import ndimage

import fastseg as fs
from fastseg.paths import ridge_cost as ridges


def winding_line(shape, width, noise):
    """A bright line on a slope, each pixel's distance from its middle, and its ends."""
    along = np.linspace(5, shape[-1] - 6, 3000)
    waves = [
        size / 2 + size / 4 * np.sin(along / (size / 4) + i) for i, size in enumerate(shape[:-1])
    ]
    curve = np.rint([*waves, along]).astype(int)
    away = np.ones(shape, bool)
    away[tuple(curve)] = False
    off = ndimage.distance_transform_edt(away)
    image = ndimage.gaussian_filter((off <= width / 2) * 1.0, 0.6) + np.linspace(0, 1, shape[-1])
    return np.random.default_rng(0).normal(image, noise), off, (curve[:, 0], curve[:, -1])


@pytest.mark.parametrize("bright", [True, False])
@pytest.mark.parametrize(
    ("shape", "width", "asked", "noise"),
    [
        ((200, 400), 1, 1, 0.1),
        ((200, 400), 3, 3, 0),
        ((200, 400), 3, (2, 12), 0.4),
        ((200, 400), 11, (2, 12), 0.3),
        ((200, 400), 11, 11, 0),
        ((50, 60, 100), 3, 3, 0.2),
        ((50, 60, 100), 9, 9, 0.2),
    ],
)
def test_a_path_follows_the_middle_of_a_line(shape, width, asked, noise, bright):
    image, off, ends = winding_line(shape, width, noise)
    cost = fs.ridge_cost(image if bright else -image, asked, bright=bright, channel_axis=None)
    assert cost.dtype == np.float32
    assert cost.min() > 0
    assert np.quantile(off[tuple(fs.shortest_path(cost, *ends).points.T)], 0.95) <= max(
        1.5, width / 3
    )


@pytest.mark.parametrize("shape", [(40, 53), (14, 20, 19)])
def test_the_filter_bank_matches_plain_correlation(shape):
    image, steps = np.random.default_rng(0).normal(0, 30, shape).astype("f4"), np.ones(len(shape))
    means, squares = (
        ndimage.gaussian_filter(v, 0.75, mode="nearest", radius=3) for v in (image, image**2)
    )
    places, best = np.indices(shape)[:, None], -np.inf
    for offsets in ridges._tap_offsets(3, steps):
        at = places + offsets.T.reshape(len(shape), -1, *[1] * len(shape))
        values, energy = (
            ndimage.map_coordinates(v, at, order=0, mode="nearest") for v in (means, squares)
        )
        strip = values[:9].mean(axis=0)
        sides = values[9:].mean(axis=0)
        variances = energy[:9].mean(axis=0) - strip**2, energy[9:].mean(axis=0) - sides**2
        deviation = np.sqrt(np.minimum(*variances))
        best = np.maximum(best, strip - sides - 1.25 * deviation)
    np.testing.assert_allclose(
        ridges._line_response(image, None, 3, tuple(steps), 2), best, atol=1e-3
    )


@pytest.mark.parametrize("kind", ["beads", "photons", "one pixel", "hot pixels"])
def test_uneven_lines_on_an_empty_ground(kind):
    rng, (rows, columns) = np.random.default_rng(0), np.indices((200, 200)) - 100
    off, along = abs(np.hypot(rows, columns) - 70), 70 * np.arctan2(rows, columns)
    ring = 100 * np.exp(-(off**2) / 2.88)
    image = {
        "beads": ring * (0.55 + 0.45 * np.sin(along * np.pi / 5)),
        "photons": rng.poisson(ring / 20),
        "one pixel": off < 0.5,
        "hot pixels": np.where(rng.random(off.shape) < 0.005, 4095, ring),
    }[kind]
    cost = fs.ridge_cost(image, 1 if kind == "one pixel" else 3, bright=True)
    assert off[tuple(fs.shortest_path(cost, (100, 30), (100, 170)).points.T)].max() < 2.5


@pytest.mark.parametrize("step", [3, 4, 6])
def test_a_thin_line_between_thick_planes(step):
    image, off, (start, goal) = winding_line((72, 80, 100), 3, 0)
    spacing, thick = (
        (step, 1, 1),
        ndimage.gaussian_filter1d(image - np.linspace(0, 1, 100), step / 2, 0)[::step],
    )
    cost = fs.ridge_cost(thick, 3, bright=True, channel_axis=None, spacing=spacing)
    path = fs.shortest_path(cost, start // spacing, goal // spacing, spacing=spacing)
    assert off[::step][tuple(path.points.T)].max() < step + 1


def test_thick_planes():
    image, off, (start, goal) = winding_line((60, 60, 100), 7, 0.2)
    thick = fs.Image(image[::3], None, (3, 1, 1))
    cost = fs.ridge_cost(thick, 7, bright=True)
    path = fs.shortest_path(cost, start // (3, 1, 1), goal // (3, 1, 1), spacing=thick.spacing)
    assert np.quantile(off[::3][tuple(path.points.T)], 0.95) < 2.5


def test_the_mask_is_a_wall_and_its_rim_no_line():
    image, off, _ = winding_line((200, 400), 5, 0.1)
    mask = np.hypot(*(np.indices(image.shape).T - (100, 200)).T) < 95
    cost = fs.ridge_cost(np.where(mask, image + 50, np.nan), 5, bright=True, mask=mask)
    np.testing.assert_array_equal(np.isinf(cost), ~mask)
    rim = mask & ~ndimage.binary_erosion(mask, iterations=4) & (off > 15)
    assert np.median(cost[rim]) > 30 * np.median(cost[mask & (off == 0)])


def test_dtype_does_not_matter(photo):
    expected = fs.ridge_cost(photo, 5, bright=False)
    for same in (photo / 255, photo * np.uint16(16)):
        np.testing.assert_allclose(fs.ridge_cost(same, 5, bright=False), expected, atol=0.01)


@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (30, 30)])
def test_a_flat_image_has_even_costs(shape):
    assert np.ptp(fs.ridge_cost(np.full(shape, 7), (1, 100), bright=True)) == 0


@pytest.mark.parametrize("width", [0, (1, 2, 3), 1e9, np.nan])
def test_bad_widths(step, width):
    with pytest.raises(ValueError, match="width"):
        fs.ridge_cost(step, width, bright=True)


@pytest.mark.parametrize("width", [12, 20, 30, (10, 30)])
def test_roads_with_and_without_a_glint(public_data, width):
    scene = imagecodecs.imread(public_data / "aerial" / "road_mask_input.tif")
    off = ndimage.distance_transform_edt(
        imagecodecs.imread(public_data / "aerial" / "road_truth.png") == 0
    )
    glinting = scene.copy()
    glinting[300:310, 300:310] = 65535
    fields = [
        fs.distance_field(fs.ridge_cost(s, width, bright=False), (1295, 772))
        for s in (scene, glinting)
    ]
    for goal in ((728, 5), (722, 1295)):
        plain, disturbed = (field.path_to(goal).points for field in fields)
        assert np.mean(off[tuple(plain.T)] <= 10) >= 0.95
        assert np.abs(plain[:, None] - disturbed).max(axis=-1).min(axis=0).max() <= 1

import imagecodecs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import fastseg as fs
from bench import data
from tests.reference import canny as reference
from tests.strategies import generators, maybe_mask, maybe_spacing, shapes

LINE = np.zeros((16, 16), bool)
LINE[:, 7] = True


def assert_matches_reference(image, sigma, low, high, **options):
    found = fs.canny(image, sigma, low=low, high=high, channel_axis=-1, **options)
    sure, possible = (
        reference.canny(image, sigma, low, high, slack=slack, **options) for slack in (1e-3, -1e-3)
    )
    assert not (sure & ~found).any()
    assert not (found & ~possible).any()
    return found


@given(generators, shapes, st.sampled_from([0.6, 1, 1.4, 2, 5.5]), st.integers(1, 5))
def test_matches_the_reference(rng, shape, sigma, channels):
    image = rng.integers(256, size=(*shape, channels), dtype=np.uint8)
    if channels == 4:
        image = np.concatenate([image, image], axis=-1)
    options = {"mask": maybe_mask(rng, shape), "spacing": maybe_spacing(rng, len(shape))}
    unit = sigma ** -(1 + len(shape) / 2)
    assert_matches_reference(image, sigma, 5 * unit, 14 * unit, **options)


@pytest.mark.parametrize("channels", [1, 3])
def test_matches_the_reference_across_tiles(photo, channels):
    wide = np.tile(photo[:70, :, :channels], (1, 11, 1))
    assert assert_matches_reference(wide, 1.4, 1, 9).sum() > 5000
    assert assert_matches_reference(photo[..., :channels], 1.4, 0.5, 15).sum() > 3000


def test_matches_the_reference_across_the_tiles_of_a_volume():
    volume = ndimage.gaussian_filter(np.random.default_rng(0).normal(0, 300, (36, 100, 270)), 2)
    assert assert_matches_reference(volume[..., None], 1, 3, 8).sum() > 5000


@given(generators, shapes, st.sampled_from([1, 3, 5]), st.sampled_from([1, 1e-3, 1e-25, 1e200]))
def test_the_steps_compose_to_it(rng, shape, channels, scale):
    image = rng.integers(256, size=(*shape, channels), dtype=np.uint8) * scale
    image = image.astype(np.uint8) if scale == 1 else image
    options = {
        "mask": maybe_mask(rng, shape),
        "spacing": maybe_spacing(rng, len(shape)),
        "channel_axis": -1,
    }
    thinned = fs.non_max_suppression(fs.gradient(image, 1, **options))
    for asked in (
        {"low": 4 * scale, "high": 15 * scale},
        {},
        {"low": 0.4, "high": 0.8, "use_quantiles": True},
    ):
        low, high = fs.canny_thresholds(image, 1, **asked, **options)
        expected = fs.canny(image, 1, **asked, **options)
        np.testing.assert_array_equal(fs.hysteresis(thinned, low, high), expected)
        np.testing.assert_array_equal(fs.canny(image, 1, low=low, high=high, **options), expected)


def test_quantiles_are_those_of_the_valid_magnitudes(photo):
    mask = photo[..., 0] > 80
    expected = np.quantile(
        fs.gradient(photo, mask=mask).magnitude[mask], [0.7, 0.95], method="lower"
    )
    assert fs.canny_thresholds(photo, low=0.7, high=0.95, use_quantiles=True, mask=mask) == tuple(
        expected
    )
    assert fs.canny_thresholds(photo, high=8) == (4, 8)


@pytest.mark.parametrize("axis", range(3))
def test_a_step_in_a_volume_is_one_sheet(step, axis):
    volume, sheet = (np.moveaxis(np.tile(plane, (9, 1, 1)), 2, axis) for plane in (step, LINE))
    np.testing.assert_array_equal(fs.canny(volume / 255, channel_axis=None), sheet)


@pytest.mark.parametrize("spacing", [(1, 1, 1), (3, 1, 1)])
def test_defaults_find_a_ball_in_noise(spacing):
    shape = np.floor_divide(72, spacing)
    off = np.linalg.norm(np.indices(shape).T * spacing - 36, axis=-1).T - 20
    volume = np.random.default_rng(0).normal(100 + 40 * (off < 0), 10)
    edges = fs.canny(volume, channel_axis=None, spacing=spacing)
    assert not (edges & (abs(off) > 1.5 + spacing[0]))[2:-2, 2:-2, 2:-2].any()
    assert ndimage.binary_dilation(edges, np.ones((3, 3, 3)))[abs(off) < 0.5].all()


@pytest.mark.parametrize(("sigma", "spacing"), [(0, None), (0.2, None), (1.4, (8, 1))])
def test_edges_reach_the_mask_however_narrow_the_filter(photo, sigma, spacing):
    options = {"mask": np.hypot(*(np.indices(photo.shape[:2]) - 140)) < 100, "spacing": spacing}
    slope = fs.gradient(photo, sigma, **options)
    assert not slope.components[:, ~options["mask"]].any()
    expected = fs.hysteresis(fs.non_max_suppression(slope), 2, 5)
    np.testing.assert_array_equal(fs.canny(photo, sigma, low=2, high=5, **options), expected)


@pytest.mark.parametrize("top", range(100, 118, 3))
def test_defaults_find_a_small_mask(photo, top):
    mask = np.zeros(photo.shape[:2], bool)
    mask[top : top + 14, 100:200] = True
    cropped = fs.canny_thresholds(photo[top : top + 14, 100:200])
    assert fs.canny_thresholds(photo, mask=mask) == pytest.approx(cropped, rel=0.35)


@pytest.mark.parametrize("ground", ["jpeg", "faint", "blurred", "clipped", "shaded"])
def test_defaults_find_a_small_object_on_a_quiet_ground(ground):
    off = np.hypot(*(np.indices((512, 512)) - 256)) - 20
    noise, disc = np.random.default_rng(0).normal(size=off.shape), 150 * (off < 0)
    jpeg = imagecodecs.jpeg8_encode(np.rint(50 + disc + 3 * noise).astype(np.uint8), level=75)
    image = {
        "jpeg": imagecodecs.jpeg8_decode(jpeg),
        "faint": np.rint(50 + disc + 0.4 * noise),
        "blurred": disc + ndimage.gaussian_filter(10 * noise, 1),
        "clipped": np.rint(disc + 3 * noise).clip(0),
        "shaded": np.rint(disc + 0.05 * np.arange(512)),
    }[ground]
    edges = fs.canny(image)
    assert edges[abs(off) < 2].sum() > 110
    assert edges[abs(off) > 2].sum() < 300


def test_defaults_keep_the_faint_shapes_of_a_drawing():
    drawing = np.zeros((200, 300), np.uint8)
    drawing[40:160, 30:130], drawing[40:160, 170:270] = 255, 40
    edges = fs.canny(drawing)
    assert edges[:, :150].sum() == edges[:, 150:].sum() > 400
    box = np.pad(np.ones((10, 32, 32)), ((5, 5), (16, 16), (16, 16)))
    assert fs.canny(box, channel_axis=None, spacing=(6, 1, 1))[:, 32, 32].sum() == 2


@pytest.mark.parametrize("function", [fs.canny, fs.gradient, fs.mean_shift_segment, fs.edge_cost])
def test_a_fill_value_is_refused(photo, function):
    image = photo[..., 0].astype(np.float32)
    image[5, 5] = -3.4e38
    with pytest.raises(ValueError, match=r"missing data.*mask="):
        function(image)


def test_hysteresis_follows_a_spiral_from_one_strong_end():
    rows, columns = np.indices((400, 400)) - 199.5
    radius, angle = np.hypot(rows, columns), np.arctan2(rows, columns)
    image = 20 * np.tanh(3 * np.sin(radius / 3 - angle)) * (1 + 9 * np.exp(-radius / 8))
    assert assert_matches_reference(image[..., None], 1.4, 3, 30).sum() > 12_000


@pytest.mark.parametrize(
    "dtype", ["u1", "u2", "i2", "i4", "i8", "u8", "f2", "f4", "f8", ">f4", "?"]
)
def test_a_step_is_one_line_in_any_dtype(step, dtype):
    np.testing.assert_array_equal(fs.canny(step.astype(dtype)), LINE)
    np.testing.assert_array_equal(fs.canny(step.T.astype(dtype)), LINE.T)


@pytest.mark.parametrize("sigma", [0, 1, 2])
@pytest.mark.parametrize("flip", [1, -1])
def test_rounding_does_not_double_a_line(step, sigma, flip):
    np.testing.assert_array_equal(fs.canny(step[:, ::flip] / 255, sigma), LINE)


@pytest.mark.parametrize(
    ("scale", "offset"), [(1e-25, 0), (1e-300, 0), (1e300, 0), (1e-3, 1e9), (np.int64(1), 2**62)]
)
def test_extreme_values_keep_their_edge(step, scale, offset):
    image = step * scale + offset
    np.testing.assert_array_equal(fs.canny(image), LINE)
    assert fs.canny(image, high=50 * scale).any()
    assert not fs.canny(image, high=60 * scale).any()


@pytest.mark.parametrize("value", [0, 0.1, 200, -1e30])
def test_a_constant_image_has_no_edges(value):
    image = np.full((30, 30), value)
    assert not fs.canny(image).any()
    assert not fs.canny(image, mask=np.random.default_rng(0).random((30, 30)) < 0.7).any()


def test_colours_of_equal_grey_have_an_edge(step):
    image = np.where(step[..., None], (255, 0, 0), (0, 75, 0)).astype(np.uint8)
    np.testing.assert_array_equal(fs.canny(image), LINE)


def test_the_outline_of_the_mask_is_no_edge(step):
    image = step + 30.1
    image[5, 12] = np.nan
    with pytest.raises(ValueError, match=r"\(5, 12\).*mask="):
        fs.canny(image)
    np.testing.assert_array_equal(fs.canny(image, mask=np.isfinite(image)), LINE)


def test_defaults_do_not_depend_on_how_the_picture_is_stored(photo):
    grey = photo[..., 1]
    edges = fs.canny(grey)
    assert 0.01 < edges.mean() < 0.12
    opaque = np.dstack([grey, grey, grey, np.full_like(grey, 255)])
    for stored in (grey / 255, grey * np.uint16(16), grey.astype("f4"), opaque[..., :3], opaque):
        assert (fs.canny(stored) != edges).mean() < 1e-4


def test_defaults_find_a_small_object_in_noise_despite_a_hot_pixel():
    disc = np.hypot(*(np.indices((500, 500)) - 300)) < 20
    image = np.random.default_rng(0).normal(100 + 40 * disc, 5)
    image[50, 50] = 60000
    edges = fs.canny(image)
    edges[40:60, 40:60] = False
    rim = ndimage.binary_dilation(disc, iterations=3) & ~ndimage.binary_erosion(disc, iterations=3)
    assert edges[rim].sum() > 110
    assert edges[~rim].sum() < 20


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sigma": 1e9}, "sigma"),
        ({"sigma": np.nan}, "sigma"),
        ({"low": -1}, "low"),
        ({"high": 2, "use_quantiles": True}, "at most 1"),
        ({"use_quantiles": True}, "needs low, high"),
        ({"low": 5, "high": 4}, "above high"),
    ],
)
def test_bad_options(step, options, message):
    with pytest.raises(ValueError, match=message):
        fs.canny(step, **options)


def test_quality_on_bsds(public_data):
    """scikit-image's defaults score 0.405."""
    photographs, people = zip(
        *data.segmented_photographs(public_data, "val", "Boundaries"), strict=True
    )
    assert fs.metrics.boundary_benchmark(map(fs.canny, photographs), people, 1).ods > 0.5

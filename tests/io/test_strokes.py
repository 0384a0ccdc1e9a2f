import numpy as np
import PIL.Image
import pytest
import scipy.ndimage

import fastseg as fs

TRUTH = np.zeros((120, 160), int)
TRUTH[20:28, 10:150] = TRUTH[100:104, 10:40] = 1
TRUTH[70:80, 30:140] = TRUTH[28:70, 100:110] = 2  # It touches the first.


def painted(colors, ground, softness):
    """RGBA, with the second colour laid over the first."""
    rgba = np.tile(np.array(ground, float), (*TRUTH.shape, 1))
    for label, color in enumerate(colors, start=1):
        cover = scipy.ndimage.gaussian_filter((label == TRUTH) * 1.0, softness)[..., None]
        rgba += cover * ((*color, 255) - rgba)
    rgba[..., :3] *= 255 / rgba[..., 3:].clip(1e-9)
    return PIL.Image.fromarray(rgba.round().clip(0, 255).astype(np.uint8))


def assert_follows(seeds):
    assert seeds.max() == 2
    for label in (1, 2):
        assert scipy.ndimage.binary_dilation(label == TRUTH, iterations=2)[seeds == label].all()
        assert np.mean(seeds[label == TRUTH] == label) > 0.75


@pytest.mark.parametrize("softness", [0, 0.6, 2])
@pytest.mark.parametrize("ground", [(0, 0, 0, 0), (0, 0, 0, 255), (255,) * 4, (128, 128, 128, 255)])
@pytest.mark.parametrize("colors", [((255, 0, 0), (0, 0, 255)), ((237, 28, 36), (34, 177, 76))])
@pytest.mark.parametrize("form", ["png", "palette", "jpg"])
def test_coloured_strokes(tmp_path, colors, ground, softness, form):
    picture, path = painted(colors, ground, softness), tmp_path / f"a.{form}"
    if form == "jpg" and ground[3]:
        picture.convert("RGB").save(path, quality=85)
    elif form == "palette" and softness:
        picture.quantize(64).save(path, "PNG")
    elif form == "palette" and ground[0] != 128:  # With a ground that is not index 0.
        picture.quantize(3).remap_palette([2, 1, 0]).save(path, "PNG")
    else:
        picture.save(path, "PNG")
    assert_follows(fs.io.read_seeds(path))


@pytest.mark.parametrize("softness", [0, 1])
def test_white_and_black_on_a_transparent_ground(tmp_path, softness):
    painted([(255,) * 3, (0,) * 3], (0,) * 4, softness).save(tmp_path / "a.png")
    assert_follows(fs.io.read_seeds(tmp_path / "a.png"))


@pytest.mark.parametrize(
    "colors", [((237, 125, 49), (112, 173, 71)), ((255, 59, 48), (255, 149, 0))]
)
def test_near_hues_on_a_transparent_ground(tmp_path, colors):
    painted(colors, (0,) * 4, 0.7).save(tmp_path / "a.png")
    assert_follows(fs.io.read_seeds(tmp_path / "a.png"))


@pytest.mark.parametrize(("ground", "greys"), [(0, (255, 128)), (255, (128, 0))])
def test_soft_greys(tmp_path, ground, greys):
    apart = np.where(np.indices(TRUTH.shape)[0] // 10 == 3, 0, TRUTH)
    apart[28:30] = 0
    grey = scipy.ndimage.gaussian_filter(np.choose(apart, (ground, *greys)) * 1.0, 0.8)
    PIL.Image.fromarray(grey.round().astype(np.uint8)).save(tmp_path / "a.png")
    assert_follows(fs.io.read_seeds(tmp_path / "a.png"))


@pytest.mark.parametrize("values", [(0, 1, 2), (0, 255, 128), (0, 7, 300)])
@pytest.mark.parametrize("suffix", ["png", "tif", "npy"])
def test_numbers_are_kept(tmp_path, values, suffix):
    fs.io.write_labels(tmp_path / f"a.{suffix}", seeds := np.choose(TRUTH, values))
    np.testing.assert_array_equal(fs.io.read_seeds(tmp_path / f"a.{suffix}"), seeds)


@pytest.mark.parametrize("suffix", ["png", "bmp", "tif"])
def test_a_palette_gives_colours_as_an_image_and_indices_as_labels(tmp_path, suffix):
    picture, path = PIL.Image.fromarray(TRUTH.astype(np.uint8)), tmp_path / f"a.{suffix}"
    picture.putpalette([0, 0, 0, 0, 0, 200, 200, 0, 0])
    picture.save(path)
    assert fs.io.read_image(path).pixels[20, 10].tolist() == [0, 0, 200]
    np.testing.assert_array_equal(fs.io.read_labels(path), TRUTH)
    np.testing.assert_array_equal(fs.io.read_seeds(path), TRUTH)


def test_regions_in_colours(tmp_path, photo):
    regions = fs.slic(photo, 60)
    colors = np.random.default_rng(0).integers(1, 256, (61, 3), np.uint8)
    fs.io.write_image(tmp_path / "a.png", colors[regions])
    assert fs.metrics.covering(fs.io.read_labels(tmp_path / "a.png"), regions) == 1


@pytest.mark.parametrize("channels", [slice(3), 0])
def test_strokes_on_the_photograph_are_refused(tmp_path, photo, channels):
    fs.io.write_image(tmp_path / "a.png", fs.draw.pixels(photo[:120, :160], TRUTH)[..., channels])
    with pytest.raises(ValueError, match=r"a\.png.*plain"):
        fs.io.read_seeds(tmp_path / "a.png")


def test_public_scribbles(public_data):
    for path in public_data.glob("grabcut/scribbles/*"):
        with PIL.Image.open(path) as file:
            np.testing.assert_array_equal(fs.io.read_seeds(path), file)

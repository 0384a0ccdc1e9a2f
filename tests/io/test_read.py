import imagecodecs
import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest

import fastseg as fs


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["JPG", "png", "webp"])
def test_orientation_is_applied(tmp_path, photo, orientation, suffix):
    path, exif = tmp_path / f"été 1.{suffix}", PIL.Image.Exif()
    exif[0x0112] = orientation
    PIL.Image.fromarray(photo[:20, :30]).save(path, exif=exif)
    with PIL.Image.open(path) as file:
        np.testing.assert_array_equal(fs.io.read_image(path), PIL.ImageOps.exif_transpose(file))


def test_sixteen_bits_are_kept(tmp_path):
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(np.full((4, 5, 3), 1000, np.uint16)))
    assert (fs.io.read_image(tmp_path / "a.png").pixels == 1000).all()


@pytest.mark.parametrize(
    ("mode", "name"),
    [
        ("CMYK", "a.jpg"),
        ("P", "a.png"),
        ("RGBA", "a.png"),
        ("CMYK", "a.tif"),
        ("P", "a.tif"),
        ("RGBA", "a.TIF"),
        ("P", "a.bmp"),
        ("RGB", "a.webp"),
    ],
)
def test_other_colour_modes_become_rgb(tmp_path, mode, name):
    PIL.Image.new("RGB", (9, 8), (204, 51, 0)).convert(mode).save(tmp_path / name)
    image = fs.io.read_image(tmp_path / name)
    assert (image.pixels.shape, image.channel_axis, image.mask) == ((8, 9, 3), -1, None)
    np.testing.assert_allclose(image.pixels[4, 4], (204, 51, 0), atol=3)


def test_alpha_becomes_the_mask(tmp_path, step):
    PIL.Image.fromarray(np.dstack([step, step])).save(tmp_path / "a.png")
    image = fs.io.read_image(tmp_path / "a.png")
    np.testing.assert_array_equal(image.pixels, step)
    np.testing.assert_array_equal(image.mask, step > 0)
    assert not fs.canny(image).any()


@pytest.mark.parametrize(
    "name", ["a.png", "a.jpg", "a.webp", "a.bmp", "a.tif", "a.npy", "a.nii", "a.nii.gz"]
)
@pytest.mark.parametrize("kept", [0, 6, 40, 5000, -500])
def test_a_truncated_file_is_named(tmp_path, photo, name, kept):
    path = tmp_path / name
    fs.io.write_image(path, photo)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(ValueError, match=name):
        fs.io.read_image(path)


def test_every_kind_of_png(public_data):
    for path in sorted((public_data / "pngsuite").glob("*.png")):
        image = fs.io.read_image(path)
        with PIL.Image.open(path) as file:
            assert image.pixels.shape[:2] == file.size[::-1]
            if image.pixels.dtype == np.uint8:
                expected = np.array(PIL.ImageOps.exif_transpose(file).convert("RGBA"))[..., :3]
                assert (np.atleast_3d(image.pixels) == expected).all(), path.name


def test_every_orientation_of_one_photograph(public_data):
    first, *others = (fs.io.read_image(p).pixels for p in sorted(public_data.glob("exif/*.jpg")))
    assert len(others) == 7
    assert all(np.abs(pixels - first.astype(int)).mean() < 6 for pixels in others)


def test_the_content_decides_the_format(tmp_path, step):
    PIL.Image.fromarray(step).save(tmp_path / "a.jpg", "TIFF")
    np.testing.assert_array_equal(fs.io.read_image(tmp_path / "a.jpg").pixels, step)


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.webp", "a.bmp", "a.tif", "a.npy", "a.nii"])
def test_the_pixel_limit_comes_before_decoding(tmp_path, photo, name):
    fs.io.write_image(tmp_path / name, photo)
    assert fs.io.read_image(tmp_path / name, max_pixels=photo.size // 3).pixels.size == photo.size
    with pytest.raises(ValueError, match=rf"{name}.*max_pixels"):
        fs.io.read_image(tmp_path / name, max_pixels=1000)


def test_pillows_limit_does_not_apply(tmp_path, step, monkeypatch):
    monkeypatch.setattr(PIL.Image, "MAX_IMAGE_PIXELS", 10)
    for name in ("a.png", "a.jpg", "a.bmp"):
        fs.io.write_image(tmp_path / name, step)
        assert len(fs.io.read_image(tmp_path / name).pixels) == 16


def test_a_thumbnail_does_not_hide_a_jpegs_size(tmp_path):
    PIL.Image.new("L", (4, 4)).save(tmp_path / "small.jpg")
    thumbnail = (tmp_path / "small.jpg").read_bytes()
    PIL.Image.new("L", (50, 40)).save(tmp_path / "a.jpg", comment=thumbnail)
    assert fs.io.read_image(tmp_path / "a.jpg", max_pixels=2000).pixels.shape == (40, 50)
    with pytest.raises(ValueError, match="max_pixels"):
        fs.io.read_image(tmp_path / "a.jpg", max_pixels=1999)


def test_axes_of_an_array_file(tmp_path):
    def axis(shape, **options):
        np.save(tmp_path / "a.npy", np.zeros(shape))
        return fs.io.read_image(tmp_path / "a.npy", **options).channel_axis

    assert [axis(shape) for shape in ((9, 9), (9, 9, 3), (6, 16, 16))] == [None, -1, None]
    assert axis((3, 9, 9), channel_axis=0) == 0
    for shape in ((3, 9, 9), (64, 64, 6)):
        with pytest.raises(ValueError, match="channel_axis=None"):
            axis(shape)


def test_pickles_are_not_loaded(tmp_path):
    np.save(tmp_path / "a.npy", np.array([[{}, {}]]))
    with pytest.raises(ValueError, match=r"a\.npy"):
        fs.io.read_image(tmp_path / "a.npy")

import numpy as np
import PIL.Image
import pytest
import tifffile

import fastseg as fs

STACK = np.random.default_rng(0).integers(60000, size=(3, 20, 30), dtype=np.uint16)
GEOTAGS = [
    (33550, 12, 3, (3e-6, 2e-6, 0.0)),
    (33922, 12, 6, (0.0, 0.0, 0.0, -115.2, 36.1, 0.0)),
    (34735, 3, 8, (1, 1, 0, 1, 2048, 0, 1, 4326)),
    (34737, 2, 0, "Gauß-Krüger|".encode()),
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "stack é.TIF"


def by_pillow(path):
    first, *rest = map(PIL.Image.fromarray, STACK)
    first.save(path, save_all=True, append_images=rest, compression="tiff_lzw")


def page_by_page(path):
    for plane in STACK:
        tifffile.imwrite(path, plane, append=True)


def big(path):
    options = {"bigtiff": True, "byteorder": ">", "compression": "zstd", "tile": (16, 16)}
    tifffile.imwrite(path, STACK, photometric="minisblack", **options)


@pytest.mark.parametrize("write", [by_pillow, page_by_page, big])
def test_three_pages_are_a_volume_or_else_truncated(path, write):
    write(path)
    image = fs.io.read_image(path)
    np.testing.assert_array_equal(image.pixels, STACK)
    assert (image.channel_axis, image.spacing) == (None, None)
    whole = path.read_bytes()
    for kept in range(100, len(whole) - 100, 97):
        path.write_bytes(whole[:kept])
        with pytest.raises(ValueError, match="stack é"):
            fs.io.read_image(path)


@pytest.mark.parametrize(
    "options",
    [
        {"imagej": True, "resolution": (4, 2), "metadata": {"spacing": 2.0, "unit": "um"}},
        {
            "ome": True,
            "metadata": {"PhysicalSizeZ": 2000, "PhysicalSizeZUnit": "nm"}
            | {"PhysicalSizeY": 0.5, "PhysicalSizeX": 0.25},
        },
    ],
)
@pytest.mark.parametrize("top", [200, 60000, 70000])
def test_microscope_axes_and_spacing_are_read_and_kept(path, tmp_path, options, top):
    pixels = np.stack([STACK, STACK // 2, STACK // 3], axis=1)
    metadata = {**options["metadata"], "axes": "ZCYX"}
    tifffile.imwrite(path, pixels, photometric="minisblack", **{**options, "metadata": metadata})
    image = fs.io.read_image(path)
    np.testing.assert_array_equal(image.pixels, np.moveaxis(pixels, 1, -1))
    assert (image.spacing, image.is_color) == (pytest.approx((2, 0.5, 0.25)), False)
    fs.io.write_labels(tmp_path / "b.tif", (STACK > 9999) * top, like=image)
    fs.io.write_image(tmp_path / "c.tif", image)
    fs.io.write_image(tmp_path / "d.tif", fs.draw.to_rgb(image), like=image)
    for name in ("b.tif", "c.tif", "d.tif"):
        again = fs.io.read_image(tmp_path / name)
        assert (again.spacing, again.placement.unit) == (pytest.approx(image.spacing), "µm")
        assert again.pixels.shape[:3] == STACK.shape


def test_a_film_of_volumes_is_refused(path):
    tifffile.imwrite(path, np.stack([STACK] * 2), imagej=True, metadata={"axes": "TZYX"})
    with pytest.raises(ValueError, match="TZYX"):
        fs.io.read_image(path)


@pytest.mark.parametrize("fill", ["-9999", "nan", "-3.4028234663852886e+38"])
def test_no_data_is_masked_and_the_georeference_kept(path, tmp_path, fill):
    bands = STACK.astype(np.float32)
    bands[:, :5] = bands[1, 9, 9] = float(fill)
    tags = [*GEOTAGS, (42113, 2, 0, fill)]
    tifffile.imwrite(path, bands, photometric="minisblack", planarconfig="separate", extratags=tags)
    image = fs.io.read_image(path)
    assert (image.pixels.shape, image.spacing) == ((20, 30, 3), (2e-6, 3e-6))
    assert np.count_nonzero(~image.mask) == 151
    fs.io.write_labels(tmp_path / "b.tif", fs.slic(image, 5), like=image)
    with tifffile.TiffFile(tmp_path / "b.tif") as file:
        assert [file.pages[0].tags[tag[0]].value for tag in GEOTAGS] == [
            *(t[3] for t in GEOTAGS[:3]),
            "Gauß-Krüger|",
        ]


def test_a_pure_colour_is_not_no_data(path):
    tifffile.imwrite(path, np.uint8([[(0, 0, 0), (9, 0, 0)]]), extratags=[(42113, 2, 0, "0")])
    assert fs.io.read_image(path).mask.tolist() == [[False, True]]


@pytest.mark.parametrize("photometric", ["minisblack", "miniswhite"])
def test_one_bit(path, step, photometric):
    tifffile.imwrite(path, (step > 0) ^ (photometric == "miniswhite"), photometric=photometric)
    np.testing.assert_array_equal(fs.io.read_image(path).pixels, (step > 0) * 255)


def test_a_pyramid_in_jpeg_gives_its_base(path, photo):
    with tifffile.TiffWriter(path) as file:
        file.write(photo, compression="jpeg", tile=(64, 64), subifds=1)
        file.write(photo[::2, ::2], compression="jpeg", subfiletype=1)
    assert np.abs(fs.io.read_image(path).pixels - photo.astype(int)).mean() < 4


def test_a_mask_behind_the_overviews(path):
    with tifffile.TiffWriter(path) as file:
        file.write(STACK[0], metadata=None)
        file.write(STACK[0, ::2, ::2], subfiletype=1, metadata=None)
        file.write(STACK[1] > 9999, subfiletype=4, photometric="mask", metadata=None)
    np.testing.assert_array_equal(fs.io.read_image(path).mask, STACK[1] > 9999)


def test_channel_axis_overrules_the_tags(path):
    for channels, options in ((4, {"photometric": "rgb"}), (5, {})):
        tifffile.imwrite(path, bands := np.ones((48, 50, channels), np.uint8), **options)
        np.testing.assert_array_equal(fs.io.read_image(path, channel_axis=-1).pixels, bands)
    with pytest.raises(ValueError, match="channel_axis"):
        fs.io.read_image(path)


def test_luma_and_chroma_become_rgb(path, photo):
    PIL.Image.fromarray(photo).convert("YCbCr").save(path)
    np.testing.assert_allclose(fs.io.read_image(path).pixels, photo.astype(int), atol=4)

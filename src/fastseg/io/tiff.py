"""TIFF, with the axes and spacing of OME and ImageJ, and the georeference of GeoTIFF."""

import math
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import PIL.Image
import tifffile
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from fastseg._arrays import Array, Mask
from fastseg.io.decoded import Decoded, ImageFile, Placement, SizeCheck, usable_spacing

_ORIENTATION, _NO_DATA = 274, 42113
_JPEG = (6, 7, 33003, 33005, 34712)  # These decoders give RGB.
_PIXEL_SCALE, _TRANSFORMATION = 33550, 34264
_GEOTAGS = (_PIXEL_SCALE, 33922, _TRANSFORMATION, 34735, 34736, 34737, 50844)
_MICRON = "\N{MICRO SIGN}m"
_UNIT_NAMES = {"um": _MICRON, "micron": _MICRON, "microns": _MICRON, "\\u00B5m": _MICRON}
_METRES = {"pm": 1e-12, "Å": 1e-10, "nm": 1e-9, _MICRON: 1e-6, "mm": 1e-3, "cm": 1e-2, "m": 1.0}


def _in_one_unit(sizes: list[tuple[float, Any]]) -> tuple[list[float], str | None]:
    """That of the last, the columns."""
    units = [_UNIT_NAMES.get(unit, unit) for _, unit in sizes]
    last = _METRES.get(units[-1], 1.0)
    pairs = zip(sizes, units, strict=True)
    return [size * _METRES.get(unit, last) / last for (size, _), unit in pairs], units[-1]


def _steps(file: tifffile.TiffFile, page: Any, axes: str) -> tuple[list[float], str | None]:
    """Along as many of Z, Y and X as the file gives; and their unit."""
    if transformation := page.tags.valueof(_TRANSFORMATION):
        return np.hypot(*np.reshape(transformation, (4, 4))[:2, 1::-1]).tolist(), None
    if scale := page.tags.valueof(_PIXEL_SCALE):
        return [abs(scale[1]), abs(scale[0])], None
    names = "ZYX" if "Z" in axes else "YX"
    if file.ome_metadata:
        images = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]
        tags = (images[0] if isinstance(images, list) else images)["Pixels"]
        keys = [key for name in names if (key := f"PhysicalSize{name}") in tags]
        sizes = [(float(tags[key]), tags.get(f"{key}Unit", _MICRON)) for key in keys]
        return _in_one_unit(sizes) if len(sizes) > 1 else ([], None)
    if notes := file.imagej_metadata:
        across, down = (1 / (count or math.nan) for count in page.get_resolution())
        steps, unit = (
            {"Z": abs(notes.get("spacing", 1.0)), "Y": down, "X": across},
            notes.get("unit"),
        )
        return _in_one_unit([(steps[n], notes.get(f"{n.lower()}unit", unit)) for n in names])
    return [], None


def _as_written(value: Any) -> Any:
    return value.encode() if isinstance(value, str) else value


def _has_data(pixels: Array, no_data: str) -> Mask:
    """Black and white are also values that one band of a true colour may have."""
    with np.errstate(over="ignore"):
        differs = pixels != (value := float(no_data))
    return np.asarray(differs.any(axis=-1) if value in (0, 255) else differs.all(axis=-1))


def _read_pixels(file: tifffile.TiffFile, check_size: SizeCheck) -> tuple[Array, str]:
    """(*shape, channels), and the file's axes."""
    parts: list[Any] = list(file.series)
    first = parts[0]
    if "Z" in first.axes or file.is_ome or any(part.shape != first.shape for part in parts):
        parts = parts[:1]  # Else they are pages that were written one at a time.
    parts = [part for part in parts if not part.keyframe.is_mask]
    sized = zip("I" + first.axes, (len(parts), *first.shape), strict=True)
    axes, shape = zip(
        *((axis, size) for axis, size in sized if size > 1 or axis in "YX"), strict=True
    )
    order = sorted(range(len(axes)), key=lambda i: axes[i] in "CS")
    spatial = tuple(shape[i] for i in order if axes[i] not in "CS")
    if len(spatial) > 3:
        raise ValueError(
            f"its axes {''.join(axes)} of sizes {shape} are more than a volume's. Save each time "
            "point as a file"
        )
    check_size(spatial, first.dtype.itemsize * math.prod(shape) // math.prod(spatial))
    arrays = [part.asarray(maxworkers=1) for part in parts]
    pixels = np.stack(arrays) if len(arrays) > 1 else arrays[0]
    return pixels.reshape(shape).transpose(order).reshape(*spatial, -1), "".join(axes)


def _require_whole(file: tifffile.TiffFile) -> None:
    """tifffile logs a broken chain of pages, and goes on with those that it has."""
    handle, layout = file.filehandle, file.tiff
    handle.seek(file.pages.next_page_offset or handle.size)
    if handle.read(layout.offsetsize) != bytes(layout.offsetsize):
        raise ValueError("it is truncated")


def decode(path: Path, check_size: SizeCheck) -> Decoded:
    with tifffile.TiffFile(path) as file:
        _require_whole(file)
        pixels, axes = _read_pixels(file, check_size)
        page: Any = file.series[0].keyframe
        steps, unit = _steps(file, page, axes)
        tags = (page.tags.get(code) for code in _GEOTAGS)
        geotags = tuple(
            (t.code, int(t.dtype), t.count, _as_written(t.value), True) for t in tags if t
        )
        alpha, valid, palette = None, None, None
        if {EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA} & set(page.extrasamples[-1:]):
            pixels, alpha = pixels[..., :-1], pixels[..., -1]
        if no_data := page.tags.valueof(_NO_DATA):
            valid = _has_data(pixels, no_data)
        for other in file.pages if pixels.ndim == 3 else ():
            if other.aspage().is_mask and other.shape == pixels.shape[:-1]:
                valid = other.asarray() > 0
        if page.photometric == PHOTOMETRIC.PALETTE and pixels.shape[-1] == 1:
            palette = (page.colormap.T >> 8 * (page.colormap.max() > 255)).astype(np.uint8)
        orientation = page.tags.valueof(_ORIENTATION)

    if pixels.dtype == bool:
        pixels = pixels.astype(np.uint8) if palette is not None else pixels * np.uint8(255)
    if page.photometric == PHOTOMETRIC.MINISWHITE and pixels.dtype.kind == "u":
        pixels = (2**page.bitspersample - 1 if page.bitspersample > 1 else 255) - pixels
    elif page.photometric == PHOTOMETRIC.SEPARATED and pixels.shape[-1] == 4:
        white = np.iinfo(pixels.dtype).max
        pixels = np.rint(~pixels[..., :3] * (~pixels[..., 3:] / np.float32(white))).astype(
            pixels.dtype
        )
    elif page.photometric == PHOTOMETRIC.YCBCR and page.compression not in _JPEG:
        picture = PIL.Image.frombytes("YCbCr", pixels.shape[1::-1], pixels.tobytes())
        pixels = np.array(picture.convert("RGB"))
    elif page.photometric == PHOTOMETRIC.CIELAB and pixels.dtype.kind == "u":
        pixels[..., 1:] += np.iinfo(pixels.dtype).max // 2 + 1  # a and b are signed.
    has_channels, ndim = pixels.shape[-1] > 1, pixels.ndim - 1
    return Decoded(
        pixels if has_channels else pixels[..., 0],
        None if axes == "QYX" and 8 * pixels.shape[2] <= min(pixels.shape[:2]) else has_channels,
        alpha,
        valid,
        palette,
        usable_spacing([min(steps)] * (ndim - len(steps)) + steps) if steps else None,
        page.photometric not in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.CIELAB),
        Placement(unit, geotags),
    ).upright(None if geotags else orientation)


def encode(file: BinaryIO, image: ImageFile, *, as_ome: bool) -> None:
    """As GeoTIFF if there is a georeference. Else a spacing is kept as ImageJ's, or as OME's."""
    pixels, placement, spacing = image.pixels, image.placement, image.spacing
    channels = 1 if image.channel_axis is None else pixels.shape[-1]
    is_rgb = image.is_color and channels in (3, 4)
    axes = "ZYX"[-pixels.ndim + (image.channel_axis is not None) :]
    if channels == 1:
        pixels = pixels.reshape(pixels.shape[: len(axes)])
    options: dict[str, Any] = {"metadata": {"axes": axes + "S" * (channels > 1)}, "ome": as_ome}
    if spacing is not None and not placement.geotags:
        options["resolution"] = 1 / spacing[-1], 1 / spacing[-2]
        unit = placement.unit
        if not as_ome and pixels.dtype.char in ("B" if is_rgb else "BHf" * (channels == 1)):
            options["imagej"] = True
            options["metadata"]["unit"] = "um" if unit == _MICRON else unit or "pixel"
            options["metadata"]["spacing"] = spacing[0]
        else:
            options["ome"] = True
            for axis, step in zip(axes, spacing, strict=True):
                options["metadata"][f"PhysicalSize{axis}"] = step
                options["metadata"][f"PhysicalSize{axis}Unit"] = (
                    unit if unit in _METRES else "pixel"
                )
    tifffile.imwrite(
        file,
        pixels,
        photometric="rgb" if is_rgb else "minisblack",
        planarconfig="contig" if channels > 1 else None,
        compression="zlib",
        compressionargs={"level": 1},
        bigtiff=pixels.nbytes > 2**32 - 2**25,
        extratags=placement.geotags,
        **options,
    )

"""Reading an image file. The libraries decode; this only maps their answer."""

from __future__ import annotations

import os
from collections.abc import Callable
from io import BytesIO
from pathlib import Path

import imagecodecs
import numpy as np
import PIL.Image
from PIL.ExifTags import Base

from fastseg._arrays import Array
from fastseg._image import Image

# What each EXIF orientation asks of the stored pixels.
_UPRIGHT: dict[int, Callable[[Array], Array]] = {
    2: lambda pixels: pixels[:, ::-1],
    3: lambda pixels: pixels[::-1, ::-1],
    4: lambda pixels: pixels[::-1],
    5: lambda pixels: pixels.swapaxes(0, 1),
    6: lambda pixels: np.rot90(pixels, -1),
    7: lambda pixels: pixels[::-1, ::-1].swapaxes(0, 1),
    8: np.rot90,
}


def _decode(data: bytes) -> Array:
    with PIL.Image.open(BytesIO(data), formats=("JPEG", "PNG")) as file:
        if file.format == "PNG":
            pixels = np.asarray(imagecodecs.png_decode(data))  # Pillow narrows 16-bit colour.
        else:
            pixels = np.array(file if file.mode in ("L", "RGB") else file.convert("RGB"))
        turn = _UPRIGHT.get(file.getexif().get(Base.Orientation, 1))
    return turn(pixels) if turn else pixels


def read_image(path: str | os.PathLike[str]) -> Image:
    """Read a JPEG or PNG file as an :class:`~fastseg.Image`, which any function takes.

    The bit depth is kept and the EXIF orientation applied. Palettes and CMYK become RGB. Fully
    transparent pixels are left out by the mask.

    Raises
    ------
    OSError
        If the file cannot be opened.
    ValueError
        If it is not a whole JPEG or PNG image, or is above Pillow's limit on pixels.
    """
    data = Path(path).read_bytes()
    try:
        pixels = _decode(data)
    except PIL.UnidentifiedImageError:
        raise ValueError(f"{os.fspath(path)!r} is not a JPEG or PNG image") from None
    except (OSError, imagecodecs.PngError, PIL.Image.DecompressionBombError) as error:
        raise ValueError(f"cannot decode {os.fspath(path)!r}: {error}") from error
    mask = None
    if pixels.ndim == 3 and pixels.shape[-1] in (2, 4):
        visible = pixels[..., -1] > 0
        mask = None if visible.all() else visible
        pixels = pixels[..., 0] if pixels.shape[-1] == 2 else pixels[..., :3]
    return Image(np.ascontiguousarray(pixels), -1 if pixels.ndim == 3 else None, mask=mask)

"""JPEG, PNG, WebP and BMP."""

from __future__ import annotations

import importlib
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import imagecodecs
import numpy as np
import PIL.Image

from fastseg._arrays import Array
from fastseg.io.decoded import Decoded, SizeCheck

_ORIENTATION = 0x0112
# By the start of a file. Opening through the plugin leaves out Pillow's own, global, pixel limit.
PLUGINS = {b"\xff\xd8\xff": "Jpeg", b"\x89PNG": "Png", b"RIFF": "WebP", b"BM": "Bmp"}
_FORMATS = {".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP", ".bmp": "BMP"}


def _with_palette(file: PIL.Image.Image) -> Decoded:
    indices = np.array(file)
    file.apply_transparency()
    palette, colors = (
        np.zeros((256, 4), np.uint8),
        np.reshape(file.getpalette("RGBA") or [], (-1, 4)),
    )
    palette[: len(colors)] = colors
    alpha = palette[:, 3].take(indices) if file.has_transparency_data else None
    return Decoded(indices, False, alpha, palette=palette[:, :3])


def _without_alpha(pixels: Array) -> Decoded:
    if pixels.ndim == 2 or pixels.shape[-1] == 3:
        return Decoded(pixels, pixels.ndim == 3)
    is_grey = pixels.shape[-1] == 2
    return Decoded(pixels[..., 0] if is_grey else pixels[..., :3], not is_grey, pixels[..., -1])


def decode(path: Path, check_size: SizeCheck) -> Decoded:
    data = path.read_bytes()
    name = next(name for start, name in PLUGINS.items() if data.startswith(start))
    opener = getattr(importlib.import_module(f"PIL.{name}ImagePlugin"), f"{name}ImageFile")
    with opener(BytesIO(data)) as file:
        check_size(file.size, 2 * len(file.getbands()))
        if file.mode == "P":
            decoded = _with_palette(file)
        elif name == "Png":  # Pillow narrows 16-bit colour.
            decoded = _without_alpha(np.asarray(imagecodecs.png_decode(data)))
        else:
            mode = {"1": "L", "CMYK": "RGB"}.get(file.mode)
            decoded = _without_alpha(np.array(file.convert(mode) if mode else file))
        # A PNG's own method decodes the pixels again, to look for a tag behind them.
        exif = file.getexif() if name != "Png" or b"eXIf" in data else PIL.Image.Image.getexif(file)
    return decoded.upright(exif.get(_ORIENTATION))


def encode(file: BinaryIO, suffix: str, pixels: Array, has_channels: bool) -> None:
    channels = pixels.shape[-1] if has_channels else 1
    depths = (bool, np.uint8, np.uint16) if suffix == ".png" else (bool, np.uint8)
    layouts = (1, 3, 4) if suffix in (".png", ".webp") else (1, 3)
    if pixels.ndim - has_channels != 2 or pixels.dtype not in depths or channels not in layouts:
        raise ValueError(
            f"{suffix} cannot hold {pixels.dtype} of shape {pixels.shape}; use .tif or .npy"
        )
    pixels = pixels.reshape(pixels.shape[:2]) if channels == 1 else pixels
    if suffix != ".png":
        PIL.Image.fromarray(pixels).save(file, _FORMATS[suffix], quality=95, lossless=True)
    elif pixels.dtype == bool:
        PIL.Image.fromarray(pixels).save(file, "PNG", compress_level=1)
    else:
        file.write(imagecodecs.png_encode(np.ascontiguousarray(pixels), level=1))

"""JPEG, PNG, WebP and BMP."""

import importlib
import re
import struct
import zlib
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import imagecodecs
import numpy as np
import PIL.Image

from fastseg._arrays import Array
from fastseg.io.decoded import Decoded, SizeCheck

_ORIENTATION, _JPEG_END = 0x0112, b"\xff\xd9"
# A JPEG marker that has a length. The group holds those that start a frame.
_JPEG_SEGMENT = re.compile(rb"\xff(?:([\xc0-\xc3\xc5-\xc7\xc9-\xcb\xcd-\xcf])|[\xc4\xcc\xda-\xfe])")
# By the start of a file. PIL.Image.open would apply Pillow's own, global, pixel limit.
PLUGINS = {b"\xff\xd8\xff": "Jpeg", b"\x89PNG": "Png", b"RIFF": "WebP", b"BM": "Bmp"}
_FORMATS = {".jpg": "JPEG", ".jpeg": "JPEG", ".jfif": "JPEG", ".webp": "WEBP", ".bmp": "BMP"}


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


def _as_one_pixel(jpeg: bytes) -> tuple[bytes, tuple[int, int]]:
    """Return the file with a size of 1 x 1 in its header, and its true width and height.

    From 13.1 on, Pillow applies its limit even to reading a JPEG's tags.
    """
    at = 0
    while segment := _JPEG_SEGMENT.search(jpeg, at):
        at = segment.end()
        if segment[1] and at + 7 <= len(jpeg):
            height, width = struct.unpack_from(">HH", jpeg, at + 3)
            return jpeg[: at + 3] + struct.pack(">HH", 1, 1) + jpeg[at + 7 :], (width, height)
        at += int.from_bytes(jpeg[at : at + 2], "big")
    raise ValueError("the JPEG file has no picture, and may be truncated")


def decode(path: Path, check_size: SizeCheck) -> Decoded:
    data = path.read_bytes()
    name = next(name for start, name in PLUGINS.items() if data.startswith(start))
    opener = getattr(importlib.import_module(f"PIL.{name}ImagePlugin"), f"{name}ImageFile")
    header, size = _as_one_pixel(data) if name == "Jpeg" else (data, None)
    with opener(stream := BytesIO(header)) as file:
        check_size(size or file.size, 2 * len(file.getbands()))
        if file.mode == "P":
            decoded = _with_palette(file)
        elif name == "Png":  # Pillow narrows 16-bit colour.
            decoded = _without_alpha(np.asarray(imagecodecs.png_decode(data)))
        elif name == "Jpeg" and file.mode != "CMYK" and _JPEG_END in data[stream.tell() :]:
            # Three times as fast as Pillow, but it would fill a truncated file with grey.
            decoded = _without_alpha(np.asarray(imagecodecs.jpeg8_decode(data)))
        else:
            mode = {"1": "L", "CMYK": "RGB"}.get(file.mode)
            whole = opener(BytesIO(data)) if size else file
            decoded = _without_alpha(np.array(whole.convert(mode) if mode else whole))
        decoded = decoded._replace(is_lossy=name in ("Jpeg", "WebP"))
        # Pillow decodes a PNG again to look for the tags.
        has_tags = name != "Png" or b"eXIf" in data or "Raw profile type exif" in file.info
        return decoded.upright(file.getexif().get(_ORIENTATION) if has_tags else None)


def _write_one_bit_png(file: BinaryIO, pixels: Array) -> None:
    """The libraries take five times as long, which is more than finding the edges does."""
    rows = np.zeros((len(pixels), 1 + (pixels.shape[1] + 7) // 8), np.uint8)  # 0: not filtered.
    rows[:, 1:] = np.packbits(pixels, axis=1)
    header = struct.pack(">IIB4x", *pixels.shape[::-1], 1)
    file.write(b"\x89PNG\r\n\x1a\n")
    for chunk in (
        b"IHDR" + header,
        b"IDAT" + imagecodecs.deflate_encode(rows.tobytes(), level=1),
        b"IEND",
    ):
        file.write(struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)))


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
        _write_one_bit_png(file, pixels)
    else:
        file.write(imagecodecs.png_encode(np.ascontiguousarray(pixels), level=1))

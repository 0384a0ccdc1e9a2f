"""Reading images, labels and seeds."""

import functools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastseg._arguments import integer, number
from fastseg._arrays import Array, Mask, as_array, both
from fastseg._inputs import ChannelAxis, as_image, as_labels
from fastseg._threads import IMPORTING
from fastseg.io import pictures
from fastseg.io.decoded import MAX_PIXELS, Decoded, ImageFile, SizeCheck, check_size
from fastseg.io.formats import NIFTI, is_zarr, split_name

type FilePath = str | os.PathLike[str]

_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def _loaded(stored: Array, check: SizeCheck) -> Array:
    check(stored.shape[: -1 if stored.shape[-1] <= 4 else None], stored.itemsize)
    return np.array(stored)


@contextmanager
def _decoded(
    path: FilePath, max_pixels: float, *, lazily: bool = False, chunk_values: int | None = None
) -> Iterator[Decoded]:
    """Any fault of the content, here or in the block, becomes a ValueError that names the file."""
    check = functools.partial(check_size, number("max_pixels", max_pixels))
    start = b""
    if not (is_store := is_zarr(path := Path(path))):
        with path.open("rb") as file:
            start = file.read(8)
    try:
        if is_store:
            with IMPORTING:
                from fastseg.io import zarr

            stored = zarr.decode(path, chunk_values)
            yield stored if lazily else stored._replace(pixels=_loaded(stored.pixels, check))
        elif start.startswith(tuple(pictures.PLUGINS)):
            yield pictures.decode(path, check)
        elif start.startswith(_TIFF_STARTS):
            with IMPORTING:
                from fastseg.io import tiff

            yield tiff.decode(path, check)
        elif start.startswith(np.lib.format.MAGIC_PREFIX):
            yield Decoded(_loaded(np.load(path, mmap_mode="r"), check), None)
        elif split_name(path)[1] in NIFTI:
            with IMPORTING:
                from fastseg.io import nifti

            yield nifti.decode(path, check)
        else:
            raise ValueError("it is not a JPEG, PNG, WebP, BMP, TIFF, .npy, NIfTI or Zarr file")
    except ImportError, MemoryError:
        raise
    except Exception as error:  # Each decoder has errors of its own.
        raise ValueError(f"cannot read {str(path)!r}: {error}") from error


def _finite(pixels: Array, channel_axis: int | None) -> Any:
    if pixels.dtype.kind != "f":
        return None
    return (
        np.isfinite(pixels) if channel_axis is None else np.isfinite(pixels).all(axis=channel_axis)
    )


def _channel_axis(decoded: Decoded, given: ChannelAxis) -> int | None:
    if given is not None and given != "auto":
        integer(
            "channel_axis", given, minimum=-decoded.pixels.ndim, maximum=decoded.pixels.ndim - 1
        )
    if decoded.has_channels is not None:
        return -1 if decoded.has_channels or decoded.palette is not None else None
    if given != "auto":
        return given
    shape = decoded.pixels.shape
    if len(shape) < 3 or shape[-1] in (1, 3, 4):
        return -1 if len(shape) > 2 else None
    if len(shape) > 3 or shape[0] in (3, 4) or 8 * shape[2] <= min(*shape[:2], 256):
        raise ValueError(
            f"its shape {shape} leaves its axes open. Pass channel_axis=None if it is a volume, or "
            "name the axis of its channels, as in channel_axis=0"
        )
    return None


def _visible(decoded: Decoded) -> Mask | None:
    return both(decoded.valid, None if decoded.alpha is None else decoded.alpha > 0)


def read_image(
    path: FilePath, *, channel_axis: ChannelAxis = "auto", max_pixels: float = MAX_PIXELS
) -> ImageFile:
    """Read a JPEG, PNG, WebP, BMP, TIFF, .npy, NIfTI or Zarr file, ready for any function.

    The bit depth is kept and the EXIF orientation applied. Palettes and CMYK become RGB. Pixels
    that are fully transparent, marked as no-data or not finite are left out by the mask.

    Parameters
    ----------
    path : str or path
    channel_axis : int, None or "auto"
        For a .npy file or a stack of pages, which may hold channels. With it, a fourth band that
        the file calls alpha is data.
    max_pixels : int
        A larger image is refused before it is decoded.

    Raises
    ------
    OSError
        If the file cannot be opened.
    ValueError
        If it is not a whole image. The message names the file.
    """
    with _decoded(path, max_pixels) as decoded:
        if isinstance(channel_axis, int) and decoded.has_channels and decoded.alpha is not None:
            bands = np.concatenate([decoded.pixels, decoded.alpha[..., None]], axis=-1)
            decoded = decoded._replace(pixels=bands, alpha=None)
        elif isinstance(channel_axis, int) and decoded.pixels.ndim > 2 and not decoded.has_channels:
            decoded = Decoded(decoded.pixels, None)
        pixels = decoded.pixels if decoded.palette is None else decoded.palette[decoded.pixels]
        channel_axis = _channel_axis(decoded, channel_axis)
        as_image(pixels, channel_axis, None, None, "it")
    mask = both(_visible(decoded), _finite(pixels, channel_axis))
    return ImageFile(
        np.ascontiguousarray(pixels),
        channel_axis,
        decoded.spacing,
        None if mask is None or mask.all() else np.ascontiguousarray(mask),
        decoded.is_color,
        decoded.placement,
    )


def open_zarr(
    path: FilePath, *, channel_axis: ChannelAxis = "auto", chunk_values: int | None = None
) -> ImageFile:
    """Open a Zarr array, or an OME-Zarr image's finest level, for ``fs.distributed``.

    As :func:`read_image`, but the pixels and any mask are Dask arrays, and there is no limit.
    Stored chunks are joined up to ``chunk_values``, by default 2**25.
    """
    if chunk_values is not None:
        integer("chunk_values", chunk_values, minimum=1)
    if not is_zarr(Path(path)):
        raise ValueError(f"{os.fspath(path)!r} is not a Zarr store")
    with _decoded(path, MAX_PIXELS, lazily=True, chunk_values=chunk_values) as decoded:
        pixels, axis = decoded.pixels, _channel_axis(decoded, channel_axis)
    mask = _finite(pixels, axis)
    return ImageFile(pixels, axis, decoded.spacing, mask, decoded.is_color, decoded.placement)


def _as_numbers(decoded: Decoded, values: Array, no_data: int = 0) -> NDArray[np.int32]:
    values, visible = as_array("it", values), _visible(decoded)
    values = values if visible is None else np.where(visible, values, 0)
    labels = as_labels("its labels", values, values.shape, missing=0)
    return labels if decoded.valid is None else np.where(decoded.valid, labels, np.int32(no_data))


def read_labels(path: FilePath, *, max_pixels: float = MAX_PIXELS) -> NDArray[np.int32]:
    """Read a map of labels: grey values or palette indices as they are.

    Transparent pixels are 0, and no-data is -1. The colours of an RGB file are numbered as by
    :func:`read_seeds`, which also raises alike.
    """
    with IMPORTING:
        from fastseg.io import strokes

    with _decoded(path, max_pixels) as decoded:
        if (values := strokes.single_channel(decoded)) is not None:
            return _as_numbers(decoded, values, no_data=-1)
        return strokes.number_colors(decoded, are_strokes=False)


def read_seeds(path: FilePath, *, max_pixels: float = MAX_PIXELS) -> NDArray[np.int32]:
    """Read strokes for :func:`~fastseg.graph_cut` or :func:`~fastseg.grabcut`, with 0 for unknown.

    Grey values or palette indices on a ground of 0 are kept. Otherwise the ground is what is
    transparent, or else the commonest colour, and the strokes' colours are numbered from 1 in the
    order red, yellow, green, blue, magenta, and then from white to black. The faint half of a soft
    brush's edge is left unknown.

    Raises
    ------
    OSError
        If the file cannot be opened.
    ValueError
        If it is not a whole image, or has no plain ground, as when strokes lie on a photograph.
    """
    with IMPORTING:
        from fastseg.io import strokes

    with _decoded(path, max_pixels) as decoded:
        values = strokes.single_channel(decoded)
        if values is not None and strokes.holds_numbers(decoded, values):
            return _as_numbers(decoded, values)
        return strokes.number_colors(decoded, are_strokes=True)

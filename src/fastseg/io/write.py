"""Writing images and labels."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from fastseg._arrays import as_array, viewed
from fastseg._image import Image
from fastseg._inputs import ChannelAxis, ImageLike, as_image, as_labels
from fastseg._threads import IMPORTING
from fastseg.io import formats, pictures
from fastseg.io.decoded import ImageFile, Placement
from fastseg.io.read import FilePath


def require_free(path: FilePath) -> None:
    if os.path.lexists(path):
        raise FileExistsError(errno.EEXIST, "it exists, and overwrite is off", os.fspath(path))


def _layout(image: Any) -> Any:
    """Without its pixels, which may be lazy."""
    if not isinstance(image, Image):
        return np.broadcast_to(0, np.shape(image))
    return replace(image, pixels=_layout(image.pixels), mask=None)


def _draft(path: FilePath) -> Path:
    return Path(path).with_name(f".{os.urandom(8).hex()}.part")


def _write_zarr(
    path: FilePath, pixels: Any, source: Any, has_channels: bool, overwrite: bool
) -> None:
    with IMPORTING:
        from fastseg.io import zarr

    if not overwrite:
        require_free(path)
    spacing, unit = getattr(source, "spacing", None), getattr(source, "placement", Placement()).unit
    notes = {"has_channels": has_channels, "spacing": spacing and list(spacing), "unit": unit}
    notes["is_color"] = getattr(source, "is_color", True)
    zarr.write(Path(path), _draft(path), pixels, notes)


@contextmanager
def new_file(path: FilePath, *, overwrite: bool) -> Iterator[BinaryIO]:
    """A file that takes its name only when it is whole."""
    draft = _draft(path)
    try:
        with draft.open("xb") as file:
            yield file
        if not overwrite:
            require_free(path)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def _suffix(path: FilePath, allowed: tuple[str, ...]) -> str:
    if (suffix := formats.split_name(Path(path))[1]) not in allowed:
        raise ValueError(f"{os.fspath(path)!r} must end in one of {', '.join(allowed)}")
    return suffix


def write_image(
    path: FilePath,
    image: ImageLike,
    *,
    like: Image | None = None,
    channel_axis: ChannelAxis = "auto",
    overwrite: bool = False,
) -> None:
    """Write an image in the format that its name ends in. Booleans become black and white.

    Values are never narrowed: a format that cannot hold them is a ``ValueError``. Only JPEG is
    lossy. The file appears whole or not at all. A mask is not stored. A Dask array goes to
    Zarr chunk by chunk.

    Parameters
    ----------
    path : str or path
    image : array or Image
    like : Image, optional
        One of the same spatial shape, whose spacing and georeference or affine are kept in TIFF
        and NIfTI. By default the image's own.
    channel_axis
        See docs/conventions.md. With ``like``, an axis beyond its spatial ones holds the channels.
    overwrite : bool
        Without it, an existing file is a ``FileExistsError``.
    """
    suffix = _suffix(path, formats.IMAGES)
    frame = None if like is None else as_image(_layout(like), "auto", None, None, "like")
    if frame and channel_axis == "auto" and not isinstance(image, Image):
        channel_axis = None if np.ndim(viewed(image)) == len(frame.shape) else -1
    given: Any = image.pixels if isinstance(image, Image) else image
    is_streamed = suffix == ".zarr" and hasattr(given, "dask")
    checked = as_image(_layout(image) if is_streamed else image, channel_axis, None, None)
    if frame and frame.shape != checked.shape:
        raise ValueError(f"like has the spatial shape {frame.shape}, not {checked.shape}")
    source, has_channels = image if like is None else like, checked.has_channel_axis
    pixels = checked.pixels if has_channels else checked.pixels[..., 0]
    stored = ImageFile(
        pixels,
        -1 if has_channels else None,
        None if getattr(source, "spacing", None) is None else (frame or checked).spacing,
        is_color=checked.is_color,
        placement=getattr(source, "placement", Placement()),
    )
    if suffix == ".zarr":
        if is_streamed:
            pixels = np.moveaxis(given, checked.channel_axis, -1) if has_channels else given
        _write_zarr(path, pixels, stored, has_channels, overwrite)
        return
    if pixels.dtype == bool and suffix not in (".png", ".npy"):
        stored = replace(stored, pixels=pixels * np.uint8(255))
    with new_file(path, overwrite=overwrite) as file:
        if suffix in formats.PICTURES:
            pictures.encode(file, suffix, stored.pixels, has_channels)
        elif suffix in formats.TIFF:
            with IMPORTING:
                from fastseg.io import tiff

            tiff.encode(file, stored, as_ome=Path(path).stem.lower().endswith(".ome"))
        elif suffix in formats.NIFTI:
            with IMPORTING:
                from fastseg.io import nifti

            nifti.encode(file, suffix, stored)
        else:
            np.save(file, pixels)


def write_labels(
    path: FilePath, labels: ArrayLike, *, like: Image | None = None, overwrite: bool = False
) -> None:
    """Write labels as PNG, TIFF, .npy, NIfTI or Zarr, in the narrowest integers that hold all.

    PNG holds a 2-D map of 0 to 65,535, and refuses any other. A Dask array goes to Zarr chunk by
    chunk, in its own dtype. The options are those of :func:`write_image`.
    """
    if (suffix := _suffix(path, formats.LABELS)) == ".zarr" and hasattr(labels, "dask"):
        write_image(path, labels, like=like, channel_axis=None, overwrite=overwrite)
        return
    given = as_array("labels", labels)
    values = as_labels("labels", labels, given.shape, missing=0)
    low, high = int(values.min()), int(values.max())
    if (is_wide := low < 0 or high > 65535) and suffix == ".png":
        raise ValueError(f".png cannot hold labels from {low} to {high}; use .tif or .npy")
    narrow = values if is_wide else values.astype(np.min_scalar_type(high))
    write_image(path, narrow, like=like, channel_axis=None, overwrite=overwrite)

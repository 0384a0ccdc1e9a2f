"""NIfTI. The axes stay in the file's order, (i, j, k), as in nibabel."""

import gzip
import math
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from fastseg.io.decoded import Decoded, ImageFile, Placement, SizeCheck, usable_spacing

try:
    import nibabel
except ImportError as error:
    raise ImportError("NIfTI files need nibabel: pip install nibabel") from error

_UNITS = {"meter": "m", "mm": "mm", "micron": "\N{MICRO SIGN}m"}
_NIFTI1_SIDE = 32767


def decode(path: Path, check_size: SizeCheck) -> Decoded:
    file: Any = nibabel.load(path, mmap=False)
    shape, channels = file.shape[:3], math.prod(file.shape[3:])
    check_size(shape, channels * file.get_data_dtype().itemsize)
    pixels = np.asanyarray(file.dataobj)
    if is_color := pixels.dtype.names is not None:
        pixels = structured_to_unstructured(pixels)
    pixels = pixels.reshape(*shape, -1)
    has_channels = pixels.shape[-1] > 1
    return Decoded(
        pixels if has_channels else pixels[..., 0],
        has_channels,
        spacing=usable_spacing(file.header.get_zooms()[:3]),
        is_color=is_color,
        placement=Placement(_UNITS.get(file.header.get_xyzt_units()[0]), nifti_header=file.header),
    )


def require_aligned(first: Path, second: Path) -> None:
    try:
        files: list[Any] = [nibabel.load(path) for path in (first, second)]
    except nibabel.filebasedimages.ImageFileError as error:
        raise ValueError(error) from None
    if not np.allclose(files[0].affine, files[1].affine, 1e-3, 1e-3):
        raise ValueError(f"{second} has another affine than {first}; resample it to that")


def encode(file: BinaryIO, suffix: str, image: ImageFile) -> None:
    pixels, source = image.pixels, image.placement.nifti_header
    if image.channel_axis is not None and pixels.ndim == 3:
        pixels = pixels[:, :, None]  # Channels are the fourth axis.
    kind: Any = nibabel.Nifti1Image if max(pixels.shape) <= _NIFTI1_SIDE else nibabel.Nifti2Image
    made = kind(pixels, np.diag([*(image.spacing or ()), 1, 1, 1, 1][:4]), dtype=pixels.dtype)
    units = {ours: theirs for theirs, ours in _UNITS.items()}
    made.header.set_xyzt_units(units.get(image.placement.unit or ""))
    if source is not None and usable_spacing(source.get_zooms()[:3]) == image.spacing:
        made.set_qform(*source.get_qform(coded=True))
        made.set_sform(*source.get_sform(coded=True))
    data = made.to_bytes()
    file.write(gzip.compress(data, 1, mtime=0) if suffix == ".nii.gz" else data)

"""Zarr: a plain array, or the finest level of an OME-Zarr image. Its pixels stay lazy."""

import shutil
from pathlib import Path
from typing import Any

from fastseg._lazy import Lazy, in_chunks
from fastseg.io.decoded import Decoded, Placement, usable_spacing
from fastseg.io.formats import is_zarr

try:
    import zarr
except ImportError as error:
    raise ImportError("Zarr files need zarr: pip install zarr") from error

_UNITS = {"micrometer": "\N{MICRO SIGN}m", "nanometer": "nm", "millimeter": "mm", "meter": "m"}


class _Checked:
    """Zarr reads a store that is not there as zeros, as on a worker without the files."""

    def __init__(self, path: Path, array: Any) -> None:
        self._path, self._array = path, array
        self.shape, self.ndim, self.dtype = array.shape, array.ndim, array.dtype
        self.chunks = array.shards or array.chunks

    def __getitem__(self, box: Any) -> Any:
        try:
            self._path.stat()
            return self._array[box]
        except MemoryError:
            raise
        except Exception as error:  # Each codec has errors of its own.
            raise ValueError(f"cannot read {str(self._path)!r}: {error}") from error


def _open_ome(path: Path, group: Any, chunk_values: int | None) -> Decoded:
    if not (scales := group.attrs.get("ome", group.attrs).get("multiscales")):
        raise ValueError("it is a Zarr group without an OME image; name an array inside it")
    finest = scales[0]["datasets"][0]
    pixels = in_chunks(_Checked(path, group[finest["path"]]), chunk_values)
    given = scales[0].get("axes") or "tczyx"[-pixels.ndim :]
    axes = [axis if isinstance(axis, dict) else {"name": axis} for axis in given]
    transforms = finest.get("coordinateTransformations", ())
    steps = next((each["scale"] for each in transforms if "scale" in each), [0] * pixels.ndim)
    channels = [
        i for i, axis in enumerate(axes) if axis.get("type", axis["name"]) in ("channel", "c")
    ]
    spatial = [
        i
        for i, size in enumerate(pixels.shape)
        if i not in channels and (size > 1 or i >= pixels.ndim - 2)
    ]
    channels = [i for i in channels if pixels.shape[i] > 1]
    single = [i for i in range(pixels.ndim) if i not in spatial + channels]
    return Decoded(
        pixels.transpose(single + spatial + channels)[(0,) * len(single)],
        bool(channels),
        spacing=usable_spacing([steps[i] for i in spatial]),
        is_color=len(spatial) == 2 and pixels.dtype == "uint8",
        placement=Placement(_UNITS.get(axes[-1].get("unit", ""))),
    )


def decode(path: Path, chunk_values: int | None) -> Decoded:
    stored = zarr.open(path := path.absolute(), mode="r")
    if isinstance(stored, zarr.Group):
        return _open_ome(path, stored, chunk_values)
    notes = stored.attrs.get("fastseg", {})
    spacing, placement = notes.get("spacing"), Placement(notes.get("unit"))
    return Decoded(
        in_chunks(_Checked(path, stored), chunk_values),
        notes.get("has_channels"),
        spacing=spacing and tuple(spacing),
        is_color=notes.get("is_color", True),
        placement=placement,
    )


def write(path: Path, draft: Path, pixels: Lazy, notes: dict[str, Any]) -> None:
    """Into the draft, which then replaces any Zarr array at the path."""
    if path.exists() and not (is_zarr(path) and isinstance(zarr.open(path, mode="r"), zarr.Array)):
        raise ValueError(f"{str(path)!r} is not a single Zarr array, so it is not replaced")
    pixels = pixels if hasattr(pixels, "dask") else in_chunks(pixels)
    pixels = pixels.rechunk(tuple(map(max, pixels.chunks)))  # Each task writes chunks of its own.
    old = draft.with_suffix(".old")
    try:
        layout = {"shape": pixels.shape, "chunks": pixels.chunksize, "dtype": pixels.dtype}
        pixels.store(
            zarr.create_array(draft.absolute(), **layout, attributes={"fastseg": notes}), lock=False
        )
        if path.exists():
            path.rename(old)
        draft.rename(path)
        shutil.rmtree(old, ignore_errors=True)
    finally:
        shutil.rmtree(draft, ignore_errors=True)

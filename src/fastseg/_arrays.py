"""Any array that a user may bring, as NumPy and then as the core sees it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastseg import _core

type Array = NDArray[Any]
type Mask = NDArray[np.bool_]
type Floats = NDArray[np.float32]
type Doubles = NDArray[np.float64]
type Labels = NDArray[np.int32]
type Indices = NDArray[np.int64]
type Shape = tuple[int, ...]

_MOST_LAZY_BYTES = 1 << 27


def viewed(value: Any) -> Any:
    """What speaks only DLPack as an array, so that NumPy sees its shape; else as it is."""
    is_foreign = hasattr(value, "__dlpack__") and not hasattr(value, "__array__")
    return np.from_dlpack(value) if is_foreign else value


def as_array(name: str, value: Any) -> Array:
    """View ``value`` as real numbers that the core can read. Only rare dtypes are copied."""
    if not isinstance(value, np.ndarray):
        if getattr(value, "__dask_graph__", bool)() and value.nbytes > _MOST_LAZY_BYTES:
            raise TypeError(
                f"{name} is a Dask array of {value.nbytes / 1e9:.2g} GB. Use the function of "
                "fs.distributed, or load it yourself with .compute()"
            )
        value = viewed(value)
    array = np.asarray(value)
    dtype = array.dtype
    if dtype.kind not in "buif":
        came = f"dtype {dtype}" if array.ndim else type(value).__name__
        raise TypeError(f"{name} must be an array of real numbers, not {came}")
    if array.size == 0:
        raise ValueError(f"{name} is empty: its shape is {array.shape}")
    if dtype.kind == "f" and dtype.itemsize not in (4, 8):
        return array.astype(np.float32 if dtype.itemsize == 2 else np.float64)
    if dtype.kind == "b" and array.view(np.uint8).max() > 1:  # Pillow's True is 255.
        return np.asarray(array.view(np.uint8) != 0)
    return array if dtype.isnative else array.astype(dtype.newbyteorder("="))


def as_filled(name: str, value: Any) -> Array:
    """With 0 for what a masked array hides."""
    array, valid = as_array(name, value), unmasked(value)
    return array if valid is None else np.where(valid, array, np.zeros((), array.dtype))


def packed(array: Array, dtype: DTypeLike) -> Array:
    """Contiguous and aligned, for the kernels that take a plain pointer. Copies only if it must."""
    contiguous = np.asarray(array, dtype, "C")
    return contiguous if contiguous.flags.aligned else contiguous.copy()


def as_mask(mask: Any, shape: Shape) -> Mask | None:
    if mask is None:
        return None
    array = as_filled("mask", mask)
    if array.shape != shape:
        raise ValueError(f"mask must have the shape of the pixels, {shape}, not {array.shape}")
    return array if array.dtype == bool else array != 0


def as_binary(name: str, values: Array, mask: Mask | None) -> Mask:
    """Where valid values are not 0. A map of several labels is refused, not taken as one object."""
    inside = np.asarray(values != 0 if mask is None else (values != 0) & mask)
    if (
        values.dtype != bool
        and inside.any()
        and (values[inside] != values.flat[inside.argmax()]).any()
    ):
        raise ValueError(f"{name} must be boolean, or 0 and one other value, such as labels == 1")
    return inside


def as_corners(name: str, boxes: Any) -> Array:
    """(n, 2, ndim) first and last corners."""
    array = np.atleast_2d(as_array(name, boxes)).astype(np.float64)
    if array.ndim != 2 or array.shape[1] not in (4, 6):
        raise ValueError(f"{name} must be (n, 4), or (n, 6) in a volume; not {array.shape}")
    corners = array.reshape(len(array), 2, -1)
    is_ordered = (corners[:, 0] <= corners[:, 1]).all(axis=1)
    if not (fits := is_ordered & (np.abs(array) < 1e50).all(axis=1)).all():
        raise ValueError(
            f"{name} must be (top, left, bottom, right), but has {array[fits.argmin()].tolist()}"
        )
    return corners


def is_sparse(value: Any) -> bool:
    """Without importing SciPy."""
    return hasattr(value, "tocsr")


def unmasked(value: Any) -> Mask | None:
    """Where a NumPy masked array is valid; None if all of ``value`` is."""
    hidden = getattr(value, "mask", None) if isinstance(value, np.ndarray) else None
    return ~hidden if hidden is not None and hidden.any() else None


def both(first: Mask | None, second: Mask | None) -> Mask | None:
    if first is None or second is None:
        return second if first is None else first
    return first & second


def three_axes(values: tuple[Any, ...], plane: Any = 0) -> tuple[Any, ...]:
    """The core treats an image as a volume of one plane, and a table as one of its rows."""
    return (plane,) * (3 - len(values)) + values


core_array = _core.Array  # Hands an array over without a copy.


def whole_part(shape: Shape) -> tuple[Shape, ...]:
    """The core's `Part` for an image that is not a chunk of another."""
    return three_axes(shape, 1), (0, 0, 0), (0, 0, 0), three_axes(shape, 1)


def core_mask(mask: Mask | None) -> _core.Array | None:
    return None if mask is None else core_array(mask)


class ValueRange(NamedTuple):
    low: float  # Counts minus infinity. Infinite if there is no finite value.
    high: float  # Leaves plus infinity out.
    has_nan: bool
    has_infinity: bool
    has_fraction: bool

    @classmethod
    def of(cls, array: _core.Array, mask: _core.Array | None, workers: int) -> ValueRange:
        return cls(*_core.value_range(array, mask, workers))


def first_position(where: Mask | np.bool_, mask: Mask | None = None) -> Shape:
    """The first True inside the mask, for an error message."""
    found: Any = where if mask is None else where & mask
    return tuple(int(i) for i in np.unravel_index(int(found.argmax()), found.shape))

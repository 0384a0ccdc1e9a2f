"""Keeping the weak edges that hang on strong ones."""

import numpy as np
from numpy.typing import ArrayLike

from fastseg import _core
from fastseg._arguments import number
from fastseg._arrays import Mask, three_axes
from fastseg._config import resolve_workers
from fastseg._inputs import ImageLike, as_map
from fastseg.filters.row_loader import finite_range


def require_order(low: float, high: float) -> None:
    if low > high:
        raise ValueError(f"low must not be above high, but low={low:g} and high={high:g}")


def hysteresis(
    strength: ImageLike,
    low: float,
    high: float,
    *,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> Mask:
    """Find the pixels of at least ``low`` that such pixels connect to one of at least ``high``.

    Diagonal neighbours count, and a strength of 0 or less never does. Time is O(pixels).

    Parameters
    ----------
    strength : 2-D or 3-D array
    low, high : float
    mask, workers
        See docs/conventions.md.

    Returns
    -------
    bool array

    Examples
    --------
    >>> fs.hysteresis([[2, 0, 2, 5, 1]], low=2, high=4)
    array([[False, False,  True,  True, False]])
    """
    low, high = number("low", low), number("high", high)
    require_order(low, high)
    workers, checked = resolve_workers(workers), as_map("strength", strength, None, mask)
    values = checked.pixels[..., 0]
    if values.dtype.kind == "f":
        finite_range(checked, workers, "strength")

    def passing(threshold: float) -> Mask:
        with np.errstate(over="ignore"):  # As in canny, float32 meets a threshold rounded to that.
            rounded = values.dtype.type(threshold) if values.dtype.kind == "f" else threshold
        passes = np.ascontiguousarray(values >= rounded if rounded else values > 0)
        return passes if checked.mask is None else np.logical_and(passes, checked.mask, out=passes)

    weak, strong = passing(low), passing(high)
    flat_weak, flat_strong = (marks.reshape(-1).view(np.uint8) for marks in (weak, strong))
    _core.hysteresis(three_axes(checked.shape, 1), flat_weak, flat_strong, flat_weak, workers)
    return weak

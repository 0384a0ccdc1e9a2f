"""The one place where a user's array becomes a checked image, label map or cost."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg._arguments import integer, number
from fastseg._arrays import (
    Array,
    Mask,
    Shape,
    ValueRange,
    as_array,
    as_mask,
    both,
    core_array,
    core_mask,
    first_position,
    packed,
    unmasked,
)
from fastseg._image import Image
from fastseg._sampling import SAMPLE_SIZE, sample_indices

type ImageLike = Image | ArrayLike
type ChannelAxis = int | Literal["auto"] | None
type SpacingLike = float | Sequence[float] | None

_MAX_ANISOTROPY = 1e6
INT32_MAX = 2**31 - 1


def steps_of(spacing: Sequence[float]) -> tuple[float, ...]:
    """In pixels of the finest axis."""
    finest = min(spacing)
    return tuple([step / finest for step in spacing])


class CheckedImage(NamedTuple):
    """An image whose layout is settled. Its values are checked when they are loaded."""

    pixels: Array  # (*shape, channels)
    has_channel_axis: bool
    channel_axis: int  # Where the caller had it.
    spacing: tuple[float, ...]
    mask: Mask | None
    is_color: bool = True  # Whether three channels may be RGB.

    @property
    def shape(self) -> Shape:
        return self.pixels.shape[:-1]

    @property
    def channels(self) -> int:
        return int(self.pixels.shape[-1])

    @property
    def steps(self) -> tuple[float, ...]:
        return steps_of(self.spacing)

    # Defaults are made through these four alone, which an image in chunks answers in its own way.

    def sample_indices(self, count: int = SAMPLE_SIZE) -> NDArray[np.int64]:
        return sample_indices(math.prod(self.shape), self.mask, count)

    def values_at(self, indices: NDArray[np.int64]) -> Array:
        if self.pixels.flags.c_contiguous:
            return self.pixels.reshape(-1, self.channels).take(indices, axis=0)
        return cast(Array, self.pixels[np.unravel_index(indices, self.shape)])

    def valid_at(self, indices: NDArray[np.int64]) -> Mask | bool:
        return self.mask is None or self.mask.flat[indices]

    def value_range(self, workers: int) -> ValueRange:
        return ValueRange.of(core_array(self.pixels, channels=True), core_mask(self.mask), workers)

    def as_public(self) -> Image:
        """For handing on to another public function."""
        return Image(self.pixels, -1, self.spacing, self.mask, self.is_color)

    def narrowed(self, valid: Mask) -> CheckedImage:
        return self if valid.all() else self._replace(mask=both(self.mask, valid))

    def part(self, where: tuple[slice, ...]) -> CheckedImage:
        spacing = tuple(
            step * (span.step or 1) for step, span in zip(self.spacing, where, strict=True)
        )
        mask = None if self.mask is None else self.mask[where]
        return self._replace(pixels=self.pixels[where], spacing=spacing, mask=mask)

    def in_callers_layout(self, values: Array) -> Array:
        """View ``(*shape, channels)`` values with the axes that the caller's image had."""
        return (
            np.moveaxis(values, -1, self.channel_axis) if self.has_channel_axis else values[..., 0]
        )


def _find_channel_axis(name: str, shape: Shape, channel_axis: ChannelAxis) -> int | None:
    if isinstance(channel_axis, str) and channel_axis == "auto":
        if len(shape) in (3, 4) and shape[-1] not in (1, 3, 4):
            raise ValueError(
                f"{name} has shape {shape}, which leaves its axes open. Pass channel_axis=None if "
                "it is a volume, or name the axis of its channels, as in channel_axis=0 or "
                "channel_axis=-1"
            )
        return -1 if len(shape) > 2 else None
    if channel_axis is None:
        return None
    return integer("channel_axis", channel_axis, minimum=-len(shape), maximum=len(shape) - 1)


def _refuse_what_may_be_a_table(name: str, shape: Shape) -> None:
    if len(shape) == 2 and shape[1] <= 64 and shape[0] > 8 * shape[1]:
        raise ValueError(
            f"{name} has shape {shape}, which leaves its axes open. Pass channel_axis=-1 if it is "
            "a table with a point in each row, or channel_axis=None if it is a grey image"
        )


def as_table(rows: Array) -> CheckedImage:
    return CheckedImage(rows, True, -1, (1.0,), None)


def as_spacing(spacing: SpacingLike, ndim: int) -> tuple[float, ...]:
    if spacing is None:
        return (1.0,) * ndim
    given: Any = spacing if np.ndim(spacing) else (spacing,) * ndim
    if len(given) != ndim:
        raise ValueError(f"spacing must have {ndim} values, one a spatial axis, not {spacing!r}")
    steps = tuple(number("spacing", step, positive=True, maximum=1e100) for step in given)
    if max(steps) > _MAX_ANISOTROPY * min(steps):
        raise ValueError(f"spacing may vary by a factor of {_MAX_ANISOTROPY:g}, not as {steps}")
    return steps


def as_image(
    image: ImageLike,
    channel_axis: ChannelAxis,
    spacing: SpacingLike,
    mask: ArrayLike | None,
    name: str = "image",
    *,
    tables: bool = False,
) -> CheckedImage:
    """Settle an image's layout. Options given to the call win over those of an `Image`.

    With ``tables``, it may have a single axis besides the channels.
    """
    if isinstance(image, CheckedImage):
        return image
    own_mask, is_color = None, True
    if isinstance(image, Image):
        channel_axis = image.channel_axis if channel_axis == "auto" else channel_axis
        spacing = image.spacing if spacing is None else spacing
        own_mask, is_color = image.mask, image.is_color
        image = image.pixels
    array = as_array(name, image)
    if tables and channel_axis == "auto":
        _refuse_what_may_be_a_table(name, array.shape)
    axis = _find_channel_axis(name, array.shape, channel_axis)
    if not 2 - tables <= array.ndim - (axis is not None) <= 3:
        raise ValueError(
            f"{name} must have 2 or 3 spatial axes{', or be an (N, D) table' * tables}, but has "
            f"shape {array.shape} with channel_axis={axis}"
        )

    def channels_last(values: Array) -> Array:
        if axis is None:
            return values[..., None]
        return values if axis == -1 else np.moveaxis(values, axis, -1)

    pixels = channels_last(array)
    shape = pixels.shape[:-1]
    valid = both(as_mask(mask, shape), as_mask(own_mask, shape))
    if (valid_values := unmasked(image)) is not None:
        valid = both(valid, np.asarray(channels_last(valid_values).all(axis=-1)))
    steps = as_spacing(spacing, len(shape))
    return CheckedImage(pixels, axis is not None, axis or 0, steps, valid, is_color)


def as_map(
    name: str,
    values: ImageLike,
    spacing: SpacingLike,
    mask: ArrayLike | None,
    check: Callable[..., CheckedImage] = as_image,
) -> CheckedImage:
    """For costs, strengths and regions, which have no channels."""
    checked = check(values, "auto" if isinstance(values, Image) else None, spacing, mask, name)
    if checked.channels != 1:
        raise ValueError(f"{name} must have one value a pixel, not {checked.channels} channels")
    return checked


def as_labels(name: str, labels: ArrayLike, shape: Shape, *, missing: int) -> NDArray[np.int32]:
    """Return contiguous int32 labels, with ``missing`` where a masked array hides them."""
    array = as_array(name, labels)
    if array.shape != shape:
        raise ValueError(
            f"{name} must have the image's shape without channels, {shape}, not {array.shape}"
        )
    if (valid := unmasked(labels)) is not None:
        array = np.where(valid, array, np.int8(missing))
    with np.errstate(invalid="ignore"):
        narrow = packed(array, np.int32)
    if not np.can_cast(array.dtype, np.int32) and (changed := narrow != array).any():
        position = first_position(changed)
        raise ValueError(
            f"{name} must be whole numbers within int32, but has {array[position]} at {position}"
        )
    return narrow


def require_int32_pixels(shape: Shape) -> None:
    """For algorithms that number their pixels with 32 bits."""
    if math.prod(shape) > INT32_MAX:
        raise ValueError(f"shape {shape} is above this function's limit of {INT32_MAX} pixels")

"""Between the caller's values and the clustering kernels', for fitting and for predicting."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fastseg._arrays import (
    Array,
    Doubles,
    as_array,
    first_position,
)
from fastseg._config import require_memory
from fastseg._image import Image
from fastseg._inputs import (
    ChannelAxis,
    CheckedImage,
    ImageLike,
    as_image,
)
from fastseg.filters.row_loader import LoadedImage, load_values, unscaled


class Units(NamedTuple):
    """The kernels see ``(value - offset) * scale``."""

    offset: Doubles | float
    scale: float

    def inward(self, values: Array) -> Doubles:
        return np.ascontiguousarray((values - self.offset) * self.scale, np.float64)

    def outward(self, values: Array) -> Doubles:
        return unscaled(values, self.scale, self.offset)


def load_centered(
    image: CheckedImage, workers: int, beside: Doubles | None = None, *, is_model: bool = False
) -> tuple[CheckedImage, LoadedImage, Units]:
    """As `load_values`, but a channel that lies far from 0, such as a date, gets its own offset.

    With ``is_model``, it is the differences among ``beside`` that must not be lost.
    """
    origin: Doubles | float = 0.0
    dtype = image.pixels.dtype
    if dtype.itemsize <= 2:
        loaded = load_values(image, workers, beside)
        return image, loaded, Units(loaded.offset, loaded.unit)
    sample = image.values_at(image.sample_indices(256)).astype(np.float64)
    half_spread = 0.0
    if len(sample) and np.isfinite(sample).all():
        sample.sort(axis=0)
        low, middle, high = sample[[len(sample) * tenth // 10 for tenth in (1, 5, 9)]]
        half_spread = float(np.max(high / 2 - low / 2))
        far = (np.abs(middle / 256) > high / 2 - low / 2) & (np.abs(middle) < 1e300)
        if image.channels > 1 and dtype != np.float32 and (far & (sample[0] != sample[-1])).any():
            require_memory(8 * image.pixels.size * isinstance(image.pixels, np.ndarray))
            origin = np.where(far, middle, 0)
            image = image._replace(pixels=image.pixels - origin)
    loaded = load_values(image, workers, None if beside is None else beside - origin)
    if is_model and beside is not None:
        half_spread = float(np.max(beside.max(axis=0) / 2 - beside.min(axis=0) / 2))
    loaded.require_no_fill_values(half_spread * loaded.unit * 2, workers)
    return image, loaded, Units(origin + loaded.offset, loaded.unit)


def as_centers(name: str, centers: ArrayLike, k: int, channels: int) -> Doubles:
    array = as_array(name, centers).astype(np.float64)
    if array.shape != (k, channels) and (array.shape, channels) != ((k,), 1):
        raise ValueError(f"{name} must have shape (k, channels), {k, channels}, not {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} has NaN or infinity at {first_position(~np.isfinite(array))}")
    return array.reshape(k, channels)


def as_like_fitted(
    image: ImageLike,
    channel_axis: ChannelAxis,
    mask: ArrayLike | None,
    fitted_axis: int | None,
    channels: int,
) -> CheckedImage:
    """Check another image for a model. By default it is laid out as the fitted one was."""
    if channel_axis == "auto" and not isinstance(image, Image):
        channel_axis = fitted_axis
    checked = as_image(image, channel_axis, None, mask, tables=True)
    if checked.channels != channels:
        raise ValueError(
            f"the model has {channels} channels, but image has {checked.channels} with "
            f"channel_axis={channel_axis!r}"
        )
    return checked

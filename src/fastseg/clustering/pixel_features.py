"""Features of pixels, on scales that let them be mixed."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fastseg._arguments import choice, number
from fastseg._arrays import Floats, Shape, both, viewed
from fastseg._config import require_memory, resolve_workers
from fastseg._image import Image
from fastseg._inputs import ChannelAxis, CheckedImage, ImageLike, SpacingLike, as_image
from fastseg.filters.gradient import gradient_magnitude
from fastseg.filters.normalized import SPAN, Normalization, intensity_of
from fastseg.filters.planes import gaussian_reach
from fastseg.filters.row_loader import LoadedImage, load_colors, load_values
from fastseg.filters.texture import FILTERS, describe_texture, texture_cell, texture_reach

type FeatureColor = Literal["lab", "luv", "rgb", "intensity", "raw"] | None

_MAX_WEIGHT = 1e6
_FLOAT32_GAINS = (1e-32, 1e24)
_GRADIENT_SIGMA = 1.4
# Unlike textures then lie farther apart than the pixels within one do in lightness.
_TEXTURE_GAIN = 700.0
_TEXTURE_WINDOWS = 32  # The default scale is the image's side over this.


def as_extra(
    extra: ImageLike, image: CheckedImage, check: Callable[..., CheckedImage] = as_image
) -> CheckedImage:
    axis: ChannelAxis = -1 if np.ndim(viewed(extra)) > len(image.shape) else None
    checked = check(extra, "auto" if isinstance(extra, Image) else axis, None, None, "extra")
    if checked.shape != image.shape:
        raise ValueError(
            f"extra must have the image's shape, {image.shape}, with any channels last; "
            f"not {np.shape(viewed(extra))}"
        )
    return checked


def _extra_weights(weight: ArrayLike, channels: int) -> list[float]:
    if np.shape(weight) not in ((), (channels,)):
        raise ValueError(f"extra_weight must be one number or {channels}, not {weight!r}")
    return [
        number("extra_weight", w, maximum=_MAX_WEIGHT) for w in np.broadcast_to(weight, channels)
    ]


class Recipe(NamedTuple):
    """All that the features take from the image as a whole."""

    color: FeatureColor
    position: float
    gradient: float
    texture: float
    texture_scale: float
    extra_weights: list[float]
    longest_side: float
    scales: list[Normalization]  # Of the image, and of each extra channel.
    counts: tuple[int, ...]  # Of each kind of feature.

    @classmethod
    def of(
        cls,
        image: CheckedImage,
        extra: CheckedImage | None,
        color: FeatureColor,
        position: float,
        gradient: float,
        texture: float,
        texture_scale: float | None,
        extra_weight: ArrayLike,
        value_range: tuple[float, float] | None,
        workers: int,
    ) -> tuple[list[LoadedImage], Recipe]:
        """With its sources: the image, and each extra channel."""
        choice("color", color, ("lab", "luv", "rgb", "intensity", "raw", None))
        position = number("position", position, maximum=_MAX_WEIGHT)
        gradient = number("gradient", gradient, maximum=_MAX_WEIGHT)
        texture = number("texture", texture, maximum=_MAX_WEIGHT)
        sides = [size * step for size, step in zip(image.shape, image.steps, strict=True)]
        if texture_scale is None:
            texture_scale = max(2.0, math.sqrt(math.prod(sorted(sides)[-2:])) / _TEXTURE_WINDOWS)
        texture_scale = number("texture_scale", texture_scale, positive=True, maximum=1e9)
        weights, further = [], []
        _extra_weights(extra_weight, np.size(extra_weight))
        if extra is not None:
            image = image._replace(mask=both(image.mask, extra.mask))
            weights = _extra_weights(extra_weight, extra.channels)
            channels = (extra.pixels[..., c : c + 1] for c in range(extra.channels))
            further = [load_values(image._replace(pixels=one), workers) for one in channels]
        space: Literal["lab", "raw"] = "raw" if color in ("rgb", "raw") else "lab"
        loaded = load_colors(image, space, value_range, workers, luv=color == "luv")
        of_color = {None: 0, "intensity": 1}.get(color, loaded.channels)
        counts = (
            of_color,
            len(sides) * bool(position),
            bool(gradient),
            FILTERS * bool(texture),
            len(weights),
        )
        if not any(counts):
            raise ValueError("with color=None, give a weight to position, gradient or texture")
        scales = [Normalization.of(loaded, value_range, workers)]
        scales += [Normalization.of(one, None, workers) for one in further]
        kinds = position, gradient, texture, texture_scale
        return [loaded, *further], cls(color, *kinds, weights, max(sides), scales, counts)

    def context(self, image: CheckedImage) -> tuple[Shape, Shape]:
        """The halo that a part of the image needs, and the cells that it must consist of."""
        ones = (1,) * len(image.shape)
        if not self.texture:
            return (gaussian_reach(_GRADIENT_SIGMA) * bool(self.gradient),) * len(ones), ones
        cell = texture_cell(self.texture_scale, image.steps, image.shape)
        return texture_reach(self.texture_scale, image.steps, cell), cell

    def planes(self, sources: list[LoadedImage], origin: Shape, workers: int) -> Floats:
        loaded, *further = sources
        image, total = loaded.image, sum(self.counts)
        shape, steps = image.shape, image.steps
        require_memory(4 * math.prod(shape) * (total + loaded.channels + 6 * bool(self.texture)))
        planes = np.empty((total, *shape), np.float32)
        colors, places, slopes, textures, extras = np.split(planes, np.cumsum(self.counts[:-1]))
        values = (
            colors if len(colors) == loaded.channels else np.empty((loaded.channels, *shape), "f4")
        )
        span = self.scales[0].load(loaded, values, workers)
        gain = span / SPAN if self.color == "raw" else 1.0
        if not _FLOAT32_GAINS[0] < gain < _FLOAT32_GAINS[1]:
            raise ValueError(f"color='raw' cannot hold values that span {span:g} in float32")
        intensity = intensity_of(values, loaded)
        for axis, plane in enumerate(places):
            step = gain * self.position * SPAN * steps[axis] / self.longest_side
            along = (origin[axis] + np.arange(shape[axis])) * step
            np.moveaxis(plane, axis, -1)[...] = along.astype(np.float32)
        if self.gradient:
            grey = LoadedImage(image._replace(pixels=intensity[..., None]))
            strength = gain * self.gradient * _GRADIENT_SIGMA * math.sqrt(2 * math.pi)
            np.multiply(gradient_magnitude(grey, _GRADIENT_SIGMA, workers), strength, out=slopes[0])
        if self.texture:
            strength, scale = gain * self.texture * _TEXTURE_GAIN, self.texture_scale
            describe_texture(intensity, image.mask, scale, steps, strength, textures, workers)
        for c, weight in enumerate(self.extra_weights):
            self.scales[c + 1].load(further[c], extras[c : c + 1], workers)
            extras[c] *= gain * weight
        if self.color == "intensity":
            colors[0] = intensity
        elif self.color == "raw":
            colors[...] = np.moveaxis(image.pixels, -1, 0)
        if image.mask is not None:
            outside = ~image.mask
            for plane in planes:
                np.copyto(plane, 0, where=outside)
        return planes


def pixel_features(
    image: ImageLike,
    *,
    color: FeatureColor = "lab",
    position: float = 0.0,
    gradient: float = 0.0,
    texture: float = 0.0,
    texture_scale: float | None = None,
    extra: ImageLike | None = None,
    extra_weight: ArrayLike = 1.0,
    value_range: tuple[float, float] | None = None,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> Image:
    """Describe each pixel by its colour, position, gradient and texture, ready for clustering.

    With a weight of 1, each kind spans about 100, as lightness does from black to white. The
    channels come in the order of the options below, and a weight of 0 leaves its kind out.

    Parameters
    ----------
    image : array or Image
    color : {"lab", "luv", "rgb", "intensity", "raw", None}
        CIELAB or CIELUV if the image is RGB, else as ``"rgb"``: the channels, scaled to 0..100. Or
        lightness alone; or the values as given, whose span then replaces 100 for all kinds.
    position : float
        Weight of a channel for each axis. The longest side spans 100.
    gradient : float
        Weight of the magnitude of the intensity's gradient. A step gives its height.
    texture : float
        Weight of 24 channels: edge, bar and spot filters at three scales. With 1, texture outweighs
        colour; on photographs, about 0.2 balances them.
    texture_scale : float, optional
        The sigma, in pixels, over which texture is pooled. By default 1/32 of the image's side.
    extra : array or Image, optional
        Further channels, last, such as depth or optical flow. Each is scaled to 0..100.
    extra_weight : float, or one for each of those channels
    value_range, channel_axis, spacing, mask, workers
        See docs/conventions.md.

    Returns
    -------
    Image
        Its ``.pixels`` are ``(*shape, features)`` float32, and 0 outside the mask. It carries the
        mask and the spacing, and is never taken for RGB.

    References
    ----------
    J. Malik, S. Belongie, T. Leung and J. Shi, "Contour and texture analysis for image
    segmentation", 2001.

    Examples
    --------
    >>> fs.pixel_features([[10, 20, 50, 50]], position=1).pixels[0].T
    array([[  0.,  25., 100., 100.],
           [  0.,   0.,   0.,   0.],
           [  0.,  25.,  50.,  75.]], dtype=float32)
    """
    workers, checked = resolve_workers(workers), as_image(image, channel_axis, spacing, mask)
    further = None if extra is None else as_extra(extra, checked)
    weights = position, gradient, texture, texture_scale, extra_weight
    sources, recipe = Recipe.of(checked, further, color, *weights, value_range, workers)
    planes = recipe.planes(sources, (0,) * len(checked.shape), workers)
    return Image(
        np.moveaxis(planes, 0, -1), -1, checked.spacing, sources[0].image.mask, is_color=False
    )

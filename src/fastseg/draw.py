"""Results as pictures. Each function returns a new array of 8-bit RGB, for an image or a volume."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg._arguments import integer, number
from fastseg._arrays import (
    Array,
    Mask,
    as_array,
    as_binary,
    as_corners,
    as_filled,
    both,
    viewed,
)
from fastseg._inputs import ChannelAxis, CheckedImage, ImageLike, as_image, as_labels
from fastseg.labels.boundaries import find_boundaries
from fastseg.labels.numbering import number_regions
from fastseg.labels.region_graph import region_graph

__all__ = ["boundaries", "boxes", "cutout", "mean_colors", "overlay", "path", "pixels", "to_rgb"]

type Picture = NDArray[np.uint8]
type Rgb = Sequence[int]

_YELLOW, _RED = (255, 230, 0), (255, 30, 30)
_CLIPPED = 0.1  # Percent at each end.
_MAX_WIDTH = 1000


def _picture(image: CheckedImage) -> Picture:
    values, mask = image.pixels[..., :3], image.mask
    if values.dtype != np.uint8:
        sample = image.values_at(image.sample_indices())[:, :3].astype(np.float64)
        sample = sample[np.isfinite(sample)]
        ends = np.percentile(sample, (_CLIPPED, 100 - _CLIPPED)) if sample.size else (0, 0)
        low, high = map(float, ends)
        if low == high:  # Nearly all is ground.
            shown = values[np.isfinite(values) & (True if mask is None else mask[..., None])]
            low, high = (float(shown.min()), float(shown.max())) if shown.size else (0, 0)
        with np.errstate(over="ignore", invalid="ignore"):
            values = np.nan_to_num(
                (values - low) * (127.5 / (high / 2 - low / 2 or 0.5)), copy=False
            )
        values = np.rint(values.clip(0, 255, out=values), out=values)
    if mask is None and values.shape[-1] == 3:
        return values.astype(np.uint8, "C")
    picture = np.empty((*image.shape, 3), np.uint8)
    for channel in range(3):
        plane = values[..., channel % values.shape[-1]]
        picture[..., channel] = plane if mask is None else plane * mask
    return picture


def to_rgb(image: ImageLike, *, channel_axis: ChannelAxis = "auto") -> Picture:
    """Show any image. 8 bits stay as they are; others span their 0.1th to 99.9th percentile.

    The first three channels are shown, and what is outside the mask is black.

    Examples
    --------
    >>> fs.draw.to_rgb([[0.0, 4.0]])
    array([[[  0,   0,   0],
            [255, 255, 255]]], dtype=uint8)
    """
    return _picture(as_image(image, channel_axis, None, None))


def _with_labels(
    image: ImageLike, labels: ArrayLike, channel_axis: ChannelAxis
) -> tuple[Picture, NDArray[np.int32]]:
    """With -1 outside the mask."""
    checked = as_image(image, channel_axis, None, None)
    given = as_labels("labels", labels, checked.shape, missing=-1)
    return _picture(checked), given if checked.mask is None else np.where(checked.mask, given, -1)


def _widened(marks: Mask, width: int) -> Mask:
    """A square around each mark, one plane deep. Each shift about doubles the reach."""
    marks = marks.copy()
    for lines in (marks, marks.swapaxes(-1, -2)):
        for side, reach in ((lines, width // 2), (lines[..., ::-1], (width - 1) // 2)):
            done = 0
            while done < reach:
                shift = min(done + 1, reach - done)
                side[..., shift:] |= side[..., :-shift]
                done += shift
    return marks


def _paint(picture: Picture, marks: Mask, color: Rgb, width: int | None) -> Picture:
    rgb = as_array("color", color)
    if rgb.shape != (3,) or rgb.dtype.kind not in "iu" or rgb.min() < 0 or rgb.max() > 255:
        raise ValueError(f"color must be three integers from 0 to 255, not {color!r}")
    width = 1 + min(marks.shape[-2:]) // 1000 if width is None else width
    widened = _widened(marks, integer("width", width, minimum=1, maximum=_MAX_WIDTH))
    picture.reshape(-1, 3)[np.flatnonzero(widened)] = rgb
    return picture


def pixels(
    image: ImageLike,
    where: ArrayLike,
    *,
    color: Rgb = _RED,
    width: int | None = None,
    channel_axis: ChannelAxis = "auto",
) -> Picture:
    """Mark the pixels that are not 0 in ``where``, such as edges or strokes.

    ``width`` is in pixels: by default 1, and one more for each 1000 of the image's shorter side.
    """
    checked = as_image(image, channel_axis, None, None)
    marked = as_labels("where", np.sign(as_filled("where", where) * 1.0), checked.shape, missing=0)
    return _paint(_picture(checked), marked != 0, color, width)


def boundaries(
    image: ImageLike,
    labels: ArrayLike,
    *,
    color: Rgb = _YELLOW,
    width: int | None = None,
    channel_axis: ChannelAxis = "auto",
) -> Picture:
    """Outline regions; in a volume, within each plane. The options are those of :func:`pixels`.

    Examples
    --------
    >>> fs.draw.boundaries(np.zeros((1, 4), np.uint8), [[1, 1, 2, 2]])[..., 0]
    array([[  0, 255,   0,   0]], dtype=uint8)
    """
    picture, regions = _with_labels(image, labels, channel_axis)
    lines = [find_boundaries(plane) for plane in regions.reshape(-1, *regions.shape[-2:])]
    return _paint(picture, np.reshape(lines, regions.shape), color, width)


def _label_colors(labels: Array) -> Array:
    """Hues a golden angle apart, so that near numbers differ most."""
    hues = (labels[:, None] - 1) * 0.381966 % 1 * 6 + (0, 4, 2)
    pure = (np.abs(hues % 6 - 3) - 1).clip(0, 1)
    return np.asarray((40 + 215 * pure) * (1 - 0.2 * ((labels[:, None] - 1) // 3 % 3)))


def overlay(
    image: ImageLike,
    labels: ArrayLike,
    *,
    alpha: float = 0.5,
    background: int | None = 0,
    channel_axis: ChannelAxis = "auto",
) -> Picture:
    """Tint each label with a colour of its own, the same in every picture.

    Negative labels and ``background`` stay clear. Pass ``background=None`` for classes, which count
    from 0.
    """
    alpha = number("alpha", alpha, maximum=1)
    if background is not None:
        integer("background", background, minimum=0, maximum=2**31 - 1)
    picture, given = _with_labels(image, labels, channel_axis)
    present, rows = number_regions(given, None if background is None else given != background)
    tints = np.vstack([alpha * _label_colors(present), (0, 0, 0)]).astype(np.uint8)
    shares = np.full(tints.shape, round(256 * (1 - alpha)), np.uint16)  # Of 256, for the picture.
    shares[-1] = 256
    faded = shares.take(rows, axis=0)
    faded *= picture
    faded >>= 8
    return np.asarray(np.add(faded, tints.take(rows, axis=0), out=picture, casting="unsafe"))


def mean_colors(
    image: ImageLike, labels: ArrayLike, *, channel_axis: ChannelAxis = "auto"
) -> Picture:
    """Fill each region with its mean colour. Negative labels are black.

    Examples
    --------
    >>> fs.draw.mean_colors(np.array([[10, 20, 90]], np.uint8), [[1, 1, 2]])[..., 0]
    array([[15, 15, 90]], dtype=uint8)
    """
    picture, given = _with_labels(image, labels, channel_axis)
    rows = number_regions(given, None)[1]
    means = np.vstack([region_graph(picture, rows, channel_axis=-1).mean, (0, 0, 0)])
    return np.asarray(np.rint(means).astype(np.uint8).take(rows, axis=0))


def _segments(starts: Array, ends: Array, shape: tuple[int, ...]) -> Mask:
    """The pixels of straight lines that lie in the image."""
    if not (np.abs([starts, ends]) <= 10 * max(*shape, 1000)).all():
        raise ValueError("points must be finite, and in or near the image")
    counts = np.ceil(np.abs(ends - starts).max(axis=1)).astype(np.int64) + 1
    line = np.repeat(np.arange(len(counts)), counts)
    along = (np.arange(len(line)) - (np.cumsum(counts) - counts)[line]) / (counts - 1).clip(1)[line]
    points = np.floor(starts[line] + along[:, None] * (ends - starts)[line] + 0.5).astype(np.int64)
    marks = np.zeros(shape, bool)
    marks[*points[((points >= 0) & (points < shape)).all(axis=1)].T] = True
    return marks


def path(
    image: ImageLike,
    points: ArrayLike,
    *,
    color: Rgb = _RED,
    width: int | None = None,
    channel_axis: ChannelAxis = "auto",
) -> Picture:
    """Draw a line through (n, ndim) points, or those of a ``Path`` or a ``Contour``.

    The options are those of :func:`pixels`.
    """
    picture = to_rgb(image, channel_axis=channel_axis)
    if not np.size(viewed(getattr(points, "points", points))):
        return picture
    chain = as_array("points", getattr(points, "points", points)).astype(np.float64)
    if chain.shape[1:] != (picture.ndim - 1,):
        raise ValueError(f"points must be (n, {picture.ndim - 1}), not {chain.shape}")
    following = np.vstack([chain[1:], chain[0 if getattr(points, "closed", False) else -1]])
    return _paint(picture, _segments(chain, following, picture.shape[:-1]), color, width)


def boxes(
    image: ImageLike,
    boxes: ArrayLike,
    *,
    color: Rgb = _YELLOW,
    width: int | None = None,
    channel_axis: ChannelAxis = "auto",
) -> Picture:
    """Frame (top, left, bottom, right) boxes; in a volume, on each plane that they reach.

    The options are those of :func:`pixels`.
    """
    picture = to_rgb(image, channel_axis=channel_axis)
    shape = picture.shape[:-1]
    frames: Mask = np.zeros(shape, bool)
    corners = as_corners("boxes", boxes) if np.size(viewed(boxes)) else np.empty((0, 2, len(shape)))
    if corners.shape[2] != len(shape):
        raise ValueError(f"boxes must have {2 * len(shape)} columns for this image")
    for first, last in np.rint(corners.clip(0, shape)).astype(np.int64):
        if (box := frames[*map(slice, first, last, strict=True)]).size:
            box[..., [0, -1], :] = box[..., [0, -1]] = True
    return _paint(picture, frames, color, width)


def cutout(image: ImageLike, region: ArrayLike, *, channel_axis: ChannelAxis = "auto") -> Array:
    """Return RGBA that is transparent, and black, outside a boolean region.

    Grey or colour of 16 bits keeps its values, as uint16.

    Examples
    --------
    >>> fs.draw.cutout(np.array([[7, 9]], np.uint8), [[True, False]])
    array([[[  7,   7,   7, 255],
            [  0,   0,   0,   0]]], dtype=uint8)
    """
    checked = as_image(image, channel_axis, None, None)
    inside = as_binary("region", as_labels("region", region, checked.shape, missing=0), None)
    is_deep = checked.pixels.dtype == np.uint16 and checked.channels != 2
    colors = checked.pixels[..., :3] if is_deep else _picture(checked)
    rgba = np.full((*checked.shape, 4), np.iinfo(colors.dtype).max, colors.dtype)
    rgba[..., :3] = colors
    rgba *= np.asarray(both(inside, checked.mask))[..., None]
    return rgba

"""Gaussian affinities between pixels, or between regions."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg import _core
from fastseg._arguments import number
from fastseg._arrays import Array, Floats, three_axes
from fastseg._config import require_memory, resolve_workers
from fastseg._inputs import (
    INT32_MAX,
    ChannelAxis,
    CheckedImage,
    ImageLike,
    SpacingLike,
    as_image,
    as_labels,
    require_int32_pixels,
)
from fastseg._sampling import sample_indices
from fastseg.filters.normalized import SPAN
from fastseg.filters.row_loader import Color, load_colors
from fastseg.filters.texture import FILTERS, describe_texture
from fastseg.labels.pooling import Mosaic
from fastseg.regions.appearance import Appearance, as_strengths, slope
from fastseg.regions.weighted_graph import SparseArray, WeightedGraph, or_one

_RADIUS = 1.5
_FLOOR = 0.01  # Else a speck with a sharp outline would cost nothing to cut off.
_CONTOUR_SIGMA, _TEXTURE_SCALE = 1.4, 4.0
# A default sigma, over the root of the mean square of its differences.
_SPREADS = {"intensity": 2.0, "color": 1.0, "texture": 2.0, "boundary": 0.7}
_LEAST_SIGMA = 0.002  # Of the span of the values.
_SAMPLE_SIZE = 8192


class Cue(NamedTuple):
    name: str
    planes: Floats
    span: float  # Of its values, roughly.
    sigma: float | None

    def gain(self, differences: Array) -> np.float32:
        """One over sigma, given some (pairs, planes) differences. Outliers count as one span."""
        sigma = self.sigma
        if sigma is None:
            squares = np.square(differences, dtype=np.float64).sum(axis=1).clip(max=self.span**2)
            typical = math.sqrt(squares.sum() / max(1, len(squares)))
            sigma = max(_SPREADS[self.name] * typical, _LEAST_SIGMA * self.span)
        return np.float32(1 / max(sigma, 1e-12 * self.span))


class Options(NamedTuple):
    """The options of :func:`affinity`, unchecked."""

    radius: float | None = None
    sigma_distance: float | None = None
    sigma_intensity: float | None = None
    sigma_color: float | None = None
    sigma_texture: float | None = math.inf
    sigma_boundary: float | None = None
    boundaries: ArrayLike | None = None
    color: Color = "lab"
    value_range: tuple[float, float] | None = None

    def scale(self, name: str, default: Any = None) -> Any:
        """Positive, and perhaps infinite."""
        if (value := getattr(self, name)) is None:
            return default
        return (
            value
            if np.ndim(value) == 0 and value == math.inf
            else number(name, value, positive=True)
        )


def _find_cues(image: CheckedImage, options: Options, workers: int) -> tuple[list[Cue], Any]:
    """Those that are in use, the boundary last; and the mask."""
    if options.boundaries is not None:
        boundaries, image = as_strengths("boundaries", options.boundaries, image, workers)
    sigmas = {name: options.scale(f"sigma_{name}") for name in _SPREADS}
    extra = 2 * FILTERS * (sigmas["texture"] != math.inf)
    require_memory(4 * math.prod(image.shape) * (3 * image.channels + 4 + extra))
    loaded = load_colors(image, options.color, options.value_range, workers)
    exact = sigmas["intensity"] is not None or sigmas["color"] is not None
    look, cues = Appearance.of(loaded, options.value_range, workers, exact=exact), []
    for name, sigma in sigmas.items():
        if sigma == math.inf:
            continue
        span, unit = SPAN, look.unit
        if name == "texture":
            planes, span, unit = np.empty((FILTERS, *image.shape), np.float32), 1.0, 1.0
            scale = _TEXTURE_SCALE
            describe_texture(look.planes[0], image.mask, scale, image.steps, 1, planes, workers)
        elif name != "boundary":
            planes = look.planes[:1] if name == "intensity" else look.planes[1:]
        elif options.boundaries is None:
            weighted = look.with_vivid_chroma()
            planes = slope(weighted, _CONTOUR_SIGMA, image.steps, image.mask, workers)[None]
        else:
            planes, span, unit = boundaries[None], float(boundaries.max()) or 1.0, 1.0
        cues.append(Cue(name, planes, span, sigma and sigma / unit))
    return cues, image.mask


def _offsets_within(radius: float, image: CheckedImage) -> tuple[NDArray[np.int64], Array]:
    """With their lengths. The next pixel along each axis is always one."""
    reach = np.minimum(np.maximum(radius / np.array(image.steps), 1), np.subtract(image.shape, 1))
    sides = 2 * reach.astype(np.int64) + 1
    # A ball fills half of its box, and no more than seven in eight offsets leave the image.
    if math.prod(sides.tolist()) * math.prod(image.shape) > 16 * INT32_MAX:
        raise _too_many_pairs()
    offsets = np.indices(tuple(sides)).reshape(len(sides), -1).T - sides // 2
    lengths = np.linalg.norm(offsets * image.steps, axis=1)
    kept = (lengths > 0) & ((lengths <= radius) | (np.abs(offsets).sum(axis=1) == 1))
    return offsets[kept], lengths[kept]


def _too_many_pairs() -> ValueError:
    return ValueError(
        f"the affinity would be above the limit of {INT32_MAX} entries. Lower the radius, or pass "
        "superpixels as labels="
    )


def _sample_pairs(nodes: NDArray[np.int32], offsets: Array, mask: Any) -> tuple[Array, Array]:
    """The flat indices of some valid pixels, and of a valid neighbour of each."""
    if not len(offsets) or nodes.max() < 0:
        return np.empty(0, int), np.empty(0, int)
    first = sample_indices(nodes.size, mask, _SAMPLE_SIZE)
    first = np.repeat(
        first, min(len(offsets), 8 * _SAMPLE_SIZE // len(first)) if len(first) < _SAMPLE_SIZE else 1
    )
    steps = offsets[np.arange(len(first)) % len(offsets)]
    points = np.stack(np.unravel_index(first, nodes.shape), axis=1) + steps
    second = np.ravel_multi_index(tuple(points.T), nodes.shape, "clip")
    valid = (nodes.reshape(-1)[second] >= 0) & (first != second)
    return first[valid], second[valid]


def pixel_graph(
    image: CheckedImage, options: Options, workers: int
) -> tuple[WeightedGraph, NDArray[np.int32]]:
    """With each pixel's node, or -1."""
    radius, size = options.scale("radius", _RADIUS), math.prod(image.shape)
    offsets, lengths = _offsets_within(radius, image)
    if image.mask is None and np.prod(image.shape - np.abs(offsets), axis=1).sum() > INT32_MAX:
        raise _too_many_pairs()
    sigma = options.scale("sigma_distance", min(radius, lengths.max(initial=1)))
    # Along a coarse axis, the next pixel counts as if it lay at the radius.
    gains = np.exp(-np.square(np.minimum(lengths, max(radius, 1)) / max(sigma, 1e-9)).clip(max=500))
    cues, mask = _find_cues(image, options, workers)
    if mask is None:
        nodes, count = np.arange(size, dtype=np.int32).reshape(image.shape), size
    else:
        nodes, count = np.full(image.shape, -1, np.int32), int(np.count_nonzero(mask))
        nodes[mask] = np.arange(count)

    first, second = _sample_pairs(nodes, offsets, mask)
    features, row = np.empty((sum(len(cue.planes) for cue in cues), size), np.float32), 0
    for cue in cues:
        planes = cue.planes.reshape(-1, size)
        differences = planes[:, first] - (0 if cue.name == "boundary" else planes[:, second])
        np.multiply(planes, cue.gain(differences.T), out=features[row : (row := row + len(planes))])
    has_boundaries = bool(cues) and cues[-1].name == "boundary"
    compared, boundaries = (features[:-1], features[-1]) if has_boundaries else (features, None)
    del cues

    steps = np.ascontiguousarray(np.pad(offsets, ((0, 0), (3 - nodes.ndim, 0))), np.int64)
    shape, starts = three_axes(image.shape, 1), np.zeros(count + 1, np.int32)
    kernel = _core.PixelWeights(shape, nodes.ravel(), compared, boundaries, steps, gains, _FLOOR)
    kernel.count(starts[1:], workers)
    if (entries := int(starts.sum(dtype=np.int64))) > INT32_MAX:
        raise _too_many_pairs()
    require_memory(18 * entries + 40 * count)
    np.cumsum(starts, out=starts)
    neighbors, weights, sums = np.empty(entries, np.int32), np.empty(entries), np.empty(count)
    kernel.fill(starts, neighbors, weights, sums, workers)
    return WeightedGraph(starts, neighbors, weights, or_one(sums)), nodes


def region_affinities(
    image: CheckedImage, labels: ArrayLike, options: Options, workers: int
) -> tuple[WeightedGraph, NDArray[np.int32]]:
    """With each pixel's node, or -1."""
    if options.radius is not None or options.sigma_distance is not None:
        raise TypeError("with labels=, regions that touch are neighbours: distances do not apply")
    given = as_labels("labels", labels, image.shape, missing=-1)
    cues, mask = _find_cues(image.narrowed(given >= 0), options, workers)
    mosaic, cell = Mosaic.of_labels(given, mask, image.steps, workers), (1, 1, 1)
    sizes, exponents = mosaic.sizes()[:, None], np.zeros((2, len(mosaic.edges)))
    for cue in cues:
        differences: Array
        if cue.name == "boundary":
            differences = mosaic.sum_along(cue.planes, cell) / mosaic.lengths[:, None]
        else:
            means = mosaic.sum_inside(cue.planes, cell) / sizes
            differences = means[mosaic.edges[:, 0]] - means[mosaic.edges[:, 1]]
        squares = np.square(differences * cue.gain(differences))
        exponents[int(cue.name == "boundary")] += squares.sum(axis=1)
    weights = mosaic.lengths * np.prod(
        _FLOOR + (1 - _FLOOR) * np.exp(-exponents.clip(max=40)), axis=0
    )
    return WeightedGraph.of_edges(mosaic.edges, weights, nodes=mosaic.regions), mosaic.rows


def image_graph(
    image: CheckedImage, labels: ArrayLike | None, options: Options, workers: int
) -> tuple[WeightedGraph, NDArray[np.int32]]:
    require_int32_pixels(image.shape)
    if labels is None:
        return pixel_graph(image, options, workers)
    return region_affinities(image, labels, options, workers)


def affinity(
    image: ImageLike,
    *,
    labels: ArrayLike | None = None,
    radius: float | None = None,
    sigma_distance: float | None = None,
    sigma_intensity: float | None = None,
    sigma_color: float | None = None,
    sigma_texture: float | None = math.inf,
    sigma_boundary: float | None = None,
    boundaries: ArrayLike | None = None,
    color: Color = "lab",
    value_range: tuple[float, float] | None = None,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> SparseArray:
    """Weigh how much nearby pixels, or regions that touch, belong together.

    Each cue gives a factor ``exp(-(difference / sigma) ** 2)``. A sigma of None comes from the
    data, and ``np.inf`` turns its cue off. The boundary's factor, and the product of those of
    intensity, colour and texture, are each lifted from ``p`` to ``0.01 + 0.99 p``. Between regions,
    the length of their border takes the place of the factor of distance.

    Parameters
    ----------
    image : array or Image
    labels : int array of the image's spatial shape, optional
        Regions, such as superpixels, which are then compared by their means.
    radius : float, optional
        In pixels; by default 1.5, which gives 8 neighbours, or 18 in a volume. The next pixel along
        each axis is always a neighbour. ``np.inf`` connects all pairs of a small image.
    sigma_distance : float, optional
        In pixels; by default the radius.
    sigma_intensity, sigma_color : float, optional
        In the image's units: of lightness and of a and b, with CIELAB scaled so that L spans them
        from black to white; or of the channels' mean and of their differences from it. A channel
        that runs against the others is inverted first.
    sigma_texture : float, optional
        Of the mean responses, from 0 to 1, of the filters of :func:`pixel_features` within about 4
        pixels. Off by default.
    sigma_boundary : float, optional
        Of the strongest boundary on the line between two pixels, ends included, or of the mean
        along a border.
    boundaries : array of the image's spatial shape, optional
        Such as ``hierarchy(image).boundaries``. By default, the gradient of brightness and colour.
    color, value_range, channel_axis, spacing, mask, workers
        See docs/conventions.md.

    Returns
    -------
    (n, n) scipy.sparse.csr_array of float64
        Symmetric, with an empty diagonal. Its rows are the pixels in the order of ``image[mask]``,
        or the regions in the order of their labels.

    References
    ----------
    T. Leung and J. Malik, "Contour continuity in region based image segmentation", 1998.

    Examples
    --------
    >>> off = {"sigma_distance": np.inf, "sigma_boundary": np.inf}
    >>> fs.affinity([[0, 0, 9]], sigma_intensity=9, **off).toarray().round(2)
    array([[0.  , 1.  , 0.  ],
           [1.  , 0.  , 0.37],
           [0.  , 0.37, 0.  ]])
    """
    sigmas = sigma_distance, sigma_intensity, sigma_color, sigma_texture, sigma_boundary
    options = Options(radius, *sigmas, boundaries, color, value_range)
    checked = as_image(image, channel_axis, spacing, mask)
    return image_graph(checked, labels, options, resolve_workers(workers))[0].sparse()

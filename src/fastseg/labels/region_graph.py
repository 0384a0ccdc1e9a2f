"""The regions of a label map, and which of them touch."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg import _core
from fastseg._config import resolve_workers
from fastseg._inputs import ChannelAxis, ImageLike, SpacingLike, as_image, as_labels
from fastseg.filters.row_loader import load_values, unscaled
from fastseg.labels.borders import find_borders
from fastseg.labels.numbering import number_regions


@dataclass(frozen=True, eq=False)
class RegionGraph:
    """A row for each region, in the order of their labels, and an edge for each pair that touch.

    Attributes
    ----------
    label, size : (n,) int arrays
        The size is in pixels.
    centroid : (n, ndim) array
        In pixel coordinates.
    box : (n, 2 * ndim) int array
        As (top, left, bottom, right), end exclusive.
    mean, deviation : (n, channels) arrays
        Of the image's values.
    edges : (m, 2) int32 array
        Rows of the regions that share a side, lower row first, sorted.
    boundary_length : (m,) array
        The length, or in a volume the area, of those sides in the units of ``spacing``.
    """

    label: NDArray[np.int32]
    size: NDArray[np.int64]
    centroid: NDArray[np.float64]
    box: NDArray[np.int64]
    mean: NDArray[np.float64]
    deviation: NDArray[np.float64]
    edges: NDArray[np.int32]
    boundary_length: NDArray[np.float64]


def region_graph(
    image: ImageLike,
    labels: ArrayLike,
    *,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> RegionGraph:
    """Measure the regions of a label map, and find which of them touch. Time is O(pixels).

    Parameters
    ----------
    image : array or Image
        The values to average, as they are.
    labels : int array of the image's spatial shape
        Every value that is not negative is a region, 0 included.
    channel_axis, spacing, mask, workers
        See docs/conventions.md.

    Returns
    -------
    RegionGraph

    Examples
    --------
    >>> graph = fs.region_graph([[1, 3, 8], [1, 3, 8]], [[4, 4, 7], [4, 4, 7]])
    >>> graph.label, graph.mean[:, 0], graph.edges, graph.boundary_length
    (array([4, 7], dtype=int32), array([2., 8.]), array([[0, 1]], dtype=int32), array([2.]))
    """
    workers = resolve_workers(workers)
    checked = as_image(image, channel_axis, spacing, mask)
    shape, ndim = checked.shape, len(checked.shape)
    present, rows = number_regions(as_labels("labels", labels, shape, missing=-1), checked.mask)
    loaded = load_values(checked._replace(mask=rows >= 0 if rows.min() < 0 else None), workers)

    count, flat_rows = len(present), rows.reshape(-1)
    size, box = np.zeros(count, np.int64), np.zeros((count, 6), np.int64)
    centroid = np.zeros((count, 3))
    mean, deviation = np.zeros((2, count, checked.channels))
    _core.measure_regions(loaded.core, flat_rows, size, centroid, box, mean, deviation, workers)
    edges, boundary_length = find_borders(rows, count, checked.spacing, workers)
    return RegionGraph(
        label=present,
        size=size,
        centroid=centroid[:, -ndim:],
        box=box.reshape(count, 2, 3)[..., -ndim:].reshape(count, 2 * ndim),
        mean=unscaled(mean, loaded.unit, loaded.offset),
        deviation=unscaled(deviation, loaded.unit),
        edges=edges,
        boundary_length=boundary_length,
    )

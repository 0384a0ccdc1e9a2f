"""A tree of nested regions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg._arguments import integer, number
from fastseg._arrays import Array, Floats
from fastseg._config import resolve_workers
from fastseg._inputs import (
    INT32_MAX,
    ChannelAxis,
    ImageLike,
    SpacingLike,
    as_image,
    as_labels,
    require_int32_pixels,
)
from fastseg.filters.row_loader import Color
from fastseg.labels.pooling import Mosaic
from fastseg.regions.agglomeration import (
    MERGE,
    BorderModel,
    RegionSums,
    find_parents,
    group_leaves,
    meeting_levels,
    merged_groups,
)
from fastseg.regions.appearance import as_strengths
from fastseg.regions.border_weights import border_model
from fastseg.regions.boundary_strength import boundary_strengths
from fastseg.regions.leaves import basins_of_map, default_scale, measure_leaves

DEFAULT_LEVEL = 0.45  # With the best covering of the BSDS500 training set.
_LEVELS = np.float32(1e-6), np.float32(1)


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """Regions that merge two at a time, from many small ones to one.

    The tree's first ``n`` nodes are the leaves, and the others follow by rising level.

    Attributes
    ----------
    leaves : int32 array of the image's spatial shape
        Each pixel's leaf, from 0; -1 outside the mask.
    parents : (2 n - 1,) int32 array
        The root is last, and its own parent.
    levels : (2 n - 1,) float32 array
        At which each node forms: 0 for a leaf, else above 0 and at most 1. Parts that the mask
        keeps apart meet at 1.
    boundaries : float32 array of the image's spatial shape
        The level at which a pixel joins the next along each axis, the greatest of them. So lines
        are one pixel thin, and ``boundaries >= level`` outlines ``cut(level=level)``.
    """

    leaves: NDArray[np.int32]
    parents: NDArray[np.int32]
    levels: Floats
    boundaries: Floats

    @property
    def n_leaves(self) -> int:
        return (len(self.parents) + 1) // 2

    def cut(self, n_regions: int | None = None, *, level: float | None = None) -> NDArray[np.int32]:
        """One segmentation. Each region of a finer cut lies within one of a coarser.

        Parameters
        ----------
        n_regions : int, optional
            There are exactly so many, or all the leaves if those are fewer.
        level : float, optional
            From 0 to 1: boundaries of at least this level stay. With neither option, 0.45.

        Returns
        -------
        int32 array of the image's spatial shape
            Regions count from 1, with 0 outside the mask.
        """
        leaves = self.n_leaves
        if n_regions is None:
            limit = DEFAULT_LEVEL if level is None else number("level", level, maximum=1)
            merges = int(np.searchsorted(self.levels[leaves:], np.float32(limit)))
        elif level is None:
            merges = max(0, leaves - integer("n_regions", n_regions, minimum=1))
        else:
            raise TypeError("pass n_regions or level, not both")
        regions = np.append(group_leaves(self.parents, leaves, merges) + 1, np.int32(0))
        return regions.take(self.leaves)


def _joined_at_the_top(merges: Array, leaves: int) -> Array:
    """With further merges that make one tree of a forest."""
    if len(merges) >= leaves - 1:
        return merges
    trees = merged_groups(leaves, merges)
    firsts = np.unique(trees, return_index=True)[1]
    further = np.zeros(len(firsts) - 1, MERGE)
    further["leaves"][:, 1], further["level"] = firsts[:0:-1], 1
    return np.concatenate([merges, further])


def merge_by_mean(
    mosaic: Mosaic, sums: Array, workers: int, sizes: Floats | None = None, speck: float = 0
) -> Hierarchy:
    """Merge across the border of least mean strength, from that strength's sum along each.

    Specks of about the given size, left where runs disagree on a boundary's place, go early.
    """
    count, model = mosaic.regions, BorderModel.of_means(speck)
    sizes = np.ones(count, np.float32) if sizes is None else sizes
    merges = RegionSums.of_strengths(sizes, mosaic.edges, mosaic.lengths, sums).merges(model)
    merges["level"] = merges["level"].clip(*_LEVELS)
    boundaries = mosaic.draw(meeting_levels(count, merges, mosaic.edges), workers)
    merges = _joined_at_the_top(merges, count)
    levels = np.concatenate([np.zeros(count, np.float32), merges["level"]])
    return Hierarchy(mosaic.rows, find_parents(count, merges), levels, boundaries)


def hierarchy(
    image: ImageLike,
    *,
    boundaries: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    scale: int | None = None,
    color: Color = "lab",
    value_range: tuple[float, float] | None = None,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    rng: Any = 0,
    workers: int | None = None,
) -> Hierarchy:
    """Find nested regions at all levels of detail, and the strength of each boundary.

    Small regions are merged by the local contrast of brightness, colour and texture at five
    scales, by their histograms, and by the eigenvectors of a normalized cut. A level is roughly the
    share of people who would draw that boundary. Time is about O(pixels).

    Parameters
    ----------
    image : array or Image
    boundaries : array of the image's spatial shape, optional
        Your own strengths, from 0 to 1; a greater range is scaled to that. They take the place of
        the image's values, and a level is then the mean strength along a border.
    labels : int array of the image's spatial shape, optional
        Your own superpixels. They become the leaves, in the order of their labels.
    scale : int, optional
        Contrast is measured on cells of so many pixels a side, and details under about three cells
        are lost. Outlines keep the full resolution. By default, the least that leaves 0.5 million
        cells, or 4.5 million in a volume.
    color, value_range, channel_axis, spacing, mask, rng, workers
        See docs/conventions.md.

    Returns
    -------
    Hierarchy
        With ``.cut()``, ``.boundaries`` and ``.parents``.

    References
    ----------
    P. Arbelaez, M. Maire, C. Fowlkes and J. Malik, "Contour detection and hierarchical image
    segmentation", 2011.

    Examples
    --------
    >>> tree = fs.hierarchy(np.repeat([[0, 30, 200]], 20, axis=1).repeat(40, axis=0))
    >>> tree.cut(3)[0, ::10], tree.cut(2)[0, ::10]
    (array([1, 1, 2, 2, 3, 3], dtype=int32), array([1, 1, 1, 1, 2, 2], dtype=int32))
    """
    workers, checked = resolve_workers(workers), as_image(image, channel_axis, spacing, mask)
    shape, mosaic, strengths = checked.shape, None, None
    require_int32_pixels(shape)
    scale = default_scale(checked) if scale is None else scale
    scale = integer("scale", scale, minimum=1, maximum=INT32_MAX)
    if boundaries is not None:
        strengths, checked = as_strengths("boundaries", boundaries, checked, workers)
        strengths /= max(1, float(strengths.max()))
    if labels is not None:
        given = as_labels("labels", labels, shape, missing=-1).copy()
        checked = checked.narrowed(given >= 0)
        mosaic = Mosaic.of_labels(given, checked.mask, checked.steps, workers)
    if checked.mask is not None and not checked.mask.any():
        none = np.empty(0, np.int32), np.empty(0, np.float32)
        return Hierarchy(np.full(shape, -1, np.int32), *none, np.zeros(shape, np.float32))
    if strengths is not None:
        mosaic = mosaic or basins_of_map(strengths, checked, workers)
        return merge_by_mean(mosaic, mosaic.sum_along(strengths[None], (1, 1, 1))[:, 0], workers)
    mosaic, leaves, has_color, speck = measure_leaves(
        checked, mosaic, scale, color, value_range, rng, workers
    )
    sums = boundary_strengths(leaves, border_model(has_color), workers) * mosaic.lengths
    return merge_by_mean(mosaic, sums, workers, leaves.sizes, speck)


def segment(
    image: ImageLike,
    n_regions: int | None = None,
    *,
    scale: int | None = None,
    color: Color = "lab",
    value_range: tuple[float, float] | None = None,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    rng: Any = 0,
    workers: int | None = None,
) -> NDArray[np.int32]:
    """Divide an image or a volume into connected regions, much as a person would.

    This is one cut of :func:`hierarchy`. To try several, call that.

    Parameters
    ----------
    image : array or Image
    n_regions : int, optional
        By default, as many as there are distinct ones.
    scale
        See :func:`hierarchy`.
    color, value_range, channel_axis, spacing, mask, rng, workers
        See docs/conventions.md.

    Returns
    -------
    int32 array of the image's spatial shape
        Regions count from 1, with 0 outside the mask.

    Examples
    --------
    >>> disc = np.hypot(*(np.indices((60, 90)) - 30)) < 20
    >>> np.unique(fs.segment(disc))
    array([1, 2], dtype=int32)
    """
    if n_regions is not None:
        n_regions = integer("n_regions", n_regions, minimum=1)
    checked = as_image(image, channel_axis, spacing, mask).as_public()
    return hierarchy(
        checked, scale=scale, color=color, value_range=value_range, rng=rng, workers=workers
    ).cut(n_regions)

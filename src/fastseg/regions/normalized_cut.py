"""Normalized cuts of an image or of a graph."""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg._arguments import choice, integer, number
from fastseg._arrays import Array, as_array, is_sparse
from fastseg._config import resolve_workers
from fastseg._inputs import ChannelAxis, ImageLike, SpacingLike, as_image, as_labels
from fastseg.filters.row_loader import Color
from fastseg.labels.components import keep_largest_pieces
from fastseg.labels.numbering import number_regions, numbered_in_order
from fastseg.regions.affinity import Options, image_graph
from fastseg.regions.partition import partition, split_recursively
from fastseg.regions.weighted_graph import as_graph

_MAX_K_WAY = 256  # Its dense eigenproblem grows with the cube, and cannot be interrupted.


def normalized_cut(
    image: ImageLike | Any,
    n_segments: int | None = None,
    *,
    method: Literal["auto", "k-way", "recursive"] = "auto",
    max_cut: float | None = None,
    labels: ArrayLike | None = None,
    color: Color = "lab",
    value_range: tuple[float, float] | None = None,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> NDArray[np.int32]:
    """Divide an image, or a graph, into parts that are large and weakly tied to each other.

    Seeks a low :func:`cut_value`; the least is NP-hard. The eigenvectors of a coarse version of the
    graph give a start, which is improved node by node on ever finer ones. Time is about O(pixels)
    for a few segments. Parts that are not connected at all are separated first.

    Parameters
    ----------
    image : array or Image, or a SciPy sparse array
        An image is cut by its default :func:`affinity`. Only a sparse array is an affinity itself.
    n_segments : int, optional
        There are so many, unless the nodes or ``max_cut`` allow fewer. Optional with ``max_cut``.
    method : {"auto", "k-way", "recursive"}
        All parts at once, up to 256; or by halving the part with the cheapest cut, again and
        again. ``"auto"`` is recursive if there is a ``max_cut``, or for more than 256 segments.
    max_cut : float, optional
        A part stays whole if halving it has a value above this. Try 0.0002 on pixels, and 0.02 on
        superpixels.
    labels : int array of the image's spatial shape, optional
        Superpixels, which are cut in place of the pixels.
    color, value_range, channel_axis, spacing, mask, workers
        See docs/conventions.md.

    Returns
    -------
    int32 array of the image's spatial shape, or with an entry for each node
        Regions count from 1, with 0 outside the mask. In an image, each is connected, unless the
        mask has more parts than there are regions.

    References
    ----------
    J. Shi and J. Malik, "Normalized cuts and image segmentation", 2000.
    I. Dhillon, Y. Guan and B. Kulis, "Weighted graph cuts without eigenvectors", 2007.

    Examples
    --------
    >>> fs.normalized_cut([[0, 0, 0, 0, 0, 9, 9, 9, 9, 9]], 2)
    array([[1, 1, 1, 1, 1, 2, 2, 2, 2, 2]], dtype=int32)
    """
    if n_segments is None and max_cut is None:
        raise TypeError("pass n_segments, max_cut or both")
    count = math.inf if n_segments is None else integer("n_segments", n_segments, minimum=1)
    limit = math.inf if max_cut is None else number("max_cut", max_cut)
    if choice("method", method, ("auto", "k-way", "recursive")) == "auto":
        method = "k-way" if max_cut is None and count <= _MAX_K_WAY else "recursive"
    if method == "k-way" and (max_cut is not None or count > _MAX_K_WAY):
        raise ValueError(f'max_cut, or more than {_MAX_K_WAY} segments, need method="recursive"')
    workers, nodes = resolve_workers(workers), None
    if not is_sparse(image):
        checked = as_image(image, channel_axis, spacing, mask)
        options = Options(color=color, value_range=value_range)
        graph, nodes = image_graph(checked, labels, options, workers)
        if graph.nodes == 0:
            return np.zeros(checked.shape, np.int32)
    elif all(option is None for option in (labels, mask, spacing, value_range)):
        graph = as_graph(image)
    else:
        raise TypeError("labels, mask, spacing and value_range apply to an image, not an affinity")

    count = int(min(count, graph.nodes))
    if method == "k-way":
        parts = partition(graph, count, workers).parts
    else:
        parts = split_recursively(graph, count, limit, workers)
    if nodes is not None:
        parts = keep_largest_pieces(np.append(parts, np.int32(-1)).take(nodes), workers)
    return numbered_in_order(parts)


def cut_value(
    affinity: Any, labels: ArrayLike, *, normalized: bool = True, workers: int | None = None
) -> float:
    """The value of a partition of a graph.

    Parameters
    ----------
    affinity : (n, n) sparse or dense array
    labels : int array of n entries
        A region map will do; with a mask, pass ``regions[mask]``. Nodes with a negative label are
        left out, with their edges.
    normalized : bool
        If True, the sum over the parts of the affinity that leaves a part over that of all its
        nodes. If False, the total affinity between parts, with each pair counted once.

    Examples
    --------
    >>> chain = [[0, 3, 0, 0], [3, 0, 2, 0], [0, 2, 0, 3], [0, 0, 3, 0]]
    >>> fs.cut_value(chain, [1, 1, 2, 2]), fs.cut_value(chain, [1, 1, 2, 2], normalized=False)
    (0.5, 2.0)
    """
    graph, given = as_graph(affinity), as_array("labels", labels)
    if given.size != graph.nodes:
        raise ValueError(
            f"labels must have an entry for each of the {graph.nodes} nodes, not {given.size}"
        )
    present, groups = number_regions(as_labels("labels", labels, given.shape, missing=-1), None)
    if not len(present):
        return 0.0
    parts = graph.contracted(groups.reshape(-1), len(present), resolve_workers(workers))
    cuts: Array = parts.degrees()
    return float(np.sum(cuts / parts.volumes) if normalized else cuts.sum() / 2)

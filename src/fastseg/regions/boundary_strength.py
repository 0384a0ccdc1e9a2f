"""How likely each border between small regions is to be part of a true boundary."""

import math

import numpy as np

from fastseg._arrays import Floats, Shape
from fastseg.labels.pooling import Mosaic
from fastseg.regions.agglomeration import (
    BorderModel,
    RegionSums,
    meeting_levels,
    merged_groups,
)
from fastseg.regions.local_contrast import LocalContrast
from fastseg.regions.spectral import embed_roughly
from fastseg.regions.vocabulary import WORDS
from fastseg.regions.weighted_graph import WeightedGraph

_EIGENVECTORS, _SPECTRAL_REGIONS = 16, 400
_STRENGTH_SCALE, _LEAST_AFFINITY, _UNIT_EIGENVALUE = 0.05, 1e-4, 1e-4
_FIRST_SHARE, _LEAVES_PER_REGION = 0.5, 3
_UNIT_AREA, _UNIT_LENGTH = 1000.0, 30.0
# Greedy merging is chancy, so runs in which these shares merge in a round are averaged.
_SHARES = [0.2, 0.26, 0.32, 0.38, 0.44, 0.5, 0.56, 0.62]


def measure_mosaic(mosaic: Mosaic, contrast: LocalContrast, cell: Shape, zoom: float) -> RegionSums:
    """``cell`` is a pixel of the contrast, in the mosaic's. The eigenvectors are left at 0.

    Sizes are as in a picture ``zoom`` times smaller than the mosaic, so that they mean the same at
    any resolution.
    """
    ndim, traits = len(cell), mosaic.sum_inside(contrast.traits, cell)
    counts = [mosaic.count_inside(words, WORDS, cell) for words in contrast.words]
    spare = np.zeros((mosaic.regions, 16), np.float32)
    parts = [*counts, spare[:, :_EIGENVECTORS], traits, spare[:, : -traits.shape[1] % 16]]
    widths = np.array([WORDS, WORDS, _EIGENVECTORS, 1, 1, traits.shape[1] - 2], np.int64)
    unit = np.float32(math.prod(mosaic.steps) / (zoom * math.sqrt(_UNIT_AREA)) ** ndim)
    borders = np.column_stack([mosaic.lengths.astype("f4"), mosaic.sum_along(contrast.cues, cell)])
    borders /= (zoom * _UNIT_LENGTH) ** (ndim - 1)
    sizes, descriptors = counts[0].sum(axis=1) * unit, np.hstack(parts) * unit
    return RegionSums(ndim, mosaic.edges, borders, sizes, descriptors, widths, len(counts))


def with_eigenvectors(leaves: RegionSums, model: BorderModel) -> RegionSums:
    """Describe regions by where they lie in the spectral embedding of a few hundred larger ones.

    That closes contours over the gaps that local contrast leaves.
    """
    count = len(leaves.sizes)
    isolated = count - int(np.count_nonzero(np.bincount(leaves.edges.reshape(-1))))
    merges = leaves.merges(model, _SHARES[3], _SPECTRAL_REGIONS + isolated)
    groups = merged_groups(count, merges)
    coarse, _ = leaves.grouped(groups)
    if not len(coarse.edges):
        return leaves
    strengths = coarse.strengths(model).astype(np.float64)
    affinities = coarse.borders[:, 0] * (np.exp(-strengths / _STRENGTH_SCALE) + _LEAST_AFFINITY)
    graph = WeightedGraph.of_edges(coarse.edges, affinities, coarse.sizes.astype(np.float64))
    found = embed_roughly(graph, _EIGENVECTORS - 1)
    scales = np.sqrt(_UNIT_EIGENVALUE * graph.volumes.sum() / found.values)
    places = (found.vectors * scales).astype(np.float32)
    places -= np.median(places, axis=0)
    descriptors = leaves.descriptors.copy()
    descriptors[:, 2 * WORDS : 2 * WORDS + places.shape[1]] = places[groups] * leaves.sizes[:, None]
    return leaves._replace(descriptors=descriptors)


def boundary_strengths(leaves: RegionSums, model: BorderModel, workers: int) -> Floats:
    """From 0 to 1, for each edge. The first merges, which are seldom in doubt, are made once."""
    count = len(leaves.sizes)
    merges = leaves.merges(model, _FIRST_SHARE, max(_SPECTRAL_REGIONS, count // _LEAVES_PER_REGION))
    regions, places = leaves.grouped(merged_groups(count, merges))
    shared = with_eigenvectors(regions, model).average_levels(model, _SHARES, workers)
    strengths = np.append(shared, np.float32(0))[places]
    strengths[places < 0] = meeting_levels(count, merges, leaves.edges[places < 0])
    return strengths

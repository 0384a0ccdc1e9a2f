"""A cost for lying far from a label's seeds."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from fastseg._inputs import CheckedImage
from fastseg.cuts.regional import Costs
from fastseg.cuts.seeds import Seeds
from fastseg.paths.distance_field import least_costs
from fastseg.paths.step_model import CostArray, CostMap
from fastseg.paths.strategy import as_strategy

# Chosen together with the constants of regional.py.
# The cost of a step: on flat ground, and for each nat against the label. A typical slope adds 1.
_FLAT_STEP, _STEP_PER_NAT = 0.5, 0.5
_LOG_RATIO_LIMITS = (0.25, 1.5)
DEFAULT_PRIOR = 4.0
NEIGHBORS = {2: 8, 3: 6}


def prior_limit(colors_of_seeds: Costs, seeds: Seeds) -> float:
    """The prior must not outweigh the colours, or a label whose seeds are merely nearer floods the
    image. So it is limited by how strongly the seeds' own colours speak for their labels.
    """
    against = colors_of_seeds - colors_of_seeds.min(axis=0)
    against[seeds.classes, np.arange(len(seeds.pixels))] = np.inf
    evidence = np.mean(np.bincount(seeds.classes, against.min(axis=0)) / np.bincount(seeds.classes))
    return float(np.clip(evidence / DEFAULT_PRIOR, *_LOG_RATIO_LIMITS))


def ground_costs(colors: Costs, steepness: NDArray[np.float32]) -> Costs:
    """Edges count far, and so do colours that speak against the label."""
    ground: Costs = colors - colors.min(axis=0)
    ground *= _STEP_PER_NAT
    ground += steepness.reshape(-1) + _FLAT_STEP
    return ground


def prior_of(distances: Iterable[NDArray[np.float64]], limit: float, out: Costs) -> Costs:
    """The log of how much farther each pixel is from each label's seeds than from the nearest."""
    for row, distance in zip(out, distances, strict=True):
        np.minimum(distance.reshape(-1), 1e12, out=row, casting="unsafe")
        np.log(np.add(row, 1, out=row), out=row)
    out -= out.min(axis=0)
    np.minimum(out, limit, out=out)
    return out


def distance_prior(
    image: CheckedImage, steepness: NDArray[np.float32], colors: Costs, seeds: Seeds, workers: int
) -> Costs:
    def distances(row: Costs, pixels: NDArray[np.int64]) -> NDArray[np.float64]:
        array = CostArray.of(row.reshape(image.shape), image.steps, image.mask, workers)
        costs = CostMap.of(array, NEIGHBORS[len(image.shape)], cut_corners=True)
        return least_costs(costs, as_strategy(costs, has_goal=False).core, pixels, workers)[0]

    ground, limit = ground_costs(colors, steepness), prior_limit(colors[:, seeds.pixels], seeds)
    return prior_of(map(distances, ground, seeds.by_class(), strict=True), limit, out=ground)

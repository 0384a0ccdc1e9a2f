"""A cost for lying far from a label's seeds."""

from __future__ import annotations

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


def distance_prior(
    image: CheckedImage, steepness: NDArray[np.float32], colors: Costs, seeds: Seeds, workers: int
) -> Costs:
    """The log of how much farther each pixel is from each label's seeds than from the nearest.

    The distance is geodesic: edges count far, and so do colours that speak against the label.
    """
    neighbors = 8 if len(image.shape) == 2 else 6
    prior: Costs = colors - colors.min(axis=0)
    # The prior must not outweigh the colours, or a label whose seeds are merely nearer floods the
    # image. So it is limited by how strongly the seeds' own colours speak for their labels.
    against = prior[:, seeds.pixels]
    against[seeds.classes, np.arange(len(seeds.pixels))] = np.inf
    evidence = np.mean(np.bincount(seeds.classes, against.min(axis=0)) / np.bincount(seeds.classes))
    limit = float(np.clip(evidence / DEFAULT_PRIOR, *_LOG_RATIO_LIMITS))

    prior *= _STEP_PER_NAT
    prior += steepness.reshape(-1) + _FLAT_STEP
    for row, pixels in zip(prior, seeds.by_class(), strict=True):
        ground = CostArray.of(row.reshape(image.shape), image.steps, image.mask, workers)
        costs = CostMap.of(ground, neighbors, cut_corners=True)
        distance, _ = least_costs(costs, as_strategy(costs, has_goal=False).core, pixels, workers)
        np.minimum(distance, 1e12, out=row, casting="unsafe")
        np.log(np.add(row, 1, out=row), out=row)
    prior -= prior.min(axis=0)
    np.minimum(prior, limit, out=prior)
    return prior

import numpy as np
import scipy.ndimage
from hypothesis import given

from fastseg.labels.watershed import label_basins
from tests.strategies import generators, maybe_mask, same_partition, shapes


@given(generators, shapes)
def test_each_pixel_goes_with_the_minimum_that_it_drains_to(rng, shape):
    heights, mask = (
        rng.permutation(np.prod(shape)).reshape(shape).astype("f4"),
        maybe_mask(rng, shape),
    )
    valid = np.ones(shape, bool) if mask is None else mask
    cross = scipy.ndimage.generate_binary_structure(len(shape), 1)
    lowest = scipy.ndimage.minimum_filter(
        np.where(valid, heights, 1e6), footprint=cross, mode="nearest"
    )
    drains = np.arange(heights.size)
    drains[heights[valid].astype(int)] = lowest[valid]
    for _ in range(14):
        drains = drains[drains]
    basins, count = label_basins(heights, mask, (1.0,) * len(shape), 2)
    assert same_partition(basins, np.where(valid, drains[heights.astype(int)], -1))
    assert count == basins.max() + 1


def test_level_ground_is_one_basin():
    basins, _ = label_basins(np.float32([[0, 0, 0, 5, 6, 1, 1]]), None, (1.0, 1.0), 1)
    assert basins.tolist() == [[0, 0, 0, 0, 1, 1, 1]]

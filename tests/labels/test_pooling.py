import numpy as np
from hypothesis import given

from fastseg.filters.planes import count_cells
from fastseg.labels.pooling import Mosaic
from tests.strategies import generators, shapes


@given(generators, shapes)
def test_sums_match_numpy(rng, shape):
    labels, steps = rng.integers(-1, 6, shape, np.int32), rng.uniform(1, 2, len(shape))
    mosaic, cell = (
        Mosaic.of(labels, 6, tuple(steps), 2),
        tuple(rng.integers(1, 4, len(shape)).tolist()),
    )
    words = rng.integers(0, 3, count_cells(shape, cell), np.int32)
    planes = (words == np.arange(3).reshape(3, *[1] * len(shape))).astype(np.float32)
    large = planes[:, *(index // side for index, side in zip(np.indices(shape), cell, strict=True))]
    inside = [large[:, labels == label].sum(axis=1) for label in range(6)]
    np.testing.assert_array_equal(mosaic.sum_inside(planes, cell), inside)
    np.testing.assert_array_equal(mosaic.count_inside(words, 3, cell), inside)

    along = np.zeros((7, 7, 3))
    for axis, step in enumerate(steps):
        ends, values = np.moveaxis(labels, axis, 0), np.moveaxis(np.moveaxis(large, 0, -1), axis, 0)
        pairs = tuple(np.sort([ends[:-1], ends[1:]], axis=0))
        np.add.at(along, pairs, np.maximum(values[:-1], values[1:]) * steps.prod() / step)
    np.testing.assert_allclose(
        mosaic.sum_along(planes, cell), along[tuple(mosaic.edges.T)], rtol=1e-4
    )

import collections

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastseg as fs
from tests.strategies import generators, maybe_mask, maybe_spacing, shapes


@given(generators, shapes, st.sampled_from([(0, 1, 2), (-5, -1, 3, 9), (0, 7, 2**31 - 1), (-1,)]))
def test_matches_plain_numpy(rng, shape, choices):
    labels = rng.choice(choices, shape)
    image = rng.normal(1e6, 3, (*shape, 2))
    mask, spacing = maybe_mask(rng, shape), maybe_spacing(rng, len(shape))
    graph = fs.region_graph(image, labels, channel_axis=-1, mask=mask, spacing=spacing)

    labels = labels if mask is None else np.where(mask, labels, -1)
    assert graph.label.tolist() == sorted(set(labels[labels >= 0].tolist()))
    for row, label in enumerate(graph.label):
        points, values = np.argwhere(labels == label), image[labels == label]
        assert graph.size[row] == len(points)
        assert graph.box[row].tolist() == [*points.min(axis=0), *points.max(axis=0) + 1]
        np.testing.assert_allclose(graph.centroid[row], points.mean(axis=0))
        np.testing.assert_allclose(graph.mean[row], values.mean(axis=0), rtol=0, atol=1e-5)
        np.testing.assert_allclose(graph.deviation[row], values.std(axis=0), atol=1e-5)

    lengths = collections.Counter()
    for axis in range(len(shape)):
        lines = np.moveaxis(labels, axis, 0)
        for pair in zip(lines[:-1].flat, lines[1:].flat, strict=True):
            if 0 <= min(pair) < max(pair):
                lengths[min(pair), max(pair)] += np.prod(np.delete(spacing, axis)) if spacing else 1
    pairs = list(map(tuple, graph.label[graph.edges].tolist()))
    assert pairs == sorted(lengths)
    np.testing.assert_allclose(graph.boundary_length, [lengths[pair] for pair in pairs])


@pytest.mark.parametrize(
    ("labels", "message"),
    [([[0.5, 1]], "whole"), ([[np.nan, 1]], "whole"), ([[2**40, 1]], "whole"), ([1, 2], "shape")],
)
def test_bad_labels(labels, message):
    with pytest.raises(ValueError, match=message):
        fs.region_graph([[1, 2]], labels)

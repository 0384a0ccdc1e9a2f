import numpy as np
import pytest
from hypothesis import given

import fastseg as fs
from tests.strategies import generators, shapes


@given(generators, shapes)
def test_achievable_accuracy_by_counting(rng, shape):
    labels, truths = rng.integers(-1, 9, shape) * 1000, rng.integers(0, 4, (2, *shape))
    mask = rng.random(shape) < 0.9
    labels.flat[0], mask.flat[0] = 0, True
    valid = mask & (labels >= 0)
    right = [
        sum(np.bincount(truth[valid & (labels == label)]).max() for label in set(labels[valid]))
        for truth in truths
    ]
    for given_truths, expected in ((truths[0], right[0]), (list(truths), np.mean(right))):
        found = fs.metrics.achievable_accuracy(labels, given_truths, mask=mask)
        assert found == pytest.approx(expected / valid.sum())


@given(generators, shapes)
def test_leakage_and_boundary_recall_by_counting(rng, shape):
    labels, truth = (np.cumsum(rng.random(shape) < 0.1, axis=-1) for _ in range(2))
    leaked = sum(
        min(np.sum((labels == a) & (truth == b)), np.sum((labels == a) & (truth != b)))
        for a in np.unique(labels)
        for b in np.unique(truth)
    )
    assert fs.metrics.undersegmentation_error(labels, truth) == pytest.approx(leaked / labels.size)

    ours, theirs = (
        np.argwhere(sum(np.diff(m, axis=a, append=m.take([-1], a)) != 0 for a in range(m.ndim)))
        for m in (labels, truth)
    )
    hits = [(np.square(ours - point).sum(axis=1) <= 2).any() for point in theirs] or [1]
    assert fs.metrics.boundary_recall(labels, truth, 1.5) == pytest.approx(np.mean(hits))


def test_bad_input():
    with pytest.raises(ValueError, match="truths must have"):
        fs.metrics.achievable_accuracy([[1, 2]], [[1, 2, 3]])
    with pytest.raises(ValueError, match="no pixel in common"):
        fs.metrics.achievable_accuracy([[1, -1]], [[-1, 2]])

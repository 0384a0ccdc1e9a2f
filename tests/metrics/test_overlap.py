import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastseg as fs
from tests.strategies import generators


def test_iou_and_dice():
    found, truth = np.uint8([[255, 255, 255, 0, 0]]), np.array([[False, True, True, True, True]])
    assert (fs.metrics.iou(found, truth), fs.metrics.dice(found, truth)) == (2 / 5, 4 / 7)
    assert fs.metrics.iou(found, truth, mask=[[0, 1, 1, 1, 0]]) == 2 / 3
    assert fs.metrics.iou(np.ma.masked_equal(found, 0), truth) == 2 / 3
    assert fs.metrics.iou([0], [0]) == fs.metrics.dice([0], [0]) == 1
    with pytest.raises(ValueError, match="found must be boolean"):
        fs.metrics.iou([1, 2], [1, 1])
    with pytest.raises(ValueError, match="one shape"):
        fs.metrics.dice([1], [1, 1])


@given(generators, st.integers(2, 3), st.sampled_from([0.1, 0.5, 1]))
def test_box_recall_matches_painted_boxes(rng, ndim, threshold):
    first = rng.integers(4, size=(14, ndim))
    boxes, painted = (
        np.hstack([first, first + rng.integers(1, 5, first.shape)]),
        np.zeros((14, *[8] * ndim)),
    )
    for canvas, box in zip(painted, boxes, strict=True):
        canvas[tuple(map(slice, box[:ndim], box[ndim:], strict=True))] = 1
    hits = [any(fs.metrics.iou(a, b) >= threshold for a in painted[:10]) for b in painted[10:]]
    assert fs.metrics.box_recall(boxes[:10], boxes[10:], threshold) == np.mean(hits)


def test_no_boxes_and_bad_ones():
    assert fs.metrics.box_recall([], (0, 0, 5, 5)) == 0
    with pytest.raises(ValueError, match="top, left, bottom, right"):
        fs.metrics.box_recall([(5, 5, 2, 2)], (0, 0, 5, 5))

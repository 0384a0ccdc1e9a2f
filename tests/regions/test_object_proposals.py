import numpy as np
import pytest

import fastseg as fs


def test_it_finds_objects_of_several_parts():
    image = np.full((200, 300, 3), 40.0)
    image[20:90, 30:70], image[20:90, 70:120] = (200, 50, 50), (50, 200, 50)
    image[120:180, 180:270] = 220
    found = fs.object_proposals(np.random.default_rng(0).normal(image, 4), 10)
    assert fs.metrics.box_recall(found.boxes, [(20, 30, 90, 120), (120, 180, 180, 270)], 0.9) == 1


def test_it_finds_a_block_in_a_volume():
    volume = np.pad(np.ones((10, 20, 30)), 12)
    found = fs.object_proposals(volume, 1, channel_axis=None)
    assert found.boxes.tolist() == [[12, 12, 12, 22, 32, 42]]


def test_boxes_are_ranked_distinct_and_scored_as_given_ones_are(photo):
    found = fs.object_proposals(photo, 60, max_overlap=0.5)
    assert found.boxes.shape == (60, 4)
    assert (np.diff(found.scores) <= 0).all()
    assert not any(fs.metrics.box_recall(found.boxes[:i], found.boxes[i], 0.501) for i in range(60))
    np.testing.assert_allclose(fs.objectness(photo, found.boxes), found.scores)


def test_overlaps_are_suppressed_greedily(photo):
    tree, kept = fs.hierarchy(photo), []
    for box in fs.object_proposals(tree, 300, max_overlap=1).boxes:
        if not fs.metrics.box_recall(kept, box, 0.60001):
            kept.append(box)
    found = fs.object_proposals(tree, len(kept), max_overlap=0.60001)
    np.testing.assert_array_equal(found.boxes, kept)


def test_the_tight_box_scores_best():
    image = np.pad(np.ones((40, 50)), 40)
    boxes = [
        (40, 40, 80, 90),
        (25, 25, 95, 105),
        (50, 50, 70, 80),
        (20, 40, 60, 90),
        (0, 0, 30, 30),
    ]
    scores = fs.objectness(image, [*boxes, (-9, -9, -1, -1), (5, 5, 5, 9)])
    assert scores[0] > 2 * scores[1:].max()
    assert scores[-2:].tolist() == [0, 0]


def test_plain_and_empty_input(step):
    assert fs.object_proposals(np.zeros((9, 7))).boxes.tolist() == [[0, 0, 9, 7]]
    assert fs.object_proposals(step, mask=step < 0).boxes.shape == (0, 4)
    assert fs.objectness(step, []).shape == (0,)
    with pytest.raises(ValueError, match="top, left"):
        fs.objectness(step, [(9, 0, 3, 5)])

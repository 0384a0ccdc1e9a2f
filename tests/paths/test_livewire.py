import numpy as np
import pytest
from hypothesis import given
from scipy import ndimage

import fastseg as fs
from tests.strategies import generators


def flower(noise):
    rows, columns = np.indices((240, 260)) - 120
    outside = np.hypot(rows, columns) - 80 - 15 * np.cos(5 * np.arctan2(rows, columns))
    colors = np.where(outside[..., None] < 0, (255, 0, 0), (0, 75, 0))  # Of equal grey.
    angles = np.arange(8) * np.pi / 4
    clicks = 120 + (83 + 15 * np.cos(5 * angles)) * np.array([np.sin(angles), np.cos(angles)])
    return np.random.default_rng(0).normal(colors, noise), outside, clicks.T.round()


@pytest.mark.parametrize("noise", [0, 20])
def test_eight_loose_clicks_outline_an_object(noise):
    image, outside, clicks = flower(noise)
    wire = fs.Livewire(image)
    for click in clicks:
        assert abs(outside[wire.anchor(click, snap=6)]) < 1.5
    contour = wire.contour(closed=True).points
    assert np.abs(np.diff(contour, axis=0)).max() == 1
    assert contour[0].tolist() == contour[-1].tolist() == list(wire.anchors[0])
    assert not (wire.close() != (outside < 0))[abs(outside) > 2].any()


def test_a_clean_edge_holds_beside_a_stronger_one():
    radius = np.hypot(*(np.indices((200, 200)) - 100))
    wire = fs.Livewire((radius < 70) * 50 + (radius < 55) * 150)
    for click in ((30.4, 100), (100, 169.7), (170, 100), (100, 30)):
        wire.anchor(click, snap=5)
    assert fs.metrics.iou(wire.close(), radius < 70) > 0.96


def test_the_cursor_gets_the_cheapest_path_from_the_last_anchor(photo):
    wire, cost, rng = fs.Livewire(photo), fs.edge_cost(photo), np.random.default_rng(0)
    for anchor in rng.integers(280, size=(3, 2)):
        wire.anchor(anchor)
        for cursor in rng.integers(280, size=(6, 2)):
            expected = fs.shortest_path(cost, anchor, cursor)
            np.testing.assert_array_equal(wire.path_to(cursor).points, expected.points)


@given(generators)
def test_closing_fills_what_the_contour_surrounds(rng):
    wire = fs.Livewire(np.zeros((40, 50)), cost=rng.random((40, 50)) ** 4)
    for corner in np.array([(0, 0), (0, 35), (25, 35), (25, 0)])[:: rng.choice([-1, 1])]:
        wire.anchor(corner + rng.integers(15, size=2))
    drawn = np.zeros((40, 50), bool)
    drawn[tuple(wire.contour(closed=True).points.T)] = True
    inside, filled = wire.close(), ndimage.binary_fill_holes(drawn)
    assert (drawn <= inside).all()
    assert (inside <= filled).all()
    assert inside.sum() > 0.97 * filled.sum()  # Two wires that touch may shut in a bit of outside.


def test_undo_reset_and_too_few_anchors(step):
    wire = fs.Livewire(step)
    with pytest.raises(ValueError, match="path_to needs 1 or more"):
        wire.path_to((1, 1))
    for point in ((0, 7), (9, 7), (15, 7)):
        wire.anchor(point)
    wire.undo()
    assert wire.path_to((12, 7)).points[0].tolist() == [9, 7]
    with pytest.raises(ValueError, match="close needs 3 or more"):
        wire.close()
    wire.reset()
    assert wire.anchors == []


def test_clicks_outside_the_image_or_the_mask(step):
    wire = fs.Livewire(step, mask=step == 0)
    with pytest.raises(ValueError, match="not a pixel"):
        wire.anchor((3, 16))
    with pytest.raises(ValueError, match="on a wall"):
        wire.anchor((3, 9))
    assert wire.anchor((3, 9), snap=3) == (3, 7)
    assert wire.snap((3, 3)) == (3, 3)


def test_a_volume():
    volume = np.zeros((20, 30, 30))
    volume[10:] = 1
    wire = fs.Livewire(volume, channel_axis=None)
    wire.anchor((7, 2, 2), snap=4)
    assert set(wire.path_to((12, 25, 20), snap=4).points[:, 0]) <= {9, 10}

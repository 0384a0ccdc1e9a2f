import numpy as np
import pytest
from scipy import ndimage

import fastseg as fs
from bench import data


@pytest.mark.parametrize("radius", [3, 12, 150])
def test_keeps_to_the_middle_of_a_bend(radius):
    middle = 3 * radius
    off = np.hypot(*np.indices((5 * radius,) * 2)) - middle
    line = fs.centerline(abs(off) <= radius, (0, middle), (middle, 0))
    assert np.abs(off[tuple(line.points.T)]).max() < 1
    np.testing.assert_allclose(line.radius, radius, atol=1.1)
    assert line.smoothed().length == pytest.approx(np.pi / 2 * middle, rel=0.01, abs=0.8)


def test_a_helix_in_anisotropic_voxels():
    turns, spacing = np.linspace(0, 7, 2000), (2e-6, 1e-6, 1e-6)
    curve = (
        np.stack([4 + 4 * turns, 30 + 20 * np.cos(turns), 30 + 20 * np.sin(turns)])
        .round()
        .astype(int)
    )
    away = np.ones((37, 60, 60), bool)
    away[tuple(curve)] = False
    off = ndimage.distance_transform_edt(away, (2, 1, 1))
    line = fs.centerline((off <= 6) * np.uint8(255), curve[:, 0], curve[:, -1], spacing=spacing)
    assert off[tuple(line.points.T)].max() <= 1.5
    np.testing.assert_allclose(line.radius, 6e-6, rtol=0.12)
    assert line.smoothed().length == pytest.approx(7e-6 * np.hypot(8, 20), rel=0.02)


def test_a_tightly_cropped_region():
    region = np.zeros((40, 180), bool)
    region[:11] = region[:, 169:] = True
    line = fs.centerline(region, (5, 0), (39, 174))
    assert (line.points[:160, 0] == 5).all()
    assert line.radius[[0, 80, -1]].tolist() == [6, 6, 6]


def test_a_thin_diagonal_and_a_full_array():
    assert len(fs.centerline(np.eye(6, dtype=bool), (0, 0), (5, 5)).points) == 6
    assert (fs.centerline(np.ones((9, 40), bool), (0, 0), (8, 39)).points[10:-10, 0] == 4).all()
    assert fs.centerline([[True]], (0, 0), (0, 0)).length == 0


def test_smoothing_gives_the_true_length_of_a_staircase():
    columns = np.arange(201)
    cost = np.full((90, 201), 1e6)
    cost[np.rint(0.42 * columns).astype(int), columns] = 1
    path = fs.shortest_path(cost, (0, 0), (84, 200), spacing=0.5)
    smooth = path.smoothed()
    assert path.length > 1.07 * smooth.length
    assert smooth.length == pytest.approx(0.5 * np.hypot(84, 200), rel=1e-3)
    assert smooth.points[[0, -1]].tolist() == [[0, 0], [84, 200]]
    assert fs.shortest_path(cost, (0, 0), (0, 0)).smoothed().length == 0


@pytest.mark.parametrize(
    ("region", "error", "message"),
    [
        ([[0, 1, 1]], ValueError, r"start \(0, 0\) is outside"),
        ([[1, 0, 1]], fs.NoPathError, "does not join"),
        ([[1, 2, 1]], ValueError, "labels == 1"),
    ],
)
def test_bad_regions(region, error, message):
    with pytest.raises(error, match=message):
        fs.centerline(region, (0, 0), (0, 2))


def test_the_aorta_keeps_off_the_stent(public_data):
    scan = data.stent(public_data)
    aorta = fs.graph_cut(scan, data.aorta_strokes(), channel_axis=None) == 1
    for goal in ((70, 46, 49), (70, 50, 73)):
        line = fs.centerline(aorta, (245, 94, 56), goal)
        assert scan[tuple(line.points.T)].max() < 700  # Metal is above 1000.
        assert line.radius.min() > 3

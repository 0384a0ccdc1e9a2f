import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastseg as fs
from tests.strategies import generators, shapes


def plain_path_array(cost, max_step, cut_corners):
    """Along the first axis. Only in 2-D without ``cut_corners``."""
    totals = cost.astype(float)
    for index in range(1, len(cost)):
        before = np.pad(totals[index - 1], max_step, constant_values=np.inf)
        walls = np.pad(np.isinf(cost[index - 1 : index + 1]).any(axis=0), max_step)
        best = np.full(cost.shape[1:], np.inf)
        for corner in itertools.product(range(2 * max_step + 1), repeat=cost.ndim - 1):
            offer = before[tuple(slice(c, c + n) for c, n in zip(corner, best.shape, strict=True))]
            if not cut_corners:
                passed = range(min(corner[0], max_step), max(corner[0], max_step) + 1)
                offer = np.where(
                    np.any([walls[p : p + len(best)] for p in passed], axis=0), np.inf, offer
                )
            best = np.minimum(best, offer)
        totals[index] += best
    return totals


@given(generators, shapes, st.integers(0, 3), st.booleans())
def test_matches_plain_dynamic_programming(rng, shape, max_step, cut_corners):
    cost = (10 ** rng.uniform(-2, 3, shape)).astype(rng.choice(["f4", "f8"]))
    cost[rng.random(shape) < rng.choice([0, 0.05])] = np.inf
    axis, cut_corners = int(rng.integers(len(shape))), cut_corners or len(shape) == 3
    expected = plain_path_array(np.moveaxis(cost, axis, 0), max_step, cut_corners)
    if np.isinf(expected[-1]).all():
        with pytest.raises(fs.NoPathError):
            fs.seam(cost, axis, max_step=max_step, cut_corners=cut_corners)
        return
    found = fs.seam(cost, axis, max_step=max_step, cut_corners=cut_corners)
    np.testing.assert_array_equal(np.moveaxis(found.distance, axis, 0), expected)
    assert found.cost == expected[-1].min()
    point = rng.choice(np.argwhere(found.distance < np.inf))
    for path, end in ((found, shape[axis] - 1), (found.path_to(point), point[axis])):
        np.testing.assert_array_equal(path.points[:, axis], np.arange(end + 1))
        assert np.abs(np.diff(np.delete(path.points, axis, 1), axis=0)).max(initial=0) <= max_step
        assert path.cost == pytest.approx(cost[tuple(path.points.T)].sum(dtype=float))
    np.testing.assert_array_equal(path.points[-1], point)


@pytest.mark.parametrize("value", [0, 1])
def test_even_ground_gives_the_straight_line(value):
    path = fs.seam(np.full((21, 21), value), max_step=10**12).path_to((10, 20))
    assert path.points.tolist() == [[10, column] for column in range(21)]


def test_a_start():
    found = fs.seam(np.arange(9.0)[:, None] * np.ones(5), start=(7, 0))
    assert found.points[:, 0].tolist() == [7, 6, 5, 4, 3]
    with pytest.raises(fs.NoPathError, match="no seam reaches"):
        found.path_to((0, 4))
    with pytest.raises(ValueError, match="first side"):
        fs.seam(np.ones((5, 5)), start=(2, 1))


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("depth", [(), (3,)])
def test_a_diagonal_wall_holds(value, depth):
    cost = np.moveaxis(np.where(np.eye(7), value, np.ones((*depth, 7, 7))), 0, -1 if depth else 0)
    with pytest.raises(fs.NoPathError):
        fs.seam(cost, max_step=3)
    assert fs.seam(cost, cut_corners=True).cost == 7


@given(generators)
def test_the_order_of_the_other_axes_does_not_matter(rng):
    cost = np.where(rng.random((6, 9, 8)) < 0.25, np.inf, rng.random((6, 9, 8)))
    cost[:, 0, 0] = 1
    turned = fs.seam(cost.transpose(0, 2, 1), 0, max_step=2).distance.transpose(0, 2, 1)
    np.testing.assert_array_equal(fs.seam(cost, 0, max_step=2).distance, turned)

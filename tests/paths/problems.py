import itertools

import numpy as np
import pytest
from hypothesis import strategies as st

from tests.reference import paths as reference
from tests.strategies import generators, maybe_spacing, shapes

tiny_shapes = st.tuples(st.integers(1, 9), st.integers(1, 9)) | st.just((3, 3, 4))


@st.composite
def problems(draw, shapes=shapes):
    rng, shape = draw(generators), draw(shapes)
    kinds = (rng.uniform(1, 9, shape), 10 ** rng.uniform(-4, 5, shape), rng.integers(3, size=shape))
    cost = draw(st.sampled_from(kinds)).astype(draw(st.sampled_from(["f4", "f8"])))
    walls = rng.random(shape) < draw(st.sampled_from([0, 0.1, 0.35]))
    points = rng.integers(shape, size=(5, len(shape)))
    walls[tuple(points.T)] = False
    cost[cost == 0] = rng.choice([0.0, -0.0])
    cost[walls] = rng.choice([np.nan, np.inf], walls.sum())
    options = {
        "neighbors": draw(st.sampled_from([4, 8, 16] if len(shape) == 2 else [6, 18, 26])),
        "cut_corners": draw(st.booleans()),
        "spacing": maybe_spacing(rng, len(shape)),
    }
    options["charge"] = rng.choice(["mean", "entered"], p=[0.7, 0.3]).item()
    if rng.random() < 0.3:
        factors = [
            rng.uniform(0.2, 3),
            np.inf,
            0,
            rng.choice([0.5, 2, np.inf], shape),
            rng.random(shape),
        ]
        offsets = reference.offsets(len(shape), options["neighbors"])
        options["by_direction"] = {
            o: factors[rng.integers(5)] for o in offsets if rng.random() < 0.5
        }
    return cost, points, options


def assert_is_path(path, start, goal, graph, shape, spacing, combine=sum):
    assert [path.points[0].tolist(), path.points[-1].tolist()] == [list(start), list(goal)]
    nodes = np.ravel_multi_index(path.points.T, shape)
    steps = list(itertools.pairwise(nodes))
    assert all(head in graph[tail].indices for tail, head in steps)
    assert path.cost == pytest.approx(combine([0, *(graph[step] for step in steps)]), rel=1e-10)
    moves = np.diff(path.points, axis=0) * (spacing or 1)
    assert path.length == pytest.approx(np.linalg.norm(moves, axis=1).sum())

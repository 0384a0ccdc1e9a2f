import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import fastseg as fs
from bench import data
from tests.reference import boundaries as reference
from tests.strategies import generators, image_shapes


@given(generators, image_shapes | st.just((30, 200)))
def test_thinning_matches_the_published_rule(rng, shape):
    blobs = ndimage.gaussian_filter(rng.normal(size=shape), rng.uniform(0, 3)) > 0
    thinned = reference.thin(blobs)
    assert fs.metrics.boundary_benchmark([blobs], [thinned], 1, tolerance=0).ods == thinned.any()


@given(generators, image_shapes, st.floats(0, 0.1))
def test_counts_match_scipys_assignment(rng, shape, tolerance):
    strength = rng.random(shape) * (rng.random(shape) < 0.3)
    people = rng.random((3, *shape)) < np.c_[[0.02, 0.1, 0.3]][..., None]
    scores = fs.metrics.boundary_benchmark([strength], [people], 3, tolerance=tolerance)
    for threshold, precision, recall in zip(
        (0.25, 0.5, 0.75), scores.precision, scores.recall, strict=True
    ):
        found, reach = reference.thin(strength >= threshold), tolerance * np.hypot(*shape)
        matches = [reference.matched(found, person, reach).sum() for person in people]
        assert recall == pytest.approx(sum(matches) / max(people.sum(), 1))
        assert max(matches) <= round(precision * found.sum()) <= sum(matches)


@given(generators)
def test_the_matching_is_the_nearest(rng):
    """Shown through precision, with a second person who draws just the pixels that should match."""
    found = np.zeros((60, 200), bool)
    found[::2, ::2] = rng.random((30, 100)) < 0.03
    truth, reach = rng.random(found.shape) < 0.005, 0.1 * np.hypot(60, 200)
    chosen = [
        reference.matched(
            found, truth, reach, lambda apart, s=sign: s * 0.02 * np.sin(np.c_[: len(apart)])
        )
        for sign in (-1, 1)
    ]
    echo = np.zeros_like(found)
    echo[found] = chosen[0] | chosen[1]  # All of those that nearly tie.
    scores = fs.metrics.boundary_benchmark([found], [[truth, echo]], 1, tolerance=0.1)
    assert round(scores.precision[0] * found.sum()) <= echo.sum() + 1


def test_the_official_answers(public_data):
    strengths, _, people = zip(*data.known_answers(public_data, "Boundaries"), strict=True)
    scores = fs.metrics.boundary_benchmark(strengths, people, thresholds=5)
    assert (scores.ods, scores.ois, scores.ap) == pytest.approx((0.7046, 0.7087, 0.3076), abs=0.002)
    assert scores.threshold == pytest.approx(1 / 6)
    np.testing.assert_allclose(scores.recall, [0.6024, 0.4432, 0.3833, 0.3804, 0.2741], atol=0.001)


def test_a_float32_strength_meets_its_own_threshold():
    assert fs.metrics.boundary_benchmark([np.eye(5, dtype="f4") * 0.7], [np.eye(5)], [0.7]).ods == 1


def test_each_image_has_its_own_best_threshold_in_ois():
    line, clutter = np.zeros((2, 50, 50))
    line[10], clutter[30] = 1, 1
    strengths = [0.4 * line + 0.2 * clutter, 0.8 * line + 0.6 * clutter]
    seen = []
    scores = fs.metrics.boundary_benchmark(
        iter(strengths),
        [line, line],
        [0.1, 0.3, 0.5, 0.7, 0.9],
        progress=lambda *step: seen.append(step),
    )
    assert (scores.ois, scores.ods, scores.threshold) == pytest.approx((1, 0.8, 0.3))
    assert seen == [(1, 1), (2, 1)]


@pytest.mark.parametrize(
    ("strengths", "truths", "message"),
    [
        ([], [], "empty"),
        ([np.eye(4)], [], "equally many"),
        (np.eye(4), [np.eye(4)] * 4, "a list of maps"),
        ([255 * np.eye(4)], [np.eye(4)], r"from 0 to 1, but is 255.0 at \(0, 0\)"),
        ([np.ma.masked_equal(np.eye(4), 1)], [np.eye(4)], "no masks"),
        ([np.eye(4)], [np.eye(5)], "its map's shape"),
        ([np.eye(4)], [np.arange(16).reshape(4, 4)], "must be boolean"),
    ],
)
def test_bad_input(strengths, truths, message):
    with pytest.raises(ValueError, match=message):
        fs.metrics.boundary_benchmark(strengths, truths)

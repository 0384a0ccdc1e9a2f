import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy

import fastseg as fs
from bench import data
from tests.strategies import generators


@given(generators, st.sampled_from([(2, 1), (9, 14), (3, 4, 5), (50,)]))
def test_match_their_definitions(rng, shape):
    labels, truths = rng.integers(5, size=shape) * 9999, rng.integers(4, size=(3, *shape))
    mask = rng.random(shape) < 0.8
    mask.flat[:2] = True
    ours, covered, agreeing, bits = labels[mask], [], [], []
    for theirs in truths[:, mask]:
        overlaps = [
            max(
                np.sum((ours == a) & (theirs == b)) / np.sum((ours == a) | (theirs == b))
                for a in set(ours)
            )
            for b in theirs
        ]
        alike = (ours[:, None] == ours) == (theirs[:, None] == theirs)
        own, true, joint = (
            entropy(np.unique(v, return_counts=True)[1], base=2)
            for v in (ours, theirs, ours + theirs)
        )
        covered.append(np.mean(overlaps))
        agreeing.append(alike[np.triu_indices(len(ours), 1)].mean())
        bits.append(2 * joint - own - true)
    measures = fs.metrics.covering, fs.metrics.rand_index, fs.metrics.variation_of_information
    for measure, expected in zip(measures, (covered, agreeing, bits), strict=True):
        assert measure(labels, truths, mask=mask) == pytest.approx(np.mean(expected))
        assert measure(np.where(mask, labels, -1), truths[0]) == pytest.approx(expected[0])


def test_the_official_answers(public_data):
    _, scales, people = zip(*data.known_answers(public_data, "Segmentation"), strict=True)

    def each(measure, scale):
        return [measure(own[scale], truths) for own, truths in zip(scales, people, strict=True)]

    pooled = np.average(each(fs.metrics.covering, 1), weights=[len(truths) for truths in people])
    assert pooled == pytest.approx(0.654023, abs=1e-5)
    assert np.mean(each(fs.metrics.rand_index, 0)) == pytest.approx(0.826926, abs=1e-5)
    assert np.mean(each(fs.metrics.variation_of_information, 1)) == pytest.approx(1.36877, abs=1e-5)

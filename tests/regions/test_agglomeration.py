import numpy as np
import scipy.special
from hypothesis import given
from hypothesis import strategies as st

from fastseg.regions.agglomeration import BorderModel, RegionSums, meeting_levels
from tests.strategies import generators

FLOORS = np.full(8, 0.05, np.float32)


def random_regions(rng, count):
    edges = np.argwhere(
        np.triu(rng.random((count, count)) < 0.3, 1) | np.eye(count, k=1, dtype=bool)
    )
    borders, sizes = rng.uniform(0.1, 3, (len(edges), 3)), rng.uniform(0.1, 3, count)
    arrays = (a.astype(np.float32) for a in (borders, sizes, rng.random((count, 48))))
    return RegionSums(2, edges.astype(np.int32, "C"), *arrays, np.array([16, 16, 3]), 1)


def features(regions):
    means = regions.descriptors / regions.sizes[:, None]
    parts = np.sqrt(means[:, :16]), means[:, 16:32], means[:, 32:35]
    differences = [np.linalg.norm(np.subtract(*part[regions.edges.T]), axis=1) for part in parts]
    sizes, lengths = np.sort(regions.sizes[regions.edges])[:, ::-1], regions.borders[:, :1]
    sizes[:, 0] = np.minimum(sizes[:, 0], 1000 * sizes[:, 1] ** 2)
    return np.log(
        np.column_stack([regions.borders[:, 1:] / lengths, *differences, lengths, sizes]) + FLOORS
    )


def strengths(regions, weights):
    table = features(regions)
    return scipy.special.expit(
        table @ weights[:-1:2] + table @ weights[1::2] * table[:, -1] + weights[-1]
    )


@given(generators, st.integers(2, 25))
def test_merging_one_pair_a_round_is_the_greedy_algorithm(rng, count):
    regions, weights = random_regions(rng, count), rng.normal(0, 0.3, 17).astype(np.float32)
    np.testing.assert_allclose(regions.features(FLOORS), features(regions), atol=1e-4)
    groups, levels, expected = np.arange(count), np.zeros(count), np.zeros(len(regions.edges))
    for _ in range(count - 1):
        merged, places = regions.grouped(groups.astype(np.int32))
        weakest = strengths(merged, weights).argmin()
        members = np.isin(groups, merged.edges[weakest])
        level = max(levels[members].max(), strengths(merged, weights)[weakest])
        levels[members] = expected[places == weakest] = level
        groups = np.unique(np.where(members, -1, groups), return_inverse=True)[1]
    merges = regions.merges(BorderModel(FLOORS, weights), share=1e-9)
    np.testing.assert_allclose(meeting_levels(count, merges, regions.edges), expected, atol=1e-4)

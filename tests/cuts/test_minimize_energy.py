import itertools
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastseg as fs
from bench.data import stereo_energy
from tests.reference import cuts as reference
from tests.strategies import generators

METHODS = ("auto", "expansion", "swap", "icm", "anneal", "mean_field", "bp")
OFFSETS = {
    (2, 3): [[(0, 1), (1, 0)], [(0, -1), (1, 1), (-1, 1)], [(0, 1), (0, -1)], [(0, 2), (1, 0)]],
    (2, 1, 3): [[(0, 0, 1), (1, 0, 0), (1, 0, -1)]],
}


class Problem(NamedTuple):
    arguments: dict
    flat: tuple  # As the reference takes it.

    def solve(self, method, **options):
        found = fs.minimize_energy(**self.arguments, method=method, **options)
        assert found.energy == pytest.approx(self.energy(found.labels.ravel()))
        assert np.isfinite(found.energy)
        return found

    def energy(self, labelings):
        return reference.energies(labelings, *self.flat)

    def least(self):
        return self.energy(reference.all_labelings(*self.flat[0].shape)).min()


def metric(rng, labels):
    places = rng.integers(6, size=labels)
    distances = np.abs(places[:, None] - places)
    return np.minimum(distances, 3) + np.maximum(places[:, None] - places, 0) - 2


def arbitrary(rng, labels):
    return rng.integers(-3, 8, (labels, labels))


def semimetric(rng, labels):
    return rng.integers(9, size=(labels, labels)) * (1 - np.eye(labels, dtype=int))


def constrained(rng, labels):
    """With a cost so large that it stands for infinity."""
    table = semimetric(rng, labels) / 3
    table[0, -1] = rng.choice([1e9, 1e18, 1e100])
    return table


def potts(rng, labels):
    return 3 - 3 * np.eye(labels, dtype=int)


@st.composite
def problems(draw, labels, *tables):
    rng, shape = draw(generators), draw(st.sampled_from([(2, 3), (2, 1, 3), (6,)]))

    def real_or_not(values):
        return values * draw(st.sampled_from([1, 1, 0.37]))

    unary = real_or_not(rng.integers(-5, 15, (*shape, labels)))
    if draw(st.booleans()):
        unary = np.where(
            rng.integers(2 * labels, size=(*shape, 1)) == np.arange(labels), np.inf, unary
        )
    pairwise = real_or_not(draw(st.sampled_from(tables))(rng, labels))
    if shape in OFFSETS:
        weights = {
            o: real_or_not(rng.integers(4, size=shape))
            for o in draw(st.sampled_from(OFFSETS[shape]))
        }
        links, (edges, values) = {"weights": weights}, reference.grid_edges(shape, weights)
    else:
        edges = np.array([rng.permutation(6)[:2] for _ in range(9)])
        values = real_or_not(rng.integers(4, size=9))
        links = {"weights": values, "edges": edges}
    arguments = {"unary": unary, "pairwise": pairwise, **links}
    return Problem(arguments, (unary.reshape(6, labels), pairwise, edges, values))


@given(problems(2, metric, semimetric, constrained, potts))
def test_two_labels_equal_brute_force(problem):
    found = problem.solve("auto")
    assert found.energy == found.lower_bound == pytest.approx(problem.least())


@given(problems(4, metric, potts))
def test_no_expansion_improves_the_result(problem):
    found = problem.solve("expansion")
    for label in range(4):
        moves = np.where(reference.all_labelings(6, 2), label, found.labels.ravel())
        assert problem.energy(moves).min() >= found.energy - 1e-6


@given(problems(4, semimetric, metric))
def test_no_swap_improves_the_result(problem):
    found = problem.solve("swap")
    labels = found.labels.ravel()
    for pair in itertools.combinations(range(4), 2):
        moves = np.where(
            np.isin(labels, pair), np.take(pair, reference.all_labelings(6, 2)), labels
        )
        assert problem.energy(moves).min() >= found.energy - 1e-6


@given(
    problems(3, arbitrary, semimetric), generators, st.sampled_from(["expansion", "icm", "auto"])
)
def test_the_energy_never_rises_on_any_costs(problem, rng, method):
    start = np.where(np.isfinite(problem.flat[0]), rng.random((6, 3)), -1).argmax(axis=1)
    seen = [problem.energy(start)]
    init = start.reshape(problem.arguments["unary"].shape[:-1])
    found = problem.solve(method, init=init, progress=lambda _, energy: seen.append(energy))
    assert (np.diff(seen) <= 1e-6).all()
    assert found.energy == seen[-1]


@pytest.mark.parametrize("method", ["auto", "expansion", "swap"])
@pytest.mark.parametrize("huge", [1e9, 1e18, 1e100])
def test_a_huge_cost_does_not_blur_the_small_ones(method, huge):
    unary = np.random.default_rng(0).random((30, 30, 3))

    def reached(cost):
        pairwise = [[0, 0.5, cost], [0.5, 0, 0.5], [cost, 0.5, 0]]
        return fs.minimize_energy(unary, pairwise, method=method).energy

    assert reached(huge) == pytest.approx(reached(1e4), rel=0.01)


def test_a_swap_never_takes_a_forbidden_label():
    unary = [[[4, 3, 23, 21], [17, 7, np.inf, 0], [14, 4, 12, 17], [16, np.inf, 24, 3]]]
    found = fs.minimize_energy(unary, 1, method="swap", init=[[3, 1, 3, 2]], max_iter=1)
    assert found.energy < np.inf


@pytest.mark.parametrize("labels", [2, 3])
def test_large_integers_are_compared_exactly(labels):
    found = fs.minimize_energy([[2**60 - np.arange(labels)]], 1, init=[[0]])
    assert found.labels.item() == labels - 1


@given(problems(3, arbitrary, potts))
def test_no_single_change_improves_icm(problem):
    found = problem.solve("icm")
    for label in range(3):
        changed = np.where(np.eye(6, dtype=bool), label, found.labels.ravel())
        assert problem.energy(changed).min() >= found.energy - 1e-9


@given(problems(3, arbitrary, metric, potts))
def test_the_lower_bound_holds(problem):
    assert problem.solve("bp").lower_bound <= problem.least() + 1e-9
    assert problem.solve("bp", reweighted=False).lower_bound is None


@given(generators, st.booleans(), st.sampled_from([arbitrary, potts]))
def test_belief_propagation_is_exact_on_a_chain(rng, reweighted, table):
    unary, pairwise = rng.normal(0, 4, (1, 6, 3)), table(rng, 3)
    edges, weights = reference.grid_edges((1, 6), {(0, 1): 1})
    problem = Problem({"unary": unary, "pairwise": pairwise}, (unary[0], pairwise, edges, weights))
    found = problem.solve("bp", reweighted=reweighted)
    assert found.energy == pytest.approx(problem.least())
    assert found.lower_bound == (pytest.approx(found.energy) if reweighted else None)


@pytest.fixture(params=[arbitrary, potts])
def small(request):
    rng = np.random.default_rng(1)
    unary, pairwise = rng.normal(0, 3, (2, 3, 3)), request.param(rng, 3)
    unary[0, 0, 1] = np.inf
    links = reference.grid_edges((2, 3), {(0, 1): 1, (1, 0): 1})
    return Problem({"unary": unary, "pairwise": pairwise}, (unary.reshape(6, 3), pairwise, *links))


def test_gibbs_marginals_equal_the_exact_ones(small):
    labelings = reference.all_labelings(6, 3)
    odds = np.exp(-small.energy(labelings) / 4)
    exact = np.tensordot(odds / odds.sum(), np.eye(3)[labelings], 1)
    found = small.solve("anneal", temperature=4, max_iter=8000).marginals.reshape(6, 3)
    np.testing.assert_allclose(found, exact, atol=0.025)
    assert found[0, 1] == 0


def test_slow_annealing_finds_the_minimum(small):
    found = small.solve("anneal", temperature=np.geomspace(10, 0.05, 3000))
    assert found.energy == pytest.approx(small.least())


def test_mean_field_solves_its_own_equations(small):
    beliefs = small.solve("mean_field", temperature=2).marginals.reshape(6, 3)
    unary, pairwise, edges, _ = small.flat
    costs = unary.copy()
    np.add.at(costs, edges[:, 0], beliefs[edges[:, 1]] @ pairwise.T)
    np.add.at(costs, edges[:, 1], beliefs[edges[:, 0]] @ pairwise)
    odds = np.exp(-costs / 2)
    np.testing.assert_allclose(beliefs, odds / odds.sum(axis=1, keepdims=True), atol=1e-4)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("labels", [1, 2, 3])
def test_masked_sites_take_no_part(method, labels):
    truth = np.minimum(np.arange(40)[:, None] // 14 + np.zeros(37, int), labels - 1)
    unary = np.random.default_rng(0).normal(3.0 * (truth[..., None] != np.arange(labels)), 1)
    mask = np.ones(truth.shape, bool)
    mask[:, 30:], unary[:, 30:] = False, np.nan
    found = fs.minimize_energy(np.moveaxis(unary, -1, 0), 1, label_axis=0, method=method, mask=mask)
    assert (found.labels[:, 30:] == -1).all()
    assert (found.labels == truth)[mask].mean() > 0.99
    assert found.energy == pytest.approx(
        fs.minimize_energy(unary[:, :30], 1, method=method).energy, abs=9
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unary": [[[0, np.nan, 0]]]}, r"NaN.*\(0, 0\)"),
        ({"unary": np.full((1, 2, 3), np.inf)}, "every label"),
        ({"pairwise": np.ones((2, 2))}, "3 x 3"),
        ({"pairwise": np.nan}, "finite"),
        ({"pairwise": np.eye(3), "method": "swap"}, "labels 0 and 1"),
        ({"method": "cut"}, "two labels"),
        ({"weights": {(0, 1): -1}}, "negative"),
        ({"edges": [(1, 1)]}, "itself"),
        ({"edges": [(0, 2)]}, "numbered"),
        ({"init": [[0, 3]]}, "init"),
        ({"method": "anneal", "temperature": 0}, "temperature"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        fs.minimize_energy(**{"unary": np.zeros((1, 2, 3)), "pairwise": 1, **options})


@pytest.mark.parametrize(
    ("name", "method", "published"),
    [("tsukuba", "expansion", 371_297), ("venus", "auto", 3_142_501)],
)
def test_stereo_energies(public_data, name, method, published):
    assert fs.minimize_energy(*stereo_energy(public_data, name), method=method).energy <= published

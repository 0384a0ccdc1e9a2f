import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import fastseg as fs
from tests.reference import graphs


def assert_solves(weights, found, expected, tolerance):
    volumes, vectors = graphs.volumes(weights), found.vectors
    np.testing.assert_allclose(found.values, expected[: len(found.values)], rtol=1e-4, atol=1e-12)
    np.testing.assert_allclose(vectors.T * volumes @ vectors, np.eye(vectors.shape[1]), atol=1e-7)
    np.testing.assert_allclose(volumes @ vectors / np.sqrt(volumes.sum()), 0, atol=1e-7)
    laplacian = np.diag(weights.sum(axis=1)) - weights
    residuals = laplacian @ vectors - volumes[:, None] * vectors * found.values
    assert np.linalg.norm(residuals / np.sqrt(volumes)[:, None], axis=0).max() < tolerance


@given(st.integers(0, 2**32), st.integers(2, 40), st.sampled_from([0.02, 0.1, 0.9]))
def test_small_graphs_match_a_dense_solver(seed, nodes, density):
    rng = np.random.default_rng(seed)
    weights = graphs.random_graph(rng, nodes, density)
    found = fs.spectral_embedding(scipy.sparse.coo_array(weights), int(rng.integers(1, nodes)))
    assert_solves(weights, found, graphs.eigenvalues(weights), 1e-10)


def _star():
    weights = np.zeros((700, 700))
    weights[0, 1:] = weights[1:, 0] = np.linspace(1, 2, 699)
    return weights


LARGER = {
    "photo": lambda photo: fs.affinity(photo[100:130, 100:135]).toarray(),
    "repeated values": lambda _: graphs.grid_graph(30, 30).toarray(),
    "chain": lambda _: graphs.grid_graph(1, 900).toarray(),
    "random": lambda _: graphs.random_graph(np.random.default_rng(0), 700, 0.02),
    "star": lambda _: _star(),
    "three squares": lambda _: np.kron(np.diag([1, 1e-9, 3]), graphs.grid_graph(16, 16).toarray()),
}


@pytest.mark.parametrize("count", [1, 10])
@pytest.mark.parametrize("name", LARGER)
def test_larger_graphs_match_a_dense_solver(photo, name, count):
    weights = LARGER[name](photo)
    found = fs.spectral_embedding(scipy.sparse.csr_array(weights), count)
    assert_solves(weights, found, graphs.eigenvalues(weights), 1e-4)


def test_unconverged_vectors_are_never_returned(photo):
    reports = []
    with pytest.raises(fs.ConvergenceError, match="max_iter"):
        fs.spectral_embedding(
            fs.affinity(photo[:60, :60]), 4, max_iter=3, progress=lambda i, _: reports.append(i)
        )
    assert reports == [1, 2, 3]


def test_the_matrix_is_left_as_it_was():
    repeated = scipy.sparse.csr_array(([1.0, 2, 0, 3, 5], [1, 1, 0, 0, 1], [0, 3, 5]))
    assert fs.spectral_embedding(repeated, 1).values == pytest.approx(1 + 3 / 8)
    assert repeated.data.tolist() == [1, 2, 0, 3, 5]


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([[0, 1], [2, 0]], "symmetric"),
        ([[0, -1], [-1, 0]], "at least 0"),
        ([[0, np.nan], [np.nan, 0]], "finite"),
        ([[0, np.inf], [np.inf, 0]], "finite"),
        ([[0, 1, 1], [1, 0, 1]], "square"),
        ([[0]], "n_vectors"),
    ],
)
def test_bad_affinities(weights, message):
    with pytest.raises(ValueError, match=message):
        fs.spectral_embedding(weights, 1)


def test_more_components_than_the_coarse_start_has_nodes():
    chain = scipy.sparse.diags_array([np.ones(19)] * 2, offsets=[-1, 1])
    values = fs.spectral_embedding(scipy.sparse.block_diag([chain] * 320), 321).values
    np.testing.assert_allclose(values[-3:], [0, *[1 - np.cos(np.pi / 19)] * 2], atol=1e-6)


@pytest.mark.parametrize(
    ("power", "scale", "count", "tol"),
    [
        (1, 1, 20, 1e-9),
        (4, 1, 8, 1e-4),
        (40, 1, 8, 1e-4),
        (1, 1e-307, 3, 1e-4),
        (1, 1e290, 3, 1e-4),
    ],
)
def test_tight_tolerances_and_extreme_weights(photo, power, scale, count, tol):
    weights = fs.affinity(photo[100:128, 100:128]).power(power) * scale
    found = fs.spectral_embedding(weights, count, tol=tol)
    scaled = found.vectors * np.sqrt(weights.sum(axis=1))[:, None]
    np.testing.assert_allclose(scaled.T @ scaled, np.eye(count), atol=1e-9)
    expected = graphs.eigenvalues(weights.toarray())[:count]
    np.testing.assert_allclose(found.values, expected, atol=max(tol**2, 1e-13))


def test_a_node_of_subnormal_volume():
    weights = graphs.grid_graph(1, 900).toarray()
    weights[0, 1] = weights[1, 0] = 1e-310
    assert fs.spectral_embedding(weights, 1).values == pytest.approx(1 - np.cos(np.pi / 898), 1e-5)


def test_photographs_converge_in_few_iterations(public_data):
    graph = fs.affinity(fs.io.read_image(public_data / "bsds500/images/val/145086.jpg"))
    errors = []
    fs.spectral_embedding(graph, 7, progress=lambda _, error: errors.append(error))
    assert len(errors) < 15

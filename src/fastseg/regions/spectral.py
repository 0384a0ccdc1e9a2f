"""The lowest eigenvectors of a graph's normalized Laplacian."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastseg._arguments import Progress, integer, listener, number
from fastseg._arrays import Doubles
from fastseg._config import require_memory, resolve_workers
from fastseg._threads import IMPORTING
from fastseg.regions.eigensolvers import (
    solve_dense,
    solve_iteratively,
)
from fastseg.regions.weighted_graph import Level, WeightedGraph, ancestors, as_graph, coarsen

_DENSE_NODES = 600
_NODES_PER_VECTOR = 12  # With fewer, a dense solver is quicker.
_ROUGH_ROUNDS = 4


@dataclass(frozen=True, eq=False)
class SpectralEmbedding:
    """Solutions of ``(D - W) y = value * D y``, the constant one left out.

    Attributes
    ----------
    values : (n_vectors,) array
        Ascending. Each connected component after the first gives a 0.
    vectors : (n, n_vectors) array
        With ``y @ D @ y = 1``, and the entry of greatest magnitude positive.
    """

    values: Doubles
    vectors: Doubles


def _contrasts(volumes: Doubles, count: int) -> Doubles:
    """Rows for the components: each column sets one, the largest first, against all smaller."""
    order = np.argsort(-volumes, kind="stable")
    rest = np.cumsum(volumes[order][::-1])[::-1]
    own, others, both = volumes[order[:count]], rest[1 : count + 1], rest[:count]
    place = np.argsort(order)[:, None] - np.arange(count)
    first, second = np.sqrt(others / both) / np.sqrt(own), -np.sqrt(own / both) / np.sqrt(others)
    return np.select([place == 0, place > 0], [first, second])


def embed(
    levels: list[Level],
    count: int,
    workers: int,
    tol: float = 1e-4,
    max_iter: int = 200,
    progress: Progress | None = None,
) -> SpectralEmbedding:
    graph, components = levels[0].graph, levels[-1].graph
    zeros = min(count, components.nodes - 1)
    values = np.zeros(zeros)
    vectors = _contrasts(components.volumes, zeros)[ancestors(levels)]
    if count > zeros:
        if graph.nodes <= max(_DENSE_NODES, _NODES_PER_VECTOR * count):
            require_memory(32 * graph.nodes**2)
            further, found = solve_dense(levels, count - zeros)
        else:
            further, found = solve_iteratively(
                levels, count - zeros, tol, max_iter, progress, workers
            )
        values = np.concatenate([values, further])
        vectors = np.hstack([vectors, found])
    vectors *= np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(count)])
    return SpectralEmbedding(values, vectors)


def embed_roughly(graph: WeightedGraph, count: int) -> SpectralEmbedding:
    """For a few hundred nodes: a few rounds of inverse iteration, without the components' vectors.

    A dense solver would wake the threads of BLAS, which then spin and slow the kernels that follow.
    """
    with IMPORTING:
        import scipy.sparse.csgraph
        import scipy.sparse.linalg

    parts, components = scipy.sparse.csgraph.connected_components(graph.sparse())
    shares = graph.volumes / np.bincount(components, graph.volumes)[components]
    means = scipy.sparse.csr_array((shares, (components, np.arange(graph.nodes))))
    volumes, degrees = graph.volumes[:, None], graph.degrees()
    shift = 1e-7 * degrees.sum() / volumes.sum()
    laplacian = scipy.sparse.diags_array(degrees + shift * graph.volumes) - graph.sparse()
    solve, roots = scipy.sparse.linalg.splu(laplacian.tocsc()).solve, np.sqrt(volumes)
    vectors = np.random.default_rng(0).normal(size=(graph.nodes, min(count, graph.nodes - parts)))
    for _ in range(_ROUGH_ROUNDS):
        vectors = solve(volumes * (vectors - (means @ vectors)[components]))
        vectors = np.linalg.qr(roots * (vectors - (means @ vectors)[components]))[0] / roots
    values, turn = np.linalg.eigh(vectors.T @ (laplacian @ vectors))
    return SpectralEmbedding(values.clip(shift), vectors @ turn)


def spectral_embedding(
    affinity: Any,
    n_vectors: int,
    *,
    tol: float = 1e-4,
    max_iter: int = 200,
    progress: Progress | None = None,
    workers: int | None = None,
) -> SpectralEmbedding:
    """Solve Shi and Malik's eigenproblem, ``(D - W) y = value * D y``, for the lowest values.

    ``D`` is the diagonal of the row sums of ``W``, with 1 for a row of zeros. Large graphs go to
    LOBPCG (Knyazev 2001), started and preconditioned on coarser graphs; time is then about
    O(entries * n_vectors + n * n_vectors**2).

    Parameters
    ----------
    affinity : (n, n) sparse or dense array
        ``W``: symmetric and not negative, such as :func:`affinity` gives.
    n_vectors : int
        Below ``n``. The constant vector is left out.
    tol : float
        The greatest norm of a residual, as a share of the root of the last eigenvalue, which counts
        as at least 1e-7. With the default, an image's eigenvalues have about six right digits.
    max_iter : int
    progress : callable, optional
        Called with the iteration and the greatest residual.
    workers
        See docs/conventions.md.

    Returns
    -------
    SpectralEmbedding

    Raises
    ------
    ConvergenceError
        If ``max_iter`` iterations do not reach ``tol``.

    References
    ----------
    J. Shi and J. Malik, "Normalized cuts and image segmentation", 2000.

    Examples
    --------
    >>> chain = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    >>> fs.spectral_embedding(chain, 2).values.round(6)
    array([1., 2.])
    """
    tol, max_iter = number("tol", tol, positive=True), integer("max_iter", max_iter, minimum=1)
    workers, graph = resolve_workers(workers), as_graph(affinity)
    count = integer("n_vectors", n_vectors, minimum=1, maximum=graph.nodes - 1)
    require_memory(24 * graph.nodes * count)
    return embed(coarsen(graph, workers), count, workers, tol, max_iter, listener(progress))

"""The lowest eigenvectors of a graph's normalized Laplacian."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastseg import _core
from fastseg._arguments import Progress, integer, listener, number
from fastseg._arrays import packed
from fastseg._config import require_memory, resolve_workers
from fastseg._threads import IMPORTING
from fastseg.regions.weighted_graph import (
    Doubles,
    Level,
    WeightedGraph,
    ancestors,
    as_graph,
    coarsen,
)

_DENSE_NODES = 600
_NODES_PER_VECTOR = 12  # With fewer, a dense solver is quicker.
_RESOLUTION = 1e-7  # The least eigenvalue that the tolerance is relative to.
_SHIFT_OVER_VALUE = 0.1
_ROUGH_ROUNDS, _RESTARTS = 4, 8


class ConvergenceError(RuntimeError):
    """The eigensolver did not reach its tolerance."""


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


# Below, vectors are multiplied by the root of D. The problem is then an ordinary, symmetric one.


def solve_dense(graph: WeightedGraph, null_space: Doubles, count: int) -> tuple[Doubles, Doubles]:
    """The lowest eigenpairs orthogonal to ``null_space``."""
    with IMPORTING:
        import scipy.linalg

    weights, roots = graph.dense(), np.sqrt(graph.volumes)
    laplacian = (np.diag(weights.sum(axis=1)) - weights) / roots / roots[:, None]
    laplacian += 3 * null_space @ null_space.T  # Above all other eigenvalues.
    values, vectors = scipy.linalg.eigh(laplacian, subset_by_index=(0, count - 1))
    return values.clip(0), vectors


def _null_space(levels: list[Level]) -> Doubles:
    """A unit vector for each component."""
    graph, components = levels[0].graph, ancestors(levels)
    vectors = np.zeros((graph.nodes, levels[-1].graph.nodes))
    shares = graph.volumes / levels[-1].graph.volumes[components]
    vectors[np.arange(graph.nodes), components] = np.sqrt(shares)
    return vectors


def _operator(kernel: Callable[..., None], *first: Any, workers: int) -> Callable[[Any], Doubles]:
    def apply(vectors: Any) -> Doubles:
        out = np.empty(vectors.shape)
        kernel(*first, packed(vectors, np.float64), out, workers)
        return out

    return apply


def _coarse_start(levels: list[Level], count: int) -> tuple[float, Doubles]:
    """A bound on the last eigenvalue, and the vectors of a small level, spread over the first."""
    largest = max(_DENSE_NODES // 2, 6 * count) + levels[-1].graph.nodes
    depth = next(i for i, level in enumerate(levels) if level.graph.nodes <= largest)
    coarse, roots = levels[depth].graph, np.sqrt(levels[0].graph.volumes)[:, None]
    # Noise stands in for the vectors that a level may be too small to give.
    start, bound = np.random.default_rng(0).normal(size=(len(roots), count)), 1.0
    if (known := min(count, coarse.nodes - levels[-1].graph.nodes)) > 0:
        values, vectors = solve_dense(coarse, _null_space(levels[depth:]), known)
        spread = (vectors / np.sqrt(coarse.volumes)[:, None])[ancestors(levels[: depth + 1])]
        start *= 1e-3 / math.sqrt(len(roots))
        start[:, :known] += spread * roots
        bound = values[-1] if known == count else bound
    return bound, start


def _solve_iteratively(
    levels: list[Level],
    count: int,
    tol: float,
    max_iter: int,
    progress: Progress | None,
    workers: int,
) -> tuple[Doubles, Doubles]:
    with IMPORTING:
        import scipy.sparse.linalg

    null_space, iterations = _null_space(levels), 0
    value, vectors = _coarse_start(levels, count)
    multiply = _operator(_core.apply_laplacian, levels[0].graph, workers=workers)
    shift = _SHIFT_OVER_VALUE * max(value, _RESOLUTION) / 2 ** min(len(levels) - 1, 4)
    invert = _operator(_core.invert_laplacian, levels, shift, workers=workers)

    def precondition(residuals: Doubles) -> Doubles:
        nonlocal iterations
        error = math.sqrt(np.einsum("ij,ij->j", residuals, residuals).max())
        if (iterations := iterations + 1) > max_iter:
            raise ConvergenceError(
                f"after {max_iter} iterations, an eigenvector's residual is still {error:.2g}. "
                "Raise max_iter or tol"
            )
        if progress:
            progress(iterations, error)
        return invert(residuals)

    vectors = invert(vectors - null_space @ (null_space.T @ vectors))
    # The solver's own verdict is not trusted. If it has broken down, it is started again.
    for _ in range(_RESTARTS):
        vectors, _ = np.linalg.qr(vectors - null_space @ (null_space.T @ vectors))
        values, turn = np.linalg.eigh(vectors.T @ (images := multiply(vectors)))
        vectors, residuals = vectors @ turn, images @ turn - vectors @ (turn * values)
        allowed = tol * math.sqrt(max(values[-1], _RESOLUTION))
        if np.linalg.norm(residuals, axis=0).max() <= allowed:
            return values.clip(0), vectors
        warnings.filterwarnings("ignore", category=UserWarning, module=__name__)
        _, vectors = scipy.sparse.linalg.lobpcg(
            multiply,
            vectors,
            M=precondition,
            Y=null_space,
            tol=allowed / 2,
            maxiter=max_iter + 1,
            largest=False,
        )
    raise ConvergenceError(f"rounding keeps the eigenvectors from reaching tol={tol:g}. Raise it")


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
            further, scaled = solve_dense(graph, _null_space(levels), count - zeros)
        else:
            require_memory(graph.nodes * (120 * count + 400))
            further, scaled = _solve_iteratively(
                levels, count - zeros, tol, max_iter, progress, workers
            )
        values = np.concatenate([values, further])
        vectors = np.hstack([vectors, scaled / np.sqrt(graph.volumes)[:, None]])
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
    SciPy's LOBPCG, started and preconditioned on coarser graphs; time is then about
    O(entries * n_vectors + n * n_vectors**2).

    Parameters
    ----------
    affinity : (n, n) sparse or dense array
        ``W``: symmetric and not negative, such as :func:`affinity` gives.
    n_vectors : int
        Below ``n``. The constant vector is left out.
    tol : float
        The greatest norm of a residual, as a share of the root of the last eigenvalue, or of 1e-7
        if that is more. With the default, an image's eigenvalues have about six right digits.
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

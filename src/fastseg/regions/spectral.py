"""The lowest eigenvectors of a graph's normalized Laplacian."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastseg import _core
from fastseg._arguments import Progress, integer, listener, number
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
_START_NODES, _START_NOISE = 64, 3e-3
_DEPENDENT = 1e-10  # The least squared length of what a unit vector adds to the others.
_ROUGH_ROUNDS = 4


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


def _solve_dense(levels: list[Level], count: int) -> tuple[Doubles, Doubles]:
    """The lowest eigenpairs after those of the components."""
    with IMPORTING:
        import scipy.linalg

    graph, components = levels[0].graph, ancestors(levels)
    # With the vectors multiplied by the root of D, the problem is an ordinary, symmetric one.
    weights, roots = graph.dense(), np.sqrt(graph.volumes)
    laplacian = (np.diag(weights.sum(axis=1)) - weights) / roots / roots[:, None]
    constants = np.sqrt(graph.volumes / levels[-1].graph.volumes[components])
    # This lifts the components' own vectors above all others.
    laplacian += 3 * np.outer(constants, constants) * (components[:, None] == components)
    values, vectors = scipy.linalg.eigh(laplacian, subset_by_index=(0, count - 1))
    return values.clip(0), vectors / roots[:, None]


def _coarse_start(levels: list[Level], count: int, width: int) -> tuple[float, Doubles]:
    """A bound on eigenvalue ``count``, and the vectors of a small level, spread over the first."""
    graph, parts, components = levels[0].graph, levels[-1].graph, ancestors(levels)
    largest = max(_START_NODES, 6 * width) + parts.nodes
    depth = next(i for i, level in enumerate(levels) if level.graph.nodes <= largest)
    start, bound = np.empty((graph.nodes, width)), 1.0
    if (known := min(width, levels[depth].graph.nodes - parts.nodes)) > 0:
        values, vectors = _solve_dense(levels[depth:], known)
        start[:, :known] = vectors[ancestors(levels[: depth + 1])]
        bound = values[count - 1] if known >= count else bound
    # Noise stands in for the vectors that the level is too small to give, or that it misses.
    rng, shares = np.random.default_rng(0), graph.volumes / parts.volumes[components]
    start[:, known:] = 0
    for column in start.T:
        noise = (rng.random(graph.nodes) - 0.5) / np.sqrt(graph.volumes)
        noise -= np.bincount(components, noise * shares)[components]
        column += noise * (_START_NOISE / math.sqrt(graph.nodes))
    return bound, start


def _orthonormal(overlaps: Doubles, basis: Doubles) -> Doubles:
    """Combines the basis vectors, which are about 1 long, without those that depend on others."""
    sizes, turn = np.linalg.eigh(basis.T @ overlaps @ basis)
    kept = sizes > _DEPENDENT
    return np.asarray(basis @ turn[:, kept] / np.sqrt(sizes[kept]))


def _rayleigh_ritz(overlaps: Doubles, energies: Doubles, width: int) -> tuple[Doubles, Doubles]:
    """The lowest eigenpairs within a search space, whose first ``width`` vectors are never lost."""
    overlaps, energies = (np.triu(each) + np.triu(each, 1).T for each in (overlaps, energies))
    lengths = np.sqrt(overlaps.diagonal())
    units = np.diag(np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0))
    kept = _orthonormal(overlaps, units[:, :width])
    others = units[:, width:] - kept @ (kept.T @ overlaps @ units[:, width:])
    basis = np.hstack([kept, _orthonormal(overlaps, others)])
    values, turn = np.linalg.eigh(basis.T @ energies @ basis)
    return values[:width], basis @ turn[:, :width]


def _solve_iteratively(
    levels: list[Level],
    count: int,
    tol: float,
    max_iter: int,
    progress: Progress | None,
    workers: int,
) -> tuple[Doubles, Doubles]:
    # The vectors beyond `count` cost nothing more, and hasten the others.
    width = count + -count % _core.VECTORS_AT_ONCE
    require_memory(levels[0].graph.nodes * (56 * width + 400))
    value, vectors = _coarse_start(levels, count, width)
    shift = _SHIFT_OVER_VALUE * max(value, _RESOLUTION) / 2 ** min(len(levels) - 1, 4)
    space = _core.SearchSpace(levels, ancestors(levels), shift, vectors, workers)
    (overlaps, energies), squares = np.empty((2, 3 * width, 3 * width)), np.empty(width)
    for iteration in range(1, max_iter + 1):
        space.correct(overlaps, energies)
        values, coefficients = _rayleigh_ritz(overlaps, energies, width)
        space.advance(coefficients, values, squares)
        error = math.sqrt(squares[:count].max())
        if progress:
            progress(iteration, error)
        if error <= tol * math.sqrt(max(values[count - 1], _RESOLUTION)):
            space.read_estimates(vectors)
            return values[:count].clip(0), vectors[:, :count]
    raise ConvergenceError(
        f"after {max_iter} iterations, an eigenvector's residual is still {error:.2g}. "
        "Raise max_iter or tol"
    )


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
            further, found = _solve_dense(levels, count - zeros)
        else:
            further, found = _solve_iteratively(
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

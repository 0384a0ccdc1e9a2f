"""Two solvers of ``(D - W) y = value * D y``: a dense one, and LOBPCG."""

import math

import numpy as np

from fastseg import _core
from fastseg._arguments import Progress
from fastseg._arrays import Doubles
from fastseg._config import require_memory
from fastseg._threads import IMPORTING
from fastseg.regions.weighted_graph import Level, ancestors

_RESOLUTION = 1e-7  # The least eigenvalue that the tolerance is relative to.
_SHIFT_OVER_VALUE = 0.1
_START_NODES, _START_NOISE = 64, 3e-3
_DEPENDENT = 1e-10  # The least squared length of what a unit vector adds to the others.


class ConvergenceError(RuntimeError):
    """The eigensolver did not reach its tolerance."""


def solve_dense(levels: list[Level], count: int) -> tuple[Doubles, Doubles]:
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
        values, vectors = solve_dense(levels[depth:], known)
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


def solve_iteratively(
    levels: list[Level],
    count: int,
    tol: float,
    max_iter: int,
    progress: Progress | None,
    workers: int,
) -> tuple[Doubles, Doubles]:
    volumes = levels[0].graph.volumes
    if exponent := -256 * round((math.log2(volumes.min()) + math.log2(volumes.max())) / 512):
        levels = [each._replace(graph=each.graph.scaled(exponent)) for each in levels]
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
            return values[:count].clip(0), np.ldexp(vectors[:, :count], exponent // 2)
    raise ConvergenceError(
        f"after {max_iter} iterations, an eigenvector's residual is still {error:.2g}. "
        "Raise max_iter or tol"
    )

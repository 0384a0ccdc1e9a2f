"""Labelling a Markov random field."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg._arguments import Progress, as_generator, choice, integer, listener
from fastseg._arrays import Array, Labels, as_array
from fastseg._config import resolve_workers
from fastseg.cuts.binary_energy import cut_two_labels, submodular_pairs
from fastseg.cuts.energy import Energy, as_energy
from fastseg.cuts.moves import expand_labels, swap_labels
from fastseg.cuts.random_field import RandomField, most_probable

type Method = Literal["auto", "cut", "expansion", "swap", "icm", "anneal", "mean_field", "bp"]

_MAX_ITER = 100
_ANNEALING_SWEEPS = 200
_MOST_ITERATIONS = 10**7
_STARTING_PASSES = 10  # Of belief propagation, where it only starts the expansions.


@dataclass(frozen=True, eq=False)
class Labeling:
    """The outcome of :func:`minimize_energy`.

    Attributes
    ----------
    labels : int32 array, one entry a site
        From 0, with -1 outside the mask.
    energy : int or float
        Of these labels. An int if every cost is an integer.
    lower_bound : float or None
        No labelling has less energy. Known after an exact cut, and after reweighted "bp".
    marginals : (..., labels) array or None
        Each label's probability, from "mean_field" and "anneal"; 0 outside the mask.
    """

    labels: NDArray[np.int32]
    energy: int | float
    lower_bound: int | float | None = None
    marginals: NDArray[np.float64] | None = None


def _is_metric(pairwise: Array) -> bool:
    """Whether every expansion is submodular: V(b, c) + V(a, a) <= V(b, a) + V(a, c)."""
    table = pairwise.astype(np.float64)
    slack = 1e-12 * np.abs(table).max()
    tried = range(0, len(table), len(table) // 256 + 1)  # All but for very many labels.
    return all((table + table[a, a] <= table[:, a, None] + table[a] + slack).all() for a in tried)


def _as_temperatures(temperature: ArrayLike) -> NDArray[np.float64]:
    values = as_array("temperature", temperature).astype(np.float64)
    if values.ndim > 1 or not (np.isfinite(values) & (values > 0)).all():
        raise ValueError(f"temperature must be finite and above 0, not {temperature!r}")
    return values


def _result(
    energy: Energy,
    labels: Labels,
    lower_bound: float | None = None,
    marginals: NDArray[np.float64] | None = None,
    *,
    exact: bool = False,
) -> Labeling:
    labels = labels.reshape(energy.shape)
    value = energy.evaluate(labels)
    marginals = None if marginals is None else marginals.reshape(energy.unary.shape)
    if energy.mask is not None:
        labels[~energy.mask] = -1
        if marginals is not None:
            marginals[~energy.mask] = 0
    return Labeling(labels, value, value if exact else lower_bound, marginals)


def minimize_energy(
    unary: ArrayLike,
    pairwise: ArrayLike,
    weights: Any = None,
    *,
    edges: Any = None,
    label_axis: int = -1,
    method: Method = "auto",
    init: ArrayLike | None = None,
    max_iter: int | None = None,
    temperature: ArrayLike | None = None,
    reweighted: bool = True,
    mask: ArrayLike | None = None,
    progress: Progress | None = None,
    rng: Any = 0,
    workers: int | None = None,
) -> Labeling:
    """Give each pixel, or each node of a graph, the label that keeps an energy low.

    The energy is the sum of ``unary[p, label[p]]`` over the sites, and of
    ``weight * pairwise[label[p], label[q]]`` over the edges ``(p, q)``. docs/energies.md compares
    the methods.

    Parameters
    ----------
    unary : (..., labels) array
        +inf forbids a label.
    pairwise : (labels, labels) array, or scalar
        A scalar is the cost of any two unequal labels (Potts).
    weights : mapping, array or scalar, optional
        Not negative. On a grid, by offset, as in ``{(0, 1): right, (1, 0): down}``; by default 1
        between axis neighbours. With `edges`, one for each.
    edges : (m, 2) integer array or SciPy sparse matrix, optional
        A general graph, in flat site numbers. Each stored entry of a matrix is a weighted edge.
    label_axis : int
        The axis of `unary` that runs over the labels.
    method : {"auto", "cut", "expansion", "swap", "icm", "anneal", "mean_field", "bp"}
        "auto" is the exact "cut" for two submodular labels, "expansion" for a metric, and otherwise
        "bp" followed by "expansion".
    init : int array, optional
        The labels to start from; by default each site's cheapest, or 0 for "swap". "cut" and "bp"
        need none.
    max_iter : int, optional
        Cycles of moves, or sweeps: by default at most 100, and 200 for "anneal".
    temperature : float or sequence, optional
        For "mean_field", 1 by default. For "anneal", one for each sweep, or a single one to sample
        at; by default it cools. With a single one, the labels are the most probable at each site.
    reweighted : bool
        Whether "bp" is tree-reweighted (TRW-S), which gives a lower bound, or plain.
    mask : bool array, optional
        True at the sites that take part.
    progress : callable, optional
        Called as ``progress(iteration, energy)`` after each cycle or sweep.
    rng, workers
        See docs/conventions.md.

    Returns
    -------
    Labeling
        With ``.labels``, ``.energy``, ``.lower_bound`` and ``.marginals``.

    References
    ----------
    Y. Boykov, O. Veksler and R. Zabih, "Fast approximate energy minimization via graph cuts", 2001.
    V. Kolmogorov, "Convergent tree-reweighted message passing for energy minimization", 2006.

    Examples
    --------
    >>> unary = [[[0, 5, 5], [2, 1, 5], [0, 5, 5], [5, 5, 0]]]
    >>> found = fs.minimize_energy(unary, pairwise=2)
    >>> found.labels, found.energy
    (array([[0, 0, 0, 2]], dtype=int32), 4)
    """
    choice("method", method, get_args(Method.__value__))
    if temperature is not None and method not in ("anneal", "mean_field"):
        raise ValueError(f"temperature is for method='anneal' or 'mean_field', not {method!r}")
    progress = listener(progress)
    default_iterations = _ANNEALING_SWEEPS if method == "anneal" else _MAX_ITER
    limit = integer(
        "max_iter",
        default_iterations if max_iter is None else max_iter,
        minimum=1,
        maximum=_MOST_ITERATIONS,
    )
    generator = as_generator(rng)
    energy = as_energy(unary, pairwise, weights, edges, label_axis, mask, resolve_workers(workers))
    given = None if init is None else energy.checked_labels("init", init)

    one_cut = energy.label_count == 2 and submodular_pairs(energy.pairwise).all()
    if method == "cut" and not one_cut:
        raise ValueError(
            "method='cut' needs two labels with pairwise[0, 1] + pairwise[1, 0] >= "
            "pairwise[0, 0] + pairwise[1, 1]. Use method='auto'"
        )
    if one_cut and method in ("auto", "cut", "expansion", "swap"):
        return _result(energy, cut_two_labels(energy), exact=True)
    if method == "bp":
        return _result(energy, *RandomField(energy, progress).propagate_beliefs(reweighted, limit))
    if method == "mean_field":
        (heat, *more) = _as_temperatures(1 if temperature is None else temperature).ravel()
        if more:
            raise ValueError("method='mean_field' takes a single temperature")
        marginals = RandomField(energy, progress).mean_field(given, heat, limit)
        return _result(energy, most_probable(marginals), marginals=marginals)

    labels, bound = given, None
    if labels is None and method == "auto" and not _is_metric(energy.pairwise):
        labels, bound = RandomField(energy, None).propagate_beliefs(True, _STARTING_PASSES)
    if labels is None:
        labels = energy.cheapest_labels()
        if method == "swap":  # From a speckled start, swaps end far higher.
            labels[energy.unary[..., 0] < np.inf] = 0
    if method in ("auto", "expansion", "swap"):
        improve = swap_labels if method == "swap" else expand_labels
        return _result(energy, improve(energy, labels, limit, progress), bound)

    field = RandomField(energy, progress)
    if method == "icm":
        return _result(energy, field.icm(labels, limit))
    heats = field.cooling_schedule(limit) if temperature is None else _as_temperatures(temperature)
    marginals = field.gibbs(labels, heats if heats.ndim else np.full(limit, heats), generator)
    labels = field.icm(labels, _MAX_ITER, report=False) if heats.ndim else most_probable(marginals)
    return _result(energy, labels, marginals=marginals)

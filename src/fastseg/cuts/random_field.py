"""Methods that visit one site at a time: ICM, Gibbs sampling, mean field, belief propagation."""

import math

import numpy as np
from numpy.typing import NDArray

from fastseg import _core
from fastseg._arguments import Progress
from fastseg._arrays import Labels, packed
from fastseg._config import require_memory
from fastseg.cuts.energy import Energy

_BURN_IN = 0.2  # The share of the sweeps at one temperature that its marginals leave out.
_MEAN_FIELD_TOLERANCE = 1e-5
_BOUND_TOLERANCE = 1e-6


def most_probable(marginals: NDArray[np.float64]) -> Labels:
    return np.asarray(marginals.argmax(axis=1), np.int32)


class RandomField:
    """An energy as the core's sweeps take it. Labels and marginals have a row for each site."""

    def __init__(self, energy: Energy, progress: Progress | None) -> None:
        self._energy, self._progress = energy, progress
        edges, weights = energy.edge_list
        require_memory(16 * energy.unary.size)
        unary = energy.unary
        if energy.mask is not None:
            unary = np.where(energy.mask[..., None], unary, 0)
        self._unary = packed(unary, np.float64).reshape(-1, energy.label_count)
        self._weights = packed(weights, np.float64)
        self._table = packed(energy.pairwise, np.float64)
        graph = _core.Graph(len(self._unary), edges, energy.workers)
        self._core = _core.RandomField(
            graph, self._unary, self._table, self._weights, energy.workers
        )

    def _report(self, iteration: int, labels: Labels) -> None:
        if self._progress:
            self._progress(iteration, self._energy.evaluate(labels))

    def cooling_schedule(self, sweeps: int) -> NDArray[np.float64]:
        """From about what an edge can cost, where labels mix freely, down to where they freeze."""
        used = self._weights[self._weights > 0]
        edge = float(np.median(used)) * float(np.ptp(self._table)) if used.size else 0.0
        return (edge or 1.0) * np.geomspace(1, 0.1, sweeps)

    def icm(self, labels: Labels, max_iter: int, *, report: bool = True) -> Labels:
        for iteration in range(1, max_iter + 1):
            changes = self._core.icm_sweep(labels.reshape(-1))
            if report:
                self._report(iteration, labels)
            if not changes:
                break
        return labels

    def gibbs(
        self, labels: Labels, temperatures: NDArray[np.float64], rng: np.random.Generator
    ) -> NDArray[np.float64]:
        """Sample into ``labels``. Returns the marginals at the last temperature."""
        sweeps = len(temperatures)
        steady = sweeps - 1 - np.flatnonzero(temperatures != temperatures[-1]).max(initial=-1)
        counted = math.ceil(steady * (1 - _BURN_IN))
        sums = np.zeros_like(self._unary)
        for done, seed in enumerate(rng.integers(2**64, size=sweeps, dtype=np.uint64).tolist()):
            marginals = sums if done >= sweeps - counted else None
            self._core.gibbs_sweep(temperatures[done], seed, labels.reshape(-1), marginals)
            self._report(done + 1, labels)
        sums /= counted
        return sums

    def mean_field(
        self, labels: Labels | None, temperature: float, max_iter: int
    ) -> NDArray[np.float64]:
        """Start from certainty in ``labels``, or else from each site's own costs."""
        marginals: NDArray[np.float64]
        if labels is None:
            marginals = np.exp((self._unary.min(axis=1, keepdims=True) - self._unary) / temperature)
            marginals /= marginals.sum(axis=1, keepdims=True)
        else:
            marginals = np.eye(len(self._table))[labels.reshape(-1)]
        for iteration in range(1, max_iter + 1):
            change = self._core.mean_field_sweep(temperature, marginals)
            if self._progress:
                self._report(iteration, most_probable(marginals))
            if change < _MEAN_FIELD_TOLERANCE:
                break
        return marginals

    def propagate_beliefs(self, reweighted: bool, max_iter: int) -> tuple[Labels, float | None]:
        """Return the best labels seen and, if ``reweighted``, a lower bound on any energy."""
        require_memory(8 * len(self._table) * (len(self._unary) + len(self._weights)))
        messages = np.zeros((len(self._weights), len(self._table)))
        labels = best = np.empty(self._energy.shape, np.int32)
        least, bound, stalled = math.inf, -math.inf, 0
        for iteration in range(1, max_iter + 1):
            previous = bound
            bound = self._core.propagate_beliefs(reweighted, messages, labels.reshape(-1))
            energy = self._energy.evaluate(labels)
            moving = abs(bound - previous) > _BOUND_TOLERANCE * abs(energy - bound)
            stalled = 0 if moving or energy < least else stalled + 1
            if energy < least:
                least, best = energy, labels.copy()
            if self._progress:
                self._progress(iteration, least)
            if stalled == 3 or (reweighted and least - bound <= 1e-12 * abs(least)):
                break
        return best, min(bound, least) if reweighted else None

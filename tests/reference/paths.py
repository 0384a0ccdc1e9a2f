import itertools

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph


def offsets(ndim, neighbors):
    longest = {4: 1, 6: 1, 8: 2, 18: 2, 26: 3, 16: 5}[neighbors]
    candidates = itertools.product(range(-2, 3), repeat=ndim)
    return [o for o in candidates if 0 < np.dot(o, o) <= longest and np.gcd.reduce(o) == 1]


def step_graph(cost, neighbors, cut_corners=False, spacing=None):
    """A sparse matrix of step costs, in which a stored 0 is a free step."""
    padded = np.pad(np.where(np.isnan(cost), np.inf, cost).astype(float), 2, constant_values=np.inf)

    def at(offset):
        return padded[
            tuple(slice(2 + o, 2 + o + n) for o, n in zip(offset, cost.shape, strict=True))
        ]

    tails, heads, prices = [], [], []
    for offset in offsets(cost.ndim, neighbors):
        crossed = [(0,) * cost.ndim, offset]
        if np.abs(offset).max() == 2:
            crossed += [
                rounding(np.divide(offset, 2)).astype(int) for rounding in (np.floor, np.ceil)
            ]
        price = np.mean([at(o) for o in crossed], axis=0)
        price = price * np.linalg.norm(np.multiply(offset, spacing or 1))
        box = itertools.product(*(range(min(0, o), max(0, o) + 1) for o in offset))
        allowed = np.isfinite([price] if cut_corners else [at(o) for o in box]).all(axis=0)
        tails.append(np.flatnonzero(allowed))
        heads.append(np.ravel_multi_index((np.argwhere(allowed) + offset).T, cost.shape))
        prices.append(price[allowed])
    entries = np.concatenate(prices), (np.concatenate(tails), np.concatenate(heads))
    return sparse.csr_matrix(entries, shape=(cost.size, cost.size))


def distances(graph, shape, sources):
    """One array for each source."""
    indices = np.ravel_multi_index(np.transpose(sources), shape)
    return csgraph.dijkstra(graph, indices=indices).reshape(-1, *shape)

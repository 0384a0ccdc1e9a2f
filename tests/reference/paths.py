import itertools

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph


def offsets(ndim, neighbors):
    longest = {4: 1, 6: 1, 8: 2, 18: 2, 26: 3, 16: 5}[neighbors]
    candidates = itertools.product(range(-2, 3), repeat=ndim)
    return [o for o in candidates if 0 < np.dot(o, o) <= longest and np.gcd.reduce(o) == 1]


def step_graph(cost, neighbors, cut_corners=False, spacing=None, charge="mean", by_direction=None):
    """A sparse matrix of step costs, in which a stored 0 is a free step."""
    padded = np.pad(np.where(np.isnan(cost), np.inf, cost).astype(float), 2, constant_values=np.inf)

    def at(offset):
        return padded[
            tuple(slice(2 + o, 2 + o + n) for o, n in zip(offset, cost.shape, strict=True))
        ]

    tails, heads, prices = [], [], []
    for offset in offsets(cost.ndim, neighbors):
        crossed = [(0,) * cost.ndim if charge == "mean" else offset, offset]
        if np.abs(offset).max() == 2:
            crossed += [
                rounding(np.divide(offset, 2)).astype(int) for rounding in (np.floor, np.ceil)
            ]
        price = np.mean([at(o) for o in crossed], axis=0)
        price = price * np.linalg.norm(np.multiply(offset, spacing or 1))
        with np.errstate(invalid="ignore"):
            price = price * (by_direction or {}).get(offset, 1)
        box = itertools.product(*(range(min(0, o), max(0, o) + 1) for o in offset))
        guards = [(0,) * cost.ndim] if cut_corners else box
        allowed = np.isfinite([price, *map(at, guards)]).all(axis=0)
        tails.append(np.flatnonzero(allowed))
        heads.append(np.ravel_multi_index((np.argwhere(allowed) + offset).T, cost.shape))
        prices.append(price[allowed])
    entries = np.concatenate(prices), (np.concatenate(tails), np.concatenate(heads))
    return sparse.csr_matrix(entries, shape=(cost.size, cost.size))


def distances(graph, shape, sources):
    """One array for each source."""
    indices = np.ravel_multi_index(np.transpose(sources), shape)
    return csgraph.dijkstra(graph, indices=indices).reshape(-1, *shape)


def bottlenecks(graph, sources):
    """For each node, the least dearest step of a way to it from the nodes ``sources``."""
    arcs, best = graph.tocoo(), np.full(graph.shape[0], np.inf)
    best[sources] = 0
    while True:
        before = best.copy()
        np.minimum.at(best, arcs.col, np.maximum(best[arcs.row], arcs.data))
        if np.array_equal(best, before):
            return best


def angles(first, second):
    """Between the rows of two arrays of vectors."""
    first, second = (v / np.linalg.norm(v, axis=-1, keepdims=True) for v in (first, second))
    return 2 * np.arctan2(*(np.linalg.norm(first + s * second, axis=-1) for s in (-1, 1)))


def cost_with_turns(graph, shape, spacing, penalty, stops):
    """By value iteration over the arcs. ``stops`` are arrays of nodes, all but the ends of one."""
    arcs = graph.tocoo()
    tails, heads = (np.transpose(np.unravel_index(nodes, shape)) for nodes in (arcs.row, arcs.col))
    moves = (heads - tails) * (spacing or 1)
    before, after = np.nonzero(arcs.col[:, None] == arcs.row)
    prices = penalty * angles(moves[before], moves[after]) + arcs.data[after]
    best, unmoved = np.full(arcs.nnz, np.inf), stops[0]  # Where one may be without any step.
    for stop in stops[1:]:
        best = np.minimum(best, np.where(np.isin(arcs.row, unmoved), arcs.data, np.inf))
        while (best[before] + prices < best[after]).any():
            np.minimum.at(best, after, best[before] + prices)
        best[~np.isin(arcs.col, stop)] = np.inf
        unmoved = np.intersect1d(unmoved, stop)
    return 0.0 if len(unmoved) else best.min(initial=np.inf)

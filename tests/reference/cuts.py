import itertools

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph


def grid_edges(shape, by_offset, mask=None):
    """(m, 2) flat indices and their values."""
    edges, values = [np.empty((0, 2), int)], [np.empty(0, int)]
    for offset, array in by_offset.items():
        tails = np.argwhere(np.ones(shape, bool) if mask is None else mask)
        tails = tails[((tails + offset >= 0) & (tails + offset < shape)).all(axis=1)]
        if mask is not None:
            tails = tails[mask[tuple((tails + offset).T)]]
        edges.append(
            np.stack([np.ravel_multi_index(e.T, shape) for e in (tails, tails + offset)], 1)
        )
        values.append(np.broadcast_to(array, shape)[tuple(tails.T)])
    return np.concatenate(edges), np.concatenate(values)


def max_flow(source, sink, edges, forward, backward):
    """SciPy's flow on integer capacities, and the nodes that the source then reaches."""
    count = source.size
    nodes = np.arange(count)
    tails = np.concatenate([edges[:, 0], edges[:, 1], np.full(count, count), nodes])
    heads = np.concatenate([edges[:, 1], edges[:, 0], nodes, np.full(count, count + 1)])
    values = np.concatenate([forward, backward, source.ravel(), sink.ravel()]).astype(np.int32)
    graph = sparse.csr_matrix((values, (tails, heads)), shape=(count + 2, count + 2))
    found = csgraph.maximum_flow(graph, count, count + 1)
    reached = csgraph.breadth_first_order(
        (graph - found.flow) > 0, count, return_predecessors=False
    )
    return found.flow_value, np.isin(nodes, reached).reshape(source.shape)


def cut_value(side, source, sink, edges, forward, backward):
    side = side.ravel()
    tail, head = side[edges[:, 0]], side[edges[:, 1]]
    cut = (sink.ravel()[side], source.ravel()[~side], forward[tail & ~head], backward[head & ~tail])
    return sum(sum(part.tolist()) for part in cut)


def least_cut_value(source, *rest):
    sides = itertools.product([False, True], repeat=source.size)
    return min(cut_value(np.array(side), source, *rest) for side in sides)


def energies(labelings, unary, pairwise, edges, weights):
    """Of each row of ``labelings``. ``unary`` is (sites, labels)."""
    own = unary[np.arange(len(unary)), labelings].sum(axis=-1)
    return own + pairwise[labelings[..., edges[:, 0]], labelings[..., edges[:, 1]]] @ weights


def all_labelings(sites, labels):
    return np.array(list(itertools.product(range(labels), repeat=sites)))

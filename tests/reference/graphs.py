"""Affinities, eigenvalues and cuts, densely."""

import itertools

import numpy as np
import scipy.linalg
import scipy.sparse


def random_graph(rng, nodes, density=0.5):
    upper = np.triu(
        10 ** rng.uniform(-2, 1, (nodes, nodes)) * (rng.random((nodes, nodes)) < density)
    )
    return upper + upper.T


def grid_graph(rows, columns):
    lines = [
        scipy.sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(n, n)) for n in (columns, rows)
    ]
    return scipy.sparse.csr_array(scipy.sparse.kronsum(*lines))


def volumes(weights):
    return np.where(weights.any(axis=1), weights.sum(axis=1), 1)


def eigenvalues(weights):
    laplacian = np.diag(weights.sum(axis=1)) - weights
    return scipy.linalg.eigh(laplacian, np.diag(volumes(weights)), eigvals_only=True)[1:]


def normalized_cut(weights, labels):
    parts = [labels == label for label in np.unique(labels)]
    return sum(weights[part][:, ~part].sum() / volumes(weights)[part].sum() for part in parts)


def bipartitions(nodes):
    sides = itertools.islice(itertools.product([False, True], repeat=nodes - 1), 1, None)
    return (np.array([False, *side]) for side in sides)


def lifted(difference, sigma):
    return 0.01 + 0.99 * np.exp(-np.square(difference / sigma))


def pixel_affinity(
    image, contours, mask, steps, radius, sigma_distance, sigma_value, sigma_boundary
):
    points = np.argwhere(mask)
    weights = np.zeros((len(points), len(points)))
    for (i, p), (j, q) in itertools.combinations(enumerate(points), 2):
        length, count = np.linalg.norm((q - p) * steps), np.abs(q - p).max()
        if length > radius and np.abs(q - p).sum() > 1:
            continue
        line = np.outer(np.arange(count + 1), q - p) / count
        line = p + (np.sign(line) * np.floor(np.abs(line) + 0.5)).astype(int)
        weights[i, j] = weights[j, i] = (
            np.exp(-np.square(min(length, radius) / sigma_distance))
            * lifted(image[tuple(p)] - image[tuple(q)], sigma_value)
            * lifted((contours * mask)[tuple(line.T)].max(), sigma_boundary)
        )
    return weights

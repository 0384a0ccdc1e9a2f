"""Lloyd's algorithm, EM and mean shift on an (n, d) table, as the textbooks give them."""

import numpy as np
from scipy.special import logsumexp
from scipy.stats import multivariate_normal


def squared_distances(points, centers):
    return ((points[:, None] - centers) ** 2).sum(axis=-1)


def lloyd(points, weights, centers, iterations):
    """None if a cluster runs empty."""
    for _ in range(iterations):
        members = squared_distances(points, centers).argmin(axis=1) == np.c_[: len(centers)]
        shares = members * weights
        if not shares.sum(axis=1).all():
            return None
        centers = shares @ points / shares.sum(axis=1, keepdims=True)
    return centers


def weighted_log_densities(points, weights, means, covariances):
    return np.stack(
        [
            np.log(weight) + multivariate_normal(mean, covariance).logpdf(points).reshape(-1)
            for weight, mean, covariance in zip(weights, means, covariances, strict=True)
        ]
    )


def maximize(points, shares, kind, floor):
    means = shares @ points / shares.sum(axis=1, keepdims=True)
    eye, covariances = np.eye(points.shape[1]), []
    for own, mean in zip(shares, means, strict=True):
        full = (points - mean).T * own @ (points - mean) / own.sum() + floor * eye
        sphere = eye * np.trace(full) / len(eye)
        covariances.append({"full": full, "diag": full * eye, "spherical": sphere}[kind])
    return shares.sum(axis=1) / shares.sum(), means, np.array(covariances)


def expectation_maximization(points, weights, centers, kind, floor, iterations):
    members = squared_distances(points, centers).argmin(axis=1) == np.c_[: len(centers)]
    mixture = maximize(points, members * weights, kind, floor)
    for _ in range(iterations):
        logs = weighted_log_densities(points, *mixture)
        mixture = maximize(points, np.exp(logs - logsumexp(logs, axis=0)) * weights, kind, floor)
    return mixture


def climb(points, weights, starts, bandwidth, kernel, iterations=300):
    for _ in range(iterations):
        squares = squared_distances(starts, points) / bandwidth**2
        shares = weights * (squares <= 1 + 1e-5 if kernel == "flat" else np.exp(-squares / 2))
        before, starts = starts, shares @ points / shares.sum(axis=1, keepdims=True)
        if np.abs(starts - before).max() < 1e-6 * bandwidth:
            break
    return starts

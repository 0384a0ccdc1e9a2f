import numpy as np
from hypothesis import strategies as st

generators = st.integers(0, 2**32).map(np.random.default_rng)
image_shapes = st.tuples(st.integers(1, 40), st.integers(1, 80))
volume_shapes = st.tuples(st.integers(1, 12), st.integers(1, 12), st.integers(1, 36))
shapes = image_shapes | volume_shapes


def maybe_mask(rng, shape):
    return rng.random(shape) < 0.85 if rng.random() < 0.4 else None


def maybe_spacing(rng, ndim):
    return tuple(rng.uniform(0.5, 2.5, ndim)) if rng.random() < 0.4 else None


def blobs(rng, shape, channels, count=3):
    """Values around a few far-apart centres, and each pixel's centre."""
    which = rng.integers(count, size=shape)
    centers = 30 + 60 * np.array([rng.permutation(count) for _ in range(channels)]).T
    return centers[which] + rng.normal(0, 5, (*shape, channels)), which


def maybe_weights(rng, shape):
    return rng.uniform(0.1, 3, shape) if rng.random() < 0.3 else None


def as_table(image, mask, weights):
    valid = np.ones(image.shape[:-1], bool) if mask is None else mask
    weights = np.ones(valid.shape) if weights is None else weights
    return image[valid].astype(float), weights[valid], valid


def same_partition(first, second):
    pairs = len(np.unique(np.stack([np.ravel(first), np.ravel(second)]), axis=1).T)
    return pairs == len(np.unique(first)) == len(np.unique(second))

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

"""Thinning and matching, a pixel at a time and on dense tables."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

_AROUND = [(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)]


def thin(image):
    """Lam, Lee and Suen (1992), page 879."""
    image = np.pad(image, 1)
    while True:
        before = image.copy()
        for turn in (0, 4):
            x = np.roll([np.roll(image, np.negative(o), (0, 1)) for o in _AROUND], -turn, axis=0)
            odd, even, next_odd = x[::2], x[1::2], np.roll(x[::2], -1, axis=0)
            crossings = (~odd & (even | next_odd)).sum(axis=0)
            pairs = np.minimum((odd | even).sum(axis=0), (even | next_odd).sum(axis=0))
            image &= ~((crossings == 1) & np.isin(pairs, (2, 3)) & ~((x[1] | x[2] | ~x[7]) & x[0]))
        if np.array_equal(image, before):
            return image[1:-1, 1:-1]


def matched(found, truth, reach, costs=lambda _: 0):
    """Which pixels of ``found`` have a partner. ``costs`` is added for using each of them."""
    apart = cdist(np.argwhere(found), np.argwhere(truth))
    rows, columns = linear_sum_assignment(np.where(apart <= reach, apart + costs(apart), 1e6))
    has_partner = np.zeros(len(apart), bool)
    has_partner[rows] = apart[rows, columns] <= reach
    return has_partner

"""Checks of scalar options, with messages that name the option."""

import math
import operator
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

type Progress = Callable[[int, float], object]


def _bounds(lower: str, maximum: float) -> str:
    return lower if maximum == math.inf else f"{lower} and at most {maximum:g}"


def number(name: str, value: Any, *, positive: bool = False, maximum: float = math.inf) -> float:
    """Return ``value`` as a finite float that is not negative."""
    if (
        not hasattr(value, "__float__")
        or isinstance(value, str)
        or getattr(value, "shape", ()) != ()
    ):
        raise TypeError(f"{name} must be a number, not {value!r}")
    result = math.inf if isinstance(value, int) and abs(value) >> 1023 else float(value)
    if not (math.isfinite(result) and 0 <= result <= maximum) or (positive and result == 0):
        bounds = _bounds("above 0" if positive else "at least 0", maximum)
        raise ValueError(f"{name} must be finite and {bounds}, not {value}")
    return result


def integer(name: str, value: Any, *, minimum: int, maximum: float = math.inf) -> int:
    try:
        result = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if not minimum <= result <= maximum:
        raise ValueError(f"{name} must be {_bounds(f'at least {minimum}', maximum)}, not {value}")
    return result


def choice[T](name: str, value: T, options: Collection[T]) -> T:
    if getattr(value, "ndim", 0) or value not in tuple(options):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")
    return value


def listener(progress: Progress | None) -> Progress | None:
    if progress is not None and not callable(progress):
        raise TypeError(f"progress must be a function of (iteration, objective), not {progress!r}")
    return progress


def as_generator(rng: Any) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise type(error)(f"rng must be a seed from 0 up or a Generator, not {rng!r}") from None

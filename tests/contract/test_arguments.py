"""What every public function promises of its arguments: the right answer, or a clear error."""

import inspect
import re
from pathlib import Path

import numpy as np
import pytest

from tests.contract.table import PUBLIC, arguments, call, picture

SHAPE = (13, 19)
NAMES = [name for name in PUBLIC if not name.endswith("_config")]
COSTS = {"cost", "region"}  # NaN is a wall.
every_function = pytest.mark.parametrize("name", NAMES)


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def changed(given, change):
    return {
        key: change(value) if isinstance(value, np.ndarray) else value
        for key, value in given.items()
    }


def outcome(name, given, shape=SHAPE):
    """The result's arrays, or the message of an error that we raised on purpose."""
    try:
        return call(name, given, shape)
    except (TypeError, ValueError, MemoryError) as error:
        *_, last = pytest.ExceptionInfo.from_current().traceback
        if "fastseg" not in Path(last.path).parts or "raise " not in str(last.statement):
            raise
        return str(error)


def assert_same(found, expected, **tolerance):
    assert not isinstance(found, str), found
    assert len(found) == len(expected)
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours * 1.0, theirs * 1.0, **({"rtol": 0} | tolerance))


def assert_sound(found, expected):
    """An error; or arrays of the usual kinds, without NaN."""
    if not isinstance(found, str):
        assert not any(np.isnan(array).any() for array in found)
        if len(found) == len(expected):
            assert [array.ndim for array in found] == [array.ndim for array in expected]


class Tensor:
    def __init__(self, array):
        self._array = array

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()


def unaligned(array):
    moved = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    moved[...] = array
    return moved


def read_only(array):
    return np.broadcast_to(array.copy(), array.shape)


FORMS = {
    "fortran": np.asfortranarray,
    "reversed": lambda array: np.flip(np.flip(array).copy()),
    "strided": lambda array: array.repeat(2, axis=-1)[..., ::2],
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder()),
    "unaligned": unaligned,
    "read-only": read_only,
    "dlpack": lambda array: Tensor(array.copy()),
    "masked, with nothing hidden": np.ma.array,
    "lists": np.ndarray.tolist,
}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_table_has_each_public_function(name):
    inspect.signature(PUBLIC[name]).bind(**arguments(name, picture(SHAPE)))


@pytest.mark.parametrize("form", FORMS)
@every_function
def test_any_form_of_array(name, form):
    given = arguments(name, picture(SHAPE))
    # Whether a lazy mask hides anything is not known, and filters round otherwise with a mask.
    slack = 1e-6 * (name.startswith("distributed.") and "masked" in form)
    assert_same(outcome(name, changed(given, FORMS[form])), call(name, given, SHAPE), rtol=slack)


@every_function
def test_any_dtype(name):
    given = arguments(name, picture(SHAPE))
    expected = call(name, given, SHAPE)
    for dtype in "bBhHiIqQefg":
        narrow = changed(given, lambda a, dtype=dtype: a.astype(dtype) if a.max() < 128 else a)
        found = outcome(name, narrow)
        if not name.startswith("draw."):  # 8 and 16 bits are shown as they are.
            assert_same(found, expected, rtol=1e-4, atol=1e-4)
    assert_sound(outcome(name, changed(given, lambda array: array > 0)), expected)
    for key in (key for key, value in given.items() if isinstance(value, np.ndarray)):
        for dtype in (complex, str, object):
            assert "real numbers" in outcome(name, given | {key: given[key].astype(dtype)})


@every_function
def test_any_shape(name):
    expected = call(name, arguments(name, picture(SHAPE)), SHAPE)
    for shape in ((1, 1), (1, 2), (2, 1), (1, 70), (7, 1), (3, 3), (5, 65), (33, 127)):
        found = outcome(name, arguments(name, picture(shape)), shape)
        assert_sound(found, expected)
        assert min(shape) < 5 or not isinstance(found, str), found


@every_function
def test_empty_and_misshapen_arrays(name):
    given = arguments(name, picture(SHAPE))
    expected = call(name, given, SHAPE)
    for key, array in given.items():
        if isinstance(array, np.ndarray):
            for odd in (
                array[:0],
                array[..., :0],
                array[1:],
                array.flat[0],
                array.reshape(1, 1, 1, 1, -1),
                None,
            ):
                assert_sound(outcome(name, given | {key: odd}), expected)


@every_function
def test_constant_and_extreme_values(name):
    given = arguments(name, picture(SHAPE))
    expected = call(name, given, SHAPE)
    for key, array in given.items():
        if not isinstance(array, np.ndarray):
            continue
        is_high, variants = array > array.mean(), [0 * array, 0 * array + 7, array * 5e-324]
        for dtype in map(np.dtype, "bBhiqQefd"):
            ends = (np.finfo if dtype.kind == "f" else np.iinfo)(dtype)
            low, high = np.array([ends.min, ends.max], dtype)
            variants += [
                np.where(is_high, high, other).astype(dtype) for other in (low, high - 1, 0 * high)
            ]
        for variant in variants:
            assert_sound(outcome(name, given | {key: variant}), expected)


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
@every_function
def test_nan_is_never_passed_over_silently(name, bad):
    given = arguments(name, picture(SHAPE))
    expected = call(name, given, SHAPE)
    for key, array in given.items():
        if isinstance(array, np.ndarray):
            spoilt = array * 1.0
            spoilt.flat[array.size // 2] = bad
            assert_sound(found := outcome(name, given | {key: spoilt}), expected)
            is_shown = key == "image" and name.startswith(("draw.", "io."))
            assert isinstance(found, str) or not np.isnan(bad) or key in COSTS or is_shown, key


@pytest.mark.parametrize(
    "name", [n for n in NAMES if "mask" in inspect.signature(PUBLIC[n]).parameters]
)
def test_a_masked_array_is_the_same_as_a_mask(name):
    given, mask = arguments(name, picture(SHAPE)), np.ones(SHAPE, bool)
    mask[4:7, 8:13] = False
    key, array = next(iter(given.items()))
    hidden = np.broadcast_to(~mask.reshape(SHAPE + (1,) * (array.ndim - 2)), array.shape)
    masked = np.ma.array(np.where(hidden, np.nan, array), mask=hidden)
    assert_same(outcome(name, given | {key: masked}), call(name, given | {"mask": mask}, SHAPE))


@every_function
def test_absurd_options(name):
    given = arguments(name, picture(SHAPE))
    for key, parameter in inspect.signature(PUBLIC[name]).parameters.items():
        is_flag = parameter.annotation is bool
        if isinstance(given.get(key), np.ndarray) or is_flag or key in ("path", "options"):
            continue
        for value in (
            0,
            -1,
            1e-300,
            1e9,
            10**9,
            10**400,
            1e308,
            np.inf,
            np.nan,
            "x",
            [],
            (1, 2, 3, 4, 5),
        ):
            assert_sound(found := outcome(name, given | {key: value}), [])
            if isinstance(found, str):
                assert re.search(f"{key}|GB|limit", found), (key, value, found)
            else:
                assert value is not np.nan, key

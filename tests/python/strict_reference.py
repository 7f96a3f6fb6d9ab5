"""Runs one call in crosscast.array_api and in array-api-strict, and compares the results."""

import warnings

import array_api_strict as strict
import crosscast.array_api as xp
import numpy as np

strict.set_array_api_strict_flags(api_version=xp.__array_api_version__)

SIGNED = ["int8", "int16", "int32", "int64"]
UNSIGNED = ["uint8", "uint16", "uint32", "uint64"]
INTEGERS = SIGNED + UNSIGNED
FLOATS = ["float32", "float64"]
NUMBERS = INTEGERS + FLOATS
DTYPES = ["bool", *NUMBERS]


def translated(thing, namespace, device=None):
    """With the namespace's arrays and dtypes in the place of NumPy's."""
    if isinstance(thing, np.ndarray):
        return namespace.asarray(thing, device=device, copy=True if device is None else None)
    if isinstance(thing, np.dtype):
        return getattr(namespace, thing.name)
    if isinstance(thing, dict):
        return {key: translated(each, namespace, device) for key, each in thing.items()}
    if isinstance(thing, list | tuple):
        return type(thing)(translated(each, namespace, device) for each in thing)
    return thing


def assert_same(ours, theirs, device="cpu", ulps=0, zero_signs=True):
    """`ulps` is relative. Without `zero_signs`, -0 may stand for 0."""
    if isinstance(theirs, list | tuple):
        assert isinstance(ours, list) == isinstance(theirs, list)
        assert getattr(ours, "_fields", None) == getattr(theirs, "_fields", None)
        for one, other in zip(ours, theirs, strict=True):
            assert_same(one, other, device, ulps, zero_signs)
        return
    expected = theirs if isinstance(theirs, np.ndarray) else np.from_dlpack(theirs)
    assert type(ours) is type(xp.asarray(0))
    assert (ours.dtype, ours.shape, ours.device) == (expected.dtype.name, expected.shape, device)
    actual = ours.numpy()
    if ulps and expected.dtype.kind == "f":
        limits = np.finfo(expected.dtype)
        np.testing.assert_allclose(actual, expected, ulps * limits.eps, limits.smallest_normal)
    else:
        np.testing.assert_array_equal(actual, expected)
    if zero_signs and expected.dtype.kind == "f":
        is_zero = (expected == 0) & (actual == 0)
        np.testing.assert_array_equal(np.signbit(actual) & is_zero, np.signbit(expected) & is_zero)


def call(namespace, function, arguments, options, device=None):
    """`function` is a name in the namespace, or takes the namespace first."""
    arguments, options = translated((arguments, options), namespace, device)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        if isinstance(function, str):
            return getattr(namespace, function)(*arguments, **options)
        return function(namespace, *arguments, **options)


def check(function, *arguments, on="cpu", ulps=0, zero_signs=True, **options):
    expected = call(strict, function, arguments, options)
    assert_same(call(xp, function, arguments, options, on), expected, on, ulps, zero_signs)

"""A Python number is converted once, from its own value, whichever way it comes in."""

import math
import operator
from fractions import Fraction

import crosscast as xc
import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

# As a float64, each is a tie of float32, which would then go down.
ABOVE_A_TIE = [2**60 + 2**36 + 1, 2**100 + 2**76 + 1]


def converted(number, dtype, mode):
    """By the rules of docs/numerics.md, in exact arithmetic. None if the mode refuses it."""
    if "int" in dtype:
        low, high = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
        rounded = int(number)
        beyond = min(max(rounded, low), high)
        wrapped = (rounded - low) % (high - low + 1) + low if isinstance(number, int) else beyond
    else:
        facts = ml_dtypes.finfo(dtype)
        exponent = max(int(abs(number)).bit_length() - 1, -1)
        gap = Fraction(2) ** (exponent - facts.nmant)
        rounded = round(Fraction(number) / gap) * gap
        beyond = min(max(rounded, -float(facts.max)), float(facts.max))
        wrapped = math.inf if number > 0 else -math.inf
    if beyond == rounded:
        return None if mode == "exact" and rounded != number else rounded
    return {"saturate": beyond, "unchecked": wrapped}.get(mode)


near_ties = st.builds(
    lambda sign, top, digits, off: sign * (2**top + 2 ** max(top - digits, 0) + off),
    st.sampled_from([1, 1, -1]),
    st.sampled_from([7, 30, 53, 60, 63, 64, 100, 127, 1023, 1024]),
    st.sampled_from([8, 24, 53, 99]),
    st.integers(-2, 1),
)


@given(
    st.lists(near_ties | st.sampled_from([0, 300, -1, 0.5, -2.5, 1e30]), min_size=1, max_size=3),
    st.sampled_from(["int8", "uint8", "int64", "uint64", "bfloat16", "float32", "float64"]),
)
def test_a_list_converts_as_its_numbers_do(numbers, dtype):
    for mode in ("exact", "checked", "saturate", "unchecked"):
        expected = [converted(number, dtype, mode) for number in numbers]
        if None not in expected:
            assert xc.asarray([numbers], dtype, mode=mode).tolist() == [expected]
            continue
        with pytest.raises(xc.ConversionError) as caught:
            xc.asarray([numbers], dtype, mode=mode)
        first = expected.index(None)
        assert (caught.value.index, caught.value.value) == ((0, first), numbers[first])


@pytest.mark.parametrize("number", ABOVE_A_TIE)
def test_every_way_in_rounds_once(device, number):
    expected = converted(number, "float32", "checked")
    out = xc.zeros(2, "float32", device)
    zeros = out.to()
    add = xc.function("float add(float a, float b) { return a + b; }")

    def after(write):
        out[:] = 0
        write()
        return out

    results = [
        xc.asarray([number, 0.5], "float32", device),
        xc.full(2, number, "float32", device),
        after(lambda: out.__setitem__(..., [number, 0.5])).to(),
        after(lambda: xc.copy([number, 0.5], out)).to(),
        after(xc.Plan([number, 0.5], out).run).to(),
        after(xc.ExpressionPlan([(out, number)]).run).to(),
        after(lambda: xc.evaluate(number, out)).to(),
        after(lambda: operator.iadd(out, number)).to(),
        number - zeros,
        number / (zeros + 1),
        xc.where(zeros, zeros, number),
        xc.max(zeros, number),
        xc.make_vector(number, zeros).lane(0),
        xc.cast(number, "float32") + zeros,
        xc.cast([number, 0.5], "float32"),
        add(zeros, number),
        add([number, 0.5], 0),
        xc.exclusive_scan(zeros, number),
        xc.exclusive_scan(zeros, number, add),
    ]
    assert [xc.asarray(result)[0] for result in results] == [expected] * len(results)
    assert xc.reduce(zeros, add, number) == expected


def test_a_literal_gets_to_a_narrow_float_in_one_rounding(device):
    zeros = xc.zeros(1, "bfloat16", device)
    for number in (2**24 + 2**16 + 1, 2**100 + 2**92 + 1):
        expected = converted(number, "bfloat16", "checked")
        assert xc.evaluate(xc.where(zeros, zeros, number)).item() == expected
        assert xc.exclusive_scan(zeros, number).item() == expected


def test_numpys_scalars_and_arrays_in_a_list_keep_their_values():
    large = 2**63 + 5
    assert xc.asarray([np.int8(3), np.uint64(large)], "u64").tolist() == [3, large]
    assert xc.asarray([np.array([large]), [1.0]], "uint64").tolist() == [[large], [1]]
    assert xc.asarray([ml_dtypes.float8_e5m2(1), np.int8(101)], "int8").tolist() == [1, 101]
    assert xc.asarray([np.float32(2), np.int16(300)], "u8", mode="unchecked").tolist() == [2, 44]


def test_an_empty_sequence_has_no_number_to_look_at():
    assert xc.asarray(range(0), "int8", mode="unchecked").tolist() == []


def test_with_no_dtype_integers_stay_integers_if_they_can():
    assert xc.asarray([3, 2**63 + 5]).tolist() == [3, 2**63 + 5]
    assert xc.asarray([0.5, 10**20]).tolist() == [0.5, 1e20]
    with pytest.raises(xc.ConversionError):
        xc.asarray([-1, 2**63 + 5], mode="exact")
    with pytest.raises(xc.ConversionError, match="an integer of 20001 bits"):
        xc.full(1, 2**20000, "float64")


def test_a_plugins_dtype_takes_wide_integers(toy):
    limit = xc.asarray([1e30], "toy.fixed", toy, "saturate").item()
    assert xc.asarray([10**30, 0.5], "toy.fixed", toy, "saturate").tolist() == [limit, 0.5]


def test_a_wide_integer_in_arithmetic_must_meet_a_float(device):
    floats, integers = (xc.asarray([1, 2], dtype, device) for dtype in ("float64", "int64"))
    assert xc.evaluate(floats * 10**20).tolist() == [1e20, 2e20]
    assert xc.evaluate(integers / 10**20).tolist() == [1e-20, 2e-20]
    assert xc.evaluate(10**20 // floats).tolist() == [1e20, 5e19]
    for mistake in (lambda: integers * 10**20, lambda: floats * 10**400):
        with pytest.raises(OverflowError):
            mistake()
    with pytest.raises(OverflowError):
        xc.ldexp(floats, 10**20)


@pytest.mark.parametrize("name", ["lt", "le", "gt", "ge", "eq", "ne"])
@pytest.mark.parametrize(
    ("dtype", "values"),
    [
        ("uint64", [0, 2**64 - 1]),
        ("int64", [-(2**63), 2**63 - 1]),
        ("float32", [-math.inf, 1.0, 2.0**64, math.inf, math.nan]),
    ],
)
def test_a_wide_integer_compares_as_in_python(device, name, dtype, values):
    compare, array = getattr(operator, name), xc.asarray(values, dtype, device)
    for number in (2**64, -(2**63) - 1, 10**50, 10**400, -(10**400)):
        assert xc.evaluate(compare(array, number)).tolist() == [compare(v, number) for v in values]


def test_a_list_goes_to_the_device_of_the_arrays_beside_it(device):
    x = xc.asarray([2.0, 4.0], device=device)
    assert (x - [1, 2]).tolist() == ([2, 8] / x).tolist() == [1, 2]
    assert (x == [2, 3]).tolist() == [True, False]
    assert xc.where([True, False], x, (7, 8)).tolist() == [2, 8]
    assert xc.where(xc.element_index() > 0, x, [7, 8]).tolist() == [7, 4]
    assert (xc.element_index() + [1, 2]).tolist() == [1, 3]  # noqa: RUF005


def test_a_short_name_of_a_dtype_does_what_its_proper_name_does():
    start = 2**63
    assert xc.arange(start, start + 2, dtype="u64").tolist() == [start, start + 1]
    values = np.zeros(2, "f4")
    assert np.shares_memory(xc.asarray(values, "f32").numpy(), values)


@pytest.mark.parametrize(
    ("convert", "advice"),
    [
        (lambda: xc.asarray([200], "uint8") + 300, "cast the other operand"),
        (lambda: xc.asarray([float("nan")]).to("int64"), "use a float dtype"),
        (lambda: xc.asarray([-1]).to("uint64"), "use a signed dtype"),
        (lambda: xc.asarray([-(10**30)], "uint64"), "use a signed dtype"),
    ],
)
def test_the_advice_for_a_misfit_is_advice_that_would_help(convert, advice):
    with pytest.raises(xc.ConversionError, match=advice):
        convert()

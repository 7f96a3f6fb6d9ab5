import io
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from numpy.lib.format import write_array
from program import convert, refused
from safetensors.numpy import load_file
from tensor_files import assert_same, read_tensors, write_npy

CODES = ["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8"]
SMALL_FLOATS = {"bfloat16": "BF16", "float8_e4m3fn": "F8_E4M3", "float8_e5m2": "F8_E5M2"}

needs_long_double = pytest.mark.skipif(
    np.finfo(np.longdouble).nmant < 63, reason="long double is no wider than double"
)


def sample(shape, dtype="f4", order="C"):
    values = np.random.default_rng(0).uniform(0, 100, shape)
    if np.dtype(dtype).kind == "c":
        values = values * (1 - 2j)
    return np.asarray(values, dtype=dtype, order=order)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("byte_order", "<>")
@pytest.mark.parametrize("code", CODES)
def test_every_type_comes_out_row_major_and_little_endian(code, byte_order, order):
    values = sample((3, 1, 4, 5), byte_order + code, order)
    np.save("weights.v1.npy", values)
    convert("weights.v1.npy", "out.safetensors")
    assert_same(load_file("out.safetensors")["weights.v1"], values.astype("<" + code))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(), (0,), (7,), (2, 0, 3), (1, 5), (2, 1, 1, 1) * 16])
def test_every_shape_is_written_as_numpy_reads_it(shape, order):
    values = sample(shape, "f4", order)
    np.save("in.npy", values)
    convert("in.npy", "out.npy", "--dtype", "f16")
    assert_same(np.load("out.npy"), values.astype("f2"))
    assert (Path("out.npy").stat().st_size - 2 * values.size) % 64 == 0


@pytest.mark.parametrize("shape", [(2500, 2100), (3, 1_500_000), (700_001, 7), (170, 3, 90, 101)])
def test_a_column_major_array_of_several_tiles_is_transposed(shape):
    values = sample(shape, ">f8", "F")
    np.save("in.npy", values)
    convert("in.npy", "out.safetensors", "--dtype", "f32")
    assert_same(load_file("out.safetensors")["in"], values.astype("f4"))


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_every_version_is_read(version):
    with Path("in.npy").open("wb") as file:
        write_array(file, sample((2, 3)), version)
    convert("in.npy", "out.npy")
    assert_same(np.load("out.npy"), sample((2, 3)))


@pytest.mark.filterwarnings("ignore:Reading `.npy`")
@pytest.mark.parametrize(
    "header",
    [
        "{u'descr': u'<i2', u'fortran_order': False, u'shape': (2L, 3L), }\n",
        '{"shape":(2,3,),"fortran_order":True,"descr":"=i2"}',
        "{ 'descr' : 'i2' ,\n\t'fortran_order' : False , # a comment\n 'shape' : ( 6 , ) }  \n",
        "{'descr': '>h', 'fortran_order': False, 'shape': (6,)}",
        "{'descr': 'int16', 'fortran_order': False, 'shape': (6,)}",
        "{'descr': 'float', 'fortran_order': False, 'shape': ()}",
        "{'descr': 'b', 'fortran_order': False, 'shape': (12,)}",
    ],
)
def test_other_writers_headers_mean_what_they_do_to_numpy(header):
    write_npy("in.npy", header, bytes(range(12)))
    convert("in.npy", "out.npy")
    expected = np.load("in.npy")
    assert_same(np.load("out.npy"), expected.astype(expected.dtype.newbyteorder("<")))


def test_an_integer_input_is_converted_whatever_the_patterns():
    np.save("in.npy", np.arange(5))
    assert "no effect" in convert("in.npy", "out.npy", "--dtype", "uint8", "--skip", "*")
    assert_same(np.load("out.npy"), np.arange(5, dtype="u1"))
    convert("in.npy", "out.npy", "--dtype", "float32")
    assert_same(np.load("out.npy"), np.arange(5, dtype="f4"))


def test_only_the_first_of_two_arrays_is_read():
    with Path("in.npy").open("wb") as file:
        np.save(file, np.arange(3))
        np.save(file, np.arange(4))
    assert "warning: in.npy: ignored the 160 bytes" in convert("in.npy", "out.npy")
    assert_same(np.load("out.npy"), np.arange(3))


@pytest.mark.parametrize("name", SMALL_FLOATS)
def test_small_floats_are_raw_bytes_both_ways(name):
    values = sample((4, 5)).astype(getattr(ml_dtypes, name))
    np.save("wide.npy", sample((4, 5)))
    convert("wide.npy", "narrow.npy", "--dtype", name)
    assert_same(np.load("narrow.npy"), values.view(f"V{values.itemsize}"))

    np.save("in.npy", values)
    assert "--input-dtype" in refused("in.npy", "out.npy")
    convert("in.npy", "out.npy", "--input-dtype", name, "--dtype", "f32")
    assert_same(np.load("out.npy"), values.astype("f4"))
    convert("narrow.npy", "out.safetensors", "--input-dtype", name)
    assert read_tensors("out.safetensors")["narrow"] == (
        SMALL_FLOATS[name],
        [4, 5],
        values.tobytes(),
    )


def write_named(descr, values):
    header = {"descr": descr, "fortran_order": False, "shape": values.shape}
    write_npy("in.npy", repr(header), values.tobytes())


@pytest.mark.parametrize("name", SMALL_FLOATS)
def test_a_small_float_that_the_header_names_needs_no_input_dtype(name):
    values = sample((4, 5)).astype(name)
    write_named(name, values)
    for options in ([], ["--input-dtype", name]):
        convert("in.npy", "out.npy", "--dtype", "f32", *options)
        assert_same(np.load("out.npy"), values.astype("f4"))
    other = f"uint{8 * values.itemsize}"
    assert f"it holds {name}" in refused("in.npy", "out.npy", "--input-dtype", other)


@pytest.mark.parametrize(
    "name",
    [
        name
        for name, kind in np.sctypeDict.items()
        if np.dtype(kind).kind not in "OSUMm" and name != "void"
    ],
)
def test_every_name_that_numpy_and_ml_dtypes_have_for_a_number_is_read(name):
    values = np.arange(6).astype(name)
    write_named(name, values)
    convert("in.npy", "out.npy")
    assert np.load("out.npy").tobytes() == values.tobytes()


@pytest.mark.parametrize(("old", "name"), [("float_", "f8"), ("cfloat", "c16"), ("bool8", "?")])
def test_the_names_of_numpy_1_are_read(old, name):
    write_named(old, sample(3, name))
    convert("in.npy", "out.npy")
    assert_same(np.load("out.npy"), sample(3, name))


@pytest.mark.parametrize("name", ["float8_e4m3fnuz", "float8_e4m3", "float4_e2m1fn", "int4"])
def test_a_rare_named_type_gives_its_codes(name):
    values = np.arange(-3, 3).astype(name)
    write_named(name, values)
    if name == "float8_e4m3":
        assert f"cannot convert {name}" in refused("in.npy", "out.npy", "--dtype", "f32")
    else:
        convert("in.npy", "out.npy", "--dtype", "f32")
        assert_same(np.load("out.npy"), values.astype("f4"))
    assert f"it holds {name}" in refused("in.npy", "out.npy", "--input-dtype", "float8_e4m3fn")
    convert("in.npy", "out.npy", "--input-dtype", "uint8")
    assert_same(np.load("out.npy"), values.view("u1"))


def test_input_dtype_gives_meaning_to_integers_but_not_to_floats():
    np.save("bits.npy", np.array([0x3F80, 0xC000], ">u2"))
    convert("bits.npy", "out.npy", "--input-dtype", "bf16", "--dtype", "f32")
    assert np.load("out.npy").tolist() == [1, -2]
    assert "a size of 2, not 4" in refused("bits.npy", "out.npy", "--input-dtype", "f32")
    np.save("half.npy", np.ones(2, "f2"))
    assert "it holds float16" in refused("half.npy", "out.npy", "--input-dtype", "bf16")


@pytest.mark.parametrize("dtype", [np.complex128, np.longdouble, np.clongdouble])
def test_types_that_only_npy_has_pass_through_it(dtype):
    values = sample((3, 4, 5), np.dtype(dtype).newbyteorder(">"), "F")
    np.save("in.npy", values)
    convert("in.npy", "out.npy")
    assert np.load("out.npy").dtype == dtype
    assert np.array_equal(np.load("out.npy"), values)
    assert "which safetensors cannot hold" in refused("in.npy", "out.safetensors")


def test_complex_numbers_do_not_lose_a_part():
    np.save("in.npy", sample(3, "c8"))
    assert "has an imaginary part" in refused("in.npy", "out.npy", "--dtype", "f32", status=1)


@needs_long_double
def test_a_long_double_is_rounded_once():
    two = np.longdouble(2)
    values = [1 + two**-11 + two**-62, 1 + two**-11, -(two**-16000), np.inf, two**16000, np.nan]
    np.save("in.npy", np.array(values, np.longdouble))
    convert("in.npy", "out.npy", "--dtype", "f16", "--mode", "saturate")
    assert_same(np.load("out.npy")[:5], np.array([1 + 2**-10, 1, -0.0, np.inf, 65504], "f2"))
    assert np.isnan(np.load("out.npy")[5])

    np.save("in.npy", np.array([two**64 - 1]))
    convert("in.npy", "out.npy", "--dtype", "uint64", "--mode", "exact")
    assert np.load("out.npy").tolist() == [2**64 - 1]


@needs_long_double
def test_a_long_double_that_does_not_fit_is_shown_as_it_is():
    np.save("in.npy", np.array([[0, 0, "1e400"], ["1e500", 0, 0]], np.longdouble, order="F"))
    message = refused("in.npy", "out.npy", "--dtype", "f64", status=1)
    assert '"in"[0, 2] = 1e+400 does not fit float64' in message


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.array([{}]), "pickled Python objects"),
        (np.array(["text"]), '"<U4", which is for strings or dates'),
        (np.zeros(1, "M8[ns]"), "for strings or dates"),
        (np.zeros(1, [("x", "f4")]), "holds records"),
    ],
)
def test_what_is_not_numbers_is_refused(values, cause):
    np.save("in.npy", values)
    assert cause in refused("in.npy", "out.npy")


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("}", "has no 'shape'"),
        ("'shape': (1,), 'more': 1}", 'unknown key "more"'),
        ("'shape': (-1,)}", "expected an extent"),
        (f"'shape': ({2**63},)}}", "expected an extent"),
        (f"'shape': ({2**32}, {2**32})}}", "overflows"),
        (f"'shape': {(1,) * 65}}}", "limit of 64 axes"),
        ("'shape': (1,)} x", "expected its end"),
        ("'shape", "expected a string"),
        ("'shape': (2,)}", "truncated: its data needs 8 bytes, and only 4"),
    ],
)
def test_a_bad_header_is_refused_with_the_cause(rest, cause):
    write_npy("in.npy", "{'descr': '<f4', 'fortran_order': False, " + rest, bytes(4))
    message = refused("in.npy", "out.npy")
    assert message.startswith("crosscast: in.npy: ")
    assert cause in message


@pytest.mark.parametrize(
    ("start", "cause"), [(b"\4\0\0\0", "version 4.0"), (b"\2\0\xff\xff\xff\xff", "limit of 1 MiB")]
)
def test_a_bad_preamble_is_refused(start, cause):
    Path("in.npy").write_bytes(b"\x93NUMPY" + start)
    assert cause in refused("in.npy", "out.npy")


def test_a_file_cut_anywhere_is_refused():
    whole = io.BytesIO()
    np.save(whole, np.arange(2, dtype="i2"))
    for length in range(len(whole.getvalue())):
        Path("in.npy").write_bytes(whole.getvalue()[:length])
        assert ("truncated" if length >= 6 else "not a .npy") in refused("in.npy", "out.npy")

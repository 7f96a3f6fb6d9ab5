"""Makes the files that NumPy and the safetensors library will not write, and reads any back."""

import json
import os
import struct
from pathlib import Path

import numpy as np
import safetensors


def write_npy(path, header, data=b""):
    text = header.encode("latin-1")
    Path(path).write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text + data)


def write_safetensors(path, header, data=b""):
    """The header is a dictionary or its text. It gets no padding."""
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    Path(path).write_bytes(struct.pack("<Q", len(text)) + text + data)


def entry(dtype, shape, start, end):
    return {"dtype": dtype, "shape": shape, "data_offsets": [start, end]}


def append_zeros(path, count):
    """They take no room on the disk."""
    os.truncate(path, Path(path).stat().st_size + count)


def write_zeros(path, shape, descr, fortran_order=False):
    write_npy(path, repr({"descr": descr, "fortran_order": fortran_order, "shape": shape}))
    append_zeros(path, int(np.prod(shape)) * np.dtype(descr).itemsize)


def read_tensors(path):
    """{name: (dtype, shape, bytes)}, as the safetensors library sees the file."""
    tensors = safetensors.deserialize(Path(path).read_bytes())
    return {name: (t["dtype"], t["shape"], bytes(t["data"])) for name, t in tensors}


def read_header(path):
    """A safetensors header, and the offset of the data."""
    with Path(path).open("rb") as file:
        (length,) = struct.unpack("<Q", file.read(8))
        return json.loads(file.read(length)), 8 + length


def assert_same(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    is_identical = actual.tobytes() == expected.tobytes()
    assert is_identical, f"{actual} != {expected}"

"""A stand-in for PyTorch, which calls the fake CUDA driver.

It takes the steps, and makes the refusals, of PyTorch's Tensor.__dlpack__, from_dlpack and
as_tensor. As there, the default stream is the legacy one, every other is non-blocking, and no call
that writes waits. Its tensors are dense float32 vectors.
"""

import ctypes
import os
from contextlib import contextmanager
from ctypes import POINTER, byref, c_int, c_int64, c_size_t, c_uint8, c_uint64, c_void_p
from functools import cache
from types import SimpleNamespace

import numpy as np

CPU, CUDA, PINNED, MANAGED = 1, 2, 3, 13
LEGACY_STREAM = 1

_state = SimpleNamespace(device=0, streams={})
_exported = {}


@cache
def driver():
    library = ctypes.CDLL(os.environ["CROSSCAST_FAKE_CUDA"])
    library.fake_cuda_take_violations.restype = ctypes.c_char_p
    library.fake_cuda_allocated_bytes.restype = c_size_t
    return library


def call(index, name, *arguments):
    """In the primary context of a device, which stays retained."""
    context = c_void_p()
    assert driver().cuInit(0) == 0
    assert driver().cuDevicePrimaryCtxRetain(byref(context), index) == 0
    assert driver().cuCtxPushCurrent_v2(context) == 0
    result = getattr(driver(), name)(*arguments)
    assert driver().cuCtxPopCurrent_v2(None) == 0
    assert result == 0, name


def _current_stream(index):
    return _state.streams.get(index, LEGACY_STREAM)


@contextmanager
def _device(index):
    previous, _state.device = _state.device, index
    try:
        yield
    finally:
        _state.device = previous


@contextmanager
def _side_stream(index=0):
    """As `with torch.cuda.stream(torch.cuda.Stream())`."""
    stream = c_void_p()
    call(index, "cuStreamCreate", byref(stream), 1)
    _state.streams[index] = stream.value
    try:
        yield
    finally:
        del _state.streams[index]


cuda = SimpleNamespace(
    device=_device,
    current_device=lambda: _state.device,
    side_stream=_side_stream,
    synchronize=lambda index=0: call(index, "cuCtxSynchronize"),
)


class dtype:  # noqa: N801
    pass


class DlTensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int),
        ("device_id", c_int),
        ("ndim", c_int),
        ("dtype", c_uint8 * 4),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


Deleter = ctypes.CFUNCTYPE(None, c_void_p)


class Managed(ctypes.Structure):
    _fields_ = (
        ("version", c_int * 2),
        ("context", c_void_p),
        ("deleter", Deleter),
        ("flags", c_uint64),
        ("tensor", DlTensor),
    )


def _python_api(name, result, *parameters):
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


_new_capsule = _python_api("PyCapsule_New", ctypes.py_object, c_void_p, ctypes.c_char_p, c_void_p)
_open_capsule = _python_api("PyCapsule_GetPointer", c_void_p, ctypes.py_object, ctypes.c_char_p)
_NAME = b"dltensor_versioned"
_forget = Deleter(_exported.pop)


class Tensor:
    def __init__(self, address, size, device_type=CUDA, index=0, owner=None):
        self.address, self.size, self.device_type, self.index = address, size, device_type, index
        self._kept = [owner]

    def _copy(self, destination, source):
        stream = c_void_p(_current_stream(self.index))
        size = c_size_t(4 * self.size)
        call(self.index, "cuMemcpyAsync", c_void_p(destination), c_void_p(source), size, stream)

    def fill_(self, value):
        """Queued on the current stream."""
        values, spare = np.full(self.size, value, np.float32), empty(self.size, self.index)
        self._kept.append(values)
        self._copy(spare.address, values.ctypes.data)
        self._copy(self.address, spare.address)
        return self

    def tolist(self):
        values = np.zeros(self.size, np.float32)
        self._copy(values.ctypes.data, self.address)
        call(self.index, "cuStreamSynchronize", c_void_p(_current_stream(self.index)))
        return values.tolist()

    def __dlpack_device__(self):
        return self.device_type, self.index

    def __dlpack__(self, *, stream=-1, max_version=None):
        if self.device_type != CUDA:
            assert stream in (None, -1), "stream should be None on cpu"
        elif self.index != _state.device:
            raise BufferError("cannot export a tensor that is not on the current device")
        elif stream not in (-1, _current_stream(self.index)):
            assert stream not in (0, 2)
            event = c_void_p()
            call(self.index, "cuEventCreate", byref(event), 0)
            call(self.index, "cuEventRecord", event, c_void_p(_current_stream(self.index)))
            call(self.index, "cuStreamWaitEvent", c_void_p(stream or LEGACY_STREAM), event, 0)
        shape = (c_int64 * 1)(self.size)
        # A pinned tensor says so only in __dlpack_device__.
        label = CPU if self.device_type == PINNED else self.device_type
        tensor = DlTensor(self.address, label, self.index, 1, (2, 32, 1, 0), shape)
        managed = Managed((1, 0), None, _forget, 0, tensor)
        _exported[ctypes.addressof(managed)] = managed, shape, self
        return _new_capsule(ctypes.addressof(managed), _NAME, None)


def empty(size, index=0, memory="device"):
    """The memory is never freed. Managed memory is called CUDA, as under a custom allocator."""
    address = c_void_p()
    name, *flags = {
        "device": ["cuMemAlloc_v2"],
        "managed": ["cuMemAllocManaged", 1],
        "pinned": ["cuMemHostAlloc", 0],
    }[memory]
    call(index, name, byref(address), c_size_t(4 * size), *flags)
    return Tensor(address.value, size, PINNED if memory == "pinned" else CUDA, index)


def from_dlpack(source):
    device_type, index = source.__dlpack_device__()
    stream = {"stream": _current_stream(index)} if device_type == CUDA else {}
    capsule = source.__dlpack__(max_version=(1, 0), **stream)
    tensor = Managed.from_address(_open_capsule(capsule, _NAME)).tensor
    if tensor.device_type not in (CPU, CUDA):
        raise BufferError(f"Unsupported device_type: {tensor.device_type}")
    # The capsule stays unused, so that dropping it calls the deleter.
    return Tensor(tensor.data, tensor.shape[0], tensor.device_type, tensor.device_id, capsule)


def as_tensor(source, index=0):
    """By __cuda_array_interface__, whose stream PyTorch ignores."""
    interface = source.__cuda_array_interface__
    address, is_read_only = interface["data"]
    if is_read_only:
        raise TypeError("the read only flag is not supported")
    assert (interface["typestr"], interface["strides"]) == ("<f4", None)
    return Tensor(address, *interface["shape"], CUDA, index, source)

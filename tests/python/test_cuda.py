"""The real CUDA plugin on the fake driver, which runs work only when something waits for it."""

import gc
import os
import sys
import weakref
from contextlib import nullcontext
from importlib import metadata

import crosscast as xc
import fake_torch as torch
import numpy as np
import pytest

DRIVER = os.environ.get("CROSSCAST_FAKE_CUDA")
pytestmark = pytest.mark.skipif(not DRIVER, reason="CROSSCAST_FAKE_CUDA names no fake driver")

on_any_stream = pytest.mark.parametrize(
    "stream", [nullcontext, torch.cuda.side_stream], ids=["default", "side"]
)


def configure(**options):
    options = {"driver_library": DRIVER, "nvrtc_library": DRIVER, "cache_size": 0, **options}
    xc.configure({"backends": [{"name": "cuda", "options": options}]})


@pytest.fixture(scope="module", autouse=True)
def two_gpus():
    torch.driver().fake_cuda_reset(2, 12000)


@pytest.fixture(autouse=True)
def cuda(default_runtime, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", torch)
    configure()
    yield
    for index in range(2):
        torch.cuda.synchronize(index)
    assert torch.driver().fake_cuda_take_violations() == b""


def on_gpu(values, dtype="float32"):
    return xc.asarray(values, dtype).to("cuda")


class OnlyInterface:
    """As Numba's arrays are."""

    def __init__(self, tensor, **changes):
        self.tensor = tensor
        self.__cuda_array_interface__ = {
            "version": 3,
            "data": (tensor.address, False),
            "shape": (tensor.size,),
            "typestr": "<f4",
            "strides": None,
            "stream": None,
            **changes,
        }


@on_any_stream
@pytest.mark.parametrize("memory", ["device", "managed"])
@pytest.mark.parametrize("protocol", [lambda t: t, OnlyInterface], ids=["dlpack", "interface"])
def test_an_import_sees_earlier_and_later_writes(stream, memory, protocol):
    tensor = torch.empty(4, memory=memory)
    with stream():
        a = xc.asarray(protocol(tensor.fill_(1)))
        assert (a.device, a.tolist()) == ("cuda:0", [1] * 4)
        tensor.fill_(2)
        assert xc.sum(a) == 8
    with stream():  # One that Crosscast has never been told of.
        tensor.fill_(3)
        assert a[0] == 3


@on_any_stream
@pytest.mark.parametrize("take", [torch.from_dlpack, torch.as_tensor])
def test_an_export_sees_later_writes_both_ways(stream, take):
    a = on_gpu([0, 0])
    with stream():
        tensor = take(a).fill_(1)
        assert a.numpy().tolist() == [1, 1]
        tensor.fill_(2)
        xc.copy(np.float32([3, 4]), a)
        assert tensor.tolist() == [3, 4]


@on_any_stream
@pytest.mark.parametrize("take", [torch.from_dlpack, torch.as_tensor])
def test_exported_memory_is_not_reused_under_queued_work(stream, take):
    with stream():
        kept = take(on_gpu([0, 0])).fill_(1)._kept[1:]
        successor = on_gpu([5, 6])
    torch.cuda.synchronize()
    assert successor.tolist() == [5, 6]
    del kept


@pytest.mark.parametrize("protocol", [lambda t: t, OnlyInterface], ids=["dlpack", "interface"])
def test_a_tensor_on_another_device_than_the_current_one(protocol):
    tensor = torch.empty(2, index=1).fill_(7)
    a = xc.asarray(protocol(tensor))
    assert (a.device, a.tolist()) == ("cuda:1", [7, 7])
    assert torch.cuda.current_device() == 0
    assert torch.from_dlpack(a).index == 1


def test_managed_memory_is_shared_with_pytorch_and_numpy():
    tensor = torch.empty(2, index=1, memory="managed").fill_(7)
    a = xc.asarray(tensor)
    back = torch.from_dlpack(a)
    assert (back.device_type, back.index, back.address) == (torch.CUDA, 1, tensor.address)
    back.fill_(8)
    for values in np.from_dlpack(a), np.from_dlpack(a, device="cpu", copy=False), a.numpy():
        assert (values.ctypes.data, values.tolist()) == (tensor.address, [8, 8])
    copied = np.from_dlpack(a, copy=True)
    assert copied.ctypes.data != tensor.address
    assert copied.tolist() == [8, 8]


@pytest.mark.parametrize("protocol", [lambda t: t, OnlyInterface], ids=["dlpack", "interface"])
def test_pinned_memory_is_shared_as_the_hosts(protocol):
    tensor = torch.empty(2, memory="pinned")
    a = xc.asarray(protocol(tensor))
    back = torch.from_dlpack(a)
    assert (back.device_type, back.address) == (torch.CPU, tensor.address)
    assert np.from_dlpack(a).ctypes.data == tensor.address


def test_the_interface_describes_a_view():
    a = on_gpu(np.arange(6).reshape(2, 3), "int16")
    first = a.__cuda_array_interface__["data"][0]
    view = a.T[1:].broadcast_to((2, 2))
    assert view.__cuda_array_interface__ == {
        "version": 3,
        "data": (first + 2, True),
        "typestr": "<i2",
        "shape": (2, 2),
        "strides": (2, 6),
        "stream": None,
    }
    assert a[:0].__cuda_array_interface__["data"] == (0, False)


def test_the_interface_is_absent_where_it_could_mislead():
    narrow = (on_gpu([1], name) for name in ("bfloat16", "float8_e4m3fn", "float8_e5m2"))
    for array in xc.asarray([1.0]), on_gpu([1, 2])[::-1], *narrow:
        assert not hasattr(array, "__cuda_array_interface__")


def test_an_import_by_the_interface_keeps_its_source_and_its_terms():
    tensor = torch.empty(4)
    xc.copy(np.float32([0, 1, 2, 3]), tensor)
    source = OnlyInterface(tensor, data=(tensor.address + 8, True), shape=(2,), strides=(-4,))
    a, alive = xc.asarray(source), weakref.ref(source)
    del source
    assert (a[0], a[1], a.is_writable) == (2, 1, False)
    assert alive() is not None
    del a
    assert alive() is None
    assert xc.asarray(OnlyInterface(tensor, data=(0, False), shape=(0,))).shape == (0,)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"mask": object()}, "mask"),
        ({"typestr": "<M8"}, "datetime64"),
        ({"typestr": ">f4"}, "byte order"),
        ({"shape": (100,)}, "reaches outside"),
        ({"strides": (2,)}, "misaligned"),
        ({"data": (4096, False)}, "no CUDA allocation"),
    ],
)
def test_a_bad_interface_is_refused(changes, reason):
    with pytest.raises(TypeError, match=reason):
        xc.asarray(OnlyInterface(torch.empty(4), **changes))


def test_without_nvrtc_tensors_work_and_one_warning_is_logged(caplog):
    configure(nvrtc_library="/absent/libnvrtc.so")
    tensor = torch.empty(4).fill_(2)
    a = xc.asarray(tensor)
    assert xc.sum(a * a) == 16
    assert a.to("bf16").tolist() == [2] * 4
    a[::2] = 5
    assert tensor.tolist() == [5, 2, 5, 2]
    [warning] = caplog.records
    assert (warning.name, warning.levelname) == ("crosscast", "WARNING")
    assert "staged" in warning.message
    assert "pip install" in warning.message


def test_idle_memory_is_released():
    xc.empty(1, device="cuda")  # Opens the device, which keeps a little memory for itself.
    gc.collect()
    xc.release_idle_memory()
    before = torch.driver().fake_cuda_allocated_bytes(0)
    xc.empty(1 << 20, device="cuda")
    assert torch.driver().fake_cuda_allocated_bytes(0) == before + (4 << 20)
    xc.release_idle_memory()
    assert torch.driver().fake_cuda_allocated_bytes(0) == before


@pytest.mark.parametrize(
    ("distribution", "driver_version", "file"),
    [
        ("nvidia-cuda-nvrtc-cu12", 12000, "nvidia/cuda_nvrtc/lib/libnvrtc.so.12"),
        ("nvidia-cuda-nvrtc", 13000, "nvidia/cu13/lib/libnvrtc.so.13"),
    ],
)
def test_nvrtc_from_pip_is_found_and_keeps_the_locale(python, distribution, driver_version, file):
    try:
        expected = metadata.distribution(distribution).locate_file(file)
    except metadata.PackageNotFoundError:
        pytest.skip(f"{distribution} is not installed")
    output = python(f"""
import ctypes, locale
import crosscast as xc

locale.setlocale(locale.LC_ALL, "C.UTF-8")
ctypes.CDLL({DRIVER!r}).fake_cuda_reset(1, {driver_version})
options = {{"driver_library": {DRIVER!r}, "cache_size": 0, "self_test": False}}
xc.configure({{"backends": [{{"name": "cuda", "options": options}}]}})
try:
    xc.empty(4, "float32", "cuda").to("float64")
except xc.CompileError as error:
    print(error)
print(locale.setlocale(locale.LC_NUMERIC), locale.nl_langinfo(locale.CODESET))
print(open("/proc/self/maps").read())
""")
    error, locales, *maps = output.splitlines()
    # The fake driver cannot run machine code, so reaching it is as far as this can go.
    assert "cuModuleLoadData gave CUDA_ERROR_INVALID_IMAGE" in error
    assert locales == "C.UTF-8 UTF-8"
    loaded = {line.split()[-1] for line in maps if "/libnvrtc.so" in line}
    assert loaded == {os.path.realpath(expected)}


def test_nvrtc_is_looked_for_in_a_conda_environment(monkeypatch, tmp_path):
    (tmp_path / "conda-meta").mkdir()
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "libnvrtc.so.12").symlink_to(DRIVER)
    monkeypatch.setenv("_CROSSCAST_NVRTC_PREFIXES", "")
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path))
    monkeypatch.setattr(sys, "path", [p for p in sys.path if "site-packages" not in p])
    options = {"driver_library": DRIVER, "cache_size": 0}
    xc.configure({"backends": [{"name": "cuda", "options": options}]})
    assert xc.sum(on_gpu([1, 2])) == 3
    assert xc.counters().kernels_compiled > 0

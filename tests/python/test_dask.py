import os
import sys
from pathlib import Path

import crosscast as xc
import crosscast.array_api as xp
import numpy as np
import pytest

distributed = pytest.importorskip("distributed")
da = pytest.importorskip("dask.array")
flatten = pytest.importorskip("dask.core").flatten


@pytest.fixture(scope="module")
def example():
    sys.path.append(str(Path(__file__).parents[2] / "examples" / "dask"))  # The workers inherit it.
    return __import__("convert_on_cluster")


@pytest.fixture(scope="module")
def client(example):
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        distributed.LocalCluster(host="127.0.0.1", **options) as cluster,
        cluster.get_client() as client,
    ):
        yield client


def test_a_chunked_array_is_converted_and_a_misfit_comes_back(example, client):
    values = np.arange(60.0).reshape(6, 10)
    converted = example.convert_array(da.from_array(values, chunks=(2, 5)), "bfloat16").compute()
    assert (converted.dtype.name, converted.tolist()) == ("bfloat16", values.tolist())

    values[5, 7] = 1e6
    with pytest.raises(xc.ConversionError) as caught:
        example.convert_array(da.from_array(values, chunks=(2, 5)), "float16").compute()
    assert (caught.value.index, caught.value.value) == ((5, 7), 1e6)


def test_an_array_goes_to_a_worker_and_back(client):
    sent = xc.asarray([[1, 2], [3, 4]], "float8_e5m2").T
    assert client.submit(xc.Array.to, sent, dtype="int8").result().tolist() == [[1, 3], [2, 4]]


@pytest.mark.parametrize("device", ["cpu", "opencl:0"], indirect=True)
@pytest.mark.parametrize(("name", "axis"), [("sum", 0), ("sum", 1), ("max", (0, 1))])
def test_workers_reduce_along_axes_on_a_device(client, device, name, axis):
    values = np.random.default_rng(0).integers(-99, 99, (6, 10))
    this_process = os.getpid()

    def of_chunk(chunk, axis, keepdims):
        assert (chunk.device, os.getpid() != this_process) == (device, True)
        return getattr(chunk.__array_namespace__(), name)(chunk, axis=axis, keepdims=keepdims)

    def of_parts(parts, axis, keepdims):
        flat = list(flatten(parts)) if isinstance(parts, list) else [parts]
        return of_chunk(xp.concat(flat, axis=axis[0]), axis, keepdims)

    chunked = da.from_array(xp.asarray(values, device=device), chunks=(2, 5), asarray=False)
    reduced = da.reduction(
        chunked, of_chunk, of_parts, axis, dtype="int64", concatenate=False, meta=values[:0, :0]
    )
    assert np.asarray(reduced.compute()).tolist() == getattr(values, name)(axis).tolist()


@pytest.mark.parametrize("device", ["cpu", "opencl:0"], indirect=True)
def test_dasks_own_reductions_take_the_standards_arrays(client, device):
    values = np.arange(60.0).reshape(6, 10)
    chunked = da.from_array(xp.asarray(values, device=device), chunks=(2, 5))
    assert chunked.sum(axis=0).compute().tolist() == values.sum(axis=0).tolist()
    assert chunked.mean(axis=1).compute().tolist() == values.mean(axis=1).tolist()

import sys
from pathlib import Path

import crosscast as xc
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

distributed = pytest.importorskip("distributed")
da = pytest.importorskip("dask.array")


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


def test_shards_are_converted(example, client, tmp_path):
    for number in range(3):
        save_file({"w": np.full(4, number * 100.0)}, tmp_path / f"{number}.safetensors")
    done = example.convert_shards(client, tmp_path, tmp_path / "out", "float16")
    assert [each.converted for each in done] == [1, 1, 1]
    assert load_file(tmp_path / "out" / "2.safetensors")["w"].dtype == np.float16
    with pytest.raises(xc.ConversionError, match=r"2\.safetensors"):
        example.convert_shards(client, tmp_path, tmp_path / "out", "int8")


def test_an_array_goes_to_a_worker_and_back(client):
    sent = xc.asarray([[1, 2], [3, 4]], "float8_e5m2").T
    assert client.submit(xc.Array.to, sent, dtype="int8").result().tolist() == [[1, 3], [2, 4]]

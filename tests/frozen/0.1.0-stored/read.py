"""Opens the converted files and the pickles that release 0.1.0 wrote."""

import pickle
from pathlib import Path

import crosscast as xc

STORED = Path(__file__).parent
VALUES = [[0.5, -2, 3], [448, 0, 0.125]]

tensors = xc.load(STORED / "bfloat16.safetensors")
assert (tensors["w"].dtype, tensors["w"].tolist()) == ("bfloat16", VALUES)
assert (tensors["ids"].tolist(), tensors.metadata) == ([7], {"step": "1"})
assert xc.load(STORED / "float8.npy", input_dtype="float8_e4m3fn")["float8"].tolist() == VALUES

# One for each of the protocols 2, 4 and 5.
for stream in pickle.loads((STORED / "arrays.pickle").read_bytes()):
    array = pickle.loads(stream)
    assert (array.dtype, array.T.tolist()) == ("bfloat16", VALUES)

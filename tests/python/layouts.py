"""Arrays of any layout, for tests that hold Crosscast against NumPy."""

import crosscast as xc
import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

#: For a property that takes the fixture `device`. OpenCL compiles a kernel for most examples.
on_each_device = settings(max_examples=25, suppress_health_check=list(HealthCheck))

shapes = st.lists(st.sampled_from([1, 2, 3, 5, 17, 70]), min_size=1, max_size=3).map(tuple)


@st.composite
def layouts(draw, shapes=shapes):
    """A shape, and a function that gives values of that shape to a device, with gaps and turns."""
    shape = draw(shapes)
    order = draw(st.permutations(range(len(shape))))
    steps = tuple(slice(None, None, draw(st.sampled_from([1, 1, 2, -1]))) for _ in shape)

    def place(values, device):
        room = [shape[axis] * abs(steps[axis].step) for axis in order]
        whole = xc.zeros(room, values.dtype, device).transpose(np.argsort(order).tolist())
        xc.copy(values, whole[steps])
        return whole[steps]

    return shape, place


def small_integers(shape, dtype="float32"):
    """They have many ties, and their sums are exact."""
    return np.random.default_rng(0).integers(0, 9, shape).astype(dtype)


def assert_same(ours, theirs):
    np.testing.assert_array_equal(np.asarray(ours), theirs, strict=True)

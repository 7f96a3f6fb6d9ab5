"""Work along axes and through indices on the CPU, in float32.

A peer's way is a function of that library's module and of the inputs, as its own arrays.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import crosscast as xc
import numpy as np
from case import Bench, Race
from results import OURS
from samples import Values, aligned, close_to, uniform
from timing import Work

Way = Callable[..., Any]


def _matrices(bench: Bench) -> Iterator[tuple[str, Values]]:
    side, length = 1 << bench.log2_size // 2, 1 << bench.log2_size - 3
    for shape in (side, side), (length, 3), (3, length):
        yield f"{shape[0]} × {shape[1]}", uniform(shape[0] * shape[1], 0).reshape(shape)


def _reduction(name: str, axis: int, library: Any, x: Any) -> Any:
    if library.__name__ != "torch":
        return getattr(library, name)(x, axis=axis)
    return (
        x.var(axis, correction=0)
        if name == "var"
        else getattr(x, {"max": "amax"}.get(name, name))(axis)
    )


def _race(
    label: str, ours: Work, ways: dict[str, Way], inputs: list[Values], expect: Work, read: int = 0
) -> Race:
    """Every contender makes a new array for its result."""
    # NumPy's own sums down a column are too far off for a tighter bound.
    check = close_to(label, expect, 1e-5, of_peers=0.1)
    return Race(
        label, {OURS: ours}, lambda peers: peers.each_way(ways, inputs), check, rounds=5, read=read
    )


def reductions(bench: Bench) -> Iterator[Race]:
    for size, x in _matrices(bench):
        ours, exact = xc.asarray(x), x.astype(np.float64)
        for name in "sum", "max", "mean", "var", "argmax":
            for axis in 0, 1:
                way = partial(_reduction, name, axis)
                ways: dict[str, Way] = dict.fromkeys(("NumPy", "PyTorch", "JAX"), way)
                label = f"`{name}` of {size}, axis {axis}"
                yield _race(
                    label, partial(way, xc, ours), ways, [x], partial(way, np, exact), x.nbytes
                )


def _softmax(library: Any, x: Any) -> Any:
    e = library.exp(x - library.max(x, axis=-1, keepdims=True))
    return e / library.sum(e, axis=-1, keepdims=True)


def _layer_norm(library: Any, x: Any, gain: Any, bias: Any) -> Any:
    mean, variance = (f(x, axis=-1, keepdims=True) for f in (library.mean, library.var))
    return (x - mean) / library.sqrt(variance + 1e-5) * gain + bias


def _normalisation(name: str, formula: Way, inputs: list[Values]) -> Race:
    output = aligned(inputs[0].shape, "float32")
    ours = [xc.asarray(each) for each in inputs]
    label = f"{name} of {output.shape[0]} × {output.shape[1]}"
    return Race(
        label,
        {OURS: lambda: xc.evaluate(formula(xc, *ours), output)},
        lambda peers: peers.jitted_formula(formula, inputs),
        close_to(label, lambda: formula(np, *inputs), 1e-4),
        rounds=7,
    )


def normalisations(bench: Bench) -> Iterator[Race]:
    for columns in 64, 768, 4096:
        rows = (1 << bench.log2_size - 1) // columns
        x = uniform(rows * columns, 0).reshape(rows, columns)
        yield _normalisation("softmax", _softmax, [x])
        yield _normalisation(
            "layer normalisation", _layer_norm, [x, uniform(columns, 1), uniform(columns, 2)]
        )


def _take(label: str, table: Values, indices: Values, axis: int) -> Race:
    ours = xc.asarray(table), xc.asarray(indices)
    ways: dict[str, Way] = {
        "NumPy": lambda _, a, i: a.take(i, axis),
        "PyTorch": lambda _, a, i: a.index_select(axis, i),
        "JAX": lambda _, a, i: a.take(i, axis, mode="clip"),
    }
    return _race(
        label,
        lambda: xc.take(*ours, axis),
        ways,
        [table, indices],
        lambda: table.take(indices, axis),
    )


def _mask(x: Values, share: float) -> Race:
    mask = x < share
    ours = xc.asarray(x), xc.asarray(mask)
    ways: dict[str, Way] = dict.fromkeys(("NumPy", "PyTorch"), lambda _, a, m: a[m])
    return _race(
        f"a mask that takes {share:.0%}", lambda: ours[0][ours[1]], ways, [x, mask], lambda: x[mask]
    )


def _argsort(x: Values) -> Race:
    """The keys differ, so that a peer's sort need not be a stable one."""
    ours = xc.asarray(x)
    ways: dict[str, Way] = dict.fromkeys(("NumPy", "PyTorch"), lambda _, a: a.argsort(-1))
    label = f"`argsort` of {' × '.join(map(str, x.shape))}"
    return _race(label, lambda: xc.argsort(ours), ways, [x], lambda: x.argsort(-1))


def _sums_by_key(library: Any, keys: Any, values: Any) -> Any:
    if library.__name__ == "torch":
        _, lengths = keys.unique_consecutive(return_counts=True)
        return library.segment_reduce(values, "sum", lengths=lengths)
    starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
    return keys[starts], np.add.reduceat(values, starts)


def _by_key(x: Values, length: int) -> Race:
    keys = np.cumsum(uniform(x.size, 1) < 1 / length, dtype=np.int32)
    ours = xc.asarray(keys), xc.asarray(x)
    ways: dict[str, Way] = {
        "NumPy": lambda *given: _sums_by_key(*given)[1],
        "PyTorch": _sums_by_key,
    }
    return _race(
        f"`reduce_by_key`, runs of about {length}",
        lambda: xc.reduce_by_key(*ours)[1],
        ways,
        [keys, x],
        lambda: _sums_by_key(np, keys, x.astype(np.float64))[1],
    )


def indexing(bench: Bench) -> Iterator[Race]:
    count, side = 1 << bench.log2_size - 2, 1 << bench.log2_size // 2 - 1
    x, random = uniform(count, 0), np.random.default_rng(0)
    square = x[: side * side].reshape(side, side)
    small = random.integers(0, 256, count)
    yield _take("`take` from a table of 256", x[:256], small, 0)
    yield _take("`take` from all over", x, random.integers(0, count, count), 0)
    yield _take(
        "`take` of rows of 768",
        x[: count // 768 * 768].reshape(-1, 768),
        random.permutation(count // 768),
        0,
    )
    yield _take(
        "`take` of rows of 3", x[: count // 3 * 3].reshape(-1, 3), random.permutation(count // 3), 0
    )
    yield _take("`take` of columns", square, random.permutation(side), 1)
    for share in 0.01, 0.5, 0.99:
        yield _mask(x, share)

    ours, ours_small = xc.asarray(x), xc.asarray(small)
    counting: dict[str, Way] = {
        "NumPy": lambda _, a: np.histogram(a, 256, (0, 1))[0],
        "PyTorch": lambda _, a: a.histc(256, 0, 1),
        "JAX": lambda jnp, a: jnp.histogram(a, 256, (0, 1))[0],
    }
    yield _race(
        "`histogram` of 256 bins",
        lambda: xc.histogram(ours, 256, (0, 1))[0],
        counting,
        [x],
        partial(counting["NumPy"], np, x),
    )
    counting = dict.fromkeys(("NumPy", "PyTorch"), lambda library, a: library.bincount(a))
    counting["JAX"] = lambda jnp, a: jnp.bincount(a, length=256)
    yield _race(
        "`bincount`", lambda: xc.bincount(ours_small), counting, [small], lambda: np.bincount(small)
    )

    keys = random.permutation(count).astype(np.float32)
    for shape in (count,), square.shape, (count // 3, 3):
        yield _argsort(keys[: np.prod(shape)].reshape(shape))
    for length in 4, 1000:
        yield _by_key(x, length)

"""Arrays between any datatype, layout and device, with an error when a value does not fit.

>>> import crosscast as xc
>>> xc.asarray([1.5, 70000.0]).to(dtype="float16", mode="saturate").tolist()
[1.5, 65504.0]
"""

from . import _core
from ._array import Array
from ._builtins import *  # noqa: F403
from ._checkpoints import Checkpoint, load, save
from ._computing import (
    ExpressionPlan,
    Function,
    alias,
    element_index,
    evaluate,
    for_each,
    function,
    make_vector,
)
from ._copying import Plan, asarray, copy, empty, full, zeros
from ._errors import (
    BackendError,
    CompileError,
    ConversionError,
    Error,
    FileError,
    InvalidInputError,
    OutOfBoundsError,
    OutOfMemoryError,
)
from ._files import ConvertSummary, convert_file
from ._histograms import bincount, histogram
from ._indexing import concatenate, scatter, stack, take
from ._kernels import Kernel, KernelVersion
from ._operators import Expression, cast, where
from ._ordering import (
    argsort,
    exclusive_scan,
    exclusive_scan_by_key,
    inclusive_scan,
    inclusive_scan_by_key,
    sort,
    sort_by_key,
)
from ._quantization import QuantizedArray, dequantize, pack, quantize, unpack
from ._reductions import (
    argmax,
    argmin,
    max,
    mean,
    min,
    prod,
    reduce,
    reduce_by_key,
    reduce_vectors,
    sum,
    var,
)
from ._runtime import (
    Counters,
    Device,
    backend_failures,
    configure,
    counters,
    default_device,
    devices,
    release_idle_memory,
)
from ._sequences import arange, linspace, random_normal, random_uniform

__version__ = _core.version
__all__ = [
    "Array",
    "BackendError",
    "Checkpoint",
    "CompileError",
    "ConversionError",
    "ConvertSummary",
    "Counters",
    "Device",
    "Error",
    "Expression",
    "ExpressionPlan",
    "FileError",
    "Function",
    "InvalidInputError",
    "Kernel",
    "KernelVersion",
    "OutOfBoundsError",
    "OutOfMemoryError",
    "Plan",
    "QuantizedArray",
    "alias",
    "arange",
    "argmax",
    "argmin",
    "argsort",
    "asarray",
    "backend_failures",
    "bincount",
    "cast",
    "concatenate",
    "configure",
    "convert_file",
    "copy",
    "counters",
    "default_device",
    "dequantize",
    "devices",
    "element_index",
    "empty",
    "evaluate",
    "exclusive_scan",
    "exclusive_scan_by_key",
    "for_each",
    "full",
    "function",
    "histogram",
    "inclusive_scan",
    "inclusive_scan_by_key",
    "linspace",
    "load",
    "make_vector",
    "max",
    "mean",
    "min",
    "pack",
    "prod",
    "quantize",
    "random_normal",
    "random_uniform",
    "reduce",
    "reduce_by_key",
    "reduce_vectors",
    "release_idle_memory",
    "save",
    "scatter",
    "sort",
    "sort_by_key",
    "stack",
    "sum",
    "take",
    "unpack",
    "var",
    "where",
    "zeros",
]

# Tracebacks and pickles then name these where users find them.
for _name in __all__:
    globals()[_name].__module__ = __name__

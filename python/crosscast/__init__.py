"""Arrays between any datatype, layout and device, with an error when a value does not fit.

>>> import crosscast as xc
>>> xc.asarray([1.5, 70000.0]).to(dtype="float16", mode="saturate").tolist()
[1.5, 65504.0]
"""

from . import _core
from ._array import Array
from ._builtins import *  # noqa: F403
from ._computing import (
    ExpressionPlan,
    Function,
    alias,
    element_index,
    evaluate,
    exclusive_scan,
    for_each,
    function,
    inclusive_scan,
    make_vector,
    max,
    min,
    reduce,
    reduce_vectors,
    sort,
    sort_by_key,
    sum,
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
from ._kernels import Kernel, KernelVersion
from ._operators import Expression, cast, where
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

__version__ = _core.version
__all__ = [
    "Array",
    "BackendError",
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
    "alias",
    "asarray",
    "backend_failures",
    "cast",
    "configure",
    "convert_file",
    "copy",
    "counters",
    "default_device",
    "devices",
    "element_index",
    "empty",
    "evaluate",
    "exclusive_scan",
    "for_each",
    "full",
    "function",
    "inclusive_scan",
    "make_vector",
    "max",
    "min",
    "reduce",
    "reduce_vectors",
    "release_idle_memory",
    "sort",
    "sort_by_key",
    "sum",
    "where",
    "zeros",
]

# Tracebacks and pickles then name these where users find them.
for _name in __all__:
    globals()[_name].__module__ = __name__

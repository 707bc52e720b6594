"""Count the floating-point operations that Python code executes, numpy's and its threads' included.

    counts = gflops.count_ops(numpy.matmul, a, b)   # counts.flop, counts.fma64
    result = gflops.bench(numpy.matmul, a, b)       # result.gflops, result.peak_percent
    table = gflops.bench_modules(model, x)          # PyTorch, by module
    with gflops.region("solve"):
        ...
    pandas.DataFrame(gflops.records())

A figure that is unknown is None, never 0.
"""

from . import _magics
from ._bench import bench
from ._counts import Counts
from ._library import BUILD as _BUILD
from ._magics import load_ipython_extension as load_ipython_extension
from ._modules import ModuleResult, ModuleTable, bench_modules
from ._profile import ProfileError, ProfileWarning, records, report, reset, write
from ._region import NoTracerWarning, count_ops, region, why_no_tracer
from ._result import Result

__version__: str = _BUILD["version"]
__all__ = [
    "Counts",
    "ModuleResult",
    "ModuleTable",
    "NoTracerWarning",
    "ProfileError",
    "ProfileWarning",
    "Result",
    "bench",
    "bench_modules",
    "count_ops",
    "records",
    "region",
    "report",
    "reset",
    "why_no_tracer",
    "write",
]

_magics.load_if_running()

"""libgflops through ctypes: where it is, its structs, and the functions of <gflops/binding.h>."""

from __future__ import annotations

import ctypes
import json
import os
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

PACKAGE = Path(__file__).resolve().parent
BUILD: dict[str, Any] = json.loads((PACKAGE / "build.json").read_text(encoding="utf-8"))

SOURCES = ("macros", "trace", "hardware")
PRODUCTS = [f"fma{suffix}" for suffix in BUILD["products"]]
COUNTERS = (*(op + end for op in BUILD["operations"] for end in BUILD["precisions"]), *PRODUCTS)
WIDTHS = tuple(f"flop_{width}" for width in BUILD["widths"])
VARYING = 1 << 8  # GFLOPS_INCOMPLETE_VARYING
INTERLEAVED = 1 << 18  # GFLOPS_INCOMPLETE_INTERLEAVED


def installed(part: str) -> str:
    """The path of the library or the command. The prefix may have moved, or the package alone."""
    configured = BUILD[part]
    moved = os.path.normpath(PACKAGE / os.path.relpath(configured, BUILD["package"]))
    return next(filter(os.path.exists, [moved, configured]), os.path.basename(configured))


def _words(names: list[str], room: int, spare: str) -> list[tuple[str, Any]]:
    return [*((name, c_uint64) for name in names), (spare, c_uint64 * (room - len(names)))]


def _fields_of_counts() -> list[tuple[str, Any]]:
    room = BUILD["room"]
    fields: list[tuple[str, Any]] = [("source", c_int), ("incomplete", c_uint32)]
    fields += [("bytes", c_uint64), *_words(list(WIDTHS), room["widths"], "spare_widths")]
    fields += [("idle_flop", c_uint64), ("spare", c_uint64 * 3)]
    for op in BUILD["operations"]:
        names = [op + suffix for suffix in BUILD["precisions"]]
        fields += _words(names, room["precisions"], f"spare_{op}")
    spare_rows = room["operations"] - len(BUILD["operations"])
    fields += [("spare_operations", c_uint64 * (spare_rows * room["precisions"]))]
    return fields + _words(PRODUCTS, room["precisions"], "spare_products")


class RawCounts(ctypes.Structure):
    _fields_ = _fields_of_counts()


class RawResult(ctypes.Structure):
    _fields_ = [
        ("gflops", c_double),
        ("peak_percent", c_double),
        ("seconds", c_double),
        ("flop", c_uint64),
        ("allocs", c_double),
        ("alloc_bytes", c_double),
        ("integer_ops", c_uint64),
        ("integer_gops", c_double),
        ("spare", c_uint64 * 24),
        ("counts", RawCounts),
    ]


class RawMeasurement(ctypes.Structure):
    _fields_ = [
        ("nanoseconds", c_uint64),
        ("threads", c_uint64),
        ("clock_khz", c_uint64),
        ("spare", c_uint64 * 5),
        ("counts", RawCounts),
        ("tiles", RawCounts),
    ]
    nanoseconds: int
    threads: int
    clock_khz: int
    counts: RawCounts
    tiles: RawCounts

    def add(self, part: RawMeasurement) -> None:
        self.nanoseconds += part.nanoseconds
        self.threads = max(self.threads, part.threads)
        self.counts = _counts_add(self.counts, part.counts)
        self.tiles = _counts_add(self.tiles, part.tiles)

    def subtract(self, part: RawMeasurement) -> None:
        self.counts = _counts_sub(self.counts, part.counts)
        self.tiles = _counts_sub(self.tiles, part.tiles)


class Site(ctypes.Structure):
    _fields_ = [
        ("file", c_char_p),
        ("line", c_uint32),
        ("incomplete", c_uint32),
        ("team_level", c_void_p),
    ]


def _load() -> ctypes.CDLL:
    try:
        return ctypes.CDLL(installed("library"))
    except OSError as error:
        advice = f"it was installed as {BUILD['library']}"
        if "static TLS" in str(error):
            advice = (
                "import gflops before other extension modules, or set "
                "GLIBC_TUNABLES=glibc.rtld.optional_static_tls=8192"
            )
        raise ImportError(f"gflops cannot load its library ({error}); {advice}") from error


_library = _load()


def _function(name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    function = _library[name]
    function.restype = result
    function.argtypes = parameters
    return function


trace_start = _function("gflops_trace_start", None, c_char_p, c_void_p)
# Also takes the three arguments of __exit__, which the C function never looks at.
trace_finish = _function(
    "gflops_trace_finish", None, c_char_p, POINTER(RawMeasurement), *[ctypes.py_object] * 3
)
measurement_rate: Callable[[RawMeasurement], RawResult] = _function(
    "gflops_measurement_rate", RawResult, POINTER(RawMeasurement)
)
trace_obstacle = _function("gflops_trace_obstacle", c_char_p)
bench_begin = _function("gflops_bench_auto_begin", c_void_p, c_char_p, c_void_p, c_void_p)
bench_next = _function("gflops_bench_next", c_uint64, c_void_p)
bench_finish: Callable[[c_void_p, int], RawResult] = _function(
    "gflops_bench_finish", RawResult, c_void_p, c_void_p
)
bench_free = _function("gflops_bench_free", None, POINTER(c_void_p))
flop: Callable[[RawCounts], int] = _function("gflops_flop", c_uint64, POINTER(RawCounts))
integer_ops: Callable[[RawCounts], int] = _function(
    "gflops_integer_ops", c_uint64, POINTER(RawCounts)
)
counts_print: Callable[[int, RawCounts], int] = _function(
    "gflops_counts_print", c_int, c_void_p, POINTER(RawCounts)
)
_counts_add = _function("gflops_counts_add", RawCounts, POINTER(RawCounts), POINTER(RawCounts))
_counts_sub = _function("gflops_counts_sub", RawCounts, POINTER(RawCounts), POINTER(RawCounts))
incomplete_next = _function("gflops_incomplete_next", c_char_p, POINTER(c_uint32))
profile_reset = _function("gflops_profile_reset", None)
profile_write = _function("gflops_profile_write", c_int, c_char_p)

_open_memstream = _function("open_memstream", c_void_p, POINTER(c_char_p), POINTER(c_size_t))
_fclose = _function("fclose", c_int, c_void_p)
_calloc = _function("calloc", c_void_p, c_size_t, c_size_t)
_free = _function("free", None, c_void_p)

_function("gflops_binding_start", None)()
trace_obstacle()  # loads the tracer, which a child forked from several threads may be unable to


def printed(printer: Callable[[int], T]) -> tuple[T, str]:
    """Calls a function that writes to a C stream, and returns its result and what it wrote."""
    text, size = c_char_p(), c_size_t()
    stream = _open_memstream(text, size)
    if not stream:
        raise MemoryError
    try:
        result = printer(stream)
    finally:
        _fclose(stream)
        written = text.value or b""
        _free(text)
    return result, written.decode(errors="replace").rstrip("\n")


_sites: dict[tuple[str, int, int], int] = {}


def site(file: str, line: int, incomplete: int = 0) -> int:
    """The address of a site, in memory that outlives the interpreter as the profile does."""
    key = (file, line, incomplete)
    if key not in _sites:
        name = os.fsencode(file)
        address = _calloc(1, ctypes.sizeof(Site) + len(name) + 1)
        if not address:
            raise MemoryError
        ctypes.memmove(address + ctypes.sizeof(Site), name, len(name))
        made = Site.from_address(address)
        made.file, made.line = address + ctypes.sizeof(Site), line
        made.incomplete = incomplete
        _sites.setdefault(key, address)
    return _sites[key]


def marked_site(address: int, incomplete: int) -> int:
    """The same place, as a site that gives its regions these GFLOPS_INCOMPLETE_ bits."""
    plain = Site.from_address(address)
    return site(os.fsdecode(plain.file), plain.line, incomplete)


def encode(name: str) -> bytes:
    if "\0" in name:
        raise ValueError(f"a name or path cannot hold a null character: {name!r}")
    return name.encode(errors="surrogateescape")

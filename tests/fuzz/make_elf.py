"""Writes small programs, at a fixed address if the name says so. Usage: make_elf.py CPU FILE..."""

import struct
import sys
from pathlib import Path

LOAD, INTERP, NOTE, EH_FRAME, STACK = 1, 3, 4, 0x6474E550, 0x6474E551
R, W, X = 4, 2, 1
HEADER, SEGMENT, SEGMENTS = 64, 56, 6
MACHINE = {"x86_64": 62, "aarch64": 183}[sys.argv[1]]


def program(fixed):
    base = 0x40000000 if fixed else 0
    interpreter = b"interpreter".ljust(16, b"\0")
    interpreter_at = HEADER + SEGMENTS * SEGMENT
    code, code_at = b"\xc3" * 16, interpreter_at + len(interpreter)
    table_at = code_at + len(code)
    table = struct.pack("<4Bi", 1, 0x1B, 0xFF, 0xFF, 4)
    common = struct.pack("<II8x", 12, 0)
    entry_at = table_at + len(table) + len(common)
    frames = common + struct.pack("<IIiiI", 12, 20, code_at - (entry_at + 8), len(code), 0)
    note = struct.pack("<III4s8s", 4, 8, 3, b"GNU", b"build id")
    note_at = table_at + len(table) + len(frames)
    data, data_at = b"\x55" * 16, note_at + len(note)

    def segment(kind, flags, at, size, zeros=0, shift=0):
        address = base + at + shift
        return struct.pack("<II6Q", kind, flags, at, address, address, size, size + zeros, 4096)

    header = b"\x7fELF\2\1\1".ljust(16, b"\0") + struct.pack(
        "<HHI3QI6H", 2 if fixed else 3, MACHINE, 1, base + code_at, HEADER, 0, 0, HEADER, SEGMENT,
        SEGMENTS, 0, 0, 0,
    )  # fmt: skip
    segments = [
        segment(INTERP, R, interpreter_at, len(interpreter)),
        segment(LOAD, R | X, 0, data_at),
        segment(LOAD, R | W, data_at, len(data) // 2, zeros=10000, shift=4096),
        segment(NOTE, R, note_at, len(note)),
        segment(EH_FRAME, R, table_at, len(table)),
        segment(STACK, R | W, 0, 0),
    ]
    return b"".join([header, *segments, interpreter, code, table, frames, note, data])


for path in map(Path, sys.argv[2:]):
    path.write_bytes(program("fixed" in path.name))

"""The A64 decoder agrees with binutils' disassembler, on any machine that has it.

Usage: test_decoder.py DECODE_WORDS [PATTERN...]. A pattern such as those below is walked in their
place; 22 stars and 10 dots take about a minute.
"""

import os
import random
import re
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import disassembly

OBJDUMP = "aarch64-linux-gnu-objdump"
# The tables have all that this version knows, but for FOREIGN.
CHECKED_VERSION = (2, 40)
TABLES = Path(__file__).resolve().parents[3] / "instrument/tracer/aarch64/decode"
SKIPPED = 77

# A star takes both values, and a dot a random one.
WALKS = [
    "***********.....******..........",  # the opcodes of most groups
    "0110010***************..........",  # SVE's floating point
    "0***1110**1*********10..........",  # NEON's with one source
    "*0011110**1*******0000..........",  # the same for scalars
    "1101010100000011001********11111",  # hints and barriers
]
FIELDS = """
    form role target loads_sp ends_code reads writes predicates_written predicate element_size
    vector_reads vector_writes addend copied_bytes computes operation precision width count lanes
    masked pattern read written element_bytes base index scale index_width displacement increment
    increment_register reach probes last_probe""".split()
NAMES = {
    "form": """plain branch short_branch call indirect_call jump indirect_jump return transaction
        syscall foreign""".split(),
    "role": "none address literal load_exclusive store_exclusive prefix barrier".split(),
    "operation": "add sub mul div rem fma muladd sqrt abs neg min max rcp cmp cvt other".split(),
    "precision": "f16 bf16 f32 f64 f80 f128 int8 int16".split(),
    "width": "scalar v64 v128 v256 v512".split(),
    "pattern": "none contiguous literal gather unknown".split(),
    "reach": "near probed past_caches unseen".split(),
}

# These must be foreign: SME, transactions, and traps.
FOREIGN = re.compile(
    r"(smstart|psel|revd|[su]clamp|zero|t(start|commit|test|cancel)|brk|hvc|smc|dcps.|eret.*|drps"
    r"|ldgm|stz?gm|sysl)\b|(?!smstop).*\bza|hint\s#0x27|msr\ssvcr(,|.*#0x1)"
)
# These may be: what only a kernel may do, and what binutils prints though Arm leaves it undefined.
MAY_BE_FOREIGN = re.compile(
    r"msr\s(s0_|.*#)|mrs\s.*s0_|sys\s(?!#3, C7, C(?!7))"
    r"|(ld|st)64b.*x(\d?[13579]|2[468]|30|zr), \[|cpy\sz\d+\.b.*#-256"
)
FMLAL_OF_DOUBLES = re.compile("0.001110.11.....111011|0.101110.11.....110011")
# binutils refuses some of these, though their registers and bytes are as plain as the others'.
LENIENT = re.compile(
    "...100100|00000101..0000"  # a constant that is no valid bit mask
    "|00011.01..0.........01|0110100..1"  # a register twice, in a memory copy or in ldpsw
    "|..001000110"  # ldar, with zeros in the fields that it does not use
)


def fill(pattern, rng):
    """One word of a pattern. Registers are often 31, or 0, as some opcodes need."""
    word = rng.getrandbits(32)
    for low in 0, 5, 10, 16:
        if (choice := rng.random()) < 0.2:
            word = word & ~(31 << low) | (31 << low if choice < 0.1 else 0)
    return word & pattern[0] | pattern[1]


def bits(pattern, characters):
    return int("".join("01"[character in characters] for character in pattern), 2)


def walk(pattern, rng):
    stars, ones, free = bits(pattern, "*"), bits(pattern, "1"), ~bits(pattern, "01*")
    value = 0
    while True:
        yield fill((free, ones | value), rng)
        value = (value - stars) & stars
        if value == 0:
            return


def around_rows(rng):
    """Words of each row of the tables, and their neighbours in each bit."""
    for table in sorted(TABLES.glob("*_table.c")):
        for row in re.findall(r'"([^"/]{32})"', table.read_text()):
            pattern = ~bits(row, "01"), bits(row, "1")
            for bit in range(32):
                word = fill(pattern, rng)
                yield from (word, word ^ 1 << bit)


def disagreement(word, text, found, vector_bytes, is_checked_version):
    mnemonic, _, operands = text.partition("\t")
    is_foreign = NAMES["form"][found[0]] == "foreign"
    if mnemonic == ".inst":
        return (
            None
            if is_foreign or LENIENT.match(f"{word:032b}")
            else "is unallocated, but not foreign"
        )
    if FOREIGN.match(text):
        return None if is_foreign else "should be foreign"
    if is_foreign:
        may_be = MAY_BE_FOREIGN.match(text) or FMLAL_OF_DOUBLES.match(f"{word:032b}")
        return "is foreign" if is_checked_version and not may_be else None
    found = dict(zip(FIELDS, found, strict=True))
    for name, names in NAMES.items():
        found[name] = names[found[name]]
    expected = disassembly.expect(mnemonic, operands, vector_bytes)
    if expected.items() <= found.items():
        return None
    return "; ".join(f"{k} is {found[k]}, not {v}" for k, v in expected.items() if found[k] != v)


def compare(program, words, vector_bytes, is_checked_version):
    """Yields a message for each word on which the two disagree."""
    code = struct.pack(f"<{len(words)}I", *words)
    with tempfile.NamedTemporaryFile() as file:
        file.write(code)
        file.flush()
        options = "-D -z -b binary -m aarch64 -M no-aliases --no-show-raw-insn"
        listing = subprocess.check_output([OBJDUMP, *options.split(), file.name], text=True)
    texts = [line.partition(":\t")[2] for line in listing.splitlines() if ":\t" in line]
    wrapper = shlex.split(os.environ.get("GFLOPS_TEST_WRAPPER", ""))
    numbers = subprocess.check_output([*wrapper, program, str(vector_bytes)], input=code)
    decoded = struct.iter_unpack(f"<{len(FIELDS)}q", numbers)
    for word, text, found in zip(words, texts, decoded, strict=True):
        if message := disagreement(word, text, found, vector_bytes, is_checked_version):
            yield f"{word:08x} {text} at {8 * vector_bytes} bits: {message}"


def main(program, *patterns):
    version = shutil.which(OBJDUMP) and subprocess.check_output([OBJDUMP, "-v"], text=True)
    version = version and tuple(map(int, re.search(r" (\d+)\.(\d+)", version).groups()))
    if not version or version < CHECKED_VERSION:
        print(f"skipped: needs {OBJDUMP} 2.40 or later")
        return SKIPPED
    rng = random.Random(18)
    words = [word for pattern in patterns or WALKS for word in walk(pattern, rng)]
    words += [] if patterns else around_rows(rng)
    rng.shuffle(words)
    lengths = 16, 32, 48, 64, 256
    failures = [
        failure
        for i, length in enumerate(lengths)
        for failure in compare(
            program, words[i :: len(lengths)], length, version == CHECKED_VERSION
        )
    ]
    print(*failures, f"{len(failures)} of {len(words)} words differ", sep="\n")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

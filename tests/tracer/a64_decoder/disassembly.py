"""What the decoder should find in an instruction, worked out from the text that binutils prints for
it without aliases. Nothing here looks at its bits."""

import functools
import re

BYTES = {"b": 1, "h": 2, "s": 4, "w": 4, "d": 8, "x": 8, "q": 16}
FLOATS = {2: "f16", 4: "f32", 8: "f64"}
INTEGERS = {1: "int8", 2: "int16"}
X16, X17, X30, SP = 1 << 16, 1 << 17, 1 << 30, 1 << 31

FORMS = {
    r"bc?\..*|cbn?z|tbn?z": "branch",
    "b": "jump",
    "bl": "call",
    "br(a[ab]z?)?": "indirect_jump",
    "blr(a[ab]z?)?": "indirect_call",
    "ret(a[ab])?": "return",
    "svc": "syscall",
}
ROLES = {
    "lda?x[rp][bh]?": "load_exclusive",
    "stl?x[rp][bh]?": "store_exclusive",
    "movprfx|cpyf?[pm].*|setg?[pm].*": "prefix",
    "isb": "barrier",
}
OPERATIONS = {
    "fadd[pva]?|fcadd": "add",
    "fsubr?|fabd": "sub",
    "fn?mulx?|ftsmul": "mul",
    "fdivr?": "div",
    "fsqrt": "sqrt",
    "fmax(nm)?[pv]?": "max",
    "fmin(nm)?[pv]?": "min",
    "fn?m(add|sub|la|ls|ad|sb)|fcmla|frecps|frsqrts|ftmad|b?fml[as]l[2bt]?|bfdot|b?fmmla": "fma",
    "frecpe|frsqrte": "rcp",
    "fc?cmpe?|fcm(eq|ne|ge|gt|le|lt|uo)|facg[et]": "cmp",
    "b?fj?cvt.*|[su]cvtf": "cvt",
    "frint.*|frecpx|fscale|flogb|fexpa": "other",
}
NOT_ARITHMETIC = "fmov|fdup|fcpy|fabs|fneg|fcsel|ftssel|bfm"
INTEGER_PRODUCTS = (
    "(s|u|us|su|c)dot|(s|u|us)mmla|ml[as]|mad|msb|cmla|sqrdcmlah|sqrdml[as]h|(s|u|sqd)ml[as]l.*"
)
ATOMICS = "(ld(add|clr|eor|set|[su]max|[su]min)|swp)a?l?[bh]?"
NO_DESTINATION = (
    r"st(?!l?x|64bv).*|prf.*|f?ccm[pn]e?|fcmpe?|[ct]bn?z|bl?r(a[ab]z?)?|ret|msr|sys|rmif|setf.*"
    r"|cterm..|wf[ei]t|ptest|wrffr|dc|ic"
)
UPDATES_GENERAL = "movk|bfm|chkfeat|(pac|aut)[id]z?[ab]|xpac.|ldg|(sq|uq)?(inc|dec)[bhwdp]|cas.*"
ADDS_TO_DESTINATION = f"fn?ml[as]|fcmla|b?fml[as]l.*|bfdot|b?fmmla|(?!mad|msb)({INTEGER_PRODUCTS})"
UPDATES_VECTOR = (
    r"bsl|bi[tf]|[su]aba.*|[su]adalp|(su|us)qadd|[su]r?sra|s[rl]i|tbx|insr|(sq|uq)?(inc|dec).|"
    r".*(xtu?n|shru?n|hn|cvtx?n)[2t]|aes[ed]|sha(?!1h|dd).*|sm3(?!ss1).*|sm4e|eor(bt|tb)|(ad|sb)cl."
)

OPERAND = re.compile(r"\{.*?\}(?:\[\d+\])?|\[.*?\]!?|[^,\s][^,]*")
GENERAL = re.compile(r"\b(?:[xw](\d+)|w?sp)\b")
VECTOR = re.compile(r"\b[vzbhsdq](\d+)\b")
ARRANGEMENT = re.compile(r"\{?(?:[vzp]\d+\.(\d*)([bhsdq])|([bhsdqwx])(?:\d+|zr))")


@functools.cache
def named(pattern, mnemonic):
    return re.fullmatch(pattern, mnemonic) is not None


def look_up(table, mnemonic, default=None):
    return next((value for key, value in table.items() if named(key, mnemonic)), default)


@functools.cache
def meanings(mnemonic):
    return (
        look_up(FORMS, mnemonic, "plain"),
        look_up(ROLES, mnemonic, "none"),
        look_up(OPERATIONS, mnemonic),
    )


@functools.cache
def general(operand):
    return sum({1 << int(number or 31) for number in GENERAL.findall(operand)})


@functools.cache
def vectors(operand):
    numbers = [int(number) for number in VECTOR.findall(operand)]
    if operand[0] == "{" and "-" in operand:
        numbers = [(numbers[0] + i) % 32 for i in range((numbers[1] - numbers[0]) % 32 + 1)]
    return sum({1 << number for number in numbers})


def union(function, operands):
    bits = 0
    for operand in operands:
        bits |= function(operand)
    return bits


def number_of(operand):
    return general(operand).bit_length() - 1


@functools.cache
def arrangement(operand):
    """The number of elements, which is 0 in SVE, and their bytes."""
    found = ARRANGEMENT.match(operand)
    if not found:
        return 0, 0
    return (1, BYTES[found[3]]) if found[3] else (int(found[1] or 0), BYTES[found[2]])


def governing_predicate(operands):
    return next((int(text[1]) for text in operands if re.fullmatch(r"p\d(/[mz])?", text)), None)


def unnamed_registers(mnemonic, operands):
    hint = int(operands[0][1:], 0) if mnemonic == "hint" else None
    if hint in (8, 10, 12, 14) or mnemonic.endswith("1716"):
        return X16 | X17, X17
    if hint in (25, 27, 29, 31) or named("(pac|aut)i[ab]sp", mnemonic):
        return X30 | SP, X30
    if hint in (7, 24, 26, 28, 30) or named("(pac|aut)i[ab]z|xpaclri", mnemonic):
        return X30, X30
    if hint == 40:
        return X16, X16
    if mnemonic == "ret" and not operands:
        return X30, 0
    return (X30 | SP) * named("reta[ab]", mnemonic), X30 * named("bl|blr.*", mnemonic)


def registers(mnemonic, operands):
    count = 2 if named("ld.*p(sw)?|casp.*", mnemonic) else 1 - named(NO_DESTINATION, mnemonic)
    written, read = operands[:count], operands[count:]
    if named(ATOMICS, mnemonic):
        written, read = operands[1:2], operands[::2]
    if named("cpyf?[pme].*|setg?[pme].*", mnemonic):
        written, read = [text for text in operands if text.endswith("!")], operands
    reads, writes = unnamed_registers(mnemonic, operands)
    reads |= union(general, read + written * named(UPDATES_GENERAL, mnemonic))
    writes |= union(general, written)
    if mnemonic == "ld64b":
        writes *= 0xFF
    if mnemonic.startswith("st64b"):
        reads |= general(operands[-2]) * 0xFF
    for i, text in enumerate(operands):
        if text[0] == "[" and (text[-1] == "!" or i + 1 < len(operands)):
            writes |= general(text.split(",")[0])

    destination = union(vectors, written)
    adds = named(ADDS_TO_DESTINATION, mnemonic)
    keeps = destination and (
        named(UPDATES_VECTOR, mnemonic)
        or written[0].endswith("]")
        or any(text.endswith("/m") for text in read)
        or (mnemonic in ("orr", "bic") and read[0][0] == "#")
    )
    if named("fn?m(add|sub|ad|sb)|mad|msb", mnemonic):
        addend = vectors(operands[-1])
    else:
        addend = destination * adds
    predicate = re.match(r"p(\d+)", written[0]) if written else None
    return {
        "reads": reads,
        "writes": writes,
        "predicates_written": 1 << int(predicate[1]) if predicate else 0,
        "vector_reads": union(vectors, read) | (destination if adds or keeps else 0),
        "vector_writes": destination,
        "addend": addend.bit_length() - 1,
    }


def copied_bytes(mnemonic, operands, vector_bytes):
    sources = set(operands[1:])
    if mnemonic not in ("fmov", "orr", "movprfx") or len(sources) != 1:
        return 0
    if not vectors(operands[0]) or not vectors(operands[1]) or "[" in operands[1]:
        return 0
    count, size = arrangement(operands[0])
    return count * size or vector_bytes


def arithmetic(mnemonic, operation, operands, vector_bytes):
    of_integers = named(INTEGER_PRODUCTS, mnemonic)
    if not operation and not of_integers:
        floating = named("b?f.*", mnemonic) and not named(NOT_ARITHMETIC, mnemonic)
        return {"computes": "unlisted" if floating else 0}
    values = [text for text in operands if text[0] != "p" and arrangement(text)[1]]
    (count, result), (source_count, source) = (
        arrangement(values[0]),
        arrangement(values[min(1, len(values) - 1)]),
    )
    size = result if mnemonic.endswith("cvtf") else source
    precision = (INTEGERS if of_integers else FLOATS).get(size)
    if precision is None:
        return {"computes": 0}
    if mnemonic.startswith("bf") and operation == "fma":
        precision = "bf16"

    lane = max(result, source)
    if any(text[0] == "z" for text in values):
        lanes, width = vector_bytes // lane, vector_bytes
    elif named("fm.*v", mnemonic):
        lanes, width = source_count - 1, source_count * source
    elif values[0][0] == "v":
        lanes = count if result >= source else source_count
        width = lanes * lane
    else:
        lanes, width = 1, 0
    each = result // source if mnemonic.endswith("dot") else 1
    if mnemonic.endswith("mmla"):
        # A result of 2 by 2, from rows that each fill half as many bytes.
        lanes, each = lanes // 4 * 4, 2 * result // source
    if lanes == 0:
        return {"computes": 0}
    predicate = governing_predicate(operands[1:])
    expected = {
        "computes": 1,
        "operation": operation or "fma",
        "precision": precision,
        "width": f"v{min(512, 8 << (width - 1).bit_length())}" if width else "scalar",
        "lanes": lanes,
        "masked": predicate is not None,
        "count": each if predicate is not None else each * lanes,
    }
    if predicate is not None:
        expected |= {"predicate": predicate, "element_size": lane.bit_length() - 1}
    return expected


def accessed_bytes(mnemonic, operands, vector_bytes):
    """In all, and for each active element."""
    first = operands[1 if named("stl?x.*", mnemonic) else 0]
    count, size = arrangement(first)
    if first[:2] == "{z":
        if named("ld1r[qo].", mnemonic):
            return (16 if mnemonic[4] == "q" else 32), 0
        each = BYTES[mnemonic[-1]] * vectors(first).bit_count()
        return (each, 0) if mnemonic.startswith("ld1r") else (each * vector_bytes // size, each)
    if first[0] == "{":
        return vectors(first).bit_count() * size * (1 if mnemonic[-1] == "r" else count or 1), 0
    if first[0] in "zp":
        return vector_bytes // (1 if first[0] == "z" else 8), 0
    if "64b" in mnemonic:
        return 64, 0
    if mnemonic in ("stzg", "stz2g"):
        return (32 if "2" in mnemonic else 16), 0
    if named(".*(sw|(?<!ldra)b|h)", mnemonic):
        size = BYTES[mnemonic[-1]]
    return size * (2 if named("(ld|st).*p(sw)?|casp.*", mnemonic) else 1), 0


def address(operands, unit):
    at = next(i for i, text in enumerate(operands) if text[0] == "[")
    base, *rest = operands[at].strip("[]!").split(", ")
    after = operands[at + 1] if at + 1 < len(operands) else "#0"
    expected = {"base": number_of(base), "index": -1, "displacement": 0, "increment_register": -1}
    if rest and rest[0][0] == "#":
        expected["displacement"] = int(rest[0][1:], 0) * (unit if "mul vl" in rest else 1)
    elif rest and general(rest[0]):
        extension, _, shift = (rest[1] if rest[1:] else "").partition(" #")
        expected["index"] = number_of(rest[0])
        expected["scale"] = 1 << int(shift or 0)
        expected["index_width"] = {"uxtw": 1, "sxtw": 2}.get(extension, 0)
    if after[0] == "#":
        expected["increment"] = int(after[1:], 0) + expected["displacement"] * ("!" in operands[at])
    else:
        expected["increment_register"] = number_of(after)
    return expected


def access(mnemonic, operands, vector_bytes):
    if named("cpyf?[pme].*|setg?[pme].*", mnemonic):
        return {"pattern": "unknown", "reach": "unseen"}
    if mnemonic == "sys" and operands[:3] == ["#3", "C7", "C4"] and operands[3] in ("#1", "#4"):
        return {"read": 0, "written": 64, "base": number_of(operands[-1])}
    if not named("(ld|st|cas|swp).*", mnemonic) or named("ldg|st2?g", mnemonic):
        return {"pattern": "none", "read": 0, "written": 0, "reach": "near"}
    total, each = accessed_bytes(mnemonic, operands, vector_bytes)
    updates = named(ATOMICS + "|cas.*", mnemonic)
    expected = {
        "read": total * (updates or mnemonic[0] == "l"),
        "written": total * (updates or mnemonic[0] == "s"),
        "element_bytes": each,
    }
    if each:
        expected["predicate"] = governing_predicate(operands)
        expected["element_size"] = arrangement(operands[0])[1].bit_length() - 1
    if operands[-1].startswith("0x"):
        return expected | {"pattern": "literal", "base": -1, "reach": "near"}
    if vectors(operands[-1]):
        return expected | {"pattern": "gather", "reach": "unseen", "probes": 0}
    expected |= address(operands, total // (vectors(operands[0]).bit_count() or 1))
    expected |= {"pattern": "contiguous"}
    # An address every 64 bytes, and the last byte of a wide access.
    offsets = {0} if total < 32 else {*range(0, total, 64), total - 1}
    if expected["base"] in (29, 31) and expected["index"] < 0:
        return expected | {"reach": "near", "probes": 0}
    if len(offsets) > 4 or meanings(mnemonic)[1] != "none":
        return expected | {"reach": "unseen", "probes": 0}
    last = expected["displacement"] + max(offsets)
    return expected | {"reach": "probed", "probes": len(offsets), "last_probe": last}


def expect(mnemonic, text, vector_bytes):
    operands = OPERAND.findall(text.split("//")[0].strip())
    form, role, operation = meanings(mnemonic)
    expected = {"form": form, "role": role, "ends_code": mnemonic in ("udf", "hlt")}
    if operands and operands[-1].startswith("0x"):
        target = int(operands[-1], 16)
        expected["target"] = target - (target >> 63 << 64)
        if form == "plain":
            expected["role"] = "address" if mnemonic.startswith("adr") else "literal"
    expected["loads_sp"] = (mnemonic, operands) == ("add", ["sp", "sp", "x5"]) or (
        mnemonic == "add"
        and operands[::2] == ["sp", "#0x0"]
        and operands[1:] not in (["sp", "#0x0"], ["x29", "#0x0"])
        and len(operands) == 3
    )
    expected["copied_bytes"] = copied_bytes(mnemonic, operands, vector_bytes)
    expected |= registers(mnemonic, operands)
    expected |= arithmetic(mnemonic, operation, operands, vector_bytes)
    return expected | access(mnemonic, operands, vector_bytes)

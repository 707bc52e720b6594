#include "instrument/tracer/python/cpython.h"

#include "instrument/tracer/python/memory.h"

#define OLDEST_MINOR 10
#define FIRST_WITH_DEBUG_OFFSETS 13
#define RELEASE_CANDIDATE 0xc
/* A list that is being changed may go round in a circle. */
#define MOST_LINKS 4096
#define FAILURES_FOR_UNREADABLE 16

/* These are the same in all versions. */
#define OBJECT_TYPE 8
#define OBJECT_LENGTH 16
#define TYPE_NAME 24
#define BYTES_DATA 32
#define STRING_STATE 32
#define STRING_IS_COMPACT 0x20
#define STRING_IS_ASCII 0x40
#define FIRST_OWNER_WITHOUT_CODE 3
#define REFERENCE_TAGS 3
#define DEBUG_OFFSETS_FREE_THREADED 16

/* Offsets in the interpreter's structs, and one size. */
enum {
    RUNTIME_INTERPRETERS,
    INTERPRETER_NEXT,
    INTERPRETER_THREADS,
    THREAD_NEXT,
    THREAD_ID,
    THREAD_FRAME, /* before 3.13: in its C frame, but for 3.10 */
    FRAME_CALLER,
    FRAME_CODE,
    FRAME_INSTRUCTION,
    FRAME_OWNER,
    CODE_FILE,
    CODE_NAME,
    CODE_LINE_TABLE,
    CODE_FIRST_LINE,
    CODE_BYTECODE,
    ASCII_STRING_BYTES,
    THREAD_C_FRAME,
    FIELD_COUNT
};

/* From 3.13 on, _PyRuntime begins with _Py_DebugOffsets, and a row says which of its words has each
 * field. Rows are from each version's headers, and test_run_python.py holds the frames that they
 * give against sys._getframe. */
static const uint16_t layouts[][FIELD_COUNT] = {
    {32, 0, 8, 8, 176, 24, 24, 32, 96, 0, 104, 112, 120, 40, 0, 48, 48},
    {40, 0, 16, 8, 152, 8, 48, 32, 56, 69, 112, 128, 136, 72, 184, 48, 56},
    {40, 0, 72, 8, 136, 0, 8, 0, 56, 70, 112, 128, 136, 68, 192, 40, 56},
    {5, 8, 9, 21, 24, 23, 29, 30, 31, 33, 35, 37, 38, 39, 43, 70, 0},
    {5, 8, 9, 24, 27, 26, 32, 33, 34, 36, 40, 42, 43, 44, 48, 80, 0},
};

static unsigned minor;
static uintptr_t runtime, layout[FIELD_COUNT];
static uintptr_t code_type;
static unsigned failures;

static uintptr_t field(uintptr_t object, int which)
{
    return object ? gflops_memory_word(object + layout[which]) : 0;
}

gflops_python_support gflops_cpython_examine(const gflops_origin *module, uintptr_t *evaluator)
{
    if (!gflops_memory_symbol(module, "Py_GetVersion"))
        return gflops_memory_symbol(module, "pypy_main_startup") ? GFLOPS_PYTHON_PYPY
                                                                 : GFLOPS_PYTHON_ABSENT;
    /* The number is exported from 3.11 on, and that function from 3.10. */
    uintptr_t version = gflops_memory_word(gflops_memory_symbol(module, "Py_Version"));
    if (!version && !gflops_memory_symbol(module, "PyIter_Send"))
        return GFLOPS_PYTHON_TOO_OLD;
    minor = version ? (unsigned)(version >> 16) - (3 << 8) : OLDEST_MINOR;
    if (minor - OLDEST_MINOR >= sizeof layouts / sizeof *layouts ||
        (version && (version >> 4 & 0xf) < RELEASE_CANDIDATE))
        return GFLOPS_PYTHON_UNKNOWN_VERSION;

    runtime = gflops_memory_symbol(module, "_PyRuntime");
    bool has_offsets = minor >= FIRST_WITH_DEBUG_OFFSETS;
    if (has_offsets && gflops_memory_word(runtime + DEBUG_OFFSETS_FREE_THREADED))
        return GFLOPS_PYTHON_FREE_THREADED;
    for (int i = 0; i < FIELD_COUNT; i++) {
        uintptr_t entry = layouts[minor - OLDEST_MINOR][i];
        layout[i] = has_offsets ? gflops_memory_word(runtime + entry * sizeof(uint64_t)) : entry;
    }
    *evaluator = runtime ? gflops_memory_symbol(module, "_PyEval_EvalFrameDefault") : 0;
    return *evaluator ? GFLOPS_PYTHON_SUPPORTED : GFLOPS_PYTHON_UNREADABLE;
}

static uintptr_t innermost_frame(uintptr_t thread)
{
    bool has_c_frame = minor > OLDEST_MINOR && minor < FIRST_WITH_DEBUG_OFFSETS;
    return field(has_c_frame ? field(thread, THREAD_C_FRAME) : thread, THREAD_FRAME);
}

/* A thread's id is its pthread_t, which is its thread pointer or a little less. It has a state in
 * each interpreter that it has entered. */
static uintptr_t find_thread(uintptr_t thread_pointer)
{
    unsigned links = 0;
    for (uintptr_t interpreter = field(runtime, RUNTIME_INTERPRETERS);
         interpreter && links++ < MOST_LINKS; interpreter = field(interpreter, INTERPRETER_NEXT))
        for (uintptr_t thread = field(interpreter, INTERPRETER_THREADS);
             thread && links++ < MOST_LINKS; thread = field(thread, THREAD_NEXT))
            if (thread_pointer - field(thread, THREAD_ID) < GFLOPS_MIN_PAGE &&
                innermost_frame(thread))
                return thread;
    return 0;
}

static bool is_code(uintptr_t object)
{
    uintptr_t type = gflops_memory_word(object + OBJECT_TYPE);
    if (!code_type) {
        const char *name = gflops_memory_view(gflops_memory_word(type + TYPE_NAME), sizeof "code");
        code_type = name && memcmp(name, "code", sizeof "code") == 0 ? type : 0;
        failures++;
    }
    return type && type == code_type;
}

bool gflops_cpython_is_unreadable(void)
{
    return !code_type && failures >= FAILURES_FOR_UNREADABLE;
}

/* 3.10 moves on to the next instruction before the jump to it, and later versions after. That jump
 * is told from others by being made in the evaluator itself, next to its C frame on the stack. */
static bool has_moved_on(uintptr_t thread, uintptr_t sp)
{
    static uintptr_t least_distance = UINTPTR_MAX;
    if (minor > OLDEST_MINOR || !sp)
        return false;
    uintptr_t distance = field(thread, THREAD_C_FRAME) - sp;
    least_distance = distance < least_distance ? distance : least_distance;
    return distance == least_distance;
}

/* In units of two bytes. */
static int32_t instruction_of(uintptr_t frame, uintptr_t code)
{
    uintptr_t place = field(frame, FRAME_INSTRUCTION);
    return (int32_t)(minor == OLDEST_MINOR ? place : (place - code - layout[CODE_BYTECODE]) / 2);
}

static uint64_t identity_of(uintptr_t code)
{
    uint64_t identity = code + ((uint64_t)gflops_cpython_first_line(code) << 48);
    for (int which = CODE_FILE; which <= CODE_LINE_TABLE; which++)
        identity = (identity ^ identity >> 32) * 0x9e3779b97f4a7c15 + field(code, which);
    return identity;
}

int gflops_cpython_frames(uintptr_t thread_pointer, uintptr_t sp, gflops_cpython_frame *frames,
                          int most)
{
    uintptr_t thread = find_thread(thread_pointer);
    if (!thread)
        return -1;
    int count = 0, back = has_moved_on(thread, sp);
    uintptr_t frame = innermost_frame(thread);
    for (unsigned links = 0; frame && count < most && links < MOST_LINKS;
         frame = field(frame, FRAME_CALLER), links++, back = 0) {
        uintptr_t code = field(frame, FRAME_CODE) & ~(uintptr_t)REFERENCE_TAGS;
        if ((minor > OLDEST_MINOR &&
             (uint8_t)field(frame, FRAME_OWNER) >= FIRST_OWNER_WITHOUT_CODE) ||
            (count > 0 && frames[count - 1].code == code))
            continue;
        if (!is_code(code))
            break;
        /* No first instruction computes, so work until then is the caller's. */
        int32_t instruction = instruction_of(frame, code) - back;
        if (instruction > 0)
            frames[count++] = (gflops_cpython_frame){code, identity_of(code), instruction};
    }
    return count;
}

uint32_t gflops_cpython_first_line(uintptr_t code)
{
    return (uint32_t)field(code, CODE_FIRST_LINE);
}

/* 3.10: pairs of a number of bytes and a change of line. */
static uint32_t line_by_pairs(const uint8_t *at, const uint8_t *end, uint32_t line, int32_t left)
{
    for (left *= 2; at + 1 < end && left >= 0; left -= at[0], at += 2)
        line += (int8_t)at[1] == INT8_MIN ? 0 : (uint32_t)(int8_t)at[1];
    return line;
}

static uint32_t read_signed_varint(const uint8_t *at, const uint8_t *end)
{
    uint32_t value = 0;
    for (unsigned shift = 0; at < end && shift < 32; shift += 6) {
        value |= (*at & 63U) << shift;
        if (!(*at++ & 64))
            break;
    }
    return value & 1 ? -(value >> 1) : value >> 1;
}

/* From 3.11 on: each entry begins with the only byte that has its top bit set. */
static uint32_t line_by_locations(const uint8_t *at, const uint8_t *end, uint32_t line,
                                  int32_t left)
{
    enum {
        SAME_LINE = 10, /* and the next two forms are so many lines further */
        NO_COLUMNS = 13,
        LONG_FORM,
    };
    for (; at < end && left >= 0; at++) {
        unsigned form = *at >> 3 & 15;
        if (!(*at & 128))
            continue;
        left -= (*at & 7) + 1;
        if (form == NO_COLUMNS || form == LONG_FORM)
            line += read_signed_varint(at + 1, end);
        else if (form > SAME_LINE && form < NO_COLUMNS)
            line += form - SAME_LINE;
    }
    return line;
}

uint32_t gflops_cpython_line(const gflops_cpython_frame *frame)
{
    uintptr_t table = field(frame->code, CODE_LINE_TABLE);
    size_t length = gflops_memory_word(table + OBJECT_LENGTH);
    const uint8_t *bytes = gflops_memory_view(table + BYTES_DATA, length);
    return (minor == OLDEST_MINOR ? line_by_pairs : line_by_locations)(
        bytes, bytes ? bytes + length : NULL, gflops_cpython_first_line(frame->code),
        frame->instruction);
}

/* Python keeps a file name's bytes that are not UTF-8 as these surrogates. */
static char *append_utf8(char *end, uint32_t point)
{
    if (point < 0x80 || (point >= 0xdc80 && point <= 0xdcff)) {
        *end++ = (char)(point ?: '?');
        return end;
    }
    int more = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    *end++ = (char)(0xff80U >> more | point >> 6 * more);
    while (more-- > 0)
        *end++ = (char)(0x80 | (point >> 6 * more & 63));
    return end;
}

/* A string that is not ASCII has more in its header: two words, and before 3.12 three. */
static char *append_string(char *end, uintptr_t string)
{
    unsigned state = (uint8_t)gflops_memory_word(string + STRING_STATE), width = state >> 2 & 7;
    size_t length = gflops_memory_word(string + OBJECT_LENGTH), header = layout[ASCII_STRING_BYTES];
    if (!(state & STRING_IS_ASCII))
        header += (minor < 12 ? 3 : 2) * sizeof(uintptr_t);
    bool is_sound = (state & STRING_IS_COMPACT) && width <= sizeof(uint32_t) && length < INT32_MAX;
    const char *points = is_sound ? gflops_memory_view(string + header, length * width) : NULL;
    const char *last = end + GFLOPS_CPYTHON_TEXT_BYTES - sizeof(uint32_t);
    for (size_t i = 0; points && i < length && end < last; i++) {
        uint32_t point = 0;
        memcpy(&point, points + i * width, width);
        end = append_utf8(end, point);
    }
    return gflops_append_text(end, points ? "" : "?") + 1;
}

size_t gflops_cpython_names(uintptr_t code, char *text)
{
    char *file = append_string(text, field(code, CODE_NAME));
    return (size_t)(append_string(file, field(code, CODE_FILE)) - text);
}

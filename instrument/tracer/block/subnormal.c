/* Looks for subnormal numbers among the operands and results of a block that has just run.
 *
 * It walks back from where the thread stands. A value is seen if it is still in its register, or
 * was loaded or stored at an address that can be worked out again, in a loop for earlier iterations
 * too. Only the lanes that arithmetic used are read, in its precision, so an integer is never taken
 * for one. */
#include "instrument/tracer/block/operands.h"
#include "instrument/tracer/core/backend.h"

#define VECTOR_REGISTERS GFLOPS_HOME_STACK
#define GENERAL_REGISTERS GFLOPS_ARCH_GENERAL_REGISTERS
#define X87_BYTES 10
#define MAX_STREAMS 6

typedef struct format {
    uint8_t element, size; /* in bytes; 0 for none */
} format;

/* An address in the last iteration, and how far it moves in each. */
typedef struct stream {
    uint64_t address, step;
    format format;
    bool is_known, is_regular;
} stream;

static struct {
    gflops_flow flows[GFLOPS_MAX_STEPS];
    format formats[GFLOPS_MAX_STEPS]; /* of those that do flop */
    size_t length, done;
    unsigned general_written;
    uint32_t vectors_written;
    bool has_x87;
} block;

/* What holds at a place in the block. */
typedef struct block_walk {
    gflops_candidates candidates;
    uint64_t general[GENERAL_REGISTERS], steps[GENERAL_REGISTERS];
    unsigned unknown, irregular; /* general registers */

    /* Of each vector register's value: that it is gone by now, how later arithmetic reads it, and
     * where it is stored later. */
    uint32_t overwritten;
    format read_as[VECTOR_REGISTERS];
    stream stored_at[VECTOR_REGISTERS];

    bool in_constant, in_variable; /* a register has a subnormal number */
    stream streams[MAX_STREAMS];
    size_t stream_count, streams_met;
    uint64_t chance;
} block_walk;

static bool is_subnormal(const uint8_t *bytes, size_t element)
{
    uint64_t low = 0;
    memcpy(&low, bytes, element < sizeof low ? element : sizeof low);
    if (element == X87_BYTES)
        return low && !bytes[8] && !(bytes[9] & 0x7f);
    uint64_t magnitude = low & (element == sizeof(float) ? INT32_MAX : INT64_MAX);
    return magnitude && !(magnitude >> (element == sizeof(float) ? 23 : 52));
}

static bool has_subnormal(const uint8_t *bytes, format f)
{
    for (size_t at = 0; at + f.element <= f.size; at += f.element)
        if (is_subnormal(bytes + at, f.element))
            return true;
    return false;
}

static unsigned bytes_of(gflops_width width)
{
    static const uint16_t bits[] = {
#define X(name, bits, ...) bits,
        GFLOPS_WIDTHS(X, )
#undef X
    };
    return bits[width] / 8 < GFLOPS_VECTOR_BYTES ? bits[width] / 8 ?: sizeof(double)
                                                 : GFLOPS_VECTOR_BYTES;
}

/* None where a mask or an immediate may leave lanes out. */
static format format_of(const gflops_step *step)
{
    const gflops_effect *effect = &step->effect;
    if (!gflops_step_flop(step) || effect->scaling != GFLOPS_SCALING_FIXED ||
        effect->term_count > 1)
        return (format){0};
    unsigned precision = gflops_kind_counter(effect->terms->kind) / GFLOPS_OPERATION_COUNT;
    block.has_x87 |= precision == GFLOPS_PRECISION_f80;
    uint8_t element = precision == GFLOPS_PRECISION_f32   ? sizeof(float)
                      : precision == GFLOPS_PRECISION_f64 ? sizeof(double)
                                                          : 0;
    /* A product of matrices or of complex numbers has more lanes than its registers. */
    unsigned size = element * effect->lanes,
             width = bytes_of(gflops_kind_width(effect->terms->kind));
    return (format){element, (uint8_t)(size < width ? size : width)};
}

static void read_block(const gflops_subnormal_check *check, uintptr_t now)
{
    const gflops_mapping source = {.start = check->start, .end = check->limit};
    block.length = block.done = block.general_written = block.vectors_written = 0;
    block.has_x87 = false;
    gflops_step step = {.pc = check->start};
    while (step.form == GFLOPS_FORM_PLAIN && gflops_step_end(&step) < source.end &&
           block.length + GFLOPS_ARCH_STEP_FLOWS <= GFLOPS_MAX_STEPS) {
        uint8_t copy[GFLOPS_STEP_COPY_BYTES];
        gflops_backend_decode_step(&step, gflops_step_end(&step), copy, &source);
        const gflops_operand_summary *operands = gflops_operands_of(&step);
        for (const gflops_flow *flow = operands->flows;
             flow < operands->flows + operands->flow_count; flow++) {
            block.flows[block.length] = *flow;
            block.formats[block.length++] = format_of(&step);
            block.done += step.pc < now;
            if (flow->destination < VECTOR_REGISTERS)
                block.vectors_written |= 1U << flow->destination;
        }
        block.general_written |= operands->general_written;
    }
}

/* Whether the instruction only moves a register by an amount that the block never changes. */
static bool moves_by(const block_walk *w, const gflops_flow *flow, uint64_t *amount)
{
    const gflops_sum *sum = &flow->sum;
    if (sum->to >= GENERAL_REGISTERS || flow->general_written != 1U << sum->to)
        return false;
    if (sum->kind == GFLOPS_SUM_COPY && sum->right == GFLOPS_OPERAND_ADDRESS) {
        *amount = flow->memory.displacement;
        return flow->memory.base == sum->to && flow->memory.index == GFLOPS_OPERAND_NONE;
    }
    bool by_register = sum->right < GENERAL_REGISTERS && !(block.general_written >> sum->right & 1);
    *amount = by_register ? gflops_extend(w->general[sum->right], sum->right_width) << sum->shift
                          : (uint64_t)sum->constant;
    if (by_register && !sum->is_wide)
        *amount = (uint64_t)(int64_t)(int32_t)*amount;
    if (sum->kind == GFLOPS_SUM_SUBTRACT)
        *amount = -*amount;
    return (sum->kind == GFLOPS_SUM_ADD || sum->kind == GFLOPS_SUM_SUBTRACT) &&
           sum->left == sum->to && (by_register || sum->right == GFLOPS_OPERAND_CONSTANT);
}

static void find_steps(block_walk *w)
{
    for (const gflops_flow *flow = block.flows; flow < block.flows + block.length; flow++) {
        uint64_t amount;
        if (moves_by(w, flow, &amount))
            w->steps[flow->sum.to] += amount;
        else
            w->irregular |= flow->general_written;
    }
}

static stream stream_of(const block_walk *w, const gflops_reference *memory)
{
    unsigned used = gflops_reference_registers(memory);
    gflops_reference moving = *memory;
    moving.displacement = 0;
    moving.index_width = memory->index_width ? GFLOPS_INDEX_SIGNED_32 : GFLOPS_INDEX_64;
    return (stream){
        .address = gflops_reference_address(memory, w->general, 0),
        .step = gflops_reference_address(&moving, w->steps, 0),
        .format.size =
            memory->size < GFLOPS_VECTOR_BYTES ? (uint8_t)memory->size : GFLOPS_VECTOR_BYTES,
        .is_known = memory->is_plain && !memory->is_thread_local && !(used & w->unknown),
        .is_regular = !(used & w->irregular),
    };
}

/* Of more than there is room for, any may be kept. */
static void note_stream(block_walk *w, stream s, format f)
{
    s.format = (format){f.element, f.size < s.format.size ? f.size : s.format.size};
    for (size_t i = 0; i < w->stream_count; i++)
        s.is_known &= w->streams[i].address != s.address;
    if (!s.is_known)
        return;
    size_t place = ++w->streams_met <= MAX_STREAMS ? w->stream_count++ : w->chance % w->streams_met;
    if (place < MAX_STREAMS)
        w->streams[place] = s;
}

static void look_in_register(block_walk *w, unsigned number, format f)
{
    uint8_t bytes[GFLOPS_VECTOR_BYTES];
    gflops_backend_read_vector(number, bytes, f.size);
    bool *finding = block.vectors_written >> number & 1 ? &w->in_variable : &w->in_constant;
    *finding |= has_subnormal(bytes, f);
}

static void look_at_operand(block_walk *w, const gflops_flow *flow, unsigned home, format f)
{
    if (home == GFLOPS_HOME_MEMORY)
        note_stream(w, stream_of(w, &flow->memory), f);
    else if (home < VECTOR_REGISTERS && w->overwritten >> home & 1)
        w->read_as[home] = f;
    else if (home < VECTOR_REGISTERS)
        look_in_register(w, home, f);
}

static void pass_vector_work(block_walk *w, const gflops_flow *flow, format f)
{
    unsigned to = flow->destination;
    if (f.element && w->candidates.results) {
        note_stream(w, w->stored_at[to], f);
        if (!(w->overwritten >> to & 1))
            look_in_register(w, to, f);
    }
    if (flow->copies) {
        f = w->read_as[to];
        f.size = f.size < flow->copied_bytes ? f.size : flow->copied_bytes;
    }
    w->overwritten |= 1U << to;
    w->read_as[to] = (format){0};
    w->stored_at[to].is_known = false;
    for (size_t i = 0; f.element && w->candidates.operands && i < flow->source_count; i++)
        if (!(flow->partly_read >> i & 1))
            look_at_operand(w, flow, flow->sources[i], f);
}

static void pass_x87_work(block_walk *w, const gflops_flow *flow)
{
    uint8_t size = (uint8_t)flow->memory.size;
    bool is_real = size == sizeof(float) || size == sizeof(double) || size == X87_BYTES;
    if (is_real && flow->source_count > 0 && w->candidates.on_stack && block.has_x87)
        note_stream(w, stream_of(w, &flow->memory), (format){size, size});
}

static void pass(block_walk *w, const gflops_flow *flow, format f)
{
    uint64_t amount;
    if (moves_by(w, flow, &amount))
        w->general[flow->sum.to] =
            (w->general[flow->sum.to] - amount) & (flow->sum.is_wide ? UINT64_MAX : UINT32_MAX);
    else
        w->unknown |= flow->general_written;

    bool stores = flow->destination == GFLOPS_HOME_MEMORY && flow->copies && flow->source_count > 0;
    if (flow->is_opaque)
        w->overwritten = UINT32_MAX;
    else if (flow->destination < VECTOR_REGISTERS)
        pass_vector_work(w, flow, f);
    else if (stores && flow->sources[0] < VECTOR_REGISTERS)
        w->stored_at[flow->sources[0]] = stream_of(w, &flow->memory);
    else if (stores || gflops_home_is_on_stack(flow->destination))
        pass_x87_work(w, flow);
}

static bool streams_have_subnormal(const block_walk *w, uint64_t iterations_ago,
                                   gflops_subnormal_check *check)
{
    for (const stream *s = w->streams; s < w->streams + w->stream_count; s++) {
        uint8_t bytes[GFLOPS_VECTOR_BYTES];
        if (iterations_ago > 0 && !s->is_regular)
            continue;
        check->reads++;
        if (gflops_kernel_read(bytes, s->address - iterations_ago * s->step, s->format.size) &&
            has_subnormal(bytes, s->format))
            return true;
    }
    return false;
}

/* A register shows the last iteration only. It stands for all of them, unless memory accounts for
 * it. */
static void count_hits(const block_walk *w, gflops_subnormal_check *check)
{
    if (w->in_constant || (w->in_variable && !streams_have_subnormal(w, 0, check))) {
        check->hits = check->samples;
        return;
    }
    if (check->samples > check->iterations)
        check->samples = (unsigned)check->iterations;
    uint64_t first = check->chance % check->iterations;
    for (unsigned i = 0; i < check->samples; i++)
        check->hits +=
            streams_have_subnormal(w, (i * check->iterations + first) / check->samples, check);
}

void gflops_backend_check_subnormals(const gflops_task *task, gflops_subnormal_check *check)
{
    read_block(check, task->cpu.registers.pc);
    gflops_backend_copy_vectors(task);

    block_walk w = {.candidates = gflops_backend_subnormal_candidates(), .chance = check->chance};
    memcpy(w.general, task->cpu.registers.general, sizeof w.general);
    find_steps(&w);
    for (size_t i = block.done; i-- > 0;)
        pass(&w, &block.flows[i], block.formats[i]);
    for (unsigned depth = 0;
         w.candidates.on_stack && block.has_x87 && depth != GFLOPS_ARCH_STACK_REGISTERS; depth++) {
        const uint8_t *bytes = gflops_backend_stack_register(depth);
        w.in_variable |= bytes && is_subnormal(bytes, X87_BYTES);
    }
    count_hits(&w, check);
}

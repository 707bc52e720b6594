#include "instrument/tracer/aarch64/translate/emit.h"

#define LOW_12_BITS 0xfff

void gflops_emit_begin(gflops_emitter *e, gflops_zone *zone, uintptr_t pc, bool probed)
{
    e->zone = zone;
    e->older_links = zone->links;
    e->origin = pc;
    e->probed = probed;
    e->is_full = false;
    e->start = e->at = (uint32_t *)(zone->next + sizeof(uintptr_t));
    e->state = (gflops_point){.base = GFLOPS_TASK_REGISTER};
    e->loop = (gflops_loop){0};
    e->point_count = e->cold_path_count = e->literal_count = 0;
}

static bool continues(const gflops_point *last, const gflops_point *now)
{
    int32_t moved = last->fixes & GFLOPS_FIX_LINEAR ? now->code - last->code : 0;
    return now->pc == last->pc + moved && now->fixes == last->fixes && now->made == last->made &&
           now->pending == last->pending && now->link == last->link && now->base == last->base;
}

static bool has_room(gflops_emitter *e, size_t words)
{
    e->is_full |= e->at + words >= e->start + GFLOPS_MAX_WORDS;
    return !e->is_full;
}

void gflops_emit(gflops_emitter *e, uint32_t word)
{
    if (!has_room(e, 1))
        return;
    e->state.code = (uint16_t)((size_t)(e->at - e->start) * sizeof word);
    if (e->point_count == 0 || !continues(&e->points[e->point_count - 1], &e->state))
        e->points[e->point_count++] = e->state;
    *e->at++ = word;
}

void gflops_emit_step(gflops_emitter *e, uint32_t word)
{
    gflops_emit_fix(e, GFLOPS_FIX_LINEAR, 0);
    gflops_emit(e, word);
    gflops_emit_fix(e, 0, GFLOPS_FIX_LINEAR);
    e->state.pc += GFLOPS_ARCH_INSTRUCTION_BYTES;
}

void gflops_emit_aim(uint32_t *branch, const void *target)
{
    *branch = a64_with_distance(*branch, (const char *)target - (const char *)branch);
}

void gflops_emit_branch(gflops_emitter *e, uint32_t branch, const void *target)
{
    gflops_emit(e, a64_with_distance(branch, (const char *)target - (const char *)e->at));
}

void gflops_emit_cold_path(gflops_emitter *e, gflops_cold_path path)
{
    path.branch = e->at;
    if (has_room(e, 1))
        e->cold_paths[e->cold_path_count++] = path;
}

uint32_t gflops_emit_literal(gflops_emitter *e, unsigned to, uint64_t value)
{
    if (has_room(e, 1))
        e->literals[e->literal_count++] = (gflops_literal){value, e->at};
    return A64_LDR_LITERAL | to;
}

void *gflops_emit_data(gflops_emitter *e, size_t size)
{
    size_t padding = (uintptr_t)e->at / sizeof *e->at % 2;
    size_t words = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * 2;
    if (!has_room(e, padding + words))
        return NULL;
    e->at += padding + words;
    return e->at - words;
}

/* A cold path may add others. */
void gflops_emit_end(gflops_emitter *e)
{
    for (size_t i = 0; i < e->cold_path_count && !e->is_full; i++) {
        const gflops_cold_path *path = &e->cold_paths[i];
        gflops_emit_aim(path->branch, e->at);
        e->state = path->state;
        path->emit(e, path);
    }
    uint64_t *values = gflops_emit_data(e, e->literal_count * sizeof *values);
    for (size_t i = 0; values && i < e->literal_count; i++) {
        values[i] = e->literals[i].value;
        gflops_emit_aim(e->literals[i].load, &values[i]);
    }
}

void gflops_emit_constant(gflops_emitter *e, unsigned to, uint64_t value)
{
    unsigned lowest = value ? (unsigned)__builtin_ctzll(value) / 16 : 0;
    for (unsigned quarter = lowest; quarter < 4; quarter++)
        if (quarter == lowest || (uint16_t)(value >> 16 * quarter))
            gflops_emit(e, a64_move_wide(quarter > lowest, to, value, quarter));
}

void gflops_emit_sum(gflops_emitter *e, unsigned to, unsigned base, int64_t constant)
{
    int32_t low = (int32_t)(constant % (LOW_12_BITS + 1));
    int64_t high = constant - low;
    if (high >> 24 != high >> 63 || high == -(1 << 24)) {
        gflops_emit_constant(e, to, (uint64_t)high);
        gflops_emit(e, a64_add_extended(to, base, to, A64_UXTX, 0));
    } else if (high) {
        gflops_emit(e, a64_add_immediate(to, base, (int32_t)high));
    }
    if (low || (!high && to != base))
        gflops_emit(e, a64_add_immediate(to, high ? to : base, low));
}

gflops_location gflops_emit_locate(gflops_emitter *e, uint32_t operation, uint32_t offset,
                                   unsigned scratch)
{
    if (offset >> (operation >> 30) <= LOW_12_BITS)
        return (gflops_location){e->state.base, offset};
    gflops_emit_sum(e, scratch, e->state.base, offset & ~(uint32_t)LOW_12_BITS);
    return (gflops_location){scratch, offset & LOW_12_BITS};
}

void gflops_emit_on_task(gflops_emitter *e, uint32_t operation, unsigned reg, uint32_t offset,
                         unsigned scratch)
{
    gflops_emit_access(e, operation, reg, gflops_emit_locate(e, operation, offset, scratch));
}

gflops_location gflops_emit_locate_element(gflops_emitter *e, uint32_t offset, unsigned index,
                                           unsigned shift, unsigned scratch)
{
    gflops_location array = gflops_emit_locate(e, A64_LDRB, offset, scratch);
    gflops_emit(e, a64_add_extended(scratch, array.base, index, A64_UXTX, shift));
    return (gflops_location){scratch, array.offset};
}

#include "instrument/tracer/analysis/iteration.h"

#include "instrument/tracer/analysis/stride.h"

#define FIRST_CELL GFLOPS_HOME_MEMORY
#define MAX_CELLS (GFLOPS_CARRIERS - FIRST_CELL)
#define NO_STORE SIZE_MAX

/* Where the store that fills it goes. */
typedef struct cell {
    uint64_t address;
    unsigned size;
} cell;

static gflops_iteration iterations[GFLOPS_MAX_WAYS];

static struct {
    const gflops_loop_body *loop_body;
    unsigned general_written; /* anywhere in the loop */
    cell cells[MAX_CELLS];
    size_t cell_count;

    /* Of the way in hand. Stores are listed by their places on it. */
    const gflops_loop_way *way;
    gflops_stride strides[GFLOPS_MAX_STEPS];
    uint16_t stores[GFLOPS_MAX_STEPS];
    size_t store_count;
    unsigned top; /* of the register stack */
} work;

static const gflops_flow *flow_at(size_t place)
{
    return &work.loop_body->flows[work.way->flows[place]];
}

static void take_way(const gflops_loop_way *way)
{
    work.way = way;
    gflops_strides_find(work.loop_body, way, work.strides);
    work.store_count = 0;
    for (size_t place = 0; place < way->length; place++)
        if (flow_at(place)->memory.is_written)
            work.stores[work.store_count++] = (uint16_t)place;
}

static uint64_t address_at(size_t place, bool one_iteration_ago)
{
    return work.strides[place].address - (one_iteration_ago ? work.strides[place].step : 0);
}

/* The last before a place to touch any of these bytes. */
static size_t last_store(cell bytes, size_t before, bool one_iteration_ago)
{
    for (size_t i = work.store_count; i-- > 0;) {
        size_t place = work.stores[i];
        if (place < before &&
            gflops_bytes_overlap(bytes.address, bytes.size, address_at(place, one_iteration_ago),
                                 flow_at(place)->memory.size))
            return place;
    }
    return NO_STORE;
}

static bool supplies(size_t store, cell bytes, bool one_iteration_ago)
{
    const gflops_flow *flow = flow_at(store);
    return flow->destination == GFLOPS_HOME_MEMORY && bytes.size <= flow->memory.size &&
           bytes.address - address_at(store, one_iteration_ago) <= flow->memory.size - bytes.size;
}

static cell bytes_at(size_t place)
{
    return (cell){work.strides[place].address, flow_at(place)->memory.size};
}

/* With several ways, an address that one leaves alone may be moved by another. */
static bool is_foreseeable(size_t place)
{
    return work.strides[place].is_regular &&
           (work.loop_body->way_count == 1 ||
            !(gflops_reference_registers(&flow_at(place)->memory) & work.general_written));
}

static uint16_t carrier_for(cell bytes)
{
    for (size_t i = 0; i < work.cell_count; i++)
        if (work.cells[i].address == bytes.address && work.cells[i].size == bytes.size)
            return (uint16_t)(FIRST_CELL + i);
    if (work.cell_count == MAX_CELLS)
        return GFLOPS_NO_VALUE;
    work.cells[work.cell_count] = bytes;
    return (uint16_t)(FIRST_CELL + work.cell_count++);
}

static uint16_t value_stored(size_t store, cell bytes)
{
    return supplies(store, bytes, false) ? (uint16_t)(GFLOPS_CARRIERS + store) : GFLOPS_NO_VALUE;
}

static uint16_t value_loaded(size_t load)
{
    cell bytes = bytes_at(load);
    size_t store = last_store(bytes, load, false);
    if (store != NO_STORE)
        return value_stored(store, bytes);

    store = last_store(bytes, SIZE_MAX, true);
    bool is_carried = store != NO_STORE && supplies(store, bytes, true) && is_foreseeable(load) &&
                      is_foreseeable(store) && work.strides[load].step == work.strides[store].step;
    bytes.address += work.strides[load].step;
    return is_carried ? carrier_for(bytes) : GFLOPS_NO_VALUE;
}

static uint16_t *register_at(gflops_iteration *iteration, unsigned home)
{
    if (gflops_home_is_on_stack(home))
        home = GFLOPS_HOME_STACK +
               ((home - GFLOPS_HOME_STACK + work.top) & (GFLOPS_ARCH_STACK_REGISTERS - 1U));
    return &iteration->carried_out[home];
}

static void follow(gflops_iteration *iteration, size_t place)
{
    const gflops_flow *flow = flow_at(place);
    uint16_t *inputs = iteration->inputs[place];
    for (size_t i = 0; i < GFLOPS_MAX_SOURCES; i++)
        inputs[i] = i >= flow->source_count ? GFLOPS_NO_VALUE
                    : flow->sources[i] == GFLOPS_HOME_MEMORY
                        ? value_loaded(place)
                        : *register_at(iteration, flow->sources[i]);

    work.top -= flow->pushes;
    if (flow->exchanges) {
        *register_at(iteration, flow->sources[0]) = inputs[1];
        *register_at(iteration, flow->sources[1]) = inputs[0];
    } else if (flow->destination < GFLOPS_HOME_MEMORY) {
        *register_at(iteration, flow->destination) =
            flow->link == GFLOPS_NO_LINK ? inputs[0] : (uint16_t)(GFLOPS_CARRIERS + place);
    }
    work.top += flow->pops;
}

static bool find_iteration(gflops_iteration *iteration)
{
    for (size_t carrier = 0; carrier < GFLOPS_CARRIERS; carrier++)
        iteration->carried_out[carrier] = (uint16_t)carrier;
    work.top = 0;
    for (size_t place = 0; place < work.way->length; place++)
        follow(iteration, place);

    for (size_t i = 0; i < work.cell_count; i++) {
        size_t store = last_store(work.cells[i], SIZE_MAX, false);
        if (store != NO_STORE)
            iteration->carried_out[FIRST_CELL + i] = value_stored(store, work.cells[i]);
    }
    return work.top == 0;
}

const gflops_iteration *gflops_iterations_find(const gflops_loop_body *loop_body)
{
    work.loop_body = loop_body;
    work.general_written = 0;
    work.cell_count = 0;
    for (size_t i = 0; i < loop_body->flow_count; i++) {
        if (loop_body->flows[i].is_opaque)
            return NULL;
        work.general_written |= loop_body->flows[i].general_written;
    }

    /* A way must know the cells that later ones find, since it may overwrite them. */
    size_t cells_known;
    do {
        cells_known = work.cell_count;
        for (size_t i = 0; i < loop_body->way_count; i++) {
            take_way(&loop_body->ways[i]);
            if (!find_iteration(&iterations[i]))
                return NULL;
        }
    } while (loop_body->way_count > 1 && cells_known < work.cell_count);
    return iterations;
}

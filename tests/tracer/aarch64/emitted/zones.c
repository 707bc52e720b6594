#include "zones.h"

#include <stdlib.h>
#include <sys/mman.h>

#define MAX_ZONES 512

static struct {
    uint64_t start, bytes;
    uint8_t *records;
} zones[MAX_ZONES];
static size_t zone_count, record_size;
static uint64_t bytes_being_mapped;
static void (*pass_on)(int64_t number);

static void forget(uint64_t start, uint64_t bytes)
{
    for (size_t i = zone_count; i-- > 0;) {
        if (zones[i].start - start < bytes) {
            free(zones[i].records);
            zones[i] = zones[--zone_count];
        }
    }
}

static void before_call(uint64_t id, unsigned cpu, int64_t number, uint64_t start, uint64_t bytes,
                        uint64_t protection, uint64_t flags, uint64_t file, uint64_t offset,
                        uint64_t seventh, uint64_t eighth)
{
    bool maps_code = number == GUEST_MMAP && protection & PROT_WRITE && protection & PROT_EXEC &&
                     flags & MAP_ANONYMOUS;
    bytes_being_mapped = maps_code ? bytes : 0;
    if (number == GUEST_MUNMAP)
        forget(start, bytes);
    pass_on(number);
}

static void after_call(uint64_t id, unsigned cpu, int64_t number, int64_t result)
{
    if (!bytes_being_mapped || result < 0)
        return;
    uint8_t *records = calloc(bytes_being_mapped / 4, record_size);
    if (!records || zone_count == MAX_ZONES)
        abort();
    zones[zone_count].start = result;
    zones[zone_count].bytes = bytes_being_mapped;
    zones[zone_count++].records = records;
}

void zones_watch(uint64_t id, size_t record_bytes, void (*on_call)(int64_t number))
{
    record_size = record_bytes;
    pass_on = on_call;
    qemu_plugin_register_vcpu_syscall_cb(id, before_call);
    qemu_plugin_register_vcpu_syscall_ret_cb(id, after_call);
}

void *zones_record(uint64_t address)
{
    for (size_t i = 0; i < zone_count; i++)
        if (address - zones[i].start < zones[i].bytes)
            return zones[i].records + (address - zones[i].start) / 4 * record_size;
    return NULL;
}

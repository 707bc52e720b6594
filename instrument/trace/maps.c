#include "instrument/trace/maps.h"

#include "instrument/trace/origins.h"

#include <fcntl.h>

#define MAX_MAPPINGS 16384

/* A main thread that has ended has no mappings. */
#define OWN_MAPS "/proc/thread-self/maps"

typedef struct line {
    uintptr_t start, end;
    const char *permissions;
    uint64_t offset, inode;
    const char *path;
} line;

static gflops_mapping mappings[MAX_MAPPINGS];
static size_t count;

static const char *next_field(const char *text)
{
    while (*text && *text != ' ')
        text++;
    while (*text == ' ')
        text++;
    return text;
}

/* False for a line that is not of the kernel's form. */
static bool parse(const char *text, line *parsed)
{
    parsed->start = gflops_parse_number(&text, 16);
    text += *text == '-';
    parsed->end = gflops_parse_number(&text, 16);
    parsed->permissions = next_field(text);
    text = next_field(parsed->permissions);
    if (text - parsed->permissions != sizeof "rwxp")
        return false;
    parsed->offset = gflops_parse_number(&text, 16);
    text = next_field(next_field(text));
    parsed->inode = gflops_parse_number(&text, 10);
    parsed->path = next_field(text);
    return true;
}

/* Stops when visit returns false. A path has no limit, and is cut where the buffer ends. */
static bool each_line(const char *path, bool (*visit)(const line *, void *), void *data)
{
    static char buffer[4 * GFLOPS_PAGE];
    long fd = GFLOPS_SYSCALL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;

    bool go_on = true, was_cut = false;
    for (size_t held = 0; go_on;) {
        long got = GFLOPS_SYSCALL(read, fd, buffer + held, sizeof buffer - held);
        if (got <= 0)
            break;
        char *start = buffer, *end = buffer + held + got;
        for (char *at = start; at < end && go_on; at++) {
            bool is_cut = *at != '\n';
            if (is_cut && at + 1 - start < (long)sizeof buffer)
                continue;
            *at = '\0';
            line parsed;
            go_on = was_cut || !parse(start, &parsed) || visit(&parsed, data);
            was_cut = is_cut;
            start = at + 1;
        }
        held = (size_t)(end - start);
        memmove(buffer, start, held);
    }
    GFLOPS_SYSCALL(close, fd);
    return true;
}

/* A file's first page is the last line so far that has offset 0. */
static bool keep_code(const line *found, void *first_page)
{
    line *head = first_page;
    if (found->permissions[0] != 'r')
        return true;
    if (found->offset == 0 && found->permissions[3] == 'p' &&
        (found->inode != 0 || found->permissions[2] == 'x'))
        *head = *found;
    if (found->permissions[2] != 'x')
        return true;
    mappings[count++] = (gflops_mapping){
        .start = found->start,
        .end = found->end,
        .fluid = found->permissions[1] == 'w' || found->permissions[3] == 's',
        .from_file = found->inode != 0 || found->path[0] == '[',
        .module = gflops_origin_get(found->path, found->inode, found->start - found->offset,
                                    head->inode == found->inode ? head->start : 0),
    };
    return count < MAX_MAPPINGS;
}

bool gflops_maps_refresh(void)
{
    return gflops_maps_read(OWN_MAPS);
}

bool gflops_maps_read(const char *path)
{
    size_t before = count;
    count = 0;
    if (each_line(path, keep_code, &(line){0}))
        return true;
    count = before;
    return false;
}

static size_t first_ending_after(uintptr_t address)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (mappings[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool gflops_maps_recall(uintptr_t address, gflops_mapping *mapping)
{
    size_t index = first_ending_after(address);
    if (index == count || mappings[index].start > address)
        return false;
    *mapping = mappings[index];
    return true;
}

bool gflops_maps_find(uintptr_t address, gflops_mapping *mapping)
{
    if (gflops_maps_recall(address, mapping))
        return true;
    if (gflops_maps_refresh() && count < MAX_MAPPINGS)
        return gflops_maps_recall(address, mapping);

    /* After a chroot, or with no descriptor left, whatever can be read is taken for code that may
     * change at any time. */
    char byte;
    uintptr_t page = gflops_page_down(address);
    *mapping = (gflops_mapping){.start = page, .end = page + GFLOPS_PAGE, .fluid = true};
    return gflops_kernel_read(&byte, address, 1);
}

bool gflops_maps_overlap(uintptr_t start, uintptr_t end)
{
    size_t index = first_ending_after(start);
    return index < count && mappings[index].start < end;
}

void gflops_maps_forget(uintptr_t start, uintptr_t end)
{
    size_t first = first_ending_after(start), last = first;
    while (last < count && mappings[last].start < end)
        last++;
    memmove(mappings + first, mappings + last, (count - last) * sizeof *mappings);
    count -= last - first;
}

typedef struct pair {
    uintptr_t low, high;
    bool together;
} pair;

static bool look_for_pair(const line *found, void *data)
{
    pair *wanted = data;
    wanted->together = found->start <= wanted->low && wanted->high <= found->end;
    return found->end <= wanted->low;
}

bool gflops_maps_together(uintptr_t low, uintptr_t high)
{
    pair wanted = {low, high, true};
    each_line(OWN_MAPS, look_for_pair, &wanted);
    return wanted.together;
}

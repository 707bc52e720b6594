#include "instrument/tracer/linux/maps_file.h"

#include <fcntl.h>
#include <linux/ioctl.h>

static const char *next_field(const char *text)
{
    while (*text && *text != ' ')
        text++;
    while (*text == ' ')
        text++;
    return text;
}

/* False for a line that is not of the kernel's form. */
static bool parse(const char *text, gflops_maps_line *parsed)
{
    parsed->start = gflops_parse_number(&text, 16);
    text += *text == '-';
    parsed->end = gflops_parse_number(&text, 16);
    parsed->permissions = next_field(text);
    text = next_field(parsed->permissions);
    if (text - parsed->permissions != sizeof "rwxp")
        return false;
    parsed->offset = gflops_parse_number(&text, 16);
    text = next_field(text);
    uint64_t major = gflops_parse_number(&text, 16);
    text += *text == ':';
    parsed->device = gflops_device_of(major, gflops_parse_number(&text, 16));
    text = next_field(text);
    parsed->inode = gflops_parse_number(&text, 10);
    parsed->path = next_field(text);
    return true;
}

static bool read_lines(const char *path, gflops_maps_visitor *visit, void *data, bool *has_lines)
{
    static char buffer[4 * GFLOPS_MIN_PAGE];
    long fd = GFLOPS_SYSCALL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;

    bool go_on = true, was_cut = false;
    for (size_t held = 0; go_on;) {
        long got = GFLOPS_SYSCALL(read, fd, buffer + held, sizeof buffer - held);
        if (got <= 0)
            break;
        *has_lines = true;
        char *start = buffer, *end = buffer + held + got;
        for (char *at = start; at < end && go_on; at++) {
            bool is_cut = *at != '\n';
            if (is_cut && at + 1 - start < (long)sizeof buffer)
                continue;
            *at = '\0';
            gflops_maps_line parsed;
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

/* The process's file comes first, since qemu-user emulates only that one. */
bool gflops_maps_each_line(const char *path, gflops_maps_visitor *visit, void *data)
{
    bool has_lines = false;
    if (gflops_text_begins(path, GFLOPS_OWN_MAPS))
        read_lines("/proc/self/maps", visit, data, &has_lines);
    return has_lines || read_lines(path, visit, data, &has_lines);
}

long gflops_maps_ask(long fd, uintptr_t address, uint64_t wanted, gflops_maps_query *query)
{
    *query = (gflops_maps_query){.size = sizeof *query, .wanted = wanted, .address = address};
    return GFLOPS_SYSCALL(ioctl, fd, _IOWR('f', 17, gflops_maps_query), query);
}

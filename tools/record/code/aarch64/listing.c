/* The text of instructions comes from binutils' objdump, which whoever compiles has. Of the
 * libraries, capstone 4 knows neither SVE nor BF16, and libopcodes has no stable interface. */
#include "tools/record/code/usage.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A line is "  4005d0:\tfadd\td0, d1, d2", and may end in a comment. */
static void read_lines(FILE *output, const gflops_move *moves, size_t count,
                       gflops_move_text *texts)
{
    for (char line[256], *text; fgets(line, sizeof line, output);) {
        size_t move = gflops_move_at(moves, count, strtoull(line, &text, 16));
        char name[32], operands[sizeof texts->text - sizeof name] = "";
        if (move >= count || sscanf(text, ":\t%31s %90[^\t\n]", name, operands) < 1)
            continue;
        size_t length = (size_t)((strstr(operands, "//") ?: strchr(operands, '\0')) - operands);
        while (length > 0 && operands[length - 1] == ' ')
            length--;
        operands[length] = '\0';
        snprintf(texts[move].text, sizeof texts->text, "%s%s%s", name, length ? " " : "", operands);
    }
}

/* The first name is that of a cross build's, for a program under an emulator. */
static FILE *start_objdump(int fd, uint64_t address)
{
    char command[256];
    snprintf(command, sizeof command,
             "exec 2>/dev/null; for name in aarch64-linux-gnu-objdump objdump; do $name -Dz -b "
             "binary -m aarch64 --no-show-raw-insn --adjust-vma=%#" PRIx64
             " /proc/self/fd/%d && break; done",
             address, fd);
    return popen(command, "re"); /* NOLINT(cert-env33-c): it holds only our own numbers. */
}

void gflops_decode_texts(const gflops_binary *binary, const gflops_move *moves, size_t count,
                         gflops_move_text *texts)
{
    gflops_address_range range = {moves->address, moves[count - 1].address + sizeof(uint32_t)};
    const uint8_t *code = gflops_binary_bytes(binary, range);
    if (!code)
        return;
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, code + (moves[i].address - range.start), sizeof word);
        snprintf(texts[i].text, sizeof texts->text, ".inst 0x%08" PRIx32, word);
    }
    int fd = memfd_create("code", 0);
    if (fd < 0)
        return;
    ssize_t size = (ssize_t)(range.end - range.start);
    FILE *output = write(fd, code, size) == size ? start_objdump(fd, range.start) : NULL;
    if (output) {
        read_lines(output, moves, count, texts);
        pclose(output);
    }
    close(fd);
}

/* The report in the callgrind format, for KCachegrind and callgrind_annotate.
 *
 * A call has a cost for every event, and readers sum calls into inclusive costs. Calls are
 * therefore written only where all the events are known by call path. */
#include "lib/base/hash_map.h"
#include "lib/base/message.h"
#include "lib/base/text.h"
#include "lib/derive/call_tree.h"
#include "lib/model/format/number.h"
#include "lib/text/summary.h"
#include "tools/formats/sections/report.h"

#include <errno.h>
#include <stdlib.h>

#define UNKNOWN_FILE "???"

typedef struct callgrind_writer {
    FILE *file;
    bool flop, bytes, time, integers; /* the events that there are */
    gflops_lookup names;
    int status;
} callgrind_writer;

/* A reader keeps one set of numbers for each kind of name. */
typedef enum name_kind {
    NAME_OF_OBJECT,
    NAME_OF_FILE,
    NAME_OF_FUNCTION
} name_kind;

static void write_text(callgrind_writer *writer, const char *text)
{
    char *printable = gflops_text_printable(*text ? text : "(empty name)");
    if (printable) {
        /* Readers skip the spaces before a name. */
        bool indented = *printable == ' ';
        fprintf(writer->file, "%s%s\n", indented ? "\\x20" : "", printable + indented);
    } else {
        writer->status = -ENOMEM;
    }
    free(printable);
}

/* Every name has a number, so that none is read as one. owner sets functions of one name apart. */
static void write_name(callgrind_writer *writer, const char *key, name_kind kind, const void *owner,
                       const char *name)
{
    size_t next = writer->names.count + 1;
    size_t number =
        gflops_lookup_add(&writer->names, gflops_key_of(kind, (uintptr_t)owner, name, NULL), next);
    if (number == GFLOPS_NOT_FOUND)
        writer->status = -ENOMEM;
    fprintf(writer->file, "%s=(%zu)%c", key, number, number == next ? ' ' : '\n');
    if (number == next)
        write_text(writer, name);
}

static const char *file_of(const gflops_function *function)
{
    return function && function->file ? function->file : UNKNOWN_FILE;
}

static void write_place(callgrind_writer *writer, bool called, const gflops_function *function,
                        const char *name)
{
    write_name(writer, called ? "cob" : "ob", NAME_OF_OBJECT, NULL,
               function ? function->module : UNKNOWN_FILE);
    write_name(writer, called ? "cfi" : "fl", NAME_OF_FILE, NULL, file_of(function));
    write_name(writer, called ? "cfn" : "fn", NAME_OF_FUNCTION, function, name);
}

static void write_amounts(const callgrind_writer *writer, gflops_amounts amounts)
{
    FILE *file = writer->file;
    if (writer->flop)
        fprintf(file, " %s", gflops_number_whole(amounts.flop).text);
    if (writer->time)
        fprintf(file, " %s %s", gflops_number_whole(amounts.samples).text,
                gflops_number_whole(gflops_amounts_measure(amounts, GFLOPS_MEASURE_TIME)).text);
    if (writer->bytes)
        fprintf(file, " %s", gflops_number_whole(amounts.bytes).text);
    if (writer->integers)
        fprintf(file, " %s", gflops_number_whole(amounts.integer_ops).text);
    putc('\n', file);
}

static void write_cost(const callgrind_writer *writer, unsigned line, gflops_amounts amounts)
{
    fprintf(writer->file, "%u", line);
    write_amounts(writer, amounts);
}

static void write_function(callgrind_writer *writer, const gflops_function *function)
{
    gflops_cost cost = gflops_function_cost(function);
    gflops_amounts rest = gflops_amounts_of(&cost);
    for (size_t i = 0; i < function->line_count; i++)
        gflops_amounts_subtract(&rest, gflops_amounts_of(&function->lines[i].cost));

    putc('\n', writer->file);
    write_place(writer, false, function, function->entry.name);
    if (rest.flop + rest.integer_ops > 0 || rest.bytes > 0 || rest.samples > 0)
        write_cost(writer, 0, rest);
    for (size_t i = 0; i < function->line_count; i++) {
        const gflops_line *line = &function->lines[i];
        write_name(writer, "fi", NAME_OF_FILE, NULL, line->file);
        write_cost(writer, line->number, gflops_amounts_of(&line->cost));
    }
    if (function->line_count > 0)
        write_name(writer, "fe", NAME_OF_FILE, NULL, file_of(function));
}

/* Readers add up the calls between two functions. A call of a function by itself is left out, since
 * its cost is in the outer call's already. */
static void write_calls(callgrind_writer *writer, const gflops_call_tree *tree)
{
    for (size_t i = 0; i < tree->count && !ferror(writer->file); i++) {
        const gflops_call *call = &tree->calls[i];
        const gflops_call *caller =
            call->parent == GFLOPS_NO_PARENT ? NULL : &tree->calls[call->parent];
        if (!caller || caller->function == call->function)
            continue;
        putc('\n', writer->file);
        write_place(writer, false, caller->function, caller->name);
        write_place(writer, true, call->function, call->name);
        fprintf(writer->file, "calls=1 %u\n", call->function->line);
        write_cost(writer, 0, call->all);
    }
}

static void write_header(callgrind_writer *writer, const gflops_view *view, bool has_calls)
{
    const gflops_profile *profile = view->profile;
    FILE *file = writer->file;
    fputs("# callgrind format\nversion: 1\ncreator: gflops " GFLOPS_VERSION_TEXT "\ncmd: ", file);
    write_text(writer, profile->whole.command ?: profile->program ?: UNKNOWN_FILE);
    for (size_t i = 0; i < view->note_count; i++) {
        fprintf(file, "desc: %s: ", view->notes[i].warning ? "Warning" : "Note");
        write_text(writer, view->notes[i].text);
    }
    if (has_calls)
        fputs("desc: Note: Calls were not counted; each call path stands as one.\n", file);
    fprintf(file, "positions: line\nevents:%s%s%s%s\nsummary:", writer->flop ? " Flop" : "",
            writer->time ? " Samples Microseconds" : "", writer->bytes ? " Bytes" : "",
            writer->integers ? " IntegerOps" : "");

    gflops_amounts sum = {0};
    for (size_t i = 0; i < profile->whole.function_count; i++) {
        gflops_cost cost = gflops_function_cost(&profile->whole.functions[i]);
        gflops_amounts_add(&sum, gflops_amounts_of(&cost));
    }
    write_amounts(writer, sum);
}

int gflops_report_callgrind(const gflops_report *report, FILE *file)
{
    const gflops_view *view = report->view;
    const gflops_whole *whole = &view->profile->whole;
    const gflops_tally *traced = &view->profile->total.sources[GFLOPS_SOURCE_TRACE];
    callgrind_writer writer = {
        .file = file,
        .flop = traced->known,
        .integers = gflops_summary_shows_integers(view),
        .bytes = traced->bytes > 0,
        .time = view->samples > 0 || !traced->known,
    };
    gflops_report_warn(view);

    gflops_call_tree tree;
    writer.status = gflops_call_tree_build(&tree, whole,
                                           writer.flop ? GFLOPS_MEASURE_FLOP : GFLOPS_MEASURE_TIME);
    if (!tree.has_paths && writer.flop)
        gflops_message_warn("the profile has no flop by call path (gflops run --call-paths counts "
                            "it), so calls are left out");
    write_header(&writer, view, tree.has_paths);
    for (size_t i = 0; i < view->function_count && !ferror(file); i++)
        write_function(&writer, view->functions[i]->function);
    if (tree.has_paths)
        write_calls(&writer, &tree);
    gflops_call_tree_free(&tree);
    gflops_lookup_free(&writer.names);
    return writer.status;
}

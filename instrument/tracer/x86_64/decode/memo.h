/* Decoding is most of the cost of translating, so its results are kept.
 *
 * A few thousand beginnings make up nearly all integer code: the bytes before the displacement and
 * the immediate, which decide all but the target. No such beginning is the start of another. Other
 * instructions are kept by their address, since the search for loops and each burst meet them
 * again. */
#ifndef GFLOPS_TRACER_X86_64_DECODE_MEMO_H
#define GFLOPS_TRACER_X86_64_DECODE_MEMO_H

#include "instrument/tracer/x86_64/decode/decode.h"

/* For a step that has its pc, and 16 bytes. Recalling fills in the rest, but for the target. */
bool gflops_memo_recall(gflops_step *step, bool counts_bytes);
void gflops_memo_keep(const gflops_step *step, const ZydisDecodedInstruction *in,
                      bool counts_bytes);

#endif

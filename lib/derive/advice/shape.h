/* What the counts of a decoded loop say of its source, and so of the changes that it allows. */
#ifndef GFLOPS_DERIVE_ADVICE_SHAPE_H
#define GFLOPS_DERIVE_ADVICE_SHAPE_H

#include "lib/derive/explain/loops.h"

/* What happens in a smaller share of the iterations does not shape a loop. */
#define GFLOPS_RARE 0.02

bool gflops_loop_has_x87(const gflops_loop_explanation *loop);

/* An innermost loop with one exit, in which nothing but a sum goes from one iteration to the next.
 */
bool gflops_loop_is_plain(const gflops_loop_explanation *loop);

bool gflops_loop_has_calls(const gflops_loop_explanation *loop);

bool gflops_loop_has_vector_accesses(const gflops_loop_explanation *loop);

/* The pairs of accesses that a compiler may have to test for overlap. */
double gflops_loop_overlap_tests(const gflops_loop_explanation *loop);

/* As in a search for the place of a maximum, which compilers do not vectorize. */
bool gflops_loop_reduces_by_comparing(const gflops_loop_explanation *loop);

/* Whether what it carries may be a minimum or a maximum. gcc vectorizes that if it is told to and
 * the loop has no branch, and clang does not. */
bool gflops_loop_may_seek_extreme(const gflops_loop_explanation *loop);

/* Three loops around nothing but multiply-adds, perhaps scaled, each with an operand or two of its
 * own. */
bool gflops_loop_is_matrix_product(const gflops_loop_explanation *loop);

/* As in c[i][j] += a[i][k] * b[k][j], where the compiler must store c[i][j] every time. */
bool gflops_loop_stores_its_sum(const gflops_loop_explanation *loop);

/* Also where gcc has put the products of a sum into vectors, and still adds them one by one. */
bool gflops_loop_is_scalar(const gflops_loop_explanation *loop);

/* Whether it would walk adjacent elements if it changed places with the loop around it. */
bool gflops_loop_walks_columns(const gflops_loop_explanation *loop);

/* Whether cache lines are fetched for a small part of them. */
bool gflops_mix_wastes_lines(const gflops_mix *mix);

#endif

/* Keeps stale code from running: the pages of the host that fragments were made from, in units of
 * GFLOPS_MIN_PAGE. Needs the tracer's mutex.
 *
 * Fragments of writable or shared memory check their own source as they run. Other memory changes
 * only by system calls, which are seen while tracing is on. For the time between two spans, each
 * page keeps a copy of the bytes that were used. */
#ifndef GFLOPS_TRACER_CORE_PAGES_H
#define GFLOPS_TRACER_CORE_PAGES_H

#include "instrument/tracer/core/code.h"

/* False when out of memory. */
bool gflops_pages_add(gflops_fragment *fragment, const gflops_mapping *source);

/* Whether anything is known of code in this range. */
bool gflops_pages_concern(uintptr_t start, uintptr_t end);

/* Drops the fragments that were made from it. */
void gflops_pages_drop(uintptr_t start, uintptr_t end);

/* Drops those from this file that do not check their source. The first needs no mutex. */
bool gflops_pages_may_be_from(uint64_t inode);
void gflops_pages_drop_file(uint64_t inode);

/* Whether the kernel confirms that each page is still code of the same file, and has not become
 * writable, there or through another mapping. That is far quicker than reading all mappings. */
bool gflops_pages_are_mapped_as_before(void);

/* Drops what has changed while tracing was off. Unless thorough, it trusts that read-only mappings
 * of files have kept their protection, once other_pages is accounted for as in gflops_maps_update.
 */
void gflops_pages_revalidate(pid_t tid, bool thorough, uint64_t other_pages);

/* For when every fragment has been dropped. */
void gflops_pages_clear(void);

#endif

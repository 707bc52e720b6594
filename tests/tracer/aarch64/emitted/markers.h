/* Instructions that do nothing, by which a program speaks to the plugins of qemu in this folder.
 * Each moves a number into the zero register, and the tracer copies it like any other. */
#ifndef GFLOPS_TESTS_TRACER_AARCH64_EMITTED_MARKERS_H
#define GFLOPS_TESTS_TRACER_AARCH64_EMITTED_MARKERS_H

/* Around the code that is to be counted or interrupted. */
#define MARKER_BEGIN 0xd28bd21f
#define MARKER_END 0xd28bd23f
/* Orders one SIGUSR1, and takes the order back. */
#define MARKER_INTERRUPT 0xd28bd25f
#define MARKER_CANCEL 0xd28bd27f

#define MARK(marker) __asm__ volatile(".inst %c0" ::"n"((unsigned long)(marker)) : "memory")

#endif

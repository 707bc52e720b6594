/* The CPU family's general registers, as DWARF and perf_event_open number them. */
#ifndef GFLOPS_TOOLS_RECORD_SAMPLER_REGISTERS_H
#define GFLOPS_TOOLS_RECORD_SAMPLER_REGISTERS_H

/* GFLOPS_PERF_REGISTERS is the mask to ask for. GFLOPS_PERF_ORDER has the DWARF number of each
 * register that it gives, where GFLOPS_DWARF_REGISTERS stands for the pc.
 * GFLOPS_DWARF_LINK is the register in which a call leaves its return address, or 0.
 * GFLOPS_SIGNAL_FRAME_REGISTERS is where a signal's frame has the registers and then the pc, or 0
 * if the code that returns from a handler has an unwind entry. */
#if defined(__x86_64__)
#define GFLOPS_DWARF_REGISTERS 16
#define GFLOPS_DWARF_SP 7
#define GFLOPS_DWARF_FP 6
#define GFLOPS_DWARF_LINK 0
#define GFLOPS_SIGNAL_FRAME_REGISTERS 0
#define GFLOPS_RETURN_ADDRESS_MASK UINT64_MAX
#define GFLOPS_PERF_REGISTERS 0xff01ffULL
#define GFLOPS_PERF_ORDER 0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15
#elif defined(__aarch64__)
#define GFLOPS_DWARF_REGISTERS 32
#define GFLOPS_DWARF_SP 31
#define GFLOPS_DWARF_FP 29
#define GFLOPS_DWARF_LINK 30
#define GFLOPS_SIGNAL_FRAME_REGISTERS (sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs))
#define GFLOPS_RETURN_ADDRESS_MASK (UINT64_MAX >> 16) /* without a signature */
#define GFLOPS_PERF_REGISTERS 0x1ffffffffULL
#define GFLOPS_PERF_ORDER                                                                         \
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, \
        26, 27, 28, 29, 30, 31, 32
#else
/* The kernel refuses an empty mask, so nothing is sampled. */
#define GFLOPS_DWARF_REGISTERS 1
#define GFLOPS_DWARF_SP 0
#define GFLOPS_DWARF_FP 0
#define GFLOPS_DWARF_LINK 0
#define GFLOPS_SIGNAL_FRAME_REGISTERS 0
#define GFLOPS_RETURN_ADDRESS_MASK UINT64_MAX
#define GFLOPS_PERF_REGISTERS 0
#define GFLOPS_PERF_ORDER 0
#endif

#endif

/* How an instruction passes control on. */
#ifndef GFLOPS_TRACER_BLOCK_FORM_H
#define GFLOPS_TRACER_BLOCK_FORM_H

typedef enum gflops_form {
    GFLOPS_FORM_PLAIN,
    GFLOPS_FORM_BRANCH,       /* conditional */
    GFLOPS_FORM_SHORT_BRANCH, /* x86's loop and jrcxz, which have no long form */
    GFLOPS_FORM_CALL,
    GFLOPS_FORM_INDIRECT_CALL,
    /* None of these goes on to the next instruction. */
    GFLOPS_FORM_JUMP,
    GFLOPS_FORM_INDIRECT_JUMP,
    GFLOPS_FORM_RETURN,
    GFLOPS_FORM_TRANSACTION,
    GFLOPS_FORM_SYSCALL,
    GFLOPS_FORM_FOREIGN, /* can only run natively */
} gflops_form;

#endif

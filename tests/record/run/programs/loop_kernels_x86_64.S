/* Loops whose instructions are known, for test_run_loops.py. Each is
 *
 *     void loop(void *data, long iterations)
 */
.macro BEGIN name
    .text
    .globl \name
    .type \name, @function
\name:
    .cfi_startproc
    xorpd %xmm0, %xmm0
    xorpd %xmm1, %xmm1
    addsd %xmm1, %xmm0 /* so that the block which enters the loop is counted */
    xor %eax, %eax
1:
.endm

.macro END name
    inc %rax
    cmp %rsi, %rax
    jne 1b
    ret
    .cfi_endproc
    .size \name, . - \name
.endm

BEGIN sums
    addsd (%rdi, %rax, 8), %xmm0
END sums

BEGIN recurs
    mulsd %xmm1, %xmm0
    addsd (%rdi, %rax, 8), %xmm0
END recurs

/* Kahan's summation: the sum is in xmm0, and its correction in xmm1. */
BEGIN compensates
    movsd (%rdi, %rax, 8), %xmm2
    subsd %xmm1, %xmm2
    movapd %xmm0, %xmm3
    addsd %xmm2, %xmm0
    movapd %xmm0, %xmm1
    subsd %xmm3, %xmm1
    subsd %xmm2, %xmm1
END compensates

/* Each element is added to the result before the last. */
BEGIN alternates
    movapd %xmm0, %xmm2
    addsd (%rdi, %rax, 8), %xmm2
    movapd %xmm1, %xmm0
    movapd %xmm2, %xmm1
END alternates

/* The result before is subtracted from each element. */
BEGIN subtracts_itself
    movsd (%rdi, %rax, 8), %xmm2
    subsd %xmm0, %xmm2
    movapd %xmm2, %xmm0
END subtracts_itself

BEGIN clamps_sum
    addsd (%rdi, %rax, 8), %xmm0
    maxsd %xmm1, %xmm0
END clamps_sum

/* A series whose sign, in xmm1, changes with each term. */
BEGIN flips_sign
    addsd %xmm1, %xmm0
    xorpd %xmm2, %xmm1
END flips_sign

BEGIN iterates_call
    call 3f
    addsd (%rdi, %rax, 8), %xmm0
END iterates_call
3:  ret

/* The data are indices. */
BEGIN gathers
    mov (%rdi, %rax, 8), %rcx
    addsd (%rdi, %rcx, 8), %xmm0
END gathers

BEGIN wraps
    mov %eax, %ecx
    and $127, %ecx
    addsd (%rdi, %rcx, 8), %xmm0
END wraps

BEGIN chases
    mov (%rdi), %rdi
END chases

BEGIN walks_column
    addsd (%rdi), %xmm0
    add $4096, %rdi
END walks_column

/* Rows of 1,000 elements, unrolled. Each load comes back to its place in a page every 8 steps. */
BEGIN walks_odd_rows
    .irp row, 0, 1, 2, 3, 4, 5, 6, 7
    addsd 8000 * \row(%rdi), %xmm0
    .endr
    add $64000, %rdi
END walks_odd_rows

/* Two elements in each iteration, by an address that is kept in a vector register. */
BEGIN spills_address
    movq %rdi, %xmm2
    movq %xmm2, %rcx
    addsd (%rcx), %xmm0
    movq %xmm2, %rdi
    addsd 8(%rdi), %xmm0
    add $16, %rdi
END spills_address

/* Divides by the first element, and by each. */
BEGIN divides
    divsd (%rdi), %xmm0
    divsd (%rdi, %rax, 8), %xmm1
END divides

/* Three fields of each record, and an index that a branch never replaces by the next. */
BEGIN picks_fields
    lea (%rax, %rax, 2), %rcx
    addsd (%rdi, %rcx, 8), %xmm0
    addsd 8(%rdi, %rcx, 8), %xmm0
    addsd 16(%rdi, %rcx, 8), %xmm0
    mov %rax, %rdx
    ucomisd %xmm1, %xmm0
    jae 2f
    lea 1(%rax), %rdx
2:
    addsd (%rdi, %rdx, 8), %xmm0
END picks_fields

/* The data are bytes. The block that a branch skips has no floating-point work, and no access. */
.macro BRANCHES name
    BEGIN \name
    addsd %xmm1, %xmm0
    cmpb $0, (%rdi, %rax)
    je 2f
    imul %rcx, %rcx
    imul %rcx, %rcx
2:
    END \name
.endm

BRANCHES branches_at_random
BRANCHES branches_in_turn

/* With a third argument, the array that it stores to. */
.macro DOUBLES name
    BEGIN \name
    movsd (%rdi, %rax, 8), %xmm2
    addsd %xmm2, %xmm2
    movsd %xmm2, (%rdx, %rax, 8)
    END \name
.endm

DOUBLES stores_ahead
DOUBLES stores_in_place
DOUBLES stores_behind

BEGIN generates
    imul %rcx, %rcx
    addsd %xmm1, %xmm0
END generates

/* Each inner loop has 4 iterations, 4 KiB apart. Only the first load moves with the outer loop. */
BEGIN sums_columns
    lea (%rdi, %rax, 8), %rdx
    xor %ecx, %ecx
2:
    addsd (%rdx, %rcx), %xmm0
    addsd (%rdi, %rcx), %xmm1
    add $4096, %rcx
    cmp $4 * 4096, %rcx
    jne 2b
END sums_columns

/* The inner loop has 5 iterations. */
BEGIN nests
    addsd %xmm1, %xmm0
    mov $5, %ecx
2:
    mulsd (%rdi, %rcx, 8), %xmm1
    dec %rcx
    jnz 2b
END nests

    .section .note.GNU-stack, "", @progbits

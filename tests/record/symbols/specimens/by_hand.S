/* Kernels as people write them: with no unwind entry, and perhaps no size. The static ones lose
 * their symbols when the library is stripped. */
#ifdef __aarch64__
#define ON_DOUBLES(operation) f##operation d0, d0, d1
#define ROOT fsqrt d0, d0
#define IF_ZERO(label) cbz w0, label
#define COUNT_DOWN(label) subs w0, w0, 1; b.ne label
#define js b.mi
#define jp b.vs
#define jmp b
#define CALL(function) bl function
#define ZEROS .fill 2, 4, 0
#else
#define ON_DOUBLES(operation) operation##sd %xmm1, %xmm0
#define ROOT sqrtsd %xmm0, %xmm0
#define IF_ZERO(label) test %edi, %edi; jz label
#define COUNT_DOWN(label) dec %edi; jnz label
#define CALL(function) call function@PLT
#define ZEROS .fill 5, 1, 0
#endif

    .text
    .globl sized, unsized
    .type sized, @function
sized:
    ON_DOUBLES(add)
    ret
    .size sized, . - sized

    .p2align 4
after_sized:
    IF_ZERO(rare_case)
again:
    ON_DOUBLES(mul)
    COUNT_DOWN(again)
    ret
rare_case:
    ON_DOUBLES(mul)
    ret

    .p2align 4
    .type unsized, @function
unsized:
    ON_DOUBLES(sub)
    js 1f
    ret
1:  ON_DOUBLES(sub)
    ON_DOUBLES(sub)
    ret

    ZEROS
after_unsized:
    ON_DOUBLES(div)
    ret

    .p2align 4
checked:
    js 2f
    jp 3f
1:  ROOT
    js 2f
    ret
2:  CALL(abort)
3:  jmp 1b

    .section .note.GNU-stack, "", @progbits

/* Spans that meet what only aarch64 has: no register for the tracer, SVE's registers that every
 * system call clears, vector lengths, BTI, SME and tagged pointers. */
#include "family.h"
#include "tests/tracer/spans/expect.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define SME (1UL << 23) /* in AT_HWCAP2 */

typedef struct held {
    uint64_t general[31], flags;
    uint8_t vectors[GFLOPS_SVE_BYTES(GFLOPS_MAX_VECTOR_BYTES)];
} held;

typedef void holder(const held *from, held *to, bool has_sve);
extern holder hold_while_spinning, hold_during_syscall, hold_going_native;
extern char holders_start[], holders_end[];

static held given, found;
static atomic_int is_over;
static sem_t ready;

static unsigned vector_bytes(void)
{
    int answer = prctl(PR_SVE_GET_VL);
    return answer < 0 ? 0 : answer & PR_SVE_VL_LEN_MASK;
}

static void draw_registers(void)
{
    static uint64_t seed;
    for (size_t i = 0; i < sizeof given; i++)
        ((uint8_t *)&given)[i] = (uint8_t)random_next(&seed);
    given.flags &= 0xf0000000;
    given.general[0] = (uintptr_t)&is_over;
    found = (held){0};
    if (getauxval(AT_HWCAP2) & HWCAP2_BTI)
        assert_int_equal(mprotect(holders_start, (size_t)(holders_end - holders_start),
                                  PROT_READ | PROT_EXEC | PROT_BTI),
                         0);
}

/* All but x0 and x1. FFR comes last, and has its first three bits set. */
static void expect_registers_kept(unsigned sve_bytes)
{
    size_t size = sve_bytes ? GFLOPS_SVE_BYTES(sve_bytes) - sve_bytes / 8 : 32 * 16;
    assert_memory_equal(found.general + 2, given.general + 2, 29 * sizeof(uint64_t));
    assert_int_equal(found.flags, given.flags);
    assert_memory_equal(found.vectors, given.vectors, size);
    assert_int_equal(found.vectors[size], sve_bytes ? 7 : 0);
}

TEST(every_register_goes_native_with_the_thread)
{
    bool has_sve = vector_bytes();
    draw_registers();
    EXPECT_ADDS(COUNT_OPS_AUTO(add(1); hold_going_native(&given, &found, has_sve)), 1,
                GFLOPS_INCOMPLETE_UNFOLLOWED);
    expect_registers_kept(vector_bytes());
}

static void *spin(void *unused)
{
    bool has_sve = vector_bytes();
    sem_post(&ready);
    hold_while_spinning(&given, &found, has_sve);
    return unused;
}

static void ignore(int number)
{
    (void)number;
}

static pthread_t start(void *(*run)(void *))
{
    pthread_t thread;
    is_over = false;
    sem_init(&ready, 0, 0);
    assert_int_equal(pthread_create(&thread, NULL, run, NULL), 0);
    sem_wait(&ready);
    return thread;
}

/* The second signal often finds the thread in the tracer, and is put off. */
TEST(a_running_thread_keeps_them_through_spans_and_signals)
{
    draw_registers();
    signal(SIGUSR1, ignore);
    signal(SIGUSR2, ignore);
    pthread_t thread = start(spin);
    for (int i = 0; i < 20; i++)
        COUNT_OPS_AUTO(for (int j = 0; j < 20; j++) {
            pthread_kill(thread, j % 2 ? SIGUSR1 : SIGUSR2);
            usleep(1);
        });
    is_over = true;
    pthread_join(thread, NULL);
    expect_registers_kept(vector_bytes());
}

static void hold_in_handler(int number)
{
    (void)number;
    hold_while_spinning(&given, &found, vector_bytes());
}

/* There, each visit to the tracer blocks signals and unblocks them again. */
TEST(so_does_a_handler_on_its_own_stack)
{
    static char stack[1 << 18];
    stack_t old;
    draw_registers();
    is_over = true;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, &old);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = hold_in_handler, .sa_flags = SA_ONSTACK},
              NULL);
    /* Changing the code's protection makes the tracer translate it again. */
    EXPECT_ADDS(COUNT_OPS_AUTO(draw_registers(); raise(SIGUSR1)), 0, 0);
    sigaltstack(&old, NULL);
    expect_registers_kept(vector_bytes());
}

static void *sleep_in_read(void *unused)
{
    sem_post(&ready);
    hold_during_syscall(&given, &found, false);
    return unused;
}

TEST(so_does_a_thread_that_wakes_after_the_span)
{
    int wake[2];
    char byte;
    pthread_t thread;
    draw_registers();
    assert_int_equal(pipe(wake), 0);
    given.general[0] = (uint64_t)wake[0];
    given.general[1] = (uintptr_t)&byte;
    given.general[2] = 1;
    given.general[8] = SYS_read;
    COUNT_OPS_AUTO(thread = start(sleep_in_read); usleep(50000));
    assert_int_equal(write(wake[1], "", 1), 1);
    pthread_join(thread, NULL);
    assert_true(found.general[0] == 1 && found.general[1] == (uintptr_t)&byte);
    expect_registers_kept(0);
}

/* One addition in each 8 bytes of a vector. */
__attribute__((noinline)) static void add_vectors(void)
{
    __asm__ volatile(".arch_extension sve\nfadd z0.d, z0.d, z0.d" : : : "v0");
}

static unsigned need_two_lengths(void)
{
    unsigned usual = vector_bytes();
    if (usual <= 16)
        SKIP_BECAUSE("this CPU has no SVE, or only one vector length");
    return usual;
}

TEST(a_change_of_vector_length_is_followed)
{
    unsigned usual = need_two_lengths();
    EXPECT_SAME_TRACED(usual / 8 + 2, add_vectors(); prctl(PR_SVE_SET_VL, 16); add_vectors();
                       prctl(PR_SVE_SET_VL, usual));
    prctl(PR_SVE_SET_VL, 16);
    EXPECT_SAME_TRACED(2, add_vectors());
    prctl(PR_SVE_SET_VL, usual);
}

static void *add_short_vectors(void *unused)
{
    prctl(PR_SVE_SET_VL, 16);
    add_vectors();
    is_over = true;
    return unused;
}

static void spin_beside_short_vectors(void)
{
    pthread_t thread;
    is_over = false;
    assert_int_equal(pthread_create(&thread, NULL, add_short_vectors, NULL), 0);
    while (!is_over)
        continue;
    add_vectors();
    pthread_join(thread, NULL);
}

TEST(two_lengths_at_once_are_counted_right_or_marked)
{
    unsigned usual = need_two_lengths();
    gflops_counts c = COUNT_OPS_AUTO(spin_beside_short_vectors());
    if (reliable_marks(c.incomplete) != GFLOPS_INCOMPLETE_UNFOLLOWED)
        EXPECT_ADDS(c, usual / 8 + 2, 0);
    EXPECT_SAME_TRACED(usual / 8, add_vectors());
}

/* Between smstart and smstop. Tells whether both of SME's modes were still on. */
static void *spin_in_streaming_mode(void *is_intact)
{
    uint64_t modes;
    sem_post(&ready);
    __asm__ volatile(".inst 0xd503477f; 1: ldr %w0, %1; cbz %w0, 1b\n"
                     "mrs %0, s3_3_c4_c2_2; .inst 0xd503467f"
                     : "=&r"(modes)
                     : "Q"(is_over)
                     : "d8", "d9", "d10", "d11", "d12", "d13", "d14", "d15");
    return modes == 3 ? &is_over : is_intact;
}

TEST(a_thread_in_streaming_mode_stays_in_it_and_is_marked)
{
    if (!(getauxval(AT_HWCAP2) & SME))
        SKIP_BECAUSE("this CPU has no SME");
    pthread_t thread;
    void *is_intact;
    assert_true(COUNT_OPS_AUTO(thread = start(spin_in_streaming_mode); usleep(50000)).incomplete);
    assert_true(COUNT_OPS_AUTO(usleep(50000)).incomplete);
    is_over = true;
    pthread_join(thread, &is_intact);
    assert_non_null(is_intact);
}

static int rewrite_and_call(uint8_t *code, uint8_t value)
{
    void *tagged = (void *)((uintptr_t)code | 0x5aUL << 56);
    assert_int_equal(mprotect(tagged, 1, PROT_READ | PROT_WRITE), 0);
    write_return_of(code, value);
    assert_int_equal(mprotect(tagged, 1, PROT_READ | PROT_EXEC), 0);
    return ((int (*)(void))code)();
}

TEST(code_that_changes_through_a_tagged_pointer)
{
    skip_under_emulator("qemu-user takes no tagged pointer in mprotect");
    uint8_t *code = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT_SAME_TRACED(0, for (uint8_t i = 1; i < 4; i++)
                              assert_int_equal(rewrite_and_call(code, i), i));
}

static sigjmp_buf after_fault;

static void leave_handler(int number)
{
    siglongjmp(after_fault, number);
}

TEST(a_misaligned_call_into_writable_code_faults)
{
    uint8_t *code =
        mmap(NULL, 1, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    write_return_of(code, 1);
    signal(SIGBUS, leave_handler);
    gflops_counts c = COUNT_OPS_AUTO(if (sigsetjmp(after_fault, true) == 0) {
        ((void (*)(void))(code + 2))();
        add(10);
    } add(1));
    assert_int_equal(c.add64, 1);
}

RUN(CASE(a_misaligned_call_into_writable_code_faults),
    CASE(every_register_goes_native_with_the_thread),
    CASE(a_running_thread_keeps_them_through_spans_and_signals),
    CASE(so_does_a_handler_on_its_own_stack), CASE(so_does_a_thread_that_wakes_after_the_span),
    CASE(a_change_of_vector_length_is_followed),
    CASE(two_lengths_at_once_are_counted_right_or_marked),
    CASE(a_thread_in_streaming_mode_stays_in_it_and_is_marked),
    CASE(code_that_changes_through_a_tagged_pointer))

/* Code that is rewritten in place, as a JIT's is. Stale code would give the other result. */
#include "family.h"
#include "tests/tracer/spans/expect.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGE GFLOPS_ARCH_MAX_PAGE
#define RW (PROT_READ | PROT_WRITE)
#define RX (PROT_READ | PROT_EXEC)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)
#define ROUNDS 20
#define MISSES_CHANGES "qemu-user sees code change only by a store to its own address"

typedef void writer(bool adding);
static char *code, *alias;

__asm__(".pushsection .text; caller:" CALL_ARGUMENT "adder:" ADDER "divider:" DIVIDER
        ".popsection");
extern __attribute__((visibility("hidden"))) const char caller[], adder[], divider[];

static void emit(char *to, bool adding)
{
    memcpy(to, adding ? adder : divider, ADDER_BYTES);
}

static void run(bool adding)
{
    __builtin___clear_cache(code, code + ADDER_BYTES);
    assert_true(((double (*)(double, double))code)(6, 3) == (adding ? 9 : 2));
}

static void take_iterations(writer *rewrite)
{
    for (int i = 0; i < ROUNDS; i++) {
        rewrite(i % 2);
        run(i % 2);
    }
}

static void check(writer *rewrite)
{
    assert_true(code != MAP_FAILED);
    take_iterations(rewrite);
    gflops_counts c = COUNT_OPS_AUTO(take_iterations(rewrite));
    assert_true(c.add64 == ROUNDS / 2 && c.div64 == ROUNDS / 2 && c.incomplete == 0);

    for (int i = 0; i < ROUNDS; i++) {
        bool adding = i % 2;
        rewrite(adding);
        c = COUNT_OPS_AUTO(run(adding));
        assert_true(c.add64 == adding && c.div64 == !adding && c.incomplete == 0);
    }
    munmap(code, PAGE);
}

static void store(bool adding)
{
    emit(code, adding);
}

TEST(in_writable_code)
{
    code = mmap(NULL, PAGE, RW | PROT_EXEC, ANONYMOUS, -1, 0);
    check(store);
}

static void unprotect(bool adding)
{
    mprotect(code, PAGE, RW);
    emit(code, adding);
    mprotect(code, PAGE, RX);
}

TEST(between_changes_of_protection)
{
    code = mmap(NULL, PAGE, RW, ANONYMOUS, -1, 0);
    check(unprotect);
}

/* The page stays known by its first function, while a second changes before and after its first
 * call. */
TEST(back_to_what_it_was_before_it_first_ran)
{
    char *page = code = mmap(NULL, PAGE, RW, ANONYMOUS, -1, 0);
    emit(page, true);
    for (int i = 0; i < 3; i++) {
        bool adding = i != 1;
        mprotect(page, PAGE, RW);
        emit(page + 256, adding);
        mprotect(page, PAGE, RX);
        code = i == 0 ? page : page + 256;
        gflops_counts c = COUNT_OPS_AUTO(run(adding));
        assert_true(c.add64 == adding && c.div64 == !adding && c.incomplete == 0);
    }
    munmap(page, PAGE);
}

static void unprotect_by_number(bool adding)
{
    syscall(SYS_mprotect, code, (long)PAGE, (long)RW);
    emit(code, adding);
    syscall(SYS_mprotect, code, (long)PAGE, (long)RX);
}

TEST(between_raw_system_calls)
{
    code = mmap(NULL, PAGE, RW, ANONYMOUS, -1, 0);
    check(unprotect_by_number);
}

static int file_of_code(bool adding)
{
    static char bytes[PAGE];
    emit(bytes, adding);
    int fd = memfd_create("code", 0);
    assert_int_equal(write(fd, bytes, PAGE), PAGE);
    return fd;
}

static void map_over(bool adding)
{
    int fd = file_of_code(adding);
    assert_ptr_equal(mmap(code, PAGE, RX, MAP_PRIVATE | MAP_FIXED, fd, 0), code);
    close(fd);
}

TEST(by_a_new_mapping)
{
    code = mmap(NULL, PAGE, RW, ANONYMOUS, -1, 0);
    check(map_over);
}

static void store_in_alias(bool adding)
{
    emit(alias, adding);
}

TEST(through_a_second_mapping)
{
    skip_under_emulator(MISSES_CHANGES);
    int fd = file_of_code(true);
    alias = mmap(NULL, PAGE, RW, MAP_SHARED, fd, 0);
    code = mmap(NULL, PAGE, RX, MAP_SHARED, fd, 0);
    close(fd);
    check(store_in_alias);
}

/* The same as emit's, in a page of the program's own file. */
__asm__(".pushsection .text; .balign 65536; own_code:" ADDER ".balign 65536;"
        "ret; .balign 65536; .popsection");
extern char own_code[] __attribute__((visibility("hidden")));

TEST(in_a_module_that_was_made_writable_just_before)
{
    int (*looked_up)(void *, size_t, int) = dlsym(RTLD_DEFAULT, "mprotect");
    code = own_code;
    for (int i = 0; i < ROUNDS; i++) {
        COUNT_OPS_AUTO(run(true));
        COUNT_OPS_AUTO(run(true));
        assert_int_equal(looked_up(code, PAGE, RW | PROT_EXEC), 0);
        assert_int_equal(COUNT_OPS_AUTO(take_iterations(store)).div64, ROUNDS / 2);
        assert_int_equal(looked_up(code, PAGE, RX), 0);
    }
}

/* As much memory is writable as before, so only the mappings themselves show the change. It runs
 * first, since what other tests leave mapped would have them all read anyway. */
TEST(in_a_module_whose_pages_have_swapped_protections)
{
    code = own_code;
    assert_int_equal(mprotect(code + PAGE, PAGE, RW | PROT_EXEC), 0);
    for (int i = 0; i < 3; i++)
        COUNT_OPS_AUTO(run(true));
    assert_int_equal(mprotect(code + PAGE, PAGE, RX), 0);
    assert_int_equal(mprotect(code, PAGE, RW | PROT_EXEC), 0);
    usleep(300000);
    assert_int_equal(COUNT_OPS_AUTO(take_iterations(store)).div64, ROUNDS / 2);
    assert_int_equal(mprotect(code, PAGE, RX), 0);
}

static char *page;
static writer *callee;
static bool callee_adds;

static void rewrite_caller(void)
{
    callee(callee_adds);
    __builtin___clear_cache(page, code + ADDER_BYTES);
}

static void call_and_compute(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        callee_adds = i % 3;
        ((void (*)(void (*)(void)))page)(rewrite_caller);
    }
}

static void unprotect_whole(bool adding)
{
    mprotect(page, PAGE, RW);
    emit(code, adding);
    mprotect(page, PAGE, RX);
}

TEST(by_the_function_that_it_has_called)
{
    for (int is_writable = 0; is_writable < 2; is_writable++) {
        page = mmap(NULL, PAGE, RW | PROT_EXEC, ANONYMOUS, -1, 0);
        code = (char *)memcpy(page, caller, (size_t)(adder - caller)) + (adder - caller);
        callee = is_writable ? store : unprotect_whole;
        callee_adds = true;
        rewrite_caller();
        gflops_counts c = COUNT_OPS_AUTO(call_and_compute());
        assert_int_equal(c.div64, (ROUNDS + 2) / 3);
        assert_int_equal(c.add64, ROUNDS - c.div64);
        munmap(page, PAGE);
    }
}

static int descriptor;
static off_t offset;

static void write_at_offset(bool adding)
{
    char bytes[ADDER_BYTES];
    emit(bytes, adding);
    assert_int_equal(pwrite(descriptor, bytes, sizeof bytes, offset), sizeof bytes);
}

static void seek_and_write(bool adding)
{
    char bytes[ADDER_BYTES];
    emit(bytes, adding);
    lseek(descriptor, offset, SEEK_SET);
    assert_int_equal(write(descriptor, bytes, sizeof bytes), sizeof bytes);
}

static writer *const file_writers[] = {write_at_offset, seek_and_write, store_in_alias};

TEST(through_the_file_of_its_memory)
{
    skip_under_emulator(MISSES_CHANGES);
    for (size_t i = 0; i < 2; i++) {
        code = mmap(NULL, PAGE, RX, ANONYMOUS, -1, 0);
        offset = (off_t)code;
        descriptor = open("/proc/self/mem", O_RDWR);
        if (pwrite(descriptor, "", 1, offset) != 1)
            SKIP_BECAUSE("this kernel lets nothing write to code through /proc/self/mem");
        check(file_writers[i]);
        close(descriptor);
    }
}

/* The code is in the file's second page. */
static void check_file(const void *first_page, writer *rewrite)
{
    descriptor = memfd_create("code", 0);
    offset = PAGE;
    assert_int_equal(write(descriptor, first_page, PAGE), PAGE);
    assert_int_equal(ftruncate(descriptor, 2L * PAGE), 0);
    char *start = mmap(NULL, 2L * PAGE, RX, MAP_PRIVATE, descriptor, 0);
    code = start + PAGE;
    write_at_offset(true);
    COUNT_OPS_AUTO(run(true));
    if (rewrite == store_in_alias) {
        gflops_counts c =
            COUNT_OPS_AUTO(run(true); alias = mmap(NULL, PAGE, RW, MAP_SHARED, descriptor, PAGE);
                           take_iterations(rewrite));
        assert_int_equal(c.div64, ROUNDS / 2);
    }
    check(rewrite);
    munmap(start, PAGE);
    close(descriptor);
}

TEST(through_the_file_behind_a_private_mapping)
{
    skip_under_emulator(MISSES_CHANGES);
    extern const char __ehdr_start[];
    static const char zeros[PAGE];
    for (size_t i = 0; i < LENGTH(file_writers); i++) {
        check_file(zeros, file_writers[i]);
        check_file(__ehdr_start, file_writers[i]);
    }
}

RUN(CASE(in_a_module_whose_pages_have_swapped_protections), CASE(through_the_file_of_its_memory),
    CASE(through_the_file_behind_a_private_mapping),
    CASE(in_a_module_that_was_made_writable_just_before), CASE(in_writable_code),
    CASE(back_to_what_it_was_before_it_first_ran), CASE(between_changes_of_protection),
    CASE(between_raw_system_calls), CASE(by_a_new_mapping), CASE(through_a_second_mapping),
    CASE(by_the_function_that_it_has_called))

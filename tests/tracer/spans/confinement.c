/* Hosts that confine themselves with seccomp, between spans or in one. Each is a child process. */
#include "tests/record/run/programs/filters.h"
#include "tests/tracer/spans/expect.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#define NO_FILTERS 77

static void require(bool condition)
{
    if (!condition)
        syscall(SYS_exit_group, 1L);
}

static void forbid(int number)
{
    if (!confine((const int[]){number, -1}, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW))
        _exit(NO_FILTERS);
}

static void forbid_nearly_all(void)
{
    if (!ALLOW_ONLY(SYS_exit_group, SYS_write))
        _exit(NO_FILTERS);
}

/* The library's own exit handler runs too, unless a sanitizer's would come with it. */
static void in_child(void (*scene)(void))
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        scene();
#ifdef __SANITIZE_ADDRESS__
        syscall(SYS_exit_group, 0L);
#endif
        exit(0);
    }
    int status;
    waitpid(child, &status, 0);
    if (WIFEXITED(status) && WEXITSTATUS(status) == NO_FILTERS)
        SKIP_BECAUSE("the system lets no program install a seccomp filter");
    assert_int_equal(status, 0);
}

static bool is(gflops_counts counts, uint64_t adds, uint32_t reasons)
{
    return counts.add64 == adds && counts.incomplete == reasons;
}

static void without_a_call_that_can_be_spared(void)
{
    require(is(COUNT_OPS_AUTO(add(1); forbid(SYS_statx); add(2)), 3, 0));
    forbid(SYS_process_vm_readv);
    for (int i = 0; i < 3; i++)
        require(is(COUNT_OPS_AUTO(add(10)), 10, 0));
}

static void without_a_call_of_the_tracers(void)
{
    forbid(SYS_rt_tgsigqueueinfo);
    require(is(COUNT_OPS_AUTO(add(10)), 0, GFLOPS_INCOMPLETE_NO_TRACER));
}

static void without_it_from_inside_a_span(void)
{
    require(is(COUNT_OPS_AUTO(add(1); forbid(SYS_rt_tgsigqueueinfo); add(2)), 1,
               GFLOPS_INCOMPLETE_UNFOLLOWED));
    require(is(COUNT_OPS_AUTO(add(10)), 0, GFLOPS_INCOMPLETE_NO_TRACER));
}

static void without_the_librarys_calls(void)
{
    forbid_nearly_all();
    double sum = 0;
    require(COUNT_OPS_AUTO(sum = add(10)).incomplete == GFLOPS_INCOMPLETE_NOT_COUNTED && sum == 10);
    require(COUNT_OPS(sum = add(5)).incomplete == GFLOPS_INCOMPLETE_NOT_COUNTED && sum == 5);
}

static void without_them_from_inside_a_span(void)
{
    require(COUNT_OPS_AUTO(add(1); forbid_nearly_all(); add(2)).incomplete != 0);
    require(COUNT_OPS_AUTO(add(10)).incomplete == GFLOPS_INCOMPLETE_NOT_COUNTED);
}

static pid_t fork_idler(void)
{
    pid_t child = fork();
    if (child == 0)
        for (alarm(10);;)
            pause();
    return child;
}

static void ends_by_exit_alone(void)
{
    forbid_nearly_all();
#ifndef __SANITIZE_ADDRESS__
    _exit(0);
#endif
}

static void kills_its_child(void)
{
    pid_t child = fork_idler();
    if (!ALLOW_ONLY(SYS_exit_group, SYS_kill))
        _exit(NO_FILTERS);
    require(kill(child, SIGKILL) == 0);
}

static void cannot_read_its_child(void)
{
    forbid(SYS_process_vm_readv);
    int ready[2];
    char byte;
    require(pipe(ready) == 0);
    pid_t child = fork();
    if (child == 0 && close(ready[1]) == 0)
        for (alarm(10);;)
            pause();
    require(close(ready[1]) == 0 && read(ready[0], &byte, 1) == 0);
    COUNT_OPS(add(1));
    require(kill(child, SIGKILL) == 0);
}

TEST(calls_for_the_sake_of_children_are_left_out)
{
    in_child(ends_by_exit_alone);
    in_child(kills_its_child);
    in_child(cannot_read_its_child);
}

static void *forbid_itself_threads(void *result)
{
    if (!confine_with(0, (const int[]){SYS_clone, SYS_clone3, -1}, (unsigned)(uintptr_t)result,
                      SECCOMP_RET_ALLOW))
        _exit(NO_FILTERS);
    return NULL;
}

static void *add_ten(void *unused)
{
    add(10);
    return unused;
}

static void in_thread(void *(*start)(void *), uintptr_t argument)
{
    pthread_t thread;
    require(pthread_create(&thread, NULL, start, (void *)argument) == 0);
    require(pthread_join(thread, NULL) == 0);
}

static void beside_a_confined_thread(void)
{
    in_thread(forbid_itself_threads, SECCOMP_RET_ERRNO | EPERM);
    require(is(COUNT_OPS_AUTO(in_thread(add_ten, 0)), 10, 0));
}

TEST(a_filter_of_one_thread_leaves_the_others_free)
{
    in_child(beside_a_confined_thread);
}

static int wake[2];

static void *end_all_when_woken(void *unused)
{
    require(read(wake[0], &(char){0}, 1) == 1);
    syscall(SYS_exit_group, 0L);
    return unused;
}

static void beside_a_sleeper(void)
{
    pthread_t thread;
    require(pipe(wake) == 0);
    COUNT_OPS_AUTO(pthread_create(&thread, NULL, end_all_when_woken, NULL); usleep(100000));
    if (!ALLOW_ONLY(SYS_exit_group, SYS_read, SYS_write, SYS_futex))
        _exit(NO_FILTERS);
    require(write(wake[1], "", 1) == 1);
    pthread_join(thread, NULL);
}

TEST(a_thread_that_slept_since_a_span_wakes_without_a_call)
{
    in_child(beside_a_sleeper);
}

TEST(spans_count_where_the_filter_lets_them)
{
    in_child(without_a_call_that_can_be_spared);
}

TEST(the_tracer_stands_down)
{
    in_child(without_a_call_of_the_tracers);
    in_child(without_it_from_inside_a_span);
}

TEST(the_library_stands_down)
{
    in_child(without_the_librarys_calls);
    in_child(without_them_from_inside_a_span);
}

RUN(CASE(spans_count_where_the_filter_lets_them), CASE(the_tracer_stands_down),
    CASE(the_library_stands_down), CASE(a_thread_that_slept_since_a_span_wakes_without_a_call),
    CASE(a_filter_of_one_thread_leaves_the_others_free),
    CASE(calls_for_the_sake_of_children_are_left_out))

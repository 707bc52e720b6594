/* Runs code in writable memory until the tracer has protected its page, and then does to that page
 * whatever a host may. It prints how many additions and divisions the code has made. */
#include "machine_code.h"
#include "scenes.h"

#include <fcntl.h>
#include <linux/membarrier.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define PAGE sysconf(_SC_PAGESIZE)
#define RWX (PROT_READ | PROT_WRITE | PROT_EXEC)
#define ROUNDS 6
#define PATIENCE_MILLISECONDS 20000

/* Two more functions end as `adding` does. The first stores its third argument to that opcode. The
 * second waits until the byte that this argument points to is set. */
#ifdef __aarch64__
#define OPCODE_AT 1
/* adr x1, . + 29; strb w0, [x1]; dc cvau, x1; dsb ish; ic ivau, x1; dsb ish; isb */
static const uint32_t changing[] = {0x300000e1, 0x39000020, 0xd50b7b21, 0xd5033b9f,
                                    0xd50b7521, 0xd5033b9f, 0xd5033fdf};
/* 1: ldarb w1, [x0]; cbz w1, 1b; isb */
static const uint32_t waiting[] = {0x08dffc01, 0x34ffffe1, 0xd5033fdf};
#else
#define OPCODE_AT 2
static const uint8_t changing[] = {0x40, 0x88, 0x3d, OPCODE_AT, 0, 0, 0}; /* mov [rip + 2], dil */
static const uint8_t waiting[] = {0x80, 0x3f, 0, 0x74, 0xfb};             /* 1: cmp byte [rdi], 0; je 1b */
#endif
#define ADD (((const uint8_t *)adding)[OPCODE_AT])
#define DIVIDE (((const uint8_t *)dividing)[OPCODE_AT])

/* The middle one of 17 writable pages. */
static uint8_t *code;
static atomic_long additions, divisions;
/* Opening this file makes all pages writable, but one that is open already tells the truth. */
static FILE *open_maps;

static bool is_writable(FILE *maps)
{
    char line[512], *at;
    while (fgets(line, sizeof line, maps))
        if (strtoul(line, &at, 16) <= (uintptr_t)code && strtoul(at + 1, &at, 16) > (uintptr_t)code)
            return at[2] == 'w';
    return true;
}

static void tally(uint8_t opcode, double result)
{
    REQUIRE(result == (opcode == ADD ? 9 : 2));
    ++*(opcode == ADD ? &additions : &divisions);
}

static void run(void)
{
    tally(code[OPCODE_AT], run_code(code));
}

static uint8_t other_opcode(void)
{
    return code[OPCODE_AT] ^ ADD ^ DIVIDE;
}

static void run_often(void)
{
    for (int i = 0; i < 100000; i++)
        run();
}

static void run_until_protected(void)
{
    long start = thread_milliseconds();
    do {
        REQUIRE(thread_milliseconds() - start < PATIENCE_MILLISECONDS);
        run_often();
        fflush(open_maps);
        rewind(open_maps);
    } while (is_writable(open_maps));
    /* After a shorter protection, the next would be put off. */
    usleep(5000);
}

static void rewrite(void)
{
    write_code(code + OPCODE_AT, &(uint8_t){other_opcode()}, 1);
    run();
}

/* Returns the address of its opcode. */
static uint8_t *write_second(const void *start, size_t size)
{
    write_code(code + 64, start, size);
    write_code(code + 64 + size, adding, sizeof adding);
    return code + 64 + size + OPCODE_AT;
}

static void stores(char **unused)
{
    (void)unused;
    write_second(changing, sizeof changing);
    for (int i = 0; i < ROUNDS; i++) {
        run_until_protected();
        rewrite();
        run_until_protected();
        uint8_t opcode = i % 2 ? ADD : DIVIDE;
        tally(opcode, ((double (*)(double, double, int))(code + 64))(6, 3, opcode));
    }
}

/* A datagram or a child's status would be lost with the first attempt. */
static void system_calls(char **unused)
{
    (void)unused;
    int ends[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0);
    uint8_t *before = code - 2 * PAGE, message[2 * PAGE + OPCODE_AT + 1];
    struct iovec vector = {before, sizeof message};
    struct mmsghdr header = {.msg_hdr = {.msg_iov = &vector, .msg_iovlen = 1}};
    for (int way = 0; way < 4; way++) {
        memcpy(message, before, sizeof message);
        message[sizeof message - 1] = other_opcode();
        REQUIRE(write(ends[0], message, sizeof message) == (long)sizeof message);
        run_until_protected();
        long length = way == 0   ? recv(ends[1], before, sizeof message, MSG_DONTWAIT)
                      : way == 1 ? recvmsg(ends[1], &header.msg_hdr, MSG_DONTWAIT)
                      : way == 2
                          ? readv(ends[1], &vector, 1)
                          : recvmmsg(ends[1], &header, 1, MSG_DONTWAIT, NULL) * header.msg_len;
        REQUIRE(length == (long)sizeof message && code[OPCODE_AT] == message[sizeof message - 1]);
        __builtin___clear_cache((char *)code, (char *)code + sizeof adding);
        run();
    }

    run_until_protected();
    int *status = (int *)(code + 128);
    if (fork() == 0) {
        *status = 1;
        _exit(7);
    }
    run_until_protected();
    REQUIRE(wait(status) > 0 && WEXITSTATUS(*status) == 7);
}

/* The tracer does not know how long this call's array is. Its last member is the code's first word,
 * whose revents are cleared. */
static void long_array(char **unused)
{
    (void)unused;
    struct pollfd *array = (struct pollfd *)(code - PAGE);
    memset(array, -1, PAGE);
    code[7] = 1;
    run_until_protected();
    REQUIRE(poll(array, PAGE / sizeof *array + 1, 0) == 0 && code[7] == 0);
}

static void remapping(char **unused)
{
    (void)unused;
    run_until_protected();
    FILE *maps = fopen("/proc/self/maps", "r");
    REQUIRE(maps && is_writable(maps));
    fclose(maps);

    run_until_protected();
    uint8_t *moved = mremap(code - PAGE, 3 * PAGE, 64 * PAGE, MREMAP_MAYMOVE);
    REQUIRE(moved != MAP_FAILED);
    code = moved + PAGE;
    rewrite();

    run_until_protected();
    REQUIRE(mprotect(code, PAGE, RWX) == 0);
    rewrite();

    run_until_protected();
    REQUIRE(mprotect(code, PAGE, PROT_READ | PROT_EXEC) == 0);
    REQUIRE(read(open("/dev/zero", O_RDONLY), code, 1) == -1);
}

static bool blocks_faults(void)
{
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, SIGSEGV);
}

static volatile int faults;

static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    faults++;
    if (info->si_code > 0)
        mprotect(info->si_addr, PAGE, RWX);
    run_until_protected();
    rewrite();
    REQUIRE(blocks_faults());
}

static void own_faults(char **unused)
{
    (void)unused;
    static uint8_t alternate[1 << 16];
    sigaltstack(&(stack_t){alternate, 0, sizeof alternate}, NULL);
    volatile uint8_t *closed = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_RESETHAND};
    run_until_protected();
    REQUIRE(signal(SIGSEGV, SIG_DFL) == SIG_DFL && sigaction(SIGSEGV, &action, NULL) == 0);
    run_until_protected();
    rewrite();
    REQUIRE(faults == 0);
    run_until_protected();
    *closed = 1;
    REQUIRE(faults == 1 && !blocks_faults() && signal(SIGSEGV, SIG_DFL) == SIG_DFL);
}

static void on_timer(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    stack_t stack;
    sigaltstack(NULL, &stack);
    REQUIRE(sigismember(&((ucontext_t *)context)->uc_sigmask, SIGSEGV) && blocks_faults());
    REQUIRE(!(stack.ss_flags & SS_ONSTACK));
    faults++;
}

static void blocked(char **unused)
{
    (void)unused;
    static uint8_t alternate[1 << 16];
    sigaltstack(&(stack_t){alternate, 0, sizeof alternate}, NULL);
    sigset_t most, pending;
    sigfillset(&most);
    sigdelset(&most, SIGALRM);
    sigprocmask(SIG_SETMASK, &most, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = on_timer, .sa_flags = SA_SIGINFO}, NULL);
    run_until_protected();
    ualarm(1000, 0);
    while (!faults)
        run();
    rewrite();
    REQUIRE(blocks_faults());

    run_until_protected();
    kill(getpid(), SIGSEGV);
    run_often();
    rewrite();
    REQUIRE(sigpending(&pending) == 0 && sigismember(&pending, SIGSEGV) && blocks_faults());
}

static void crash(char **arguments)
{
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGSEGV);
    if (number(arguments[0])) {
        signal(SIGSEGV, _exit);
        sigprocmask(SIG_BLOCK, &mask, NULL);
    }
    run_until_protected();
    *(volatile char *)"constant" = 0;
}

static int pipe_ends[2];

static void *read_opcode(void *unused)
{
    (void)unused;
    REQUIRE(read(pipe_ends[0], code + 128, 1) == 1);
    return NULL;
}

static void sleeper(char **unused)
{
    (void)unused;
    pthread_t thread;
    REQUIRE(socketpair(AF_UNIX, SOCK_DGRAM, 0, pipe_ends) == 0);
    pthread_create(&thread, NULL, read_opcode, NULL);
    for (int i = 0; i < 10; i++) {
        usleep(1000);
        run_often();
    }
    REQUIRE(write(pipe_ends[1], "x", 1) == 1);
    pthread_join(thread, NULL);
    REQUIRE(code[128] == 'x');
    run_until_protected();
}

/* The thread waits for the flag in the very fragment that is changed before the flag is set. */
static uint8_t *waiting_opcode;

static void *wait_in_code(void *flag)
{
    sigset_t all;
    memset(&all, -1, sizeof all);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, 8);
    double result = ((double (*)(double, double, void *))(code + 64))(6, 3, flag);
    tally(*waiting_opcode, result);
    return NULL;
}

static void siblings(char **unused)
{
    (void)unused;
    waiting_opcode = write_second(waiting, sizeof waiting);
    for (int i = 0; i < ROUNDS; i++) {
        pthread_t thread;
        atomic_char flag = 0;
        pthread_create(&thread, NULL, wait_in_code, &flag);
        run_until_protected();
        write_code(waiting_opcode, &(uint8_t){*waiting_opcode ^ ADD ^ DIVIDE}, 1);
        flag = 1;
        pthread_join(thread, NULL);
    }
}

static void on_signal(int number)
{
    faults = number;
}

static void signal_self(void)
{
    kill(getpid(), SIGUSR1);
}

/* The stack's top is in the protected page, and then so near that a signal's frame is. */
static void stack(char **unused)
{
    (void)unused;
    signal(SIGUSR1, on_signal);
    signal_self();
    for (volatile long top = PAGE / 2; top < 2 * PAGE; top += PAGE / 2 + 512) {
        static ucontext_t caller, coroutine;
        getcontext(&coroutine);
        coroutine.uc_stack = (stack_t){code - 8 * PAGE, 0, (size_t)(8 * PAGE + top)};
        coroutine.uc_link = &caller;
        makecontext(&coroutine, signal_self, 0);
        run_until_protected();
        faults = 0;
        swapcontext(&caller, &coroutine);
        REQUIRE(faults == SIGUSR1);
        write_code(code, adding, sizeof adding);
    }
}

static void supported(char **unused)
{
    (void)unused;
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) != 0)
        puts("unsupported");
}

int main(int argc, char **argv)
{
    (void)argc;
    static const scene scenes[] = {
        {"stores", stores},       {"system-calls", system_calls},
        {"blocked", blocked},     {"long-array", long_array},
        {"crash", crash},         {"remapping", remapping},
        {"sleeper", sleeper},     {"own-faults", own_faults},
        {"stack", stack},         {"siblings", siblings},
        {"supported", supported}, {0},
    };
    open_maps = fopen("/proc/self/maps", "r");
    code = (uint8_t *)mmap(NULL, 17 * PAGE, RWX, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + 8 * PAGE;
    write_code(code, adding, sizeof adding);
    play(scenes, argv);
    printf("%ld %ld\n", additions, divisions);
    return 0;
}

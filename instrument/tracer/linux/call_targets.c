#include "instrument/tracer/linux/call_targets.h"

#include <limits.h>
#include <sys/mman.h>
#include <sys/socket.h>

/* No structure of fixed size that a call fills in is larger. */
#define STRUCTURE_BYTES 1024

/* What an argument is. The one after it is its length. */
typedef enum shape {
    STRUCTURE,
    BUFFER,
    VECTORS,
    MESSAGE, /* just one */
    MESSAGES,
    HEAP_END,
    ANYWHERE,
} shape;

/* Every argument of a call that is not here is taken for a structure. Frequent calls are listed for
 * their number of arguments, since the other registers hold whatever was left in them. */
static const struct call_shape {
    short number;
    uint8_t argument_count, special, shape;
} calls[] = {
    {SYS_futex, 5, 0, STRUCTURE},
    {SYS_sched_yield, 0, 0, STRUCTURE},
    {SYS_write, 0, 0, STRUCTURE},
    {SYS_rt_sigprocmask, 3, 0, STRUCTURE},
    {SYS_read, 2, 1, BUFFER},
    {SYS_pread64, 2, 1, BUFFER},
    {SYS_recvfrom, 6, 1, BUFFER},
    {SYS_getrandom, 1, 0, BUFFER},
    {SYS_getdents64, 2, 1, BUFFER},
    {SYS_msgrcv, 2, 1, BUFFER},
    {SYS_mq_timedreceive, 4, 1, BUFFER},
    {SYS_mmap, 1, 0, BUFFER},
    {SYS_munmap, 1, 0, BUFFER},
    {SYS_mprotect, 1, 0, BUFFER},
    {SYS_pkey_mprotect, 1, 0, BUFFER},
    {SYS_madvise, 1, 0, BUFFER},
    {SYS_mremap, 1, 0, BUFFER},
    {SYS_readv, 2, 1, VECTORS},
    {SYS_preadv, 2, 1, VECTORS},
    {SYS_preadv2, 2, 1, VECTORS},
    {SYS_vmsplice, 2, 1, VECTORS},
    {SYS_process_vm_readv, 2, 1, VECTORS},
    {SYS_recvmsg, 2, 1, MESSAGE},
    {SYS_recvmmsg, 5, 1, MESSAGES},
    {SYS_brk, 1, 0, HEAP_END},
    {SYS_shmat, 1, 0, ANYWHERE},
    {SYS_process_vm_writev, 1, 0, ANYWHERE},
};

typedef struct visitor {
    gflops_range_visitor *visit;
    void *data;
} visitor;

static bool visit_buffer(visitor v, uintptr_t start, size_t size)
{
    start = gflops_untagged(start);
    return size == 0 || v.visit(start, start + size < start ? UINTPTR_MAX : start + size, v.data);
}

static bool visit_vectors(visitor v, uintptr_t address, size_t count)
{
    struct iovec vector = {0};
    for (size_t i = 0; i < count && i < IOV_MAX; i++)
        if (gflops_kernel_read(&vector, address + i * sizeof vector, sizeof vector) &&
            !visit_buffer(v, (uintptr_t)vector.iov_base, vector.iov_len))
            return false;
    return true;
}

static bool visit_messages(visitor v, uintptr_t address, size_t count)
{
    struct msghdr m = {0};
    for (size_t i = 0; i < count && i < IOV_MAX; i++, address += sizeof(struct mmsghdr))
        if (gflops_kernel_read(&m, address, sizeof m) &&
            !(visit_buffer(v, address, sizeof(struct mmsghdr)) &&
              visit_buffer(v, (uintptr_t)m.msg_name, m.msg_namelen) &&
              visit_buffer(v, (uintptr_t)m.msg_control, m.msg_controllen) &&
              visit_vectors(v, (uintptr_t)m.msg_iov, m.msg_iovlen)))
            return false;
    return true;
}

static bool visit_argument(visitor v, shape kind, const long *argument)
{
    uintptr_t address = (uintptr_t)argument[0];
    switch (kind) {
    case STRUCTURE:
        return visit_buffer(v, address, STRUCTURE_BYTES);
    case BUFFER:
        return visit_buffer(v, address, (size_t)argument[1]);
    case VECTORS:
        return visit_vectors(v, address, (size_t)argument[1]);
    case MESSAGE:
        return visit_messages(v, address, 1);
    case MESSAGES:
        return visit_messages(v, address, (unsigned)argument[1]);
    case HEAP_END:
        return !address || v.visit(address, (uintptr_t)GFLOPS_SYSCALL(brk, 0), v.data);
    default:
        return v.visit(0, UINTPTR_MAX, v.data);
    }
}

bool gflops_call_each_target(long number, const long arguments[6], gflops_range_visitor *visit,
                             void *data)
{
    const visitor v = {visit, data};
    struct call_shape call = {.argument_count = 6};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (calls[i].number == number)
            call = calls[i];
    for (unsigned i = 0; i < call.argument_count; i++)
        if (!visit_argument(v, i == call.special ? call.shape : STRUCTURE, &arguments[i]))
            return false;
    bool moves = number == SYS_mremap && (arguments[3] & MREMAP_FIXED);
    return !moves || visit_buffer(v, (uintptr_t)arguments[4], (size_t)arguments[2]);
}

bool gflops_call_begins_async_io(long number)
{
    return number == SYS_io_setup || number == SYS_io_uring_setup;
}

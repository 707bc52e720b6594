#include "instrument/tracer/core/publish.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/core/backend.h"

#include <linux/futex.h>
#include <sys/param.h>
#include <sys/wait.h>

/* About a millisecond. A thread that enters the tracer for any reason publishes this often. */
#define INTERVAL_TICKS (UINT64_C(1) << 22)

typedef struct uplink {
    struct gflops_ancestor ancestor;
    gflops_descendants *table; /* NULL while the ancestor has none */
    gflops_descendant *slot;
    bool unreached; /* it has one that this process cannot attach, and has been told so */
} uplink;

/* NOLINTBEGIN(bugprone-macro-parentheses): a name being declared */
#define EACH_JOINED(each)                                             \
    for (uplink *each = links; (each) < links + link_count; (each)++) \
        if ((each)->slot)
/* NOLINTEND(bugprone-macro-parentheses) */

static uplink links[GFLOPS_MAX_ANCESTORS];
static unsigned link_count;
static atomic_bool publishes;
static pid_t own_pid;
static gflops_descendants *own_table;

static gflops_table_directory *directory; /* NULL in a host */
static uint32_t changes_seen;
static long first_user;

/* Work by kind, on its way to the tables. */
static gflops_backlog pending;

void gflops_publish_undercount(unsigned undercounts)
{
    EACH_JOINED (each)
        each->slot->undercounts |= undercounts;
}

static bool make_room(gflops_publisher *publisher, size_t length)
{
    if (length <= publisher->length)
        return true;
    size_t size = gflops_page_up(2 * length * sizeof(int64_t));
    int64_t *longer = gflops_kernel_map(size);
    if (!longer)
        return false;
    for (size_t i = 0; i < publisher->length; i++)
        if (publisher->published[i])
            longer[i] = publisher->published[i];
    if (publisher->published)
        gflops_kernel_unmap(publisher->published, publisher->length * sizeof(int64_t));
    publisher->published = longer;
    publisher->length = size / sizeof(int64_t);
    return true;
}

/* Returns its flop and integer operations. */
static int64_t gather_slot(gflops_task *task, uint32_t number)
{
    const gflops_slot *slot = &gflops_slots->slots[number];
    int64_t *published = &task->publisher.published[number];
    int64_t executions =
        (__atomic_load_n(&task->counters[number], __ATOMIC_RELAXED) - *published) / slot->divisor;
    *published += executions * slot->divisor;
    int64_t flop = 0;
    const gflops_item *items = gflops_slots->items + slot->first_item;
    for (const gflops_item *item = items; item < items + slot->item_count; item++) {
        gflops_backlog_add(&pending, item->kind, executions * item->count);
        if (item->kind < GFLOPS_KIND_FIRST_IDLE)
            flop += executions * item->count * gflops_kind_arithmetic(item->kind);
    }
    return flop;
}

static uint64_t recent_flop(const gflops_publisher *publisher)
{
    EACH_JOINED (each)
        if (publisher->worked_at < each->slot->looked_at)
            return 0;
    return publisher->recent_flop;
}

static bool gather(gflops_task *task, uint64_t now)
{
    gflops_publisher *publisher = &task->publisher;
    /* An ended task's counters have not kept up with the slots. */
    size_t count = task->extents[GFLOPS_TASK_COUNTERS].bytes / sizeof *task->counters;
    count = count < gflops_slots->slot_count ? count : gflops_slots->slot_count;
    publisher->published_at = now;
    if (!make_room(publisher, count)) {
        gflops_publish_undercount(GFLOPS_UNDERCOUNT_LIMIT);
        return false;
    }
    int64_t flop = 0;
    const int64_t *counters = task->counters, *published = publisher->published;
    for (uint32_t number = 1; number < count; number++)
        if (__builtin_expect(counters[number] != published[number], false))
            flop += gather_slot(task, number);
    if (flop <= 0)
        return false;
    publisher->recent_flop = recent_flop(publisher) + (uint64_t)flop;
    publisher->worked_at = now;
    EACH_JOINED (each)
        each->slot->flop += (uint64_t)flop;
    return true;
}

/* A task serves one thread at a time, so threads that take turns count once. */
static void note_work(uint64_t now)
{
    uint64_t most = 0;
    GFLOPS_EACH_TASK (task)
        most = MAX(most, recent_flop(&task->publisher));
    uint32_t threads = 0;
    GFLOPS_EACH_TASK (task)
        threads += recent_flop(&task->publisher) > most / GFLOPS_IDLE_THREAD_RATIO;
    EACH_JOINED (each) {
        each->slot->threads = threads;
        each->slot->worked_at = now;
    }
}

static void send_pending(void)
{
    for (unsigned i = 0; i < pending.length; i++) {
        gflops_kind kind = pending.kinds[i];
        EACH_JOINED (each)
            gflops_descendant_add(each->table, each->slot, GFLOPS_SHARED_TOTAL, kind,
                                  pending.counts[kind]);
        pending.counts[kind] = 0;
        pending.listed[kind] = false;
    }
    pending.length = 0;
}

/* Publishes one task's work, or with NULL that of all which are running. */
static void publish(const gflops_task *only)
{
    uint64_t now = gflops_arch_ticks();
    bool worked = false, whole = true;
    GFLOPS_EACH_TASK (task) {
        if (task->publisher.running && (!only || task == only))
            worked |= gather(task, now);
        else
            whole &= !task->publisher.running;
    }
    if (worked)
        note_work(now);
    send_pending();
    EACH_JOINED (each)
        each->slot->flushes += whole;
}

static void set_running(gflops_task *task, bool running)
{
    if (task->publisher.running == running)
        return;
    task->publisher.running = running;
    EACH_JOINED (each)
        each->slot->running += running ? 1 : -1;
}

/* What has been counted so far goes to the tables that have been joined, and to no later one. */
static void catch_up(void)
{
    uint64_t now = gflops_arch_ticks();
    GFLOPS_EACH_TASK (task) {
        gather(task, now);
        set_running(task, gflops_task_state_of(task) == GFLOPS_TASK_TRACED);
    }
    send_pending();
}

static void join(uplink *to)
{
    /* A seccomp filter may forbid asking for it. */
    if (own_pid <= 0) {
        to->table->untraced++;
        return;
    }
    to->slot = gflops_descendant_join(to->table, own_pid, to->ancestor.tid, gflops_arch_ticks());
    if (!to->slot)
        return;
    uint32_t running = 0;
    GFLOPS_EACH_TASK (task)
        running += task->publisher.running;
    to->slot->running = running;
    to->slot->traced = true;
    publishes = true;
}

/* NULL if the process has no table there. */
static _Atomic uint64_t *entry_of(pid_t owner)
{
    _Atomic uint64_t *entry = &directory->tables[(uint32_t)owner % GFLOPS_DIRECTORY_LENGTH];
    return *entry >> 32 == (uint32_t)owner ? entry : NULL;
}

static gflops_descendants *attach(uplink *to)
{
    _Atomic uint64_t *entry = to->unreached ? NULL : entry_of(to->ancestor.pid);
    if (!entry)
        return NULL;
    long address = GFLOPS_SYSCALL(shmat, *entry & (GFLOPS_DIRECTORY_UNREACHED - 1), NULL, 0);
    if (!gflops_kernel_failed(address)) {
        if (((gflops_descendants *)address)->magic == GFLOPS_DESCENDANTS_MAGIC)
            return (gflops_descendants *)address;
        GFLOPS_SYSCALL(shmdt, address);
    }
    to->unreached = true;
    *entry |= GFLOPS_DIRECTORY_UNREACHED;
    directory->changes++;
    return NULL;
}

static void join_new_tables(void)
{
    changes_seen = directory->changes;
    _Atomic uint64_t *own = own_table ? entry_of(own_pid) : NULL;
    if (own && atomic_fetch_and(own, ~GFLOPS_DIRECTORY_UNREACHED) & GFLOPS_DIRECTORY_UNREACHED)
        own_table->untraced++;
    for (uplink *each = links; each < links + link_count; each++) {
        if (!each->table && (each->table = attach(each))) {
            catch_up();
            join(each);
        }
    }
}

void gflops_publish_start(gflops_table_directory *tables, const gflops_ancestry *ancestry)
{
    directory = tables;
    first_user = GFLOPS_SYSCALL(geteuid);
    own_pid = (pid_t)GFLOPS_SYSCALL(getpid);
    for (; link_count < ancestry->count && link_count < GFLOPS_MAX_ANCESTORS; link_count++)
        links[link_count].ancestor = ancestry->ancestors[link_count];
}

void gflops_publish_offer(const gflops_table_offer *offer)
{
    own_table = offer->table;
    if (!directory || offer->segment < 0)
        return;
    directory->tables[(uint32_t)own_pid % GFLOPS_DIRECTORY_LENGTH] =
        (uint64_t)own_pid << 32 | (uint32_t)offer->segment;
    directory->changes++;
}

void gflops_publish_look_for_children(void)
{
    if (own_table)
        own_table->has_children =
            GFLOPS_SYSCALL(waitid, P_ALL, 0, NULL, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

/* The link that makes way for a new parent: where they are too many, the farthest without a table.
 */
static unsigned dispensable_link(void)
{
    if (link_count < GFLOPS_MAX_ANCESTORS)
        return link_count;
    for (unsigned i = link_count; i-- > 0;)
        if (!links[i].table)
            return i;
    return link_count - 1;
}

void gflops_publish_after_fork(const gflops_task *task)
{
    publishes = false;
    for (unsigned i = 0; i < link_count; i++)
        links[i].slot = NULL;
    if (task) {
        for (unsigned i = dispensable_link(); i > 0; i--)
            links[i] = links[i - 1];
        links[0] = (uplink){{own_pid, task->publisher.creator}, .table = own_table};
        link_count += link_count < GFLOPS_MAX_ANCESTORS;
    } else {
        link_count = 0;
    }
    own_table = NULL;
    own_pid = (pid_t)GFLOPS_SYSCALL(getpid);

    bool has_tables = false;
    for (unsigned i = 0; i < link_count; i++)
        has_tables |= links[i].table != NULL;
    if (has_tables)
        catch_up();
    GFLOPS_EACH_TASK (other) {
        other->publisher.running = false;
        other->publisher.recent_flop = 0;
    }
    for (uplink *each = links; each < links + link_count; each++)
        if (each->table)
            join(each);
    changes_seen = 0;
}

void gflops_publish_stop(void)
{
    if (publishes)
        publish(NULL);
    GFLOPS_EACH_TASK (task)
        set_running(task, false);
    EACH_JOINED (each)
        each->slot->traced = false;
    publishes = false;
    link_count = 0;
}

void gflops_publish_resume(gflops_task *task, bool traced)
{
    const gflops_publisher *publisher = &task->publisher;
    bool directory_changed = directory && directory->changes != changes_seen;
    if (!directory_changed &&
        (!publishes ||
         (traced == publisher->running &&
          (!traced || gflops_arch_ticks() - publisher->published_at < INTERVAL_TICKS))))
        return;
    gflops_mutex_lock(&gflops_tracer_mutex);
    if (directory_changed)
        join_new_tables();
    if (publishes && publisher->running)
        publish(task);
    set_running(task, publishes && traced);
    gflops_mutex_unlock(&gflops_tracer_mutex);
}

/* Threads that wait for each other make these all the time, and no other process sees them. */
static bool is_private(long number, const long arguments[6])
{
    return number == SYS_sched_yield || (number == SYS_futex && arguments[1] & FUTEX_PRIVATE_FLAG);
}

void gflops_publish_before_syscall(gflops_task *task, long number, const long arguments[6])
{
    if (!task->is_other_process)
        task->publisher.creator = task->tid;
    if (!publishes)
        return;
    gflops_mutex_lock(&gflops_tracer_mutex);
    publish(is_private(number, arguments) ? task : NULL);
    set_running(task, false);
    if (number == SYS_exit_group && !task->is_other_process)
        EACH_JOINED (each)
            each->slot->ended = true;
    gflops_mutex_unlock(&gflops_tracer_mutex);
    /* Another user's program can open neither the shared counters nor the tables. */
    if ((number == SYS_execve || number == SYS_execveat) &&
        (!gflops_program || GFLOPS_SYSCALL(geteuid) != first_user))
        gflops_publish_untraced(task, false);
}

void gflops_publish_untraced(const gflops_task *task, bool in_child)
{
    gflops_mutex_lock(&gflops_tracer_mutex);
    in_child |= task->is_other_process;
    if (in_child && own_table)
        own_table->untraced++;
    EACH_JOINED (each) {
        if (!in_child)
            each->slot->traced = false;
        each->table->untraced++;
    }
    gflops_mutex_unlock(&gflops_tracer_mutex);
}

void gflops_publish_ancestry(const gflops_task *task, gflops_ancestry *ancestry)
{
    gflops_mutex_lock(&gflops_tracer_mutex);
    ancestry->count = 0;
    if (task->is_other_process)
        ancestry->ancestors[ancestry->count++] =
            (struct gflops_ancestor){own_pid, task->publisher.creator};
    unsigned left_out = task->is_other_process ? dispensable_link() : link_count;
    for (unsigned i = 0; i < link_count; i++)
        if (i != left_out)
            ancestry->ancestors[ancestry->count++] = links[i].ancestor;
    gflops_mutex_unlock(&gflops_tracer_mutex);
}

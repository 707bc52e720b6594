#include "lib/base/system/cgroup.h"
#include "lib/base/system/topology.h"
#include "tests/measure/machine/scratch.h"

#include <math.h>

#define V2_MOUNT "30 25 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"

static void write_cpu(const char *root, int cpu, const char *name, const char *text)
{
    char path[128];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/%s", cpu, name);
    scratch_write(root, path, text);
}

/* The first CPUs pair up as neighbouring SMT siblings. */
static void write_siblings(const char *root, int cpus)
{
    for (int cpu = 0; cpu < cpus; cpu++) {
        char list[32];
        snprintf(list, sizeof list, "%d-%d\n", cpu & ~1, cpu | 1);
        write_cpu(root, cpu, "topology/thread_siblings_list", list);
    }
}

static gflops_topology load(const char *root, int first, int last)
{
    gflops_cpu_set allowed = {0};
    for (int cpu = first; cpu <= last; cpu++)
        CPU_SET_S(cpu, sizeof allowed.parts, allowed.parts);
    gflops_topology topology;
    assert_int_equal(gflops_topology_load(&topology, root, &allowed), 0);
    return topology;
}

static void cores_come_before_their_siblings(void **state)
{
    write_siblings(*state, 6);
    scratch_write(*state, "/sys/devices/cpu_atom/cpus", "6,7\n");
    gflops_topology topology = load(*state, 1, 7);
    const int order[] = {1, 2, 4, 6, 7, 3, 5};
    assert_int_equal(topology.max_threads, 7);
    assert_int_equal(topology.performance_cores, 3);
    assert_int_equal(topology.physical_cores, 5);
    assert_memory_equal(topology.cpus, order, sizeof order);
    gflops_topology_free(&topology);
}

static void small_cores_are_known_by_their_capacity(void **state)
{
    const char *capacities[] = {"400\n", "400\n", "1000\n", "1024\n"};
    for (int cpu = 0; cpu < 4; cpu++)
        write_cpu(*state, cpu, "cpu_capacity", capacities[cpu]);
    gflops_topology all = load(*state, 0, 3), small = load(*state, 0, 1);
    const int order[] = {2, 3, 0, 1};
    assert_memory_equal(all.cpus, order, sizeof order);
    assert_int_equal(small.performance_cores, 0);
    gflops_topology_free(&all);
    gflops_topology_free(&small);
}

static void a_large_machine_gets_few_thread_counts(void **state)
{
    write_siblings(*state, 192);
    gflops_topology topology = load(*state, 0, 191);
    const unsigned rungs[] = {0, 1, 2, 4, 8, 16, 32, 64, 96, 128, 192, 0};
    for (size_t i = 1; i < LENGTH(rungs); i++)
        assert_int_equal(gflops_topology_next_team_size(&topology, rungs[i - 1]), rungs[i]);
    gflops_topology_free(&topology);
}

static void free_memory_is_the_least_that_any_limit_leaves(void **state)
{
    assert_true(isinf(gflops_cgroup_free_memory(*state)));
    scratch_write(*state, "/proc/meminfo", "MemFree:  1 kB\nMemAvailable:    1000 kB\n");
    scratch_write(*state, "/proc/self/mountinfo", V2_MOUNT);
    scratch_write(*state, "/proc/self/cgroup", "4:memory:/box\n0::/job/task\n");
    scratch_write(*state, "/sys/fs/cgroup/job/task/memory.max", "max\n");
    assert_true(gflops_cgroup_free_memory(*state) == 1000 * 1024);

    scratch_write(*state, "/sys/fs/cgroup/job/memory.max", "9000\n");
    scratch_write(*state, "/sys/fs/cgroup/job/memory.current", "8000\n");
    scratch_write(*state, "/sys/fs/cgroup/job/memory.stat",
                  "anon 5000\ninactive_file 2000\nactive_file 500\n");
    assert_true(gflops_cgroup_free_memory(*state) == 9000 - 8000 + 2500);
    scratch_write(*state, "/sys/fs/cgroup/job/memory.high", "4000\n");
    assert_true(gflops_cgroup_free_memory(*state) == 0);

    scratch_write(*state, "/proc/self/mountinfo", "1 0 0:1 /box /m rw - cgroup cgroup rw,memory\n");
    scratch_write(*state, "/m/memory.limit_in_bytes", "7000\n");
    scratch_write(*state, "/m/memory.usage_in_bytes", "3000\n");
    scratch_write(*state, "/m/memory.stat", "active_file 1\ntotal_active_file 100\n");
    assert_true(gflops_cgroup_free_memory(*state) == 7000 - 3000 + 100);
}

static void the_tightest_v2_ancestor_limits_the_threads(void **state)
{
    assert_true(isinf(gflops_cgroup_quota(*state)));
    scratch_write(*state, "/proc/self/mountinfo", "junk\n1 2 - \n" V2_MOUNT);
    scratch_write(*state, "/proc/self/cgroup", "0::/jobs/a:b/task\n");
    scratch_write(*state, "/sys/fs/cgroup/jobs/a:b/task/cpu.max", "max 100000\n");
    assert_true(isinf(gflops_cgroup_quota(*state)));

    scratch_write(*state, "/sys/fs/cgroup/jobs/a:b/cpu.max", "400000 100000\n");
    scratch_write(*state, "/sys/fs/cgroup/jobs/cpu.max", "125000 50000\n");
    assert_true(gflops_cgroup_quota(*state) == 2.5);
    gflops_topology topology = load(*state, 2000, 2015);
    assert_int_equal(topology.max_threads, 3);
    assert_int_equal(topology.cpu_count, 16);
    gflops_topology_free(&topology);
}

static void a_v1_container_sees_its_group_at_the_mount_point(void **state)
{
    scratch_write(*state, "/proc/self/mountinfo",
                  "1 0 0:1 /box /set rw - cgroup cgroup rw,cpuset\n"
                  "2 0 0:2 /box /my\\040cpu rw - cgroup cgroup rw,cpu,cpuacct\n");
    scratch_write(*state, "/proc/self/cgroup", "4:cpuset:/other\n3:cpu,cpuacct:/box/in\n");
    scratch_write(*state, "/set/cpu.cfs_quota_us", "1000\n");
    scratch_write(*state, "/set/cpu.cfs_period_us", "100000\n");
    scratch_write(*state, "/my cpu/in/cpu.cfs_quota_us", "-1\n");
    scratch_write(*state, "/my cpu/in/cpu.cfs_period_us", "100000\n");
    scratch_write(*state, "/my cpu/cpu.cfs_quota_us", "50000\n");
    scratch_write(*state, "/my cpu/cpu.cfs_period_us", "100000\n");
    assert_true(gflops_cgroup_quota(*state) == 0.5);

    scratch_write(*state, "/proc/self/cgroup", "3:cpu,cpuacct:/boxes\n");
    assert_true(isinf(gflops_cgroup_quota(*state)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(cores_come_before_their_siblings),
        SCRATCH_TEST(small_cores_are_known_by_their_capacity),
        SCRATCH_TEST(a_large_machine_gets_few_thread_counts),
        SCRATCH_TEST(free_memory_is_the_least_that_any_limit_leaves),
        SCRATCH_TEST(the_tightest_v2_ancestor_limits_the_threads),
        SCRATCH_TEST(a_v1_container_sees_its_group_at_the_mount_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

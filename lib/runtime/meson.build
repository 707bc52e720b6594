runtime_sources = files(
  'api/auto.c', 'api/await.c', 'api/query.c', 'api/region.c',
  'attribution/callers.c', 'attribution/events.c', 'attribution/flush.c', 'attribution/nesting.c',
  'attribution/sibling_threads.c', 'attribution/span.c', 'attribution/subtotal.c',
  'attribution/traced.c',
  'benchmark/allocs.c', 'benchmark/batch_plan.c', 'benchmark/bench.c', 'benchmark/counted_runs.c',
  'benchmark/counting_cost.c',
  'benchmark/ipc_probe.c', 'benchmark/quiet.c', 'benchmark/steady_traffic.c', 'benchmark/timer.c',
  'benchmark/turns.c',
  'children/attribute.c', 'children/collect.c', 'children/exit_calls.c', 'children/macros.c',
  'children/process_table.c', 'children/untraced.c',
  'output/destination.c', 'output/papi_sde.c', 'output/results.c',
  'process/exit_handler.c', 'process/fiber.c', 'process/foreign_threads.c', 'process/fork.c',
  'process/libc_threads.c', 'process/process.c', 'process/seccomp.c', 'process/signal_handlers.c',
  'process/snapshots.c', 'process/spawn.c', 'process/thread_lifecycle.c',
  'regions/boundary.c', 'regions/choose.c', 'regions/collect.c', 'regions/interleave.c', 'regions/suspend.c',
  'state/call_path.c', 'state/frame.c', 'state/interrupt.c', 'state/process_links.c',
  'state/publish.c', 'state/shared_region.c', 'state/thread.c', 'state/tree.c', 'state/wall_time.c',
  'suite/answer.c', 'suite/arguments.c', 'suite/case.c', 'suite/elements.c', 'suite/main.c',
  'suite/memory.c', 'suite/outcome.c', 'suite/print_json.c', 'suite/print_perf.c',
  'suite/print_table.c', 'suite/problem.c', 'suite/results.c', 'suite/runner.c',
  'suite/input/batch_file.c', 'suite/input/register.c', 'suite/input/values.c',
  'support/lock.c', 'support/thread_work.c',
  'support/top_k.c', 'support/unwind.c', 'support/work.c',
  'tracer/hotspots.c', 'tracer/module.c',
)
runtime_sources += files('benchmark' / machine_family / 'cpu.c')

# Link-time optimisation cannot see the counters, which are defined in assembly.
runtime_args = [
  '-fno-plt',
  '-fno-lto',
  '-DGFLOPS_LIBRARY_FOLDER="@0@"'.format(get_option('prefix') / get_option('libdir')),
  '-DGFLOPS_TRACER_BUILT=@0@'.format(have_tracer.to_int()),
  '-DGFLOPS_TRACER_SUITS_CPU=@0@'.format(tracer_suits_cpu.to_int()),
]

# Lets a prefetch ask for a line to write; processors without the instruction ignore it.
runtime_args += host_machine.cpu_family() == 'x86_64' ? ['-mprfchw'] : []

# It is portable, so that any machine can test it.
a64_decoder_sources = files(
  'aarch64/classify/classify.c', 'aarch64/decode/access.c', 'aarch64/decode/base_table.c',
  'aarch64/decode/decode.c', 'aarch64/decode/memory_table.c', 'aarch64/decode/neon_table.c',
  'aarch64/decode/sve_table.c',
)

tracer_family = host_machine.cpu_family()
tracer_suits_cpu = tracer_family in ['x86_64', 'aarch64']
tracer_option = get_option('tracer').require(tracer_suits_cpu,
  error_message: 'the tracer has back ends only for x86-64 and aarch64')
have_tracer = tracer_option.allowed()
if not have_tracer
  subdir_done()
endif
subdir(tracer_family)
have_tracer = decoder_dep.found()
if not have_tracer
  assert(not get_option('wheel'),
    'Python has no other way to count than the tracer, which needs Zydis (libzydis-dev)')
  subdir_done()
endif

trace_includes = [public_includes, private_includes, include_directories(tracer_family / 'arch')]

# It runs between any two of the host's instructions, so it leaves the vector registers alone and
# calls nothing that it does not have itself.
trace_args = private_args + back_end_args + [
  '-mgeneral-regs-only', '-fno-stack-protector', '-U_FORTIFY_SOURCE',
] + cc.get_supported_arguments('-fno-tree-loop-distribute-patterns', '-fno-builtin-bcmp')
trace_options = ['b_sanitize=none', 'b_lto=false', 'b_coverage=false']

trace_lib = static_library('gflops-translator',
  '../descendants.c', '../file_id.c', '../seccomp_filter.c',
  'base/bytes.c', 'base/globals.c', 'base/kernel.c', 'base/sparse.c', 'base/tree.c',
  'linux/actions.c', 'linux/call_class.c', 'linux/call_targets.c', 'linux/maps.c',
  'linux/maps_file.c', 'linux/origins.c', 'linux/signal_stack.c', 'linux/sleep.c',
  'core/call_paths/path_tree.c',
  'core/code.c', 'core/hotspots.c', 'core/inspection.c', 'core/pages.c', 'core/paths.c',
  'core/publish.c', 'core/reading.c', 'core/slots.c', 'core/targets.c', 'core/task.c', 'core/task_arrays.c',
  'cache/burst.c', 'cache/hierarchy.c', 'cache/lru.c', 'cache/model.c', 'cache/simulator.c',
  'cache/predictor.c', 'cache/sites.c',
  'dispatch/catchup.c', 'dispatch/dispatch.c', 'dispatch/requests.c', 'dispatch/sample.c',
  'dispatch/seccomp.c', 'dispatch/siblings.c', 'dispatch/signals.c', 'dispatch/syscalls.c',
  'dispatch/takeover.c', 'dispatch/protection.c', 'dispatch/thread_status.c', 'dispatch/writes.c',
  'python/cpython.c', 'python/gaps.c', 'python/lines.c', 'python/memory.c', 'python/table.c',
  'sampler/timer.c',
  'analysis/chain.c', 'analysis/flow.c', 'analysis/iteration.c', 'analysis/loop_body.c',
  'analysis/loop_traits.c', 'analysis/stride.c',
  'block/items.c', 'block/metrics.c', 'block/operands.c', 'block/outline.c', 'block/probes.c',
  'block/soft_float.c', 'block/subnormal.c',
  back_end_sources,
  include_directories: trace_includes,
  c_args: trace_args,
  dependencies: decoder_dep,
  gnu_symbol_visibility: 'hidden',
  override_options: trace_options,
  pic: true,
)

trace_module = shared_module('gflops-trace', 'module.c',
  link_whole: trace_lib,
  include_directories: trace_includes,
  c_args: trace_args,
  link_args: ['-Wl,-z,now', '-Wl,-z,nodelete'],
  dependencies: decoder_dep,
  gnu_symbol_visibility: 'hidden',
  override_options: trace_options,
  install: true,
  install_dir: libdir / 'gflops',
)

launch_sources = files('loader/examine.c', 'loader/exec.c', 'loader/pieces.c')

# Programs at a fixed address need the place where the loader would be if it had one too.
loader_exe = executable('gflops-loader', launch_sources,
  'loader/image.c', 'loader/intercept.c', 'loader/main.c', 'loader/segments.c',
  link_whole: trace_lib,
  include_directories: trace_includes,
  c_args: trace_args,
  link_args: '-Wl,-z,now',
  dependencies: decoder_dep,
  override_options: trace_options,
  pie: true,
  install: true,
  install_dir: libdir / 'gflops',
)

launch_dep = declare_dependency(
  link_with: static_library('gflops-launch', launch_sources, 'base/kernel.c',
    include_directories: trace_includes,
    c_args: private_args,
    override_options: trace_options,
  ),
)

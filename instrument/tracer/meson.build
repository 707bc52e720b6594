tracer_option = get_option('tracer').require(host_machine.cpu_family() == 'x86_64',
  error_message: 'the tracer has a back end only for x86-64')
# Zydis 4.0 has no pkg-config file.
zydis_dep = cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h', required: tracer_option)
have_tracer = zydis_dep.found()
if not have_tracer
  assert(not (get_option('wheel') and tracer_option.allowed()),
    'Python has no other way to count than the tracer, which needs Zydis (libzydis-dev)')
  subdir_done()
endif
# Its version is no constant that the preprocessor can compare.
if cc.has_header_symbol('Zydis/Zydis.h', 'ZYDIS_MNEMONIC_TDPFP16PS')
  zydis_dep = declare_dependency(dependencies: zydis_dep, compile_args: '-DGFLOPS_HAVE_ZYDIS_4_1')
endif

trace_includes = [public_includes, private_includes, include_directories('x86_64/arch')]

# It runs between any two of the host's instructions, so it leaves the vector registers alone and
# calls nothing that it does not have itself.
trace_args = private_args + [
  '-mgeneral-regs-only', '-fno-stack-protector', '-fcf-protection=none', '-U_FORTIFY_SOURCE',
] + cc.get_supported_arguments('-fno-tree-loop-distribute-patterns', '-fno-builtin-bcmp')
trace_options = ['b_sanitize=none', 'b_lto=false', 'b_coverage=false']

trace_lib = static_library('gflops-translator',
  '../descendants.c', '../file_id.c', '../seccomp_filter.c',
  'base/bytes.c', 'base/globals.c', 'base/kernel.c', 'base/sparse.c', 'base/tree.c',
  'linux/actions.c', 'linux/call_targets.c', 'linux/maps.c', 'linux/maps_file.c', 'linux/origins.c',
  'linux/signal_stack.c', 'linux/sleep.c',
  'core/call_paths/path_tree.c',
  'core/code.c', 'core/hotspots.c', 'core/inspection.c', 'core/pages.c', 'core/paths.c',
  'core/publish.c', 'core/reading.c', 'core/slots.c', 'core/task.c', 'core/task_arrays.c',
  'cache/burst.c', 'cache/hierarchy.c', 'cache/lru.c', 'cache/model.c', 'cache/simulator.c',
  'cache/predictor.c', 'cache/sites.c',
  'dispatch/catchup.c', 'dispatch/dispatch.c', 'dispatch/requests.c', 'dispatch/sample.c',
  'dispatch/seccomp.c', 'dispatch/siblings.c', 'dispatch/signals.c', 'dispatch/syscalls.c',
  'dispatch/takeover.c', 'dispatch/protection.c', 'dispatch/thread_status.c', 'dispatch/writes.c',
  'python/cpython.c', 'python/gaps.c', 'python/lines.c', 'python/memory.c', 'python/table.c',
  'sampler/timer.c',
  'analysis/chain.c', 'analysis/iteration.c', 'analysis/loop_body.c', 'analysis/loop_traits.c',
  'analysis/stride.c',
  'x86_64/classify/classify.c', 'x86_64/classify/classify_table.c', 'x86_64/classify/isa_sets.c',
  'x86_64/classify/masked.c',
  'x86_64/cpu/calls.c', 'x86_64/cpu/cpu.c', 'x86_64/cpu/registers.c', 'x86_64/cpu/sample.c',
  'x86_64/cpu/switch.S',
  'x86_64/decode/address.c', 'x86_64/decode/decode.c', 'x86_64/decode/integer.c',
  'x86_64/decode/interpret.c', 'x86_64/decode/memo.c', 'x86_64/decode/soft_float.c',
  'x86_64/decode/widening.c',
  'x86_64/inspect/block_metrics.c', 'x86_64/inspect/flow.c', 'x86_64/inspect/loop.c',
  'x86_64/inspect/operands.c',
  'x86_64/inspect/loop_body.c', 'x86_64/inspect/subnormal.c',
  'x86_64/translate/amount.c', 'x86_64/translate/count.c', 'x86_64/translate/countdown.c',
  'x86_64/translate/emit.c', 'x86_64/translate/link.c', 'x86_64/translate/probe.c',
  'x86_64/translate/recover.c', 'x86_64/translate/returns.c', 'x86_64/translate/rewrite.c', 'x86_64/translate/shadow.c',
  'x86_64/translate/translate.c',
  include_directories: trace_includes,
  c_args: trace_args,
  dependencies: zydis_dep,
  gnu_symbol_visibility: 'hidden',
  override_options: trace_options,
  pic: true,
)

trace_module = shared_module('gflops-trace', 'module.c',
  link_whole: trace_lib,
  include_directories: trace_includes,
  c_args: trace_args,
  link_args: ['-Wl,-z,now', '-Wl,-z,nodelete'],
  dependencies: zydis_dep,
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
  dependencies: zydis_dep,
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

needed = get_option('test_dependencies')
cmocka_dep = dependency('cmocka', required: needed)
openmp_dep = dependency('openmp', language: 'c', required: needed)
has_tests = (cmocka_dep.found() and openmp_dep.found() and
             add_languages('cpp', native: false, required: needed))
optional_parts += {
  'test_dependencies': [has_tests, 'cmocka (libcmocka-dev), OpenMP and a C++ compiler (g++)'],
}
if not has_tests
  subdir_done()
endif

python = find_program('python3')

# No test may read or write the user's cache of peaks, and every sanitizer finding fails its test.
test_env = environment({
  'XDG_CACHE_HOME': meson.current_build_dir() / 'cache',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  'TSAN_OPTIONS': 'halt_on_error=1:die_after_fork=0:ignore_noninstrumented_modules=1',
  'PYTHONDONTWRITEBYTECODE': '1',
  'PYTHONPATH': meson.current_source_dir(),
  'GFLOPS_TEST_COMMAND': gflops_exe.full_path(),
  'GFLOPS_TEST_WRAPPER': meson.get_external_property('test_wrapper', ''),
})

# For tests that use the library as a user's program does.
sanitizes_threads = get_option('b_sanitize').contains('thread')
program_test_dep = declare_dependency(
  include_directories: private_includes,
  compile_args: ['-D_GNU_SOURCE', '-DSANITIZES_THREADS=@0@'.format(sanitizes_threads.to_int())],
  dependencies: [cmocka_dep, threads_dep],
)

# qemu's own choice has SVE of 512 bits.
other_emulated_cpus = {}
if host_machine.cpu_family() == 'aarch64' and meson.is_cross_build()
  other_emulated_cpus += {'neon': 'neoverse-n1'}
  foreach bits : [128, 256, 2048]
    other_emulated_cpus += {
      'sve@0@'.format(bits): 'max,sve-default-vector-length=@0@'.format(bits / 8),
    }
  endforeach
endif

tracer_parts = have_tracer ? [trace_module, loader_exe] : []

subdir('layers')
subdir('base')
subdir('macros')
subdir('install')
subdir('measure/machine')
subdir('model')
subdir('store')
subdir('text')
subdir('runtime/regions')
subdir('runtime/process')
subdir('tracer')
subdir('runtime/benchmark')
subdir('runtime/suite')
subdir('tracer/spans')
subdir('record/symbols')
subdir('runtime/hotspots')
subdir('commands')
subdir('compare')
subdir('record/run')
subdir('runtime/snapshots')
subdir('tracer/cache')
subdir('measure/counters')
subdir('released')
subdir('fuzz')
subdir('dashboard')
subdir('bindings')
subdir('derive')
subdir('merge')
subdir('monitoring')
subdir('docs')
subdir('bench')

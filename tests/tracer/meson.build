decode_words = executable('decode_words', 'a64_decoder/decode_words.c', a64_decoder_sources,
  files('../../instrument/table.c'),
  include_directories: [public_includes, private_includes],
)
test('a64_decoder', python, args: [files('a64_decoder/test_decoder.py'), decode_words],
  env: test_env, suite: 'trace', timeout: 120)

if not have_tracer
  subdir_done()
endif

test('self_contained', python, args: [files('test_self_contained.py'), '-v'],
  depends: trace_module, suite: 'trace',
  env: {'GFLOPS_TEST_TRACER': trace_module.full_path(), 'PYTHONDONTWRITEBYTECODE': '1'})

driver_dep = declare_dependency(
  sources: 'driver.c',
  compile_args: '-DTRACER_PATH="@0@"'.format(trace_module.full_path()),
  dependencies: [core_dep, program_test_dep],
)

# Programs that drive the tracer by driver.c. A CPU family adds its own, and what they all need.
driven_tests = {
  'timing_loops': files('test_timing_loops.c'),
  'peak_kernels': files('test_peak_kernels.c'),
}
subdir(tracer_family)
foreach name, sources : driven_tests
  program = executable('test_trace_' + name, sources,
    objects: classifier,
    include_directories: driven_includes,
    dependencies: [driver_dep, decoder_dep],
  )
  test('trace_' + name, program, depends: trace_module, env: test_env, suite: 'trace', timeout: 300)
endforeach

test('seccomp-filter',
  executable('test_seccomp_filter', 'test_seccomp_filter.c', dependencies: [core_dep, cmocka_dep]),
  suite: 'trace', env: test_env)

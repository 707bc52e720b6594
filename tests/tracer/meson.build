decode_words = executable('decode_words', 'a64_decoder/decode_words.c', a64_decoder_sources,
  files('../../instrument/table.c'),
  include_directories: [public_includes, private_includes],
)
test('a64_decoder', python, args: [files('a64_decoder/test_decoder.py'), decode_words],
  env: test_env, suite: 'trace', timeout: 120)

if not have_tracer
  subdir_done()
endif

test('self_contained', python, args: [files('test_self_contained.py'), tracer_family, '-v'],
  depends: trace_module, suite: 'trace',
  env: {'GFLOPS_TEST_TRACER': trace_module.full_path(), 'PYTHONDONTWRITEBYTECODE': '1',
        'GFLOPS_TEST_WRAPPER': meson.get_external_property('test_wrapper', '')})

driver_dep = declare_dependency(
  sources: 'driver.c',
  compile_args: '-DTRACER_PATH="@0@"'.format(trace_module.full_path()),
  dependencies: [core_dep, program_test_dep],
)

# Programs that drive the tracer by driver.c. A CPU family adds its own, and what they all need.
driven_tests = {
  'timing_loops': files('test_timing_loops.c'),
  'peak_kernels': files('test_peak_kernels.c'),
  'block_metrics': files('test_block_metrics.c', tracer_family / 'metric_loops.S'),
  'subnormals': files('test_subnormals.c', tracer_family / 'metric_loops.S'),
  'soft_float': files('test_soft_float.c'),
}
subdir(tracer_family)
foreach name, sources : driven_tests
  program = executable('test_trace_' + name, sources,
    objects: classifier,
    include_directories: driven_includes,
    dependencies: [driver_dep, decoder_dep],
  )
  test('trace_' + name, program, depends: trace_module, env: test_env, suite: 'trace', timeout: 300)
  foreach cpu, model : name in ['peak_kernels', 'timing_loops'] ? other_emulated_cpus : {}
    test('trace_@0@_@1@'.format(name, cpu), program, depends: trace_module,
      env: {'QEMU_CPU': model}, suite: 'trace', timeout: 300)
  endforeach
endforeach

# The tracer brings a memcpy of its own, which a sanitizer's runtime must not meet.
if get_option('b_sanitize') == 'none'
  program = executable('test_chains', 'test_chains.c', tracer_family / 'chains.c',
    link_with: trace_lib,
    include_directories: trace_includes,
    dependencies: [decoder_dep, program_test_dep],
  )
  test('chains', program, env: test_env, suite: 'trace')
endif

test('seccomp-filter',
  executable('test_seccomp_filter', 'test_seccomp_filter.c', dependencies: [core_dep, cmocka_dep]),
  suite: 'trace', env: test_env)

machine_tests = {
  'bandwidth': [],
  'cache': [],
  'clock': [],
  'kernels': [],
  'machine': [],
  'measuring': ['-Wl,--wrap=pthread_create'],
  'streams': [],
  'topology': [],
  'working_set': [],
}

if machine_family == 'x86_64'
  machine_tests += {'x86_features': []}
  list_kernels = executable('list_kernels', 'list_kernels.c', dependencies: core_dep)
  test('x86_loops', python, args: [files('test_x86_loops.py'), list_kernels],
    env: test_env, suite: 'machine')
  test('x86_streams', python, args: [files('test_x86_streams.py'), list_kernels],
    env: test_env, suite: 'machine')
endif

foreach name, link_args : machine_tests
  program = executable('test_' + name, 'test_@0@.c'.format(name),
    dependencies: [layer_deps['commands'], cmocka_dep], link_args: link_args)
  test(name, program, env: test_env, suite: 'machine', timeout: 60)
  foreach cpu, model : name in ['kernels', 'streams'] ? other_emulated_cpus : {}
    test(name + '_' + cpu, program, env: {'QEMU_CPU': model}, suite: 'machine', timeout: 60)
  endforeach
endforeach

test('small_stack',
  executable('test_small_stack', 'test_small_stack.c',
    c_args: '-DSANITIZES=@0@'.format((get_option('b_sanitize') != 'none').to_int()),
    dependencies: [gflops_dep, program_test_dep],
  ),
  env: test_env,
  suite: 'machine',
)

test('peak_memory', python,
  args: [
    files('test_peak_memory.py'),
    executable('one_region', 'one_region.c', dependencies: gflops_dep),
    hwloc_dep.found() ? 'hwloc' : 'none',
  ],
  depends: gflops_exe,
  env: test_env,
  suite: 'machine',
  timeout: 180,
)

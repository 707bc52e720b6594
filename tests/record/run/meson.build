if have_tracer
  test('space', executable('test_space', 'test_address_space.c',
    dependencies: [layer_deps['record'], cmocka_dep]),
    suite: 'run', env: test_env)
  test('load', executable('test_load', 'test_load.c',
    dependencies: [layer_deps['record'], m_dep, cmocka_dep]),
    suite: 'run', env: test_env)
endif

# What is traced is built as a user's program is, whatever the build's sanitizers.
subject_options = ['b_sanitize=none', 'b_lto=false', 'b_coverage=false', 'optimization=2']
subject_args = ['-D_GNU_SOURCE', '-g', '-fno-optimize-sibling-calls']
subject_args += host_machine.cpu_family() == 'aarch64' ? ['-mbranch-protection=standard'] : []

run_subjects = [
  shared_library('plugin', 'programs/plugin.c', override_options: subject_options),
  shared_library('for_python', 'programs/for_python.c', dependencies: [threads_dep, openmp_dep],
    override_options: subject_options),
  executable('observer', 'programs/observer.c', c_args: subject_args, build_rpath: '$ORIGIN',
    override_options: subject_options),
  executable('timed', 'programs/timed.c', c_args: subject_args,
    dependencies: [threads_dep, openmp_dep], override_options: subject_options),
  executable('regions', 'programs/regions.c', dependencies: gflops_dep),
]
mappings_exes = [
  executable('mappings', 'programs/mappings.c', c_args: subject_args,
    override_options: subject_options),
  executable('mappings-in-span', 'programs/mappings.c', c_args: '-DIN_SPAN',
    dependencies: gflops_dep),
]
run_subjects += mappings_exes
if have_tracer
  family = host_machine.cpu_family()
  run_subjects += [
    executable('growing', 'programs/growing.c', c_args: subject_args, dependencies: threads_dep,
      override_options: subject_options),
    executable('growing-in-span', 'programs/growing.c', c_args: [subject_args, '-DIN_SPAN'],
      dependencies: [gflops_dep, threads_dep]),
    executable('confined', 'programs/confined.c', c_args: subject_args, dependencies: threads_dep,
      override_options: subject_options),
    executable('generating', 'programs/generating.c', c_args: subject_args,
      dependencies: threads_dep, override_options: subject_options),
    executable('registering', 'programs/registering.c', c_args: subject_args,
      override_options: subject_options),
    executable('stacks', 'programs/stacks.c', c_args: subject_args, dependencies: m_dep,
      override_options: subject_options),
    executable('loops', 'programs/loops.c', 'programs/loop_kernels_@0@.S'.format(family),
      c_args: subject_args, dependencies: [gflops_dep, m_dep], override_options: 'optimization=2'),
    executable('integers', 'programs/integers_@0@.c'.format(family), c_args: subject_args,
      dependencies: threads_dep, override_options: subject_options),
    executable('phases', 'programs/phases.c', c_args: subject_args, dependencies: openmp_dep,
      override_options: subject_options),
    executable('calling', 'programs/calling.c', c_args: subject_args,
      override_options: subject_options),
    executable('calling-with-library', 'programs/calling.c', c_args: [subject_args,
      '-DWITH_LIBRARY'],
      dependencies: gflops_dep, override_options: 'optimization=2'),
  ]
endif
foreach name, link_args : {'worker': [], 'worker-static': '-static', 'worker-stripped': '-s'}
  run_subjects += executable(name, 'programs/worker.c', c_args: subject_args, link_args: link_args,
    dependencies: [threads_dep, m_dep], override_options: subject_options)
endforeach

foreach name : ['input', 'stand_in', 'counts', 'block_metrics', 'times', 'samples', 'regions',
                'oracle', 'programs', 'guest', 'mappings', 'limits', 'loops', 'paths', 'protection',
                'integers', 'jit', 'python']
  test(name.replace('_', '-'), python,
    args: [files('test_run_@0@.py'.format(name)), meson.current_build_dir(),
           get_option('b_sanitize'), obstacle],
    depends: [gflops_exe, gflops_lib, run_subjects, have_tracer ? [loader_exe, trace_module] : []],
    suite: 'run', env: test_env, timeout: 600)
endforeach

if obstacle == ''
  benchmark('run', python,
    args: [
      files('bench_run.py'),
      executable('recursion', 'recursion.c', c_args: '-fno-optimize-sibling-calls',
        override_options: subject_options),
      executable('generated', 'generated.c', override_options: subject_options),
    ],
    depends: [gflops_exe, loader_exe],
    env: test_env,
    timeout: 1800,
  )
  benchmark('metrics', python,
    args: [files('bench_metrics.py'),
           executable('many_regions', 'many_regions.c', dependencies: gflops_dep)],
    depends: [gflops_exe, tracer_parts],
    env: test_env,
    timeout: 600,
  )
  benchmark('python-lines', python,
    args: files('bench_python.py'),
    depends: [gflops_exe, loader_exe],
    env: test_env,
    timeout: 600,
  )
  benchmark('mappings', python,
    args: [files('bench_mappings.py'), mappings_exes, run_subjects[0]],
    depends: [gflops_exe, tracer_parts],
    env: test_env,
    timeout: 600,
  )
endif

subject_args = ['-O3', '-falign-loops=64']
benchmark('compare', python,
  args: [
    files('bench_compare.py'),
    executable('subject', 'subject.c', dependencies: gflops_dep, c_args: subject_args),
    executable('subject-whole', 'subject.c', dependencies: gflops_dep,
      c_args: subject_args + ['-DGFLOPS_DISABLE']),
  ],
  depends: gflops_exe,
  env: test_env,
  timeout: 3600,
)

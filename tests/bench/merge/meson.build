benchmark('merge', python, args: files('bench_merge.py'), depends: gflops_exe, env: test_env,
  timeout: 600)

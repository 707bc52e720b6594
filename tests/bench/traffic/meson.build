if obstacle == ''
  benchmark('traffic', python,
    args: [
      files('bench_traffic.py'),
      executable('kernels', traffic_kernels_source, c_args: traffic_kernel_args + native_args,
        dependencies: threads_dep, override_options: subject_options),
    ],
    depends: [gflops_exe, loader_exe],
    env: test_env,
    timeout: 1800,
  )
endif

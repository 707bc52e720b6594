if obstacle == ''
  benchmark('applications', python,
    args: [
      files('bench_applications.py'),
      '--loops',
      executable('loops', 'loops.c', c_args: ['-O3', native_args],
        dependencies: [openmp_dep, m_dep], override_options: subject_options),
    ],
    depends: [gflops_exe, loader_exe],
    env: test_env,
    timeout: 3600,
  )
endif

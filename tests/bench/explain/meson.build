explain_blas_dep = dependency('openblas', required: false)
# Its kernels are made for x86's vector widths and gathers.
if obstacle == '' and host_machine.cpu_family() == 'x86_64' and explain_blas_dep.found()
  kernel_flags = {
    'scalar': ['-fno-tree-vectorize', '-fno-tree-slp-vectorize'],
    'loops': ['-fno-tree-vectorize', '-fno-tree-slp-vectorize', '-fno-builtin'],
    'narrow': ['-mprefer-vector-width=128'],
    'wide': ['-mprefer-vector-width=512'],
  }
  kernel_libs = []
  foreach name, flags : kernel_flags
    kernel_libs += static_library(name, name + '.c',
      c_args: ['-march=native', '-ffp-contract=fast', '-fno-math-errno', '-fno-inline', flags],
      dependencies: [explain_blas_dep, openmp_dep, m_dep],
      override_options: ['optimization=3'],
    )
  endforeach
  benchmark('explain', python,
    args: [
      files('bench_explain.py'),
      executable('kernels', 'main.c', link_with: kernel_libs,
        dependencies: [gflops_dep, openmp_dep]),
    ],
    depends: [gflops_exe, loader_exe],
    env: test_env,
    timeout: 600,
  )
endif

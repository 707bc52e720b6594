if obstacle != ''
  subdir_done()
endif

traffic_kernels_source = files('kernels.c')
traffic_kernel_args = subject_args + '-O3'
traffic_kernels = executable('kernels', traffic_kernels_source, c_args: traffic_kernel_args,
  dependencies: threads_dep, override_options: subject_options)

doctor_dep = declare_dependency(
  link_with: static_library('gflops-doctor', 'errand.c', 'finding.c', 'hardware.c',
    'machine.c', 'sources.c',
    c_args: '-DGFLOPS_TRACER_BUILT=@0@'.format(have_tracer.to_int()),
    dependencies: core_dep,
  ),
  dependencies: [core_dep, parts_dep, run_dep],
)

# The core gives it the kernels, which libgflops does not export.
probe_exe = executable('gflops-probe', 'probe.c',
  dependencies: [gflops_dep, core_dep],
  install: true,
  install_dir: get_option('libdir') / 'gflops',
  install_rpath: '$ORIGIN/..',
)

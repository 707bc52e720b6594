# One for each MPI that is installed. Their compiler wrappers share the name mpicc, so each is found
# by its own name for pkg-config.
mpi_examples = {}
foreach name, package : {'openmpi': 'ompi-c', 'mpich': 'mpich'}
  mpi_dep = dependency(package, required: false, method: 'pkg-config', include_type: 'system')
  if mpi_dep.found() and not meson.is_cross_build()
    mpi_examples += {name: executable('heat-' + name, 'heat.c', dependencies: [gflops_dep, mpi_dep])}
  endif
endforeach

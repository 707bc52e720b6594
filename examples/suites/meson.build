example_suites = []
foreach name : ['multiply', 'dispatch', 'types', 'reorder'] + (openmp_dep.found() ? ['gemm'] : [])
  example_suites += executable(name, name + '.c',
    # Where a short loop lies can double its time.
    c_args: '-falign-loops=64',
    dependencies: [gflops_dep, name == 'gemm' ? openmp_dep : []],
    override_options: ['optimization=3'],
  )
endforeach

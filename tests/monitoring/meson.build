test('prometheus-format', python, args: files('test_format.py'), depends: gflops_exe,
  env: test_env, suite: 'monitoring', timeout: 120)
test('prometheus-textfile', python,
  args: [files('test_textfile.py'), meson.project_build_root() / 'tests/runtime/snapshots',
         get_option('b_sanitize'), obstacle],
  depends: [gflops_exe, gflops_lib, snapshot_programs, tracer_parts],
  env: test_env, suite: 'monitoring', timeout: 600)

# The MPI libraries leak, and race, in ways that are not ours to mend.
mpi_dep = dependency('mpich', required: false, method: 'pkg-config', include_type: 'system')
if get_option('b_sanitize') == 'none' and not meson.is_cross_build()
  uneven_ranks = []
  if mpi_dep.found()
    uneven_ranks = executable('uneven_ranks', 'uneven_ranks.c', dependencies: [gflops_dep, mpi_dep])
  endif
  test('prometheus-server', python,
    args: [files('test_server.py'), meson.current_build_dir() / 'uneven_ranks', obstacle],
    depends: [gflops_exe, gflops_lib, tracer_parts, uneven_ranks],
    env: test_env, suite: 'monitoring', timeout: 600)
endif

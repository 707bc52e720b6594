# For tests that use tests/installed.py.
installed_targets = [
  gflops_exe, gflops_lib, gflops_lib.get_static_lib(), tracer_parts, probe_exe, manual,
]
installed_targets += have_fortran ? [fortran_module] : []
installed_env = compiler_env
installed_env.set('GFLOPS_TEST_BUILD', meson.project_build_root())
installed_env.set('GFLOPS_TEST_SANITIZER', get_option('b_sanitize'))

foreach name : ['pkg_config', 'cmake', 'exports', 'man_pages', 'completions']
  test(name.replace('_', '-'), python, args: [files('test_@0@.py'.format(name)), '-v'],
    depends: installed_targets, suite: 'install', env: installed_env, timeout: 300)
endforeach

test('layout', executable('test_layout', 'test_layout.c', dependencies: [gflops_dep, program_test_dep]),
  suite: 'install', env: test_env)

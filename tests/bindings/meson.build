# Compilers differ on fusing a product into a sum across the call of an operator.
twins_dep = declare_dependency(compile_args: '-ffp-contract=off',
  dependencies: [counted_dep, program_test_dep, m_dep])

# Unoptimized: that is far quicker to compile, and tests/bench/counted checks optimized counts.
unoptimized = ['optimization=0', 'debug=false']
test('counted',
  executable('counted', 'counted.cpp', override_options: unoptimized,
    dependencies: [twins_dep, dependency('openmp', language: 'cpp')]),
  suite: 'languages', env: test_env)

eigen_dep = dependency('eigen3', version: '>= 3.4', include_type: 'system', required: false)
if eigen_dep.found() and get_option('b_sanitize') == 'none' and not meson.is_cross_build()
  test('eigen',
    executable('eigen', 'eigen.cpp', override_options: unoptimized,
      dependencies: [twins_dep, eigen_dep]),
    suite: 'languages', env: test_env)
endif

foreach name, built : {'cpp': true, 'fortran': have_fortran, 'python': have_python,
                       'julia': true}
  if built
    test(name, python, args: [files('test_@0@.py'.format(name)), '-v'],
      depends: installed_targets, suite: 'languages', env: installed_env, timeout: 300)
  endif
endforeach

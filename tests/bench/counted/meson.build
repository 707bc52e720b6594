# As in ../overhead, whose driver this shares, the kernels are built with each compiler found here.
if meson.is_cross_build() or get_option('b_sanitize') != 'none'
  subdir_done()
endif

counted_objects = []
counted_builds = ''
foreach family, compiler_name : {'gcc': 'g++', 'clang': 'clang++'}
  compiler = find_program(compiler_name, required: false)
  foreach level : compiler.found() ? ['O2', 'O3'] : []
    build = family + '_' + level
    counted_builds += ' X(@0@)'.format(build)
    counted_objects += custom_target(input: 'kernels.cpp', output: build + '.o',
      depfile: build + '.d',
      command: [compiler, '-' + level, '-std=gnu++17', '-ffp-contract=off', kernel_flags,
                '-DKERNELS=' + build, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])
  endforeach
endforeach

if counted_objects.length() > 0
  counted_overhead = executable('counted-overhead', overhead_sources, counted_objects,
    c_args: ['-DBUILDS=' + counted_builds, '-DTARGET_MEAN=1.3'],
    include_directories: private_includes,
    dependencies: [counted_dep, cmocka_dep, m_dep])
  benchmark('counted-overhead', counted_overhead, env: test_env, timeout: 120)
  test('counted-optimized', counted_overhead, args: '--check', suite: 'languages', env: test_env)
endif

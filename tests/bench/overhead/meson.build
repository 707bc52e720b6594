# The target holds for both compilers at once, so the kernels are built with each one found here,
# whichever builds the project, and with no flags but these.
root = meson.project_source_root()
kernel_flags = [
  '-fPIE', '-falign-loops=64', '-falign-functions=64',
  '-I' + root, '-I' + root / 'instrument/include', '-I' + root / 'lib/include',
]

overhead_sources = files('overhead.c', 'workspace.c')

kernel_objects = []
kernel_builds = ''
foreach compiler_name : meson.is_cross_build() ? [] : ['gcc', 'clang']
  compiler = find_program(compiler_name, required: false)
  foreach level : compiler.found() ? ['O2', 'O3'] : []
    build = compiler_name + '_' + level
    kernel_builds += ' X(@0@)'.format(build)
    foreach mode, flags : {'counted': [], 'disabled': ['-DGFLOPS_DISABLE']}
      table = build + '_' + mode
      kernel_objects += custom_target(input: 'kernels.c', output: table + '.o', depfile: table + '.d',
        command: [compiler, '-' + level, '-std=gnu11', kernel_flags, flags, '-DKERNELS=' + table,
                  '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])
    endforeach
  endforeach
endforeach

if kernel_objects.length() > 0
  overhead = executable('overhead', overhead_sources, kernel_objects,
    c_args: '-DBUILDS=' + kernel_builds,
    include_directories: private_includes,
    dependencies: [counted_dep, cmocka_dep, m_dep])
  benchmark('macro-overhead', overhead, env: test_env, timeout: 120)
endif

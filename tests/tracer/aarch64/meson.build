classifier = []
driven_includes = []

driven_tests += {'memory_operations': files('test_memory_operations.c')}

subdir('random')
subdir('emitted')

clang = find_program('clang', required: false, native: true)
compilers = {'own': cc.cmd_array()}
if clang.found()
  compilers += {'clang': [clang, '--target=aarch64-linux-gnu']}
endif
foreach compiler, command : compilers
  sources = files('test_compiled_chains.c')
  foreach name, options : {
    'unoptimized': ['-O0'],
    'optimized': ['-O2'],
    'unrolled': ['-O3', '-funroll-loops'],
    'for_sve': ['-O3', '-march=armv8.2-a+sve'],
  }
    sources += custom_target(input: 'compiled_loops.c', output: '@0@_@1@.o'.format(compiler, name),
      command: [command, options, '-fPIE', '-DNAME=' + name, '-c', '@INPUT@', '-o', '@OUTPUT@'])
  endforeach
  driven_tests += {'compiled_chains_' + compiler: sources}
endforeach

# LLVM's routines for long double, in the place of libgcc's.
builtins = run_command('sh', '-c', 'ls "$0"/usr/lib/llvm-*/lib/clang/*/lib/linux/*builtins-aarch64.a',
  meson.get_external_property('sys_root', ''), check: false).stdout().split()
if builtins.length() > 0
  program = executable('test_trace_soft_float_llvm', '../driver.c', '../test_soft_float.c',
    c_args: ['-DLLVM_ROUTINES', '-DTRACER_PATH="@0@"'.format(trace_module.full_path())],
    link_args: builtins[0],
    dependencies: [core_dep, program_test_dep],
  )
  test('trace_soft_float_llvm', program, depends: trace_module, env: test_env, suite: 'trace')
endif

if get_option('b_sanitize') == 'none'
  program = executable('test_integers', 'test_integers.c',
    link_with: trace_lib,
    include_directories: trace_includes,
    dependencies: program_test_dep,
  )
  test('integer_instructions', program, env: test_env, suite: 'trace')
endif

family_spans = files('spans.c', 'hold_registers.S')

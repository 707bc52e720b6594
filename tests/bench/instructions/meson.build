qemu_plugins = get_variable('qemu_plugins', {})
if 'counter' not in qemu_plugins
  subdir_done()
endif

# Each has its sources, its level of optimization, its other options and its libraries.
counted_programs = {}
foreach level : ['2', '3']
  vectorizing = ['-ftree-vectorize', '-fopenmp-simd']
  counted_programs += {
    'scalar-O' + level: ['loops.c', level, ['-fno-tree-vectorize', '-Wno-unknown-pragmas'], []],
    'neon-O' + level: ['loops.c', level, vectorizing, []],
    'sve-O' + level: ['loops.c', level, [vectorizing, '-march=armv8.2-a+sve'], []],
  }
endforeach
counted_blas = dependency('openblas', required: false)
if counted_blas.found()
  counted_programs += {'openblas': ['dgemm.c', '2', [], counted_blas]}
endif

programs = []
foreach name, parts : counted_programs
  programs += executable(name, 'main.c', parts[0],
    c_args: parts[2],
    override_options: ['optimization=' + parts[1]],
    dependencies: [driver_dep, parts[3]],
  )
endforeach
benchmark('instructions', python,
  args: [files('bench_instructions.py'), qemu_plugins['counter'], programs],
  depends: trace_module, env: test_env, timeout: 900)

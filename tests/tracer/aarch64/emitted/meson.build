# By hand, so that no sanitizer or atomic instruction takes the place of the exclusive sequences.
atomics_compilers = {'own': [cc.cmd_array(), '-mno-outline-atomics'],
                     'outline': [cc.cmd_array(), '-moutline-atomics']}
atomics_clang = find_program('clang', required: false, native: true)
if atomics_clang.found()
  atomics_compilers += {'clang': [atomics_clang, '--target=aarch64-linux-gnu', '-mno-outline-atomics']}
endif
compilations = []
compilation_names = []
foreach compiler, command : atomics_compilers
  foreach level : ['0', '2', 's']
    name = compiler + '_O' + level
    compilation_names += 'X(@0@)'.format(name)
    compilations += custom_target(input: 'atomics.c', output: name + '.o',
      command: [command, '-O' + level, '-march=armv8-a', '-fPIE', '-DNAME=' + name,
                '-c', '@INPUT@', '-o', '@OUTPUT@'])
  endforeach
endforeach
trace_atomics = executable('test_trace_atomics', 'test_atomics.c', compilations,
  c_args: '-DCOMPILATIONS=' + ' '.join(compilation_names), dependencies: driver_dep)
test('trace_atomics', trace_atomics, depends: trace_module, env: test_env, suite: 'trace')

if (not meson.get_external_property('test_wrapper', '').startswith('qemu-aarch64') or
    not add_languages('c', native: true, required: false))
  subdir_done()
endif

qemu_plugins = {}
foreach name : ['counter', 'interrupter', 'rules']
  qemu_plugins += {name: shared_module(name, name + '.c', name == 'counter' ? [] : 'zones.c',
    c_args: '-Wno-unused-parameter', override_options: ['b_sanitize=none'], native: true)}
endforeach
test('emitted', python,
  args: [files('test_emitted.py'), find_program('aarch64-linux-gnu-objdump').full_path(),
         trace_module, qemu_plugins['rules'], qemu_plugins['interrupter'],
         trace_atomics, trace_random, trace_bytes, '-v'],
  env: test_env, suite: 'trace', timeout: 300)

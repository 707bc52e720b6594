random_lib = static_library('random-programs',
  'arithmetic.c', 'builder.c', 'context.c', 'flow.c', 'forms.c', 'loops.c', 'plain.c', 'program.c',
  'run.c', 'switch.S', '../../random/common.c', '../../random/handlers.c',
  # The assembler must know every extension, and the compiler use none.
  c_args: ['-march=armv8.6-a+fp16+fp16fml+sve2+f32mm', '-fno-tree-vectorize',
           '-fno-tree-slp-vectorize'],
  dependencies: [core_dep, program_test_dep],
)
trace_random = executable('test_trace_random', '../../random/test_random.c',
  link_with: random_lib, dependencies: driver_dep)
trace_bytes = executable('test_trace_bytes', 'test_bytes.c',
  link_with: random_lib, dependencies: driver_dep)

# By the end of the tests' names: what qemu emulates, and the first seed. Hardware is what it is.
random_cpus = {'': ['', '1']}
if meson.get_external_property('test_wrapper', '').startswith('qemu-aarch64')
  random_cpus = {'': ['cortex-a72', '1']}
  # At 2,048 bits the registers no longer fit in the fixed part of a signal frame.
  foreach bits : [128, 256, 512, 2048]
    cpu = 'max,pauth-impdef=on,sve-default-vector-length=@0@'.format(bits / 8)
    random_cpus += {'_sve@0@'.format(bits): [cpu, bits.to_string()]}
  endforeach
endif
foreach suffix, cpu : random_cpus
  foreach name, program : {'random': trace_random, 'bytes': trace_bytes}
    test('trace_' + name + suffix, program, args: [cpu[0] == '' ? '8' : '2', cpu[1]],
      env: {'QEMU_CPU': cpu[0], 'UBSAN_OPTIONS': 'halt_on_error=1'},
      depends: trace_module, suite: 'trace', timeout: 300)
  endforeach
endforeach

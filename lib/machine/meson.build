machine_sources = files(
  'bandwidth.c',
  'cache.c',
  'cgroup.c',
  'cpu_list.c',
  'describe.c',
  'gauge.c',
  'gauging.c',
  'given.c',
  'json.c',
  'kernel.c',
  'machine.c',
  'memory_cache.c',
  'require.c',
  'second_look.c',
  'siblings.c',
  'simulated.c',
  'stream.c',
  'stream_portable.c',
  'survey.c',
  'sysfile.c',
  'team.c',
  'topology.c',
  'trial.c',
  'twin.c',
)

# An assembler that lacks the newest instructions costs only the f16 and bf16 kernels.
machine_family = host_machine.cpu_family()
if machine_family == 'x86_64'
  machine_sources += files('x86_64/cpu.c', 'x86_64/gauge_loops.c', 'x86_64/gauges.S',
                           'x86_64/kernels.c', 'x86_64/loops.S', 'x86_64/streams.S')
  newest_instructions = 'vaddph %zmm0, %zmm1, %zmm1; tdpbf16ps %tmm2, %tmm1, %tmm0'
elif machine_family == 'aarch64'
  machine_sources += files('aarch64/cpu.c', 'aarch64/loops.S', 'aarch64/streams.S')
  newest_instructions = '.arch armv8.2-a+fp16+bf16; bfdot v1.4s, v0.8h, v0.8h'
else
  machine_family = 'generic'
  machine_sources += files('generic/cpu.c')
endif

if machine_family != 'generic' and cc.compiles('__asm__("@0@");'.format(newest_instructions),
                                               name: 'f16 and bf16 instructions')
  private_args += '-DGFLOPS_ASSEMBLES_16_BIT'
endif

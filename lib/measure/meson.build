measure_sources = files(
  'core_roofs.c', 'describe.c', 'given_peaks.c', 'profile_roofs.c', 'simulated_caches.c',
  'system_state.c',
  'counters/availability.c', 'counters/event_set.c', 'counters/figures.c', 'counters/flop_events.c',
  'counters/papi.c', 'counters/plan.c', 'counters/validate.c',
  'kernels/kernel.c', 'kernels/reference.c', 'kernels/stream.c', 'kernels/stream_portable.c',
  'kernels/timing_loop.c',
  'memory/bandwidths.c', 'memory/hierarchy.c', 'memory/walk.c', 'memory/working_set.c',
  'timing/core_clock.c', 'timing/peak_cache.c', 'timing/per_cycle.c', 'timing/survey.c',
  'timing/team.c',
)

# An assembler that lacks the newest instructions costs only the f16, bf16 and integer kernels.
machine_family = host_machine.cpu_family()
if machine_family == 'x86_64'
  measure_sources += files(
    'kernels/x86_64/cpu.c', 'kernels/x86_64/kernels.c', 'kernels/x86_64/loops.S',
    'kernels/x86_64/streams.S', 'kernels/x86_64/timing_loops.S',
  )
  newest_instructions = 'vaddph %zmm0, %zmm1, %zmm1; tdpbf16ps %tmm2, %tmm1, %tmm0'
elif machine_family == 'aarch64'
  measure_sources += files(
    'kernels/aarch64/cpu.c', 'kernels/aarch64/kernels.c', 'kernels/aarch64/loops.S',
    'kernels/aarch64/streams.S', 'kernels/aarch64/timing_loops.S',
  )
  newest_instructions = '.arch armv8.6-a+fp16+sve; fadd h1, h1, h0; bfdot z1.s, z0.h, z0.h'
else
  machine_family = 'generic'
  measure_sources += files(
    'kernels/generic/cpu.c',
  )
endif

if machine_family != 'generic' and cc.compiles('__asm__("@0@");'.format(newest_instructions),
                                               name: 'f16 and bf16 instructions')
  private_args += '-DGFLOPS_ASSEMBLES_16_BIT'
endif

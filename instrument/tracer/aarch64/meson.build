# No library that Debian has can decode SVE without a C library under it.
decoder_dep = declare_dependency()

# Outline atomics are libgcc's, and are chosen by a constructor. x28 holds the task in C too.
back_end_args = ['-mno-outline-atomics', '-ffixed-x28']
back_end_sources = a64_decoder_sources + files(
  # cpu
  'cpu/calls.c', 'cpu/cpu.c', 'cpu/frames.c', 'cpu/sample.c', 'cpu/switch.S',

  # decode
  'decode/step.c',

  # inspect
  'inspect/flow.c', 'inspect/integer.c', 'inspect/interpret.c', 'inspect/soft_float.c',
  'inspect/subnormal.c', 'inspect/sum.c',

  # translate
  'translate/borrow.c', 'translate/count.c', 'translate/emit.c', 'translate/link.c',
  'translate/plan.c', 'translate/probe.c', 'translate/recover.c', 'translate/returns.c',
  'translate/rewrite.c', 'translate/run.c', 'translate/shadow.c', 'translate/translate.c',
)

# No library that Debian has can decode SVE without a C library under it.
decoder_dep = declare_dependency()

# Outline atomics are libgcc's, and are chosen by a constructor.
back_end_args = ['-mno-outline-atomics']
back_end_sources = files(
  # classify

  # cpu

  # decode

  # inspect
  'inspect/flow.c', 'inspect/integer.c', 'inspect/interpret.c', 'inspect/soft_float.c',
  'inspect/subnormal.c', 'inspect/sum.c',

  # translate
)

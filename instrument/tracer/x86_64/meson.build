# Zydis 4.0 has no pkg-config file.
decoder_dep = cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h', required: tracer_option)
# Its version is no constant that the preprocessor can compare.
if decoder_dep.found() and cc.has_header_symbol('Zydis/Zydis.h', 'ZYDIS_MNEMONIC_TDPFP16PS')
  decoder_dep = declare_dependency(dependencies: decoder_dep,
    compile_args: '-DGFLOPS_HAVE_ZYDIS_4_1')
endif

back_end_args = ['-fcf-protection=none']
classifier_sources = files(
  'classify/classify.c', 'classify/classify_table.c', 'classify/isa_sets.c', 'classify/masked.c',
)
back_end_sources = classifier_sources + files(
  'cpu/calls.c', 'cpu/cpu.c', 'cpu/registers.c', 'cpu/sample.c', 'cpu/switch.S',
  'decode/address.c', 'decode/decode.c', 'decode/integer.c', 'decode/interpret.c', 'decode/memo.c',
  'decode/soft_float.c', 'decode/widening.c',
  'inspect/flow.c', 'inspect/loop.c',
  'translate/amount.c', 'translate/count.c', 'translate/countdown.c', 'translate/emit.c',
  'translate/link.c', 'translate/probe.c', 'translate/recover.c', 'translate/returns.c',
  'translate/rewrite.c', 'translate/shadow.c', 'translate/translate.c',
)

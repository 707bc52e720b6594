classifier = trace_lib.extract_objects(classifier_sources)
foreach name : ['classify', 'mnemonics']
  program = executable('test_' + name, 'test_@0@.c'.format(name), table_sources,
    objects: classifier,
    include_directories: public_includes,
    dependencies: [decoder_dep, program_test_dep],
  )
  test(name, program, env: test_env, suite: 'trace', timeout: 120)
endforeach

driven_includes = include_directories('random')
driven_tests += {
  'masked': files('test_masked.c'),
  'random': files(
    'random/builder.c', 'random/floating.c', 'random/flow.c', 'random/context.c',
    'random/integer.c', 'random/loops.c', 'random/program.c', 'random/run.c', 'random/switch.S',
    '../random/common.c', '../random/handlers.c', '../random/test_random.c',
  ),
}

family_spans = files('spans.c')

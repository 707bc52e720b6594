# Built as run.sh does, these are libFuzzer's programs. Otherwise they are tests, each of which
# tries the same few changes of its seeds every time.
guided = get_option('c_args').contains('-fsanitize=fuzzer-no-link')

fuzz_dep = declare_dependency(
  link_whole: static_library('harness', 'harness.c', 'mutate.c', guided ? 'guided.c' : 'replay.c',
    dependencies: [core_dep, cmocka_dep.partial_dependency(compile_args: true)]),
  link_args: guided ? '-fsanitize=fuzzer' : [],
  dependencies: core_dep,
)

harnesses = {
  'cache': {'rounds': 300, 'seeds': files('../released/cache.json')},
  'jit': {
    'rounds': 3000,
    'seeds': files('seeds/lines.jitdump', 'seeds/debug.object'),
    'build': {
      'dependencies': [fuzz_dep, layer_deps['record']],
      'link_args': '-Wl,--wrap=gflops_send,--wrap=gflops_send_problem',
    },
  },
  'perf_map': {
    'rounds': 3000,
    'seeds': files('seeds/node.map', 'seeds/java.map', 'seeds/hole.map'),
    'build': {
      'dependencies': [fuzz_dep, layer_deps['record']],
      'link_args': '-Wl,--wrap=gflops_send,--wrap=gflops_send_problem',
    },
  },
  'problems': {
    'rounds': 100,
    'seeds': files('seeds/sweeps.batch', 'seeds/windows.batch'),
    'sources': files('../../lib/runtime/suite/input/batch_file.c',
      '../../lib/runtime/suite/problem.c',
      '../../lib/runtime/suite/input/register.c', '../../lib/runtime/suite/input/values.c'),
  },
  'profile': {
    'rounds': 48,
    'seeds': files('../commands/version1.json', '../released/regions.json', '../released/run.json',
      '../released/suite.json', 'seeds/rank.json', 'seeds/traced.json', 'seeds/merged.json',
      'seeds/extremes.json'),
    'build': {
      'dependencies': [fuzz_dep, layer_deps['commands']],
      'link_args': '-Wl,--wrap=gflops_machine_is_here',
    },
  },
  'settings': {'rounds': 500, 'seeds': files('seeds/settings.txt')},
}

# These map memory behind ThreadSanitizer's back.
if obstacle == ''
  tracer_build = {'dependencies': [fuzz_dep, layer_deps['record']],
    'include_directories': trace_includes}
  elf_seeds = custom_target('elf-seeds', output: ['fixed.elf', 'movable.elf'],
    command: [python, files('make_elf.py'), host_machine.cpu_family(), '@OUTPUT@'])
  harnesses += {
    'maps': {
      'rounds': 1000,
      'seeds': files('seeds/plain.maps', 'seeds/long_path.maps'),
      'sources': files('../../instrument/tracer/base/kernel.c', '../../instrument/tracer/linux/maps.c',
                       '../../instrument/tracer/linux/maps_file.c', '../../instrument/tracer/base/tree.c'),
      'build': tracer_build,
    },
    'program': {
      'rounds': 3000,
      'seeds': [elf_seeds, files('seeds/blanks.script', 'seeds/long.script')],
      'sources': files('../../instrument/tracer/base/kernel.c', '../../instrument/tracer/loader/examine.c',
        '../../instrument/tracer/loader/segments.c'),
      'build': tracer_build,
    },
  }
endif

foreach name, harness : harnesses
  program = executable('fuzz-' + name, name + '.c', harness.get('sources', []),
    kwargs: harness.get('build', {'dependencies': fuzz_dep}))
  if guided
    run_target('run-fuzz-' + name, command: [files('guide.sh'), program, harness['seeds']])
  else
    test(name, program, args: [harness['rounds'].to_string(), harness['seeds']], suite: 'fuzz',
      env: test_env, timeout: 300)
  endif
endforeach

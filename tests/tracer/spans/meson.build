if not tracer_suits_cpu
  obstacle = 'x86-64 and aarch64'
elif sanitizes_threads
  obstacle = 'ThreadSanitizer'
else
  obstacle = have_tracer ? '' : 'Zydis'
endif
tracer_module = obstacle == '' ? [trace_module] : []

auto_scenes = [
  executable('scenes', 'scenes.c', dependencies: [gflops_dep, program_test_dep]),
  executable('scenes-static', 'scenes.c', dependencies: [gflops_static_dep, program_test_dep]),
  executable('scenes-timed', 'scenes.c', c_args: '-DGFLOPS_TIME_ONLY',
    dependencies: [gflops_dep, program_test_dep]),
]
test('scenes', python,
  args: [files('test_scenes.py'), meson.current_build_dir(), get_option('b_sanitize'), obstacle],
  depends: [gflops_exe, auto_scenes, tracer_module], suite: 'auto', env: test_env, timeout: 300)

if obstacle != ''
  subdir_done()
endif

adding = shared_module('adding', 'plugin.c', c_args: '-DDIVIDES=0')
dividing = shared_module('dividing', 'plugin.c', c_args: '-DDIVIDES=1')

plugin_paths = [
  '-DADDING_PLUGIN="@0@"'.format(adding.full_path()),
  '-DDIVIDING_PLUGIN="@0@"'.format(dividing.full_path()),
]

torture = executable('torture', 'torture.c', c_args: plugin_paths,
  dependencies: [gflops_dep, program_test_dep])
test('torture', torture, args: ['4', '1'], depends: [tracer_module, adding, dividing],
  suite: 'auto', env: test_env, timeout: 300)
if have_tracer and obstacle == '' and get_option('b_sanitize') == 'none'
  test('torture-sampled', python,
    args: [files('torture_sampled.py'), torture.full_path(), '3', '1'],
    depends: [gflops_exe, torture, tracer_module, loader_exe, adding, dividing],
    suite: 'auto', env: test_env, timeout: 300)
endif

# Each has its sources, and its other arguments to executable().
auto_tests = {
  'exceptions': ['exceptions.cpp', {}],
  'cancellation-unwound': ['cancellation.c', {'c_args': '-fexceptions'}],
  'cpu-family': [family_spans, {}],
  'modules': ['modules.c', {'c_args': plugin_paths}],
  'openmp': ['libraries/openmp.c', {'dependencies': openmp_dep}],
}
foreach name : ['breakpoints', 'confinement', 'running',
                'bystanders', 'cancellation', 'faults', 'jumps', 'processes', 'regions',
                'rewriting', 'scarcity', 'signals', 'state', 'takeover', 'threads']
  auto_tests += {name: [name + '.c', {}]}
endforeach

foreach name, library : {'blas': 'openblas', 'fftw': 'fftw3'}
  found = dependency(library, required: false)
  if found.found()
    auto_tests += {name: ['libraries' / name + '.c', {'dependencies': found}]}
  else
    test(name, python, args: ['-c', 'print("needs @0@"); exit(77)'.format(library)], suite: 'auto')
  endif
endforeach

# Compiled by hand, so that the build's sanitizers and C compiler need not suit gfortran.
gfortran = find_program('gfortran', required: false)
if gfortran.found()
  axpy = custom_target('axpy', input: 'libraries/axpy.f90', output: 'axpy.o',
    command: [gfortran, '-O3', '-ffp-contract=off', '-fPIC', '-c', '@INPUT@', '-o', '@OUTPUT@'])
  auto_tests += {'fortran': [['libraries/fortran.c', axpy], {}]}
else
  test('fortran', python, args: ['-c', 'print("needs gfortran"); exit(77)'], suite: 'auto')
endif

foreach name, parts : auto_tests
  needed = [gflops_dep, program_test_dep, parts[1].get('dependencies', [])]
  test(name, executable(name, parts[0], kwargs: parts[1] + {'dependencies': needed},
      include_directories: '..' / tracer_family),
    depends: [tracer_module, adding, dividing], suite: 'auto', env: test_env, timeout: 120)
endforeach

# Stays, whatever the project's version, for as long as programs linked against a release still run.
soversion = '0'
soname = 'libgflops.so.' + soversion

subdir('base')
subdir('model')
subdir('store')
subdir('merge')
subdir('derive')
subdir('measure')
subdir('text')
subdir('runtime')
subdir('bindings')

library_deps = [papi_dep, jansson_dep, xxhash_dep, unwind_dep, threads_dep, m_dep]
private_dep = declare_dependency(
  include_directories: [public_includes, private_includes],
  compile_args: private_args,
  dependencies: library_deps,
)

# Each layer, from the bottom up, becomes an archive, and a dependency that has those it may use.
# tests/layers links each against these alone, so a call upwards fails to build.
library_layers = {
  'base': {'sources': base_sources, 'uses': []},
  'model': {'sources': model_sources + table_sources, 'uses': ['base']},
  'store': {'sources': store_sources, 'uses': ['model']},
  'merge': {'sources': merge_sources, 'uses': ['model']},
  'derive': {'sources': derive_sources, 'uses': ['model']},
  'measure': {'sources': measure_sources, 'uses': ['model']},
  'text': {'sources': text_sources, 'uses': ['derive']},
  'runtime': {
    'sources': runtime_sources + counter_sources + descendants_sources,
    'uses': ['store', 'measure', 'text'],
    'args': runtime_args,
  },
  'bindings': {'sources': bindings_sources, 'uses': ['runtime'], 'args': runtime_args},
}
# A profile gives the same figures to the last digit on any CPU, with or without FMA.
layer_args = ['-ffp-contract=off']
layer_libs = {}
layer_deps = {}
layers_below = {}
foreach name, layer : library_layers
  below = [private_dep]
  # A section for each function lets the linker leave out those that libgflops never calls.
  archive = static_library('gflops-' + name, layer['sources'],
    c_args: ['-ffunction-sections', '-fdata-sections', layer_args, layer.get('args', [])],
    dependencies: below,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
  foreach used : layer['uses']
    below += layer_deps[used]
  endforeach
  layer_libs += {name: archive}
  layer_deps += {name: declare_dependency(link_with: archive, dependencies: below)}
  layers_below += {name: below}
endforeach

# These have no constructors and wrap nothing, so the command and unit tests can link them without
# being profiled themselves.
core_dep = declare_dependency(
  dependencies: [
    layer_deps['store'], layer_deps['merge'], layer_deps['measure'], layer_deps['text'],
  ],
)

# In the build tree too, the module is in gflops/ beside the library.
run_command('ln', '-sfn', '../instrument/tracer', meson.current_build_dir() / 'gflops',
  check: true)

library_archives = []
foreach name : ['bindings', 'runtime', 'text', 'measure', 'derive', 'store', 'model', 'base']
  library_archives += layer_libs[name]
endforeach
exports = meson.current_source_dir() / 'exports.map'

gflops_lib = both_libraries('gflops',
  link_whole: library_archives,
  # Lazy binding would save the vector registers on a host's stack, which may be small.
  link_args: ['-Wl,--version-script=' + exports, '-Wl,-z,nodelete', '-Wl,-z,now',
              '-Wl,--gc-sections'],
  link_depends: exports,
  dependencies: library_deps,
  gnu_symbol_visibility: 'hidden',
  # A wheel holds no links, so there the file itself has the soname.
  version: get_option('wheel') ? soversion : meson.project_version(),
  soversion: soversion,
  install: true,
  install_dir: libdir,
)
gflops_dep = declare_dependency(
  link_with: gflops_lib,
  include_directories: public_includes,
  dependencies: m_dep,
)
gflops_static_dep = declare_dependency(
  link_args: '-Wl,-rpath,' + meson.current_build_dir(), # where it finds the tracer
  link_with: gflops_lib.get_static_lib(),
  include_directories: public_includes,
  dependencies: library_deps,
)

install_subdir('include', install_dir: get_option('includedir'), strip_directory: true)

# What a project gets that has this one as a subproject.
fortran_parts = {}
if have_fortran
  fortran_parts = {'sources': fortran_module, 'include_directories': 'bindings/fortran'}
endif
meson.override_dependency('gflops',
  declare_dependency(dependencies: gflops_dep, kwargs: fortran_parts), static: false)
meson.override_dependency('gflops',
  declare_dependency(dependencies: gflops_static_dep, kwargs: fortran_parts), static: true)

# The run path lets a program find the library in any prefix. libunwind must stay out of this file:
# see runtime/support/unwind.c.
system_prefix = get_option('prefix') == '/usr'
import('pkgconfig').generate(
  name: 'gflops',
  description: 'Count floating-point operations, and rate them against the measured peak',
  libraries: ['-L${libdir}', system_prefix ? [] : '-Wl,-rpath,${libdir}', '-lgflops', '-lm'],
  libraries_private: ['-pthread'],
  requires_private: [papi_dep, jansson_dep],
  extra_cflags: fortran_cflags,
  variables: python_variables + ['juliadir=${prefix}' / julia_dir],
)

installed_include_folders = [get_option('includedir')] + (have_fortran ? [fortran_dir] : [])
subdir('cmake')

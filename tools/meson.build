subdir('record')
subdir('formats')
subdir('dashboard')
subdir('commands')

# These go on from the layers in lib/meson.build, by the same rules.
tool_layers = {
  'record': {
    'sources': record_sources,
    'uses': ['store', 'merge', 'measure'],
    'needs': record_needs,
    'args': record_args,
    'includes': have_tracer ? trace_includes : [],
  },
  'formats': {'sources': formats_sources, 'uses': ['store', 'text']},
  'dashboard': {'sources': dashboard_sources, 'uses': ['formats']},
  'commands': {
    'sources': commands_sources,
    'uses': ['record', 'dashboard'],
    'needs': hwloc_dep,
    'args': '-DGFLOPS_TRACER_BUILT=@0@'.format(have_tracer.to_int()),
  },
}
foreach name, layer : tool_layers
  below = [private_dep, layer.get('needs', [])]
  archive = static_library('gflops-' + name, layer['sources'],
    c_args: [layer_args, layer.get('args', [])],
    include_directories: layer.get('includes', []),
    dependencies: below,
    pic: true,
  )
  foreach used : layer['uses']
    below += layer_deps[used]
  endforeach
  layer_libs += {name: archive}
  layer_deps += {name: declare_dependency(link_with: archive, dependencies: below)}
  layers_below += {name: below}
endforeach

gflops_exe = executable('gflops', 'commands/main.c', dependencies: layer_deps['commands'],
  install: true, install_dir: bindir)
meson.override_find_program('gflops', gflops_exe)

# The core gives it the kernels, which libgflops does not export.
probe_exe = executable('gflops-probe', 'commands/doctor/probe.c',
  dependencies: [gflops_dep, core_dep],
  install: true,
  install_dir: libdir / 'gflops',
  install_rpath: '$ORIGIN/..',
  build_rpath: '$ORIGIN/..', # for wheels: meson-python long ignored install_rpath
)

subdir('manual')

install_data('monitoring/grafana.json', 'monitoring/rules.yml',
  install_dir: get_option('datadir') / 'gflops')

# Written from templates, since meson's cmake module needs CMake on the machine that builds.

# CMake looks in lib64 only on systems that use it, and in share everywhere.
package_roots = [get_option('libdir')]
if get_option('libdir').split('/')[0] != 'lib'
  package_roots += get_option('datadir')
endif

version_file = configure_file(
  input: 'gflops-config-version.cmake.in',
  output: '@BASENAME@',
  configuration: {'VERSION': meson.project_version(), 'POINTER_SIZE': cc.sizeof('void *')},
)

foreach root : package_roots
  folder = root / 'cmake' / 'gflops'
  steps_up = []
  foreach step : folder.split('/')
    steps_up += step == '.' ? [] : '..'
  endforeach
  config_file = configure_file(
    input: 'gflops-config.cmake.in',
    output: root.underscorify() + '-config.cmake',
    configuration: {
      'PREFIX_FROM_HERE': folder.startswith('/') ? get_option('prefix') : '/'.join(steps_up),
      'LIBRARY': get_option('libdir') / soname,
      'SONAME': soname,
      'INCLUDE_FOLDERS': '" "'.join(installed_include_folders),
    },
  )
  install_data(config_file, version_file, install_dir: folder,
    rename: ['gflops-config.cmake', 'gflops-config-version.cmake'])
endforeach

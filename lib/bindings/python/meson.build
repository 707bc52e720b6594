# The package is plain Python over ctypes. The interpreter found here only says where it goes.
package_python = find_program('python3', version: '>= 3.10', native: true,
  required: get_option('python').require(not meson.is_cross_build() or python_dir != '',
    error_message: 'a cross build needs python_dir for the Python package'))
have_python = package_python.found()
python_variables = []
if not have_python
  subdir_done()
endif

if python_dir == ''
  python_dir = run_command(package_python, files('find_site.py'), get_option('prefix'),
    check: true).stdout().strip()
endif
python_variables = ['pythondir=' + '${prefix}' / python_dir]

build_facts = {'VERSION': meson.project_version()}
foreach key, path : {
  'PACKAGE': python_dir / 'gflops',
  'LIBRARY': libdir / soname,
  'COMMAND': bindir / 'gflops',
}
  build_facts += {key: (get_option('prefix') / path).replace('"', '\\"')}
endforeach
foreach section, names : binding_table
  build_facts += {
    section.to_upper(): '", "'.join(names),
    section.to_upper() + '_ROOM': binding_room[section],
  }
endforeach
configure_file(input: 'build.json.in', output: 'build.json', configuration: build_facts,
  install_dir: python_dir / 'gflops', install_tag: 'runtime')

install_data(
  'gflops/__init__.py',
  'gflops/_bench.py',
  'gflops/_counts.py',
  'gflops/_deferred.py',
  'gflops/_library.py',
  'gflops/_magics.py',
  'gflops/_modules.py',
  'gflops/_profile.py',
  'gflops/_region.py',
  'gflops/_result.py',
  'gflops/_suspension.py',
  'gflops/_tables.py',
  'gflops/_tasks.py',
  'gflops/_torch.py',
  'gflops/py.typed',
  install_dir: python_dir / 'gflops',
  install_tag: 'runtime',
)
if get_option('wheel')
  install_data('_gflops_command.py', install_dir: python_dir, install_tag: 'runtime')
endif

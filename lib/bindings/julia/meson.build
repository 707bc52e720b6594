# The package is plain Julia, so nothing is needed to install it.
julia_dir = get_option('datadir') / 'gflops' / 'julia'
install_subdir('GFlopsCounter', install_dir: julia_dir)
configure_file(input: 'installed.txt.in', output: 'installed.txt',
  configuration: {
    'PACKAGE': get_option('prefix') / julia_dir / 'GFlopsCounter',
    'LIBRARY': get_option('prefix') / get_option('libdir') / soname,
  },
  install_dir: julia_dir / 'GFlopsCounter')

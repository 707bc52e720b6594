project('gflops', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  # As a subproject it takes the parent's build type, but not its strictness.
  default_options: [
    'c_std=gnu11', 'cpp_std=gnu++17', 'buildtype=debugoptimized', 'warning_level=2', 'werror=false',
  ],
)

cc = meson.get_compiler('c')

papi_dep = dependency('papi', not_found_message: 'gflops needs PAPI (libpapi-dev)')
jansson_dep = dependency('jansson', not_found_message: 'gflops needs jansson (libjansson-dev)')
# Headers only: XXH3 is inlined, and libunwind is loaded at run time
# (see lib/runtime/support/unwind.c).
xxhash_dep = dependency('libxxhash', version: '>= 0.8',
  not_found_message: 'gflops needs xxHash 0.8 or later (libxxhash-dev)',
).partial_dependency(compile_args: true)
unwind_dep = dependency('libunwind',
  not_found_message: 'gflops needs libunwind (libunwind-dev)',
).partial_dependency(compile_args: true)
# The command's alone: it tells the cache sizes that memory roofs are measured by.
hwloc_dep = dependency('hwloc', version: '>= 2.1', required: get_option('hwloc'))
threads_dep = dependency('threads')
m_dep = cc.find_library('m')

public_includes = include_directories('instrument/include', 'lib/include')
private_includes = include_directories('.')
private_args = [
  '-D_GNU_SOURCE',
  '-DGFLOPS_VERSION_TEXT="@0@"'.format(meson.project_version()),
  '-Wshadow', '-Wmissing-prototypes', '-Wvla',
]

# Where the command and the library are installed. The command finds a wheel's library as it finds
# that of the build tree, in ../lib.
python_dir = get_option('python_dir')
bindir = get_option('bindir')
libdir = get_option('libdir')
if get_option('wheel')
  python_dir = import('python').find_installation().get_install_dir(pure: false)
  bindir = python_dir / 'gflops/native/bin'
  libdir = python_dir / 'gflops/native/lib'
endif

subdir('instrument')
subdir('lib')
subdir('tools')

# Each has whether it is built, and what it needs.
optional_parts = {
  'tracer': [have_tracer, 'aarch64, or x86-64 and Zydis (libzydis-dev)'],
  'libdw': [libdw_dep.found(), 'libdw (libdw-dev), to name functions and lines'],
  'hwloc': [hwloc_dep.found(), 'hwloc (libhwloc-dev), to correct the sizes of caches'],
  'dashboard': [has_dashboard, 'd3 (node-d3)'],
  'fortran': [have_fortran, 'gfortran 12 or later, and a native build'],
  'python': [have_python, 'Python 3.10 or later, and in a cross build python_dir'],
}

if get_option('examples') and not meson.is_subproject()
  subdir('examples')
endif
if get_option('tests') and not meson.is_subproject()
  subdir('tests')
endif

foreach name, part : optional_parts
  cause = get_option(name).disabled() ? 'turned off' : 'needs ' + part[1]
  summary(name, part[0] ? 'yes' : 'NO, ' + cause, section: 'Optional parts')
endforeach

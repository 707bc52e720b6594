# Only the command names functions. zlib, which libdw needs too, checks a debug link's CRC.
libdw_dep = dependency('libdw', version: '>= 0.171', required: get_option('libdw'))

attribute_deps = [core_dep]
attribute_sources = files(
  'finish.c', 'modules.c', 'names.c', 'record.c', 'rounds.c', 'set.c', 'settle.c',
  '../loops/loops.c',
  '../symbols/binary.c', '../symbols/body.c', '../symbols/bounds.c', '../symbols/jit.c',
  '../symbols/name.c', '../symbols/reader.c', '../symbols/symbols.c',
)
if libdw_dep.found()
  attribute_deps += [libdw_dep, dependency('libelf'), dependency('zlib')]
  attribute_sources += files('../symbols/debug.c', '../symbols/dwarf.c', '../symbols/elf.c')
else
  attribute_sources += files('../symbols/none.c')
endif
if have_tracer
  attribute_deps += zydis_dep
  attribute_sources += files('../loops/decode_x86_64.c')
else
  attribute_sources += files('../loops/decode_none.c')
endif

attribute_lib = static_library('gflops-attribute', attribute_sources, dependencies: attribute_deps)
attribute_dep = declare_dependency(link_with: attribute_lib, dependencies: core_dep)

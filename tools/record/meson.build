# Only the command names functions. zlib, which libdw needs too, checks a debug link's CRC.
libdw_dep = dependency('libdw', version: '>= 0.171', required: get_option('libdw'))

record_sources = files(
  'hotspot_names.c', 'snapshots.c', 'untraced.c',
  'attribute/finish.c', 'attribute/loop_scales.c', 'attribute/modules.c', 'attribute/names.c',
  'attribute/negative_counts.c', 'attribute/overhead.c',
  'attribute/own_code.c', 'attribute/record.c', 'attribute/rounds.c',
  'attribute/set.c', 'attribute/time_parts.c',
  'code/dataflow.c', 'code/loops.c', 'code/weights.c',
  'launch/child.c', 'launch/hardware.c', 'launch/installed_files.c', 'launch/profile_folder.c',
  'launch/program.c', 'launch/request.c', 'launch/signal_sentinel.c',
  'launch/jit_variables.c', 'sampler/jit_watch.c',
  'reader/binary.c', 'reader/reader.c',
  'sampler/address_space.c', 'sampler/perf_events.c', 'sampler/perf_ring.c', 'sampler/sampler.c',
  'symbols/body.c', 'symbols/bounds.c', 'symbols/demangle.c', 'symbols/executed.c', 'symbols/jit.c',
  'symbols/jit_dump.c', 'symbols/jit_object.c', 'symbols/jit_perf_map.c', 'symbols/symbols.c',
)
record_needs = []
if libdw_dep.found()
  record_needs += [libdw_dep, dependency('libelf'), dependency('zlib')]
  record_sources += files(
    'sampler/unwind.c', 'symbols/debug_file.c', 'symbols/dwarf.c', 'symbols/elf.c',
  )
else
  record_sources += files('sampler/unwind_none.c', 'symbols/sections_none.c')
endif
if have_tracer
  record_needs += [decoder_dep, launch_dep]
  record_sources += files(
    'monitor.c', 'native.c', 'native_join.c', 'traced.c',
    'counters/concurrency.c', 'counters/image.c', 'counters/image_lifetime.c',
    'counters/process_table.c', 'counters/python_lines.c', 'counters/shared_files.c',
    'sampler/load.c', 'sampler/timer_samples.c',
  )
  record_sources += files('code' / tracer_family / 'decode.c', 'code' / tracer_family / 'usage.c')
  if tracer_family == 'aarch64'
    record_sources += a64_decoder_sources + files(
      'code/aarch64/listing.c', '../../instrument/tracer/aarch64/inspect/sum.c',
    )
  endif
else
  record_sources += files(
    'traced_none.c',
    'code/decode_none.c',
  )
endif

# An installed tree can be moved, so the command looks for its parts from where it is itself.
library_from_bin = get_option('libdir')
foreach folder : get_option('bindir').split('/')
  library_from_bin = '..' / library_from_bin
endforeach
record_args = [
  '-DGFLOPS_LIBRARY_FOLDER="@0@"'.format(get_option('prefix') / get_option('libdir')),
  '-DGFLOPS_LIBRARY_FROM_BIN="@0@"'.format(library_from_bin),
  '-DGFLOPS_SONAME="@0@"'.format(soname),
]

commands_sources = files(
  'arguments.c', 'compare.c', 'dashboard.c', 'doctor.c', 'merge.c', 'peak.c', 'report.c', 'run.c',
  'watch.c', 'watch_files.c',
  'compare/measure.c', 'compare/round.c', 'compare/supervisor.c',
  'doctor/finding.c', 'doctor/hardware.c', 'doctor/machine.c', 'doctor/sources.c',
  'doctor/subprocess.c',
  'input/file_list.c', 'input/gather.c', 'input/input.c', 'input/runs.c',
  'peak/add_to.c', 'peak/instruction_output.c', 'peak/memory_output.c', 'peak/output.c',
  'peak/roofs.c',
)
commands_sources += files(hwloc_dep.found() ? 'peak/hwloc.c' : 'peak/hwloc_none.c')

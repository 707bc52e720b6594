# A library, so that tests can link it too.
roofs_lib = static_library('gflops-roofs',
  hwloc_dep.found() ? 'hierarchy.c' : 'hierarchy_none.c',
  'peak_memory.c',
  'progress.c',
  'roofs.c',
  'walk.c',
  'working_set.c',
  dependencies: [core_dep, hwloc_dep],
)
roofs_dep = declare_dependency(link_with: roofs_lib, dependencies: core_dep)

# An installed tree can be moved, so the command looks for its parts from where it is itself.
library_from_bin = get_option('libdir')
foreach folder : get_option('bindir').split('/')
  library_from_bin = '..' / library_from_bin
endforeach
parts_dep = declare_dependency(
  link_with: static_library('gflops-parts', 'parts.c',
    c_args: [
      '-DGFLOPS_LIBRARY_FOLDER="@0@"'.format(get_option('prefix') / get_option('libdir')),
      '-DGFLOPS_LIBRARY_FROM_BIN="@0@"'.format(library_from_bin),
      '-DGFLOPS_SONAME="@0@"'.format(soname),
    ],
    dependencies: core_dep,
  ),
)

subdir('dashboard')
subdir('run/attribute')

command_sources = dashboard_sources + files(
  'arguments.c',
  'call_tree.c',
  'compare.c',
  'compare_gate.c',
  'compare_json.c',
  'compare_page.c',
  'compare_runs.c',
  'comparison.c',
  'comparison_functions.c',
  'comparison_notes.c',
  'comparison_pair.c',
  'comparison_time.c',
  'dashboard.c',
  'doctor.c',
  'file_list.c',
  'gather.c',
  'input.c',
  'label_map.c',
  'merge.c',
  'peak.c',
  'peak_gauge_output.c',
  'peak_memory_output.c',
  'peak_output.c',
  'report.c',
  'report_badge.c',
  'report_brief.c',
  'report_callgrind.c',
  'report_cost.c',
  'report_csv.c',
  'report_explain.c',
  'report_folded.c',
  'report_functions.c',
  'report_hardware.c',
  'report_json.c',
  'report_json_explain.c',
  'report_json_job.c',
  'report_json_whole.c',
  'report_page.c',
  'report_processes.c',
  'report_ranks.c',
  'report_roofline.c',
  'report_source.c',
  'report_split.c',
  'report_trace.c',
  'report_watch.c',
  'report_watch_files.c',
  'report_traffic.c',
  'roofline.c',
  'roofline_plot.c',
  'run.c',
  'source_file.c',
  'spots.c',
  'svg.c',
)

subdir('run')
subdir('doctor')
command_deps = [attribute_dep, doctor_dep, roofs_dep, run_dep]

gflops_exe = executable('gflops', 'main.c', command_sources, dependencies: command_deps,
  install: true)
meson.override_find_program('gflops', gflops_exe)

subdir('manual')

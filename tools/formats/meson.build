formats_sources = files(
  'badge.c', 'callgrind.c', 'compare_json.c', 'compare_text.c', 'compare_why.c', 'csv.c', 'folded.c',
  'json.c', 'json_advice.c', 'json_explain.c', 'json_job.c', 'overview.c', 'roofline.c', 'listing.c', 'source.c',
  'prometheus.c', 'source_file.c', 'text.c',
  'sections/advice.c', 'sections/headline.c', 'sections/loops.c',
  'sections/cost.c', 'sections/explain.c', 'sections/functions.c', 'sections/hardware.c',
  'sections/processes.c', 'sections/ranks.c', 'sections/script.c', 'sections/threads_and_callers.c', 'sections/trace.c',
  'sections/inclusive.c', 'sections/top_functions.c', 'sections/traffic.c',
  'svg/label_map.c', 'svg/roofline.c', 'svg/roofline_plot.c', 'svg/svg.c',
)

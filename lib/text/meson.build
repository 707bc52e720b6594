text_sources = files(
  'bar.c', 'benchmark_line.c', 'hardware_table.c', 'page.c', 'prometheus.c', 'summary.c', 'table.c',
  'textfile.c',
)

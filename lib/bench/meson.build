pace_sources = files('pace.c', 'quiet.c')
bench_sources = pace_sources + files('allocs.c', 'bench.c', 'census.c', 'probe.c',
  'steady.c',
  'timer.c', machine_family / 'cpu.c')

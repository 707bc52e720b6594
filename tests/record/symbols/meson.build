decoding = have_tracer ? ['reductions'] : []
decoding += have_tracer and tracer_family == 'aarch64' ? ['dataflow_aarch64'] : []
foreach name : ['sums', 'reader', 'loops'] + decoding
  program = executable('test_' + name, 'test_@0@.c'.format(name),
    dependencies: [layer_deps['record'], m_dep, cmocka_dep],
  )
  test(name, program, env: test_env, suite: 'symbols', timeout: 300)
endforeach

if have_tracer and libdw_dep.found()
  feed = executable('feed', 'feed.c', dependencies: layer_deps['record'])
  feed_env = test_env
  feed_env.set('GFLOPS_TEST_FEED', feed.full_path())
  foreach name : ['names', 'lines', 'files', 'jit']
    test(name, python,
      args: files('test_@0@.py'.format(name)),
      depends: feed,
      env: feed_env,
      suite: 'symbols',
      timeout: 300,
    )
  endforeach
endif

test('counts', executable('test_counts', 'test_counts.c', dependencies: [core_dep, cmocka_dep]),
  env: test_env, suite: 'model', timeout: 120)
test('bursts', executable('test_bursts', 'test_bursts.c', dependencies: [core_dep, cmocka_dep]),
  env: test_env, suite: 'model')

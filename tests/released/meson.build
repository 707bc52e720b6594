test('files', executable('test_released', 'test_released.c', dependencies: [core_dep, cmocka_dep]),
  suite: 'released', workdir: meson.current_source_dir(), env: test_env)

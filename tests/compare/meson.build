test('compare', python, args: files('test_profiles.py'), depends: gflops_exe, env: test_env,
  suite: 'command', timeout: 300)
test('pairs', executable('test_pairs', 'test_pairs.c', dependencies: [core_dep, cmocka_dep]),
  env: test_env, suite: 'command', timeout: 120)
# Under the emulator a program cannot start another.
if not meson.is_cross_build()
  test('compare_round', executable('test_round', 'test_round.c',
    '../../tools/commands/compare/round.c', '../../tools/commands/compare/supervisor.c',
    dependencies: [core_dep, cmocka_dep]), env: test_env, suite: 'command', timeout: 120)
  turns = executable('turns', 'turns.c', c_args: '-D_GNU_SOURCE', dependencies: gflops_dep)
  test('compare_run', python,
    args: [files('test_run.py'), turns.full_path(),
      (have_tracer and get_option('b_sanitize') == 'none').to_string()],
    depends: [gflops_exe, turns, tracer_parts], env: test_env, suite: 'command', timeout: 300)
endif

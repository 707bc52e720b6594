report_tests = [
  'report', 'report_advice', 'report_arm', 'report_bytes', 'report_explain', 'report_exports', 'report_focus',
  'report_functions', 'report_input', 'report_merge', 'report_svg', 'report_text', 'report_integers', 'report_tiles',
  'report_trace', 'report_screen', 'report_loops', 'short_names', 'typed',
]
foreach name : report_tests
  test(name, python,
    args: files('test_@0@.py'.format(name)),
    depends: gflops_exe,
    env: test_env,
    suite: 'command',
    timeout: 300,
  )
endforeach

test('peak', python, args: files('test_peak.py'), depends: gflops_exe, env: test_env,
  suite: 'command', timeout: 120)
test('stored_roofs', python,
  args: [
    files('test_stored_roofs.py'),
    executable('this_machine', 'this_machine.c', dependencies: core_dep),
  ],
  depends: gflops_exe, env: test_env, suite: 'command', timeout: 120)

# The steps of docs/tutorial.md: a source and its flags.
native = {
  'x86_64': ['-march=native', '-mprefer-vector-width=512'],
  'aarch64': ['-mcpu=native'],
}.get(meson.is_cross_build() ? '' : host_machine.cpu_family(), [])
steps = [
  ['naive', 1, []],
  ['rows', 1, []],
  ['rows', 3, native],
  ['tiled', 3, native],
]
tutorial_steps = []
foreach step : steps
  tutorial_steps += executable('step@0@'.format(tutorial_steps.length() + 1),
    'main.c', step[0] + '.c',
    c_args: step[2],
    override_options: ['optimization=@0@'.format(step[1])],
  )
endforeach

fs = import('fs')

d3_dir = get_option('d3_dir')
d3_script = d3_dir / 'dist' / 'd3.min.js'
# Debian keeps a package's licence apart from its files.
d3_licence = fs.is_file(d3_dir / 'LICENSE') ? d3_dir / 'LICENSE' : '/usr/share/doc/node-d3/copyright'

dashboard_option = get_option('dashboard').require(
  fs.is_file(d3_script) and fs.is_file(d3_licence),
  error_message: 'no d3 with its licence in @0@: install node-d3, or set d3_dir'.format(d3_dir),
)
embed_python = find_program('python3', native: true, required: dashboard_option)
has_dashboard = embed_python.found()

dashboard_sources = files('answer.c', 'data.c', 'flames.c', 'heat.c', 'inside.c', 'python.c',
  'rooflines.c', 'thinning.c')
if has_dashboard
  dashboard_sources += custom_target('dashboard-page',
    input: 'embed.py',
    output: 'page.c',
    depfile: 'page.d',
    command: [embed_python, '@INPUT@', '@OUTPUT@', '@DEPFILE@', d3_script, d3_licence],
  )
else
  dashboard_sources += files('page_none.c')
endif

if meson.is_cross_build()
  native_args = []
else
  native_args = [host_machine.cpu_family() == 'x86_64' ? '-march=native' : '-mcpu=native']
endif

subdir('report')
subdir('merge')
subdir('peak')
subdir('overhead')
subdir('counted')
subdir('regions')
subdir('trace')
subdir('instructions')
subdir('run')
subdir('applications')
subdir('traffic')
subdir('dashboard')
subdir('compare')
subdir('suite')
subdir('explain')

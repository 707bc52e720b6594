# The module is only interfaces, so the library is the same with it or without.
gfortran = find_program('gfortran', version: '>= 12', native: true,
  required: get_option('fortran').require(not meson.is_cross_build(),
    error_message: 'the Fortran module is not made in cross builds'))
have_fortran = gfortran.found()
fortran_cflags = []
if not have_fortran
  subdir_done()
endif

spare = {}
foreach section, names : binding_table
  spare += {section: binding_room[section] - names.length()}
endforeach

widths = []
foreach width : binding_table['widths']
  widths += 'flop_' + width
endforeach
components = [', '.join(widths), 'spare_widths(@0@), idle_flop, spare(3)'.format(spare['widths'])]
counters = []
foreach row : range(binding_table['operations'].length())
  operation = binding_table['operations'][row]
  names = []
  foreach suffix : binding_table['precisions']
    number = row * binding_room['precisions'] + names.length()
    counters += f'  integer(c_int32_t), parameter :: gflops_@operation@@suffix@ = @number@'
    names += operation + suffix
  endforeach
  components += ', '.join(names + 'spare_@0@(@1@)'.format(operation, spare['precisions']))
endforeach
components += 'spare_operations(@0@)'.format(spare['operations'] * binding_room['precisions'])
number = binding_room['operations'] * binding_room['precisions']
foreach suffix : binding_table['product_precisions']
  counters += f'  integer(c_int32_t), parameter :: gflops_fma@suffix@ = @number@'
  number += 1
  components += 'fma' + suffix
endforeach
components += 'spare_products(@0@)'.format(spare['product_precisions'])
declaration = '    integer(c_int64_t) :: '

# A folder of its own, since pkg-config drops -I/usr/include, where gfortran does not look.
fortran_dir = get_option('libdir') / 'gflops/fortran'
fortran_cflags = ['-I${libdir}/gflops/fortran']

fortran_source = configure_file(input: 'gflops_f.f90.in', output: 'gflops_f.f90',
  configuration: {
    'COUNTERS': '\n'.join(counters),
    'COMPONENTS': declaration + ('\n' + declaration).join(components),
  },
  install_dir: fortran_dir,
)
fortran_module = custom_target(input: fortran_source, output: 'gflops_f.mod',
  command: [gfortran, '-std=f2018', '-fsyntax-only', '-J', '@OUTDIR@', '@INPUT@'],
  install: true,
  install_dir: fortran_dir,
)

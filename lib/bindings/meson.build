bindings_sources = files('binding.c', 'fortran.c')

# The bindings lay out gflops_counts as the header does, from the rows of the same table.
table_text = import('fs').read(meson.project_source_root() / 'instrument/include/gflops/table.h')
binding_table = {}
foreach section, column : {'OPERATIONS': 0, 'PRECISIONS': 1, 'PRODUCT_PRECISIONS': 1, 'WIDTHS': 0}
  names = []
  foreach line : table_text.split('#define GFLOPS_' + section)[1].split('\n\n')[0].split('\n')
    if line.strip().startswith('X(')
      names += line.strip().substring(2).split(',')[column].strip()
    endif
  endforeach
  binding_table += {section.to_lower(): names}
endforeach

# The rows that <gflops/counts.h> keeps room for, in every release.
binding_room = {'operations': 19, 'precisions': 8, 'product_precisions': 8, 'widths': 10}

subdir('fortran')
subdir('julia')
subdir('python')

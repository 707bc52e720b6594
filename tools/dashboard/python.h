/* The page's table of Python's functions and lines. */
#ifndef GFLOPS_TOOLS_DASHBOARD_PYTHON_H
#define GFLOPS_TOOLS_DASHBOARD_PYTHON_H

#include "tools/dashboard/inside.h"

/* Adds "python" to the open object, if the report leads with that. */
void gflops_dashboard_write_python(gflops_json *json, const gflops_view *view,
                                   gflops_page_source *source);

#endif

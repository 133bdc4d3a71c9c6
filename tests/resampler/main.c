/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "suites.h"

#include "support/program.h"

int
main (int argc, char **argv)
{
  program_init (&argc, &argv, FALSE);
  add_plan_tests ();
  add_map_tests ();
  add_view_tests ();
  add_backend_tests ();
  add_quality_tests ();
  add_color_tests ();
  add_kernel_tests ();
  add_pyramid_tests ();
  add_field_tests ();
  add_table_tests ();
  return g_test_run ();
}

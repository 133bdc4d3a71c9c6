/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The element under load and abuse. */
#include "suites.h"

#include "rig/rig.h"
#include "support/program.h"

int
main (int argc, char **argv)
{
  program_init (&argc, &argv, TRUE);
  if (!scaler_is_registered ())
    return 1;
  add_buffer_tests ();
  add_limit_tests ();
  add_walk_tests ();
  add_instance_tests ();
  add_leak_tests ();
  add_pipeline_tests ();
  add_soak_tests ();
#ifdef HAVE_CUDA
  add_ordering_tests ();
  add_tee_ordering_tests ();
#endif
  return program_run (rig_release_shared_context);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "suites.h"

#include "rig/rig.h"
#include "support/program.h"

int
main (int argc, char **argv)
{
  program_init (&argc, &argv, TRUE);
  if (!scaler_is_registered ())
    return 1;
  add_property_tests ();
  add_caps_tests ();
  add_format_tests ();
  add_look_tests ();
  add_color_space_tests ();
  add_hdr_caps_tests ();
  add_interlace_tests ();
  add_field_pixel_tests ();
  add_field_stream_tests ();
  add_stream_tests ();
  add_memory_tests ();
  add_context_tests ();
  add_geometry_tests ();
  add_coordinate_tests ();
  add_annotation_tests ();
  add_multiview_tests ();
  add_view_tests ();
  add_crop_meta_tests ();
  add_animation_tests ();
  add_bad_setting_tests ();
  add_tensor_caps_tests ();
  add_tensor_pixel_tests ();
  add_region_tests ();
  add_example_tests ();
  return program_run (rig_release_shared_context);
}

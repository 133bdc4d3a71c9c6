/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each adds one subject's tests to the program. */
#pragma once

void add_property_tests (void);
void add_caps_tests (void);
void add_format_tests (void);
void add_look_tests (void);
void add_color_space_tests (void);
void add_hdr_caps_tests (void);
void add_interlace_tests (void);
void add_field_pixel_tests (void);
void add_field_stream_tests (void);
void add_stream_tests (void);
void add_memory_tests (void);
void add_context_tests (void);
void add_geometry_tests (void);
void add_coordinate_tests (void);
void add_annotation_tests (void);
void add_multiview_tests (void);
void add_view_tests (void);
void add_crop_meta_tests (void);
void add_animation_tests (void);
void add_bad_setting_tests (void);
void add_example_tests (void);
void add_tensor_caps_tests (void);
void add_tensor_pixel_tests (void);
void add_region_tests (void);

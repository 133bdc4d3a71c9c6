/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each adds one subject's tests to the program. */
#pragma once

void add_plan_tests (void);
void add_map_tests (void);
void add_view_tests (void);
void add_quality_tests (void);
void add_backend_tests (void);
void add_color_tests (void);
void add_kernel_tests (void);
void add_pyramid_tests (void);
void add_table_tests (void);
void add_field_tests (void);

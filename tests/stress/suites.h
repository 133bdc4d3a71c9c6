/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each adds one subject's tests to the program. */
#pragma once

void add_buffer_tests (void);
void add_limit_tests (void);
void add_walk_tests (void);
void add_instance_tests (void);
void add_leak_tests (void);
void add_pipeline_tests (void);
void add_soak_tests (void);
void add_ordering_tests (void);
void add_tee_ordering_tests (void);

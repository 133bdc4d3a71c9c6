/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the process and some elements hold at one moment. */
#pragma once

#include "rig/line.h"

typedef struct {
  gint64 heap_bytes, resident_bytes, mapped_bytes;
  gint64 threads, files;
  gint64 device_bytes, textures; /* by the elements' own count */
} Usage;

Usage usage_measure (Line *const *lines, int n_lines);

/* Fails the test if anything has grown, bar @slack_bytes of heap. */
void usage_expect_flat (
    const Usage *before, const Usage *after, gint64 slack_bytes);

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A pretend GPU, on which the element's host code can meet faults where there
 * is no real one. Device memory is host memory, streams do their work at once,
 * and the CPU back end stands in for the kernels: it says nothing about them.
 */
#pragma once

#include <glib.h>

#define SIMULATED_ALIGNMENT 512

typedef struct {
  int driver_version;
  gboolean lacks_kernels;
  gboolean mma_flushes_subnormals;
  int mma_guard_bits;
  gsize table_bytes_copied; /* of LUTs and maps */
  /* Asked by the calls that GStreamer makes to get a resource. */
  gboolean (*fails) (const char *name);
  int resources; /* that GStreamer holds */
} Simulator;

extern Simulator simulator;

gboolean simulator_has_context (void);

/* Both are freed with free(). */
void *simulator_allocate (gsize size);
void *simulator_allocate_rows (gsize width, gsize height, gsize *pitch);

void simulator_copy_rows (void *to, gsize to_pitch, const void *from,
    gsize from_pitch, gsize width, gsize height);

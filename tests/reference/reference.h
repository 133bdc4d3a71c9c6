/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* docs/pixels.md in double precision. It shares no code with the resampler:
 * of cts.h it uses only the settings, as the description of a job. */
#pragma once

#include "cts.h"
#include "image.h"

/* A map file, as cts_remap_table_new() takes it. */
typedef struct {
  int width, height;
  float *positions;
} RefPoints;

typedef struct {
  GstVideoInfo in, out;
  double in_peak, out_peak; /* in nits, as HDR caps state them; or 0 */
  /* Its linear_light, LUT and map are not read: these are. */
  CtsSettings settings;
  gboolean linear_light; /* by the input's transfer */
  const CtsLutTable *lut; /* NULL, or CTS_N_LUTS tables */
  const RefPoints *points; /* or NULL */
  int parity; /* if only the input is interlaced: the field that is scaled */
  const struct RefMap *map; /* for one step of a job; NULL: from the settings */
} RefJob;

RefImage *ref_resample (const RefJob *job, const RefImage *input);

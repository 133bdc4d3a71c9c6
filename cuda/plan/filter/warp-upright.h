/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The fast ways to filter an upright footprint inside the picture; a part of
 * warp-sample.h. Those that return a bool are false where they do not apply. */
#pragma once

#include "plan/filter/warp-taps.h"

/* The share of a stretched kernel's reach within which taps count. Beyond it
 * they weigh next to nothing, and would often cost another pair of columns. */
#define CTS_TRIM .99f

/* One fetch from the texture unit, which knows no edges but the plane's, and
 * cannot weigh by alpha. */
CTS_SAMPLING bool
cts_sample_interpolated (
    const CtsSampler *self, const CtsFootprint *footprint, CtsSample *sample)
{
  const CtsSourceGrid *plane = self->plane;
  const bool inside =
      self->inside || cts_footprint_is_inside (footprint, plane, .5f);
  /* A texture can be read anywhere, and a branch would keep fetches apart. */
  if (!inside && !CTS_ON_GPU)
    return false;
  cts_fetch_linear (self->fetcher, self->first, self->count,
      (float) plane->lo[0] + footprint->at[0],
      (float) plane->lo[1] + footprint->at[1], sample->pixel);
  sample->coverage = 1.f;
  if (self->count < 4)
    return inside;
  sample->pixel[3] *= self->color->alpha_scale;
  return inside && (!self->color->premultiply || sample->pixel[3] > .999999f);
}

/* A cubic at its natural size. */
CTS_SAMPLING bool
cts_sample_cubic (
    const CtsSampler *self, const CtsFootprint *footprint, CtsSample *sample)
{
  float weights[2][4], corner[2];
  int start[2];
  CTS_UNROLL
  for (int a = 0; a < 2; a++) {
    const float whole = floorf (footprint->at[a] - .5f);
    cts_cubic_weights (&self->warp->cubic, footprint->at[a] - .5f - whole,
        cts_sample_gain (self, a), weights[a]);
    start[a] = (int) whole - 1;
    corner[a] = whole + cts_sample_corner (self, a, -1.f);
  }
  if (!cts_sample_is_inside (self, start[0], start[1], 4, 4))
    return false;

  CTS_UNROLL
  for (int y = 0; y < 4; y += 2) {
    float rows[2][4] = { { 0.f }, { 0.f } };
    CTS_UNROLL
    for (int x = 0; x < 4; x += 2)
      cts_sample_quad (self, rows, x ? corner[0] + 2.f : corner[0],
          y ? corner[1] + 2.f : corner[1], weights[0][x], weights[0][x + 1]);
    cts_sample_add (self, sample->pixel, weights[1][y], rows[0]);
    cts_sample_add (self, sample->pixel, weights[1][y + 1], rows[1]);
  }
  sample->coverage = 1.f;
  return true;
}

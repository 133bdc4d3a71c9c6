/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The fast ways to filter an upright footprint inside the picture; a part of
 * warp-sample.h. Those that return a bool are false where they do not apply. */
#pragma once

#include "plan/filter/warp-taps.h"

/* Columns whose weights are held at once. */
#define CTS_STRIP 10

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

/* An upright kernel's taps, by axis. */
typedef struct {
  float corner[2]; /* after the first */
  float first_e[2], unit[2];
  int taps[2];
} CtsBox;

/* Sums a box in strips @width wide, a constant. */
CTS_SAMPLING void
cts_sample_box (const CtsSampler *self, CtsFilter filter, const CtsBox *box,
    int width, CtsSample *sample)
{
  float across = 0.f, down = 0.f;
  const int end = width < CTS_STRIP ? 1 : box->taps[0];
  CTS_NO_UNROLL
  for (int left = 0; left < end; left += width) {
    float weights[CTS_STRIP];
    cts_sample_kernels (self, filter,
        box->first_e[0] + box->unit[0] * (float) left, box->unit[0], width,
        weights);
    CTS_UNROLL
    for (int x = 0; x < width; x++) {
      across += self->unrolls || left + x < box->taps[0] ? weights[x] : 0.f;
      weights[x] *= cts_sample_gain (self, 0);
    }

    down = 0.f;
    CTS_NO_UNROLL
    for (int row = 0; row < box->taps[1]; row += 2) {
      const float y = (float) row;
      float rows[2][4] = { { 0.f }, { 0.f } }, pair[2];
      CTS_UNROLL
      for (int x = 0; x < width; x += 2)
        if (self->unrolls || left + x < box->taps[0])
          cts_sample_quad (self, rows,
              box->corner[0] + (float) left + (float) x, box->corner[1] + y,
              weights[x], weights[x + 1]);
      cts_sample_kernels (self, filter, box->first_e[1] + box->unit[1] * y,
          box->unit[1], 2, pair);
      CTS_UNROLL
      for (int r = 0; r < 2; r++) {
        cts_sample_add (self, sample->pixel, pair[r], rows[r]);
        down += pair[r];
      }
    }
  }
  cts_sample_scale (
      self, sample, cts_sample_gain (self, 1) * cts_reciprocal (across * down));
}

/* Any kernel, stretched along the axes. */
CTS_SAMPLING bool
cts_sample_upright (const CtsSampler *self, CtsFilter filter,
    const CtsFootprint *footprint, const CtsStretch *stretch, CtsSample *sample)
{
  const float size[2] = { stretch->xx, stretch->yy };
  CtsBox box;
  int start[2];
  CTS_UNROLL
  for (int a = 0; a < 2; a++) {
    const float centre = footprint->at[a] - .5f;
    const float reach = self->warp->radius * MAX (CTS_TRIM * size[a], 1.f);
    const float first = floorf (centre - reach) + 1.f;
    start[a] = (int) first;
    box.corner[a] = cts_sample_corner (self, a, first);
    box.taps[a] = 2 * (int) ceilf (reach);
    box.unit[a] = cts_reciprocal (size[a]);
    box.first_e[a] = (first - centre) * box.unit[a];
  }
  const int width = !self->unrolls ? box.taps[0]
      : box.taps[0] <= CTS_STRIP
      ? MAX (box.taps[0], CTS_STRIP - 4)
      : cts_div_up (box.taps[0], CTS_STRIP) * CTS_STRIP;
  if (!cts_sample_is_inside (self, start[0], start[1], width, box.taps[1]))
    return false;

  if (self->unrolls && width == CTS_STRIP - 4)
    cts_sample_box (self, filter, &box, CTS_STRIP - 4, sample);
  else if (self->unrolls && width == CTS_STRIP - 2)
    cts_sample_box (self, filter, &box, CTS_STRIP - 2, sample);
  else
    cts_sample_box (self, filter, &box, CTS_STRIP, sample);
  sample->coverage = 1.f;
  return true;
}

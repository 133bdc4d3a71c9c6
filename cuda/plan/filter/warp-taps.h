/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads and weighs the taps of one source; a part of warp-sample.h. */
#pragma once

#include "plan/filter/faces.h"
#include "plan/filter/footprint.h"
#include "plan/step.h"

/* What one source is read from. */
typedef struct {
  const CtsFetcher *fetcher;
  const CtsColor *color;
  const CtsWarp *warp;
  const CtsSourceGrid *plane;
  int first, count;
  /* The caller promises that no footprint reaches an edge. */
  bool inside;
  /* cts_take_quad() gives each code's own bits as a float, worth 2^-149 of the
   * code, which spares a GPU the conversions. Not with alpha. */
  bool subnormal_quads;
  /* cts_sample_sum() takes part @part of the taps, of 1 << @split. */
  int part, split;
  /* Taps beyond this face of a cube are read from the faces that adjoin it. */
  bool has_face;
  CtsFace face;
  const CtsGuards *guards; /* or NULL */
} CtsSampler;

/* Weighted sums over the picture, and its share of the weights. */
typedef struct {
  float pixel[4];
  float coverage;
} CtsSample;

#define CTS_EACH_COMPONENT(sampler, c) \
  CTS_UNROLL \
  for (int c = 0; c < 4; c++) \
    if (c >= (sampler)->first && c < (sampler)->first + (sampler)->count)

CTS_SAMPLING float
cts_sample_kernel (const CtsSampler *self, CtsFilter filter, float x)
{
  return filter == CTS_FILTER_LANCZOS ? cts_lanczos (x)
                                      : cts_cubic_at (&self->warp->cubic, x);
}

CTS_SAMPLING void
cts_sample_add (
    const CtsSampler *self, float sums[4], float weight, const float pixel[4])
{
  CTS_EACH_COMPONENT (self, c)
    sums[c] += weight * pixel[c];
}

CTS_SAMPLING void
cts_sample_scale (const CtsSampler *self, CtsSample *sample, float factor)
{
  CTS_EACH_COMPONENT (self, c)
    sample->pixel[c] *= factor;
  sample->coverage *= factor;
}

/* Call this for each footprint that may be on a cube. */
CTS_SAMPLING void
cts_sample_find_face (CtsSampler *self, const CtsFootprint *footprint)
{
  self->has_face = cts_warp_has_seams (self->warp);
  if (self->has_face)
    self->face = cts_face_at (self->warp, self->plane, footprint->at);
}

/* Whether those taps can all be read where they are. */
CTS_SAMPLING bool
cts_sample_is_inside (
    const CtsSampler *self, int x, int y, int width, int height)
{
  const CtsFace *face = &self->face;
  if (self->has_face)
    return x >= face->first[0] && y >= face->first[1] &&
        x + width - 1 <= face->last[0] && y + height - 1 <= face->last[1];
  return self->inside ||
      (x >= 0 && y >= 0 && x + width <= self->plane->size[0] &&
          y + height <= self->plane->size[1]);
}

/* Adds the picture's sample @x, @y. */
CTS_SAMPLING void
cts_sample_read (
    const CtsSampler *self, CtsSample *sample, int x, int y, float weight)
{
  float pixel[4] = { 0.f };
  cts_fetch (self->fetcher, self->first, self->count, self->plane->lo[0] + x,
      self->plane->lo[1] + y, pixel);
  if (self->count == 4)
    cts_pixel_premultiply (self->color, pixel);
  cts_sample_add (self, sample->pixel, weight, pixel);
  sample->coverage += weight;
}

/* Adds the tap at @x, @y, which is beyond the sampler's face. */
CTS_SAMPLING void
cts_sample_cross (
    const CtsSampler *self, CtsSample *sample, int x, int y, float weight)
{
  if (weight != 0.f) {
    const CtsCrossing to =
        cts_face_cross (self->warp, self->plane, self->face.cell, x, y);
    CTS_UNROLL
    for (int k = 0; k < 4; k++)
      cts_sample_read (self, sample,
          k % 2 ? to.samples[0][1] : to.samples[0][0],
          k / 2 ? to.samples[1][1] : to.samples[1][0],
          weight * (k % 2 ? to.shares[0] : 1.f - to.shares[0]) *
              (k / 2 ? to.shares[1] : 1.f - to.shares[1]));
  }
}

/* Gives that tap from the guard bands, if it @is_beyond. False if it did not.
 */
CTS_SAMPLING bool
cts_sample_read_guard (
    const CtsSampler *self, bool is_beyond, int x, int y, float pixel[4])
{
  const int guard = self->guards && is_beyond
      ? cts_guards_find (self->guards, &self->face, x, y)
      : -1;
  CTS_EACH_COMPONENT (self, c)
    if (guard >= 0)
      pixel[c] = self->guards->taps[guard * self->count + c - self->first];
  return guard >= 0;
}

/* Adds the tap at @x, @y of the picture, wherever the address modes or a cube's
 * seams put it. */
CTS_SAMPLING void
cts_sample_tap (
    const CtsSampler *self, CtsSample *sample, int x, int y, float weight)
{
  if (self->has_face && self->warp->camera.is_hard) {
    x = CLAMP (x, self->face.first[0], self->face.last[0]);
    y = CLAMP (y, self->face.first[1], self->face.last[1]);
  } else if (self->has_face && !cts_sample_is_inside (self, x, y, 1, 1)) {
    float tap[4] = { 0.f };
    if (cts_sample_read_guard (self, true, x, y, tap)) {
      cts_sample_add (self, sample->pixel, weight, tap);
      sample->coverage += weight;
    } else {
      cts_sample_cross (self, sample, x, y, weight);
    }
    return;
  }
  if (((unsigned) x < (unsigned) self->plane->size[0] &&
          (unsigned) y < (unsigned) self->plane->size[1]) ||
      cts_source_fold_tap (self->warp, self->plane, &x, &y))
    cts_sample_read (self, sample, x, y, weight);
}

/* The factors for weights along axis @a that make quads into codes. */
CTS_SAMPLING float
cts_sample_gain (const CtsSampler *self, int a)
{
  return !self->subnormal_quads ? 1.f : (a ? 0x1p23f : 0x1p126f);
}

/* The corner after the picture's sample @i, along axis @a of the plane. */
CTS_SAMPLING float
cts_sample_corner (const CtsSampler *self, int a, float i)
{
  return i + (float) (self->plane->lo[a] + 1);
}

/* Four taps as the filter sums them. */
CTS_SAMPLING void
cts_sample_take_quad (
    const CtsSampler *self, const CtsQuad *asked, float quad[2][2][4])
{
  cts_take_quad (self->fetcher, self->first, self->count, asked, quad);
  CTS_UNROLL
  for (int k = 0; k < 4; k++)
    if (self->count == 4)
      cts_pixel_premultiply (self->color, quad[k / 2][k % 2]);
}

/* Adds the 2x2 taps around @u, @v, all inside the picture, to two rows' sums.
 */
CTS_SAMPLING void
cts_sample_quad (const CtsSampler *self, float rows[2][4], float u, float v,
    float left_weight, float right_weight)
{
  float quad[2][2][4];
  CtsQuad asked;
  cts_ask_quad (self->fetcher, self->first, self->count, u, v, &asked);
  cts_sample_take_quad (self, &asked, quad);
  CTS_UNROLL
  for (int k = 0; k < 4; k++)
    cts_sample_add (self, rows[k / 2], k % 2 ? right_weight : left_weight,
        quad[k / 2][k % 2]);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The ways to filter any footprint anywhere, each of which returns the sum of
 * its weights; a part of warp-sample.h. */
#pragma once

#include "plan/filter/pairs.h"
#include "plan/filter/warp-groups.h"

/* An estimate takes this many groups of 2x2, squared. */
#define CTS_SCATTER 32

/* A sampler's part of the taps: along a line and across the lines, the first
 * and the step. */
typedef struct {
  int first[2], step[2];
} CtsPart;

/* Parts take a few lines each before they share one. */
CTS_SAMPLING CtsPart
cts_sample_part (const CtsSampler *self, float lines)
{
  const int exponent = (int) (cts_float_bits (lines / 3.f) >> 23) - 127;
  const int along = self->split - cts_clampi (exponent, 0, self->split);
  const CtsPart part = { { self->part & ((1 << along) - 1),
                             self->part >> along },
    { 1 << along, 1 << (self->split - along) } };
  return part;
}

/* Every tap under the output sample's parallelogram, by its overlap. */
CTS_SAMPLING float
cts_sample_area (const CtsSampler *self, const CtsFootprint *footprint,
    const float reach[2], CtsSample *sample)
{
  const float *at = footprint->at;
  const CtsPart part = cts_sample_part (self, 2.f * reach[1]);
  const bool is_large = cts_footprint_is_large (footprint);
  const CtsRamps ramps = cts_footprint_ramps (footprint);
  const CtsOutline outline = cts_footprint_outline (footprint);
  const int left = (int) floorf (at[0] - reach[0]);
  float total = 0.f;

  CTS_NO_UNROLL
  for (int y = (int) floorf (at[1] - reach[1]) + part.first[1];
       (float) y - at[1] < reach[1]; y += part.step[1]) {
    const float dy = (float) y - at[1];
    const CtsCuts cuts = cts_outline_cut (&outline, dy);
    float before = 0.f;

    CTS_NO_UNROLL
    for (int x = left + part.first[0]; (float) x - at[0] < reach[0];
         x += part.step[0]) {
      const float dx = (float) x - at[0];
      float weight;
      if (is_large) {
        weight = cts_ramps_at (&ramps, dx + .5f, dy + .5f);
      } else {
        if (part.step[0] > 1)
          before = cts_outline_area_before (&outline, &cuts, dx);
        const float after = cts_outline_area_before (&outline, &cuts, dx + 1.f);
        weight = after - before;
        before = after;
      }
      if (weight == 0.f)
        continue;
      if (self->inside)
        cts_sample_read (self, sample, x, y, weight);
      else
        cts_sample_tap (self, sample, x, y, weight);
      total += weight;
    }
  }
  return total;
}

/* A kernel that may lean. A tap at offset d weighs k(e.x) k(e.y), with e = S^-1
 * d. */
typedef struct {
  CtsFilter filter;
  bool in_pairs; /* it is stretched, and no Lanczos */
  float steps[2][2]; /* of each component of e, along the picture's x and y */
  CtsPair pairs[2][2]; /* those from a group's first tap, by row */
} CtsLeaning;

/* Of the group whose first tap has @e. */
CTS_SAMPLING void
cts_leaning_weigh (const CtsSampler *self, const CtsLeaning *kernel,
    const float e[2], float weights[4])
{
  const CtsPair gain = cts_pair_of (CTS_WEIGHT_GAIN, CTS_WEIGHT_GAIN);
  CtsPair both[2][2];

  if (CTS_SELDOM (!kernel->in_pairs)) {
    float x[4], y[4];
    CTS_UNROLL
    for (int k = 0; k < 4; k++) {
      x[k] = e[0] + (k % 2 ? kernel->steps[0][0] : 0.f) +
          (k / 2 ? kernel->steps[0][1] : 0.f);
      y[k] = e[1] + (k % 2 ? kernel->steps[1][0] : 0.f) +
          (k / 2 ? kernel->steps[1][1] : 0.f);
    }
    if (kernel->filter == CTS_FILTER_LANCZOS) {
      CTS_UNROLL
      for (int k = 0; k < 4; k++)
        weights[k] = CTS_WEIGHT_GAIN * cts_lanczos (x[k]) * cts_lanczos (y[k]);
    } else {
      CTS_UNROLL
      for (int k = 0; k < 4; k++)
        weights[k] = CTS_WEIGHT_GAIN * cts_cubic_at (&self->warp->cubic, x[k]) *
            cts_cubic_at (&self->warp->cubic, y[k]);
    }
    return;
  }
  CTS_UNROLL
  for (int k = 0; k < 4; k++)
    both[k / 2][k % 2] =
        cts_pair_add (cts_pair_spread (cts_pair_of (e[0], e[1]), k / 2),
            kernel->pairs[k / 2][k % 2]);
  if (CTS_SELDOM (kernel->filter == CTS_FILTER_LINEAR)) {
    CTS_UNROLL
    for (int k = 0; k < 4; k++)
      both[k / 2][k % 2] = cts_linear_at_pair (both[k / 2][k % 2]);
  } else {
    CTS_UNROLL
    for (int k = 0; k < 4; k++)
      both[k / 2][k % 2] =
          cts_cubic_at_pair (&self->warp->cubic, both[k / 2][k % 2]);
  }
  CTS_UNROLL
  for (int k = 0; k < 4; k++)
    weights[k] = cts_pair_get (
        cts_pair_multiply (
            cts_pair_multiply (both[0][k / 2], gain), both[1][k / 2]),
        k % 2);
}

/* Every tap under such a kernel, in lines of groups along its longer axis.
 * Within this, index 0 is along the lines and 1 across them. */
CTS_SAMPLING float
cts_sample_leaning (const CtsSampler *self, CtsFilter filter,
    const CtsFootprint *footprint, const CtsStretch *s, CtsSample *sample)
{
  const bool down = s->yy > s->xx;
  const float radius = self->warp->radius;
  const float scale = cts_reciprocal (s->xx * s->yy - s->xy * s->xy);
  const float width = cts_minf (s->xx, s->yy), cross = -s->xy * scale;
  const float own[2] = { width * scale, cts_maxf (s->xx, s->yy) * scale };
  const float centre[2] = { (down ? footprint->at[1] : footprint->at[0]) - .5f,
    (down ? footprint->at[0] : footprint->at[1]) - .5f };
  const float reach = radius * (width + fabsf (s->xy));
  /* Each component of e keeps a line's taps within a span, which slides along
   * with the lines. */
  const float per_own = cts_reciprocal (own[0]);
  const float per_cross =
      cts_reciprocal (fabsf (cross) > 1e-12f ? cross : 1e-12f);
  const float slide[2] = { -cross * per_own, -own[1] * per_cross };
  const float span[2] = { radius * per_own + .5f * fabsf (slide[0]),
    radius * fabsf (per_cross) + .5f * fabsf (slide[1]) };
  const CtsPart part = cts_sample_part (self, reach);
  CtsGroupSums sums = { { 0.f }, 0.f };
  CtsLeaning kernel;

  kernel.filter = filter;
  kernel.in_pairs =
      CTS_ON_GPU && filter != CTS_FILTER_LANCZOS && s->xx + s->yy > 2.f;
  CTS_UNROLL
  for (int i = 0; i < 2; i++) {
    const float x = down == i ? own[i] : cross, y = down == i ? cross : own[i];
    kernel.steps[i][0] = x;
    kernel.steps[i][1] = y;
    kernel.pairs[i][0] = cts_pair_of (0.f, x);
    kernel.pairs[i][1] = cts_pair_of (y, y + x);
  }

  float line = floorf (centre[1] - reach) + (float) (1 + 2 * part.first[1]);
  CTS_NO_UNROLL
  while (line - centre[1] < reach) {
    const float across = line - centre[1], middle = across + .5f;
    const float lo =
        cts_maxf (slide[0] * middle - span[0], slide[1] * middle - span[1]);
    const float hi =
        cts_minf (slide[0] * middle + span[0], slide[1] * middle + span[1]);
    float corner = floorf (centre[0] + lo) + (float) (2 + 2 * part.first[0]);
    float along = corner - 1.f - centre[0];
    CTS_NO_UNROLL
    while (along < hi) {
      const float e[2] = { own[0] * along + cross * across,
        cross * along + own[1] * across };
      CtsGroup group;
      float weights[4];
      cts_group_ask (
          self, down ? line + 1.f : corner, down ? corner : line + 1.f, &group);
      cts_leaning_weigh (self, &kernel, e, weights);
      cts_group_add (self, &group, weights, &sums, sample);
      corner += (float) (2 * part.step[0]);
      along += (float) (2 * part.step[0]);
    }
    line += (float) (2 * part.step[1]);
  }
  return cts_group_finish (self, &sums, sample);
}

/* The generator's first state for one @row of cells. */
CTS_INLINE uint32_t
cts_scatter_start (uint32_t seed, int row)
{
  uint32_t random = seed + (uint32_t) row * 0x85ebca6bu;
  random = (random ^ random >> 15) * 0x2c1b3c6du;
  return random ^ random >> 13;
}

/* Along one axis: a place in the kernel, and its cell's relative size there. */
typedef struct {
  float place, size;
} CtsDraw;

/* At @t, from -1 to 1. With more @crowding, up to 1, cells are smaller where
 * the kernel weighs most. */
CTS_INLINE CtsDraw
cts_draw_crowded (float radius, float crowding, float t)
{
  const CtsDraw draw = { radius * t * (1.f - crowding + crowding * t * t),
    1.f - crowding + 3.f * crowding * t * t };
  return draw;
}

/* Draws from cell @index of an axis, and advances @random. */
CTS_INLINE CtsDraw
cts_scatter_draw (CtsFilter filter, float radius, int index, uint32_t *random)
{
  *random = *random * 1664525u + 1013904223u;
  const float cell = (float) index + (float) (*random >> 16) / 65536.f;
  return cts_draw_crowded (radius, filter == CTS_FILTER_AREA ? 0.f : .7f,
      cell * (2.f / CTS_SCATTER) - 1.f);
}

/* An estimate from one random place in each cell of a grid over the kernel.
 * What would alias becomes faint noise. @axes maps the kernel to the picture.
 */
CTS_SAMPLING float
cts_sample_scattered (const CtsSampler *self, CtsFilter filter,
    const float at[2], const float axes[2][2], uint32_t seed, CtsSample *sample)
{
  const float radius = self->warp->radius;
  CtsGroupSums sums = { { 0.f }, 0.f };

  CTS_NO_UNROLL
  for (int row = self->part; row < CTS_SCATTER; row += 1 << self->split) {
    uint32_t random = cts_scatter_start (seed, row);
    CTS_NO_UNROLL
    for (int column = 0; column < CTS_SCATTER; column++) {
      const CtsDraw x = cts_scatter_draw (filter, radius, column, &random);
      const CtsDraw y = cts_scatter_draw (filter, radius, row, &random);
      CtsGroup group;
      cts_group_ask (self,
          floorf (at[0] + .5f + axes[0][0] * x.place + axes[0][1] * y.place),
          floorf (at[1] + .5f + axes[1][0] * x.place + axes[1][1] * y.place),
          &group);

      float weight = CTS_WEIGHT_GAIN * x.size * y.size;
      if (CTS_SELDOM (filter == CTS_FILTER_LANCZOS)) {
        weight *= cts_lanczos (x.place) * cts_lanczos (y.place);
      } else if (filter != CTS_FILTER_AREA) {
        const CtsPair both = cts_cubic_at_pair (
            &self->warp->cubic, cts_pair_of (x.place, y.place));
        weight *= cts_pair_get (both, 0) * cts_pair_get (both, 1);
      }
      float weights[4] = { weight, weight, weight, weight };
      cts_group_add (self, &group, weights, &sums, sample);
    }
  }
  return cts_group_finish (self, &sums, sample);
}

CTS_SAMPLING bool
cts_sample_is_beyond (
    const CtsSampler *self, const CtsFootprint *footprint, int a, float reach)
{
  const float at = footprint->at[a];
  return !self->has_face && self->warp->address[a] == CTS_ADDRESS_CLAMP &&
      (at + reach < 1.f || at - reach > (float) self->plane->size[a] - 1.f);
}

/* Adds any footprint anywhere to @sample, without the texture unit's
 * interpolation, and returns the sum of its weights. @seed differs from sample
 * to sample. */
CTS_SAMPLING float
cts_sample_sum (const CtsSampler *self, CtsFilter filter, bool antialias,
    const CtsFootprint *footprint, uint32_t seed, CtsSample *sample)
{
  const float (*j)[2] = footprint->jacobian;
  const float reach[2] = { .5f * (fabsf (j[0][0]) + fabsf (j[0][1])),
    .5f * (fabsf (j[1][0]) + fabsf (j[1][1])) };
  const float radius = self->warp->radius;
  const bool area = filter == CTS_FILTER_AREA;
  CtsStretch s = { 1.f, 1.f, 0.f };

  if (filter == CTS_FILTER_POINT)
    return 0.f;
  if (!area && antialias)
    cts_footprint_stretch (footprint, &s);
  const float far[2] = { area ? reach[0] : radius * cts_stretch_reach (&s, 0),
    area ? reach[1] : radius * cts_stretch_reach (&s, 1) };
  /* Beyond a clamping edge, all the taps along that axis are one sample. */
  const bool beyond[2] = { cts_sample_is_beyond (self, footprint, 0, far[0]),
    cts_sample_is_beyond (self, footprint, 1, far[1]) };
  if (!self->has_face &&
      cts_footprint_find_hiding_sides (footprint, self->warp, self->plane, far))
    return 1.f;
  if (beyond[0] && beyond[1])
    return 0.f;
  if ((beyond[0] || beyond[1]) && cts_stretch_is_upright (&s)) {
    const CtsStretch narrow = { beyond[0] ? 1.f : s.xx, beyond[1] ? 1.f : s.yy,
      0.f };
    s = narrow;
  }
  const float taps = area ? (2.f * reach[0] + 1.f) * (2.f * reach[1] + 1.f)
                          : cts_stretch_count_taps (&s, radius);
  const float axes[2][2] = { { area ? j[0][0] : s.xx, area ? j[0][1] : s.xy },
    { area ? j[1][0] : s.xy, area ? j[1][1] : s.yy } };
  if ((area || antialias) && !(taps <= CTS_MAX_EXACT_TAPS))
    return cts_sample_scattered (
        self, filter, footprint->at, axes, seed, sample);
  if (!area)
    return cts_sample_leaning (self, filter, footprint, &s, sample);
  if (fabsf (j[0][0] * j[1][1] - j[0][1] * j[1][0]) <
      1e-3f * (reach[0] + reach[1]))
    return 0.f;
  return cts_sample_area (self, footprint, reach, sample);
}

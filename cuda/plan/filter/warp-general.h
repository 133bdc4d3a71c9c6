/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The ways to filter any footprint anywhere, each of which returns the sum of
 * its weights; a part of warp-sample.h. */
#pragma once

#include "plan/filter/pairs.h"
#include "plan/filter/warp-taps.h"

/* A footprint of more taps than this is estimated from CTS_SCATTER squared
 * groups of 2x2, which bounds the cost at a horizon. */
#define CTS_MAX_EXACT_TAPS 4096.f
#define CTS_SCATTER 32

/* A sampler's part of the taps: along x and y, the first and the step. */
typedef struct {
  int first[2], step[2];
} CtsPart;

/* Whole rows, if the footprint has enough of them within @reach. */
CTS_SAMPLING CtsPart
cts_sample_part (const CtsSampler *self, float reach)
{
  const int n = 1 << self->split;
  const CtsPart rows = { { 0, self->part }, { 1, n } };
  const CtsPart columns = { { self->part, 0 }, { n, 1 } };
  /* The taps beyond a seam cost the most, and lie along either axis. */
  const int across = 1 << self->split / 2;
  const CtsPart both = { { self->part & (across - 1),
                             self->part >> self->split / 2 },
    { across, n >> self->split / 2 } };
  return self->has_face ? both : (reach >= (float) n ? rows : columns);
}

/* Every tap under the output sample's parallelogram, by its overlap. */
CTS_SAMPLING float
cts_sample_area (const CtsSampler *self, const CtsFootprint *footprint,
    const float reach[2], CtsSample *sample)
{
  const float *at = footprint->at;
  const CtsPart part = cts_sample_part (self, reach[1]);
  const bool is_large = cts_footprint_is_large (footprint);
  const CtsRamps ramps = cts_footprint_ramps (footprint);
  float total = 0.f;
  for (int y = (int) floorf (at[1] - reach[1]) + part.first[1];
       (float) y - at[1] < reach[1]; y += part.step[1])
    for (int x = (int) floorf (at[0] - reach[0]) + part.first[0];
         (float) x - at[0] < reach[0]; x += part.step[0]) {
      const float dx = (float) x + .5f - at[0], dy = (float) y + .5f - at[1];
      const float weight = is_large ? cts_ramps_at (&ramps, dx, dy)
                                    : cts_footprint_overlap (footprint, dx, dy);
      if (weight == 0.f)
        continue;
      cts_sample_tap (self, sample, x, y, weight);
      total += weight;
    }
  return total;
}

/* Takes @i back by the whole periods that `wrap` or `mirror` has along axis @a.
 * Far from the picture, each tap's fold would cost a division. */
CTS_SAMPLING int
cts_sample_reduce (const CtsSampler *self, int a, int i)
{
  const CtsAddress address = self->warp->address[a];
  const int period = cts_source_period (self->plane, a) *
      (address == CTS_ADDRESS_WRAP ? 1 : 2);
  if (self->inside || !cts_address_repeats (address))
    return i;
  return i -
      period *
      (int) floorf (((float) (i - self->plane->margin[a]) + .5f) *
          cts_reciprocal ((float) period));
}

/* Adds the 2x2 taps from @x, @y, wherever the address modes put them. What is
 * read at once goes to @quads, which lack cts_sample_gain() along y. */
CTS_SAMPLING void
cts_sample_group (const CtsSampler *self, CtsSample *sample, float quads[4],
    int x, int y, const float weights[4])
{
  if (!cts_sample_is_inside (self, x, y, 2, 2)) {
    CTS_NO_UNROLL
    for (int k = 0; k < 4; k++)
      cts_sample_tap (self, sample, x + k % 2, y + k / 2,
          k < 2 ? (k ? weights[1] : weights[0])
                : (k > 2 ? weights[3] : weights[2]));
    return;
  }
  float quad[2][2][4];
  cts_sample_fetch_quad (self, cts_sample_corner (self, 0, (float) x),
      cts_sample_corner (self, 1, (float) y), quad);
  CTS_UNROLL
  for (int k = 0; k < 4; k++)
    cts_sample_add (self, quads, weights[k] * cts_sample_gain (self, 0),
        quad[k / 2][k % 2]);
  sample->coverage += (weights[0] + weights[1]) + (weights[2] + weights[3]);
}

/* Every tap under a kernel that may lean, 2x2 at a time. A tap at offset d
 * weighs k(e.x) k(e.y), with e = S^-1 d. @in_pairs is a constant, for a
 * stretched cubic. */
CTS_SAMPLING float
cts_sample_leaning (const CtsSampler *self, CtsFilter filter,
    const CtsFootprint *footprint, const CtsStretch *s, bool in_pairs,
    CtsSample *sample)
{
  const CtsCubic *cubic = &self->warp->cubic;
  const float radius = self->warp->radius;
  const float scale = cts_reciprocal (s->xx * s->yy - s->xy * s->xy);
  const float xx = s->yy * scale, yy = s->xx * scale, xy = -s->xy * scale;
  const float cx = footprint->at[0] - .5f, cy = footprint->at[1] - .5f;
  const float reach = radius * (s->yy + fabsf (s->xy));
  /* Each component of e keeps two rows' taps within a span, which slides along
   * with the rows. */
  const float per_ex = cts_reciprocal (xx);
  const float per_ey = cts_reciprocal (fabsf (xy) > 1e-12f ? xy : 1e-12f);
  const float slide[2] = { -xy * per_ex, -yy * per_ey };
  const float span[2] = { radius * per_ex + .5f * fabsf (slide[0]),
    radius * fabsf (per_ey) + .5f * fabsf (slide[1]) };
  const CtsPart part = cts_sample_part (self, reach);
  /* From a group's first tap to those of each row, for e.x and for e.y. */
  const CtsPair steps[2][2] = { { cts_pair_of (0.f, xx),
                                    cts_pair_of (0.f, xy) },
    { cts_pair_of (xy, xy + xx), cts_pair_of (yy, yy + xy) } };
  float total = 0.f;

  CTS_NO_UNROLL
  for (int y = (int) floorf (cy - reach) + 1 + 2 * part.first[1];
       (float) y - cy < reach; y += 2 * part.step[1]) {
    const float dy = (float) y - cy, middle = dy + .5f;
    const float lo =
        cts_maxf (slide[0] * middle - span[0], slide[1] * middle - span[1]);
    const float hi =
        cts_minf (slide[0] * middle + span[0], slide[1] * middle + span[1]);
    const float left = floorf (cx + lo) + (float) (1 + 2 * part.first[0]);
    const int row = cts_sample_reduce (self, 1, y);
    int column = cts_sample_reduce (self, 0, (int) left);
    CtsSample pair = { { 0.f }, 0.f };
    float quads[4] = { 0.f }, pair_total = 0.f;
    float dx = left - cx;
    CTS_NO_UNROLL
    for (; dx < hi; column += 2 * part.step[0]) {
      const float ex = xx * dx + xy * dy, ey = xy * dx + yy * dy;
      float weights[4];
      CTS_UNROLL
      for (int r = 0; r < 2; r++) {
        const CtsPair both = cts_pair_multiply (
            cts_cubic_at_pair (
                cubic, cts_pair_add (cts_pair_of (ex, ex), steps[r][0])),
            cts_cubic_at_pair (
                cubic, cts_pair_add (cts_pair_of (ey, ey), steps[r][1])));
        CTS_UNROLL
        for (int k = 0; k < 2; k++)
          weights[2 * r + k] = in_pairs
              ? cts_pair_get (both, k)
              : cts_sample_kernel (
                    self, filter, ex + (k ? xx : 0.f) + (r ? xy : 0.f)) *
                  cts_sample_kernel (
                      self, filter, ey + (k ? xy : 0.f) + (r ? yy : 0.f));
      }
      if (!self->inside && column >= self->plane->size[0])
        column = cts_sample_reduce (self, 0, column);
      cts_sample_group (self, &pair, quads, column, row, weights);
      pair_total += (weights[0] + weights[1]) + (weights[2] + weights[3]);
      dx += (float) (2 * part.step[0]);
    }
    if (!self->inside)
      cts_sample_add (self, sample->pixel, 1.f, pair.pixel);
    cts_sample_add (self, sample->pixel, cts_sample_gain (self, 1), quads);
    sample->coverage += self->inside ? pair_total : pair.coverage;
    total += pair_total;
  }
  return total;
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

/* Draws from cell @index of an axis, and advances @random. Cells are smallest
 * where the kernel weighs most. */
CTS_INLINE CtsDraw
cts_scatter_draw (CtsFilter filter, float radius, int index, uint32_t *random)
{
  const float crowding = filter == CTS_FILTER_AREA ? 0.f : .7f;
  *random = *random * 1664525u + 1013904223u;
  const float cell = (float) index + (float) (*random >> 16) / 65536.f;
  const float t = cell * (2.f / CTS_SCATTER) - 1.f;
  const CtsDraw draw = { radius * t * (1.f - crowding + crowding * t * t),
    1.f - crowding + 3.f * crowding * t * t };
  return draw;
}

/* An estimate from one random place in each cell of a grid over the kernel.
 * What would alias becomes faint noise. @axes maps the kernel to the picture.
 */
CTS_SAMPLING float
cts_sample_scattered (const CtsSampler *self, CtsFilter filter,
    const float at[2], const float axes[2][2], uint32_t seed, CtsSample *sample)
{
  const float radius = self->warp->radius;
  float total = 0.f;

  CTS_NO_UNROLL
  for (int row = self->part; row < CTS_SCATTER; row += 1 << self->split) {
    uint32_t random = cts_scatter_start (seed, row);
    CtsSample part = { { 0.f }, 0.f };
    float quads[4] = { 0.f }, part_total = 0.f;
    CTS_NO_UNROLL
    for (int column = 0; column < CTS_SCATTER; column++) {
      float e[2], weight = 1.f;
      CTS_UNROLL
      for (int a = 0; a < 2; a++) {
        const CtsDraw draw =
            cts_scatter_draw (filter, radius, a ? row : column, &random);
        e[a] = draw.place;
        if (filter != CTS_FILTER_AREA)
          weight *= cts_sample_kernel (self, filter, e[a]) * draw.size;
      }
      const float weights[4] = { weight, weight, weight, weight };
      int corner[2];
      CTS_UNROLL
      for (int a = 0; a < 2; a++) {
        const int n = self->plane->size[a] - self->plane->margin[a];
        corner[a] = cts_sample_reduce (self, a,
            (int) floorf (at[a] - .5f + axes[a][0] * e[0] + axes[a][1] * e[1]));
        if (self->warp->address[a] == CTS_ADDRESS_MIRROR && corner[a] >= n &&
            !self->warp->sphere)
          corner[a] = 2 * n - 2 - corner[a];
      }
      cts_sample_group (self, &part, quads, corner[0], corner[1], weights);
      part_total += 4.f * weight;
    }
    cts_sample_add (self, sample->pixel, 1.f, part.pixel);
    cts_sample_add (self, sample->pixel, cts_sample_gain (self, 1), quads);
    sample->coverage += part.coverage;
    total += part_total;
  }
  return total;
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
  /* Beyond a clamping edge, all the taps along that axis are one sample. */
  const bool beyond[2] = {
    cts_sample_is_beyond (
        self, footprint, 0, area ? reach[0] : radius * (s.xx + fabsf (s.xy))),
    cts_sample_is_beyond (
        self, footprint, 1, area ? reach[1] : radius * (s.yy + fabsf (s.xy))),
  };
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
  if (CTS_ON_GPU && !area && filter != CTS_FILTER_LANCZOS && s.xx + s.yy > 2.f)
    return cts_sample_leaning (self, filter, footprint, &s, true, sample);
  if (!area)
    return cts_sample_leaning (self, filter, footprint, &s, false, sample);
  if (fabsf (j[0][0] * j[1][1] - j[0][1] * j[1][0]) <
      1e-3f * (reach[0] + reach[1]))
    return 0.f;
  return cts_sample_area (self, footprint, reach, sample);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A warp's filter: the weighted sum of the samples under one footprint.
 *
 * A back end includes this after defining the type CtsFetcher and three reads.
 * Each gives components @first to @first + @count - 1 as codes, and takes
 * positions in the whole plane, which are always inside the picture:
 *
 *   cts_fetch (fetcher, first, count, int x, int y, float pixel[4])
 *   cts_fetch_quad (fetcher, first, count, float u, v, float quad[2][2][4])
 *       the 2x2 samples around the corner u, v, by row
 *   cts_fetch_linear (fetcher, first, count, float u, float v, float pixel[4])
 *       the texture unit's bilinear fetch
 *
 * The functions are inlined: pass constants for @first, @count and @filter
 * where speed matters. A @filter of `cubic` stands for whichever kernel the
 * warp has in that form. */
#pragma once

#include "plan/filter/footprint.h"
#include "plan/filter/pairs.h"
#include "plan/step.h"

/* A footprint of more taps than this is estimated from CTS_SCATTER squared
 * groups of 2x2, which bounds the cost at a horizon. */
#define CTS_MAX_EXACT_TAPS 4096.f
#define CTS_SCATTER 32

/* Columns whose weights are held at once. */
#define CTS_STRIP 10

/* The share of a stretched kernel's reach within which taps count. Beyond it
 * they weigh next to nothing, and would often cost another pair of columns. */
#define CTS_TRIM .99f

/* What one source is read from. */
typedef struct {
  const CtsFetcher *fetcher;
  const CtsColor *color;
  const CtsWarp *warp;
  const CtsSourceGrid *plane;
  int first, count;
  /* The caller promises that no footprint reaches an edge. */
  bool inside;
  /* cts_fetch_quad() gives each code's own bits as a float, worth 2^-149 of the
   * code, which spares a GPU the conversions. Not with alpha. */
  bool subnormal_quads;
  bool unrolls; /* reads are short, so loops may be copied for each width */
  /* cts_sample_sum() takes part @part of the taps, of 1 << @split. */
  int part, split;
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

/* The kernel at @first, @first + @step and so on, @n times. */
CTS_SAMPLING void
cts_sample_kernels (const CtsSampler *self, CtsFilter filter, float first,
    float step, int n, float *weights)
{
  if (filter == CTS_FILTER_LANCZOS) {
    CTS_UNROLL
    for (int i = 0; i < n; i++)
      weights[i] = cts_lanczos (first + step * (float) i);
  } else {
    CTS_UNROLL
    for (int i = 0; i < n; i++)
      weights[i] = cts_cubic_at (&self->warp->cubic, first + step * (float) i);
  }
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

/* Adds the tap at @x, @y of the picture, wherever the address modes put it. */
CTS_SAMPLING void
cts_sample_tap (
    const CtsSampler *self, CtsSample *sample, int x, int y, float weight)
{
  const CtsSourceGrid *plane = self->plane;
  float pixel[4];
  if ((unsigned) x >= (unsigned) plane->size[0] ||
      (unsigned) y >= (unsigned) plane->size[1]) {
    if (self->warp->sphere && cts_mod (y, 2 * plane->size[1]) >= plane->size[1])
      x += cts_source_period (plane, 0) / 2;
    x = cts_source_fold (self->warp, plane, 0, x);
    y = cts_source_fold (self->warp, plane, 1, y);
    if (x < 0 || y < 0)
      return;
  }
  cts_fetch (self->fetcher, self->first, self->count, plane->lo[0] + x,
      plane->lo[1] + y, pixel);
  if (self->count == 4)
    cts_pixel_premultiply (self->color, pixel);
  cts_sample_add (self, sample->pixel, weight, pixel);
  sample->coverage += weight;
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

/* Adds the 2x2 taps around @u, @v, all inside the picture, to two rows' sums.
 */
CTS_SAMPLING void
cts_sample_quad (const CtsSampler *self, float rows[2][4], float u, float v,
    float left_weight, float right_weight)
{
  float quad[2][2][4];
  cts_fetch_quad (self->fetcher, self->first, self->count, u, v, quad);
  CTS_UNROLL
  for (int k = 0; k < 4; k++) {
    if (self->count == 4)
      cts_pixel_premultiply (self->color, quad[k / 2][k % 2]);
    cts_sample_add (self, rows[k / 2], k % 2 ? right_weight : left_weight,
        quad[k / 2][k % 2]);
  }
}

CTS_SAMPLING bool
cts_sample_is_inside (
    const CtsSampler *self, int x, int y, int width, int height)
{
  return self->inside ||
      (x >= 0 && y >= 0 && x + width <= self->plane->size[0] &&
          y + height <= self->plane->size[1]);
}

/* The fast ways. Each returns false where it does not apply. */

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

/* The general ways. Each returns the sum of its weights. */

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
  return reach >= (float) n ? rows : columns;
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
  cts_fetch_quad (self->fetcher, self->first, self->count,
      cts_sample_corner (self, 0, (float) x),
      cts_sample_corner (self, 1, (float) y), quad);
  CTS_UNROLL
  for (int k = 0; k < 4; k++) {
    if (self->count == 4)
      cts_pixel_premultiply (self->color, quad[k / 2][k % 2]);
    cts_sample_add (self, quads, weights[k] * cts_sample_gain (self, 0),
        quad[k / 2][k % 2]);
  }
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

/* An estimate from one random place in each cell of a grid over the kernel,
 * whose cells are smallest where it weighs most. What would alias becomes faint
 * noise. @axes maps the kernel to the picture. */
CTS_SAMPLING float
cts_sample_scattered (const CtsSampler *self, CtsFilter filter,
    const float at[2], const float axes[2][2], uint32_t seed, CtsSample *sample)
{
  const float radius = self->warp->radius;
  const float crowding = filter == CTS_FILTER_AREA ? 0.f : .7f;
  float total = 0.f;

  CTS_NO_UNROLL
  for (int row = self->part; row < CTS_SCATTER; row += 1 << self->split) {
    uint32_t random = seed + (uint32_t) row * 0x85ebca6bu;
    random = (random ^ random >> 15) * 0x2c1b3c6du;
    random ^= random >> 13;
    CtsSample part = { { 0.f }, 0.f };
    float quads[4] = { 0.f }, part_total = 0.f;
    CTS_NO_UNROLL
    for (int column = 0; column < CTS_SCATTER; column++) {
      float e[2], weight = 1.f;
      CTS_UNROLL
      for (int a = 0; a < 2; a++) {
        random = random * 1664525u + 1013904223u;
        const float cell =
            (float) (a ? row : column) + (float) (random >> 16) / 65536.f;
        const float t = cell * (2.f / CTS_SCATTER) - 1.f;
        e[a] = radius * t * (1.f - crowding + crowding * t * t);
        if (filter != CTS_FILTER_AREA)
          weight *= cts_sample_kernel (self, filter, e[a]) *
              (1.f - crowding + 3.f * crowding * t * t);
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
  return self->warp->address[a] == CTS_ADDRESS_CLAMP &&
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

/* Divides sums by their @total. With none, as for `point` or an area too small
 * or too thin to measure, it takes the nearest tap. */
CTS_SAMPLING void
cts_sample_normalize (const CtsSampler *self, const CtsFootprint *footprint,
    float total, CtsSample *sample)
{
  if (!(total > 1e-12f)) {
    const CtsSample none = { { 0.f }, 0.f };
    *sample = none;
    total = 1.f;
    cts_sample_tap (self, sample, (int) floorf (footprint->at[0]),
        (int) floorf (footprint->at[1]), 1.f);
  }
  const bool whole = fabsf (sample->coverage - total) <= 1e-6f * total;
  cts_sample_scale (self, sample, cts_reciprocal (total));
  sample->coverage = whole ? 1.f : sample->coverage;
}

CTS_SAMPLING CtsSample
cts_sample_general (const CtsSampler *self, CtsFilter filter, bool antialias,
    const CtsFootprint *footprint, uint32_t seed)
{
  CtsSample sample = { { 0.f }, 0.f };
  const float total =
      cts_sample_sum (self, filter, antialias, footprint, seed, &sample);
  cts_sample_normalize (self, footprint, total, &sample);
  return sample;
}

/* Tries the fast ways; where this is false, use cts_sample_general().
 * @interpolate and @antialias are the step's. */
CTS_SAMPLING bool
cts_sample_quickly (const CtsSampler *self, CtsFilter filter, bool interpolate,
    bool antialias, const CtsFootprint *footprint, CtsSample *sample)
{
  const CtsSample none = { { 0.f }, 0.f };
  CtsStretch stretch = { 1.f, 1.f, 0.f };
  *sample = none;
  if (interpolate)
    return cts_sample_interpolated (self, footprint, sample);
  if (filter == CTS_FILTER_POINT)
    cts_sample_normalize (self, footprint, 0.f, sample);
  if (filter == CTS_FILTER_POINT || filter == CTS_FILTER_AREA)
    return sample->coverage == 1.f;
  const bool stretched =
      antialias && cts_footprint_stretch (footprint, &stretch);
  if (filter != CTS_FILTER_LANCZOS && !stretched)
    return cts_sample_cubic (self, footprint, sample);
  return cts_stretch_is_upright (&stretch) &&
      cts_stretch_count_taps (&stretch, self->warp->radius) <=
      CTS_MAX_EXACT_TAPS &&
      cts_sample_upright (self, filter, footprint, &stretch, sample);
}

/* Gives @other, from the other of two lenses, its @share in @sample. */
CTS_INLINE void
cts_sample_blend (CtsSample *sample, const CtsSample *other, float share)
{
  CTS_UNROLL
  for (int c = 0; c < 4; c++)
    sample->pixel[c] += share * (other->pixel[c] - sample->pixel[c]);
  sample->coverage += share * (other->coverage - sample->coverage);
}

/* The sums of a pass's sources, as one pixel; give one source twice if there is
 * no other. @edge is the position's coverage. */
CTS_INLINE void
cts_sample_merge (
    float edge, const CtsSample *main, const CtsSample *chroma, float pixel[4])
{
  CTS_UNROLL
  for (int c = 0; c < 4; c++)
    pixel[c] = edge * (c == 1 || c == 2 ? chroma : main)->pixel[c];
}

/* The same, completed; not for steps with colour operations. */
CTS_INLINE void
cts_sample_finish (const CtsColor *color, CtsPassKind kind, float edge,
    const CtsSample *main, const CtsSample *chroma, float pixel[4])
{
  const bool full = kind == CTS_PASS_FULL;
  cts_sample_merge (edge, main, chroma, pixel);
  if (edge == 1.f && main->coverage == 1.f && chroma->coverage == 1.f &&
      !(full && color->has_alpha)) {
    if (full)
      cts_pixel_supply (color, pixel);
    return;
  }
  cts_pixel_complete_as (color, full && color->premultiply,
      edge * main->coverage, edge * chroma->coverage, pixel);
}

CTS_INLINE uint32_t
cts_sample_seed (int x, int y)
{
  return ((uint32_t) y << 16 | (uint32_t) x) * 0x9e3779b1u;
}

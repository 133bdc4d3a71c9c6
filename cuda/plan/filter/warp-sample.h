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
#include "plan/step.h"

/* A footprint of more taps than this is estimated from CTS_SCATTER squared
 * groups of 2x2, which bounds the cost at a horizon. */
#define CTS_MAX_EXACT_TAPS 4096.f
#define CTS_SCATTER 32

/* A GPU shares larger footprints among several threads. */
#define CTS_MAX_QUICK_TAPS (CTS_ON_GPU ? 640.f : CTS_MAX_EXACT_TAPS)

/* A stretch whose cross term is under this share of its diagonal is taken to
 * keep the axes, so that each row and column has one weight. */
#define CTS_MAX_SHEAR .1f

/* Columns whose weights are held at once. */
#define CTS_STRIP 8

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
      x += plane->size[0] / 2;
    x = cts_address_fold (self->warp->address[0], x, plane->size[0]);
    y = cts_address_fold (self->warp->address[1], y, plane->size[1]);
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

/* Any kernel, stretched along the axes. */
CTS_SAMPLING bool
cts_sample_upright (const CtsSampler *self, CtsFilter filter,
    const CtsFootprint *footprint, const CtsStretch *stretch, CtsSample *sample)
{
  const float size[2] = { stretch->xx, stretch->yy };
  const float radius = self->warp->radius;
  if (fabsf (stretch->xy) > CTS_MAX_SHEAR * MIN (size[0], size[1]) ||
      4.f * radius * radius * size[0] * size[1] > CTS_MAX_QUICK_TAPS)
    return false;

  int start[2], taps[2];
  float unit[2], first_e[2], corner[2];
  CTS_UNROLL
  for (int a = 0; a < 2; a++) {
    const float centre = footprint->at[a] - .5f, reach = radius * size[a];
    const float first = floorf (centre - reach) + 1.f;
    start[a] = (int) first;
    corner[a] = cts_sample_corner (self, a, first);
    taps[a] = 2 * (int) ceilf (.5f * (centre - first + reach));
    unit[a] = cts_reciprocal (size[a]);
    first_e[a] = (first - centre) * unit[a];
  }
  if (!cts_sample_is_inside (self, start[0], start[1], taps[0], taps[1]))
    return false;

  float across = 0.f, down = 0.f;
  CTS_NO_UNROLL
  for (int left = 0; left < taps[0]; left += CTS_STRIP) {
    float weights[CTS_STRIP] = { 0.f };
    const float left_e = first_e[0] + unit[0] * (float) left;
    CTS_UNROLL
    for (int x = 0; x < CTS_STRIP; x += 2)
      if (x == 0 || left + x < taps[0]) {
        weights[x] =
            cts_sample_kernel (self, filter, left_e + unit[0] * (float) x);
        weights[x + 1] = cts_sample_kernel (
            self, filter, left_e + unit[0] * (float) (x + 1));
        across += weights[x] + weights[x + 1];
        weights[x] *= cts_sample_gain (self, 0);
        weights[x + 1] *= cts_sample_gain (self, 0);
      }

    down = 0.f;
    CTS_NO_UNROLL
    for (int y = 0; y < taps[1]; y += 2) {
      float rows[2][4] = { { 0.f }, { 0.f } };
      CTS_UNROLL
      for (int x = 0; x < CTS_STRIP; x += 2)
        if (x == 0 || left + x < taps[0])
          cts_sample_quad (self, rows, corner[0] + (float) left + (float) x,
              corner[1] + (float) y, weights[x], weights[x + 1]);
      CTS_UNROLL
      for (int r = 0; r < 2; r++) {
        const float weight = cts_sample_kernel (
            self, filter, first_e[1] + unit[1] * (float) (y + r));
        cts_sample_add (self, sample->pixel, weight, rows[r]);
        down += weight;
      }
    }
  }
  cts_sample_scale (
      self, sample, cts_sample_gain (self, 1) * cts_reciprocal (across * down));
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

/* Every tap under a kernel that leans. A tap at offset d weighs k(e.x) k(e.y),
 * with e = S^-1 d. */
CTS_SAMPLING float
cts_sample_leaning (const CtsSampler *self, CtsFilter filter,
    const CtsFootprint *footprint, const CtsStretch *s, CtsSample *sample)
{
  const float radius = self->warp->radius;
  const float scale = cts_reciprocal (s->xx * s->yy - s->xy * s->xy);
  const float xx = s->yy * scale, yy = s->xx * scale, xy = -s->xy * scale;
  const float cx = footprint->at[0] - .5f, cy = footprint->at[1] - .5f;
  const float reach = radius * (s->yy + fabsf (s->xy));
  /* Each component of e keeps a row's taps within a span. */
  const float per_ex = cts_reciprocal (xx);
  const float per_ey = cts_reciprocal (fabsf (xy) > 1e-12f ? xy : 1e-12f);
  const CtsPart part = cts_sample_part (self, reach);
  float total = 0.f;

  for (int y = (int) ceilf (cy - reach) + part.first[1];
       (float) y - cy <= reach; y += part.step[1]) {
    const float dy = (float) y - cy, ex = xy * dy, ey = yy * dy;
    const float lo =
        MAX ((-radius - ex) * per_ex, -ey * per_ey - radius * fabsf (per_ey));
    const float hi =
        MIN ((radius - ex) * per_ex, -ey * per_ey + radius * fabsf (per_ey));
    if (lo > hi)
      continue;
    CtsSample row = { { 0.f }, 0.f };
    float row_total = 0.f;
    const int end = (int) floorf (cx + hi);
    CTS_NO_UNROLL
    for (int x = (int) ceilf (cx + lo) + part.first[0]; x <= end;
         x += part.step[0]) {
      const float dx = (float) x - cx;
      const float weight = cts_sample_kernel (self, filter, ex + xx * dx) *
          cts_sample_kernel (self, filter, ey + xy * dx);
      cts_sample_tap (self, &row, x, y, weight);
      row_total += weight;
    }
    cts_sample_add (self, sample->pixel, 1.f, row.pixel);
    sample->coverage += row.coverage;
    total += row_total;
  }
  return total;
}

/* Every tap under the output sample's parallelogram, by its overlap. */
CTS_SAMPLING float
cts_sample_area (const CtsSampler *self, const CtsFootprint *footprint,
    const float reach[2], CtsSample *sample)
{
  const float *at = footprint->at;
  const CtsPart part = cts_sample_part (self, reach[1]);
  float total = 0.f;
  for (int y = (int) floorf (at[1] - reach[1]) + part.first[1];
       (float) y - at[1] < reach[1]; y += part.step[1])
    for (int x = (int) floorf (at[0] - reach[0]) + part.first[0];
         (float) x - at[0] < reach[0]; x += part.step[0]) {
      const float weight = cts_footprint_overlap (
          footprint, (float) x + .5f - at[0], (float) y + .5f - at[1]);
      cts_sample_tap (self, sample, x, y, weight);
      total += weight;
    }
  return total;
}

/* Adds the 2x2 taps from @x, @y, wherever the address modes put them. */
CTS_SAMPLING void
cts_sample_group (
    const CtsSampler *self, CtsSample *sample, int x, int y, float weight)
{
  int corner[2] = { x, y };
  CTS_UNROLL
  for (int a = 0; a < 2; a++) {
    /* Far from the picture, each fold would cost a division. */
    const CtsAddress address = self->warp->address[a];
    const int n = self->plane->size[a];
    if (address != CTS_ADDRESS_WRAP && address != CTS_ADDRESS_MIRROR)
      continue;
    const int period = address == CTS_ADDRESS_WRAP ? n : 2 * n;
    corner[a] -= period *
        (int) floorf ((float) corner[a] * cts_reciprocal ((float) period));
    if (address == CTS_ADDRESS_MIRROR && corner[a] >= n && !self->warp->sphere)
      corner[a] = period - 2 - corner[a];
  }

  if (!cts_sample_is_inside (self, corner[0], corner[1], 2, 2)) {
    CTS_NO_UNROLL
    for (int k = 0; k < 4; k++)
      cts_sample_tap (
          self, sample, corner[0] + k % 2, corner[1] + k / 2, weight);
    return;
  }
  float rows[2][4] = { { 0.f }, { 0.f } };
  const float gain = cts_sample_gain (self, 0);
  cts_sample_quad (self, rows, cts_sample_corner (self, 0, (float) corner[0]),
      cts_sample_corner (self, 1, (float) corner[1]), gain, gain);
  CTS_UNROLL
  for (int r = 0; r < 2; r++)
    cts_sample_add (
        self, sample->pixel, weight * cts_sample_gain (self, 1), rows[r]);
  sample->coverage += 4.f * weight;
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
    float part_total = 0.f;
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
      const int x =
          (int) floorf (at[0] - .5f + axes[0][0] * e[0] + axes[0][1] * e[1]);
      const int y =
          (int) floorf (at[1] - .5f + axes[1][0] * e[0] + axes[1][1] * e[1]);
      cts_sample_group (self, &part, x, y, weight);
      part_total += 4.f * weight;
    }
    cts_sample_add (self, sample->pixel, 1.f, part.pixel);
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
  if ((beyond[0] || beyond[1]) &&
      fabsf (s.xy) <= CTS_MAX_SHEAR * MIN (s.xx, s.yy)) {
    const CtsStretch narrow = { beyond[0] ? 1.f : s.xx, beyond[1] ? 1.f : s.yy,
      0.f };
    s = narrow;
  }
  /* The diagonal's sum guards the determinant against cancellation. */
  const float taps = area ? (2.f * reach[0] + 1.f) * (2.f * reach[1] + 1.f)
                          : 4.f * radius * radius *
          MAX (s.xx * s.yy - s.xy * s.xy, s.xx + s.yy - 1.f);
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
  if (filter == CTS_FILTER_CUBIC && !stretched)
    return cts_sample_cubic (self, footprint, sample);
  return cts_sample_upright (self, filter, footprint, &stretch, sample);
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

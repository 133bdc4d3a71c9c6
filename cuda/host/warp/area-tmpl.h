/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The weights of `area` along a row of taps, for a group of samples. */
#pragma once

#include "host/warp/lanes.h"

typedef struct {
  /* The two sides that go down from the top corner, and how far x moves for
   * each step of y. The two that follow are the same, the other way round. */
  Floats sides[2][2], leans[2];
  Floats reach; /* along x */
  Floats level[2], slope[2][2]; /* the CtsRamps of those that are large */
  Ints is_large;
  bool has_large, has_small;
} Areas;

CTS_INLINE void
find_ramps (Areas *self, const Work *w, int g)
{
  float level[2][LANES], slope[2][2][LANES];
  int is_large[LANES];
  _Pragma ("GCC unroll 1") for (int l = 0; l < LANES; l++)
  {
    const int i = g * LANES + l;
    const CtsFootprint footprint = {
      .jacobian = { { w->jacobian[0][0].each[i], w->jacobian[0][1].each[i] },
          { w->jacobian[1][0].each[i], w->jacobian[1][1].each[i] } }
    };
    const CtsRamps ramps = cts_footprint_ramps (&footprint);
    is_large[l] = -(int) cts_footprint_is_large (&footprint);
    CTS_UNROLL
    for (int b = 0; b < 2; b++) {
      level[b][l] = ramps.level[b];
      slope[b][0][l] = ramps.slope[b][0];
      slope[b][1][l] = ramps.slope[b][1];
    }
  }
  memcpy (self->level, level, sizeof level);
  memcpy (self->slope, slope, sizeof slope);
  memcpy (&self->is_large, is_large, sizeof is_large);
}

CTS_INLINE void
areas_init (Areas *self, const Work *w, int g, guint lanes)
{
  for (int b = 0; b < 2; b++) {
    const Floats x = w->jacobian[0][b].groups[g],
                 y = w->jacobian[1][b].groups[g];
    self->sides[b][0] = choose (y < 0.f, -x, x);
    self->sides[b][1] = magnitude (y);
    self->leans[b] = self->sides[b][0] /
        _mm256_max_ps (magnitude (y), _mm256_set1_ps (1e-12f));
  }
  self->reach =
      .5f * (magnitude (self->sides[0][0]) + magnitude (self->sides[1][0]));
  const Floats area = self->sides[0][0] * self->sides[1][1] -
      self->sides[0][1] * self->sides[1][0];
  self->is_large = (Ints){ 0 };
  for (int b = 0; b < 2; b++)
    self->level[b] = self->slope[b][0] = self->slope[b][1] = (Floats){ 0 };
  if (lanes & bits_of (magnitude (area) > 3.9f))
    find_ramps (self, w, g);
  self->has_large = (lanes & bits_of (self->is_large)) != 0;
  self->has_small = (lanes & ~bits_of (self->is_large)) != 0;
}

/* The part of a side that lies in one row. */
typedef struct {
  Floats left, right, height;
  Floats bend; /* half its height over its width */
} Cut;

/* For side @b, when it starts at @x, and the row starts @top below that. */
CTS_INLINE Cut
cut_side (const Areas *self, int b, Floats x, Floats top)
{
  const Floats from = _mm256_min_ps (above_zero (top), self->sides[b][1]);
  const Floats to = _mm256_min_ps (above_zero (top + 1.f), self->sides[b][1]);
  const Floats ends[2] = { x + from * self->leans[b], x + to * self->leans[b] };
  return (Cut){ _mm256_min_ps (ends[0], ends[1]),
    _mm256_max_ps (ends[0], ends[1]), to - from,
    .5f * (to - from) /
        _mm256_max_ps (
            magnitude (ends[1] - ends[0]), _mm256_set1_ps (1e-12f)) };
}

/* The area to the right of @cut, up to @x. */
CTS_INLINE Floats
area_beside (const Cut *cut, Floats x)
{
  const Floats within = above_zero (_mm256_min_ps (x, cut->right) - cut->left);
  return cut->bend * within * within +
      cut->height * above_zero (x - cut->right);
}

/* How much of the parallelogram lies in a row, to the left of @x. */
CTS_INLINE Floats
area_before (const Areas *self, const Cut cuts[4], Floats x)
{
  x = _mm256_min_ps (x, self->reach);
  return magnitude ((area_beside (&cuts[0], x) + area_beside (&cuts[1], x)) -
      (area_beside (&cuts[2], x) + area_beside (&cuts[3], x)));
}

/* The overlaps of @n taps from @dx, @dy, as cts_sample_area() has them.
 * Inlined, its divisions would be made for rows that have no use for them. */
G_GNUC_NO_INLINE static void
weigh_overlaps (const Areas *self, Floats dx, Floats dy, bool is_first, int n,
    Floats *weights)
{
  const Floats x = -.5f * (self->sides[0][0] + self->sides[1][0]);
  const Floats top = dy - .5f + .5f * (self->sides[0][1] + self->sides[1][1]);
  Cut cuts[4];
  CTS_UNROLL
  for (gsize b = 0; b < 2; b++) {
    cuts[2 * b] = cut_side (self, (int) b, x, top);
    cuts[2 * b + 1] = cut_side (
        self, (int) (1 - b), x + self->sides[b][0], top - self->sides[b][1]);
  }
  Floats before = is_first ? (Floats){ 0 } : area_before (self, cuts, dx - .5f);
  for (int k = 0; k < n; k++) {
    const Floats after = area_before (self, cuts, dx + ((float) k + .5f));
    weights[k] = after - before;
    before = after;
  }
}

/* Sets @n weights from the tap at @dx, @dy, and returns their sum. @is_first
 * says that none of the area is to its left. */
CTS_INLINE Floats
weigh_areas (const Areas *self, Floats dx, Floats dy, bool is_first, int n,
    Floats *weights)
{
  Floats sum = { 0 };
  if (self->has_small)
    weigh_overlaps (self, dx, dy, is_first, n, weights);
  if (!self->has_large) {
    for (int k = 0; k < n; k++)
      sum += weights[k];
    return sum;
  }

  const Floats one = _mm256_set1_ps (1.f);
  Floats across[2];
  for (int b = 0; b < 2; b++)
    across[b] = self->slope[b][0] * dx + self->slope[b][1] * dy;
  for (int k = 0; k < n; k++) {
    Floats weight = one;
    CTS_UNROLL
    for (int b = 0; b < 2; b++) {
      weight *= _mm256_min_ps (
          above_zero (self->level[b] - magnitude (across[b])), one);
      across[b] += self->slope[b][0];
    }
    if (self->has_small)
      weight = choose (self->is_large, weight, weights[k]);
    sum += weights[k] = weight;
  }
  return sum;
}

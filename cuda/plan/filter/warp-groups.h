/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads groups of 2x2 taps anywhere; a part of warp-sample.h. A group is asked
 * for first and added later, so that its weights are found while it loads. */
#pragma once

#include "plan/filter/warp-taps.h"

/* Weights have this gain, so that sums of subnormal quads keep 12 bits below a
 * code. */
#define CTS_WEIGHT_GAIN 4096.f

/* Keeps a loop's usual path in one piece, which a GPU's small cache of
 * instructions needs. */
#define CTS_SELDOM(condition) __builtin_expect (condition, 0)

typedef struct {
  CtsQuad quad;
  float corner[2]; /* between its taps, among the picture's samples */
  bool flips[2]; /* it is read from its mirror image */
  int border; /* a bit for each tap */
} CtsGroup;

typedef struct {
  float quads[4]; /* these lack cts_sample_gain() */
  float total;
} CtsGroupSums;

/* As cts_source_fold(), for a tap that lies within half a period of the first
 * if the picture wraps, and otherwise anywhere. Border may be any sample. */
CTS_SAMPLING int
cts_group_fold_tap (const CtsSampler *self, int a, int i)
{
  const CtsSourceGrid *plane = self->plane;
  const int n = cts_source_period (plane, a), first = plane->margin[a];

  if (self->warp->address[a] == CTS_ADDRESS_WRAP)
    i += i < first ? n : (i >= first + n ? -n : 0);
  if (a && self->warp->sphere)
    i = MIN (i, 2 * n - 1 - i);
  return plane->lo[a] + cts_clampi (i, 0, plane->size[a] - 1);
}

/* For a group that is in the first period, but has taps beyond an edge. */
CTS_SAMPLING void
cts_group_fold (const CtsSampler *self, CtsGroup *group)
{
  const CtsSourceGrid *plane = self->plane;
  const int first[2] = {
    (int) cts_clampf (group->corner[0], -CTS_FAR, CTS_FAR) - 1,
    (int) cts_clampf (group->corner[1], -CTS_FAR, CTS_FAR) - 1
  };
  int x[4], y[4];

  CTS_UNROLL
  for (int k = 0; k < 4; k++) {
    const int at[2] = { first[0] + k % 2, first[1] + k / 2 };
    /* Over a pole, it is half a turn on. */
    const bool turns = self->warp->sphere &
        ((at[1] < 0) |
            ((at[1] >= plane->size[1]) & (at[1] < 2 * plane->size[1])));
    x[k] = cts_group_fold_tap (
        self, 0, at[0] + (turns ? cts_source_period (plane, 0) / 2 : 0));
    y[k] = cts_group_fold_tap (self, 1, at[1]);
    CTS_UNROLL
    for (int a = 0; a < 2; a++)
      group->border |= ((self->warp->address[a] == CTS_ADDRESS_BORDER) &
                           ((unsigned) at[a] >= (unsigned) plane->size[a]))
          << k;
  }
  cts_ask_taps (self->fetcher, self->first, self->count, x, y, &group->quad);
}

/* For the taps around the corner @u, @v. */
CTS_SAMPLING void
cts_group_ask (const CtsSampler *self, float u, float v, CtsGroup *group)
{
  const CtsSourceGrid *plane = self->plane;
  bool is_clear = true;

  group->border = 0;
  CTS_UNROLL
  for (int a = 0; a < 2; a++) {
    float at = a ? v : u;
    group->flips[a] = false;
    if (!self->inside && !self->has_face) {
      at = cts_source_repeat (plane, a, at);
      group->flips[a] = at > plane->mirror[a];
      at = cts_source_mirror (plane, a, at);
    }
    is_clear &= (at >= plane->corners[a][0]) & (at <= plane->corners[a][1]);
    group->corner[a] = at;
  }
  if (!CTS_SELDOM (!self->inside && !is_clear))
    cts_ask_quad (self->fetcher, self->first, self->count,
        group->corner[0] + (float) plane->lo[0],
        group->corner[1] + (float) plane->lo[1], &group->quad);
  else
    cts_group_fold (self, group);
}

/* Adds the taps that are beyond the sampler's face to @sample, and takes their
 * @weights away. */
CTS_SAMPLING void
cts_group_cross (const CtsSampler *self, const CtsGroup *group,
    float weights[4], CtsSample *sample)
{
  const int x = (int) group->corner[0] - 1, y = (int) group->corner[1] - 1;
  float taps[4][4] = { { 0.f } }, guarded[4], rest[4];
  if (cts_sample_is_inside (self, x, y, 2, 2))
    return;

  CTS_UNROLL
  for (int k = 0; k < 4; k++) {
    const bool is_own = cts_sample_is_inside (self, x + k % 2, y + k / 2, 1, 1);
    const bool is_guarded =
        cts_sample_read_guard (self, !is_own, x + k % 2, y + k / 2, taps[k]);
    guarded[k] = is_guarded ? weights[k] : 0.f;
    rest[k] = !is_guarded && !is_own ? weights[k] : 0.f;
    weights[k] = is_own ? weights[k] : 0.f;
  }
  CTS_UNROLL
  for (int k = 0; k < 4; k++) {
    cts_sample_add (self, sample->pixel, guarded[k], taps[k]);
    sample->coverage += guarded[k];
  }
  CTS_NO_UNROLL
  for (int k = 0; CTS_SELDOM ((rest[0] != 0.f) | (rest[1] != 0.f) |
           (rest[2] != 0.f) | (rest[3] != 0.f));
       k++) {
    cts_sample_cross (self, sample, x + k % 2, y + k / 2, rest[0]);
    CTS_UNROLL
    for (int i = 0; i < 4; i++)
      rest[i] = i < 3 ? rest[(i + 1) % 4] : 0.f;
  }
}

CTS_INLINE float
cts_sum_of_four (const float v[4])
{
  return (v[0] + v[1]) + (v[2] + v[3]);
}

/* @weights are by row, and are used up. */
CTS_SAMPLING void
cts_group_add (const CtsSampler *self, const CtsGroup *group, float weights[4],
    CtsGroupSums *sums, CtsSample *sample)
{
  float quad[2][2][4], covered = cts_sum_of_four (weights);

  sums->total += covered;
  if (self->has_face) {
    cts_group_cross (self, group, weights, sample);
    covered = cts_sum_of_four (weights);
  } else if (CTS_SELDOM (
                 group->flips[0] | group->flips[1] | (group->border != 0))) {
    CTS_UNROLL
    for (int a = 0; a < 2; a++) {
      const float before[4] = { weights[0], weights[1], weights[2],
        weights[3] };
      CTS_UNROLL
      for (int k = 0; k < 4; k++)
        weights[k] = group->flips[a] ? before[k ^ (1 + a)] : before[k];
    }
    CTS_UNROLL
    for (int k = 0; k < 4; k++)
      weights[k] = group->border >> k & 1 ? 0.f : weights[k];
    covered = group->border ? cts_sum_of_four (weights) : covered;
  }
  cts_sample_take_quad (self, &group->quad, quad);
  CTS_UNROLL
  for (int k = 0; k < 4; k++)
    cts_sample_add (self, sums->quads, weights[k], quad[k / 2][k % 2]);
  sample->coverage += self->inside ? 0.f : covered;
}

/* Moves @sums to @sample, and returns their weight. */
CTS_SAMPLING float
cts_group_finish (
    const CtsSampler *self, const CtsGroupSums *sums, CtsSample *sample)
{
  CTS_EACH_COMPONENT (self, c)
    sample->pixel[c] +=
        sums->quads[c] * cts_sample_gain (self, 0) * cts_sample_gain (self, 1);
  sample->coverage = self->inside ? sums->total : sample->coverage;
  return sums->total;
}

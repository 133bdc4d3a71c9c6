/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The shape of a warp's filter at one sample, among one source's samples. */
#pragma once

#include "plan/filter/filters.h"
#include "plan/geometry/warp-map.h"

typedef struct {
  float at[2]; /* from the edge of the picture's first sample */
  float jacobian[2][2]; /* J: of at[a], for each output sample along axis b */
} CtsFootprint;

/* The symmetric matrix S by which the kernel is stretched. */
typedef struct {
  float xx, yy, xy;
} CtsStretch;

CTS_INLINE CtsFootprint
cts_footprint_of (
    const CtsPosition *pos, const CtsGrid *grid, const CtsSourceGrid *plane)
{
  CtsFootprint footprint;
  CTS_UNROLL
  for (int a = 0; a < 2; a++) {
    footprint.at[a] = plane->offset[a] + plane->scale[a] * pos->at[a];
    CTS_UNROLL
    for (int b = 0; b < 2; b++)
      footprint.jacobian[a][b] =
          pos->jacobian[a][b] * (plane->scale[a] * grid->step[b]);
  }
  return footprint;
}

/* Whether the position is at least @margin samples inside the picture. */
CTS_INLINE bool
cts_footprint_is_inside (
    const CtsFootprint *footprint, const CtsSourceGrid *plane, float margin)
{
  const float x = footprint->at[0], y = footprint->at[1];
  return (x >= margin) & (x + margin <= (float) plane->size[0]) &
      (y >= margin) & (y + margin <= (float) plane->size[1]);
}

/* The most and the least by which @j stretches any direction. */
CTS_INLINE float
cts_jacobian_most (const float j[2][2])
{
  const float xx = j[0][0] * j[0][0] + j[1][0] * j[1][0];
  const float yy = j[0][1] * j[0][1] + j[1][1] * j[1][1];
  const float xy = j[0][0] * j[0][1] + j[1][0] * j[1][1];
  const float gap = .5f * (xx - yy);
  return cts_sqrt (.5f * (xx + yy) + cts_sqrt (gap * gap + xy * xy));
}

CTS_INLINE float
cts_jacobian_least (const float j[2][2])
{
  return fabsf (j[0][0] * j[1][1] - j[0][1] * j[1][0]) *
      cts_reciprocal (cts_jacobian_most (j));
}

/* S = sqrt (J J^T), with its eigenvalues raised to at least 1. False where
 * that is the identity, to within rounding. */
CTS_INLINE bool
cts_footprint_stretch (const CtsFootprint *footprint, CtsStretch *stretch)
{
  const float (*j)[2] = footprint->jacobian;
  const float xx = j[0][0] * j[0][0] + j[0][1] * j[0][1];
  const float yy = j[1][0] * j[1][0] + j[1][1] * j[1][1];
  const float xy = j[0][0] * j[1][0] + j[0][1] * j[1][1];
  const float one = 1.00001f;
  stretch->xx = stretch->yy = 1.f;
  stretch->xy = 0.f;
  if (xx <= one && yy <= one && xy * xy <= (one - xx) * (one - yy))
    return false;

  const float half_gap = .5f * (xx - yy);
  const float radius = cts_sqrt (half_gap * half_gap + xy * xy) + 1e-20f;
  const float major = cts_sqrt (.5f * (xx + yy) + radius);
  const float area = fabsf (j[0][0] * j[1][1] - j[0][1] * j[1][0]);
  const float minor = cts_clampf (area * cts_reciprocal (major), 1.f, major);
  const float mean = .5f * (major + minor);
  const float lean = .5f * (major - minor) * cts_reciprocal (radius);
  stretch->xx = mean + lean * half_gap;
  stretch->yy = mean - lean * half_gap;
  stretch->xy = lean * xy;
  return true;
}

/* A stretch whose cross term is under this share of its diagonal is taken to
 * keep the axes, so that each row and column has one weight. */
#define CTS_MAX_SHEAR .0625f

/* Whether each row and column of taps may have one weight. */
CTS_INLINE bool
cts_stretch_is_upright (const CtsStretch *stretch)
{
  return fabsf (stretch->xy) <= CTS_MAX_SHEAR * MIN (stretch->xx, stretch->yy);
}

/* How far along axis @a its taps lie, in radii. */
CTS_INLINE float
cts_stretch_reach (const CtsStretch *stretch, int a)
{
  return fabsf (stretch->xy) + (a ? stretch->yy : stretch->xx);
}

/* A bit for each side of the picture beyond which all taps within @reach of the
 * position are border. */
CTS_INLINE uint32_t
cts_footprint_find_hiding_sides (const CtsFootprint *footprint,
    const CtsWarp *warp, const CtsSourceGrid *plane, const float reach[2])
{
  uint32_t sides = 0;
  CTS_UNROLL
  for (int a = 0; a < 2; a++) {
    const float at = footprint->at[a];
    if (warp->address[a] == CTS_ADDRESS_BORDER)
      sides |= ((at - reach[a] > (float) plane->size[a]) +
                   2u * (at + reach[a] < 0.f))
          << 2 * a;
  }
  return sides;
}

/* A footprint of more taps than this is estimated, which bounds the cost at a
 * horizon. */
#define CTS_MAX_EXACT_TAPS 4096.f

/* The diagonal's sum guards the determinant against cancellation. */
CTS_INLINE float
cts_stretch_count_taps (const CtsStretch *s, float radius)
{
  return 4.f * radius * radius *
      MAX (s->xx * s->yy - s->xy * s->xy, s->xx + s->yy - 1.f);
}

/* The output sample's parallelogram, about its centre. */
typedef struct {
  /* The two sides that go down from the @top corner, and how far x moves for
   * each step of y. The two that follow are the same, the other way round. */
  float sides[2][2], leans[2];
  float top[2];
  float reach; /* along x */
} CtsOutline;

CTS_INLINE CtsOutline
cts_footprint_outline (const CtsFootprint *footprint)
{
  const float (*j)[2] = footprint->jacobian;
  CtsOutline self;
  CTS_UNROLL
  for (int b = 0; b < 2; b++) {
    self.sides[b][0] = j[1][b] < 0.f ? -j[0][b] : j[0][b];
    self.sides[b][1] = fabsf (j[1][b]);
    self.leans[b] =
        self.sides[b][0] * cts_reciprocal (cts_maxf (self.sides[b][1], 1e-12f));
  }
  CTS_UNROLL
  for (int a = 0; a < 2; a++)
    self.top[a] = -.5f * (self.sides[0][a] + self.sides[1][a]);
  self.reach = .5f * (fabsf (j[0][0]) + fabsf (j[0][1]));
  return self;
}

/* The parts of its four sides that lie in one row of taps. */
typedef struct {
  float left[4], width[4], per_width[4], height[4];
} CtsCuts;

/* For the row that starts at @y. */
CTS_INLINE CtsCuts
cts_outline_cut (const CtsOutline *self, float y)
{
  CtsCuts cuts;
  CTS_UNROLL
  for (int k = 0; k < 4; k++) {
    const int b = k / 2 ^ k % 2;
    const float x = k % 2 ? self->top[0] + self->sides[!b][0] : self->top[0],
                below = y -
        (k % 2 ? self->top[1] + self->sides[!b][1] : self->top[1]);
    const float from = cts_clampf (below, 0.f, self->sides[b][1]),
                to = cts_clampf (below + 1.f, 0.f, self->sides[b][1]);
    cuts.left[k] = x + self->leans[b] * (self->leans[b] < 0.f ? to : from);
    cuts.height[k] = to - from;
    cuts.width[k] = cuts.height[k] * fabsf (self->leans[b]) + 1e-12f;
    cuts.per_width[k] = cts_reciprocal (cuts.width[k]);
  }
  return cuts;
}

/* How much of the parallelogram lies in that row, to the left of @x. */
CTS_INLINE float
cts_outline_area_before (const CtsOutline *self, const CtsCuts *cuts, float x)
{
  float area = 0.f;
  CTS_UNROLL
  for (int k = 0; k < 4; k++) {
    const float past = cts_minf (x, self->reach) - cuts->left[k],
                share = cts_saturate (past * cuts->per_width[k]);
    area += (k < 2 ? share : -share) * cuts->height[k] *
        (past - .5f * cuts->width[k] * share);
  }
  return fabsf (area);
}

/* The overlap, as if it rose over one sample's width across each pair of sides.
 * That serves where the footprint is large. */
typedef struct {
  float level[2], slope[2][2];
} CtsRamps;

CTS_INLINE bool
cts_footprint_is_large (const CtsFootprint *footprint)
{
  return cts_jacobian_least (footprint->jacobian) >= 2.f;
}

CTS_INLINE CtsRamps
cts_footprint_ramps (const CtsFootprint *footprint)
{
  const float (*j)[2] = footprint->jacobian;
  const float half = .5f * fabsf (j[0][0] * j[1][1] - j[0][1] * j[1][0]);
  CtsRamps ramps;
  CTS_UNROLL
  for (int b = 0; b < 2; b++) {
    const float unit =
        cts_reciprocal (cts_sqrt (j[0][b] * j[0][b] + j[1][b] * j[1][b]));
    ramps.level[b] = .5f + half * unit;
    ramps.slope[b][0] = j[1][b] * unit;
    ramps.slope[b][1] = -j[0][b] * unit;
  }
  return ramps;
}

CTS_INLINE float
cts_ramps_at (const CtsRamps *ramps, float dx, float dy)
{
  float weight = 1.f;
  CTS_UNROLL
  for (int b = 0; b < 2; b++)
    weight *= cts_saturate (ramps->level[b] -
        fabsf (ramps->slope[b][0] * dx + ramps->slope[b][1] * dy));
  return weight;
}

/* Reflects a footprint in the picture's first edge along axis @a. */
CTS_INLINE void
cts_footprint_flip (CtsFootprint *footprint, const CtsSourceGrid *plane, int a)
{
  footprint->at[a] = 2.f * (float) plane->margin[a] - footprint->at[a];
  footprint->jacobian[a][0] = -footprint->jacobian[a][0];
  footprint->jacobian[a][1] = -footprint->jacobian[a][1];
}

/* Takes a footprint in the reflection that `mirror` puts before the picture
 * onto the picture, where its taps need no folding. Returns -1 if it did, and
 * otherwise 1. */
CTS_INLINE float
cts_footprint_reflect (
    CtsFootprint *footprint, const CtsSourceGrid *plane, int a)
{
  const bool is_before = footprint->at[a] < (float) plane->margin[a];
  if (is_before)
    cts_footprint_flip (footprint, plane, a);
  return is_before ? -1.f : 1.f;
}

CTS_INLINE bool
cts_warp_reflects (const CtsWarp *warp, int a)
{
  return warp->address[a] == CTS_ADDRESS_MIRROR && !warp->sphere &&
      warp->filter != CTS_FILTER_POINT;
}

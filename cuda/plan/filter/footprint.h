/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The shape of a warp's filter at one sample, among one source's samples. */
#pragma once

#include "plan/filter/kernels.h"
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

/* The area of the unit square that lies left of the edge from @p to @q, in the
 * rows that the edge spans; negative for an edge that runs up. */
CTS_INLINE float
cts_area_beside_edge (float px, float py, float qx, float qy)
{
  const float top = cts_saturate (py), bottom = cts_saturate (qy);
  if (top == bottom)
    return 0.f;
  const float lean = (qx - px) / (qy - py);
  const float a = px + (top - py) * lean, b = px + (bottom - py) * lean;
  const float in_a = cts_saturate (a), in_b = cts_saturate (b);
  float width = .5f * (in_a + in_b);
  if ((a != in_a || b != in_b) && a != b)
    width = ((in_b - in_a) * width + (MAX (b, 1.f) - MAX (a, 1.f))) / (b - a);
  return (bottom - top) * width;
}

/* How much of the sample centred @dx, @dy from the position lies in the
 * output sample's parallelogram. */
CTS_INLINE float
cts_footprint_overlap (const CtsFootprint *footprint, float dx, float dy)
{
  const float (*j)[2] = footprint->jacobian;
  float x[4], y[4], area = 0.f;
  CTS_UNROLL
  for (int i = 0; i < 4; i++) {
    const float s = i == 1 || i == 2 ? .5f : -.5f, t = i < 2 ? -.5f : .5f;
    x[i] = j[0][0] * s + j[0][1] * t + (.5f - dx);
    y[i] = j[1][0] * s + j[1][1] * t + (.5f - dy);
  }
  CTS_UNROLL
  for (int i = 0; i < 4; i++)
    area += cts_area_beside_edge (x[i], y[i], x[(i + 1) % 4], y[(i + 1) % 4]);
  return fabsf (area);
}

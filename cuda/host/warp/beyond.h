/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Beyond a clamping edge the picture changes along one axis only. A leaning
 * kernel then acts through its projection onto that axis, which is two kernels
 * convolved, and is close to one upright kernel. */
#pragma once

#include "plan/filter/footprint.h"

/* That kernel's size is the greater of the two, times 1 + t^2 (a + b t), where
 * t is their ratio. These a and b keep a step's response within 2 of 255. */
typedef struct {
  float a, b;
  bool is_coarse; /* a tent, which must be large to come near that */
} CtsProjection;

/* How large, in samples: along the edge, and in all. A step is then within 2.5
 * of 255, or 5.5 for a thin tent on an exact diagonal. A smaller tent's corners
 * show in its taps, and can put a step off by 15. */
#define CTS_SMOOTH_WIDTH 8.f
#define CTS_SMOOTH_AREA 128.f

CTS_INLINE CtsProjection
cts_projection_of (CtsFilter filter)
{
  switch (filter) {
    case CTS_FILTER_LINEAR:
      return (CtsProjection){ .4f, 0.f, true };
    case CTS_FILTER_MITCHELL:
      return (CtsProjection){ .24f, .08f, false };
    case CTS_FILTER_LANCZOS:
      return (CtsProjection){ -.18f, .31f, false };
    default:
      return (CtsProjection){ 0.f, .23f, false };
  }
}

CTS_INLINE bool
cts_can_project (CtsStretch s, int a, CtsProjection projection)
{
  const float width = cts_maxf (a ? s.xx : s.yy, fabsf (s.xy));
  const float area = s.xx * s.yy - s.xy * s.xy;

  return !projection.is_coarse | cts_stretch_is_upright (&s) |
      ((width >= CTS_SMOOTH_WIDTH) & (area >= CTS_SMOOTH_AREA));
}

/* Whether all taps within @reach of @at clamp to one of @size samples. */
CTS_INLINE bool
cts_is_beyond_edge (float at, float reach, float size)
{
  return (at + reach < 1.f) | (at - reach > size - 1.f);
}

/* The kernel for @s at @at. It stays as it is unless all of it lies beyond an
 * edge of axis @a, which must clamp, and it can be projected. */
CTS_INLINE CtsStretch
cts_stretch_beyond (CtsStretch s, float at, float size, int a, float radius,
    CtsProjection projection)
{
  const float lean = fabsf (s.xy), other = a ? s.xx : s.yy;
  const float reach = radius * cts_stretch_reach (&s, a);
  const bool moves =
      cts_is_beyond_edge (at, reach, size) & cts_can_project (s, a, projection);
  const float most = cts_maxf (other, lean), t = cts_minf (other, lean) / most;
  const float along =
      cts_maxf (most * (1.f + t * t * (projection.a + projection.b * t)), 1.f);

  return (CtsStretch){ moves ? (a ? along : 1.f) : s.xx,
    moves ? (a ? 1.f : along) : s.yy, moves ? 0.f : s.xy };
}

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
} CtsProjection;

CTS_INLINE CtsProjection
cts_projection_of (CtsFilter filter)
{
  switch (filter) {
    case CTS_FILTER_LINEAR:
      return (CtsProjection){ .4f, 0.f };
    case CTS_FILTER_MITCHELL:
      return (CtsProjection){ .24f, .08f };
    case CTS_FILTER_LANCZOS:
      return (CtsProjection){ -.18f, .31f };
    default:
      return (CtsProjection){ 0.f, .23f };
  }
}

/* Whether all taps within @reach of @at clamp to one of @size samples. */
CTS_INLINE bool
cts_is_beyond_edge (float at, float reach, float size)
{
  return (at + reach < 1.f) | (at - reach > size - 1.f);
}

/* The kernel for @s at @at. It stays as it is unless all of it lies beyond an
 * edge of axis @a, which must clamp. */
CTS_INLINE CtsStretch
cts_stretch_beyond (CtsStretch s, float at, float size, int a, float radius,
    CtsProjection projection)
{
  const float lean = fabsf (s.xy), other = a ? s.xx : s.yy;
  const float reach = radius * cts_stretch_reach (&s, a);
  const bool is_beyond = cts_is_beyond_edge (at, reach, size);
  const float most = cts_maxf (other, lean), t = cts_minf (other, lean) / most;
  const float along =
      cts_maxf (most * (1.f + t * t * (projection.a + projection.b * t)), 1.f);

  return (CtsStretch){ is_beyond ? (a ? along : 1.f) : s.xx,
    is_beyond ? (a ? 1.f : along) : s.yy, is_beyond ? 0.f : s.xy };
}

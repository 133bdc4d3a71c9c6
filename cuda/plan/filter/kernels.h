/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filters' kernels and the address modes. */
#pragma once

#include "plan/portable.h"

/* Half the width of a kernel that has not been stretched. */
CTS_INLINE float
cts_filter_radius (CtsFilter filter)
{
  switch (filter) {
    case CTS_FILTER_LINEAR:
      return 1.f;
    case CTS_FILTER_CUBIC:
    case CTS_FILTER_MITCHELL:
      return 2.f;
    case CTS_FILTER_LANCZOS:
      return 3.f;
    default:
      return .5f;
  }
}

/* The two pieces of Mitchell and Netravali's cubics: for @x in 0 to 1, and in
 * 1 to 2. */
CTS_INLINE float
cts_cubic_inner (float b, float c, float x)
{
  return ((2.f - 1.5f * b - c) * x + (2.f * b + c - 3.f)) * (x * x) +
      (1.f - b / 3.f);
}

CTS_INLINE float
cts_cubic_outer (float b, float c, float x)
{
  float t = 2.f - x;
  return ((b / 6.f + c) * t - c) * (t * t);
}

CTS_INLINE float
cts_cubic (float b, float c, float x)
{
  return x < 1.f ? cts_cubic_inner (b, c, x)
                 : cts_cubic_outer (b, c, x < 2.f ? x : 2.f);
}

/* Catmull-Rom's four weights, for a position @t past the second tap. */
CTS_INLINE void
cts_cubic_weights (float t, float weights[4])
{
  weights[0] = cts_cubic_outer (0.f, .5f, 1.f + t);
  weights[1] = cts_cubic_inner (0.f, .5f, t);
  weights[2] = cts_cubic_inner (0.f, .5f, 1.f - t);
  weights[3] = cts_cubic_outer (0.f, .5f, 2.f - t);
}

/* k(x) of `linear`, `cubic`, `mitchell` and `lanczos`. */
CTS_INLINE float
cts_filter_kernel (CtsFilter filter, float x)
{
  x = fabsf (x);
  switch (filter) {
    case CTS_FILTER_CUBIC:
      return cts_cubic (0.f, .5f, x);
    case CTS_FILTER_MITCHELL:
      return cts_cubic (1.f / 3.f, 1.f / 3.f, x);
    case CTS_FILTER_LANCZOS: {
      if (x < 1e-4f || x >= 3.f)
        return x < 1.f ? 1.f : 0.f;
      /* sin 3t = sin t (3 - 4 sin^2 t), so one sine serves both factors. */
      float s = cts_sinpi (x * (1.f / 3.f));
      return s * s * (3.f - 4.f * s * s) * (float) (3 / (CTS_PI * CTS_PI)) *
          cts_reciprocal (x * x);
    }
    default:
      return cts_saturate (1.f - x);
  }
}

/* The sample that stands at index @i of an endless row made from samples 0 to
 * @n - 1, or -1 for the border. `auto` clamps. */
CTS_INLINE int
cts_address_fold (CtsAddress address, int i, int n)
{
  if (i >= 0 && i < n)
    return i;
  switch (address) {
    case CTS_ADDRESS_WRAP:
      return cts_mod (i, n);
    case CTS_ADDRESS_MIRROR:
      i = cts_mod (i, 2 * n);
      return i < n ? i : 2 * n - 1 - i;
    case CTS_ADDRESS_BORDER:
      return -1;
    default:
      return i < 0 ? 0 : n - 1;
  }
}

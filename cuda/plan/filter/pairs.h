/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stretched cubic's weights, two at a time. A GPU makes them in half
 * precision, right to about 2^-9; the CPU makes them as ever. */
#pragma once

#include "plan/filter/filters.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>

typedef half2 CtsPair;

CTS_SAMPLING CtsPair
cts_pair_of (float first, float second)
{
  return __floats2half2_rn (first, second);
}

CTS_SAMPLING float
cts_pair_get (CtsPair pair, int i)
{
  return i ? __high2float (pair) : __low2float (pair);
}

CTS_SAMPLING CtsPair
cts_pair_spread (CtsPair pair, int i)
{
  return i ? __high2half2 (pair) : __low2half2 (pair);
}

#define cts_pair_add __hadd2
#define cts_pair_multiply __hmul2

CTS_SAMPLING CtsPair
cts_linear_at_pair (CtsPair x)
{
  return __hfma2_sat (__habs2 (x), __float2half2_rn (-1), __float2half2_rn (1));
}

CTS_SAMPLING CtsPair
cts_outer_at_pair (CtsPair x)
{
  return __hfma2_sat (
      __habs2 (x), __float2half2_rn (-.5f), __float2half2_rn (1));
}

/* The outer piece all the way in, and what the inner one adds to that. */
CTS_SAMPLING CtsPair
cts_cubic_at_pair (const CtsCubic *cubic, CtsPair x)
{
  auto term = [&] (int i) { return *(const half2 *) &cubic->pair_terms[i]; };
  const half2 u = cts_outer_at_pair (x), v = cts_linear_at_pair (x);
  return __hfma2 (__hfma2 (term (1), u, term (0)), __hmul2 (u, u),
      __hmul2 (__hfma2 (__hfma2 (term (4), v, term (3)), v, term (2)), v));
}

/* Its slope. Not for `linear`. */
CTS_SAMPLING CtsPair
cts_cubic_slope_at_pair (const CtsCubic *cubic, CtsPair x)
{
  auto term = [&] (int i) { return *(const half2 *) &cubic->slope_terms[i]; };
  const half2 u = cts_outer_at_pair (x), v = cts_linear_at_pair (x);
  const half2 outward = __hfma2 (__hfma2 (term (1), u, term (0)), u,
      __hmul2 (__hfma2 (term (3), v, term (2)), v));
  const uint32_t bits =
      *(const uint32_t *) &outward ^ (*(const uint32_t *) &x & 0x80008000);
  return *(const half2 *) &bits;
}
#else
typedef struct {
  float each[2];
} CtsPair;

CTS_INLINE CtsPair
cts_pair_of (float first, float second)
{
  return (CtsPair){ { first, second } };
}

CTS_INLINE float
cts_pair_get (CtsPair pair, int i)
{
  return pair.each[i];
}

CTS_INLINE CtsPair
cts_pair_spread (CtsPair pair, int i)
{
  return cts_pair_of (pair.each[i], pair.each[i]);
}

CTS_INLINE CtsPair
cts_pair_add (CtsPair a, CtsPair b)
{
  return cts_pair_of (a.each[0] + b.each[0], a.each[1] + b.each[1]);
}

CTS_INLINE CtsPair
cts_pair_multiply (CtsPair a, CtsPair b)
{
  return cts_pair_of (a.each[0] * b.each[0], a.each[1] * b.each[1]);
}

CTS_INLINE CtsPair
cts_linear_at_pair (CtsPair x)
{
  return cts_pair_of (cts_filter_kernel (CTS_FILTER_LINEAR, x.each[0]),
      cts_filter_kernel (CTS_FILTER_LINEAR, x.each[1]));
}

CTS_INLINE CtsPair
cts_cubic_at_pair (const CtsCubic *cubic, CtsPair x)
{
  return cts_pair_of (
      cts_cubic_at (cubic, x.each[0]), cts_cubic_at (cubic, x.each[1]));
}
#endif

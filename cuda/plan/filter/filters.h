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

/* How much finer than the output a reduced copy must stay, so as not to show. A
 * kernel with corners shows it sooner. */
CTS_INLINE float
cts_filter_fineness (CtsFilter filter)
{
  if (filter == CTS_FILTER_AREA)
    return 4.f;
  return filter == CTS_FILTER_LINEAR ? 3.f : 2.f;
}

/* A kernel in two pieces: a polynomial in x up to 1, and from there one in
 * 2 - x with only a square and a cube. */
typedef struct {
  float inner[4], outer[2];
  /* For pairs.h, each as two halves; a warp's own has them. They weigh u^2,
   * u^3, v, v^2 and v^3, with u = 1 - x/2 and v = 1 - x where those are above
   * 0. */
  uint32_t pair_terms[5];
  uint32_t slope_terms[4]; /* likewise: u, u^2, v and v^2 */
} CtsCubic;

/* For `linear`, and Mitchell and Netravali's two. */
CTS_INLINE CtsCubic
cts_cubic_of (CtsFilter filter)
{
  const float b = filter == CTS_FILTER_MITCHELL ? 1.f / 3.f : 0.f,
              c = .5f - .5f * b;
  const CtsCubic linear = { { 1.f, -1.f, 0.f, 0.f }, { 0.f, 0.f }, { 0 },
    { 0 } };
  const CtsCubic cubic = { { 1.f - b / 3.f, 0.f, 2.f * b + c - 3.f,
                               2.f - 1.5f * b - c },
    { -c, b / 6.f + c }, { 0 }, { 0 } };
  return filter == CTS_FILTER_CUBIC || filter == CTS_FILTER_MITCHELL ? cubic
                                                                     : linear;
}

/* The outer piece at @rest from its end, over the square of that. */
CTS_INLINE float
cts_cubic_outer (const CtsCubic *cubic, float rest)
{
  return cubic->outer[1] * rest + cubic->outer[0];
}

CTS_INLINE float
cts_cubic_at (const CtsCubic *cubic, float x)
{
  const float inner = cts_polynomial (cubic->inner, 4, fabsf (x));
  const float rest = cts_saturate (2.f - fabsf (x));
  const float outer = cts_cubic_outer (cubic, rest) * (rest * rest);
  return fabsf (x) < 1.f ? inner : outer;
}

/* The four weights for a position @t past the second tap, times @gain. These
 * kernels all reproduce a ramp, which gives the inner two. */
CTS_INLINE void
cts_cubic_weights (const CtsCubic *cubic, float t, float gain, float weights[4])
{
  const float s = 1.f - t, near = s * gain, far = t * gain;
  weights[0] = cts_cubic_outer (cubic, s) * (s * near);
  weights[3] = cts_cubic_outer (cubic, t) * (t * far);
  weights[1] = cts_multiply_add (-2.f, weights[0], near + weights[3]);
  weights[2] = cts_multiply_add (-2.f, weights[3], far + weights[0]);
}

/* sinc (x) sinc (x / 3), to 3e-7: its zeros, times a minimax fit to the rest.
 */
CTS_INLINE float
cts_lanczos (float x)
{
  const float terms[] = { 1.f / 324, -1.0971633e-3f, 1.81883617e-4f,
    -1.88028389e-5f, 1.35878577e-6f, -7.11095325e-8f, 2.52853782e-9f,
    -4.59894033e-11f };
  const float t = cts_minf (x * x, 9.f);
  return (1.f - t) * (4.f - t) * ((9.f - t) * (9.f - t)) *
      cts_polynomial (terms, G_N_ELEMENTS (terms), t);
}

/* k(x) of `linear`, `cubic`, `mitchell` and `lanczos`. */
CTS_INLINE float
cts_filter_kernel (CtsFilter filter, float x)
{
  const CtsCubic cubic = cts_cubic_of (filter);
  if (filter == CTS_FILTER_LANCZOS)
    return cts_lanczos (x);
  return filter == CTS_FILTER_LINEAR ? cts_saturate (1.f - fabsf (x))
                                     : cts_cubic_at (&cubic, x);
}

CTS_INLINE bool
cts_address_repeats (CtsAddress address)
{
  return address == CTS_ADDRESS_WRAP || address == CTS_ADDRESS_MIRROR;
}

/* cts_mod(), with no division within a period of 0. */
CTS_INLINE int
cts_address_mod (int i, int period)
{
  i += i < 0 ? period : (i >= period ? -period : 0);
  return i >= 0 && i < period ? i : cts_mod (i, period);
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
      return cts_address_mod (i, n);
    case CTS_ADDRESS_MIRROR:
      i = cts_address_mod (i, 2 * n);
      return i < n ? i : 2 * n - 1 - i;
    case CTS_ADDRESS_BORDER:
      return -1;
    default:
      return i < 0 ? 0 : n - 1;
  }
}

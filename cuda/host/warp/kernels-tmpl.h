/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernels of plan/filter/filters.h for each lane. */
#pragma once

#include "host/x86/simd-avx2.h"
#include "plan/filter/filters.h"

/* A cubic as its outer piece, carried on to 0, and what the inner one adds to
 * that: a square and a cube of 1 - x, as the two meet smoothly. */
typedef struct {
  Floats rests[2]; /* 2 - x and 1 - x, where those are above 0 */
  float terms[2][2];
} Pieces;

CTS_INLINE Pieces
pieces_at (CtsFilter filter, Floats x)
{
  const CtsCubic cubic = cts_cubic_of (filter);
  const float cube = -cubic.inner[3] - cubic.outer[1];
  const float square =
      cubic.inner[0] - 4.f * cts_cubic_outer (&cubic, 2.f) - cube;
  return (Pieces){ { above_zero (2.f - magnitude (x)),
                       above_zero (1.f - magnitude (x)) },
    { { cubic.outer[0], cubic.outer[1] }, { square, cube } } };
}

/* k(x). Pass @filter as a constant. */
CTS_INLINE Floats
kernel_at (CtsFilter filter, Floats x)
{
  if (filter == CTS_FILTER_LANCZOS) {
    float each[LANES];
    memcpy (each, &x, sizeof x);
    /* Unrolled, it would not be vectorised. */
    _Pragma ("GCC unroll 1") for (int l = 0; l < LANES; l++) each[l] =
        cts_lanczos (each[l]);
    return _mm256_loadu_ps (each);
  }
  const Pieces p = pieces_at (filter, x);
  const Floats u = p.rests[0], v = p.rests[1];
  if (filter == CTS_FILTER_LINEAR)
    return v;
  return u * u * (p.terms[0][0] + p.terms[0][1] * u) +
      v * v * (p.terms[1][0] + p.terms[1][1] * v);
}

/* The slope of a cubic's k(x). */
CTS_INLINE Floats
slope_at (CtsFilter filter, Floats x)
{
  const Pieces p = pieces_at (filter, x);
  const Floats u = p.rests[0], v = p.rests[1];
  const Floats right = u * (-2.f * p.terms[0][0] - 3.f * p.terms[0][1] * u) +
      v * (-2.f * p.terms[1][0] - 3.f * p.terms[1][1] * v);
  return _mm256_xor_ps (right, _mm256_and_ps (x, _mm256_set1_ps (-0.f)));
}

/* Sets @n weights to k(@first), k(@first + @step), and so on. */
CTS_INLINE void
weigh_axis (CtsFilter filter, Floats first, Floats step, int n, Floats *weights)
{
  Floats k = { 0 };
  for (int i = 0; i < n; i++, k += 1.f)
    weights[i] = kernel_at (filter, first + step * k);
}

/* Calls @function with @filter, which has a kernel, as a constant. */
#define WITH_KERNEL(function, filter, ...) \
  ((filter) == CTS_FILTER_CUBIC ? function (CTS_FILTER_CUBIC, __VA_ARGS__) \
          : (filter) == CTS_FILTER_MITCHELL \
          ? function (CTS_FILTER_MITCHELL, __VA_ARGS__) \
          : (filter) == CTS_FILTER_LANCZOS \
          ? function (CTS_FILTER_LANCZOS, __VA_ARGS__) \
          : function (CTS_FILTER_LINEAR, __VA_ARGS__))

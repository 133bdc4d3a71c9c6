/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sines, angles, logarithms and powers for files that define CTS_VECTOR_MATH. A
 * call to the C library's keeps a loop from being vectorised, and few C
 * libraries have vector versions. These are within 4e-7 for angles up to a
 * turn. */
#pragma once

#include <float.h>
#include <glib.h>
#include <math.h>

/* Taylor's series, within a quarter turn of a multiple of pi. */
static inline __attribute__ ((always_inline)) float
cts_sin (float angle)
{
  const float halves = floorf (angle * (float) (1 / G_PI) + .5f);
  const float x = fmaf (halves, (float) ((float) G_PI - G_PI),
      fmaf (halves, (float) -G_PI, angle));
  const float t = x * x;
  float sum = -1.f / 39916800;
  sum = sum * t + 1.f / 362880;
  sum = sum * t - 1.f / 5040;
  sum = sum * t + 1.f / 120;
  sum = sum * t - 1.f / 6;
  sum = sum * t * x + x;
  return floorf (.5f * halves) == .5f * halves ? sum : -sum;
}

/* Taylor's series, within a sixteenth of a turn of an axis or a diagonal. */
static inline __attribute__ ((always_inline)) float
cts_atan2 (float y, float x)
{
  const float lo = MIN (fabsf (x), fabsf (y)), hi = MAX (fabsf (x), fabsf (y));
  const float diagonal = lo > (float) (G_SQRT2 - 1) * hi ? 1.f : 0.f;
  const float r = (lo - diagonal * hi) / (hi + diagonal * lo + FLT_MIN);
  const float t = r * r;
  float sum = -1.f / 15;
  sum = sum * t + 1.f / 13;
  sum = sum * t - 1.f / 11;
  sum = sum * t + 1.f / 9;
  sum = sum * t - 1.f / 7;
  sum = sum * t + 1.f / 5;
  sum = sum * t - 1.f / 3;
  float angle = (sum * t * r + r) + diagonal * (float) G_PI_4;
  angle = fabsf (y) > fabsf (x) ? (float) G_PI_2 - angle : angle;
  return copysignf (x < 0.f ? (float) G_PI - angle : angle, y);
}

/* A minimax fit, on a mantissa within a factor of root 2 from 1. Zero
 * gives -127, and so does the -0 that a clamp may let through. */
CTS_INLINE float
cts_log2 (float x)
{
  const uint32_t bits = cts_float_bits (x) & 0x7fffffffu;
  const int32_t exponent = (int32_t) (bits - 0x3f3504f3u) >> 23;
  const float m = cts_bits_float (bits - ((uint32_t) exponent << 23));
  const float terms[] = { 1.44269973f, -.72137588f, .480464959f, -.358961513f,
    .297263345f, -.272701222f, .170635961f };
  return (float) exponent +
      (m - 1.f) * cts_polynomial (terms, G_N_ELEMENTS (terms), m - 1.f);
}

/* Up to 2^127. Below 2^-100 it gives that, and never a subnormal number, which
 * would be slow. */
CTS_INLINE float
cts_exp2 (float x)
{
  x = x > -100.f ? x : -100.f;
  const float rounded = x + 12582912.f, t = x - (rounded - 12582912.f);
  const float terms[] = { 1.f, .69314697f, .24022120f, 5.5507133e-2f,
    9.6755413e-3f, 1.3276472e-3f };
  return cts_bits_float (
      cts_float_bits (cts_polynomial (terms, G_N_ELEMENTS (terms), t)) +
      (cts_float_bits (rounded) << 23));
}

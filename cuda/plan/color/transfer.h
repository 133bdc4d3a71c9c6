/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Transfer curves: between R'G'B' and light, both from 0 to 1. */
#pragma once

#include "plan/portable.h"

typedef enum {
  CTS_CURVE_POWER,
  CTS_CURVE_GAMMA, /* a power with no toe */
  CTS_CURVE_LOG,
  CTS_CURVE_PQ,
  CTS_CURVE_HLG, /* to the scene's light */
} CtsCurveKind;

typedef struct {
  CtsCurveKind kind;
  /* Light is (scale x + 1 - scale)^exponent, or x over @slope up to @toe. For a
   * logarithm, the exponent counts the stops. */
  float exponent, scale, toe, slope;
} CtsCurve;

/* SMPTE ST 2084 */
#define CTS_PQ_M1 (2610.f / 16384)
#define CTS_PQ_M2 (2523.f / 32)
#define CTS_PQ_C1 (3424.f / 4096)
#define CTS_PQ_C2 (2413.f / 128)
#define CTS_PQ_C3 (2392.f / 128)

/* BT.2100 */
#define CTS_HLG_A .17883277f
#define CTS_HLG_B .28466892f
#define CTS_HLG_C .55991073f

#define CTS_LN2 .69314718f

/* x^(1/m2) is so near 1 that its distance from there needs a series. */
CTS_INLINE float
cts_pq_decode (float x)
{
  const float z = cts_log2 (cts_maxf (x, 1e-7f)) * (-CTS_LN2 / CTS_PQ_M2);
  const float gap =
      z * (1.f - z * (.5f - z * (1.f / 6 - z * (1.f / 24 - z * (1.f / 120)))));
  return cts_pow (cts_maxf (1.f - CTS_PQ_C1 - gap, 0.f) *
          cts_reciprocal (CTS_PQ_C2 - CTS_PQ_C3 + CTS_PQ_C3 * gap),
      1 / CTS_PQ_M1);
}

/* The same with no logarithms: a minimax fit to its eighth root, off by what
 * 3e-5 in @x is worth above 0.05 nits. That is too much for light that is then
 * filtered. */
CTS_INLINE float
cts_pq_decode_quickly (float x)
{
  const float terms[] = { 0.0645119481f, 1.05064421f, -2.93913169f, 9.2329277f,
    -17.1103683f, 19.7417782f, -12.5296245f, 3.48927039f };
  const float root = cts_polynomial (terms, G_N_ELEMENTS (terms), cts_sqrt (x));
  const float half = (root * root) * (root * root);
  return cts_saturate (half * half - 3.0001e-10f);
}

CTS_INLINE float
cts_pq_encode (float light)
{
  const float p = cts_pow (light, CTS_PQ_M1);
  return cts_pow (
      (CTS_PQ_C1 + CTS_PQ_C2 * p) * cts_reciprocal (1.f + CTS_PQ_C3 * p),
      CTS_PQ_M2);
}

/* Both take 0 to 1. @kind is the curve's own, for callers that
 * know it as a constant. */
CTS_INLINE float
cts_curve_decode (const CtsCurve *curve, CtsCurveKind kind, float x)
{
  if (kind == CTS_CURVE_GAMMA)
    return cts_pow (x, curve->exponent);
  if (kind == CTS_CURVE_PQ)
    return cts_pq_decode (x);
  if (kind == CTS_CURVE_HLG) {
    const float high = cts_exp2 ((x - CTS_HLG_C) * (1 / (CTS_HLG_A * CTS_LN2)));
    return x > .5f ? high * (1.f / 12) + CTS_HLG_B / 12 : x * x * (1.f / 3);
  }
  const float low = x * cts_reciprocal (curve->slope);
  const float high = kind == CTS_CURVE_LOG
      ? cts_exp2 (curve->exponent * (x - 1.f))
      : cts_pow (curve->scale * x + (1.f - curve->scale), curve->exponent);
  return x > curve->toe ? high : low;
}

CTS_INLINE float
cts_curve_encode (const CtsCurve *curve, CtsCurveKind kind, float light)
{
  if (kind == CTS_CURVE_PQ)
    return cts_pq_encode (light);
  if (kind == CTS_CURVE_HLG) {
    const float high = cts_log2 (cts_maxf (12.f * light - CTS_HLG_B, .5f));
    const float low = cts_sqrt (3.f * light);
    return light > 1.f / 12 ? high * (CTS_HLG_A * CTS_LN2) + CTS_HLG_C : low;
  }
  const float root = cts_reciprocal (curve->exponent);
  if (kind == CTS_CURVE_GAMMA)
    return cts_pow (light, root);
  if (kind == CTS_CURVE_LOG)
    return cts_maxf (1.f + root * cts_log2 (light), 0.f);
  const float per_scale = cts_reciprocal (curve->scale);
  const float low = light * curve->slope;
  const float high = cts_pow (light, root) * per_scale + (1.f - per_scale);
  return low > curve->toe ? high : low;
}

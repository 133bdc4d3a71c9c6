/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The formulas of the colour operations. On the CPU they have no branches, so
 * that loops over them can be vectorised. */
#pragma once

#include "plan/color/ops.h"

/* As shares of the greatest channel. One that is below 0 by the margin is only
 * clipped, since rounding takes the colours on the gamut's surface that far.
 * Past it, desaturation sets in over the second distance, and so leaves no
 * crease. */
#define CTS_GAMUT_MARGIN .01f
#define CTS_GAMUT_ONSET .04f
#define CTS_GAMUT_TOE .25f

CTS_INLINE float
cts_greatest (const float v[3])
{
  return cts_maxf (cts_maxf (v[0], v[1]), v[2]);
}

CTS_INLINE float
cts_least (const float v[3])
{
  return cts_minf (cts_minf (v[0], v[1]), v[2]);
}

CTS_INLINE void
cts_multiply (float rgb[3], float gain)
{
  CTS_UNROLL
  for (int c = 0; c < 3; c++)
    rgb[c] *= gain;
}

/* No channel comes out above 1, which HLG could not encode. */
CTS_INLINE void
cts_system_gamma (const CtsSystemGamma *gamma, float rgb[3])
{
  const float luminance = cts_maxf (cts_dot (gamma->weights, rgb), 1e-12f);
  float gain = cts_pow (luminance, gamma->exponent);
  if (!CTS_ON_GPU || gamma->exponent < 0)
    gain =
        cts_minf (gain, cts_reciprocal (cts_maxf (cts_greatest (rgb), 1e-12f)));
  cts_multiply (rgb, gain);
}

CTS_INLINE void
cts_tone_map (const CtsToneCurve *tone, float rgb[3])
{
  const float stops =
      cts_log2 (cts_maxf (cts_dot (tone->weights, rgb), tone->knee));
  const float t = cts_saturate (stops * tone->scale + tone->offset);
  cts_multiply (
      rgb, cts_exp2 (cts_polynomial (tone->terms, CTS_TONE_TERMS, t) - stops));
}

CTS_INLINE bool
cts_is_too_saturated (const float rgb[3])
{
  return cts_least (rgb) < -CTS_GAMUT_MARGIN * cts_greatest (rgb);
}

/* Moves a colour towards its own grey. It goes straight among the square roots
 * of the cone responses, where such lines keep their hue; in light, that is a
 * quadratic Bezier curve. Where the hue passes a primary, a channel rises from
 * 0, and without the toe the display curve would make a band of that. */
CTS_INLINE void
cts_gamut_map (const CtsGamut *gamut, float rgb[3])
{
  const float greatest = cts_maxf (cts_greatest (rgb), 1e-9f),
              least = cts_least (rgb);
  const float excess = cts_maxf (-least - CTS_GAMUT_MARGIN * greatest, 0.f);
  const float onset =
      excess * cts_reciprocal (excess + CTS_GAMUT_ONSET * greatest);
  float cones[3];
  CTS_UNROLL
  for (int c = 0; c < 3; c++)
    cones[c] = cts_dot (gamut->to_lms[c], rgb);
  const float grey = .5f * (cones[0] + cones[1]);
  const float moved =
      excess * onset * cts_reciprocal (cts_maxf (grey - least, 1e-12f));
  const float kept = 1.f - moved;

  CTS_UNROLL
  for (int c = 0; c < 3; c++)
    cones[c] = 2.f * moved * kept * cts_sqrt (fabsf (cones[c] * grey));
  CTS_UNROLL
  for (int c = 0; c < 3; c++)
    rgb[c] = kept * kept * rgb[c] + moved * moved * grey +
        gamut->from_lms[c][0] * cones[0] + gamut->from_lms[c][1] * cones[1] +
        gamut->from_lms[c][2] * cones[2];

  const float per_toe =
      cts_reciprocal (CTS_GAMUT_TOE * onset * cts_greatest (rgb) + 1e-20f);
  CTS_UNROLL
  for (int c = 0; c < 3; c++) {
    const float share = cts_saturate (rgb[c] * per_toe);
    rgb[c] *= share * (2.f - share);
  }
}

/* Dims a colour until no channel is above 1, and makes up for it with white.
 * Pale colours take more, to keep their shading. Pure ones take it gradually,
 * or they would show a contour, and with more green, or they would look purple.
 */
CTS_INLINE void
cts_fit_highlight (float rgb[3])
{
  const float tint[3] = { .05f, .12f, .06f };
  const float gain = cts_reciprocal (cts_maxf (cts_greatest (rgb), 1.f)),
              lost = 1.f - gain;
  CTS_UNROLL
  for (int c = 0; c < 3; c++)
    rgb[c] = cts_saturate (rgb[c] * gain);
  const float paleness = 1.5f * cts_least (rgb);
  CTS_UNROLL
  for (int c = 0; c < 3; c++)
    rgb[c] +=
        cts_saturate (lost * (lost * tint[c] + paleness)) * (1.f - rgb[c]);
}

/* Look-up tables */

CTS_INLINE float
cts_lut_coordinate (const CtsLutDomain *domain, int c, float value)
{
  return cts_clampf (domain->scale[c] * value + domain->offset[c], 0.f,
      (float) (domain->size - 1));
}

/* Returns the entry before @value on axis @c, and how far on it lies. The CPU's
 * loops are not compiled to clamp NaN. */
CTS_INLINE int
cts_lut_locate (const CtsLutDomain *domain, int c, float value, float *along)
{
  const float at = cts_lut_coordinate (domain, c, value);
  const int entry =
      cts_clampi ((int) at, CTS_ON_GPU ? G_MININT : 0, domain->size - 2);
  *along = at - (float) entry;
  return entry;
}

CTS_INLINE void
cts_lut_add (const float *entries, int index, float weight, float sum[3])
{
#ifdef __CUDA_ARCH__
  const float4 whole = __ldg ((const float4 *) entries + index);
  const float entry[3] = { whole.x, whole.y, whole.z };
#else
  const int at = 4 * index;
  const float entry[3] = { entries[at], entries[at + 1], entries[at + 2] };
#endif
  CTS_UNROLL
  for (int c = 0; c < 3; c++)
    sum[c] += weight * entry[c];
}

CTS_INLINE void
cts_lut_apply_3d (const CtsLutDomain *domain, const float *entries,
    bool tetrahedral, float rgb[3])
{
  const int strides[3] = { 1, domain->size, domain->size * domain->size };
  const int diagonal = strides[0] + strides[1] + strides[2];
  float t[3];
  int first = 0;
  CTS_UNROLL
  for (int c = 0; c < 3; c++) {
    first += strides[c] * cts_lut_locate (domain, c, rgb[c], &t[c]);
    rgb[c] = 0.f;
  }
  if (!tetrahedral) {
    CTS_UNROLL
    for (int k = 0; k < 8; k++)
      cts_lut_add (entries,
          first + k % 2 + k / 2 % 2 * strides[1] + k / 4 * strides[2],
          (k & 1 ? t[0] : 1.f - t[0]) * (k & 2 ? t[1] : 1.f - t[1]) *
              (k & 4 ? t[2] : 1.f - t[2]),
          rgb);
    return;
  }

  /* The path to the far corner takes the axes from the greatest t down. */
  const float most = cts_greatest (t), least = cts_least (t);
  const float middle = t[0] + t[1] + t[2] - most - least;
  const int lead = t[0] == most ? 1 : (t[1] == most ? strides[1] : strides[2]);
  const int lag = t[2] == least ? strides[2] : (t[1] == least ? strides[1] : 1);
  cts_lut_add (entries, first, 1.f - most, rgb);
  cts_lut_add (entries, first + lead, most - middle, rgb);
  cts_lut_add (entries, first + diagonal - lag, middle - least, rgb);
  cts_lut_add (entries, first + diagonal, least, rgb);
}

/* The operations that make each channel by itself. */
CTS_INLINE float
cts_channel_op_apply (const CtsColorOp *op, CtsColorOpKind kind,
    const float *entries, int c, const float pixel[4])
{
  if (kind == CTS_OP_MATRIX)
    return op->matrix[c][0] * pixel[0] +
        (op->matrix[c][1] * pixel[1] +
            (op->matrix[c][2] * pixel[2] + op->matrix[c][3]));
  if (kind == CTS_OP_UNPREMULTIPLY)
    return pixel[c] * cts_reciprocal (cts_maxf (pixel[3], 1e-12f));
  if (kind == CTS_OP_PREMULTIPLY)
    return pixel[c] * pixel[3];
  if (kind == CTS_OP_CLIP)
    return cts_saturate (pixel[c]);
  if (kind == CTS_OP_DECODE_PQ_QUICKLY)
    return cts_pq_decode_quickly (cts_saturate (pixel[c]));
  if (kind <= CTS_OP_DECODE_HLG)
    return cts_curve_decode (
        &op->curve, (CtsCurveKind) (kind - CTS_OP_DECODE_POWER), pixel[c]);
  if (kind <= CTS_OP_ENCODE_HLG)
    return cts_curve_encode (
        &op->curve, (CtsCurveKind) (kind - CTS_OP_ENCODE_POWER), pixel[c]);

  float t;
  const int i = 4 * cts_lut_locate (&op->domain, c, pixel[c], &t) + c;
  return (1.f - t) * entries[i] + t * entries[i + 4];
}

/* Whether the operation could change @pixel. Back ends skip a run of pixels for
 * which it could not. */
CTS_INLINE bool
cts_color_op_acts (
    const CtsColorOp *op, CtsColorOpKind kind, const float pixel[4])
{
  if (kind == CTS_OP_TONE_MAP)
    return cts_dot (op->tone.weights, pixel) > op->tone.knee;
  if (kind == CTS_OP_FIT_HIGHLIGHT)
    return cts_greatest (pixel) > 1.f;
  return kind != CTS_OP_GAMUT_MAP || cts_is_too_saturated (pixel);
}

/* @kind is the operation's own, for callers that know it as a constant.
 * @entries are those of the step's tables. */
CTS_INLINE void
cts_color_op_apply (const CtsColorOp *op, CtsColorOpKind kind,
    const float *const entries[CTS_N_LUTS], float pixel[4])
{
  if (kind == CTS_OP_SYSTEM_GAMMA) {
    cts_system_gamma (&op->gamma, pixel);
  } else if (kind == CTS_OP_TONE_MAP) {
    cts_tone_map (&op->tone, pixel);
  } else if (kind == CTS_OP_GAMUT_MAP) {
    cts_gamut_map (&op->gamut, pixel);
  } else if (kind == CTS_OP_FIT_HIGHLIGHT) {
    cts_fit_highlight (pixel);
  } else if (kind == CTS_OP_TETRAHEDRAL || kind == CTS_OP_TRILINEAR) {
    cts_lut_apply_3d (
        &op->domain, entries[CTS_LUT_3D], kind == CTS_OP_TETRAHEDRAL, pixel);
  } else {
    const float before[4] = { pixel[0], pixel[1], pixel[2], pixel[3] };
    CTS_UNROLL
    for (int c = 0; c < 3; c++)
      pixel[c] =
          cts_channel_op_apply (op, kind, entries[CTS_LUT_1D], c, before);
  }
}

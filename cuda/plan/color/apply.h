/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The formulas of the colour operations. On the CPU they have no branches, so
 * that loops over them can be vectorised. */
#pragma once

#include "plan/color/ops.h"

/* As shares of the greatest channel. One that is below 0 by the margin is only
 * clipped, since rounding takes the colours on the gamut's surface that far.
 * Past it, desaturation sets in over the second distance, and so leaves no
 * crease. */
#define CTS_GAMUT_MARGIN .003f
#define CTS_GAMUT_ONSET (1.f / 32)
#define CTS_GAMUT_TOE (1.f / 3)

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
  const float luminance = cts_maxf (cts_dot (gamma->weights, rgb), 1e-36f);
  float gain = cts_pow (luminance, gamma->exponent);
  if (!CTS_ON_GPU || gamma->exponent < 0)
    gain =
        cts_minf (gain, cts_reciprocal (cts_maxf (cts_greatest (rgb), 1e-12f)));
  cts_multiply (rgb, gain);
}

/* The polynomial gives the knee for all that is under it. */
CTS_INLINE float
cts_tone_curve (const CtsToneCurve *tone, float intensity)
{
  const float t =
      cts_saturate (cts_log2 (intensity) * tone->scale + tone->offset);
  return cts_minf (
      cts_exp2 (cts_polynomial (tone->terms, CTS_TONE_TERMS, t)), intensity);
}

/* Takes a colour of some @intensity to the @wanted one, inside the output's
 * gamut and at its own hue. In between, its greatest channel is 1. */
CTS_INLINE void
cts_gamut_map (float rgb[3], float intensity, float wanted)
{
  /* White lifts the least channel to 0. */
  const float greatest = cts_greatest (rgb);
  const float excess =
      cts_maxf (-cts_least (rgb) - CTS_GAMUT_MARGIN * greatest, 1e-20f);
  const float scale = cts_reciprocal (greatest + excess);
  const float onset = cts_saturate (excess * scale * (1 / CTS_GAMUT_ONSET));
  const float lift = excess * scale * onset;
  const float lightness = intensity * scale + lift;

  /* What the display cannot make so bright is dimmed. It gets paler as the
   * input gets brighter, which keeps its shading. Dark colours pale least, and
   * with more green and less blue, or blue would look purple and orange pink.
   */
  const float reach = cts_reciprocal (cts_maxf (wanted, lightness));
  const float loss = (1.f - lightness * reach) * cts_saturate (1.f - scale);
  const float pallor = 1.2f * lightness * (lightness * lightness) + .02f;
  const float level = wanted * reach;

  CTS_UNROLL
  for (int c = 0; c < 3; c++) {
    /* Where the hue passes a primary, a channel rises from 0. Without a toe,
     * the display curve would make a band of that. */
    const float share = cts_saturate (rgb[c] * scale + lift);
    const float toe =
        cts_saturate (onset - share * (onset * (1 / CTS_GAMUT_TOE)));
    const float white = level * loss * (c == 1 ? pallor + .02f : pallor) *
        (c == 2 ? 2.f / 3 : 1.f);
    rgb[c] = cts_saturate (share * (1.f - toe * toe) * (level - white) + white);
  }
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
  if (kind <= CTS_OP_CLIPPED_MATRIX) {
    const float sum = op->matrix[c][0] * pixel[0] +
        (op->matrix[c][1] * pixel[1] +
            (op->matrix[c][2] * pixel[2] + op->matrix[c][3]));
    return kind == CTS_OP_MATRIX ? sum : cts_saturate (sum);
  }
  if (kind == CTS_OP_UNPREMULTIPLY)
    return pixel[c] * cts_reciprocal (cts_maxf (pixel[3], 1e-12f));
  if (kind == CTS_OP_PREMULTIPLY)
    return pixel[c] * pixel[3];
  if (kind == CTS_OP_CLIP)
    return cts_saturate (pixel[c]);
  if (kind == CTS_OP_DECODE_PQ_QUICKLY)
    return cts_pq_decode_quickly (pixel[c]);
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

/* Whether a tone or gamut map could change @rgb. Back ends skip a run of pixels
 * for which it could not. As unsigned bits, negative numbers are the greatest.
 */
CTS_INLINE bool
cts_tone_map_acts (const CtsToneCurve *tone, const float rgb[3])
{
  const uint32_t r = cts_float_bits (rgb[0]), g = cts_float_bits (rgb[1]),
                 b = cts_float_bits (rgb[2]);
  return MAX (MAX (r, g), b) > cts_float_bits (tone->knee);
}

/* @kind is the operation's own, for callers that know it as a constant.
 * @entries are those of the step's tables. */
CTS_INLINE void
cts_color_op_apply (const CtsColorOp *op, CtsColorOpKind kind,
    const float *const entries[CTS_N_LUTS], float pixel[4])
{
  if (kind == CTS_OP_SYSTEM_GAMMA) {
    cts_system_gamma (&op->gamma, pixel);
  } else if (kind == CTS_OP_TONE_MAP || kind == CTS_OP_GAMUT_MAP) {
    const float intensity = cts_dot (op->tone.weights, pixel);
    cts_gamut_map (pixel, intensity,
        kind == CTS_OP_TONE_MAP ? cts_tone_curve (&op->tone, intensity)
                                : intensity);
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

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Applies a step's colour operations.
 *
 * A back end includes this after defining the type CtsColorTables, with a
 * member `const float *curve`, and one read:
 *
 *   cts_lut_fetch (tables, CtsLutId id, const float at[3], float entry[4])
 *       the entry at whole coordinates; on the GPU, between them too. */
#pragma once

#include "plan/color/ops.h"
#include "plan/color/pixel.h"

/* A curve's table has equal steps within each power of two, so it is as fine
 * near black as near white, and a float's own bits are its index. */
CTS_INLINE float
cts_curve_apply (const float *table, float x)
{
  const uint32_t first = (uint32_t) (127 - CTS_CURVE_OCTAVES) << 23;
  const int spare = 23 - CTS_CURVE_STEP_BITS;
  const uint32_t bits = cts_float_bits (cts_saturate (x) + 0.f);
  if (bits < first)
    return 0.f;
  const float *entry = table + ((bits - first) >> spare);
  const float t = (float) (bits & ((1u << spare) - 1)) / (float) (1 << spare);
  return entry[0] + t * (entry[1] - entry[0]);
}

/* Interpolates table @id along its first @dimensions axes. */
CTS_SAMPLING void
cts_lut_interpolate (const CtsColorOp *op, const CtsColorTables *tables,
    CtsLutId id, int dimensions, const float at[3], float sum[4])
{
  if (CTS_ON_GPU && op->interpolate) {
    cts_lut_fetch (tables, id, at, sum);
    return;
  }
  sum[0] = sum[1] = sum[2] = sum[3] = 0.f;
  for (int corner = 0; corner < 1 << dimensions; corner++) {
    float node[3] = { 0.f }, entry[4], weight = 1.f;
    CTS_UNROLL
    for (int a = 0; a < dimensions; a++) {
      const float below = MIN ((float) (int) at[a], op->last - 1.f);
      node[a] = corner >> a & 1 ? below + 1.f : below;
      weight *= 1.f - fabsf (at[a] - node[a]);
    }
    cts_lut_fetch (tables, id, node, entry);
    CTS_UNROLL
    for (int c = 0; c < 4; c++)
      sum[c] += weight * entry[c];
  }
}

CTS_INLINE float
cts_safe_reciprocal (float x)
{
  return cts_reciprocal (fabsf (x) > 1e-12f ? x : 1e-12f);
}

/* @kind is the operation's own, for callers that know it as a constant. */
CTS_SAMPLING void
cts_color_op_apply (const CtsColorOp *op, CtsColorOpKind kind,
    const CtsColorTables *tables, float pixel[4])
{
  float at[3], entry[4];
  CTS_UNROLL
  for (int c = 0; c < 3; c++) {
    const float *m = op->matrix[c];
    at[c] = kind == CTS_OP_MATRIX
        ? m[0] * pixel[0] + m[1] * pixel[1] + m[2] * pixel[2] + m[3]
        : cts_clampf (m[c] * pixel[c] + m[3], 0.f, op->last);
  }
  if (kind == CTS_OP_LUT_3D)
    cts_lut_interpolate (op, tables, CTS_LUT_3D, 3, at, entry);

  CTS_UNROLL
  for (int c = 0; c < 3; c++) {
    const float along[3] = { at[c], 0.f, 0.f };
    if (kind == CTS_OP_LUT_1D)
      cts_lut_interpolate (op, tables, CTS_LUT_1D, 1, along, entry);

    if (kind == CTS_OP_MATRIX)
      pixel[c] = at[c];
    else if (kind == CTS_OP_UNPREMULTIPLY)
      pixel[c] *= cts_safe_reciprocal (pixel[3]);
    else if (kind == CTS_OP_CURVE)
      pixel[c] = cts_curve_apply (tables->curve, pixel[c]);
    else if (kind == CTS_OP_CLIP)
      pixel[c] = cts_saturate (pixel[c]);
    else if (kind == CTS_OP_PREMULTIPLY)
      pixel[c] *= pixel[3];
    else
      pixel[c] = entry[c];
  }
}

/* The operations see the picture's share of a pixel by itself, so that the
 * border keeps its colour. This takes weighted sums to that share's own codes
 * and alpha. */
CTS_INLINE void
cts_pixel_isolate (const CtsColor *color, float coverage, float chroma_coverage,
    float pixel[4])
{
  const bool premultiplied = color->premultiply & color->has_alpha;
  const float per_chroma =
      cts_safe_reciprocal (premultiplied ? pixel[3] : chroma_coverage);
  pixel[0] *= cts_safe_reciprocal (premultiplied ? pixel[3] : coverage);
  pixel[1] = color->reads_gray ? 0.f : pixel[1] * per_chroma;
  pixel[2] = color->reads_gray ? 0.f : pixel[2] * per_chroma;
  pixel[3] = color->has_alpha ? pixel[3] * cts_safe_reciprocal (coverage) : 1.f;
}

/* Takes the operations' result back to weighted sums. */
CTS_INLINE void
cts_pixel_rejoin (const CtsColor *color, float coverage, float pixel[4])
{
  pixel[3] *= coverage;
  CTS_UNROLL
  for (int c = 0; c < 3; c++)
    pixel[c] *= color->premultiply ? pixel[3] : coverage;
}

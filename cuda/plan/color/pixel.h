/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps around the filter: words to components before it; border, colour
 * matrix, rounding and packing after it.
 *
 * A pixel is float[4]: Y, U, V or R, G, B in the input's codes, then alpha from
 * 0 to 1. */
#pragma once

#include "plan/format.h"

/* What a transparent pixel weighs. Above zero, so that a transparent region
 * keeps its colour; too little to tint anything visible. */
#define CTS_MIN_ALPHA (1.f / (1 << 20))

typedef struct {
  /* Input codes (and 1, for the last column) to output codes over @max. */
  float matrix[3][4];
  float max[4]; /* each output component's highest code */
  float alpha_scale; /* input alpha codes to 0 to 1 */
  float border[4]; /* the pixel that becomes the border's codes */
  float absent[4]; /* stands in for chroma or alpha that the input lacks */
  bool has_chroma, has_alpha; /* the input has it, and it is read */
  bool isolates; /* pixels are left without the border: see cts_pixel_isolate()
                  */
  bool premultiply; /* straight alpha weighs colour, the border's too */
  bool mixes; /* @matrix is not diagonal */
  bool converts; /* codes change: by a matrix, a range or a depth */
  bool dither;
  uint8_t float_bits; /* of the output's components; 0 for integers */
  float preround; /* for cts_pixel_preround(); 0 leaves pixels alone */
  float dither_step; /* a 64th of a code */
} CtsColor;

/* One word of each output sample: the sum of @fill and each code times its
 * @factor, in @size_bytes at x * @step_bytes + @offset_bytes. */
typedef struct {
  uint32_t factor[4];
  uint32_t fill;
  uint8_t plane, size_bytes, step_bytes, offset_bytes;
} CtsStore;

/* Turns the four codes of an input pixel with alpha into what the filter sums.
 */
CTS_INLINE void
cts_pixel_premultiply (const CtsColor *color, float pixel[4])
{
  pixel[3] *= color->alpha_scale;
  if (!color->premultiply)
    return;
  pixel[3] = pixel[3] > CTS_MIN_ALPHA ? pixel[3] : CTS_MIN_ALPHA;
  CTS_UNROLL
  for (int c = 0; c < 3; c++)
    pixel[c] *= pixel[3];
}

/* Colour operations see the picture's share of a pixel by itself, so that the
 * border keeps its colour. This takes weighted sums to that share's own codes
 * and alpha. */
CTS_INLINE void
cts_pixel_isolate (
    bool premultiply, float coverage, float chroma_coverage, float pixel[4])
{
  CTS_UNROLL
  for (int c = 0; c < 4; c++) {
    const float share = c == 1 || c == 2 ? chroma_coverage : coverage;
    const float weight = premultiply && c < 3 ? pixel[3] : share;
    pixel[c] *= cts_reciprocal (fabsf (weight) > 1e-12f ? weight : 1e-12f);
  }
}

/* Completes a pixel of weighted sums over the picture: gives the border its
 * share, supplies absent components and undoes the weighing. @coverage is the
 * picture's share of the weights, and @chroma_coverage the same for components
 * 1 and 2, which may have had a grid of their own. With both at 1 and no
 * color->premultiply, only absent components change. @premultiply is
 * color->premultiply, for callers that know it as a constant. */
CTS_INLINE void
cts_pixel_complete_as (const CtsColor *color, bool premultiply, float coverage,
    float chroma_coverage, float pixel[4])
{
  if (color->isolates) {
    cts_pixel_isolate (premultiply, coverage, chroma_coverage, pixel);
    return;
  }
  float border_weight = premultiply ? color->border[3] : 1.f;
  CTS_UNROLL
  for (int c = 0; c < 3; c++) {
    float share = c == 0 ? coverage : chroma_coverage;
    float rest = (1.f - share) * border_weight;
    if (c > 0 && !color->has_chroma)
      pixel[c] = color->absent[c] * share;
    pixel[c] += rest * color->border[c];
    if (premultiply) {
      float weight = (color->has_alpha ? pixel[3] : share) + rest;
      /* Subsampled chroma rings further than alpha does, so its weight can be
       * negative in a pixel that shows. */
      pixel[c] *= cts_reciprocal (
          fabsf (weight) > CTS_MIN_ALPHA / 2 ? weight : CTS_MIN_ALPHA / 2);
    }
  }
  if (!color->has_alpha)
    pixel[3] = color->absent[3] * coverage;
  pixel[3] += (1.f - coverage) * color->border[3];
}

CTS_INLINE void
cts_pixel_complete (const CtsColor *color, float coverage,
    float chroma_coverage, float pixel[4])
{
  cts_pixel_complete_as (
      color, color->premultiply, coverage, chroma_coverage, pixel);
}

/* Mixes the border into an isolated pixel that has all four components. */
CTS_INLINE void
cts_pixel_rejoin (const CtsColor *color, float coverage, float pixel[4])
{
  const float alpha = cts_maxf (pixel[3], CTS_MIN_ALPHA) * coverage;
  const float rest = (1.f - coverage) * color->border[3], sum = alpha + rest;
  const float by_alpha = alpha *
      cts_reciprocal (
          fabsf (sum) > CTS_MIN_ALPHA / 2 ? sum : CTS_MIN_ALPHA / 2);
  const float share = color->premultiply ? by_alpha : coverage;
  CTS_UNROLL
  for (int c = 0; c < 3; c++)
    pixel[c] = share * pixel[c] + (1.f - share) * color->border[c];
  pixel[3] = sum;
}

/* cts_pixel_complete() for a pixel that is all picture and has no alpha. */
CTS_INLINE void
cts_pixel_supply (const CtsColor *color, float pixel[4])
{
  CTS_UNROLL
  for (int c = 1; c < 4; c++)
    if (c == 3 || !color->has_chroma)
      pixel[c] = color->absent[c];
}

/* cts_pixel_complete() for a pixel that is all border. */
CTS_INLINE void
cts_pixel_set_border (const CtsColor *color, float pixel[4])
{
  CTS_UNROLL
  for (int c = 0; c < 4; c++)
    pixel[c] = color->border[c];
}

/* Rounds a complete pixel to 16 bits. A conversion can take a whole code close
 * to the middle between two, where the filter's own rounding noise would
 * speckle a flat picture. */
CTS_INLINE void
cts_pixel_preround (const CtsColor *color, float pixel[4])
{
  CTS_UNROLL
  for (int c = 0; c < 3; c++)
    pixel[c] = (pixel[c] + color->preround) - color->preround;
}

/* By one row of a matrix. */
CTS_INLINE float
cts_pixel_mix (const float m[4], const float pixel[4])
{
  return m[0] * pixel[0] + (m[1] * pixel[1] + (m[2] * pixel[2] + m[3]));
}

/* Output component @c of a complete pixel, in which 0 to 1 is the range of its
 * codes. @mixes is color->mixes, or true. */
CTS_INLINE float
cts_pixel_convert (
    const CtsColor *color, bool mixes, int c, const float pixel[4])
{
  if (c == 3)
    return cts_saturate (pixel[3]);
  const float *m = color->matrix[c];
  if (!mixes)
    return m[c] * pixel[c] + m[3];
  return cts_pixel_mix (m, pixel);
}

/* An 8x8 Bayer pattern. The rank at @x ^ i is this one's ^ that at i, 0. */
CTS_INLINE int
cts_dither_rank (int x, int y)
{
  const int d = x ^ y;
  return (d & 1) << 5 | (y & 1) << 4 | (d & 2) << 2 | (y & 2) << 1 |
      (d & 4) >> 1 | (y & 4) >> 2;
}

/* What to add to output component @c, from 0 to 1, if color->dither is set:
 * under half a code either way. So whole codes, such as the border's, do not
 * move. */
CTS_INLINE float
cts_pixel_dither (const CtsColor *color, int c, int rank)
{
  return c == 3 ? 0.f : ((float) rank - 31.5f) * color->dither_step;
}

/* The nearest code to @value, clipped to 0 to 1, in the low bits of the result,
 * over CTS_CODE_BIAS. Adding 1.5 * 2^23 rounds without a conversion
 * instruction. */
#define CTS_CODE_BIAS 0x4b400000u

CTS_INLINE uint32_t
cts_pixel_round (float value, float max)
{
  return cts_float_bits (
      cts_multiply_add (cts_saturate (value), max, 12582912.f));
}

/* To and from a scratch frame's plane of coverage. */
CTS_INLINE uint16_t
cts_coverage_encode (float coverage)
{
  return (uint16_t) cts_pixel_round (
      coverage * (CTS_WIDENED_ONE / 65535.f) + CTS_WIDENED_ZERO / 65535.f,
      65535.f);
}

CTS_INLINE float
cts_coverage_decode (uint32_t code)
{
  return (float) ((int) code - CTS_WIDENED_ZERO) * (1.f / CTS_WIDENED_ONE);
}

/* In place of cts_pixel_round(), for an output of floats. */
CTS_INLINE uint32_t
cts_pixel_keep (float value, int bits)
{
  return (bits == 32 ? cts_float_bits (value) : cts_float_to_half (value)) +
      CTS_CODE_BIAS;
}

/* The word that @store writes, from components @first to @first + @count - 1
 * of cts_pixel_round(); it must have no others. */
CTS_INLINE uint32_t
cts_store_word (
    const CtsStore *store, int first, int count, const uint32_t codes[4])
{
  uint32_t word = store->fill;
  CTS_UNROLL
  for (int c = first; c < first + count; c++)
    word -= CTS_CODE_BIAS * store->factor[c];
  CTS_UNROLL
  for (int c = first; c < first + count; c++)
    word += codes[c] * store->factor[c];
  return word;
}

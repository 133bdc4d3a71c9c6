/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The arithmetic of a separable filter on the tensor cores: 16 rows of texels
 * are filtered across to 16 outputs, and such blocks are filtered down. */
#pragma once

#include "device/common/mma.cuh"
#include "device/scale/weight-layout.cuh"

/* A warp's results for one component: for each 16 outputs along y, two 16x8
 * accumulators. */
template <int TILES>
using Sums = float[TILES][2][4];

/* For N components in words of WORD_BYTES. They share those, unless each has
 * one of the PLANES. */
template <Samples KIND, int WORD_BYTES, int N, int PLANES = 1>
class BandProducts
{
  static constexpr bool SPLIT = KIND != Samples::BYTES;
  static constexpr int STEP = spread_bytes (WORD_BYTES);

  /* The highest colour, and what the highest alpha becomes. Their product must
   * fit a half. */
  static constexpr bool IS_TEN = KIND == Samples::PREMULTIPLIED_TEN;
  static constexpr float WHITE = IS_TEN ? 1023 : 255,
                         OPAQUE = IS_TEN ? 63 : 255;

  /* What a float of 1 is in halves, which leaves room to ring. */
  static constexpr float UNIT_LIGHT = 1 << 13;

  /* Rows are kept about zero, where halves are finest. */
  static constexpr float CENTRE = SPLIT ? 0 : 128;

  const CtsComponent *components;
  /* For components in 16 bits: where each lies in two words; the shift that
   * takes 10 bits to the bottom, or the factor that takes more to the top; and
   * those that are then in the low byte. */
  uint32_t selectors[N], alignment, low_mask;
  /* By component, half of the 16 rows and part. */
  float across[N][2][KIND == Samples::WORDS ? 2 : 1][4];

  /* Samples @i and @i + 1 of component @c, in the halves of a register. Each
   * has the bits of @high above its own, if it is premultiplied. */
  __device__ __forceinline__ uint32_t pair (
      const uint4 &texel, int c, int i, uint32_t high = 0) const
  {
    const uint32_t words[4] = { texel.x, texel.y, texel.z, texel.w };
    const uint32_t word = words[i * STEP / 4];
    const uint32_t byte = components[c].shift / 8;
    if (STEP == 1)
      return __byte_perm (word, 0, i % 4 ? 0x4342 : 0x4140);
    if (IS_TEN || (KIND == Samples::TEN_BITS && N == 3))
      return (__byte_perm (word >> components[c].shift,
                  words[(i + 1) % 4] >> components[c].shift, 0x5410) &
                 0x03ff03ff) |
          high;
    if (KIND == Samples::WORDS || KIND == Samples::TEN_BITS) {
      const uint32_t both = STEP == 2
          ? word
          : __byte_perm (word, words[(i + 1) % 4], selectors[c]);
      /* At the top of 16 bits, the low byte matters least. */
      return KIND == Samples::TEN_BITS ? both >> alignment & 0x03ff03ff
                                       : both * alignment;
    }
    if (STEP == 2)
      return __byte_perm (word, 0, 0x4240 + 0x101 * byte);
    /* Alone, it is from a quad of shorter words, whose third byte is 0. */
    if (N == 1)
      return __byte_perm (word, words[(i + 1) % 4], 0x2420 + 0x101 * byte);
    if (N == 3)
      return __byte_perm (word, words[(i + 1) % 4], 0x400 + 0x101 * byte) &
          0x00ff00ff;
    /* Two components share the first permutation. */
    const uint32_t both = __byte_perm (word, words[(i + 1) % 4],
        0x4040 + 0x11 * (components[c & ~1].shift / 8) +
            0x1100 * (components[min (c | 1, N - 1)].shift / 8));
    return __byte_perm (both, high, c % 2 ? 0x5352 : 0x5150);
  }

  /* The same as numbers. */
  __device__ __forceinline__ half2 halves (
      const uint4 &texel, int c, int i) const
  {
    return codes_to_halves (pair (texel, c, i, HALVES_OF_CODES));
  }

  /* Sample @i of row @r. A row's padding may not be a number. */
  __device__ __forceinline__ float light (
      const uint4 (*texels)[2], int c, int r, int i) const
  {
    auto sample = [&] (int k, float gain) {
      return cts_saturate (__uint_as_float ((&texels[k][r].x)[i]) * gain);
    };
    const float weight =
        4 * UNIT_LIGHT * (N < 4 ? 1 : fmaxf (sample (N - 1, 1), CTS_MIN_ALPHA));
    return (c == 3 ? .25f : sample (c, .25f)) * weight;
  }

  __device__ __forceinline__ void split (const uint4 (*texels)[2], int c, int r,
      int i, uint32_t *high, uint32_t *low) const
  {
    const uint4 &texel = texels[c % PLANES][r];
    if constexpr (KIND == Samples::FLOATS)
      return split_floats (
          light (texels, c, r, i), light (texels, c, r, i + 1), high, low);
    if (KIND == Samples::WORDS) {
      const uint32_t both = pair (texel, c, i);
      *high = __byte_perm (both, 0, 0x4341);
      *low = both & low_mask;
      return;
    }
    half2 alpha = halves (texel, N - 1, i);
    if (IS_TEN)
      alpha = __hmul2 (alpha, __float2half2_rn (OPAQUE / 3));
    alpha = weight_of_alpha (alpha, OPAQUE);
    split_product (halves (texel, c, i), alpha, high, low);
    *high = c == N - 1 ? as_bits (alpha) : *high;
  }

public:
  static constexpr int PARTS = SPLIT ? 2 : 1;
  static constexpr int STEPS = CTS_WIDE_BYTES / STEP / 4; /* products a block */

  /* By plane, rows v and v + 8 of a block. */
  using Texels = uint4[PLANES][2];

  __device__ __forceinline__ BandProducts (const CtsComponent *components)
      : components (components)
  {
    const int bits = components->bits, shift = components->shift % 16;
#pragma unroll
    for (int c = 0; c < N; c++)
      selectors[c] = components[c].shift & 16 ? 0x7632 : 0x5410;
    alignment = KIND == Samples::WORDS ? 1u << (16 - bits - shift) : shift;
    low_mask =
        KIND == Samples::WORDS ? (0xff << (16 - bits) & 0xff) * 0x10001 : 0;
    /* The loops would otherwise work them out again at every turn. */
    if (KIND == Samples::WORDS)
      asm volatile("" : "+r"(alignment), "+r"(low_mask));
  }

  /* Returns where the next fragments lie. */
  template <int COUNT>
  static __device__ __forceinline__ const uint4 *load (
      uint4 (&weights)[COUNT][PARTS], const uint4 *from)
  {
#pragma unroll
    for (int k = 0; k < COUNT * PARTS; k++)
      weights[k / PARTS][k % PARTS] = from[k * WARP_SIZE];
    return from + COUNT * PARTS * WARP_SIZE;
  }

  __device__ __forceinline__ void clear_across ()
  {
#pragma unroll
    for (int i = 0; i < sizeof across / sizeof (float); i++)
      (&across[0][0][0][0])[i] = -CENTRE / Y_WEIGHT_SCALE;
  }

  __device__ __forceinline__ void add_across (
      const Texels &texels, const uint4 weights[STEPS][PARTS])
  {
#pragma unroll
    for (int s = 0; s < STEPS; s++)
#pragma unroll
      for (int c = 0; c < N; c++)
#pragma unroll
        for (int r = 0; r < 2; r++) {
          const uint4 &texel = texels[c % PLANES][r];
          float *sum = across[c][r][0];
          if constexpr (KIND <= Samples::TEN_BITS) {
#pragma unroll
            for (int p = 0; p < PARTS; p++)
              multiply (sum, weights[s][p], pair (texel, c, 4 * s),
                  pair (texel, c, 4 * s + 2));
          } else {
            uint32_t high[2], low[2];
            split (texels, c, r, 4 * s, &high[0], &low[0]);
            split (texels, c, r, 4 * s + 2, &high[1], &low[1]);
            if (!is_premultiplied (KIND) || c < N - 1)
              multiply (across[c][r][KIND == Samples::WORDS], weights[s][0],
                  low[0], low[1]);
            multiply (sum, weights[s][1], high[0], high[1]);
            multiply (sum, weights[s][0], high[0], high[1]);
          }
        }
  }

  /* The 16 filtered rows of component @c, as a 16x16 operand in PARTS parts. */
  __device__ __forceinline__ void pack_across (int c, uint4 rows[PARTS]) const
  {
    const float unit = __int_as_float ((127 - 16 + components[c].bits) << 23);
    uint32_t parts[2][4];
#pragma unroll
    for (int k = 0; k < 4; k++) {
      float v[2];
#pragma unroll
      for (int e = 0; e < 2; e++) {
        const int i = k % 2 * 2 + e;
        v[e] = across[c][k / 2][0][i];
        if constexpr (KIND == Samples::WORDS)
          v[e] = (v[e] * 256 + across[c][k / 2][1][i]) * unit;
        else if (is_premultiplied (KIND))
          v[e] *= (c == N - 1 ? WHITE : 1) * .5f / X_WEIGHT_SCALE;
        else if (KIND == Samples::FLOATS)
          v[e] *= 1 / X_WEIGHT_SCALE;
      }
      split_floats (v[0], v[1], &parts[0][k], &parts[1][k]);
    }
#pragma unroll
    for (int p = 0; p < PARTS; p++)
      rows[p] = { parts[p][0], parts[p][1], parts[p][2], parts[p][3] };
  }

  template <int TILES>
  static __device__ __forceinline__ void clear_down (Sums<TILES> *sums)
  {
#pragma unroll
    for (int i = 0; i < N * TILES * 8; i++)
      (&sums[0][0][0][0])[i] = CENTRE;
  }

  template <bool TRANSPOSED = false>
  static __device__ __forceinline__ void add_down (
      float sums[2][4], const uint4 weights[PARTS], const uint4 rows[PARTS])
  {
#pragma unroll
    for (int n = 0; n < 2; n++) {
      auto add = [&] (const uint4 &weight, const uint4 &row) {
        multiply_half (
            sums[n], TRANSPOSED ? row : weight, TRANSPOSED ? weight : row, n);
      };
      if constexpr (SPLIT) {
        add (weights[1], rows[0]);
        add (weights[0], rows[1]);
      }
      add (weights[0], rows[0]);
    }
  }

  /* Leaves @sums as a pixel's components are before cts_pixel_complete(). */
  template <int TILES>
  static __device__ __forceinline__ void end_down (Sums<TILES> *sums)
  {
    if (KIND == Samples::FLOATS)
#pragma unroll
      for (int i = 0; i < N * TILES * 8; i++)
        (&sums[0][0][0][0])[i] *= 1 / (Y_WEIGHT_SCALE * UNIT_LIGHT);
    if (is_premultiplied (KIND))
#pragma unroll
      for (int i = 0; i < N * TILES * 8; i++)
        (&sums[0][0][0][0])[i] *= 2 / (Y_WEIGHT_SCALE * OPAQUE) /
            (i / (TILES * 8) == N - 1 ? WHITE : 1);
  }

  /* What a sum lacks if the weights along y add up to @coverage rather than 1.
   */
  static __device__ __forceinline__ float shortfall (float coverage)
  {
    return CENTRE * (coverage - 1);
  }
};

/* Gives the border its share in the pixel at @along_x, @along_y, which are
 * counted along the input's axes. Returns its coverage. */
template <Samples SAMPLES>
static __device__ __forceinline__ float
complete_sums (const CtsColor &color, const Bands main[2],
    const Bands chroma[2], int along_x, int along_y, float pixel[4])
{
  const float down[2] = { main[1].coverage (along_y),
    chroma[1].coverage (along_y) };
#pragma unroll
  for (int c = 0; c < 3; c++)
    pixel[c] += BandProducts<SAMPLES, 4, 1>::shortfall (down[c > 0]);
  const float coverage = down[0] * main[0].coverage (along_x);
  cts_pixel_complete (
      &color, coverage, down[1] * chroma[0].coverage (along_x), pixel);
  return coverage;
}

static inline Samples
samples_of (const CtsStep *step)
{
  const CtsComponent *components = step->in.format->components;
  if (cts_component_is_float (components[0]))
    return Samples::FLOATS;
  if (step->color.premultiply && step->color.has_alpha)
    return components[0].bits == 10 ? Samples::PREMULTIPLIED_TEN
                                    : Samples::PREMULTIPLIED;
  if (components[0].bits == 10)
    return Samples::TEN_BITS;
  if (components[0].bits > 8)
    return Samples::WORDS;
  /* Beside a transparent border, colour is divided by a small coverage. */
  return has_fine_output (step) ||
          (step->color.premultiply && step->passes[0].has_border)
      ? Samples::FINE_BYTES
      : Samples::BYTES;
}

/* The others never make an item of floats. A step @is_full as in
 * cts_step_is_full(). */
constexpr __host__ __device__ bool
writes_items (Samples samples, bool is_full)
{
  return samples <= Samples::WORDS && (samples != Samples::BYTES || is_full);
}

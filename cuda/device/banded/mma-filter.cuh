/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A separable filter as two banded matrix products on the tensor cores, all in
 * registers. A warp filters 16 rows of wide texels at a time along x; the
 * result is already laid out as an operand of the product along y.
 *
 * The ratio and the filter change only the tables and the bands' length. */
#pragma once

#include <type_traits>

#include "device/common/wide.cuh"
#include "device/common/mma.cuh"
#include "device/scale/weight-layout.cuh"

/* A warp's results for one component: for each 16 outputs along y, two 16x8
 * accumulators. */
template <int TILES>
using Sums = float[TILES][2][4];

template <int N>
using Count = std::integral_constant<int, N>;

/* Which loop filters a band of @n_blocks along x: that number if its bit is set
 * in @held, and otherwise 0, the loop for any length. */
constexpr __host__ __device__ int
loop_for (unsigned held, int n_blocks)
{
  return n_blocks < 32 && held >> n_blocks & 1 ? n_blocks : 0;
}

/* Filters N components in words of WORD_BYTES. They share those, unless each
 * has one of the PLANES. In a sum, lane 4g + t holds outputs 4t to 4t + 3 along
 * x, at g and g + 8 along y; TRANSPOSED swaps the two by swapping the second
 * product's operands.
 *
 * HELD is for loop_for(). A ROOMY kernel has the registers to ask for more at
 * once, and a LONG one for everything early.
 */
template <Samples KIND, int WORD_BYTES, int N, int TILES, int PLANES = 1,
    bool TRANSPOSED = false, unsigned HELD = 0, bool LONG = false,
    bool ROOMY = false>
class BandFilter
{
  static_assert (HELD < 1 << 7, "run() has loops for 1 to 6 blocks");
  static constexpr bool SPLIT = KIND != Samples::BYTES;
  static constexpr int PARTS = SPLIT ? 2 : 1;
  static constexpr int STEP = spread_bytes (WORD_BYTES);
  static constexpr int STEPS = CTS_WIDE_BYTES / STEP / 4; /* products a block */

  /* Warps that filter whole pixels, long tiles or in two parts are few, so each
   * must hide its own fetches. Many warps hide each other's, and need the
   * registers more. */
  static constexpr bool FETCHES_AHEAD = N == 3 || LONG || SPLIT;
  /* The weights along y then share a wait with the texels. */
  static constexpr bool WEIGHTS_FIRST = SPLIT ? N < 3 : ROOMY && N * TILES < 6;

  /* The highest colour, and what the highest alpha becomes. Their product must
   * fit a half. */
  static constexpr bool IS_TEN = KIND == Samples::PREMULTIPLIED_TEN;
  static constexpr float WHITE = IS_TEN ? 1023 : 255,
                         OPAQUE = IS_TEN ? 63 : 255;

  /* Rows are kept about zero, where halves are finest. */
  static constexpr float CENTRE = SPLIT ? 0 : 128;

  /* By plane, rows v and v + 8 of a block. */
  using Texels = uint4[PLANES][2];

  const CtsComponent *components;
  const WideTexels wide[2]; /* of the first plane and the last */
  const int stride_bytes; /* for words of 3 bytes */

  /* For components in 16 bits: where each lies in two words; the shift that
   * takes 10 bits to the bottom, or the factor that takes more to the top; and
   * those that are then in the low byte. */
  uint32_t selectors[N], alignment, low_mask;
  /* By component, half of the 16 rows and part. */
  float across[N][2][KIND == Samples::WORDS ? 2 : 1][4];

  __device__ __forceinline__ uint4 fetch (int plane, int u, int v) const
  {
    return WORD_BYTES == 3 ? fetch_triples (wide->texture, stride_bytes, u, v)
                           : wide[plane].fetch_plain (u, v);
  }

  /* @fetch_one (plane, u, v) gives each. */
  template <typename Fetch>
  static __device__ __forceinline__ void fill (
      Texels &texels, int u, int v, Fetch fetch_one)
  {
#pragma unroll
    for (int k = 0; k < 2 * PLANES; k++)
      texels[k / 2][k % 2] = fetch_one (k / 2, u, v + k % 2 * 8);
  }

  __device__ __forceinline__ void fetch (Texels &texels, int u, int v) const
  {
    fill (texels, u, v, [&] (int p, int x, int y) { return fetch (p, x, y); });
  }

  /* Wherever `wrap` puts them, from any kind of texel. */
  __device__ __forceinline__ void fetch_generally (
      const Bands axes[2], Texels &texels, int u, int v) const
  {
    auto wrapped = [&] (int a, int i) {
      return i - (i >= axes[a].end ? axes[a].period : 0);
    };
#pragma unroll
    for (int p = 0; p < PLANES; p++) {
      auto both = [&] (auto fetch_one) {
        texels[p][0] = fetch_one (wrapped (0, u), wrapped (1, v));
        texels[p][1] = fetch_one (wrapped (0, u), wrapped (1, v + 8));
      };
      if (WORD_BYTES == 3)
        both ([&] (int x, int y) { return fetch (0, x, y); });
      else
        wide[p].with_fetch (both);
    }
  }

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

  __device__ __forceinline__ void split (
      const uint4 &texel, int c, int i, uint32_t *high, uint32_t *low) const
  {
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
          if constexpr (KIND != Samples::WORDS && !is_premultiplied (KIND)) {
#pragma unroll
            for (int p = 0; p < PARTS; p++)
              multiply (sum, weights[s][p], pair (texel, c, 4 * s),
                  pair (texel, c, 4 * s + 2));
          } else {
            uint32_t high[2], low[2];
            split (texel, c, 4 * s, &high[0], &low[0]);
            split (texel, c, 4 * s + 2, &high[1], &low[1]);
            if (KIND == Samples::WORDS || c < N - 1)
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
      }
      split_floats (v[0], v[1], &parts[0][k], &parts[1][k]);
    }
#pragma unroll
    for (int p = 0; p < PARTS; p++)
      rows[p] = { parts[p][0], parts[p][1], parts[p][2], parts[p][3] };
  }

  static __device__ __forceinline__ void multiply_down (
      float sum[4], const uint4 &weights, const uint4 &rows, int n)
  {
    multiply_half (
        sum, TRANSPOSED ? rows : weights, TRANSPOSED ? weights : rows, n);
  }

  static __device__ __forceinline__ void add_down (
      float sums[2][4], const uint4 weights[PARTS], const uint4 rows[PARTS])
  {
#pragma unroll
    for (int n = 0; n < 2; n++) {
      if constexpr (SPLIT) {
        multiply_down (sums[n], weights[1], rows[0], n);
        multiply_down (sums[n], weights[0], rows[1], n);
      }
      multiply_down (sums[n], weights[0], rows[0], n);
    }
  }

public:
  __device__ __forceinline__ BandFilter (const CtsReader &reader, int first)
      : components (reader.components + first), wide{ { reader, first },
          { reader, first + PLANES - 1 } },
        stride_bytes (reader.stride_bytes)
  {
    const int bits = components->bits, shift = components->shift % 16;
#pragma unroll
    for (int c = 0; c < N; c++)
      selectors[c] = components[c].shift & 16 ? 0x7632 : 0x5410;
    alignment = KIND == Samples::TEN_BITS ? shift : 1u << (16 - bits - shift);
    low_mask = (0xff << (16 - bits) & 0xff) * 0x10001;
    /* The loops would otherwise work them out again at every turn. */
    if (KIND == Samples::WORDS)
      asm volatile("" : "+r"(alignment), "+r"(low_mask));
  }

  /* What a sum lacks if the weights along y add up to @coverage rather than 1.
   */
  static __device__ __forceinline__ float shortfall (float coverage)
  {
    return CENTRE * (coverage - 1);
  }

  /* Filters the outputs of bands @x and @y into @sums, as a pixel's components
   * before cts_pixel_complete(). Only if GENERAL may the bands wrap, or the
   * texels be normalized. */
  template <bool GENERAL>
  __device__ __forceinline__ void run (
      const Bands axes[2], const Band &x, const Band &y, Sums<TILES> *sums)
  {
    const uint4 *x_fragments = x.fragments, *y_fragments = y.fragments;
    const int left = x.start + threadIdx.x % 4;
    const int bottom = y.start + y.n_blocks * FRAGMENT;
    int v = y.start + threadIdx.x / 4;

#pragma unroll
    for (int i = 0; i < N * TILES * 8; i++)
      (&sums[0][0][0][0])[i] = CENTRE;

    auto for_each_block_down = [&] (auto filter_across, auto look_ahead) {
#pragma unroll 1
      while (v < bottom) {
        uint4 y_weights[TILES][PARTS], rows[N][PARTS];
        if (WEIGHTS_FIRST)
          y_fragments = load (y_weights, y_fragments);
        clear_across ();
        filter_across ();
#pragma unroll
        for (int c = 0; c < N; c++)
          pack_across (c, rows[c]);
        if (!WEIGHTS_FIRST)
          y_fragments = load (y_weights, y_fragments);
        v += FRAGMENT;
        look_ahead ();
#pragma unroll
        for (int k = 0; k < N * TILES; k++)
          add_down (sums[k / TILES][k % TILES], y_weights[k % TILES],
              rows[k / TILES]);
      }
    };

    /* Holds the weights in registers, and has all of a row's fetches in flight
     * together. Returns whether the band was of that length. */
    auto run_held = [&] (auto length) {
      constexpr int BLOCKS = decltype (length)::value;
      if constexpr (loop_for (HELD, BLOCKS) == BLOCKS)
        if (x.n_blocks == BLOCKS) {
          uint4 weights[BLOCKS][STEPS][PARTS];
          Texels texels[BLOCKS];
          auto fetch_rows = [&] {
#pragma unroll
            for (int i = 0; i < BLOCKS; i++)
              fetch (texels[i], left + i * BLOCK_TEXELS, v);
          };
#pragma unroll
          for (int i = 0; i < BLOCKS; i++)
            x_fragments = load (weights[i], x_fragments);
          if (FETCHES_AHEAD)
            fetch_rows ();
          for_each_block_down (
              [&] {
                if (!FETCHES_AHEAD)
                  fetch_rows ();
#pragma unroll
                for (int i = 0; i < BLOCKS; i++)
                  add_across (texels[i], weights[i]);
              },
              [&] {
                if (FETCHES_AHEAD && v < bottom)
                  fetch_rows ();
              });
          return true;
        }
      return false;
    };

    auto run_any = [&] (auto at_once, auto fetch_rows) {
      for_each_block_down (
          [&] {
            const uint4 *from = x_fragments;
            int u = left;
#pragma unroll decltype(at_once)::value
            for (int i = x.n_blocks; i > 0; i--, u += BLOCK_TEXELS) {
              uint4 weights[STEPS][PARTS];
              from = load (weights, from);
              Texels texels;
              fetch_rows (u, texels);
              add_across (texels, weights);
            }
          },
          [] {});
    };

    const bool is_plain = WORD_BYTES == 3 || wide->are_plain ();
    const bool wraps = x.start + x.n_blocks * BLOCK_TEXELS > axes[0].end ||
        bottom > axes[1].end;
    if (GENERAL && !is_plain && wide->stride && !wraps)
      run_any (Count<2 / PLANES> (), [&] (int u, Texels &texels) {
        fill (texels, u, v, [&] (int p, int x, int y) {
          return wide[p].fetch_normalized (x, y);
        });
      });
    else if (GENERAL && (!is_plain || wraps))
      run_any (Count<1> (), [&] (int u, Texels &texels) {
        fetch_generally (axes, texels, u, v);
      });
    else if (!GENERAL && !is_plain)
      run_any (Count<1> (), [&] (int u, Texels &texels) {
        fill (texels, u, v, [&] (int p, int x, int y) {
          return wide[p].fetch_from_array (x, y);
        });
      });
    else if (!run_held (Count<1> ()) && !run_held (Count<2> ()) &&
        !run_held (Count<3> ()) && !run_held (Count<4> ()) &&
        !run_held (Count<5> ()) && !run_held (Count<6> ()))
      run_any (Count < ROOMY ? 2 : 2 / PLANES > (),
          [&] (int u, Texels &texels) { fetch (texels, u, v); });

    if (is_premultiplied (KIND))
#pragma unroll
      for (int i = 0; i < N * TILES * 8; i++)
        (&sums[0][0][0][0])[i] *= 2 / (Y_WEIGHT_SCALE * OPAQUE) /
            (i / (TILES * 8) == N - 1 ? WHITE : 1);
  }
};

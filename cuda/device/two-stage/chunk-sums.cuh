/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The first stage's arithmetic: from a lane's texels to its share of the rows.
 *
 * A texel is taken apart into pairs of halves, and each pair is filtered down
 * by one product. The lane then has the sums of its own texel's columns. */
#pragma once

#include "device/common/mma.cuh"
#include "device/two-stage/rows.cuh"

namespace two_stage
{
namespace
{

constexpr int PAIRS = 8; /* in a texel, at most */

constexpr uint32_t TEN_BITS = 0x03ff03ff;

/* In a lane's two rows of a block. */
using Texels = uint4[2];

template <Taking TAKING, Precision PRECISION>
struct ChunkSums {
  static constexpr int PARTS = PRECISION == Precision::SINGLE ? 1 : 2;
  using Weights = uint4[PARTS];

  const DownParams &params;
  const Reader &reader;
  /* By pair: its two columns in row g, and then in row g + 8. */
  float pairs[PAIRS][4] = {};

  /* The operands are turned already. */
  __device__ __forceinline__ void add_pair (int pair, const Weights &weights,
      const uint32_t high[2], const uint32_t *low = nullptr)
  {
    constexpr bool IS_LONG = PRECISION == Precision::LONG;
    float part[4] = {};
    float *sum = IS_LONG ? part : pairs[pair];
    if (low)
      multiply (sum, weights[0], low[0], low[1]);
#pragma unroll
    for (int p = PARTS - 1; p >= 0; p--)
      multiply (sum, weights[p], high[0], high[1]);
#pragma unroll
    for (int i = 0; i < 4 && IS_LONG; i++)
      pairs[pair][i] += part[i];
  }

  static __device__ __forceinline__ uint32_t word (
      const Texels &texels, int r, int w)
  {
    return (&texels[r].x)[w];
  }

  /* The low or the high byte of each half, as a number. */
  static __device__ __forceinline__ half2 byte_of (uint32_t halves, int b)
  {
    return codes_to_halves (
        __byte_perm (halves, HALVES_OF_CODES, b ? 0x5351 : 0x5250));
  }

  /* Every byte is filtered by itself, as a subnormal half. Words are put
   * together afterwards, so one loop serves all formats whose components fill
   * bytes. */
  __device__ __forceinline__ void add_bytes (
      const Texels &texels, const Weights &weights)
  {
#pragma unroll
    for (int w = 0; w < (TAKING == Taking::TRIPLES ? 3 : 4); w++) {
      uint32_t bytes[2][2];
#pragma unroll
      for (int r = 0; r < 2; r++) {
        const uint32_t both = turn_halves (word (texels, r, w));
        bytes[0][r] = both & reader.masks[0];
        bytes[1][r] = __byte_perm (
            TAKING == Taking::TRIPLES ? both : both & reader.masks[1], 0,
            0x4341);
      }
#pragma unroll
      for (int b = 0; b < 2; b++)
        add_pair (2 * w + b, weights, bytes[b]);
    }
  }

  /* A subnormal half holds 10 bits too. They count as a word's low byte. */
  __device__ __forceinline__ void add_tens (
      const Texels &texels, const Weights &weights)
  {
#pragma unroll
    for (int w = 0; w < 4; w++) {
      auto both = [&] (int r) {
        return turn_halves (word (texels, r, w)) >> reader.shift & TEN_BITS;
      };
      const uint32_t samples[2] = { both (0), both (1) };
      add_pair (2 * w, weights, samples);
    }
  }

  __device__ __forceinline__ void add_packed_tens (
      const Texels &texels, const Weights &weights)
  {
#pragma unroll
    for (int w = 0; w < 4; w += 2) {
      uint32_t fields[3][2];
#pragma unroll
      for (int r = 0; r < 2; r++) {
        auto halves = [&] (uint32_t selector) {
          return turn_halves (__byte_perm (
              word (texels, r, w), word (texels, r, w + 1), selector));
        };
        const uint32_t low = halves (0x5410), high = halves (0x7632);
        fields[0][r] = low & TEN_BITS;
        fields[1][r] = __byte_perm (low, high, 0x6341) >> 2 & TEN_BITS;
        fields[2][r] = high >> 4 & TEN_BITS;
      }
#pragma unroll
      for (int place = 0; place < 3; place++)
        add_pair (2 * place + w / 2, weights, fields[place]);
    }
  }

  __device__ __forceinline__ void add_premultiplied (
      const Texels &texels, const Weights &weights)
  {
#pragma unroll
    for (int w = 0; w < 4; w += 2) {
      uint32_t high[4][2], low[3][2];
#pragma unroll
      for (int r = 0; r < 2; r++) {
        auto two = [&] (int k) {
          return turn_halves (__byte_perm (word (texels, r, w),
              word (texels, r, w + 1), params.selectors[k]));
        };
        const uint32_t both[2] = { two (0), two (1) };
        const half2 alpha = weight_of_alpha (byte_of (both[1], 1), 255);
        high[3][r] = as_bits (alpha);
#pragma unroll
        for (int c = 0; c < 3; c++)
          split_product (
              byte_of (both[c / 2], c % 2), alpha, &high[c][r], &low[c][r]);
      }
#pragma unroll
      for (int c = 0; c < 4; c++)
        add_pair (2 * c + w / 2, weights, high[c], c < 3 ? low[c] : nullptr);
    }
  }

  /* The plane of @alphas weighs the reader's own, unless it is that. */
  __device__ __forceinline__ void add_weighed (
      const Texels &own, const Texels &alphas, const Weights &weights)
  {
    const uint32_t kept = reader.first < 3 ? ~0u : 0;
#pragma unroll
    for (int w = 0; w < 4; w++) {
      uint32_t high[2][2], low[2][2];
#pragma unroll
      for (int r = 0; r < 2; r++) {
        const uint32_t values = (turn_halves (word (own, r, w)) & kept) |
            (0x01010101 & ~kept),
                       factors = turn_halves (word (alphas, r, w));
#pragma unroll
        for (int b = 0; b < 2; b++)
          split_product (byte_of (values, b),
              weight_of_alpha (byte_of (factors, b), 255), &high[b][r],
              &low[b][r]);
      }
#pragma unroll
      for (int b = 0; b < 2; b++)
        add_pair (2 * w + b, weights, high[b], low[b]);
    }
  }

  /* Adds the reader's component @k of four pixels. @value (code, r, w) gives
   * each. */
  template <typename Value>
  __device__ __forceinline__ void add_component (
      int k, const Texels &words, const Weights &weights, Value value)
  {
#pragma unroll
    for (int w = 0; w < 4; w += 2) {
      uint32_t high[2], low[2];
#pragma unroll
      for (int r = 0; r < 2; r++) {
        auto own = [&] (int i) {
          return value (
              params.quads.code<true> (reader.first + k, word (words, r, i)), r,
              i);
        };
        split_floats (own (w), own (w + 1), &high[r], &low[r]);
        high[r] = turn_halves (high[r]);
        low[r] = turn_halves (low[r]);
      }
      add_pair (2 * k + w / 2, weights, high, low);
    }
  }

  /* Samples are decoded, and weighed by alpha, in single precision. */
  __device__ __forceinline__ void add_decoded (
      const Texels *planes, const Weights &weights)
  {
    constexpr bool PACKED = TAKING == Taking::PACKED;
    float factors[2][4];
#pragma unroll
    for (int i = 0; i < 8; i++)
      factors[i / 4][i % 4] = params.scales[0];
    if (reader.count == 4)
      add_component (
          3, planes[PACKED ? 0 : 3], weights, [&] (float code, int r, int w) {
            float pixel[4] = { params.scales[0], 0, 0, code };
            cts_pixel_premultiply (&params.color, pixel);
            factors[r][w] = pixel[0];
            return pixel[3] * params.scales[1];
          });
#pragma unroll
    for (int k = 0; k < 3; k++)
      if (k < reader.count)
        add_component (k, planes[PACKED ? 0 : k], weights,
            [&] (float code, int r, int w) { return code * factors[r][w]; });
  }

  /* A texel has 16 values: its bytes, or four pixels' components. This is the
   * sum of value @v in the lane's row @r. */
  __device__ __forceinline__ float &at (int v, int r)
  {
    return pairs_pixels (TAKING) ? pairs[v % 4 * 2 + v / 8][2 * r + v / 4 % 2]
                                 : pairs[v / 4 * 2 + v % 2][2 * r + v / 2 % 2];
  }

  /* @value (i, r) gives sample i of the quad. */
  template <typename Value>
  __device__ __forceinline__ void write_quad (
      int band, int channel, int quad, Value value) const
  {
    const bool is_fine = is_decoded (TAKING) ? params.is_fine : PARTS > 1;
    const int parts = 1 + is_fine;
    uint4 *to = reader.rows.at (band, quad, parts) +
        channel * reader.rows.channel_size (parts);
    uint4 high, low;
#pragma unroll
    for (int k = 0; k < 4; k++)
      split_floats (value (k & 2, k % 2), value ((k & 2) + 1, k % 2),
          &(&high.x)[k], &(&low.x)[k]);
    to[0] = high;
    if (is_fine)
      to[Rows::LANES] = low;
  }

  /* For words of STEP values, and samples of SIZE. */
  template <int STEP, int SIZE>
  __device__ __forceinline__ void write_apart (int band, int texel)
  {
    constexpr int QUADS = 2 * PAIRS / STEP / QUAD_SAMPLES;
#pragma unroll
    for (int place = 0; place < STEP / SIZE; place++)
      if (reader.channels[place] >= 0)
#pragma unroll
        for (int q = 0; q < QUADS; q++)
          write_quad (band, reader.channels[place], texel * QUADS + q,
              [&] (int i, int r) {
                const int v = (q * QUAD_SAMPLES + i) * STEP + place * SIZE;
                const float sum = SIZE > 1 && TAKING != Taking::TENS
                    ? at (v + SIZE - 1, r) * 256 + at (v, r)
                    : at (v, r);
                return sum * reader.gains[place] + reader.bias;
              });
  }

  template <int STEP, int PLACES = STEP>
  __device__ __forceinline__ void write_mixed (int band, int texel)
  {
    const Mix &mix = params.mix;
#pragma unroll
    for (int k = 0; k < 2 * QUAD_SAMPLES * STEP; k++)
      at (k / 2, k % 2) = mix.to_code (at (k / 2, k % 2), reader.gains[0]);
#pragma unroll 1
    for (int channel = 0; channel <= reader.pass; channel++)
      write_quad (band, channel, texel, [&] (int i, int r) {
        return mix.apply<PLACES> (reader.pass + channel,
            [&] (int place) { return at (STEP * i + place, r); });
      });
  }

  /* Adds a block, which has texels in one or more @planes. */
  __device__ __forceinline__ void add (
      const Texels *planes, const Weights &weights)
  {
    if constexpr (is_decoded (TAKING))
      add_decoded (planes, weights);
    else if constexpr (TAKING == Taking::WEIGHED)
      add_weighed (planes[0], planes[1], weights);
    else if constexpr (TAKING == Taking::PREMULTIPLIED)
      add_premultiplied (*planes, weights);
    else if constexpr (TAKING == Taking::PACKED_TENS)
      add_packed_tens (*planes, weights);
    else if constexpr (TAKING == Taking::TENS)
      add_tens (*planes, weights);
    else if constexpr (TAKING == Taking::TRIPLES)
      add_bytes ({ trim_triples (planes[0][0], threadIdx.x),
                     trim_triples (planes[0][1], threadIdx.x) },
          weights);
    else
      add_bytes (*planes, weights);
  }

  /* Both count in the reader's rows. */
  __device__ __forceinline__ void write (int band, int texel)
  {
    constexpr int STEP = TAKING == Taking::TRIPLES ? 3 : 4;
    constexpr bool IS_ANY = TAKING == Taking::BYTES || TAKING == Taking::TENS;
    auto is = [&] (Reader::Layout layout) {
      return IS_ANY && reader.layout == layout &&
          (TAKING == Taking::BYTES || layout == Reader::OF_2_IN_2);
    };

    /* Floats in a row's padding may not be numbers. */
    const int inside =
        reader.width - QUAD_SAMPLES * (reader.first_texel + texel);
    if (is_decoded (TAKING) && inside < QUAD_SAMPLES)
#pragma unroll
      for (int k = 0; k < 4 * PAIRS; k++)
        if (k / 8 >= inside)
          at (k / 2, k % 2) = 0;

    if (!weighs_in_halves (TAKING) && TAKING != Taking::TENS && params.mixes)
      write_mixed<STEP, pairs_pixels (TAKING) ? 3 : STEP> (band, texel);
    else if (TAKING == Taking::WEIGHED || is (Reader::OF_1))
      write_apart<1, 1> (band, texel);
    else if (is (Reader::OF_2))
      write_apart<2, 1> (band, texel);
    else if (is (Reader::OF_2_IN_2))
      write_apart<2, 2> (band, texel);
    else if (TAKING == Taking::TENS || is (Reader::OF_2_IN_4))
      write_apart<4, 2> (band, texel);
    else
      write_apart<STEP, 1> (band, texel);
  }
};

} // namespace
} // namespace two_stage

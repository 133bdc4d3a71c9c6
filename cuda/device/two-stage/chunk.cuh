/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A warp of the first stage filters a chunk of columns down to 16 rows, as a
 * banded product on the tensor cores. Each sample is fetched for little more
 * than one band, however strong the reduction. */
#pragma once

#include "device/common/mma.cuh"
#include "device/scale/tile-sums.cuh"
#include "device/common/wide.cuh"
#include "device/two-stage/rows.cuh"

namespace two_stage
{
namespace
{

/* In a texel: its bytes, or four pixels' components. */
constexpr int VALUES = 16;

/* A lane's four rows of a block. */
using Texels = uint4[4];

constexpr __device__ int
words_in (Taking taking)
{
  return taking == Taking::TRIPLES ? 3 : 4;
}

/* A band that a warp is to make. */
struct Task {
  int place; /* of the warp, along x */
  int band; /* negative if there is none */
  int start, n_blocks;
};

/* A warp's part of one band. */
template <Precision PRECISION>
class Chunk
{
  static constexpr bool FINE = PRECISION != Precision::SINGLE,
                        IS_LONG = PRECISION == Precision::LONG;

  const DownParams &params;
  const Reader &reader;
  const int chunk, band;
  /* The warp's first block, and the step to its next. */
  int first, step, n_blocks, start;
  /* Lane 4g + t has texels 2t and 2t + 1 of row g, and then of row g + 8. */
  float sums[VALUES][4] = {};

  /* Lanes fetch along the rows, which is faster. turned() then gives lane 4g +
   * t texel g, in the rows that its operands hold. */
  __device__ __forceinline__ auto places (int block) const
  {
    const int u =
        reader.first_texel + chunk * CHUNK_TEXELS + threadIdx.x % CHUNK_TEXELS;
    const int top = start + (first + block * step) * FRAGMENT +
        threadIdx.x / CHUNK_TEXELS * 2;
    const int end = reader.axis.end, period = reader.axis.period;
    return [=] (int k) {
      const int v = top + k % 2 + k / 2 * 8;
      return int2{ u, v >= end ? v - period : v };
    };
  }

  static __device__ __forceinline__ uint32_t turned (const uint4 &texel, int w)
  {
    return __shfl_sync (
        ~0u, (&texel.x)[w], threadIdx.x % 4 * CHUNK_TEXELS + threadIdx.x / 4);
  }

  template <int PARTS>
  __device__ __forceinline__ void load (
      int block, uint4 (&weights)[PARTS]) const
  {
    const int fragment =
        band * reader.axis.band_fragments + (first + block * step) * PARTS;
    const uint4 *from =
        reader.axis.fragments + (uint32_t) (fragment * WARP_SIZE + threadIdx.x);
#pragma unroll
    for (int p = 0; p < PARTS; p++)
      weights[p] = from[p * WARP_SIZE];
  }

  template <int PARTS>
  static __device__ __forceinline__ void add (float sum[4],
      const uint4 (&weights)[PARTS], const uint32_t high[2],
      const uint32_t *low = nullptr)
  {
    float part[4] = {};
    if (low)
      multiply (IS_LONG ? part : sum, weights[0], low[0], low[1]);
#pragma unroll
    for (int p = PARTS - 1; p >= 0; p--)
      multiply (IS_LONG ? part : sum, weights[p], high[0], high[1]);
#pragma unroll
    for (int i = 0; i < 4 && IS_LONG; i++)
      sum[i] += part[i];
  }

  /* Every byte is filtered by itself, as a subnormal half. Words are put
   * together afterwards, so one loop serves all formats whose components fill
   * bytes. */
  template <int WORDS, int PARTS>
  __device__ __forceinline__ void add_bytes (
      const Texels &texels, const uint4 (&weights)[PARTS])
  {
#pragma unroll
    for (int w = 0; w < WORDS; w++) {
      uint32_t pairs[4][2];
#pragma unroll
      for (int k = 0; k < 2; k++) {
        const uint32_t upper = turned (texels[2 * k], w),
                       lower = turned (texels[2 * k + 1], w);
#pragma unroll
        for (int b = 0; b < 4; b += 2) {
          const uint32_t both = __byte_perm (upper, lower, b ? 0x7632 : 0x5410);
          pairs[b][k] = both & reader.masks[0];
          pairs[b + 1][k] = __byte_perm (both & reader.masks[1], 0, 0x4341);
        }
      }
#pragma unroll
      for (int b = 0; b < 4; b++)
        add (sums[4 * w + b], weights, pairs[b]);
    }
  }

  __device__ __forceinline__ void add_premultiplied (
      const Texels &texels, const uint4 (&weights)[2])
  {
#pragma unroll
    for (int w = 0; w < 4; w++) {
      uint32_t high[4][2], low[3][2];
#pragma unroll
      for (int k = 0; k < 2; k++) {
        const uint32_t upper = turned (texels[2 * k], w),
                       lower = turned (texels[2 * k + 1], w);
        auto component = [&] (int c) {
          return codes_to_halves (
              __byte_perm (__byte_perm (upper, lower, params.selectors[c / 2]),
                  HALVES_OF_CODES, c % 2 ? 0x5351 : 0x5250));
        };
        const half2 alpha = weight_of_alpha (component (3), 255);
        high[3][k] = as_bits (alpha);
#pragma unroll
        for (int c = 0; c < 3; c++)
          split_product (component (c), alpha, &high[c][k], &low[c][k]);
      }
#pragma unroll
      for (int c = 0; c < 4; c++)
        add (sums[4 * w + c], weights, high[c], c < 3 ? low[c] : nullptr);
    }
  }

  /* Adds the reader's component @k of four pixels. @value (word, i, w) gives
   * each. */
  template <typename Value>
  __device__ __forceinline__ void add_component (
      int k, const Texels &words, const uint4 (&weights)[2], Value value)
  {
    auto with = [&] (bool is_exact) {
#pragma unroll
      for (int w = 0; w < 4; w++) {
        uint32_t high[2], low[2];
#pragma unroll
        for (int i = 0; i < 4; i += 2) {
          auto code = [&] (int row) {
            return value (
                params.quads.code<true> (reader.first + k, (&words[row].x)[w]),
                row, w);
          };
          split_floats (code (i), code (i + 1), &high[i / 2], &low[i / 2]);
        }
        add (sums[4 * w + k], weights, high, is_exact ? nullptr : low);
      }
    };
    if (params.is_exact)
      with (true);
    else
      with (false);
  }

  /* @value (i, e) gives sample i of the quad, as element e of a sum. */
  template <typename Value>
  __device__ __forceinline__ void write_quad (
      bool is_fine, int channel, int quad, int texel, Value value) const
  {
    const int parts = 1 + is_fine;
    uint4 *to = reader.rows.at (band - reader.share.top_band, quad, parts) +
        channel * reader.rows.channel_size (parts);
    uint4 high, low;
#pragma unroll
    for (int k = 0; k < 4; k++)
      split_floats (value (k & 2, k % 2 * 2 + texel),
          value ((k & 2) + 1, k % 2 * 2 + texel), &(&high.x)[k], &(&low.x)[k]);
    to[0] = high;
    if (is_fine)
      to[Rows::LANES] = low;
  }

  /* The first of a lane's two. What follows from it would otherwise be kept in
   * registers all along. */
  __device__ __forceinline__ int find_texel () const
  {
    int texel = chunk * CHUNK_TEXELS + threadIdx.x % 4 * 2;
    asm volatile("" : "+r"(texel));
    __builtin_assume (texel % 2 == 0);
    return texel;
  }

  /* For words of STEP values, and samples of SIZE. */
  template <int STEP, int SIZE>
  __device__ __forceinline__ void write (bool is_fine) const
  {
    constexpr int QUADS = VALUES / STEP / QUAD_SAMPLES;
    const int left = find_texel ();
#pragma unroll
    for (int place = 0; place < STEP / SIZE; place++)
      if (reader.channels[place] >= 0)
#pragma unroll
        for (int q = 0; q < 2 * QUADS; q++)
          write_quad (is_fine, reader.channels[place], left * QUADS + q,
              q / QUADS, [&] (int i, int e) {
                const int at =
                    (q % QUADS * QUAD_SAMPLES + i) * STEP + place * SIZE;
                const float sum = SIZE > 1
                    ? sums[at + SIZE - 1][e] * 256 + sums[at][e]
                    : sums[at][e];
                return sum * reader.gains[place] + reader.bias;
              });
  }

  template <int STEP>
  __device__ __forceinline__ void write_mixed (bool is_fine)
  {
    const Mix &mix = params.mix;
    const int left = find_texel ();
#pragma unroll
    for (int k = 0; k < 4 * QUAD_SAMPLES * STEP; k++)
      sums[k / 4][k % 4] = mix.to_code (sums[k / 4][k % 4], reader.gains[0]);
#pragma unroll 1
    for (int channel = 0; channel <= reader.pass; channel++)
#pragma unroll
      for (int texel = 0; texel < 2; texel++)
        write_quad (is_fine, channel, left + texel, texel, [&] (int i, int e) {
          return mix.apply<STEP> (reader.pass + channel,
              [&] (int place) { return sums[STEP * i + place][e]; });
        });
  }

  /* Warps that share make only one band. */
  __device__ __forceinline__ bool gather_shares ()
  {
    const int shift = reader.share.shift;
    return !shift || add_warps<4 * VALUES> (1 << shift, 0, sums[0]);
  }

  template <int WORDS>
  __device__ __forceinline__ void write_bytes ()
  {
    if (params.mixes)
      write_mixed<WORDS> (FINE);
    else if (WORDS == 3)
      write<3, 1> (FINE);
    else if (reader.layout == Reader::OF_1)
      write<1, 1> (FINE);
    else if (reader.layout == Reader::OF_2)
      write<2, 1> (FINE);
    else if (reader.layout == Reader::OF_4)
      write<4, 1> (FINE);
    else if (reader.layout == Reader::OF_2_IN_2)
      write<2, 2> (FINE);
    else
      write<4, 2> (FINE);
  }

  /* Samples are decoded, and weighed by alpha, in single precision. PACKED ones
   * share their words. */
  template <bool PACKED>
  __device__ __forceinline__ void filter_pixels ()
  {
    const bool has_alpha = reader.count == 4;
    Texels next, words;
    auto ask = [&] (int block, int k) {
      if (block < n_blocks)
        params.quads.fetch<4, PACKED> (
            params.reader, reader.first + k, next, [&] (int i) {
              const int2 place = places (block) (i);
              return float2{ place.x + .5f, place.y + .5f };
            });
    };
    auto take = [&] {
#pragma unroll
      for (int i = 0; i < 16; i++)
        (&words[i / 4].x)[i % 4] = turned (next[i / 4], i % 4);
    };

    ask (0, has_alpha ? 3 : 0);
#pragma unroll 1
    for (int block = 0; block < n_blocks; block++) {
      uint4 weights[2];
      float factors[4][4];
      load (block, weights);
      if (PACKED || has_alpha) {
        take ();
        ask (block + PACKED, 0);
      }
      if (has_alpha)
        add_component (3, words, weights, [&] (float code, int i, int w) {
          float pixel[4] = { params.scales[0], 0, 0, code };
          cts_pixel_premultiply (&params.color, pixel);
          factors[i][w] = pixel[0];
          return pixel[3] * params.scales[1];
        });
      else
#pragma unroll
        for (int i = 0; i < 16; i++)
          factors[i / 4][i % 4] = params.scales[0];
#pragma unroll
      for (int k = 0; k < 3 && k < reader.count; k++) {
        const bool is_last = k + 1 == min (reader.count, 3);
        if (!PACKED) {
          take ();
          ask (block + is_last, is_last ? 3 * has_alpha : k + 1);
        }
        add_component (k, words, weights,
            [&] (float code, int i, int w) { return code * factors[i][w]; });
      }
    }
    if (!gather_shares ())
      return;

    /* Floats in a row's padding may not be numbers. */
    const int inside =
        reader.width - QUAD_SAMPLES * (reader.first_texel + find_texel ());
    if (inside < 2 * QUAD_SAMPLES)
#pragma unroll
      for (int k = 0; k < 4 * VALUES; k++)
        if (k % 2 * QUAD_SAMPLES + k / 16 >= inside)
          sums[k / 4][k % 4] = 0;
    if (params.mixes)
      write_mixed<4> (params.is_fine);
    else
      write<4, 1> (params.is_fine);
  }

  /* A warp's wait for one load is a wait for all. So it asks for as many blocks
   * as it has registers for, and the other warps' work hides that wait. */
  template <Taking TAKING, int AT_ONCE, typename Fetch>
  __device__ __forceinline__ void add_blocks (Fetch fetch)
  {
#pragma unroll 1
    for (int block = 0; block < n_blocks; block += AT_ONCE) {
      Texels texels[AT_ONCE] = {};
      uint4 weights[AT_ONCE][1 + FINE] = {};
#pragma unroll
      for (int i = 0; i < AT_ONCE && block + i < n_blocks; i++) {
        const auto place = places (block + i);
        load (block + i, weights[i]);
#pragma unroll
        for (int k = 0; k < 4; k++)
          texels[i][k] = fetch (place (k).x, place (k).y);
      }
#pragma unroll
      for (int i = 0; i < AT_ONCE && block + i < n_blocks; i++)
        if constexpr (TAKING == Taking::PREMULTIPLIED)
          add_premultiplied (texels[i], weights[i]);
        else
          add_bytes<words_in (TAKING)> (texels[i], weights[i]);
    }
  }

  template <Taking TAKING>
  __device__ __forceinline__ void filter_bytes ()
  {
    constexpr int WORDS = words_in (TAKING), AT_ONCE = FINE ? 3 : 4;
    const WideTexels wide (params.reader, reader.first);
    if (WORDS == 3)
      add_blocks<TAKING, AT_ONCE> ([&] (int u, int v) {
        return fetch_twelve_bytes (
            wide.texture, params.reader.stride_bytes, u, v);
      });
    else if (wide.are_plain ())
      add_blocks<TAKING, AT_ONCE - (TAKING == Taking::PREMULTIPLIED)> (
          [&] (int u, int v) { return wide.fetch_plain (u, v); });
    else
      wide.with_fetch ([&] (auto fetch) { add_blocks<TAKING, 1> (fetch); });
    if (!gather_shares ())
      return;
    if (TAKING == Taking::PREMULTIPLIED)
      write<4, 1> (true);
    else
      write_bytes<WORDS> ();
  }

public:
  /* Neighbouring bands are walked in opposite directions, so that they read the
   * rows that they share at about one time. */
  __device__ __forceinline__ Chunk (
      const DownParams &params, const Reader &reader, const Task &task)
      : params (params), reader (reader),
        chunk (task.place >> reader.share.shift), band (task.band),
        start (task.start)
  {
    const int sharers = 1 << reader.share.shift,
              sharer = task.place & (sharers - 1);
    const int all_blocks = __shfl_sync (~0u, task.n_blocks, 0);
    first = band & 1 ? all_blocks - 1 - sharer : sharer;
    step = band & 1 ? -sharers : sharers;
    n_blocks = (all_blocks - sharer + sharers - 1) >> reader.share.shift;
  }

  template <Taking TAKING>
  __device__ __forceinline__ void filter ()
  {
    if constexpr (is_decoded (TAKING))
      filter_pixels<TAKING == Taking::PACKED> ();
    else
      filter_bytes<TAKING> ();
  }
};

} // namespace
} // namespace two_stage

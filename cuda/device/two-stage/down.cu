/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The first stage. A warp filters a chunk of columns down to 16 rows, as a
 * banded product on the tensor cores. Each sample is fetched for little more
 * than one band, however strong the reduction. */
#include "device/common/mma.cuh"
#include "device/scale/tile-sums.cuh"
#include "device/common/wide.cuh"
#include "device/two-stage/rows.cuh"

namespace two_stage
{
namespace
{

constexpr int BLOCKS = 4; /* on a multiprocessor */
constexpr int VALUES =
    16; /* in a texel: its bytes, or four pixels' components */

/* A lane's four rows of a block. */
using Texels = uint4[4];

class Chunk
{
  const DownParams &params;
  const Reader &reader;
  const int pass, band, chunk;
  Band own;
  /* Lane 4g + t has texels 2t and 2t + 1 of row g, and then of row g + 8. */
  float sums[VALUES][4] = {};

  /* Lanes fetch along the rows, which is faster. turned() then gives lane 4g +
   * t texel g, in the rows that its operands hold. */
  __device__ __forceinline__ auto places (int block) const
  {
    const int u =
        reader.first_texel + chunk * CHUNK_TEXELS + threadIdx.x % CHUNK_TEXELS;
    const int top =
        own.start + block * FRAGMENT + threadIdx.x / CHUNK_TEXELS * 2;
    int rows[4] = { top, top + 1, top + 8, top + 9 };
    if (own.start + (block + 1) * FRAGMENT > reader.axis.end)
#pragma unroll
      for (int &v : rows)
        v -= v >= reader.axis.end ? reader.axis.period : 0;
    return [=] (int i) { return int2{ u, rows[i] }; };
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
#pragma unroll
    for (int p = 0; p < PARTS; p++)
      weights[p] = own.fragments[(block * PARTS + p) * WARP_SIZE];
  }

  /* The tensor cores truncate as they sum, so fine sums are added outside. */
  template <int PARTS>
  static __device__ __forceinline__ void add (float sum[4],
      const uint4 (&weights)[PARTS], const uint32_t high[2],
      const uint32_t *low = nullptr)
  {
    float part[4] = {};
    if (low)
      multiply (part, weights[0], low[0], low[1]);
#pragma unroll
    for (int p = PARTS - 1; p >= 0; p--)
      multiply (PARTS > 1 ? part : sum, weights[p], high[0], high[1]);
#pragma unroll
    for (int i = 0; i < 4 && PARTS > 1; i++)
      sum[i] += part[i];
  }

  /* A texel of 3 WORDS is four pixels of 24 bits. */
  template <int WORDS>
  __device__ __forceinline__ void fetch_bytes (int block, Texels &texels) const
  {
    const WideTexels wide (params.reader, reader.first);
    const auto place = places (block);
    auto each = [&] (auto fetch) {
#pragma unroll
      for (int i = 0; i < 4; i++)
        texels[i] = fetch (place (i).x, place (i).y);
    };
    if (WORDS == 3)
      each ([&] (int u, int v) {
        return fetch_twelve_bytes (
            wide.texture, params.reader.stride_bytes, u, v);
      });
    else
      wide.with_fetch (each);
  }

  template <int WORDS, int PARTS>
  __device__ __forceinline__ void add_bytes (
      Texels &texels, const uint4 (&weights)[PARTS])
  {
    if (WORDS == 4 && ~reader.mask)
#pragma unroll
      for (int i = 0; i < 16; i++)
        (&texels[i / 4].x)[i % 4] &= reader.mask;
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
          pairs[b][k] = both & 0xff00ff;
          pairs[b + 1][k] = __byte_perm (both, 0, 0x4341);
        }
      }
#pragma unroll
      for (int b = 0; b < 4; b++)
        add (sums[4 * w + b], weights, pairs[b]);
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
    uint4 *to = reader.rows.at (band, quad, parts) +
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

  __device__ __forceinline__ int texel_of (int i) const
  {
    return chunk * CHUNK_TEXELS + threadIdx.x % 4 * 2 + i;
  }

  /* For words of STEP values, and samples of SIZE. */
  template <int STEP, int SIZE>
  __device__ __forceinline__ void write (bool is_fine) const
  {
    constexpr int QUADS = VALUES / STEP / QUAD_SAMPLES;
#pragma unroll
    for (int place = 0; place < STEP / SIZE; place++)
      if (reader.channels[place] >= 0)
#pragma unroll
        for (int q = 0; q < 2 * QUADS; q++)
          write_quad (is_fine, reader.channels[place], texel_of (0) * QUADS + q,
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
#pragma unroll
    for (int k = 0; k < 4 * QUAD_SAMPLES * STEP; k++)
      sums[k / 4][k % 4] = mix.to_code (sums[k / 4][k % 4], reader.gains[0]);
#pragma unroll 1
    for (int channel = 0; channel <= pass; channel++)
#pragma unroll
      for (int texel = 0; texel < 2; texel++)
        write_quad (
            is_fine, channel, texel_of (texel), texel, [&] (int i, int e) {
              return mix.apply<STEP> (pass + channel,
                  [&] (int place) { return sums[STEP * i + place][e]; });
            });
  }

  __device__ __forceinline__ bool gather_shares ()
  {
    const int shift = params.shares[pass].shift;
    return !shift || add_warps<4 * VALUES> (1 << shift, 0, sums[0]);
  }

public:
  __device__ __forceinline__ Chunk (const DownParams &params,
      const Reader &reader, int pass, int band, int chunk, int warp, int parts)
      : params (params), reader (reader), pass (pass), band (band),
        chunk (chunk), own (reader.axis, params.shares[pass].first_band + band)
  {
    const int sharers = 1 << params.shares[pass].shift;
    own.take_share (warp & (sharers - 1), sharers, parts, FRAGMENT);
  }

  /* Every byte is filtered by itself, as a subnormal half. Words are put
   * together afterwards, so one loop serves all formats whose components fill
   * bytes. */
  template <bool FINE, int WORDS>
  __device__ __forceinline__ void filter_bytes ()
  {
    Texels texels[2];
    uint4 weights[2][1 + FINE];
    auto ask = [&] (int block, int i) {
      if (block < own.n_blocks) {
        load (block, weights[i]);
        fetch_bytes<WORDS> (block, texels[i]);
      }
    };
    ask (0, 0);
#pragma unroll 1
    for (int block = 0; block < own.n_blocks; block += 2)
#pragma unroll
      for (int i = 0; i < 2 && block + i < own.n_blocks; i++) {
        ask (block + i + 1, !i);
        add_bytes<WORDS> (texels[i], weights[i]);
      }
    if (!gather_shares ())
      return;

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
      if (block < own.n_blocks)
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
    for (int block = 0; block < own.n_blocks; block++) {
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
        reader.width - QUAD_SAMPLES * (reader.first_texel + texel_of (0));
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
};

/* Bytes are filtered from texels of so many WORDS, and VARIANT is whether they
 * are fine. With no WORDS, it is whether pixels are packed. */
template <int WORDS, bool VARIANT>
__global__ void
__launch_bounds__ (WARPS *WARP_SIZE, WORDS ? BLOCKS : BLOCKS - 1)
    down_kernel (const __grid_constant__ DownParams params)
{
  /* The shuffle shows the compiler that a warp stays together. */
  const int warp = __shfl_sync (~0u, threadIdx.y, 0);
  int pass, column, band;
  params.prefetch[warp].issue (
      blockIdx.y * gridDim.x + blockIdx.x, threadIdx.x);
  await_previous_kernel ();
  if (!params.launch_grid.locate (blockIdx, &pass, &column, &band, true))
    return;

  const Reader *readers = params.readers[pass];
  int r = 0;
#pragma unroll
  for (int i = 0; i < 3; i++)
    r += column >= readers[i].end_column;
  const int chunk =
      ((column - (r ? readers[r - 1].end_column : 0)) * WARPS + warp) >>
      params.shares[pass].shift;
  if (chunk >= readers[r].n_chunks)
    return;

  Chunk own (
      params, readers[r], pass, band, chunk, warp, WORDS ? 1 + VARIANT : 2);
  if constexpr (WORDS > 0)
    own.filter_bytes<VARIANT, WORDS> ();
  else
    own.filter_pixels<VARIANT> ();
}

} // namespace

DownKernel
find_for_bytes (bool fine, bool triples)
{
  if (triples)
    return fine ? down_kernel<3, true> : down_kernel<3, false>;
  return fine ? down_kernel<4, true> : down_kernel<4, false>;
}

DownKernel
find_for_pixels (bool packed)
{
  return packed ? down_kernel<0, true> : down_kernel<0, false>;
}

} // namespace two_stage

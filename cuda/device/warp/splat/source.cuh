/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading one source's samples around a tile, and adding them up. */
#pragma once

#include "device/warp/sampler.cuh"
#include "device/warp/splat/sums.cuh"

namespace splat
{
namespace
{

/* The taps of the quad around @u, @v, wherever the address modes put them. One
 * that is border may be any. */
__device__ __forceinline__ void
fold_quad (const CtsWarp &warp, const CtsSourceGrid &plane, float u, float v,
    int2 (&taps)[4])
{
#pragma unroll
  for (int k = 0; k < 4; k++) {
    int x = (int) u - 1 + k % 2, y = (int) v - 1 + k / 2;
    cts_source_fold_tap (&warp, &plane, &x, &y);
    taps[k] = { plane.lo[0] + max (x, 0), plane.lo[1] + max (y, 0) };
  }
}

/* One source of one tile, on one face if the map has FACES. */
template <int SOURCE, int COUNT, bool FACES>
class Source
{
  static constexpr int FIRST = SOURCE == CTS_SOURCE_CHROMA;

  const Params &params;
  const Table &table;
  const Patch patch;
  const Sharer sharer;
  const CtsSourceGrid &plane = params.warp.planes[SOURCE];
  const CtsCube &cube = params.warp.warp.camera.cube;
  const CtsFace face = FACES && patch.taps == Patch::GUARDED
      ? cts_face_in_cell (&cube, &plane, cts_cube_item (cube.cells, patch.face))
      : CtsFace{};
  uint4 words[COUNT] = {};

  __device__ __forceinline__ float2 middle (int round) const
  {
    return patch.middle (round * WARP_SIZE + (int) threadIdx.x);
  }

  __device__ __forceinline__ bool is_own_word (int k) const
  {
    return k == 0 || !params.quads.share[FIRST + k == 2];
  }

  /* What lies beyond a seam is read too, and then replaced. */
  __device__ __forceinline__ bool is_in_place () const
  {
    return patch.taps <= Patch::GUARDED;
  }

  __device__ __forceinline__ void fetch (float2 middle)
  {
    const CtsReader &reader = params.warp.io.reader;
    const float u = patch.origin[0] + middle.x, v = patch.origin[1] + middle.y;
    auto each = [&] (auto fetch_words) {
#pragma unroll
      for (int k = 0; k < COUNT; k++)
        if (is_own_word (k))
          words[k] = fetch_words (FIRST + k);
    };
    if (is_in_place () && params.gathers == Params::CHANNELS)
      each ([&] (int c) {
        const float4 texels = tex2Dgather<float4> (reader.textures[c],
            u + params.corners[SOURCE][0], v + params.corners[SOURCE][1], 0);
        return uint4{ __float_as_uint (texels.w), __float_as_uint (texels.z),
          __float_as_uint (texels.x), __float_as_uint (texels.y) };
      });
    else if (is_in_place () && params.gathers == Params::WORDS)
      each ([&] (int c) {
        return gather_words (reader.textures[c], u + params.corners[SOURCE][0],
            v + params.corners[SOURCE][1]);
      });
    else if (is_in_place () ||
        __all_sync (~0u,
            (fminf (u, v) >= 1) & (u < plane.size[0]) & (v < plane.size[1])))
      each ([&] (int c) {
        return gather_any_words (reader, c, u + params.corners[SOURCE][0],
            v + params.corners[SOURCE][1]);
      });
    else {
      int2 taps[4] = {};
      fold_quad (params.warp.warp, plane, u, v, taps);
      each ([&] (int c) { return fetch_taps (reader, c, taps); });
    }
  }

  /* What is added to component @k as it is decoded. */
  __device__ __forceinline__ float bias (int k) const
  {
    return COUNT == 4 ? 0 : params.quads.zeros[FIRST + k];
  }

  /* Taps beyond the guard bands hardly weigh in any sample of this face. */
  __device__ __forceinline__ void read_guards (
      float2 middle, float (&pixels)[4][4]) const
  {
    const CtsGuards &guards = params.warp.guards[SOURCE];
    const int left = (int) (patch.origin[0] + middle.x) - 1,
              top = (int) (patch.origin[1] + middle.y) - 1;
    if ((left >= face.first[0]) & (left < face.last[0]) &
        (top >= face.first[1]) & (top < face.last[1]))
      return;
#pragma unroll
    for (int i = 0; i < 4; i++) {
      int at[2] = { left + i % 2, top + i / 2 };
      bool is_beyond = false;
#pragma unroll
      for (int a = 0; a < 2; a++) {
        is_beyond |= (at[a] < face.first[a]) | (at[a] > face.last[a]);
        at[a] = cts_clampi (
            at[a], face.first[a] - guards.margin, face.last[a] + guards.margin);
      }
      const float *tap =
          guards.taps + cts_guards_find (&guards, &face, at[0], at[1]) * COUNT;
#pragma unroll
      for (int k = 0; k < COUNT; k++)
        if (is_beyond)
          pixels[i][k] = tap[k] + bias (k);
    }
  }

  /* Of the quad that was fetched around @middle. */
  __device__ __forceinline__ void decode (float2 middle, float (&pixels)[4][4])
  {
#pragma unroll
    for (int k = 0; k < COUNT; k++) {
      if (!is_own_word (k))
        words[k] = words[max (k - 1, 0)];
      else if (is_in_place () && params.gathers == Params::CHANNELS)
#pragma unroll
        for (int i = 0; i < 4; i++)
          (&words[k].x)[i] =
              word_of_channels (__uint_as_float ((&words[k].x)[i]), 0,
                  params.warp.io.reader.components[FIRST + k].word_bytes);
#pragma unroll
      for (int i = 0; i < 4; i++) {
        const uint32_t word = (&words[k].x)[i];
        pixels[i][k] = COUNT == 4
            ? params.quads.code<true> (k, word)
            : params.quads.field<true> (FIRST + k, word, bias (k));
      }
    }
#pragma unroll
    for (int i = 0; i < 4 && COUNT == 4; i++)
      cts_pixel_premultiply (&params.warp.io.color, pixels[i]);
    if (FACES && patch.taps == Patch::GUARDED)
      read_guards (middle, pixels);
  }

  __device__ __forceinline__ bool is_border (float2 middle, int i) const
  {
    auto along = [&] (int a, float at) {
      return (params.warp.warp.address[a] == CTS_ADDRESS_BORDER) &
          ((at < 1) | (at > plane.size[a]));
    };
    return along (0, patch.origin[0] + middle.x + i % 2) |
        along (1, patch.origin[1] + middle.y + i / 2);
  }

  __device__ __forceinline__ void find_coverage (CtsSample samples[2]) const
  {
    Sums<1> sums;
#pragma unroll 1
    for (int round = 0; round < patch.rounds; round++) {
      const float2 own = middle (round);
      auto row = [&] (int i) {
        return as_bits (
            __floats2half2_rn (!is_border (own, i), !is_border (own, i + 1)));
      };
      sums.add (table, patch, own, { { row (0), row (2) } });
    }
#pragma unroll
    for (int i = 0; i < 2; i++)
      samples[i].coverage =
          fabsf (sums.mean (0, i) - 1) < 1e-6f ? 1 : sums.mean (0, i);
  }

  /* Halves hold differences from the first sample if @is_centred, which keeps
   * flat and smooth pictures exact. That fails if a far lower alpha would
   * magnify their errors. */
  __device__ __forceinline__ bool sum (bool is_centred, CtsSample samples[2])
  {
    Sums<COUNT> sums;
    float centre[COUNT], pixels[4][4];
    float2 next = middle (min (sharer.index, patch.rounds - 1));
    fetch (next);
    decode (next, pixels);
#pragma unroll
    for (int k = 0; k < COUNT; k++)
      centre[k] = (is_centred ? __shfl_sync (~0u, pixels[0][k], 0) : bias (k)) *
          params.scales[FIRST + k];

#pragma unroll 1
    for (int round = sharer.index + sharer.count; sharer.index < patch.rounds;
         round += sharer.count) {
      const float2 own = next;
      uint32_t values[COUNT][2];
      if (COUNT == 4 &&
          __any_sync (~0u,
              4 * params.scales[3] *
                      fminf (fminf (pixels[0][3], pixels[1][3]),
                          fminf (pixels[2][3], pixels[3][3])) <
                  centre[COUNT - 1]) &&
          is_centred)
        return false;
      if (!FACES && patch.taps == Patch::BORDERED)
#pragma unroll
        for (int k = 0; k < 4 * COUNT; k++)
          if (is_border (own, k % 4))
            pixels[k % 4][k / 4] = bias (k / 4);
#pragma unroll
      for (int k = 0; k < 2 * COUNT; k++) {
        auto value = [&] (int x) {
          return pixels[k % 2 * 2 + x][k / 2] * params.scales[FIRST + k / 2] -
              centre[k / 2];
        };
        values[k / 2][k % 2] =
            as_bits (__floats2half2_rn (value (0), value (1)));
      }
      if (round < patch.rounds)
        fetch (next = middle (round));
      sums.add (table, patch, own, values);
      if (round >= patch.rounds)
        break;
      decode (next, pixels);
    }
    if (sharer.count > 1)
      sums.join (table, sharer.index, centre);
#pragma unroll
    for (int k = 0; k < 2 * COUNT; k++) {
      const float unit = cts_reciprocal (params.scales[FIRST + k / 2]);
      samples[k % 2].pixel[FIRST + k / 2] = sums.mean (k / 2, k % 2) * unit +
          (centre[k / 2] * unit - bias (k / 2));
    }
    return true;
  }

public:
  __device__ __forceinline__ Source (const Params &params, const Table &table,
      const Patch *patch, Sharer sharer)
      : params (params), table (table), patch (*patch), sharer (sharer)
  {
  }

  __device__ __forceinline__ void run (CtsSample samples[2])
  {
#pragma unroll 1
    for (bool is_centred = patch.taps != Patch::BORDERED;
         !sum (is_centred, samples);)
      is_centred = false;
    samples[0].coverage = samples[1].coverage = 1;
    if (!FACES && patch.taps == Patch::BORDERED && sharer.index == 0)
      find_coverage (samples);
  }
};

} // namespace
} // namespace splat

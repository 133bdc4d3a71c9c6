/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A warp of the first stage filters a chunk of columns down to 16 rows, as a
 * banded product on the tensor cores. Each sample is fetched for little more
 * than one band, however strong the reduction. */
#pragma once

#include "device/common/wide.cuh"
#include "device/scale/tile-sums.cuh"
#include "device/two-stage/chunk-sums.cuh"

namespace two_stage
{
namespace
{

/* A band that a warp is to make. */
struct Task {
  int place; /* of the warp, along x */
  int band; /* negative if there is none */
  int start, n_blocks;
};

/* A warp's part of one band. */
template <Taking TAKING, Precision PRECISION>
class Chunk
{
  using Sums = ChunkSums<TAKING, PRECISION>;
  using Weights = typename Sums::Weights;
  static constexpr int PARTS = Sums::PARTS;

  const DownParams &params;
  const Reader &reader;
  const int chunk, band;
  int n_blocks; /* that this warp takes */
  /* Of its next block, and the steps to the one after. Lane 4g + t fetches
   * texel t of rows g and g + 8. */
  int u, v, rise;
  const uint4 *fragments;
  bool wraps;
  Sums sums = { params, reader };

  /* Wherever `wrap` puts the lane's row @r. */
  __device__ __forceinline__ int row (int r) const
  {
    const int own = v + 8 * r;
    return own >= reader.axis.end ? own - reader.axis.period : own;
  }

  /* A warp's wait for one load is a wait for all. So it asks for as many blocks
   * as it has registers for, and the other warps' work hides that wait. @ask
   * fetches the next block's texels in each of the PLANES. */
  template <int AT_ONCE, int PLANES, typename Ask>
  __device__ __forceinline__ void add_blocks (Ask ask)
  {
    auto add = [&] (auto count) {
      constexpr int COUNT = decltype (count)::value;
      Texels texels[COUNT][PLANES];
      Weights weights[COUNT];
#pragma unroll
      for (int i = 0; i < COUNT; i++) {
        ask (texels[i]);
#pragma unroll
        for (int p = 0; p < PARTS; p++)
          weights[i][p] = fragments[p * WARP_SIZE];
        v += rise;
        fragments += rise * (PARTS * WARP_SIZE / FRAGMENT);
      }
#pragma unroll
      for (int i = 0; i < COUNT; i++)
        sums.add (texels[i], weights[i]);
    };

#pragma unroll 1
    for (; n_blocks >= AT_ONCE; n_blocks -= AT_ONCE)
      add (Count<AT_ONCE> ());
    if (AT_ONCE > 3 && n_blocks == 3)
      add (Count<3> ());
    else if (AT_ONCE > 2 && n_blocks == 2)
      add (Count<2> ());
    else if (AT_ONCE > 1 && n_blocks == 1)
      add (Count<1> ());
  }

  __device__ __forceinline__ void add_quads ()
  {
    constexpr bool PACKED = TAKING == Taking::PACKED;
    constexpr int PLANES = PACKED ? 1 : 4;
    add_blocks<PACKED ? 2 : 1, PLANES> ([&] (Texels *texels) {
#pragma unroll
      for (int k = 0; k < PLANES; k++)
        if (k == 0 || k < reader.count)
          params.quads.fetch<2, PACKED> (
              params.reader, reader.first + k, texels[k], [&] (int r) {
                return float2{ u + .5f, row (r) + .5f };
              });
        else
          texels[k][0] = texels[k][1] = {};
    });
  }

  __device__ __forceinline__ void add_wide_texels ()
  {
    constexpr bool TRIPLES = TAKING == Taking::TRIPLES;
    constexpr int PLANES = TAKING == Taking::WEIGHED ? 2 : 1;
    constexpr int AT_ONCE = PARTS == 1 ? 4 : 4 - PLANES;
    const WideTexels wide[2] = { { params.reader, reader.first },
      { params.reader, PLANES > 1 ? 3 : reader.first } };
    /* @fetch (k, r) gives the lane's row r in plane k. */
    auto with = [&] (auto fetch) {
      return [=] (Texels *texels) {
#pragma unroll
        for (int k = 0; k < 2 * PLANES; k++)
          texels[k / 2][k % 2] = fetch (k / 2, k % 2);
      };
    };
    auto plain = [&] (int k, int y) {
      return TRIPLES
          ? fetch_triples (wide->texture, params.reader.stride_bytes, u, y)
          : wide[k].fetch_plain (u, y);
    };

    if (!wraps && (TRIPLES || wide->are_plain ()))
      add_blocks<AT_ONCE, PLANES> (
          with ([&] (int k, int r) { return plain (k, v + 8 * r); }));
    else if (!TRIPLES && wide->stride && wide->normalized)
      add_blocks<2 / PLANES, PLANES> (with ([&] (int k, int r) {
        return wide[k].fetch_normalized (u, row (r));
      }));
    else if (TRIPLES || wide->stride)
      add_blocks<2, PLANES> (
          with ([&] (int k, int r) { return plain (k, row (r)); }));
    else
      add_blocks<1, PLANES> (with ([&] (int k, int r) {
        uint4 texel;
        wide[k].with_fetch ([&] (auto fetch) { texel = fetch (u, row (r)); });
        return texel;
      }));
  }

public:
  /* Neighbouring bands are walked in opposite directions, so that they read the
   * rows that they share at about one time. */
  __device__ __forceinline__ Chunk (
      const DownParams &params, const Reader &reader, const Task &task)
      : params (params), reader (reader),
        chunk (task.place >> reader.share.shift), band (task.band)
  {
    const int sharers = 1 << reader.share.shift,
              sharer = task.place & (sharers - 1);
    const int first = band & 1 ? task.n_blocks - 1 - sharer : sharer;
    /* The shuffles show the compiler that a warp stays together. */
    n_blocks = __shfl_sync (
        ~0u, (task.n_blocks - sharer + sharers - 1) >> reader.share.shift, 0);
    wraps = __shfl_sync (
        ~0u, task.start + task.n_blocks * FRAGMENT > reader.axis.end, 0);
    u = reader.first_texel + chunk * CHUNK_TEXELS + threadIdx.x % 4;
    v = task.start + first * FRAGMENT + threadIdx.x / 4;
    rise = FRAGMENT * (band & 1 ? -sharers : sharers);
    fragments = reader.axis.fragments +
        ((band * reader.axis.band_fragments + first * PARTS) * WARP_SIZE +
            (int) threadIdx.x);
    /* The loops would otherwise work them out again at every turn. */
    asm volatile("" : "+r"(u), "+r"(v), "+r"(rise));
  }

  __device__ __forceinline__ void filter ()
  {
    if constexpr (is_decoded (TAKING))
      add_quads ();
    else
      add_wide_texels ();

    /* Warps that share make only one band. */
    const int shift = reader.share.shift;
    if (shift && !add_warps<4 * PAIRS> (1 << shift, 0, sums.pairs[0]))
      return;
    /* What follows from this would otherwise be kept in registers all along. */
    int texel = chunk * CHUNK_TEXELS + threadIdx.x % 4;
    asm volatile("" : "+r"(texel));
    sums.write (band - reader.share.top_band, texel);
  }
};

} // namespace
} // namespace two_stage

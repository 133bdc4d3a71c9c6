/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The splatting kernel, from its sources' sums to the output. */
#pragma once

#include "device/tensor/write-item.cuh"
#include "device/warp/splat/source.cuh"

namespace splat
{
namespace
{

/* Sums a source from its @patch, and from that on any other face, which has
 * these @shares. */
template <int SOURCE, int COUNT, bool FACES>
__device__ __forceinline__ void
add_source (const Params &params, const Table &table, const Patch *patch,
    Sharer sharer, bool has_other_face, const float shares[2],
    CtsSample samples[2])
{
#pragma unroll 1
  for (int other = 0; other <= (FACES && has_other_face); other++) {
    CtsSample own[2] = {};
    Source<SOURCE, COUNT, FACES> (
        params, table, patch + other * params.warp.tiling.n_sources, sharer)
        .run (own);
#pragma unroll
    for (int i = 0; i < 2; i++)
      if (other)
        cts_sample_blend (&samples[i], &own[i], shares[i]);
      else
        samples[i] = own[i];
  }
}

/* A pass of KIND, whose main source has COUNT components. Of the warps that
 * share the tile, the first writes it. */
template <CtsPassKind KIND, int COUNT, bool FACES>
__device__ __forceinline__ void
make_tile (const Params &params, const Table &table, int p,
    const Patch *patches, Sharer sharer)
{
  const CtsIo &io = params.warp.io;
  const Patch::Kind kind = patches->kind;
  const int x = patches->column * TILE_SIZE + threadIdx.x % 4 * 2,
            y = patches->row * TILE_SIZE + threadIdx.x / 4;
  CtsSample main[2] = {}, chroma[2] = {};
  float pixels[1][2][4], edges[2];

  if (kind != Patch::BORDER) {
    const bool has_chroma = KIND == CTS_PASS_CHROMA ||
        (KIND == CTS_PASS_FULL && COUNT == 1 &&
            params.warp.tiling.n_sources > 1);
    const bool has_other_face = FACES && patches->has_other_face;
    float shares[2] = {};
#pragma unroll 1
    for (int i = 0; i < 2 && has_other_face && sharer.index == 0; i++) {
      const CtsPosition pos =
          locate_generally (params.warp, p, false, x + i, y);
      shares[0] = shares[1];
      shares[1] =
          pos.face == patches->face ? pos.other_lens : 1 - pos.other_lens;
    }
    if constexpr (COUNT > 0)
      add_source<CTS_SOURCE_MAIN, COUNT, FACES> (
          params, table, patches, sharer, has_other_face, shares, main);
    if (has_chroma)
      add_source<CTS_SOURCE_CHROMA, 2, FACES> (params, table, patches + COUNT,
          sharer, has_other_face, shares, chroma);
#pragma unroll
    for (int i = 0; i < 2; i++) {
      chroma[i] = has_chroma ? chroma[i] : main[i];
      main[i] = COUNT ? main[i] : chroma[i];
    }
  }
  if (sharer.index > 0)
    return;

  CtsColor color = io.color;
  color.has_alpha = COUNT == 4;
#pragma unroll
  for (int i = 0; i < 2; i++) {
    edges[i] = kind == Patch::EDGE ? find_coverage (params.warp, p, x + i, y)
                                   : kind == Patch::WHOLE;
    cts_sample_finish (
        &color, KIND, edges[i], &main[i], &chroma[i], pixels[0][i]);
    edges[i] *= main[i].coverage;
  }
  if (KIND != CTS_PASS_CHROMA)
    write_coverage<2> (io, p, x, y, edges);
  write_pixels_or_item<KIND> (io, p, x, y, pixels);
}

/* Each block fills a table, and stays until the frame is made. With no COUNT,
 * pass 0 is luma and pass 1 chroma. Only with FACES may the map have several.
 */
template <int COUNT, int WARPS, bool FACES>
__global__ void
__launch_bounds__ (WARPS *WARP_SIZE, 1)
    splat_kernel (const __grid_constant__ Params params)
{
  extern __shared__ Entry entries[];
  const Table table = { entries, params.cells, params.phases };
  const Tiling &tiling = params.warp.tiling;
  /* The queue's kernel has waited for the fit. A lane keeps the turn at which
   * each rank ends. Each of a long tile's parts takes a turn. */
  int end = threadIdx.x < N_RANKS
      ? __ldcg (&tiling.counts[threadIdx.x]) * (threadIdx.x ? 1 : SHARERS)
      : 0;
  /* The shuffle shows the compiler that a warp stays together. */
  const int warp = __shfl_sync (~0u, threadIdx.y, 0);

  fill_table (params.warp, table);
  __syncthreads ();
  params.warp.queue.start_beside ();

#pragma unroll
  for (int d = 1; d < N_RANKS; d *= 2) {
    const int before = __shfl_up_sync (~0u, end, d);
    end += threadIdx.x >= d ? before : 0;
  }
  /* Those parts are not claimed, so that the warps that share a tile keep in
   * step. */
  const int n_parts = __shfl_sync (~0u, end, 0),
            n_turns = __shfl_sync (~0u, end, N_RANKS - 1),
            warps = WARPS * gridDim.x;
  const int rounds = max (cts_div_up (n_parts, warps) +
          (n_parts ? 2 : 3) * (n_turns - n_parts) / (4 * warps),
      1);
  const int own =
      (warp / SHARERS * gridDim.x + blockIdx.x) * SHARERS + warp % SHARERS;
  params.warp.queue.counters->tiles.share (
      n_turns, rounds, own, [&](int turn) __attribute__ ((always_inline)) {
        const int rank = __ffs (__ballot_sync (~0u, turn < end)) - 1;
        const int start = __shfl_sync (~0u, end, max (rank - 1, 0));
        const Sharer sharer = { rank ? 0 : turn % SHARERS, rank ? 1 : SHARERS };
        const Patch *patches = tiling.tile (
            tiling.list (rank)[rank ? turn - start : turn / SHARERS]);
        if constexpr (COUNT > 0)
          make_tile<CTS_PASS_FULL, COUNT, FACES> (
              params, table, patches->pass, patches, sharer);
        else if (patches->pass == 0)
          make_tile<CTS_PASS_LUMA, 1, FACES> (
              params, table, 0, patches, sharer);
        else
          make_tile<CTS_PASS_CHROMA, 0, FACES> (
              params, table, 1, patches, sharer);
        __syncwarp ();
      });
  params.warp.queue.end_beside ();
}

template <int COUNT, int WARPS, bool FACES>
constexpr Instance
instance ()
{
  return { splat_kernel<COUNT, WARPS, FACES>, WARPS };
}

/* The more components, the more registers, and so the fewer warps. */
template <bool FACES>
Instance
find_instance (int count)
{
  constexpr int FOR_PLANES = FACES ? 16 : 24, FOR_PIXELS = FACES ? 16 : 20;

  if (count == 0)
    return instance<0, FOR_PLANES, FACES> ();
  if (count == 1)
    return instance<1, FOR_PIXELS, FACES> ();
  if (count == 3)
    return instance<3, FOR_PIXELS, FACES> ();
  return instance<4, 16, FACES> ();
}

} // namespace
} // namespace splat

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decides which tiles of a warp are splatted, fits their patches, and ranks
 * them by their cost. That is done once for each plan. */
#include "device/warp/splat/fitter.cuh"

namespace
{

constexpr int THREADS = 64;

/* In rounds of one component whose taps are in place. */
__device__ __forceinline__ float
cost_of (const Patch &patch, int count)
{
  return patch.rounds * .5f * (1 + count) *
      (patch.taps == Patch::INSIDE ? 1 : 2);
}

/* Returns its rank, or N_RANKS if it is left to the queue. */
__device__ __forceinline__ int
fit_tile (const GuardedParams &params, Patch *patches, int p, uint16_t column,
    uint16_t row)
{
  constexpr float EDGE_COST = 3;
  static_assert (
      Deferred::WIDTH == TILE_SIZE && 2 * Deferred::HEIGHT == TILE_SIZE);
  const int *counts = params.passes[p].counts;
  const int n_sources = params.tiling.n_sources;
  Verdict probes = {};
  int other_face = NO_FACE, rounds = 0;
  float cost = 0;

#pragma unroll 1
  for (int i = 0; i < n_sources << (other_face != NO_FACE); i++) {
    const bool is_first_source = i % n_sources == 0;
    Patch patch = {};
    patch.column = column;
    patch.row = row;
    patch.pass = p;
    const int s = !is_first_source || !counts[CTS_SOURCE_MAIN];
    Fitter fitter (params, p, s, i < n_sources ? NO_FACE : other_face, patch);
    probes = i ? probes : fitter.judge_probes (p);
    if (fitter.is_hidden (counts))
      patch.kind = Patch::BORDER;
    else if (!probes.beats_splatting)
      patch.kind = fitter.run ();
    other_face = i ? other_face : fitter.other_face;
    patch.has_other_face = other_face != NO_FACE;
    patches[i] = patch;
    if (patch.kind == Patch::UNFIT) {
      /* The first source has the most. */
      const float taps = fitter.count_most_taps () * (is_first_source ? 1 : 4);
      const int end = min (params.io.writers[p].height, (row + 1) * TILE_SIZE);
      for (int y = row * TILE_SIZE; y < end; y += Deferred::HEIGHT)
        params.queue.add (
            params.warp, p, column * TILE_SIZE, y, taps, probes.serves);
      return N_RANKS;
    }
    rounds += patch.rounds << (patch.taps == Patch::GUARDED);
    cost += cost_of (patch, counts[s]);
    if (patch.kind != patches[0].kind)
      patches[0].kind = Patch::EDGE;
  }
  if (patches[0].kind == Patch::BORDER)
    return N_RANKS - 1;
  if (rounds > params.tiling.long_rounds)
    return 0;
  cost += patches[0].kind == Patch::EDGE ? EDGE_COST : 0;
  /* The others are half an octave apart. */
  return (int) cts_clampf (N_RANKS - 2 * __log2f (cost), 1, N_RANKS - 2);
}

/* For a whole warp, whose tiles stay together. */
__device__ __forceinline__ void
list_tile (const WarpParams &params, int index, int rank)
{
  const int lane = threadIdx.x % WARP_SIZE;
  const uint32_t peers = __match_any_sync (~0u, rank);
  const int leader = __ffs (peers) - 1;
  if (rank == N_RANKS)
    return;
  const int first = __shfl_sync (peers,
      lane == leader
          ? atomicAdd (&params.queue.counters->placed[rank], __popc (peers))
          : 0,
      leader);
  params.tiling.list (rank)[first + __popc (peers & ((1u << lane) - 1))] =
      index;
}

__global__ void
fit_kernel (const __grid_constant__ GuardedParams params)
{
  const LaunchGrid &tiles = params.tiling.grid;
  const int index = blockIdx.x * THREADS + threadIdx.x,
            n_first = tiles.columns[0] * tiles.rows[0], p = index >= n_first,
            own = index - p * n_first;

  admit_next_kernel ();
  list_tile (params, index,
      index < tiles.count ()
          ? fit_tile (params, params.tiling.tile (index), p,
                own % tiles.columns[p], own / tiles.columns[p])
          : N_RANKS);
  params.queue.close (params.tiling.counts);
}

} // namespace

cudaError_t
launch_patch_fitting (const CtsLaunch *launch)
{
  const GuardedParams params = GuardedParams::of (launch);
  return launch_kernel (fit_kernel,
      cts_div_up (params.tiling.grid.count (), THREADS), THREADS, launch,
      params);
}

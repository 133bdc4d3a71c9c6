/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What all warp kernels are given. */
#pragma once

#include "device/warp/patch.cuh"
#include "device/warp/queue.cuh"

constexpr int BLOCK_COLUMNS = 32, BLOCK_LINES = 4; /* threads in a block */

struct WarpPass {
  CtsGrid grid;
  int counts[CTS_N_SOURCES];
};

struct WarpParams {
  CtsIo io;
  LaunchGrid launch_grid;
  int rows; /* for each thread */
  bool is_smooth; /* the map suits locate_smoothly(), and the columns INSIDE */
  CtsWarp warp;
  WarpPass passes[CTS_MAX_PASSES];
  CtsSourceGrid planes[CTS_N_SOURCES];
  cudaTextureObject_t mipmaps[CTS_N_SOURCES];
  Tiling tiling;
  Queue queue;

  static WarpParams of (const CtsLaunch *launch, int rows = 1)
  {
    const CtsStep *step = launch->step;
    const CtsTables &tables = launch->prepared->tables;
    WarpParams params = { *launch->io };
    params.rows = rows;
    params.warp = step->warp;
    params.warp.camera.table = launch->map;
    params.tiling = Tiling::of (step, tables);
    params.queue = { (Deferred *) tables.queue, tables.queue_length,
      (Queue::Counters *) tables.arrivals };
    for (int p = 0; p < step->n_passes; p++) {
      const CtsPass &pass = step->passes[p];
      params.launch_grid.add (p, cts_div_up (pass.width, BLOCK_COLUMNS),
          cts_div_up (pass.height, BLOCK_LINES * rows));
      params.passes[p].grid = pass.grid;
      for (int s = 0; s < CTS_N_SOURCES; s++) {
        params.passes[p].counts[s] = pass.sources[s].count;
        params.planes[s] = pass.sources[s].plane;
        params.mipmaps[s] = launch->mipmaps[s].texture;
      }
    }
    return params;
  }
};

/* Out of line: the cameras are long, and would be copied into every kernel. */
static __device__ __noinline__ CtsPosition
locate_generally (
    const WarpParams &params, int p, bool other_lens, int x, int y)
{
  return cts_warp_locate_on (
      &params.warp, &params.passes[p].grid, false, other_lens, x, y);
}

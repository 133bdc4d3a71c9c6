/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filtering kernel's tiles, and a warp's map over each. A tile has 4x4
 * cells, each of the queue's size. */
#pragma once

#include "device/warp/weighing.cuh"

namespace warp_filter
{

constexpr int CELLS = 4; /* along each axis */
constexpr int TILE_WIDTH = CELLS * Deferred::WIDTH,
              TILE_HEIGHT = CELLS * Deferred::HEIGHT;
constexpr int TILES_TOGETHER =
    8; /* that are fitted at once, and stay in a row */
static_assert (TILE_WIDTH == WARP_SIZE);

/* Where sample @x, @y of a tile lies. Its edges are at -1 and 1. */
static __device__ __forceinline__ float2
place_in_tile (float x, float y)
{
  return { (x + .5f) * (2.f / TILE_WIDTH) - 1,
    (y + .5f) * (2.f / TILE_HEIGHT) - 1 };
}

static __device__ __forceinline__ float
slope_of_cubic (const float terms[4], float x)
{
  return (3 * x * terms[3] + 2 * terms[2]) * x + terms[1];
}

/* A cubic along each axis. */
struct Bicubic {
  float4 terms[4]; /* by the power of y, and then of x */

  /* The factors of each power of y, at @x. */
  __device__ __forceinline__ void find_column (float x, float column[4]) const
  {
#pragma unroll
    for (int j = 0; j < 4; j++) {
      const float4 row = terms[j];
      column[j] = cts_polynomial (&row.x, 4, x);
    }
  }

  /* Their slopes along x. */
  __device__ __forceinline__ void find_slopes (float x, float slopes[4]) const
  {
#pragma unroll
    for (int j = 0; j < 4; j++) {
      const float4 row = terms[j];
      slopes[j] = slope_of_cubic (&row.x, x);
    }
  }

  __device__ __forceinline__ float at (float2 place) const
  {
    float column[4];
    find_column (place.x, column);
    return cts_polynomial (column, 4, place.y);
  }
};

struct alignas (16) TileHead {
  uint16_t column, row;
  /* A bit for each cell, by rows. One that is neither is in the queue. */
  uint16_t filtered, border;
  uint16_t edges; /* those of the first that may be partly border */
  uint8_t pass;
  /* A bit for each row of cells, and then source: no kernel is stretched. */
  uint8_t natural;
  bool is_steady : 1; /* one stretch serves all the rows of a cell */
  bool is_long : 1;
  bool has_two_lenses;
  bool flips[2]; /* by axis: the map leads to the picture's mirror image */
};

struct Tile : TileHead {
  /* By axis; then those of another lens, and its ramp. Only the first two are
   * stored, unless there are two lenses. */
  Bicubic maps[5];
};

/* In upright taps: the cost from which a tile is made early, and that past
 * which one thread would hold up the frame. */
constexpr float HEAVY_COST = 100, MOST_COST = 768, LEANING_COST = 3;

static __host__ __device__ __forceinline__ float
cost_of (const CtsWarp &warp, const CtsStretch &stretch)
{
  if (warp.filter == CTS_FILTER_AREA)
    return 2 * LEANING_COST * (cts_stretch_reach (&stretch, 0) + 1) *
        (cts_stretch_reach (&stretch, 1) + 1);
  const Weighing weighing = weighing_of (warp, stretch);
  return cts_stretch_count_taps (&stretch, warp.radius) *
      (weighing == LEANING ? LEANING_COST : (weighing == TILTED ? 1.5f : 1));
}

struct Params : WarpParams {
  guint8 *tiles;
  int tile_bytes;
  LaunchGrid grid;
  int lines_shift; /* a warp makes 1 << this rows of cells */
  /* The cost from which a tile is long, or 0. If there is one, each tile has a
   * block for each row of cells, and each warp there makes one row of samples;
   * but the first block makes all of a tile that is not long. */
  float long_cost;

  static Params of (const CtsStep *step, const CtsTables &tables,
      const WarpParams &common = {})
  {
    const bool is_dual = step->warp.camera.sensor == CTS_SENSOR_DUAL_FISHEYE;
    Params params = { common, tables.patches,
      (int) (sizeof (Tile) - (is_dual ? 0 : 3 * sizeof (Bicubic))) };
    for (int p = 0; p < step->n_passes; p++)
      params.grid.add (p, cts_div_up (step->passes[p].width, TILE_WIDTH),
          cts_div_up (step->passes[p].height, TILE_HEIGHT));
    return params;
  }

  /* Some of the last may be empty. */
  int count_tiles () const
  {
    return cts_div_up (grid.count (), TILES_TOGETHER) * TILES_TOGETHER;
  }

  __device__ __forceinline__ Tile *tile (int index) const
  {
    return (Tile *) (tiles + (size_t) index * tile_bytes);
  }
};

/* Fills in the tiles and the queue. */
cudaError_t launch_tile_fitting (const CtsLaunch *launch, const Params &params);

} // namespace warp_filter

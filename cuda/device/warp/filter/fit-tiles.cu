/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fits the map over each tile, and leaves the cells that the filtering kernel
 * cannot make to the queue. That is done once for each plan. */
#include "device/warp/filter/tile.cuh"
#include "device/warp/pyramid/probing.cuh"

namespace warp_filter
{
namespace
{

constexpr int SIDE = CELLS + 1, NODES = SIDE * SIDE;
/* In output pixels: no part of a cell is further from all its corners. */
constexpr float CELL_RADIUS = 10;

/* From the values at five even steps to the terms of the nearest cubic, and to
 * how far that is off. */
__device__ const float FITTING[SIDE][SIDE] = {
  { -1 / 12.f, 1 / 3.f, .5f, 1 / 3.f, -1 / 12.f },
  { 1 / 6.f, -4 / 3.f, 0, 4 / 3.f, -1 / 6.f },
  { .5f, 0, -1, 0, .5f },
  { -2 / 3.f, 4 / 3.f, 0, -4 / 3.f, 2 / 3.f },
  { 1 / 12.f, -1 / 3.f, .5f, -1 / 3.f, 1 / 12.f },
};

/* The cells at all of whose corners a condition holds, for a whole warp. */
__device__ __forceinline__ uint32_t
cells_where (bool holds)
{
  uint32_t nodes = __ballot_sync (~0u, holds);
  nodes &= nodes >> 1;
  nodes &= nodes >> SIDE;
  return (nodes & 0xf) | (nodes >> 1 & 0xf0) | (nodes >> 2 & 0xf00) |
      (nodes >> 3 & 0xf000);
}

/* The cells whose corners have some bit of @sides in common. */
__device__ __forceinline__ uint32_t
cells_beyond (uint32_t sides)
{
  return cells_where (sides & 1) | cells_where (sides & 2) |
      cells_where (sides & 4) | cells_where (sides & 8);
}

/* A warp fits one tile. Each lane looks at a node: a corner of its cells. */
class Fitter
{
  const Params &params;
  const CtsWarp &warp = params.warp;
  Tile &tile;
  const int p, left, top;
  const WarpPass &pass = params.passes[p];
  const int node = min ((int) threadIdx.x, NODES - 1), i = node % SIDE,
            j = node / SIDE;
  const bool is_plain = cts_warp_is_plain (&warp);
  CtsPosition pos;
  float shifts[2] = {}; /* whole periods, which bring the tile to the picture */
  bool flips[2] = {};
  /* At this node. */
  bool is_fit = true, is_steady = true, is_inside = true;
  bool is_probed = params.n_levels;
  bool is_natural[CTS_N_SOURCES] = { true, true };
  float cost = 0, taps = 0;
  uint32_t hidden_sides = 0xf; /* of the picture, beyond which no tap is seen */

  static __device__ __forceinline__ float at_centre (float value)
  {
    return __shfl_sync (~0u, value, NODES / 2);
  }

  __device__ __forceinline__ float2 place (float x, float y) const
  {
    return { cts_grid_position (&pass.grid, 0, left) + pass.grid.step[0] * x,
      cts_grid_position (&pass.grid, 1, top) + pass.grid.step[1] * y };
  }

  __device__ __forceinline__ float2 own_place () const
  {
    return place (i * Deferred::WIDTH - .5f, j * Deferred::HEIGHT - .5f);
  }

  /* @value is this node's, less @base. */
  __device__ __forceinline__ void fit (
      Bicubic *map, float base, float value, float tolerance)
  {
#pragma unroll
    for (int a = 0; a < 2; a++) {
      const float before = value;
      value = 0;
#pragma unroll
      for (int k = 0; k < SIDE; k++)
        value += FITTING[a ? j : i][k] *
            __shfl_sync (~0u, before, a ? k * SIDE + i : j * SIDE + k);
    }
    if (i < 4 && j < 4)
      (&map->terms[j].x)[i] = node ? value : value + base;
    else
      is_fit &= fabsf (value) <= tolerance;
  }

  /* In the picture's pixels. A lens's own arithmetic is off by nearly as much.
   */
  __device__ __forceinline__ float find_tolerance (bool is_stretched) const
  {
    const float size = warp.half_size[0] + warp.half_size[1];
    return fmaxf (
        is_stretched ? .01f : 0, size * (is_plain ? 0x1p-23f : 0x1p-22f));
  }

  __device__ __forceinline__ void bring_to_picture ()
  {
    const float here[2] = {}, turn = 2 * warp.half_size[0];
    if (warp.sphere)
      pos.at[0] -= turn * rintf ((pos.at[0] - at_centre (pos.at[0])) / turn);
#pragma unroll
    for (int a = 0; a < 2; a++) {
      if (!cts_address_repeats (warp.address[a]))
        continue;
      CtsPosition moved = pos;
      cts_position_address (&moved, &warp, a, warp.half_size[a], false, here);
      shifts[a] = at_centre (moved.at[a] - pos.at[a]);
      flips[a] = !warp.sphere && at_centre (moved.at[a]) < -warp.half_size[a] &&
          warp.address[a] == CTS_ADDRESS_MIRROR;
      is_inside &= fabsf (pos.at[a] + shifts[a] +
                       flips[a] * 2 * warp.half_size[a]) < warp.half_size[a];
    }
  }

  /* Returns whether the source's kernel is clearly stretched. */
  __device__ __forceinline__ bool look_at_source (int s)
  {
    const CtsSourceGrid &plane = params.planes[s];
    CtsPosition moved = pos;
    CtsStretch stretch = { 1, 1, 0 };
    float reach[2];

    moved.at[0] += shifts[0];
    moved.at[1] += shifts[1];
    CtsFootprint footprint = cts_footprint_of (&moved, &pass.grid, &plane);
    if (stretches_kernels (warp))
      cts_footprint_stretch (&footprint, &stretch);
#pragma unroll
    for (int a = 0; a < 2; a++) {
      if (flips[a])
        cts_footprint_flip (&footprint, &plane, a);
      reach[a] = reach_near (warp, stretch, a);
      const float at = footprint.at[a], size = plane.size[a];
      is_inside &= params.textures_clamp[a] |
          ((at >= reach[a]) & (at + reach[a] <= size));
    }
    hidden_sides &= pos.exists
        ? cts_footprint_find_hiding_sides (&footprint, &warp, &plane, reach)
        : 0;
    is_inside &=
        !cts_face_is_crossed (&warp, &plane, footprint.at, reach[0], reach[1]);
    is_natural[0] &= s != 0 || weighing_of (warp, stretch) == NATURAL;
    /* Planes of 4:4:4 are read as luma and chroma. */
    is_natural[1] &=
        (s != 1 && pass.counts[1]) || weighing_of (warp, stretch) == NATURAL;
    cost = fmaxf (cost, cost_of (warp, stretch));
    taps = fmaxf (
        taps, pos.exists ? cts_stretch_count_taps (&stretch, warp.radius) : 0);
    return stretch.xx + stretch.yy > 2.1f;
  }

  /* Slopes that do not lead from node to node show a map that repeats between
   * them. */
  __device__ __forceinline__ void check_slopes ()
  {
    float change = 0, size = 0;
#pragma unroll
    for (int k = 0; k < 4; k++) {
      const int a = k / 2, b = k % 2;
      const int next = (b ? j : i) < CELLS ? node + (b ? SIDE : 1) : node;
      const float own = pos.jacobian[a][b] * pass.grid.step[b];
      const float rise = __shfl_sync (~0u, pos.at[a], next) - pos.at[a],
                  expected = .5f * (own + __shfl_sync (~0u, own, next)) *
          (b ? Deferred::HEIGHT : Deferred::WIDTH);
      is_fit &= is_plain || next == node ||
          fabsf (rise - expected) <= .1f * fabsf (rise) + .1f;
      change +=
          fabsf (__shfl_sync (~0u, own, j < CELLS ? node + SIDE : node) - own);
      size += fabsf (own);
    }
    is_steady &= change <= .024f * fmaxf (.25f * size, 1);
  }

  /* Where two lenses overlap, all nodes go to the one that the centre does. */
  __device__ __forceinline__ void project_on (bool lens)
  {
    pos = project_generally (warp, lens, own_place ());
    const bool differs = pos.face != __shfl_sync (~0u, pos.face, NODES / 2);
    if (differs && pos.lens_ramp > -CTS_FAR)
      pos = project_generally (warp, !lens, own_place ());
  }

  __device__ __forceinline__ void fit_lens (bool lens)
  {
    bool is_stretched = true;
    project_on (lens);
    bring_to_picture ();
    check_slopes ();
#pragma unroll 1
    for (int s = 0; s < CTS_N_SOURCES; s++)
      if (pass.counts[s])
        is_stretched &= look_at_source (s);
    is_probed =
        is_probed && (!pos.exists || Verdict::at (params, p, pos).serves);
    const float tolerance = find_tolerance (__all_sync (~0u, is_stretched));
    is_fit &=
        pos.face == __shfl_sync (~0u, pos.face, 0) && (pos.exists || !is_plain);

    /* A homography's steps from the centre follow with little rounding. */
    const float x = (i - CELLS / 2) * Deferred::WIDTH * pass.grid.step[0],
                y = (j - CELLS / 2) * Deferred::HEIGHT * pass.grid.step[1];
    const float scale = 1 - pos.bend[0] * x - pos.bend[1] * y;
#pragma unroll
    for (int a = 0; a < 2; a++) {
      const float centre = at_centre (pos.at[a]);
      const float step = (at_centre (pos.jacobian[a][0]) * x +
                             at_centre (pos.jacobian[a][1]) * y) *
          scale;
      fit (&tile.maps[2 * lens + a], centre + shifts[a],
          is_plain ? step : pos.at[a] - centre, tolerance);
    }
  }

  /* A map file may differ at any sample. */
  __device__ __forceinline__ void check_samples ()
  {
    const CtsWriter &writer = params.io.writers[p];
    const int rows = min (writer.height - top, TILE_HEIGHT);
    __syncwarp ();
#pragma unroll 1
    for (int y = 0; y < rows && __all_sync (~0u, is_fit); y++) {
      const CtsPosition own =
          project_generally (warp, false, place (threadIdx.x, y));
#pragma unroll
      for (int a = 0; a < 2; a++)
        is_fit &= own.exists &&
            fabsf (tile.maps[a].at (place_in_tile (threadIdx.x, y)) -
                shifts[a] - own.at[a]) <= 2 * find_tolerance (false);
    }
  }

  /* The cells that lie in the frame. */
  __device__ __forceinline__ uint32_t find_wanted () const
  {
    const CtsWriter &writer = params.io.writers[p];
    return __ballot_sync (~0u,
        threadIdx.x < CELLS * CELLS &&
            left + (int) threadIdx.x % CELLS * Deferred::WIDTH < writer.width &&
            top + (int) threadIdx.x / CELLS * Deferred::HEIGHT < writer.height);
  }

  /* Both are for @own, this node's position on the first lens. */
  __device__ __forceinline__ uint32_t find_border (
      const CtsPosition &own, bool has_map) const
  {
    const float2 at = own_place ();
    const bool hides[2] = { warp.address[0] == CTS_ADDRESS_AUTO,
      warp.address[1] == CTS_ADDRESS_AUTO };
    const uint32_t sides = has_map || is_plain
        ? find_sides_passed (own, hides, warp.half_size) | hidden_sides
        : 0;
    return cells_beyond (find_mask_sides_passed (warp, at)) |
        cells_beyond (sides) |
        cells_where (!cts_position_project (&warp.first, at.x, at.y).exists) |
        cells_where (own.to_rim < -CELL_RADIUS);
  }

  __device__ __forceinline__ uint32_t find_whole (const CtsPosition &own) const
  {
    bool is_whole = own.coverage == 1 && own.to_rim > CELL_RADIUS;
#pragma unroll
    for (int a = 0; a < 2; a++)
      is_whole &= warp.address[a] != CTS_ADDRESS_AUTO ||
          cts_position_is_within (&own, a, warp.half_size[a]);
    return cells_where (is_whole);
  }

  __device__ __forceinline__ void defer (uint32_t cells) const
  {
    const int cell = threadIdx.x % (CELLS * CELLS),
              corner = cell / CELLS * SIDE + cell % CELLS;
    float most = 0;
#pragma unroll
    for (int k = 0; k < 4; k++)
      most =
          fmaxf (most, __shfl_sync (~0u, taps, corner + k / 2 * SIDE + k % 2));
    const uint32_t probed = cells_where (is_probed);
    if (cells >> threadIdx.x & 1)
      params.queue.add (warp, p, left + cell % CELLS * Deferred::WIDTH,
          top + cell / CELLS * Deferred::HEIGHT, most,
          most > 0 && probed >> cell & 1);
  }

public:
  __device__ __forceinline__ Fitter (
      const Params &params, Tile &tile, int p, int column, int row)
      : params (params), tile (tile), p (p), left (column * TILE_WIDTH),
        top (row * TILE_HEIGHT)
  {
  }

  /* Returns whether the tile is heavy. */
  __device__ __forceinline__ bool run ()
  {
    TileHead head = { (uint16_t) (left / TILE_WIDTH),
      (uint16_t) (top / TILE_HEIGHT) };
    CtsPosition first;
#pragma unroll 1
    for (int lens = 0; lens <= head.has_two_lenses; lens++) {
      fit_lens (lens);
      first = lens ? first : pos;
      head.has_two_lenses = __any_sync (~0u, first.other_lens > 0);
    }
    if (head.has_two_lenses)
      fit (&tile.maps[4], 0, first.lens_ramp, 0x1p-10f);
    if (warp.camera.sensor == CTS_SENSOR_TABLE)
      check_samples ();

    const bool has_map = __all_sync (~0u, is_fit) || !params.queue.length;
    const uint32_t wanted = find_wanted ();
    const uint32_t easy = cells_where (
        !params.queue.length || (has_map && is_inside && cost <= MOST_COST));
    head.border = wanted & find_border (first, has_map);
    head.filtered = wanted & easy & ~head.border;
    head.edges = head.filtered & ~find_whole (first);
    head.pass = p;
#pragma unroll
    for (int s = 0; s < CTS_N_SOURCES; s++) {
      const uint32_t stretched = head.filtered & ~cells_where (is_natural[s]);
#pragma unroll
      for (int row = 0; row < CELLS; row++)
        head.natural |= !(stretched >> CELLS * row & 0xf) << (row + CELLS * s);
      head.flips[s] = flips[s];
    }
    head.is_steady = __all_sync (~0u, is_steady);
    head.is_long = head.filtered & ~cells_where (cost < params.long_cost);
    if (threadIdx.x == 0)
      (TileHead &) tile = head;
    defer (wanted & ~head.border & ~head.filtered);
    return head.filtered & ~cells_where (cost < HEAVY_COST);
  }
};

/* Heavy tiles are stored from the start, and the others from the end. The
 * kernel before reads other tiles, so this waits for it only at the end. */
__global__ void
__launch_bounds__ (TILES_TOGETHER *WARP_SIZE, 3)
    fit_kernel (const __grid_constant__ Params params)
{
  __shared__ Tile tiles[TILES_TOGETHER];
  __shared__ int first_slot;
  const LaunchGrid &grid = params.grid;
  /* The shuffle shows the compiler that a warp stays together. */
  const int own = __shfl_sync (~0u, threadIdx.y, 0);
  const int n_first = grid.columns[0] * grid.rows[0],
            index = blockIdx.x * TILES_TOGETHER + own, p = index >= n_first;
  const int in_pass = index - p * n_first;
  bool is_heavy = false;

  admit_next_kernel ();
  if (in_pass < grid.columns[p] * grid.rows[p])
    is_heavy = Fitter (params, tiles[own], p, in_pass % grid.columns[p],
        in_pass / grid.columns[p])
                   .run ();
  else if (threadIdx.x == 0)
    (TileHead &) tiles[own] = {};
  is_heavy = __syncthreads_or (is_heavy);
  if (threadIdx.x + own == 0) {
    const int before = atomicAdd (&params.queue.counters->placed[is_heavy], 1);
    first_slot = TILES_TOGETHER * (is_heavy ? before : gridDim.x - 1 - before);
  }
  __syncthreads ();
  if (threadIdx.x * sizeof (uint4) < params.tile_bytes)
    ((uint4 *) params.tile (first_slot + own))[threadIdx.x] =
        ((const uint4 *) &tiles[own])[threadIdx.x];
  params.queue.close ();
}

} // namespace

cudaError_t
launch_tile_fitting (const CtsLaunch *launch, const Params &params)
{
  return launch_kernel (fit_kernel, params.count_tiles () / TILES_TOGETHER,
      dim3 (WARP_SIZE, TILES_TOGETHER), launch, params);
}

} // namespace warp_filter

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What all warp kernels are given. */
#pragma once

#include "device/warp/splat/patch.cuh"
#include "device/warp/deferred/queue.cuh"
#include "plan/filter/faces.h"
#include "plan/filter/footprint.h"

constexpr int BLOCK_COLUMNS = 32, BLOCK_LINES = 4; /* threads in a block */

struct WarpPass {
  CtsGrid grid;
  int counts[CTS_N_SOURCES];
};

static inline bool
textures_clamp_along (const CtsStep *step, int a)
{
  const CtsAddress address = step->warp.address[a];
  return (address == CTS_ADDRESS_AUTO || address == CTS_ADDRESS_CLAMP) &&
      !cts_warp_has_seams (&step->warp) &&
      step->in.format->components[0].word_bytes != 3 &&
      step->passes[0].sources[CTS_SOURCE_MAIN].plane.size[a] ==
      (a ? step->in.height : step->in.width);
}

/* Whether the input is Words::FIELDS. */
static inline bool
reads_fields (const CtsStep *step, const CtsPrepared *prepared)
{
  const CtsComponent first = step->in.format->components[0];
  return (prepared->gathers || first.word_bytes == 3) &&
      prepared->texel_mode == CTS_TEXELS_WORDS;
}

struct WarpParams {
  CtsIo io;
  LaunchGrid launch_grid;
  int rows; /* for each thread */
  bool is_smooth; /* the map suits locate_smoothly(), and the columns INSIDE */
  CtsWarp warp;
  WarpPass passes[CTS_MAX_PASSES];
  CtsSourceGrid planes[CTS_N_SOURCES];
  /* By axis: taps clamp, and to the planes' own edges, as textures do. */
  bool textures_clamp[2];
  cudaTextureObject_t mipmaps[CTS_N_SOURCES];
  int n_levels; /* of the pyramid */
  Tiling tiling;
  Queue queue;

  static WarpParams of (const CtsLaunch *launch, int rows = 1)
  {
    const CtsStep *step = launch->step;
    const CtsTables &tables = launch->prepared->tables;
    WarpParams params = { *launch->io };
    params.rows = rows;
    params.n_levels = tables.n_levels;
    params.warp = step->warp;
    params.warp.camera.table = launch->map;
    for (int a = 0; a < 2; a++)
      params.textures_clamp[a] = textures_clamp_along (step, a);
    params.tiling = Tiling::of (step, tables);
    params.queue = { (Queue::List *) tables.queue, tables.queue_length,
      (Queue::Counters *) tables.counters };
    for (int p = 0; p < step->n_passes; p++) {
      const CtsPass &pass = step->passes[p];
      params.launch_grid.add (p, cts_div_up (pass.width, BLOCK_COLUMNS),
          cts_div_up (pass.height, BLOCK_LINES * rows));
      params.passes[p].grid = pass.grid;
      for (int s = 0; s < CTS_N_SOURCES; s++) {
        params.passes[p].counts[s] = pass.sources[s].count;
        params.planes[s] = pass.sources[s].plane;
        for (int k = 0; k < 4; k++)
          if (params.textures_clamp[k / 2] || cts_warp_has_seams (&step->warp))
            params.planes[s].corners[k / 2][k % 2] =
                k % 2 ? INFINITY : -INFINITY;
        params.mipmaps[s] = launch->mipmaps[s].texture;
      }
    }
    return params;
  }
};

static __host__ __device__ __forceinline__ bool
stretches_kernels (const CtsWarp &warp)
{
  return warp.filter == CTS_FILTER_AREA ||
      (warp.antialias && warp.filter != CTS_FILTER_POINT);
}

/* Out of line: the cameras are long, and would be copied into every kernel. */
static __device__ __noinline__ CtsPosition
locate_generally (
    const WarpParams &params, int p, bool other_lens, int x, int y)
{
  return cts_warp_locate_on (
      &params.warp, &params.passes[p].grid, false, other_lens, x, y);
}

static __device__ __noinline__ float
find_coverage (const WarpParams &params, int p, int x, int y)
{
  const CtsGrid *grid = &params.passes[p].grid;
  return cts_warp_is_plain (&params.warp)
      ? cts_warp_locate (&params.warp, grid, true, x, y).coverage
      : cts_warp_locate (&params.warp, grid, false, x, y).coverage;
}

/* Where the output's position @at reads, before the picture's address modes. */
static __device__ __noinline__ CtsPosition
project_generally (const CtsWarp &warp, bool other_lens, float2 at)
{
  const float here[2] = {};
  return cts_warp_project (&warp, false, other_lens, at.x, at.y, here);
}

/* A bit for each side, @half from the centre, that @pos is well beyond, along
 * the axes that @hides. */
static __device__ __forceinline__ uint32_t
find_sides_passed (
    const CtsPosition &pos, const bool hides[2], const float half[2])
{
  /* In output pixels: an edge's ramp, and a chroma sample's overhang. */
  constexpr float MARGIN = 1.5f;
  const float here[2] = {};
  uint32_t sides = 0;
#pragma unroll
  for (int a = 0; a < 2; a++) {
    const float side = copysignf (1, pos.at[a]);
    if (pos.exists && hides[a] &&
        side * cts_edge_distance (&pos, a, side * half[a], here) < -MARGIN)
      sides |= (side > 0 ? 1 : 2) << 2 * a;
  }
  return sides;
}

/* The same for a mask that hides the output's position @at. */
static __device__ __forceinline__ uint32_t
find_mask_sides_passed (const CtsWarp &warp, float2 at)
{
  auto hides_along = [&] (int a) {
    return warp.mask_address[a] == CTS_ADDRESS_AUTO ||
        warp.mask_address[a] == CTS_ADDRESS_BORDER;
  };
  const bool hides[2] = { hides_along (0), hides_along (1) };
  const float half[2] = { 1, 1 };
  return warp.masked
      ? find_sides_passed (
            cts_position_project (&warp.first, at.x, at.y), hides, half)
      : 0;
}

/* How far along axis @a a kernel's taps lie, with room for what happens between
 * the places that are looked at. */
static __host__ __device__ __forceinline__ float
reach_near (const CtsWarp &warp, const CtsStretch &stretch, int a)
{
  /* The corners of `area` lie beyond its radius. */
  return .5f +
      (warp.filter == CTS_FILTER_AREA ? 1.6f : 1.1f) * warp.radius *
      cts_stretch_reach (&stretch, a);
}

/* A bit for each side of the picture beyond which all taps near @pos are
 * border. */
static __host__ __device__ __forceinline__ uint32_t
find_hiding_sides (const CtsWarp &warp, const CtsPosition &pos,
    const CtsGrid &grid, const CtsSourceGrid &plane)
{
  const CtsFootprint footprint = cts_footprint_of (&pos, &grid, &plane);
  CtsStretch stretch = { 1, 1, 0 };
  if (stretches_kernels (warp))
    cts_footprint_stretch (&footprint, &stretch);
  const float reach[2] = { reach_near (warp, stretch, 0),
    reach_near (warp, stretch, 1) };
  return pos.exists
      ? cts_footprint_find_hiding_sides (&footprint, &warp, &plane, reach)
      : 0;
}

constexpr int PROBED_PLACES = 5; /* along each axis */

/* Calls @visit with the footprints in the first and last source of the first
 * @passes, at a few places in the picture, unless they never stretch. */
template <typename Visit>
static void
probe_footprints (const CtsStep *step, Visit visit, int passes = CTS_MAX_PASSES)
{
  constexpr int PLACES = PROBED_PLACES;
  const CtsPass &first = step->passes[0];
  if (!stretches_kernels (step->warp))
    return;
  for (int i = 0; i < PLACES * PLACES; i++) {
    const CtsPosition pos = cts_warp_locate (&step->warp, &first.grid, false,
        (2 * (i % PLACES) + 1) * first.width / (2 * PLACES),
        (2 * (i / PLACES) + 1) * first.height / (2 * PLACES));
    const bool shows = pos.coverage > 0 &&
        !find_hiding_sides (
            step->warp, pos, first.grid, first.sources[CTS_SOURCE_MAIN].plane);
    for (int p = 0; p < MIN (step->n_passes, passes) && shows; p++) {
      const CtsPass &pass = step->passes[p];
      auto in_source = [&] (int s) {
        return cts_footprint_of (&pos, &pass.grid, &pass.sources[s].plane);
      };
      visit (in_source (pass.kind == CTS_PASS_CHROMA),
          in_source (pass.sources[CTS_SOURCE_CHROMA].count > 0));
    }
  }
}

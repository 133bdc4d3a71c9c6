/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Says which steps suit the splatting kernel, sizes its work, and launches it.
 */
#include "device/common/mma.cuh"
#include "device/warp/filter/tile.cuh"
#include "device/warp/splat/params.cuh"
#include "plan/splatting.h"

using namespace splat;

namespace
{

constexpr int MOST_PHASES = 64, LEAST_PHASES = 32; /* in an output sample */

int
count_cells (const CtsStep *step)
{
  return TILE_SIZE - 1 + 2 * (int) splat_reach (step->warp);
}

int
count_phases (const CtsStep *step, const CtsCapabilities *gpu)
{
  return MIN (
      (gpu->shared_bytes / (int) sizeof (Entry) - 1) / count_cells (step),
      MOST_PHASES);
}

int
count_shared_bytes (
    const CtsStep *step, const CtsCapabilities *gpu, int sharing_warps)
{
  return (count_cells (step) * count_phases (step, gpu) + 1) * sizeof (Entry) +
      sharing_warps / SHARERS * sizeof (Part);
}

float
find_usual_ramp (const CtsStep *step)
{
  float least = 1 / LEAST_FOR_AREA, most = 0;
  probe_footprints (
      step, [&] (const CtsFootprint &footprint, const CtsFootprint &) {
        for (int a = 0; a < 2 && reduces (step->filter, footprint); a++) {
          const float ramp = ramp_of (footprint, a);
          least = fminf (least, ramp);
          most = fmaxf (most, ramp);
        }
      });
  return fmaxf (.5f * (least + most), least);
}

/* A tile is long if it would be most of what a warp has to do, and is enough to
 * repay the sharing. That takes less where warps would be idle. */
float
choose_long_rounds (
    const CtsStep *step, const CtsCapabilities *gpu, int n_tiles, int warps)
{
  constexpr float LEAST_IF_IDLE = 10, LEAST = 48, SHARE = .75f;
  const float tiles_each = (float) n_tiles / (warps * gpu->multiprocessors);
  float area = 0;

  if (count_shared_bytes (step, gpu, warps) > gpu->shared_bytes)
    return INFINITY;
  probe_footprints (
      step,
      [&] (const CtsFootprint &finest, const CtsFootprint &) {
        area += cts_jacobian_most (finest.jacobian) *
            cts_jacobian_least (finest.jacobian) /
            (PROBED_PLACES * PROBED_PLACES);
      },
      1);
  const float rounds =
      area * count_cells (step) * count_cells (step) / (4 * WARP_SIZE);
  return cts_clampf (SHARE * rounds * tiles_each,
      cts_clampf (LEAST * tiles_each * tiles_each, LEAST_IF_IDLE, LEAST),
      MOST_ROUNDS);
}

cudaError_t
launch_splat (const CtsLaunch *launch)
{
  const CtsStep *step = launch->step;
  const CtsCapabilities *gpu = launch->gpu;
  const Instance &it = choices_in<Instance> (launch->prepared);
  Params params = { GuardedParams::of (launch), count_cells (step),
    count_phases (step, gpu), Quads::of (step, false) };
  const Tiling &tiling = params.warp.tiling;
  cudaError_t status = cudaSuccess;

  for (int c = 0; c < 4; c++) {
    params.scales[c] = scale_for_halves (step->in.format, c);
    params.corners[c / 2][c % 2] = params.warp.planes[c / 2].lo[c % 2];
  }
  params.gathers = Params::ANY;
  if (launch->prepared->gathers &&
      launch->prepared->texel_mode == CTS_TEXELS_WORDS)
    params.gathers = Params::WORDS;
  else if (launch->prepared->gathers &&
      step->in.format->components[1].word_bytes <= 2)
    params.gathers = Params::CHANNELS;
  if (!launch->prepared->tables.are_built)
    status = launch_patch_fitting (launch);
  if (status == cudaSuccess)
    status = launch_deferred (launch);
  if (status == cudaSuccess)
    status = launch_kernel (it.kernel,
        MIN (gpu->multiprocessors, tiling.grid.count ()),
        dim3 (WARP_SIZE, it.warps), launch, params,
        count_shared_bytes (
            step, gpu, tiling.long_rounds < INFINITY ? it.warps : 0));
  return status;
}

} // namespace

/* Whether it would leave the queue less than the filtering kernel does; or make
 * most of the tiles and weigh most of the taps, since the queue is slower at
 * the rest. */
bool
cts_warp_splat_suits (
    const CtsKernel *, const CtsStep *step, const CtsCapabilities *)
{
  /* For the places between those that are looked at. */
  constexpr float MARGIN = 1.15f;
  /* In input samples for each output: what the queue costs beyond those. */
  constexpr float QUEUED = 4;
  constexpr float MOST_AREA = .8f * MOST_ROUNDS; /* likewise */
  float areas[2] = {}; /* by whether they reduce */
  int places[2] = {};
  /* What only the filtering kernel would queue, less what only this would. */
  float spared = 0;

  if (step->kind != CTS_STEP_WARP)
    return false;
  probe_footprints (
      step, [&] (const CtsFootprint &finest, const CtsFootprint &coarsest) {
        const bool fits = reduces (step->filter, coarsest, MARGIN);
        CtsStretch stretch;
        cts_footprint_stretch (&finest, &stretch);
        const float area =
            cts_stretch_count_taps (&stretch, .5f) + !fits * QUEUED;
        const bool is_filtered = warp_filter::cost_of (step->warp, stretch) <=
            warp_filter::MOST_COST;
        areas[fits] += area;
        spared += ((fits && area <= MOST_AREA) - is_filtered) * area;
        places[fits]++;
      });
  if (step->filter == CTS_FILTER_AREA)
    return places[1] > 0;
  if (spared > 0)
    return true;
  const bool repays = areas[1] > cts_splatting_repaying_area (step) * places[1];
  /* The filtering kernel leaves all of a cube's seams to the queue. */
  if (repays && cts_warp_has_seams (&step->warp))
    return places[1] > places[0];
  return places[1] > places[0] && areas[1] > 2 * areas[0] &&
      (repays || cts_splatting_always_repays (step));
}

bool
cts_warp_splat_prepare (const CtsKernel *kernel, const CtsStep *step,
    const CtsCapabilities *gpu, CtsPrepared *prepared)
{
  if (step->kind != CTS_STEP_WARP || step->filter == CTS_FILTER_POINT ||
      (!step->warp.antialias && step->filter != CTS_FILTER_AREA) ||
      count_phases (step, gpu) < LEAST_PHASES)
    return false;

  CtsTables &tables = prepared->tables;
  const Tiling tiling = Tiling::of (step, tables);
  const int count = cts_step_is_full (step)
      ? step->passes[0].sources[CTS_SOURCE_MAIN].count
      : 0;
  const Instance it = cts_camera_has_faces (&step->warp.camera)
      ? find_for_faces (count)
      : find_for_one_face (count);

  tables.patch_bytes = tiling.count_bytes ();
  tables.ramp = step->filter == CTS_FILTER_AREA ? find_usual_ramp (step) : 0;
  tables.long_rounds =
      choose_long_rounds (step, gpu, tiling.grid.count (), it.warps);
  choices_in<Instance> (prepared) = it;
  prepare_deferred (step, prepared);
  prepared->cache_users[0] = { (const void *) it.kernel, it.warps * WARP_SIZE,
    true };
  prepared->writes_items = cts_step_is_full (step);
  prepared->launch = launch_splat;
  return true;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Picks the filtering warp kernel's instance for a step, and launches it. */
#include "device/warp/filter/kernel.cuh"

using namespace warp_filter;

namespace
{

struct Choices {
  Kernel kernel;
  int lines_shift;
  float long_cost;
};

Kernel
find_kernel (const CtsStep *step, const CtsPrepared *prepared)
{
  const bool fields = reads_fields (step, prepared);
  if (step->filter == CTS_FILTER_AREA)
    return fields && prepared->gathers
        ? kernel<Words::FIELDS, CTS_READS_ANY, true>
        : kernel<Words::ANY, CTS_READS_ANY, true>;
  Kernel found = fields ? find_for_bytes (step) : nullptr;
  found = fields && !found ? find_for_low_fields (step) : found;
  found = fields && !found ? find_for_fields (step) : found;
  return found ? found : kernel<Words::ANY, CTS_READS_ANY>;
}

/* No cell is left to the queue if the map is affine, the textures' own clamp
 * serves every edge, and a thread can afford the kernel. */
bool
may_defer (const CtsStep *step)
{
  const CtsWarp &warp = step->warp;
  bool may = !cts_warp_is_plain (&warp) || warp.first.m[2][0] != 0 ||
      warp.first.m[2][1] != 0 || !textures_clamp_along (step, 0) ||
      !textures_clamp_along (step, 1);

  if (!may)
    probe_footprints (
        step, [&] (const CtsFootprint &footprint, const CtsFootprint &) {
          CtsStretch stretch;
          cts_footprint_stretch (&footprint, &stretch);
          may |= !(cost_of (warp, stretch) <= MOST_COST);
        });
  return may;
}

/* Two rows of cells for each warp save work. But a small frame needs all the
 * warps it can get, and stretched kernels make the slowest too slow. */
int
choose_lines_shift (const CtsStep *step, int tiles, const CtsCapabilities *gpu)
{
  constexpr int LEAST_TILES = 32; /* for a multiprocessor */
  bool is_long =
      tiles >= LEAST_TILES * gpu->multiprocessors && step->warp.radius <= 2;

  probe_footprints (
      step, [&] (const CtsFootprint &footprint, const CtsFootprint &) {
        CtsStretch stretch;
        cts_footprint_stretch (&footprint, &stretch);
        is_long &= weighing_of (step->warp, stretch) == NATURAL;
      });
  return is_long;
}

/* A warp that made four rows of a long tile would end well after the others,
 * unless the frame is large. Where warps would be idle, a heavy tile is long.
 */
float
choose_long_cost (const CtsStep *step, int tiles, const CtsCapabilities *gpu)
{
  constexpr int FEW_TILES = 4, MOST_TILES = 40; /* for a multiprocessor */
  constexpr float LONG_COST = 256;
  const float least =
      tiles <= FEW_TILES * gpu->multiprocessors ? HEAVY_COST : LONG_COST;
  bool has_long = false;

  if (tiles < MOST_TILES * gpu->multiprocessors)
    probe_footprints (
        step, [&] (const CtsFootprint &footprint, const CtsFootprint &) {
          CtsStretch stretch;
          cts_footprint_stretch (&footprint, &stretch);
          has_long |= cost_of (step->warp, stretch) >= least;
        });
  return has_long ? least : 0;
}

cudaError_t
launch_warp_filter (const CtsLaunch *launch)
{
  const CtsTables &tables = launch->prepared->tables;
  const Choices &choices = choices_in<Choices> (launch->prepared);
  Params params = Params::of (launch->step, tables, WarpParams::of (launch));
  params.lines_shift = choices.lines_shift;
  params.long_cost = choices.long_cost;
  cudaError_t status =
      tables.are_built ? cudaSuccess : launch_tile_fitting (launch, params);

  if (status == cudaSuccess && tables.queue_length)
    status = launch_deferred (launch);
  return status != cudaSuccess
      ? status
      : launch_kernel (choices.kernel,
            params.count_tiles () * (choices.long_cost > 0 ? CELLS : 1) >>
                choices.lines_shift,
            dim3 (WARP_SIZE, CELLS), launch, params);
}

} // namespace

bool
cts_warp_filter_prepare (const CtsKernel *, const CtsStep *step,
    const CtsCapabilities *gpu, CtsPrepared *prepared)
{
  if (step->kind != CTS_STEP_WARP)
    return false;

  const Params params = Params::of (step, prepared->tables);
  choices_in<Choices> (prepared) = { find_kernel (step, prepared),
    choose_lines_shift (step, params.count_tiles (), gpu),
    choose_long_cost (step, params.count_tiles (), gpu) };
  prepared->cache_users[0] = {
    (const void *) choices_in<Choices> (prepared).kernel, CELLS * WARP_SIZE
  };
  prepared->has_tables = true;
  prepared->tables.patch_bytes =
      (gsize) params.count_tiles () * params.tile_bytes;
  if (may_defer (step))
    prepare_deferred (step, prepared);
  prepared->writes_items = cts_step_is_full (step);
  prepared->launch = launch_warp_filter;
  return true;
}

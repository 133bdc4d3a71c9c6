/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Picks the filtering warp kernel's instance for a step, and launches it. */
#include "device/warp/filter.cuh"

using namespace warp_filter;

namespace
{

struct Choices {
  Kernel kernel;
  int rows, shared_bytes;
  bool may_defer;
};

Kernel
find_kernel (const CtsStep *step, const CtsPrepared *prepared)
{
  if (const Kernel for_bytes =
          reads_fields (step, prepared) ? find_for_bytes (step) : nullptr)
    return for_bytes;
  /* No word has more than two components. */
  const bool is_split = reads_fields (step, prepared) &&
      step->reads != CTS_READS_PACKED_3 && !step->color.has_alpha;
  return is_split ? kernel<Words::FIELDS, CTS_READS_SPLIT>
                  : kernel<Words::ANY, CTS_READS_ANY>;
}

/* Long columns save work. But a small frame needs all the threads it can get,
 * and the slowest thread ends the frame. */
int
count_rows (const CtsStep *step, const CtsCapabilities *gpu)
{
  const int threads =
      2 * gpu->multiprocessors * BLOCKS * BLOCK_COLUMNS * BLOCK_LINES;
  int rows = MOST_ROWS;
  float cost = 0;
  probe_footprints (
      step, [&] (const CtsFootprint &footprint, const CtsFootprint &) {
        CtsStretch stretch;
        if (cts_footprint_stretch (&footprint, &stretch))
          cost = fmaxf (cost, cost_of (step->warp, stretch));
      });
  while (rows > 1 &&
      (step->out.width * step->out.height < threads * rows ||
          (rows > 2 && cost * rows > MOST_TAPS / 2)))
    rows /= 2;
  return rows;
}

/* No sample is left to a further launch if the textures' own clamp serves every
 * edge, and all kernels are as wide as one that a thread can afford. */
bool
may_defer (const CtsStep *step, int rows)
{
  const CtsWarp &warp = step->warp;
  const bool is_affine = cts_warp_is_plain (&warp) && warp.first.m[2][0] == 0 &&
      warp.first.m[2][1] == 0;
  if (!textures_clamp_along (step, 0) || !textures_clamp_along (step, 1) ||
      warp.filter == CTS_FILTER_POINT || warp.filter == CTS_FILTER_AREA ||
      warp.camera.sensor == CTS_SENSOR_DUAL_FISHEYE ||
      (warp.antialias && !is_affine))
    return true;

  const CtsPosition pos = cts_position_project (&warp.first, 0, 0);
  for (int p = 0; p < step->n_passes && warp.antialias; p++)
    for (const CtsSource &source : step->passes[p].sources) {
      const CtsFootprint footprint =
          cts_footprint_of (&pos, &step->passes[p].grid, &source.plane);
      CtsStretch stretch;
      cts_footprint_stretch (&footprint, &stretch);
      /* The GPU's rounding may class the kernel as leaning. */
      if (source.count &&
          !(cts_stretch_count_taps (&stretch, warp.radius) * LEANING_COST *
                  rows <
              .9f * MOST_TAPS))
        return true;
    }
  return false;
}

cudaError_t
launch_warp_filter (const CtsLaunch *launch)
{
  const Choices &choices = choices_in<Choices> (launch->prepared);
  const WarpParams params = WarpParams::of (launch, choices.rows);
  const cudaError_t status = launch_kernel (choices.kernel,
      params.launch_grid.grid (), dim3 (BLOCK_COLUMNS, BLOCK_LINES), launch,
      params, choices.shared_bytes);
  return status == cudaSuccess && choices.may_defer ? launch_deferred (launch)
                                                    : status;
}

} // namespace

bool
cts_warp_filter_tall_suits (
    const CtsKernel *, const CtsStep *step, const CtsCapabilities *gpu)
{
  return step->kind == CTS_STEP_WARP && count_rows (step, gpu) == MOST_ROWS;
}

bool
cts_warp_filter_prepare (const CtsKernel *kernel, const CtsStep *step,
    const CtsCapabilities *gpu, CtsPrepared *prepared)
{
  if (step->kind != CTS_STEP_WARP)
    return false;

  const int channels = cts_step_is_full (step) ? 3 + step->color.has_alpha : 2;
  Choices &choices = choices_in<Choices> (prepared);
  choices.kernel = find_kernel (step, prepared);
  choices.rows =
      kernel->tile == CTS_TILE_TALL ? MOST_ROWS : count_rows (step, gpu);
  choices.shared_bytes =
      sizeof (Line) * BLOCK_LINES * choices.rows * (channels + 1);
  choices.may_defer = may_defer (step, choices.rows);
  if (choices.may_defer)
    prepare_deferred (step, choices.rows, prepared);
  prepared->launch = launch_warp_filter;
  return true;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A batch of warps. A thread makes one pixel, tap by tap. */
#include "device/common/fetch.cuh"
#include "device/tensor/items.cuh"
#include "plan/filter/warp-sample.h"

namespace
{

constexpr int COLUMNS = 16, ROWS = 8; /* of a block */

struct Params : BatchParams {
  CtsGrid grid;
};

/* Luma or red is one source, and the other two components the second. */
template <int SOURCE>
__device__ __forceinline__ CtsSample
sample (const Params &params, const CtsPosition &pos, uint32_t seed)
{
  const auto &own = params.item ().warp;
  const CtsFetcher fetcher = { params.reader, Words::ANY };
  CtsSampler sampler = { &fetcher, &params.color, &own.map, &own.planes[SOURCE],
    cts_source_first (SOURCE), 1 + SOURCE };
  const CtsFootprint footprint =
      cts_footprint_of (&pos, &params.grid, sampler.plane);
  cts_sample_find_face (&sampler, &footprint);
  return cts_sample_general (
      &sampler, own.map.filter, own.map.antialias, &footprint, seed);
}

__global__ void
__launch_bounds__ (COLUMNS *ROWS, 4)
    batch_warp_kernel (const __grid_constant__ Params params)
{
  const int x = blockIdx.x * COLUMNS + threadIdx.x,
            y = blockIdx.y * ROWS + threadIdx.y;
  CtsSample main = {}, chroma = {};
  float edge = 0, share = 1;

  await_previous_kernel ();
  if (x >= params.writer.tensor.width || y >= params.writer.tensor.height)
    return;
#pragma unroll 1
  for (int lens = 0; lens < 2 && share > 0 && !params.item ().is_empty;
       lens++) {
    const CtsPosition pos = cts_warp_locate_on (
        &params.item ().warp.map, &params.grid, false, lens, x, y);
    edge = lens ? edge : pos.coverage;
    if (!(edge > 0))
      break;
    const uint32_t seed = cts_sample_seed (x, y);
    CtsSample seen = sample<CTS_SOURCE_MAIN> (params, pos, seed);
    cts_sample_blend (&main, &seen, share);
    if (params.color.has_chroma)
      seen = sample<CTS_SOURCE_CHROMA> (params, pos, seed);
    cts_sample_blend (&chroma, &seen, share);
    share = pos.other_lens;
  }

  edge = fmaxf (edge, 0);
  ItemPixels<1> pixel = { {},
    { { edge * main.coverage, edge * chroma.coverage } } };
  cts_sample_merge (edge, &main, &chroma, pixel.sums[0]);
  params.write (pixel, [&] (int) { return int2{ x, y }; });
}

cudaError_t
launch_batch_warp (const CtsLaunch *launch)
{
  const CtsPass &pass = launch->step->passes[0];
  Params params = {};

  params.init (launch);
  params.grid = pass.grid;
  if (const cudaError_t status = launch_items (launch))
    return status;
  return launch_kernel (batch_warp_kernel,
      dim3 (cts_div_up (pass.width, COLUMNS), cts_div_up (pass.height, ROWS),
          launch->n_items),
      dim3 (COLUMNS, ROWS), launch, params);
}

} // namespace

bool
cts_batch_warp_prepare (const CtsKernel *, const CtsStep *step,
    const CtsCapabilities *, CtsPrepared *prepared)
{
  prepared->launch = launch_batch_warp;
  return step->kind == CTS_STEP_WARP;
}

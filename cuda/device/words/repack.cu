/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernels for repack steps. */
#include "device/common/launch.cuh"

namespace
{

constexpr int COLUMNS = 256;
constexpr int GROUPS = 4, ROWS = 2; /* for a thread that packs bytes */

struct Params {
  CtsRepack step;
  CtsFrame src, dst;
};

/* A thread moves one group of samples. GStreamer keeps these formats in system
 * memory, so the bus bounds the job. */
template <CtsRepackKind KIND>
__global__ void
__launch_bounds__ (COLUMNS)
    repack_kernel (const __grid_constant__ Params params)
{
  const CtsRepack &step = params.step;
  const int group = blockIdx.x * COLUMNS + threadIdx.x, y = blockIdx.y;

  await_previous_kernel ();
  if (group >= step.n_groups)
    return;
  if (KIND == CTS_REPACK_ALPHA) {
    cts_repack_alpha (step.alpha_bytes[0], step.alpha_bytes[1],
        cts_frame_row (&params.src, 3, y), cts_frame_row (&params.dst, 3, y),
        group);
    return;
  }
  const CtsRows planar =
      cts_repack_order (&step, step.packs ? &params.src : &params.dst, y);
  cts_repack_group (&step, KIND, step.packs, KIND == CTS_REPACK_PIXELS,
      cts_frame_row (step.packs ? &params.dst : &params.src, 0, y), &planar,
      group);
}

/* It reads a scratch frame, whose rows are aligned and padded. */
__global__ void
__launch_bounds__ (COLUMNS)
    pack_bytes_kernel (const __grid_constant__ Params params)
{
  const CtsRepack &step = params.step;
  const int run = blockIdx.x * COLUMNS + threadIdx.x, top = blockIdx.y * ROWS;
  const int pixels = step.width - 2 * GROUPS * run; /* from its first on */
  ushort4 planes[ROWS][2];

  await_previous_kernel ();
  if (pixels <= 0)
    return;
#pragma unroll
  for (int k = 0; k < 2 * ROWS; k++)
    planes[k / 2][k % 2] = ((const ushort4 *) cts_frame_row (
        &params.src, k % 2, min (top + k / 2, step.rows - 1)))[run];
#pragma unroll
  for (int r = 0; r < ROWS && top + r < step.rows; r++) {
    uint4 *to = (uint4 *) cts_frame_row (&params.dst, 0, top + r) + run;
    auto word = [&] (int i, uint32_t mask = 0xffff) {
      return cts_repack_bytes (
          &step, (&planes[r][0].x)[i] & mask, (&planes[r][1].x)[i]);
    };
    if (pixels >= 2 * GROUPS && (guintptr) to % sizeof *to == 0)
      *to = { word (0), word (1), word (2), word (3) };
    else
#pragma unroll
      for (int i = 0; i < GROUPS && 2 * i < pixels; i++)
        ((uint32_t *) to)[i] = word (i, 2 * i + 1 < pixels ? 0xffff : 0xff);
  }
}

cudaError_t
launch_repack (const CtsLaunch *launch)
{
  static void (*const kernels[]) (Params) = { repack_kernel<CTS_REPACK_TENS>,
    repack_kernel<CTS_REPACK_PAIRS>, repack_kernel<CTS_REPACK_PIXELS>,
    repack_kernel<CTS_REPACK_ALPHA>, pack_bytes_kernel };
  const CtsRepack &step = launch->step->repack;
  const bool bytes = step.kind == CTS_REPACK_BYTES;

  return launch_kernel (kernels[step.kind],
      dim3 (cts_div_up (step.n_groups, COLUMNS * (bytes ? GROUPS : 1)),
          cts_div_up (step.rows, bytes ? ROWS : 1)),
      COLUMNS, launch, Params{ step, *launch->src, *launch->dst });
}

} // namespace

bool
cts_repack_prepare (const CtsKernel *kernel, const CtsStep *step,
    const CtsCapabilities *gpu, CtsPrepared *prepared)
{
  prepared->launch = launch_repack;
  return step->kind == CTS_STEP_REPACK;
}

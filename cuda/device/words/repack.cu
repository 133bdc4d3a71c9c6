/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A thread moves one group of samples. GStreamer keeps these formats in system
 * memory, so the bus bounds the job. */
#include "device/common/launch.cuh"

namespace
{

constexpr int COLUMNS = 256;

struct Params {
  CtsRepack step;
  CtsFrame src, dst;
};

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

cudaError_t
launch_repack (const CtsLaunch *launch)
{
  static void (*const kernels[]) (Params) = { repack_kernel<CTS_REPACK_TENS>,
    repack_kernel<CTS_REPACK_PAIRS>, repack_kernel<CTS_REPACK_PIXELS>,
    repack_kernel<CTS_REPACK_ALPHA> };
  const CtsRepack &step = launch->step->repack;

  return launch_kernel (kernels[step.kind],
      dim3 (cts_div_up (step.n_groups, COLUMNS), step.rows), COLUMNS, launch,
      Params{ step, *launch->src, *launch->dst });
}

} // namespace

bool
cts_repack_prepare (const CtsKernel *kernel, const CtsStep *step,
    const CtsCapabilities *gpu, CtsPrepared *prepared)
{
  prepared->launch = launch_repack;
  return step->kind == CTS_STEP_REPACK;
}

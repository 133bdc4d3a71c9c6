/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The warp kernels for the texture unit's bilinear. */
#include "device/warp/filter.cuh"

bool
cts_warp_linear_prepare (const CtsKernel *, const CtsStep *step,
    const CtsCapabilities *, CtsPrepared *prepared)
{
  prepared->launch = find_warp_launcher<Filtered<CTS_FILTER_LINEAR>> (step);
  prepared->texel_mode = CTS_TEXELS_LINEAR;
  return step->kind == CTS_STEP_WARP && step->interpolate && prepared->launch &&
      !step->color.float_bits;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* plan/color/apply.h on the GPU, for the general kernels. */
#pragma once

#include "device/kernel.h"

CTS_SAMPLING void
cts_lut_fetch (
    const CtsGradeTables *tables, CtsLutId id, const float at[3], float rgb[4])
{
  const float4 entry = id == CTS_LUT_1D
      ? tex1D<float4> (tables->luts[id], at[0] + .5f)
      : tex3D<float4> (tables->luts[id], at[0] + .5f, at[1] + .5f, at[2] + .5f);
  rgb[0] = entry.x;
  rgb[1] = entry.y;
  rgb[2] = entry.z;
  rgb[3] = entry.w;
}

#include "plan/color/apply.h"

struct Grader {
  CtsColorOps ops;
  CtsGradeTables tables;

  static Grader of (const CtsLaunch *launch)
  {
    return { launch->step->ops, *launch->grade_tables };
  }

  __device__ __forceinline__ void apply (const CtsColor &color, float cover,
      float chroma_cover, float pixel[4]) const
  {
    const float4 graded = out_of_line (
        color, cover, chroma_cover, { pixel[0], pixel[1], pixel[2], pixel[3] });
    pixel[0] = graded.x;
    pixel[1] = graded.y;
    pixel[2] = graded.z;
    pixel[3] = graded.w;
  }

private:
  __device__ __noinline__ float4 out_of_line (
      const CtsColor &color, float cover, float chroma_cover, float4 sums) const
  {
    float pixel[4] = { sums.x, sums.y, sums.z, sums.w };
    cts_pixel_isolate (&color, cover, chroma_cover, pixel);
    for (int i = 0; i < ops.count; i++)
      cts_color_op_apply (&ops.list[i], ops.list[i].kind, &tables, pixel);
    cts_pixel_rejoin (&color, cover, pixel);
    cts_pixel_complete (&color, cover, cover, pixel);
    return { pixel[0], pixel[1], pixel[2], pixel[3] };
  }
};

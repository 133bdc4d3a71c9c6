/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* plan/color/apply.h on the GPU, for the general kernels. */
#pragma once

#include "device/kernel.h"

CTS_SAMPLING void
cts_lut_fetch (
    const CtsColorTables *tables, CtsLutId id, const float at[3], float rgb[4])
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

struct ColorOps {
  CtsColorOps ops;
  CtsColorTables tables;

  static ColorOps of (const CtsLaunch *launch)
  {
    return { launch->step->ops, *launch->color_tables };
  }

  __device__ __forceinline__ void apply (const CtsColor &color, float coverage,
      float chroma_coverage, float pixel[4]) const
  {
    const float4 result = out_of_line (color, coverage, chroma_coverage,
        { pixel[0], pixel[1], pixel[2], pixel[3] });
    pixel[0] = result.x;
    pixel[1] = result.y;
    pixel[2] = result.z;
    pixel[3] = result.w;
  }

private:
  __device__ __noinline__ float4 out_of_line (const CtsColor &color,
      float coverage, float chroma_coverage, float4 sums) const
  {
    float pixel[4] = { sums.x, sums.y, sums.z, sums.w };
    cts_pixel_isolate (&color, coverage, chroma_coverage, pixel);
    for (int i = 0; i < ops.count; i++)
      cts_color_op_apply (&ops.list[i], ops.list[i].kind, &tables, pixel);
    cts_pixel_rejoin (&color, coverage, pixel);
    cts_pixel_complete (&color, coverage, coverage, pixel);
    return { pixel[0], pixel[1], pixel[2], pixel[3] };
  }
};

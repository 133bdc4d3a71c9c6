/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* plan/color/apply.h on the GPU. Choosing an operation costs little, since it
 * is done once for a thread's whole run of pixels. */
#pragma once

#include "device/kernel.h"
#include "plan/color/apply.h"

struct ColorOps {
  CtsColorOps ops;
  CtsColorTables tables;

  template <int N>
  __device__ __forceinline__ void apply (float (&pixels)[N][4]) const
  {
#define APPLY(name) \
  case CTS_OP_##name: \
    apply_as<CTS_OP_##name> (ops.list[i], pixels); \
    break;

#pragma unroll 1
    for (int i = 0; i < ops.count; i++)
      switch (ops.list[i].kind) {
        CTS_COLOR_OPS (APPLY)
      }
#undef APPLY
  }

private:
  template <CtsColorOpKind KIND, int N>
  __device__ __forceinline__ void apply_as (
      const CtsColorOp &op, float (&pixels)[N][4]) const
  {
    if (KIND == CTS_OP_TRILINEAR && op.domain.interpolate) {
#pragma unroll
      for (int i = 0; i < N; i++) {
        float *pixel = pixels[i];
        auto at = [&] (int c) {
          return cts_lut_coordinate (&op.domain, c, pixel[c]) + .5f;
        };
        const float4 entry =
            tex3D<float4> (tables.cube, at (0), at (1), at (2));
        pixel[0] = entry.x;
        pixel[1] = entry.y;
        pixel[2] = entry.z;
      }
      return;
    }

    bool acts = false;
#pragma unroll
    for (int i = 0; i < N; i++)
      acts |= cts_color_op_acts (&op, KIND, pixels[i]);
    if (acts)
#pragma unroll
      for (int i = 0; i < N; i++)
        cts_color_op_apply (&op, KIND, tables.entries, pixels[i]);
  }
};

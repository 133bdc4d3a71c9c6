/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rounding and writing a lane's run of samples. */
#pragma once

#include "device/common/layouts.cuh"

class Output
{
  Layouts layouts;
  __align__ (8) float dither[8][8];

public:
  /* With @whole_pixels, the first pass writes every component. */
  void init (const CtsIo &io, bool whole_pixels)
  {
    layouts.init (io, whole_pixels);
    for (int i = 0; i < 64 && io.color.dither; i++)
      dither[i / 8][i % 8] =
          cts_pixel_dither (&io.color, 0, cts_dither_rank (i % 8, i / 8));
  }

  /* @values are as cts_pixel_convert() gives them. */
  template <CtsPassKind KIND, int N>
  __device__ __forceinline__ void round (const CtsColor &color, int x, int y,
      const float (&values)[N][4], uint32_t (&codes)[1][N][4]) const
  {
    constexpr int FIRST = Written<KIND>::first, COUNT = Written<KIND>::count;
    const float2 *pairs = (const float2 *) &dither[y & 7][x & 7 & -N];
    if (KIND == CTS_PASS_FULL && color.float_bits) {
#pragma unroll
      for (int k = 0; k < 4 * N; k++)
        codes[0][k / 4][k % 4] =
            cts_pixel_keep (values[k / 4][k % 4], color.float_bits);
      return;
    }
#pragma unroll
    for (int i = 0; i < N; i++) {
      const float2 pair = pairs[i / 2];
#pragma unroll
      for (int c = FIRST; c < FIRST + COUNT; c++)
        codes[0][i][c] = cts_pixel_round (
            c < 3 ? values[i][c] + (i % 2 ? pair.y : pair.x) : values[i][c],
            color.max[c]);
    }
  }

  template <CtsPassKind KIND, int N>
  __device__ __forceinline__ void write (
      const CtsIo &io, int x, int y, const uint32_t (&codes)[1][N][4]) const
  {
    layouts.write<KIND> (io, x, y, 0, codes);
  }
};

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the convert kernel is given, and how its instances differ. */
#pragma once

#include "device/common/quads.cuh"
#include "device/convert/chroma.cuh"
#include "device/convert/color-ops.cuh"
#include "device/convert/output.cuh"

namespace
{

constexpr int WARPS = 8;

/* Between two matrices, luma takes one mixture of the input's chroma, which is
 * made before it is doubled. It is rounded before and after, so that a flat
 * picture stays flat. */
class LumaMix
{
  float factors[2], offset, rounding;

  __device__ __forceinline__ float round (float value) const
  {
    return (value + rounding) - rounding;
  }

public:
  /* Neutral chroma mixes to 0, where floats are finest; @color makes up for
   * that. */
  void init (const CtsStep *step, CtsColor *color)
  {
    float *row = color->matrix[0];
    factors[0] = row[1] / row[0];
    factors[1] = row[2] / row[0];
    offset = -(factors[0] + factors[1]) * color->absent[1];
    row[3] -= row[0] * offset;
    rounding = ldexpf (1.5f, 1 + step->in.format->components[0].bits);
  }

  template <int N>
  __device__ __forceinline__ void mix (
      const float (&chroma)[N][4], float (&mixed)[N][4]) const
  {
#pragma unroll
    for (int i = 0; i < N; i++)
      mixed[i][1] = round (
          factors[0] * chroma[i][1] + (factors[1] * chroma[i][2] + offset));
  }

  /* Adds each pixel's mixture to its luma. */
  template <int N>
  __device__ __forceinline__ void add (float (&pixels)[N][4]) const
  {
#pragma unroll
    for (int i = 0; i < N; i++)
      pixels[i][0] += round (pixels[i][1]);
  }
};

struct Frames {
  CtsIo io;
  CtsConvert convert;
  Output output;
  LumaMix luma_mix;
  Prefetch prefetch[CTS_N_SOURCES];
};

/* What is worked out once for a step. */
struct Shape {
  int field_rows, rows; /* in all, and in each tile; both are even */
  int halo; /* further rows above and below, where chroma is halved down */
  int input_rows; /* of chroma in shared memory, where it is doubled down */
  bool has_margin; /* a warp's first and last lanes only serve their neighbours
                    */
  bool in_420, out_420, in_422_packed, out_422_packed;
  bool in_cosited, out_cosited;
  bool ops_finish; /* they leave nothing for the output's matrix to do */
  bool goes_up; /* so that the next step starts on rows that are in the L2 */
  float border[4]; /* converted */
  Quads quads;
};

struct Tiles : Frames, Shape {
  __device__ __forceinline__ int tile_row () const
  {
    return goes_up ? gridDim.y - 1 - blockIdx.y : blockIdx.y;
  }
};

template <bool OPS>
struct Params : Tiles {
};

template <>
struct Params<true> : Tiles {
  ColorOps ops;
};

/* What becomes of chroma along x. */
enum Flow {
  WHOLE,
  DOUBLED,
  HALVED,
  DOUBLED_AND_HALVED,
  KEPT,
};

/* A lane's pixels. Where it needs few neighbours, 4 leave the registers for
 * more warps. */
constexpr __host__ __device__ int
run_of (Flow flow, bool ops)
{
  return flow == WHOLE || (flow == HALVED && ops) ? 4 : RUN;
}

/* Long filters after a matrix leave registers for few warps, so each must hide
 * its own fetches. */
constexpr __host__ __device__ bool
fetches_ahead (Flow flow, bool ops)
{
  return flow == HALVED && !ops;
}

constexpr __host__ __device__ int
down_taps (bool ops)
{
  return ops ? CTS_SHORT_DOWN_TAPS : CTS_DOWN_TAPS;
}

} // namespace

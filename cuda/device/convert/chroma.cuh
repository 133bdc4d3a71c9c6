/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Doubling and halving chroma in the convert kernel. A lane holds 8 pixels of a
 * row, and has its neighbours' by shuffles. */
#pragma once

#include "device/common/fetch.cuh"
#include "device/common/launch.cuh"

constexpr int CONVERT_THREADS = 2 * WARP_SIZE;
constexpr int RUN = 8; /* pixels */

/* Component @c of a lane's N samples from @x, with BEFORE more on the left and
 * AFTER on the right, all clamped to @range. */
template <int BEFORE, int AFTER, int N>
__device__ __forceinline__ void
widen (const float (&own)[N][4], int c, int x, CtsRange range,
    float (&line)[BEFORE + N + AFTER])
{
  constexpr int LENGTH = BEFORE + N + AFTER;
#pragma unroll
  for (int i = -BEFORE; i < N + AFTER; i++) {
    const float value = own[(i + N) % N][c];
    line[BEFORE + i] = i < 0
        ? __shfl_up_sync (~0u, value, 1)
        : (i < N ? value : __shfl_down_sync (~0u, value, 1));
  }
  const int lo = range.lo - (x - BEFORE), hi = range.hi - (x - BEFORE);
  if (lo > 0 || hi < LENGTH) {
#pragma unroll
    for (int i = 1; i < LENGTH; i++)
      line[i] = i >= hi ? line[i - 1] : line[i];
#pragma unroll
    for (int i = LENGTH - 2; i >= 0; i--)
      line[i] = i < lo ? line[i + 1] : line[i];
  }
}

/* From the chroma at pixel @x to its pixels. Where that is @cosited, even
 * pixels have one tap. */
__device__ __forceinline__ void
double_across (const CtsConvertAxis &axis, bool cosited, int x,
    const float (&chroma)[RUN / 2][4], float (&pixels)[RUN][4])
{
  constexpr int HALF = CTS_UP_TAPS / 2;
#pragma unroll
  for (int c = 1; c < 3; c++) {
    float line[RUN / 2 + CTS_UP_TAPS];
    widen<HALF, HALF> (chroma, c, x >> 1, axis.chroma, line);
    auto make = [&] (int parity) {
#pragma unroll
      for (int i = parity; i < RUN; i += 2) {
        pixels[i][c] = 0;
#pragma unroll
        for (int t = 0; t < CTS_UP_TAPS; t++)
          pixels[i][c] += axis.up[0][parity][t] * line[(i + 1) / 2 + t];
      }
    };
    make (1);
#pragma unroll
    for (int i = 0; i < RUN; i += 2)
      pixels[i][c] = line[i / 2 + HALF];
    if (!cosited)
      make (0);
  }
}

/* From the pixels at @x to their chroma. Where that is @cosited, every second
 * tap is 0 but for the middle one. */
template <int TAPS>
__device__ __forceinline__ void
halve_across (const CtsConvertAxis &axis, bool cosited, int x,
    const float (&pixels)[RUN][4], float (&chroma)[RUN / 2][4])
{
  constexpr int HALO = TAPS / 2 - 1;
  const float *weights = axis.down[0] + (CTS_DOWN_TAPS - TAPS) / 2;
#pragma unroll
  for (int c = 1; c < 3; c++) {
    float line[RUN + 2 * HALO];
    widen<HALO, HALO> (pixels, c, x, axis.pixels, line);
    auto add = [&] (int first) {
#pragma unroll
      for (int i = 0; i < RUN / 2; i++)
#pragma unroll
        for (int t = first; t < TAPS; t += 2)
          if (t != HALO)
            chroma[i][c] += weights[t] * line[2 * i + t];
    };
#pragma unroll
    for (int i = 0; i < RUN / 2; i++)
      chroma[i][c] = weights[HALO] * line[2 * i + HALO];
    add (0);
    if (!cosited)
      add (1);
  }
}

/* The input's chroma for each row of pixels in turn. A thread keeps the rows
 * that it weighs in a ring of its own, in shared memory. */
class DownwardDoubler
{
  int loaded = INT_MIN, newest = 0;

public:
  __device__ __forceinline__ void get (const CtsReader &reader,
      const CtsConvert &convert, int field, int x, int row,
      float (&chroma)[RUN / 2][4])
  {
    __shared__ float4 rings[CTS_UP_TAPS][2][CONVERT_THREADS];
    const int thread = threadIdx.y * WARP_SIZE + threadIdx.x;
    const CtsConvertAxis &axis = convert.axes[1];
    const int last = (row + 1) / 2 + CTS_UP_TAPS / 2 - 1;

#pragma unroll 1
    for (int i = max (loaded + 1, last + 1 - CTS_UP_TAPS); i <= last; i++) {
      Run<RUN / 2> run;
      run.fetch<1, 2> (
          reader, x >> 1, cts_field_row (&convert, field, axis.chroma, i));
      run.decode<1, 2> (reader, chroma);
      newest = newest == CTS_UP_TAPS - 1 ? 0 : newest + 1;
#pragma unroll
      for (int c = 1; c < 3; c++)
        rings[newest][c - 1][thread] = { chroma[0][c], chroma[1][c],
          chroma[2][c], chroma[3][c] };
    }
    loaded = last;

#pragma unroll
    for (int t = 0, slot = newest; t < CTS_UP_TAPS; t++) {
      const float weight = axis.up[field][row % 2][t];
      slot = slot == CTS_UP_TAPS - 1 ? 0 : slot + 1;
#pragma unroll
      for (int c = 1; c < 3; c++) {
        const float4 taps = rings[slot][c - 1][thread];
#pragma unroll
        for (int i = 0; i < RUN / 2; i++)
          chroma[i][c] = weight * (&taps.x)[i] + (t ? chroma[i][c] : 0);
      }
    }
  }
};

/* Sums rows of chroma into every output row that they reach. The first must be
 * odd. */
template <int TAPS>
class DownwardHalver
{
  float sums[TAPS / 2][RUN / 2][2] = {};

public:
  /* After an even @row, @chroma is the output whose last tap that was. */
  __device__ __forceinline__ void add (
      const float *all_weights, int row, float (&chroma)[RUN / 2][4])
  {
    const float *weights = all_weights + (CTS_DOWN_TAPS - TAPS) / 2;
    auto each = [&] (auto update) {
#pragma unroll
      for (int s = TAPS / 2 - 1; s >= 0; s--)
#pragma unroll
        for (int k = 0; k < RUN; k++)
          sums[s][k / 2][k % 2] = update (s, k / 2, k % 2);
    };
    if (row & 1)
      each ([&] (int s, int i, int c) {
        return weights[2 * s] * chroma[i][1 + c] +
            (s ? sums[s ? s - 1 : 0][i][c] : 0);
      });
    else
      each ([&] (int s, int i, int c) {
        return weights[2 * s + 1] * chroma[i][1 + c] + sums[s][i][c];
      });
#pragma unroll
    for (int k = 0; k < RUN; k++)
      chroma[k / 2][1 + k % 2] = sums[TAPS / 2 - 1][k / 2][k % 2];
  }
};

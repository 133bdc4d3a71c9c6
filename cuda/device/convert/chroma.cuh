/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Doubling and halving chroma in the convert kernel. A lane holds a run of
 * pixels in a row, and has its neighbours' by shuffles. */
#pragma once

#include "device/common/launch.cuh"

constexpr int RUN = 8; /* the pixels of a lane that doubles */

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
template <int TAPS, int N>
__device__ __forceinline__ void
halve_across (const CtsConvertAxis &axis, bool cosited, int x,
    const float (&pixels)[N][4], float (&chroma)[N / 2][4])
{
  constexpr int HALO = TAPS / 2 - 1;
  const float *weights = axis.down[0] + (CTS_DOWN_TAPS - TAPS) / 2;
#pragma unroll
  for (int c = 1; c < 3; c++) {
    float line[N + 2 * HALO];
    widen<HALO, HALO> (pixels, c, x, axis.pixels, line);
    auto add = [&] (int first) {
#pragma unroll
      for (int i = 0; i < N / 2; i++)
#pragma unroll
        for (int t = first; t < TAPS; t += 2)
          if (t != HALO)
            chroma[i][c] += weights[t] * line[2 * i + t];
    };
#pragma unroll
    for (int i = 0; i < N / 2; i++)
      chroma[i][c] = weights[HALO] * line[2 * i + HALO];
    add (0);
    if (!cosited)
      add (1);
  }
}

/* A warp's chroma in one row, N samples for each lane. Rows in shared memory
 * are filtered down. */
template <int N>
struct ChromaRow {
  float4 lanes[N / 2][WARP_SIZE];

  __device__ __forceinline__ void put (const float (&chroma)[N][4])
  {
#pragma unroll
    for (int i = 0; i < N; i += 2)
      lanes[i / 2][threadIdx.x] = { chroma[i][1], chroma[i][2],
        chroma[i + 1][1], chroma[i + 1][2] };
  }
};

template <int TAPS, int N>
__device__ __forceinline__ void
filter_down (
    const ChromaRow<N> *rows, const float *weights, float (&chroma)[N][4])
{
#pragma unroll
  for (int t = 0; t < TAPS; t++)
#pragma unroll
    for (int i = 0; i < N; i += 2) {
      const float4 taps = rows[t].lanes[i / 2][threadIdx.x];
#pragma unroll
      for (int k = 0; k < 4; k++) {
        float &sum = chroma[i + k / 2][1 + k % 2];
        sum = t ? weights[t] * (&taps.x)[k] + sum : weights[t] * (&taps.x)[k];
      }
    }
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Doubling and halving chroma in the convert kernel. A lane holds a run of
 * pixels in a row, and has its neighbours' by shuffles. Chroma is COUNT
 * components from 1: both, or the one mixture of them that luma takes. */
#pragma once

#include "device/common/launch.cuh"

constexpr int RUN = 8; /* the pixels of a lane that doubles */

/* Gives the chroma outside @range that of the nearest sample inside. A lane has
 * N samples from @x. */
template <int COUNT, int N>
__device__ __forceinline__ void
extend_edges (float (&own)[N][4], int x, CtsRange range)
{
  const int lo = range.lo - x, hi = range.hi - x,
            start = (int) threadIdx.x * N - x;
#pragma unroll
  for (int c = 1; c <= COUNT; c++) {
#pragma unroll
    for (int i = 1; i < N; i++)
      own[i][c] = i >= hi ? own[i - 1][c] : own[i][c];
#pragma unroll
    for (int i = N - 2; i >= 0; i--)
      own[i][c] = i < lo ? own[i + 1][c] : own[i][c];
    const float first = __shfl_sync (~0u, own[0][c], (start + range.lo) / N);
    const float last =
        __shfl_sync (~0u, own[N - 1][c], (start + range.hi - 1) / N);
#pragma unroll
    for (int i = 0; i < N; i++)
      own[i][c] = lo >= N ? first : (hi <= 0 ? last : own[i][c]);
  }
}

/* Component @c of a lane's N samples, with MORE on either side. */
template <int MORE, int N>
__device__ __forceinline__ void
widen (const float (&own)[N][4], int c, int step, float (&line)[N + 2 * MORE])
{
#pragma unroll
  for (int i = -MORE; i < N + MORE; i++) {
    const float value = own[(i + N) % N][c];
    if (i >= 0 && i < N)
      line[MORE + i] = value;
    else if ((i + MORE) % step == 0)
      line[MORE + i] = i < 0 ? __shfl_up_sync (~0u, value, 1)
                             : __shfl_down_sync (~0u, value, 1);
  }
}

/* From a lane's chroma to its pixels. Where that is COSITED, even pixels have
 * one tap. */
template <bool COSITED, int COUNT>
__device__ __forceinline__ void
double_across (const CtsConvertAxis &axis, const float (&chroma)[RUN / 2][4],
    float (&pixels)[RUN][4])
{
  constexpr int HALF = CTS_UP_TAPS / 2;
#pragma unroll
  for (int c = 1; c <= COUNT; c++) {
    float line[RUN / 2 + CTS_UP_TAPS];
    widen<HALF> (chroma, c, 1, line);
#pragma unroll
    for (int i = 0; i < RUN; i++) {
      const float *weights = axis.up[0][i % 2], *taps = line + (i + 1) / 2;
      pixels[i][c] = COSITED && i % 2 == 0 ? taps[HALF] : weights[0] * taps[0];
#pragma unroll
      for (int t = 1; t < CTS_UP_TAPS && (!COSITED || i % 2); t++)
        pixels[i][c] += weights[t] * taps[t];
    }
  }
}

/* From a lane's pixels to their chroma. Where that is COSITED, every second tap
 * is 0 but for the middle one. */
template <int TAPS, bool COSITED, int N>
__device__ __forceinline__ void
halve_across (const CtsConvertAxis &axis, const float (&pixels)[N][4],
    float (&chroma)[N / 2][4])
{
  constexpr int HALO = TAPS / 2 - 1, STEP = COSITED ? 2 : 1;
  const float *weights = axis.down[0] + (CTS_DOWN_TAPS - TAPS) / 2;
#pragma unroll
  for (int c = 1; c < 3; c++) {
    float line[N + 2 * HALO];
    widen<HALO> (pixels, c, STEP, line);
#pragma unroll
    for (int i = 0; i < N / 2; i++) {
      chroma[i][c] = weights[HALO] * line[2 * i + HALO];
#pragma unroll
      for (int t = 0; t < TAPS; t += STEP)
        if (t != HALO)
          chroma[i][c] += weights[t] * line[2 * i + t];
    }
  }
}

/* A warp's chroma in one row, N samples for each lane. Rows in shared memory
 * are filtered down. */
template <int N>
struct ChromaRow {
  float4 lanes[N / 2][WARP_SIZE];

  template <int COUNT = 2>
  __device__ __forceinline__ void put (const float (&chroma)[N][4])
  {
    auto value = [&] (int k) { return chroma[k / COUNT][1 + k % COUNT]; };
#pragma unroll
    for (int k = 0; k < COUNT * N; k += 4)
      lanes[k / 4][threadIdx.x] = { value (k), value (k + 1), value (k + 2),
        value (k + 3) };
  }
};

template <int TAPS, int COUNT = 2, int N>
__device__ __forceinline__ void
filter_down (
    const ChromaRow<N> *rows, const float *weights, float (&chroma)[N][4])
{
#pragma unroll
  for (int t = 0; t < TAPS; t++)
#pragma unroll
    for (int first = 0; first < COUNT * N; first += 4) {
      const float4 taps = rows[t].lanes[first / 4][threadIdx.x];
#pragma unroll
      for (int k = first; k < first + 4; k++) {
        const float tap = (&taps.x)[k % 4];
        float &sum = chroma[k / COUNT][1 + k % COUNT];
        sum = t ? weights[t] * tap + sum : weights[t] * tap;
      }
    }
}

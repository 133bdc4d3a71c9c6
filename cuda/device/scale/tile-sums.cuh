/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Moving a tile's sums between lanes, and between warps. */
#pragma once

#include "device/scale/weight-layout.cuh"

/* Swaps the axes of a warp's 16x16 sums. */
static __device__ __forceinline__ void
transpose (float (&sums)[2][4])
{
  __shared__ float tiles[WARPS][FRAGMENT][FRAGMENT + 1];
  const int g = threadIdx.x / 4, t = threadIdx.x % 4;
#pragma unroll
  for (int k = 0; k < 8; k++)
    tiles[threadIdx.y][g + k / 4 * 8][4 * t + k % 4] =
        sums[k / 2 % 2][k / 4 * 2 + k % 2];
  __syncwarp ();
#pragma unroll
  for (int k = 0; k < 8; k++)
    sums[k / 2 % 2][k / 4 * 2 + k % 2] =
        tiles[threadIdx.y][4 * t + k % 4][g + k / 4 * 8];
  __syncwarp ();
}

/* Gives the first of each @n warps the whole of their @sums, each of which has
 * @centre added. They are added in one order, whatever the timing. Returns
 * whether this is that warp. */
template <int N>
static __device__ __forceinline__ bool
add_warps (unsigned n, float centre, float *sums)
{
  __shared__ float others[WARPS - 1][N][WARP_SIZE];
  const bool is_first = threadIdx.y % n == 0;
  if (!is_first)
#pragma unroll
    for (int i = 0; i < N; i++)
      others[threadIdx.y - 1][i][threadIdx.x] = sums[i] - centre;
  __syncthreads ();
  if (is_first)
#pragma unroll 1
    for (unsigned other = 0; other < n - 1; other++)
#pragma unroll
      for (int i = 0; i < N; i++)
        sums[i] += others[threadIdx.y + other][i][threadIdx.x];
  return is_first;
}

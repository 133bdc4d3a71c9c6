/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A strong reduction has too few tiles to fill the GPU. So several warps of a
 * block, and then several blocks, each filter a share of a tile's rows. Shares
 * are always added in one order, so the result does not depend on timing. */
#pragma once

#include "device/scale/tile-sums.cuh"

struct Sharing {
  unsigned warps[CTS_MAX_PASSES]; /* all of a block's, if blocks share too */
  float *shares;
  guint32 *arrivals;

  __device__ __forceinline__ int count (int pass) const
  {
    return warps[pass] * gridDim.z;
  }

  __device__ __forceinline__ int share (int pass) const
  {
    return warps[pass] * blockIdx.z + threadIdx.y % warps[pass];
  }

  /* Gives one warp the whole of the @sums of COUNT components, each share of
   * which has @centre added. Returns whether this is that warp. */
  template <int COUNT>
  __device__ __forceinline__ bool add (
      int pass, float centre, float *sums) const
  {
    return (warps[pass] == 1 ||
               add_warps<8 * COUNT> (warps[pass], centre, sums)) &&
        (gridDim.z == 1 || add_blocks<8 * COUNT> (centre, sums));
  }

private:
  /* The last block to arrive adds them up. */
  template <int N>
  __device__ __forceinline__ bool add_blocks (float centre, float *sums) const
  {
    static_assert (N * WARP_SIZE <= CTS_SHARE_FLOATS);
    const int tile = blockIdx.y * gridDim.x + blockIdx.x;
    float *all = shares + tile * gridDim.z * CTS_SHARE_FLOATS + threadIdx.x;
#pragma unroll
    for (int i = 0; i < N; i++)
      __stcg (&all[blockIdx.z * CTS_SHARE_FLOATS + i * WARP_SIZE],
          sums[i] - centre);
    __threadfence ();
    __syncwarp ();
    const bool is_last = threadIdx.x == 0 &&
        atomicInc (&arrivals[tile], gridDim.z - 1) == gridDim.z - 1;
    if (!__any_sync (~0u, is_last))
      return false;

    __threadfence ();
#pragma unroll
    for (int i = 0; i < N; i++)
      sums[i] = centre;
#pragma unroll 2
    for (unsigned block = 0; block < gridDim.z; block++)
#pragma unroll
      for (int i = 0; i < N; i++)
        sums[i] += __ldcg (&all[block * CTS_SHARE_FLOATS + i * WARP_SIZE]);
    return true;
  }
};

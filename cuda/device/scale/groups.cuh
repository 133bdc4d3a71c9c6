/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How the float filter's weights lie: the contract between it and weights.cu.
 *
 * Four neighbouring outputs are a group. Its band is the rows, or the quads of
 * columns, that any of them reads, and has four weights for each sample. */
#pragma once

#include "device/common/launch.cuh"

constexpr int GROUP = 4;

/* Where @sample of @group's band lies among the float4 of a table. Lanes read
 * neighbouring groups along x, and all read one along y. */
static __device__ __forceinline__ unsigned
group_index (const CtsBanding &banding, int n_groups, int group, int sample)
{
  return banding.texel_samples ? sample * n_groups + group
                               : group * banding.band_samples + sample;
}

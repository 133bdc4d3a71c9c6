/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The samples that a warp kernel leaves to a later one: those at an edge, and
 * those with too many taps. */
#pragma once

#include "device/common/launch.cuh"

/* Of a heavy entry. At most, each sample has a warp. */
constexpr int LEAST_SPLIT = 3, MOST_SPLIT = 5;

/* Some of the samples in a small block, by rows. */
struct Deferred {
  static constexpr int WIDTH = 8, HEIGHT = 4;

  uint32_t lanes;
  uint16_t y;
  uint16_t column : 12, pass : 1;
  uint16_t split : 3; /* 1 << @split warps share it; above 0, it is heavy */

  /* Each lane that shares a sample is left some hundred @taps. */
  static __device__ __forceinline__ int split_for (float taps)
  {
    int split = 0;
#pragma unroll
    for (int more = LEAST_SPLIT; more <= MOST_SPLIT; more++)
      split = taps <= 40 << more ? split : more;
    return split;
  }
};

/* Light entries fill it from the start, and heavy ones from the end. It has
 * room for all the step's samples. */
struct Queue {
  Deferred *entries;
  int length;
  struct Counters {
    guint32 light, heavy, claimed, finished_blocks;
  } * counters;

  /* For a whole warp, of whose lanes each may bring an entry of one split. */
  __device__ __forceinline__ void add (Deferred entry) const
  {
    const bool is_heavy = entry.split;
    const uint32_t bringers = __ballot_sync (~0u, entry.lanes);
    int first = 0;
    if (threadIdx.x == 0)
      first = atomicAdd (
          is_heavy ? &counters->heavy : &counters->light, __popc (bringers));
    const int place = __shfl_sync (~0u, first, 0) +
        __popc (bringers & ((1u << threadIdx.x) - 1));
    if (entry.lanes)
      entries[is_heavy ? length - 1 - place : place] = entry;
  }
};

/* For a kernel whose warps make @rows each. */
void prepare_deferred (const CtsStep *step, int rows, CtsPrepared *prepared);

/* Makes the samples in the queue, and empties it. */
cudaError_t launch_deferred (const CtsLaunch *launch);

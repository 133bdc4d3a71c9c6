/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The samples that a warp kernel leaves to another: those at an edge, those
 * with too many taps, and those to whose map nothing fits. They are listed once
 * for a plan, as its map is fitted. */
#pragma once

#include "device/common/launch.cuh"
#include "plan/filter/faces.h"

/* Of a heavy entry. At most, each sample has a warp. */
constexpr int LEAST_SPLIT = 3, MOST_SPLIT = 5;

/* A fitting kernel may sort its tiles by cost into this many ranks. */
constexpr int N_RANKS = 16;

/* A cell of samples. */
struct Deferred {
  static constexpr int WIDTH = 8, HEIGHT = 4;

  uint32_t column : 12, row : 13, pass : 1;
  uint32_t split : 3; /* 1 << @split warps share it; above 0, it is heavy */
};

/* Shares out work whose pieces differ widely in cost. A warp's first pieces
 * follow from its number, and it claims each further one. */
struct Claims {
  guint32 claimed, finished_blocks; /* 0 between launches */

  /* For a whole block. @own is this warp's number, which gives it @rounds
   * pieces.
   */
  template <typename Work>
  __device__ __forceinline__ void share (
      int count, int rounds, int own, Work work)
  {
    const int warps = blockDim.y * gridDim.x, given = rounds * warps;
#pragma unroll 1
    for (int i = own; i < count;) {
      work (i);
      i += warps;
      if (i >= given && count > given)
        i = given +
            __shfl_sync (~0u, threadIdx.x ? 0 : atomicAdd (&claimed, 1), 0);
    }
    __syncthreads ();
    if (count > given && threadIdx.x + threadIdx.y == 0 &&
        atomicInc (&finished_blocks, gridDim.x - 1) == gridDim.x - 1)
      claimed = 0;
  }
};

/* It has room for all the step's samples, or is not used. */
struct Queue {
  /* Light entries fill it from the start, and heavy ones from the end. Those
   * that are probed in a pyramid come after that. */
  enum Kind {
    LIGHT,
    HEAVY,
    PROBED,
    N_KINDS
  };

  struct List {
    guint32 counts[N_KINDS];
    Deferred entries[1];
  } * list;
  int length;
  /* These are 0 between launches. */
  struct Counters {
    guint32 added[N_KINDS], placed[N_RANKS], fitted_blocks; /* for fitting */
    /* For the queue's two kernels, and the one beside them. */
    Claims entries, probed, tiles;
  } * counters;

  __device__ __forceinline__ Deferred &at (Kind kind, int index) const
  {
    return list->entries[kind == HEAVY ? length - 1 - index
                                       : (kind == PROBED) * length + index];
  }

  /* The cell at @x, @y of pass @p, whose samples have up to so many @taps. Each
   * lane that shares a sample is left some hundred. */
  __device__ __forceinline__ void add (const CtsWarp &warp, int p, int x, int y,
      float taps, bool is_probed) const
  {
    uint32_t split = 0;
#pragma unroll
    for (int more = LEAST_SPLIT; more <= MOST_SPLIT; more++)
      split = taps <= 40 << more ? split : more;
    /* At a seam even a few taps are slow. */
    split = split || !cts_warp_has_seams (&warp) || taps < 100 ? split
                                                               : LEAST_SPLIT;
    const Kind kind = is_probed ? PROBED : (split ? HEAVY : LIGHT);
    at (kind, atomicAdd (&counters->added[kind], 1)) = { (uint32_t) x /
          Deferred::WIDTH,
      (uint32_t) y / Deferred::HEIGHT, (uint32_t) p, split };
  }

  /* Every thread of a fitting kernel ends with this. The kernel before reads
   * another queue, so only the last block waits for it. That block leaves the
   * counts of what was @placed, if they are wanted. */
  __device__ __forceinline__ void close (guint32 *placed = nullptr) const
  {
    const unsigned blocks = gridDim.x * gridDim.y;
    __syncthreads ();
    if (threadIdx.x + threadIdx.y > 0)
      return;
    __threadfence ();
    if (atomicInc (&counters->fitted_blocks, blocks - 1) < blocks - 1)
      return;
#pragma unroll
    for (int i = 0; i < N_KINDS; i++) {
      const guint32 count = atomicExch (&counters->added[i], 0);
      if (length)
        list->counts[i] = count;
    }
#pragma unroll
    for (int i = 0; i < N_RANKS; i++) {
      const guint32 count = atomicExch (&counters->placed[i], 0);
      if (placed)
        placed[i] = count;
    }
    await_previous_kernel ();
  }

  /* The kernel that makes the other samples starts and ends with these. The
   * queue's kernel comes before it, and has waited for the input and the fit,
   * so both can run at once. */
  __device__ __forceinline__ void start_beside () const
  {
    if (length)
      admit_next_kernel ();
    else
      await_previous_kernel ();
  }

  __device__ __forceinline__ void end_beside () const
  {
    if (blockIdx.x == gridDim.x - 1)
      await_previous_kernel ();
  }
};

void prepare_deferred (const CtsStep *step, CtsPrepared *prepared);

/* Makes the samples in the queue. */
cudaError_t launch_deferred (const CtsLaunch *launch);

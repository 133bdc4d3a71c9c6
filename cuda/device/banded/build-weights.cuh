/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds the banded kernel's tables. For most steps that happens in the first
 * frame's own launch, so a map that changes at every frame costs no more
 * launches. Blocks may start in any order, so they draw tickets: the first ones
 * build, and the rest wait only for blocks that are running. */
#pragma once

#include "device/banded/write-weights.cuh"
#include "device/common/launch.cuh"

struct BandBuilder {
  /* Of a microsecond each: over ten seconds, where a band takes microseconds.
   */
  static constexpr int MAX_POLLS = 1 << 24;

  guint64 stamp;
  guint32 *tickets;
  int n_jobs, n_bands;
  struct Job {
    int first_band;
    CtsAxis axis;
    CtsTable table;
  } jobs[CTS_MAX_AXES];

  /* Whether run<true>() serves @launch. Every instance of the banded kernel
   * holds a copy of that, so it leaves out the rare cases. */
  static bool is_plain (const CtsLaunch *launch)
  {
    bool plain = !launch->prepared->tables.splits;
    for_each_axis (launch->step, &launch->prepared->tables,
        [&] (const CtsAxis &axis, const CtsTable &) {
          plain &= cts_axis_clamps (&axis) && !axis.interlaced;
        });
    return plain;
  }

  void init (const CtsLaunch *launch)
  {
    stamp = launch->prepared->tables.stamp;
    tickets = launch->prepared->tables.tickets;
    for_each_axis (launch->step, &launch->prepared->tables,
        [&] (const CtsAxis &axis, const CtsTable &table) {
          jobs[n_jobs++] = { n_bands, axis, table };
          n_bands += cts_div_up (axis.n_out, table.banding.outputs);
        });
  }

  /* For a whole block. */
  template <bool PLAIN>
  __device__ __forceinline__ void run (int band) const
  {
    if (band >= n_bands)
      return;
    int j = n_jobs - 1;
#pragma unroll 1
    while (jobs[j].first_band > band)
      j--;
    Job job = jobs[j];
    if (PLAIN) {
      job.axis.address = CTS_ADDRESS_CLAMP;
      job.axis.interlaced = false;
    }
    BandWriter (job.axis, job.table.banding)
        .write (job.table, band - job.first_band, stamp);
  }

  /* For every block of the grid; the last takes the counter back to 0. Returns
   * the ticket as a place in the grid. */
  __device__ __forceinline__ uint3 draw_ticket () const
  {
    __shared__ uint2 place;
    if (threadIdx.x == 0 && threadIdx.y == 0) {
      const unsigned ticket = atomicInc (tickets, gridDim.x * gridDim.y - 1);
      place = { ticket % gridDim.x, ticket / gridDim.x };
    }
    __syncthreads ();
    /* The shuffles show the compiler that a warp stays together. */
    return { __shfl_sync (~0u, place.x, 0), __shfl_sync (~0u, place.y, 0) };
  }

  /* A copy in each kernel would lengthen the build by half. */
  __device__ __noinline__ void run_plainly (int band) const
  {
    run<true> (band);
  }

  /* Each lane names one band; all return when all of those can be read. Asking
   * more often would slow the blocks that build. */
  __device__ __forceinline__ void await (const CtsBand *band) const
  {
#pragma unroll 1
    for (int polls = 0;; __nanosleep (1000)) {
      guint64 seen;
      asm volatile("ld.acquire.gpu.global.u64 %0, [%1];"
                   : "=l"(seen)
                   : "l"(&band->stamp)
                   : "memory");
      if (seen == stamp)
        break;
      if (++polls == MAX_POLLS)
        __trap ();
    }
    __syncwarp ();
  }
};

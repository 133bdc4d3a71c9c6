/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds the banded kernel's tables. For most plans that happens in the first
 * blocks of the first frame's own launch, so a map that changes at every frame
 * costs no more launches. The other blocks wait for the bands that they read.
 * This assumes that a GPU starts a grid's blocks in order, as CUB's own
 * kernels do. CUDA does not promise it. */
#pragma once

#include "device/band-writer.cuh"
#include "device/launch.cuh"

struct BandBuilder {
  guint64 stamp;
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
    bool plain = true;
    for_each_axis (launch->plan, launch->tables,
        [&] (const CtsAxis &axis, const CtsTable &) {
          plain &= cts_axis_clamps (&axis) && !axis.interlaced;
        });
    return plain;
  }

  void init (const CtsLaunch *launch)
  {
    stamp = launch->tables->stamp;
    for_each_axis (launch->plan, launch->tables,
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

  /* Each lane names one band; all return when all of those can be read. Asking
   * more often would slow the blocks that build. */
  __device__ __forceinline__ void await (const CtsBand *band) const
  {
#pragma unroll 1
    for (;; __nanosleep (1000)) {
      guint64 seen;
      asm volatile("ld.acquire.gpu.global.u64 %0, [%1];"
                   : "=l"(seen)
                   : "l"(&band->stamp)
                   : "memory");
      if (seen == stamp)
        break;
    }
    __syncwarp ();
  }
};

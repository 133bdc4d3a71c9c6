/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds tables of weights. For most steps of the banded kernel that happens in
 * the first frame's own launch, so a map that changes at every frame costs no
 * more launches. The first blocks of its grid build a band each, and the rest
 * wait for theirs. Blocks may start in any order, so one that waits too long
 * builds all that nobody has claimed. From then on it waits only for running
 * blocks.
 */
#pragma once

#include "device/scale/write-weights.cuh"
#include "device/common/launch.cuh"

template <int AXES>
struct BandBuilder {
  /* Of a microsecond each, where a band takes a few. */
  static constexpr int PATIENT_POLLS = 200, MAX_POLLS = 1 << 24;

  guint64 stamp;
  int n_jobs, n_bands;
  struct Job {
    int first_band;
    CtsAxis axis;
    CtsTable table;
  } jobs[AXES];

  /* Whether run<true>() serves @launch. Every instance of the banded kernel
   * holds a copy of that, so it leaves out the rare cases. */
  static bool is_plain (const CtsLaunch *launch)
  {
    bool plain = true;
    int n_axes = 0;
    for_each_axis (launch->step, &launch->prepared->tables,
        [&] (const CtsAxis &axis, const CtsTable &) {
          plain &= cts_axis_clamps (&axis) && !axis.interlaced;
          n_axes++;
        });
    return plain && n_axes <= AXES;
  }

  void init (const CtsLaunch *launch)
  {
    stamp = launch->prepared->tables.stamp;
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

  /* For a whole block, which either @builds its own band, or has each lane name
   * one @band or none. It returns when all of those can be read. */
  template <bool INLINE>
  __device__ __forceinline__ void provide (
      bool builds, const CtsBand *band) const
  {
    int first = blockIdx.y * gridDim.x + blockIdx.x, end = first + 1;
    if (!builds) {
      if (!__syncthreads_or (!await (band, PATIENT_POLLS)))
        return;
      first = 0;
      end = n_bands;
    }
#pragma unroll 1
    for (int i = first; i < end; i++)
      INLINE ? run<true> (i) : run_plainly (i);
    __syncthreads ();
    if (!builds && __syncthreads_or (!await (band, MAX_POLLS)))
      __trap ();
  }

private:
  /* A copy in each kernel would lengthen the build by half. */
  __device__ __noinline__ void run_plainly (int band) const
  {
    run<true> (band);
  }

  /* Asking more often would slow the blocks that build. */
  __device__ __forceinline__ bool await (const CtsBand *band, int polls) const
  {
#pragma unroll 1
    for (; band && polls > 0; polls--, __nanosleep (1000)) {
      guint64 seen;
      asm volatile("ld.acquire.gpu.global.u64 %0, [%1];"
                   : "=l"(seen)
                   : "l"(&band->stamp)
                   : "memory");
      if (seen == stamp)
        break;
    }
    return polls > 0;
  }
};

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One sample of a cell in the queue, from its position to its store. */
#pragma once

#include "device/tensor/write-item.cuh"
#include "device/warp/sampler.cuh"

/* What a sample sees through one lens. */
struct Sight {
  const CtsPosition &pos;
  uint32_t seed;
  float share; /* of that lens; 0 if it is not wanted */
};

/* For a whole warp, whose lanes share a @sample if their numbers differ only in
 * the bits from @lowest to below @end. Adds up their parts, and returns the
 * @total of all their weights. */
__device__ __forceinline__ float
join_parts (const CtsSampler *sampler, int lowest, int end, float total,
    CtsSample *sample)
{
#pragma unroll 1
  for (int d = lowest; d < end; d *= 2) {
    total += __shfl_xor_sync (~0u, total, d);
    sample->coverage += __shfl_xor_sync (~0u, sample->coverage, d);
    CTS_EACH_COMPONENT (sampler, c)
      sample->pixel[c] += __shfl_xor_sync (~0u, sample->pixel[c], d);
  }
  return total;
}

struct QueuedSample {
  const WarpParams &params;
  const int p, x, y;
  const bool is_wanted =
      x < params.io.writers[p].width && y < params.io.writers[p].height;
  CtsSample main = {}, chroma = {};
  float edge = 0;

  /* Samples count by rows. */
  __device__ __forceinline__ QueuedSample (
      const WarpParams &params, Deferred cell, int index)
      : params (params), p (cell.pass),
        x (cell.column * Deferred::WIDTH + index % Deferred::WIDTH),
        y (cell.row * Deferred::HEIGHT + index / Deferred::WIDTH)
  {
  }

  /* For a whole warp. Calls @add with each lens's sight, to blend the sources
   * into @main and @chroma. */
  template <typename Add>
  __device__ __forceinline__ void look (Add add)
  {
    float share = 1;
#pragma unroll 1
    for (int lens = 0; lens < 2 && __any_sync (~0u, share > 0); lens++) {
      const CtsPosition pos = locate_generally (params, p, lens, x, y);
      edge = lens ? edge : is_wanted * pos.coverage;
      add (Sight{ pos, cts_sample_seed (x, y), edge > 0 ? share : 0 });
      share = edge > 0 ? pos.other_lens : 0;
    }
  }

  __device__ __forceinline__ void write ()
  {
    const int *counts = params.passes[p].counts;
    float pixels[1][1][4];
    if (!is_wanted)
      return;
    chroma = counts[CTS_SOURCE_CHROMA] ? chroma : main;
    main = counts[CTS_SOURCE_MAIN] ? main : chroma;
    const float coverage = edge > 0 ? edge * main.coverage : 0;
    cts_sample_finish (
        &params.io.color, CTS_PASS_FULL, edge, &main, &chroma, pixels[0][0]);
    if (!(edge > 0))
      cts_pixel_set_border (&params.io.color, pixels[0][0]);
    write_pixels_or_item<CTS_PASS_FULL> (params.io, p, x, y, pixels);
    write_coverage<1> (params.io, p, x, y, &coverage);
  }
};

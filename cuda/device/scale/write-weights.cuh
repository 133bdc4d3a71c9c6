/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One block makes one band of a table of weights. A frame waits for it,
 * so several lanes share each output's row. */
#pragma once

#include <cuda_fp16.h>

#include "device/scale/weight-layout.cuh"
#include "device/common/bands.cuh"

/* Combines @value over the lanes whose numbers differ in bits @lo to @hi / 2.
 */
template <typename T, typename Combine>
static __device__ __forceinline__ T
across_lanes (T value, int lo, int hi, Combine combine)
{
#pragma unroll
  for (int d = 1; d < WARP_SIZE; d *= 2)
    if (d >= lo && d < hi)
      value = combine (value, __shfl_xor_sync (~0u, value, d));
  return value;
}

class BandWriter
{
  static constexpr int THREADS = WARPS * WARP_SIZE;
  static constexpr int MIN_LANES = THREADS / (2 * FRAGMENT);
  static constexpr int KEPT = 4; /* a lane's further weights are made twice */

  const CtsAxis &axis;
  const CtsBanding &banding;
  const int thread = threadIdx.y * WARP_SIZE + threadIdx.x;
  const int lanes; /* that share a row */
  const int part, output; /* this lane among those, and its row in the band */
  CtsTaps taps;

  __device__ __forceinline__ float row_sum (float value) const
  {
    return across_lanes (
        value, 1, lanes, [] (float a, float b) { return a + b; });
  }

  /* The least @lo and the greatest @hi in the block. */
  __device__ __forceinline__ int2 find_span (int lo, int hi) const
  {
    __shared__ int2 spans[WARPS];
    lo = across_lanes (
        lo, MIN_LANES, WARP_SIZE, [] (int a, int b) { return min (a, b); });
    hi = across_lanes (
        hi, MIN_LANES, WARP_SIZE, [] (int a, int b) { return max (a, b); });
    if (threadIdx.x == 0)
      spans[threadIdx.y] = { lo, hi };
    __syncthreads ();
#pragma unroll
    for (const int2 &span : spans) {
      lo = min (lo, span.x);
      hi = max (hi, span.y);
    }
    return { lo, hi };
  }

  __device__ __forceinline__ int place_of (int start, int i) const
  {
    return place_in_band (axis, banding, taps.row, start, i);
  }

  __device__ __forceinline__ CtsBand find_blocks () const
  {
    const int2 band = find_band (axis, banding, taps.row, [&] (int lo, int hi) {
      if (axis.address == CTS_ADDRESS_WRAP)
        __syncthreads ();
      return find_span (lo, hi);
    });
    const int block = block_samples (banding),
              unit = max (banding.texel_samples, 1);
    const int lead = banding.is_aligned ? band.x * unit & (block - 1) : 0;
    return { band.x - over (lead, unit),
      over (lead + band.y + block - 1, block) };
  }

  static __device__ __forceinline__ int over (int x, int power_of_2)
  {
    return x >> (31 - __clz (power_of_2));
  }

  /* Rounding errors go into a second part of each weight. Without one, the
   * smallest weight takes the sum of them, which it holds most exactly. So a
   * row's sum survives half precision, and flat stays flat. */
  __device__ __forceinline__ void write_row (half *halves, int start)
  {
    const int count = taps.row.count, margin = cts_taps_margin (&axis, &taps);
    const float unit = banding.texel_samples ? X_WEIGHT_SCALE : Y_WEIGHT_SCALE;
    float inside = 0, border = 0, written = 0, scale = 0, least = 0;
    unsigned smallest = ~0u; /* its magnitude's bits, then its index */

    /* One turn sums the weights, and a second writes them. */
    float kept[KEPT] = {};
#pragma unroll 1
    for (int writes = 0; writes < 2; writes++) {
#pragma unroll 1
      for (int i = part - margin, k = 0; i < count + margin; i += lanes, k++) {
        float weight = 0;
#pragma unroll
        for (int n = 0; n < KEPT; n++)
          weight = n == k ? kept[n] : weight;
        if (!writes || k >= KEPT)
          weight = cts_taps_weight (&axis, &taps, i);
#pragma unroll
        for (int n = 0; n < KEPT; n++)
          kept[n] = n == k ? weight : kept[n];
        const bool is_border = i < 0 || i == count;
        inside += is_border ? 0 : weight;
        border += is_border ? weight : 0;
        if (!writes || is_border || weight == 0)
          continue;
        weight = banding.is_exact ? rintf (weight * scale) : weight * scale;
        half *slot =
            halves + weight_index (banding, output, place_of (start, i));
        const half high = *slot = __float2half_rn (weight);
        const float rounded = __half2float (high);
        if (banding.parts == 2)
          slot[WARP_SIZE * sizeof (uint4) / sizeof (half)] =
              __float2half_rn (weight - rounded);
        written += rounded;
        const unsigned key = (__half_as_ushort (high) & 0x7fff) << 16 | i;
        least = key < smallest ? rounded : least;
        smallest = min (smallest, key);
      }
      if (!writes)
        scale = unit *
            cts_row_normalize (&taps.row, row_sum (inside), row_sum (border));
    }

    const float missing = taps.row.coverage * unit - row_sum (written);
    const unsigned winner = across_lanes (
        smallest, 1, lanes, [] (unsigned a, unsigned b) { return min (a, b); });
    if (banding.parts == 1 && winner == smallest && winner != ~0u)
      halves[weight_index (
          banding, output, place_of (start, winner & 0xffff))] =
          __float2half_rn (least + missing);
  }

public:
  __device__ __forceinline__ BandWriter (
      const CtsAxis &axis, const CtsBanding &banding)
      : axis (axis), banding (banding),
        lanes (banding.outputs == FRAGMENT ? 2 * MIN_LANES : MIN_LANES),
        part (thread & (lanes - 1)), output (over (thread, lanes))
  {
  }

  /* Unless another block has claimed the band. Whoever then reads @stamp in it
   * can read all of it. */
  __device__ __forceinline__ void write (
      const CtsTable &table, int index, guint64 stamp)
  {
    const int o = index * banding.outputs + output;
    const bool claims = thread == 0 &&
        atomicExch ((unsigned long long *) &table.bands[index].claim, stamp) !=
            stamp;
    taps = cts_axis_taps (&axis, o);
    const CtsBand band = find_blocks ();
    if (!__syncthreads_or (claims))
      return;

    uint4 *fragments =
        table.fragments + (size_t) index * banding.band_fragments * WARP_SIZE;
    /* An empty band has a block of zeros. */
    const int size =
        max (band.n_blocks, 1) * block_fragments (banding) * WARP_SIZE;
#pragma unroll 1
    for (int i = thread; i < size; i += THREADS)
      fragments[i] = {};
    __syncthreads ();

    write_row ((half *) fragments, band.start * max (banding.texel_samples, 1));
    if (part == 0 && o < axis.n_out)
      table.rows[o] = taps.row;
    __syncthreads ();

    if (thread == 0) {
      *(int2 *) &table.bands[index] = { band.start, band.n_blocks };
      asm volatile("st.release.gpu.global.u64 [%0], %1;" ::"l"(
                       &table.bands[index].stamp),
                   "l"(stamp)
                   : "memory");
    }
  }
};

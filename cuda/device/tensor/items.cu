/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Brings a batch's items to the device, and builds their weights. It reads them
 * from pinned memory itself, which is sooner than a copy could start. */
#include "device/tensor/items.cuh"

namespace
{

constexpr int THREADS = 1024;
constexpr int LANES = 4; /* that share an output's taps */

struct Params {
  const CtsItem *items;
  guint8 *work;
  const float *map;
};

/* Reads across the bus are slow, so no word is read twice. */
template <typename Part>
__device__ __forceinline__ void
fetch_part (Part *own, const Part *pinned)
{
  static_assert (sizeof (Part) / sizeof (uint64_t) <= THREADS);
  if (threadIdx.x < sizeof (Part) / sizeof (uint64_t))
    ((uint64_t *) own)[threadIdx.x] =
        __ldcv ((const unsigned long long *) pinned + threadIdx.x);
  __syncthreads ();
}

__device__ __forceinline__ float
sum_lanes (float value)
{
#pragma unroll
  for (int d = 1; d < LANES; d *= 2)
    value += __shfl_xor_sync (~0u, value, d);
  return value;
}

/* In both kernels, the last tensor is complete, so nothing still reads the work
 * memory, and the wait for the kernel before comes last. */

__global__ void
__launch_bounds__ (THREADS) maps_kernel (const __grid_constant__ Params params)
{
  CtsItem *item = (CtsItem *) params.work + blockIdx.x;

  admit_next_kernel ();
  fetch_part (item, params.items + blockIdx.x);
  if (threadIdx.x == 0)
    item->warp.map.camera.table = params.map;
  await_previous_kernel ();
}

/* A block serves one axis of one item. */
__global__ void
__launch_bounds__ (THREADS) axes_kernel (const __grid_constant__ Params params)
{
  const int s = blockIdx.y / 2, a = blockIdx.y % 2, lane = threadIdx.x % LANES;
  __shared__ CtsItemAxis own;

  admit_next_kernel ();
  fetch_part (&own, &params.items[blockIdx.x].filter[s][a]);
  if (threadIdx.x == THREADS - 1)
    ((CtsItem *) params.work)[blockIdx.x].filter[s][a] = own;

  const CtsAxis &axis = own.axis;
  const Weights weights (params.work, own);
  const int n_out = axis.n_out;
#pragma unroll 1
  for (int first = threadIdx.x / WARP_SIZE * (WARP_SIZE / LANES); first < n_out;
       first += THREADS / LANES) {
    const int o =
        min (first + (int) threadIdx.x % WARP_SIZE / LANES, n_out - 1);
    CtsTaps taps = cts_axis_taps (&axis, o);
    const int count = taps.row.count, margin = cts_taps_margin (&axis, &taps);
    double inside = 0;
    float border = 0;
#pragma unroll 1
    for (int i = lane - margin; i < count + margin; i += LANES) {
      const float weight = cts_taps_weight (&axis, &taps, i);
      if (i >= 0 && i < count)
        inside += weights.taps[(size_t) i * n_out + o] = weight;
      else
        border += weight;
    }
    const float scale = cts_row_normalize (
        &taps.row, sum_lanes ((float) inside), sum_lanes (border));
    if (lane == 0)
      weights.rows[o] = { taps.row, scale };
  }
  await_previous_kernel ();
}

/* The main source always has components. */
int
count_axes (const CtsStep *step)
{
  return step->passes[0].sources[CTS_SOURCE_CHROMA].count ? 4 : 2;
}

} // namespace

gsize
cts_batch_place (const CtsStep *step, CtsItem *items, int n_items)
{
  gsize bytes = n_items * sizeof *items;
  for (int i = 0; i < n_items && step->kind == CTS_STEP_FILTER; i++)
    for (int k = 0; k < count_axes (step); k++) {
      CtsItemAxis &own = items[i].filter[k / 2][k % 2];
      own.offset = (bytes + sizeof (ItemRow) - 1) & -sizeof (ItemRow);
      bytes = own.offset +
          own.axis.n_out *
              (sizeof (ItemRow) + own.axis.max_taps * sizeof (float));
    }
  return bytes;
}

cudaError_t
launch_items (const CtsLaunch *launch)
{
  const Params params = { launch->items, launch->work, launch->map };

  if (launch->step->kind == CTS_STEP_WARP)
    return launch_kernel (maps_kernel, launch->n_items,
        sizeof (CtsItem) / sizeof (uint64_t), launch, params);
  return launch_kernel (axes_kernel,
      dim3 (launch->n_items, count_axes (launch->step)), THREADS, launch,
      params);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Brings a batch's items to the device, and builds their weights. It reads them
 * from pinned memory itself, which is sooner than a copy could start. */
#include "device/tensor/items.cuh"

namespace
{

constexpr int THREADS = 256;

struct Params {
  const CtsItem *items;
  guint8 *work;
  const float *map;
  bool is_warp;
};

/* A block serves one axis of one item. The last tensor is complete, so nothing
 * still reads the work memory, and the wait for the kernel before comes last.
 */
__global__ void
__launch_bounds__ (THREADS) items_kernel (const __grid_constant__ Params params)
{
  constexpr int WORDS = sizeof (CtsItem) / sizeof (uint32_t);
  static_assert (WORDS <= THREADS);
  __shared__ CtsItem item;
  uint32_t *const words = (uint32_t *) &item;

  admit_next_kernel ();
  if (threadIdx.x < WORDS)
    words[threadIdx.x] =
        __ldcv ((const uint32_t *) (params.items + blockIdx.x) + threadIdx.x);
  __syncthreads ();
  if (params.is_warp && threadIdx.x == 0)
    item.warp.map.camera.table = params.map;
  __syncthreads ();
  if (blockIdx.y == 0 && threadIdx.x < WORDS)
    ((uint32_t *) params.work)[blockIdx.x * WORDS + threadIdx.x] =
        words[threadIdx.x];

  if (!params.is_warp && !item.is_empty) {
    const int s = blockIdx.y / 2, a = blockIdx.y % 2;
    const CtsAxis axis = item.filter.axes[s][a];
    const Weights weights (params.work, item, s, a);
#pragma unroll 1
    for (int o = threadIdx.x; o < axis.n_out; o += THREADS)
      weights.rows[o] = cts_axis_row (&axis, o, weights.taps + o, axis.n_out);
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
    for (int k = 0; k < count_axes (step) && !items[i].is_empty; k++) {
      const CtsAxis &axis = items[i].filter.axes[k / 2][k % 2];
      items[i].filter.offsets[k / 2][k % 2] = bytes;
      bytes += axis.n_out * (sizeof (CtsRow) + axis.max_taps * sizeof (float));
    }
  return bytes;
}

cudaError_t
launch_items (const CtsLaunch *launch)
{
  const bool is_warp = launch->step->kind == CTS_STEP_WARP;
  return launch_kernel (items_kernel,
      dim3 (launch->n_items, is_warp ? 1 : count_axes (launch->step)), THREADS,
      launch, Params{ launch->items, launch->work, launch->map, is_warp });
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A batch whose maps keep the axes. A warp filters a strip of input columns
 * down into shared memory, and each lane then adds those across to its own
 * column of outputs. So the cost follows the samples read, at any ratio. */
#include "device/common/quads.cuh"
#include "device/tensor/items.cuh"

namespace
{

constexpr int WARPS = 4, ROWS = 8; /* in a block; of a warp's outputs */
constexpr int STRIP = 64; /* input columns */
constexpr int AT_ONCE = 3; /* taps whose fetches are in flight together */

struct Params : BatchParams {
  Quads quads;
  bool transposes;
};

/* By component, four rows, and column. The padding spreads the banks. */
using Strip = float4[3][ROWS / 4][STRIP + 1];

/* A warp's tile in one source, which has COUNT components from FIRST. */
template <int FIRST, int COUNT>
class Source
{
  const Params &params;
  Strip &strip;
  const CtsAxis *const axes;
  const Weights across, down;
  const int n_across = axes[0].n_out, n_down = axes[1].n_out;
  /* The lane's output along each axis. That along y is for filter_down(). */
  const int x, y;
  const CtsRow column = across.rows[x], row = down.rows[y];

  /* Fills the strip with @n_quads from sample @left. */
  __device__ __forceinline__ void filter_down (int left, int n_quads) const
  {
    const int lo = axes[1].lo, n_in = axes[1].n_in;
#pragma unroll 1
    for (int q = threadIdx.x / ROWS; q < n_quads; q += WARP_SIZE / ROWS) {
      float sums[COUNT][4] = {};
#pragma unroll 1
      for (int first = 0; first < row.count; first += AT_ONCE) {
        float weights[AT_ONCE];
        uint4 words[AT_ONCE];
        auto place = [&] (int i) {
          const int v = row.first + min (first + i, row.count - 1);
          return float2{ left / 4 + q + .5f,
            lo + (v < n_in ? v : v - n_in) + .5f };
        };
#pragma unroll
        for (int i = 0; i < AT_ONCE; i++)
          weights[i] = first + i < row.count
              ? down.taps[(size_t) (first + i) * n_down + y]
              : 0;
#pragma unroll
        for (int k = 0; k < COUNT; k++) {
          if (k == 0 || !params.quads.share[FIRST + k == 2])
            params.quads.fetch<AT_ONCE, COUNT == 3> (
                params.reader, FIRST + k, words, place);
#pragma unroll
          for (int i = 0; i < 4 * AT_ONCE; i++)
            sums[k][i % 4] += weights[i / 4] *
                params.quads.code<true> (FIRST + k, (&words[i / 4].x)[i % 4]);
        }
      }
#pragma unroll
      for (int i = 0; i < 4 * COUNT; i++)
        (&strip[i / 4][threadIdx.x % ROWS / 4][4 * q + i % 4]
                .x)[threadIdx.x % 4] = sums[i / 4][i % 4];
    }
  }

  /* Adds the lane's taps from sample @from to before @to. Its first tap is at
   * @start, and the strip's first column at @left. */
  __device__ __forceinline__ void add_across (
      int left, int start, int from, int to, float (&sums)[ROWS][4]) const
  {
#pragma unroll 3
    for (int i = from; i < to; i++) {
      const float weight = across.taps[(size_t) (i - start) * n_across + x];
#pragma unroll
      for (int k = 0; k < COUNT * ROWS / 4; k++) {
        const float4 four = strip[k % COUNT][k / COUNT][i - left];
#pragma unroll
        for (int r = 0; r < 4; r++)
          sums[k / COUNT * 4 + r][FIRST + k % COUNT] += weight * (&four.x)[r];
      }
    }
  }

public:
  __device__ __forceinline__ Source (
      const Params &params, Strip &strip, int own_x, int top)
      : params (params), strip (strip),
        axes (params.item ().filter.axes[FIRST]),
        across (params.work, params.item (), FIRST, 0),
        down (params.work, params.item (), FIRST, 1),
        x (min (own_x, n_across - 1)),
        y (min (top + (int) threadIdx.x % ROWS, n_down - 1))
  {
  }

  __device__ __forceinline__ void run (ItemPixels<ROWS> &pixels) const
  {
    const int lo = axes[0].lo, n_in = axes[0].n_in;
    /* Under `wrap`, a row's last taps are a period back. */
#pragma unroll 1
    for (int back = 0; back <= n_in; back += n_in) {
      const int start = lo + column.first - back;
      const int from = max (start, lo),
                to = min (start + column.count, lo + n_in);
      const int end = -least_in_warp (from < to ? -to : 0);
      int left = 0;
#pragma unroll 1
      for (; (left = least_in_warp (
                  max (from, left) < to ? max (from, left) & -4 : end)) < end;
           left += STRIP) {
        filter_down (left, min (cts_div_up (end - left, 4), STRIP / 4));
        __syncwarp ();
        add_across (
            left, start, max (from, left), min (to, left + STRIP), pixels.sums);
        __syncwarp ();
      }
    }
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
      const float share = column.coverage * __shfl_sync (~0u, row.coverage, r);
#pragma unroll
      for (int s = FIRST; s < CTS_N_SOURCES; s++)
        pixels.coverages[r][s] = share;
    }
  }
};

__global__ void
__launch_bounds__ (WARPS *WARP_SIZE, 6)
    batch_filter_kernel (const __grid_constant__ Params params)
{
  __shared__ Strip strips[WARPS];
  /* The shuffle shows the compiler that a warp stays together. */
  const int warp = __shfl_sync (~0u, threadIdx.y, 0);
  const int x = blockIdx.x * WARP_SIZE + threadIdx.x,
            top = (blockIdx.y * WARPS + warp) * ROWS;
  ItemPixels<ROWS> pixels = {};

  await_previous_kernel ();
  if (!params.item ().is_empty) {
    if (params.counts[CTS_SOURCE_MAIN] == 3)
      Source<0, 3> (params, strips[warp], x, top).run (pixels);
    else
      Source<0, 1> (params, strips[warp], x, top).run (pixels);
    if (params.counts[CTS_SOURCE_CHROMA])
      Source<1, 2> (params, strips[warp], x, top).run (pixels);
  }
  params.write (pixels, [&] (int r) {
    return params.transposes ? int2{ top + r, x } : int2{ x, top + r };
  });
}

cudaError_t
launch_batch_filter (const CtsLaunch *launch)
{
  const CtsAxis *axes = cts_pass_axes (launch->step->passes);
  Params params = {};

  params.init (launch);
  params.quads = choices_in<Quads> (launch->prepared);
  params.transposes = launch->step->transposed;
  if (const cudaError_t status = launch_items (launch))
    return status;
  return launch_kernel (batch_filter_kernel,
      dim3 (cts_div_up (axes[0].n_out, WARP_SIZE),
          cts_div_up (axes[1].n_out, WARPS * ROWS), launch->n_items),
      dim3 (WARP_SIZE, WARPS), launch, params);
}

} // namespace

bool
cts_batch_filter_prepare (const CtsKernel *, const CtsStep *step,
    const CtsCapabilities *, CtsPrepared *prepared)
{
  if (step->kind != CTS_STEP_FILTER)
    return false;
  choices_in<Quads> (prepared) = Quads::prepare (step, prepared);
  prepared->launch = launch_batch_filter;
  return true;
}

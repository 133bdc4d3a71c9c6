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
constexpr int SIDE_BY_SIDE = WARP_SIZE / ROWS; /* lanes that share a row */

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
  const CtsItemAxis *const axes;
  const Weights across, down;
  const int n_across = axes[0].axis.n_out, n_down = axes[1].axis.n_out;
  /* The lane's output along each axis. That along y is for filter_down(). */
  const int x, y;
  const ItemRow column = across.rows[x], row = down.rows[y];

  /* Fills N quads for each lane, from the strip's quad @first on. They share
   * each tap's weight and row. */
  template <int N>
  __device__ __forceinline__ void filter_quads (int left, int first) const
  {
    const int lo = axes[1].axis.lo, n_in = axes[1].axis.n_in;
    const int own = first + threadIdx.x / ROWS;
    const float u = left / 4 + own + .5f, *tap = down.taps + y;
    float sums[COUNT][4 * N] = {};

#pragma unroll 2
    for (int v = row.first; v < row.first + row.count; v++, tap += n_down) {
      const float weight = *tap;
      uint4 words[N];
      auto place = [&] (int i) {
        return float2{ u + SIDE_BY_SIDE * i,
          lo + (v < n_in ? v : v - n_in) + .5f };
      };
#pragma unroll
      for (int k = 0; k < COUNT; k++) {
        auto add = [&] (auto are_bytes) {
#pragma unroll
          for (int i = 0; i < 4 * N; i++)
            sums[k][i] += weight *
                params.quads.code<true, decltype (are_bytes)::value> (
                    FIRST + k, (&words[i / 4].x)[i % 4]);
        };
        if (k == 0 || !params.quads.share[FIRST + k == 2])
          params.quads.fetch<N, COUNT == 3> (
              params.reader, FIRST + k, words, place);
        if (params.quads.bytes)
          add (std::true_type ());
        else
          add (std::false_type ());
      }
    }
#pragma unroll
    for (int k = 0; k < COUNT; k++)
#pragma unroll
      for (int i = 0; i < 4 * N; i++)
        (&strip[k][threadIdx.x % ROWS / 4]
               [4 * (own + SIDE_BY_SIDE * (i / 4)) + i % 4]
                   .x)[threadIdx.x % 4] = sums[k][i] * row.scale;
  }

  /* Fills the strip with at least @n_quads from sample @left. */
  __device__ __forceinline__ void filter_down (int left, int n_quads) const
  {
    if (COUNT == 1 && n_quads > 3 * SIDE_BY_SIDE) {
      filter_quads<4> (left, 0);
    } else if (COUNT == 1 && n_quads > 2 * SIDE_BY_SIDE) {
      filter_quads<3> (left, 0);
    } else {
#pragma unroll 1
      for (int first = 0; first < n_quads; first += 2 * SIDE_BY_SIDE)
        filter_quads<2> (left, first);
    }
  }

  /* Adds the lane's taps from sample @from to before @to. Its first tap is at
   * @start, and the strip's first column at @left. */
  __device__ __forceinline__ void add_across (
      int left, int start, int from, int to, float (&sums)[ROWS][4]) const
  {
#pragma unroll 3
    for (int i = from; i < to; i++) {
      const float weight =
          across.taps[(size_t) (i - start) * n_across + x] * column.scale;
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
      : params (params), strip (strip), axes (params.item ().filter[FIRST]),
        across (params.work, axes[0]), down (params.work, axes[1]),
        x (min (own_x, n_across - 1)),
        y (min (top + (int) threadIdx.x % ROWS, n_down - 1))
  {
  }

  __device__ __forceinline__ void run (ItemPixels<ROWS> &pixels) const
  {
    const int lo = axes[0].axis.lo, n_in = axes[0].axis.n_in;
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
__launch_bounds__ (WARPS *WARP_SIZE, 5)
    batch_filter_kernel (const __grid_constant__ Params params)
{
  __shared__ Strip strips[WARPS];
  /* The shuffle shows the compiler that a warp stays together. */
  const int warp = __shfl_sync (~0u, threadIdx.y, 0);
  const int x = blockIdx.x * WARP_SIZE + threadIdx.x,
            top = (blockIdx.y * WARPS + warp) * ROWS;
  ItemPixels<ROWS> pixels = {};

  await_previous_kernel ();
  if (params.item ().filter[0][0].axis.n_out > 0) {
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

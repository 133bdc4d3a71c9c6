/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The general separable kernel: any format, ratio and address mode, in single
 * precision. It filters rows from the texture into shared memory, then columns
 * from there. */

#include "device/common/launch.cuh"
#include "device/common/fetch.cuh"
#include "device/common/store.cuh"

namespace
{

constexpr int TILE = 32; /* outputs each way, and input rows at a time */
constexpr int WARPS = 8;
constexpr int EACH = TILE / WARPS; /* rows for each thread */
constexpr int RUN = 32; /* taps that are summed plainly */

struct Axis {
  CtsAxis map;
  const CtsRow *rows;
  const float *weights;

  __device__ __forceinline__ CtsRow row (int o) const
  {
    return o < map.n_out ? rows[o] : CtsRow{};
  }

  __device__ __forceinline__ float weight (int o, int i) const
  {
    return weights[(size_t) i * map.n_out + o];
  }
};

struct Source {
  int count;
  Axis axes[2];
};

struct Params {
  CtsIo io;
  LaunchGrid launch_grid;
  bool transposed;

  Source sources[CTS_MAX_PASSES][CTS_N_SOURCES];
};

/* Kahan's sum. Over thousands of taps a plain one drifts by whole codes. */
struct Sum {
  float value = 0, lost = 0;

  __device__ __forceinline__ void add (float term)
  {
    float corrected = term - lost, next = value + corrected;
    lost = (next - value) - corrected;
    value = next;
  }
};

using Lines = float[4][TILE][TILE];

/* Filters input rows @top to @bottom - 1 along x, for output column @ox. */
template <int FIRST, int COUNT>
__device__ __forceinline__ void
filter_rows (const CtsIo &io, const Source &source, int ox, const CtsRow &row,
    int top, int bottom, Lines &lines)
{
  const Axis &axis = source.axes[0];
  const CtsFetcher fetcher = { io.reader, io.reader.texel_mode };
#pragma unroll 1
  for (int y = top + threadIdx.y; y < bottom; y += WARPS) {
    Sum sums[4];
    for (int start = 0; start < row.count; start += RUN) {
      float run[4] = {};
#pragma unroll 2
      for (int i = start; i < min (start + RUN, row.count); i++) {
        float pixel[4], weight = axis.weight (ox, i);
        cts_fetch (&fetcher, FIRST, COUNT, cts_row_index (&axis.map, &row, i),
            source.axes[1].map.lo + y, pixel);
        if (COUNT == 4)
          cts_pixel_premultiply (&io.color, pixel);
#pragma unroll
        for (int c = FIRST; c < FIRST + COUNT; c++)
          run[c] += weight * pixel[c];
      }
#pragma unroll
      for (int c = FIRST; c < FIRST + COUNT; c++)
        sums[c].add (run[c]);
    }
#pragma unroll
    for (int c = FIRST; c < FIRST + COUNT; c++)
      lines[c][y - top][threadIdx.x] = sums[c].value;
  }
}

/* Calls @visit (input row, tap) for the taps of @row from @top to @bottom - 1.
 */
template <typename Visit>
__device__ __forceinline__ void
for_each_tap (const CtsRow &row, int n_in, int top, int bottom, Visit visit)
{
  /* The second turn is the part of a wrapped row that ran past the end. */
  for (int first = row.first; first + row.count > 0; first -= n_in)
    for (int y = max (first, top); y < min (first + row.count, bottom); y++)
      visit (y, y - first);
}

/* The input rows that the tile's outputs read. Uniform across the block. */
__device__ __forceinline__ void
find_rows (const Axis &axis, int tile_y, int *lo, int *hi)
{
  CtsRow row = axis.row (tile_y + threadIdx.x);
  bool wraps = row.first + row.count > axis.map.n_in;
  *lo = row.count ? (wraps ? 0 : row.first) : INT_MAX;
  *hi = row.count ? min (row.first + row.count, axis.map.n_in) : 0;
  for (int d = 1; d < TILE; d *= 2) {
    *lo = min (*lo, __shfl_xor_sync (~0u, *lo, d));
    *hi = max (*hi, __shfl_xor_sync (~0u, *hi, d));
  }
}

template <int FIRST, int COUNT>
__device__ __forceinline__ void
filter_source (const CtsIo &io, const Source &source, int ox, int tile_y,
    Lines &lines, float pixels[EACH][1][4], float coverages[EACH])
{
  const Axis &axis = source.axes[1];
  const int oy = tile_y + threadIdx.y * EACH, n_in = axis.map.n_in;
  const CtsRow across = source.axes[0].row (ox);
  CtsRow down[EACH];
#pragma unroll
  for (int k = 0; k < EACH; k++)
    down[k] = axis.row (oy + k);

  Sum sums[EACH][4];
  int lo, hi;
  find_rows (axis, tile_y, &lo, &hi);
  for (int top = lo; top < hi; top += TILE) {
    const int bottom = min (top + TILE, hi);
    bool wanted = false;
#pragma unroll
    for (int k = 0; k < EACH; k++) {
      int end = down[k].first + down[k].count;
      wanted |= (down[k].first < bottom && end > top) || end - n_in > top;
    }
    if (!__syncthreads_or (wanted))
      continue;
    filter_rows<FIRST, COUNT> (io, source, ox, across, top, bottom, lines);
    __syncthreads ();

#pragma unroll
    for (int k = 0; k < EACH; k++) {
      float run[4] = {};
      for_each_tap (down[k], n_in, top, bottom, [&] (int y, int tap) {
        float weight = axis.weight (oy + k, tap);
#pragma unroll
        for (int c = FIRST; c < FIRST + COUNT; c++)
          run[c] += weight * lines[c][y - top][threadIdx.x];
      });
#pragma unroll
      for (int c = FIRST; c < FIRST + COUNT; c++)
        sums[k][c].add (run[c]);
    }
  }

#pragma unroll
  for (int k = 0; k < EACH; k++) {
    coverages[k] = across.coverage * down[k].coverage;
#pragma unroll
    for (int c = FIRST; c < FIRST + COUNT; c++)
      pixels[k][0][c] = sums[k][c].value;
  }
}

/* A block makes 32x32 samples of a pass, and a thread 4 along the input's y. */
__global__ void
__launch_bounds__ (TILE *WARPS, 2)
    separable (const __grid_constant__ Params params)
{
  __shared__ Lines lines;
  int pass, column, row;
  await_previous_kernel ();
  if (!params.launch_grid.locate (blockIdx, &pass, &column, &row))
    return;

  const CtsIo &io = params.io;
  const Source &main = params.sources[pass][CTS_SOURCE_MAIN];
  const Source &chroma = params.sources[pass][CTS_SOURCE_CHROMA];
  const int ox = column * TILE + threadIdx.x, tile_y = row * TILE;
  float pixels[EACH][1][4] = {}, coverages[EACH] = {},
        chroma_coverages[EACH] = {};

  if (main.count == 1)
    filter_source<0, 1> (io, main, ox, tile_y, lines, pixels, coverages);
  else if (main.count == 3)
    filter_source<0, 3> (io, main, ox, tile_y, lines, pixels, coverages);
  else if (main.count == 4)
    filter_source<0, 4> (io, main, ox, tile_y, lines, pixels, coverages);
  if (chroma.count)
    filter_source<1, 2> (
        io, chroma, ox, tile_y, lines, pixels, chroma_coverages);

#pragma unroll
  for (int k = 0; k < EACH; k++) {
    const float chroma_coverage =
        chroma.count ? chroma_coverages[k] : coverages[k];
    cts_pixel_complete (&io.color, coverages[k], chroma_coverage, pixels[k][0]);
    const int at[2] = { ox, (int) (tile_y + threadIdx.y * EACH + k) };
    write_coverage<1> (
        io, pass, at[params.transposed], at[!params.transposed], &coverages[k]);
  }
  /* The same 4 pixels, as a row rather than a column. */
  auto &quad = reinterpret_cast<float (&)[1][EACH][4]> (pixels);
  const int oy = tile_y + threadIdx.y * EACH;
  if (params.transposed)
    write_pixels<CTS_PASS_FULL, Depth::ANY> (
        io.color, io.writers[pass], oy, ox, 1, quad);
  else
    write_pixels<CTS_PASS_FULL, Depth::ANY> (
        io.color, io.writers[pass], ox, oy, 1, pixels);
}

} // namespace

static cudaError_t
launch_separable (const CtsLaunch *launch)
{
  if (!launch->prepared->tables.are_built)
    if (const cudaError_t status = cts_tables_launch (launch))
      return status;

  Params params = { *launch->io };
  params.transposed = launch->step->transposed;

  for (int p = 0; p < launch->step->n_passes; p++) {
    const CtsPass &pass = launch->step->passes[p];
    const int size[2] = { pass.width, pass.height };
    params.launch_grid.add (p, cts_div_up (size[params.transposed], TILE),
        cts_div_up (size[!params.transposed], TILE));
    for (int s = 0; s < CTS_N_SOURCES; s++) {
      params.sources[p][s].count = pass.sources[s].count;
      for (int a = 0; a < 2; a++) {
        const CtsTable &table = launch->prepared->tables.axes[p][s][a];
        params.sources[p][s].axes[a] = { pass.sources[s].axes[a], table.rows,
          table.weights };
      }
    }
  }
  return launch_kernel (separable, params.launch_grid.grid (),
      dim3 (TILE, WARPS), launch, params);
}

bool
cts_general_filter_prepare (const CtsKernel *, const CtsStep *step,
    const CtsCapabilities *, CtsPrepared *prepared)
{
  prepared->launch = launch_separable;
  prepared->has_tables = true;
  return step->kind == CTS_STEP_FILTER;
}

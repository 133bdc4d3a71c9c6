/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The separable kernel for what the tensor cores cannot hold: any format, ratio
 * and address mode, in single precision. Each thread filters a column of the
 * input down into shared memory, and the rows are filtered from there. */
#include "device/common/launch.cuh"
#include "device/common/fetch.cuh"
#include "device/common/store.cuh"

namespace
{

constexpr int WARPS = 4, THREADS = WARPS * WARP_SIZE;
/* A tile's outputs. A thread has EACH of one column. */
constexpr int LEAST_WIDTH = 16, MOST_WIDTH = 64, HEIGHT = 8, EACH = 4;
/* Taps that are summed plainly. Down a column, so are as many of those sums. */
constexpr int RUN = WARP_SIZE;
constexpr int AT_ONCE = 4; /* rows that are fetched together */

struct Axis {
  CtsAxis map;
  const CtsRow *rows;
  const float *weights;

  __device__ __forceinline__ CtsRow row (int o) const
  {
    return o < map.n_out ? rows[o] : CtsRow{};
  }

  /* What @row, which is output @o's, gives to sample @i. */
  __device__ __forceinline__ float weight (
      int o, const CtsRow &row, int i) const
  {
    const int tap = i - row.first + (i < row.first ? map.n_in : 0);
    return tap < row.count && i < map.n_in
        ? weights[(size_t) tap * map.n_out + o]
        : 0;
  }

  /* The samples that @n outputs from @first read. For a whole warp. */
  __device__ __forceinline__ CtsRange span (int first, int n) const
  {
    CtsRange all = { INT_MAX, 0 };
#pragma unroll 1
    for (int i = threadIdx.x; i < n; i += WARP_SIZE) {
      const CtsRow own = row (first + i);
      const int end = own.first + own.count;
      if (own.count)
        all = { min (all.lo, end > map.n_in ? 0 : own.first),
          max (all.hi, min (end, map.n_in)) };
    }
#pragma unroll
    for (int d = 1; d < WARP_SIZE; d *= 2)
      all = { min (all.lo, __shfl_xor_sync (~0u, all.lo, d)),
        max (all.hi, __shfl_xor_sync (~0u, all.hi, d)) };
    return all;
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
  int width; /* of a tile */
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

struct Shared {
  float4 weights[RUN][HEIGHT / EACH];
  float4 columns[4][HEIGHT / EACH][THREADS];
};

/* Where a thread's outputs lie, along the input's axes. */
struct Place {
  int left, top, width; /* of the tile */
  int thread = threadIdx.y * WARP_SIZE + threadIdx.x;
  int column = thread % MOST_WIDTH, part = thread / MOST_WIDTH;
};

/* Components FIRST to before END of one source, in one tile. */
template <int FIRST, int END>
struct Filter {
  const CtsIo &io;
  const Axis &across, &down;
  const Place &place;
  Shared &shared;

  /* Fills in the weights of RUN rows from @y, and gives a bit for each that has
   * any. */
  __device__ __forceinline__ uint32_t load_weights (int y) const
  {
    __syncthreads ();
#pragma unroll
    for (int i = 0, k = threadIdx.y; i < HEIGHT / WARPS; i++, k += WARPS)
      ((float *) shared.weights[threadIdx.x])[k] = down.weight (
          place.top + k, down.row (place.top + k), y + threadIdx.x);
    __syncthreads ();
    bool any = false;
#pragma unroll
    for (const float4 &own : shared.weights[threadIdx.x])
      any |= own.x != 0 || own.y != 0 || own.z != 0 || own.w != 0;
    return __ballot_sync (~0u, any);
  }

  /* Adds the @wanted rows from @y of column @x to this thread's sums. */
  __device__ __forceinline__ void add_down (int x, int y, uint32_t wanted) const
  {
    float sums[4][HEIGHT] = {};
#pragma unroll 1
    for (int i = 0; wanted; i += AT_ONCE, wanted >>= AT_ONCE) {
      if (wanted % (1 << AT_ONCE) == 0)
        continue;
      Run<AT_ONCE, CTS_TEXELS_WORDS> words;
      float pixels[AT_ONCE][4];
      words.fetch_down<FIRST, END - FIRST> (
          io.reader, across.map.lo + x, down.map.lo + y + i);
      words.decode<FIRST, END - FIRST> (io.reader, pixels);
#pragma unroll
      for (int r = 0; r < AT_ONCE; r++) {
        const float4 weights[] = { shared.weights[i + r][0],
          shared.weights[i + r][1] };
        if (END == 4)
          cts_pixel_premultiply (&io.color, pixels[r]);
#pragma unroll
        for (int c = FIRST; c < END; c++)
#pragma unroll
          for (int k = 0; k < HEIGHT; k++)
            sums[c][k] += (&weights[k / EACH].x)[k % EACH] * pixels[r][c];
      }
    }
#pragma unroll
    for (int k = FIRST * HEIGHT; k < END * HEIGHT; k++)
      (&shared.columns[k / HEIGHT][k % HEIGHT / EACH][place.thread]
              .x)[k % EACH] += sums[k / HEIGHT][k % HEIGHT];
  }

  /* Filters rows @top to before @bottom of the columns from @left. */
  __device__ __forceinline__ void filter_down (
      int left, int right, int top, int bottom) const
  {
    const int x = left + place.thread;
#pragma unroll
    for (int k = FIRST * 2; k < END * 2; k++)
      shared.columns[k / 2][k % 2][place.thread] = {};
#pragma unroll 1
    for (int y = top; y < bottom; y += RUN) {
      const uint32_t wanted = load_weights (y);
      if (wanted && x < right)
        add_down (x, y, wanted);
    }
  }

  /* Adds those columns to the outputs of @row. */
  __device__ __forceinline__ void filter_across (
      const CtsRow &row, int left, int right, Sum (&sums)[EACH][4]) const
  {
    const float *weights = across.weights + place.left + place.column;
    /* The second turn is the part of a wrapped row that ran past the end. */
#pragma unroll 1
    for (int first = row.first; first + row.count > 0;
         first -= across.map.n_in) {
      const int end = min (first + row.count, right);
#pragma unroll 1
      for (int x = max (first, left); x < end;) {
        float run[EACH][4] = {};
#pragma unroll 2
        for (int stop = min (x + RUN, end); x < stop; x++) {
          const float weight = weights[(size_t) (x - first) * across.map.n_out];
#pragma unroll
          for (int c = FIRST; c < END; c++) {
            const float4 values = shared.columns[c][place.part][x - left];
#pragma unroll
            for (int k = 0; k < EACH; k++)
              run[k][c] += weight * (&values.x)[k];
          }
        }
#pragma unroll
        for (int k = FIRST * EACH; k < END * EACH; k++)
          sums[k % EACH][k / EACH].add (run[k % EACH][k / EACH]);
      }
    }
  }

  __device__ __forceinline__ void run (
      float (&pixels)[EACH][1][4], float (&coverages)[EACH]) const
  {
    const CtsRow row = place.column < place.width
        ? across.row (place.left + place.column)
        : CtsRow{};
    const CtsRange columns = across.span (place.left, place.width),
                   rows = down.span (place.top, HEIGHT);
    const int end = row.first + row.count;
    Sum sums[EACH][4];
#pragma unroll 1
    for (int left = columns.lo; left < columns.hi; left += THREADS)
#pragma unroll 1
      for (int top = rows.lo; top < rows.hi; top += RUN * RUN) {
        const int right = min (left + THREADS, columns.hi);
        if (!__syncthreads_or ((row.first < right && end > left) ||
                end - across.map.n_in > left))
          break;
        filter_down (left, right, top, min (top + RUN * RUN, rows.hi));
        __syncthreads ();
        filter_across (row, left, right, sums);
      }

#pragma unroll
    for (int k = 0; k < EACH; k++) {
      coverages[k] =
          row.coverage * down.row (place.top + place.part * EACH + k).coverage;
#pragma unroll
      for (int c = FIRST; c < END; c++)
        pixels[k][0][c] = sums[k][c].value;
    }
  }
};

__global__ void
__launch_bounds__ (THREADS, 4) separable (const __grid_constant__ Params params)
{
  __shared__ Shared shared;
  int pass, column, row;
  await_previous_kernel ();
  if (!params.launch_grid.locate (blockIdx, &pass, &column, &row))
    return;

  const CtsIo &io = params.io;
  const Source &main = params.sources[pass][CTS_SOURCE_MAIN];
  const Source &chroma = params.sources[pass][CTS_SOURCE_CHROMA];
  const Place place = { column * params.width, row * HEIGHT, params.width };
  float pixels[EACH][1][4] = {}, coverages[EACH] = {},
        chroma_coverages[EACH] = {};

  if (main.count == 1)
    Filter<0, 1>{ io, main.axes[0], main.axes[1], place, shared }.run (
        pixels, coverages);
  else if (main.count == 3)
    Filter<0, 3>{ io, main.axes[0], main.axes[1], place, shared }.run (
        pixels, coverages);
  else if (main.count == 4)
    Filter<0, 4>{ io, main.axes[0], main.axes[1], place, shared }.run (
        pixels, coverages);
  if (chroma.count)
    Filter<1, 3>{ io, chroma.axes[0], chroma.axes[1], place, shared }.run (
        pixels, chroma_coverages);
  if (place.column >= place.width)
    return;

  const int ox = place.left + place.column, oy = place.top + place.part * EACH;
#pragma unroll
  for (int k = 0; k < EACH; k++) {
    const float chroma_coverage =
        chroma.count ? chroma_coverages[k] : coverages[k];
    cts_pixel_complete (&io.color, coverages[k], chroma_coverage, pixels[k][0]);
    write_coverage<1> (io, pass, params.transposed ? oy + k : ox,
        params.transposed ? ox : oy + k, &coverages[k]);
  }
  /* The same 4 pixels, as a row rather than a column. */
  auto &quad = reinterpret_cast<float (&)[1][EACH][4]> (pixels);
  if (params.transposed)
    write_pixels<CTS_PASS_FULL, Depth::ANY> (
        io.color, io.writers[pass], oy, ox, 1, quad);
  else
    write_pixels<CTS_PASS_FULL, Depth::ANY> (
        io.color, io.writers[pass], ox, oy, 1, pixels);
}

/* The widest tile whose columns a block filters at once. */
int
width_for (const CtsAxis &axis)
{
  const double width = (THREADS - axis.max_taps) / fabs (axis.step);
  return (int) CLAMP (width, LEAST_WIDTH, MOST_WIDTH);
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
  params.width =
      width_for (launch->step->passes[0].sources[CTS_SOURCE_MAIN].axes[0]);

  for (int p = 0; p < launch->step->n_passes; p++) {
    const CtsPass &pass = launch->step->passes[p];
    const int size[2] = { pass.width, pass.height };
    params.launch_grid.add (p,
        cts_div_up (size[params.transposed], params.width),
        cts_div_up (size[!params.transposed], HEIGHT));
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
      dim3 (WARP_SIZE, WARPS), launch, params);
}

bool
cts_general_filter_prepare (const CtsKernel *, const CtsStep *step,
    const CtsCapabilities *, CtsPrepared *prepared)
{
  prepared->launch = launch_separable;
  prepared->has_tables = true;
  return step->kind == CTS_STEP_FILTER;
}

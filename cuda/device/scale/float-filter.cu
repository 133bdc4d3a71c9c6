/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The separable kernel in single precision, for any format, ratio and address
 * mode. A warp makes four rows by itself: each lane filters a quad of columns
 * down into shared memory, and then groups of outputs across from there. */
#include "device/common/bands.cuh"
#include "device/common/quads.cuh"
#include "device/common/store.cuh"
#include "device/scale/groups.cuh"

namespace
{

constexpr int WARPS = 4;
constexpr int MOST_GROUPS = 2 * WARP_SIZE; /* across a tile */
constexpr int ROUND = WARP_SIZE / 2; /* groups that a warp makes at once */
/* Over thousands of taps a plain sum drifts by whole codes, so rows are summed
 * in runs, as columns are. */
constexpr int RUN = 120;

struct Axis {
  CtsTable table;
  int n_out, n_groups;
  int end; /* from this quad or row on, a band is a period further back */

  __device__ __forceinline__ int2 band (int group) const
  {
    return group < n_groups ? *(const int2 *) &table.bands[group] : int2{};
  }

  __device__ __forceinline__ const float4 *weights (int group, int sample) const
  {
    return (const float4 *) table.weights +
        group_index (table.banding, n_groups, group, sample);
  }

  __device__ __forceinline__ float coverage (int o) const
  {
    return table.rows[min (o, n_out - 1)].coverage;
  }
};

struct Source {
  int count, width;
  Axis axes[2];
  Prefetch prefetch;
};

struct Choices {
  Quads quads;
  LaunchGrid launch_grid;
  int groups[CTS_MAX_PASSES]; /* across a tile */
  int channels; /* the most that a pass filters */
  bool transposed;
  bool skips_luma; /* pass 1 has no use for it, as between two matrices */
};

struct Params : Choices {
  CtsIo io;
  Source sources[CTS_MAX_PASSES][CTS_N_SOURCES];
};

/* One component, filtered down. The padding spreads the rows over the banks. */
using Columns = float4[GROUP][WARP_SIZE + 1];

/* A lane's part of a group, in every second row. */
using Pixels = float[2][GROUP][4];

/* The next quads from @from on that a tile reads, as many as a warp holds. With
 * none left, both ends are INT_MAX. @more says whether others follow. */
__device__ __forceinline__ CtsRange
next_window (const Axis &axis, int first, int n_groups, int from, bool *more)
{
  int lo = INT_MAX, hi = 0;
#pragma unroll
  for (int i = threadIdx.x, k = 0; k < MOST_GROUPS / WARP_SIZE;
       k++, i += WARP_SIZE) {
    const int2 band = i < n_groups ? axis.band (first + i) : int2{};
    const int end = band.x + band.y;
    if (band.y && min (end, axis.end) > from)
      lo = min (lo, band.x);
    if (end > axis.end && end - axis.table.banding.period > from)
      lo = axis.end - axis.table.banding.period;
    hi = max (hi, min (end, axis.end));
  }
  lo = max (least_in_warp (lo), from);
  hi = -least_in_warp (-hi);
  *more |= hi - WARP_SIZE > lo;
  return { lo, lo < hi ? min (hi, lo + WARP_SIZE) : INT_MAX };
}

/* Filters COUNT components from @c, which share words, down the quad at @u.
 * Fields are taken as subnormal numbers, which the weights make up for; but
 * with ALPHA, one component is weighed by that. */
template <int COUNT, bool ALPHA>
__device__ __forceinline__ void
filter_down (const Params &params, const Source &source, int c, int quad,
    int group, Columns *columns)
{
  constexpr int AT_ONCE = ALPHA || COUNT > 2 ? 4 : (COUNT > 1 ? 6 : 10);
  const Quads &quads = params.quads;
  const Axis &axis = source.axes[1];
  const int2 band = axis.band (group);
  const float4 *weights = axis.weights (group, 0);
  int row = 0;
#pragma unroll 1
  do {
    const bool is_first = row == 0;
    float sums[COUNT][GROUP][4] = {};
#pragma unroll 1
    for (const int end = min (row + RUN, band.y); row < end; row += AT_ONCE) {
      uint4 words[AT_ONCE], alphas[AT_ONCE];
      float rows[AT_ONCE];
#pragma unroll
      for (int i = 0; i < AT_ONCE; i++)
        rows[i] = (band.x + row + .5f) + i;
      if (band.x + row + AT_ONCE > axis.end)
#pragma unroll
        for (float &v : rows)
          v -= v > axis.end ? axis.table.banding.period : 0;
      auto place = [&] (int i) { return float2{ quad + .5f, rows[i] }; };
      quads.fetch<AT_ONCE, COUNT == 3> (params.io.reader, c, words, place);
      if (ALPHA)
        quads.fetch (params.io.reader, 3, alphas, place);

#pragma unroll
      for (int i = 0; i < AT_ONCE && (i % 2 || i == 0 || row + i < end); i++) {
        const float4 weight = weights[row + i];
#pragma unroll
        for (int k = 0; k < 4 * COUNT; k++) {
          const uint32_t word = (&words[i].x)[k % 4];
          float value = quads.field<(COUNT > 1)> (c + k / 4, word, 0);
          if (ALPHA) {
            float pixel[4] = { quads.code<true> (c, word), 0, 0,
              quads.code<true> (3, (&alphas[i].x)[k % 4]) };
            cts_pixel_premultiply (&params.io.color, pixel);
            value = c == 3 ? pixel[3] : pixel[0];
          }
#pragma unroll
          for (int r = 0; r < GROUP; r++)
            sums[k / 4][r][k % 4] += (&weight.x)[r] * value;
        }
      }
    }

#pragma unroll
    for (int k = 0; k < COUNT * GROUP; k++) {
      const float zero = quads.zeros[c + k / GROUP],
                  gain = ALPHA || zero == 0 ? 1 : zero;
      const float *sum = sums[k / GROUP][k % GROUP];
      float4 &to = columns[k / GROUP][k % GROUP][threadIdx.x];
      float4 before = {};
      if (!is_first)
        before = to;
      to = { before.x + gain * sum[0], before.y + gain * sum[1],
        before.z + gain * sum[2], before.w + gain * sum[3] };
    }
  } while (row < band.y);

  /* Floats in a row's padding may not be numbers. */
  if (COUNT == 1 && 4 * quad + 4 > source.width)
#pragma unroll 1
    for (int k = GROUP * (source.width - 4 * quad); k < GROUP * 4; k++)
      (&columns[0][k % GROUP][threadIdx.x].x)[k / GROUP] = 0;
}

/* Adds the @window to components FIRST to before END of a @group. */
template <int FIRST, int END>
__device__ __forceinline__ void
filter_across (const Axis &axis, int group, int2 band, CtsRange window,
    const Columns *columns, Pixels &pixels)
{
  /* The second turn is the part of a wrapped band that ran past the end. */
#pragma unroll 1
  for (int start = band.x;; start -= axis.table.banding.period) {
    const int first = max (start, window.lo),
              count = min (start + band.y, window.hi) - first;
    const float4 *weights = axis.weights (group, 4 * (first - start));
    const float4 *values = &columns[0][threadIdx.x % 2][first - window.lo];
#pragma unroll 1
    for (int q = 0; q < count; q++, values++) {
      float4 weight[4];
#pragma unroll
      for (int i = 0; i < 4; i++, weights += axis.n_groups)
        weight[i] = *weights;
#pragma unroll
      for (int k = 2 * FIRST; k < 2 * END; k++) {
        const float4 value = values[(k - 2 * FIRST) * 2 * (WARP_SIZE + 1)];
#pragma unroll
        for (int i = 0; i < 4 * GROUP; i++)
          pixels[k % 2][i % GROUP][k / 2] +=
              (&weight[i / GROUP].x)[i % GROUP] * (&value.x)[i / GROUP];
      }
    }
    if (start + band.y <= axis.end)
      return;
  }
}

/* Swaps the axes of the group that two lanes hold. */
template <int FIRST, int END>
__device__ __forceinline__ void
transpose (Pixels &pixels)
{
  const bool is_odd = threadIdx.x % 2;
#pragma unroll
  for (int c = FIRST; c < END; c++) {
    float turned[2][GROUP];
#pragma unroll
    for (int k = 0; k < 4; k++) {
      const float even = pixels[k / 2][k % 2 * 2][c],
                  odd = pixels[k / 2][k % 2 * 2 + 1][c];
      const float given = __shfl_xor_sync (~0u, is_odd ? even : odd, 1);
      turned[k % 2][k / 2 * 2] = is_odd ? given : even;
      turned[k % 2][k / 2 * 2 + 1] = is_odd ? odd : given;
    }
#pragma unroll
    for (int k = 0; k < 2 * GROUP; k++)
      pixels[k / GROUP][k % GROUP][c] = turned[k / GROUP][k % GROUP];
  }
}

/* One warp's tile of pass @p. */
template <CtsPassKind KIND, bool ALPHA>
struct Tile {
  static constexpr int FIRST = Written<KIND>::first;
  static constexpr int END = KIND == CTS_PASS_LUMA ? 1 : 3 + ALPHA;

  const Params &params;
  const int p, left, down; /* in groups */
  Columns *const columns; /* by component, from FIRST */
  const CtsIo &io = params.io;
  const Source &main = params.sources[p][CTS_SOURCE_MAIN];
  const Source &chroma = params.sources[p][CTS_SOURCE_CHROMA];
  const bool reads_main = KIND == CTS_PASS_LUMA ||
      (KIND == CTS_PASS_FULL && !(p > 0 && params.skips_luma));
  const bool reads_chroma = KIND == CTS_PASS_CHROMA ||
      (KIND == CTS_PASS_FULL && !ALPHA && chroma.count);

  __device__ __forceinline__ void fill (const CtsRange windows[2]) const
  {
    const int end = KIND == CTS_PASS_FULL && !reads_chroma ? main.count : END;
    __syncwarp ();
#pragma unroll 1
    for (int c = !reads_main; c < end;) {
      const bool of_chroma = reads_chroma && c > 0;
      const Source &source = of_chroma ? chroma : main;
      const CtsRange window = of_chroma ? windows[1] : windows[0];
      const int count =
          KIND == CTS_PASS_LUMA || ALPHA || !params.quads.share[c > 0] ? 1
                                                                       : 3 - c;
      const int quad = window.lo + threadIdx.x;
      Columns *to = columns + c - FIRST;
      if (threadIdx.x >= window.hi - window.lo)
        ;
      else if (count == 1)
        filter_down<1, ALPHA> (params, source, c, quad, down, to);
      else if (KIND == CTS_PASS_CHROMA || c > 0)
        filter_down<2, false> (params, source, 1, quad, down, to);
      else
        filter_down<3, false> (params, source, 0, quad, down, to);
      c += count;
    }
    __syncwarp ();
  }

  __device__ __forceinline__ void add (
      int i, const CtsRange windows[2], Pixels &pixels) const
  {
    auto band_of = [&] (const Source &source) {
      return i < params.groups[p] ? source.axes[0].band (left + i) : int2{};
    };
    if (KIND == CTS_PASS_FULL && (ALPHA || main.count > 1))
      filter_across<0, END> (
          main.axes[0], left + i, band_of (main), windows[0], columns, pixels);
    else if (reads_main)
      filter_across<0, 1> (
          main.axes[0], left + i, band_of (main), windows[0], columns, pixels);
    if (reads_chroma)
      filter_across<1, 3> (chroma.axes[0], left + i, band_of (chroma),
          windows[1], columns + 1 - FIRST, pixels);
  }

  /* The picture's share in each pixel, by @source's weights. */
  __device__ __forceinline__ void find_coverages (
      const Source &source, int x, int y, float coverages[2 * GROUP]) const
  {
    const Axis &across = source.axes[params.transposed],
               &along = source.axes[!params.transposed];
    const float rows[2] = { along.coverage (y), along.coverage (y + 2) };
#pragma unroll
    for (int i = 0; i < GROUP; i++) {
      const float column = across.coverage (x + i);
      coverages[i] = column * rows[0];
      coverages[GROUP + i] = column * rows[1];
    }
  }

  __device__ __forceinline__ void write (int i, Pixels &pixels) const
  {
    const CtsWriter &writer = io.writers[p];
    const int corner[2] = { GROUP * (left + i), GROUP * down };
    const int x = params.transposed ? corner[1] : corner[0];
    const int y = (params.transposed ? corner[0] : corner[1]) + threadIdx.x % 2;
    if (params.transposed)
      transpose<FIRST, END> (pixels);
    if (i >= params.groups[p] || x >= writer.width)
      return;

    CtsColor color = io.color;
    color.has_alpha = ALPHA;
    color.has_chroma |= KIND != CTS_PASS_FULL || ALPHA;
    color.premultiply &= KIND == CTS_PASS_FULL;
    bool is_whole = true;
    if (writer.has_border || io.coverage) {
      float coverages[2][2 * GROUP];
      find_coverages (
          KIND == CTS_PASS_CHROMA ? chroma : main, x, y, coverages[0]);
      find_coverages (reads_chroma ? chroma : main, x, y, coverages[1]);
#pragma unroll
      for (int k = 0; k < 2 * GROUP; k++)
        is_whole &= (coverages[0][k] == 1) & (coverages[1][k] == 1);
      if (!is_whole)
#pragma unroll
        for (int k = 0; k < 2 * GROUP; k++)
          cts_pixel_complete (&color, coverages[0][k], coverages[1][k],
              pixels[k / GROUP][k % GROUP]);
      if (KIND != CTS_PASS_CHROMA) {
        write_coverage<GROUP> (io, p, x, y, coverages[0]);
        write_coverage<GROUP> (io, p, x, y + 2, coverages[0] + GROUP);
      }
    }
    if (is_whole && KIND == CTS_PASS_FULL)
#pragma unroll
      for (int k = 0; k < 2 * GROUP; k++)
        if (ALPHA)
          cts_pixel_complete (&color, 1, 1, pixels[k / GROUP][k % GROUP]);
        else
          cts_pixel_supply (&color, pixels[k / GROUP][k % GROUP]);

    uint32_t codes[2][GROUP][4];
    round_pixels<KIND, Depth::ANY> (io.color, x, y, 2, pixels, codes);
    write_codes_unrolled<KIND> (writer, x, y, 2, codes);
  }

  __device__ __forceinline__ void run () const
  {
    const Axis *axes = (KIND == CTS_PASS_CHROMA ? chroma : main).axes;
    const int n_groups = min (params.groups[p], axes[0].n_groups - left);
    CtsRange windows[2];
    bool holds_all = false;
    if (down >= axes[1].n_groups)
      return;

#pragma unroll 1
    for (int done = 0; done < n_groups; done += ROUND) {
      const int i = done + threadIdx.x / 2;
      /* Sums over earlier windows wait in memory, since most tiles have none.
       */
      volatile float earlier[2 * GROUP * (END - FIRST)];
      if (!holds_all)
        windows[0] = windows[1] = {};
#pragma unroll 1
      for (bool is_first = true;; is_first = false) {
        bool more = false;
        if (!holds_all) {
#pragma unroll
          for (int s = 0; s < CTS_N_SOURCES; s++)
            if (s ? reads_chroma : reads_main)
              windows[s] = next_window ((s ? chroma : main).axes[0], left,
                  n_groups, windows[s].hi, &more);
          fill (windows);
          holds_all = is_first && !more;
        }
        Pixels pixels = {};
        add (i, windows, pixels);
        auto each = [&] (auto use) {
#pragma unroll
          for (int k = 0; k < 2 * GROUP * (END - FIRST); k++)
            use (earlier[k], pixels[k % 2][k / 2 % GROUP][FIRST + k / 8]);
        };
        if (!is_first)
          each ([] (volatile float &kept, float &sum) { sum += kept; });
        if (!more) {
          write (i, pixels);
          break;
        }
        each ([] (volatile float &kept, float &sum) { kept = sum; });
      }
    }
  }
};

/* Unless JOINT, pass 0 is luma and pass 1 chroma. */
template <bool JOINT, bool ALPHA>
__global__ void
__launch_bounds__ (WARPS *WARP_SIZE, JOINT ? 5 : 6)
    float_filter (const __grid_constant__ Params params)
{
  extern __shared__ Columns all_columns[];
  int pass, column, row;
  const bool has_tile =
      params.launch_grid.locate (blockIdx, &pass, &column, &row, JOINT);
  if (has_tile && threadIdx.y < CTS_N_SOURCES)
    params.sources[pass][threadIdx.y].prefetch.issue (
        row * params.launch_grid.columns[pass] + column, threadIdx.x);
  await_previous_kernel ();
  if (!has_tile)
    return;

  /* The shuffle shows the compiler that a warp stays together. */
  const int warp = __shfl_sync (~0u, threadIdx.y, 0);
  const int left = column * params.groups[pass], down = row * WARPS + warp;
  Columns *columns = all_columns + warp * params.channels;
  if constexpr (JOINT)
    Tile<CTS_PASS_FULL, ALPHA>{ params, pass, left, down, columns }.run ();
  else if (pass == 0)
    Tile<CTS_PASS_LUMA, false>{ params, 0, left, down, columns }.run ();
  else
    Tile<CTS_PASS_CHROMA, false>{ params, 1, left, down, columns }.run ();
}

cudaError_t
launch_float_filter (const CtsLaunch *launch)
{
  const CtsStep *step = launch->step;
  if (!launch->prepared->tables.are_built)
    if (const cudaError_t status = cts_tables_launch (launch))
      return status;

  Params params = { choices_in<Choices> (launch->prepared), *launch->io };
  const LaunchGrid &tiles = params.launch_grid;
  const bool full = cts_step_is_full (step);
  for (int p = 0; p < step->n_passes; p++)
    for (int s = 0; s < CTS_N_SOURCES; s++) {
      const CtsSource &from = step->passes[p].sources[s];
      Source &to = params.sources[p][s];
      if (!from.count)
        continue;
      to = { from.count,
        cts_div_up (step->in.width, cts_format_sub (step->in.format, s, 0)) };
      for (int a = 0; a < 2; a++) {
        const CtsTable &table = launch->prepared->tables.axes[p][s][a];
        to.axes[a] = { table, from.axes[a].n_out,
          cts_div_up (from.axes[a].n_out, GROUP),
          band_end (table.banding, from.axes[a]) };
      }
      if (p == 0 || !full)
        to.prefetch.init (launch, cts_source_first (s), from.axes,
            tiles.columns[p] * tiles.rows[p]);
    }
  return launch_kernel (step->color.has_alpha ? float_filter<true, true>
          : full                              ? float_filter<true, false>
                                              : float_filter<false, false>,
      tiles.grid (), dim3 (WARP_SIZE, WARPS), launch, params,
      WARPS * params.channels * sizeof (Columns));
}

/* As many as read one window, in whole rounds if that wastes little. Where that
 * is few, a tile reads several windows rather than most columns twice. */
int
count_groups (const CtsAxis &axis)
{
  const double outputs =
      1 + (4 * WARP_SIZE - 4 - axis.max_taps) / fabs (axis.step);
  const int groups = (int) CLAMP (outputs / GROUP, 2, MOST_GROUPS);
  return groups > ROUND && groups % ROUND < ROUND / 2 ? groups / ROUND * ROUND
                                                      : groups;
}

} // namespace

bool
cts_float_filter_prepare (const CtsKernel *, const CtsStep *step,
    const CtsCapabilities *, CtsPrepared *prepared)
{
  if (step->kind != CTS_STEP_FILTER)
    return false;

  const CtsColor &color = step->color;
  const bool subnormal = !color.has_alpha &&
      !cts_component_is_float (step->in.format->components[0]);
  Choices &choices = choices_in<Choices> (prepared);
  choices.quads = Quads::prepare (step, prepared);
  choices.channels = cts_step_is_full (step) ? 3 + color.has_alpha : 2;
  choices.transposed = step->transposed;
  choices.skips_luma = cts_step_chroma_skips_luma (step) &&
      step->passes[1].sources[CTS_SOURCE_CHROMA].count;
  for (int p = 0; p < step->n_passes; p++) {
    const CtsAxis *axes = cts_pass_axes (&step->passes[p]);
    choices.groups[p] = count_groups (axes[0]);
    choices.launch_grid.add (p,
        cts_div_up (axes[0].n_out, GROUP * choices.groups[p]),
        cts_div_up (axes[1].n_out, GROUP * WARPS));
    for (int s = 0; s < CTS_N_SOURCES; s++)
      for (int a = 0; a < 2 && step->passes[p].sources[s].count; a++) {
        CtsBanding &banding = prepared->tables.axes[p][s][a].banding;
        banding =
            cut_axis (step->passes[p].sources[s].axes[a], GROUP, a ? 0 : 4);
        /* Rows are weighed in pairs. */
        banding.band_samples += -banding.band_samples & 3;
        banding.gain = a && subnormal ? 0x1p126f : 1;
      }
  }
  int *columns = choices.launch_grid.columns;
  columns[0] = MAX (columns[0], columns[1]);
  prepared->launch = launch_float_filter;
  prepared->has_tables = true;
  return true;
}

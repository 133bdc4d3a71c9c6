/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Warps that reduce, with kernels that lean. A tile takes bilinear samples on a
 * lattice that lies along the output's axes, and filters those separably.
 * Neighbours share them, so an input sample costs two to four fetches at any
 * reduction or turn.
 *
 * Tiles that the lattice cannot make are left to a second launch, of a kernel
 * that filters each sample by itself. */
#include "device/common/fetch.cuh"
#include "device/common/store.cuh"
#include "device/warp/params.cuh"
#include "plan/filter/warp-sample.h"

namespace
{

constexpr int WARPS = 5, THREADS = WARPS * WARP_SIZE; /* a 2:1 tile's columns */
constexpr int BLOCKS = 4; /* on a multiprocessor */
constexpr int MOST_WIDTH = 32, TAPS = 2 * MOST_REACH;
constexpr int RUN = 4, RUNS = MOST_WIDTH / RUN; /* of outputs, in a row */

struct Params {
  WarpParams warp;
  /* By component: how many from it on are read together, and the texture that
   * interpolates them. */
  int together[4];
  cudaTextureObject_t linear[4];
};

/* In shared memory. Cell m of the lattice runs from the centre of output m to
 * the next, and tap q of its points is for output m + 1 - MOST_REACH + q. */
struct Lattice {
  Patch patch;
  float4 sums[4][TILE_ROWS][RUNS];
  float weights[2][MOST_POINTS][TAPS];
  /* Some cells' columns, filtered down: by channel and row, then by point and
   * cell. */
  float columns[2 * TILE_ROWS][THREADS + 1];
};

/* The weight of a point at @x from an output. The second difference over the
 * points' @spacing undoes the blur of their own bilinear fetches. */
__device__ __forceinline__ float
weight_at (const CtsWarp &warp, float x, float spacing, float reduction)
{
  const bool is_area = warp.filter == CTS_FILTER_AREA;
  const float apart = spacing * reduction;
  const float sharpening =
      (is_area ? 1.f / 24 : 1.15f / 12) * cts_reciprocal (apart * apart);
  float weight = 0;
#pragma unroll 1
  for (int i = -1; i <= 1; i++) {
    const float e = x + i * spacing;
    weight += (i ? -sharpening : 1 + 2 * sharpening) *
        (is_area ? cts_saturate (
                       (.5f - fabsf (e)) * cts_reciprocal (spacing) + .5f)
                 : (warp.filter == CTS_FILTER_LANCZOS
                           ? cts_lanczos (e)
                           : cts_cubic_at (&warp.cubic, e)));
  }
  return weight;
}

/* The rows for which @channels fit in Lattice::columns. */
constexpr __host__ __device__ int
rows_for (int channels)
{
  return channels > 2 ? TILE_ROWS / 2 : TILE_ROWS;
}

/* A thread's column of the lattice, from output row @top down. */
struct Column {
  const Params &params;
  Lattice &lattice;
  int c, n_points, top, slot;
  /* From 0 to 1 between the picture's first and last samples, so that clamping
   * is free. */
  Cubic path[2];
  float first[2], span[2];

  /* The path of point @j, counted in cells from @reach above @top. */
  __device__ __forceinline__ void follow (
      int j, int reach, Cubic (&point)[2]) const
  {
    const float unit = 1 / Patch::half (TILE_ROWS);
    const float y = top - reach - .5f * (TILE_ROWS - 1) +
        (j + .5f) * cts_reciprocal (n_points);
#pragma unroll
    for (int a = 0; a < 2; a++)
      point[a] = path[a].from (y * unit, unit);
  }

  __device__ __forceinline__ float place (
      int a, const Cubic &cubic, float t) const
  {
    return first[a] + span[a] * cts_saturate (cubic.at (t));
  }

  /* The texture unit interpolates, with all the cells' fetches in flight. */
  template <typename Texel, int REACH>
  __device__ __forceinline__ void filter_texels () const
  {
    constexpr int CHANNELS = sizeof (Texel) / sizeof (float),
                  ROWS = rows_for (CHANNELS);
    float sums[CHANNELS][ROWS] = {};
#pragma unroll 1
    for (int j = 0; j < n_points; j++) {
      const float *weights = lattice.weights[1][j] + MOST_REACH - REACH;
      Cubic point[2];
      follow (j, REACH, point);
#pragma unroll
      for (int cell = 0; cell < ROWS + 2 * REACH - 1; cell++) {
        const Texel texel = tex2D<Texel> (params.linear[c],
            place (0, point[0], cell), place (1, point[1], cell));
#pragma unroll
        for (int k = 0; k < 2 * REACH * CHANNELS; k++) {
          const int q = k / CHANNELS, row = cell + 1 - 2 * REACH + q;
          if (row >= 0 && row < ROWS)
            sums[k % CHANNELS][row] +=
                weights[q] * ((const float *) &texel)[k % CHANNELS];
        }
      }
    }
#pragma unroll
    for (int k = 0; k < CHANNELS * ROWS; k++)
      lattice.columns[k][slot] = sums[k / ROWS][k % ROWS];
  }

  template <typename Texel>
  __device__ __forceinline__ void filter_texels (int reach) const
  {
    if (reach == MOST_REACH)
      filter_texels<Texel, MOST_REACH> ();
    else
      filter_texels<Texel, MOST_REACH - 1> ();
  }

  __device__ __forceinline__ void filter (int channels, int reach) const
  {
    if (channels == 1)
      filter_texels<float> (reach);
    else if (channels == 2)
      filter_texels<float2> (reach);
    else
      filter_texels<float4> (reach);
  }
};

/* One source of one tile. */
struct Source {
  const Params &params;
  Lattice &lattice;
  const int s;
  const Patch::Source &own = lattice.patch.sources[s];
  const int thread = threadIdx.y * WARP_SIZE + threadIdx.x;
  const int width = 1 << params.warp.tiling.shift;
  const int reach = params.warp.warp.radius > 2 ? MOST_REACH : MOST_REACH - 1;

  __device__ __forceinline__ void find_weights (int a) const
  {
    float *weights = lattice.weights[a][0], sum = 0;
    const int n = own.points[a] * TAPS;
    const float spacing = cts_reciprocal (own.points[a]);
#pragma unroll 1
    for (int i = threadIdx.x; i < n; i += WARP_SIZE) {
      const float x = (i / TAPS + .5f) * spacing + (MOST_REACH - 1 - i % TAPS);
      sum += weights[i] = fabsf (x) < reach
          ? weight_at (params.warp.warp, x, spacing, own.reduction[a])
          : 0;
    }
#pragma unroll
    for (int d = 1; d < WARP_SIZE; d *= 2)
      sum += __shfl_xor_sync (~0u, sum, d);
    const float gain = (a == 0 ? params.warp.io.reader.channel_scale : 1) / sum;
#pragma unroll 1
    for (int i = threadIdx.x; i < n; i += WARP_SIZE)
      weights[i] *= gain;
  }

  /* Filters this thread's column among @n_cells from @first. */
  __device__ __forceinline__ void filter_down (
      int c, int channels, int top, int first, int n_cells) const
  {
    const CtsSourceGrid &plane = params.warp.planes[s];
    const float cells = (thread + .5f) * cts_reciprocal (own.points[0]);
    const int cell = (int) cells, j = thread - cell * own.points[0];
    if (cell >= n_cells)
      return;

    const float x = (first + cells - .5f * (width - 1)) *
        cts_reciprocal (Patch::half (width));
    Column column = { params, lattice, c, own.points[1], top,
      j * n_cells + cell };
#pragma unroll
    for (int a = 0; a < 2; a++) {
      const float span = column.span[a] = plane.size[a] - 1;
      const float unit = cts_reciprocal (fmaxf (span, 1));
      column.first[a] = plane.lo[a] + .5f;
      column.path[a] = lattice.patch.column (a, x);
#pragma unroll
      for (float &term : column.path[a].terms)
        term *= own.scale[a] * unit;
      column.path[a].terms[0] += (own.offset[a] - .5f) * unit;
    }
    column.filter (channels, reach);
  }

  /* Adds those columns to a run of outputs. */
  __device__ __forceinline__ void filter_across (
      int c, int channels, int top, int first, int n_cells) const
  {
    const int run = thread % RUNS, row = thread / RUNS,
              rows = rows_for (channels);
    const int start = run * RUN - MOST_REACH - first;
    if (row >= rows || start >= n_cells || start + RUN + TAPS - 1 <= 0)
      return;
#pragma unroll 1
    for (int k = c; k < c + params.together[c]; k++) {
      const int channel = params.warp.io.reader.channels[k];
      const float *line = lattice.columns[channel * rows + row] + start;
      float4 sums = lattice.sums[k][top + row][run];
#pragma unroll 1
      for (int j = 0; j < own.points[0]; j++, line += n_cells)
#pragma unroll
        for (int i = 0; i < RUN + TAPS - 1; i++) {
          const float value = (unsigned) (start + i) < n_cells ? line[i] : 0;
#pragma unroll
          for (int o = 0; o < RUN; o++)
            if (o <= i && i - o < TAPS)
              (&sums.x)[o] += lattice.weights[0][j][TAPS - 1 - i + o] * value;
        }
      lattice.sums[k][top + row][run] = sums;
    }
  }

  __device__ __forceinline__ void run (int count) const
  {
    const int all_cells = width + 2 * reach - 1;
    const int n_cells =
        cts_div_up (all_cells, cts_div_up (all_cells, THREADS / own.points[0]));
    if (threadIdx.y < 2)
      find_weights (threadIdx.y);
    __syncthreads ();

#pragma unroll 1
    for (int c = cts_source_first (s); c < cts_source_first (s) + count;
         c += params.together[c]) {
      const CtsComponent component = params.warp.io.reader.components[c];
      const int channels = component.word_bytes >> (component.bits > 8);
#pragma unroll 1
      for (int top = 0; top < TILE_ROWS; top += rows_for (channels))
#pragma unroll 1
        for (int done = 0; done < all_cells; done += n_cells) {
          const int n = min (n_cells, all_cells - done);
          filter_down (c, channels, top, done - reach, n);
          __syncthreads ();
          filter_across (c, channels, top, done - reach, n);
          __syncthreads ();
        }
    }
  }
};

__device__ __forceinline__ void
write_run (const WarpParams &params, const Lattice &lattice, int p, int x,
    int y, int run)
{
  const Patch::Kind kind = lattice.patch.kind;
  float pixels[1][RUN][4], edges[RUN];
#pragma unroll
  for (int i = 0; i < RUN; i++)
    edges[i] = kind == Patch::EDGE
        ? locate_generally (params, p, false, x + i, y).coverage
        : kind == Patch::WHOLE;
#pragma unroll
  for (int i = 0; i < RUN; i++) {
    CtsSample sample = { {}, 1 };
#pragma unroll
    for (int c = 0; c < 4; c++)
      sample.pixel[c] = (&lattice.sums[c][y % TILE_ROWS][run].x)[i];
    cts_sample_finish (&params.io.color, CTS_PASS_FULL, edges[i], &sample,
        &sample, pixels[0][i]);
  }
  write_coverage<RUN> (params.io, p, x, y, edges);
  write_pixels<CTS_PASS_FULL, Depth::ANY> (
      params.io.color, params.io.writers[p], x, y, 0, pixels);
}

__global__ void
__launch_bounds__ (THREADS, BLOCKS)
    lattice_kernel (const __grid_constant__ Params params)
{
  __shared__ Lattice lattice;
  const WarpParams &warp = params.warp;
  const int thread = threadIdx.y * WARP_SIZE + threadIdx.x;
  const int run = thread % RUNS, line = thread / RUNS;
  int p, column, row;
  await_previous_kernel ();
  if (!warp.tiling.grid.locate (blockIdx, &p, &column, &row))
    return;
  if (thread < sizeof (Patch) / sizeof (uint4))
    ((uint4 *) &lattice.patch)[thread] =
        ((const uint4 *) &warp.tiling.patch (p, column, row))[thread];
  if (line < TILE_ROWS)
#pragma unroll
    for (int c = 0; c < 4; c++)
      lattice.sums[c][line][run] = {};
  __syncthreads ();
  if (lattice.patch.kind == Patch::UNFIT)
    return;

#pragma unroll 1
  for (int s = 0; s < CTS_N_SOURCES && lattice.patch.kind != Patch::BORDER; s++)
    if (const int count = warp.passes[p].counts[s])
      Source{ params, lattice, s }.run (count);
  if (line < TILE_ROWS && run * RUN < 1 << warp.tiling.shift)
    write_run (warp, lattice, p, (column << warp.tiling.shift) + run * RUN,
        row * TILE_ROWS + line, run);
}

cudaError_t
launch_lattice (const CtsLaunch *launch)
{
  const CtsStep *step = launch->step;
  const CtsComponent *components = step->in.format->components;
  Params params = { WarpParams::of (launch) };

  for (int c = 2; c >= 0; c--) {
    const bool joins = c < 2 && components[c + 1].bits &&
        cts_components_share_words (components[c], components[c + 1]);
    params.together[c] = 1 + (joins ? params.together[c + 1] : 0);
    params.linear[c] = launch->linear_textures[c];
  }

  cudaError_t status = launch->prepared->tables.are_built
      ? cudaSuccess
      : launch_patch_fitting (launch);
  if (status == cudaSuccess)
    status = launch_kernel (lattice_kernel, params.warp.tiling.grid.grid (),
        dim3 (WARP_SIZE, WARPS), launch, params);
  return status == cudaSuccess ? launch_warp_filter (launch) : status;
}

} // namespace

/* The texture unit would count the spare bits of deep words, and cannot weigh
 * by alpha. */
bool
cts_lattice_prepare (const CtsKernel *kernel, const CtsStep *step,
    const CtsCapabilities *gpu, CtsPrepared *prepared)
{
  if (step->filter == CTS_FILTER_POINT ||
      (!step->warp.antialias && step->filter != CTS_FILTER_AREA) ||
      !cts_format_has_channels (step->in.format) || step->color.has_alpha ||
      step->in.format->components[0].bits % 8 || step->geometry.is_reduced ||
      step->texture_memory != CTS_TEXTURE_PITCH ||
      (step->read_mode_forced && step->read_mode == CTS_READ_ELEMENT_TYPE) ||
      !cts_warp_filter_prepare (kernel, step, gpu, prepared))
    return false;
  prepared->interpolates = true;
  prepared->launch = launch_lattice;

  /* Narrow tiles fetch more points twice, but a small frame needs more blocks.
   */
  CtsTables &tables = prepared->tables;
  auto count_tiles = [&] { return Tiling::of (step, tables).grid.count (); };
  tables.tile_width = MOST_WIDTH;
  while (
      tables.tile_width > 2 * RUN && count_tiles () < 2 * gpu->multiprocessors)
    tables.tile_width /= 2;
  tables.patch_bytes = count_tiles () * sizeof (Patch);
  return true;
}

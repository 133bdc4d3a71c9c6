/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Warps that reduce. A tile takes bilinear samples on a lattice that lies along
 * the output's axes, and filters those separably. Neighbours share them, so an
 * input sample costs about two fetches at any reduction or turn.
 *
 * Tiles that the lattice cannot make are left to a second launch, of a kernel
 * that filters each sample by itself. */
#include "device/common/fetch.cuh"
#include "device/common/store.cuh"
#include "device/warp/patch.cuh"
#include "plan/filter/warp-sample.h"

namespace
{

constexpr int THREADS = BLOCK_COLUMNS * BLOCK_LINES;
constexpr int MOST_ROWS = 4; /* for each thread */

struct Params {
  WarpParams warp;
  CtsReader
      linear; /* unless its mode is another, the texture unit interpolates */
};

/* In shared memory. Cell m of the lattice runs from the centre of output m to
 * the next, and its points count towards outputs m + 1 - REACH to m + REACH. */
template <int COMPONENTS>
struct Lattice {
  alignas (16) float weights[2][MOST_POINTS * 2 *
      FAR_REACH]; /* by point, then output */
  float gains[2];
  /* THREADS columns, filtered down. The padding spreads any step over the
   * banks. */
  float columns[COMPONENTS][MOST_ROWS * BLOCK_LINES]
               [THREADS + THREADS / WARP_SIZE];
};

/* The weight of a point at @x from an output. The second difference over the
 * points' @spacing undoes the blur of their own bilinear fetches. */
__device__ __noinline__ float
weight_at (CtsFilter filter, float x, float spacing, float reduction)
{
  const bool is_area = filter == CTS_FILTER_AREA;
  const float unit = fminf (reduction, 1), apart = spacing * reduction;
  const float sharpening = (is_area ? 1.f / 24 : 1.15f / 12) / (apart * apart);
  float weight = 0;
#pragma unroll 1
  for (int i = -1; i <= 1; i++) {
    const float e = x + i * spacing;
    weight += (i ? -sharpening : 1 + 2 * sharpening) *
        (is_area ? cts_saturate ((.5f - fabsf (e)) / spacing + .5f)
                 : cts_filter_kernel (filter, e * unit));
  }
  return weight;
}

/* Brings @u, among a source's samples, onto the picture. */
__device__ __forceinline__ float
fold (const CtsWarp &warp, const CtsSourceGrid &plane, int a, float u)
{
  const float size = 2 * warp.half_size[a] * plane.scale[a],
              start = plane.offset[a] - .5f * size;
  if (warp.address[a] == CTS_ADDRESS_WRAP)
    u -= size * floorf ((u - start) * cts_reciprocal (size));
  else if (warp.address[a] == CTS_ADDRESS_MIRROR)
    u = start +
        fabsf (u - start -
            2 * size * rintf ((u - start) * cts_reciprocal (2 * size)));
  return cts_clampf (u, .5f, plane.size[a] - .5f);
}

/* One source of one tile. */
template <int SOURCE, int COUNT, int REACH, int COMPONENTS>
struct Source {
  static constexpr int FIRST = SOURCE == CTS_SOURCE_CHROMA, TAPS = 2 * REACH;
  const Params &params;
  const Patch &patch;
  Lattice<COMPONENTS> &lattice;

  __device__ __forceinline__ void find_weights () const
  {
    const int a = threadIdx.y, points = patch.sources[SOURCE].points[a];
    float sum = 0;
#pragma unroll 1
    for (int i = threadIdx.x; i < points * TAPS; i += WARP_SIZE)
      sum += lattice.weights[a][i] = weight_at (params.warp.warp.filter,
          (i / TAPS + .5f) / points + (REACH - 1 - i % TAPS), 1.f / points,
          patch.sources[SOURCE].reduction[a]);
#pragma unroll
    for (int d = 1; d < WARP_SIZE; d *= 2)
      sum += __shfl_xor_sync (~0u, sum, d);
    if (threadIdx.x == 0)
      lattice.gains[a] = 1 / sum;
  }

  __device__ __forceinline__ void interpolate (
      float u, float v, float pixel[4]) const
  {
    const CtsIo &io = params.warp.io;
    const CtsFetcher fetcher = { io.reader, io.reader.texel_mode,
      io.reader.gathers };
    const float x = floorf (u - .5f), y = floorf (v - .5f), s = u - .5f - x,
                t = v - .5f - y;
    const float gain = fetcher.has_subnormal_quads (COUNT) ? 0x1p126f : 1;
    const float rest = fetcher.has_subnormal_quads (COUNT) ? 0x1p23f : 1;
    float quad[2][2][4];
    cts_fetch_quad (&fetcher, FIRST, COUNT, (int) x, (int) y, quad);
    if (COUNT == 4)
#pragma unroll
      for (int k = 0; k < 4; k++)
        cts_pixel_premultiply (&io.color, quad[k / 2][k % 2]);
    const float right = s * gain, left = gain - right, lower = t * rest,
                upper = rest - lower;
#pragma unroll
    for (int c = FIRST; c < FIRST + COUNT; c++)
      pixel[c] = upper * (left * quad[0][0][c] + right * quad[0][1][c]) +
          lower * (left * quad[1][0][c] + right * quad[1][1][c]);
  }

  /* Filters lattice column @index into @slot, a cell at a time. */
  template <bool IN_HARDWARE, bool INSIDE>
  __device__ __forceinline__ void filter_down (int index, int slot) const
  {
    const CtsSourceGrid &plane = params.warp.planes[SOURCE];
    const CtsFetcher linear = { params.linear, CTS_TEXELS_LINEAR };
    const int *points = patch.sources[SOURCE].points,
              height = params.warp.tile_height;
    const float x =
        (index + .5f) / points[0] - REACH - .5f * (BLOCK_COLUMNS - 1);
    Cubic path[2];
#pragma unroll
    for (int a = 0; a < 2; a++) {
      path[a] = patch.column (a, x / Patch::half (BLOCK_COLUMNS));
#pragma unroll
      for (float &term : path[a].terms)
        term *= plane.scale[a];
      path[a].terms[0] += plane.offset[a] + (INSIDE ? plane.lo[a] : 0);
    }

    const int n = points[1];
    const float per_row = 1 / Patch::half (height), per_point = per_row / n;
    float sums[TAPS][COUNT] = {};
#pragma unroll 1
    for (int cell = -REACH; cell < height + REACH - 1; cell++) {
      float y = (cell - .5f * (height - 1)) * per_row + .5f * per_point;
#pragma unroll(IN_HARDWARE &&INSIDE ? 3 : 1)
      for (int j = 0; j < n; j++, y += per_point) {
        float at[2], pixel[4];
#pragma unroll
        for (int a = 0; a < 2; a++)
          at[a] = INSIDE
              ? path[a].at (y)
              : plane.lo[a] + fold (params.warp.warp, plane, a, path[a].at (y));
        if (IN_HARDWARE)
          cts_fetch_linear (&linear, FIRST, COUNT, at[0], at[1], pixel);
        else
          interpolate (at[0], at[1], pixel);
#pragma unroll
        for (int q = 0; q < TAPS / 4; q++) {
          const float4 weights =
              ((const float4 *) lattice.weights[1])[j * (TAPS / 4) + q];
#pragma unroll
          for (int k = 0; k < 4 * COUNT; k++)
            sums[4 * q + k % 4][k / 4] +=
                (&weights.x)[k % 4] * pixel[FIRST + k / 4];
        }
      }
#pragma unroll
      for (int c = 0; c < COUNT; c++) {
        if (cell >= REACH - 1)
          lattice.columns[c][cell + 1 - REACH][slot] = sums[0][c];
#pragma unroll
        for (int q = 0; q < TAPS; q++)
          sums[q][c] = q < TAPS - 1 ? sums[(q + 1) % TAPS][c] : 0;
      }
    }
  }

  static __device__ __forceinline__ int slot_of (int column)
  {
    return column + column / WARP_SIZE;
  }

  /* Adds the columns from @start, as far as they reach this thread's outputs.
   */
  __device__ __forceinline__ void filter_across (
      int start, float (&pixels)[MOST_ROWS][1][4]) const
  {
    const int n = patch.sources[SOURCE].points[0];
#pragma unroll 1
    for (int q = 0; q < TAPS; q++) {
      const int first = ((int) threadIdx.x + TAPS - 1 - q) * n - start;
#pragma unroll 1
      for (int j = max (-first, 0); j < min (n, THREADS - first); j++) {
        const float weight = lattice.weights[0][j * TAPS + q];
#pragma unroll
        for (int k = 0; k < MOST_ROWS * COUNT; k++)
          pixels[k / COUNT][0][FIRST + k % COUNT] += weight *
              lattice.columns[k % COUNT][threadIdx.y + k / COUNT * BLOCK_LINES]
                             [slot_of (first + j)];
      }
    }
  }

  __device__ __forceinline__ void run (float (&pixels)[MOST_ROWS][1][4]) const
  {
    const int thread = threadIdx.y * WARP_SIZE + threadIdx.x;
    const int n_columns =
        (BLOCK_COLUMNS + TAPS - 1) * patch.sources[SOURCE].points[0];
    const bool in_hardware =
        COUNT < 4 && params.linear.texel_mode == CTS_TEXELS_LINEAR;
    if (threadIdx.y < 2)
      find_weights ();
    __syncthreads ();
    const float gain = lattice.gains[0] * lattice.gains[1];

#pragma unroll 1
    for (int start = 0; start < n_columns; start += THREADS) {
      const int index = start + thread;
      const bool is_inside = patch.sources[SOURCE].is_inside;
      if (index < n_columns) {
        if (in_hardware && is_inside)
          filter_down<true, true> (index, slot_of (thread));
        else if (in_hardware)
          filter_down<true, false> (index, slot_of (thread));
        else if (is_inside)
          filter_down<false, true> (index, slot_of (thread));
        else
          filter_down<false, false> (index, slot_of (thread));
      }
      __syncthreads ();
      filter_across (start, pixels);
      __syncthreads ();
    }
#pragma unroll
    for (int k = 0; k < MOST_ROWS * COUNT; k++)
      pixels[k / COUNT][0][FIRST + k % COUNT] *= gain;
  }
};

template <int SOURCE, int COUNT, int COMPONENTS>
__device__ __forceinline__ void
filter_source (const Params &params, const Patch &patch,
    Lattice<COMPONENTS> &lattice, float (&pixels)[MOST_ROWS][1][4])
{
  const float *reduction = patch.sources[SOURCE].reduction;
  /* A kernel is as good as 0 near its ends. */
  if (cts_filter_radius (params.warp.warp.filter) <
      1.05f * NEAR_REACH * fminf (fminf (reduction[0], reduction[1]), 1))
    Source<SOURCE, COUNT, NEAR_REACH, COMPONENTS>{ params, patch, lattice }
        .run (pixels);
  else
    Source<SOURCE, COUNT, FAR_REACH, COMPONENTS>{ params, patch, lattice }.run (
        pixels);
}

/* COMPONENTS is the most that a source has: 2 for luma and chroma. */
template <int COMPONENTS>
__global__ void
__launch_bounds__ (THREADS, COMPONENTS == 2 ? 6 : 4)
    lattice_kernel (const __grid_constant__ Params params)
{
  __shared__ Patch patch;
  __shared__ Lattice<COMPONENTS> lattice;
  const WarpParams &warp = params.warp;
  int p, column, row;
  await_previous_kernel ();
  if (!warp.launch_grid.locate (&p, &column, &row))
    return;
  if (threadIdx.y == 0)
    patch.fit (warp, p, column * BLOCK_COLUMNS, row * warp.tile_height);
  __syncthreads ();
  if (threadIdx.x == 0 && threadIdx.y == 0)
    warp.is_made (p, column, row * warp.tile_height) =
        patch.kind != Patch::UNFIT;
  if (patch.kind == Patch::UNFIT)
    return;

  const int *counts = warp.passes[p].counts;
  float pixels[MOST_ROWS][1][4] = {};
  if (patch.kind != Patch::BORDER) {
    if constexpr (COMPONENTS > 2)
      filter_source<CTS_SOURCE_MAIN, COMPONENTS> (
          params, patch, lattice, pixels);
    if (COMPONENTS == 2 && counts[CTS_SOURCE_MAIN])
      filter_source<CTS_SOURCE_MAIN, 1> (params, patch, lattice, pixels);
    if (COMPONENTS == 2 && counts[CTS_SOURCE_CHROMA])
      filter_source<CTS_SOURCE_CHROMA, 2> (params, patch, lattice, pixels);
  }

  const int x = column * BLOCK_COLUMNS + threadIdx.x,
            top = row * warp.tile_height + threadIdx.y;
#pragma unroll
  for (int r = 0; r < MOST_ROWS; r++) {
    const int y = top + r * BLOCK_LINES;
    if (r >= warp.rows)
      break;
    const float edge = patch.kind == Patch::EDGE
        ? locate_generally (warp, p, false, x, y).coverage
        : patch.kind == Patch::WHOLE;
    const CtsSample sample = {
      { pixels[r][0][0], pixels[r][0][1], pixels[r][0][2], pixels[r][0][3] }, 1
    };
    cts_sample_finish (
        &warp.io.color, CTS_PASS_FULL, edge, &sample, &sample, pixels[r][0]);
    write_coverage<1> (warp.io, p, x, y, &edge);
  }
  if (warp.rows == MOST_ROWS)
    write_pixels<CTS_PASS_FULL, Depth::ANY> (
        warp.io.color, warp.io.writers[p], x, top, BLOCK_LINES, pixels);
  else
    write_pixels<CTS_PASS_FULL, Depth::ANY> (warp.io.color, warp.io.writers[p],
        x, top, 0, reinterpret_cast<float (&)[1][1][4]> (pixels));
}

struct Choices {
  void (*kernel) (Params);
  decltype (CtsPrepared::launch) launch_rest;
};

cudaError_t
launch_lattice (const CtsLaunch *launch)
{
  const Choices &choices = choices_in<Choices> (launch->prepared);
  Params params = { WarpParams::of (launch,
                        launch->prepared->tables.tile_height / BLOCK_LINES),
    launch->io->reader };
  if (launch->linear_textures) {
    params.linear.texel_mode = CTS_TEXELS_LINEAR;
    memcpy (params.linear.textures, launch->linear_textures,
        sizeof params.linear.textures);
  }
  const cudaError_t status =
      launch_kernel (choices.kernel, params.warp.launch_grid.grid (),
          dim3 (BLOCK_COLUMNS, BLOCK_LINES), launch, params);
  return status != cudaSuccess ? status : choices.launch_rest (launch);
}

} // namespace

/* Whether the lattice would make a tile at any of a few places in the frame. */
bool
cts_lattice_suits (
    const CtsKernel *, const CtsStep *step, const CtsCapabilities *)
{
  constexpr int PLACES = 4;
  const CtsPass &pass = step->passes[0];
  for (int i = 0; step->kind == CTS_STEP_WARP && i < PLACES * PLACES + 1; i++) {
    const bool is_centre = i == 0;
    const CtsPosition pos = cts_warp_locate (&step->warp, &pass.grid, false,
        is_centre ? pass.width / 2
                  : (2 * (i % PLACES) + 1) * pass.width / (2 * PLACES),
        is_centre ? pass.height / 2
                  : (2 * ((i - 1) / PLACES) + 1) * pass.height / (2 * PLACES));
    const Reduction reduction (cts_footprint_of (
        &pos, &pass.grid, &pass.sources[CTS_SOURCE_MAIN].plane));
    if (pos.exists && reduction.is_widened () && reduction.suits (step->filter))
      return true;
  }
  return false;
}

bool
cts_lattice_prepare (const CtsKernel *kernel, const CtsStep *step,
    const CtsCapabilities *gpu, CtsPrepared *prepared)
{
  if (step->kind != CTS_STEP_WARP || step->filter == CTS_FILTER_POINT ||
      (!step->warp.antialias && step->filter != CTS_FILTER_AREA))
    return false;
  if (!cts_warp_cubic_prepare (kernel, step, gpu, prepared))
    cts_general_warp_prepare (kernel, step, gpu, prepared);

  const int count = step->passes[0].sources[CTS_SOURCE_MAIN].count;
  choices_in<Choices> (prepared) = { count == 4
        ? lattice_kernel<4>
        : (count == 3 ? lattice_kernel<3> : lattice_kernel<2>),
    prepared->launch };
  /* Short tiles fetch more points twice, but a small frame needs more blocks.
   */
  const int columns = cts_div_up (step->out.width, BLOCK_COLUMNS);
  const bool is_small = columns * step->out.height <
      2 * MOST_ROWS * BLOCK_LINES * gpu->multiprocessors;
  CtsTables &tables = prepared->tables;
  tables.tile_height = (is_small ? 1 : MOST_ROWS) * BLOCK_LINES;
  tables.n_tiles = CTS_MAX_PASSES * columns *
      cts_div_up (step->out.height, tables.tile_height);
  prepared->has_tables = true;
  prepared->launch = launch_lattice;
  return true;
}

/* The texture unit would count the spare bits of deep words, and cannot weigh
 * by alpha. */
bool
cts_lattice_linear_prepare (const CtsKernel *kernel, const CtsStep *step,
    const CtsCapabilities *gpu, CtsPrepared *prepared)
{
  const CtsComponent first = step->in.format->components[0];
  prepared->interpolates = true;
  return cts_format_has_channels (step->in.format) && !step->color.has_alpha &&
      step->texture_memory == CTS_TEXTURE_PITCH && first.bits % 8 == 0 &&
      !(step->read_mode_forced && step->read_mode == CTS_READ_ELEMENT_TYPE) &&
      cts_lattice_prepare (kernel, step, gpu, prepared);
}

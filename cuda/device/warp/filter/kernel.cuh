/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The warp kernel that weighs taps itself, in single precision, through the map
 * that was fitted to each tile. A thread makes a column of a cell, and leaves
 * its sums in shared memory; the warp then writes them along the rows. */
#pragma once

#include "device/tensor/write-item.cuh"
#include "device/warp/box.cuh"
#include "device/warp/filter/tile.cuh"

namespace warp_filter
{

constexpr int ROWS = Deferred::HEIGHT;
static_assert (ROWS == CELLS, "a block has a warp for each, of either");

/* The picture's share in four samples from @x, @y. */
static __device__ __noinline__ float4
find_shares (
    const WarpParams &params, int p, int x, int y, bool is_edge, bool is_shown)
{
  const float share = is_shown;
  float4 shares = { share, share, share, share };
#pragma unroll 1
  for (int i = 0; i < 4 && is_edge; i++)
    shares = { shares.y, shares.z, shares.w,
      fmaxf (find_coverage (params, p, x + i, y), 0) };
  return shares;
}

/* A warp's sums for a row of cells, by component. */
template <int COUNT>
using Sums = float[COUNT][ROWS][TILE_WIDTH];

template <Words WORDS, CtsReads READS, bool IS_AREA>
class Column
{
  static constexpr int COUNT =
      READS == CTS_READS_PACKED_4 || READS == CTS_READS_ANY ? 4 : 3;

  const Params &params;
  const CtsWarp &warp = params.warp;
  const Tile &tile;
  const TileHead head = tile;
  Sums<COUNT> &sums;
  const CtsRange rows; /* in each cell, that the warp samples */
  int line; /* of cells */
  float terms[2][4]; /* of the map, in y */

  __device__ __forceinline__ float2 place_of (float row) const
  {
    return place_in_tile (threadIdx.x, ROWS * line + row);
  }

  __device__ __forceinline__ bool has_cell (uint32_t cells, int column) const
  {
    return cells >> (CELLS * line + column / Deferred::WIDTH) & 1;
  }

  __device__ __forceinline__ void follow_lens (bool lens)
  {
#pragma unroll
    for (int a = 0; a < 2; a++)
      tile.maps[2 * lens + a].find_column (place_of (0).x, terms[a]);
  }

  /* Takes positions to one source's samples. */
  struct Locator {
    float offset[2], scale[2];
  };

  __device__ __forceinline__ Locator locator_for (
      const CtsSourceGrid &plane) const
  {
    Locator to;
#pragma unroll
    for (int a = 0; a < 2; a++) {
      CtsFootprint origin = { { plane.offset[0], plane.offset[1] } };
      cts_footprint_flip (&origin, &plane, a);
      to.offset[a] = head.flips[a] ? origin.at[a] : plane.offset[a];
      to.scale[a] = head.flips[a] ? -plane.scale[a] : plane.scale[a];
    }
    return to;
  }

  /* With no Jacobian. */
  __device__ __forceinline__ CtsFootprint locate (
      const Locator &to, float row) const
  {
    CtsFootprint footprint = {};
#pragma unroll
    for (int a = 0; a < 2; a++)
      footprint.at[a] = to.offset[a] +
          to.scale[a] * cts_polynomial (terms[a], 4, place_of (row).y);
    return footprint;
  }

  /* The slope of the position's component @a along y. */
  __device__ __forceinline__ float find_rise (
      const Locator &to, int a, float row) const
  {
    return slope_of_cubic (terms[a], place_of (row).y) *
        (to.scale[a] * (2.f / TILE_HEIGHT));
  }

  /* For a whole warp. The slope along x is that to the next lane's column. */
  __device__ __forceinline__ CtsStretch find_stretch (
      const Locator &to, float row) const
  {
    CtsFootprint footprint = locate (to, row);
    CtsStretch stretch;
#pragma unroll
    for (int a = 0; a < 2; a++) {
      const float rise =
          __shfl_xor_sync (~0u, footprint.at[a], 1) - footprint.at[a];
      footprint.jacobian[a][0] = threadIdx.x % 2 ? -rise : rise;
      footprint.jacobian[a][1] = find_rise (to, a, row);
    }
    cts_footprint_stretch (&footprint, &stretch);
    return stretch;
  }

  /* For a kernel of radius 2 or less. */
  __device__ __forceinline__ void add_natural (
      const CtsSampler *sampler, const Locator &to)
  {
    auto each_row = [&] (auto filter) {
#pragma unroll
      for (int r = 0; r < ROWS; r++) {
        CtsSample sample = {};
        filter (locate (to, r), &sample);
        CTS_EACH_COMPONENT (sampler, c)
          sums[c][r][threadIdx.x] = sample.pixel[c];
      }
    };
    if (warp.radius <= 1)
      each_row ([&] (const CtsFootprint &footprint, CtsSample *sample) {
        sample_linear (sampler, footprint, sample);
      });
    else
      with_planes (sampler, [&] (const CtsSampler *own) {
        each_row ([&] (const CtsFootprint &footprint, CtsSample *sample) {
          cts_sample_cubic (own, &footprint, sample);
        });
      });
  }

  __device__ __forceinline__ void keep (
      const CtsSampler *sampler, bool lens, int r, const CtsSample &sample)
  {
    const float share =
        lens ? cts_saturate (tile.maps[4].at (place_of (r))) : 1;
    CTS_EACH_COMPONENT (sampler, c) {
      float &sum = sums[c][r][threadIdx.x];
      sum = lens ? sum + share * (sample.pixel[c] - sum) : sample.pixel[c];
    }
  }

  /* Further beyond a clamping edge, a float could not count the taps. */
  __device__ __forceinline__ CtsFootprint locate_near (
      const Locator &to, int r) const
  {
    CtsFootprint footprint = locate (to, r);
    footprint.at[0] = cts_clampf (footprint.at[0], -CTS_FAR, CTS_FAR);
    footprint.at[1] = cts_clampf (footprint.at[1], -CTS_FAR, CTS_FAR);
    return footprint;
  }

  __device__ __forceinline__ void add_areas (
      const CtsSampler *sampler, const Locator &to, bool lens)
  {
    float slopes[2][4];
    if (!has_cell (head.filtered, threadIdx.x))
      return;
#pragma unroll
    for (int a = 0; a < 2; a++)
      tile.maps[2 * lens + a].find_slopes (place_of (0).x, slopes[a]);
#pragma unroll 1
    for (int r = rows.lo; r < rows.hi; r++) {
      CtsFootprint footprint = locate_near (to, r);
#pragma unroll
      for (int a = 0; a < 2; a++) {
        footprint.jacobian[a][0] =
            cts_polynomial (slopes[a], 4, place_of (r).y) *
            (to.scale[a] * (2.f / TILE_WIDTH));
        footprint.jacobian[a][1] = find_rise (to, a, r);
      }
      keep (sampler, lens, r,
          cts_sample_general (sampler, CTS_FILTER_AREA, true, &footprint, 0));
    }
  }

  template <int SOURCE, int N, bool IS_NATURAL>
  __device__ __forceinline__ void add (bool lens)
  {
    const CtsFetcher fetcher = { params.io.reader, WORDS,
      WORDS == Words::FIELDS && N > 2 ? Planes::ANY : Planes::UNKNOWN };
    const CtsSampler sampler = sampler_of<SOURCE, N, true> (params, fetcher);
    const Locator to = locator_for (params.planes[SOURCE]);
    if constexpr (IS_AREA)
      return add_areas (&sampler, to, lens);
    if (IS_NATURAL)
      return add_natural (&sampler, to);

    const bool is_wanted = has_cell (head.filtered, threadIdx.x);
    const bool is_natural = head.natural >> (line + CELLS * SOURCE) & 1;
    CtsStretch stretch = { 1, 1, 0 };
    int way = NATURAL, width = 0;
#pragma unroll 1
    for (int r = rows.lo; r < rows.hi; r++) {
      if (!is_natural && (r == rows.lo || !head.is_steady)) {
        stretch = find_stretch (to, head.is_steady ? .5f * (ROWS - 1) : r);
        way = choose_weighing (warp, is_wanted, &stretch);
        width = Box::choose_width (warp.radius, stretch.xx);
      }
      const CtsFootprint footprint = locate_near (to, r);
      CtsSample sample = {};
      float total = 1;
      if (WORDS == Words::ANY && warp.filter == CTS_FILTER_POINT)
        sample_linear (&sampler, footprint, &sample);
      else if (is_wanted)
        total = sum_inside (&sampler, footprint, stretch, way,
            WORDS == Words::ANY ? 4 : width, &sample);
      cts_sample_scale (&sampler, &sample, cts_reciprocal (total));
      keep (&sampler, lens, r, sample);
    }
  }

  /* Those of @sources, which has a bit for each. */
  template <bool IS_NATURAL>
  __device__ __forceinline__ void add_sources (int sources, bool lens)
  {
    const int count = params.passes[head.pass].counts[CTS_SOURCE_MAIN];
    if constexpr (READS == CTS_READS_PACKED_3) {
      add<CTS_SOURCE_MAIN, 3, IS_NATURAL> (lens);
    } else if constexpr (READS == CTS_READS_PACKED_4) {
      add<CTS_SOURCE_MAIN, 4, IS_NATURAL> (lens);
    } else {
      if constexpr (READS == CTS_READS_ANY)
        if (count == 4)
          return add<CTS_SOURCE_MAIN, 4, IS_NATURAL> (lens);
      if (sources & 1)
        add<CTS_SOURCE_MAIN, 1, IS_NATURAL> (lens);
      if (sources & 2)
        add<CTS_SOURCE_CHROMA, 2, IS_NATURAL> (lens);
    }
  }

  __device__ __forceinline__ void sample ()
  {
    const int *counts = params.passes[head.pass].counts;
    const int all = READS == CTS_READS_PACKED_3 || READS == CTS_READS_PACKED_4
        ? 1
        : (counts[0] > 0) + 2 * (counts[1] > 0 || counts[0] == 3);
    const int natural = head.natural >> line;
    const int quick =
        WORDS == Words::ANY || IS_AREA || warp.radius > 2 || head.has_two_lenses
        ? 0
        : all & ((natural & 1) | (natural >> (CELLS - 1) & 2));

    if (quick && rows.lo == 0)
      add_sources<true> (quick, false);
    if (quick == all)
      return;
#pragma unroll 1
    for (int lens = 0; lens <= head.has_two_lenses; lens++) {
      add_sources<false> (all & ~quick, lens);
      if (head.has_two_lenses)
        follow_lens (!lens);
    }
  }

  template <CtsPassKind KIND>
  __device__ __forceinline__ void write () const
  {
    constexpr int N = 4, FIRST = Written<KIND>::first;
    const CtsIo &io = params.io;
    const CtsWriter &writer = io.writers[head.pass];
    const int column = threadIdx.x * N % TILE_WIDTH,
              row = threadIdx.x * N / TILE_WIDTH;
    const int x = head.column * TILE_WIDTH + column,
              y = head.row * TILE_HEIGHT + ROWS * line + row;
    float pixels[1][N][4];
    float4 own[4] = {}, shares = { 1, 1, 1, 1 };
    uint32_t codes[1][N][4];
    CtsColor color = io.color;
    if (READS != CTS_READS_ANY)
      color.has_alpha = READS == CTS_READS_PACKED_4;
    auto finish = [&] {
#pragma unroll
      for (int i = 0; i < N; i++) {
        const CtsSample sample = {
          { (&own[0].x)[i], (&own[1].x)[i], (&own[2].x)[i], (&own[3].x)[i] }, 1
        };
        const float share = (&shares.x)[i];
        cts_sample_finish (&color, KIND, share, &sample, &sample, pixels[0][i]);
        if (share == 0)
          cts_pixel_set_border (&color, pixels[0][i]);
      }
    };
    auto load = [&] {
#pragma unroll
      for (int c = FIRST; c < FIRST + Written<KIND>::count && c < COUNT; c++) {
        const float unit = CtsFetcher{ io.reader, WORDS }.unit (c);
        own[c] = *(const float4 *) &sums[c][row][column];
#pragma unroll
        for (int i = 0; i < N; i++)
          (&own[c].x)[i] *= unit;
      }
    };

    if (!((head.border | head.edges) >> CELLS * line & 0xf)) {
      load ();
      finish ();
    } else {
      shares = find_shares (params, head.pass, x, y,
          has_cell (head.edges, column), has_cell (head.filtered, column));
      load ();
      finish ();
    }
    if (x >= writer.width || !has_cell (head.filtered | head.border, column))
      return;
    round_pixels<KIND,
        WORDS <= Words::FIELDS
            ? Depth::ANY
            : (WORDS == Words::LOW_FIELDS ? Depth::INTEGER
                                          : Depth::NOT_REDUCED)> (
        io.color, x, y, 0, pixels, codes);
    if (KIND == CTS_PASS_FULL && READS != CTS_READS_PACKED_4 &&
        io.item.element_bytes)
      write_item<KIND> (io, x, y, 0, codes);
    else
      write_codes_unrolled<KIND> (writer, x, y, 0, codes);
    if (KIND != CTS_PASS_CHROMA)
      write_coverage<N> (io, head.pass, x, y, &shares.x);
  }

public:
  __device__ __forceinline__ Column (
      const Params &params, const Tile &tile, Sums<COUNT> &sums, CtsRange rows)
      : params (params), tile (tile), sums (sums), rows (rows)
  {
  }

  __device__ __forceinline__ void run (int first_line)
  {
    const CtsPassKind kind = params.io.writers[head.pass].kind;
    line = first_line;
    follow_lens (false);
#pragma unroll 1
    for (; line < first_line + (1 << params.lines_shift); line++) {
      if (head.filtered >> CELLS * line & 0xf)
        sample ();
      if (rows.hi - rows.lo < ROWS)
        __syncthreads ();
      if (rows.lo > 0)
        return;
      __syncwarp ();
      if (READS == CTS_READS_PACKED_3 || READS == CTS_READS_PACKED_4 ||
          kind == CTS_PASS_FULL)
        write<CTS_PASS_FULL> ();
      else if (kind == CTS_PASS_LUMA)
        write<CTS_PASS_LUMA> ();
      else
        write<CTS_PASS_CHROMA> ();
      __syncwarp ();
    }
  }

  using Shared = Sums<COUNT>[CELLS];
};

/* On a multiprocessor. */
constexpr int
resident_blocks (CtsReads reads)
{
  return reads == CTS_READS_ANY || reads == CTS_READS_PACKED_4 ? 6 : 7;
}

template <Words WORDS, CtsReads READS, bool IS_AREA = false>
__global__ void
__launch_bounds__ (CELLS *WARP_SIZE, resident_blocks (READS) - IS_AREA)
    kernel (const __grid_constant__ Params params)
{
  __shared__ __align__ (16) typename Column<WORDS, READS, IS_AREA>::Shared sums;
  /* The shuffle shows the compiler that a warp stays together. */
  const int own = __shfl_sync (~0u, threadIdx.y, 0);
  const int first = (blockIdx.x * CELLS + own) << params.lines_shift;
  const bool splits = params.long_cost > 0;
  const int part = splits ? blockIdx.x % CELLS : 0;
  const Tile &tile = *params.tile (splits ? blockIdx.x / CELLS : first / CELLS);

  params.queue.start_beside ();
  const bool shares = splits && __shfl_sync (~0u, (int) tile.is_long, 0);
  if (shares || part == 0)
    Column<WORDS, READS, IS_AREA> (params, tile, sums[shares ? 0 : own],
        shares ? CtsRange{ own, own + 1 } : CtsRange{ 0, ROWS })
        .run (shares ? part : first % CELLS);
  params.queue.end_beside ();
}

using Kernel = void (*) (Params);

/* In files of their own, which compile side by side. */
Kernel find_for_bytes (const CtsStep *step),
    find_for_low_fields (const CtsStep *step),
    find_for_fields (const CtsStep *step);

} // namespace warp_filter

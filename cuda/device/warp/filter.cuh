/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The warp kernel that weighs taps itself, in single precision. A thread
 * follows a path down a column, and leaves its sums in shared memory; the warp
 * then writes them along the rows. Samples with taps beyond a seam, or an edge
 * that the textures lack, and those with too many for one thread, are left to
 * the queue. */
#pragma once

#include "device/common/store.cuh"
#include "device/warp/box.cuh"
#include "device/warp/path.cuh"

namespace warp_filter
{

constexpr int BLOCKS = 6; /* on a multiprocessor */
constexpr int MOST_ROWS = 16;
/* The taps that a thread may weigh in all, if they are upright. One that leans
 * counts as several. */
constexpr float MOST_TAPS = 3072, SHEARED_COST = 2.5f, LEANING_COST = 4;

static __host__ __device__ __forceinline__ float
cost_of (const CtsWarp &warp, const CtsStretch &stretch)
{
  return cts_stretch_count_taps (&stretch, warp.radius) *
      (cts_stretch_is_upright (&stretch)
              ? 1
              : (is_shearable (stretch) ? SHEARED_COST : LEANING_COST));
}

/* A warp's sums for one component in one row. */
using Line = float[BLOCK_COLUMNS];

/* One thread's column of pass @p. */
template <Words WORDS, CtsReads READS>
struct Column {
  const WarpParams &params;
  const int p, top, rows;
  Line *const lines; /* by row, and then by the pass's components */
  Line *const coverages; /* by row; only where there is a bit in @partial */
  const int channels;
  const CtsWarp &warp = params.warp;
  uint32_t failed = 0, border = 0, partial = 0; /* a bit for each row */
  float most_taps = 0;

  /* Beyond a clamping edge, all the taps along an axis are one sample. A kernel
   * that interpolates reads just that from its centre. */
  __device__ __forceinline__ bool pin (const CtsSampler *sampler, int a,
      CtsFootprint *footprint, CtsStretch *stretch) const
  {
    float &size = a ? stretch->yy : stretch->xx;
    if (!cts_sample_is_beyond (sampler, footprint, a, warp.radius * size) ||
        warp.filter == CTS_FILTER_MITCHELL || !cts_stretch_is_upright (stretch))
      return false;
    footprint->at[a] =
        cts_clampf (footprint->at[a], .5f, sampler->plane->size[a] - .5f);
    size = 1;
    stretch->xy = 0;
    return true;
  }

  /* Returns whether all the taps that count are in the picture. */
  __device__ __forceinline__ bool bring_inside (const CtsSampler *sampler,
      CtsFootprint *footprint, CtsStretch *stretch) const
  {
    bool inside = true;
#pragma unroll
    for (int a = 0; a < 2; a++) {
      if (cts_warp_reflects (&warp, a))
        stretch->xy *= cts_footprint_reflect (footprint, sampler->plane, a);
      const float at = footprint->at[a];
      const float reach = warp.radius * reach_of (*stretch, a);
      if (!(at >= reach - .5f && at + reach <= sampler->plane->size[a] + .5f))
        inside &=
            pin (sampler, a, footprint, stretch) | params.textures_clamp[a];
    }
    return inside;
  }

  __device__ __forceinline__ bool is_affordable (
      const CtsStretch &stretch) const
  {
    return warp.filter != CTS_FILTER_AREA &&
        cost_of (warp, stretch) * params.rows <= MOST_TAPS;
  }

  /* False if the sample is for the queue. One that @is_easy is known to be
   * inside and affordable. */
  __device__ __forceinline__ bool filter (const CtsSampler *sampler,
      bool is_easy, int width, CtsFootprint footprint, CtsStretch stretch,
      CtsSample *sample)
  {
    if (WORDS == Words::ANY && warp.filter == CTS_FILTER_POINT) {
      cts_sample_normalize (sampler, &footprint, 0, sample);
      return sample->coverage == 1;
    }
    if (!is_easy &&
        !(bring_inside (sampler, &footprint, &stretch) &&
            is_affordable (stretch))) {
      most_taps =
          fmaxf (most_taps, cts_stretch_count_taps (&stretch, warp.radius));
      return false;
    }
    const bool is_lanczos = warp.filter == CTS_FILTER_LANCZOS;
    const bool is_upright = cts_stretch_is_upright (&stretch);
    if (is_upright && (is_lanczos || stretch.xx + stretch.yy > 2))
      Box (sampler, footprint).sum_upright (stretch, width, sample);
    else if (is_upright)
      cts_sample_cubic (sampler, &footprint, sample);
    else if (!is_lanczos && is_shearable (stretch))
      Box (sampler, footprint).sum_sheared (stretch, sample);
    else
      cts_sample_scale (sampler, sample,
          cts_reciprocal (is_lanczos
                  ? cts_sample_leaning (sampler, CTS_FILTER_LANCZOS, &footprint,
                        &stretch, false, sample)
                  : cts_sample_leaning (sampler, CTS_FILTER_CUBIC, &footprint,
                        &stretch, true, sample)));
    return true;
  }

  /* Adds one source along @path, from @first to before @end of the rows. */
  template <int SOURCE, int COUNT>
  __device__ __forceinline__ void add (const Path &path, int first, int end,
      bool lens, bool is_wanted, const float other_lens[2])
  {
    const CtsFetcher fetcher = { params.io.reader, WORDS };
    const CtsSampler own_sampler =
                         sampler_of<SOURCE, COUNT, true> (params, fetcher),
                     *sampler = &own_sampler;
    auto footprint_at = [&] (float row) {
      const CtsPosition pos = path.at (row);
      return cts_footprint_of (&pos, &params.passes[p].grid, sampler->plane);
    };
    const float length = end - first - 1;
    float *to = lines[first * channels + (channels > 2 ? sampler->first : 0)] +
        threadIdx.x;
    const CtsFootprint ends[2] = { footprint_at (0), footprint_at (length) };
    CtsStretch stretch = { 1, 1, 0 }, last = stretch;
    const bool stretches = warp.antialias || warp.filter == CTS_FILTER_AREA;
    const bool is_stretched = stretches &&
        (cts_footprint_stretch (&ends[0], &stretch) |
            cts_footprint_stretch (&ends[1], &last));
    const CtsStretch most = { fmaxf (stretch.xx, last.xx),
      fmaxf (stretch.yy, last.yy),
      fmaxf (fabsf (stretch.xy), fabsf (last.xy)) };
    bool is_inside = true;
#pragma unroll
    for (int a = 0; a < 2; a++) {
      /* A path may bulge between its ends. */
      const float reach = warp.radius * reach_of (most, a) + 1;
      const bool is_clear = (fminf (ends[0].at[a], ends[1].at[a]) >= reach) &
          (fmaxf (ends[0].at[a], ends[1].at[a]) + reach <=
              sampler->plane->size[a]);
      is_inside &= is_clear |
          (params.textures_clamp[a] &&
              (!is_stretched || warp.address[a] == CTS_ADDRESS_AUTO));
    }
    const bool is_plain = is_inside & !is_stretched & (other_lens[0] == 0);

    if (warp.radius >= 1 && warp.radius <= 2 && !lens &&
        __all_sync (~0u, is_plain || !is_wanted)) {
      auto each_row = [&] (auto at_once, auto filter) {
        float row = 0;
#pragma unroll decltype(at_once)::value
        for (int r = first; r < end; r++, to += channels * BLOCK_COLUMNS) {
          CtsSample sample = {};
          filter (footprint_at (row++), &sample);
#pragma unroll
          for (int k = 0; k < COUNT; k++)
            to[k * BLOCK_COLUMNS] = sample.pixel[sampler->first + k];
        }
      };
      constexpr std::integral_constant < int,
          COUNT<3 && WORDS != Words::ANY ? 2 : 1> AT_ONCE;
      if (warp.radius == 1)
        each_row (
            AT_ONCE, [&] (const CtsFootprint &footprint, CtsSample *sample) {
              sample_linear (sampler, footprint, sample);
            });
      else
        with_planes (sampler, [&] (const CtsSampler *own) {
          each_row (
              AT_ONCE, [&] (const CtsFootprint &footprint, CtsSample *sample) {
                cts_sample_cubic (own, &footprint, sample);
              });
        });
      return;
    }

    /* The stretch has a kink where it sets in. */
    const bool is_even = fminf (stretch.xx + stretch.yy, last.xx + last.yy) > 2;
    const bool is_easy =
        is_inside && is_affordable (stretch) && is_affordable (last);
    const int width = Box::choose_width (warp.radius, is_wanted ? most.xx : 1);
    const float unit = cts_reciprocal (fmaxf (length, 1));
    const CtsStretch change = { (last.xx - stretch.xx) * unit,
      (last.yy - stretch.yy) * unit, (last.xy - stretch.xy) * unit };
#pragma unroll 1
    for (int r = first; is_wanted && r < end;
         r++, to += channels * BLOCK_COLUMNS) {
      if ((border | failed) >> r & 1)
        continue;
      const float row = r - first, other = other_lens[0] + other_lens[1] * row;
      const CtsFootprint footprint = footprint_at (row);
      CtsStretch own = { stretch.xx + change.xx * row,
        stretch.yy + change.yy * row, stretch.xy + change.xy * row };
      CtsSample sample = {};
      if (is_stretched && !is_even)
        cts_footprint_stretch (&footprint, &own);
      failed |= !filter (sampler, is_easy, width, footprint, own, &sample) << r;
#pragma unroll
      for (int k = 0; k < COUNT; k++) {
        float &sum = to[k * BLOCK_COLUMNS];
        const float value = sample.pixel[sampler->first + k];
        sum = lens ? sum + other * (value - sum) : value;
      }
    }
  }

  __device__ __forceinline__ void add_sources (const Path &path, int first,
      int end, bool lens, bool is_wanted, const float other_lens[2])
  {
    const int *counts = params.passes[p].counts;
    if constexpr (READS == CTS_READS_PACKED_3) {
      add<CTS_SOURCE_MAIN, 3> (path, first, end, lens, is_wanted, other_lens);
    } else if constexpr (READS == CTS_READS_PACKED_4) {
      add<CTS_SOURCE_MAIN, 4> (path, first, end, lens, is_wanted, other_lens);
    } else if (READS == CTS_READS_ANY && counts[CTS_SOURCE_MAIN] == 4) {
      add<CTS_SOURCE_MAIN, 4> (path, first, end, lens, is_wanted, other_lens);
    } else if (READS == CTS_READS_ANY && counts[CTS_SOURCE_MAIN] == 3) {
      add<CTS_SOURCE_MAIN, 3> (path, first, end, lens, is_wanted, other_lens);
    } else {
      if (counts[CTS_SOURCE_MAIN])
        add<CTS_SOURCE_MAIN, 1> (path, first, end, lens, is_wanted, other_lens);
      if (counts[CTS_SOURCE_CHROMA] || counts[CTS_SOURCE_MAIN] == 3)
        add<CTS_SOURCE_CHROMA, 2> (
            path, first, end, lens, is_wanted, other_lens);
    }
  }

  __device__ __forceinline__ void note_coverage (int r, float coverage)
  {
    border |= !(coverage > 0) << r;
    partial |= (coverage != 1) << r;
    coverages[r][threadIdx.x] = coverage;
  }

  /* Whether the kernels of source @s around @row of @path, for @span rows each
   * way, may leave a cube's face. */
  __device__ __forceinline__ bool crosses_seam (
      const Path &path, int s, float row, float span)
  {
    const CtsPosition pos = path.at (row);
    const CtsFootprint own =
        cts_footprint_of (&pos, &params.passes[p].grid, &params.planes[s]);
    CtsStretch stretch = { 1, 1, 0 };
    if (warp.antialias || warp.filter == CTS_FILTER_AREA)
      cts_footprint_stretch (&own, &stretch);
    most_taps =
        fmaxf (most_taps, cts_stretch_count_taps (&stretch, warp.radius));
    /* Along a smooth path, slopes change by less than this. */
    auto reach = [&] (int a) {
      return fmaxf (warp.radius * reach_of (stretch, a), 1) + (span > 0) +
          span *
          (fabsf (own.jacobian[a][1]) +
              .05f * warp.radius * (stretch.xx + stretch.yy));
    };
    return cts_face_is_crossed (
        &warp, &params.planes[s], own.at, reach (0), reach (1));
  }

  /* Returns a bit for each of the @length rows of @path that has taps beyond a
   * seam. */
  __device__ __forceinline__ uint32_t find_seams (const Path &path, int length)
  {
    const float middle = .5f * (length - 1);
    uint32_t bits = 0;
#pragma unroll 1
    for (int s = 0; s < CTS_N_SOURCES; s++)
#pragma unroll 1
      /* Row -1 stands for them all. */
      for (int r = length > 1 ? -1 : 0;
           params.passes[p].counts[s] && r < length; r++) {
        const bool crosses =
            crosses_seam (path, s, r < 0 ? middle : r, r < 0 ? middle : 0);
        if (r < 0 && !crosses)
          break;
        bits |= r < 0 ? 0 : crosses << r;
      }
    return bits;
  }

  /* Tries the whole column as one path, and failing that each row by itself. */
  __device__ __forceinline__ void sample (int x, bool is_wanted)
  {
    int length = warp.camera.sensor == CTS_SENSOR_TABLE ? 1 : rows;
    float other_lens[2] = {};
    bool lens = false;
    if (is_masked_out (
            warp, params.passes[p].grid, { x, top }, { x, top + rows - 1 })) {
      border = partial = (1u << rows) - 1;
      is_wanted = false;
    }
#pragma unroll 1
    for (int first = 0; first < rows && __any_sync (~0u, is_wanted);) {
      const Path path (params, p, lens, x, top + first, length);
      const uint32_t bits = ((1u << length) - 1) << first;
      if (lens) {
        failed |=
            other_lens[0] > 0 && !(length > 1 ? path.is_smooth : path.is_whole)
            ? bits
            : 0;
      } else if (length > 1 &&
          !__all_sync (~0u, path.is_smooth || !is_wanted)) {
        length = 1;
        continue;
      } else if (length > 1 && path.is_outside (warp, length)) {
        border = partial = bits;
      } else if (!path.is_whole) {
#pragma unroll 1
        for (int r = 0; r < length; r++)
          note_coverage (first + r,
              length > 1 ? path.coverage_at (
                               warp, params.passes[p].grid, r, x, top + r)
                         : path.coverage);
      }
      if (cts_warp_has_seams (&warp))
        failed |= find_seams (path, length) << first & ~border;
      const bool reads = is_wanted && bits & ~(border | failed) &&
          (!lens || other_lens[0] > 0);
      if (!lens) {
        other_lens[0] = reads ? path.other_lens[0] : 0;
        other_lens[1] = path.other_lens[1];
      }
      if (__any_sync (~0u, reads))
        add_sources (path, first, first + length, lens, reads, other_lens);
      lens = !lens && __any_sync (~0u, other_lens[0] > 0);
      first += lens ? 0 : length;
    }
  }

  template <CtsPassKind KIND>
  __device__ __forceinline__ void write (int left, uint32_t wanted) const
  {
    constexpr int N = 4, LANES = BLOCK_COLUMNS / N;
    const CtsIo &io = params.io;
    const int column = threadIdx.x % LANES * N, x = left + column;
    const bool has_border = __any_sync (~0u, partial);
    uint32_t borders[N] = {}; /* with the bits of @partial above */
    CtsColor color = io.color;
    if (READS != CTS_READS_ANY)
      color.has_alpha = READS == CTS_READS_PACKED_4;
    if (has_border)
#pragma unroll
      for (int i = 0; i < N; i++)
        borders[i] =
            __shfl_sync (~0u, border | partial << MOST_ROWS, column + i);

#pragma unroll 1
    for (int r = threadIdx.x / LANES; r < rows && wanted >> column & 1;
         r += WARP_SIZE / LANES) {
      float pixels[1][N][4], shares[N];
      float4 sums[4] = {};
      constexpr int FIRST = Written<KIND>::first;
#pragma unroll
      for (int k = 0; k < Written<KIND>::count; k++)
        if (k < 3 || color.has_alpha)
          sums[FIRST + k] = *(const float4 *) &lines[r * channels + k][column];
      auto finish = [&] (int i, float share) {
        const CtsSample sample = { { (&sums[0].x)[i], (&sums[1].x)[i],
                                       (&sums[2].x)[i], (&sums[3].x)[i] },
          1 };
        cts_sample_finish (&color, KIND, share, &sample, &sample, pixels[0][i]);
        shares[i] = share;
      };
      if (!has_border)
#pragma unroll
        for (int i = 0; i < N; i++)
          finish (i, 1);
      else
#pragma unroll
        for (int i = 0; i < N; i++) {
          finish (i,
              borders[i] >> MOST_ROWS >> r & 1 ? coverages[r][column + i] : 1);
          if (borders[i] >> r & 1) {
            cts_pixel_set_border (&color, pixels[0][i]);
            shares[i] = 0;
          }
        }
      uint32_t codes[1][N][4];
      round_pixels<KIND,
          WORDS == Words::ANY ? Depth::ANY
                              : (WORDS == Words::FIELDS ? Depth::INTEGER
                                                        : Depth::NOT_REDUCED)> (
          io.color, x, top + r, 0, pixels, codes);
      write_codes_unrolled<KIND> (io.writers[p], x, top + r, 0, codes);
      if (KIND != CTS_PASS_CHROMA)
        write_coverage<N> (io, p, x, top + r, shares);
    }
  }

  __device__ __forceinline__ void defer (int left) const
  {
    constexpr int ACROSS = BLOCK_COLUMNS / Deferred::WIDTH;
    const int column = threadIdx.x % ACROSS * Deferred::WIDTH,
              row = threadIdx.x / ACROSS * Deferred::HEIGHT;
    Deferred entry = { 0, (uint16_t) (top + row),
      (uint16_t) ((left + column) / Deferred::WIDTH), (uint16_t) p };
#pragma unroll 1
    for (int r = 0; r < rows; r++) {
      const uint32_t lanes = __ballot_sync (~0u, failed >> r & 1);
      if ((unsigned) (r - row) < Deferred::HEIGHT)
        entry.lanes |= (lanes >> column & 0xff) << (r - row) * Deferred::WIDTH;
    }
    entry.split = -least_in_warp (-Deferred::split_for (most_taps));
    if (cts_warp_has_seams (&warp))
      entry.split = max (entry.split, LEAST_SPLIT);
    params.queue.add (entry);
  }
};

static __host__ __device__ __forceinline__ int
channels_of (const CtsIo &io, int p)
{
  const CtsPassKind kind = io.writers[p].kind;
  return kind == CTS_PASS_FULL ? 3 + io.color.has_alpha
                               : 1 + (kind == CTS_PASS_CHROMA);
}

template <Words WORDS, CtsReads READS>
__global__ void
__launch_bounds__ (BLOCK_COLUMNS *BLOCK_LINES, BLOCKS)
    kernel (const __grid_constant__ WarpParams params)
{
  extern __shared__ float4 shared_lines[];
  int p, column, row;
  await_previous_kernel ();
  if (!params.launch_grid.locate (blockIdx, &p, &column, &row))
    return;
  /* The shuffle shows the compiler that a warp stays together. */
  const int line = __shfl_sync (~0u, threadIdx.y, 0);
  const CtsWriter &writer = params.io.writers[p];
  const int left = column * BLOCK_COLUMNS, x = left + threadIdx.x;
  const int top = (row * BLOCK_LINES + line) * params.rows;
  const int channels = channels_of (params.io, p);
  const bool is_wanted = top < writer.height && x < writer.width;
  const uint32_t wanted = __ballot_sync (~0u, is_wanted);
  if (!wanted)
    return;

  Line *lines = (Line *) shared_lines + line * params.rows * (channels + 1);
  Column<WORDS, READS> own = { params, p, top,
    min (params.rows, writer.height - top), lines,
    lines + params.rows * channels, channels };
  own.sample (x, is_wanted);
  __syncwarp ();
  if (READS == CTS_READS_PACKED_3 || READS == CTS_READS_PACKED_4 ||
      writer.kind == CTS_PASS_FULL)
    own.template write<CTS_PASS_FULL> (left, wanted);
  else if (writer.kind == CTS_PASS_LUMA)
    own.template write<CTS_PASS_LUMA> (left, wanted);
  else
    own.template write<CTS_PASS_CHROMA> (left, wanted);
  own.failed = is_wanted ? own.failed : 0;

  if (__any_sync (~0u, own.failed))
    own.defer (left);
}

using Kernel = void (*) (WarpParams);

/* In a file of their own, which compiles beside the others'. */
Kernel find_for_bytes (const CtsStep *step);

} // namespace warp_filter

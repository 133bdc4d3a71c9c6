/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A block's warps share the strip's rows, filter them across, and leave them in
 * shared memory as YUV. Then they share its bands of outputs, and filter those
 * down. Both are banded products on the tensor cores. */
#include "device/common/wide.cuh"
#include "device/paired/params.cuh"
#include "device/scale/products.cuh"

namespace paired
{
namespace
{

constexpr int AT_ONCE = 3; /* blocks whose loads are in flight */
constexpr int X_BANDS = 3; /* two of luma, and one of chroma */

/* A band, counted in blocks. */
struct Span {
  int first, count;

  /* For a whole warp, whose lanes have a strip's bands. One is empty past the
   * end of the @axis. Those beyond the seam of `wrap` are counted a period on.
   */
  static __device__ __forceinline__ Span of (
      const Bands &axis, int index, unsigned block_length)
  {
    Span span = {};
    if (index * FRAGMENT < axis.n_out) {
      const Band band (axis, index, true);
      span = { (int) (band.start / block_length), band.n_blocks };
    }
    const int period = axis.period / block_length,
              last = -least_in_warp (-span.first);
    span.first += span.count && 2 * (last - span.first) > period ? period : 0;
    return span;
  }

  __device__ __forceinline__ Span in_lane (int lane) const
  {
    return { __shfl_sync (~0u, first, lane), __shfl_sync (~0u, count, lane) };
  }

  /* The least that holds those of all lanes. */
  __device__ __forceinline__ Span join_lanes () const
  {
    const int end = -least_in_warp (-first - count),
              lo = least_in_warp (count ? first : end);
    return { lo, end - lo };
  }
};

/* A lane's part of band @index's first fragment. */
__device__ __forceinline__ const uint4 *
fragments_of (const Bands &axis, int index)
{
  return axis.fragments +
      (uint32_t) (index * axis.band_fragments * WARP_SIZE + threadIdx.x);
}

/* What both directions know of the block's strip. */
struct Strip {
  const Params &params;
  /* It has the weights of each band along x, and then the rows. */
  uint4 *const shared;
  /* The shuffle shows the compiler that a warp stays together. */
  const int warp = __shfl_sync (~0u, threadIdx.y, 0), warps = blockDim.y;
  /* Lanes hold the bands along y: those of luma, and then those of chroma. */
  const Span held = find_held (), rows_read = held.join_lanes ();

  __device__ __forceinline__ Span find_held () const
  {
    const int p = threadIdx.x >= params.bands[0];
    const int i = min (threadIdx.x - p * params.bands[0], params.bands[p] - 1);
    return Span::of (
        params.axes[p][1], blockIdx.y * params.bands[p] + i, FRAGMENT);
  }

  __device__ __forceinline__ uint4 *weights_of (int k) const
  {
    return shared +
        WARP_SIZE *
        (min (k, 2) * params.axes[0][0].band_fragments +
            k / X_BANDS * params.axes[1][0].band_fragments);
  }

  template <int PARTS>
  __device__ __forceinline__ Rows<PARTS> *rows () const
  {
    return (Rows<PARTS> *) weights_of (X_BANDS);
  }

  /* The index of band @k along x, in its pass. */
  static __device__ __forceinline__ int x_band (int k)
  {
    return k < 2 ? 2 * blockIdx.x + k : blockIdx.x;
  }
};

template <bool DEEP, int PARTS>
class Across : Strip
{
  /* By band along x, the input's component, and half of the 16 rows. */
  using Sums = float[X_BANDS][3][2][4];

  Span columns[X_BANDS], columns_read;

  /* Loads through the L1 would wait for every fetch that is in flight. */
  __device__ __forceinline__ void copy_weights () const
  {
#pragma unroll 1
    for (int i = warp; i < columns_read.count; i += warps) {
      uint4 values[X_BANDS];
#pragma unroll
      for (int k = 0; k < X_BANDS; k++)
        if (i < columns[k].count)
          values[k] =
              fragments_of (params.axes[k / 2][0], x_band (k))[i * WARP_SIZE];
#pragma unroll
      for (int k = 0; k < X_BANDS; k++)
        if (i < columns[k].count)
          weights_of (k)[i * WARP_SIZE + threadIdx.x] = values[k];
    }
    __syncthreads ();
  }

  /* Pair @i of a quad, as subnormal halves. Each pair has two of its words. */
  __device__ __forceinline__ uint32_t pair (
      const uint4 &texel, int c, int i) const
  {
    const uint32_t bytes = __byte_perm (i ? texel.z : texel.x,
        i ? texel.w : texel.y, params.selectors[i][DEEP ? c : c & 2]);
    return DEEP ? bytes >> params.shifts[c] & 0x03ff03ff
                : __byte_perm (bytes, 0, c % 2 ? 0x4341 : 0x4240);
  }

  /* Adds the strip's block @column to each band that holds it. */
  __device__ __forceinline__ void add (
      Sums &sums, int column, const uint4 (&texels)[2]) const
  {
    uint4 weights[X_BANDS];
    uint32_t pairs[3][2][2];
    auto place = [&] (int k) {
      return columns_read.first - columns[k].first + column;
    };
    auto holds = [&] (int k) {
      return (unsigned) place (k) < (unsigned) columns[k].count;
    };
#pragma unroll
    for (int k = 0; k < X_BANDS; k++)
      if (holds (k))
        weights[k] = weights_of (k)[place (k) * WARP_SIZE + (int) threadIdx.x];
#pragma unroll
    for (int j = 0; j < 12; j++)
      pairs[j / 4][j / 2 % 2][j % 2] = pair (texels[j / 2 % 2], j / 4, j % 2);
#pragma unroll
    for (int k = 0; k < X_BANDS; k++)
      if (holds (k))
#pragma unroll
        for (int j = 0; j < 6; j++)
          multiply (sums[k][j / 2][j % 2], weights[k], pairs[j / 2][j % 2][0],
              pairs[j / 2][j % 2][1]);
  }

  /* Leaves each channel as the right operand of a product. */
  __device__ __forceinline__ void keep (const Sums &sums, Rows<PARTS> &to) const
  {
#pragma unroll
    for (int channel = 0; channel < CHANNELS; channel++) {
      auto value = [&] (int i) {
        return params.mix.template apply<3> (max (channel - 1, 0),
            [&] (int c) { return sums[min (channel, 2)][c][i / 4][i % 4]; });
      };
      uint4 parts[2];
#pragma unroll
      for (int i = 0; i < 4; i++)
        split_floats (
            value (2 * i), value (2 * i + 1), &parts[0].x + i, &parts[1].x + i);
#pragma unroll
      for (int p = 0; p < PARTS; p++)
        to[channel][p][threadIdx.x] = parts[p];
    }
  }

  /* Texels are asked for AT_ONCE blocks ahead, from one row into the next. */
  template <bool TRIPLES, bool WRAPS, typename Fetch>
  __device__ __forceinline__ void filter (Fetch fetch) const
  {
    uint4 texels[AT_ONCE][2];
    auto take = [] (const uint4 &texel) {
      const uint4 words = trim_triples (texel, threadIdx.x);
      return TRIPLES ? uint4{ words.x, words.y, words.y, words.z } : texel;
    };
    auto ask = [&] (int row, int column, int i) {
      /* A fetch that might be skipped could not be left in flight. One above
       * the frame costs little. */
      const bool is_read =
          row < rows_read.count && column + i < columns_read.count;
      auto wrapped = [&] (int a, int block, int length, int place) {
        const Bands &axis = params.axes[0][a];
        return block * length + place -
            (WRAPS && block * length + place >= axis.end ? axis.period : 0);
      };
      const int top = is_read ? rows_read.first + row : -2,
                u = wrapped (0, columns_read.first + column + i, BLOCK_TEXELS,
                    threadIdx.x % 4);
      texels[i][0] = fetch (u, wrapped (1, top, FRAGMENT, threadIdx.x / 4));
      texels[i][1] = fetch (u, wrapped (1, top, FRAGMENT, threadIdx.x / 4 + 8));
    };
#pragma unroll
    for (int i = 0; i < AT_ONCE; i++)
      ask (warp, 0, i);
    copy_weights ();
#pragma unroll 1
    for (int row = warp; row < rows_read.count; row += warps) {
      Sums sums = {};
      int column = 0;
#pragma unroll 1
      do {
        const bool is_last = column + AT_ONCE >= columns_read.count;
#pragma unroll
        for (int i = 0; i < AT_ONCE; i++) {
          if (i == 0 || column + i < columns_read.count)
            add (
                sums, column + i, { take (texels[i][0]), take (texels[i][1]) });
          ask (is_last ? row + warps : row, is_last ? 0 : column + AT_ONCE, i);
        }
      } while ((column += AT_ONCE) < columns_read.count);
      keep (sums, rows<PARTS> ()[row]);
    }
  }

public:
  __device__ __forceinline__ Across (const Strip &strip) : Strip (strip)
  {
    const int own = min (threadIdx.x, X_BANDS - 1);
    const Span span =
        Span::of (params.axes[own / 2][0], x_band (own), BLOCK_TEXELS);
    columns_read = span.join_lanes ();
#pragma unroll
    for (int k = 0; k < X_BANDS; k++)
      columns[k] = span.in_lane (k);
  }

  __device__ __forceinline__ void run () const
  {
    const CtsReader &reader = params.io.reader;
    const WideTexels wide (reader, 0);
    const bool wraps =
        (columns_read.first + columns_read.count) * BLOCK_TEXELS >
            params.axes[0][0].end ||
        (rows_read.first + rows_read.count) * FRAGMENT > params.axes[0][1].end;
    auto with = [&] (auto triples, auto fetch) {
      if (wraps)
        filter<decltype (triples)::value, true> (fetch);
      else
        filter<decltype (triples)::value, false> (fetch);
    };

    if (reader.stride_bytes)
      with (std::true_type (), [&] (int u, int v) {
        return fetch_triples (wide.texture, reader.stride_bytes, u, v);
      });
    else if (wide.are_plain ())
      with (std::false_type (),
          [&] (int u, int v) { return wide.fetch_plain (u, v); });
    else
      filter<false, true> ([&] (int u, int v) {
        uint4 texel;
        wide.with_fetch ([&] (auto fetch) { texel = fetch (u, v); });
        return texel;
      });
  }
};

/* A warp's bands of pass P, each of which has two channels. The weights of the
 * next load while one is written. */
template <int P, int PARTS>
class Down : Strip
{
  using Products =
      BandProducts<PARTS == 1 ? Samples::BYTES : Samples::FINE_BYTES, 4, 1>;
  static constexpr int HELD = (AT_ONCE + 1 - PARTS)
      << P; /* blocks of weights */

  const Bands *const axes = params.axes[P];
  const int start = blockIdx.y * params.bands[P];
  const int end =
      min (start + params.bands[P], cts_div_up (axes[1].n_out, FRAGMENT));
  /* Bands of chroma are the longest, and go to the warps that have fewest. */
  int band = start + (P ? warps - 1 - warp : warp);
  Span span;
  uint4 weights[HELD][PARTS];

  __device__ __forceinline__ void load (int first)
  {
    const uint4 *from =
        fragments_of (axes[1], band) + first * PARTS * WARP_SIZE;
#pragma unroll
    for (int k = 0; k < HELD * PARTS; k++)
      if (first + k / PARTS < span.count)
        weights[k / PARTS][k % PARTS] = from[k * WARP_SIZE];
  }

  __device__ __forceinline__ void begin_band ()
  {
    if (band >= end)
      return;
    span = held.in_lane (band - start + P * params.bands[0]);
    load (0);
  }

  __device__ __forceinline__ void filter (TileSums *sums)
  {
#pragma unroll 1
    for (int first = 0; first < span.count; first += HELD) {
      const Rows<PARTS> *from =
          rows<PARTS> () + (span.first - rows_read.first + first);
      if (first > 0)
        load (first);
#pragma unroll
      for (int i = 0; i < HELD && first + i < span.count; i++)
#pragma unroll
        for (int k = 0; k < 2; k++) {
          uint4 own[PARTS];
#pragma unroll
          for (int p = 0; p < PARTS; p++)
            own[p] = from[i][2 * P + k][p][threadIdx.x];
          Products::add_down (sums[k], weights[i], own);
        }
    }
  }

public:
  __device__ __forceinline__ Down (const Strip &strip) : Strip (strip)
  {
    begin_band ();
  }

  __device__ __forceinline__ void run ()
  {
    const TileWriter<(PARTS > 1), P ? CTS_PASS_CHROMA : CTS_PASS_LUMA, false, 1>
        writer = { params, P, axes, axes };
#pragma unroll 1
    while (band < end) {
      const int own = band;
      TileSums sums[3] = {};
      filter (sums + P);
      band += warps;
      begin_band ();
#pragma unroll
      for (int k = 0; k < 2 - P; k++)
        writer.write (x_band (2 * P + k), own, sums + k);
    }
  }
};

template <bool DEEP, int PARTS>
__global__ void
__launch_bounds__ (RESIDENT_WARPS *WARP_SIZE, 1)
    paired_kernel (const __grid_constant__ Params params)
{
  extern __shared__ uint4 shared[];
  if (threadIdx.y == 0)
    params.prefetch.issue (blockIdx.y * gridDim.x + blockIdx.x, threadIdx.x);
  if (params.follows_builder)
    await_previous_kernel ();
  const Strip strip = { params, shared };
  const Across<DEEP, PARTS> across (strip);

  await_previous_kernel ();
  across.run ();
  Down<0, PARTS> luma (strip);
  Down<1, PARTS> chroma (strip);
  __syncthreads ();
  chroma.run ();
  luma.run ();
}

} // namespace

Kernel
find_kernel (bool deep, int parts)
{
  static constexpr Kernel kernels[2][2] = {
    { paired_kernel<false, 1>, paired_kernel<false, 2> },
    { paired_kernel<true, 1>, paired_kernel<true, 2> },
  };
  return kernels[deep][parts - 1];
}

} // namespace paired

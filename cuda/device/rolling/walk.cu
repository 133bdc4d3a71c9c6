/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A warp's walk down its strip, from the columns' sums to the output. */
#include "device/rolling/column.cuh"
#include "device/tensor/write-item.cuh"

namespace rolling
{
namespace
{

/* The components that share the first word. */
constexpr __host__ __device__ int
count_main (CtsReads reads)
{
  return reads == CTS_READS_PACKED_4 ? 4
                                     : (reads == CTS_READS_PACKED_3 ? 3 : 1);
}

template <Samples SAMPLES, CtsReads READS, CtsPassKind WRITTEN>
class Walk
{
  static constexpr bool IS_JOINT = READS != CTS_READS_PER_PLANE;
  static constexpr bool READS_MAIN = IS_JOINT || WRITTEN == CTS_PASS_LUMA;
  static constexpr bool READS_CHROMA = READS == CTS_READS_SPLIT || !READS_MAIN;
  static constexpr bool HAS_ALPHA = READS == CTS_READS_PACKED_4;
  static constexpr int P = WRITTEN == CTS_PASS_CHROMA;
  static constexpr int BANDS =
      bands_across (SAMPLES, IS_JOINT ? CTS_PASS_FULL : WRITTEN);
  static constexpr int N = 4 * BANDS; /* a lane's samples in each of two rows */
  using Main = Column<SAMPLES, 0, count_main (READS), BANDS>;
  using Chroma = Column<SAMPLES, 1, 2, BANDS>;
  using Pixels = float[2][N][4];

  const Params &params;
  const CtsIo &io = params.io;
  const Pass &pass = params.passes[P];
  const int x_band, x = x_band * FRAGMENT + threadIdx.x % 4 * N;
  const bool skips_luma = READS_CHROMA && P && params.skips_luma;
  /* By sample, the matrix's offsets with the dither, whose pattern is the same
   * in every band. */
  float offsets[N][3];

  template <typename Act>
  static __device__ __forceinline__ void each (Pixels &pixels, Act act)
  {
#pragma unroll
    for (int k = 0; k < 2 * N; k++)
      act (k % N, k / N, pixels[k / N][k % N]);
  }

  __device__ __forceinline__ void filter (
      Main &main, Chroma &chroma, Pixels &pixels) const
  {
    using Products = BandProducts<SAMPLES, 4, 4>;
    Sums<BANDS> sums[4];
    Products::template clear_down<BANDS> (sums);
    if (READS_MAIN && !skips_luma)
      main.filter (sums);
    if (READS_CHROMA)
      chroma.filter (sums + 1);
    Products::template end_down<BANDS> (sums);
    each (pixels, [&] (int i, int r, float *pixel) {
#pragma unroll
      for (int c = 0; c < 4; c++)
        pixel[c] =
            c == 3 && !HAS_ALPHA ? 1 : sums[c][i / 4][i / 2 % 2][2 * r + i % 2];
    });
  }

  __device__ __forceinline__ void complete (int x, int y, Pixels &pixels) const
  {
    CtsColor color = io.color;
    color.isolates &= SAMPLES != Samples::BYTES;
    color.has_alpha = HAS_ALPHA;
    color.has_chroma = true;
    color.premultiply &= WRITTEN == CTS_PASS_FULL;
    each (pixels, [&] (int i, int r, float *pixel) {
      complete_sums<SAMPLES> (color, pass.sources[!READS_MAIN].axes,
          pass.sources[READS_CHROMA].axes, x + i, y + 8 * r, pixel);
    });
  }

  __device__ __forceinline__ void round (
      Pixels &pixels, uint32_t (&codes)[2][N][4]) const
  {
    constexpr int FIRST = Written<WRITTEN>::first,
                  END = FIRST + Written<WRITTEN>::count;
    CtsColor color = io.color;
    auto with = [&] (bool mixes) {
      each (pixels, [&] (int i, int r, float *pixel) {
#pragma unroll
        for (int c = 0; c < 3; c++)
          color.matrix[c][3] = offsets[i][c];
#pragma unroll
        for (int c = FIRST; c < END; c++)
          codes[r][i][c] = cts_pixel_round (
              cts_pixel_convert (&color, mixes, c, pixel), color.max[c]);
      });
    };
    if (color.preround != 0)
      each (pixels,
          [&] (int, int, float *pixel) { cts_pixel_preround (&color, pixel); });
    if (IS_JOINT && (WRITTEN != CTS_PASS_FULL || color.mixes))
      with (true);
    else
      with (false);
  }

  __device__ __forceinline__ void write (int y, Pixels &pixels) const
  {
    uint32_t codes[2][N][4];
    round (pixels, codes);
    if (x >= io.writers[P].width)
      return;
    if (writes_items (SAMPLES, WRITTEN == CTS_PASS_FULL) &&
        io.item.element_bytes)
      write_item<WRITTEN> (io, opaque (x), y, 8, codes);
    else
      params.layouts.write<WRITTEN> (io, x, y, 8, codes);
  }

  /* For a scratch frame's plane of it. */
  __device__ __forceinline__ void write_coverages (
      int x, int y, bool shows, bool is_edge) const
  {
    const Bands *axes = pass.sources[CTS_SOURCE_MAIN].axes;
#pragma unroll 1
    for (int k = 0; k < 2 * BANDS; k++) {
      const int left = x + k / 2 * 4, row = y + k % 2 * 8;
      float coverages[4];
#pragma unroll
      for (int i = 0; i < 4; i++)
        coverages[i] = is_edge
            ? axes[0].coverage (left + i) * axes[1].coverage (row)
            : shows;
      write_coverage<4> (io, 0, left, row, coverages);
    }
  }

public:
  __device__ __forceinline__ Walk (const Params &params, int column)
      : params (params), x_band (column * BANDS)
  {
    const int rank = cts_dither_rank (x, threadIdx.x / 4);
    CtsColor color = io.color;
    color.dither_step = color.dither ? color.dither_step : 0;
#pragma unroll
    for (int k = 0; k < 3 * N; k++)
      offsets[k / 3][k % 3] = color.matrix[k % 3][3] +
          cts_pixel_dither (&color, 0, rank ^ cts_dither_rank (k / 3, 0));
  }

  __device__ __forceinline__ void run (int row, uint4 *room) const
  {
    const int top = row * pass.strip_bands,
              count = min (pass.strip_bands, pass.n_bands - top);
    if (x_band * FRAGMENT >= io.writers[P].width)
      return;
    const int own_band = top + min ((int) threadIdx.x, count - 1);
    const Zone own_zone = pass.zones.at (io.writers[P], x_band * FRAGMENT,
        own_band * FRAGMENT, BANDS * FRAGMENT, FRAGMENT);
    const bool shows = own_zone != Zone::BORDER;
    const unsigned shown = __ballot_sync (~0u, shows),
                   edges = __ballot_sync (~0u, own_zone == Zone::EDGE);
    Main main (params, pass.sources[!READS_MAIN], x_band, own_band,
        shows && !skips_luma, room);
    Chroma chroma (
        params, pass.sources[READS_CHROMA], x_band, own_band, shows, room);
    auto columns = [&] (auto act) {
      if constexpr (READS_MAIN)
        act (main);
      if constexpr (READS_CHROMA)
        act (chroma);
    };

    await_previous_kernel ();
    columns ([&] (auto &column) { column.begin (top); });
#pragma unroll 1
    for (int k = 0; k < count; k++) {
      const int y = (top + k) * FRAGMENT + threadIdx.x / 4;
      Pixels pixels;
      if (shown >> k & 1) {
        columns ([&] (auto &column) { column.fill (k); });
        filter (main, chroma, pixels);
        if (edges >> k & 1)
          complete (opaque (x), opaque (y), pixels);
        else if (HAS_ALPHA)
          each (pixels, [] (int, int, float *pixel) {
            cts_pixel_isolate (true, 1, 1, pixel);
          });
      } else {
        each (pixels, [&] (int, int, float *pixel) {
          cts_pixel_set_border (&io.color, pixel);
        });
      }
      if (k + 1 < count)
        columns ([] (auto &column) { column.advance (); });
      write (y, pixels);
      if (SAMPLES != Samples::BYTES && P == 0 && io.coverage)
        write_coverages (
            opaque (x), opaque (y), shown >> k & 1, edges >> k & 1);
    }
  }
};

template <Samples SAMPLES, CtsReads READS, bool APART>
__global__ void
__launch_bounds__ (WARPS *WARP_SIZE, RESIDENT_BLOCKS)
    rolling_kernel (const __grid_constant__ Params params)
{
  extern __shared__ uint4 rooms[];
  /* The shuffle shows the compiler that a warp stays together. */
  const int warp = __shfl_sync (~0u, threadIdx.y, 0);
  int p, column, row;
  if (!params.launch_grid.locate (
          blockIdx, &p, &column, &row, APART && READS != CTS_READS_PER_PLANE))
    return;
  params.passes[p].prefetches[warp].issue (
      row * params.launch_grid.columns[p] + column, threadIdx.x);
  if (params.follows_builder)
    await_previous_kernel ();

  column = column * WARPS + warp;
  uint4 *const room = rooms + warp * params.room;
  if constexpr (!APART)
    Walk<SAMPLES, READS, CTS_PASS_FULL> (params, column).run (row, room);
  else if (p == 0)
    Walk<SAMPLES, READS, CTS_PASS_LUMA> (params, column).run (row, room);
  else
    Walk<SAMPLES, READS, CTS_PASS_CHROMA> (params, column).run (row, room);
}

template <Samples SAMPLES>
Kernel
find_for_reads (CtsReads reads, bool apart)
{
  if (reads == CTS_READS_PER_PLANE)
    return rolling_kernel<SAMPLES, CTS_READS_PER_PLANE, true>;
  if (reads == CTS_READS_SPLIT)
    return apart ? rolling_kernel<SAMPLES, CTS_READS_SPLIT, true>
                 : rolling_kernel<SAMPLES, CTS_READS_SPLIT, false>;
  if constexpr (SAMPLES != Samples::WORDS)
    if (reads == CTS_READS_PACKED_3)
      return apart ? rolling_kernel<SAMPLES, CTS_READS_PACKED_3, true>
                   : rolling_kernel<SAMPLES, CTS_READS_PACKED_3, false>;
  return nullptr;
}

template <Samples SAMPLES>
Kernel
find_for_alpha (CtsReads reads, bool apart)
{
  return reads == CTS_READS_PACKED_4 && !apart
      ? rolling_kernel<SAMPLES, CTS_READS_PACKED_4, false>
      : nullptr;
}

} // namespace

Kernel
find_kernel (Samples samples, CtsReads reads, bool apart)
{
  static constexpr Kernel (*finders[]) (CtsReads, bool) = {
    find_for_reads<Samples::BYTES>,
    find_for_reads<Samples::FINE_BYTES>,
    find_for_reads<Samples::TEN_BITS>,
    find_for_reads<Samples::WORDS>,
    find_for_alpha<Samples::PREMULTIPLIED>,
    find_for_alpha<Samples::PREMULTIPLIED_TEN>,
  };
  return finders[(int) samples](reads, apart);
}

} // namespace rolling

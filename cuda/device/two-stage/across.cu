/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The second stage. A warp filters 16 rows across to 16 columns, as a banded
 * product on the tensor cores, and writes them in any format. */
#include "device/common/mma.cuh"
#include "device/scale/tile-sums.cuh"
#include "device/tensor/write-item.cuh"
#include "device/two-stage/rows.cuh"

namespace two_stage
{
namespace
{

/* Lane 4g + t holds outputs 4t to 4t + 3 of rows g and g + 8. */
using Sums = float[2][4];

/* Adds AT_ONCE blocks from @first, in N channels of band @y, to their @sums. */
template <bool FINE, int N, int AT_ONCE>
__device__ __forceinline__ void
add_blocks (const Source &source, const Band &x, int first, int y, Sums *sums)
{
  constexpr int PARTS = 1 + FINE;
  const Rows &rows = source.rows;
  const Bands &axis = source.axes[0];

  uint4 weights[AT_ONCE][PARTS], values[AT_ONCE][N][PARTS];
#pragma unroll
  for (int i = 0; i < AT_ONCE; i++) {

    int quad = x.start + (first + i) * BLOCK_TEXELS + threadIdx.x % 4;
    quad -= rows.first_quad + (quad >= axis.end ? axis.period : 0);
    /* What weighs nothing must still be a number. */
    const uint4 *from =
        rows.at (y, min ((unsigned) quad, rows.n_quads - 1u), PARTS);
#pragma unroll
    for (int p = 0; p < PARTS; p++) {
      weights[i][p] = x.fragments[((first + i) * PARTS + p) * WARP_SIZE];
#pragma unroll
      for (int c = 0; c < N; c++)
        values[i][c][p] = from[c * rows.channel_size (PARTS) + p * Rows::LANES];
    }
  }
#pragma unroll
  for (int i = 0; i < AT_ONCE; i++)

#pragma unroll
    for (int k = 0; k < 2 * N; k++) {
      const uint4 *value = values[i][k / 2];
      float *sum = sums[k / 2][k % 2];
      if constexpr (FINE) {
        /* The tensor cores truncate as they sum. */
        float part[4] = {};
        multiply_half (part, value[1], weights[i][0], k % 2);
        multiply_half (part, value[0], weights[i][1], k % 2);
        multiply_half (part, value[0], weights[i][0], k % 2);
#pragma unroll
        for (int e = 0; e < 4; e++)
          sum[e] += part[e];
      } else {
        multiply_half (sum, value[0], weights[i][0], k % 2);
      }
    }
}

/* As many blocks are loaded at once as there are registers for. */
template <bool FINE, int N>
__device__ __forceinline__ void
filter (const Source &source, const Band &x, int y, Sums *sums)
{
  constexpr int SIZE = (N + 1) * (1 + FINE),
                MOST = SIZE <= 2 ? 4 : (SIZE <= 4 ? 2 : 1);
  int first = 0;
#pragma unroll 1
  for (; first + MOST <= x.n_blocks; first += MOST)
    add_blocks<FINE, N, MOST> (source, x, first, y, sums);
  if (MOST > 2 && x.n_blocks & 2)
    add_blocks<FINE, N, 2> (source, x, first, y, sums);
  if (MOST > 1 && x.n_blocks & 1)
    add_blocks<FINE, N, 1> (source, x, x.n_blocks - 1, y, sums);
}

/* A warp's column of tiles in pass @p. */
template <bool FINE, CtsPassKind KIND, bool ALPHA>
struct Column {
  static constexpr int FIRST = Written<KIND>::first;
  static constexpr int END = KIND == CTS_PASS_LUMA ? 1 : 3 + ALPHA;

  const AcrossParams &params;
  const int p, x_band;
  const CtsIo &io = params.io;
  const bool reads_chroma = KIND == CTS_PASS_CHROMA ||
      (KIND == CTS_PASS_FULL && !ALPHA &&
          params.sources[p][CTS_SOURCE_CHROMA].rows.channels);
  const Source &main = params.sources[p][KIND == CTS_PASS_CHROMA];
  const Source &chroma = params.sources[p][reads_chroma];

  /* Gives the border its share in the pixel at @along_x, @along_y, which are
   * counted along the input's axes. Returns its coverage. */
  __device__ __forceinline__ float complete (
      const CtsColor &color, int along_x, int along_y, float pixel[4]) const
  {
    const float across[2] = { main.axes[0].coverage (along_x),
      chroma.axes[0].coverage (along_x) };
    const float coverage = across[0] * main.axes[1].coverage (along_y);
#pragma unroll
    for (int c = FIRST; c < END; c++)
      pixel[c] += params.centres[c] * (across[c == 1 || c == 2] - 1);
    const float chroma_coverage = across[1] * chroma.axes[1].coverage (along_y);
/* Rows that have been through the matrix are not quite 0 where they have no
 * picture. */
#pragma unroll
    for (int c = FIRST; c < END && KIND != CTS_PASS_FULL; c++)
      pixel[c] = coverage == 0 ? 0 : pixel[c];
    cts_pixel_complete (&color, coverage, chroma_coverage, pixel);
    return coverage;
  }

  __device__ __forceinline__ void write (int y_band, Sums *sums) const
  {
    const CtsWriter &writer = io.writers[p];
    const bool turned = params.transposes;
    int x = (turned ? y_band : x_band) * FRAGMENT + threadIdx.x % 4 * 4;
    int y = (turned ? x_band : y_band) * FRAGMENT + threadIdx.x / 4;
    /* What follows from these would otherwise be kept in registers all along.
     */
    asm volatile("" : "+r"(x), "+r"(y));
    __builtin_assume (x % 4 == 0);
    float pixels[2][4][4] = {};
    if (turned)
#pragma unroll
      for (int c = FIRST; c < END; c++)
        transpose (sums[c]);
    if (x >= writer.width)
      return;
#pragma unroll
    for (int k = 0; k < 8; k++)
#pragma unroll
      for (int c = FIRST; c < END; c++)
        pixels[k / 4][k % 4][c] =
            sums[c][k / 2 % 2][k / 4 * 2 + k % 2] * params.gains[c] +
            params.centres[c];

    CtsColor color = io.color;
    color.has_alpha = ALPHA;
    color.has_chroma |= KIND != CTS_PASS_FULL || ALPHA;
    color.premultiply &= KIND == CTS_PASS_FULL && FINE;
    const Zone zone = params.zones[p].at (
        writer, x_band * FRAGMENT, y_band * FRAGMENT, FRAGMENT, FRAGMENT);
    float coverages[8];
    fill_zone (zone, color, pixels, coverages);
    if (zone == Zone::EDGE) {
#pragma unroll
      for (int k = 0; k < 8; k++) {
        const int at[2] = { x + k % 4, y + k / 4 * 8 };
        coverages[k] = complete (color, turned ? at[1] : at[0],
            turned ? at[0] : at[1], pixels[k / 4][k % 4]);
      }

    } else if (KIND == CTS_PASS_FULL && zone == Zone::PICTURE) {
#pragma unroll
      for (int k = 0; k < 8; k++)
        if (!ALPHA)
          pixels[k / 4][k % 4][3] = 1;
        else if (color.premultiply)
          cts_pixel_isolate (true, 1, 1, pixels[k / 4][k % 4]);
    }

    if (FINE && KIND != CTS_PASS_CHROMA && io.coverage) {
      write_coverage<4> (io, p, x, y, coverages);
      write_coverage<4> (io, p, x, y + 8, coverages + 4);
    }

    uint32_t codes[2][4][4];
    round_pixels<KIND, FINE ? Depth::ANY : Depth::INTEGER> (
        io.color, x, y, 8, pixels, codes);
    if (FINE && !ALPHA && io.item.element_bytes)
      write_item<KIND> (io, x, y, 8, codes);
    else
      write_codes_unrolled<KIND, !FINE> (writer, x, y, 8, codes);
  }

  __device__ __forceinline__ void run (int first, int warp) const
  {
    const Share &share = params.shares[p];
    const int sharers = 1 << share.shift;
    if (x_band * FRAGMENT >= main.axes[0].n_out)
      return;
    /* The first stage has waited for the tables. */
    Band bands[2] = { { main.axes[0], x_band }, { chroma.axes[0], x_band } };
#pragma unroll
    for (Band &band : bands)
      if (share.shift)
        band.take_share (warp & (sharers - 1), sharers, 1 + FINE, BLOCK_TEXELS);
    await_previous_kernel ();

#pragma unroll 1
    for (int y = first; y < min (first + params.bands_each, share.n_bands);
         y++) {
      Sums sums[4] = {};
      if (KIND == CTS_PASS_FULL && (ALPHA || main.rows.channels > 1))
        filter<FINE, END> (main, bands[0], y, sums);
      else if (KIND == CTS_PASS_LUMA ||
          (KIND == CTS_PASS_FULL && main.rows.channels))
        filter<FINE, 1> (main, bands[0], y, sums);
      if (reads_chroma)
        filter<FINE, 2> (chroma, bands[1], y, sums + 1);
      /* Warps that share make only one tile. */
      if (share.shift &&
          !add_warps<8 * (END - FIRST)> (sharers, 0, sums[FIRST][0]))
        return;
      write (share.first_band + y, sums);
    }
  }
};

/* Unless JOINT, pass 0 is luma and pass 1 chroma. */
template <bool FINE, bool JOINT, bool ALPHA>
__global__ void
__launch_bounds__ (WARPS *WARP_SIZE, JOINT ? 6 - ALPHA : 8)
    across_kernel (const __grid_constant__ AcrossParams params)
{
  /* The shuffle shows the compiler that a warp stays together. */
  const int warp = __shfl_sync (~0u, threadIdx.y, 0);
  int pass, column, row;
  if (!params.launch_grid.locate (blockIdx, &pass, &column, &row))
    return;
  const int x_band = (column * WARPS + warp) >> params.shares[pass].shift;
  const int first = row * params.bands_each;
  if constexpr (JOINT)
    Column<FINE, CTS_PASS_FULL, ALPHA>{ params, pass, x_band }.run (
        first, warp);
  else if (pass == 0)
    Column<FINE, CTS_PASS_LUMA, false>{ params, 0, x_band }.run (first, warp);
  else
    Column<FINE, CTS_PASS_CHROMA, false>{ params, 1, x_band }.run (first, warp);
}

template <bool FINE>
AcrossKernel
find_across (bool joint, bool alpha)
{
  return alpha ? across_kernel<FINE, true, true>
               : (joint ? across_kernel<FINE, true, false>
                        : across_kernel<FINE, false, false>);
}

} // namespace

AcrossKernel
find_across (bool fine, bool joint, bool alpha)
{
  return fine ? find_across<true> (joint, alpha)
              : find_across<false> (joint, alpha);
}

} // namespace two_stage

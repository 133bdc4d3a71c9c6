/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The second stage. A warp filters 16 rows across to 16 columns, as a banded
 * product on the tensor cores, and writes them in any format. */
#include "device/common/mma.cuh"
#include "device/two-stage/rows.cuh"

namespace two_stage
{
namespace
{

/* Adds AT_ONCE blocks from @first, in N channels of band @y, to their
 * @sums. */
template <bool FINE, int N, int AT_ONCE>
__device__ __forceinline__ void
add_blocks (
    const Source &source, const Band &x, int first, int y, TileSums *sums)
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

/* The same for all the blocks from @first, of which there are up to MOST. */
template <bool FINE, int N, int MOST>
__device__ __forceinline__ void
add_rest (const Source &source, const Band &x, int first, int y, TileSums *sums)
{
  if constexpr (MOST > 0) {
    if (first + MOST == x.n_blocks)
      add_blocks<FINE, N, MOST> (source, x, first, y, sums);
    else
      add_rest<FINE, N, MOST - 1> (source, x, first, y, sums);
  }
}

/* As many blocks are loaded at once as there are registers for. */
template <bool FINE, bool ROOMY, int N>
__device__ __forceinline__ void
filter (const Source &source, const Band &x, int y, TileSums *sums)
{
  constexpr int MOST = CLAMP ((ROOMY ? 18 : 8) / ((N + 1) * (1 + FINE)), 1, 4);
  int first = 0;
#pragma unroll 1
  for (; first + MOST <= x.n_blocks; first += MOST)
    add_blocks<FINE, N, MOST> (source, x, first, y, sums);
  add_rest<FINE, N, MOST - 1> (source, x, first, y, sums);
}

/* A warp's column of tiles in pass @p. */
template <bool FINE, bool ROOMY, CtsPassKind KIND, bool ALPHA>
struct Column {
  using Writer = TileWriter<FINE, KIND, ALPHA, 0>;
  static constexpr int FIRST = Writer::FIRST, END = Writer::END;

  const AcrossParams &params;
  const int p, x_band;
  const bool reads_chroma = KIND == CTS_PASS_CHROMA ||
      (KIND == CTS_PASS_FULL && !ALPHA &&
          params.sources[p][CTS_SOURCE_CHROMA].rows.channels);
  const Source &main = params.sources[p][KIND == CTS_PASS_CHROMA];
  const Source &chroma = params.sources[p][reads_chroma];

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
    for (int y = first; y < min (first + share.bands_each, share.n_bands);
         y++) {
      TileSums sums[4] = {};
      /* The first stage leaves out bands that are all border. */
      if (params.zones[p].at (params.io.writers[p], x_band * FRAGMENT,
              (share.first_band + y) * FRAGMENT, FRAGMENT,
              FRAGMENT) != Zone::BORDER) {
        if (KIND == CTS_PASS_FULL && (ALPHA || main.rows.channels > 1))
          filter<FINE, ROOMY, END> (main, bands[0], y, sums);
        else if (KIND == CTS_PASS_LUMA ||
            (KIND == CTS_PASS_FULL && main.rows.channels))
          filter<FINE, ROOMY, 1> (main, bands[0], y, sums);
        if (reads_chroma)
          filter<FINE, ROOMY, 2> (chroma, bands[1], y, sums + 1);
      }
      /* Warps that share make only one tile. */
      if (share.shift &&
          !add_warps<8 * (END - FIRST)> (sharers, 0, sums[FIRST][0]))
        return;
      Writer{ params, p, main.axes, chroma.axes }.write (
          x_band, share.first_band + y, sums);
    }
  }
};

/* Unless JOINT, pass 0 is luma and pass 1 chroma. */
template <bool FINE, bool ROOMY, bool JOINT, bool ALPHA>
__global__ void
__launch_bounds__ (
    WARPS *WARP_SIZE, ROOMY ? ROOMY_BLOCKS : (JOINT ? 6 - ALPHA : 8))
    across_kernel (const __grid_constant__ AcrossParams params)
{
  /* The shuffle shows the compiler that a warp stays together. */
  const int warp = __shfl_sync (~0u, threadIdx.y, 0);
  int pass, column, row;
  if (!params.launch_grid.locate (blockIdx, &pass, &column, &row))
    return;
  const int x_band = (column * WARPS + warp) >> params.shares[pass].shift;
  const int first = row * params.shares[pass].bands_each;
  if constexpr (JOINT)
    Column<FINE, ROOMY, CTS_PASS_FULL, ALPHA>{ params, pass, x_band }.run (
        first, warp);
  else if (pass == 0)
    Column<FINE, ROOMY, CTS_PASS_LUMA, false>{ params, 0, x_band }.run (
        first, warp);
  else
    Column<FINE, ROOMY, CTS_PASS_CHROMA, false>{ params, 1, x_band }.run (
        first, warp);
}

template <bool FINE, bool ROOMY>
AcrossKernel
find_for_passes (bool joint, bool alpha)
{
  return alpha ? across_kernel<FINE, ROOMY, true, true>
               : (joint ? across_kernel<FINE, ROOMY, true, false>
                        : across_kernel<FINE, ROOMY, false, false>);
}

} // namespace

AcrossKernel
find_across (bool fine, bool joint, bool alpha, bool roomy)
{
  static constexpr AcrossKernel (*finders[2][2]) (bool, bool) = {
    { find_for_passes<false, false>, find_for_passes<false, true> },
    { find_for_passes<true, false>, find_for_passes<true, true> },
  };
  return finders[fine][roomy](joint, alpha);
}

} // namespace two_stage

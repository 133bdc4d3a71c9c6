/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A block of the convert kernel. It makes a tile of one field, in all passes at
 * once, and each of its warps a row at a time. Single precision. */
#pragma once

#include "device/convert/runs.cuh"

namespace
{

/* The first row of the input's 4:2:0 chroma that row @i weighs. */
__device__ __forceinline__ int
first_chroma_row (int i)
{
  return (i + 1) / 2 - CTS_UP_TAPS / 2;
}

/* Rows are counted in the field. */
template <Flow FLOW, bool OPS>
class Tile
{
  static constexpr bool READS_HALF = FLOW != WHOLE && FLOW != HALVED;
  static constexpr bool WRITES_HALF = FLOW != WHOLE && FLOW != DOUBLED;
  static constexpr bool FETCHES_AHEAD = fetches_ahead (FLOW, OPS);
  static constexpr int N = run_of (FLOW, OPS), TAPS = down_taps (OPS);
  using Pixels = float[N][4];
  using Chroma = float[N / 2][4];
  using Asked = uint4[3][N / 4]; /* a row's words, while they load */

  const Params<OPS> &params;
  const CtsIo &io = params.io;
  const CtsConvert &convert = params.convert;
  const CtsConvertAxis &across = convert.axes[0], &down = convert.axes[1];
  ChromaRow<N / 2> *const inputs, *const outputs = inputs + params.input_rows;
  const int field = blockIdx.z, top = params.tile_row () * params.rows;
  const int margin = params.has_margin ? N : 0;
  const int left = (int) blockIdx.x * (N * WARP_SIZE - 2 * margin) - margin;
  const int x = left + N * (int) threadIdx.x;
  const bool writes = x >= left + margin &&
      x < min (left + N * WARP_SIZE - margin, io.writers[0].width);
  const bool is_at_edge =
      left < across.pixels.lo + 1 || left + N * WARP_SIZE >= across.pixels.hi;
  /* Then only luma needs the input's chroma doubled down. */
  const bool mixes_first = FLOW == KEPT && params.in_420 && params.out_420;
  const bool has_bars = OPS && !READS_HALF && convert.has_bars;

  __device__ __forceinline__ int nearest_row (int i) const
  {
    return cts_field_clamp (&convert, field, i);
  }

  __device__ __forceinline__ void read_chroma (int i, Chroma &chroma) const
  {
    if constexpr (READS_HALF)
      params.quads.template read<1, 2> (
          io.reader, x >> 1, cts_field_row (&convert, field, 1, i), chroma);
  }

  template <Phase PHASE>
  __device__ __forceinline__ void read_colors (
      int y, Asked &asked, Pixels &pixels) const
  {
    if (convert.reads_chroma) {
      params.quads.template read<0, 3, PHASE> (io.reader, x, y, asked, pixels);
    } else {
      params.quads.template read<0, 1, PHASE> (io.reader, x, y, asked, pixels);
#pragma unroll
      for (int i = 0; i < N && PHASE & TAKE; i++)
        pixels[i][1] = pixels[i][2] = io.color.absent[1];
    }
  }

  __device__ __forceinline__ void ask_ahead (int i, Asked &asked) const
  {
    Pixels unused;
    read_colors<ASK> (cts_field_row (&convert, field, 0, i), asked, unused);
  }

  __device__ __forceinline__ void read_whole (
      int y, Asked &asked, Pixels &pixels) const
  {
    read_colors<FETCHES_AHEAD ? TAKE : ASK_AND_TAKE> (y, asked, pixels);
    const bool has_alpha = FLOW == WHOLE && io.color.has_alpha;
    if (has_alpha)
      params.quads.template read<3, 1> (io.reader, x, y, pixels);
#pragma unroll
    for (int i = 0; i < N; i++)
      pixels[i][3] = has_alpha ? pixels[i][3] * io.color.alpha_scale : 1;
  }

  template <int COUNT>
  __device__ __forceinline__ void double_down (
      int i, int first_input, Chroma &chroma) const
  {
    filter_down<CTS_UP_TAPS, COUNT> (
        inputs + first_chroma_row (i) - first_input, down.up[field][i & 1],
        chroma);
  }

  template <int COUNT>
  __device__ __forceinline__ void spread (Chroma &chroma, Pixels &pixels) const
  {
    if (is_at_edge)
      extend_edges<COUNT> (chroma, x >> 1, across.chroma);
    if (params.in_cosited)
      double_across<true, COUNT> (across, chroma, pixels);
    else
      double_across<false, COUNT> (across, chroma, pixels);
  }

  /* Where chroma is KEPT, it leaves the pixels' unset, and gives their luma
   * what the matrix takes from it. */
  __device__ __forceinline__ void read_subsampled (
      int i, int y, int first_input, Pixels &pixels, Chroma &chroma) const
  {
    uint4 luma[N / 4];
    Chroma mixed;
    params.quads.fetch (io.reader, 0, luma, Quads::along_row (x, y));
    if (mixes_first) {
      double_down<1> (i, first_input, mixed);
    } else {
      if (params.input_rows)
        double_down<2> (i, first_input, chroma);
      else
        params.quads.template read<1, 2> (io.reader, x >> 1, y, chroma);
      if (FLOW == KEPT)
        params.luma_mix.mix (chroma, mixed);
    }
    if (FLOW != KEPT)
      spread<2> (chroma, pixels);
    params.quads.template decode<false> (0, luma, pixels);
    if (FLOW == KEPT && io.color.mixes) {
      spread<1> (mixed, pixels);
      params.luma_mix.add (pixels);
    }
#pragma unroll
    for (int k = 0; k < N; k++)
      pixels[k][3] = 1;
  }

  /* Row @i, or the nearest in the picture. */
  __device__ __forceinline__ void read (int i, int first_input, Asked &asked,
      Pixels &pixels, Chroma &chroma) const
  {
    const int y = cts_field_row (&convert, field, 0, i);
    if constexpr (READS_HALF)
      read_subsampled (nearest_row (i), y, first_input, pixels, chroma);
    else
      read_whole (y, asked, pixels);
  }

  /* Takes that to the output's values. */
  __device__ __forceinline__ void convert_row (int i, Pixels &pixels) const
  {
    if constexpr (OPS) {
      params.ops.template apply<FLOW == WHOLE> (
          pixels, io.writers[0].width - x);
      if (!READS_HALF && io.coverage)
        mix_border (io, x, cts_field_row (&convert, field, 0, i), pixels);
    } else if (READS_HALF && FLOW != KEPT) {
      preround (io.color, pixels);
    }
    if (!OPS || WRITES_HALF || !params.ops_finish)
      convert_pixels<0, FLOW == KEPT ? 1 : 3> (io.color,
          FLOW != KEPT && ((OPS && WRITES_HALF) || io.color.mixes), pixels);
  }

  __device__ __forceinline__ void halve (Pixels &pixels, Chroma &chroma) const
  {
    if (is_at_edge)
      extend_edges<2> (pixels, x, across.pixels);
    if (params.out_cosited)
      halve_across<TAPS, true> (across, pixels, chroma);
    else
      halve_across<TAPS, false> (across, pixels, chroma);
  }

  template <CtsPassKind KIND, int M>
  __device__ __forceinline__ void round (
      int y, float (&values)[M][4], uint32_t (&codes)[1][M][4]) const
  {
    constexpr bool IS_CHROMA = KIND == CTS_PASS_CHROMA;
    if (FLOW == KEPT && IS_CHROMA) {
#pragma unroll
      for (int i = 0; i < M; i++)
        values[i][0] = 0;
      preround (io.color, values);
      convert_pixels<1, 3> (io.color, io.color.mixes, values);
    }
    if (has_bars)
      draw_bars (params, IS_CHROMA, x >> IS_CHROMA, y, values);
    params.output.template round<KIND> (
        io.color, x >> IS_CHROMA, y, values, codes);
  }

  template <CtsPassKind KIND, int M>
  __device__ __forceinline__ void write (int y, float (&values)[M][4]) const
  {
    uint32_t codes[1][M][4];
    round<KIND> (y, values, codes);
    params.output.template write<KIND> (
        io, x >> (KIND == CTS_PASS_CHROMA), y, codes);
  }

  /* Writes luma, and chroma if it has as many rows. */
  __device__ __forceinline__ void write_subsampled (
      int y, Pixels &pixels, Chroma &chroma) const
  {
    uint32_t luma_codes[1][N][4], chroma_codes[1][N / 2][4];
    round<CTS_PASS_LUMA> (y, pixels, luma_codes);
    if (!params.out_420) {
      round<CTS_PASS_CHROMA> (y, chroma, chroma_codes);
      if (params.out_422_packed && y < io.writers[0].height &&
          write_packed_422 (io, x, y, luma_codes[0], chroma_codes[0]))
        return;
      params.output.template write<CTS_PASS_CHROMA> (
          io, x >> 1, y, chroma_codes);
    }
    params.output.template write<CTS_PASS_LUMA> (io, x, y, luma_codes);
  }

  /* Row @k of the tile's 4:2:0 chroma. With no halo, it is the input's own. */
  __device__ __forceinline__ void write_chroma_420 (int k) const
  {
    Chroma chroma;
    if (FLOW == KEPT && !params.halo)
      read_chroma (top / 2 + k, chroma);
    else
      filter_down<TAPS> (outputs + 2 * k,
          down.down[field] + (CTS_DOWN_TAPS - TAPS) / 2, chroma);
    write<CTS_PASS_CHROMA> ((top / 2 + k) * convert.n_fields + field, chroma);
  }

  /* Writes all but 4:2:0 chroma, for which it leaves rows in shared memory. */
  __device__ __forceinline__ void make_rows (int warp, int rows, int halo) const
  {
    const int first_input = first_chroma_row (nearest_row (top - halo));
    Asked asked;

    if (FETCHES_AHEAD)
      ask_ahead (top + warp - halo, asked);
    if (READS_HALF && params.input_rows) {
#pragma unroll 1
      for (int k = warp; k < params.input_rows; k += WARPS) {
        Chroma chroma;
        read_chroma (first_input + k, chroma);
        if constexpr (FLOW == KEPT)
          if (mixes_first) {
            params.luma_mix.mix (chroma, chroma);
            inputs[k].template put<1> (chroma);
            continue;
          }
        inputs[k].put (chroma);
      }
      __syncthreads ();
    }
#pragma unroll 1
    for (int k = warp - halo; k < rows + halo; k += WARPS) {
      const int y = (top + k) * convert.n_fields + field;
      Pixels pixels;
      Chroma chroma;
      read (top + k, first_input, asked, pixels, chroma);
      if (FETCHES_AHEAD && k + WARPS < rows + halo)
        ask_ahead (top + k + WARPS, asked);
      convert_row (top + k, pixels);
      if constexpr (WRITES_HALF) {
        if (FLOW != KEPT)
          halve (pixels, chroma);
        if (halo)
          outputs[k + halo].put (chroma);
        if (k >= 0 && k < rows && writes)
          write_subsampled (y, pixels, chroma);
      } else if (writes) {
        write<CTS_PASS_FULL> (y, pixels);
      }
    }
  }

  /* The same where luma and 4:2:0 chroma have nothing to do with each other.
   * That leaves the registers to fetch several rows at once. PACKED chroma
   * brings its luma along. */
  template <bool PACKED>
  __device__ __forceinline__ void make_rows_apart (
      int warp, int rows, int halo) const
  {
    constexpr int AT_ONCE = PACKED ? 6 : 2;
    if constexpr (FLOW == KEPT)
#pragma unroll 1
      for (int first = AT_ONCE * warp - halo; first < rows + halo && writes;
           first += AT_ONCE * WARPS) {
        uint4 luma[AT_ONCE][N / 4], asked[AT_ONCE][2][1];
        Pixels pixels;
        Chroma chroma;
#pragma unroll
        for (int r = 0; r < AT_ONCE; r++) {
          const int y = cts_field_row (&convert, field, 0, top + first + r);
          if (PACKED)
            params.quads.fetch (
                io.reader, 1, asked[r][0], Quads::along_row (x >> 1, y));
          else if (halo)
            params.quads.template read<1, 2, ASK> (
                io.reader, x >> 1, y, asked[r], chroma);
          if (!PACKED)
            params.quads.fetch (io.reader, 0, luma[r], Quads::along_row (x, y));
        }
#pragma unroll
        for (int r = 0; r < AT_ONCE && (r < 2 || first + r < rows + halo);
             r++) {
          if (PACKED) {
            const auto [a, b, c, d] = asked[r][0][0];
            luma[r][0] = { a, a >> 16, b, b >> 16 };
            luma[r][1] = { c, c >> 16, d, d >> 16 };
            params.quads.template decode_shared<1, 2> (asked[r][0], chroma);
          } else if (halo) {
            params.quads.template read<1, 2, TAKE> (
                io.reader, 0, 0, asked[r], chroma);
          }
          if (halo)
            outputs[first + r + halo].put (chroma);
          if ((unsigned) (first + r) >= (unsigned) rows)
            continue;
          params.quads.template decode<false> (0, luma[r], pixels);
          convert_pixels<0, 1> (io.color, false, pixels);
          write<CTS_PASS_LUMA> (
              (top + first + r) * convert.n_fields + field, pixels);
        }
      }
  }

public:
  __device__ __forceinline__ Tile (const Params<OPS> &params, float4 *shared)
      : params (params), inputs ((ChromaRow<N / 2> *) shared)
  {
  }

  __device__ __forceinline__ void run () const
  {
    /* The compiler then knows that a warp's lanes stay together. */
    const int warp = __shfl_sync (~0u, threadIdx.y, 0);
    const int rows = min (params.rows, params.field_rows - top),
              halo = WRITES_HALF ? params.halo : 0;

    if (FLOW != KEPT || !params.out_420 || io.color.mixes)
      make_rows (warp, rows, halo);
    else if (params.in_422_packed)
      make_rows_apart<true> (warp, rows, halo);
    else
      make_rows_apart<false> (warp, rows, halo);
    if (WRITES_HALF && params.out_420) {
      if (halo)
        __syncthreads ();
#pragma unroll 1
      for (int k = warp; writes && k < rows / 2; k += WARPS)
        write_chroma_420 (k);
    }
  }
};

} // namespace

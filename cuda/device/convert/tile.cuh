/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A block of the convert kernel. It makes a tile of one field, in all passes at
 * once, and each of its warps a row at a time. Single precision. */
#pragma once

#include "device/common/quads.cuh"
#include "device/convert/chroma.cuh"
#include "device/convert/color-ops.cuh"
#include "device/convert/output.cuh"

namespace
{

constexpr int WARPS = 8;

struct Frames {
  CtsIo io;
  CtsConvert convert;
  Output output;
  Prefetch prefetch[CTS_N_SOURCES];
};

/* What is worked out once for a step. */
struct Shape {
  int field_rows, rows; /* in all, and in each tile; both are even */
  int halo; /* further rows above and below, where chroma is halved down */
  int input_rows; /* of chroma in shared memory, where it is doubled down */
  bool has_margin; /* a warp's first and last lanes only serve their neighbours
                    */
  bool in_420, out_420, out_422_packed;
  bool in_cosited, out_cosited;
  bool goes_up; /* so that the next step starts on rows that are in the L2 */
  float border[4]; /* converted */
  Quads quads;
};

struct Tiles : Frames, Shape {
  __device__ __forceinline__ int tile_row () const
  {
    return goes_up ? gridDim.y - 1 - blockIdx.y : blockIdx.y;
  }
};

template <bool OPS>
struct Params : Tiles {
};

template <>
struct Params<true> : Tiles {
  ColorOps ops;
};

/* What becomes of chroma along x. */
enum Flow {
  WHOLE,
  DOUBLED,
  HALVED,
  DOUBLED_AND_HALVED,
  KEPT,
};

template <int N>
__device__ __forceinline__ void
draw_bars (const Tiles &params, int p, int x, int y, float (&values)[N][4])
{
  const CtsConvertAxis *axes = params.convert.axes;
  const int lo =
      cts_range_holds (axes[1].shown[p], y) ? axes[0].shown[p].lo - x : N;
  const int hi = axes[0].shown[p].hi - x;
  if (lo > 0 || hi < N)
#pragma unroll
    for (int k = 0; k < 4 * N; k++)
      if (k / 4 < lo || k / 4 >= hi)
        values[k / 4][k % 4] = params.border[k % 4];
}

template <int N>
__device__ __forceinline__ void
mix_border (const CtsIo &io, int x, int y, float (&pixels)[N][4])
{
  if (x < 0 || x >= io.writers[0].width)
    return;
  const uint2 *row = (const uint2 *) (io.coverage +
      (size_t) y * io.coverage_stride_bytes + 2 * x);
  constexpr uint32_t WHOLE_PAIR =
      (CTS_WIDENED_ZERO + CTS_WIDENED_ONE) * 0x10001u;
#pragma unroll
  for (int q = 0; q < N / 4; q++) {
    const uint2 codes = row[q];
    if ((codes.x ^ WHOLE_PAIR) | (codes.y ^ WHOLE_PAIR))
#pragma unroll
      for (int i = 0; i < 4; i++)
        cts_pixel_rejoin (&io.color,
            cts_coverage_decode ((&codes.x)[i / 2] >> i % 2 * 16 & 0xffff),
            pixels[4 * q + i]);
  }
}

/* Takes components FIRST to before END from the input's codes to the output's,
 * from 0 to 1. */
template <int FIRST, int END, int N>
__device__ __forceinline__ void
convert_pixels (const CtsColor &color, bool mixes, float (&pixels)[N][4])
{
  auto with = [&] (bool mixes) {
#pragma unroll
    for (int i = 0; i < N; i++) {
      float *pixel = pixels[i];
      float codes[4] = { pixel[0], pixel[1], pixel[2], pixel[3] };
#pragma unroll
      for (int c = FIRST; c < END; c++)
        pixel[c] = cts_pixel_convert (&color, mixes, c, codes);
    }
  };
  if (mixes)
    with (true);
  else
    with (false);
}

/* Luma is whole codes already. */
template <int N>
__device__ __forceinline__ void
preround (const CtsColor &color, float (&pixels)[N][4])
{
  if (color.preround != 0)
#pragma unroll
    for (int i = 0; i < N; i++) {
      float *pixel = pixels[i];
      const float luma = pixel[0];
      cts_pixel_preround (&color, pixel);
      pixel[0] = luma;
    }
}

/* Whole words of YUY2 and its kin, whose passes would write single bytes. */
template <int N>
__device__ __forceinline__ bool
write_packed_422 (const CtsIo &io, int x, int y, const uint32_t (&luma)[N][4],
    const uint32_t (&chroma)[N / 2][4])
{
  const CtsTarget &target = io.writers[0].targets[0];
  guint8 *to = target.data - target.store.offset_bytes +
      (size_t) y * target.stride_bytes + 2 * x;
  if (x + N > io.writers[0].width || (guintptr) to % (2 * N))
    return false;
  const CtsTarget *others = io.writers[1].targets;
  uint32_t words[4];
#pragma unroll
  for (int i = 0; i < N / 2; i++)
    words[i] =
        (__byte_perm (luma[2 * i][0], luma[2 * i + 1][0], 0x1410) & 0xff00ff)
            << 8 * target.store.offset_bytes |
        (chroma[i][1] & 0xff) << 8 * others[0].store.offset_bytes |
        (chroma[i][2] & 0xff) << 8 * others[1].store.offset_bytes;
  write_aligned<4, N / 2> (to, words);
  return true;
}

/* A lane's pixels. Where it needs few neighbours, 4 leave the registers for
 * more warps. */
constexpr __host__ __device__ int
run_of (Flow flow, bool ops)
{
  return flow == WHOLE || (flow == HALVED && ops) ? 4 : RUN;
}

constexpr __host__ __device__ int
down_taps (bool ops)
{
  return ops ? CTS_SHORT_DOWN_TAPS : CTS_DOWN_TAPS;
}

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
  static constexpr int N = run_of (FLOW, OPS), TAPS = down_taps (OPS);
  using Pixels = float[N][4];
  using Chroma = float[N / 2][4];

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

  __device__ __forceinline__ void read_whole (int y, Pixels &pixels) const
  {
    if (convert.reads_chroma) {
      params.quads.template read<0, 3> (io.reader, x, y, pixels);
    } else {
      params.quads.template read<0, 1> (io.reader, x, y, pixels);
#pragma unroll
      for (int i = 0; i < N; i++)
        pixels[i][1] = pixels[i][2] = io.color.absent[1];
    }
    const bool has_alpha = FLOW == WHOLE && io.color.has_alpha;
    if (has_alpha)
      params.quads.template read<3, 1> (io.reader, x, y, pixels);
#pragma unroll
    for (int i = 0; i < N; i++)
      pixels[i][3] = has_alpha ? pixels[i][3] * io.color.alpha_scale : 1;
  }

  /* Leaves the pixels' chroma unset where no matrix needs it. */
  __device__ __forceinline__ void read_subsampled (
      int i, int y, int first_input, Pixels &pixels, Chroma &chroma) const
  {
    uint4 luma[N / 4];
    params.quads.fetch (io.reader, 0, luma, Quads::along_row (x, y));
    if (params.input_rows)
      filter_down<CTS_UP_TAPS> (inputs + first_chroma_row (i) - first_input,
          down.up[field][i & 1], chroma);
    else if (FLOW != KEPT || !params.in_420)
      read_chroma (i, chroma);
    if (FLOW != KEPT || io.color.mixes) {
      if (is_at_edge)
        extend_edges (chroma, x >> 1, across.chroma);
      if (params.in_cosited)
        double_across<true> (across, chroma, pixels);
      else
        double_across<false> (across, chroma, pixels);
    }
    params.quads.template decode<false> (0, luma, pixels);
#pragma unroll
    for (int k = 0; k < N; k++)
      pixels[k][3] = 1;
  }

  /* Makes the output's values for row @i, or the nearest in the picture. */
  __device__ __forceinline__ void make_pixels (
      int i, int first_input, Pixels &pixels, Chroma &chroma) const
  {
    const int y = cts_field_row (&convert, field, 0, i);
    if constexpr (READS_HALF)
      read_subsampled (nearest_row (i), y, first_input, pixels, chroma);
    else
      read_whole (y, pixels);

    if constexpr (OPS) {
      params.ops.template apply<FLOW == WHOLE> (
          pixels, io.writers[0].width - x);
      if (!READS_HALF && io.coverage)
        mix_border (io, x, y, pixels);
    } else if (READS_HALF && (FLOW != KEPT || io.color.mixes)) {
      preround (io.color, pixels);
    }
    convert_pixels<0, FLOW == KEPT ? 1 : 3> (
        io.color, (OPS && WRITES_HALF) || io.color.mixes, pixels);
  }

  __device__ __forceinline__ void halve (Pixels &pixels, Chroma &chroma) const
  {
    if (is_at_edge)
      extend_edges (pixels, x, across.pixels);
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
      convert_pixels<1, 3> (io.color, true, values);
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
    const int first_input = first_chroma_row (nearest_row (top - halo));

    if (READS_HALF && params.input_rows) {
#pragma unroll 1
      for (int k = warp; k < params.input_rows; k += WARPS) {
        Chroma chroma;
        read_chroma (first_input + k, chroma);
        inputs[k].put (chroma);
      }
      __syncthreads ();
    }
#pragma unroll 1
    for (int k = warp - halo; k < rows + halo; k += WARPS) {
      const int y = (top + k) * convert.n_fields + field;
      Pixels pixels;
      Chroma chroma;
      make_pixels (top + k, first_input, pixels, chroma);
      if constexpr (WRITES_HALF) {
        if (FLOW != KEPT)
          halve (pixels, chroma);
        if (halo)
          outputs[k + halo].put (chroma);
        if (writes && k >= 0 && k < rows)
          write_subsampled (y, pixels, chroma);
      } else if (writes) {
        write<CTS_PASS_FULL> (y, pixels);
      }
    }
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

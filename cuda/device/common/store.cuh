/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writing complete pixels in any format, at any alignment. */
#pragma once

#include <type_traits>

#include "device/kernel.h"

/* The output components that a kind of pass can write. */
template <CtsPassKind KIND>
struct Written {
  static constexpr int first = KIND == CTS_PASS_CHROMA ? 1 : 0;
  static constexpr int count =
      KIND == CTS_PASS_FULL ? 4 : (KIND == CTS_PASS_CHROMA ? 2 : 1);
};

/* What a kernel can promise of the output's depth. */
enum class Depth {
  NOT_REDUCED,
  INTEGER,
  ANY
};

/* N words, 1, 2, 4 or 8, of SIZE bytes each, in as few stores as can be.
 * STREAMS lets the cache drop the widest of them first. */
template <int SIZE, int N, bool STREAMS = false>
static __device__ __forceinline__ void
write_aligned (guint8 *to, const uint32_t *w)
{
  if constexpr (N == 8) {
    auto pair = [&] (int i) { return w[i] + (w[i + 1] << 8 * SIZE % 32); };
    if (SIZE == 1) {
      *(uint2 *) to = { pair (0) + (pair (2) << 16),
        pair (4) + (pair (6) << 16) };
    } else if (SIZE == 2) {
      *(uint4 *) to = { pair (0), pair (2), pair (4), pair (6) };
    } else if (SIZE == 3) {
      ((uint2 *) to)[0] = { __byte_perm (w[0], w[1], 0x4210),
        __byte_perm (w[1], w[2], 0x5421) };
      ((uint2 *) to)[1] = { __byte_perm (w[2], w[3], 0x6542),
        __byte_perm (w[4], w[5], 0x4210) };
      ((uint2 *) to)[2] = { __byte_perm (w[5], w[6], 0x5421),
        __byte_perm (w[6], w[7], 0x6542) };
    } else {
      write_aligned<4, 4> (to, w);
      write_aligned<4, 4> (to + 16, w + 4);
    }
  } else if (N == 2 && SIZE == 1) {
    *(uint16_t *) to = (uint16_t) (w[0] + (w[1] << 8));
  } else if (N == 2 && SIZE == 2) {
    *(uint32_t *) to = w[0] + (w[1] << 16);
  } else if (N == 2) {
    *(uint2 *) to = { w[0], w[1] };
  } else if (N == 1 && SIZE == 1) {
    *to = (guint8) w[0];
  } else if (N == 1 && SIZE == 2) {
    *(uint16_t *) to = (uint16_t) w[0];
  } else if (N == 1) {
    *(uint32_t *) to = w[0];
  } else if (SIZE == 1) {
    *(uint32_t *) to = w[0] + (w[1] << 8) + (w[2] << 16) + (w[3] << 24);
  } else if (SIZE == 2) {
    *(uint2 *) to = { w[0] + (w[1] << 16), w[2] + (w[3] << 16) };
  } else if (SIZE == 4 && STREAMS) {
    __stcs ((uint4 *) to, uint4{ w[0], w[1], w[2], w[3] });
  } else if (SIZE == 4) {
    *(uint4 *) to = { w[0], w[1], w[2], w[3] };
  } else {
    ((uint32_t *) to)[0] = __byte_perm (w[0], w[1], 0x4210);
    ((uint32_t *) to)[1] = __byte_perm (w[1], w[2], 0x5421);
    ((uint32_t *) to)[2] = __byte_perm (w[2], w[3], 0x6542);
  }
}

/* Up to four words, a byte at a time: row ends, and unaligned frames. */
static __device__ __forceinline__ void
write_bytes (guint8 *to, int size_bytes, int step_bytes, int n, uint4 words)
{
#pragma unroll 1
  for (int i = 0; i < n; i++, to += step_bytes) {
#pragma unroll 1
    for (int b = 0; b < size_bytes; b++)
      to[b] = (guint8) (words.x >> 8 * b);
    words = { words.y, words.z, words.w, 0 };
  }
}

/* Rounds the output components of N samples in each of ROWS rows. @value (c, r,
 * i) gives them as cts_pixel_convert() does. @x is a multiple of N. */
template <CtsPassKind KIND, Depth DEPTH, int ROWS, int N, typename Value>
static __device__ __forceinline__ void
quantize (const CtsColor &color, int x, int y, int row_step,
    uint32_t (&codes)[ROWS][N][4], Value value)
{
  constexpr int first = Written<KIND>::first, count = Written<KIND>::count;
  auto with = [&] (auto round) {
#pragma unroll
    for (int k = 0; k < ROWS * N; k++)
#pragma unroll
      for (int c = first; c < first + count; c++)
        codes[k / N][k % N][c] =
            round (c, k % N, y + k / N * row_step, value (c, k / N, k % N));
  };
  if (DEPTH == Depth::ANY && color.float_bits)
    with ([&] (int, int, int, float v) {
      return cts_pixel_keep (v, color.float_bits);
    });
  else if (DEPTH != Depth::NOT_REDUCED && color.dither)
    with ([&] (int c, int i, int row, float v) {
      const int rank = cts_dither_rank (x, row) ^ cts_dither_rank (i, 0);
      return cts_pixel_round (
          v + cts_pixel_dither (&color, c, rank), color.max[c]);
    });
  else
    with ([&] (int c, int, int, float v) {
      return cts_pixel_round (v, color.max[c]);
    });
}

/* Writes N samples (1, 2, 4 or 8) from @x to the right, in ROWS rows that lie
 * @row_step apart from @y down, as far as they are in the frame. @x is in the
 * frame, and a multiple of N. */
template <CtsPassKind KIND, bool STREAMS = false, int ROWS, int N>
static __device__ __forceinline__ void
write_codes (const CtsWriter &writer, int x, int y, int row_step,
    const uint32_t (&codes)[ROWS][N][4])
{
  constexpr int first = Written<KIND>::first, count = Written<KIND>::count;
#pragma unroll 1
  for (int t = 0; t == 0 || (count > 1 && t < writer.n_targets); t++) {
    const CtsTarget &target = writer.targets[t];
    const uint64_t stride = (uint32_t) target.stride_bytes;
    guint8 *const corner = target.data + (uint32_t) y * stride +
        (uint32_t) x * target.store.step_bytes;

    auto for_each_row = [&] (auto write) {
      guint8 *to = corner;
#pragma unroll
      for (int r = 0; r < ROWS; r++, to += (uint32_t) row_step * stride) {
        uint32_t words[N < 4 ? 4 : N] = {};
#pragma unroll
        for (int i = 0; i < N; i++)
          words[i] = cts_store_word (&target.store, first, count, codes[r][i]);
        /* Keeps the arithmetic out of the condition, which then needs no
         * branch. */
        asm volatile("" ::"l"(to), "r"(words[0]), "r"(words[N - 1]));
        if (y + r * row_step < writer.height)
          write (to, words);
      }
    };
    const int size = x + N <= writer.width ? target.wide_bytes : 0;
    if (size == 1)
      for_each_row ([] (auto to, auto w) { write_aligned<1, N> (to, w); });
    else if (size == 2)
      for_each_row ([] (auto to, auto w) { write_aligned<2, N> (to, w); });
    else if (size == 4)
      for_each_row (
          [] (auto to, auto w) { write_aligned<4, N, STREAMS> (to, w); });
    else if (size == 3 && KIND == CTS_PASS_FULL && N > 2)
      for_each_row ([] (auto to, auto w) { write_aligned<3, N> (to, w); });
    else
      for_each_row ([&] (auto to, auto w) {
        const CtsStore &store = target.store;
#pragma unroll
        for (int i = 0; i < N; i += 4)
          write_bytes (to + i * store.step_bytes, store.size_bytes,
              store.step_bytes, min (min (N, 4), writer.width - x - i),
              { w[i], w[i + 1], w[i + 2], w[i + 3] });
      });
  }
}

/* The same for kernels that can afford more code. A word that holds one
 * component is not summed from all of them. */
template <CtsPassKind KIND, bool STREAMS = false, int ROWS, int N>
static __device__ __forceinline__ void
write_codes_unrolled (const CtsWriter &writer, int x, int y, int row_step,
    const uint32_t (&codes)[ROWS][N][4])
{
  constexpr int first = Written<KIND>::first, count = Written<KIND>::count;
  auto write = [&] (auto size) {
    constexpr int SIZE = decltype (size)::value;
#pragma unroll
    for (int t = 0; t < count && (t < 3 || t < writer.n_targets); t++) {
      const CtsTarget &target = writer.targets[t];
      const uint32_t factor = target.store.factor[first + t];
#pragma unroll
      for (int r = 0; r < ROWS; r++) {
        uint32_t words[N];
#pragma unroll
        for (int i = 0; i < N; i++)
          words[i] = codes[r][i][first + t] * factor - CTS_CODE_BIAS * factor;
        const uint32_t row = y + r * row_step;
        if (row < writer.height)
          write_aligned<SIZE, N> (target.data +
                  ((uint64_t) row * (uint32_t) target.stride_bytes +
                      (uint32_t) x * SIZE),
              words);
      }
    }
  };
  const int size = x + N <= writer.width && (count < 4 || writer.n_targets > 2)
      ? writer.planar_bytes
      : 0;
  if (size == 1)
    write (std::integral_constant<int, 1> ());
  else if (size == 2)
    write (std::integral_constant<int, 2> ());
  else
    write_codes<KIND, STREAMS> (writer, x, y, row_step, codes);
}

/* Pre-rounds, converts and rounds complete pixels. MIXES is as in
 * cts_pixel_convert(). */
template <CtsPassKind KIND, Depth DEPTH, bool MIXES = KIND == CTS_PASS_FULL,
    int ROWS, int N>
static __device__ __forceinline__ void
round_pixels (const CtsColor &color, int x, int y, int row_step,
    float (&pixels)[ROWS][N][4], uint32_t (&codes)[ROWS][N][4])
{
  if (color.preround != 0)
#pragma unroll
    for (int k = 0; k < ROWS * N; k++)
      cts_pixel_preround (&color, pixels[k / N][k % N]);
  quantize<KIND, DEPTH> (
      color, x, y, row_step, codes, [&] (int c, int r, int i) {
        return cts_pixel_convert (&color, MIXES, c, pixels[r][i]);
      });
}

template <CtsPassKind KIND>
using Kind = std::integral_constant<CtsPassKind, KIND>;

/* The same for pass @p. One that reads whole pixels without ALPHA may write
 * only luma or chroma, and then rounds no more. @write (kind, codes) is told
 * which. */
template <CtsPassKind KIND, Depth DEPTH, bool ALPHA, int ROWS, int N,
    typename Write>
static __device__ __forceinline__ void
round_written (const CtsIo &io, int p, int x, int y, int row_step,
    float (&pixels)[ROWS][N][4], Write write)
{
  auto write_as = [&] (auto written) {
    uint32_t codes[ROWS][N][4];
    round_pixels<decltype (written)::value, DEPTH, KIND == CTS_PASS_FULL> (
        io.color, x, y, row_step, pixels, codes);
    write (written, codes);
  };

  if constexpr (KIND == CTS_PASS_FULL && !ALPHA)
    if (io.writers[1].n_targets)
      return p ? write_as (Kind<CTS_PASS_CHROMA> ())
               : write_as (Kind<CTS_PASS_LUMA> ());
  write_as (Kind<KIND> ());
}

/* Rounds complete pixels, and writes them as write_codes() does. */
template <CtsPassKind KIND, Depth DEPTH, bool STREAMS = false, int ROWS, int N>
static __device__ __forceinline__ void
write_pixels (const CtsColor &color, const CtsWriter &writer, int x, int y,
    int row_step, float (&pixels)[ROWS][N][4])
{
  uint32_t codes[ROWS][N][4];
  if (x >= writer.width)
    return;
  round_pixels<KIND, DEPTH> (color, x, y, row_step, pixels, codes);
  write_codes<KIND, STREAMS> (writer, x, y, row_step, codes);
}

/* Keeps the coverage of N samples (1, 2 or 4) of pass @p, if the frame has a
 * plane for it. Its rows are padded to whole groups. */
template <int N>
static __device__ __forceinline__ void
write_coverage (const CtsIo &io, int p, int x, int y, const float *coverages)
{
  if (!io.coverage || p > 0 || x >= io.writers[0].width ||
      y >= io.writers[0].height)
    return;
  uint32_t words[4] = {};
#pragma unroll
  for (int i = 0; i < N; i++)
    words[i] = cts_coverage_encode (coverages[i]);
  write_aligned<2, N> (
      io.coverage + (size_t) y * io.coverage_stride_bytes + 2 * x, words);
}

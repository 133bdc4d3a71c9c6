/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rounding and writing a lane's run of samples. The convert kernel does so
 * little else that each usual layout has code of its own. */
#pragma once

#include "device/common/store.cuh"

class Output
{
  /* Each has a bit, which takes one instruction to test. */
  enum Layout {
    PLANES_OF_1 = 1, /* bytes in each word */
    PLANES_OF_2 = 2,
    PLANES_OF_4 = 4,
    WORDS_OF_2 = 2 << 3, /* that hold all of the pass's components */
    WORDS_OF_3 = 1 << 3,
    WORDS_OF_4 = 4 << 3,
    SEMIPLANAR = 64, /* one plane of 2, and words of 4 for the others */
  };

  uint32_t layouts[CTS_MAX_PASSES]; /* 0 for any other */
  __align__ (8) float dither[8][8];

  template <int SIZE>
  static __device__ __forceinline__ guint8 *place (
      const CtsTarget &target, int x, int y)
  {
    return target.data +
        (uint64_t) (uint32_t) y * (uint32_t) target.stride_bytes +
        (uint32_t) x * SIZE;
  }

  template <int SIZE, int N>
  static __device__ __forceinline__ void write_plane (const CtsTarget &target,
      int c, int x, int y, const uint32_t (&codes)[N][4])
  {
    uint32_t words[N];
#pragma unroll
    for (int i = 0; i < N; i++)
      words[i] = codes[i][c] - (SIZE == 4 ? CTS_CODE_BIAS : 0);
#pragma unroll
    for (int i = 0; i < N / 2 && SIZE < 4; i++)
      words[i] = __byte_perm (words[2 * i], words[2 * i + 1], 0x5410) *
          (SIZE == 2 ? target.store.factor[c] : 1);
#pragma unroll
    for (int i = 0; i < (N + 2) / 4 && SIZE < 2; i++)
      words[i] = __byte_perm (words[2 * i], words[2 * i + 1], 0x6420);
    constexpr int UNIT = MIN (N * SIZE, 4);
    write_aligned<UNIT, N * SIZE / UNIT> (place<SIZE> (target, x, y), words);
  }

public:
  /* With @whole_pixels, the first pass writes every component. */
  void init (const CtsIo &io, bool whole_pixels)
  {
    for (int p = 0; p < CTS_MAX_PASSES; p++) {
      const CtsWriter &writer = io.writers[p];
      const int size = writer.n_targets == 1 ? writer.targets[0].wide_bytes : 0;
      layouts[p] = size == 3 ? WORDS_OF_3 : (size & 6) << 3;
      if (writer.planar_bytes && (!whole_pixels || writer.n_targets > 2))
        layouts[p] = writer.planar_bytes;
      if (whole_pixels && writer.n_targets == 2 &&
          writer.targets[0].wide_bytes == 2 &&
          writer.targets[1].wide_bytes == 4)
        layouts[p] = SEMIPLANAR;
    }
    for (int i = 0; i < 64 && io.color.dither; i++)
      dither[i / 8][i % 8] =
          cts_pixel_dither (&io.color, 0, cts_dither_rank (i % 8, i / 8));
  }

  /* @values are as cts_pixel_convert() gives them. */
  template <CtsPassKind KIND, int N>
  __device__ __forceinline__ void round (const CtsColor &color, int x, int y,
      const float (&values)[N][4], uint32_t (&codes)[1][N][4]) const
  {
    constexpr int FIRST = Written<KIND>::first, COUNT = Written<KIND>::count;
    const float2 *pairs = (const float2 *) &dither[y & 7][x & 7 & -N];
    if (KIND == CTS_PASS_FULL && color.float_bits) {
#pragma unroll
      for (int k = 0; k < 4 * N; k++)
        codes[0][k / 4][k % 4] =
            cts_pixel_keep (values[k / 4][k % 4], color.float_bits);
      return;
    }
#pragma unroll
    for (int i = 0; i < N; i++) {
      const float2 pair = pairs[i / 2];
#pragma unroll
      for (int c = FIRST; c < FIRST + COUNT; c++)
        codes[0][i][c] = cts_pixel_round (
            c < 3 ? values[i][c] + (i % 2 ? pair.y : pair.x) : values[i][c],
            color.max[c]);
    }
  }

  /* As write_codes() does. */
  template <CtsPassKind KIND, int N>
  __device__ __forceinline__ void write (
      const CtsIo &io, int x, int y, const uint32_t (&codes)[1][N][4]) const
  {
    constexpr int FIRST = Written<KIND>::first, COUNT = Written<KIND>::count;
    const CtsWriter &writer = io.writers[KIND == CTS_PASS_CHROMA];
    const uint32_t layout = x + N <= writer.width && y < writer.height
        ? layouts[KIND == CTS_PASS_CHROMA]
        : 0;
    auto planes = [&] (auto size) {
#pragma unroll
      for (int t = 0; t < COUNT && (t < 3 || t < writer.n_targets); t++)
        write_plane<decltype (size)::value> (
            writer.targets[t], FIRST + t, x, y, codes[0]);
    };
    auto whole_words = [&] (auto size, int t) {
      constexpr int SIZE = decltype (size)::value;
      uint32_t words[N];
#pragma unroll
      for (int i = 0; i < N; i++)
        words[i] = cts_store_word (
            &writer.targets[t].store, FIRST + t, t ? 2 : COUNT, codes[0][i]);
      write_aligned<SIZE, N> (place<SIZE> (writer.targets[t], x, y), words);
    };

    if (COUNT == 4 && layout & SEMIPLANAR) {
      write_plane<2> (writer.targets[0], 0, x, y, codes[0]);
      whole_words (std::integral_constant<int, 4> (), 1);
    } else if (COUNT > 1 && layout & WORDS_OF_4)
      whole_words (std::integral_constant<int, 4> (), 0);
    else if (COUNT == 2 && layout & WORDS_OF_2)
      whole_words (std::integral_constant<int, 2> (), 0);
    else if (layout & PLANES_OF_1)
      planes (std::integral_constant<int, 1> ());
    else if (layout & PLANES_OF_2)
      planes (std::integral_constant<int, 2> ());
    else if (COUNT == 4 && layout & PLANES_OF_4)
      planes (std::integral_constant<int, 4> ());
    else if (COUNT == 4 && layout & WORDS_OF_3)
      whole_words (std::integral_constant<int, 3> (), 0);
    else
      write_codes<KIND> (writer, x, y, 0, codes);
  }
};

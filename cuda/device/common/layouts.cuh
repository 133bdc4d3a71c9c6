/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writing a lane's runs of codes, for kernels that do so little else that each
 * usual layout should have code of its own. */
#pragma once

#include "device/common/store.cuh"

class Layouts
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
  }

  /* As write_codes() does. */
  template <CtsPassKind KIND, int ROWS, int N>
  __device__ __forceinline__ void write (const CtsIo &io, int x, int y,
      int row_step, const uint32_t (&codes)[ROWS][N][4]) const
  {
    constexpr int FIRST = Written<KIND>::first, COUNT = Written<KIND>::count;
    const CtsWriter &writer = io.writers[KIND == CTS_PASS_CHROMA];
    const uint32_t layout =
        x + N <= writer.width && y + (ROWS - 1) * row_step < writer.height
        ? layouts[KIND == CTS_PASS_CHROMA]
        : 0;
    auto plane = [&] (auto size, int t) {
#pragma unroll
      for (int r = 0; r < ROWS; r++)
        write_plane<decltype (size)::value> (
            writer.targets[t], FIRST + t, x, y + r * row_step, codes[r]);
    };
    auto planes = [&] (auto size) {
#pragma unroll
      for (int t = 0; t < COUNT && (t < 3 || t < writer.n_targets); t++)
        plane (size, t);
    };
    auto whole_words = [&] (auto size, int t) {
      constexpr int SIZE = decltype (size)::value;
#pragma unroll
      for (int r = 0; r < ROWS; r++) {
        uint32_t words[N];
#pragma unroll
        for (int i = 0; i < N; i++)
          words[i] = cts_store_word (
              &writer.targets[t].store, FIRST + t, t ? 2 : COUNT, codes[r][i]);
        write_aligned<SIZE, N> (
            place<SIZE> (writer.targets[t], x, y + r * row_step), words);
      }
    };

    if (COUNT == 4 && layout & SEMIPLANAR) {
      plane (std::integral_constant<int, 2> (), 0);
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
      write_codes<KIND> (writer, x, y, row_step, codes);
  }
};

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A warp's rows of plain bilinear samples, straight from the input's bytes to
 * the output's. */
#include "host/warp/bilinear8-taps.h"
#include "host/warp/lanes.h"

/* Adds two neighbouring words' bytes to @sums, each to that of its place. */
CTS_INLINE void
add_words (const guint8 *base, const guint64 at[LANES], int word_bytes,
    Ints weights, Ints sums[4])
{
  Ints loaded[4];
  load_lanes (base, at, 2 * word_bytes, loaded);
  /* Two bytes of the left word, and above them the same of the right. */
  __m256i halves[2] = { (__m256i) loaded[0] };
  if (word_bytes == 1) {
    halves[0] =
        _mm256_blend_epi16 (halves[0], _mm256_slli_epi32 (halves[0], 8), 0xaa);
  } else if (word_bytes == 4) {
    const __m256i left = (__m256i) loaded[0], right = (__m256i) loaded[1];
    halves[0] = _mm256_blend_epi16 (left, _mm256_slli_epi32 (right, 16), 0xaa);
    halves[1] = _mm256_blend_epi16 (_mm256_srli_epi32 (left, 16), right, 0xaa);
  }
  CTS_UNROLL
  for (int b = 0; b < word_bytes; b++)
    sums[b] += (Ints) _mm256_madd_epi16 ((__m256i) weights,
        b % 2 ? _mm256_srli_epi16 (halves[b / 2], 8)
              : _mm256_and_si256 (halves[b / 2], _mm256_set1_epi16 (0xff)));
}

CTS_INLINE void
fill_row (CtsBilinear8Ends ends, const CtsBilinear8Plane *plane, int word_bytes,
    const CtsBilinear8Taps *taps)
{
  Reader reader;
  reader.stride_bytes = ends.from_stride_bytes;
  guint8 *out = ends.to;
  const __m256i order = _mm256_broadcastsi128_si256 (
      _mm_loadu_si128 ((const __m128i_u *) plane->order));
  const __m256i fill = _mm256_set1_epi32 ((int) plane->fill);

  guint64 at[GROUPS][LANES];
  for (int g = 0; g < GROUPS; g++)
    reader_find (&reader, (Packing){ .word_bytes = word_bytes },
        ((const Ints *) taps->start[0])[g], ((const Ints *) taps->start[1])[g],
        at[g]);

  for (int g = 0; g < GROUPS; g++, out += (gsize) LANES * word_bytes) {
    cts_bilinear8_prefetch (&ends, ends.from + at[g][0], out, word_bytes);
    const Ints half = (Ints) _mm256_set1_epi32 (CTS_TAP_ONE / 2);
    Ints sums[4] = { half, half, half, half };
    CTS_UNROLL
    for (int y = 0; y < 2; y++)
      add_words (ends.from + y * ends.from_stride_bytes, at[g], word_bytes,
          ((const Ints *) taps->weights[y])[g], sums);

    __m256i q14[2];
    CTS_UNROLL
    for (gsize i = 0; i < 2; i++)
      q14[i] = _mm256_packs_epi32 ((__m256i) (sums[2 * i] >> CTS_WEIGHT_BITS),
          (__m256i) (sums[2 * i + 1] >> CTS_WEIGHT_BITS));
    const __m256i words =
        _mm256_shuffle_epi8 (_mm256_packus_epi16 (q14[0], q14[1]), order) |
        fill;
    const __m128i sides[2] = { _mm256_castsi256_si128 (words),
      _mm256_extracti128_si256 (words, 1) };
    const gsize side_bytes = (gsize) LANES / 2 * word_bytes;
    memcpy (out, &sides[0], side_bytes);
    memcpy (out + side_bytes, &sides[1], side_bytes);
  }
}

void
cts_bilinear8_fill_avx2 (const CtsWarpRow *row, int n_rows,
    const CtsBilinear8Taps *taps, const CtsFrame *dst)
{
  for (int p = 0; p < row->bilinear8->n_planes; p++) {
    const CtsBilinear8Plane *plane = &row->bilinear8->planes[p];
    CtsBilinear8Ends ends = cts_bilinear8_ends (row, plane, dst);
    for (int r = 0; r < n_rows; r++) {
      if (r > 0)
        ends.to += ends.to_stride_bytes;
      if (plane->word_bytes == 4)
        fill_row (ends, plane, 4, &taps[r]);
      else if (plane->word_bytes == 2)
        fill_row (ends, plane, 2, &taps[r]);
      else
        fill_row (ends, plane, 1, &taps[r]);
    }
  }
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A warp's row of plain bilinear samples, straight from the input's bytes to
 * the output's. Weights are in fixed point and keep their exact sum. */
#include "host/groups-avx2.h"

#define ONE (1 << CTS_WEIGHT_BITS)

typedef struct {
  Ints start[2][GROUPS];
  Ints weights[2]
              [GROUPS]; /* by row: the left tap's, and above it the right's */
} Taps;

/* Returns whether all taps are in the picture. */
CTS_INLINE bool
place_taps (const CtsWarpRow *row, const CtsPlane *shared, Taps *taps)
{
  const CtsPlane plane = *shared;
  const CtsGrid grid = row->pass->grid;
  Numbers at[2];
  CTS_INDEPENDENT
  for (int i = 0; i < CTS_WARP_WIDTH; i++) {
    const CtsSpot spot = cts_warp_row_get (row, i);
    const CtsFootprint print = cts_footprint_of (&spot, &grid, &plane);
    at[0].each[i] = print.at[0];
    at[1].each[i] = print.at[1];
  }

  guint inside = ALL_LANES;
  for (int g = 0; g < GROUPS; g++) {
    Ints start[2], part[2];
    CTS_UNROLL
    for (int a = 0; a < 2; a++) {
      /* What does not fit, and NaN, become the lowest integer. */
      const Ints fixed =
          (Ints) _mm256_cvtps_epi32 ((at[a].groups[g] - .5f) * (float) ONE);
      taps->start[a][g] = start[a] = fixed >> CTS_WEIGHT_BITS;
      part[a] = fixed & (ONE - 1);
    }
    const Ints product =
        (Ints) _mm256_madd_epi16 ((__m256i) part[0], (__m256i) part[1]);
    const Ints both = (product + ONE / 2) >> CTS_WEIGHT_BITS;
    const Ints below = part[1] - both;
    taps->weights[0][g] = (ONE - part[0] - below) | (part[0] - both) << 16;
    taps->weights[1][g] = below | both << 16;
    inside &= bits_of (lanes_inside (&plane, start, 2, 2));
  }
  return inside == ALL_LANES;
}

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
fill_plane (const CtsWarpRow *row, const Taps *taps,
    const CtsDirectPlane *plane, int word_bytes, const CtsFrame *dst)
{
  const CtsPlane *picture = &row->pass->sources[row->direct->source].plane;
  Reader reader;
  reader.stride_bytes = row->src->stride_bytes[plane->from];
  const guint8 *data = row->src->data[plane->from] +
      picture->lo[1] * reader.stride_bytes +
      (gsize) picture->lo[0] * word_bytes;
  guint8 *out = dst->data[plane->to] + row->y * dst->stride_bytes[plane->to] +
      (gsize) row->x * word_bytes;
  const __m256i order = _mm256_broadcastsi128_si256 (
      _mm_loadu_si128 ((const __m128i_u *) plane->order));
  const __m256i fill = _mm256_set1_epi32 ((int) plane->fill);

  guint64 at[GROUPS][LANES];
  for (int g = 0; g < GROUPS; g++)
    reader_find (&reader, (Packing){ .word_bytes = word_bytes },
        taps->start[0][g], taps->start[1][g], at[g]);
  const guint64 ahead = at[GROUPS - 1][LANES - 1] - at[0][0];

  for (int g = 0; g < GROUPS; g++, out += (gsize) LANES * word_bytes) {
    prefetch_group (data, at[g][0], ahead, 3 * reader.stride_bytes);
    __builtin_prefetch (out + (gsize) CTS_WARP_WIDTH * word_bytes, 1, 2);
    const Ints half = (Ints) _mm256_set1_epi32 (ONE / 2);
    Ints sums[4] = { half, half, half, half };
    CTS_UNROLL
    for (int y = 0; y < 2; y++)
      add_words (data + y * reader.stride_bytes, at[g], word_bytes,
          taps->weights[y][g], sums);

    __m256i pairs[2];
    CTS_UNROLL
    for (gsize i = 0; i < 2; i++)
      pairs[i] = _mm256_packs_epi32 ((__m256i) (sums[2 * i] >> CTS_WEIGHT_BITS),
          (__m256i) (sums[2 * i + 1] >> CTS_WEIGHT_BITS));
    const __m256i words =
        _mm256_shuffle_epi8 (_mm256_packus_epi16 (pairs[0], pairs[1]), order) |
        fill;
    const __m128i sides[2] = { _mm256_castsi256_si128 (words),
      _mm256_extracti128_si256 (words, 1) };
    const gsize side_bytes = (gsize) LANES / 2 * word_bytes;
    memcpy (out, &sides[0], side_bytes);
    memcpy (out + side_bytes, &sides[1], side_bytes);
  }
}

bool
cts_warp_fill_directly_avx2 (const CtsWarpRow *row, const CtsFrame *dst)
{
  const CtsDirect *direct = row->direct;
  Taps taps;
  if (!place_taps (row, &row->pass->sources[direct->source].plane, &taps))
    return false;
  for (int p = 0; p < direct->n_planes; p++) {
    const CtsDirectPlane *plane = &direct->planes[p];
    if (plane->word_bytes == 4)
      fill_plane (row, &taps, plane, 4, dst);
    else if (plane->word_bytes == 2)
      fill_plane (row, &taps, plane, 2, dst);
    else
      fill_plane (row, &taps, plane, 1, dst);
  }
  return true;
}

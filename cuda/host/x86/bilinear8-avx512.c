/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* bilinear8-avx2.c, sixteen samples at a time and with the same result. Unless
 * the map is steep, their taps lie in a short window of a few rows. So each of
 * those is loaded whole, and a permutation picks the taps from it. */
#include <immintrin.h>
#include <string.h>

#include "host/warp/bilinear8-taps.h"

#define LANES 16
#define GROUPS (CTS_WARP_WIDTH / LANES)
#define WINDOW_WORDS 32

typedef guint32 Words __attribute__ ((vector_size (4 * LANES)));

/* The first column and row of a group's taps, and its last row of upper taps.
 */
typedef struct {
  int left, top, bottom;
} Window;

CTS_INLINE Words
group_of (const gint32 *row, int g)
{
  return ((const Words *) row)[g];
}

/* Goes by the ends of each group, and returns whether the windows hold the rest
 * and are in the picture. */
static bool
find_windows (const CtsWarpRow *row, int n_rows, const CtsBilinear8Taps *taps,
    Window windows[][GROUPS])
{
  const int width = row->pass->sources[row->bilinear8->source].plane.size[0];
  /* With more, loading each tap by itself is faster. */
  const int row_limit = row->bilinear8->planes[0].word_bytes == 4 ? 4 : 10;
  __mmask16 held = 0xffff;
  int most_rows = 0;
  for (int r = 0; r < n_rows; r++) {
    CTS_UNROLL
    for (gsize g = 0; g < GROUPS; g++) {
      const gint32 *x = taps[r].start[0] + g * LANES;
      const gint32 *y = taps[r].start[1] + g * LANES;
      const Window window = windows[r][g] =
          (Window){ MIN (MIN (x[0], x[LANES - 1]), width - WINDOW_WORDS),
            MIN (y[0], y[LANES - 1]), MAX (y[0], y[LANES - 1]) };
      most_rows = MAX (most_rows, window.bottom - window.top + 2);
      held &= _mm512_mask_cmple_epu32_mask (
          _mm512_cmplt_epu32_mask ((__m512i) (group_of (x, 0) - window.left),
              _mm512_set1_epi32 (WINDOW_WORDS - 1)),
          (__m512i) (group_of (y, 0) - window.top),
          _mm512_set1_epi32 (window.bottom - window.top));
    }
    if (held != 0xffff || most_rows > row_limit)
      return false;
  }
  return width >= WINDOW_WORDS;
}

/* Gives each lane two bytes of its left word, and above them the same of its
 * right. Words of one byte are widened, and those of four take both @halves. */
CTS_INLINE void
pick_words (const guint8 *from, int word_bytes, Words picks, __m512i halves[2])
{
  if (word_bytes == 4) {
    const __m512i first = _mm512_loadu_si512 (from);
    const __m512i second = _mm512_loadu_si512 (from + sizeof first);
    CTS_UNROLL
    for (int i = 0; i < 2; i++)
      halves[i] = _mm512_permutex2var_epi16 (
          first, (__m512i) (picks * 2 + i * 0x10001), second);
    return;
  }
  halves[0] = _mm512_permutexvar_epi16 ((__m512i) picks,
      word_bytes == 2 ? _mm512_loadu_si512 (from)
                      : _mm512_cvtepu8_epi16 (
                            _mm256_loadu_si256 ((const __m256i_u *) from)));
}

/* The same for the upper and the lower taps of group @g, whose @window starts
 * at @from. */
CTS_INLINE void
pick_taps (const guint8 *from, gsize stride_bytes, int word_bytes,
    const CtsBilinear8Taps *taps, int g, const Window *window,
    __m512i halves[2][2])
{
  const Words column = group_of (taps->start[0], g) - window->left;
  const Words picks = (column | column << 16) + 0x10000;
  __m512i below[2] = { 0 };
  pick_words (from, word_bytes, picks, halves[0]);
  from += stride_bytes;
  pick_words (from, word_bytes, picks, below);
  memcpy (halves[1], below, sizeof below);

  for (int y = window->top + 1; y <= window->bottom; y++) {
    const __mmask16 lanes = _mm512_cmpeq_epi32_mask (
        (__m512i) group_of (taps->start[1], g), _mm512_set1_epi32 (y));
    const __m512i above[2] = { below[0], below[1] };
    from += stride_bytes;
    pick_words (from, word_bytes, picks, below);
    CTS_UNROLL
    for (int i = 0; i < 2; i++) {
      halves[0][i] = _mm512_mask_mov_epi32 (halves[0][i], lanes, above[i]);
      halves[1][i] = _mm512_mask_mov_epi32 (halves[1][i], lanes, below[i]);
    }
  }
}

/* Each quarter of the result has four samples' first bytes, then their second,
 * and so on. */
CTS_INLINE __m512i
premultiply_taps (
    const CtsBilinear8Taps *taps, int g, int word_bytes, __m512i halves[2][2])
{
  __m512i sums[4] = { 0 };
  CTS_UNROLL
  for (int b = 0; b < word_bytes; b++) {
    sums[b] = _mm512_set1_epi32 (CTS_TAP_ONE / 2);
    CTS_UNROLL
    for (int y = 0; y < 2; y++)
      sums[b] = _mm512_dpwssd_epi32 (sums[b],
          (__m512i) group_of (taps->weights[y], g),
          b % 2
              ? _mm512_srli_epi16 (halves[y][b / 2], 8)
              : _mm512_and_si512 (halves[y][b / 2], _mm512_set1_epi16 (0xff)));
    sums[b] = _mm512_srli_epi32 (sums[b], CTS_WEIGHT_BITS);
  }
  return _mm512_packus_epi16 (_mm512_packs_epi32 (sums[0], sums[1]),
      _mm512_packs_epi32 (sums[2], sums[3]));
}

CTS_INLINE void
fill_plane (CtsBilinear8Ends ends, const CtsBilinear8Plane *plane,
    int word_bytes, int n_rows, const CtsBilinear8Taps *taps,
    Window windows[][GROUPS])
{
  const gsize group_bytes = (gsize) LANES * word_bytes;
  const __m512i order = _mm512_broadcast_i32x4 (
      _mm_loadu_si128 ((const __m128i_u *) plane->order));
  const __m512i fill = _mm512_set1_epi32 ((int) plane->fill);

  for (int r = 0; r < n_rows; r++) {
    CTS_UNROLL
    for (int g = 0; g < GROUPS; g++) {
      const Window *window = &windows[r][g];
      const guint8 *from = ends.from + window->top * ends.from_stride_bytes +
          (gsize) window->left * word_bytes;
      guint8 *to = ends.to + r * ends.to_stride_bytes + g * group_bytes;
      cts_bilinear8_prefetch (&ends, from, to, word_bytes);
      __m512i halves[2][2] = { 0 };
      pick_taps (from, ends.from_stride_bytes, word_bytes, &taps[r], g, window,
          halves);
      __m512i words = fill |
          _mm512_shuffle_epi8 (
              premultiply_taps (&taps[r], g, word_bytes, halves), order);
      /* Each quarter starts with its four words. */
      if (word_bytes < 4)
        words = _mm512_maskz_compress_epi32 (
            word_bytes == 2 ? 0x3333 : 0x1111, words);
      memcpy (to, &words, group_bytes);
    }
  }
}

void
cts_bilinear8_fill_avx512 (const CtsWarpRow *row, int n_rows,
    const CtsBilinear8Taps *taps, const CtsFrame *dst)
{
  const CtsBilinear8 *bilinear8 = row->bilinear8;
  Window windows[CTS_WARP_HEIGHT][GROUPS];
  if (!find_windows (row, n_rows, taps, windows)) {
    cts_bilinear8_fill_avx2 (row, n_rows, taps, dst);
    return;
  }
  for (int p = 0; p < bilinear8->n_planes; p++) {
    const CtsBilinear8Plane *plane = &bilinear8->planes[p];
    const CtsBilinear8Ends ends = cts_bilinear8_ends (row, plane, dst);
    if (plane->word_bytes == 4)
      fill_plane (ends, plane, 4, n_rows, taps, windows);
    else if (plane->word_bytes == 2)
      fill_plane (ends, plane, 2, n_rows, taps, windows);
    else
      fill_plane (ends, plane, 1, n_rows, taps, windows);
  }
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the fixed-point loops for AVX2 and for AVX-512 share. */
#pragma once

#include <immintrin.h>
#include <string.h>

#include "host/dsp.h"

CTS_INLINE void
vector_store_transposed (
    float *out, gsize stride, __m256 a, __m256 b, __m256 c, __m256 d)
{
  const __m256 ab_lo = _mm256_unpacklo_ps (a, b);
  const __m256 ab_hi = _mm256_unpackhi_ps (a, b);
  const __m256 cd_lo = _mm256_unpacklo_ps (c, d);
  const __m256 cd_hi = _mm256_unpackhi_ps (c, d);
  const __m256 columns[4] = {
    _mm256_shuffle_ps (ab_lo, cd_lo, 0x44),
    _mm256_shuffle_ps (ab_lo, cd_lo, 0xee),
    _mm256_shuffle_ps (ab_hi, cd_hi, 0x44),
    _mm256_shuffle_ps (ab_hi, cd_hi, 0xee),
  };
  CTS_UNROLL
  for (int i = 0; i < 4; i++)
    _mm256_storeu2_m128 (out + (i + 4) * stride, out + i * stride, columns[i]);
}

/* Shuffle @i of the two that take 8 bytes of one row and 8 of another, and
 * widen them into 16-bit pairs. Each byte of a word of @word_bytes comes beside
 * its like in the next word. */
CTS_INLINE __m128i
pairing_shuffle (int word_bytes, int i)
{
  static const guint8 orders[3][2][4] = {
    { { 0, 1, 2, 3 }, { 4, 5, 6, 7 } },
    { { 0, 2, 1, 3 }, { 4, 6, 5, 7 } },
    { { 0, 4, 1, 5 }, { 2, 6, 3, 7 } },
  };
  const guint8 *order = orders[word_bytes / 2][i];
  const __m128i picks = _mm_setr_epi32 (order[0], order[1], order[2], order[3]);
  return _mm_add_epi32 (_mm_or_si128 (picks, _mm_slli_epi32 (picks, 16)),
      _mm_set1_epi32 ((int) 0x80088000));
}

/* Both of output @o's weights. */
CTS_INLINE gint32
pair_weights (const CtsQ14Pair *pair, int o)
{
  gint32 both;
  memcpy (&both, pair->weights[o], sizeof both);
  return both;
}

/* Byte @e of the pair's row @i. */
CTS_INLINE const guint8 *
pair_row (const CtsFilterArgs *args, const CtsQ14Pair *pair, int i, int e)
{
  const guint8 *at = (const guint8 *) args->lines + e +
      (pair->lines[i] - args->first_sample) * args->line_bytes;
  __builtin_prefetch (at + CTS_PREFETCH_BYTES);
  return at;
}

#define BYTES_SHIFT (CTS_WEIGHT_BITS - CTS_COLUMN_BITS)
#define PAIRS_TO_CODES (1.f / (1 << (CTS_WEIGHT_BITS + CTS_COLUMN_BITS)))

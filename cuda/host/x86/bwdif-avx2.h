/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bwdif filter on 16 samples at once, of at most 12 bits. */
#pragma once

#include <immintrin.h>

#include "plan/words/deinterlace.h"

#define SHORT_LANES 16
#define SHORT_BITS 12

typedef gint16 Shorts __attribute__ ((vector_size (2 * SHORT_LANES)));

/* For the low or the @high half of each 128 bits. */
CTS_INLINE __m256i
weigh_pair (bool high, Shorts a, Shorts a_weight, Shorts b, Shorts b_weight)
{
#define ZIP(x, y) \
  (high ? _mm256_unpackhi_epi16 ((__m256i) (x), (__m256i) (y)) \
        : _mm256_unpacklo_epi16 ((__m256i) (x), (__m256i) (y)))
  return _mm256_madd_epi16 (ZIP (a, b), ZIP (a_weight, b_weight));
#undef ZIP
}

CTS_INLINE Shorts
weigh_shorts (const Shorts fine[3], const int weights[3], Shorts a,
    Shorts a_weight, Shorts b, Shorts b_weight)
{
  const Shorts zero = { 0 };
  __m256i sums[2];

  CTS_UNROLL
  for (int high = 0; high < 2; high++) {
    const __m256i detail =
        _mm256_add_epi32 (weigh_pair (high, fine[0], zero + (gint16) weights[0],
                              fine[1], zero + (gint16) weights[1]),
            weigh_pair (high, fine[2], zero + (gint16) weights[2], zero, zero));
    sums[high] =
        _mm256_srai_epi32 (_mm256_add_epi32 (_mm256_srai_epi32 (detail, 2),
                               weigh_pair (high, a, a_weight, b, b_weight)),
            13);
  }
  return (Shorts) _mm256_packs_epi32 (sums[0], sums[1]);
}

#define BWDIF bwdif_shorts
#define SAMPLES Shorts
#define LEAST(a, b) ((Shorts) _mm256_min_epi16 ((__m256i) (a), (__m256i) (b)))
#define MOST(a, b) ((Shorts) _mm256_max_epi16 ((__m256i) (a), (__m256i) (b)))
#define GAP(a, b) ((Shorts) _mm256_abs_epi16 ((__m256i) ((a) - (b))))
#define IF_ABOVE(a, b, then) (((a) > (b)) & (then))
#define WEIGH weigh_shorts
#include "plan/words/bwdif-tmpl.h"

CTS_INLINE Shorts
load_shorts (const guint8 *row, gsize x, CtsLanes lanes)
{
  if (lanes.bytes == 1)
    return (Shorts) _mm256_cvtepu8_epi16 (
        _mm_loadu_si128 ((const void *) (row + x)));
  return (Shorts) _mm256_srli_epi16 (
             _mm256_loadu_si256 ((const void *) (row + 2 * x)), lanes.shift) &
      (gint16) ((1 << lanes.bits) - 1);
}

CTS_INLINE void
store_shorts (guint8 *row, gsize x, CtsLanes lanes, Shorts samples)
{
  const __m256i words = (__m256i) samples;

  if (lanes.bytes == 1)
    _mm_storeu_si128 ((void *) (row + x),
        _mm_packus_epi16 (_mm256_castsi256_si128 (words),
            _mm256_extracti128_si256 (words, 1)));
  else
    _mm256_storeu_si256 (
        (void *) (row + 2 * x), _mm256_slli_epi16 (words, lanes.shift));
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The loops for x86 with AVX2 and FMA. Widening a load is cheap here, so the
 * filter can read a plane's integers with no unpacked copy. */
#include "host/convert/convert.h"
#include "host/convert/fixed/loops.h"
#include "host/warp/pyramid/loops.h"
#include "host/words/words.h"
#include "host/x86/scale-q14.h"
#include "host/warp/bilinear8-taps.h"

#define LANES 8
typedef __m256 Vector;

CTS_INLINE Vector
vector_load (const guint8 *at, CtsElement element, int mask)
{
  switch (element) {
    case CTS_ELEMENT_U8:
      return _mm256_cvtepi32_ps (
          _mm256_cvtepu8_epi32 (_mm_loadl_epi64 ((const __m128i_u *) at)));
    case CTS_ELEMENT_U16:
      return _mm256_cvtepi32_ps (_mm256_and_si256 (
          _mm256_cvtepu16_epi32 (_mm_loadu_si128 ((const __m128i_u *) at)),
          _mm256_set1_epi32 (mask)));
    default:
      return _mm256_loadu_ps ((const float *) at);
  }
}

#include "host/scale/filter-tmpl.h"
#include "host/scale/slide-tmpl.h"
#include "host/pixel/complete-tmpl.h"
#include "host/pixel/store-tmpl.h"
#include "host/pixel/unpack-tmpl.h"

static void
filter_transposed (const CtsFilterArgs *args)
{
  if (args->element == CTS_ELEMENT_U8)
    filter_groups (args, CTS_ELEMENT_U8, true);
  else if (args->element == CTS_ELEMENT_U16)
    filter_groups (args, CTS_ELEMENT_U16, true);
  else
    filter_groups (args, CTS_ELEMENT_FLOAT, true);
}

/* Fixed point */

/* Sums held as __m256i make GCC keep two copies of each, and spill. */
typedef gint32 Integers __attribute__ ((vector_size (32)));

CTS_INLINE Integers
multiply_add (Integers sum, __m256i q14, gint32 weights)
{
  return sum + (Integers) _mm256_madd_epi16 (q14, _mm256_set1_epi32 (weights));
}

CTS_INLINE __m256d
load_row_twice (const guint8 *at)
{
  return _mm256_castsi256_pd (
      _mm256_broadcastsi128_si256 (_mm_loadu_si128 ((const __m128i_u *) at)));
}

/* One group of CTS_PAIR_STEP bytes, from byte @e of the rows. */
CTS_INLINE void
sum_bytes (const CtsFilterArgs *args, int e, const CtsQ14Pair *pair,
    const CtsQ14Pair *end, const __m256i shuffles[2], float *out)
{
  Integers sums[CTS_GROUP][2];
  CTS_UNROLL
  for (int o = 0; o < CTS_GROUP; o++)
    sums[o][0] = sums[o][1] =
        (Integers) _mm256_set1_epi32 (1 << (BYTES_SHIFT - 1));

  for (; pair < end; pair++) {
    const guint8 *a = pair_row (args, pair, 0, e),
                 *b = pair_row (args, pair, 1, e);
    const __m256i rows = _mm256_castpd_si256 (
        _mm256_shuffle_pd (load_row_twice (a), load_row_twice (b), 0xc));
    CTS_UNROLL
    for (int i = 0; i < 2; i++) {
      const __m256i in = _mm256_shuffle_epi8 (rows, shuffles[i]);
      CTS_UNROLL
      for (int o = 0; o < CTS_GROUP; o++)
        sums[o][i] = multiply_add (sums[o][i], in, pair_weights (pair, o));
    }
  }

  Vector v[CTS_GROUP];
  CTS_UNROLL
  for (int o = 0; o < CTS_GROUP; o++)
    v[o] = _mm256_castsi256_ps (
        _mm256_packs_epi32 ((__m256i) (sums[o][0] >> BYTES_SHIFT),
            (__m256i) (sums[o][1] >> BYTES_SHIFT)));
  vector_store_transposed (out, CTS_BLOCK, v[0], v[1], v[2], v[3]);
}

static void
filter_bytes (const CtsFilterArgs *shared)
{
  const CtsFilterArgs args = *shared;
  __m256i shuffles[2];
  for (int i = 0; i < 2; i++)
    shuffles[i] = _mm256_broadcastsi128_si256 (
        pairing_shuffle (args.component.word_bytes, i));
  const gsize *first_pair = args.q14->first_pair + args.first_group;

  for (gsize group = 0; group < (gsize) args.n_groups; group++) {
    const CtsQ14Pair *pair = args.q14->q14 + first_pair[group];
    const CtsQ14Pair *end = args.q14->q14 + first_pair[group + 1];
    for (int next = 0; next < args.length; next += CTS_PAIR_STEP) {
      const int e = MIN (next, args.length - CTS_PAIR_STEP);
      sum_bytes (&args, e, pair, end, shuffles,
          args.out + (gsize) next * (CTS_BLOCK / 2) + group * CTS_GROUP);
    }
  }
}

/* One group of @count vectors, from @lane on. */
CTS_INLINE void
sum_pairs (const CtsFilterArgs *args, const CtsQ14Pair *pair,
    const CtsQ14Pair *end, gsize lane, int count, float *out)
{
  const guint8 *start = (const guint8 *) args->lines + lane * sizeof (float);
  Integers sums[2][CTS_GROUP] = { 0 };

  for (; pair < end; pair++) {
    const __m256i_u *in =
        (const __m256i_u *) (start + pair->lines[0] * args->line_bytes);
    CTS_UNROLL
    for (int o = 0; o < CTS_GROUP; o++) {
      CTS_UNROLL
      for (int i = 0; i < count; i++)
        sums[i][o] = multiply_add (sums[i][o], in[i], pair_weights (pair, o));
    }
  }
  CTS_UNROLL
  for (gsize i = 0; i < (gsize) count; i++) {
    Vector v[CTS_GROUP];
    CTS_UNROLL
    for (int o = 0; o < CTS_GROUP; o++)
      v[o] = __builtin_convertvector(sums[i][o], Vector) * PAIRS_TO_CODES;
    vector_store_transposed (out + (lane + i * LANES) * args->out_stride,
        args->out_stride, v[0], v[1], v[2], v[3]);
  }
}

static void
filter_q14 (const CtsFilterArgs *shared)
{
  const CtsFilterArgs args = *shared;
  const gsize *first_pair = args.q14->first_pair + args.first_group;

  for (gsize group = 0; group < (gsize) args.n_groups; group++) {
    const CtsQ14Pair *pair = args.q14->q14 + first_pair[group];
    const CtsQ14Pair *end = args.q14->q14 + first_pair[group + 1];
    /* Products need registers too, so a block's 12 sums do not fit at once. */
    G_STATIC_ASSERT (CTS_BLOCK == 3 * LANES);
    sum_pairs (&args, pair, end, 0, 2, args.out + group * CTS_GROUP);
    sum_pairs (
        &args, pair, end, (gsize) 2 * LANES, 1, args.out + group * CTS_GROUP);
  }
}

const CtsDsp cts_dsp_avx2 = {
  .name = "avx2",
  .filters_integers = TRUE,
  .filter = filter,
  .filter_transposed = filter_transposed,
  .transpose = transpose,
  .filter_bytes = filter_bytes,
  .filter_q14 = filter_q14,
  .slide = slide,
  .unpack = unpack,
  .complete = complete,
  .store = store_planes,
  .convert = cts_convert_fill_avx2,
  .rows = &cts_row_loops_avx2,
  .deinterlace = cts_deinterlace_fill_avx2,
  .repack = cts_repack_fill_avx2,
  .makers = &cts_pyramid_makers_avx2,
  .readers = &cts_pyramid_readers_avx2,
  .place_tile = cts_warp_place_tile_avx2,
  .locate = cts_warp_locate_avx2,
  .sample = cts_warp_sample_avx2,
  .place_taps = cts_bilinear8_place_avx2,
  .fill_bilinear8 = cts_bilinear8_fill_avx2,
};

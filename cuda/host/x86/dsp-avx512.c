/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two fixed-point loops for x86 with AVX-512 and VNNI, which multiplies and
 * adds at once. Their results are exactly those of the loops for AVX2. */
#include "host/warp/bilinear8-taps.h"
#include "host/x86/scale-q14.h"
#include "host/x86/transpose-avx512.h"

#define STEP 64 /* bytes of a row */

/* As in dsp-avx2.c, this spares GCC's copies of each sum. */
typedef gint32 Integers __attribute__ ((vector_size (64)));
typedef gint32 HalfIntegers __attribute__ ((vector_size (32)));

CTS_INLINE Integers
multiply_add (Integers sum, __m512i q14, gint32 weights)
{
  return (Integers) _mm512_dpwssd_epi32 (
      (__m512i) sum, q14, _mm512_set1_epi32 (weights));
}

/* One group of STEP bytes, from byte @e of the rows. */
CTS_INLINE void
sum_bytes (const CtsFilterArgs *args, int e, const CtsQ14Pair *pair,
    const CtsQ14Pair *end, const __m512i shuffles[2], float *out)
{
  /* By output, by half of each 16 bytes, and by shuffle. */
  Integers sums[CTS_GROUP][4];
  CTS_UNROLL
  for (int o = 0; o < CTS_GROUP; o++)
    sums[o][0] = sums[o][1] = sums[o][2] = sums[o][3] =
        (Integers) _mm512_set1_epi32 (1 << (BYTES_SHIFT - 1));

  for (; pair < end; pair++) {
    const __m512i a = _mm512_loadu_si512 (pair_row (args, pair, 0, e));
    const __m512i b = _mm512_loadu_si512 (pair_row (args, pair, 1, e));
    const __m512i rows[2] = { _mm512_unpacklo_epi64 (a, b),
      _mm512_unpackhi_epi64 (a, b) };
    CTS_UNROLL
    for (int i = 0; i < 4; i++) {
      const __m512i in = _mm512_shuffle_epi8 (rows[i / 2], shuffles[i % 2]);
      CTS_UNROLL
      for (int o = 0; o < CTS_GROUP; o++)
        sums[o][i] = multiply_add (sums[o][i], in, pair_weights (pair, o));
    }
  }

  CTS_UNROLL
  for (gsize half = 0; half < 2; half++) {
    __m512 v[CTS_GROUP];
    CTS_UNROLL
    for (int o = 0; o < CTS_GROUP; o++)
      v[o] = (__m512) _mm512_packs_epi32 (
          (__m512i) (sums[o][2 * half] >> BYTES_SHIFT),
          (__m512i) (sums[o][2 * half + 1] >> BYTES_SHIFT));
    store_transposed (out + 4 * half * CTS_BLOCK, CTS_BLOCK, 8, v);
  }
}

static void
filter_bytes (const CtsFilterArgs *shared)
{
  CtsFilterArgs args = *shared;
  __m512i shuffles[2];
  for (int i = 0; i < 2; i++)
    shuffles[i] =
        _mm512_broadcast_i32x4 (pairing_shuffle (args.component.word_bytes, i));
  const gsize *first_pair = args.q14->first_pair + args.first_group;
  /* The rest must be long enough for the other loop. */
  const int wide = args.length % STEP
      ? MAX (args.length - CTS_PAIR_STEP, 0) / STEP * STEP
      : args.length;

  for (gsize group = 0; group < (gsize) args.n_groups; group++)
    for (int e = 0; e < wide; e += STEP)
      sum_bytes (&args, e, args.q14->q14 + first_pair[group],
          args.q14->q14 + first_pair[group + 1], shuffles,
          args.out + (gsize) e * (CTS_BLOCK / 2) + group * CTS_GROUP);

  args.lines = (const guint8 *) args.lines + wide;
  args.length -= wide;
  args.out += (gsize) wide * (CTS_BLOCK / 2);
  cts_dsp_avx2.filter_bytes (&args);
}

/* A column of CTS_BLOCK rows is a vector and a half. */
static void
filter_q14 (const CtsFilterArgs *shared)
{
  G_STATIC_ASSERT (CTS_BLOCK == 24);
  const CtsFilterArgs args = *shared;
  const gsize *first_pair = args.q14->first_pair + args.first_group;

  for (gsize group = 0; group < (gsize) args.n_groups; group++) {
    const CtsQ14Pair *end = args.q14->q14 + first_pair[group + 1];
    Integers sums[CTS_GROUP] = { 0 };
    HalfIntegers last_sums[CTS_GROUP] = { 0 };
    for (const CtsQ14Pair *pair = args.q14->q14 + first_pair[group]; pair < end;
         pair++) {
      const guint8 *at =
          (const guint8 *) args.lines + pair->lines[0] * args.line_bytes;
      const __m512i in = _mm512_loadu_si512 (at);
      const __m256i last =
          _mm256_loadu_si256 ((const __m256i_u *) (at + sizeof in));
      CTS_UNROLL
      for (int o = 0; o < CTS_GROUP; o++) {
        const __m512i weights = _mm512_set1_epi32 (pair_weights (pair, o));
        sums[o] =
            (Integers) _mm512_dpwssd_epi32 ((__m512i) sums[o], in, weights);
        last_sums[o] = (HalfIntegers) _mm256_dpwssd_epi32 (
            (__m256i) last_sums[o], last, _mm512_castsi512_si256 (weights));
      }
    }

    __m512 v[CTS_GROUP];
    __m256 w[CTS_GROUP];
    CTS_UNROLL
    for (int o = 0; o < CTS_GROUP; o++) {
      v[o] = __builtin_convertvector(sums[o], __m512) * PAIRS_TO_CODES;
      w[o] = __builtin_convertvector(last_sums[o], __m256) * PAIRS_TO_CODES;
    }
    float *out = args.out + group * CTS_GROUP;
    store_transposed (out, args.out_stride, 4, v);
    vector_store_transposed (
        out + 16 * args.out_stride, args.out_stride, w[0], w[1], w[2], w[3]);
  }
}

void
cts_dsp_widen_fixed_point (CtsDsp *dsp)
{
  dsp->filter_bytes = filter_bytes;
  dsp->filter_q14 = filter_q14;
  dsp->place_taps = cts_bilinear8_place_avx512;
  dsp->fill_bilinear8 = cts_bilinear8_fill_avx512;
}

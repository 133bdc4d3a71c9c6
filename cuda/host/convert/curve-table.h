/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The curve that encodes light, as a cubic for each octave. AVX-512 holds such
 * a table in registers, and reads it in a third of the formula's time. AVX2 can
 * where the curve is a bare power, whose octaves differ only by a gain. */
#pragma once

#include "host/kernel.h"

#define CTS_OCTAVES 32
#define CTS_OCTAVE_TERMS 4
/* The first octave starts here, and is black. The last starts at 1. */
#define CTS_DIMMEST 0x1p-31f

typedef struct {
  bool fits; /* it can stand in for the step's last operation */
  /* The factors of the powers of the mantissa, which runs from 1 to 2. */
  float terms[CTS_OCTAVE_TERMS][CTS_OCTAVES];
  bool is_power;
  /* Over that of the octave below 1. For the exponent e, as a float stores it,
   * that is [0][e % 8] times [1][e / 8 % 8]. */
  float gains[2][8];
} CtsCurveTable;

/* The kernel of convert/convert.h. */
typedef struct {
  CtsCpuKernel parent;
  CtsCurveTable table;
} CtsConverter;

void cts_curve_table_init (CtsCurveTable *table, const CtsStep *step);

/* cts_curve_table_apply() takes a line in whole vectors. */
#ifdef __AVX512F__
#include <immintrin.h>

#define CTS_CURVE_TABLE_SERVES(table) ((table)->fits)

CTS_INLINE void
cts_curve_table_apply (const CtsCurveTable *table, float *line, int width)
{
  __m512 terms[CTS_OCTAVE_TERMS][2];
  CTS_UNROLL
  for (int k = 0; k < 2 * CTS_OCTAVE_TERMS; k++)
    terms[k / 2][k % 2] = _mm512_loadu_ps (
        table->terms[k / 2] + (gsize) (k % 2) * CTS_OCTAVES / 2);

  for (int x = 0; x < width; x += CTS_OCTAVES / 2) {
    const __m512 light =
        _mm512_min_ps (_mm512_max_ps (_mm512_loadu_ps (line + x),
                           _mm512_set1_ps (CTS_DIMMEST)),
            _mm512_set1_ps (1));
    const __m512i octave = _mm512_srli_epi32 ((__m512i) light, 23);
    const __m512 mantissa =
        _mm512_getmant_ps (light, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_zero);
    __m512 sum = _mm512_setzero_ps ();
    CTS_UNROLL
    for (int k = CTS_OCTAVE_TERMS - 1; k >= 0; k--)
      sum = sum * mantissa +
          _mm512_permutex2var_ps (terms[k][0], octave, terms[k][1]);
    _mm512_storeu_ps (line + x, sum);
  }
}
#elif defined(__AVX2__)
#include <immintrin.h>

#define CTS_CURVE_TABLE_SERVES(table) ((table)->fits && (table)->is_power)

CTS_INLINE void
cts_curve_table_apply (const CtsCurveTable *table, float *line, int width)
{
  const __m256 fine = _mm256_loadu_ps (table->gains[0]),
               coarse = _mm256_loadu_ps (table->gains[1]);
  const __m256 one = _mm256_set1_ps (1), dimmest = _mm256_set1_ps (CTS_DIMMEST);
  __m256 terms[CTS_OCTAVE_TERMS];
  CTS_UNROLL
  for (int k = 0; k < CTS_OCTAVE_TERMS; k++)
    terms[k] = _mm256_set1_ps (table->terms[k][CTS_OCTAVES - 2]);

  for (int x = 0; x < width; x += 8) {
    const __m256 light = _mm256_min_ps (_mm256_loadu_ps (line + x), one);
    const __m256i bits = (__m256i) light;
    const __m256 mantissa =
        (__m256) ((bits & _mm256_set1_epi32 (0x7fffff)) | (__m256i) one);
    __m256 sum = terms[CTS_OCTAVE_TERMS - 1];
    CTS_UNROLL
    for (int k = CTS_OCTAVE_TERMS - 2; k >= 0; k--)
      sum = sum * mantissa + terms[k];
    sum *= _mm256_permutevar8x32_ps (fine, _mm256_srli_epi32 (bits, 23)) *
        _mm256_permutevar8x32_ps (coarse, _mm256_srli_epi32 (bits, 26));
    _mm256_storeu_ps (line + x,
        _mm256_and_ps (
            sum, _mm256_cmp_ps (light, dimmest + dimmest, _CMP_GE_OQ)));
  }
}
#endif

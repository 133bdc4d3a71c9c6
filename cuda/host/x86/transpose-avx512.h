/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns a group of sums into columns. */
#pragma once

#include <immintrin.h>

#include "plan/portable.h"

/* vector_store_transposed() for the four quarters of @v, which go to rows that
 * are @quarter_rows apart. */
CTS_INLINE void
store_transposed (
    float *out, gsize stride, gsize quarter_rows, const __m512 v[4])
{
  const __m512 lo[2] = { _mm512_unpacklo_ps (v[0], v[1]),
    _mm512_unpacklo_ps (v[2], v[3]) };
  const __m512 hi[2] = { _mm512_unpackhi_ps (v[0], v[1]),
    _mm512_unpackhi_ps (v[2], v[3]) };
  const __m512 columns[4] = {
    _mm512_shuffle_ps (lo[0], lo[1], 0x44),
    _mm512_shuffle_ps (lo[0], lo[1], 0xee),
    _mm512_shuffle_ps (hi[0], hi[1], 0x44),
    _mm512_shuffle_ps (hi[0], hi[1], 0xee),
  };
  const gsize per_plane = quarter_rows * stride;
  CTS_UNROLL
  for (int i = 0; i < 4; i++, out += stride) {
    _mm_storeu_ps (out, _mm512_castps512_ps128 (columns[i]));
    _mm_storeu_ps (out + per_plane, _mm512_extractf32x4_ps (columns[i], 1));
    _mm_storeu_ps (out + 2 * per_plane, _mm512_extractf32x4_ps (columns[i], 2));
    _mm_storeu_ps (out + 3 * per_plane, _mm512_extractf32x4_ps (columns[i], 3));
  }
}

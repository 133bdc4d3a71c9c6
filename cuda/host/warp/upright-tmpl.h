/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sums a box inside the picture whose rows and columns each have one weight. */
#pragma once

#include "host/warp/box-tmpl.h"

/* Small codes are weighed as integers, two taps at a time. With this gain, a
 * row of MAX_TAPS codes of 10 bits does not overflow. */
#define PAIR_GAIN 16000.f

CTS_INLINE bool
weighs_pairs (const Work *w, Packing packing)
{
  bool is_small = !packing.planar && packing.word_bytes <= 2;
  for (int r = 0; !packing.bytes && r < w->n_readers; r++)
    is_small &= w->readers[r].components[0].bits <= 10;
  return is_small;
}

/* Rounds @n weights to pairs of integers, in whole runs, and returns their sum.
 */
CTS_INLINE Floats
pair_weights (const Floats *weights, int n, __m256i *pairs)
{
  Ints sum = { 0 };
  for (int x = 0; x < round_to_runs (n); x += 2) {
    __m256i two[2] = { 0 };
    CTS_UNROLL
    for (int k = 0; k < 2; k++)
      if (x + k < n)
        two[k] = _mm256_cvtps_epi32 (weights[x + k] * PAIR_GAIN);
    sum += (Ints) two[0] + (Ints) two[1];
    pairs[x / 2] =
        _mm256_blend_epi16 (two[0], _mm256_slli_epi32 (two[1], 16), 0xaa);
  }
  return floats_of (sum);
}

/* Adds @n taps from @offset past each of @at. */
CTS_INLINE void
add_pairs (const Reader *reader, Packing packing, const guint64 at[LANES],
    gsize offset, const __m256i *pairs, int n, Ints line[2])
{
  Ints words[4];
  load_lanes (reader->data[0] + offset, at, n * packing.word_bytes, words);
  CTS_UNROLL
  for (int k = 0; k < n / 2; k++) {
    CTS_UNROLL
    for (int c = 0; c < MIN (packing.count, 2); c++)
      line[c] += (Ints) _mm256_madd_epi16 (
          unpack_pair (reader, packing, words, c, k), pairs[k]);
  }
}

/* Adds the row at @offset, of @n taps, to @sums with @weight. */
CTS_INLINE void
add_paired_row (const Reader *reader, Packing packing, const guint64 at[LANES],
    gsize offset, const __m256i *pairs, int n, Floats weight, Floats sums[4])
{
  Ints line[2] = { 0 };
  int x = 0;
  for (; x + RUN < n; x += 2 * RUN)
    add_pairs (reader, packing, at, offset + (gsize) x * packing.word_bytes,
        pairs + x / 2, 2 * RUN, line);
  if (x < n)
    add_pairs (reader, packing, at, offset + (gsize) x * packing.word_bytes,
        pairs + x / 2, RUN, line);
  CTS_UNROLL
  for (int c = 0; c < MIN (packing.count, 2); c++)
    sums[c] += floats_of (line[c]) * weight;
}

CTS_INLINE void
add_row (const Reader *reader, Packing packing, const guint64 at[LANES],
    gsize offset, const Floats *weights, int n, Floats weight, Floats sums[4])
{
  Floats line[4] = { 0 };
  add_line (reader, packing, at, offset, weights, n, line);
  CTS_UNROLL
  for (int c = 0; c < packing.count; c++)
    sums[c] += line[c] * weight;
}

CTS_INLINE Floats
sum_of (const Floats *values, int n)
{
  Floats sum = { 0 };
  for (int k = 0; k < n; k++)
    sum += values[k];
  return sum;
}

/* Adds each component to @out, and returns the sum of the weights. */
CTS_INLINE Floats
sum_upright (const Work *w, Packing packing, const Axis *columns,
    const Axis *rows, Floats out[4])
{
  const int width = columns->n;
  const bool in_pairs = weighs_pairs (w, packing);
  const float unit = in_pairs ? 1.f / PAIR_GAIN : 1.f;
  __m256i pairs[MAX_TAPS / 2];
  const Floats across = in_pairs ? pair_weights (columns->weights, width, pairs)
                                 : sum_of (columns->weights, width);

  for (int r = 0; r < w->n_readers; r++) {
    const Reader *reader = &w->readers[r];
    guint64 at[LANES];
    Floats sums[4] = { 0 };
    reader_find (reader, packing, columns->start, rows->start, at);
    for (int y = 0; y < rows->n; y++)
      if (in_pairs)
        add_paired_row (reader, packing, at, y * reader->stride_bytes, pairs,
            width, rows->weights[y], sums);
      else
        add_row (reader, packing, at, y * reader->stride_bytes,
            columns->weights, width, rows->weights[y], sums);
    CTS_UNROLL
    for (int c = 0; c < packing.count; c++)
      out[r + c] += sums[c] * unit;
  }
  return across * unit * sum_of (rows->weights, rows->n);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sums a box inside the picture whose rows and columns each have one weight. */
#pragma once

#include "host/warp/box-tmpl.h"

/* Words of up to 2 bytes are weighed as integers, two taps at a time. The sizes
 * of a row's weights add up to this, so that its sum cannot overflow. */
#define PAIR_GAIN 32000.f

CTS_INLINE bool
weighs_pairs (Packing packing)
{
  return !packing.planar && packing.word_bytes <= 2;
}

/* A row's weights as pairs of integers, in whole runs. */
typedef struct {
  __m256i pairs[MAX_TAPS / 2];
  Ints sum;
  Floats unit; /* what 1 stands for */
} Pairs;

CTS_INLINE void
pairs_init (Pairs *self, const Floats *weights, int n)
{
  Floats sizes = _mm256_set1_ps (1e-12f);
  Ints sum = { 0 };
  for (int x = 0; x < n; x++)
    sizes += magnitude (weights[x]);
  const Floats gain = PAIR_GAIN / sizes;
  for (int x = 0; x < round_to_runs (n); x += 2) {
    __m256i two[2] = { 0 };
    CTS_UNROLL
    for (int k = 0; k < 2; k++)
      if (x + k < n)
        two[k] = _mm256_cvtps_epi32 (weights[x + k] * gain);
    sum = (Ints) _mm256_add_epi32 (
        (__m256i) sum, _mm256_add_epi32 (two[0], two[1]));
    self->pairs[x / 2] =
        _mm256_blend_epi16 (two[0], _mm256_slli_epi32 (two[1], 16), 0xaa);
  }
  self->sum = sum;
  self->unit = sizes * (1.f / PAIR_GAIN);
}

/* Adds @n taps from @offset past each of @at. */
CTS_INLINE void
add_pairs (const Reader *reader, Packing packing, const guint64 at[LANES],
    gsize offset, const __m256i *pairs, int n, __m256i line[2])
{
  Ints words[4];
  load_lanes (reader->data[0] + offset, at, n * packing.word_bytes, words);
  CTS_UNROLL
  for (int k = 0; k < n / 2; k++) {
    CTS_UNROLL
    for (int c = 0; c < MIN (packing.count, 2); c++)
      line[c] = _mm256_add_epi32 (line[c],
          _mm256_madd_epi16 (
              unpack_pair (reader, packing, words, c, k), pairs[k]));
  }
}

/* Adds the row at @offset, of @n taps, to @sums with @weight. */
CTS_INLINE void
add_paired_row (const Reader *reader, Packing packing, const guint64 at[LANES],
    gsize offset, const Pairs *row, int n, Floats weight, Floats sums[4])
{
  /* This makes up for what unpack_pair() takes from fields. */
  __m256i line[2] = { packing.bytes
        ? _mm256_setzero_si256 ()
        : _mm256_slli_epi32 ((__m256i) row->sum, 15) };
  const __m256i *pairs = row->pairs;
  int x = 0;
  for (; x + RUN < n; x += 2 * RUN)
    add_pairs (reader, packing, at, offset + (gsize) x * packing.word_bytes,
        pairs + x / 2, 2 * RUN, line);
  if (x < n)
    add_pairs (reader, packing, at, offset + (gsize) x * packing.word_bytes,
        pairs + x / 2, RUN, line);
  CTS_UNROLL
  for (int c = 0; c < MIN (packing.count, 2); c++)
    sums[c] += floats_of ((Ints) line[c]) * weight;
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
  Pairs pairs;
  if (weighs_pairs (packing))
    pairs_init (&pairs, columns->weights, width);

  for (int r = 0; r < w->n_readers; r++) {
    const Reader *reader = &w->readers[r];
    guint64 at[LANES];
    Floats sums[4] = { 0 }, unit = _mm256_set1_ps (1.f);
    reader_find (reader, packing, columns->start, rows->start, at);
    for (int y = 0; y < rows->n; y++)
      if (weighs_pairs (packing))
        add_paired_row (reader, packing, at, y * reader->stride_bytes, &pairs,
            width, rows->weights[y], sums);
      else
        add_row (reader, packing, at, y * reader->stride_bytes,
            columns->weights, width, rows->weights[y], sums);
    if (weighs_pairs (packing))
      unit = pairs.unit *
          (packing.bytes ? 1.f
                         : 1.f / (float) (1 << reader->components[0].shift));
    CTS_UNROLL
    for (int c = 0; c < packing.count; c++)
      out[r + c] += sums[c] * unit;
  }
  const Floats down = sum_of (rows->weights, rows->n);
  if (weighs_pairs (packing))
    return floats_of (pairs.sum) * pairs.unit * down;
  return sum_of (columns->weights, width) * down;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Halves and doubles chroma of 8 bits for convert/move.h. It is halved along x
 * first, or doubled along x last, so the filter along y has the shorter rows.
 *
 * Each filter takes one bit from after the point. Codes start in 256ths, and
 * sums end within a third of a code, so flat input stays exact. */
#pragma once

#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "host/convert/move.h"
#include "host/pixel/word.h"

#ifdef __AVX512BW__
#define LANES 32
#elif defined(__AVX2__)
#define LANES 16
#else
#define LANES 8
#endif
typedef gint16 Shorts __attribute__ ((vector_size (2 * LANES)));

/* Samples are taken this many at a time. */
#define VECTORS 4
#define STEP (VECTORS * LANES)

/* Taps along x start this many subsampled places before their output's. */
#define LEAD (CTS_UP_TAPS / 2)

/* One field of one tile. */
typedef struct {
  const CtsMover *mover;
  const CtsTile *tile;
  CtsMoveLines *lines;
  int field;
  int left, width; /* the tile's pixels */
  int loaded; /* the last row in the ring */
} Walk;

/* A filter, and the line that each of its taps reads. */
typedef struct {
  const CtsMoveTaps *taps;
  const gint16 *lines[CTS_DOWN_TAPS];
} Terms;

/* @v times @weight over 2^15, rounded. */
CTS_INLINE Shorts
multiply (Shorts v, gint16 weight)
{
#if LANES == 32
  return (Shorts) _mm512_mulhrs_epi16 ((__m512i) v, _mm512_set1_epi16 (weight));
#elif LANES == 16
  return (Shorts) _mm256_mulhrs_epi16 ((__m256i) v, _mm256_set1_epi16 (weight));
#else
  for (int l = 0; l < LANES; l++)
    v[l] = (gint16) (((v[l] * weight >> CTS_MOVE_WEIGHT_BITS) + 1) >> 1);
  return v;
#endif
}

CTS_INLINE void
add_terms (const Terms *terms, gsize at, Shorts sums[VECTORS])
{
  CTS_UNROLL
  for (gsize i = 0; i < VECTORS; i++)
    sums[i] = (Shorts){ 0 };
  for (int t = 0; t < terms->taps->count; t++) {
    CTS_UNROLL
    for (gsize i = 0; i < VECTORS; i++) {
      Shorts v;
      memcpy (&v, terms->lines[t] + at + i * LANES, sizeof v);
      sums[i] += multiply (v, terms->taps->weights[t]);
    }
  }
}

static void
sum_line (const Terms *terms, int count, gint16 *out)
{
  for (int at = 0; at < count; at += STEP) {
    Shorts sums[VECTORS];
    add_terms (terms, at, sums);
    CTS_UNROLL
    for (gsize i = 0; i < VECTORS; i++)
      memcpy (out + at + i * LANES, &sums[i], sizeof sums[i]);
  }
}

/* The bytes of two sums with @bits after the point, side by side. Ties go to
 * the even code, which leaves no bias. */
CTS_INLINE Shorts
round_pair (Shorts first, Shorts second, int bits)
{
  Shorts both[2] = { first, second };
  CTS_UNROLL
  for (int k = 0; k < 2; k++)
    both[k] =
        (both[k] + (gint16) ((1 << (bits - 1)) - 1) + (both[k] >> bits & 1)) >>
        bits;
#if LANES == 32
  const __m512i bytes = _mm512_packs_epi16 (
      _mm512_unpacklo_epi16 ((__m512i) both[0], (__m512i) both[1]),
      _mm512_unpackhi_epi16 ((__m512i) both[0], (__m512i) both[1]));
#elif LANES == 16
  const __m256i bytes = _mm256_packs_epi16 (
      _mm256_unpacklo_epi16 ((__m256i) both[0], (__m256i) both[1]),
      _mm256_unpackhi_epi16 ((__m256i) both[0], (__m256i) both[1]));
#else
  gint8 __attribute__ ((vector_size (2 * LANES))) bytes;
  for (int l = 0; l < 2 * LANES; l++)
    bytes[l] = (gint8) CLAMP (both[l % 2][l / 2], G_MININT8, G_MAXINT8);
#endif
  return (Shorts) bytes ^ (gint16) 0x8080;
}

CTS_INLINE void
sum_pairs_as (
    const Terms terms[2], int count, int bits, CtsPrefetch next[2], gint16 *out)
{
  const int n_steps = cts_div_up (count, STEP);
  const int shares[2] = { cts_prefetch_share (&next[0], n_steps),
    cts_prefetch_share (&next[1], n_steps) };
  for (int at = 0; at < count; at += STEP) {
    Shorts sums[2][VECTORS];
    CTS_UNROLL
    for (int k = 0; k < 2; k++) {
      cts_prefetch_lines (&next[k], shares[k]);
      add_terms (&terms[k], at, sums[k]);
    }
    CTS_UNROLL
    for (gsize i = 0; i < VECTORS; i++) {
      const Shorts pairs = round_pair (sums[0][i], sums[1][i], bits);
      memcpy (out + at + i * LANES, &pairs, sizeof pairs);
    }
  }
}

/* Runs the last filter for two lines, whose codes take turns in @out. Meanwhile
 * it asks for @n_rows of luma on both sides, from the field's row @i. */
static void
sum_pairs (const Walk *w, const Terms terms[2], int i, int n_rows, gint16 *out)
{
  const CtsStep *step = w->mover->parent.step;
  const int count = cts_div_up (w->width, 2);
  const int row = cts_field_row (&step->convert, w->field, 0, i);
  n_rows = MIN (n_rows, step->out.height - row);
  CtsPrefetch next[2] = {
    cts_prefetch_of (w->tile->src, step->in.format->components[0], w->left, row,
        w->width, n_rows),
    cts_prefetch_of (w->tile->dst, step->out.format->components[0], w->left,
        row, w->width, n_rows),
  };

  if (w->mover->changes[0] && w->mover->changes[1])
    sum_pairs_as (terms, count, 6, next, out);
  else
    sum_pairs_as (terms, count, 7, next, out);
}

CTS_INLINE gint16
widen (uint32_t word, int shift)
{
  return (gint16) ((word >> shift << 8) ^ 0x8000);
}

/* Deals words of @size out to @n_phases lines, from their place @at on. */
CTS_INLINE void
widen_step (const guint8 *in, int size, int shift, int n_phases,
    CtsMoveLine *lines, gsize at)
{
  CTS_INDEPENDENT
  for (gsize x = 0; x < STEP; x++) {
    CTS_UNROLL
    for (int p = 0; p < n_phases; p++)
      lines[p][at + x] = size == 1
          ? widen (cts_word_read (in + n_phases * x, n_phases), 8 * p)
          : widen (cts_word_read (in + (n_phases * x + p) * size, size), shift);
  }
}

/* Reads the places from -@margin to the tile's end plus @margin, each of
 * @n_phases samples. Beyond the picture, they clamp. Meanwhile it asks for the
 * row after next. */
CTS_INLINE void
read_line_as (const Walk *w, CtsComponent component, int size, int n_phases,
    int margin, int row, CtsMoveLine *lines)
{
  const CtsFrame *src = w->tile->src;
  const gsize stride = src->stride_bytes[component.plane];
  const guint8 *in = src->data[component.plane] + row * stride;
  const CtsRange picture = w->mover->parent.step->convert.axes[0].chroma;
  const int first = w->left / 2;
  const int end = first + cts_div_up (w->width, 2) + margin;
  int lo = MAX (first - margin, 0), hi = MIN (end, picture.hi / n_phases);

  if (hi - lo < STEP)
    hi = lo;
  for (int next = lo; next < hi; next += STEP) {
    const gssize x = MIN (next, hi - STEP);
    const guint8 *words = in + x * n_phases * size;
    for (int i = 0; i < STEP * n_phases * size; i += CTS_CACHE_LINE_BYTES)
      __builtin_prefetch (words + 2 * stride + i);
    widen_step (words, size, component.shift, n_phases, lines,
        CTS_MOVE_MARGIN + x - first);
  }

  const CtsRange rest[2] = { { first - margin, lo }, { hi, end } };
  for (int side = 0; side < 2; side++)
    for (int i = rest[side].lo * n_phases; i < rest[side].hi * n_phases; i++) {
      const gsize x = CLAMP (i, 0, picture.hi - 1);
      const int p = i & (n_phases - 1);
      lines[p][CTS_MOVE_MARGIN + (i - p) / n_phases - first] =
          widen (cts_word_read (in + x * size, size), component.shift);
    }
}

/* Reads component @c of the field's row of chroma @k: to one line, or if it is
 * to be halved along x, its even and odd pixels to two. */
static void
read_line (const Walk *w, int c, int k, CtsMoveLine *lines)
{
  const CtsStep *step = w->mover->parent.step;
  const CtsComponent component = step->in.format->components[1 + c];
  const int row = cts_field_row (&step->convert, w->field, 1, k);
  const int margin = w->mover->changes[0] ? LEAD : 0;
  const int size = component.word_bytes;

  if (w->mover->changes[0] == CTS_CHROMA_HALVED && size == 1)
    read_line_as (w, component, 1, 2, margin, row, lines);
  else if (w->mover->changes[0] == CTS_CHROMA_HALVED && size == 2)
    read_line_as (w, component, 2, 2, margin, row, lines);
  else if (w->mover->changes[0] == CTS_CHROMA_HALVED)
    read_line_as (w, component, 4, 2, margin, row, lines);
  else if (size == 1)
    read_line_as (w, component, 1, 1, margin, row, lines);
  else if (size == 2)
    read_line_as (w, component, 2, 1, margin, row, lines);
  else
    read_line_as (w, component, 4, 1, margin, row, lines);
}

/* Reads that row, and returns the terms that halve it along x. */
static Terms
read_to_halve (const Walk *w, int c, int k)
{
  Terms terms;
  terms.taps = &w->mover->taps[0][0][0];
  read_line (w, c, k, w->lines->phases[c]);
  for (int t = 0; t < terms.taps->count; t++) {
    const int at =
        2 * CTS_MOVE_MARGIN + 1 - CTS_DOWN_TAPS / 2 + terms.taps->places[t];
    terms.lines[t] = w->lines->phases[c][at % 2] + at / 2;
  }
  return terms;
}

/* Brings the rows that the field's row of pixels @i needs into the ring, and
 * sets the @terms that filter them along y, from place @from on. */
static void
advance_ring (Walk *w, int i, int from, Terms terms[2])
{
  const CtsMover *mover = w->mover;
  const bool halves = mover->changes[1] == CTS_CHROMA_HALVED;
  const int n_rows = halves ? CTS_DOWN_TAPS : CTS_UP_TAPS;
  const int first = (halves ? i : (i + 1) / 2) - n_rows / 2;
  const CtsMoveTaps *taps = &mover->taps[1][w->field][i % 2];

  for (int k = MAX (w->loaded + 1, first); k < first + n_rows; k++)
    for (int c = 0; c < 2; c++) {
      CtsMoveLine *line = &w->lines->ring[cts_mod (k, n_rows)][c];
      if (mover->changes[0] == CTS_CHROMA_HALVED) {
        const Terms across = read_to_halve (w, c, k);
        sum_line (&across, cts_div_up (w->width, 2), *line + CTS_MOVE_MARGIN);
      } else {
        read_line (w, c, k, line);
      }
    }
  w->loaded = first + n_rows - 1;

  const int top = cts_mod (first, n_rows);
  for (int c = 0; c < 2; c++) {
    terms[c].taps = taps;
    for (int t = 0; t < taps->count; t++) {
      const int k = top + taps->places[t];
      terms[c].lines[t] = w->lines->ring[k < n_rows ? k : k - n_rows][c] +
          CTS_MOVE_MARGIN + from;
    }
  }
}

static void
double_chroma (Walk *w, int i)
{
  const int count = cts_div_up (w->width, 2);
  Terms down[2], across[2];
  if (w->mover->changes[1])
    advance_ring (w, i, -CTS_MOVE_MARGIN, down);

  for (int c = 0; c < 2; c++) {
    CtsMoveLine *line = w->lines->phases[c];
    if (w->mover->changes[1])
      sum_line (&down[c], CTS_MOVE_MARGIN + count + LEAD, *line);
    else
      read_line (w, c, i, line);
    for (int p = 0; p < 2; p++) {
      across[p].taps = &w->mover->taps[0][0][p];
      for (int t = 0; t < across[p].taps->count; t++)
        across[p].lines[t] =
            *line + CTS_MOVE_MARGIN - LEAD + p + across[p].taps->places[t];
    }
    sum_pairs (w, across, i, c == 0, w->lines->filtered[c]);
  }
}

/* Makes the filtered chroma that goes with the field's row of pixels @i. */
static void
filter_chroma (Walk *w, int i)
{
  Terms terms[2];
  if (w->mover->changes[0] == CTS_CHROMA_DOUBLED) {
    double_chroma (w, i);
    return;
  }
  if (w->mover->changes[1])
    advance_ring (w, i, 0, terms);
  else
    for (int c = 0; c < 2; c++)
      terms[c] = read_to_halve (w, c, i);
  sum_pairs (w, terms, i, w->mover->parent.step->out.format->sub_y,
      w->lines->filtered[0]);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sums the taps of a row's windows on a pyramid. Each lane has one sample, and
 * its two halves have two neighbouring taps. */
#pragma once

#include "host/warp/kernels-tmpl.h"
#include "host/warp/pyramid/shapes.h"

/* In 16 bits of e, nodes are 256 apart, and `area` ends at AREA_END. */
#define AREA_END 8192
#define E_BEYOND 0x7fff7fff
#define MAX_PAIRS (CTS_LEVEL_COLUMNS / 2)
#define RUN_PAIRS 4
/* A weight of 1. The sum of a run then fits an integer. */
#define UNIT_WEIGHT 0x1p14f

/* How a leaning kernel finds its weights. Pass it as a constant. */
typedef enum {
  LINES,
  PARABOLAS, /* whose values have a second byte, too */
  RAMPS,
} Weighing;

typedef struct {
  const guint8 *samples;
  gsize component_bytes;
  CtsFilter filter;
  Floats units[2]; /* of e, in 16 bits */
  __m256i values, fractions, slopes, curves;
  __m256i caps[2], gains[2]; /* of `area` */
  int n_pairs, n_rows;
  Floats left, slide, period, frequency, e[2], across[2], down[2];
  Ints start, stride, own_columns, own_rows;
} Group;

/* k(e) in 15 bits. The high byte of @node picks the nearest, and has its
 * top bit set past the last, which picks zeros. */
CTS_INLINE __m256i
look_up (const Group *g, Weighing weighing, __m256i e)
{
  const __m256i size = _mm256_abs_epi16 (e);
  const __m256i node = _mm256_adds_epu16 (size, _mm256_set1_epi16 (0x7080)) |
      _mm256_set1_epi16 (0x80);
  const __m256i past = _mm256_slli_epi16 (size, 8);
  __m256i value = _mm256_shuffle_epi8 (g->values, node);
  __m256i slope = _mm256_shuffle_epi8 (g->slopes, node);

  if (weighing == PARABOLAS) {
    value = _mm256_add_epi16 (
        value, _mm256_srai_epi16 (_mm256_shuffle_epi8 (g->fractions, node), 8));
    slope = _mm256_add_epi16 (slope,
        _mm256_mulhi_epi16 (_mm256_shuffle_epi8 (g->curves, node), past));
  }
  return _mm256_add_epi16 (value, _mm256_mulhi_epi16 (slope, past));
}

/* What component @k of e weighs, in 14 bits or 15. */
CTS_INLINE __m256i
weigh (const Group *g, Weighing weighing, int k, __m256i e)
{
  if (weighing != RAMPS)
    return look_up (g, weighing, e);
  const __m256i rest =
      _mm256_subs_epu16 (_mm256_set1_epi16 (AREA_END), _mm256_abs_epi16 (e));
  return _mm256_mullo_epi16 (_mm256_min_epi16 (rest, g->caps[k]), g->gains[k]);
}

CTS_INLINE __m256i
pair_of (__m256i low, __m256i high)
{
  return _mm256_blend_epi16 (low, _mm256_slli_epi32 (high, 16), 0xaa);
}

CTS_INLINE __m256i
round_pair (Floats low, Floats high)
{
  return pair_of (_mm256_cvtps_epi32 (low), _mm256_cvtps_epi32 (high));
}

CTS_INLINE __m256i
twice (Floats v)
{
  const Ints picks =
      (Ints){ 0, 4, 8, 12, 0, 4, 8, 12 } * 0x01010101 + 0x01000100;
  return _mm256_shuffle_epi8 (_mm256_cvtps_epi32 (v), (__m256i) picks);
}

CTS_INLINE Ints
load_ints (const int *at)
{
  return (Ints) _mm256_loadu_si256 ((const __m256i_u *) at);
}

/* For @mask's lanes from sample @i on. The others have no taps. */
CTS_INLINE void
group_init (Group *g, const Shapes *shapes, const Windows *windows,
    const Places *places, int i, Ints mask)
{
  g->own_columns = load_ints (windows->size[0] + i) & mask;
  g->own_rows = load_ints (windows->size[1] + i) & mask;
  g->n_pairs = (highest_lane (g->own_columns) + 1) / 2;
  g->n_rows = highest_lane (g->own_rows);
  g->left = _mm256_loadu_ps (windows->left + i);
  g->slide = _mm256_loadu_ps (windows->slide + i);
  g->period = floats_of (load_ints (places->period + i));
  g->frequency = keep (g->period > 0.f, 1.f / g->period);
  g->start = load_ints (places->start + i);
  g->stride = load_ints (places->stride + i);
  CTS_UNROLL
  for (int k = 0; k < 2; k++) {
    g->e[k] = _mm256_loadu_ps (windows->e[k] + i);
    g->down[k] = _mm256_loadu_ps (windows->down[k] + i);
    g->across[k] = _mm256_loadu_ps (shapes->across[k] + i);
  }
}

CTS_INLINE void
init_ramps (Group *g, const Windows *windows, int i)
{
  CTS_UNROLL
  for (int k = 0; k < 2; k++) {
    g->units[k] = AREA_END / _mm256_loadu_ps (windows->ends[k] + i);
    const Floats cap = g->units[k] * _mm256_loadu_ps (windows->caps[k] + i);
    g->caps[k] = twice (cap);
    g->gains[k] = twice (_mm256_floor_ps (32000.f / (cap + 1.f)));
  }
}

/* By pair of columns: how far each component of e is from the row's first. */
typedef __m256i Columns[2][MAX_PAIRS];

/* Also restates the group's e in its units. */
CTS_INLINE void
find_columns_e (Group *g, Columns columns)
{
  const __m256i widths =
      pair_of ((__m256i) g->own_columns, (__m256i) g->own_columns);
  __m256i indices = _mm256_set1_epi32 (0x10000);
  Floats moved[2] = { 0 };

  CTS_UNROLL
  for (int k = 0; k < 2; k++) {
    g->e[k] *= g->units[k];
    g->down[k] *= g->units[k];
    g->across[k] *= g->units[k];
  }
  for (int p = 0; p < g->n_pairs; p++) {
    const __m256i is_own = _mm256_cmpgt_epi16 (widths, indices);
    CTS_UNROLL
    for (int k = 0; k < 2; k++) {
      columns[k][p] = _mm256_blendv_epi8 (_mm256_set1_epi32 (E_BEYOND),
          round_pair (moved[k], moved[k] + g->across[k]), is_own);
      moved[k] += 2.f * g->across[k];
    }
    indices = _mm256_add_epi16 (indices, _mm256_set1_epi16 (2));
  }
}

/* The column of the first period that @x repeats. */
CTS_INLINE Ints
fold_column (const Group *g, Floats x)
{
  return ints_of (x - g->period * _mm256_floor_ps ((x + .5f) * g->frequency));
}

CTS_INLINE void
find_bytes (Ints places, guint64 at[LANES])
{
  _mm256_storeu_si256 ((__m256i_u *) at, widen_half (places + places, false));
  _mm256_storeu_si256 (
      (__m256i_u *) (at + LANES / 2), widen_half (places + places, true));
}

/* Adds @n pairs of taps from pair @p on, of each component, times @gain. No
 * more would be sure to fit an integer. */
CTS_INLINE void
add_taps (const Group *g, int count, const guint64 at[LANES], gsize p, int n,
    const __m256i *weights, Floats gain, Floats sums[4])
{
  CTS_UNROLL
  for (int c = 0; c < count; c++) {
    Ints taps[4];
    __m256i sum = { 0 };
    load_lanes (g->samples + c * g->component_bytes + 4 * p, at, 4 * n, taps);
    CTS_UNROLL
    for (int k = 0; k < n; k++)
      sum = _mm256_add_epi32 (
          sum, _mm256_madd_epi16 ((__m256i) taps[k], weights[k]));
    sums[c] += gain * floats_of ((Ints) sum);
  }
}

CTS_INLINE __m256i
add_pair (__m256i total, __m256i weights)
{
  return _mm256_add_epi32 (
      total, _mm256_madd_epi16 (weights, _mm256_set1_epi16 (1)));
}

CTS_INLINE void
add_leaning_run (const Group *g, Weighing weighing, int count,
    const guint64 at[LANES], Columns columns, const __m256i e[2], int p, int n,
    __m256i *total, Floats sums[4])
{
  __m256i weights[RUN_PAIRS];
  CTS_UNROLL
  for (int k = 0; k < n; k++) {
    weights[k] = _mm256_mulhi_epi16 (
        weigh (g, weighing, 0, _mm256_adds_epi16 (e[0], columns[0][p + k])),
        weigh (g, weighing, 1, _mm256_adds_epi16 (e[1], columns[1][p + k])));
    *total = add_pair (*total, weights[k]);
  }
  add_taps (g, count, at, p, n, weights, _mm256_set1_ps (1.f), sums);
}

/* Both add each component to @sums, and return the sum of the weights. */

CTS_INLINE Floats
sum_leaning (Group *g, Weighing weighing, int count, Floats sums[4])
{
  Floats total = { 0 }, y = { 0 };
  Ints start = g->start, rest = g->own_rows;
  Columns columns;

  find_columns_e (g, columns);
  for (int row = 0; row < g->n_rows; row++, y += 1.f, rest -= 1) {
    const Floats left = g->left + g->slide * y, x = _mm256_ceil_ps (left);
    const Ints is_live = rest > 0;
    __m256i e[2], line = { 0 };
    guint64 at[LANES];
    int p = 0;

    start &= is_live;
    find_bytes (start + (fold_column (g, x) & is_live), at);
    start += g->stride;
    CTS_UNROLL
    for (int k = 0; k < 2; k++)
      e[k] = twice (g->e[k] + g->down[k] * y + g->across[k] * (x - left));
    e[1] = _mm256_blendv_epi8 (
        _mm256_set1_epi32 (E_BEYOND), e[1], (__m256i) is_live);

    for (; p + RUN_PAIRS <= g->n_pairs; p += RUN_PAIRS)
      add_leaning_run (
          g, weighing, count, at, columns, e, p, RUN_PAIRS, &line, sums);
    if (g->n_pairs & 2)
      add_leaning_run (g, weighing, count, at, columns, e, p, 2, &line, sums);
    if (g->n_pairs & 1)
      add_leaning_run (
          g, weighing, count, at, columns, e, g->n_pairs - 1, 1, &line, sums);
    total += floats_of ((Ints) line);
  }
  return total;
}

CTS_INLINE Floats
sum_upright (const Group *g, int count, Floats sums[4])
{
  const Floats x = _mm256_ceil_ps (g->left);
  Floats exact[CTS_LEVEL_COLUMNS], total = { 0 };
  __m256i weights[MAX_PAIRS], line = { 0 };
  Ints start = g->start + fold_column (g, x), rest = g->own_rows;

  WITH_KERNEL (weigh_axis, g->filter, g->e[0] + g->across[0] * (x - g->left),
      g->across[0], 2 * g->n_pairs, exact);
  for (gsize p = 0; p < (gsize) g->n_pairs; p++) {
    weights[p] =
        round_pair (UNIT_WEIGHT * exact[2 * p], UNIT_WEIGHT * exact[2 * p + 1]);
    line = add_pair (line, weights[p]);
  }
  for (int row = 0; row < g->n_rows; row++, rest -= 1) {
    if (row % CTS_LEVEL_COLUMNS == 0)
      WITH_KERNEL (weigh_axis, g->filter, g->e[1] + g->down[1] * (float) row,
          g->down[1], MIN (g->n_rows - row, CTS_LEVEL_COLUMNS), exact);
    const Ints is_live = rest > 0;
    const Floats weight = keep (is_live, exact[row % CTS_LEVEL_COLUMNS]);
    guint64 at[LANES];
    int p = 0;

    start &= is_live;
    find_bytes (start, at);
    start += g->stride;
    for (; p + RUN_PAIRS <= g->n_pairs; p += RUN_PAIRS)
      add_taps (g, count, at, p, RUN_PAIRS, weights + p, weight, sums);
    if (g->n_pairs & 2)
      add_taps (g, count, at, p, 2, weights + p, weight, sums);
    if (g->n_pairs & 1)
      add_taps (g, count, at, g->n_pairs - 1, 1, weights + g->n_pairs - 1,
          weight, sums);
    total += weight;
  }
  return total * floats_of ((Ints) line);
}

CTS_INLINE void
sum_group (
    const CtsLevels *levels, Group *g, int count, Ints mask, float *values)
{
  Floats sums[4] = { 0 };
  Floats total;

  if (g->filter == CTS_FILTER_AREA)
    total = sum_leaning (g, RAMPS, count, sums);
  else if (!bits_of (mask & (g->slide != 0.f)))
    total = sum_upright (g, count, sums);
  else if (g->filter == CTS_FILTER_LANCZOS)
    total = sum_leaning (g, PARABOLAS, count, sums);
  else
    total = sum_leaning (g, LINES, count, sums);
  const Floats scale = 1.f / total;
  CTS_UNROLL
  for (int c = 0; c < count; c++, values += CTS_WARP_AREA)
    _mm256_storeu_ps (values,
        choose (mask, levels->zeros[c] + levels->steps[c] * (sums[c] * scale),
            _mm256_loadu_ps (values)));
}

CTS_INLINE __m256i
load_table (const gint8 table[16])
{
  return _mm256_broadcastsi128_si256 (
      _mm_loadu_si128 ((const __m128i_u *) table));
}

static void
sum_windows (const CtsLevels *levels, const Shapes *shapes,
    const Windows *windows, const Places *places, guint64 wanted, float *values)
{
  const int count = levels->source->count;
  Group g;

  G_STATIC_ASSERT (GROUP == LANES);
  g.samples = (const guint8 *) levels->samples;
  g.component_bytes = levels->component_stride * sizeof *levels->samples;
  g.filter = levels->warp->filter;
  g.units[0] = g.units[1] =
      _mm256_set1_ps (256.f * CTS_KERNEL_NODES / levels->warp->radius);
  g.values = load_table (levels->values);
  g.fractions = load_table (levels->fractions);
  g.slopes = load_table (levels->slopes);
  g.curves = load_table (levels->curves);
  for (int i = 0; i < CTS_WARP_WIDTH; i += LANES) {
    const Ints mask = mask_of ((guint8) (wanted >> i));
    if (!bits_of (mask))
      continue;
    group_init (&g, shapes, windows, places, i, mask);
    if (g.filter == CTS_FILTER_AREA)
      init_ramps (&g, windows, i);
    if (count == 1)
      sum_group (levels, &g, 1, mask, values + i);
    else if (count == 2)
      sum_group (levels, &g, 2, mask, values + i);
    else if (count == 3)
      sum_group (levels, &g, 3, mask, values + i);
    else
      sum_group (levels, &g, 4, mask, values + i);
  }
}

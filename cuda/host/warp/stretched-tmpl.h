/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Kernels of any size and lean, anywhere, for a group of samples. Every lane
 * takes as many taps as the widest needs; its kernel is zero at the spare ones.
 */
#pragma once

#include "host/warp/fetcher.h"
#include "host/warp/lanes.h"

#define MAX_TAPS 128 /* along one axis */

/* The taps of one group. A tap at offset d from the centre weighs
 * k(e.x) k(e.y), with e = S^-1 d. */
typedef struct {
  Ints start[2];
  Floats first_d[2], xx, yy, xy; /* the first tap's d, and S^-1 */
  Floats weights[2][MAX_TAPS]; /* if it leans, one row's and scratch */
  Floats total; /* of the weights, unless it leans */
  int taps[2];
  bool leans;
} Box;

CTS_INLINE void
find_weights_as (
    CtsFilter filter, Floats first, Floats step, int n, Floats *weights)
{
  for (int k = 0; k < n; k++) {
    weights[k] = first + step * (float) k;
    float *each = (float *) &weights[k];
    /* Unrolled, it would not be vectorised. */
    _Pragma ("GCC unroll 1") for (int l = 0; l < LANES; l++) each[l] =
        cts_filter_kernel (filter, each[l]);
  }
}

/* Sets @n weights to k(@first), k(@first + @step), and so on. */
CTS_INLINE void
find_weights (
    CtsFilter filter, Floats first, Floats step, int n, Floats *weights)
{
  if (filter == CTS_FILTER_CUBIC)
    find_weights_as (CTS_FILTER_CUBIC, first, step, n, weights);
  else if (filter == CTS_FILTER_MITCHELL)
    find_weights_as (CTS_FILTER_MITCHELL, first, step, n, weights);
  else if (filter == CTS_FILTER_LANCZOS)
    find_weights_as (CTS_FILTER_LANCZOS, first, step, n, weights);
  else
    find_weights_as (CTS_FILTER_LINEAR, first, step, n, weights);
}

CTS_INLINE int
highest_lane (Ints v)
{
  __m128i m = _mm_max_epi32 (_mm256_castsi256_si128 ((__m256i) v),
      _mm256_extracti128_si256 ((__m256i) v, 1));
  m = _mm_max_epi32 (m, _mm_shuffle_epi32 (m, 0x4e));
  return _mm_cvtsi128_si32 (_mm_max_epi32 (m, _mm_shuffle_epi32 (m, 0xb1)));
}

static void
box_weigh_axes (Box *box, CtsFilter filter)
{
  box->total = _mm256_set1_ps (1.f);
  for (int a = 0; a < 2; a++) {
    const Floats unit = a ? box->yy : box->xx;
    Floats sum = { 0 };
    if (filter == CTS_FILTER_POINT)
      box->weights[a][0] = _mm256_set1_ps (1.f);
    else
      find_weights (
          filter, box->first_d[a] * unit, unit, box->taps[a], box->weights[a]);
    for (int k = 0; k < box->taps[a]; k++)
      sum += box->weights[a][k];
    box->total *= sum;
  }
}

/* Leaves row @y's weights in weights[0], and returns their sum. */
static Floats
box_weigh_row (Box *box, CtsFilter filter, int y)
{
  const Floats dx = box->first_d[0], dy = box->first_d[1] + (float) y;
  Floats sum = { 0 };
  find_weights (filter, box->xx * dx + box->xy * dy, box->xx, box->taps[0],
      box->weights[0]);
  find_weights (filter, box->xy * dx + box->yy * dy, box->xy, box->taps[0],
      box->weights[1]);
  for (int x = 0; x < box->taps[0]; x++) {
    box->weights[0][x] *= box->weights[1][x];
    sum += box->weights[0][x];
  }
  return sum;
}

/* What row @y's weights[0] are multiplied by. */
CTS_INLINE Floats
box_row_weight (const Box *box, int y)
{
  if (box->leans)
    return _mm256_set1_ps (1.f);
  return box->weights[1][y];
}

/* As in cts_sample_upright(), a small cross term is dropped only inside the
 * picture; at its edges, only one that is rounding error. */
CTS_INLINE Ints
lanes_leaning (const Work *w, int g, const Floats size[2], Floats lean)
{
  const float radius = cts_filter_radius (w->warp->filter);
  const Floats least = _mm256_min_ps (size[0], size[1]);
  Ints at_edge = { 0 };
  for (int a = 0; a < 2; a++) {
    const Floats at = w->at[a].groups[g], reach = radius * size[a] - .5f;
    at_edge |= (at < reach) | (at + reach > (float) w->plane->size[a]);
  }
  return (lean > CTS_MAX_SHEAR * least) | (at_edge & (lean > 1e-4f * least));
}

/* Beyond a clamping edge, all the taps along axis @a are one sample. So the
 * kernels that are @upright need not have their @size there. */
static Floats
narrow_beyond_edge (const Work *w, int g, int a, Floats size, Ints upright)
{
  if (w->warp->address[a] != CTS_ADDRESS_CLAMP)
    return size;
  const Floats at = w->at[a].groups[g], reach = w->warp->radius * size;
  const Ints narrows = upright &
      ((at + reach < 1.f) | (at - reach > (float) w->plane->size[a] - 1.f));
  return keep (~narrows, size) + keep (narrows, _mm256_set1_ps (1.f));
}

/* Returns those of @lanes that the box is for. Of the others, @beyond have
 * only border under them, and the rest have too many taps, or some past a pole.
 */
static guint
box_init (Box *box, const Work *w, int g, guint lanes, guint *beyond)
{
  const CtsFilter filter = w->warp->filter;
  const float radius = cts_filter_radius (filter);
  Floats size[2] = { _mm256_set1_ps (1.f), _mm256_set1_ps (1.f) }, lean = { 0 };
  Floats cross = { 0 };
  if (w->stretched >> g * LANES & lanes) {
    size[0] = w->xx.groups[g];
    size[1] = w->yy.groups[g];
    lean = _mm256_andnot_ps (_mm256_set1_ps (-0.f), w->xy.groups[g]);
    const Ints leans = lanes_leaning (w, g, size, lean);
    lean = keep (leans, lean);
    cross = keep (leans, w->xy.groups[g]);
    for (int a = 0; a < 2; a++)
      size[a] = narrow_beyond_edge (w, g, a, size[a], ~leans);
  }
  const Floats area = size[0] * size[1] - cross * cross;
  Ints fits = 4.f * radius * radius * area <= CTS_MAX_EXACT_TAPS;
  Floats first[2], taps[2];

  *beyond = 0;
  for (int a = 0; a < 2; a++) {
    const Floats at = w->at[a].groups[g], reach = radius * (size[a] + lean);
    if (filter == CTS_FILTER_POINT) {
      first[a] = _mm256_floor_ps (at);
      taps[a] = size[a];
    } else {
      first[a] = _mm256_floor_ps (at + .5f - reach);
      taps[a] = _mm256_ceil_ps (at - .5f - first[a] + reach);
    }
    box->first_d[a] = first[a] + .5f - at;
    fits &= taps[a] <= (float) MAX_TAPS;
    if (a == 1 && w->warp->sphere)
      fits &=
          (first[a] >= 0.f) & (first[a] + taps[a] <= (float) w->plane->size[a]);
    if (w->warp->address[a] == CTS_ADDRESS_BORDER)
      *beyond |= lanes &
          bits_of ((first[a] + taps[a] <= 0.f) |
              (first[a] >= (float) w->plane->size[a]));
  }
  lanes &= bits_of (fits) & ~*beyond;
  if (!lanes)
    return 0;

  const Ints mask = mask_of (lanes);
  for (int a = 0; a < 2; a++) {
    box->start[a] = ints_of (first[a]) & mask;
    box->taps[a] = highest_lane (ints_of (taps[a]) & mask);
  }
  const Floats scale = 1.f / area;
  box->xx = size[1] * scale;
  box->yy = size[0] * scale;
  box->xy = -cross * scale;
  box->leans = bits_of (lean > 0.f) & lanes;
  if (!box->leans)
    box_weigh_axes (box, filter);
  return lanes;
}

/* For a box that is in the picture, to a whole number of runs. */
CTS_INLINE void
sample_inside (
    const Work *w, Packing packing, int r, int g, guint lanes, Box *box)
{
  const Reader *reader = &w->readers[r];
  guint64 at[LANES];
  Floats sums[4] = { 0 }, total = { 0 };
  reader_find (reader, packing, box->start[0], box->start[1], at);

  for (int y = 0; y < box->taps[1]; y++) {
    Floats line[4] = { 0 };
    if (box->leans)
      total += box_weigh_row (box, w->warp->filter, y);
    for (int x = 0; x < box->taps[0]; x += RUN)
      add_run (reader, packing, at,
          y * reader->stride_bytes + (gsize) x * packing.word_bytes,
          box->weights[0] + x, box->taps[0] - x, line);
    CTS_UNROLL
    for (int c = 0; c < packing.count; c++)
      sums[c] += line[c] * box_row_weight (box, y);
  }
  store_sums (
      w, packing, r, g, lanes, sums, 1.f / (box->leans ? total : box->total));
}

/* Where each of a box's taps along axis @a is read; -1 for the border. */
static void
fold_taps (const Work *w, const Box *box, int a, Ints *places)
{
  const int size = w->plane->size[a];
  for (int k = 0; k < box->taps[a]; k++) {
    places[k] = box->start[a] + k;
    for (guint out = bits_of ((places[k] < 0) | (places[k] >= size)); out;
         out &= out - 1) {
      const int l = __builtin_ctz (out);
      places[k][l] = cts_address_fold (w->warp->address[a], places[k][l], size);
    }
  }
}

/* For a box that meets an edge: a word at a time. */
CTS_INLINE void
sample_folded (
    const Work *w, Packing packing, int r, int g, guint lanes, Box *box)
{
  const Reader *reader = &w->readers[r];
  Ints columns[MAX_TAPS], rows[MAX_TAPS];
  Floats sums[4] = { 0 }, total = { 0 }, coverage = { 0 };
  fold_taps (w, box, 0, columns);
  fold_taps (w, box, 1, rows);

  for (int y = 0; y < box->taps[1]; y++) {
    Floats line[4] = { 0 }, line_total = { 0 }, line_coverage = { 0 };
    if (box->leans)
      box_weigh_row (box, w->warp->filter, y);
    for (int x = 0; x < box->taps[0]; x++) {
      const Ints read = (columns[x] | rows[y]) >= 0;
      const Floats weight = keep (read, box->weights[0][x]);
      guint64 at[LANES];
      Ints loaded[4];
      reader_find (reader, packing, columns[x] & read, rows[y] & read, at);
      load_words (reader->data, at, packing, 1, loaded);
      add_tap (reader, packing, loaded, 0, weight, line);
      line_total += box->weights[0][x];
      line_coverage += weight;
    }
    const Floats down = box_row_weight (box, y);
    CTS_UNROLL
    for (int c = 0; c < packing.count; c++)
      sums[c] += line[c] * down;
    total += line_total * down;
    coverage += line_coverage * down;
  }
  store_sums (w, packing, r, g, lanes, sums, 1.f / total);
  store_coverage (w, g, lanes, coverage / total);
}

/* Does what it can of @lanes, and returns those. */
CTS_INLINE guint
sample_box (const Work *w, Packing packing, int g, guint lanes)
{
  static const Floats zeros[4];
  Box box;
  guint beyond;
  lanes = box_init (&box, w, g, lanes, &beyond);
  for (int r = 0; beyond && r < w->n_readers; r++) {
    store_sums (w, packing, r, g, beyond, zeros, zeros[0]);
    store_coverage (w, g, beyond, zeros[0]);
  }
  if (!lanes)
    return beyond;

  const int width = cts_div_up (box.taps[0], RUN) * RUN;
  const bool folds =
      lanes & ~bits_of (lanes_inside (w->plane, box.start, width, box.taps[1]));
  for (int r = 0; r < w->n_readers; r++)
    if (folds)
      sample_folded (w, packing, r, g, lanes, &box);
    else
      sample_inside (w, packing, r, g, lanes, &box);
  return lanes | beyond;
}

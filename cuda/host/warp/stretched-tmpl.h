/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Kernels of any size and lean, anywhere, for a group of samples. Every lane
 * takes as many taps as the widest needs; its kernel is zero at the spare ones.
 */
#pragma once

#include "host/warp/fetcher.h"
#include "host/warp/fold-tmpl.h"

#define MAX_TAPS \
  256 /* in a row, and in a column with one weight for each row */

/* The taps of one group. A tap at offset d from the centre weighs
 * k(e.x) k(e.y), with e = S^-1 d. */
typedef struct {
  Ints start[2];
  Floats first_d[2], xx, yy, xy; /* the first tap's d, and S^-1 */
  Floats weights[2][MAX_TAPS]; /* if it leans, one row's and scratch */
  Floats total; /* of the weights, unless it leans */
  int taps[2];
  bool leans;
  bool is_large; /* every `area` is; those that are have these ramps */
  int are_large[LANES];
  float level[2][LANES], slope[2][2][LANES];
  /* The taps of one row. Under a kernel that leans, they slide along. */
  Ints row_start;
  int row_taps;
} Box;

CTS_INLINE void
apply_kernel_as (CtsFilter filter, Floats *values, int n)
{
  for (int k = 0; k < n; k++) {
    float *each = (float *) &values[k];
    /* Unrolled, it would not be vectorised. */
    _Pragma ("GCC unroll 1") for (int l = 0; l < LANES; l++) each[l] =
        cts_filter_kernel (filter, each[l]);
  }
}

/* Replaces each x of @n @values by k(x). */
CTS_INLINE void
apply_kernel (CtsFilter filter, Floats *values, int n)
{
  if (filter == CTS_FILTER_CUBIC)
    apply_kernel_as (CTS_FILTER_CUBIC, values, n);
  else if (filter == CTS_FILTER_MITCHELL)
    apply_kernel_as (CTS_FILTER_MITCHELL, values, n);
  else if (filter == CTS_FILTER_LANCZOS)
    apply_kernel_as (CTS_FILTER_LANCZOS, values, n);
  else
    apply_kernel_as (CTS_FILTER_LINEAR, values, n);
}

/* Sets @n weights to k(@first), k(@first + @step), and so on. */
CTS_INLINE void
find_weights (
    CtsFilter filter, Floats first, Floats step, int n, Floats *weights)
{
  for (int k = 0; k < n; k++)
    weights[k] = first + step * (float) k;
  apply_kernel (filter, weights, n);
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
box_weigh_axes (Box *box, CtsFilter filter, const bool is_single[2])
{
  box->total = _mm256_set1_ps (1.f);
  for (int a = 0; a < 2; a++) {
    const Floats unit = a ? box->yy : box->xx;
    Floats sum = { 0 };
    if (is_single[a])
      box->weights[a][0] = _mm256_set1_ps (1.f);
    else
      find_weights (
          filter, box->first_d[a] * unit, unit, box->taps[a], box->weights[a]);
    for (int k = 0; k < box->taps[a]; k++)
      sum += box->weights[a][k];
    box->total *= sum;
  }
}

CTS_INLINE CtsFootprint
footprint_at (const Work *w, int i)
{
  return (CtsFootprint){
    .jacobian = { { w->jacobian[0][0].each[i], w->jacobian[0][1].each[i] },
        { w->jacobian[1][0].each[i], w->jacobian[1][1].each[i] } }
  };
}

CTS_INLINE void
weigh_areas (Box *box, const Work *w, int g, Floats dy, bool is_large)
{
  for (int x = 0; x < box->taps[0]; x++) {
    const Floats dx = box->first_d[0] + (float) x;
    float across[LANES], down[LANES], weights[LANES];
    memcpy (across, &dx, sizeof dx);
    memcpy (down, &dy, sizeof dy);
    _Pragma ("GCC unroll 1") for (int l = 0; l < LANES; l++)
    {
      const CtsFootprint footprint = footprint_at (w, g * LANES + l);
      const CtsRamps ramps = { { box->level[0][l], box->level[1][l] },
        { { box->slope[0][0][l], box->slope[0][1][l] },
            { box->slope[1][0][l], box->slope[1][1][l] } } };
      const float ramped = cts_ramps_at (&ramps, across[l], down[l]);
      const float exact = is_large
          ? 0.f
          : cts_footprint_overlap (&footprint, across[l], down[l]);
      weights[l] = is_large || box->are_large[l] ? ramped : exact;
    }
    memcpy (&box->weights[0][x], weights, sizeof weights);
  }
}

/* Finds the row at @dy where e.x is within the kernel, and weighs it. */
static void
weigh_leaning (Box *box, CtsFilter filter, Floats dy, guint lanes)
{
  const Floats size = 1.f / box->xx, reach = cts_filter_radius (filter) * size;
  const Floats from = -box->xy * dy * size - reach - box->first_d[0];
  const Floats last = _mm256_set1_ps ((float) (box->taps[0] - box->row_taps));
  const Floats skipped = keep (mask_of (lanes),
      _mm256_min_ps (
          _mm256_max_ps (_mm256_ceil_ps (from), _mm256_setzero_ps ()), last));
  const Floats dx = box->first_d[0] + skipped;
  box->row_start = box->start[0] + ints_of (skipped);
  find_weights (filter, box->xx * dx + box->xy * dy, box->xx, box->row_taps,
      box->weights[0]);
  find_weights (filter, box->xy * dx + box->yy * dy, box->xy, box->row_taps,
      box->weights[1]);
  for (int x = 0; x < box->row_taps; x++)
    box->weights[0][x] *= box->weights[1][x];
}

/* Leaves row @y's weights in weights[0], and returns their sum. */
static Floats
box_weigh_row (Box *box, const Work *w, int g, guint lanes, int y)
{
  const Floats dy = box->first_d[1] + (float) y;
  Floats sum = { 0 };
  if (w->warp->filter != CTS_FILTER_AREA)
    weigh_leaning (box, w->warp->filter, dy, lanes);
  else if (box->is_large)
    weigh_areas (box, w, g, dy, true);
  else
    weigh_areas (box, w, g, dy, false);
  for (int x = 0; x < box->row_taps; x++)
    sum += box->weights[0][x];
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

/* As in sample-scalar.c, a small cross term is dropped only inside the
 * picture; at its edges, only one that is rounding error. */
CTS_INLINE Ints
lanes_leaning (const Work *w, int g, const Floats size[2], Floats lean)
{
  const float radius = cts_filter_radius (w->warp->filter);
  const Floats least = _mm256_min_ps (size[0], size[1]);
  Ints at_edge = { 0 };
  for (int a = 0; a < 2; a++) {
    const Floats reach =
        radius * _mm256_max_ps (CTS_TRIM * size[a], _mm256_set1_ps (1.f));
    const Floats start =
        _mm256_floor_ps (w->at[a].groups[g] - .5f - reach) + 1.f;
    at_edge |= (start < 0.f) |
        (start + 2.f * _mm256_ceil_ps (reach) > (float) w->plane->size[a]);
  }
  return (lean > CTS_MAX_SHEAR * least) | (at_edge & (lean > 1e-4f * least));
}

CTS_INLINE Floats
magnitude (Floats v)
{
  return _mm256_andnot_ps (_mm256_set1_ps (-0.f), v);
}

static void
find_ramps (Box *box, const Work *w, int g, guint lanes)
{
  int n_small = 0;
  _Pragma ("GCC unroll 1") for (int l = 0; l < LANES; l++)
  {
    const CtsFootprint footprint = footprint_at (w, g * LANES + l);
    const CtsRamps ramps = cts_footprint_ramps (&footprint);
    box->are_large[l] = cts_footprint_is_large (&footprint);
    n_small += (int) (lanes >> l & 1) & !box->are_large[l];
    CTS_UNROLL
    for (int b = 0; b < 2; b++) {
      box->level[b][l] = ramps.level[b];
      box->slope[b][0][l] = ramps.slope[b][0];
      box->slope[b][1][l] = ramps.slope[b][1];
    }
  }
  box->is_large = n_small == 0;
}

/* How far the taps of @lanes lie along each axis. Returns the lanes that have
 * few enough, and for `area` some. */
static Ints
find_reach (
    Box *box, const Work *w, int g, guint lanes, Floats reach[2], Ints *leans)
{
  const float radius = w->warp->radius;
  Floats size[2] = { _mm256_set1_ps (1.f), _mm256_set1_ps (1.f) },
         cross = { 0 };

  if (w->warp->filter == CTS_FILTER_AREA) {
    Floats j[2][2];
    for (int a = 0; a < 2; a++) {
      for (int b = 0; b < 2; b++)
        j[a][b] = w->jacobian[a][b].groups[g];
      reach[a] = .5f * (magnitude (j[a][0]) + magnitude (j[a][1]) + 1.f);
    }
    find_ramps (box, w, g, lanes);
    *leans = mask_of (ALL_LANES);
    return (4.f * reach[0] * reach[1] <= CTS_MAX_EXACT_TAPS) &
        (magnitude (j[0][0] * j[1][1] - j[0][1] * j[1][0]) >=
            1e-3f * (reach[0] + reach[1]));
  }

  *leans = (Ints){ 0 };
  if (w->stretched >> g * LANES & lanes) {
    size[0] = w->xx.groups[g];
    size[1] = w->yy.groups[g];
    *leans = lanes_leaning (w, g, size, magnitude (w->xy.groups[g]));
    cross = keep (*leans, w->xy.groups[g]);
  }
  const Floats area = size[0] * size[1] - cross * cross;
  box->xx = size[1] / area;
  box->yy = size[0] / area;
  box->xy = -cross / area;
  for (int a = 0; a < 2; a++)
    reach[a] = radius * (size[a] + magnitude (cross));
  return 4.f * radius * radius * area <= CTS_MAX_EXACT_TAPS;
}

/* Returns those of @lanes that the box is for. Of the others, @beyond have
 * only border under them, and the rest have too many taps, or some past a pole.
 */
static guint
box_init (Box *box, const Work *w, int g, guint lanes, guint *beyond)
{
  const CtsFilter filter = w->warp->filter;
  Floats reach[2], first[2], taps[2];
  Ints leans, is_outside[2] = { 0 };
  Ints fits = find_reach (box, w, g, lanes, reach, &leans);

  *beyond = 0;
  for (int a = 0; a < 2; a++) {
    const Floats at = w->at[a].groups[g];
    const float size = (float) w->plane->size[a];
    if (filter == CTS_FILTER_POINT) {
      first[a] = _mm256_floor_ps (at);
      taps[a] = _mm256_set1_ps (1.f);
    } else {
      first[a] = _mm256_floor_ps (at + .5f - reach[a]);
      taps[a] = _mm256_ceil_ps (at - .5f - first[a] + reach[a]);
    }
    box->first_d[a] = first[a] + .5f - at;
    if (a == 1 && w->warp->sphere)
      fits &= (first[a] >= 0.f) & (first[a] + taps[a] <= size);
    is_outside[a] = (first[a] + taps[a] <= 0.f) | (first[a] >= size);
    if (w->warp->address[a] == CTS_ADDRESS_BORDER)
      *beyond |= lanes & bits_of (is_outside[a]);
    if (w->warp->address[a] != CTS_ADDRESS_CLAMP)
      is_outside[a] = (Ints){ 0 };
  }
  fits &= taps[0] <= (float) MAX_TAPS;
  fits &= taps[1] <= CTS_MAX_EXACT_TAPS;
  lanes &= bits_of (fits) & ~*beyond;
  if (!lanes)
    return 0;

  /* Beyond a clamping edge, all the taps along that axis are one sample. */
  const bool is_corner = !(lanes & ~bits_of (is_outside[0] & is_outside[1]));
  const Ints mask = mask_of (lanes);
  bool is_single[2];
  box->leans = bits_of (leans) & lanes && !is_corner;
  for (int a = 0; a < 2; a++) {
    is_single[a] = filter == CTS_FILTER_POINT ||
        (!box->leans && !(lanes & ~bits_of (is_outside[a])));
    box->start[a] = ints_of (first[a]) & mask;
    box->taps[a] = is_single[a] ? 1 : highest_lane (ints_of (taps[a]) & mask);
  }
  box->row_start = box->start[0];
  box->row_taps = box->taps[0];
  if (box->taps[1] > MAX_TAPS && is_single[0])
    return 0;
  box->leans |= box->taps[1] > MAX_TAPS;
  if (!box->leans)
    box_weigh_axes (box, filter, is_single);
  else if (filter != CTS_FILTER_AREA)
    box->row_taps = MIN (box->taps[0],
        highest_lane (
            ints_of (_mm256_ceil_ps (2.f * w->warp->radius / box->xx)) & mask));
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
    if (box->leans) {
      total += box_weigh_row (box, w, g, lanes, y);
      reader_find (reader, packing, box->row_start, box->start[1], at);
    }
    for (int x = 0; x < box->row_taps; x += RUN)
      add_run (reader, packing, at,
          y * reader->stride_bytes + (gsize) x * packing.word_bytes,
          box->weights[0] + x, box->row_taps - x, line);
    CTS_UNROLL
    for (int c = 0; c < packing.count; c++)
      sums[c] += line[c] * box_row_weight (box, y);
  }
  store_sums (
      w, packing, r, g, lanes, sums, 1.f / (box->leans ? total : box->total));
}

/* For a box that meets an edge: a word at a time. */
CTS_INLINE void
sample_folded (
    const Work *w, Packing packing, int r, int g, guint lanes, Box *box)
{
  const Reader *reader = &w->readers[r];
  const Folder folders[2] = { folder_of (w, 0), folder_of (w, 1) };
  Ints columns[MAX_TAPS];
  Floats sums[4] = { 0 }, total = { 0 }, coverage = { 0 };

  for (int y = 0; y < box->taps[1]; y++) {
    Floats line[4] = { 0 }, line_total = { 0 }, line_coverage = { 0 };
    const Ints row = fold (&folders[1], box->start[1] + y);
    if (box->leans)
      box_weigh_row (box, w, g, lanes, y);
    for (int x = 0; (y == 0 || box->leans) && x < box->row_taps; x++)
      columns[x] = fold (&folders[0], box->row_start + x);
    for (int x = 0; x < box->row_taps; x++) {
      line_total += box->weights[0][x];
      line_coverage += add_folded (
          reader, packing, columns[x], row, box->weights[0][x], line);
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

  const int width = box.taps[0] + (-box.row_taps & (RUN - 1));
  const bool folds =
      lanes & ~bits_of (lanes_inside (w->plane, box.start, width, box.taps[1]));
  for (int r = 0; r < w->n_readers; r++)
    if (folds)
      sample_folded (w, packing, r, g, lanes, &box);
    else
      sample_inside (w, packing, r, g, lanes, &box);
  return lanes | beyond;
}

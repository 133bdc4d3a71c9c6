/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cts_sample_scattered() for one sample, with a row of its cells in each lane.
 * It draws the same places. */
#pragma once

#include "host/warp/stretched-tmpl.h"

typedef struct {
  float at[2], axes[2][2];
  uint32_t seed;
} Scatter;

/* False where cts_sample_sum() would not scatter sample @i as it is, or taps
 * may pass a pole. */
static bool
scatter_init (Scatter *self, const Work *w, int i)
{
  const CtsPosition pos = cts_warp_row_get (w->row, i);
  const CtsFootprint footprint =
      cts_footprint_of (&pos, &w->row->pass->grid, w->plane);
  const CtsSampler sampler = { .warp = w->warp, .plane = w->plane };
  const bool area = w->warp->filter == CTS_FILTER_AREA;
  CtsStretch s = { 1.f, 1.f, 0.f };
  float box_taps = 1;
  int n_beyond = 0;

  if (w->warp->sphere || w->warp->filter == CTS_FILTER_POINT)
    return false;
  if (!area && w->warp->antialias)
    cts_footprint_stretch (&footprint, &s);
  const float stretch[2][2] = { { s.xx, s.xy }, { s.xy, s.yy } };
  memcpy (self->at, footprint.at, sizeof self->at);
  memcpy (self->axes, area ? footprint.jacobian : stretch, sizeof self->axes);
  self->seed = cts_sample_seed (w->row->x + i, w->row->y);

  for (int a = 0; a < 2; a++) {
    const float size = fabsf (self->axes[a][0]) + fabsf (self->axes[a][1]);
    box_taps *= size + 1;
    n_beyond +=
        cts_sample_is_beyond (&sampler, &footprint, a, w->warp->radius * size);
  }
  if (n_beyond == 2 || (n_beyond && !area && cts_stretch_is_upright (&s)))
    return false;
  return (area ? box_taps : cts_stretch_count_taps (&s, w->warp->radius)) >
      CTS_MAX_EXACT_TAPS;
}

/* The first of the taps on both sides of the corner after @at. */
CTS_INLINE Ints
place_pair (const Folder *folder, Floats at)
{
  const Floats far = _mm256_set1_ps (0x1p30f);
  const Ints first =
      ints_of (_mm256_floor_ps (_mm256_min_ps (_mm256_max_ps (at, -far), far)));
  /* So far out, the one rounded division of fold() is not enough. */
  return cts_address_repeats (folder->address) ? drop_periods (folder, first)
                                               : first;
}

/* Lists the 2x2 taps from @first, which all have @weight. */
CTS_INLINE void
list_group (Spans *spans, const Work *w, const Ints first[2], Floats weight)
{
  if (bits_of (lanes_inside (w->plane, first, 2, 2)) == ALL_LANES) {
    Floats *shared = spans_reserve (spans, w, 1);
    *shared = weight;
    spans_list (spans, first[0], first[1], shared, SQUARE);
    return;
  }

  const Ints x[2] = { fold (&spans->folders[0], first[0]),
    fold (&spans->folders[0], first[0] + 1) };
  const Ints left = (Ints) _mm256_min_epi32 ((__m256i) x[0], (__m256i) x[1]);
  const bool are_apart = bits_of ((left < 0) | (x[0] + x[1] != 2 * left + 1));
  const Ints rows[2] = { fold (&spans->folders[1], first[1]),
    fold (&spans->folders[1], first[1] + 1) };
  /* Beyond a clamping edge, both rows are one. */
  const int n_rows = bits_of (rows[0] != rows[1]) ? 2 : 1;
  Floats *weights = spans_reserve (spans, w, 2 * n_rows);
  for (int k = 0; k < n_rows; k++, weights += 2) {
    const Ints y = rows[k];
    weights[0] = weights[1] = weight * (float) (3 - n_rows);
    if (are_apart) {
      spans_list_folded (spans, x[0], y, weights, 1);
      spans_list_folded (spans, x[1], y, weights + 1, 1);
    } else {
      spans_list_folded (spans, left, y, weights, 2);
    }
  }
}

/* The groups in LANES rows of cells, by column. */
typedef struct {
  Floats e[2][CTS_SCATTER], weights[CTS_SCATTER];
} Cells;

CTS_INLINE void
weigh_cells (CtsFilter filter, Cells *cells)
{
  for (int column = 0; column < CTS_SCATTER; column++)
    cells->weights[column] *= kernel_at (filter, cells->e[0][column]) *
        kernel_at (filter, cells->e[1][column]);
}

CTS_INLINE void
draw_cells (const Work *w, const Scatter *scatter, int first_row, Cells *cells)
{
  const CtsFilter filter = w->warp->filter;
  const float radius = w->warp->radius;
  uint32_t random[LANES];
  for (int l = 0; l < LANES; l++)
    random[l] = cts_scatter_start (scatter->seed, first_row + l);

  for (int column = 0; column < CTS_SCATTER; column++) {
    float *x = (float *) &cells->e[0][column],
          *y = (float *) &cells->e[1][column];
    float *weights = (float *) &cells->weights[column];
    /* Unrolled, it would not be vectorised. */
    _Pragma ("GCC unroll 1") for (int l = 0; l < LANES; l++)
    {
      const CtsDraw across =
          cts_scatter_draw (filter, radius, column, &random[l]);
      const CtsDraw down =
          cts_scatter_draw (filter, radius, first_row + l, &random[l]);
      x[l] = across.place;
      y[l] = down.place;
      weights[l] = across.size * down.size;
    }
  }
  if (filter != CTS_FILTER_AREA)
    WITH_KERNEL (weigh_cells, filter, cells);
}

CTS_INLINE void
list_cells (
    Spans *spans, const Work *w, const Scatter *scatter, const Cells *cells)
{
  Ints first[CTS_SCATTER][2];
  Floats sum = { 0 };
  for (int a = 0; a < 2; a++) {
    const Folder folder = spans->folders[a];
    const float centre = scatter->at[a] - .5f, along_x = scatter->axes[a][0],
                along_y = scatter->axes[a][1];
    for (int column = 0; column < CTS_SCATTER; column++)
      first[column][a] = place_pair (&folder,
          centre + along_x * cells->e[0][column] +
              along_y * cells->e[1][column]);
  }
  for (int column = 0; column < CTS_SCATTER; column++) {
    list_group (spans, w, first[column], cells->weights[column]);
    sum += cells->weights[column];
  }
  spans->total += 4.f * sum;
}

CTS_INLINE float
sum_lanes (Floats v)
{
  return ((v[0] + v[1]) + (v[2] + v[3])) + ((v[4] + v[5]) + (v[6] + v[7]));
}

/* Returns whether it has made sample @i. */
G_GNUC_NO_INLINE static bool
sample_scattered (const Work *w, int i)
{
  Scatter scatter;
  if (!scatter_init (&scatter, w, i))
    return false;
  Spans spans;
  spans_init (&spans, w);
  for (int row = 0; row < CTS_SCATTER; row += LANES) {
    Cells cells;
    draw_cells (w, &scatter, row, &cells);
    list_cells (&spans, w, &scatter, &cells);
  }
  spans_flush (&spans, w);

  const float total = sum_lanes (spans.total);
  for (int c = 0; c < w->count; c++)
    w->values[c * CTS_WARP_AREA + i] = sum_lanes (spans.sums[c]) / total;
  w->coverage[i] = (total - sum_lanes (spans.lost)) / total;
  w->row->has_border |= w->coverage[i] != 1;
  return true;
}

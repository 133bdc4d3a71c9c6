/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cts_sample_scattered() for one sample, with one of its cells in each lane.
 * It draws the same places. */
#pragma once

#include "host/warp/stretched-tmpl.h"

typedef struct {
  float at[2], axes[2][2];
  uint32_t seed;
} Scatter;

/* False where cts_sample_sum() would not scatter sample @i as it is. */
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

  if (w->warp->filter == CTS_FILTER_POINT)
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
  Ints places[2][2], corner[2] = { first[0], first[1] };
  bool is_square =
      bits_of (lanes_inside (w->plane, corner, RUN, 2)) == ALL_LANES;
  if (!is_square && w->warp->sphere) {
    for (int y = 0; y < 2; y++) {
      Floats *weights = spans_reserve (spans, w, 2);
      weights[0] = weights[1] = weight;
      spans_fold (spans, w, first[0], first[1] + y, weights, 2);
    }
    return;
  }
  if (!is_square) {
    Ints are_neighbours = mask_of (ALL_LANES);
    CTS_UNROLL
    for (int a = 0; a < 2; a++) {
      places[a][0] = fold (&spans->folders[a], first[a]);
      places[a][1] = fold (&spans->folders[a], first[a] + 1);
      corner[a] = (Ints) _mm256_min_epi32 (
          (__m256i) places[a][0], (__m256i) places[a][1]);
      are_neighbours &= places[a][0] + places[a][1] == 2 * corner[a] + 1;
    }
    is_square = bits_of (are_neighbours &
                    lanes_inside (w->plane, corner, RUN, 2)) == ALL_LANES;
  }
  if (is_square) {
    Floats *shared = spans_reserve (spans, w, 1);
    *shared = weight;
    spans_list (spans, corner[0], corner[1], shared, SQUARE);
    return;
  }

  /* Beyond a clamping edge, both taps along that axis are one. */
  const int columns = bits_of (places[0][0] != places[0][1]) ? 2 : 1;
  const int rows = bits_of (places[1][0] != places[1][1]) ? 2 : 1;
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < columns; x++) {
      Floats *own = spans_reserve (spans, w, 1);
      *own = weight * (float) ((3 - columns) * (3 - rows));
      spans_list_folded (spans, places[0][x], places[1][y], own, 1);
    }
}

#define N_CELLS (CTS_SCATTER * CTS_SCATTER)

/* A number for each cell, by column. */
typedef union {
  float each[N_CELLS];
  Floats groups[N_CELLS / LANES];
} CellNumbers;

/* Each cell's place in the kernel, and its weight. */
typedef struct {
  CellNumbers e[2], weights;
} Cells;

CTS_INLINE void
weigh_cells (CtsFilter filter, Cells *cells)
{
  for (int k = 0; k < N_CELLS / LANES; k++)
    cells->weights.groups[k] *= kernel_at (filter, cells->e[0].groups[k]) *
        kernel_at (filter, cells->e[1].groups[k]);
}

CTS_INLINE void
draw_cells (const Work *w, const Scatter *scatter, Cells *cells)
{
  const CtsFilter filter = w->warp->filter;
  const float radius = w->warp->radius;
  uint32_t random[CTS_SCATTER];
  for (int row = 0; row < CTS_SCATTER; row++)
    random[row] = cts_scatter_start (scatter->seed, row);

  for (int column = 0; column < CTS_SCATTER; column++)
    for (int row = 0; row < CTS_SCATTER; row++) {
      const int i = column * CTS_SCATTER + row;
      const CtsDraw across =
          cts_scatter_draw (filter, radius, column, &random[row]);
      const CtsDraw down = cts_scatter_draw (filter, radius, row, &random[row]);
      cells->e[0].each[i] = across.place;
      cells->e[1].each[i] = down.place;
      cells->weights.each[i] = across.size * down.size;
    }
  if (filter != CTS_FILTER_AREA)
    WITH_KERNEL (weigh_cells, filter, cells);
}

CTS_INLINE void
list_cells (
    Spans *spans, const Work *w, const Scatter *scatter, const Cells *cells)
{
  Ints first[N_CELLS / LANES][2];
  for (int a = 0; a < 2; a++) {
    const Folder folder = spans->folders[a];
    const float centre = scatter->at[a] - .5f, along_x = scatter->axes[a][0],
                along_y = scatter->axes[a][1];
    for (int k = 0; k < N_CELLS / LANES; k++)
      first[k][a] = place_pair (&folder,
          centre + along_x * cells->e[0].groups[k] +
              along_y * cells->e[1].groups[k]);
  }
  for (int k = 0; k < N_CELLS / LANES; k++)
    list_group (spans, w, first[k], cells->weights.groups[k]);
  spans->total = 4.f * sum_of (cells->weights.groups, N_CELLS / LANES);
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
  Cells cells;
  draw_cells (w, &scatter, &cells);
  list_cells (&spans, w, &scatter, &cells);
  spans_flush (&spans, w);

  const float total = sum_lanes (spans.total);
  for (int c = 0; c < w->count; c++)
    w->values[c * CTS_WARP_AREA + i] = sum_lanes (spans.sums[c]) / total;
  w->coverage[i] = (total - sum_lanes (spans.lost)) / total;
  w->row->has_border |= w->coverage[i] != 1;
  return true;
}

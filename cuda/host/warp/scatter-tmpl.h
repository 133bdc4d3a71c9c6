/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cts_sample_scattered() for one sample, with a row of its cells in each lane.
 * It draws the same places. */
#pragma once

#include "host/warp/stretched-tmpl.h"

typedef struct {
  float at[2], axes[2][2];
  uint32_t seed;
} Scatter;

/* The groups of 2x2 taps in LANES rows of cells, by column. */
typedef struct {
  Ints places[CTS_SCATTER][2][2]; /* by axis: both taps, folded */
  Floats weights[CTS_SCATTER];
  Floats total;
} Cells;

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

/* The taps on both sides of the corner nearest to @at. */
CTS_INLINE void
place_pair (const Folder *folder, Floats at, Ints places[2])
{
  const Floats far = _mm256_set1_ps (0x1p30f);
  Ints first =
      ints_of (_mm256_floor_ps (_mm256_min_ps (_mm256_max_ps (at, -far), far)));
  /* So far out, one rounded division is not enough. */
  if (cts_address_repeats (folder->address))
    first = drop_periods (folder, first);
  places[0] = fold (folder, first);
  places[1] = fold (folder, first + 1);
}

static void
draw_cells (const Work *w, const Scatter *scatter, int first_row, Cells *cells)
{
  const CtsFilter filter = w->warp->filter;
  const float radius = w->warp->radius;
  Floats e[2][CTS_SCATTER];
  uint32_t random[LANES];
  for (int l = 0; l < LANES; l++)
    random[l] = cts_scatter_start (scatter->seed, first_row + l);

  for (int column = 0; column < CTS_SCATTER; column++) {
    float *x = (float *) &e[0][column], *y = (float *) &e[1][column];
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
  for (int a = 0; a < 2; a++) {
    const Folder folder = folder_of (w, a);
    const float centre = scatter->at[a] - .5f, along_x = scatter->axes[a][0],
                along_y = scatter->axes[a][1];
    for (int column = 0; column < CTS_SCATTER; column++)
      place_pair (&folder,
          centre + along_x * e[0][column] + along_y * e[1][column],
          cells->places[column][a]);
  }

  for (int a = 0; a < 2 && filter != CTS_FILTER_AREA; a++) {
    apply_kernel (filter, e[a], CTS_SCATTER);
    for (int column = 0; column < CTS_SCATTER; column++)
      cells->weights[column] *= e[a][column];
  }
  cells->total = (Floats){ 0 };
  for (int column = 0; column < CTS_SCATTER; column++)
    cells->total += 4.f * cells->weights[column];
}

CTS_INLINE float
sum_lanes (Floats v)
{
  return ((v[0] + v[1]) + (v[2] + v[3])) + ((v[4] + v[5]) + (v[6] + v[7]));
}

/* Returns whether it has made sample @i. */
CTS_INLINE bool
sample_scattered (const Work *w, Packing packing, int i)
{
  Scatter scatter;
  if (!scatter_init (&scatter, w, i))
    return false;
  Cells cells[CTS_SCATTER / LANES];
  float total = 0;
  for (int k = 0; k < CTS_SCATTER / LANES; k++) {
    draw_cells (w, &scatter, k * LANES, &cells[k]);
    total += sum_lanes (cells[k].total);
  }

  for (int r = 0; r < w->n_readers; r++) {
    Floats sums[4] = { 0 }, coverage = { 0 };
    for (int k = 0; k < CTS_SCATTER / LANES; k++) {
      Floats part[4] = { 0 }, covered = { 0 };
      for (int column = 0; column < CTS_SCATTER; column++) {
        const Ints (*places)[2] = cells[k].places[column];
        Floats group = { 0 };
        _Pragma ("GCC unroll 1") for (int tap = 0; tap < 4; tap++) group +=
            add_folded (&w->readers[r], packing, places[0][tap % 2],
                places[1][tap / 2], cells[k].weights[column], part);
        covered += group;
      }
      CTS_UNROLL
      for (int c = 0; c < packing.count; c++)
        sums[c] += part[c];
      coverage += covered;
    }
    CTS_UNROLL
    for (int c = 0; c < packing.count; c++)
      w->values[(r + c) * CTS_WARP_AREA + i] = sum_lanes (sums[c]) / total;
    const float share = sum_lanes (coverage) / total;
    w->coverage[i] = fabsf (share - 1) <= 1e-6f ? 1 : share;
    w->row->has_border |= w->coverage[i] != 1;
  }
  return true;
}

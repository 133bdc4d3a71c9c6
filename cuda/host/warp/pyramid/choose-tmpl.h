/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses a level for each sample of a row, and finds its taps there. Pass
 * @is_area as a constant. */
#pragma once

#include "host/warp/pyramid/footprints-tmpl.h"

/* In radii. Further out, the corners of a kernel weigh too little to show. */
#define TRIMMED_REACH 1.15f
/* In samples: beyond these, the numbers here would overflow. */
#define MOST_STRETCH 1e7f
#define LEAST_COLUMNS .05f
/* `area` that is narrower than this is weighed by its profiles. */
#define THIN_COLUMNS 2.5f

CTS_INLINE float
find_exponent (float x)
{
  return (float) ((int) (cts_float_bits (x) >> 23) - 127);
}

/* The greatest power of 2 that is not over @x. */
CTS_INLINE float
round_to_power (float x)
{
  return cts_bits_float (cts_float_bits (x) & 0x7f800000);
}

/* A footprint that cannot gain becomes a harmless one. */
static void
choose_bases (const CtsLevels *levels, Shapes *shapes)
{
  float gains[2], least[2];

  for (int a = 0; a < 2; a++) {
    gains[a] = 2.f /
        (levels->spacings[a] * cts_filter_fineness (levels->warp->filter));
    least[a] = levels->spacings[a] == 1.f ? 2.f : 1.f;
  }
  CTS_INDEPENDENT
  for (int i = 0; i < CTS_WARP_WIDTH; i++) {
    const float axes[2][2] = { { shapes->axes[0][0][i], shapes->axes[0][1][i] },
      { shapes->axes[1][0][i], shapes->axes[1][1][i] } };
    const float most = cts_sqrt (cts_maxf (square_of (axes[0][0], axes[0][1]),
        square_of (axes[1][0], axes[1][1])));
    const float octave = find_exponent (
        cts_minf (cts_maxf (cts_find_detail (axes, 0) * gains[0], least[0]),
            cts_maxf (cts_find_detail (axes, 1) * gains[1], least[1])));
    const bool may_gain = (shapes->exact_ns[i] > 0.f) & (most > 1.02f) &
        (most < MOST_STRETCH) & (octave < CTS_N_BASES) &
        (fabsf (shapes->at[0][i]) + fabsf (shapes->at[1][i]) <
            8 * MOST_STRETCH);

    CTS_UNROLL
    for (int a = 0; a < 2; a++) {
      shapes->at[a][i] = may_gain ? shapes->at[a][i] : 0.f;
      CTS_UNROLL
      for (int b = 0; b < 2; b++)
        shapes->axes[a][b][i] = may_gain ? axes[a][b] : (float) (a == b);
    }
    shapes->octave[i] = (int) (may_gain ? octave : 0.f);
    shapes->exact_ns[i] = may_gain ? shapes->exact_ns[i] : 0.f;
  }
}

static void
move_to_bases (const CtsLevels *levels, Shapes *shapes)
{
  Numbers scales[2], offsets[2];

  for (guint64 runs = find_runs (shapes->octave); runs; runs &= runs - 1) {
    const int from = __builtin_ctzll (runs);
    const CtsSourceGrid grid = levels->bases[shapes->octave[from]].grid;
    for (int a = 0; a < 2; a++)
      for (int k = 0; k < GROUP; k++) {
        scales[a][from + k] = grid.scale[a];
        offsets[a][from + k] = grid.offset[a];
      }
  }
  for (int a = 0; a < 2; a++)
    for (int i = 0; i < CTS_WARP_WIDTH; i++) {
      shapes->at[a][i] = offsets[a][i] - .5f + scales[a][i] * shapes->at[a][i];
      shapes->axes[a][0][i] *= scales[a][i];
      shapes->axes[a][1][i] *= scales[a][i];
    }
}

/* The rows of a root for each of a level's. That step, along the level's line,
 * must be as short in the kernel as @fineness asks. */
CTS_INLINE float
choose_step (float fineness, float slide, float per_columns, float rows)
{
  const float step =
      round_to_power (cts_clampf (rows / fineness, 1.f, 1 << CTS_MAX_DEPTH));
  const float miss = (slide * step - floorf (slide * step + .5f)) *
      cts_minf (per_columns * fineness, 1.f);
  const float along = step * fineness;

  return (step > 1.f) & (square_of (miss * rows, along) > rows * rows)
      ? step / 2
      : step;
}

CTS_INLINE void
choose_levels (const CtsLevels *levels, bool is_area, Shapes *shapes)
{
  /* Few samples lie across a thin box, so its ends show more. */
  const float fineness =
      (is_area ? 2.f : 1.f) * cts_filter_fineness (levels->warp->filter);
  /* A kernel that has no level to gain needs no transposed root. */
  const float least_swapped = is_area ? 0.f : 4.f * fineness * fineness;

  CTS_INDEPENDENT
  for (int i = 0; i < CTS_WARP_WIDTH; i++) {
    const float at[2] = { shapes->at[0][i], shapes->at[1][i] };
    const float axes[2][2] = { { shapes->axes[0][0][i], shapes->axes[0][1][i] },
      { shapes->axes[1][0][i], shapes->axes[1][1][i] } };
    const bool swaps = square_of (axes[0][0], axes[0][1]) >
        cts_maxf (square_of (axes[1][0], axes[1][1]), least_swapped);
    float x[2], y[2];
    CTS_UNROLL
    for (int k = 0; k < 2; k++) {
      shapes->at[k][i] = swaps ? at[!k] : at[k];
      x[k] = swaps ? axes[1][!k] : axes[0][k];
      y[k] = swaps ? axes[0][!k] : axes[1][k];
    }

    const float rows = cts_sqrt (square_of (y[0], y[1])), per_rows = 1.f / rows;
    const float signed_columns = get_determinant (shapes, i) * per_rows;
    const float columns = cts_maxf (fabsf (signed_columns), LEAST_COLUMNS);
    const float per_columns = 1.f / columns;
    const float slide = (x[0] * y[0] + x[1] * y[1]) * per_rows * per_rows;
    const float step = choose_step (fineness, slide, per_columns, rows);
    const CtsLevelName name = { shapes->octave[i], swaps,
      (int) find_exponent (step),
      (int) cts_clampf (floorf (slide * step + .5f), -step, step) };
    float cosine = y[1] * per_rows, sine = y[0] * per_rows;

    if (is_area) {
      const bool is_thin = columns < THIN_COLUMNS;
      shapes->boxes[0][i] =
          is_thin ? cts_maxf (fabsf (cosine), fabsf (sine)) : 1.f;
      shapes->boxes[1][i] =
          is_thin ? cts_minf (fabsf (cosine), fabsf (sine)) : 0.f;
      cosine = is_thin ? 1.f : cosine;
      sine = is_thin ? 0.f : sine;
    }
    shapes->across[0][i] = cosine * copysignf (per_columns, signed_columns);
    shapes->across[1][i] = -sine * copysignf (per_columns, signed_columns);
    shapes->down[0][i] = sine * per_rows;
    shapes->down[1][i] = cosine * per_rows;
    shapes->slide[i] = slide;
    shapes->units[0][i] = columns;
    shapes->units[1][i] = rows;
    shapes->depth[i] = name.depth;
    shapes->key[i] = cts_level_key (name);
  }
}

/* Along component @k, `area` is convolved with a sample of a level that takes
 * every @step rows. This sets the trapezoid that has the widest of those boxes,
 * and the variance of them all. It returns where that ends. */
CTS_INLINE float
find_ramp (const Shapes *shapes, int k, int i, float step, Windows *windows)
{
  const float across = shapes->across[k][i], down = shapes->down[k][i];
  const float own = shapes->boxes[0][i];
  const float width = cts_maxf (own, fabsf (across));
  const float ramp = cts_sqrt (
      square_of (cts_minf (own, fabsf (across)), shapes->boxes[1][i]) +
      square_of (down - shapes->slide[i] * across, down * step) - down * down);

  windows->caps[k][i] = cts_minf (width, ramp);
  return windows->ends[k][i] = (width + ramp) / 2;
}

CTS_INLINE void
find_windows_as (const CtsLevels *levels, bool is_area, const Shapes *shapes,
    const Integers depths, Windows *windows)
{
  const float radius = levels->warp->radius;
  const float count = (float) levels->source->count;

  CTS_INDEPENDENT
  for (int i = 0; i < CTS_WARP_WIDTH; i++) {
    const float step = cts_bits_float ((uint32_t) (127 + depths[i]) << 23),
                per = cts_bits_float ((uint32_t) (127 - depths[i]) << 23);
    float ends[2], reach[2];
    CTS_UNROLL
    for (int k = 0; k < 2; k++)
      ends[k] = is_area ? find_ramp (shapes, k, i, step, windows) : radius;
    CTS_UNROLL
    for (int a = 0; a < 2; a++) {
      const Numbers *moves = a ? shapes->down : shapes->across;
      const float unit = shapes->units[a][i];
      const float whole = unit *
          (fabsf (moves[0][i]) * ends[0] + fabsf (moves[1][i]) * ends[1]);
      reach[a] =
          unit * (is_area ? whole : cts_minf (whole, TRIMMED_REACH * radius));
    }

    const float y = shapes->at[1][i];
    const float top = floorf ((y - reach[1]) * per) + 1.f, dy = top * step - y;
    const float columns = ceilf (2.f * reach[0]),
                rows = ceilf ((y + reach[1]) * per) - top;

    windows->top[i] = (int) top;
    windows->size[0][i] = (int) columns;
    windows->size[1][i] = (int) rows;
    windows->taps_ns[i] = cts_estimate_window_ns (
        columns * rows, is_area | (shapes->slide[i] != 0.f), count);
    windows->left[i] = shapes->at[0][i] + (shapes->slide[i] * dy - reach[0]);
    windows->slide[i] = shapes->slide[i] * step;
    CTS_UNROLL
    for (int k = 0; k < 2; k++) {
      windows->e[k][i] =
          shapes->down[k][i] * dy - shapes->across[k][i] * reach[0];
      windows->down[k][i] = shapes->down[k][i] * step;
    }
  }
}

/* On the levels of these @depths. */
static void
find_windows (const CtsLevels *levels, const Shapes *shapes,
    const Integers depths, Windows *windows)
{
  if (levels->warp->filter == CTS_FILTER_AREA)
    find_windows_as (levels, true, shapes, depths, windows);
  else
    find_windows_as (levels, false, shapes, depths, windows);
}

CTS_INLINE void
find_shapes (const CtsLevels *levels, bool is_area, const CtsWarpRow *row,
    guint64 wanted, Shapes *shapes)
{
  Numbers shares;

  for (int i = 0; i < CTS_WARP_WIDTH; i++)
    shares[i] =
        (float) ((guint32) (i < 32 ? wanted : wanted >> 32) >> i % 32 & 1);
  find_footprints (levels, is_area, row, shapes);
  meet_edge (levels, is_area, 0, shapes, shares);
  meet_edge (levels, is_area, 1, shapes, shares);
  estimate_costs (levels, is_area, shapes, shares);
  choose_bases (levels, shapes);
  move_to_bases (levels, shapes);
  choose_levels (levels, is_area, shapes);
}

/* Returns those of @wanted that would gain. */
static guint64
choose_windows (const CtsLevels *levels, const CtsWarpRow *row, guint64 wanted,
    Shapes *shapes, Windows *windows)
{
  Integers is_able, gains;

  if (levels->warp->filter == CTS_FILTER_AREA)
    find_shapes (levels, true, row, wanted, shapes);
  else
    find_shapes (levels, false, row, wanted, shapes);
  find_windows (levels, shapes, shapes->depth, windows);

  CTS_INDEPENDENT
  for (int i = 0; i < CTS_WARP_WIDTH; i++) {
    const float saving_ns = shapes->exact_ns[i] - windows->taps_ns[i];
    is_able[i] = (saving_ns > 0.f) & (windows->size[0][i] <= CTS_LEVEL_COLUMNS);
    gains[i] = is_able[i] & (saving_ns > CTS_WINDOW_NS);
  }

  /* A group gains if any of its samples does. */
  guint64 gaining = pack_flags (gains);
  for (int k = GROUP / 2; k > 0; k /= 2)
    gaining |= gaining >> k;
  return pack_flags (is_able) & (gaining & FIRST_IN_GROUPS) * WHOLE_GROUP;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Kernels of any size and lean, anywhere, for a group of samples. */
#pragma once

#include "host/warp/area-tmpl.h"
#include "host/warp/box-tmpl.h"
#include "host/warp/kernels-tmpl.h"
#include "host/warp/spans-tmpl.h"
#include "host/warp/windows-tmpl.h"

CTS_INLINE Axis
axis_of (const Box *box, CtsFilter filter, int a, Floats *weights)
{
  const Floats unit = a ? box->yy : box->xx;
  if (box->is_single[a])
    weights[0] = _mm256_set1_ps (1.f);
  else
    WITH_KERNEL (weigh_axis, filter, box->first_d[a] * unit, unit, box->taps[a],
        weights);
  return (Axis){ box->start[a], weights, box->taps[a] };
}

/* Lists @n weighed taps of row @y, from @x past the box's start. */
CTS_INLINE void
list_taps (Spans *spans, const Work *w, const Box *box, Ints x, int y,
    Floats *weights, int n)
{
  if (box->folds)
    spans_fold (spans, w, box->start[0] + x, box->start[1] + y, weights, n);
  else
    spans_list (spans, box->start[0] + x, box->start[1] + y, weights, n);
}

static void
list_upright (Spans *spans, const Work *w, const Box *box, const Axis axes[2])
{
  for (int y = 0; y < box->taps[1]; y++)
    for (int x = 0; x < box->taps[0]; x += MAX_SPAN) {
      const int n = MIN (MAX_SPAN, box->taps[0] - x);
      Floats *weights = spans_reserve (spans, w, n), sum = { 0 };
      for (int k = 0; k < n; k++)
        sum += weights[k] = axes[0].weights[x + k] * axes[1].weights[y];
      spans->total += sum;
      list_taps (spans, w, box, (Ints){ 0 } + x, y, weights, n);
    }
}

/* The cross term moves each component of e, and a weight changes by that times
 * the kernel's slope. */
CTS_INLINE void
list_tilted (CtsFilter filter, Spans *spans, const Work *w, const Box *box)
{
  const int n = box->taps[0];
  Floats columns[MAX_TILTED_TAPS][3];
  Floats d = box->first_d[0];
  for (int x = 0; x < n; x++, d += 1.f) {
    columns[x][0] = kernel_at (filter, d * box->xx);
    columns[x][1] = slope_at (filter, d * box->xx) * box->xy;
    columns[x][2] = columns[x][0] * d * box->xy;
  }
  d = box->first_d[1];
  for (int y = 0; y < box->taps[1]; y++, d += 1.f) {
    const Floats own = kernel_at (filter, d * box->yy), moved = own * d;
    const Floats slope = slope_at (filter, d * box->yy);
    Floats *weights = spans_reserve (spans, w, n), sum = { 0 };
    for (int x = 0; x < n; x++)
      sum += weights[x] =
          own * columns[x][0] + moved * columns[x][1] + slope * columns[x][2];
    spans->total += sum;
    list_taps (spans, w, box, (Ints){ 0 }, y, weights, n);
  }
}

CTS_INLINE void
list_leaning (
    CtsFilter filter, Spans *spans, const Work *w, const Box *box, guint lanes)
{
  const Floats xx = box->xx, xy = box->xy, yy = box->yy;
  const Floats radius = _mm256_set1_ps (cts_filter_radius (filter));
  Floats axes[2][2] = { { xx, xy }, { xy, yy } }, dy = box->first_d[1];
  const Outline outline =
      outline_of (box, lanes, axes, (Floats[]){ radius, radius });

  for (int y = 0; y < box->taps[1]; y++, dy += 1.f) {
    const Floats skipped = outline_skip (&outline, dy);
    const Floats row_x = xy * dy, row_y = yy * dy;
    Floats dx = box->first_d[0] + skipped;
    for (int x = 0; x < outline.taps; x += MAX_SPAN) {
      const int n = MIN (MAX_SPAN, outline.taps - x);
      Floats *weights = spans_reserve (spans, w, n), sum = { 0 };
      for (int k = 0; k < n; k++, dx += 1.f)
        sum += weights[k] = kernel_at (filter, xx * dx + row_x) *
            kernel_at (filter, xy * dx + row_y);
      spans->total += sum;
      list_taps (spans, w, box, ints_of (skipped) + x, y, weights, n);
    }
  }
}

static void
list_areas (Spans *spans, const Work *w, const Box *box, int g, guint lanes)
{
  Areas areas;
  Outline outline = { .taps = box->taps[0] };
  Floats dy = box->first_d[1];
  areas_init (&areas, w, g, lanes);
  if (!areas.has_small)
    outline = outline_of (box, lanes, areas.slope, areas.level);

  for (int y = 0; y < box->taps[1]; y++, dy += 1.f) {
    const Floats skipped = outline_skip (&outline, dy);
    for (int x = 0; x < outline.taps; x += MAX_SPAN) {
      const int n = MIN (MAX_SPAN, outline.taps - x);
      Floats *weights = spans_reserve (spans, w, n);
      spans->total += weigh_areas (&areas,
          box->first_d[0] + skipped + (float) x, dy, x == 0, n, weights);
      list_taps (spans, w, box, ints_of (skipped) + x, y, weights, n);
    }
  }
}

/* Stores each component's sum for @lanes of group @g, times @scale. */
CTS_INLINE void
store_components (
    const Work *w, gsize g, guint lanes, const Floats sums[4], Floats scale)
{
  for (int c = 0; c < w->count; c++)
    store_lanes (
        w->values + c * CTS_WARP_AREA + g * LANES, lanes, sums[c] * scale);
}

/* Both make @lanes of group @g, which @box is for. */

CTS_INLINE void
sample_upright (
    const Work *w, const Box *box, const Axis axes[2], int g, guint lanes)
{
  Floats sums[4] = { 0 }, total, coverage;
  if (box->folds) {
    total = sum_windows (w, axes, lanes, sums, &coverage);
    store_coverage (w, g, lanes, coverage);
  } else {
    total = w->loops->sum_upright (w, &axes[0], &axes[1], sums);
  }
  store_components (w, g, lanes, sums, 1.f / total);
}

CTS_INLINE void
sample_listed (
    const Work *w, const Box *box, const Axis axes[2], int g, guint lanes)
{
  const CtsFilter filter = w->warp->filter;
  Spans spans;
  spans_init (&spans, w);
  if (box->weighing == UPRIGHT)
    list_upright (&spans, w, box, axes);
  else if (box->weighing == AREA)
    list_areas (&spans, w, box, g, lanes);
  else if (box->weighing == LEANING)
    WITH_KERNEL (list_leaning, filter, &spans, w, box, lanes);
  else if (filter == CTS_FILTER_CUBIC)
    list_tilted (CTS_FILTER_CUBIC, &spans, w, box);
  else
    list_tilted (CTS_FILTER_MITCHELL, &spans, w, box);
  spans_flush (&spans, w);
  store_components (w, g, lanes, spans.sums, 1.f / spans.total);
  if (box->folds)
    store_coverage (w, g, lanes, (spans.total - spans.lost) / spans.total);
}

/* Does what it can of @lanes, and returns those. */
G_GNUC_NO_INLINE static guint
sample_box (const Work *w, int g, guint lanes)
{
  static const Floats zeros[4];
  Box box;
  guint beyond;
  lanes = box_init (&box, w, g, lanes, &beyond);
  if (beyond) {
    store_components (w, g, beyond, zeros, zeros[0]);
    store_coverage (w, g, beyond, zeros[0]);
  }
  if (!lanes)
    return beyond;

  Floats weights[2][MAX_TAPS];
  Axis axes[2];
  for (int a = 0; box.weighing == UPRIGHT && a < 2; a++)
    axes[a] = axis_of (&box, w->warp->filter, a, weights[a]);
  if (box.weighing == UPRIGHT && (!box.folds || suits_windows (w, &box)))
    sample_upright (w, &box, axes, g, lanes);
  else
    sample_listed (w, &box, axes, g, lanes);
  return lanes | beyond;
}

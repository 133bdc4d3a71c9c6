/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One axis of a separable map, and the weights that follow from it.
 *
 * Each output sample has a row of weights with the address mode folded in, so
 * the pixel loops never meet an edge. A back end builds its tables from
 * cts_axis_row(), in whatever form suits its kernels. */
#pragma once

#include "plan/filter/filters.h"

typedef struct {
  /* Output sample o reads at origin + step * o, in input samples counted from
   * the edge of sample @lo. Negative steps flip. */
  double origin, step;
  /* The positions that count as on the picture, in the same units. It repeats
   * with this size, which for odd sizes is not a whole number of samples. */
  double picture_start, picture_size;
  float stretch; /* of the kernel; for `area`, the footprint's width */
  int lo, n_in; /* the picture's samples in the plane: lo to lo + n_in - 1 */
  int n_out;
  int cover_lo, cover_hi; /* outputs outside [lo, hi) are all border */
  int max_taps; /* no row is longer */
  /* Even outputs read the plane's even samples, and odd ones the odd. Stretch
   * and reach then count in those. */
  bool interlaced;
  CtsFilter filter; /* `point` where the axis is a copy */
  CtsAddress address;
} CtsAxis;

/* Weight i of a row belongs to sample cts_row_index (axis, row, i). */
typedef struct {
  int first; /* counted from the axis's lo */
  int count; /* 0 where the output is all border */
  float
      coverage; /* the weights' sum: exactly 1 unless the border has a share */
} CtsRow;

/* The sample in the plane. Only `wrap` makes a row run on past the last sample
 * to the first; other rows are contiguous. */
CTS_INLINE int
cts_row_index (const CtsAxis *axis, const CtsRow *row, int i)
{
  i += row->first;
  return axis->lo + (i < axis->n_in ? i : i - axis->n_in);
}

/* Whether taps past the picture's edge read the sample there. */
CTS_INLINE bool
cts_axis_clamps (const CtsAxis *axis)
{
  return axis->address == CTS_ADDRESS_AUTO ||
      axis->address == CTS_ADDRESS_CLAMP;
}

/* Whether the axis moves by whole samples, and each field onto itself. */
CTS_INLINE bool
cts_axis_is_copy (const CtsAxis *axis)
{
  const double shift =
      (axis->lo + axis->origin - .5) / (axis->interlaced ? 2 : 1);
  return fabs (fabs (axis->step) - 1) * axis->n_out < CTS_TIE &&
      fabs (shift - round (shift)) < CTS_TIE;
}

CTS_INLINE bool
cts_axis_is_identity (const CtsAxis *axis)
{
  return cts_axis_is_copy (axis) && axis->step > 0 && axis->lo == 0 &&
      axis->n_in == axis->n_out && fabs (axis->origin - .5) < CTS_TIE &&
      axis->cover_lo == 0 && axis->cover_hi == axis->n_out;
}

/* How far the taps lie from the position, at most. */
CTS_INLINE double
cts_axis_reach (const CtsAxis *axis)
{
  if (axis->filter == CTS_FILTER_AREA)
    return .5 * axis->stretch + .5;
  return (double) cts_filter_radius (axis->filter) * axis->stretch;
}

/* Where output @o reads, brought near the picture without changing what it
 * sees there. */
CTS_INLINE double
cts_axis_position (const CtsAxis *axis, int o)
{
  double u = axis->origin + axis->step * o;
  double size = axis->picture_size;
  double from_start = u - axis->picture_start + CTS_TIE;
  if (axis->address == CTS_ADDRESS_WRAP)
    return u - size * floor (from_start / size);
  if (axis->address == CTS_ADDRESS_MIRROR)
    return u - 2 * size * floor ((from_start + size) / (2 * size));
  double margin = 2 * cts_axis_reach (axis) + 4;
  return u < -margin ? -margin : fmin (u, axis->n_in + margin);
}

/* The first and last tap around @u, before folding. */
CTS_INLINE void
cts_axis_span (const CtsAxis *axis, double u, int *first, int *last)
{
  if (axis->filter == CTS_FILTER_POINT) {
    *first = *last = (int) floor (u + CTS_TIE);
    return;
  }
  double reach = cts_axis_reach (axis) - CTS_TIE;
  *first = (int) ceil (u - .5 - reach);
  *last = (int) floor (u - .5 + reach);
}

/* The weight, before normalising, of a tap whose centre is @offset from the
 * position. */
CTS_INLINE float
cts_axis_weight (const CtsAxis *axis, double offset)
{
  if (axis->filter == CTS_FILTER_POINT)
    return 1.f;
  if (axis->filter == CTS_FILTER_AREA) {
    double half = .5 * axis->stretch;
    return (float) (fmin (offset + .5, half) - fmax (offset - .5, -half));
  }
  return cts_filter_kernel (
      axis->filter, (float) offset * cts_reciprocal (axis->stretch));
}

/* The run, among @n samples, onto which taps @first to @last fold. */
CTS_INLINE CtsRow
cts_axis_fold_span (const CtsAxis *axis, int first, int last, int n)
{
  CtsRow row = { 0, 0, 0.f };
  if (axis->address == CTS_ADDRESS_WRAP) {
    row.count = MIN (last - first + 1, n);
    row.first = row.count < n ? cts_mod (first, n) : 0;
    return row;
  }
  if (axis->address == CTS_ADDRESS_BORDER && (last < 0 || first >= n))
    return row;

  int lo = cts_clampi (first, 0, n - 1), hi = cts_clampi (last, 0, n - 1);
  if (axis->address == CTS_ADDRESS_MIRROR) {
    int a = cts_address_fold (CTS_ADDRESS_MIRROR, first, n);
    int b = cts_address_fold (CTS_ADDRESS_MIRROR, last, n);
    /* The taps turn round at sample 0 where they pass an even multiple of n,
     * and at the last sample where they pass an odd one. */
    lo = cts_mod (last, 2 * n) < last - first ? 0 : MIN (a, b);
    hi = cts_mod (last + n, 2 * n) < last - first ? n - 1 : MAX (a, b);
  }
  row.first = lo;
  row.count = hi - lo + 1;
  return row;
}

/* An output's taps, and the row onto which they fold. */
typedef struct {
  CtsRow row; /* with no coverage yet */
  /* In the @n samples that the taps can fall on: all, or in an interlaced axis
   * every second one from @phase. */
  double position;
  int first, last;
  int n, phase;
} CtsTaps;

CTS_INLINE CtsTaps
cts_axis_taps (const CtsAxis *axis, int o)
{
  CtsTaps taps = { { 0, 0, 0.f }, 0, 0, 0, axis->n_in, 0 };
  if (o < axis->cover_lo || o >= axis->cover_hi)
    return taps;

  taps.position = cts_axis_position (axis, o);
  if (axis->interlaced) {
    taps.phase = (o ^ axis->lo) & 1;
    taps.n = (axis->n_in - taps.phase + 1) / 2;
    taps.position = .5 * (taps.position - taps.phase + .5);
  }
  cts_axis_span (axis, taps.position, &taps.first, &taps.last);
  taps.row = cts_axis_fold_span (axis, taps.first, taps.last, taps.n);
  if (axis->interlaced && taps.row.count) {
    const int end = taps.row.first + taps.row.count - 1;
    taps.row.count = 2 * (end - taps.row.first) + 1 +
        (end < taps.n ? 0 : axis->n_in - 2 * taps.n);
    taps.row.first = 2 * taps.row.first + taps.phase;
  }
  return taps;
}

/* 1 if a row also has weights at -1 and at its count: the border's, on either
 * side. Otherwise 0. */
CTS_INLINE int
cts_taps_margin (const CtsAxis *axis, const CtsTaps *taps)
{
  return axis->address == CTS_ADDRESS_BORDER && taps->row.count;
}

/* Weight @i of the row, before normalising: the sum of the taps that fold onto
 * that sample. */
CTS_INLINE float
cts_taps_weight (const CtsAxis *axis, const CtsTaps *taps, int i)
{
  const int n = taps->n, margin = cts_taps_margin (axis, taps);
  int sample = cts_row_index (axis, &taps->row, i) - axis->lo - taps->phase;
  if (i < 0 || i == taps->row.count)
    sample = i < 0 ? -1 : n;
  else if (axis->interlaced && sample % 2)
    return 0.f;
  else if (axis->interlaced)
    sample /= 2;

  /* Those taps lie @step and @period - @step apart in turn. */
  int from = sample == -margin ? taps->first : MAX (sample, taps->first);
  int to = sample == n - 1 + margin ? taps->last : MIN (sample, taps->last);
  int step = 1, period = 2;
  if ((axis->address == CTS_ADDRESS_WRAP ||
          axis->address == CTS_ADDRESS_MIRROR) &&
      (taps->first < 0 || taps->last >= n)) {
    const int twin =
        axis->address == CTS_ADDRESS_WRAP ? sample + n : -1 - sample;
    period = 2 * n;
    const int a = cts_mod (sample - taps->first, period);
    const int b = cts_mod (twin - taps->first, period);
    from = taps->first + MIN (a, b);
    to = taps->last;
    step = MAX (a, b) - MIN (a, b);
  }

  /* Clamping piles a long run of taps onto one sample. */
  double sum = 0;
  CTS_NO_UNROLL
  for (int j = from; j <= to; j += step, step = period - step)
    sum += cts_axis_weight (axis, j + .5 - taps->position);
  return (float) sum;
}

/* Sets @row's coverage from the sums of its own weights and of the border's,
 * and returns the factor that normalises them. */
CTS_INLINE float
cts_row_normalize (CtsRow *row, float inside, float border)
{
  if (row->count == 0)
    return 0.f;
  const float scale = 1 / (inside + border);
  row->coverage = border == 0 ? 1.f : inside * scale;
  return scale;
}

/* Writes output @o's weights to @weights[0], [@stride], ... and zeros after
 * them, axis->max_taps in all. */
CTS_INLINE CtsRow
cts_axis_row (const CtsAxis *axis, int o, float *weights, size_t stride)
{
  CtsTaps taps = cts_axis_taps (axis, o);
  const int count = taps.row.count, margin = cts_taps_margin (axis, &taps);
  double inside = 0, border = 0;
  for (int i = -margin; i < count + margin; i++) {
    const float weight = cts_taps_weight (axis, &taps, i);
    if (i >= 0 && i < count)
      inside += weights[i * stride] = weight;
    else
      border += weight;
  }
  const float scale =
      cts_row_normalize (&taps.row, (float) inside, (float) border);
  for (int i = 0; i < axis->max_taps; i++)
    weights[i * stride] = i < count ? weights[i * stride] * scale : 0.f;
  return taps.row;
}

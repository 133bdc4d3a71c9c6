/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cutting an axis into bands, for the kernels that read tables of weights. */
#pragma once

#include "device/kernel.h"

/* Samples beyond a band's span. They cover rounding, and the seam between two
 * mirrored repeats of a picture that is not a whole number of samples. */
constexpr int BAND_SLACK = 6;

/* The samples that @outputs neighbours read. */
static inline double
span_of (const CtsAxis &axis, int outputs)
{
  return (outputs - 1) * fabs (axis.step) + axis.max_taps;
}

static inline CtsBanding
cut_axis (const CtsAxis &axis, int outputs, int texel_samples)
{
  CtsBanding banding = { outputs, texel_samples };
  const double span = span_of (axis, outputs) + BAND_SLACK;
  const int unit = MAX (texel_samples, 1);
  banding.band_samples = (int) MIN (span, axis.n_in) + texel_samples;
  if (axis.address == CTS_ADDRESS_WRAP) {
    banding.period = cts_div_up (axis.lo + axis.n_in, unit) - axis.lo / unit;
    banding.band_samples = 2 * span < axis.n_in
        ? banding.band_samples + 2 * unit
        : banding.period * unit;
  }
  return banding;
}

/* From this texel or row on, a band is a period further back. */
static inline int
band_end (const CtsBanding &banding, const CtsAxis &axis)
{
  return banding.period
      ? axis.lo / MAX (banding.texel_samples, 1) + banding.period
      : INT_MAX;
}

/* How far into a band that starts at sample @start tap @i of @row lies. */
static __device__ __forceinline__ int
place_in_band (const CtsAxis &axis, const CtsBanding &banding,
    const CtsRow &row, int start, int i)
{
  if (axis.address != CTS_ADDRESS_WRAP)
    return axis.lo + row.first + i - start;
  const int place = cts_row_index (&axis, &row, i) - start;
  return place < 0 ? place + banding.period * max (banding.texel_samples, 1)
                   : place;
}

/* The first texel or row of the band that holds @row, and its length in
 * samples.
 * @find_span (lo, hi) gives the least and the greatest over the band's rows.
 *
 * A wrapped band lies on a circle, and starts where the row that is furthest
 * back from any one of its rows does. */
template <typename FindSpan>
static __device__ __forceinline__ int2
find_band (const CtsAxis &axis, const CtsBanding &banding, const CtsRow &row,
    FindSpan find_span)
{
  const int n = axis.n_in, unit = max (banding.texel_samples, 1),
            shift = 31 - __clz (unit);
  const int2 span = find_span (
      row.count ? row.first : INT_MAX, row.count ? row.first + row.count : 0);
  if (span.y == 0)
    return {};
  if (axis.address != CTS_ADDRESS_WRAP) {
    const int start = (axis.lo + span.x) >> shift;
    return { start, axis.lo + span.y - start * unit };
  }

  const int ahead =
      row.count ? cts_mod (row.first - span.x + n / 2, n) - n / 2 : 0;
  const int start =
      (axis.lo + cts_mod (span.x + find_span (ahead, 0).x, n)) >> shift;
  const int first = place_in_band (axis, banding, row, start * unit, 0);
  const int last =
      place_in_band (axis, banding, row, start * unit, max (row.count - 1, 0));
  const int end = last < first ? banding.period * unit : last + 1;
  return { start, find_span (0, row.count ? end : 0).y };
}

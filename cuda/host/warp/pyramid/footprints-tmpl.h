/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A row's footprints among the source's samples, and what their own taps would
 * cost. Pass @is_area as a constant. */
#pragma once

#include "host/warp/beyond.h"
#include "host/warp/pyramid/costs.h"
#include "host/warp/pyramid/shapes.h"

CTS_INLINE float
square_of (float x, float y)
{
  return x * x + y * y;
}

CTS_INLINE CtsStretch
get_stretch (const Shapes *shapes, int i)
{
  return (CtsStretch){ shapes->axes[0][0][i], shapes->axes[1][1][i],
    shapes->axes[0][1][i] };
}

CTS_INLINE void
set_stretch (Shapes *shapes, int i, CtsStretch s)
{
  shapes->axes[0][0][i] = s.xx;
  shapes->axes[1][1][i] = s.yy;
  shapes->axes[0][1][i] = shapes->axes[1][0][i] = s.xy;
}

/* How far sample @i's taps lie along axis @a, in radii. */
CTS_INLINE float
get_reach (const Shapes *shapes, int a, int i)
{
  return fabsf (shapes->axes[a][0][i]) + fabsf (shapes->axes[a][1][i]);
}

CTS_INLINE float
get_determinant (const Shapes *shapes, int i)
{
  return shapes->axes[0][0][i] * shapes->axes[1][1][i] -
      shapes->axes[0][1][i] * shapes->axes[1][0][i];
}

CTS_INLINE void
find_footprints (const CtsLevels *levels, bool is_area, const CtsWarpRow *row,
    Shapes *shapes)
{
  const CtsGrid grid = *levels->grid;
  const CtsSourceGrid plane = levels->source->plane;
  float mirrors[2];

  for (int a = 0; a < 2; a++)
    mirrors[a] =
        cts_warp_reflects (levels->warp, a) ? (float) plane.margin[a] : -1e30f;
  CTS_INDEPENDENT
  for (int i = 0; i < CTS_WARP_WIDTH; i++) {
    const CtsPosition pos = cts_warp_row_get (row, i);
    CtsFootprint footprint = cts_footprint_of (&pos, &grid, &plane);
    CtsStretch s;

    CTS_UNROLL
    for (int a = 0; a < 2; a++) {
      const float at = footprint.at[a];
      shapes->at[a][i] = cts_maxf (at, 2.f * mirrors[a] - at);
      CTS_UNROLL
      for (int b = 0; b < 2; b++)
        shapes->axes[a][b][i] = footprint.jacobian[a][b] *=
            at < mirrors[a] ? -1.f : 1.f;
    }
    if (!is_area) {
      cts_footprint_stretch (&footprint, &s);
      set_stretch (shapes, i, s);
    }
  }
}

/* Beyond an edge of axis @a, only a parallelogram's projection on it matters.
 * This makes it one sample thick. */
CTS_INLINE void
project_area (Shapes *shapes, int a, int i, bool is_beyond)
{
  const float x = shapes->axes[!a][0][i], y = shapes->axes[!a][1][i];
  const float per_length = 1.f / cts_sqrt (square_of (x, y) + 1e-12f);
  const float own[2] = { shapes->axes[a][0][i], shapes->axes[a][1][i] };

  shapes->axes[a][0][i] = is_beyond ? y * per_length : own[0];
  shapes->axes[a][1][i] = is_beyond ? -x * per_length : own[1];
}

/* A kernel that spans periods of the edge gives its mean, as one of exactly one
 * @period does. A longer one would only make the levels longer. Returns how
 * many times as long it was. */
CTS_INLINE float
shorten_along_edge (Shapes *shapes, int a, int i, bool is_beyond, float period)
{
  const float size = shapes->axes[!a][!a][i];
  shapes->axes[!a][!a][i] = is_beyond & (size > 2 * period) ? period : size;
  return size / shapes->axes[!a][!a][i];
}

/* Beyond an edge that clamps, a footprint moves up to that edge. Taps in the
 * border are left to the other samplers. Scales @shares by the taps that those
 * would read. */
CTS_INLINE void
meet_edge (const CtsLevels *levels, bool is_area, int a, Shapes *shapes,
    Numbers shares)
{
  const CtsAddress address = levels->warp->address[a];
  const CtsProjection projection = cts_projection_of (levels->warp->filter);
  const float radius = levels->warp->radius;
  const float size = (float) levels->source->plane.size[a];
  const float period = cts_address_repeats (levels->warp->address[!a])
      ? levels->source->plane.period[!a]
      : INFINITY;
  const float share_outside = address == CTS_ADDRESS_BORDER ? 0.f : 1.f;

  if (cts_address_repeats (address))
    return;
  CTS_INDEPENDENT
  for (int i = 0; i < CTS_WARP_WIDTH; i++) {
    const float at = shapes->at[a][i],
                reach = radius * get_reach (shapes, a, i);
    const bool is_beyond = cts_is_beyond_edge (at, reach, size);
    const bool is_inside = (at >= reach) & (at + reach <= size);
    const bool keeps_taps = is_beyond & !is_area &&
        !cts_can_project (get_stretch (shapes, i), a, projection);

    if (is_area)
      project_area (shapes, a, i, is_beyond);
    else
      set_stretch (shapes, i,
          cts_stretch_beyond (
              get_stretch (shapes, i), at, size, a, radius, projection));
    if (!is_area)
      shares[i] *=
          shorten_along_edge (shapes, a, i, is_beyond & !keeps_taps, period);
    shapes->at[a][i] =
        is_beyond ? (at < size / 2 ? -radius : size + radius) : at;
    shares[i] *= (is_inside ? 1.f : share_outside) * (keeps_taps ? 0.f : 1.f) *
        (is_beyond & !is_area ? .5f / radius : 1.f);
  }
}

/* Also drops a cross term that is too small to show. */
CTS_INLINE void
estimate_costs (
    const CtsLevels *levels, bool is_area, Shapes *shapes, const Numbers shares)
{
  const float radius = levels->warp->radius;
  const float count = (float) levels->source->count;
  const float least_taps = levels->least_taps;

  CTS_INDEPENDENT
  for (int i = 0; i < CTS_WARP_WIDTH; i++) {
    CtsStretch s = get_stretch (shapes, i);
    const float taps = shares[i] *
        (is_area ? (get_reach (shapes, 0, i) + 1.f) *
                    (get_reach (shapes, 1, i) + 1.f)
                 : cts_stretch_count_taps (&s, radius));
    const float lean = is_area ? 1.f : fabsf (s.xy) / cts_minf (s.xx, s.yy);
    const float ns = taps > CTS_MAX_EXACT_TAPS
        ? cts_estimate_scatter_ns (count)
        : cts_estimate_taps_ns (taps, lean, count);

    shapes->exact_ns[i] = taps > least_taps ? ns : 0.f;
    s.xy = cts_stretch_is_upright (&s) ? 0.f : s.xy;
    if (!is_area)
      set_stretch (shapes, i, s);
  }
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "taps.h"

#include <math.h>

/* Covers the error of a Jacobian made from differences. */
#define STRETCH_EPSILON 1e-7
#define SPECK 1e-5 /* in samples */
#define SEAM_STEP 1e-5

/* Footprints */

/* Returns the lesser eigenvalue. */
static double
find_stretch (double j[2][2], double stretch[2][2])
{
  double xx = j[0][0] * j[0][0] + j[0][1] * j[0][1];
  double yy = j[1][0] * j[1][0] + j[1][1] * j[1][1];
  double xy = j[0][0] * j[1][0] + j[0][1] * j[1][1];
  double mean = (xx + yy) / 2, spread = hypot ((xx - yy) / 2, xy);
  double major = sqrt (fmax (mean + spread, 1));
  double minor = sqrt (fmax (mean - spread, 1));
  double angle = atan2 (2 * xy, xx - yy) / 2, c = cos (angle), s = sin (angle);

  stretch[0][0] = major * c * c + minor * s * s;
  stretch[1][1] = major * s * s + minor * c * c;
  stretch[0][1] = stretch[1][0] = (major - minor) * c * s;
  return minor;
}

/* Through the repeats of a mask, which perspective gives sizes of their own. On
 * a seam, it follows the side that does not jump. */
static gboolean
find_jacobian (const RefMap *map, const double at[2], double j[2][2])
{
  double inside[2], own[2][2];

  if (!map->masked)
    return ref_map_jacobian (map, at, j);
  if (!ref_map_address (map, at, inside) ||
      !ref_map_jacobian (map, inside, own))
    return FALSE;
  for (int o = 0; o < 2; o++) {
    double shortest = INFINITY;

    for (int side = -1; side < 2; side += 2) {
      const double step = side * SEAM_STEP;
      double moved[2] = { at[0] + !o * step, at[1] + o * step };

      if (!ref_map_address (map, moved, moved))
        return FALSE;
      const double dx = (moved[0] - inside[0]) / step,
                   dy = (moved[1] - inside[1]) / step;
      for (int i = 0; i < 2 && hypot (dx, dy) < shortest; i++)
        j[i][o] = own[i][0] * dx + own[i][1] * dy;
      shortest = fmin (shortest, hypot (dx, dy));
    }
  }
  return TRUE;
}

/* Without any, `area` takes the nearest sample, as a speck there would. */
static gboolean
has_thickness (const double j[2][2])
{
  return fabs (j[0][0] * j[1][1] - j[0][1] * j[1][0]) >
      SPECK * (hypot (j[0][0], j[1][0]) + hypot (j[0][1], j[1][1]));
}

gboolean
ref_find_footprint (
    const RefSampling *sampling, const double at[2], RefFootprint *footprint)
{
  CtsFilter filter = sampling->filter;
  double (*j)[2] = footprint->jacobian;
  double s[2][2] = { { 1, 0 }, { 0, 1 } }, determinant;

  if (!find_jacobian (sampling->map, at, j))
    return FALSE;
  for (int i = 0; i < 2; i++)
    for (int o = 0; o < 2; o++)
      j[i][o] *= (double) sampling->out[o].sub / sampling->in[i].sub;
  if (filter == CTS_FILTER_AREA && !has_thickness (j)) {
    j[0][0] = j[1][1] = SPECK;
    j[0][1] = j[1][0] = 0;
  }
  footprint->may_turn = FALSE;
  if (filter == CTS_FILTER_AREA ||
      (filter != CTS_FILTER_POINT && sampling->antialias))
    footprint->may_turn = find_stretch (j, s) > 1 && filter != CTS_FILTER_AREA;

  determinant = s[0][0] * s[1][1] - s[0][1] * s[1][0];
  footprint->widened = determinant > 1 + STRETCH_EPSILON;
  for (int i = 0; i < 2; i++) {
    footprint->narrowing[i][i] = s[1 - i][1 - i] / determinant;
    footprint->narrowing[i][1 - i] = -s[i][1 - i] / determinant;
    if (filter == CTS_FILTER_POINT)
      footprint->reach[i] = 0;
    else if (filter == CTS_FILTER_AREA)
      footprint->reach[i] = (fabs (j[i][0]) + fabs (j[i][1])) / 2;
    else
      footprint->reach[i] =
          ref_filter_radius (filter) * (fabs (s[i][0]) + fabs (s[i][1]));
  }
  return TRUE;
}

/* Taps */

static double
overlap (const double j[2][2], double dx, double dy)
{
  RefPolygon shape = { .n = 4 };

  for (int k = 0; k < 4; k++)
    for (int i = 0; i < 2; i++)
      shape.points[k][i] =
          j[i][0] * (k % 3 ? 0.5 : -0.5) + j[i][1] * (k / 2 ? 0.5 : -0.5);
  ref_polygon_clip (&shape, 1, 0, 0.5 - dx);
  ref_polygon_clip (&shape, -1, 0, 0.5 + dx);
  ref_polygon_clip (&shape, 0, 1, 0.5 - dy);
  ref_polygon_clip (&shape, 0, -1, 0.5 + dy);
  return ref_polygon_area (&shape);
}

static double
tap_weight (
    CtsFilter filter, const RefFootprint *footprint, double dx, double dy)
{
  const double (*n)[2] = footprint->narrowing;
  double ex = n[0][0] * dx + n[0][1] * dy, ey = n[1][0] * dx + n[1][1] * dy;
  double radius = ref_filter_radius (filter);

  if (filter == CTS_FILTER_POINT)
    return 1;
  if (filter == CTS_FILTER_AREA)
    return overlap (footprint->jacobian, dx, dy);
  if (fabs (ex) >= radius || fabs (ey) >= radius)
    return 0;
  return ref_filter_value (filter, ex) * ref_filter_value (filter, ey);
}

void
ref_sums_add (RefSums *sums, double weight, double code, double alpha_weight)
{
  if (weight == 0)
    return;
  sums->total += weight;
  sums->weighed_total += weight * alpha_weight;
  sums->sum += weight * alpha_weight * code;
  sums->lowest = MIN (sums->lowest, code);
  sums->highest = MAX (sums->highest, code);
}

/* The first and last sample whose centres lie on @cell. */
static void
find_face (const RefSampling *sampling, int cell, int axis, double ends[2])
{
  for (int far = 0; far < 2; far++)
    ends[far] =
        floor (
            ref_grid_locate (&sampling->in[axis],
                ref_cube_place (&sampling->map->view.cube, cell, axis, far)) +
            .51) -
        far;
}

static void
add_sample (
    const RefWarp *warp, gint64 x, gint64 y, double weight, RefSums *sums)
{
  const RefSource *source = warp->source;
  const gint64 i = y * warp->sampling->in[0].samples + x;

  if (x < 0 || y < 0)
    ref_sums_add (sums, weight, source->border, source->border_weight);
  else
    ref_sums_add (sums, weight, source->codes[i],
        source->weights ? source->weights[i] : 1);
}

/* A tap beyond the face is read where its ray meets the cube. */
static void
add_tap_beyond_face (
    const RefWarp *warp, const gint64 tap[2], double weight, RefSums *sums)
{
  const RefSampling *sampling = warp->sampling;
  const RefView *view = &sampling->map->view;
  double ends[2], in[2], ray[3], at[2];

  for (int axis = 0; axis < 2; axis++)
    in[axis] = ref_grid_centre (&sampling->in[axis], (int) tap[axis]);
  ref_cube_ray (&view->cube, view->cell, in, ray);
  const int cell = ref_cube_cell_of (&view->cube, ray);
  ref_cube_land (&view->cube, cell, ray, in);
  for (int axis = 0; axis < 2; axis++) {
    find_face (sampling, cell, axis, ends);
    at[axis] = ref_grid_locate (&sampling->in[axis], in[axis]) - .5;
    at[axis] = CLAMP (at[axis], ends[0], ends[1]);
  }
  for (int y = (int) at[1]; y < at[1] + 1; y++)
    for (int x = (int) at[0]; x < at[0] + 1; x++)
      add_sample (warp, x, y,
          weight * (1 - fabs (x - at[0])) * (1 - fabs (y - at[1])), sums);
}

/* @face is what find_face() gives for each axis. `point` stays on it. */
static void
add_cube_tap (const RefWarp *warp, double face[2][2], const gint64 tap[2],
    double weight, RefSums *sums)
{
  const gint64 x = CLAMP (tap[0], (gint64) face[0][0], (gint64) face[0][1]),
               y = CLAMP (tap[1], (gint64) face[1][0], (gint64) face[1][1]);

  if ((x == tap[0] && y == tap[1]) ||
      warp->sampling->filter == CTS_FILTER_POINT)
    add_sample (warp, x, y, weight, sums);
  else
    add_tap_beyond_face (warp, tap, weight, sums);
}

static gboolean
is_all_border (const RefSampling *sampling, int axis, gint64 first, gint64 last)
{
  for (gint64 i = first; i <= last; i++)
    if (ref_sampling_fold (sampling, axis, i) >= 0)
      return FALSE;
  return TRUE;
}

void
ref_add_taps (const RefWarp *warp, const RefFootprint *footprint,
    const double u[2], RefSums *sums)
{
  const RefSampling *sampling = warp->sampling;
  const gboolean is_cube = sampling->map->view.kind == REF_VIEW_CUBE;
  gint64 first[2], last[2];
  double face[2][2] = { 0 };

  for (int axis = 0; axis < 2; axis++) {
    first[axis] = (gint64) floor (u[axis] - footprint->reach[axis]);
    last[axis] = (gint64) floor (u[axis] + footprint->reach[axis]);
    if (is_cube) {
      find_face (sampling, sampling->map->view.cell, axis, face[axis]);
    } else if (is_all_border (sampling, axis, first[axis], last[axis])) {
      add_sample (warp, -1, -1, 1, sums);
      return;
    }
  }
  for (gint64 y = first[1]; y <= last[1]; y++) {
    int row = ref_sampling_fold (sampling, 1, y);
    gint64 half_turn =
        ref_sampling_is_over_pole (sampling, y) ? sampling->count[0] / 2 : 0;

    for (gint64 x = first[0]; x <= last[0]; x++) {
      double weight = tap_weight (sampling->filter, footprint,
          (double) x + 0.5 - u[0], (double) y + 0.5 - u[1]);

      if (weight == 0)
        continue;
      if (is_cube)
        add_cube_tap (warp, face, (gint64[]){ x, y }, weight, sums);
      else
        add_sample (warp, ref_sampling_fold (sampling, 0, x + half_turn), row,
            weight, sums);
    }
  }
}

double
ref_turned_excess (const RefWarp *warp, RefFootprint footprint,
    const double u[2], double upright)
{
  double (*j)[2] = footprint.jacobian;
  const double determinant = j[0][0] * j[1][1] - j[0][1] * j[1][0];
  RefSums sums = { 0 };

  if (!footprint.may_turn)
    return 0;
  for (int i = 0; i < 2; i++) {
    footprint.narrowing[i][i] = j[1 - i][1 - i] / determinant;
    footprint.narrowing[i][1 - i] = -j[i][1 - i] / determinant;
    footprint.reach[i] = ref_filter_radius (warp->sampling->filter) *
        (fabs (j[i][0]) + fabs (j[i][1]));
  }
  ref_add_taps (warp, &footprint, u, &sums);
  return sums.sum / sums.weighed_total - upright;
}

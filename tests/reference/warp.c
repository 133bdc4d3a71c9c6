/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "warp.h"

#include <math.h>

/* Of the longer side. */
#define POSITION_ALLOWANCE 0x1p-22
/* Smaller frames forgo that allowance, except where the result jumps. */
#define SMALL_SIDE 256
/* Covers the error of a Jacobian made from differences. */
#define STRETCH_EPSILON 1e-7
#define SEAM_STEP 1e-5
/* Through a view, in input pixels. */
#define VIEW_ALLOWANCE 0.02
/* In output pixels: nearer to a curved edge, the picture's share is open. */
#define EDGE_DISTANCE 2
/* Views of more pixels than this are judged at one sample in SPARSE_STEP. */
#define SPARSE_PIXELS 500000
#define SPARSE_STEP 97
/* Towards a horizon the taps are countless; such samples are not judged. */
#define MOST_TAPS 20000

typedef struct {
  const RefSampling *sampling;
  const RefSource *source;
  gboolean is_flat; /* the whole picture */
  double longer_side;
} Warp;

/* The shape of one output sample among the input's samples. */
typedef struct {
  double jacobian[2][2];
  double narrowing[2][2]; /* S^-1 */
  double reach[2];
  gboolean widened;
  gboolean may_turn; /* its kernel may lie along the output's axes instead */
} Footprint;

typedef struct {
  double total, weighed_total, sum;
  double lowest, highest;
} Sums;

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

static gboolean
find_footprint (
    const RefSampling *sampling, const double at[2], Footprint *footprint)
{
  CtsFilter filter = sampling->filter;
  double (*j)[2] = footprint->jacobian;
  double s[2][2] = { { 1, 0 }, { 0, 1 } }, determinant;

  if (!find_jacobian (sampling->map, at, j))
    return FALSE;
  for (int i = 0; i < 2; i++)
    for (int o = 0; o < 2; o++)
      j[i][o] *= (double) sampling->out[o].sub / sampling->in[i].sub;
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
tap_weight (CtsFilter filter, const Footprint *footprint, double dx, double dy)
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

static void
add (Sums *sums, double weight, double code, double alpha_weight)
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
add_sample (const Warp *warp, gint64 x, gint64 y, double weight, Sums *sums)
{
  const RefSource *source = warp->source;
  const gint64 i = y * warp->sampling->in[0].samples + x;

  if (x < 0 || y < 0)
    add (sums, weight, source->border, source->border_weight);
  else
    add (sums, weight, source->codes[i],
        source->weights ? source->weights[i] : 1);
}

/* A tap beyond the face is read where its ray meets the cube. */
static void
add_tap_beyond_face (
    const Warp *warp, const gint64 tap[2], double weight, Sums *sums)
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
add_cube_tap (const Warp *warp, double face[2][2], const gint64 tap[2],
    double weight, Sums *sums)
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

static void
add_taps (
    const Warp *warp, const Footprint *footprint, const double u[2], Sums *sums)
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

/* The mean at @u if the kernel lies along the output's axes, less @upright. */
static double
turned_excess (
    const Warp *warp, Footprint footprint, const double u[2], double upright)
{
  double (*j)[2] = footprint.jacobian;
  const double determinant = j[0][0] * j[1][1] - j[0][1] * j[1][0];
  Sums sums = { 0 };

  if (!footprint.may_turn)
    return 0;
  for (int i = 0; i < 2; i++) {
    footprint.narrowing[i][i] = j[1 - i][1 - i] / determinant;
    footprint.narrowing[i][1 - i] = -j[i][1 - i] / determinant;
    footprint.reach[i] = ref_filter_radius (warp->sampling->filter) *
        (fabs (j[i][0]) + fabs (j[i][1]));
  }
  add_taps (warp, &footprint, u, &sums);
  return sums.sum / sums.weighed_total - upright;
}

/* Samples */

typedef struct {
  double code;
  gboolean exact, widened;
  gboolean near_jump, near_seam; /* see is_near_seam() */
  double turned; /* see turned_excess() */
} Result;

/* An approximate footprint may reach further than the true one, so only a flat
 * picture promises a flat result, and only away from a border. */
static gboolean
is_surely_flat (const Warp *warp, const Footprint *footprint, const double u[2])
{
  for (int axis = 0; axis < 2; axis++)
    for (int side = -1; side <= 1; side += 2)
      if (ref_sampling_fold (warp->sampling, axis,
              (gint64) floor (
                  u[axis] + side * (1.5 * footprint->reach[axis] + 1))) < 0)
        return FALSE;
  return warp->is_flat;
}

/* Whether wrap or mirror could bring @position back by another period. */
static gboolean
is_near_seam (const Warp *warp, int axis, double position)
{
  const RefMap *map = warp->sampling->map;
  double allowance = POSITION_ALLOWANCE * warp->longer_side;

  return ref_map_periods (map, axis, position - allowance) !=
      ref_map_periods (map, axis, position + allowance);
}

static Result
sample_at (const Warp *warp, const double at[2], const double judged[2])
{
  const RefSampling *sampling = warp->sampling;
  const RefSource *source = warp->source;
  gboolean hard = sampling->filter == CTS_FILTER_POINT;
  double coverage = ref_map_coverage (sampling->map, judged, hard), u[2];
  Result result = { source->border, TRUE, FALSE, hard, FALSE, 0 };
  Sums sums = { .lowest = INFINITY, .highest = -INFINITY };
  Footprint footprint;

  if (coverage == 0 || !ref_map_back_addressed (sampling->map, at, u) ||
      !find_footprint (sampling, at, &footprint))
    return result;
  for (int axis = 0; axis < 2; axis++) {
    result.near_seam |= is_near_seam (warp, axis, u[axis]);
    u[axis] = ref_grid_locate (&sampling->in[axis],
        u[axis] - ref_map_periods (sampling->map, axis, u[axis]));
  }
  add_taps (warp, &footprint, u, &sums);
  result.turned = coverage *
      turned_excess (warp, footprint, u, sums.sum / sums.weighed_total);
  add (&sums, sums.total * (1 - coverage) / coverage, source->border,
      source->border_weight);

  result.code = sums.sum / sums.weighed_total;
  result.widened = footprint.widened;
  result.exact = sums.lowest == sums.highest &&
      (!result.widened || is_surely_flat (warp, &footprint, u));
  result.near_jump |= sampling->map->masked;
  return result;
}

/* The furthest that @code moves when the position is off by its allowance. */
static double
find_slack (
    const Warp *warp, const double at[2], const double judged[2], double code)
{
  double allowance = POSITION_ALLOWANCE * warp->longer_side;
  double j[2][2], slack = 0;

  if (!ref_map_jacobian (warp->sampling->map, at, j))
    return 0;
  allowance /= j[0][0] * j[1][1] - j[0][1] * j[1][0];
  for (int k = 0; k < 4; k++) {
    double du = k % 2 ? allowance : -allowance;
    double dv = k / 2 ? allowance : -allowance;
    double dx = j[1][1] * du - j[0][1] * dv, dy = j[0][0] * dv - j[1][0] * du;
    Result moved = sample_at (warp, (double[]){ at[0] + dx, at[1] + dy },
        (double[]){ judged[0] + dx, judged[1] + dy });

    slack = fmax (slack, fabs (moved.code - code));
  }
  return slack;
}

/* Views */

/* What the picture, or one eye of it, gives to a sample. */
typedef struct {
  Sums sums;
  double slack;
  gboolean exact, widened, outside, countless;
} Sight;

static Sums
sums_at (const Warp *warp, const Footprint *footprint, double x, double y,
    double u[2])
{
  const RefSampling *sampling = warp->sampling;
  Sums sums = { .lowest = INFINITY, .highest = -INFINITY };

  u[0] = ref_grid_locate (
      &sampling->in[0], x - ref_map_periods (sampling->map, 0, x));
  u[1] = ref_grid_locate (
      &sampling->in[1], y - ref_map_periods (sampling->map, 1, y));
  add_taps (warp, footprint, u, &sums);
  return sums;
}

static double
mean_of (Sums sums)
{
  return sums.sum / sums.weighed_total;
}

/* Adds @share of what the map of @warp shows at @at. */
static gboolean
add_sight (const Warp *warp, const double at[2], double share, Sight *sight)
{
  double inside[2], in[2], u[2], slack = 0;
  Footprint footprint;
  Sums sums;

  if (!ref_map_address (warp->sampling->map, at, inside) ||
      !ref_map_back (warp->sampling->map, inside, in) ||
      !find_footprint (warp->sampling, at, &footprint))
    return FALSE;
  sight->outside |= ref_map_is_outside (warp->sampling->map, in);
  sight->countless |= 4 * footprint.reach[0] * footprint.reach[1] > MOST_TAPS;
  if (sight->countless)
    return TRUE;
  sums = sums_at (warp, &footprint, in[0], in[1], u);
  sight->exact &= sums.lowest == sums.highest &&
      (!footprint.widened || is_surely_flat (warp, &footprint, u));
  for (int k = 0; k < 4 && !footprint.widened; k++)
    slack = fmax (slack,
        fabs (mean_of (sums) -
            mean_of (sums_at (warp, &footprint,
                in[0] + (k % 2 ? VIEW_ALLOWANCE : -VIEW_ALLOWANCE),
                in[1] + (k / 2 ? VIEW_ALLOWANCE : -VIEW_ALLOWANCE), u))));
  const double turned = turned_excess (warp, footprint, u, mean_of (sums));
  slack += fabs (turned) / 2;
  add (&sight->sums, share, mean_of (sums) + turned / 2,
      sums.weighed_total / sums.total);
  sight->sums.lowest = fmin (sight->sums.lowest, sums.lowest);
  sight->sums.highest = fmax (sight->sums.highest, sums.highest);
  sight->slack += share * slack;
  sight->widened |= footprint.widened;
  return TRUE;
}

static gboolean
look (
    const Warp *warp, const double at[2], const double inside[2], Sight *sight)
{
  RefMap map = *warp->sampling->map;
  RefSampling sampling = *warp->sampling;
  Warp eye = *warp;
  double rear = ref_map_rear_share (&map, inside);

  ref_map_keep_cell (&map, inside);
  if (sampling.filter == CTS_FILTER_POINT)
    rear = rear > 0.5;

  *sight =
      (Sight){ { .lowest = INFINITY, .highest = -INFINITY }, .exact = TRUE };
  sampling.map = &map;
  eye.sampling = &sampling;
  if (rear < 1 && !add_sight (&eye, at, 1 - rear, sight))
    return FALSE;
  map.view.rear = TRUE;
  return rear == 0 || add_sight (&eye, at, rear, sight);
}

/* Asks only that sample @i lie between the picture and the border, if that
 * weighs anything. */
static void
allow_any_share (
    const Sight *sight, const RefSource *source, RefComponent *out, gsize i)
{
  double low = mean_of (sight->sums) - sight->slack;
  double high = mean_of (sight->sums) + sight->slack;

  if (source->border_weight > 0) {
    low = fmin (low, source->border);
    high = fmax (high, source->border);
  }
  if (sight->widened) {
    low = fmin (low, sight->sums.lowest);
    high = fmax (high, sight->sums.highest);
  }
  out->codes[i] = (low + high) / 2;
  out->slack[i] = (high - low) / 2;
  out->exact[i] = FALSE;
}

/* Sample @i starts as the border, exactly. */
static void
sample_view (const Warp *warp, const double at[2], const double judged[2],
    RefComponent *out, gsize i)
{
  const RefMap *map = warp->sampling->map;
  const RefSource *source = warp->source;
  double coverage = ref_map_coverage (
      map, judged, warp->sampling->filter == CTS_FILTER_POINT);
  gboolean by_points = map->view.kind == REF_VIEW_POINTS;
  double inside[2], in[2];
  Sight sight;

  if (coverage == 0 || !ref_map_address (map, at, inside))
    return;
  if (!map->view.is_dual && ref_map_back (map, inside, in) &&
      ref_map_is_outside (map, in) && !ref_map_is_open (map, inside) &&
      !ref_map_is_near_edge (map, inside, EDGE_DISTANCE))
    return;
  if (!look (warp, at, inside, &sight)) {
    /* Past a rim there is no picture to lie between. Nor is it laid down how
     * wide a hole is, or on which side of a jump or a pole a sample falls. */
    if (ref_map_is_near_edge (map, inside, by_points ? EDGE_DISTANCE : 1) ||
        ref_map_is_near_edge (map, inside, VIEW_ALLOWANCE))
      out->slack[i] = INFINITY;
  } else if (sight.countless || ref_map_is_open (map, inside) ||
      (map->view.is_dual &&
          ref_map_is_near_edge (map, inside, VIEW_ALLOWANCE)) ||
      ref_map_is_on_seam (map, inside)) {
    out->slack[i] = INFINITY;
  } else if (ref_map_is_near_edge (map, inside, EDGE_DISTANCE)) {
    allow_any_share (&sight, source, out, i);
  } else if (!sight.outside) {
    add (&sight.sums, (1 - coverage) / coverage, source->border,
        source->border_weight);
    out->codes[i] = mean_of (sight.sums);
    out->exact[i] =
        sight.exact && sight.sums.highest - sight.sums.lowest < REF_TIE;
    out->widened[i] = sight.widened;
    out->slack[i] = sight.slack;
  }
}

/* Planes */

static gboolean
is_flat (const RefSampling *sampling, const double *codes)
{
  gint64 width = sampling->in[0].samples;
  const double *first = codes + sampling->first[1] * width + sampling->first[0];

  for (gint64 y = 0; y < sampling->count[1]; y++)
    for (gint64 x = 0; x < sampling->count[0]; x++)
      if (first[y * width + x] != *first)
        return FALSE;
  return TRUE;
}

void
ref_warp (
    const RefSampling *sampling, const RefSource *source, RefComponent *out)
{
  const RefGrid *grid = sampling->out;
  gsize size = (gsize) out->width * out->height;
  gboolean viewed = sampling->map->view.kind != REF_VIEW_NONE;
  gboolean sparse = grid[0].pixels * grid[1].pixels > SPARSE_PIXELS;
  Warp warp = { sampling, source, is_flat (sampling, source->codes),
    fmax (fmax (sampling->in[0].pixels, sampling->in[1].pixels),
        fmax (grid[0].pixels, grid[1].pixels)) };

  out->exact = g_malloc (size);
  out->widened = g_malloc (size);
  out->slack = g_new0 (double, size);
  for (gsize i = 0; i < size; i++) {
    double at[2] = { ref_grid_centre (&grid[0], (int) (i % out->width)),
      ref_grid_centre (&grid[1], (int) (i / out->width)) };
    double judged[2] = { fmin (at[0], grid[0].pixels - 0.5),
      fmin (at[1], grid[1].pixels - 0.5) };
    Result result = { source->border, TRUE, FALSE, FALSE, FALSE, 0 };

    if (!viewed)
      result = sample_at (&warp, at, judged);
    /* Either kernel is right. */
    out->codes[i] = result.code + result.turned / 2;
    out->slack[i] = fabs (result.turned) / 2;
    out->exact[i] = result.exact;
    out->widened[i] = result.widened;
    if (viewed && sparse && i % SPARSE_STEP)
      out->slack[i] = INFINITY;
    else if (viewed)
      sample_view (&warp, at, judged, out, i);
    else if (result.near_seam)
      out->slack[i] += find_slack (&warp, at, judged, result.code);
    else if (!result.widened &&
        (result.near_jump || warp.longer_side > SMALL_SIDE))
      out->slack[i] = find_slack (&warp, at, judged, result.code);
  }
}

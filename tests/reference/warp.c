/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "warp.h"

#include "taps.h"

#include <math.h>

/* Of the longer side. */
#define POSITION_ALLOWANCE 0x1p-22
/* Smaller frames forgo that allowance, except where the result jumps. */
#define SMALL_SIDE 256
/* Through a view, in input pixels. */
#define VIEW_ALLOWANCE 0.02
/* In output pixels: nearer to a curved edge, the picture's share is open. */
#define EDGE_DISTANCE 2
/* Views of more pixels than this are judged at one sample in SPARSE_STEP. */
#define SPARSE_PIXELS 500000
#define SPARSE_STEP 97
/* Towards a horizon the taps are countless; such samples are not judged. */
#define MOST_TAPS 20000

/* Samples */

typedef struct {
  double code;
  gboolean exact, widened;
  gboolean near_jump, near_seam; /* see is_near_seam() */
  double turned; /* see ref_turned_excess() */
} Result;

/* An approximate footprint may reach further than the true one, so only a flat
 * picture promises a flat result, and only away from a border. */
static gboolean
is_surely_flat (
    const RefWarp *warp, const RefFootprint *footprint, const double u[2])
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
is_near_seam (const RefWarp *warp, int axis, double position)
{
  const RefMap *map = warp->sampling->map;
  double allowance = POSITION_ALLOWANCE * warp->longer_side;

  return ref_map_periods (map, axis, position - allowance) !=
      ref_map_periods (map, axis, position + allowance);
}

static Result
sample_at (const RefWarp *warp, const double at[2], const double judged[2])
{
  const RefSampling *sampling = warp->sampling;
  const RefSource *source = warp->source;
  gboolean hard = sampling->filter == CTS_FILTER_POINT;
  double coverage = ref_map_coverage (sampling->map, judged, hard), u[2];
  Result result = { source->border, TRUE, FALSE, hard, FALSE, 0 };
  RefSums sums = { .lowest = INFINITY, .highest = -INFINITY };
  RefFootprint footprint;

  if (coverage == 0 || !ref_map_back_addressed (sampling->map, at, u) ||
      !ref_find_footprint (sampling, at, &footprint))
    return result;
  for (int axis = 0; axis < 2; axis++) {
    result.near_seam |= is_near_seam (warp, axis, u[axis]);
    u[axis] = ref_grid_locate (&sampling->in[axis],
        u[axis] - ref_map_periods (sampling->map, axis, u[axis]));
  }
  ref_add_taps (warp, &footprint, u, &sums);
  result.turned = coverage *
      ref_turned_excess (warp, footprint, u, sums.sum / sums.weighed_total);
  ref_sums_add (&sums, sums.total * (1 - coverage) / coverage, source->border,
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
find_slack (const RefWarp *warp, const double at[2], const double judged[2],
    double code)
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
  RefSums sums;
  double slack;
  gboolean exact, widened, outside, countless;
} Sight;

static RefSums
sums_at (const RefWarp *warp, const RefFootprint *footprint, double x, double y,
    double u[2])
{
  const RefSampling *sampling = warp->sampling;
  RefSums sums = { .lowest = INFINITY, .highest = -INFINITY };

  u[0] = ref_grid_locate (
      &sampling->in[0], x - ref_map_periods (sampling->map, 0, x));
  u[1] = ref_grid_locate (
      &sampling->in[1], y - ref_map_periods (sampling->map, 1, y));
  ref_add_taps (warp, footprint, u, &sums);
  return sums;
}

static double
mean_of (RefSums sums)
{
  return sums.sum / sums.weighed_total;
}

/* Adds @share of what the map of @warp shows at @at. */
static gboolean
add_sight (const RefWarp *warp, const double at[2], double share, Sight *sight)
{
  double inside[2], in[2], u[2], slack = 0;
  RefFootprint footprint;
  RefSums sums;

  if (!ref_map_address (warp->sampling->map, at, inside) ||
      !ref_map_back (warp->sampling->map, inside, in) ||
      !ref_find_footprint (warp->sampling, at, &footprint))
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
  const double turned = ref_turned_excess (warp, footprint, u, mean_of (sums));
  slack += fabs (turned) / 2;
  ref_sums_add (&sight->sums, share, mean_of (sums) + turned / 2,
      sums.weighed_total / sums.total);
  sight->sums.lowest = fmin (sight->sums.lowest, sums.lowest);
  sight->sums.highest = fmax (sight->sums.highest, sums.highest);
  sight->slack += share * slack;
  sight->widened |= footprint.widened;
  return TRUE;
}

static gboolean
look (const RefWarp *warp, const double at[2], const double inside[2],
    Sight *sight)
{
  RefMap map = *warp->sampling->map;
  RefSampling sampling = *warp->sampling;
  RefWarp eye = *warp;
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
sample_view (const RefWarp *warp, const double at[2], const double judged[2],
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
    ref_sums_add (&sight.sums, (1 - coverage) / coverage, source->border,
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
  RefWarp warp = { sampling, source, is_flat (sampling, source->codes),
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

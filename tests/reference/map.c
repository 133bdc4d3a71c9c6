/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "map.h"

#include <math.h>

#define DIFFERENCE_STEP 1e-4

static const double origin[2] = { 0, 0 }, ones[2] = { 1, 1 };

/* The picture as it reaches placement. */
typedef struct {
  double size[2];
  double par_n, par_d;
} Shape;

static RefMatrix
scaling (double x, double y)
{
  return ref_matrix_affine (x, 0, 0, 0, y, 0);
}

static RefMatrix
shift (double x, double y)
{
  return ref_matrix_affine (1, 0, x, 0, 1, y);
}

/* The steps, from input to output */

static void
crop (const RefJob *job, RefMap *map)
{
  const CtsSettings *settings = &job->settings;
  CtsRect window = settings->crop_meta.width
      ? settings->crop_meta
      : (CtsRect){ 0, 0, job->in.width, job->in.height };
  double unit_x = settings->normalized_coords ? window.width : 1;
  double unit_y = settings->normalized_coords ? window.height : 1;

  map->low[0] = window.x + settings->crop_left * unit_x;
  map->low[1] = window.y + settings->crop_top * unit_y;
  map->high[0] = window.x + window.width - settings->crop_right * unit_x;
  map->high[1] = window.y + window.height - settings->crop_bottom * unit_y;
  map->placed = (CtsRegion){ map->low[0], map->low[1],
    map->high[0] - map->low[0], map->high[1] - map->low[1] };
  if (settings->has_region) {
    const CtsRegion region = map->placed = settings->region;

    map->low[0] = fmax (map->low[0], region.x);
    map->low[1] = fmax (map->low[1], region.y);
    map->high[0] = fmin (map->high[0], region.x + region.width);
    map->high[1] = fmin (map->high[1], region.y + region.height);
  }
}

static RefMatrix
turn (const RefJob *job, const RefMap *map, Shape *shape)
{
  gboolean viewed = map->view.kind != REF_VIEW_NONE;
  double w = viewed ? map->view.size[0] : map->placed.width;
  double h = viewed ? map->view.size[1] : map->placed.height;
  const RefMatrix turns[] = {
    [CTS_DIRECTION_IDENTITY] = ref_matrix_affine (1, 0, 0, 0, 1, 0),
    [CTS_DIRECTION_90R] = ref_matrix_affine (0, -1, h, 1, 0, 0),
    [CTS_DIRECTION_180] = ref_matrix_affine (-1, 0, w, 0, -1, h),
    [CTS_DIRECTION_90L] = ref_matrix_affine (0, 1, 0, -1, 0, w),
    [CTS_DIRECTION_HORIZ] = ref_matrix_affine (-1, 0, w, 0, 1, 0),
    [CTS_DIRECTION_VERT] = ref_matrix_affine (1, 0, 0, 0, -1, h),
    [CTS_DIRECTION_UL_LR] = ref_matrix_affine (0, 1, 0, 1, 0, 0),
    [CTS_DIRECTION_UR_LL] = ref_matrix_affine (0, -1, h, -1, 0, w),
  };
  RefMatrix chosen = turns[job->settings.direction];

  *shape = chosen.m[0][0] != 0
      ? (Shape){ { w, h }, job->in.par_n, job->in.par_d }
      : (Shape){ { h, w }, job->in.par_d, job->in.par_n };
  return viewed
      ? chosen
      : ref_matrix_then (shift (-map->placed.x, -map->placed.y), chosen);
}

/* Returns the picture's size in the output along @axis. */
static double
fit_axis (const RefJob *job, const Shape *shape, int axis, double *offset)
{
  const GstVideoInfo *out = &job->out;
  const CtsSettings *settings = &job->settings;
  double frame = axis ? out->height : out->width;
  double step = 1 << (axis ? out->finfo->h_sub : out->finfo->w_sub)[1];
  /* The two display aspect ratios over one denominator, so that a size half-way
   * between two steps is seen as such. */
  double in_shape = shape->size[0] * shape->par_n * out->height * out->par_d;
  double out_shape = shape->size[1] * shape->par_d * out->width * out->par_n;
  double own = axis ? out_shape : in_shape, other = axis ? in_shape : out_shape;
  double align = axis ? settings->align_y : settings->align_x;
  double size = step * fmax (round (frame * own / (other * step)), 1);

  *offset = 0;
  if (settings->fit == CTS_FIT_STRETCH || fabs (frame - size) <= step ||
      (settings->fit == CTS_FIT_CONTAIN ? own >= other : own <= other))
    return frame;
  *offset = step * floor (align * (frame - size) / step);
  return size;
}

static RefMatrix
place_by_fit (const RefJob *job, const Shape *shape)
{
  double left, width = fit_axis (job, shape, 0, &left);
  double top, height = fit_axis (job, shape, 1, &top);

  return ref_matrix_affine (
      width / shape->size[0], 0, left, 0, height / shape->size[1], top);
}

static RefMatrix
place_by_matrix (const RefJob *job, const Shape *shape)
{
  const CtsSettings *settings = &job->settings;
  RefMatrix given = scaling (1, 1);
  RefMatrix before = shift (-0.5, -0.5), after = shift (0.5, 0.5);

  for (int i = 0; i < settings->matrix.count; i++)
    given.m[i / 3][i % 3] = settings->matrix.values[i];
  if (settings->matrix_inverse)
    given = ref_matrix_inverse (given);
  /* Now w is above 0 on the side that is not mirrored. */
  given = ref_matrix_times (given, 1 / cbrt (ref_matrix_determinant (given)));
  if (settings->normalized_coords) {
    before = scaling (1 / shape->size[0], 1 / shape->size[1]);
    after = scaling (job->out.width, job->out.height);
  }
  return ref_matrix_then (ref_matrix_then (before, given), after);
}

static RefMatrix
square_onto (
    const RefJob *job, const CtsNumbers *corners, double width, double height)
{
  RefMatrix onto;

  if (corners->count == 0)
    return scaling (width, height);
  onto = ref_matrix_onto_corners (corners->values);
  return job->settings.normalized_coords
      ? ref_matrix_then (onto, scaling (width, height))
      : onto;
}

static RefMatrix
view (const RefJob *job)
{
  const CtsSettings *settings = &job->settings;
  double width = job->out.width, height = job->out.height;
  double par = (double) job->out.par_n / job->out.par_d;
  double angle = fmod (settings->rotation, 360) * G_PI / 180;
  double c = settings->zoom * cos (angle), s = settings->zoom * sin (angle);
  double pan_x = settings->pan_x * (settings->normalized_coords ? width : 1);
  double pan_y = settings->pan_y * (settings->normalized_coords ? height : 1);

  return ref_matrix_then (shift (-width / 2, -height / 2),
      ref_matrix_affine (
          c, -s / par, width / 2 + pan_x, s * par, c, height / 2 + pan_y));
}

/* The whole */

static RefPolygon
rectangle (double left, double top, double right, double bottom)
{
  return (RefPolygon){ 4,
    { { left, top }, { right, top }, { right, bottom }, { left, bottom } } };
}

static gboolean
is_all_behind (const RefMatrix *back, const RefPolygon *frame)
{
  double in[2];

  for (int i = 0; i < frame->n; i++)
    if (ref_matrix_apply (back, frame->points[i], in) > 0)
      return FALSE;
  return TRUE;
}

static gboolean
leaves_square (const RefMatrix *to_square, const RefPolygon *frame)
{
  double at[2];

  for (int i = 0; i < frame->n; i++)
    if (ref_matrix_apply (to_square, frame->points[i], at) <= 0 ||
        fmax (fabs (at[0] - 0.5), fabs (at[1] - 0.5)) > 0.5 + REF_TIE)
      return TRUE;
  return FALSE;
}

static void
classify (RefMap *map)
{
  double (*m)[3] = map->back.m;
  double none = 1e-13 * fabs (m[2][2]);
  gboolean affine = fabs (m[2][0]) + fabs (m[2][1]) < none;
  gboolean straight = fabs (m[0][1]) + fabs (m[1][0]) < none;
  gboolean crossed = fabs (m[0][0]) + fabs (m[1][1]) < none;
  gboolean repeats_mask = map->masked &&
      (map->address[0] != CTS_ADDRESS_AUTO ||
          map->address[1] != CTS_ADDRESS_AUTO);

  map->separable = affine && (straight || crossed) && !repeats_mask &&
      map->view.kind == REF_VIEW_NONE;
  map->transposed = map->separable && crossed;
}

RefMap
ref_map_of (const RefJob *job)
{
  if (job->map)
    return *job->map;

  const CtsSettings *settings = &job->settings;
  RefPolygon frame = rectangle (0, 0, job->out.width, job->out.height);
  RefMap map = { .address = { settings->address,
                     settings->address_y == CTS_ADDRESS_SAME
                         ? settings->address
                         : settings->address_y } };
  RefMatrix turned, placed, src, dest;
  Shape shape;

  crop (job, &map);
  map.view = ref_view_of (job, map.low, map.high);
  turned = turn (job, &map, &shape);
  src = square_onto (job, &settings->src_corners, shape.size[0], shape.size[1]);
  dest = square_onto (
      job, &settings->dest_corners, job->out.width, job->out.height);
  if (settings->matrix.count)
    placed = place_by_matrix (job, &shape);
  else if (settings->src_corners.count || settings->dest_corners.count)
    placed = ref_matrix_then (ref_matrix_inverse (src), dest);
  else if (map.view.projected)
    placed = scaling (1, 1);
  else
    placed = place_by_fit (job, &shape);

  map.back = ref_matrix_inverse (
      ref_matrix_then (ref_matrix_then (turned, placed), view (job)));
  if (is_all_behind (&map.back, &frame))
    map.back = ref_matrix_times (map.back, -1);
  map.forth = ref_matrix_inverse (map.back);

  if (map.view.kind != REF_VIEW_NONE)
    dest = ref_matrix_then (src, placed);
  map.to_square = ref_matrix_inverse (ref_matrix_then (dest, view (job)));
  map.from_square = ref_matrix_then (src, ref_matrix_inverse (turned));
  map.masked =
      (settings->src_corners.count || map.view.kind != REF_VIEW_NONE) &&
      leaves_square (&map.to_square, &frame);
  classify (&map);
  return map;
}

/* Questions */

static gboolean
apply_in_front (const RefMatrix *a, const double from[2], double to[2])
{
  return ref_matrix_apply (a, from, to) >
      REF_TIE * hypot (a->m[2][0], a->m[2][1]);
}

gboolean
ref_map_back (const RefMap *map, const double out[2], double in[2])
{
  return apply_in_front (&map->back, out, in) &&
      (map->view.kind == REF_VIEW_NONE || ref_view_back (&map->view, in, in));
}

gboolean
ref_map_forth (const RefMap *map, const double in[2], double out[2])
{
  return apply_in_front (&map->forth, in, out);
}

gboolean
ref_map_jacobian (const RefMap *map, const double out[2], double jacobian[2][2])
{
  for (int o = 0; o < 2; o++) {
    double before[2] = { out[0], out[1] }, after[2] = { out[0], out[1] };

    before[o] -= DIFFERENCE_STEP;
    after[o] += DIFFERENCE_STEP;
    if (!ref_map_back (map, before, before) ||
        !ref_map_back (map, after, after))
      return FALSE;
    if (map->view.kind == REF_VIEW_EQUIRECT)
      after[0] = before[0] +
          remainder (after[0] - before[0], 2 * G_PI * map->view.focal[0]);
    for (int i = 0; i < 2; i++)
      jacobian[i][o] = (after[i] - before[i]) / (2 * DIFFERENCE_STEP);
  }
  return TRUE;
}

CtsAddress
ref_map_tap_address (const RefMap *map, int axis)
{
  if (map->view.whole)
    return axis ? CTS_ADDRESS_MIRROR : CTS_ADDRESS_WRAP;
  if (map->view.is_dual || map->view.kind == REF_VIEW_CUBE)
    return CTS_ADDRESS_CLAMP;
  return map->address[axis];
}

double
ref_map_periods (const RefMap *map, int axis, double position)
{
  double size = map->high[axis] - map->low[axis];
  double inside = position - map->low[axis] + REF_TIE;

  if (map->view.whole)
    return 0;
  if (ref_map_tap_address (map, axis) == CTS_ADDRESS_WRAP)
    return size * floor (inside / size);
  if (ref_map_tap_address (map, axis) == CTS_ADDRESS_MIRROR)
    return 2 * size * floor ((inside + size) / (2 * size));
  return 0;
}

gboolean
ref_map_back_addressed (const RefMap *map, const double out[2], double in[2])
{
  double at[2];

  if (!map->masked)
    return apply_in_front (&map->back, out, in);
  if (!apply_in_front (&map->to_square, out, at))
    return FALSE;
  for (int axis = 0; axis < 2; axis++) {
    if (map->address[axis] == CTS_ADDRESS_WRAP)
      at[axis] -= floor (at[axis]);
    else if (map->address[axis] == CTS_ADDRESS_MIRROR)
      at[axis] = fabs (remainder (at[axis], 2));
    else if (map->address[axis] == CTS_ADDRESS_CLAMP)
      at[axis] = CLAMP (at[axis], 0, 1);
  }
  return apply_in_front (&map->from_square, at, in);
}

/* Output pixels from @out to the line that @a takes to @edge on @axis. */
static double
distance_past (const RefMatrix *a, int axis, double edge, const double out[2])
{
  double line[3];

  for (int i = 0; i < 3; i++)
    line[i] = a->m[axis][i] - edge * a->m[2][i];
  return (line[0] * out[0] + line[1] * out[1] + line[2]) /
      hypot (line[0], line[1]);
}

static double
share_between (const RefMatrix *a, int axis, double low, double high,
    const double out[2], gboolean hard)
{
  double past_low = distance_past (a, axis, low, out);
  double past_high = distance_past (a, axis, high, out);

  if (hard)
    return past_low > -REF_TIE && past_high < -REF_TIE;
  return fmax (CLAMP (0.5 + past_low, 0, 1) - CLAMP (0.5 + past_high, 0, 1), 0);
}

double
ref_map_coverage (const RefMap *map, const double out[2], gboolean hard)
{
  double share = 1;

  for (int axis = 0; axis < 2; axis++) {
    CtsAddress address = map->address[axis];

    if (address == CTS_ADDRESS_AUTO && map->view.kind == REF_VIEW_NONE)
      share *= share_between (
          &map->back, axis, map->low[axis], map->high[axis], out, hard);
    if (map->masked &&
        (address == CTS_ADDRESS_AUTO || address == CTS_ADDRESS_BORDER))
      share *= share_between (&map->to_square, axis, 0, 1, out, hard);
  }
  return share;
}

gboolean
ref_map_rect (
    const RefJob *job, const CtsRect *in, double low[2], double high[2])
{
  RefMap map = ref_map_of (job);
  RefPolygon shown = rectangle (0, 0, job->out.width, job->out.height);

  ref_polygon_clip_to (&shown, &map.back, (double[]){ in->x, in->y },
      (double[]){ in->x + in->width, in->y + in->height });
  ref_polygon_clip_to (&shown, &map.back, map.low, map.high);
  if (map.masked)
    ref_polygon_clip_to (&shown, &map.to_square, origin, ones);

  for (int axis = 0; axis < 2; axis++) {
    low[axis] = INFINITY;
    high[axis] = -INFINITY;
    for (int i = 0; i < shown.n; i++) {
      low[axis] = fmin (low[axis], shown.points[i][axis]);
      high[axis] = fmax (high[axis], shown.points[i][axis]);
    }
  }
  return ref_polygon_area (&shown) > REF_TIE;
}

/* Views */

gboolean
ref_map_address (const RefMap *map, const double out[2], double inside[2])
{
  return ref_map_back_addressed (map, out, inside) &&
      ref_map_forth (map, inside, inside);
}

double
ref_map_rear_share (const RefMap *map, const double out[2])
{
  double at[2];

  return apply_in_front (&map->back, out, at)
      ? ref_view_rear_share (&map->view, at)
      : 0;
}

void
ref_map_keep_cell (RefMap *map, const double out[2])
{
  RefView *view = &map->view;
  double at[2], ray[3];

  view->keeps_cell = view->kind == REF_VIEW_CUBE &&
      apply_in_front (&map->back, out, at) && ref_view_ray (view, at, ray);
  view->cell = view->keeps_cell ? ref_cube_cell_of (&view->cube, ray) : 0;
}

gboolean
ref_map_is_on_seam (const RefMap *map, const double out[2])
{
  if (map->view.kind != REF_VIEW_CUBE)
    return FALSE;

  RefMap own = *map, beside = *map;
  ref_map_keep_cell (&own, out);
  for (int k = 0; k < 4; k++) {
    ref_map_keep_cell (&beside,
        (double[]){
            out[0] + (k % 2 ? 1e-3 : -1e-3), out[1] + (k / 2 ? 1e-3 : -1e-3) });
    if (beside.view.cell != own.view.cell)
      return TRUE;
  }
  return FALSE;
}

gboolean
ref_map_is_outside (const RefMap *map, const double in[2])
{
  for (int axis = 0; axis < 2 && !map->view.whole; axis++)
    if (map->address[axis] == CTS_ADDRESS_AUTO &&
        (in[axis] < map->low[axis] || in[axis] > map->high[axis]))
      return TRUE;
  return FALSE;
}

/* Two positions with an edge between them give different numbers. */
static int
region (const RefMap *map, const double out[2])
{
  RefView view = map->view;
  double at[2], share;

  if (!apply_in_front (&map->back, out, at))
    return -1;
  share = ref_view_rear_share (&view, at);
  view.rear = share > 0.5;
  if (!ref_view_back (&view, at, at))
    return -1;
  return ref_map_is_outside (map, at) +
      2 * (view.rear && view.blend < G_PI_2 + REF_TIE);
}

gboolean
ref_map_is_near_edge (const RefMap *map, const double out[2], double distance)
{
  /* Holes and jumps are thin, so look more closely for them. */
  int n = map->view.kind == REF_VIEW_POINTS ? 4 : 1, own = region (map, out);

  for (int y = -n; y <= n; y++)
    for (int x = -n; x <= n; x++)
      if (region (map,
              (double[]){ out[0] + distance * x / n,
                  out[1] + distance * y / n }) != own)
        return TRUE;
  return FALSE;
}

gboolean
ref_map_is_open (const RefMap *map, const double out[2])
{
  const double *size = map->view.size;
  double at[2];

  return map->view.kind == REF_VIEW_POINTS &&
      apply_in_front (&map->back, out, at) &&
      (fmin (at[0], at[1]) < 0.5 - REF_TIE ||
          fmin (size[0] - at[0], size[1] - at[1]) < 0.5 - REF_TIE);
}

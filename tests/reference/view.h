/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lenses, map files and projections: from a position in the view to one in the
 * input. The lens models are those of OpenCV's manual. */
#pragma once

#include "cube.h"
#include "plane.h"
#include "reference.h"

#include <math.h>

/* The maps of the tests are smooth but for steps far longer than this. */
#define REF_JUMP_PIXELS 12

typedef enum {
  REF_VIEW_NONE,
  REF_VIEW_POINTS,
  REF_VIEW_PINHOLE,
  REF_VIEW_FISHEYE,
  REF_VIEW_EQUIRECT,
  REF_VIEW_CUBE,
} RefViewKind;

typedef struct {
  RefViewKind kind;
  double size[2];
  gboolean projected; /* made at the output's size */
  const RefPoints *points;

  CtsOutputProjection projection;
  RefMatrix to_plane; /* from the view to the projection's own plane */
  RefMatrix turn; /* from the view's rays to the sensor's */

  double centre[2], focal[2]; /* in the input; a map's origin is @centre */
  double k[14];
  RefMatrix tilt;
  double rim; /* the angle from the axis at which the model ends */
  gboolean whole; /* an equirectangular picture with no edges */
  gboolean is_equisolid;
  gboolean is_dual; /* @centre and @focal are then the forward eye's */
  double rear_centre[2], rear_focal[2];
  double blend; /* the angle from the axis at which the eyes' blend ends */
  gboolean rear; /* which of its eyes is asked */
  RefCube cube;
  gboolean keeps_cell; /* positions stay in the plane of @cell's face */
  int cell;
} RefView;

/* Rays */

/* Turns axis @from towards axis @to. */
static inline RefMatrix
ref_turning (int from, int to, double radians)
{
  RefMatrix a = ref_matrix_affine (1, 0, 0, 0, 1, 0);

  a.m[from][from] = a.m[to][to] = cos (radians);
  a.m[to][from] = sin (radians);
  a.m[from][to] = -sin (radians);
  return a;
}

static inline double
ref_radians (double degrees, double instead_of_0)
{
  return (degrees != 0 ? degrees : instead_of_0) * G_PI / 180;
}

static inline RefMatrix
ref_attitude (double yaw, double pitch, double roll)
{
  return ref_matrix_then (
      ref_matrix_then (ref_turning (0, 1, ref_radians (roll, 0)),
          ref_turning (1, 2, ref_radians (pitch, 0))),
      ref_turning (2, 0, ref_radians (yaw, 0)));
}

/* The sensor's ray, of any length. */
static inline gboolean
ref_view_ray (const RefView *view, const double at[2], double ray[3])
{
  double p[2], own[3];

  ref_matrix_apply (&view->to_plane, at, p);
  own[0] = p[0];
  own[1] = p[1];
  own[2] = 1;
  if (view->projection == CTS_OUTPUT_STEREOGRAPHIC) {
    own[2] = 1 - (p[0] * p[0] + p[1] * p[1]) / 4;
  } else if (view->projection == CTS_OUTPUT_FISHEYE) {
    if (hypot (p[0], p[1]) > G_PI)
      return FALSE;
    own[0] = sin (hypot (p[0], p[1])) * cos (atan2 (p[1], p[0]));
    own[1] = sin (hypot (p[0], p[1])) * sin (atan2 (p[1], p[0]));
    own[2] = cos (hypot (p[0], p[1]));
  } else if (view->projection != CTS_OUTPUT_FLAT) {
    own[0] = sin (p[0]);
    own[2] = cos (p[0]);
    if (view->projection == CTS_OUTPUT_EQUIRECT)
      own[1] = tan (p[1]);
  }
  for (int r = 0; r < 3; r++)
    ray[r] = view->turn.m[r][0] * own[0] + view->turn.m[r][1] * own[1] +
        view->turn.m[r][2] * own[2];
  return view->projection != CTS_OUTPUT_EQUIRECT || fabs (p[1]) < G_PI_2;
}

static inline double
ref_ray_angle (const double ray[3])
{
  return atan2 (sqrt (ray[0] * ray[0] + ray[1] * ray[1]), ray[2]);
}

/* Sensors */

/* How far from the centre the radial terms put a ray at @angle. */
static inline double
ref_view_radius (const RefView *view, double angle)
{
  const double *k = view->k;
  double r = view->kind == REF_VIEW_FISHEYE ? angle : tan (angle), q = r * r;

  if (view->is_equisolid)
    return sin (angle / 2);
  if (view->kind == REF_VIEW_FISHEYE)
    return r * (1 + q * (k[0] + q * (k[1] + q * (k[2] + q * k[3]))));
  return r * (1 + q * (k[0] + q * (k[1] + q * k[4]))) /
      (1 + q * (k[5] + q * (k[6] + q * k[7])));
}

static inline gboolean
ref_view_land (const RefView *view, const double ray[3], double p[2])
{
  const double *k = view->k;
  double angle = ref_ray_angle (ray);
  double off_axis = sqrt (ray[0] * ray[0] + ray[1] * ray[1]);
  double x, y, q;

  if (view->kind == REF_VIEW_EQUIRECT) {
    p[0] = atan2 (ray[0], ray[2]);
    p[1] = atan2 (ray[1], hypot (ray[0], ray[2]));
    return TRUE;
  }
  for (int i = 0; i < 2; i++)
    p[i] = off_axis > 0 ? ref_view_radius (view, angle) * ray[i] / off_axis : 0;
  if (view->kind == REF_VIEW_PINHOLE) {
    x = ray[0] / ray[2];
    y = ray[1] / ray[2];
    q = x * x + y * y;
    p[0] += 2 * k[2] * x * y + k[3] * (q + 2 * x * x) + q * (k[8] + q * k[9]);
    p[1] += 2 * k[3] * x * y + k[2] * (q + 2 * y * y) + q * (k[10] + q * k[11]);
    ref_matrix_apply (&view->tilt, p, p);
  }
  return angle < view->rim;
}

/* FALSE beside a hole, and across a jump. */
static inline gboolean
ref_points_read (const RefPoints *points, const double at[2], double p[2])
{
  int x = (int) CLAMP (floor (at[0] - 0.5), 0, points->width - 2);
  int y = (int) CLAMP (floor (at[1] - 0.5), 0, points->height - 2);
  const float *first = points->positions + 2 * ((gsize) y * points->width + x);
  double fx = at[0] - 0.5 - x, fy = at[1] - 0.5 - y;

  p[0] = p[1] = 0.5;
  for (int dy = 0; dy < 2; dy++) {
    for (int dx = 0; dx < 2; dx++) {
      for (int i = 0; i < 2; i++) {
        double value = first[2 * (dy * points->width + dx) + i];

        if (!(fabs (value - first[i]) < REF_JUMP_PIXELS))
          return FALSE;
        p[i] += (dx ? fx : 1 - fx) * (dy ? fy : 1 - fy) * value;
      }
    }
  }
  return TRUE;
}

/* FALSE where the view ends. @in may be @at. */
static inline gboolean
ref_view_back (const RefView *view, const double at[2], double in[2])
{
  double ray[3], p[2];

  if (view->kind == REF_VIEW_POINTS) {
    if (!ref_points_read (view->points, at, p))
      return FALSE;
  } else {
    if (!ref_view_ray (view, at, ray))
      return FALSE;
    if (view->kind == REF_VIEW_CUBE) {
      ref_cube_land (&view->cube,
          view->keeps_cell ? view->cell : ref_cube_cell_of (&view->cube, ray),
          ray, in);
      return TRUE;
    }
    if (view->rear) {
      ray[0] = -ray[0];
      ray[2] = -ray[2];
    }
    if (!ref_view_land (view, ray, p))
      return FALSE;
  }
  for (int i = 0; i < 2; i++)
    in[i] = view->rear ? view->rear_centre[i] + view->rear_focal[i] * p[i]
                       : view->centre[i] + view->focal[i] * p[i];
  return TRUE;
}

/* The rear eye's share, from 0 to 1. */
static inline double
ref_view_rear_share (const RefView *view, const double at[2])
{
  double ray[3], overlap = 2 * view->blend - G_PI;

  if (!view->is_dual || !ref_view_ray (view, at, ray))
    return 0;
  if (overlap < 1e-9)
    return ray[2] < 0;
  return fmin (fmax (0.5 + (ref_ray_angle (ray) - G_PI_2) / overlap, 0), 1);
}

/* Making one */

static inline double
ref_view_find_rim (const RefView *view)
{
  double end = view->kind == REF_VIEW_FISHEYE ? G_PI : G_PI_2, angle = 0;

  for (int level = 2; level <= 6; level += 2) {
    double step = pow (10, -level);

    angle = fmax (angle - 100 * step, 0);
    while (angle + step < end &&
        ref_view_radius (view, angle + step) > ref_view_radius (view, angle))
      angle += step;
  }
  return angle;
}

static inline RefMatrix
ref_matrix_of (const double v[9])
{
  return (RefMatrix){ { { v[0], v[1], v[2] }, { v[3], v[4], v[5] },
      { v[6], v[7], v[8] } } };
}

static inline void
ref_view_set_lens (RefView *view, const CtsLens *lens)
{
  double sx = lens->width ? view->size[0] / lens->width : 1;
  double sy = lens->height ? view->size[1] / lens->height : 1;
  RefMatrix rescale = ref_matrix_affine (sx, 0, sx / 2, 0, sy, sy / 2);
  RefMatrix camera = ref_matrix_then (ref_matrix_of (lens->camera), rescale);
  RefMatrix t = ref_matrix_then (ref_turning (2, 1, lens->distortion[12]),
      ref_turning (0, 2, lens->distortion[13]));

  view->kind =
      lens->model == CTS_LENS_FISHEYE ? REF_VIEW_FISHEYE : REF_VIEW_PINHOLE;
  for (int i = 0; i < 2; i++) {
    view->centre[i] += camera.m[i][2];
    view->focal[i] = camera.m[i][i];
  }
  for (int i = 0; i < 14; i++)
    view->k[i] = lens->distortion[i];
  view->tilt = ref_matrix_then (t,
      ref_matrix_affine (t.m[2][2], 0, -t.m[0][2], 0, t.m[2][2], -t.m[1][2]));
  view->rim = ref_view_find_rim (view);
  view->to_plane = ref_matrix_inverse (lens->has_projection
          ? ref_matrix_then (ref_matrix_of (lens->projection), rescale)
          : camera);
  if (lens->has_rectification)
    view->turn = ref_matrix_then (
        view->turn, ref_matrix_inverse (ref_matrix_of (lens->rectification)));
}

/* The forward eye is the last. */
static inline void
ref_view_set_eyes (
    RefView *view, const CtsNumbers *circles, const double low[2], double par)
{
  const int n = 1 + view->is_dual;
  const double w = view->size[0], h = view->size[1];

  view->blend = view->rim;
  for (int eye = 0; eye < n; eye++) {
    const double inscribed[3] = { w * (2 * eye + 1) / (2 * n), h / 2,
      fmin (w / n * par, h) / 2 };
    const double *circle =
        circles->count ? circles->values + (gsize) 3 * eye : inscribed;
    double *centre = eye < n - 1 ? view->rear_centre : view->centre;
    double *focal = eye < n - 1 ? view->rear_focal : view->focal;

    focal[1] = circle[2] / ref_view_radius (view, view->rim);
    focal[0] = focal[1] / par;
    for (int i = 0; i < 2; i++) {
      centre[i] = low[i] + circle[i];
      view->blend = fmin (
          view->blend, fmin (circle[i], view->size[i] - circle[i]) / focal[i]);
    }
  }
}

static inline void
ref_view_set_source (
    RefView *view, const RefJob *job, const double low[2], const double high[2])
{
  CtsInputProjection source = job->settings.input_projection;
  double w = high[0] - low[0], h = high[1] - low[1];
  double par = (double) job->in.par_n / job->in.par_d;
  double fov = ref_radians (job->settings.input_fov,
      source == CTS_INPUT_FLAT ? 90 : 180 << (source == CTS_INPUT_EQUIRECT));

  view->size[0] = w;
  view->size[1] = h;
  view->centre[0] = low[0] + w / 2;
  view->centre[1] = low[1] + h / 2;
  if (source == CTS_INPUT_FLAT) {
    view->kind = REF_VIEW_PINHOLE;
    view->rim = G_PI_2;
    view->focal[0] = w / 2 / tan (fov / 2);
    view->focal[1] = view->focal[0] * par;
  } else if (source == CTS_INPUT_EQUIRECT) {
    view->kind = REF_VIEW_EQUIRECT;
    view->whole = fov > 2 * G_PI - 1e-9;
    view->focal[0] = w / fov;
    view->focal[1] = fmax (view->whole ? 0 : w / fov * par, h / G_PI);
  } else if (source == CTS_INPUT_CUBEMAP || source == CTS_INPUT_EAC) {
    view->kind = REF_VIEW_CUBE;
    view->cube =
        (RefCube){ source == CTS_INPUT_EAC, { low[0], low[1] }, { w, h } };
  } else {
    view->kind = REF_VIEW_FISHEYE;
    view->rim = fov / 2;
    view->is_equisolid = source == CTS_INPUT_EQUISOLID;
    view->is_dual = source == CTS_INPUT_DUAL_FISHEYE;
    ref_view_set_eyes (view, &job->settings.input_circle, low, par);
  }
}

static inline void
ref_view_set_fov (RefView *view, const CtsSettings *s)
{
  double span = ref_radians (
             s->fov, view->projection == CTS_OUTPUT_FISHEYE ? 180 : 360),
         step;
  double top = ref_radians (s->top_angle, 0),
         bottom = ref_radians (s->bottom_angle, 0);

  if (view->projection == CTS_OUTPUT_FLAT)
    span = 2 * tan (ref_radians (s->fov, 90) / 2);
  else if (view->projection == CTS_OUTPUT_STEREOGRAPHIC)
    span = 4 * tan (ref_radians (s->fov, 180) / 4);
  step = span / view->size[0];
  if (top == 0 && bottom == 0) {
    top = step * view->size[1] / 2;
    bottom = -top;
  } else if (view->projection == CTS_OUTPUT_CYLINDRICAL) {
    top = tan (top);
    bottom = tan (bottom);
  }
  view->to_plane = ref_matrix_affine (
      step, 0, -span / 2, 0, (top - bottom) / view->size[1], -top);
}

/* @low and @high bound the picture. lens-balance is not modelled. */
static inline RefView
ref_view_of (const RefJob *job, const double low[2], const double high[2])
{
  const CtsSettings *s = &job->settings;
  gboolean quarter = s->direction == CTS_DIRECTION_90R ||
      s->direction == CTS_DIRECTION_90L || s->direction >= CTS_DIRECTION_UL_LR;
  RefView view = { .points = job->points,
    .size = { s->crop_meta.width ? s->crop_meta.width : job->in.width,
        s->crop_meta.width ? s->crop_meta.height : job->in.height },
    .projected = s->input_projection != CTS_INPUT_FLAT ||
        s->output_projection != CTS_OUTPUT_FLAT,
    .projection = s->output_projection,
    .turn = ref_matrix_then (ref_attitude (s->yaw, s->pitch, s->roll),
        ref_matrix_inverse (
            ref_attitude (s->input_yaw, s->input_pitch, s->input_roll))),
    .centre = { s->crop_meta.x, s->crop_meta.y },
    .focal = { 1, 1 },
    .tilt = ref_matrix_affine (1, 0, 0, 0, 1, 0) };

  if (job->points) {
    view.kind = REF_VIEW_POINTS;
    view.size[0] = job->points->width;
    view.size[1] = job->points->height;
    return view;
  }
  if (s->lens.model != CTS_LENS_NONE)
    ref_view_set_lens (&view, &s->lens);
  else if (view.projected || s->yaw != 0 || s->pitch != 0 || s->roll != 0 ||
      s->input_yaw != 0 || s->input_pitch != 0 || s->input_roll != 0 ||
      s->fov != 0 || s->input_fov != 0)
    ref_view_set_source (&view, job, low, high);
  if (view.projected) {
    view.size[quarter] = job->out.width;
    view.size[!quarter] = job->out.height;
  }
  if (s->lens.model == CTS_LENS_NONE || view.projected || s->fov != 0)
    ref_view_set_fov (&view, s);
  return view;
}

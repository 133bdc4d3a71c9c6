/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes points and rectangles through a plan's map, in double precision. */
#include "plan/geometry/cameras/invert-camera.h"
#include "plan/plan.h"

/* A rectangle, and one more corner for each side that can cut it. */
#define MAX_CORNERS 16

typedef struct {
  int count;
  double corners[MAX_CORNERS][2];
} Polygon;

static gboolean
has_camera (const CtsPlan *plan)
{
  return plan->mapping->geometry.camera.sensor != CTS_SENSOR_NONE;
}

gboolean
cts_plan_map_point (const CtsPlan *plan, const double in[2], double out[2])
{
  if (plan->mapping->geometry.is_empty)
    return FALSE;
  if (has_camera (plan))
    return cts_camera_map_point (plan->mapping, in, out);
  const CtsMatrix map = cts_matrix_invert (plan->mapping->geometry.to_input);
  return cts_matrix_project (&map, in, out);
}

gboolean
cts_plan_unmap_point (const CtsPlan *plan, const double out[2], double in[2])
{
  if (plan->mapping->geometry.is_empty)
    return FALSE;
  if (has_camera (plan))
    return cts_camera_unmap_point (plan->mapping, out, in);
  return cts_matrix_project (&plan->mapping->geometry.to_input, out, in);
}

gboolean
cts_plan_get_homography (const CtsPlan *plan, double matrix[9])
{
  const CtsGeometry *geometry = &plan->mapping->geometry;
  cts_matrix_export (cts_matrix_invert (geometry->to_input), matrix);
  return !has_camera (plan) && !geometry->is_empty;
}

/* A flat view's positions are its rays. */
gboolean
cts_plan_get_camera_matrix (const CtsPlan *plan, double matrix[9])
{
  const CtsGeometry *geometry = &plan->mapping->geometry;
  if (plan->settings.lens.model == CTS_LENS_NONE ||
      !cts_camera_is_lens (&geometry->camera))
    return FALSE;
  cts_matrix_export (cts_matrix_multiply (cts_matrix_stretch (1, 1, -.5, -.5),
                         cts_matrix_invert (geometry->to_input)),
      matrix);
  return TRUE;
}

/* Keeps the part where side[0] x + side[1] y + side[2] is not negative. */
static void
cut (Polygon *polygon, const double side[3])
{
  const Polygon whole = *polygon;
  polygon->count = 0;
  for (int i = 0; i < whole.count && polygon->count + 2 <= MAX_CORNERS; i++) {
    const double *p = whole.corners[i],
                 *q = whole.corners[(i + 1) % whole.count];
    double at_p = side[0] * p[0] + side[1] * p[1] + side[2];
    double at_q = side[0] * q[0] + side[1] * q[1] + side[2];
    for (int crossing = 0; crossing < 2; crossing++) {
      if (crossing ? (at_p >= 0) == (at_q >= 0) : at_p < 0)
        continue;
      double t = crossing ? at_p / (at_p - at_q) : 0;
      for (int a = 0; a < 2; a++)
        polygon->corners[polygon->count][a] = p[a] + t * (q[a] - p[a]);
      polygon->count++;
    }
  }
}

/* Keeps the part that @map takes to between @lo and @hi. That also drops what
 * is behind its horizon. */
static void
cut_to_box (Polygon *polygon, const CtsMatrix *map, const double lo[2],
    const double hi[2])
{
  for (int a = 0; a < 2; a++) {
    double above[3], below[3];
    for (int k = 0; k < 3; k++) {
      above[k] = map->m[a][k] - lo[a] * map->m[2][k];
      below[k] = hi[a] * map->m[2][k] - map->m[a][k];
    }
    cut (polygon, above);
    cut (polygon, below);
  }
}

static double
area_of (const Polygon *polygon)
{
  const double *first = polygon->corners[0];
  double twice = 0;
  for (int i = 2; i < polygon->count; i++) {
    const double *p = polygon->corners[i - 1], *q = polygon->corners[i];
    twice += (p[0] - first[0]) * (q[1] - first[1]) -
        (p[1] - first[1]) * (q[0] - first[0]);
  }
  return fabs (twice) / 2;
}

static gboolean
bound_rect (const CtsStep *step, const CtsRect *in, double lo[2], double hi[2])
{
  const CtsGeometry *geometry = &step->geometry;
  const double width = step->out.width, height = step->out.height;
  const double start[2] = { in->x, in->y };
  const double end[2] = { start[0] + in->width, start[1] + in->height };

  Polygon shown = { 4,
    { { 0, 0 }, { width, 0 }, { width, height }, { 0, height } } };
  cut_to_box (&shown, &geometry->to_input, start, end);
  cut_to_box (
      &shown, &geometry->to_input, geometry->picture_lo, geometry->picture_hi);
  if (geometry->masked)
    cut_to_box (&shown, &geometry->to_mask, (const double[2]){ 0, 0 },
        (const double[2]){ 1, 1 });

  for (int i = 0; i < shown.count; i++)
    for (int a = 0; a < 2; a++) {
      lo[a] = MIN (lo[a], shown.corners[i][a]);
      hi[a] = MAX (hi[a], shown.corners[i][a]);
    }
  return area_of (&shown) >= 1e-6;
}

gboolean
cts_plan_map_rect (const CtsPlan *plan, const CtsRect *in, CtsRect *out)
{
  double lo[2] = { G_MAXDOUBLE, G_MAXDOUBLE }, hi[2] = { 0, 0 };
  if (!(has_camera (plan) ? cts_camera_map_rect : bound_rect) (
          plan->mapping, in, lo, hi))
    return FALSE;
  /* Rounding must not add a pixel. */
  const double slack = has_camera (plan) ? 1e-2 : 1e-6;
  const int x = (int) floor (lo[0] + slack), y = (int) floor (lo[1] + slack);
  *out = (CtsRect){ x, y, (int) ceil (hi[0] - slack) - x,
    (int) ceil (hi[1] - slack) - y };
  return out->width > 0 && out->height > 0;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/geometry/cameras/invert-camera.h"

#include <string.h>

#include "plan/geometry/cameras/newton.h"

/* Samples of the output along each axis, to start from. */
#define SEEDS 24
#define TRIES 4
#define FOUND_WITHIN .02
/* Points along each side of a rectangle. */
#define OUTLINE_STEPS 8
#define OUTLINE_HALVINGS 5
#define MAX_EDGE_STEPS 48
/* How closely a rectangle's edges are found, in output pixels. */
#define FINEST .01

typedef struct {
  const CtsStep *step;
  bool other_lens;
  /* Whether a cube's positions are all in the plane of @face, past its edges
   * too. */
  bool keeps_face;
  int face;
} Tracer;

/* The position of an output position, with its own in the input frame. */
static CtsPosition
trace (gconstpointer data, double x, double y)
{
  const Tracer *self = data;
  const CtsStep *step = self->step;
  const CtsGeometry *geometry = &step->geometry;
  CtsPosition pos = cts_position_project (&step->warp.first,
      (float) (x - step->out.width / 2.), (float) (y - step->out.height / 2.));
  if (step->warp.masked)
    cts_position_chain (&pos, &step->warp.second);
  /* A table ends where its view does. */
  for (int a = 0; geometry->camera.table && a < 2; a++)
    cts_position_require (&pos,
        pos.at[a] > -.51f &&
            pos.at[a] < (float) geometry->camera.table_size[a] - .49f);
  if (self->keeps_face) {
    const CtsRay ray =
        cts_camera_ray (&geometry->camera, geometry->camera.view, &pos);
    cts_sense_face (&geometry->camera.cube, self->face, CTS_FAR, &ray, &pos);
  } else {
    cts_camera_apply (&geometry->camera, false, self->other_lens, &pos);
  }
  cts_position_require (
      &pos, !self->other_lens || (pos.other_lens > 0 && pos.other_lens < 1));
  for (int a = 0; a < 2; a++)
    pos.at[a] +=
        (float) ((geometry->picture_lo[a] + geometry->picture_hi[a]) / 2);
  return pos;
}

gboolean
cts_camera_unmap_point (const CtsStep *step, const double out[2], double in[2])
{
  const CtsPosition pos = trace (&(Tracer){ .step = step }, out[0], out[1]);
  in[0] = pos.at[0];
  in[1] = pos.at[1];
  return pos.exists && isfinite (in[0] + in[1]);
}

typedef struct {
  double out[2], in[2];
  double key[3];
  gboolean exists;
} Seed;

/* Gives the input's position @in coordinates in which near things are near: on
 * a cube, those of its unit ray. Sets @tracer to reach it. FALSE in a cube
 * map's margins. */
static gboolean
find_key (
    const CtsStep *step, const double in[2], double key[3], Tracer *tracer)
{
  const CtsGeometry *geometry = &step->geometry;
  const CtsCube *cube = &geometry->camera.cube;
  float at[2], v[3];

  *tracer = (Tracer){ .step = step };
  key[2] = 0;
  for (int a = 0; a < 2; a++) {
    key[a] = in[a];
    at[a] = (float) (in[a] -
        (geometry->picture_lo[a] + geometry->picture_hi[a]) / 2);
  }
  if (geometry->camera.sensor != CTS_SENSOR_CUBE)
    return TRUE;

  const int cell = cts_cube_find_cell (cube, at[0], at[1]);
  for (int a = 0; a < 2; a++)
    if (fabsf (at[a] - cts_cube_pick (cube->centres, a, cell)) >
        cts_cube_pick (cube->halves, a, cell) + FOUND_WITHIN)
      return FALSE;
  cts_cube_ray (cube, cell, at, v);
  for (int i = 0; i < 3; i++)
    key[i] = v[i] / sqrtf (v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
  *tracer = (Tracer){ step, false, true, cts_cube_item (cube->faces, cell) };
  return TRUE;
}

/* From edge to edge of the output, both included. */
static void
sample_seeds (const CtsStep *step, Seed seeds[SEEDS * SEEDS])
{
  for (int i = 0; i < SEEDS * SEEDS; i++) {
    const int column = i % SEEDS, row = i / SEEDS;
    seeds[i].out[0] = step->out.width * (double) column / (SEEDS - 1);
    seeds[i].out[1] = step->out.height * (double) row / (SEEDS - 1);
    seeds[i].exists = cts_camera_unmap_point (step, seeds[i].out, seeds[i].in);
    find_key (step, seeds[i].in, seeds[i].key, &(Tracer){ 0 });
  }
}

static gboolean
is_in_frame (const CtsStep *step, const double out[2])
{
  return out[0] >= 0 && out[0] <= step->out.width && out[1] >= 0 &&
      out[1] <= step->out.height;
}

/* The nearest seed that is further than *@distance, which is updated. */
static const Seed *
next_seed (
    const Seed *seeds, const double key[3], double period, double *distance)
{
  const Seed *best = NULL;
  double nearest = G_MAXDOUBLE;
  for (const Seed *seed = seeds; seed < seeds + (gsize) SEEDS * SEEDS; seed++) {
    const double dy = seed->key[1] - key[1], dz = seed->key[2] - key[2];
    double dx = fabs (seed->key[0] - key[0]);
    dx = period > 0 ? MIN (dx, fabs (period - dx)) : dx;
    const double squared = dx * dx + dy * dy + dz * dz;
    if (seed->exists && squared > *distance && squared < nearest) {
      best = seed;
      nearest = squared;
    }
  }
  *distance = nearest;
  return best;
}

/* Prefers an answer in the frame, where a map has several. */
static gboolean
search (const CtsStep *step, const Seed *seeds, const double in[2], int tries,
    double out[2])
{
  const double period = step->geometry.wraps ? 2 * step->warp.half_size[0] : 0;
  const int lenses =
      step->geometry.camera.sensor == CTS_SENSOR_DUAL_FISHEYE ? 2 : 1;
  double distance = -1, key[3];
  gboolean found = FALSE;
  Tracer tracer;

  if (!find_key (step, in, key, &tracer))
    return FALSE;
  for (int i = 0; i < tries; i++) {
    const Seed *seed = next_seed (seeds, key, period, &distance);
    if (!seed)
      break;
    double at[2] = { seed->out[0], seed->out[1] };
    gboolean arrived = FALSE;
    /* A point deep in the overlap is where the other lens leads. */
    for (int lens = 0; lens < lenses && !arrived; lens++) {
      if (lens) {
        const CtsPosition edge =
            trace (&(Tracer){ .step = step }, at[0], at[1]);
        at[0] += copysign (.01,
            (in[0] - edge.at[0]) * edge.jacobian[0][0] +
                (in[1] - edge.at[1]) * edge.jacobian[1][0]);
        at[1] += copysign (.01,
            (in[0] - edge.at[0]) * edge.jacobian[0][1] +
                (in[1] - edge.at[1]) * edge.jacobian[1][1]);
      }
      tracer.other_lens = lens;
      arrived = cts_solve (trace, &tracer, in, period, at) < FOUND_WITHIN;
    }
    if (arrived && (!found || is_in_frame (step, at))) {
      found = TRUE;
      out[0] = at[0];
      out[1] = at[1];
      if (is_in_frame (step, at))
        break;
    }
  }
  return found;
}

gboolean
cts_camera_map_point (const CtsStep *step, const double in[2], double out[2])
{
  Seed seeds[SEEDS * SEEDS];
  const double target[2] = { in[0], in[1] };
  sample_seeds (step, seeds);
  return search (step, seeds, target, TRIES, out);
}

/* Rectangles */

/* The search for what the output shows of a rectangle. */
typedef struct {
  const CtsStep *step;
  Seed seeds[SEEDS * SEEDS];
  double start[2], end[2]; /* the rectangle's part in the picture */
  double spacing[2]; /* of the seeds */
  gboolean found;
  double furthest[2][2][2]; /* along each axis, the least and greatest point */
} Region;

/* Whether @out is in the frame, and not in a bar beside the view. */
static gboolean
is_in_view (const CtsStep *step, const double out[2])
{
  double at[2];
  if (!is_in_frame (step, out))
    return FALSE;
  return !step->geometry.masked ||
      (cts_matrix_project (&step->geometry.to_mask, out, at) &&
          MAX (fabs (at[0] - .5), fabs (at[1] - .5)) <= .5 + 1e-9);
}

static gboolean
holds (const Region *self, double x, double y)
{
  return x >= self->start[0] && x <= self->end[0] && y >= self->start[1] &&
      y <= self->end[1];
}

static gboolean
shows (const Region *self, const double out[2])
{
  if (!is_in_view (self->step, out))
    return FALSE;
  CtsPosition pos = trace (&(Tracer){ .step = self->step }, out[0], out[1]);
  if (pos.other_lens > 0 && !holds (self, pos.at[0], pos.at[1]))
    pos = trace (
        &(Tracer){ .step = self->step, .other_lens = true }, out[0], out[1]);
  return pos.exists && holds (self, pos.at[0], pos.at[1]);
}

static gboolean
is_beyond (const Region *self, const double out[2], int a, int far)
{
  const double bound = self->furthest[a][far][a];
  return !self->found || (far ? out[a] > bound : out[a] < bound);
}

static void
include (Region *self, const double out[2])
{
  for (int a = 0; a < 2; a++)
    for (int far = 0; far < 2; far++)
      if (is_beyond (self, out, a, far))
        memcpy (self->furthest[a][far], out, 2 * sizeof *out);
  self->found = TRUE;
}

/* Includes the last point shown on the way from @shown along axis @a, within
 * the seeds' spacing. */
static void
bisect_edge (Region *self, const double shown[2], int a, int far)
{
  double at[2] = { shown[0], shown[1] }, advance = self->spacing[a];
  while (advance > FINEST) {
    const double before = at[a];
    advance /= 2;
    at[a] += far ? advance : -advance;
    if (!shows (self, at))
      at[a] = before;
  }
  include (self, at);
}

/* The seeds that show the rectangle, and its edges between them and the rest.
 */
static void
include_seeds (Region *self)
{
  gboolean shown[SEEDS * SEEDS];
  for (int i = 0; i < SEEDS * SEEDS; i++) {
    const Seed *seed = &self->seeds[i];
    shown[i] = seed->exists && holds (self, seed->in[0], seed->in[1]) &&
        is_in_view (self->step, seed->out);
    if (shown[i])
      include (self, seed->out);
  }
  for (int i = 0; i < SEEDS * SEEDS; i++)
    for (int side = 0; shown[i] && side < 4; side++) {
      const int a = side / 2, far = side % 2, stride = a ? SEEDS : 1;
      if (i / stride % SEEDS == (far ? SEEDS - 1 : 0))
        continue;
      const int next = far ? i + stride : i - stride;
      if (!shown[next] && is_beyond (self, self->seeds[next].out, a, far))
        bisect_edge (self, self->seeds[i].out, a, far);
    }
}

/* Includes the point @t sides round the outline, and returns whether it shows.
 */
static gboolean
include_outline_point (Region *self, double t)
{
  const int side = (int) t % 4, a = side % 2;
  const double along = side < 2 ? t - floor (t) : 1 - (t - floor (t));
  double point[2], out[2];
  point[a] = self->start[a] + along * (self->end[a] - self->start[a]);
  point[!a] = side == 1 || side == 2 ? self->end[!a] : self->start[!a];
  /* Searches that fail are slow, and the climb makes up for a point missed
   * between two corners. */
  if (!search (self->step, self->seeds, point, t == floor (t) ? TRIES : 1, out))
    return FALSE;
  if (is_in_view (self->step, out)) {
    include (self, out);
    return TRUE;
  }
  /* A sliver along the frame's edge may hold no seed. */
  out[0] = CLAMP (out[0], 0, self->step->out.width);
  out[1] = CLAMP (out[1], 0, self->step->out.height);
  if (shows (self, out))
    include (self, out);
  return FALSE;
}

/* The outline, and the places where it goes out of sight. */
static void
include_outline (Region *self)
{
  gboolean was_shown = include_outline_point (self, 0);
  for (int i = 1; i <= 4 * OUTLINE_STEPS; i++) {
    double advance = 1. / OUTLINE_STEPS, t = (i - 1) * advance;
    const gboolean shown = include_outline_point (self, t + advance);
    for (int k = 0; shown != was_shown && k < OUTLINE_HALVINGS; k++) {
      advance /= 2;
      if (include_outline_point (self, t + advance) == was_shown)
        t += advance;
    }
    was_shown = shown;
  }
}

/* Follows the edge from one side's furthest point to the top of its bulge or
 * corner, by looking ever less far to either side for a way further out. */
static void
follow_edge (Region *self, int a, int far)
{
  const double *best = self->furthest[a][far];
  double aside = self->spacing[!a];
  for (int i = 0; i < MAX_EDGE_STEPS && aside > FINEST; i++) {
    gboolean rises = FALSE;
    for (int side_sign = -1; side_sign <= 1 && !rises; side_sign += 2) {
      double at[2];
      at[a] = best[a] + (far ? 2 : -2) * FINEST;
      at[!a] = best[!a] + side_sign * aside;
      rises = shows (self, at);
      if (rises)
        bisect_edge (self, at, a, far);
    }
    if (!rises)
      aside /= 2;
  }
}

gboolean
cts_camera_map_rect (
    const CtsStep *step, const CtsRect *in, double lo[2], double hi[2])
{
  const CtsGeometry *geometry = &step->geometry;
  Region region = {
    .step = step,
    .start = { MAX (in->x, geometry->picture_lo[0]),
        MAX (in->y, geometry->picture_lo[1]) },
    .end = { MIN ((double) in->x + in->width, geometry->picture_hi[0]),
        MIN ((double) in->y + in->height, geometry->picture_hi[1]) },
    .spacing = { step->out.width / (SEEDS - 1.),
        step->out.height / (SEEDS - 1.) },
  };
  if (region.end[0] <= region.start[0] || region.end[1] <= region.start[1])
    return FALSE;

  sample_seeds (step, region.seeds);
  include_outline (&region);
  include_seeds (&region);
  if (!region.found)
    return FALSE;
  for (int side = 0; side < 4; side++)
    follow_edge (&region, side / 2, side % 2);
  for (int a = 0; a < 2; a++) {
    lo[a] = region.furthest[a][0][a];
    hi[a] = region.furthest[a][1][a];
  }
  return hi[0] > lo[0] && hi[1] > lo[1];
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A cube map's faces among one source's samples, and the taps that cross from
 * one to the next. */
#pragma once

#include "plan/geometry/warp-map.h"

/* A face has the samples whose centres lie on it. */
typedef struct {
  int cell;
  int first[2], last[2];
} CtsFace;

CTS_INLINE bool
cts_warp_has_seams (const CtsWarp *warp)
{
  return warp->camera.sensor == CTS_SENSOR_CUBE;
}

CTS_INLINE CtsFace
cts_face_in_cell (const CtsCube *cube, const CtsSourceGrid *plane, int cell)
{
  CtsFace face;
  face.cell = cell;
  CTS_UNROLL
  for (int a = 0; a < 2; a++) {
    /* A centre on an edge goes to the earlier face. */
    const float centre = plane->offset[a] + .51f +
        plane->scale[a] * cts_cube_pick (cube->centres, a, cell);
    const float half = plane->scale[a] * cts_cube_pick (cube->halves, a, cell);
    const float last = (float) (plane->size[a] - 1);
    face.first[a] = (int) cts_clampf (centre - half, 0.f, last);
    face.last[a] = (int) cts_clampf (centre + half - 1.f, 0.f, last);
  }
  return face;
}

/* The face under the position @at, which counts in samples. */
CTS_INLINE CtsFace
cts_face_at (const CtsWarp *warp, const CtsSourceGrid *plane, const float at[2])
{
  const CtsCube *cube = &warp->camera.cube;
  return cts_face_in_cell (cube, plane,
      cts_cube_find_cell (cube,
          (at[0] - plane->offset[0]) * cts_reciprocal (plane->scale[0]),
          (at[1] - plane->offset[1]) * cts_reciprocal (plane->scale[1])));
}

/* Whether @face has all the samples with centres between @lo and @hi along axis
 * @a. */
CTS_INLINE bool
cts_face_holds (const CtsFace *face, int a, float lo, float hi)
{
  return (lo >= (float) face->first[a] - .5f) &
      (hi <= (float) face->last[a] + 1.5f);
}

/* Whether a kernel at @at may have taps beyond a seam. */
CTS_INLINE bool
cts_face_is_crossed (const CtsWarp *warp, const CtsSourceGrid *plane,
    const float at[2], float reach_x, float reach_y)
{
  if (!cts_warp_has_seams (warp))
    return false;
  const CtsFace face = cts_face_at (warp, plane, at);
  return !(cts_face_holds (&face, 0, at[0] - reach_x, at[0] + reach_x) &
      cts_face_holds (&face, 1, at[1] - reach_y, at[1] + reach_y));
}

/* Takes the position @x, @y in the plane of @cell's face to where its ray meets
 * the cube, and returns the cell there. */
CTS_INLINE int
cts_face_land (const CtsWarp *warp, const CtsSourceGrid *plane, int cell,
    float *x, float *y)
{
  const CtsCube *cube = &warp->camera.cube;
  const float at[2] = { (*x - plane->offset[0]) *
        cts_reciprocal (plane->scale[0]),
    (*y - plane->offset[1]) * cts_reciprocal (plane->scale[1]) };
  CtsRay ray = { { 0.f }, { { 0.f } } };
  CtsPosition pos;
  pos.exists = true;
  pos.coverage = 1.f;
  cts_cube_ray (cube, cell, at, ray.v);
  cts_sense_cube (cube, &ray, &pos);
  *x = plane->offset[0] + plane->scale[0] * pos.at[0];
  *y = plane->offset[1] + plane->scale[1] * pos.at[1];
  return cts_cube_item (cube->cells, pos.face);
}

/* Where a tap beyond its face is read: along each axis, two samples and the
 * second one's share. */
typedef struct {
  int samples[2][2];
  float shares[2];
} CtsCrossing;

/* For the tap at @x, @y in the plane of @cell's face. */
CTS_OUT_OF_LINE CtsCrossing
cts_face_cross (
    const CtsWarp *warp, const CtsSourceGrid *plane, int cell, int x, int y)
{
  float at[2] = { (float) x + .5f, (float) y + .5f };
  const CtsFace face = cts_face_in_cell (&warp->camera.cube, plane,
      cts_face_land (warp, plane, cell, &at[0], &at[1]));
  CtsCrossing crossing;
  CTS_UNROLL
  for (int a = 0; a < 2; a++) {
    const float place =
        cts_clampf (at[a] - .5f, (float) face.first[a], (float) face.last[a]);
    crossing.samples[a][0] = (int) place;
    crossing.samples[a][1] = MIN ((int) place + 1, face.last[a]);
    crossing.shares[a] = place - floorf (place);
  }
  return crossing;
}

/* One source's taps in a band around each face, made once for a frame. A face
 * has the rows above and below it, corners included, and then the columns on
 * either side. */
typedef struct {
  float *taps; /* each has the source's components */
  int margin; /* the band's width; 0 where there is none */
  int size[2]; /* no face is larger */
} CtsGuards;

CTS_INLINE int
cts_guards_count_in_rows (const CtsGuards *guards)
{
  return 2 * guards->margin * (guards->size[0] + 2 * guards->margin);
}

CTS_INLINE int
cts_guards_count_for_face (const CtsGuards *guards)
{
  return cts_guards_count_in_rows (guards) +
      2 * guards->margin * guards->size[1];
}

/* The index of the tap at @x, @y beyond @face, or -1 if it is not in the band.
 */
CTS_INLINE int
cts_guards_find (const CtsGuards *guards, const CtsFace *face, int x, int y)
{
  const int m = guards->margin, dx = x - face->first[0],
            dy = y - face->first[1];
  const int column = m + (dx < 0 ? dx : x - face->last[0] - 1);
  const int row = m + (dy < 0 ? dy : y - face->last[1] - 1);
  const int index = dy < 0 || y > face->last[1]
      ? row * (guards->size[0] + 2 * m) + dx + m
      : cts_guards_count_in_rows (guards) + column * guards->size[1] + dy;
  return MIN (dx, dy) >= -m && MAX (column, row) < 2 * m
      ? face->cell * cts_guards_count_for_face (guards) + index
      : -1;
}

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
  const CtsCube *cube = &warp->camera.cube;
  const float at[2] = { ((float) x + .5f - plane->offset[0]) *
        cts_reciprocal (plane->scale[0]),
    ((float) y + .5f - plane->offset[1]) * cts_reciprocal (plane->scale[1]) };
  CtsRay ray = { { 0.f }, { { 0.f } } };
  CtsPosition pos;
  pos.exists = true;
  pos.coverage = 1.f;
  cts_cube_ray (cube, cell, at, ray.v);
  cts_sense_cube (cube, &ray, &pos);

  const CtsFace face =
      cts_face_in_cell (cube, plane, cts_cube_item (cube->cells, pos.face));
  CtsCrossing crossing;
  CTS_UNROLL
  for (int a = 0; a < 2; a++) {
    const float place =
        cts_clampf (plane->offset[a] + plane->scale[a] * pos.at[a] - .5f,
            (float) face.first[a], (float) face.last[a]);
    crossing.samples[a][0] = (int) place;
    crossing.samples[a][1] = MIN ((int) place + 1, face.last[a]);
    crossing.shares[a] = place - floorf (place);
  }
  return crossing;
}

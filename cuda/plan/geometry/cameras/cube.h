/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cube maps: six faces in three columns and two rows.
 *
 * A face is numbered by its direction: twice the axis, plus 1 if it looks back
 * along that. A cell is the face's column, plus 3 for the second row. */
#pragma once

#include "plan/geometry/position.h"

/* How a face lies in its cell. Unturned, its right and down are z and y for a
 * face across x; x and z for one across y; and x and y for one across z. */
enum {
  CTS_FACE_MIRRORS_X = 1,
  CTS_FACE_MIRRORS_Y = 2,
  CTS_FACE_TRANSPOSES = 4, /* before it mirrors */
};

typedef struct {
  /* By axis, for each column or row, in pixels from the picture's centre. */
  float centres[2][3], halves[2][3];
  /* Lists of 4 bits an item, which vector loops can index: each face's cell and
   * turn, and each cell's face. */
  uint32_t cells, turns, faces;
  bool is_equiangular;
} CtsCube;

CTS_INLINE int
cts_cube_item (uint32_t list, int i)
{
  return (int) (list >> 4 * i & 15);
}

/* The value for @cell's column or row. */
CTS_INLINE float
cts_cube_pick (const float values[2][3], int a, int cell)
{
  const int i = a ? cell >= 3 : cell - (cell >= 3 ? 3 : 0);
  const float first = values[a][0], second = values[a][1], third = values[a][2];
  return i == 0 ? first : (i == 1 ? second : third);
}

/* The cell that holds the position @x, @y. */
CTS_INLINE int
cts_cube_find_cell (const CtsCube *cube, float x, float y)
{
  return (x >= cube->centres[0][1] - cube->halves[0][1]) +
      (x >= cube->centres[0][2] - cube->halves[0][2]) +
      3 * (y >= cube->centres[1][1] - cube->halves[1][1]);
}

CTS_INLINE int
cts_cube_find_face (const float v[3])
{
  const float x = fabsf (v[0]), y = fabsf (v[1]), z = fabsf (v[2]);
  const int aside = x >= y ? (v[0] < 0.f) : 2 + (v[1] < 0.f);
  return z >= cts_maxf (x, y) ? 4 + (v[2] < 0.f) : aside;
}

/* @v along the face's right, down and forward. */
CTS_INLINE void
cts_cube_turn (const CtsCube *cube, int face, const float v[3], float own[3])
{
  const int turn = cts_cube_item (cube->turns, face);
  const float p = face < 2 ? v[2] : v[0], q = face >> 1 == 1 ? v[2] : v[1];
  const float depth = face < 2 ? v[0] : (face < 4 ? v[1] : v[2]);
  const float x = turn & CTS_FACE_TRANSPOSES ? q : p;
  const float y = turn & CTS_FACE_TRANSPOSES ? p : q;
  own[0] = turn & CTS_FACE_MIRRORS_X ? -x : x;
  own[1] = turn & CTS_FACE_MIRRORS_Y ? -y : y;
  own[2] = face & 1 ? -depth : depth;
}

/* Where @ray meets the plane of @face, up to @bound half faces from its centre.
 */
CTS_INLINE void
cts_sense_face (const CtsCube *cube, int face, float bound, const CtsRay *ray,
    CtsPosition *pos)
{
  const int cell = cts_cube_item (cube->cells, face);
  const float per_angle = (float) (4 / CTS_PI);
  float v[3], along[2][3];
  cts_cube_turn (cube, face, ray->v, v);
  cts_cube_turn (cube, face, ray->jacobian[0], along[0]);
  cts_cube_turn (cube, face, ray->jacobian[1], along[1]);

  const float scale = cts_reciprocal (v[2]);
  CTS_UNROLL
  for (int a = 0; a < 2; a++) {
    const float half = cts_cube_pick (cube->halves, a, cell), q = v[a] * scale;
    float place = q, rise = half * scale;
    if (cube->is_equiangular) {
      place = per_angle * cts_atan2 (q, 1.f);
      rise *= per_angle * cts_reciprocal (1.f + q * q);
    }
    pos->at[a] = cts_cube_pick (cube->centres, a, cell) +
        half * cts_clampf (place, -bound, bound);
    CTS_UNROLL
    for (int b = 0; b < 2; b++)
      pos->jacobian[a][b] = rise * (along[b][a] - q * along[b][2]);
  }
  pos->face = face;
  cts_position_require (pos, v[2] > 0.f);
}

/* The position stays far enough inside its cell that rounding cannot take it to
 * the next. */
CTS_INLINE void
cts_sense_cube (const CtsCube *cube, const CtsRay *ray, CtsPosition *pos)
{
  cts_sense_face (cube, cts_cube_find_face (ray->v), .99999f, ray, pos);
}

/* The ray through the position @at in the plane of @cell's face, which may lie
 * beyond the face. */
CTS_INLINE void
cts_cube_ray (const CtsCube *cube, int cell, const float at[2], float v[3])
{
  const int face = cts_cube_item (cube->faces, cell);
  const int turn = cts_cube_item (cube->turns, face);
  float own[2];
  CTS_UNROLL
  for (int a = 0; a < 2; a++) {
    own[a] = (at[a] - cts_cube_pick (cube->centres, a, cell)) *
        cts_reciprocal (cts_cube_pick (cube->halves, a, cell));
    /* The plane ends a quarter turn from the face's centre. */
    if (cube->is_equiangular) {
      const float angle = .25f * cts_clampf (own[a], -1.99f, 1.99f);
      own[a] =
          cts_sinpi (angle) * cts_reciprocal (cts_sinpi (.5f - fabsf (angle)));
    }
    /* A position on an edge goes to the next face, and one on a corner's
     * diagonal to the next along x, whatever the rounding. */
    own[a] *= a ? 1.00001f : 1.00002f;
    own[a] = turn & CTS_FACE_MIRRORS_X << a ? -own[a] : own[a];
  }
  const float p = turn & CTS_FACE_TRANSPOSES ? own[1] : own[0];
  const float q = turn & CTS_FACE_TRANSPOSES ? own[0] : own[1];
  const float depth = face & 1 ? -1.f : 1.f;
  v[0] = face < 2 ? depth : p;
  v[1] = face >> 1 == 1 ? depth : q;
  v[2] = face < 2 ? p : (face < 4 ? q : depth);
}

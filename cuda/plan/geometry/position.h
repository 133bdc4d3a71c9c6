/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A position on its way from the output to the picture, with its Jacobian. */
#pragma once

#include "plan/portable.h"

typedef struct {
  float m[3][3];
} CtsHomography;

typedef struct {
  float at[2];
  float jacobian[2][2]; /* of at[a], for each output pixel along axis b */
  float bend[2]; /* the depth's slope over the depth, which finds far edges */
  bool exists; /* the map has such a point; known without the Jacobian */
  float coverage; /* the picture's share by the smooth edges; 0: do not read */
  float to_rim; /* output pixels to where a lens ends */
  float other_lens; /* the share of that to take from the other of two */
  float
      lens_ramp; /* that share before it is clipped; -CTS_FAR with no overlap */
  int face; /* the map is smooth only among positions that share this */
} CtsPosition;

/* Rays have x to the right, y down and z forward, and any length. */
typedef struct {
  float v[3];
  float jacobian[2][3]; /* for each output pixel along each axis */
} CtsRay;

/* Keeps positions and Jacobian where whole numbers and squares can hold them.
 */
#define CTS_FAR 4e6f

/* Starts a position at @x, @y and takes it through @map. */
CTS_INLINE CtsPosition
cts_position_project (const CtsHomography *map, float x, float y)
{
  const float (*m)[3] = map->m;
  const float depth = m[2][1] * y + (m[2][0] * x + m[2][2]);
  const float scale = cts_reciprocal (depth);
  CtsPosition pos;
  /* Within rounding of the horizon counts as on it. */
  pos.exists = depth > 2e-7f;
  pos.coverage = pos.exists ? 1.f : 0.f;
  pos.to_rim = CTS_FAR;
  pos.other_lens = 0.f;
  pos.lens_ramp = -CTS_FAR;
  pos.face = 0;
  CTS_UNROLL
  for (int a = 0; a < 2; a++) {
    pos.bend[a] = m[2][a] * scale;
    pos.at[a] = (m[a][1] * y + (m[a][0] * x + m[a][2])) * scale;
    CTS_UNROLL
    for (int b = 0; b < 2; b++)
      pos.jacobian[a][b] = (m[a][b] - pos.at[a] * m[2][b]) * scale;
  }
  return pos;
}

/* Moves @pos to @at, whose Jacobian along the position's old axes are
 * @jacobian. */
CTS_INLINE void
cts_position_move (
    CtsPosition *pos, const float at[2], const float jacobian[2][2])
{
  const CtsPosition before = *pos;
  CTS_UNROLL
  for (int a = 0; a < 2; a++) {
    pos->at[a] = at[a];
    CTS_UNROLL
    for (int b = 0; b < 2; b++)
      pos->jacobian[a][b] = jacobian[a][0] * before.jacobian[0][b] +
          jacobian[a][1] * before.jacobian[1][b];
  }
}

CTS_INLINE void
cts_position_require (CtsPosition *pos, bool condition)
{
  pos->exists &= condition;
  pos->coverage = condition ? pos->coverage : 0.f;
}

/* Takes @pos on through @map. */
CTS_INLINE void
cts_position_chain (CtsPosition *pos, const CtsHomography *map)
{
  const CtsPosition next = cts_position_project (map, pos->at[0], pos->at[1]);
  CTS_UNROLL
  for (int b = 0; b < 2; b++)
    pos->bend[b] +=
        next.bend[0] * pos->jacobian[0][b] + next.bend[1] * pos->jacobian[1][b];
  cts_position_move (pos, next.at, next.jacobian);
  cts_position_require (pos, next.exists);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A position on its way from the output to the picture, with its slopes. */
#pragma once

#include "plan/portable.h"

typedef struct {
  float m[3][3];
} CtsHomography;

typedef struct {
  float at[2];
  float slope[2][2]; /* of at[a], for each output pixel along axis b */
  float bend[2]; /* the depth's slope over the depth, which finds far edges */
  bool exists; /* the map has such a point; known without the slopes */
  float cover; /* the picture's share by the smooth edges; 0: do not read */
  float to_rim; /* output pixels to where a lens ends */
  float other_lens; /* the share of that to take from the other of two */
} CtsSpot;

/* Keeps positions and slopes where whole numbers and squares can hold them. */
#define CTS_FAR 4e6f

/* Starts a spot at @x, @y and takes it through @map. */
CTS_INLINE CtsSpot
cts_spot_project (const CtsHomography *map, float x, float y)
{
  const float (*m)[3] = map->m;
  const float depth = m[2][1] * y + (m[2][0] * x + m[2][2]);
  const float scale = cts_reciprocal (depth);
  CtsSpot spot;
  /* Within rounding of the horizon counts as on it. */
  spot.exists = depth > 2e-7f;
  spot.cover = spot.exists ? 1.f : 0.f;
  spot.to_rim = CTS_FAR;
  spot.other_lens = 0.f;
  CTS_UNROLL
  for (int a = 0; a < 2; a++) {
    spot.bend[a] = m[2][a] * scale;
    spot.at[a] = (m[a][1] * y + (m[a][0] * x + m[a][2])) * scale;
    CTS_UNROLL
    for (int b = 0; b < 2; b++)
      spot.slope[a][b] = (m[a][b] - spot.at[a] * m[2][b]) * scale;
  }
  return spot;
}

/* Moves @spot to @at, whose slopes along the spot's old axes are @slope. */
CTS_INLINE void
cts_spot_move (CtsSpot *spot, const float at[2], const float slope[2][2])
{
  const CtsSpot before = *spot;
  CTS_UNROLL
  for (int a = 0; a < 2; a++) {
    spot->at[a] = at[a];
    CTS_UNROLL
    for (int b = 0; b < 2; b++)
      spot->slope[a][b] =
          slope[a][0] * before.slope[0][b] + slope[a][1] * before.slope[1][b];
  }
}

CTS_INLINE void
cts_spot_require (CtsSpot *spot, bool condition)
{
  spot->exists &= condition;
  spot->cover = condition ? spot->cover : 0.f;
}

/* Takes @spot on through @map. */
CTS_INLINE void
cts_spot_chain (CtsSpot *spot, const CtsHomography *map)
{
  const CtsSpot next = cts_spot_project (map, spot->at[0], spot->at[1]);
  CTS_UNROLL
  for (int b = 0; b < 2; b++)
    spot->bend[b] +=
        next.bend[0] * spot->slope[0][b] + next.bend[1] * spot->slope[1][b];
  cts_spot_move (spot, next.at, next.slope);
  cts_spot_require (spot, next.exists);
}

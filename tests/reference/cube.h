/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cube maps, laid out as FFmpeg's v360 reads c3x2 and eac. */
#pragma once

#include <glib.h>
#include <math.h>

typedef struct {
  gboolean is_equiangular;
  double low[2], size[2]; /* of the picture */
} RefCube;

/* Of @cell, in reading order: its face's right, down and forward. */
static inline const double *
ref_cube_axis (const RefCube *cube, int cell, int axis)
{
  /* clang-format off */
  static const double axes[2][6][3][3] = {
    { { { 0, 0, -1 }, { 0, 1, 0 }, { 1, 0, 0 } },
      { { 0, 0, 1 }, { 0, 1, 0 }, { -1, 0, 0 } },
      { { 1, 0, 0 }, { 0, 0, 1 }, { 0, -1, 0 } },
      { { 1, 0, 0 }, { 0, 0, -1 }, { 0, 1, 0 } },
      { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } },
      { { -1, 0, 0 }, { 0, 1, 0 }, { 0, 0, -1 } } },
    { { { 0, 0, 1 }, { 0, 1, 0 }, { -1, 0, 0 } },
      { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } },
      { { 0, 0, -1 }, { 0, 1, 0 }, { 1, 0, 0 } },
      { { 0, 0, -1 }, { -1, 0, 0 }, { 0, 1, 0 } },
      { { 0, -1, 0 }, { -1, 0, 0 }, { 0, 0, -1 } },
      { { 0, 0, 1 }, { -1, 0, 0 }, { 0, -1, 0 } } },
  };
  /* clang-format on */
  return axes[cube->is_equiangular][cell][axis];
}

static inline double
ref_cube_along (const RefCube *cube, int cell, int axis, const double ray[3])
{
  const double *own = ref_cube_axis (cube, cell, axis);

  return own[0] * ray[0] + own[1] * ray[1] + own[2] * ray[2];
}

/* The position that is @share of the way across @cell. */
static inline double
ref_cube_place (const RefCube *cube, int cell, int axis, double share)
{
  const int i = axis ? cell / 3 : cell % 3, n = axis ? 2 : 3;
  const double size = cube->size[axis], start = ceil (size * i / n);

  if (!cube->is_equiangular)
    return cube->low[axis] + start +
        share * (fmin (ceil (size * (i + 1) / n), size) - start);
  return cube->low[axis] + 2 +
      (axis ? share * (size / 2 - 4) + i * size / 2
            : (i + share) * (size - 4) / 3);
}

static inline int
ref_cube_cell_of (const RefCube *cube, const double ray[3])
{
  int best = 0;

  for (int cell = 1; cell < 6; cell++)
    if (ref_cube_along (cube, cell, 2, ray) >
        ref_cube_along (cube, best, 2, ray))
      best = cell;
  return best;
}

/* Where @ray meets the plane of @cell's face. */
static inline void
ref_cube_land (const RefCube *cube, int cell, const double ray[3], double in[2])
{
  for (int axis = 0; axis < 2; axis++) {
    const double q = ref_cube_along (cube, cell, axis, ray) /
        ref_cube_along (cube, cell, 2, ray);

    in[axis] = ref_cube_place (cube, cell, axis,
        .5 + (cube->is_equiangular ? atan (q) / G_PI_2 : q / 2));
  }
}

/* The reverse. */
static inline void
ref_cube_ray (const RefCube *cube, int cell, const double in[2], double ray[3])
{
  double q[2];

  for (int axis = 0; axis < 2; axis++) {
    const double start = ref_cube_place (cube, cell, axis, 0);
    const double t =
        (in[axis] - start) / (ref_cube_place (cube, cell, axis, 1) - start) -
        .5;

    q[axis] =
        cube->is_equiangular ? tan (G_PI_2 * CLAMP (t, -.995, .995)) : 2 * t;
    /* Ties go outwards, and along x before y. */
    q[axis] *= 1 + (2 - axis) * 1e-5;
  }
  for (int i = 0; i < 3; i++)
    ray[i] = q[0] * ref_cube_axis (cube, cell, 0)[i] +
        q[1] * ref_cube_axis (cube, cell, 1)[i] +
        ref_cube_axis (cube, cell, 2)[i];
}

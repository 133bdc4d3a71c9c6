/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* 3x3 matrices in double precision, for planning. */
#pragma once

#include "plan/geometry/position.h"

G_BEGIN_DECLS

typedef struct {
  double m[3][3];
} CtsMatrix;

#define CTS_MATRIX_IDENTITY \
  ((CtsMatrix){ { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } } })

/* Applies @b, then @a. */
CtsMatrix cts_matrix_multiply (CtsMatrix a, CtsMatrix b);
double cts_matrix_determinant (CtsMatrix a);
/* Not finite where @a is singular. */
CtsMatrix cts_matrix_invert (CtsMatrix a);
/* @in and @out may be the same. */
void cts_matrix_apply (const CtsMatrix *a, const double in[3], double out[3]);

/* A right-handed turn about axis @a. */
CtsMatrix cts_matrix_turn (int a, double radians);

/* As maps of the plane. */

/* x' = @scale_x * x + @shift_x, and y likewise. */
CtsMatrix cts_matrix_stretch (
    double scale_x, double scale_y, double shift_x, double shift_y);
CtsMatrix cts_matrix_scaled (CtsMatrix a, double factor);
/* The divisor w at a point: positive on the side of the horizon that counts. */
double cts_matrix_depth (const CtsMatrix *a, const double point[2]);
/* FALSE where w is not positive. @in and @out may be the same. */
gboolean cts_matrix_project (
    const CtsMatrix *a, const double in[2], double out[2]);
/* Takes the unit square to the convex quadrilateral whose corners are x, y of
 * top-left, top-right, bottom-right and bottom-left, with w positive there. */
CtsMatrix cts_matrix_from_corners (const double corners[8]);

/* The `matrix` property's 6 or 9 numbers, scaled so that the largest is 1. */
CtsMatrix cts_matrix_from_numbers (const CtsNumbers *numbers);

/* By rows, scaled so that the last is 1 or -1 unless it is 0. */
void cts_matrix_export (CtsMatrix map, double values[9]);

/* In single precision. */
CtsHomography cts_homography_of (CtsMatrix map);

G_END_DECLS

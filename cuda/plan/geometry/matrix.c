/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/geometry/matrix.h"

CtsMatrix
cts_matrix_multiply (CtsMatrix a, CtsMatrix b)
{
  CtsMatrix product = { 0 };
  for (int r = 0; r < 3; r++)
    for (int c = 0; c < 3; c++)
      for (int k = 0; k < 3; k++)
        product.m[r][c] += a.m[r][k] * b.m[k][c];
  return product;
}

static double
cofactor (const CtsMatrix *a, int r, int c)
{
  const double *u = a->m[(r + 1) % 3], *v = a->m[(r + 2) % 3];
  return u[(c + 1) % 3] * v[(c + 2) % 3] - u[(c + 2) % 3] * v[(c + 1) % 3];
}

double
cts_matrix_determinant (CtsMatrix a)
{
  double sum = 0;
  for (int c = 0; c < 3; c++)
    sum += a.m[0][c] * cofactor (&a, 0, c);
  return sum;
}

CtsMatrix
cts_matrix_invert (CtsMatrix a)
{
  CtsMatrix inverse;
  double determinant = cts_matrix_determinant (a);
  for (int r = 0; r < 3; r++)
    for (int c = 0; c < 3; c++)
      inverse.m[c][r] = cofactor (&a, r, c) / determinant;
  return inverse;
}

void
cts_matrix_apply (const CtsMatrix *a, const double in[3], double out[3])
{
  const double x = in[0], y = in[1], z = in[2];
  for (int r = 0; r < 3; r++)
    out[r] = a->m[r][0] * x + a->m[r][1] * y + a->m[r][2] * z;
}

CtsMatrix
cts_matrix_turn (int a, double radians)
{
  const int b = (a + 1) % 3, c = (a + 2) % 3;
  CtsMatrix turn = CTS_MATRIX_IDENTITY;
  turn.m[b][b] = turn.m[c][c] = cos (radians);
  turn.m[c][b] = sin (radians);
  turn.m[b][c] = -turn.m[c][b];
  return turn;
}

CtsMatrix
cts_matrix_stretch (
    double scale_x, double scale_y, double shift_x, double shift_y)
{
  return (CtsMatrix){ { { scale_x, 0, shift_x }, { 0, scale_y, shift_y },
      { 0, 0, 1 } } };
}

CtsMatrix
cts_matrix_scaled (CtsMatrix a, double factor)
{
  for (int i = 0; i < 9; i++)
    a.m[i / 3][i % 3] *= factor;
  return a;
}

double
cts_matrix_depth (const CtsMatrix *a, const double point[2])
{
  return a->m[2][0] * point[0] + a->m[2][1] * point[1] + a->m[2][2];
}

gboolean
cts_matrix_project (const CtsMatrix *a, const double in[2], double out[2])
{
  double v[3] = { in[0], in[1], 1 };
  cts_matrix_apply (a, v, v);
  out[0] = v[0] / v[2];
  out[1] = v[1] / v[2];
  return v[2] > 0 && isfinite (out[0]) && isfinite (out[1]);
}

CtsMatrix
cts_matrix_from_corners (const double corners[8])
{
  /* The columns are multiples of the corners beside the first, less the first.
   * The opposite corner settles which multiples. */
  const double *p = corners, *q = p + 2, *r = p + 4, *s = p + 6;
  const double u[2] = { q[0] - r[0], q[1] - r[1] };
  const double v[2] = { s[0] - r[0], s[1] - r[1] };
  const double gap[2] = { p[0] - q[0] + r[0] - s[0],
    p[1] - q[1] + r[1] - s[1] };
  const double area = u[0] * v[1] - u[1] * v[0];
  const double g = (gap[0] * v[1] - gap[1] * v[0]) / area;
  const double h = (u[0] * gap[1] - u[1] * gap[0]) / area;

  CtsMatrix map = { { { 0 }, { 0 }, { g, h, 1 } } };
  for (int a = 0; a < 2; a++) {
    map.m[a][0] = q[a] * (g + 1) - p[a];
    map.m[a][1] = s[a] * (h + 1) - p[a];
    map.m[a][2] = p[a];
  }
  return map;
}

void
cts_matrix_export (CtsMatrix map, double values[9])
{
  const double unit = fabs (map.m[2][2]) > 1e-100 ? fabs (map.m[2][2]) : 1;
  for (int i = 0; i < 9; i++)
    values[i] = map.m[i / 3][i % 3] / unit;
}

CtsHomography
cts_homography_of (CtsMatrix map)
{
  CtsHomography result;
  for (int i = 0; i < 9; i++)
    result.m[i / 3][i % 3] = (float) CLAMP (map.m[i / 3][i % 3], -1e30, 1e30);
  return result;
}

CtsMatrix
cts_matrix_from_numbers (const CtsNumbers *numbers)
{
  CtsMatrix a = CTS_MATRIX_IDENTITY;
  double largest = numbers->count == 6 ? 1 : G_MINDOUBLE;
  for (int i = 0; i < numbers->count; i++) {
    a.m[i / 3][i % 3] = numbers->values[i];
    largest = MAX (largest, fabs (numbers->values[i]));
  }
  return cts_matrix_scaled (a, 1 / largest);
}

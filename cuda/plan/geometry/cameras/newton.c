/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/geometry/cameras/newton.h"

#define MAX_STEPS 40
#define MAX_HALVINGS 10
#define CLOSE_ENOUGH 1e-3

static double
measure (const CtsPosition *pos, const double target[2], double period,
    double gap[2])
{
  gap[0] = target[0] - pos->at[0];
  gap[1] = target[1] - pos->at[1];
  if (period > 0)
    gap[0] = remainder (gap[0], period);
  const double distance = sqrt (gap[0] * gap[0] + gap[1] * gap[1]);
  return pos->exists && isfinite (distance) ? distance : INFINITY;
}

double
cts_solve (CtsPositionFunc map, gconstpointer data, const double target[2],
    double period, double at[2])
{
  CtsPosition pos = map (data, at[0], at[1]);
  double gap[2], distance = measure (&pos, target, period, gap);

  for (int step = 0; step < MAX_STEPS && distance > CLOSE_ENOUGH; step++) {
    const double a = pos.jacobian[0][0], b = pos.jacobian[0][1];
    const double c = pos.jacobian[1][0], d = pos.jacobian[1][1];
    double dx = (d * gap[0] - b * gap[1]) / (a * d - b * c);
    double dy = (a * gap[1] - c * gap[0]) / (a * d - b * c);

    double next = INFINITY;
    for (int i = 0; i < MAX_HALVINGS && isfinite (dx + dy); i++) {
      pos = map (data, at[0] + dx, at[1] + dy);
      next = measure (&pos, target, period, gap);
      if (next < distance)
        break;
      dx /= 2;
      dy /= 2;
    }
    if (!(next < distance))
      break;
    at[0] += dx;
    at[1] += dy;
    distance = next;
  }
  return distance;
}

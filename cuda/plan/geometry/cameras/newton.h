/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Inverts maps numerically. */
#pragma once

#include "plan/geometry/position.h"

/* Newton's method, for a map with no formula for its inverse: moves @at to
 * where @map comes nearest to @target, among the points that exist, and returns
 * the distance left. Distances along x repeat with @period unless that is 0. */
typedef CtsPosition (*CtsPositionFunc) (gconstpointer data, double x, double y);
double cts_solve (CtsPositionFunc map, gconstpointer data,
    const double target[2], double period, double at[2]);

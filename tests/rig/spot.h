/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A soft spot on black, whose centre shows where a map has taken it to a small
 * part of a pixel. Frames are 8-bit and full-range, YUV or grey. */
#pragma once

#include "reference/image.h"

typedef struct {
  double x, y;
} Point;

/* In pixels. Lanczos itself displaces a smooth shape by up to 0.02 on an axis,
 * and rounding to 8 bits adds a little. */
#define SPOT_PRECISION 0.03

RefImage *spot_new (const GstVideoInfo *info, Point centre);

/* NaN in a black frame. */
Point spot_find (const RefImage *image);

/* FALSE for NaN. */
gboolean point_is_near (Point a, Point b, double distance);

/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spot.h"

#include "support/pattern.h"

#include <math.h>

#define SIGMA 3.0
#define PEAK 250.0

RefImage *
spot_new (const GstVideoInfo *info, Point centre)
{
  RefImage *image = pattern_new (PATTERN_GREY, info, 0);
  double *code = image->components[0].codes;

  for (int y = 0; y < info->height; y++)
    for (int x = 0; x < info->width; x++) {
      double r = hypot (x + 0.5 - centre.x, y + 0.5 - centre.y) / SIGMA;

      *code++ = round (PEAK * exp (-r * r / 2));
    }
  return image;
}

Point
spot_find (const RefImage *image)
{
  const double *code = image->components[0].codes;
  Point sum = { 0, 0 };
  double mass = 0;

  /* Squares give the faint rim, where rounding tells most, little say. */
  for (int y = 0; y < image->info.height; y++)
    for (int x = 0; x < image->info.width; x++, code++) {
      double weight = *code * *code;

      sum.x += weight * (x + 0.5);
      sum.y += weight * (y + 0.5);
      mass += weight;
    }
  return mass > 0 ? (Point){ sum.x / mass, sum.y / mass } : (Point){ NAN, NAN };
}

gboolean
point_is_near (Point a, Point b, double distance)
{
  return hypot (a.x - b.x, a.y - b.y) <= distance;
}

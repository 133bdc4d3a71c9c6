/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "zoneplate.h"

#include "reference/map.h"

#include <math.h>

#define MIDDLE 128
#define AMPLITUDE 100.0
#define WARP_MARGIN 3

void
zone_plate_draw (guint8 *data, gsize stride_bytes, int width, int height)
{
  /* The phase k r^2 advances by pi a pixel at r = half the diagonal. */
  double k = G_PI / hypot (width, height);

  for (int y = 0; y < height; y++, data += stride_bytes) {
    double dy = y + 0.5 - height / 2.0;

    for (int x = 0; x < (width + 1) / 2; x++) {
      double dx = x + 0.5 - width / 2.0;

      data[x] = data[width - 1 - x] =
          (guint8) lround (MIDDLE + AMPLITUDE * cos (k * (dx * dx + dy * dy)));
    }
  }
}

double
zone_plate_aliasing_db (const guint8 *data, gsize stride_bytes, int width,
    int height, double reduction, int margin)
{
  double beyond = 1.5 / reduction * hypot (width, height) / 2;
  double power = 0, count = 0;

  for (int y = margin; y < height - margin; y++) {
    for (int x = margin; x < width - margin; x++) {
      double left = data[y * stride_bytes + x] - MIDDLE;

      /* The frequency along an axis grows with the distance along it. */
      if (fabs (x + 0.5 - width / 2.0) > beyond ||
          fabs (y + 0.5 - height / 2.0) > beyond) {
        power += left * left;
        count++;
      }
    }
  }
  return 10 * log10 (power / count / (AMPLITUDE * AMPLITUDE / 2));
}

static gboolean
is_well_inside (const RefMap *map, const double at[2])
{
  for (int dy = -WARP_MARGIN; dy <= WARP_MARGIN; dy += 2 * WARP_MARGIN)
    for (int dx = -WARP_MARGIN; dx <= WARP_MARGIN; dx += 2 * WARP_MARGIN)
      if (ref_map_coverage (map, (double[]){ at[0] + dx, at[1] + dy }, TRUE) <
          1)
        return FALSE;
  return TRUE;
}

double
zone_plate_warp_aliasing_db (
    const RefJob *job, const RefComponent *luma, double times)
{
  RefMap map = ref_map_of (job);
  double diagonal = hypot (job->in.width, job->in.height);
  double power = 0, count = 0;

  for (int y = 0; y < luma->height; y++) {
    for (int x = 0; x < luma->width; x++) {
      double at[2] = { x + 0.5, y + 0.5 }, in[2], j[2][2], fx, fy;

      if (!is_well_inside (&map, at) || !ref_map_back (&map, at, in) ||
          !ref_map_jacobian (&map, at, j))
        continue;
      /* Cycles for each input pixel. The output's limit is 0.5 for each of its
       * own. */
      fx = (in[0] - job->in.width / 2.0) / diagonal;
      fy = (in[1] - job->in.height / 2.0) / diagonal;
      if (fabs (fx * j[0][0] + fy * j[1][0]) > times / 2 ||
          fabs (fx * j[0][1] + fy * j[1][1]) > times / 2) {
        power += pow (luma->codes[y * luma->width + x] - MIDDLE, 2);
        count++;
      }
    }
  }
  return 10 * log10 (power / count / (AMPLITUDE * AMPLITUDE / 2));
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metadata/box.h"

#include <math.h>

/* Keeps a box's corners within the range of an int. */
#define MAX_COORDINATE 1e8

/* Maps the line from @centre - @half to @centre + @half, and gives the vector
 * between its ends. */
static gboolean
map_line (const CtsPlan *plan, const double centre[2], const double half[2],
    double line[2])
{
  const double start[2] = { centre[0] - half[0], centre[1] - half[1] };
  const double end[2] = { centre[0] + half[0], centre[1] + half[1] };
  double from[2];

  if (!cts_plan_map_point (plan, start, from) ||
      !cts_plan_map_point (plan, end, line))
    return FALSE;
  line[0] -= from[0];
  line[1] -= from[1];
  return TRUE;
}

gboolean
cts_box_map (CtsBox *box, const CtsPlan *plan)
{
  const double c = cos (box->angle), s = sin (box->angle);
  const double w = box->rect.width / 2., h = box->rect.height / 2.;
  const double centre[2] = { box->rect.x + w, box->rect.y + h };
  double at[2], across[2], down[2];

  if (!cts_plan_map_point (plan, centre, at) ||
      !map_line (plan, centre, (const double[2]){ c * w, s * w }, across) ||
      !map_line (plan, centre, (const double[2]){ -s * h, c * h }, down))
    return FALSE;

  const double width = hypot (across[0], across[1]),
               height = hypot (down[0], down[1]);
  if (!(fabs (at[0]) + fabs (at[1]) + width + height < MAX_COORDINATE))
    return FALSE;
  *box = (CtsBox){
    { (int) lround (at[0] - width / 2), (int) lround (at[1] - height / 2),
        MAX ((int) lround (width), 1), MAX ((int) lround (height), 1) },
    atan2 (across[1], across[0])
  };
  return TRUE;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/geometry/remap-table.h"

CtsMap *
cts_map_new (int width, int height, float *positions)
{
  CtsMap *map = g_atomic_rc_box_new (CtsMap);
  *map = (CtsMap){ width, height, positions };
  return map;
}

CtsMap *
cts_map_ref (CtsMap *map)
{
  return g_atomic_rc_box_acquire (map);
}

static void
clear_map (gpointer map)
{
  g_free (((CtsMap *) map)->positions);
}

void
cts_map_unref (CtsMap *map)
{
  g_atomic_rc_box_release_full (map, clear_map);
}

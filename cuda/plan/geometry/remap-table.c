/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/geometry/remap-table.h"

CtsRemapTable *
cts_remap_table_new (int width, int height, float *positions)
{
  CtsRemapTable *map = g_atomic_rc_box_new (CtsRemapTable);
  *map = (CtsRemapTable){ width, height, positions };
  return map;
}

CtsRemapTable *
cts_remap_table_ref (CtsRemapTable *map)
{
  return g_atomic_rc_box_acquire (map);
}

static void
clear_map (gpointer map)
{
  g_free (((CtsRemapTable *) map)->positions);
}

void
cts_remap_table_unref (CtsRemapTable *map)
{
  g_atomic_rc_box_release_full (map, clear_map);
}

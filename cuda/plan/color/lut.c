/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/color/ops.h"

#include <string.h>

#include "plan/error.h"

static gboolean
copy_table (
    CtsLutTable *to, const CtsLutTable *from, CtsLutId id, GError **error)
{
  const int max_size = id == CTS_LUT_1D ? CTS_MAX_LUT_1D : CTS_MAX_LUT_3D;
  if (from->size < 2 || from->size > max_size)
    return cts_refuse (error, "A table's size must be from 2 to %d, not %d",
        max_size, from->size);
  for (int c = 0; c < 3; c++)
    if (!isfinite (from->hi[c] - from->lo[c]) ||
        !(from->hi[c] - from->lo[c] > 1e-9f))
      return cts_refuse (error, "A table's domain, %g to %g, is empty",
          from->lo[c], from->hi[c]);

  const gsize side = from->size;
  const gsize n = id == CTS_LUT_1D ? side : side * side * side;
  float *entries = g_try_new0 (float, 4 * n);
  if (!entries) {
    g_set_error (error, CTS_ERROR, CTS_ERROR_MEMORY,
        "Not enough memory for a table of size %d", from->size);
    return FALSE;
  }
  for (gsize i = 0; i < n; i++)
    memcpy (entries + 4 * i, from->entries + 3 * i, 3 * sizeof (float));
  *to = *from;
  to->entries = entries;
  return TRUE;
}

CtsLut *
cts_lut_new (const CtsLutTable tables[CTS_N_LUTS], GError **error)
{
  CtsLut *lut = g_atomic_rc_box_new0 (CtsLut);
  for (int id = 0; lut && id < CTS_N_LUTS; id++)
    if (tables[id].size &&
        !copy_table (&lut->tables[id], &tables[id], id, error))
      g_clear_pointer (&lut, cts_lut_unref);
  return lut;
}

CtsLut *
cts_lut_ref (CtsLut *lut)
{
  return g_atomic_rc_box_acquire (lut);
}

static void
clear_lut (gpointer data)
{
  CtsLut *lut = data;
  for (int id = 0; id < CTS_N_LUTS; id++)
    g_free (lut->tables[id].entries);
}

void
cts_lut_unref (CtsLut *lut)
{
  g_atomic_rc_box_release_full (lut, clear_lut);
}

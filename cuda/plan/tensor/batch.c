/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/tensor/batch.h"

#include <string.h>

#include "plan/filter/axis-setup.h"
#include "plan/geometry/warp-setup.h"

static gboolean
place_regions (CtsBatch *batch, const CtsRegion *regions, GError **error)
{
  const CtsLayout *slots = batch->plan->slots;
  CtsSettings settings = batch->plan->settings;

  settings.has_region = TRUE;
  for (int i = 0; i < batch->n_regions; i++) {
    settings.region = batch->items[i].region = regions[i];
    if (!cts_geometry_init (&batch->items[i].geometry, &settings,
            &slots[CTS_SLOT_INPUT], &slots[CTS_SLOT_OUTPUT], error))
      return FALSE;
  }
  return TRUE;
}

CtsBatch *
cts_batch_new (
    CtsPlan *plan, const CtsRegion *regions, int n_regions, GError **error)
{
  g_autoptr (CtsBatch) batch = g_atomic_rc_box_alloc (
      sizeof (CtsBatch) + n_regions * sizeof batch->items[0]);

  batch->plan = cts_plan_ref (plan);
  batch->n_regions = n_regions;
  return n_regions == 0 || place_regions (batch, regions, error)
      ? g_steal_pointer (&batch)
      : NULL;
}

CtsBatch *
cts_batch_ref (CtsBatch *batch)
{
  return g_atomic_rc_box_acquire (batch);
}

static void
clear_batch (gpointer batch)
{
  cts_plan_unref (((CtsBatch *) batch)->plan);
}

void
cts_batch_unref (CtsBatch *batch)
{
  g_atomic_rc_box_release_full (batch, clear_batch);
}

int
cts_batch_get_length (const CtsBatch *batch)
{
  return MAX (batch->n_regions, 1);
}

CtsPlan *
cts_batch_plan_item (const CtsBatch *batch, int item, GError **error)
{
  const CtsLayout *slots = batch->plan->slots;
  if (batch->n_regions == 0)
    return cts_plan_ref (batch->plan);

  CtsSettings settings = batch->plan->settings;
  settings.has_region = TRUE;
  settings.region = batch->items[item].region;
  return cts_plan_new (
      &settings, &slots[CTS_SLOT_INPUT], &slots[CTS_SLOT_OUTPUT], error);
}

gboolean
cts_batch_get_homography (const CtsBatch *batch, int item, double matrix[9])
{
  const CtsGeometry *geometry = batch->n_regions
      ? &batch->items[item].geometry
      : &batch->plan->mapping->geometry;
  cts_matrix_export (geometry->to_input, matrix);
  return geometry->camera.sensor == CTS_SENSOR_NONE && !geometry->is_empty;
}

gboolean
cts_batch_describe (
    const CtsBatch *batch, const CtsStep *step, CtsItem *items, GError **error)
{
  const CtsSettings *settings = &batch->plan->settings;
  const gboolean is_warp = step->kind == CTS_STEP_WARP;
  CtsStep own = *step;

  for (int i = 0; i < batch->n_regions; i++) {
    CtsItem *item = &items[i];
    own.geometry = batch->items[i].geometry;
    if (own.geometry.is_empty) {
      memset (item, 0, sizeof *item);
      item->is_empty = true;
      continue;
    }
    item->is_empty = false;
    cts_warp_init (&own, settings);
    if (!is_warp && !cts_separable_init (&own, settings, error))
      return FALSE;
    if (is_warp)
      item->warp.map = own.warp;
    for (int s = 0; s < CTS_N_SOURCES; s++) {
      const CtsSource *source = &own.passes[0].sources[s];
      if (is_warp)
        item->warp.planes[s] = source->plane;
      else
        for (int a = 0; a < 2; a++)
          item->filter[s][a].axis = source->axes[a];
    }
  }
  return TRUE;
}

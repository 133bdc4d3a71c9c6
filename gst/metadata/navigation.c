/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metadata/navigation.h"

#include "metadata/item-meta.h"

#include <math.h>

void
cts_points_init (CtsPoints *self)
{
  g_mutex_init (&self->lock);
  self->map = (CtsPointMap){ 0 };
}

void
cts_points_clear (CtsPoints *self)
{
  g_clear_pointer (&self->map.batch, cts_batch_unref);
  g_mutex_clear (&self->lock);
}

void
cts_points_set (CtsPoints *self, CtsPointMap map)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  if (map.batch)
    cts_batch_ref (map.batch);
  g_clear_pointer (&self->map.batch, cts_batch_unref);
  self->map = map;
}

static gboolean
project (const CtsBatch *batch, int item, const double from[2], double to[2],
    gboolean back)
{
  g_autoptr (CtsPlan) plan = cts_batch_plan_item (batch, item, NULL);
  return plan &&
      (back ? cts_plan_unmap_point : cts_plan_map_point) (plan, from, to) &&
      isfinite (to[0]) && isfinite (to[1]);
}

static GstStructure *
new_point (const double at[2])
{
  return gst_structure_new (
      "point", "x", G_TYPE_DOUBLE, at[0], "y", G_TYPE_DOUBLE, at[1], NULL);
}

GstStructure *
cts_points_map (CtsPoints *self, double x, double y, gboolean back)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const double from[2] = { x, y };
  double to[2];

  return self->map.shown && project (self->map.batch, 0, from, to, back)
      ? new_point (to)
      : NULL;
}

GstStructure *
cts_points_unmap_buffer (
    GstBuffer *buffer, guint64 maker, guint item, double x, double y)
{
  const CtsBatch *batch = cts_item_meta_get_batch (buffer, maker);
  const double from[2] = { x, y };
  double to[2];

  if (!batch)
    return item == 0 ? new_point (from) : NULL;
  return item < (guint) cts_batch_get_length (batch) &&
          project (batch, (int) item, from, to, TRUE)
      ? new_point (to)
      : NULL;
}

/* Mouse, scroll and touch events all keep their position in these fields. */
GstEvent *
cts_points_unmap_event (CtsPoints *self, GstEvent *event)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const GstStructure *fields = gst_event_get_structure (event);
  const CtsPointMap *map = &self->map;
  double from[2], to[2];

  if (!map->batch || !fields ||
      !gst_structure_get_double (fields, "pointer_x", &from[0]) ||
      !gst_structure_get_double (fields, "pointer_y", &from[1]))
    return event;
  if (!project (map->batch, 0, from, to, TRUE)) {
    gst_event_unref (event);
    return NULL;
  }
  event = gst_event_make_writable (event);
  gst_structure_set (gst_event_writable_structure (event), "pointer_x",
      G_TYPE_DOUBLE, to[0] - map->origin[0], "pointer_y", G_TYPE_DOUBLE,
      to[1] - map->origin[1], NULL);
  return event;
}

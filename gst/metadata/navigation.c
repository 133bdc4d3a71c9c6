/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metadata/navigation.h"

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
  g_clear_pointer (&self->map.plan, cts_plan_unref);
  g_mutex_clear (&self->lock);
}

void
cts_points_set (CtsPoints *self, CtsPointMap map)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  if (map.plan)
    cts_plan_ref (map.plan);
  g_clear_pointer (&self->map.plan, cts_plan_unref);
  self->map = map;
}

static gboolean
project (
    const CtsPointMap *map, const double from[2], double to[2], gboolean back)
{
  return (back ? cts_plan_unmap_point : cts_plan_map_point) (
             map->plan, from, to) &&
      isfinite (to[0]) && isfinite (to[1]);
}

GstStructure *
cts_points_map (CtsPoints *self, double x, double y, gboolean back)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const double from[2] = { x, y };
  double to[2];

  if (!self->map.shown || !project (&self->map, from, to, back))
    return NULL;
  return gst_structure_new (
      "point", "x", G_TYPE_DOUBLE, to[0], "y", G_TYPE_DOUBLE, to[1], NULL);
}

/* Mouse, scroll and touch events all keep their position in these fields. */
GstEvent *
cts_points_unmap_event (CtsPoints *self, GstEvent *event)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const GstStructure *fields = gst_event_get_structure (event);
  const CtsPointMap *map = &self->map;
  double from[2], to[2];

  if (!map->plan || !fields ||
      !gst_structure_get_double (fields, "pointer_x", &from[0]) ||
      !gst_structure_get_double (fields, "pointer_y", &from[1]))
    return event;
  if (!project (map, from, to, TRUE)) {
    gst_event_unref (event);
    return NULL;
  }
  event = gst_event_make_writable (event);
  gst_structure_set (gst_event_writable_structure (event), "pointer_x",
      G_TYPE_DOUBLE, to[0] - map->origin[0], "pointer_y", G_TYPE_DOUBLE,
      to[1] - map->origin[1], NULL);
  return event;
}

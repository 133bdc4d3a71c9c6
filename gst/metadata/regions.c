/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metadata/regions.h"

#include "metadata/analytics.h"

#include <math.h>

void
cts_regions_clear (CtsRegions *self)
{
  g_clear_pointer (&self->boxes, g_array_unref);
  g_clear_pointer (&self->ids, g_array_unref);
}

gboolean
cts_regions_check (const CtsProperties *properties, GError **error)
{
  const GArray *list = properties->regions;
  guint finite = 0;

  if (!list)
    return TRUE;
  while (finite < list->len && isfinite (g_array_index (list, double, finite)))
    finite++;

  if (properties->region_metas)
    g_set_error_literal (error, CTS_ERROR, CTS_ERROR_SETTINGS,
        "regions and region-metas cannot both be set");
  else if (list->len % 4 != 0)
    g_set_error (error, CTS_ERROR, CTS_ERROR_SETTINGS,
        "regions takes 4 numbers for each region, and has %u", list->len);
  else if (list->len / 4 > CTS_MAX_ITEMS)
    g_set_error (error, CTS_ERROR, CTS_ERROR_SETTINGS,
        "regions has %u regions, and the limit is %d", list->len / 4,
        CTS_MAX_ITEMS);
  else if (finite < list->len)
    g_set_error (error, CTS_ERROR, CTS_ERROR_SETTINGS,
        "Value %u of regions is not a finite number", finite + 1);
  else
    return TRUE;
  return FALSE;
}

static void
add (CtsRegions *self, int id, CtsRegion box)
{
  g_array_append_val (self->boxes, box);
  g_array_append_val (self->ids, id);
}

static void
add_rect (gpointer self, int id, CtsRect rect)
{
  add (self, id, (CtsRegion){ rect.x, rect.y, rect.width, rect.height });
}

static void
add_listed (CtsRegions *self, const CtsProperties *properties, CtsRect window)
{
  const gboolean fractions = properties->settings.normalized_coords;
  const double across = fractions ? window.width : 1,
               down = fractions ? window.height : 1;

  for (gsize i = 0; i < properties->regions->len / 4; i++) {
    const double *own = &g_array_index (properties->regions, double, 4 * i);
    add (self, (int) i,
        (CtsRegion){ window.x + own[0] * across, window.y + own[1] * down,
            own[2] * across, own[3] * down });
  }
}

/* Detectors store a box that starts before the frame as a negative number. */
static void
add_metas (CtsRegions *self, GstBuffer *buffer)
{
  gpointer state = NULL;
  GstMeta *meta;

  while ((meta = gst_buffer_iterate_meta (buffer, &state))) {
    const GstVideoRegionOfInterestMeta *roi = (gpointer) meta;
    if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
      add_rect (self, roi->id,
          (CtsRect){ (int) roi->x, (int) roi->y, (int) roi->w, (int) roi->h });
    else if (cts_analytics_is_meta (meta))
      cts_analytics_for_each_box (meta, add_rect, self);
  }
}

gboolean
cts_regions_collect (CtsRegions *self, const CtsProperties *properties,
    CtsRect window, GstBuffer *buffer, GError **error)
{
  const double margin = properties->region_margin;

  if (!self->boxes)
    *self = (CtsRegions){ g_array_new (FALSE, FALSE, sizeof (CtsRegion)),
      g_array_new (FALSE, FALSE, sizeof (int)) };
  g_array_set_size (self->boxes, 0);
  g_array_set_size (self->ids, 0);
  if (properties->regions)
    add_listed (self, properties, window);
  else
    add_metas (self, buffer);

  if (self->boxes->len > CTS_MAX_ITEMS) {
    g_set_error (error, CTS_ERROR, CTS_ERROR_LAYOUT,
        "The frame has %u regions, and the limit is %d", self->boxes->len,
        CTS_MAX_ITEMS);
    return FALSE;
  }
  for (guint i = 0; i < self->boxes->len; i++) {
    CtsRegion *box = &g_array_index (self->boxes, CtsRegion, i);
    *box = (CtsRegion){ box->x - margin * box->width,
      box->y - margin * box->height, (1 + 2 * margin) * box->width,
      (1 + 2 * margin) * box->height };
  }
  return TRUE;
}

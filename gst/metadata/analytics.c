/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An entry cannot be taken out of an analytics meta, so a new meta is built of
 * those that stay. */
#include "metadata/analytics.h"

#ifdef HAVE_ANALYTICS

#include "metadata/box.h"

#include <gst/analytics/analytics.h>
#include <string.h>

typedef struct {
  GstAnalyticsMtd from, to; /* @to has no meta unless the entry is carried */
  const GstAnalyticsMtdImpl *kind;
} Entry;

gboolean
cts_analytics_is_meta (const GstMeta *meta)
{
  return meta->info->api == GST_ANALYTICS_RELATION_META_API_TYPE;
}

/* NULL for an entry that an earlier transform has given up on. */
static const GstAnalyticsMtdImpl *
kind_of (GstAnalyticsMtd *mtd)
{
  return (const GstAnalyticsMtdImpl *) gst_analytics_mtd_get_mtd_type (mtd);
}

static gboolean
is_box (const Entry *entry)
{
  return (GstAnalyticsMtdType) entry->kind ==
      gst_analytics_od_mtd_get_mtd_type ();
}

static void
carry_box (Entry *entry, const CtsPlan *plan, GstAnalyticsRelationMeta *out)
{
  const GQuark label = gst_analytics_od_mtd_get_obj_type (&entry->from);
  CtsRect bounds, shown;
  float confidence;

  gst_analytics_od_mtd_get_location (&entry->from, &bounds.x, &bounds.y,
      &bounds.width, &bounds.height, &confidence);
  if (!cts_plan_map_rect (plan, &bounds, &shown))
    return;
#if GST_CHECK_VERSION(1, 26, 0)
  CtsBox box;
  float angle;
  gst_analytics_od_mtd_get_oriented_location (&entry->from, &box.rect.x,
      &box.rect.y, &box.rect.width, &box.rect.height, &angle, &confidence);
  box.angle = angle;
  if (angle != 0 && cts_box_map (&box, plan)) {
    gst_analytics_relation_meta_add_oriented_od_mtd (out, label, box.rect.x,
        box.rect.y, box.rect.width, box.rect.height, (float) box.angle,
        confidence, &entry->to);
    return;
  }
#endif
  gst_analytics_relation_meta_add_od_mtd (out, label, shown.x, shown.y,
      shown.width, shown.height, confidence, &entry->to);
}

static void
copy_data (Entry *entry, GstAnalyticsMtd *from, GstAnalyticsRelationMeta *out)
{
  const gsize size = gst_analytics_mtd_get_size (from);
  memcpy (
      gst_analytics_relation_meta_add_mtd (out, entry->kind, size, &entry->to),
      gst_analytics_relation_meta_get_mtd_data (from->meta, from->id), size);
}

/* Takes entry @index from @transformed, if its transform has kept it. */
static void
copy_transformed (
    Entry *entry, guint index, GstBuffer *transformed, GstBuffer *out)
{
  GstAnalyticsMtd from = { index,
    gst_buffer_get_analytics_relation_meta (transformed) };
  if (!from.meta || index >= gst_analytics_relation_get_length (from.meta) ||
      kind_of (&from) != entry->kind)
    return;
  copy_data (entry, &from, gst_buffer_get_analytics_relation_meta (out));
  /* The copy takes its own references to masks and tensors. */
  entry->kind->mtd_meta_transform (out, &entry->to, transformed,
      g_quark_from_static_string ("gst-copy"),
      &(GstMetaTransformCopy){ FALSE, 0, -1 });
}

static GstAnalyticsRelTypes
relation_of (const Entry *a, const Entry *b)
{
  return gst_analytics_relation_meta_get_relation (
      a->from.meta, a->from.id, b->from.id);
}

/* Whether @entry describes boxes, as a class or a track does, and all of them
 * are gone. */
static gboolean
is_orphan (const Entry *entry, const GArray *entries)
{
  gboolean has_box = FALSE;
  for (guint i = 0; i < entries->len; i++) {
    const Entry *other = &g_array_index (entries, Entry, i);
    if (!is_box (other) ||
        !(relation_of (entry, other) | relation_of (other, entry)))
      continue;
    if (other->to.meta)
      return FALSE;
    has_box = TRUE;
  }
  return has_box;
}

static void
copy_relations (const GArray *entries, GstAnalyticsRelationMeta *out)
{
  for (guint i = 0; i < entries->len; i++)
    for (guint j = 0; j < entries->len; j++) {
      const Entry *a = &g_array_index (entries, Entry, i),
                  *b = &g_array_index (entries, Entry, j);
      if (a->to.meta && b->to.meta && relation_of (a, b))
        gst_analytics_relation_meta_set_relation (
            out, relation_of (a, b), a->to.id, b->to.id);
    }
}

void
cts_analytics_carry (
    GstMeta *meta, GstBuffer *transformed, const CtsPlan *plan, GstBuffer *out)
{
  GstAnalyticsRelationMeta *from = (GstAnalyticsRelationMeta *) meta;
  GstAnalyticsRelationMeta *to = gst_buffer_get_analytics_relation_meta (out);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  if (!to)
    to = gst_buffer_add_analytics_relation_meta (out);
  for (guint id = 0; id < gst_analytics_relation_get_length (from); id++) {
    Entry entry = { .from = { id, from } };
    entry.kind = kind_of (&entry.from);
    if (is_box (&entry))
      carry_box (&entry, plan, to);
    if (entry.kind)
      g_array_append_val (entries, entry);
  }
  for (guint i = 0; i < entries->len; i++) {
    Entry *entry = &g_array_index (entries, Entry, i);
    if (is_box (entry) || is_orphan (entry, entries))
      continue;
    if (entry->kind->mtd_meta_transform)
      copy_transformed (entry, i, transformed, out);
    else
      copy_data (entry, &entry->from, to);
  }
  copy_relations (entries, to);
}

void
cts_analytics_for_each_box (GstMeta *meta,
    void (*visit) (gpointer data, int id, CtsRect bounds), gpointer data)
{
  GstAnalyticsRelationMeta *all = (GstAnalyticsRelationMeta *) meta;

  for (guint id = 0; id < gst_analytics_relation_get_length (all); id++) {
    Entry entry = { .from = { id, all } };
    CtsRect bounds;
    float confidence;

    entry.kind = kind_of (&entry.from);
    if (is_box (&entry) &&
        gst_analytics_od_mtd_get_location (&entry.from, &bounds.x, &bounds.y,
            &bounds.width, &bounds.height, &confidence))
      visit (data, (int) id, bounds);
  }
}

#else

void
cts_analytics_for_each_box (GstMeta *meta,
    void (*visit) (gpointer data, int id, CtsRect bounds), gpointer data)
{
}

gboolean
cts_analytics_is_meta (const GstMeta *meta)
{
  return FALSE;
}

void
cts_analytics_carry (
    GstMeta *meta, GstBuffer *transformed, const CtsPlan *plan, GstBuffer *out)
{
}

#endif

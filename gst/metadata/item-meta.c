/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metadata/item-meta.h"

#include "properties/param-specs.h"

#define NAME "CudaTexScaleMeta"
#define POINTER "device-pointer"

typedef struct {
  GstMeta parent;
  guint64 maker;
  CtsBatch *batch;
} BatchMeta;

static const GstMetaInfo *public_info, *batch_info;

/* The two types */

static gboolean
batch_meta_init (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  ((BatchMeta *) meta)->batch = NULL;
  return TRUE;
}

static void
batch_meta_free (GstMeta *meta, GstBuffer *buffer)
{
  g_clear_pointer (&((BatchMeta *) meta)->batch, cts_batch_unref);
}

static void
hold_batch (BatchMeta *meta, guint64 maker, CtsBatch *batch)
{
  cts_batch_ref (batch);
  g_clear_pointer (&meta->batch, cts_batch_unref);
  meta->batch = batch;
  meta->maker = maker;
}

static GstMeta *
ensure_meta (GstBuffer *buffer, const GstMetaInfo *info)
{
  GstMeta *meta = gst_buffer_get_meta (buffer, info->api);
  return meta ? meta : gst_buffer_add_meta (buffer, info, NULL);
}

static gboolean
batch_meta_transform (
    GstBuffer *to, GstMeta *meta, GstBuffer *from, GQuark type, gpointer data)
{
  const BatchMeta *own = (const BatchMeta *) meta;
  if (!GST_META_TRANSFORM_IS_COPY (type))
    return FALSE;
  hold_batch (
      (BatchMeta *) ensure_meta (to, batch_info), own->maker, own->batch);
  return TRUE;
}

static gboolean
share_memory (GstBuffer *a, GstBuffer *b)
{
  return gst_buffer_n_memory (a) == 1 && gst_buffer_n_memory (b) == 1 &&
      gst_buffer_peek_memory (a, 0) == gst_buffer_peek_memory (b, 0);
}

/* A copy of the pixels lies elsewhere. */
static gboolean
public_meta_transform (GstBuffer *to, GstCustomMeta *meta, GstBuffer *from,
    GQuark type, gpointer data, gpointer unused)
{
  if (!GST_META_TRANSFORM_IS_COPY (type))
    return FALSE;
  const GstStructure *fields = gst_custom_meta_get_structure (meta);
  GstStructure *copy = gst_custom_meta_get_structure (
      (GstCustomMeta *) ensure_meta (to, public_info));

  gst_structure_remove_all_fields (copy);
  for (int i = 0; i < gst_structure_n_fields (fields); i++) {
    const char *name = gst_structure_nth_field_name (fields, i);
    if (!g_str_equal (name, POINTER) || share_memory (to, from))
      gst_structure_set_value (
          copy, name, gst_structure_get_value (fields, name));
  }
  return TRUE;
}

/* With no tags, both go on through elements that know nothing of them. */
void
cts_item_meta_register (void)
{
  static const char *no_tags[] = { NULL };
  public_info = gst_meta_register_custom (
      NAME, no_tags, public_meta_transform, NULL, NULL);
  batch_info = gst_meta_register (
      gst_meta_api_type_register ("CtsBatchMetaAPI", no_tags), "CtsBatchMeta",
      sizeof (BatchMeta), batch_meta_init, batch_meta_free,
      batch_meta_transform);
}

gboolean
cts_item_meta_is (const GstMeta *meta)
{
  return meta->info == public_info || meta->info == batch_info;
}

const CtsBatch *
cts_item_meta_get_batch (GstBuffer *buffer, guint64 maker)
{
  const BatchMeta *meta =
      (const BatchMeta *) gst_buffer_get_meta (buffer, batch_info->api);
  return meta && meta->maker == maker ? meta->batch : NULL;
}

/* The structure. Building its arrays costs as much as a small frame does, so
 * those that are there are written over. */

/* The array in @field, if it has @count values of @type. */
static const GValue *
find_array (
    const GstStructure *fields, const char *field, guint count, GType type)
{
  const GValue *array = gst_structure_get_value (fields, field);
  if (!array || !GST_VALUE_HOLDS_ARRAY (array) ||
      gst_value_array_get_size (array) != count)
    return NULL;
  return G_VALUE_TYPE (gst_value_array_get_value (array, 0)) == type ? array
                                                                     : NULL;
}

/* @matrix may be NULL. */
static void
put_matrix (GstStructure *fields, const char *field, const double matrix[9])
{
  const GValue *array =
      matrix ? find_array (fields, field, 9, G_TYPE_DOUBLE) : NULL;
  GValue made = G_VALUE_INIT;

  if (!matrix) {
    gst_structure_remove_field (fields, field);
  } else if (array) {
    for (guint i = 0; i < 9; i++)
      g_value_set_double (
          (GValue *) gst_value_array_get_value (array, i), matrix[i]);
  } else {
    cts_array_append_doubles (g_value_init (&made, GST_TYPE_ARRAY), matrix, 9);
    gst_structure_take_value (fields, field, &made);
  }
}

static const GValue *
ensure_items (GstStructure *fields, int count)
{
  const GValue *found = find_array (fields, "items", count, GST_TYPE_STRUCTURE);
  GValue array = G_VALUE_INIT;

  if (found)
    return found;
  g_value_init (&array, GST_TYPE_ARRAY);
  for (int i = 0; i < count; i++) {
    GValue item = G_VALUE_INIT;
    g_value_take_boxed (g_value_init (&item, GST_TYPE_STRUCTURE),
        gst_structure_new_empty ("item"));
    gst_value_array_append_and_take_value (&array, &item);
  }
  gst_structure_take_value (fields, "items", &array);
  return gst_structure_get_value (fields, "items");
}

static void
describe (GstStructure *fields, const CtsItemMeta *meta)
{
  const int count = cts_batch_get_length (meta->batch);
  double matrix[9];

  gst_structure_set (fields, "count", G_TYPE_INT, count, NULL);
  const GValue *items = ensure_items (fields, count);
  for (int i = 0; i < count; i++) {
    GstStructure *item =
        g_value_get_boxed (gst_value_array_get_value (items, i));
    gst_structure_set (
        item, "id", G_TYPE_INT, meta->ids ? meta->ids[i] : -1, NULL);
    put_matrix (item, "matrix",
        cts_batch_get_homography (meta->batch, i, matrix) ? matrix : NULL);
  }
  put_matrix (fields, "camera-matrix",
      cts_plan_get_camera_matrix (meta->plan, matrix) ? matrix : NULL);
  if (meta->device_pointer)
    gst_structure_set (
        fields, POINTER, G_TYPE_UINT64, meta->device_pointer, NULL);
  else
    gst_structure_remove_field (fields, POINTER);
}

void
cts_item_meta_write (GstBuffer *buffer, const CtsItemMeta *items, gboolean stay)
{
  BatchMeta *own = (BatchMeta *) ensure_meta (buffer, batch_info);
  if (own->batch == items->batch &&
      gst_buffer_get_meta (buffer, public_info->api))
    return;

  GstMeta *shown = ensure_meta (buffer, public_info);
  hold_batch (own, items->maker, items->batch);
  describe (gst_custom_meta_get_structure ((GstCustomMeta *) shown), items);
  if (stay) {
    GST_META_FLAG_SET (own, GST_META_FLAG_POOLED);
    GST_META_FLAG_SET (shown, GST_META_FLAG_POOLED);
  }
}

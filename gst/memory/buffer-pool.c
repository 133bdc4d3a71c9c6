/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sources and decoders overwrite a pool's allocator with the query's. Naming a
 * pinned allocator in the query instead would invite them to use it without a
 * pool, and pinning memory for each frame costs more than it saves. */
#include "memory/buffer-pool.h"

G_DECLARE_FINAL_TYPE (
    CtsVideoPool, cts_video_pool, CTS, VIDEO_POOL, GstVideoBufferPool)

struct _CtsVideoPool {
  GstVideoBufferPool parent;
  GstAllocator *allocator;
};

G_DEFINE_TYPE (CtsVideoPool, cts_video_pool, GST_TYPE_VIDEO_BUFFER_POOL)

gboolean
cts_allocator_is_plain (const GstAllocator *allocator)
{
  return !allocator ||
      g_strcmp0 (allocator->mem_type, GST_ALLOCATOR_SYSMEM) == 0;
}

static gboolean
cts_video_pool_set_config (GstBufferPool *pool, GstStructure *config)
{
  GstAllocator *ours = CTS_VIDEO_POOL (pool)->allocator, *asked = NULL;
  GstAllocationParams params;

  if (gst_buffer_pool_config_get_allocator (config, &asked, &params) &&
      cts_allocator_is_plain (asked))
    gst_buffer_pool_config_set_allocator (config, ours, &params);
  return GST_BUFFER_POOL_CLASS (cts_video_pool_parent_class)
      ->set_config (pool, config);
}

static void
cts_video_pool_finalize (GObject *object)
{
  gst_clear_object (&CTS_VIDEO_POOL (object)->allocator);
  G_OBJECT_CLASS (cts_video_pool_parent_class)->finalize (object);
}

static void
cts_video_pool_class_init (CtsVideoPoolClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cts_video_pool_finalize;
  GST_BUFFER_POOL_CLASS (klass)->set_config = cts_video_pool_set_config;
}

static void
cts_video_pool_init (CtsVideoPool *self)
{
}

GstBufferPool *
cts_video_pool_new (GstAllocator *allocator)
{
  CtsVideoPool *self =
      gst_object_ref_sink (g_object_new (cts_video_pool_get_type (), NULL));
  self->allocator = gst_object_ref (allocator);
  return GST_BUFFER_POOL_CAST (self);
}

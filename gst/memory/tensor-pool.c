/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class would abort on an allocation that fails, and cannot make CUDA
 * memory. */
#include "memory/tensor-pool.h"

G_DECLARE_FINAL_TYPE (
    CtsTensorPool, cts_tensor_pool, CTS, TENSOR_POOL, GstBufferPool)

struct _CtsTensorPool {
  GstBufferPool parent;
  CtsAllocFunc alloc;
  GstObject *source;
  guint size;
};

G_DEFINE_TYPE (CtsTensorPool, cts_tensor_pool, GST_TYPE_BUFFER_POOL)

static gboolean
cts_tensor_pool_set_config (GstBufferPool *pool, GstStructure *config)
{
  return gst_buffer_pool_config_get_params (
             config, NULL, &CTS_TENSOR_POOL (pool)->size, NULL, NULL) &&
      GST_BUFFER_POOL_CLASS (cts_tensor_pool_parent_class)
          ->set_config (pool, config);
}

static GstFlowReturn
cts_tensor_pool_alloc_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  const CtsTensorPool *self = CTS_TENSOR_POOL (pool);
  GstMemory *memory = self->alloc (self->source, self->size);

  if (!memory)
    return GST_FLOW_ERROR;
  *buffer = gst_buffer_new ();
  gst_buffer_append_memory (*buffer, memory);
  return GST_FLOW_OK;
}

static void
cts_tensor_pool_finalize (GObject *object)
{
  GstObject *source = CTS_TENSOR_POOL (object)->source;
  G_OBJECT_CLASS (cts_tensor_pool_parent_class)->finalize (object);
  gst_object_unref (source);
}

static void
cts_tensor_pool_class_init (CtsTensorPoolClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cts_tensor_pool_finalize;
  GST_BUFFER_POOL_CLASS (klass)->set_config = cts_tensor_pool_set_config;
  GST_BUFFER_POOL_CLASS (klass)->alloc_buffer = cts_tensor_pool_alloc_buffer;
}

static void
cts_tensor_pool_init (CtsTensorPool *self)
{
}

GstBufferPool *
cts_tensor_pool_new (CtsAllocFunc alloc, GstObject *source)
{
  CtsTensorPool *self =
      gst_object_ref_sink (g_object_new (cts_tensor_pool_get_type (), NULL));
  self->alloc = alloc;
  self->source = gst_object_ref (source);
  return GST_BUFFER_POOL_CAST (self);
}

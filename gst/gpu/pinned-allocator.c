/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu/pinned-allocator.h"

#include "cts.h"
#include "memory/system-allocator.h"
#include "messages.h"

G_DECLARE_FINAL_TYPE (CtsPinnedAllocator, cts_pinned_allocator, CTS,
    PINNED_ALLOCATOR, GstAllocator)

struct _CtsPinnedAllocator {
  GstAllocator parent;
  GstCudaContext *context;
};

G_DEFINE_TYPE (CtsPinnedAllocator, cts_pinned_allocator, GST_TYPE_ALLOCATOR)

typedef struct {
  GstCudaContext *context;
  guint8 *data;
} Block;

static Block *
block_new (GstCudaContext *context, gsize size)
{
  g_autoptr (GError) error = NULL;
  if (!gst_cuda_context_push (context))
    return NULL;
  guint8 *data = cts_pinned_alloc (size, &error);
  gst_cuda_context_pop (NULL);
  if (!data) {
    GST_WARNING ("Transfers will be slower: %s", error->message);
    return NULL;
  }

  Block *block = g_new (Block, 1);
  *block = (Block){ gst_object_ref (context), data };
  return block;
}

static void
block_free (gpointer data)
{
  Block *block = data;
  if (gst_cuda_context_push (block->context)) {
    cts_pinned_free (block->data);
    gst_cuda_context_pop (NULL);
  }
  gst_object_unref (block->context);
  g_free (block);
}

static GstMemory *
cts_pinned_allocator_alloc (
    GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  Block *block = block_new (CTS_PINNED_ALLOCATOR (allocator)->context,
      cts_host_block_size (size, params));
  /* The system limits locked pages. Others give the same pixels. */
  return block
      ? cts_host_memory_wrap (block->data, size, params, block, block_free)
      : cts_host_memory_new (size, params);
}

static void
cts_pinned_allocator_finalize (GObject *object)
{
  gst_clear_object (&CTS_PINNED_ALLOCATOR (object)->context);
  G_OBJECT_CLASS (cts_pinned_allocator_parent_class)->finalize (object);
}

static void
cts_pinned_allocator_class_init (CtsPinnedAllocatorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cts_pinned_allocator_finalize;
  GST_ALLOCATOR_CLASS (klass)->alloc = cts_pinned_allocator_alloc;
}

static void
cts_pinned_allocator_init (CtsPinnedAllocator *self)
{
  GST_ALLOCATOR_CAST (self)->mem_type = GST_ALLOCATOR_SYSMEM;
}

GstAllocator *
cts_pinned_allocator_new (GstCudaContext *context)
{
  CtsPinnedAllocator *self = gst_object_ref_sink (
      g_object_new (cts_pinned_allocator_get_type (), NULL));
  self->context = gst_object_ref (context);
  return GST_ALLOCATOR_CAST (self);
}

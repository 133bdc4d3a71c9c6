/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The memories are ordinary system memory wrapped round a block, so every
 * element can map, share and copy them. */
#include "memory/system-allocator.h"

#include <string.h>

G_DECLARE_FINAL_TYPE (
    CtsHostAllocator, cts_host_allocator, CTS, HOST_ALLOCATOR, GstAllocator)

struct _CtsHostAllocator {
  GstAllocator parent;
};

G_DEFINE_TYPE (CtsHostAllocator, cts_host_allocator, GST_TYPE_ALLOCATOR)

static gsize
align_mask (const GstAllocationParams *params)
{
  return params->align | gst_memory_alignment;
}

gsize
cts_host_block_size (gsize size, const GstAllocationParams *params)
{
  return params->prefix + size + params->padding + align_mask (params);
}

GstMemory *
cts_host_memory_wrap (guint8 *block, gsize size,
    const GstAllocationParams *params, gpointer owner, GDestroyNotify release)
{
  guint8 *data = block + (-(guintptr) block & align_mask (params));
  if (params->flags & GST_MEMORY_FLAG_ZERO_PREFIXED)
    memset (data, 0, params->prefix);
  if (params->flags & GST_MEMORY_FLAG_ZERO_PADDED)
    memset (data + params->prefix + size, 0, params->padding);
  return gst_memory_new_wrapped (params->flags, data,
      params->prefix + size + params->padding, params->prefix, size, owner,
      release);
}

GstMemory *
cts_host_memory_new (gsize size, const GstAllocationParams *params)
{
  guint8 *block = g_try_malloc (cts_host_block_size (size, params));
  return block ? cts_host_memory_wrap (block, size, params, block, g_free)
               : NULL;
}

static GstMemory *
cts_host_allocator_alloc (
    GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  return cts_host_memory_new (size, params);
}

static void
cts_host_allocator_class_init (CtsHostAllocatorClass *klass)
{
  GST_ALLOCATOR_CLASS (klass)->alloc = cts_host_allocator_alloc;
}

static void
cts_host_allocator_init (CtsHostAllocator *self)
{
  GST_ALLOCATOR_CAST (self)->mem_type = GST_ALLOCATOR_SYSMEM;
}

GstAllocator *
cts_host_allocator_new (void)
{
  return gst_object_ref_sink (
      g_object_new (cts_host_allocator_get_type (), NULL));
}

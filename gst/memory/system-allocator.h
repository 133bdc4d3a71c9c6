/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* System memory for frames. GStreamer's own allocator aborts the process when
 * memory runs out; these return NULL. */
#pragma once

#include <gst/gst.h>

GstAllocator *cts_host_allocator_new (void);
GstMemory *cts_host_memory_new (gsize size, const GstAllocationParams *params);

/* For other allocators: the bytes that such a memory needs, and a memory made
 * in a @block of that many. */
gsize cts_host_block_size (gsize size, const GstAllocationParams *params);
GstMemory *cts_host_memory_wrap (guint8 *block, gsize size,
    const GstAllocationParams *params, gpointer owner, GDestroyNotify release);

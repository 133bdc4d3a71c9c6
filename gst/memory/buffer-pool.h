/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A video pool that keeps its allocator when its user reconfigures it. */
#pragma once

#include <gst/video/video.h>

/* Uses @allocator wherever its configuration asks only for
 * plain system memory. Has every option of GstVideoBufferPool. */
GstBufferPool *cts_video_pool_new (GstAllocator *allocator);

/* Whether @allocator, which may be NULL, gives plain system memory. */
gboolean cts_allocator_is_plain (const GstAllocator *allocator);

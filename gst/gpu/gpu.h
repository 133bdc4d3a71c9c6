/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The element's use of GStreamer's CUDA library: the shared context, streams
 * and memory. stub.c stands in for it in builds without CUDA.
 *
 * A CtsGpu that is not open owns no memory, and pushing it does nothing, so
 * the CPU back end takes the same paths. Only cts_gpu_offer_context(),
 * cts_gpu_answer_query() and cts_gpu_release_inputs() may be called from any
 * thread. */
#pragma once

#include <gst/video/video.h>

#include "cts.h"

#define CTS_CUDA_FEATURE "memory:CUDAMemory"

typedef struct CtsGpu CtsGpu;

/* Whether this GStreamer can hold @format in CUDA memory. Needs no driver. */
gboolean cts_gpu_can_allocate (const char *format);

/* @element owns the result. */
CtsGpu *cts_gpu_new (GstElement *element);
void cts_gpu_free (CtsGpu *self);

/* The context */

/* Finds the pipeline's context, or makes and announces one. Fails with the
 * cause. @device_id may be -1, for any. */
gboolean cts_gpu_open (CtsGpu *self, int device_id, GError **error);
void cts_gpu_close (CtsGpu *self);

void cts_gpu_offer_context (CtsGpu *self, GstContext *context);
gboolean cts_gpu_answer_query (CtsGpu *self, GstQuery *query);

/* Each returns a reference to a context that should replace ours, or NULL: one
 * that the pipeline has gained since cts_gpu_open(), or that of @buffer. */
GstObject *cts_gpu_find_later_context (CtsGpu *self);
GstObject *cts_gpu_find_buffer_context (CtsGpu *self, GstBuffer *buffer);

/* Consumes such a reference. The old context's back end must be gone. */
void cts_gpu_adopt_context (CtsGpu *self, GstObject *context);

gboolean cts_gpu_push (CtsGpu *self, GError **error);
void cts_gpu_pop (CtsGpu *self);

/* Frames */

/* How a buffer's memory can be reached. */
typedef struct {
  GstBuffer *buffer; /* not owned */
  const GstVideoInfo *info; /* the layout of CUDA memory, or NULL */
  GstMemory *device; /* set if it can be used in place, on our context */
  GstMapFlags map_flags;
  guint64 id; /* see CtsFrame.memory_id */
  gboolean uploads; /* mapping it queues a copy from the host */
} CtsGpuAccess;

CtsGpuAccess cts_gpu_get_access (
    CtsGpu *self, GstBuffer *buffer, GstMapFlags flags);

/* These go before and after cts_backend_run(), with the context pushed and
 * the buffers mapped. They put the work on the right stream, and keep both
 * frames safe until it is done. A side that the back end keeps is NULL. */
gboolean cts_gpu_begin_frame (CtsGpu *self, CtsBackend *backend,
    const CtsGpuAccess *in, const CtsGpuAccess *out, GError **error);
gboolean cts_gpu_end_frame (CtsGpu *self, CtsBackend *backend,
    const CtsGpuAccess *in, const CtsGpuAccess *out, GError **error);

/* Returns when no input buffer is held for the GPU to read. */
void cts_gpu_release_inputs (CtsGpu *self);

/* Lets go of the stream that a back end, now freed, was using. */
void cts_gpu_forget_backend (CtsGpu *self);

/* Pools. The constructors return NULL unless @self is open. */

GstBufferPool *cts_gpu_new_pool (CtsGpu *self);
GstBufferPool *cts_gpu_new_tensor_pool (CtsGpu *self);
GstAllocator *cts_gpu_new_pinned_allocator (CtsGpu *self);

/* Whether @pool gives CUDA memory on our context. */
gboolean cts_gpu_owns_pool (CtsGpu *self, GstBufferPool *pool);

/* Makes one stream span the chain: if the @config of a pool of ours names a
 * stream, later pools get it too; if not, it gets the one last seen. */
void cts_gpu_share_stream (CtsGpu *self, GstStructure *config);

/* Behind a tee, upstream never sees the stream that is offered. If no neighbour
 * has named one, later pools get @buffer's; TRUE if that is a change. */
gboolean cts_gpu_adopt_buffer_stream (CtsGpu *self, GstBuffer *buffer);

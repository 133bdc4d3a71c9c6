/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* gpu.h for builds without CUDA: a GPU that never opens. */
#include "gpu/gpu.h"

gboolean
cts_gpu_can_allocate (const char *format)
{
  return FALSE;
}

CtsGpu *
cts_gpu_new (GstElement *element)
{
  return NULL;
}

void
cts_gpu_free (CtsGpu *self)
{
}

gboolean
cts_gpu_open (CtsGpu *self, int device_id, GError **error)
{
  g_set_error_literal (error, CTS_ERROR, CTS_ERROR_NO_DEVICE,
      "The plugin was built without CUDA");
  return FALSE;
}

void
cts_gpu_close (CtsGpu *self)
{
}

void
cts_gpu_offer_context (CtsGpu *self, GstContext *context)
{
}

gboolean
cts_gpu_answer_query (CtsGpu *self, GstQuery *query)
{
  return FALSE;
}

GstObject *
cts_gpu_find_later_context (CtsGpu *self)
{
  return NULL;
}

GstObject *
cts_gpu_find_buffer_context (CtsGpu *self, GstBuffer *buffer)
{
  return NULL;
}

void
cts_gpu_adopt_context (CtsGpu *self, GstObject *context)
{
  gst_object_unref (context);
}

gboolean
cts_gpu_push (CtsGpu *self, GError **error)
{
  return TRUE;
}

void
cts_gpu_pop (CtsGpu *self)
{
}

CtsGpuAccess
cts_gpu_get_access (CtsGpu *self, GstBuffer *buffer, GstMapFlags flags)
{
  return (CtsGpuAccess){ .map_flags = flags };
}

gboolean
cts_gpu_begin_frame (CtsGpu *self, CtsBackend *backend, const CtsGpuAccess *in,
    const CtsGpuAccess *out, GError **error)
{
  return TRUE;
}

gboolean
cts_gpu_end_frame (CtsGpu *self, CtsBackend *backend, const CtsGpuAccess *in,
    const CtsGpuAccess *out, GError **error)
{
  return TRUE;
}

gboolean
cts_gpu_adopt_buffer_stream (CtsGpu *self, GstBuffer *buffer)
{
  return FALSE;
}

void
cts_gpu_release_inputs (CtsGpu *self)
{
}

void
cts_gpu_forget_backend (CtsGpu *self)
{
}

GstBufferPool *
cts_gpu_new_pool (CtsGpu *self)
{
  return NULL;
}

GstBufferPool *
cts_gpu_new_tensor_pool (CtsGpu *self)
{
  return NULL;
}

GstAllocator *
cts_gpu_new_pinned_allocator (CtsGpu *self)
{
  return NULL;
}

gboolean
cts_gpu_owns_pool (CtsGpu *self, GstBufferPool *pool)
{
  return FALSE;
}

void
cts_gpu_share_stream (CtsGpu *self, GstStructure *config)
{
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames in CUDA memory: reaching them, ordering work on them, and pools. */
#include "gpu/private.h"

#include "gpu/pinned-allocator.h"
#include "memory/tensor-pool.h"

gboolean
cts_gpu_can_allocate (const char *format)
{
  /* GStreamer cannot be asked, and 1.22 aborts on a format that it lacks. */
  static const char *const formats[] = {
    /* clang-format off */
    "NV12", "NV21", "I420", "YV12", "Y42B", "YUY2", "UYVY", "Y444",
    "P010_10LE", "P016_LE", "I420_10LE", "I422_10LE", "I422_12LE", "Y444_16LE",
    "RGBA", "BGRA", "ARGB", "ABGR", "RGBx", "BGRx", "RGB", "BGR",
    "RGBP", "BGRP", "GBR", "GBRA", "RGB10A2_LE", "BGR10A2_LE",
#if GST_CHECK_VERSION(1, 24, 0)
    "P012_LE", "I420_12LE", "Y444_10LE", "Y444_12LE",
    "GBR_10LE", "GBR_12LE", "GBR_16LE",
#endif
#if GST_CHECK_VERSION(1, 26, 0)
    "VUYA",
#endif
    NULL
    /* clang-format on */
  };
  return g_strv_contains (formats, format);
}

/* Frames */

static GstCudaMemory *
peek_cuda_memory (GstBuffer *buffer)
{
  if (gst_buffer_n_memory (buffer) != 1)
    return NULL;
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  return gst_is_cuda_memory (memory) ? GST_CUDA_MEMORY_CAST (memory) : NULL;
}

GstObject *
cts_gpu_find_buffer_context (CtsGpu *self, GstBuffer *buffer)
{
  GstCudaMemory *memory = self->context ? peek_cuda_memory (buffer) : NULL;
  if (!memory || memory->context == self->context)
    return NULL;

  /* A frame from a device that was ruled out comes by way of the host. */
  guint device_id = 0;
  g_object_get (memory->context, "cuda-device-id", &device_id, NULL);
  if (self->device_id >= 0 && device_id != (guint) self->device_id)
    return NULL;
  return gst_object_ref (GST_OBJECT_CAST (memory->context));
}

/* clang-format off */
static G_DEFINE_QUARK (cts-memory-id, memory_id)

/* Two elements may number one memory at once. The loser merely sees a new
 * number on the next frame. */
static guint64
get_memory_id (GstMemory *memory)
/* clang-format on */
{
  static gsize last_id;
  GstMiniObject *object = GST_MINI_OBJECT_CAST (memory);
  gpointer id = gst_mini_object_get_qdata (object, memory_id_quark ());
  if (!id) {
    id = GSIZE_TO_POINTER (g_atomic_pointer_add (&last_id, 1) + 1);
    gst_mini_object_set_qdata (object, memory_id_quark (), id, NULL);
  }
  return GPOINTER_TO_SIZE (id);
}

CtsGpuAccess
cts_gpu_get_access (CtsGpu *self, GstBuffer *buffer, GstMapFlags flags)
{
  CtsGpuAccess access = { .buffer = buffer, .map_flags = flags };
  GstCudaMemory *memory = peek_cuda_memory (buffer);
  if (!memory)
    return access;

  access.info = &memory->info;
  if (memory->context != self->context)
    return access;
  access.device = GST_MEMORY_CAST (memory);
  access.map_flags |= GST_MAP_CUDA;
  access.uploads =
      GST_MEMORY_FLAG_IS_SET (memory, GST_CUDA_MEMORY_TRANSFER_NEED_UPLOAD);
  if (flags & GST_MAP_READ)
    access.id = get_memory_id (access.device);
  return access;
}

void
cts_gpu_release_inputs (CtsGpu *self)
{
  cts_held_inputs_drain (self->held);
}

void
cts_gpu_forget_backend (CtsGpu *self)
{
  cts_gpu_release_inputs (self);
  gst_clear_mini_object (&self->backend_stream);
}

#if HAVE_STREAMS

static GstCudaStream *
stream_of (const CtsGpuAccess *access)
{
  return access && access->device
      ? gst_cuda_memory_get_stream (GST_CUDA_MEMORY_CAST (access->device))
      : NULL;
}

/* A frame is kept on the stream that will read it. */
static GstCudaStream *
stream_for (const CtsGpu *self, const CtsGpuAccess *out)
{
  if (out)
    return stream_of (out);
  return (GstCudaStream *) (self->backend_stream ? self->backend_stream
                                                 : self->pool_stream);
}

static gboolean
use_stream (
    CtsGpu *self, CtsBackend *backend, GstCudaStream *stream, GError **error)
{
  /* Memory that has no stream can be served by whichever is set. */
  if (!stream || GST_MINI_OBJECT_CAST (stream) == self->backend_stream)
    return TRUE;
  cts_gpu_release_inputs (self);
  /* The back end changes stream even if its wait for the old one fails. */
  const gboolean ok = cts_backend_set_stream (
      backend, gst_cuda_stream_get_handle (stream), error);
  gst_mini_object_replace (
      &self->backend_stream, GST_MINI_OBJECT_CAST (stream));
  return ok;
}

static gboolean
order (CtsBackend *backend, GstCudaStream *earlier, GstCudaStream *later,
    GError **error)
{
  return cts_backend_order_streams (backend,
      gst_cuda_stream_get_handle (earlier), gst_cuda_stream_get_handle (later),
      error);
}

gboolean
cts_gpu_begin_frame (CtsGpu *self, CtsBackend *backend, const CtsGpuAccess *in,
    const CtsGpuAccess *out, GError **error)
{
  GstCudaStream *in_stream = stream_of (in),
                *out_stream = stream_for (self, out);

  if (!use_stream (self, backend, out_stream ? out_stream : in_stream, error))
    return FALSE;
  if (!in_stream || !out_stream || in_stream == out_stream)
    return TRUE;
  if (GST_MEMORY_FLAG_IS_SET (in->device, GST_CUDA_MEMORY_TRANSFER_NEED_SYNC))
    return order (backend, in_stream, out_stream, error);
  /* Another reader clears that flag before its own wait has ended. */
  gst_cuda_memory_sync (GST_CUDA_MEMORY_CAST (in->device));
  return TRUE;
}

/* Nothing in GStreamer records a pending read, so the producer must be kept
 * from writing the input again before the GPU has read it. */
static gboolean
protect_input (CtsGpu *self, CtsBackend *backend, const CtsGpuAccess *in,
    GstCudaStream *stream, GError **error)
{
  GstCudaStream *in_stream = stream_of (in);
  if (!in_stream)
    return cts_held_inputs_add (self->held, in->buffer, self->context,
        gst_cuda_stream_get_handle (stream), error);
  return in_stream == stream || order (backend, stream, in_stream, error);
}

gboolean
cts_gpu_end_frame (CtsGpu *self, CtsBackend *backend, const CtsGpuAccess *in,
    const CtsGpuAccess *out, GError **error)
{
  GstCudaStream *stream = stream_for (self, out);

  if ((out && !out->device) || (!in && stream))
    return TRUE;
  if (!in || in->device) {
    /* Output with no stream must be complete. A producer on the host would
     * refill its staging copy during the upload. */
    if (stream && !in->uploads &&
        (stream_of (in) || cts_held_inputs_can_take (in->buffer)))
      return protect_input (self, backend, in, stream, error);
    if (!cts_backend_wait (backend, error))
      return FALSE;
  }
  if (out)
    GST_MEMORY_FLAG_UNSET (out->device, GST_CUDA_MEMORY_TRANSFER_NEED_SYNC);
  return TRUE;
}

gboolean
cts_gpu_adopt_buffer_stream (CtsGpu *self, GstBuffer *buffer)
{
  GstCudaMemory *memory = self->made_stream ? peek_cuda_memory (buffer) : NULL;
  GstCudaStream *stream = memory && memory->context == self->context
      ? gst_cuda_memory_get_stream (memory)
      : NULL;

  if (!stream || GST_MINI_OBJECT_CAST (stream) == self->pool_stream)
    return FALSE;
  gst_mini_object_replace (&self->pool_stream, GST_MINI_OBJECT_CAST (stream));
  self->made_stream = FALSE;
  return TRUE;
}

void
cts_gpu_share_stream (CtsGpu *self, GstStructure *config)
{
  GstCudaStream *stream = gst_buffer_pool_config_get_cuda_stream (config);
  if (stream) {
    if (gst_mini_object_replace (
            &self->pool_stream, GST_MINI_OBJECT_CAST (stream)))
      self->made_stream = FALSE;
    gst_cuda_stream_unref (stream);
    return;
  }
  if (!self->pool_stream) {
    self->pool_stream =
        GST_MINI_OBJECT_CAST (gst_cuda_stream_new (self->context));
    self->made_stream = TRUE;
  }
  if (self->pool_stream)
    gst_buffer_pool_config_set_cuda_stream (
        config, GST_CUDA_STREAM (self->pool_stream));
}

#else

/* Elements keep their streams private, and push only complete frames. */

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
  return (in && !in->device) || (out && !out->device) ||
      cts_backend_wait (backend, error);
}

gboolean
cts_gpu_adopt_buffer_stream (CtsGpu *self, GstBuffer *buffer)
{
  return FALSE;
}

void
cts_gpu_share_stream (CtsGpu *self, GstStructure *config)
{
}

#endif

/* Pools */

GstBufferPool *
cts_gpu_new_pool (CtsGpu *self)
{
  return self->context ? gst_cuda_buffer_pool_new (self->context) : NULL;
}

/* CUDA memory is always a frame. One of a single row has no padding within. It
 * names no stream, which tells readers that it is complete. */
static GstMemory *
alloc_dense (GstObject *context, gsize size)
{
  g_autoptr (GstAllocator) allocator =
      gst_allocator_find (GST_CUDA_MEMORY_TYPE_NAME);
  GstVideoInfo row;

  /* GStreamer would refuse so wide a frame, for its own padding's sake. */
  gst_video_info_set_format (&row, GST_VIDEO_FORMAT_RGBA, 1, 1);
  row.width = (int) ((size + 3) / 4);
  row.size = row.stride[0] = 4 * row.width;
  GstMemory *memory = gst_cuda_allocator_alloc (GST_CUDA_ALLOCATOR (allocator),
      GST_CUDA_CONTEXT (context),
#if HAVE_STREAMS
      NULL,
#endif
      &row);
  if (memory)
    gst_memory_resize (memory, 0, size);
  return memory;
}

GstBufferPool *
cts_gpu_new_tensor_pool (CtsGpu *self)
{
  return self->context
      ? cts_tensor_pool_new (alloc_dense, GST_OBJECT_CAST (self->context))
      : NULL;
}

GstAllocator *
cts_gpu_new_pinned_allocator (CtsGpu *self)
{
  return self->context ? cts_pinned_allocator_new (self->context) : NULL;
}

gboolean
cts_gpu_owns_pool (CtsGpu *self, GstBufferPool *pool)
{
  return self->context && GST_IS_CUDA_BUFFER_POOL (pool) &&
      GST_CUDA_BUFFER_POOL_CAST (pool)->context == self->context;
}

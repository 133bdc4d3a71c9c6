/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "device/memory/buffers.h"

gboolean
cts_frame_alloc (CtsFrame *frame, const CtsLayout *layout, GError **error)
{
  if (frame->data[0])
    return TRUE;
  *frame = (CtsFrame){ .on_device = TRUE };
  for (int p = 0; p < cts_layout_n_planes (layout); p++) {
    void *data = NULL;
    if (!CTS_CUDA (error, cudaMallocPitch, &data, &frame->stride_bytes[p],
            cts_layout_row_bytes (layout, p), cts_layout_rows (layout, p))) {
      cts_frame_free (frame);
      return FALSE;
    }
    frame->data[p] = data;
  }
  return TRUE;
}

void
cts_frame_free (CtsFrame *frame)
{
  for (int p = 0; p < CTS_MAX_SCRATCH_PLANES; p++) {
    if (frame->data[p])
      CTS_CUDA (NULL, cudaFree, frame->data[p]);
    frame->data[p] = NULL;
  }
}

gsize
cts_frame_count_bytes (const CtsFrame *frame, const CtsLayout *layout)
{
  gsize bytes = 0;
  for (int p = 0; p < CTS_MAX_SCRATCH_PLANES && frame->data[p]; p++)
    bytes += frame->stride_bytes[p] * cts_layout_rows (layout, p);
  return bytes;
}

gboolean
cts_frame_copy (const CtsFrame *dst, const CtsFrame *src,
    const CtsLayout *layout, cudaStream_t stream, GError **error)
{
  enum cudaMemcpyKind kind = cudaMemcpyDeviceToDevice;
  if (!src->on_device)
    kind = cudaMemcpyHostToDevice;
  else if (!dst->on_device)
    kind = cudaMemcpyDeviceToHost;

  for (int p = 0; p < cts_layout_n_planes (layout); p++)
    if (!CTS_CUDA (error, cudaMemcpy2DAsync, dst->data[p], dst->stride_bytes[p],
            src->data[p], src->stride_bytes[p],
            cts_layout_row_bytes (layout, p), cts_layout_rows (layout, p), kind,
            stream))
      return FALSE;
  return TRUE;
}

gboolean
cts_device_buffer_resize (CtsDeviceBuffer *self, gsize bytes, GError **error)
{
  void *data = NULL;
  cts_device_buffer_clear (self);
  if (!CTS_CUDA (error, cudaMalloc, &data, bytes))
    return FALSE;
  *self = (CtsDeviceBuffer){ data, bytes };
  return TRUE;
}

void
cts_device_buffer_clear (CtsDeviceBuffer *self)
{
  if (self->data)
    CTS_CUDA (NULL, cudaFree, self->data);
  *self = (CtsDeviceBuffer){ 0 };
}

gpointer
cts_pinned_alloc (gsize size, GError **error)
{
  void *data = NULL;
  return CTS_CUDA (error, cudaHostAlloc, &data, size, cudaHostAllocPortable)
      ? data
      : NULL;
}

void
cts_pinned_free (gpointer data)
{
  if (data)
    CTS_CUDA (NULL, cudaFreeHost, data);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The last tensor was complete on return, so the GPU no longer uses any of the
 * memory here. */
#include "device/tensor/output.h"

guint8 *
cts_device_begin_tensor (CtsBackend *base, const CtsFrame *dst, GError **error)
{
  Device *self = (Device *) base;
  const gsize bytes = cts_tensor_bytes (&base->writer.tensor);

  if (dst->on_device)
    return dst->data[0];
  return bytes == self->tensor.bytes ||
          cts_device_buffer_resize (&self->tensor, bytes, error)
      ? self->tensor.data
      : NULL;
}

gboolean
cts_device_end_tensor (
    CtsBackend *base, const CtsFrame *dst, gsize used, GError **error)
{
  cudaStream_t stream = ((Device *) base)->stream;
  guint8 *data = base->writer.data;
  const gsize bytes = cts_tensor_bytes (&base->writer.tensor);

  return (used == bytes ||
             CTS_CUDA (error, cudaMemsetAsync, data + used, 0, bytes - used,
                 stream)) &&
      (dst->on_device ||
          CTS_CUDA (error, cudaMemcpyAsync, dst->data[0], data, bytes,
              cudaMemcpyDeviceToHost, stream));
}

gboolean
cts_device_pack (
    CtsBackend *base, const CtsFrame *frame, int item, GError **error)
{
  const Device *self = (const Device *) base;
  const CtsLaunch launch = {
    .src = frame,
    .writer = &base->writer,
    .stream = self->stream,
    .n_launches = &base->stats.launches,
    .overlap = self->gpu.overlaps,
  };
  return cts_cuda_check (
      cts_pack_launch (&launch, base->layouts[CTS_SLOT_OUTPUT].format, item),
      "cudaLaunchKernelExC", error);
}

gboolean
cts_device_describe_batch (
    Device *self, const CtsStep *step, gsize *work_bytes, GError **error)
{
  const CtsBatch *batch = self->base.batch;
  const int room = self->base.writer.tensor.n_items;

  if (room > self->items_room) {
    cts_pinned_free (self->items);
    self->items = cts_pinned_alloc (room * sizeof (CtsItem), error);
    self->items_room = self->items ? room : 0;
  }
  if (!self->items || !cts_batch_describe (batch, step, self->items, error))
    return FALSE;
  *work_bytes = cts_batch_place (step, self->items, batch->n_regions);
  return TRUE;
}

void
cts_device_clear_tensor (Device *self)
{
  cts_device_buffer_clear (&self->tensor);
  cts_pinned_free (self->items);
}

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

void
cts_device_aim_at_item (Device *self, int index)
{
  const CtsBackend *base = &self->base;
  const CtsTensorWriter *writer = &base->writer;
  const CtsTensor *tensor = &writer->tensor;
  CtsItemWriter *item = &self->steps[index].io.item;
  const bool is_interleaved = writer->pixel_stride > 1;

  *item = (CtsItemWriter){ 0 };
  if (!base->batch || index < base->plan->n_steps - 1 ||
      !self->steps[index].prepared.writes_items || tensor->element_bytes == 1 ||
      tensor->width % 4 || (guintptr) writer->data % sizeof (float4) ||
      (is_interleaved && !cts_step_is_full (&base->plan->steps[index])))
    return;
  *item = (CtsItemWriter){ .element_bytes = tensor->element_bytes,
    .is_interleaved = is_interleaved };
  for (int c = 0; c < tensor->channels; c++) {
    item->channels[c] = cts_tensor_channel (writer, c);
    item->channels[c].data += (gsize) tensor->element_bytes *
        cts_tensor_place (writer, base->item, 0, 0);
  }
}

gboolean
cts_device_pack (CtsBackend *base, const CtsFrame *frame, GError **error)
{
  const Device *self = (const Device *) base;
  const CtsLaunch launch = {
    .src = frame,
    .writer = &base->writer,
    .stream = self->stream,
    .n_launches = &base->stats.launches,
    .overlap = self->gpu.overlaps,
  };
  return self->steps[base->plan->n_steps - 1].io.item.element_bytes ||
      cts_cuda_check (cts_pack_launch (&launch,
                          base->layouts[CTS_SLOT_OUTPUT].format, base->item),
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

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes a back end through the items of a tensor. */
#include "backend.h"

/* The bytes of self->item. */
static CtsFrame
frame_of_item (const CtsBackend *self)
{
  const CtsTensorWriter *writer = &self->writer;
  guint8 *first = writer->data + cts_tensor_place (writer, self->item, 0, 0);
  CtsFrame frame = { .on_device = self->klass->takes_device_frames };

  for (int p = 0; p < cts_layout_n_planes (&self->layouts[CTS_SLOT_OUTPUT]);
       p++) {
    frame.data[p] =
        first + (writer->tensor.interleaved ? 0 : writer->offsets[p]);
    frame.stride_bytes[p] = writer->row_stride;
  }
  return frame;
}

/* Bytes are written in their place, and floats are packed from a frame. */
static gboolean
run_item (CtsBackend *self, const CtsFrame *src, GError **error)
{
  CtsFrame *frame = &self->frames[CTS_SLOT_OUTPUT];

  if (self->writer.tensor.element_bytes == 1) {
    const CtsFrame item = frame_of_item (self);
    return cts_backend_run_steps (self, src, &item, error);
  }
  return (frame->data[0] ||
             self->klass->alloc_frame (
                 frame, &self->plan->slots[CTS_SLOT_OUTPUT], error)) &&
      cts_backend_run_steps (self, src, frame, error) &&
      self->klass->pack (self, frame, error);
}

/* Each item is a plan's whole output. */
static gboolean
run_in_turn (CtsBackend *self, CtsFrame src, GError **error)
{
  for (self->item = 0; self->item < cts_batch_get_length (self->batch);
       self->item++) {
    g_autoptr (CtsPlan) plan =
        cts_batch_plan_item (self->batch, self->item, error);
    if (!plan || !cts_backend_set_plan (self, plan, error) ||
        !run_item (self, &src, error))
      return FALSE;
    src.is_repeat = TRUE;
  }
  return TRUE;
}

static gboolean
run_at_once (CtsBackend *self, const CtsFrame *src, GError **error)
{
  CtsPlan *plan = self->batch->plan;

  if (plan != self->unbatched) {
    g_clear_pointer (&self->unbatched, cts_plan_unref);
    g_clear_pointer (&self->batched, cts_plan_unref);
    if (!(self->batched = cts_plan_new_batched (plan, error)))
      return FALSE;
    self->unbatched = cts_plan_ref (plan);
  }
  return cts_backend_set_plan (self, self->batched, error) &&
      cts_backend_run_steps (self, src, NULL, error);
}

gboolean
cts_backend_run_tensor (CtsBackend *self, const CtsBatch *batch,
    const CtsFrame *src, const CtsFrame *dst, GError **error)
{
  const CtsPlan *plan = batch->plan;
  const CtsTensor *tensor = &plan->tensor;
  const gsize used = cts_tensor_bytes (tensor) / tensor->n_items *
      cts_batch_get_length (batch);
  /* The choice holds for any number of regions, since a change of plan frees
   * the textures. A mipmap is of one region. */
  const gboolean at_once = self->klass->runs_batches && batch->n_regions > 0 &&
      tensor->n_items > 1 && plan->choices.texture_memory != CTS_TEXTURE_MIPMAP;

  self->batch = batch;
  self->writer = cts_tensor_writer_of (tensor, &plan->settings);
  self->writer.data = self->klass->begin_tensor (self, dst, error);
  gboolean ok = self->writer.data &&
      (at_once ? run_at_once (self, src, error)
               : run_in_turn (self, *src, error)) &&
      self->klass->end_tensor (self, dst, used, error);
  self->batch = NULL;

  if (!ok || !src->on_device || !dst->on_device)
    ok = cts_backend_wait (self, ok ? error : NULL) && ok;
  self->stats.frames += ok;
  return ok;
}

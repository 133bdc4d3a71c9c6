/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "backend.h"

void
cts_backend_init (CtsBackend *self, const CtsBackendClass *klass)
{
  *self = (CtsBackend){ .klass = klass,
    .stats = { .backend = klass->name, .kernel = "none" } };
}

/* The frames go even if the wait for them fails. */
static gboolean
drop_frames (CtsBackend *self, GError **error)
{
  const gboolean ok = cts_backend_wait (self, error);
  self->klass->forget_frames (self);
  self->n_shared = 0;
  for (int slot = 0; slot < CTS_MAX_SLOTS; slot++) {
    self->klass->free_frame (&self->frames[slot]);
    self->layouts[slot] = (CtsLayout){ 0 };
  }
  return ok;
}

gboolean
cts_layouts_have_same_planes (const CtsLayout *a, const CtsLayout *b)
{
  return a->format == b->format && a->width == b->width &&
      a->height == b->height && a->has_coverage == b->has_coverage &&
      cts_layout_is_one_field (a) == cts_layout_is_one_field (b);
}

/* Plans with the same slots keep the frames and their textures. */
static gboolean
follow_slots (CtsBackend *self, GError **error)
{
  const CtsLayout *slots = self->plan->slots;
  gboolean same = TRUE;

  for (int slot = 0; slot < MIN (self->plan->n_slots + 1, CTS_MAX_SLOTS);
       slot++)
    same &= cts_layouts_have_same_planes (&self->layouts[slot], &slots[slot]);
  if (same)
    return TRUE;
  if (!drop_frames (self, error))
    return FALSE;
  for (int slot = 0; slot < CTS_MAX_SLOTS && slots[slot].format; slot++) {
    if (slot >= CTS_SLOT_SCRATCH &&
        !self->klass->alloc_frame (&self->frames[slot], &slots[slot], error))
      return FALSE;
    self->layouts[slot] = slots[slot];
  }
  return TRUE;
}

void
cts_backend_free (CtsBackend *self)
{
  if (!self)
    return;
  drop_frames (self, NULL);
  cts_backend_drop_kept (self, NULL);
  g_clear_pointer (&self->plan, cts_plan_unref);
  g_clear_pointer (&self->unbatched, cts_plan_unref);
  g_clear_pointer (&self->batched, cts_plan_unref);
  self->klass->free (self);
}

void
cts_backend_set_threads (CtsBackend *self, guint n_threads)
{
  self->n_threads = n_threads;
}

const char *
cts_backend_nth_kernel (const CtsBackend *self, guint index)
{
  return self->klass->nth_kernel (index);
}

void
cts_backend_prefer_kernel (CtsBackend *self, const char *prefix)
{
  self->preferred = prefix;
  g_clear_pointer (&self->plan, cts_plan_unref);
}

gboolean
cts_backend_set_stream (CtsBackend *self, gpointer stream, GError **error)
{
  return !self->klass->set_stream ||
      self->klass->set_stream (self, stream, error);
}

gboolean
cts_backend_order_streams (
    CtsBackend *self, gpointer earlier, gpointer later, GError **error)
{
  return !self->klass->order_streams ||
      self->klass->order_streams (self, earlier, later, error);
}

gboolean
cts_backend_set_plan (CtsBackend *self, CtsPlan *plan, GError **error)
{
  if (plan == self->plan)
    return TRUE;
  g_clear_pointer (&self->plan, cts_plan_unref);
  self->plan = cts_plan_ref (plan);

  gboolean ok = follow_slots (self, error);
  for (int i = 0; ok && i < plan->n_steps; i++) {
    const char *kernel = self->klass->prepare (self, i, error);
    ok = kernel != NULL;
    if (&plan->steps[i] == plan->mapping)
      self->stats.kernel = kernel;
  }
  if (!ok) {
    self->stats.kernel = "none";
    g_clear_pointer (&self->plan, cts_plan_unref);
  }
  return ok;
}

gboolean
cts_backend_check_frame (const CtsBackend *self, const CtsFrame *frame,
    const CtsLayout *layout, const char *side, GError **error)
{
  if (frame->on_device && !self->klass->takes_device_frames) {
    g_set_error (error, CTS_ERROR, CTS_ERROR_LAYOUT,
        "The %s frame is in device memory, which the %s back end cannot reach",
        side, self->klass->name);
    return FALSE;
  }
  for (int p = cts_layout_n_planes (layout) - 1; p >= 0; p--) {
    int row_bytes = cts_layout_row_bytes (layout, p);
    if (!frame->data[p]) {
      g_set_error (error, CTS_ERROR, CTS_ERROR_LAYOUT,
          "The %s frame lacks plane %d", side, p);
      return FALSE;
    }
    if (frame->stride_bytes[p] < (gsize) row_bytes ||
        frame->stride_bytes[p] > G_MAXINT32) {
      g_set_error (error, CTS_ERROR, CTS_ERROR_LAYOUT,
          "Plane %d of the %s frame has a stride of %" G_GSSIZE_FORMAT
          " bytes for rows of %d",
          p, side, (gssize) frame->stride_bytes[p], row_bytes);
      return FALSE;
    }
  }
  return TRUE;
}

gboolean
cts_backend_run_steps (
    CtsBackend *self, const CtsFrame *src, const CtsFrame *dst, GError **error)
{
  const CtsPlan *plan = self->plan;
  CtsFrame input = *src;
  const CtsFrame *frames[CTS_MAX_SLOTS] = { &input, dst };
  gboolean ok = cts_backend_check_frame (
      self, src, &plan->slots[CTS_SLOT_INPUT], "input", error);

  for (int slot = CTS_SLOT_SCRATCH; slot < plan->n_slots; slot++)
    frames[slot] = &self->frames[slot];
  for (int i = src->is_repeat ? MIN (self->n_shared, plan->n_shared) : 0;
       ok && i < plan->n_steps; i++) {
    ok = self->klass->run (self, i, frames[plan->steps[i].input],
        frames[plan->steps[i].output], error);
    input.is_repeat = TRUE;
  }
  self->n_shared = ok ? plan->n_shared : 0;
  return ok;
}

gboolean
cts_backend_run (
    CtsBackend *self, const CtsFrame *src, const CtsFrame *dst, GError **error)
{
  const CtsPlan *plan = self->plan;
  if (!plan) {
    g_set_error_literal (
        error, CTS_ERROR, CTS_ERROR_SETTINGS, "The back end has no plan");
    return FALSE;
  }
  if (!cts_backend_check_frame (
          self, dst, &plan->slots[CTS_SLOT_OUTPUT], "output", error))
    return FALSE;

  gboolean ok = cts_backend_run_steps (self, src, dst, error);
  /* After a failure too: a queued copy must not outlive the caller's memory. */
  if (!ok || !src->on_device || !dst->on_device)
    ok = cts_backend_wait (self, ok ? error : NULL) && ok;
  self->stats.frames += ok;
  return ok;
}

gboolean
cts_backend_wait (CtsBackend *self, GError **error)
{
  return !self->klass->wait || self->klass->wait (self, error);
}

void
cts_backend_get_stats (const CtsBackend *self, CtsStats *stats)
{
  *stats = self->stats;
  if (self->klass->count)
    self->klass->count (self, stats);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What both back ends share: checks, counters, and running a plan's stages. */
#include "backend.h"

void
cts_backend_init (
    CtsBackend *self, const CtsBackendClass *klass, CtsFastPaths fast)
{
  *self = (CtsBackend){
    .klass = klass,
    .fast = fast,
    .stats = { .backend = klass->name, .kernel = "none", .variant = "" },
  };
}

gboolean
cts_layout_is_like (const CtsLayout *a, const CtsLayout *b)
{
  return a->format == b->format && a->width == b->width &&
      a->height == b->height &&
      cts_layout_is_one_field (a) == cts_layout_is_one_field (b);
}

/* The frame goes even if the wait for it fails. */
static gboolean
drop_frame (CtsBackend *self, CtsNeighbour *neighbour, GError **error)
{
  if (!neighbour->layout.format)
    return TRUE;
  const gboolean ok = cts_backend_wait (self, error);
  /* One of the two read this frame. A first stage that goes idle must not keep
   * the caller's either. */
  if (self->klass->forget_frames) {
    self->klass->forget_frames (neighbour->backend);
    if (neighbour == &self->neighbours[CTS_BEFORE])
      self->klass->forget_frames (self);
  }
  self->klass->free_frame (&neighbour->frame);
  neighbour->layout.format = NULL;
  return ok;
}

/* Makes ready for the stage on one side, if there is one. The neighbour stays
 * once it is made, and so do its counts. */
static gboolean
prepare_neighbour (CtsBackend *self, CtsSide side, GError **error)
{
  CtsNeighbour *neighbour = &self->neighbours[side];
  CtsPlan *stage = self->plan->neighbours[side];
  const CtsLayout *layout =
      side == CTS_BEFORE ? &self->plan->in : &self->plan->out;
  if ((!stage || !cts_layout_is_like (&neighbour->layout, layout)) &&
      !drop_frame (self, neighbour, error))
    return FALSE;
  if (!stage)
    return TRUE;

  if (!neighbour->backend) {
    neighbour->backend = self->klass->new_neighbour (self, error);
    if (!neighbour->backend)
      return FALSE;
    cts_backend_set_threads (neighbour->backend, self->n_threads);
  }
  if (!neighbour->layout.format) {
    /* Far from the numbers that callers count up from 0. */
    guint64 id = neighbour->frame.memory_id - 1;
    if (!self->klass->alloc_frame (&neighbour->frame, layout, error))
      return FALSE;
    neighbour->frame.memory_id = id;
    neighbour->layout = *layout;
  }
  return cts_backend_set_plan (neighbour->backend, stage, error);
}

void
cts_backend_free (CtsBackend *self)
{
  if (!self)
    return;
  for (int side = 0; side < CTS_N_NEIGHBOURS; side++) {
    drop_frame (self, &self->neighbours[side], NULL);
    cts_backend_free (self->neighbours[side].backend);
  }
  CtsPlan *plan = self->plan;
  self->klass->free (self);
  g_clear_pointer (&plan, cts_plan_unref);
}

void
cts_backend_set_threads (CtsBackend *self, guint n_threads)
{
  self->n_threads = n_threads;
  for (int side = 0; side < CTS_N_NEIGHBOURS; side++)
    if (self->neighbours[side].backend)
      cts_backend_set_threads (self->neighbours[side].backend, n_threads);
  if (self->klass->set_threads)
    self->klass->set_threads (self, n_threads);
}

void
cts_backend_trace_loops (CtsBackend *self, guint32 device_words[2])
{
  self->loops = device_words;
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
  if (prepare_neighbour (self, CTS_BEFORE, error) &&
      prepare_neighbour (self, CTS_AFTER, error) &&
      self->klass->prepare (self, error))
    return TRUE;
  g_clear_pointer (&self->plan, cts_plan_unref);
  return FALSE;
}

static gboolean
check_frame (const CtsBackend *self, const CtsFrame *frame,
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
cts_backend_run (
    CtsBackend *self, const CtsFrame *src, const CtsFrame *dst, GError **error)
{
  if (!self->plan) {
    g_set_error_literal (
        error, CTS_ERROR, CTS_ERROR_SETTINGS, "The back end has no plan");
    return FALSE;
  }
  const CtsPlan *plan = self->plan;
  const CtsPlan *first = plan->neighbours[CTS_BEFORE],
                *last = plan->neighbours[CTS_AFTER];
  const CtsNeighbour *before = &self->neighbours[CTS_BEFORE],
                     *after = &self->neighbours[CTS_AFTER];
  if (!check_frame (self, src, &(first ? first : plan)->in, "input", error) ||
      !check_frame (self, dst, &(last ? last : plan)->out, "output", error) ||
      (first &&
          !self->klass->run (before->backend, src, &before->frame, error)) ||
      !self->klass->run (self, first ? &before->frame : src,
          last ? &after->frame : dst, error) ||
      (last && !self->klass->run (after->backend, &after->frame, dst, error)))
    return FALSE;
  /* A stage waits only for a host frame of its own. */
  if (dst->on_device && !src->on_device && (first || last) &&
      !cts_backend_wait (self, error))
    return FALSE;
  self->stats.frames++;
  return TRUE;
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
  for (int side = 0; side < CTS_N_NEIGHBOURS; side++) {
    const CtsNeighbour *neighbour = &self->neighbours[side];
    if (!neighbour->backend)
      continue;
    stats->launches += neighbour->backend->stats.launches;
    stats->textures_created += neighbour->backend->stats.textures_created;
    stats->textures_live += neighbour->backend->stats.textures_live;
    stats->device_bytes += neighbour->backend->stats.device_bytes;
    for (int p = 0; neighbour->layout.format && neighbour->frame.on_device &&
         p < CTS_MAX_PLANES;
         p++)
      stats->device_bytes += neighbour->frame.stride_bytes[p] *
          cts_layout_rows (&neighbour->layout, p);
  }
}

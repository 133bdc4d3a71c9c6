/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "output.h"

#include "memory/allocation.h"
#include "messages.h"
#include "metadata/item-meta.h"
#include "metadata/metas.h"
#include "planning.h"

GstFlowReturn
cts_forward_gap (GstBaseTransform *base, GstBuffer *buffer)
{
  if (GST_BUFFER_PTS_IS_VALID (buffer))
    gst_pad_push_event (base->srcpad,
        gst_event_new_gap (
            GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer)));
  gst_buffer_unref (buffer);
  return GST_PAD_IS_FLUSHING (base->srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_OK;
}

static void
forget_buffer (CtsProgress *progress)
{
  g_clear_pointer (&progress->batch, cts_batch_unref);
  g_clear_pointer (&progress->plan, cts_plan_unref);
  progress->ids = NULL;
}

void
cts_end_output (CtsProgress *progress)
{
  forget_buffer (progress);
  gst_clear_buffer (&progress->input);
  progress->next = 0;
}

static gboolean
check_regions (const CtsState *state, GError **error)
{
  if (state->size_is_fixed)
    return cts_regions_check (&state->properties, error);
  g_set_error (error, CTS_ERROR, CTS_ERROR_SETTINGS,
      "With %s, the output's caps must fix its %s",
      state->properties.regions ? "regions" : "region-metas",
      state->out.is_tensor ? "dimensions" : "width and height");
  return FALSE;
}

static CtsRect
find_window (const CtsState *state)
{
  return state->crop_meta.width > 0
      ? state->crop_meta
      : (CtsRect){ 0, 0, state->frame.info.width, state->frame.info.height };
}

/* Regions that cannot be used leave a gap: older ones would be another place's
 * pixels. */
GstFlowReturn
cts_begin_output (GstCudaTexScale *self, gboolean was_flowing)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM_CAST (self);
  CtsState *state = &self->state;
  CtsRegions *regions = &state->progress.regions;
  g_autoptr (GError) error = NULL;

  cts_end_output (&state->progress);
  if (!state->plan || !cts_properties_have_regions (&state->properties)) {
    cts_publish_map (self, state->whole, state->plan != NULL);
    return GST_FLOW_OK;
  }

  g_autoptr (GstBuffer) input = g_steal_pointer (&base->queued_buf);
  const gboolean usable = check_regions (state, &error);
  if (!usable && was_flowing) {
    g_prefix_error (&error, "Dropping frames: ");
    if (!state->warned_of_regions)
      cts_post_warning (self, error);
  } else if (!usable ||
      !cts_regions_collect (
          regions, &state->properties, find_window (state), input, &error)) {
    cts_post_error (self, error);
    return GST_FLOW_ERROR;
  }
  state->warned_of_regions = !usable;
  if (!usable || regions->boxes->len == 0)
    return cts_forward_gap (base, g_steal_pointer (&input));
  state->progress.input = g_steal_pointer (&input);
  return GST_FLOW_OK;
}

/* Makes the batch of the next buffer's regions. */
static gboolean
take_regions (GstCudaTexScale *self, GError **error)
{
  CtsState *state = &self->state;
  CtsProgress *progress = &state->progress;
  const CtsRegions *regions = &progress->regions;
  const guint room = state->out.is_tensor ? state->out.tensor.n_items : 1;
  const guint count = MIN (room, regions->boxes->len - progress->next);

  progress->batch = cts_batch_new (state->plan,
      &g_array_index (regions->boxes, CtsRegion, progress->next), (int) count,
      error);
  progress->ids = &g_array_index (regions->ids, int, progress->next);
  if (!progress->batch ||
      (!state->out.is_tensor &&
          !(progress->plan = cts_batch_plan_item (progress->batch, 0, error))))
    return FALSE;
  cts_publish_map (self, progress->batch, TRUE);
  return TRUE;
}

GstFlowReturn
cts_generate_output (GstBaseTransform *base, GstBuffer **out_buffer)
{
  GstCudaTexScale *self = SELF (base);
  CtsProgress *progress = &self->state.progress;
  g_autoptr (GError) error = NULL;

  if (!progress->input)
    return cts_parent_class (base)->generate_output (base, out_buffer);

  GstFlowReturn flow = GST_FLOW_ERROR;
  if (take_regions (self, &error)) {
    base->queued_buf = gst_buffer_ref (progress->input);
    flow = cts_parent_class (base)->generate_output (base, out_buffer);
  } else {
    cts_post_error (self, error);
  }
  if (flow == GST_FLOW_OK) {
    if (progress->next > 0)
      GST_BUFFER_FLAG_UNSET (*out_buffer, GST_BUFFER_FLAG_DISCONT);
    progress->next += cts_batch_get_length (progress->batch);
  }
  forget_buffer (progress);
  if (flow != GST_FLOW_OK || progress->next == progress->regions.boxes->len)
    cts_end_output (progress);
  return flow;
}

/* The base class names no cause when a pool does not start, and says nothing
 * when it cannot allocate. */
GstFlowReturn
cts_element_prepare_output_buffer (
    GstBaseTransform *base, GstBuffer *in_buffer, GstBuffer **out_buffer)
{
  CtsState *state = &SELF (base)->state;
  g_autoptr (GstBufferPool) pool =
      state->new_pool ? gst_base_transform_get_buffer_pool (base) : NULL;
  g_autoptr (GError) error = NULL;
  GstFlowReturn flow = GST_FLOW_ERROR;

  if (!pool || gst_buffer_pool_set_active (pool, TRUE)) {
    state->new_pool = FALSE;
    flow = cts_parent_class (base)->prepare_output_buffer (
        base, in_buffer, out_buffer);
  }
  if (flow == GST_FLOW_ERROR) {
    cts_allocation_set_error (
        &error, state->out.info.size, state->out.cuda_caps);
    cts_post_error (SELF (base), error);
  }
  return flow;
}

static CtsPlan *
get_plan (const CtsState *state)
{
  return state->progress.plan ? state->progress.plan : state->plan;
}

GstFlowReturn
cts_element_transform (
    GstBaseTransform *base, GstBuffer *in_buffer, GstBuffer *out_buffer)
{
  GstCudaTexScale *self = SELF (base);
  const CtsState *state = &self->state;
  const CtsProgress *progress = &state->progress;
  CtsBatch *batch = progress->batch ? progress->batch : state->whole;
  CtsOutput output = { &state->frame, &state->out, in_buffer, out_buffer, batch,
    get_plan (state),
    .kept = state->fields.n_buffers > 0 ? &state->shown.frame : NULL,
    .is_repeat = progress->next > 0 };
  g_autoptr (GError) error = NULL;

  if (!state->plan)
    return GST_FLOW_NOT_NEGOTIATED;
  if (!cts_runner_run (self->runner, &output, &error)) {
    cts_post_error (self, error);
    return GST_FLOW_ERROR;
  }
  /* Meanwhile the GPU makes the tensor. */
  cts_item_meta_write (out_buffer,
      &(CtsItemMeta){ self->serial, batch, state->plan, progress->ids,
          output.device_pointer },
      state->own_pool);
  if (output.is_pending && !cts_runner_wait (self->runner, &error)) {
    cts_post_error (self, error);
    return GST_FLOW_ERROR;
  }
  return GST_FLOW_OK;
}

gboolean
cts_element_transform_meta (GstBaseTransform *base, GstBuffer *out_buffer,
    GstMeta *meta, GstBuffer *in_buffer)
{
  const CtsState *state = &SELF (base)->state;
  const CtsMetaRoute route = { get_plan (state), &state->frame, &state->out,
    in_buffer, out_buffer, state->settings.lut != NULL };
  return state->plan && cts_metas_carry (&route, meta);
}

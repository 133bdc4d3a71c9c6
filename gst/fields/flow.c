/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "fields/flow.h"

#include "caps/scan.h"
#include "input.h"
#include "messages.h"
#include "metadata/metas.h"
#include "negotiation.h"
#include "output.h"
#include "planning.h"

GstFlowReturn
cts_fields_settle (GstCudaTexScale *self)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM_CAST (self);
  CtsState *state = &self->state;

  if (state->stale && !state->deinterlaces && !state->stays_interlaced &&
      cts_would_mix_fields (state, &state->frame, &state->out))
    gst_base_transform_reconfigure_src (base);
  state->resize |= gst_pad_needs_reconfigure (base->srcpad);
  return cts_reconfigure (self);
}

static CtsShow
choose_show (const CtsState *state)
{
  if (!state->deinterlaces)
    return CTS_SHOW_BUFFERS;
  return cts_scan_doubles_rate (&state->in, &state->out) ? CTS_SHOW_FIELDS
                                                         : CTS_SHOW_FRAMES;
}

GstFlowReturn
cts_fields_submit_next (GstCudaTexScale *self)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM_CAST (self);
  CtsState *state = &self->state;
  GstFlowReturn flow = GST_FLOW_OK;
  GstBuffer *label;

  while (state->fields.n_buffers > 0 && !base->queued_buf &&
      !state->progress.input &&
      (flow = cts_fields_settle (self)) == GST_FLOW_OK &&
      (label = cts_field_queue_pop (
           &state->fields, choose_show (state), &state->shown))) {
    cts_sync_properties (base, label);
    cts_read_properties (self);
    flow = cts_submit_frame (self, GST_BUFFER_IS_DISCONT (label), label);
    if (flow == GST_BASE_TRANSFORM_FLOW_DROPPED)
      flow = GST_FLOW_OK;
    if (flow != GST_FLOW_OK)
      break;
  }
  return flow;
}

GstFlowReturn
cts_fields_drain (GstCudaTexScale *self)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM_CAST (self);
  CtsState *state = &self->state;
  GstFlowReturn flow = GST_FLOW_OK;

  if (state->fields.n_buffers == 0)
    return GST_FLOW_OK;
  state->fields.is_ending = TRUE;
  while (flow == GST_FLOW_OK) {
    GstBuffer *output = NULL;

    if ((flow = cts_fields_submit_next (self)) == GST_FLOW_OK)
      flow = cts_generate_output (base, &output);
    if (flow != GST_FLOW_OK || !output) {
      gst_clear_buffer (&output);
      break;
    }
    flow = gst_pad_push (base->srcpad, output);
  }
  cts_discard_input (self);
  return flow;
}

/* Ends the run of fields unless @buffer, of @video, can go on with it. */
static GstFlowReturn
prepare_queue (GstCudaTexScale *self, GstBuffer *buffer, const CtsVideo *video)
{
  CtsState *state = &self->state;
  CtsFieldQueue *queue = &state->fields;

  if (cts_field_queue_continues (queue, buffer, video) &&
      queue->method == state->properties.settings.deinterlace_method &&
      !cts_runner_would_move (self->runner, buffer))
    return GST_FLOW_OK;

  const GstFlowReturn flow = cts_fields_drain (self);
  queue->video = *video;
  queue->method = state->properties.settings.deinterlace_method;
  queue->reversed = GST_BASE_TRANSFORM_CAST (self)->segment.rate < 0;
  state->stale = TRUE;
  cts_update_latency (self, GST_BUFFER_DURATION (buffer));
  return flow;
}

GstFlowReturn
cts_fields_add (GstCudaTexScale *self, GstBuffer *buffer)
{
  CtsState *state = &self->state;
  g_autoptr (GstBuffer) input = buffer;
  g_autoptr (GError) error = NULL;
  const CtsRect crop_meta = cts_metas_get_crop (input);
  CtsVideo video = state->in;
  int size[2];

  /* What a failed push left of the last frame. */
  cts_end_output (&state->progress);
  cts_metas_get_frame_size (input, &state->in, &crop_meta, size);
  cts_video_set_frame_size (&video, size[0], size[1]);
  GstFlowReturn flow = prepare_queue (self, input, &video);
  if (flow == GST_FLOW_OK && cts_runner_follow_buffer (self->runner, input)) {
    gst_base_transform_reconfigure_src (GST_BASE_TRANSFORM_CAST (self));
    flow = cts_reconfigure (self);
  }
  if (flow != GST_FLOW_OK)
    return flow;

  const CtsFrame *kept = cts_runner_keep (self->runner, input, &video,
      cts_field_queue_get_place (&state->fields), &error);
  if (!kept) {
    cts_post_error (self, error);
    cts_discard_input (self);
    return GST_FLOW_ERROR;
  }
  cts_field_queue_add (&state->fields, input, kept);
  return GST_FLOW_OK;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "input.h"

#include "memory/map-buffer.h"
#include "messages.h"
#include "metadata/metas.h"
#include "negotiation.h"
#include "output.h"
#include "planning.h"

#include <string.h>

/* While a bad combination is held off, so is a change of video-direction. */
void
cts_announce_orientation (GstCudaTexScale *self)
{
  CtsState *state = &self->state;
  if (!state->warned)
    cts_orientation_set_applied (&state->orientation,
        state->properties.direction == GST_VIDEO_ORIENTATION_AUTO,
        GST_BASE_TRANSFORM_SRC_PAD (self));
}

void
cts_sync_properties (GstBaseTransform *base, GstBuffer *buffer)
{
  if (base->segment.format != GST_FORMAT_TIME)
    return;
  GstClockTime time = gst_segment_to_stream_time (
      &base->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer));
  if (GST_CLOCK_TIME_IS_VALID (time))
    gst_object_sync_values (GST_OBJECT_CAST (base), time);
}

static void
read_buffer (CtsState *state, GstBuffer *buffer)
{
  const CtsRect crop_meta = cts_metas_get_crop (buffer);
  const gboolean is_label = state->fields.n_buffers > 0;
  const CtsScan scan =
      is_label ? state->shown.scan : cts_video_get_scan (&state->in, buffer);
  int size[2] = { state->fields.video.info.width,
    state->fields.video.info.height };

  state->stale |= scan != state->scan;
  state->scan = scan;
  if (!is_label)
    cts_metas_get_frame_size (buffer, &state->in, &crop_meta, size);
  if (memcmp (&crop_meta, &state->crop_meta, sizeof crop_meta) != 0 ||
      size[0] != state->frame.info.width ||
      size[1] != state->frame.info.height) {
    state->crop_meta = crop_meta;
    cts_video_set_frame_size (&state->frame, size[0], size[1]);
    state->stale = TRUE;
  }

  /* Copying lasts until new caps, or upstream and the element could swap pools
   * for ever. */
  const gboolean needs_strides =
      state->plain_downstream && !state->in.cuda_caps;
  if (!state->must_copy &&
      !cts_metas_agree_with_caps (buffer, &state->in, needs_strides))
    state->must_copy = state->stale = TRUE;
}

/* Brings the plan up to date for @buffer, and asks for any negotiation. */
static gboolean
prepare_frame (GstCudaTexScale *self, GstBuffer *buffer, GError **error)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM_CAST (self);
  CtsState *state = &self->state;
  const gboolean was_passthrough = state->passthrough;
  const gboolean kept_views = state->keeps_views;

  read_buffer (state, buffer);
  if (state->stale && !cts_update_plan (self, error))
    return FALSE;
  /* Other frames are checked as they are mapped. */
  if (state->passthrough &&
      !cts_frame_check (buffer, &state->frame, self->gpu, error))
    return FALSE;
  cts_announce_orientation (self);

  state->resize |=
      cts_needs_new_size (state) || gst_pad_needs_reconfigure (base->srcpad);
  /* Passthrough has no output pool. */
  if (state->resize || state->passthrough != was_passthrough ||
      state->keeps_views != kept_views)
    gst_base_transform_reconfigure_src (base);
  if (!cts_is_flowing (self))
    cts_set_phase (self, CTS_PHASE_FLOWING);
  return TRUE;
}

GstFlowReturn
cts_reconfigure (GstCudaTexScale *self)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM_CAST (self);
  if (gst_base_transform_reconfigure (base))
    return GST_FLOW_OK;
  return GST_PAD_IS_FLUSHING (base->srcpad) ? GST_FLOW_FLUSHING
                                            : GST_FLOW_NOT_NEGOTIATED;
}

/* The base class renegotiates next, so new caps and a new pool serve this very
 * frame. */
GstFlowReturn
cts_submit_frame (GstCudaTexScale *self, gboolean discont, GstBuffer *buffer)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM_CAST (self);
  CtsState *state = &self->state;
  const gboolean was_flowing = cts_is_flowing (self);
  g_autoptr (GError) error = NULL;

  if (state->plan && !prepare_frame (self, buffer, &error)) {
    cts_post_error (self, error);
    gst_buffer_unref (buffer);
    return GST_FLOW_ERROR;
  }
  if (!state->passthrough && cts_runner_follow_buffer (self->runner, buffer))
    gst_base_transform_reconfigure_src (base);

  GstFlowReturn flow =
      cts_parent_class (base)->submit_input_buffer (base, discont, buffer);
  if (flow != GST_FLOW_OK)
    return flow;
  g_clear_pointer (&state->refusal, g_free);
  /* A crop meta that gets this far cuts nothing off. */
  if (state->passthrough)
    base->queued_buf = cts_metas_remove_crop (base->queued_buf);
  state->fresh = FALSE;
  return cts_begin_output (self, was_flowing);
}

void
cts_discard_input (GstCudaTexScale *self)
{
  CtsState *state = &self->state;

  gst_clear_buffer (&GST_BASE_TRANSFORM_CAST (self)->queued_buf);
  cts_end_output (&state->progress);
  state->stale |= state->fields.n_buffers > 0;
  cts_field_queue_clear (&state->fields);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "transform.h"

#include "messages.h"
#include "negotiation.h"
#include "output.h"
#include "planning.h"
#include "memory/map-buffer.h"
#include "metadata/metas.h"

#include <string.h>

/* Events */

/* While a bad combination is held off, so is a change of video-direction. */
static void
announce_orientation (GstCudaTexScale *self)
{
  CtsState *state = &self->state;
  if (!state->warned)
    cts_orientation_set_applied (&state->orientation,
        state->properties.direction == GST_VIDEO_ORIENTATION_AUTO,
        GST_BASE_TRANSFORM_SRC_PAD (self));
}

gboolean
cts_element_sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCudaTexScale *self = SELF (base);
  CtsState *state = &self->state;
  const GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_CAPS) {
    cts_read_properties (self);
    state->resize |= gst_pad_needs_reconfigure (base->srcpad);
    if (cts_absorb_caps (self, event)) {
      gst_event_unref (event);
      return TRUE;
    }
  } else if (type == GST_EVENT_FLUSH_STOP) {
    cts_end_output (&state->progress);
  } else if (type == GST_EVENT_TAG || type == GST_EVENT_STREAM_START) {
    const CtsDirection before = state->orientation.direction;
    if (type == GST_EVENT_TAG && !cts_is_flowing (self)) {
      cts_read_properties (self);
      announce_orientation (self);
    }
    event = cts_orientation_filter (&state->orientation, event);
    state->stale |= state->orientation.direction != before;
  }
  return cts_parent_class (base)->sink_event (base, event);
}

/* Frames */

void
cts_element_before_transform (GstBaseTransform *base, GstBuffer *buffer)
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
  const CtsScan scan = cts_video_get_scan (&state->in, buffer);
  int size[2];

  if (scan != state->frame.layout.scan) {
    state->frame.layout.scan = scan;
    state->stale = TRUE;
  }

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
  announce_orientation (self);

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

/* The base class renegotiates next, so new caps and a new pool serve this very
 * frame. */
GstFlowReturn
cts_element_submit_input_buffer (
    GstBaseTransform *base, gboolean discont, GstBuffer *buffer)
{
  GstCudaTexScale *self = SELF (base);
  CtsState *state = &self->state;
  g_autoptr (GError) error = NULL;

  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) &&
      gst_buffer_get_size (buffer) == 0)
    return cts_forward_gap (base, buffer);

  const gboolean was_flowing = cts_is_flowing (self);
  cts_read_properties (self);
  /* After a failed negotiation, a reconfigure gives it another try. */
  if (!state->plan && !gst_base_transform_reconfigure (base)) {
    gst_buffer_unref (buffer);
    return GST_PAD_IS_FLUSHING (base->srcpad) ? GST_FLOW_FLUSHING
                                              : GST_FLOW_NOT_NEGOTIATED;
  }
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

/* Starting and stopping */

gboolean
cts_element_start (GstBaseTransform *base)
{
  /* The pad already takes queries, and this may change the context. */
  GST_PAD_STREAM_LOCK (base->sinkpad);
  cts_runner_start (SELF (base)->runner);
  GST_PAD_STREAM_UNLOCK (base->sinkpad);
  return TRUE;
}

gboolean
cts_element_stop (GstBaseTransform *base)
{
  GstCudaTexScale *self = SELF (base);
  CtsState *state = &self->state;

  cts_runner_stop (self->runner);
  cts_points_set (&self->points, (CtsPointMap){ 0 });
  cts_orientation_clear (&state->orientation);
  gst_clear_caps (&state->in_caps);
  g_clear_pointer (&state->plan, cts_plan_unref);
  g_clear_pointer (&state->whole, cts_batch_unref);
  cts_end_output (&state->progress);
  cts_regions_clear (&state->progress.regions);
  cts_properties_clear (&state->properties);
  cts_settings_release (&state->settings);
  g_clear_pointer (&state->sized_with.map, cts_remap_table_unref);
  g_free (state->refusal);
  *state = (CtsState){ 0 };
  cts_set_phase (self, CTS_PHASE_OPEN);
  gst_base_transform_set_passthrough (base, FALSE);
  return TRUE;
}

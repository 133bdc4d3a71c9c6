/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "transform.h"

#include "fields/flow.h"
#include "input.h"
#include "negotiation.h"
#include "output.h"
#include "planning.h"

/* Events */

/* Whether the frames before @event must go out ahead of it. Others, such as
 * tags, come too often for that. */
static gboolean
ends_fields (const CtsState *state, GstEvent *event)
{
  GstCaps *caps;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      return !state->in_caps || !gst_caps_is_equal (caps, state->in_caps);
    case GST_EVENT_STREAM_START:
    case GST_EVENT_SEGMENT:
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_STREAM_GROUP_DONE:
    case GST_EVENT_GAP:
    case GST_EVENT_EOS:
      return TRUE;
    case GST_EVENT_CUSTOM_DOWNSTREAM:
      return gst_video_event_parse_still_frame (event, NULL);
    default:
      return FALSE;
  }
}

gboolean
cts_element_sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCudaTexScale *self = SELF (base);
  CtsState *state = &self->state;
  const GstEventType type = GST_EVENT_TYPE (event);

  if (ends_fields (state, event))
    state->failed_to_drain |= cts_fields_drain (self) == GST_FLOW_ERROR;
  if (type == GST_EVENT_CAPS) {
    cts_read_properties (self);
    state->resize |= gst_pad_needs_reconfigure (base->srcpad);
    if (cts_absorb_caps (self, event)) {
      gst_event_unref (event);
      return TRUE;
    }
  } else if (type == GST_EVENT_FLUSH_STOP) {
    state->failed_to_drain = FALSE;
    cts_discard_input (self);
  } else if (type == GST_EVENT_TAG || type == GST_EVENT_STREAM_START) {
    const CtsDirection before = state->orientation.direction;
    if (type == GST_EVENT_TAG && !cts_is_flowing (self)) {
      cts_read_properties (self);
      cts_announce_orientation (self);
    }
    event = cts_orientation_filter (&state->orientation, event);
    state->stale |= state->orientation.direction != before;
  }
  return cts_parent_class (base)->sink_event (base, event);
}

/* Frames */

GstFlowReturn
cts_element_submit_input_buffer (
    GstBaseTransform *base, gboolean discont, GstBuffer *buffer)
{
  GstCudaTexScale *self = SELF (base);
  CtsState *state = &self->state;
  const gboolean is_gap =
      GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) &&
      gst_buffer_get_size (buffer) == 0;
  GstFlowReturn flow = state->failed_to_drain ? GST_FLOW_ERROR : GST_FLOW_OK;

  if (!is_gap && flow == GST_FLOW_OK) {
    cts_read_properties (self);
    /* After a failed negotiation, a reconfigure gives it another try. */
    if (!state->plan)
      flow = cts_reconfigure (self);
    if (flow == GST_FLOW_OK && state->plan &&
        GST_VIDEO_INFO_IS_INTERLACED (&state->in.info))
      flow = cts_fields_settle (self);
    if (flow == GST_FLOW_OK && state->plan && state->deinterlaces)
      return cts_fields_add (self, buffer);
  }
  if (flow == GST_FLOW_OK)
    flow = cts_fields_drain (self);
  if (flow != GST_FLOW_OK) {
    gst_buffer_unref (buffer);
    return flow;
  }
  return is_gap ? cts_forward_gap (base, buffer)
                : cts_submit_frame (self, discont, buffer);
}

/* The base class calls this until it gives no buffer. */
GstFlowReturn
cts_element_generate_output (GstBaseTransform *base, GstBuffer **out_buffer)
{
  const GstFlowReturn flow = cts_fields_submit_next (SELF (base));
  return flow == GST_FLOW_OK ? cts_generate_output (base, out_buffer) : flow;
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
  cts_discard_input (self);
  cts_regions_clear (&state->progress.regions);
  cts_properties_clear (&state->properties);
  cts_settings_release (&state->settings);
  g_clear_pointer (&state->sized_with.map, cts_remap_table_unref);
  g_free (state->refusal);
  *state = (CtsState){ 0 };
  cts_update_latency (self, GST_CLOCK_TIME_NONE);
  cts_set_phase (self, CTS_PHASE_OPEN);
  gst_base_transform_set_passthrough (base, FALSE);
  return TRUE;
}

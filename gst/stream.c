/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The streaming thread's side of the element: events and frames, and what each
 * means for the plan and the output's caps. */
#include "allocation.h"
#include "element-private.h"
#include "frame.h"
#include "metas.h"

#include <string.h>

static GstBaseTransformClass *parent_class;

/* Events */

/* While a bad combination is held off, so is a change of video-direction. */
static void
announce_orientation (GstCudaTexScale *self)
{
  CtsStream *stream = &self->stream;
  if (!stream->warned)
    cts_orientation_set_applied (&stream->orientation,
        stream->properties.direction == GST_VIDEO_ORIENTATION_AUTO,
        GST_BASE_TRANSFORM_SRC_PAD (self));
}

static gboolean
gst_cuda_tex_scale_sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCudaTexScale *self = SELF (base);
  CtsStream *stream = &self->stream;
  const GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_CAPS) {
    cts_stream_read_properties (self);
    stream->resize |= gst_pad_needs_reconfigure (base->srcpad);
  } else if (type == GST_EVENT_TAG || type == GST_EVENT_STREAM_START) {
    const CtsDirection before = stream->orientation.direction;
    if (type == GST_EVENT_TAG && !cts_stream_is_flowing (self)) {
      cts_stream_read_properties (self);
      announce_orientation (self);
    }
    event = cts_orientation_filter (&stream->orientation, event);
    stream->stale |= stream->orientation.direction != before;
  }
  return parent_class->sink_event (base, event);
}

/* Frames */

static void
gst_cuda_tex_scale_before_transform (GstBaseTransform *base, GstBuffer *buffer)
{
  if (base->segment.format != GST_FORMAT_TIME)
    return;
  GstClockTime time = gst_segment_to_stream_time (
      &base->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer));
  if (GST_CLOCK_TIME_IS_VALID (time))
    gst_object_sync_values (GST_OBJECT_CAST (base), time);
}

static void
read_buffer (CtsStream *stream, GstBuffer *buffer)
{
  const CtsRect window = cts_metas_get_window (buffer);
  const CtsScan scan = cts_video_get_scan (&stream->in, buffer);
  int size[2];

  if (scan != stream->frame.layout.scan) {
    stream->frame.layout.scan = scan;
    stream->stale = TRUE;
  }

  cts_metas_get_frame_size (buffer, &stream->in, &window, size);
  if (memcmp (&window, &stream->window, sizeof window) != 0 ||
      size[0] != stream->frame.info.width ||
      size[1] != stream->frame.info.height) {
    stream->window = window;
    cts_video_set_frame_size (&stream->frame, size[0], size[1]);
    stream->stale = TRUE;
  }

  /* Copying lasts until new caps, or upstream and the element could swap pools
   * for ever. */
  const gboolean needs_strides =
      stream->plain_downstream && !stream->in.cuda_caps;
  if (!stream->must_copy &&
      !cts_metas_agree_with_caps (buffer, &stream->in, needs_strides))
    stream->must_copy = stream->stale = TRUE;
}

/* Brings the plan up to date for @buffer, and asks for any negotiation. */
static gboolean
prepare_frame (GstCudaTexScale *self, GstBuffer *buffer, GError **error)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM_CAST (self);
  CtsStream *stream = &self->stream;
  const gboolean was_passthrough = stream->passthrough;
  const gboolean kept_views = stream->keeps_views;

  read_buffer (stream, buffer);
  if (stream->stale && !cts_stream_plan (self, error))
    return FALSE;
  /* Other frames are checked as they are mapped. */
  if (stream->passthrough &&
      !cts_frame_check (buffer, &stream->frame, self->gpu, error))
    return FALSE;
  announce_orientation (self);

  stream->resize |= cts_stream_needs_new_size (stream) ||
      gst_pad_needs_reconfigure (base->srcpad);
  /* Passthrough has no output pool. */
  if (stream->resize || stream->passthrough != was_passthrough ||
      stream->keeps_views != kept_views)
    gst_base_transform_reconfigure_src (base);
  if (!cts_stream_is_flowing (self))
    gst_cuda_tex_scale_set_phase (self, CTS_PHASE_FLOWING);
  return TRUE;
}

/* Consumes a buffer that only marks a time with no picture. */
static GstFlowReturn
forward_gap (GstBaseTransform *base, GstBuffer *buffer)
{
  if (GST_BUFFER_PTS_IS_VALID (buffer))
    gst_pad_push_event (base->srcpad,
        gst_event_new_gap (
            GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer)));
  gst_buffer_unref (buffer);
  return GST_PAD_IS_FLUSHING (base->srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_OK;
}

/* The base class renegotiates next, so new caps and a new pool serve this very
 * frame. */
static GstFlowReturn
gst_cuda_tex_scale_submit_input_buffer (
    GstBaseTransform *base, gboolean discont, GstBuffer *buffer)
{
  GstCudaTexScale *self = SELF (base);
  CtsStream *stream = &self->stream;
  g_autoptr (GError) error = NULL;

  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) &&
      gst_buffer_get_size (buffer) == 0)
    return forward_gap (base, buffer);

  cts_stream_read_properties (self);
  /* After a failed negotiation, a reconfigure gives it another try. */
  if (!stream->plan && !gst_base_transform_reconfigure (base)) {
    gst_buffer_unref (buffer);
    return GST_PAD_IS_FLUSHING (base->srcpad) ? GST_FLOW_FLUSHING
                                              : GST_FLOW_NOT_NEGOTIATED;
  }
  if (stream->plan && !prepare_frame (self, buffer, &error)) {
    gst_cuda_tex_scale_post_error (self, error);
    gst_buffer_unref (buffer);
    return GST_FLOW_ERROR;
  }
  if (!stream->passthrough && cts_engine_follow_buffer (self->engine, buffer))
    gst_base_transform_reconfigure_src (base);

  GstFlowReturn flow =
      parent_class->submit_input_buffer (base, discont, buffer);
  if (flow != GST_FLOW_OK)
    return flow;
  g_clear_pointer (&stream->refusal, g_free);
  /* A crop meta that gets this far cuts nothing off. */
  if (stream->passthrough)
    base->queued_buf = cts_metas_remove_window (base->queued_buf);
  stream->fresh = FALSE;
  cts_stream_publish_map (self, stream->plan != NULL);
  return GST_FLOW_OK;
}

/* The base class names no cause when a pool does not start, and says nothing
 * when it cannot allocate. */
static GstFlowReturn
gst_cuda_tex_scale_prepare_output_buffer (
    GstBaseTransform *base, GstBuffer *in_buffer, GstBuffer **out_buffer)
{
  CtsStream *stream = &SELF (base)->stream;
  g_autoptr (GstBufferPool) pool =
      stream->new_pool ? gst_base_transform_get_buffer_pool (base) : NULL;
  g_autoptr (GError) error = NULL;
  GstFlowReturn flow = GST_FLOW_ERROR;

  if (!pool || gst_buffer_pool_set_active (pool, TRUE)) {
    stream->new_pool = FALSE;
    flow = parent_class->prepare_output_buffer (base, in_buffer, out_buffer);
  }
  if (flow == GST_FLOW_ERROR) {
    cts_allocation_set_error (
        &error, stream->out.info.size, stream->out.cuda_caps);
    gst_cuda_tex_scale_post_error (SELF (base), error);
  }
  return flow;
}

static GstFlowReturn
gst_cuda_tex_scale_transform (
    GstBaseTransform *base, GstBuffer *in_buffer, GstBuffer *out_buffer)
{
  GstCudaTexScale *self = SELF (base);
  const CtsStream *stream = &self->stream;
  g_autoptr (GError) error = NULL;

  if (!stream->plan)
    return GST_FLOW_NOT_NEGOTIATED;
  if (cts_engine_run (self->engine, &stream->frame, in_buffer, &stream->out,
          out_buffer, &error))
    return GST_FLOW_OK;
  gst_cuda_tex_scale_post_error (self, error);
  return GST_FLOW_ERROR;
}

static gboolean
gst_cuda_tex_scale_transform_meta (GstBaseTransform *base,
    GstBuffer *out_buffer, GstMeta *meta, GstBuffer *in_buffer)
{
  const CtsStream *stream = &SELF (base)->stream;
  const CtsMetaRoute route = { stream->plan, &stream->frame, &stream->out,
    in_buffer, out_buffer, stream->settings.lut != NULL };
  return stream->plan && cts_metas_carry (&route, meta);
}

/* Starting and stopping */

static gboolean
gst_cuda_tex_scale_start (GstBaseTransform *base)
{
  /* The pad already takes queries, and this may change the context. */
  GST_PAD_STREAM_LOCK (base->sinkpad);
  cts_engine_start (SELF (base)->engine);
  GST_PAD_STREAM_UNLOCK (base->sinkpad);
  return TRUE;
}

static gboolean
gst_cuda_tex_scale_stop (GstBaseTransform *base)
{
  GstCudaTexScale *self = SELF (base);
  CtsStream *stream = &self->stream;

  cts_engine_stop (self->engine);
  cts_points_set (&self->points, (CtsPointMap){ 0 });
  cts_orientation_clear (&stream->orientation);
  gst_clear_caps (&stream->in_caps);
  g_clear_pointer (&stream->plan, cts_plan_unref);
  cts_properties_clear (&stream->properties);
  cts_settings_keep (&stream->settings, &(CtsSettings){ 0 });
  g_clear_pointer (&stream->sized_with.map, cts_map_unref);
  cts_curve_cache_clear (&stream->curves);
  g_free (stream->refusal);
  *stream = (CtsStream){ 0 };
  gst_cuda_tex_scale_set_phase (self, CTS_PHASE_OPEN);
  gst_base_transform_set_passthrough (base, FALSE);
  return TRUE;
}

void
gst_cuda_tex_scale_install_stream (GstBaseTransformClass *klass)
{
  parent_class = g_type_class_peek_parent (klass);
  klass->start = gst_cuda_tex_scale_start;
  klass->stop = gst_cuda_tex_scale_stop;
  gst_cuda_tex_scale_install_negotiation (klass);
  klass->sink_event = gst_cuda_tex_scale_sink_event;
  klass->before_transform = gst_cuda_tex_scale_before_transform;
  klass->submit_input_buffer = gst_cuda_tex_scale_submit_input_buffer;
  klass->prepare_output_buffer = gst_cuda_tex_scale_prepare_output_buffer;
  klass->transform = gst_cuda_tex_scale_transform;
  klass->transform_meta = gst_cuda_tex_scale_transform_meta;
}

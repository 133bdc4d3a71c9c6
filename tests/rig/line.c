/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "line.h"

#include "support/job.h"
#include "support/program.h"
#include "tensor.h"

#include <string.h>

static GstFlowReturn
drain_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  Line *line = gst_pad_get_element_private (pad);

  gst_clear_buffer (&line->output);
  line->output = buffer;
  return GST_FLOW_OK;
}

static gboolean
drain_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  gst_event_unref (event);
  return TRUE;
}

static void
answer_allocation (Line *line, GstQuery *query)
{
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  if (line->out_pool)
    gst_query_add_allocation_pool (
        query, line->out_pool, line->job.out.size, 2, 2);
}

static gboolean
drain_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  Line *line = gst_pad_get_element_private (pad);

  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION) {
    answer_allocation (line, query);
    return TRUE;
  }
  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS || !line->out_caps)
    return gst_pad_query_default (pad, parent, query);

  GstCaps *filter;
  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) caps =
      gst_caps_intersect (line->out_caps, filter ? filter : line->out_caps);
  gst_query_set_caps_result (query, caps);
  return TRUE;
}

Line *
line_new (const Route *route, GstContext *context)
{
  Line *line = g_new0 (Line, 1);

  line->route = route;
  line->scaler =
      gst_object_ref_sink (gst_element_factory_make ("cudatexscale", NULL));
  line->bus = gst_bus_new ();
  gst_element_set_bus (line->scaler, line->bus);
  gst_util_set_object_arg (G_OBJECT (line->scaler), "backend", route->backend);
  if (context)
    gst_element_set_context (line->scaler, context);

  line->feed = gst_object_ref_sink (gst_pad_new ("feed", GST_PAD_SRC));
  line->drain = gst_object_ref_sink (gst_pad_new ("drain", GST_PAD_SINK));
  gst_pad_set_element_private (line->drain, line);
  gst_pad_set_chain_function (line->drain, drain_chain);
  gst_pad_set_event_function (line->drain, drain_event);
  gst_pad_set_query_function (line->drain, drain_query);
  gst_pad_link_full (
      line->feed, line->scaler->sinkpads->data, GST_PAD_LINK_CHECK_NOTHING);
  gst_pad_link_full (
      line->scaler->srcpads->data, line->drain, GST_PAD_LINK_CHECK_NOTHING);
  return line;
}

Line *
line_new_playing (const Route *route, const char *job)
{
  g_autoptr (Line) line = line_new (route, rig_get_shared_context (route));

  if (!line_start (line)) {
    fail_test ("%s: the element does not start", route->name);
    return NULL;
  }
  line_set_job (line, job);
  return g_steal_pointer (&line);
}

void
line_free (Line *line)
{
  if (!line)
    return;
  line_stop (line);
  g_autofree char *error = bus_pop_error (line->bus);
  if (error)
    fail_test ("%s: an error was posted: %s", line->route->name, error);
  gst_object_unref (line->scaler);
  gst_object_unref (line->feed);
  gst_object_unref (line->drain);
  gst_object_unref (line->bus);
  g_free (line->text);
  g_free (line);
}

gboolean
line_start (Line *line)
{
  gst_pad_set_active (line->drain, TRUE);
  if (gst_element_set_state (line->scaler, GST_STATE_PLAYING) !=
      GST_STATE_CHANGE_SUCCESS)
    return FALSE;
  gst_pad_set_active (line->feed, TRUE);
  return gst_pad_push_event (line->feed, gst_event_new_stream_start ("line"));
}

void
line_drop_pool (Line *line)
{
  if (line->in_pool)
    gst_buffer_pool_set_active (line->in_pool, FALSE);
  gst_clear_object (&line->in_pool);
}

void
line_stop (Line *line)
{
  gst_element_set_state (line->scaler, GST_STATE_NULL);
  gst_pad_set_active (line->feed, FALSE);
  gst_pad_set_active (line->drain, FALSE);
  gst_clear_buffer (&line->output);
  gst_clear_caps (&line->out_caps);
  line_drop_pool (line);
}

static void
reset_properties (GstElement *scaler, const char *text)
{
  g_auto (GStrv) words = g_strsplit (text, " ", -1);

  for (char **word = words; *word; word++) {
    char *equals = strchr (*word, '=');

    if (!equals)
      continue;
    *equals = '\0';
    GParamSpec *spec =
        g_object_class_find_property (G_OBJECT_GET_CLASS (scaler), *word);
    g_object_set_property (
        G_OBJECT (scaler), *word, g_param_spec_get_default_value (spec));
  }
}

static GstCaps *
caps_of (const GstVideoInfo *info, gboolean cuda)
{
  return cuda ? cuda_caps (info) : gst_video_info_to_caps (info);
}

void
line_set_job (Line *line, const char *text)
{
  GstSegment segment;

  /* What is held back belongs to the last job. */
  if (line->out_caps && job_deinterlaces (&line->job))
    gst_pad_push_event (line->feed, gst_event_new_gap (0, 0));
  if (line->text)
    reset_properties (line->scaler, line->text);
  scaler_set_properties (line->scaler, text);
  g_free (line->text);
  line->text = g_strdup (text);
  line->job = job_parse (text);

  line_drop_pool (line);
  gst_clear_caps (&line->out_caps);
  line->out_caps = line->tensor
      ? tensor_caps (line->route, line->tensor)
      : caps_with_peak (caps_of (&line->job.out, line->route->cuda_out),
            line->job.out_peak);
  g_autoptr (GstCaps) caps = caps_with_peak (
      caps_of (&line->job.in, line->route->cuda_in), line->job.in_peak);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_push_event (line->drain, gst_event_new_reconfigure ());
  gst_pad_push_event (line->feed, gst_event_new_caps (caps));
  gst_pad_push_event (line->feed, gst_event_new_segment (&segment));
}

GstBufferPool *
line_ask_for_pool (Line *line)
{
  g_autoptr (GstCaps) caps = caps_of (&line->job.in, line->route->cuda_in);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstBufferPool *pool = NULL;

  if (gst_pad_peer_query (line->feed, query) &&
      gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  return pool;
}

GstBuffer *
line_buffer_new (Line *line, const RefImage *image)
{
  GstBuffer *buffer = NULL;
  GstVideoFrame frame;

  if (!line->in_pool)
    line->in_pool = line_ask_for_pool (line);
  /* Passthrough offers only what downstream does. */
  if (!line->in_pool && !line->route->cuda_in)
    return buffer_of_image (image);
  if (!line->in_pool || !gst_buffer_pool_set_active (line->in_pool, TRUE) ||
      gst_buffer_pool_acquire_buffer (line->in_pool, &buffer, NULL) !=
          GST_FLOW_OK ||
      !gst_video_frame_map (&frame, &image->info, buffer, GST_MAP_WRITE)) {
    fail_test (
        "%s [%s]: no buffer from the pool", line->route->name, line->text);
    return buffer ? buffer : gst_buffer_new ();
  }
  ref_image_pack (
      image, &frame.info, (guint8 *) frame.data[0] - frame.info.offset[0]);
  gst_video_frame_unmap (&frame);
  return buffer;
}

GstFlowReturn
line_push (Line *line, GstBuffer *buffer)
{
  gst_clear_buffer (&line->output);
  return gst_pad_push (line->feed, buffer);
}

gboolean
line_pass (Line *line, GstBuffer *buffer)
{
  const GstFlowReturn flow = line_push (line, buffer);

  if (flow == GST_FLOW_OK && line->output)
    return TRUE;
  g_autofree char *why = bus_pop_error (line->bus);
  fail_test ("%s [%s]: the flow is %s: %s", line->route->name, line->text,
      gst_flow_get_name (flow), why ? why : "no error");
  return FALSE;
}

gboolean
line_check (Line *line, const RefImage *input)
{
  g_autofree char *text =
      g_strdup_printf ("%s [%s]", line->route->name, line->text);

  return check_output (line->scaler, text, &line->job, input, line->output);
}

gboolean
line_check_field (Line *line, RefField field)
{
  g_autofree char *text =
      g_strdup_printf ("%s [%s]", line->route->name, line->text);
  g_autoptr (RefImage) want = ref_deinterlace (&line->job, field);

  return check_result (line->scaler, text, &line->job, want, line->output);
}

gboolean
line_repeats (Line *line, GBytes **kept)
{
  guint8 *data = read_buffer (line->output, &line->job.out);
  g_autoptr (GBytes) samples =
      g_bytes_new_take (data, data ? line->job.out.size : 0);

  if (!*kept)
    *kept = g_bytes_ref (samples);
  if (g_bytes_equal (samples, *kept))
    return data != NULL;
  fail_test ("%s [%s]: frame %" G_GUINT64_FORMAT
             " differs from an earlier run's",
      line->route->name, line->text, stats_number (line->scaler, "frames"));
  return FALSE;
}

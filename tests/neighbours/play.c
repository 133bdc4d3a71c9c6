/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two ends of a line: painting the source's frames, and being its sinks. */
#include "neighbours.h"

#include "support/program.h"

#define BLOCK_SIDE 56
#define PATIENCE (60 * GST_SECOND)

static GstVideoInfo
info_of_pad (GstPad *pad)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoInfo info;

  g_assert_true (gst_video_info_from_caps (&info, caps));
  return info;
}

/* Every format here has a byte for each component. */
static guint8 *
sample_at (const GstVideoFrame *frame, guint c, int x, int y)
{
  const GstVideoFormatInfo *format = frame->info.finfo;

  return GST_VIDEO_FRAME_COMP_DATA (frame, c) +
      (y >> format->h_sub[c]) * GST_VIDEO_FRAME_COMP_STRIDE (frame, c) +
      (x >> format->w_sub[c]) * GST_VIDEO_FRAME_COMP_PSTRIDE (frame, c);
}

/* Blocks differ from those beside them, and from frame to frame. They are
 * opaque and within the RGB gamut, where the scalers have one answer. */
static GstPadProbeReturn
paint (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  GstBuffer *buffer = probe->data = gst_buffer_make_writable (probe->data);
  GstVideoInfo info = info_of_pad (pad);
  GstVideoFrame frame;

  if (!gst_video_frame_map (&frame, &info, buffer, GST_MAP_WRITE))
    return GST_PAD_PROBE_DROP;
  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (&info); c++) {
    const int step = c > 0 && GST_VIDEO_INFO_IS_YUV (&info) ? 6 : 20;

    for (int y = 0; y < info.height; y++)
      for (int x = 0; x < info.width; x++) {
        const int block = x / BLOCK_SIDE + y / BLOCK_SIDE * 3 +
            (int) GST_BUFFER_OFFSET (buffer);
        const int level = block * (int) (c + 2) % 7 - 3;

        *sample_at (&frame, c, x, y) =
            c == GST_VIDEO_COMP_A ? 255 : 128 + level * step;
      }
  }
  gst_video_frame_unmap (&frame);
  return GST_PAD_PROBE_OK;
}

static gboolean
is_kind (GstPad *sink_pad, const char *kind)
{
  return g_str_has_prefix (GST_OBJECT_NAME (GST_PAD_PARENT (sink_pad)), kind);
}

static void
offer_padded_pool (GstQuery *query)
{
  g_autoptr (GstBufferPool) pool = gst_video_buffer_pool_new ();
  GstStructure *config = gst_buffer_pool_get_config (pool);
  GstVideoAlignment padding = { 2, 6, 16, 24, { 0 } };
  GstVideoInfo info;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  g_assert_true (gst_video_info_from_caps (&info, caps));
  gst_video_info_align (&info, &padding);
  gst_buffer_pool_config_set_params (config, caps, info.size, 0, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_buffer_pool_config_add_option (
      config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
  gst_buffer_pool_config_set_video_alignment (config, &padding);
  g_assert_true (gst_buffer_pool_set_config (pool, config));
  gst_query_add_allocation_pool (query, pool, info.size, 0, 0);
}

static GstPadProbeReturn
offer (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  GstQuery *query = probe->data;

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  if (!is_kind (pad, "plain"))
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  if (is_kind (pad, "crop"))
    gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  if (is_kind (pad, "pool"))
    offer_padded_pool (query);
  return GST_PAD_PROBE_HANDLED;
}

/* A sink reads only the metas that it offered. One that it cannot read is
 * left out of the pictures, and so shows as a missing frame. */
static GstPadProbeReturn
record (GstPad *pad, GstPadProbeInfo *probe, gpointer pictures)
{
  g_autoptr (GstBuffer) buffer = is_kind (pad, "plain")
      ? gst_buffer_copy_region (probe->data, GST_BUFFER_COPY_MEMORY, 0, -1)
      : gst_buffer_ref (probe->data);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);
  GstVideoInfo info = info_of_pad (pad);
  GstVideoFrame frame;

  if (!gst_video_frame_map (&frame, &info, buffer, GST_MAP_READ))
    return GST_PAD_PROBE_OK;
  GstVideoRectangle shown = { 0, 0, frame.info.width, frame.info.height };
  if (crop && is_kind (pad, "crop"))
    shown = (GstVideoRectangle){ crop->x, crop->y, crop->width, crop->height };

  Picture *picture = g_malloc0 (
      sizeof (Picture) + sizeof picture->pixels[0] * shown.w * shown.h);
  picture->width = shown.w;
  picture->height = shown.h;
  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (&info); c++)
    for (int y = 0; y < shown.h; y++)
      for (int x = 0; x < shown.w; x++)
        picture->pixels[y * shown.w + x][c] =
            *sample_at (&frame, c, shown.x + x, shown.y + y);
  g_ptr_array_add (pictures, picture);
  gst_video_frame_unmap (&frame);
  return GST_PAD_PROBE_OK;
}

static void
watch_sink (const GValue *item, gpointer sinks)
{
  GstElement *sink = g_value_get_object (item);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (sink, "sink");
  GPtrArray *pictures = g_ptr_array_new_with_free_func (g_free);

  g_hash_table_insert (sinks, gst_element_get_name (sink), pictures);
  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, offer, NULL, NULL);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, record, pictures, NULL);
}

GHashTable *
play (const char *line, const char *scaler, GstContext *context)
{
  g_auto (GStrv) halves = g_strsplit (line, SCALER, 2);
  g_autofree char *text = g_strjoinv (scaler, halves);
  g_autoptr (GError) error = NULL;

  /* First, since a crash or a sanitizer's report leaves no later chance. */
  note ("%s", text);
  g_autoptr (GstElement) pipeline = gst_parse_launch (text, &error);
  if (error) {
    fail_test ("%s", error->message);
    return NULL;
  }
  g_autoptr (GHashTable) sinks = g_hash_table_new_full (
      g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GstIterator) each = gst_bin_iterate_sinks (GST_BIN (pipeline));
  g_autoptr (GstElement) source =
      gst_bin_get_by_name (GST_BIN (pipeline), "source");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (source, "src");

  gst_iterator_foreach (each, watch_sink, sinks);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, paint, NULL, NULL);
  if (context)
    gst_element_set_context (pipeline, context);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (GstMessage) end =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline), PATIENCE,
          GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  if (end && GST_MESSAGE_TYPE (end) == GST_MESSAGE_EOS)
    return g_steal_pointer (&sinks);
  g_autofree char *details = NULL;
  if (end)
    gst_message_parse_error (end, &error, &details);
  fail_test ("%s (%s)", error ? error->message : "the stream did not end",
      details ? details : "no details");
  return NULL;
}

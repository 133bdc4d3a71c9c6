/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "fields/label.h"

/* A deep copy leaves out the metas that would hold @buffer's memory. */
GstBuffer *
cts_label_new (GstBuffer *buffer)
{
  GstBuffer *label = gst_buffer_new ();
  gst_buffer_copy_into (
      label, buffer, GST_BUFFER_COPY_METADATA | GST_BUFFER_COPY_DEEP, 0, -1);
  return label;
}

void
cts_label_make_progressive (GstBuffer *label)
{
  GST_BUFFER_FLAG_UNSET (label,
      GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF |
          GST_VIDEO_BUFFER_FLAG_RFF | GST_VIDEO_BUFFER_FLAG_ONEFIELD);
}

/* Whether @meta carries data that must arrive once, and does not describe the
 * picture. By name, since older versions of GStreamer lack some. */
static gboolean
is_message (const GstMeta *meta)
{
  static const char *const apis[] = { "GstVideoCaptionMetaAPI",
    "GstVideoTimeCodeMetaAPI", "GstAncillaryMetaAPI",
    "GstVideoSEIUserDataUnregisteredMetaAPI", NULL };
  return g_strv_contains (apis, g_type_name (meta->info->api));
}

static gboolean
remove_message (GstBuffer *label, GstMeta **meta, gpointer unused)
{
  if (is_message (*meta))
    *meta = NULL;
  return TRUE;
}

void
cts_label_halve (GstBuffer *label, gboolean second, gboolean later)
{
  const GstClockTime half = GST_BUFFER_DURATION (label) / 2;

  if (GST_BUFFER_DURATION_IS_VALID (label)) {
    GST_BUFFER_DURATION (label) =
        later ? GST_BUFFER_DURATION (label) - half : half;
    if (later && GST_BUFFER_PTS_IS_VALID (label))
      GST_BUFFER_PTS (label) += half;
  }
  GST_BUFFER_DTS (label) = GST_CLOCK_TIME_NONE;
  GST_BUFFER_OFFSET (label) = GST_BUFFER_OFFSET_END (label) =
      GST_BUFFER_OFFSET_NONE;
  if (second) {
    GST_BUFFER_FLAG_UNSET (
        label, GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_RESYNC);
    gst_buffer_foreach_meta (label, remove_message, NULL);
  }
}

void
cts_label_join (GstBuffer *label, GstBuffer *second, GstClockTime duration)
{
  gpointer state = NULL;
  GstMeta *meta;

  if (GST_BUFFER_DURATION_IS_VALID (label) &&
      GST_CLOCK_TIME_IS_VALID (duration))
    GST_BUFFER_DURATION (label) += duration;
  /* A frame has one timecode. */
  while ((meta = gst_buffer_iterate_meta (second, &state)))
    if (is_message (meta) &&
        !(meta->info->api == GST_VIDEO_TIME_CODE_META_API_TYPE &&
            gst_buffer_get_video_time_code_meta (label)))
      meta->info->transform_func (label, meta, second,
          g_quark_from_static_string ("gst-copy"),
          &(GstMetaTransformCopy){ FALSE, 0, -1 });
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metadata/orientation-tag.h"

G_STATIC_ASSERT (
    (int) CTS_DIRECTION_UR_LL == (int) GST_VIDEO_ORIENTATION_UR_LL);

void
cts_orientation_clear (CtsOrientation *self)
{
  g_clear_pointer (&self->stream_id, g_free);
  for (guint i = 0; i < G_N_ELEMENTS (self->tags); i++)
    gst_clear_tag_list (&self->tags[i]);
  self->direction = CTS_DIRECTION_IDENTITY;
}

static GstEvent *
new_tag_event (const CtsOrientation *self, GstTagScope scope)
{
  GstTagList *tags = gst_tag_list_copy (self->tags[scope]);
  if (self->applied)
    gst_tag_list_add (tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION,
        "rotate-0", NULL);
  return gst_event_new_tag (tags);
}

/* A list that does not mention the orientation leaves it as it was, as it does
 * in sinks. The stream's own outranks a global one. */
static void
keep_tags (CtsOrientation *self, const GstTagList *tags)
{
  GstTagList **kept = &self->tags[gst_tag_list_get_scope (tags)];
  GstTagList *copy = gst_tag_list_copy (tags);
  GstVideoOrientationMethod method;
  const char *earlier;

  if (*kept &&
      gst_tag_list_peek_string_index (
          *kept, GST_TAG_IMAGE_ORIENTATION, 0, &earlier))
    gst_tag_list_add (
        copy, GST_TAG_MERGE_KEEP, GST_TAG_IMAGE_ORIENTATION, earlier, NULL);
  gst_tag_list_take (kept, copy);

  GstTagList *own = self->tags[GST_TAG_SCOPE_STREAM];
  self->direction = gst_video_orientation_from_tag (own ? own : copy, &method)
      ? (CtsDirection) method
      : CTS_DIRECTION_IDENTITY;
}

static GstEvent *
filter_tags (CtsOrientation *self, GstEvent *event)
{
  GstTagList *tags;
  gst_event_parse_tag (event, &tags);
  const GstTagScope scope = gst_tag_list_get_scope (tags);
  if (!self->tags[scope] &&
      gst_tag_list_get_tag_size (tags, GST_TAG_IMAGE_ORIENTATION) == 0)
    return event;

  keep_tags (self, tags);
  if (!self->applied)
    return event;
  GstEvent *upright = new_tag_event (self, scope);
  gst_event_set_seqnum (upright, gst_event_get_seqnum (event));
  gst_event_unref (event);
  return upright;
}

GstEvent *
cts_orientation_filter (CtsOrientation *self, GstEvent *event)
{
  const char *id;
  if (GST_EVENT_TYPE (event) == GST_EVENT_TAG)
    return filter_tags (self, event);

  gst_event_parse_stream_start (event, &id);
  if (g_strcmp0 (id, self->stream_id) != 0) {
    cts_orientation_clear (self);
    self->stream_id = g_strdup (id);
  }
  return event;
}

void
cts_orientation_set_applied (
    CtsOrientation *self, gboolean applied, GstPad *srcpad)
{
  if (applied == self->applied)
    return;
  self->applied = applied;
  for (int scope = GST_TAG_SCOPE_GLOBAL; scope >= GST_TAG_SCOPE_STREAM; scope--)
    if (self->tags[scope])
      gst_pad_push_event (srcpad, new_tag_event (self, scope));
}

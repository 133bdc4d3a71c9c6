/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "feed.h"

#include "reference/deinterlace.h"
#include "support/job.h"
#include "support/program.h"

#include <string.h>

typedef struct {
  RefJob job;
  RefImage *image;
  GstClockTime time;
  gboolean is_progressive, has_one_field;
  int first_parity;
} Pushed;

static void
pushed_clear (gpointer pushed)
{
  ref_image_free (((Pushed *) pushed)->image);
}

Feed *
feed_new (
    const Route *route, const char *job, const char *scan, gboolean doubles)
{
  Feed *feed = g_new0 (Feed, 1);

  feed->rig = rig_new (route);
  g_assert (feed->rig);
  feed->doubles = doubles;
  feed->run = g_array_new (FALSE, FALSE, sizeof (Pushed));
  g_array_set_clear_func (feed->run, pushed_clear);
  feed_set_job (feed, job, scan);
  return feed;
}

void
feed_free (Feed *feed)
{
  rig_free (feed->rig);
  g_array_unref (feed->run);
  g_free (feed);
}

void
feed_set_job (Feed *feed, const char *job, const char *scan)
{
  Rig *rig = feed->rig;
  g_autofree char *text = g_strconcat ("fields,", scan, NULL);
  g_autoptr (GstStructure) fields = gst_structure_new_from_string (text);
  const char *mode = gst_structure_get_string (fields, "interlace-mode");
  const char *order = gst_structure_get_string (fields, "field-order");

  rig_expect (rig, job);
  scaler_set_properties (rig->scaler, job);
  GstVideoInfo in = rig->job.in, out = rig->job.out;
  in.fps_n = 25;
  out.fps_n = feed->doubles ? 50 : 25;
  if (mode)
    in.interlace_mode = gst_video_interlace_mode_from_string (mode);
  if (order)
    GST_VIDEO_INFO_FIELD_ORDER (&in) =
        gst_video_field_order_from_string (order);
  feed->in = in;
  rig_set_caps (
      rig, gst_video_info_to_caps (&in), gst_video_info_to_caps (&out));
}

GstBuffer *
feed_next (Feed *feed, guint flags)
{
  const RefJob *job = &feed->rig->job;
  const Pushed pushed = { *job, pattern_new_moving (&job->in, 1, feed->number),
    feed->number * FRAME_TIME,
    .is_progressive =
        feed->in.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
        !(flags & WOVEN),
    .has_one_field = (flags & GST_VIDEO_BUFFER_FLAG_ONEFIELD) != 0,
    .first_parity = !(flags & TFF) &&
        GST_VIDEO_INFO_FIELD_ORDER (&feed->in) !=
            GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST };
  GstBuffer *buffer = buffer_of_image (pushed.image);

  GST_BUFFER_PTS (buffer) = pushed.time;
  GST_BUFFER_DURATION (buffer) = FRAME_TIME;
  GST_BUFFER_FLAG_SET (buffer, flags);
  g_array_append_val (feed->run, pushed);
  feed->number++;
  return buffer;
}

void
copy_field (guint8 *frame, const GstVideoInfo *info, GstBuffer *buffer,
    int parity, GstMapFlags access)
{
  GstVideoInfo alone;
  GstVideoFrame field;

  gst_video_info_set_interlaced_format (&alone, GST_VIDEO_INFO_FORMAT (info),
      GST_VIDEO_INTERLACE_MODE_ALTERNATE, info->width, info->height);
  g_assert_true (gst_video_frame_map (&field, &alone, buffer, access));
  for (int p = 0; p < (int) GST_VIDEO_INFO_N_PLANES (info); p++)
    for (gsize y = parity; y < (gsize) ref_plane_rows (info, p); y += 2) {
      guint8 *rows[2] = { frame + info->offset[p] + y * info->stride[p],
        (guint8 *) field.data[p] + y / 2 * field.info.stride[p] };
      memcpy (rows[access == GST_MAP_WRITE], rows[access != GST_MAP_WRITE],
          ref_plane_row_bytes (info, p));
    }
  gst_video_frame_unmap (&field);
}

static void
push (Feed *feed, GstBuffer *buffer)
{
  g_assert_cmpint (
      gst_harness_push (feed->rig->harness, buffer), ==, GST_FLOW_OK);
}

static void
push_fields (Feed *feed, GstBuffer *frame)
{
  const Pushed *last = &g_array_index (feed->run, Pushed, feed->run->len - 1);
  g_autofree guint8 *data = read_buffer (frame, &last->job.in);

  for (int i = 0; i < 2; i++) {
    GstBuffer *field = gst_buffer_new_allocate (NULL, last->job.in.size, NULL);
    const int parity = last->first_parity ^ i;

    copy_field (data, &last->job.in, field, parity, GST_MAP_WRITE);
    GST_BUFFER_FLAG_SET (field,
        parity ? GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD
               : GST_VIDEO_BUFFER_FLAG_TOP_FIELD);
    GST_BUFFER_PTS (field) = last->time + i * FRAME_TIME / 2;
    GST_BUFFER_DURATION (field) = FRAME_TIME / 2;
    push (feed, field);
  }
  gst_buffer_unref (frame);
}

void
feed_push (Feed *feed, int count, guint flags)
{
  for (int i = 0; i < count; i++)
    (feed->in.interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE
            ? push_fields
            : push) (feed, feed_next (feed, flags));
}

static RefImage *
expect (const Pushed *own, RefField field)
{
  RefJob job = own->job;

  if (!own->is_progressive)
    return ref_deinterlace (&job, field);
  job.in.interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  return ref_resample (&job, own->image);
}

static void
check_frame (Feed *feed, const Pushed *own, RefField field)
{
  const int parts =
      feed->doubles && !own->is_progressive && !own->has_one_field ? 2 : 1;
  Rig *rig = feed->rig;

  for (int i = 0; i < parts; i++) {
    g_autoptr (GstBuffer) got = gst_harness_try_pull (rig->harness);
    g_autofree char *text =
        g_strdup_printf ("%s at %" GST_TIME_FORMAT ", field %d", rig->text,
            GST_TIME_ARGS (own->time), i);

    if (!got) {
      fail_test ("%s is missing", text);
      return;
    }
    g_assert_cmpuint (GST_BUFFER_PTS (got), ==, own->time + i * FRAME_TIME / 2);
    g_assert_cmpuint (GST_BUFFER_DURATION (got), ==, FRAME_TIME / parts);
    g_assert_false (GST_BUFFER_FLAGS (got) &
        (TFF | WOVEN | GST_VIDEO_BUFFER_FLAG_ONEFIELD));
    field.parity = own->first_parity ^ i;
    field.is_second = i;
    g_autoptr (RefImage) want = expect (own, field);
    check_result (rig->scaler, text, &own->job, want, got);
  }
}

void
feed_check (Feed *feed, int count)
{
  const Pushed *run = (const Pushed *) (gconstpointer) feed->run->data;

  if (count < 0)
    count = (int) feed->run->len;
  for (int i = 0; i < count; i++)
    check_frame (feed, &run[i],
        (RefField){ .before = i > 0 ? run[i - 1].image : NULL,
            run[i].image,
            i + 1 < count ? run[i + 1].image : NULL });
  g_array_remove_range (feed->run, 0, count);
}

void
feed_finish (Feed *feed)
{
  GstHarness *harness = feed->rig->harness;

  gst_harness_push_event (harness, gst_event_new_eos ());
  feed_check (feed, -1);
  g_assert_cmpuint (gst_harness_buffers_in_queue (harness), ==, 0);
}

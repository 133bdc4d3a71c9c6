/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Holding frames back loses and repeats nothing. */
#include "element/suites.h"

#include "rig/feed.h"
#include "support/program.h"

#define JOB "NV12 48x32 interleaved -> progressive 36x24"

typedef void (*Break) (Feed *feed);

static void
send_event (Feed *feed, GstEvent *event)
{
  g_assert_true (gst_harness_push_event (feed->rig->harness, event));
}

static void
send_segment (Feed *feed)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  feed->number += 100;
  segment.start = segment.time = feed->number * FRAME_TIME;
  send_event (feed, gst_event_new_segment (&segment));
}

static void
send_gap (Feed *feed)
{
  send_event (
      feed, gst_event_new_gap (feed->number++ * FRAME_TIME, FRAME_TIME));
}

static void
send_caps (Feed *feed)
{
  g_autofree char *job = g_strconcat (feed->in.width == 48
          ? "I420 60x40 interleaved -> progressive NV12 36x24"
          : JOB,
      feed->rig->job.settings.deinterlace_method ? " deinterlace-method=bob"
                                                 : "",
      NULL);

  feed_set_job (feed, job,
      feed->in.interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE
          ? "interlace-mode=alternate"
          : "");
}

static void
send_new_stream (Feed *feed)
{
  send_event (feed, gst_event_new_eos ());
  send_event (feed, gst_event_new_stream_start ("next"));
  send_segment (feed);
}

/* Whatever came before is out by the time that @send_break returns. */
static void
check_break (const Route *route, Break send_break)
{
  for (int i = 0; i < 8; i++) {
    if (i & 4 && (route->cuda_in || route->cuda_out))
      break;
    g_autoptr (Feed) feed =
        feed_new (route, i & 1 ? JOB " deinterlace-method=bob" : JOB,
            i & 4 ? "interlace-mode=alternate" : "", (i & 2) != 0);

    for (int length = 0; length < 5; length++) {
      feed_push (feed, length, 0);
      send_break (feed);
      feed_check (feed, -1);
    }
    feed_push (feed, 1, 0);
    feed_finish (feed);
  }
}

static void
test_breaks (const Route *route)
{
  check_break (route, send_segment);
  check_break (route, send_gap);
  check_break (route, send_caps);
  check_break (route, send_new_stream);
}

/* A flush drops what is held, as it does in a queue. No frame from before it
 * comes out after it, nor lends its pixels to one that does. */
static void
test_flushing_seek (const Route *route)
{
  for (int length = 0; length < 4; length++) {
    g_autoptr (Feed) feed = feed_new (route, JOB, "", TRUE);
    GstHarness *harness = feed->rig->harness;

    feed_push (feed, length, TFF);
    send_event (feed, gst_event_new_flush_start ());
    send_event (feed, gst_event_new_flush_stop (TRUE));
    g_assert_cmpint (
        gst_harness_buffers_in_queue (harness), ==, 2 * MAX (length - 1, 0));
    while (gst_harness_buffers_in_queue (harness) > 0)
      gst_buffer_unref (gst_harness_pull (harness));
    g_array_set_size (feed->run, 0);
    send_segment (feed);
    feed_push (feed, 3, TFF);
    feed_finish (feed);
  }
}

static void
test_discont_and_method (const Route *route)
{
  g_autoptr (Feed) feed = feed_new (route, JOB, "", TRUE);

  feed_push (feed, 3, TFF);
  feed_push (feed, 1, TFF | GST_BUFFER_FLAG_DISCONT);
  feed_check (feed, 3);
  feed_push (feed, 2, TFF);
  scaler_set_properties (feed->rig->scaler, "deinterlace-method=bob");
  rig_expect (feed->rig, JOB " deinterlace-method=bob");
  feed_push (feed, 2, TFF);
  feed_check (feed, 3);
  feed_finish (feed);
}

static void
test_rate_changes (void)
{
  g_autoptr (Feed) feed = feed_new (&route_cpu, JOB, "", FALSE);
  GstHarness *harness = feed->rig->harness;
  GstClockTime end = 0;

  for (int i = 0; i < 4; i++) {
    g_autofree char *caps = g_strdup_printf (
        "video/x-raw,interlace-mode=progressive,framerate=%d/1", 25 << i % 2);
    gst_harness_set_sink_caps_str (harness, caps);
    feed_push (feed, 3, TFF);
  }
  send_event (feed, gst_event_new_eos ());
  g_assert_cmpuint (gst_harness_buffers_in_queue (harness), ==, 2 + 6 + 3 + 8);
  while (gst_harness_buffers_in_queue (harness) > 0) {
    g_autoptr (GstBuffer) got = gst_harness_pull (harness);
    g_assert_cmpuint (GST_BUFFER_PTS (got), ==, end);
    end += GST_BUFFER_DURATION (got);
  }
  g_assert_cmpuint (end, ==, 12 * FRAME_TIME);
}

static void
test_latency (void)
{
  static const struct {
    const char *job, *scan;
    gboolean doubles;
    GstClockTime latency;
    guint n_out; /* after two frames */
  } rows[] = {
    { JOB, "", FALSE, FRAME_TIME, 1 },
    { JOB, "", TRUE, FRAME_TIME, 2 },
    { JOB, "interlace-mode=alternate", TRUE, FRAME_TIME, 2 },
    { JOB " deinterlace-method=bob", "", TRUE, 0, 4 },
    { JOB " deinterlace-method=bob", "interlace-mode=alternate", TRUE, 0, 4 },
    { JOB " deinterlace-method=bob", "interlace-mode=alternate", FALSE,
        FRAME_TIME / 2, 2 },
    { JOB " interleaved", "", FALSE, 0, 2 },
  };

  for (guint r = 0; r < G_N_ELEMENTS (rows); r++) {
    g_autoptr (Feed) feed =
        feed_new (&route_cpu, rows[r].job, rows[r].scan, rows[r].doubles);
    GstHarness *harness = feed->rig->harness;

    feed_push (feed, 2, 0);
    g_assert_cmpuint (gst_harness_query_latency (harness), ==, rows[r].latency);
    g_assert_cmpuint (
        gst_harness_buffers_received (harness), ==, rows[r].n_out);
  }
}

static void
test_captions_and_timecodes (void)
{
  for (int doubles = 0; doubles < 2; doubles++) {
    g_autoptr (Feed) feed = feed_new (&route_cpu, JOB, "", doubles);
    GstHarness *harness = feed->rig->harness;

    for (guint8 i = 0; i < 4; i++) {
      GstBuffer *buffer = feed_next (feed, TFF);
      gst_buffer_add_video_caption_meta (buffer,
          GST_VIDEO_CAPTION_TYPE_CEA708_RAW, (guint8[]){ 0xfc, i, 0 }, 3);
      gst_buffer_add_video_time_code_meta_full (
          buffer, 25, 1, NULL, 0, 1, 0, 0, i, 0);
      g_assert_cmpint (gst_harness_push (harness, buffer), ==, GST_FLOW_OK);
    }
    send_event (feed, gst_event_new_eos ());
    g_assert_cmpint (gst_harness_buffers_in_queue (harness), ==, 4 << doubles);
    for (int i = 0; gst_harness_buffers_in_queue (harness) > 0; i++) {
      g_autoptr (GstBuffer) got = gst_harness_pull (harness);
      const int count = !(i & doubles);

      g_assert_cmpint (
          gst_buffer_get_n_meta (got, GST_VIDEO_CAPTION_META_API_TYPE), ==,
          count);
      g_assert_cmpint (
          gst_buffer_get_n_meta (got, GST_VIDEO_TIME_CODE_META_API_TYPE), ==,
          count);
      if (!count || g_test_failed ())
        continue;
      g_assert_cmpint (
          gst_buffer_get_video_caption_meta (got)->data[1], ==, i >> doubles);
      g_assert_cmpint (gst_buffer_get_video_time_code_meta (got)->tc.frames, ==,
          i >> doubles);
    }
  }
}

/* Each field of alternate video brings its own captions to their frame. */
static void
test_captions_of_fields (void)
{
  g_autoptr (Feed) feed =
      feed_new (&route_cpu, JOB, "interlace-mode=alternate", FALSE);
  GstHarness *harness = feed->rig->harness;

  for (guint8 i = 0; i < 4; i++) {
    GstBuffer *field = gst_buffer_new_wrapped (g_malloc0 (4096), 4096);
    GST_BUFFER_FLAG_SET (field,
        i % 2 ? GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD
              : GST_VIDEO_BUFFER_FLAG_TOP_FIELD);
    gst_buffer_add_video_caption_meta (
        field, GST_VIDEO_CAPTION_TYPE_CEA708_RAW, (guint8[]){ 0xfc, i, 0 }, 3);
    g_assert_cmpint (gst_harness_push (harness, field), ==, GST_FLOW_OK);
  }
  send_event (feed, gst_event_new_eos ());
  g_assert_cmpuint (gst_harness_buffers_in_queue (harness), ==, 2);
  while (gst_harness_buffers_in_queue (harness) > 0) {
    g_autoptr (GstBuffer) got = gst_harness_pull (harness);
    g_assert_cmpuint (
        gst_buffer_get_n_meta (got, GST_VIDEO_CAPTION_META_API_TYPE), ==, 2);
  }
}

/* A pool of one buffer is enough. */
static void
test_input_is_released (void)
{
  g_autoptr (Feed) feed = feed_new (&route_cpu, JOB, "", TRUE);

  for (int i = 0; i < 4; i++) {
    g_autoptr (GstBuffer) buffer = feed_next (feed, TFF);

    gst_harness_push (feed->rig->harness, gst_buffer_ref (buffer));
    g_assert_true (gst_buffer_is_writable (buffer) &&
        gst_buffer_is_all_memory_writable (buffer));
    gst_buffer_memset (buffer, 0, 0, gst_buffer_get_size (buffer));
  }
  feed_finish (feed);
}

static void
test_reverse (void)
{
  g_autoptr (Feed) feed = feed_new (&route_cpu, JOB, "", TRUE);
  GstHarness *harness = feed->rig->harness;
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.rate = -1;
  segment.stop = 3 * FRAME_TIME;
  send_event (feed, gst_event_new_segment (&segment));
  for (int i = 2; i >= 0; i--) {
    feed->number = i;
    feed_push (feed, 1, TFF);
  }
  send_event (feed, gst_event_new_eos ());
  g_assert_cmpuint (gst_harness_buffers_in_queue (harness), ==, 6);
  for (int i = 5; gst_harness_buffers_in_queue (harness) > 0; i--) {
    g_autoptr (GstBuffer) got = gst_harness_pull (harness);
    g_assert_cmpuint (GST_BUFFER_PTS (got), ==, i * FRAME_TIME / 2);
  }
}

void
add_field_stream_tests (void)
{
  add_test_on_every_route ("/fields/breaks", test_breaks);
  add_test_on_every_route ("/fields/flush", test_flushing_seek);
  add_test_on_both_backends ("/fields/discont", test_discont_and_method);
  g_test_add_func ("/fields/rate-changes", test_rate_changes);
  g_test_add_func ("/fields/latency", test_latency);
  g_test_add_func ("/fields/captions", test_captions_and_timecodes);
  g_test_add_func ("/fields/captions-of-fields", test_captions_of_fields);
  g_test_add_func ("/fields/input-is-released", test_input_is_released);
  g_test_add_func ("/fields/reverse", test_reverse);
}

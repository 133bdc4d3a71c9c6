/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What deinterlacing makes of each kind of input, and when it is chosen. */
#include "element/suites.h"

#include "reference/deinterlace.h"
#include "rig/feed.h"
#include "rig/tensor.h"
#include "support/job.h"
#include "support/program.h"

#define IN "NV12 48x32 interleaved -> progressive"
#define METHODS " deinterlace-method=bwdif|bob"

/* Runs every job of @row at both rates, each frame with the next of @flags. */
static void
check_row (const Route *route, const char *row, const char *scan,
    const guint *flags, int count)
{
  g_autoptr (GPtrArray) jobs = job_expand (row);

  for (guint j = 0; j < 2 * jobs->len; j++) {
    const RefJob job = job_parse (jobs->pdata[j / 2]);
    if (!route_carries (route, &job))
      continue;
    g_autoptr (Feed) feed = feed_new (route, jobs->pdata[j / 2], scan, j % 2);

    for (int i = 0; i < count; i++)
      feed_push (feed, 1, flags[i]);
    feed_finish (feed);
  }
}

static void
test_jobs (const Route *route)
{
  static const char *const rows[] = {
    "NV12|I420|P010_10LE|UYVY|BGRx|v210 48x32 interleaved -> "
    "progressive" METHODS,
    "I420 46x30 interleaved -> progressive NV12|RGBA 46x30|32x20" METHODS,
    IN " 40x40 rotation=15 antialias=false" METHODS,
  };

  for (guint r = 0; r < G_N_ELEMENTS (rows); r++)
    check_row (route, rows[r], "", (guint[]){ TFF, TFF, TFF, TFF }, 4);
}

static void
test_orders (const Route *route)
{
  static const char *const scans[] = { "field-order=top-field-first",
    "field-order=bottom-field-first",
    "interlace-mode=alternate,field-order=top-field-first",
    "interlace-mode=alternate,field-order=bottom-field-first",
    "interlace-mode=alternate" };

  for (guint s = 0; s < G_N_ELEMENTS (scans); s++)
    check_row (
        route, IN " 48x32|36x24" METHODS, scans[s], (guint[]){ 0, 0, 0, 0 }, 4);
  check_row (route, IN METHODS, "", (guint[]){ 0, TFF, TFF, 0, 0 }, 5);
}

static void
test_mixed (const Route *route)
{
  check_row (route, IN " 48x32|36x24" METHODS, "interlace-mode=mixed",
      (guint[]){ 0, WOVEN | TFF, WOVEN | TFF, 0, 0, WOVEN, 0 }, 7);
}

/* The rows of the field that it lacks are not read, by it or its neighbours. */
static void
test_frame_of_one_field (const Route *route)
{
  g_autoptr (Feed) feed = feed_new (route, IN, "", TRUE);

  feed_push (feed, 2, TFF);
  feed_push (feed, 1, TFF | GST_VIDEO_BUFFER_FLAG_ONEFIELD);
  feed_push (feed, 2, TFF);
  feed_check (feed, 2);
  feed_check (feed, 1);
  feed_finish (feed);
}

static void
test_choice (void)
{
  static const struct {
    const char *mode, *properties, *asked, *want;
  } rows[] = {
    { "interleaved", "", "", "interleaved 30/1" },
    { "interleaved", "", ",width=24", "interleaved 30/1" },
    { "mixed", "", ",format=RGB", "mixed 30/1" },
    { "interleaved", "", ",interlace-mode={progressive,interleaved}",
        "interleaved 30/1" },
    { "interleaved", "", ",interlace-mode=progressive", "progressive 30/1" },
    { "mixed", "", ",interlace-mode=progressive,framerate=[1/1,120/1]",
        "progressive 30/1" },
    { "interleaved", "", ",framerate=60/1", "progressive 60/1" },
    { "interleaved", "rotation=3", "", "progressive 30/1" },
    { "mixed", "video-direction=90l", "", "progressive 30/1" },
    { "interleaved", "video-direction=180", "", "interleaved 30/1" },
    { "interleaved", "texture-memory=mipmap", ",width=24", "progressive 30/1" },
  };

  for (guint r = 0; r < G_N_ELEMENTS (rows); r++) {
    g_autoptr (Rig) rig = rig_new_with (&route_cpu, "", rows[r].properties);
    g_autofree char *in = g_strconcat (
        "NV12,width=48,height=32,interlace-mode=", rows[r].mode, NULL);
    g_autoptr (GstCaps) caps = rig_negotiate (rig, in, rows[r].asked);
    g_autofree char *got =
        g_strdup_printf ("%s %d/%d", caps_field (caps, "interlace-mode"),
            rig->job.out.fps_n, rig->job.out.fps_d);

    if (!g_str_equal (got, rows[r].want))
      fail_test ("%s with '%s' gives %s", rig->text, rows[r].properties, got);
  }
}

/* A warp that begins while playing loses no frame. */
static void
test_begins_with_a_warp (const Route *route)
{
  g_autoptr (Feed) feed = feed_new (route, IN, "", FALSE);
  Rig *rig = feed->rig;

  rig_set_caps (rig, gst_video_info_to_caps (&rig->job.in),
      gst_caps_from_string ("video/x-raw,width=48,height=32"));
  g_autoptr (GstBuffer) first = rig_push (rig, feed_next (feed, TFF));
  g_assert_true (first && GST_BUFFER_FLAG_IS_SET (first, TFF));
  g_array_set_size (feed->run, 0);

  rig_expect (rig, IN " rotation=15 antialias=false");
  scaler_set_properties (rig->scaler, "rotation=15 antialias=false");
  feed_push (feed, 3, TFF);
  feed_finish (feed);
}

static void
test_tensor (const Route *route)
{
  static const CtsRegion regions[] = { { 2, 3, 20, 17 }, { 30, 10, 30, 16 } };
  const TensorSpec spec = { "float32", FALSE, 2 };
  g_autoptr (Rig) rig = tensor_rig_new (route);
  const RefJob same = job_parse (IN);
  RefImage *frames[3];

  set_regions (rig->scaler, regions, 2);
  tensor_rig_set_job (
      rig, "NV12 48x32 interleaved -> progressive RGBP 16x16", spec);
  for (int i = 0; i < 3; i++) {
    frames[i] = pattern_new_moving (&same.in, 1, i);
    g_assert_cmpint (
        gst_harness_push (rig->harness, buffer_of_image (frames[i])), ==,
        GST_FLOW_OK);
  }
  g_assert_cmpuint (gst_harness_buffers_in_queue (rig->harness), ==, 2);
  rig_expect (rig, "NV12 48x32 -> RGBP 16x16");
  for (int i = 0; i < 2 && !g_test_failed (); i++) {
    g_autoptr (GstBuffer) got = gst_harness_pull (rig->harness);
    g_autoptr (RefImage) frame = ref_deinterlace (&same,
        (RefField){
            i ? frames[0] : NULL, frames[i], frames[i + 1], .parity = 1 });

    tensor_check (rig, spec, frame, regions, 2, got);
  }
  for (int i = 0; i < 3; i++)
    ref_image_free (frames[i]);
}

void
add_field_pixel_tests (void)
{
  add_test_on_every_route ("/fields/jobs", test_jobs);
  add_test_on_both_backends ("/fields/orders", test_orders);
  add_test_on_both_backends ("/fields/mixed", test_mixed);
  add_test_on_both_backends ("/fields/one-field", test_frame_of_one_field);
  g_test_add_func ("/fields/choice", test_choice);
  add_test_on_both_backends ("/fields/warp-begins", test_begins_with_a_warp);
  add_test_on_every_route ("/fields/tensor", test_tensor);
}

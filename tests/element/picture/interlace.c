/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Interleaved, mixed and alternate video. */
#include "element/suites.h"

#include "rig/feed.h"
#include "support/job.h"
#include "support/pattern.h"
#include "support/program.h"

#include <string.h>

#define FLAGS \
  (GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF | \
      GST_VIDEO_BUFFER_FLAG_RFF | GST_VIDEO_BUFFER_FLAG_ONEFIELD)
#define MIXED \
  "video/x-raw,format=NV12,width=48,height=32,framerate=30/1," \
  "colorimetry=bt709,chroma-site=mpeg2,interlace-mode=mixed"

static void
test_interleaved (const Route *route)
{
  g_autoptr (Rig) rig = rig_new (route);
  g_autoptr (GPtrArray) jobs =
      job_expand ("NV12|YUY2 48x32 interleaved -> NV12|RGBx 30x20|72x48");

  for (guint j = 0; rig && j < jobs->len; j++) {
    rig_set_job (rig, jobs->pdata[j]);
    rig_check_frame (rig, j);
  }
}

static void
test_caps (void)
{
  g_autoptr (Rig) rig = rig_new (&route_cpu);
  g_autoptr (GstCaps) caps = NULL;
  GstVideoInfo out;

  if (!rig)
    return;
  rig_set_caps (rig,
      gst_caps_from_string (
          "video/x-raw,format=NV12,width=1920,height=1080,framerate=30/1,"
          "interlace-mode=interleaved,field-order=bottom-field-first"),
      gst_caps_from_string ("video/x-raw,width=480"));
  caps = gst_pad_get_current_caps (rig->harness->sinkpad);
  if (!caps || !gst_video_info_from_caps (&out, caps)) {
    fail_test ("no caps were negotiated");
    return;
  }
  g_assert_cmpint (
      out.interlace_mode, ==, GST_VIDEO_INTERLACE_MODE_INTERLEAVED);
  g_assert_cmpint (GST_VIDEO_INFO_FIELD_ORDER (&out), ==,
      GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST);
  g_assert_cmpint (out.height, ==, 272);

  gst_harness_set_sink_caps_str (
      rig->harness, "video/x-raw,interlace-mode=mixed");
  g_autoptr (GstCaps) offer =
      gst_pad_peer_query_caps (rig->harness->srcpad, NULL);
  g_assert_false (gst_caps_can_intersect (offer, caps));
}

/* GStreamer gives the last line of such a frame a chroma row of its own. */
static void
test_added_chroma_row (const Route *route)
{
  g_autoptr (Rig) rig = rig_new (route);
  g_autoptr (GstBuffer) output = NULL;
  g_autoptr (RefImage) input = NULL;
  GstVideoInfo out;
  guint8 code = 0;

  if (!rig)
    return;
  gst_video_info_set_interlaced_format (&out, GST_VIDEO_FORMAT_I420,
      GST_VIDEO_INTERLACE_MODE_INTERLEAVED, 16, 10);
  rig_set_job (rig, "Y444 32x20 interleaved -> I420 16x10");
  input = pattern_new (PATTERN_FIELDS, &rig->job.in, 0);
  output = rig_push (rig, buffer_of_image (input));
  for (int p = 1; output && p < 3; p++)
    for (gsize y = 0; y < 6; y++) {
      gst_buffer_extract (
          output, out.offset[p] + y * out.stride[p] + 7, &code, 1);
      g_assert_cmpfloat (code, ==, input->components[p].codes[y % 2 * 32]);
    }
}

/* Pushes noise with @flags, which must come out again. */
static GstBuffer *
push_flagged (Rig *rig, const RefImage *input, guint flags)
{
  GstBuffer *buffer = buffer_of_image (input);

  GST_BUFFER_FLAG_SET (buffer, flags);
  buffer = rig_push (rig, buffer);
  if (buffer)
    g_assert_cmphex (GST_BUFFER_FLAGS (buffer) & FLAGS, ==, flags);
  return buffer;
}

static void
check_flagged (Rig *rig, const char *job, guint flags)
{
  rig_expect (rig, job);
  g_autoptr (RefImage) input = pattern_new (PATTERN_NOISE, &rig->job.in, flags);
  g_autoptr (GstBuffer) output = push_flagged (rig, input, flags);

  if (output)
    check_output (rig->scaler, rig->text, &rig->job, input, output);
}

static void
test_mixed (const Route *route)
{
  g_autoptr (Rig) rig = rig_new (route);

  if (!rig)
    return;
  rig_set_caps (rig, gst_caps_from_string (MIXED),
      gst_caps_from_string ("video/x-raw,width=30"));
  for (int i = 0; i < 2; i++) {
    check_flagged (rig, "NV12 48x32 interleaved -> 30x20",
        GST_VIDEO_BUFFER_FLAG_INTERLACED | (i ? GST_VIDEO_BUFFER_FLAG_TFF : 0));
    check_flagged (rig, "NV12 48x32 -> 30x20", GST_VIDEO_BUFFER_FLAG_RFF);
  }
  /* These add stages, which must keep the fields apart too. */
  scaler_set_properties (rig->scaler, "lut-file=1d linear-light=true");
  check_flagged (rig,
      "NV12 48x32 interleaved -> 30x20 lut-file=1d linear-light=true",
      GST_VIDEO_BUFFER_FLAG_INTERLACED);
  g_assert_cmpint (rig->n_caps_events, ==, 1);
}

static GstCaps *
alternate_caps (GstVideoInfo info)
{
  info.interlace_mode = GST_VIDEO_INTERLACE_MODE_ALTERNATE;
  return gst_video_info_to_caps (&info);
}

static void
check_fields (Rig *rig, const char *text)
{
  static const guint flags[] = { GST_VIDEO_BUFFER_FLAG_TOP_FIELD,
    GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD };
  const RefJob *job = &rig->job;

  rig_expect (rig, text);
  scaler_set_properties (rig->scaler, text);
  rig_set_caps (rig, alternate_caps (job->in), alternate_caps (job->out));

  g_autoptr (RefImage) input = pattern_new (PATTERN_NOISE, &job->in, 1);
  g_autofree guint8 *frame = g_malloc (job->in.size);
  guint8 *woven = g_malloc0 (job->out.size);
  g_autoptr (GstBuffer) output = gst_buffer_new_wrapped (woven, job->out.size);
  ref_image_pack (input, &job->in, frame);
  for (int parity = 0; parity < 2; parity++) {
    GstBuffer *field = gst_buffer_new_allocate (NULL, job->in.size, NULL);
    copy_field (frame, &job->in, field, parity, GST_MAP_WRITE);
    GST_BUFFER_FLAG_SET (field, flags[parity]);
    g_autoptr (GstBuffer) scaled = rig_push (rig, field);
    if (!scaled)
      return;
    g_assert_cmphex (GST_BUFFER_FLAGS (scaled) & FLAGS, ==, flags[parity]);
    copy_field (woven, &job->out, scaled, parity, GST_MAP_READ);
  }
  check_output (rig->scaler, rig->text, job, input, output);
}

/* Woven together, the fields are what an interleaved frame becomes. */
static void
test_alternate (const Route *route)
{
  static const char *const rows[] = {
    "I420 48x32 interleaved -> 48x32",
    "I420|YUY2|RGB 48x108 interleaved -> I420|RGBx 24x48|48x160 fit=stretch",
    "NV12 48x32 interleaved -> NV12|RGBx 48x32 "
    "video-direction=identity|vert|180",
    "I420 48x32 interleaved -> 48x24 crop-top=8|7|2.5 crop-bottom=0|5",
    "I420 48x32 interleaved -> 40x56 pan-y=0|1|6 address-mode=" ADDRESSES,
    "I420 48x32 interleaved -> 48x32 matrix=<1,0,0,0,2,4.5>",
    "I420 48x32 interleaved -> 36x24 linear-light=true|false lut-file=1d",
  };

  for (guint r = 0; r < G_N_ELEMENTS (rows); r++) {
    g_autoptr (GPtrArray) jobs = job_expand (rows[r]);
    for (guint j = 0; j < jobs->len; j++) {
      g_autoptr (Rig) rig = rig_new (route);
      if (rig)
        check_fields (rig, jobs->pdata[j]);
    }
  }
}

/* Where downstream takes nothing but interlaced video. */
static void
test_turns_are_refused (void)
{
  static const char *const jobs[] = {
    "NV12 48x32 interleaved -> 48x32 rotation=10",
    "NV12 48x32 interleaved -> 32x48 video-direction=90r",
    "NV12 48x32 alternate -> 32x48 video-direction=90r",
  };

  for (guint j = 0; j < G_N_ELEMENTS (jobs); j++) {
    g_autoptr (Rig) rig = rig_new (&route_cpu);

    rig_expect (rig, jobs[j]);
    scaler_set_properties (rig->scaler, jobs[j]);
    rig_set_caps (rig, gst_video_info_to_caps (&rig->job.in),
        gst_video_info_to_caps (&rig->job.out));
    g_autofree char *error = bus_pop_error (rig->bus);
    if (!error || !strstr (error, "allow interlace-mode=progressive"))
      fail_test ("%s gives: %s", rig->text, error ? error : "no error");
  }
}

static void
test_mixed_turns_until_interlaced (void)
{
  g_autoptr (Rig) rig = rig_new (&route_cpu);
  g_autofree char *error = NULL;
  GstBuffer *buffer;

  if (!rig)
    return;
  scaler_set_properties (rig->scaler, "video-direction=90r");
  rig_set_caps (rig, gst_caps_from_string (MIXED),
      gst_caps_from_string ("video/x-raw,interlace-mode=mixed"));
  check_flagged (rig, "NV12 48x32 -> 32x48 video-direction=90r", 0);
  buffer = gst_buffer_new_allocate (NULL, rig->job.in.size, NULL);
  GST_BUFFER_FLAG_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  g_assert_cmpint (gst_harness_push (rig->harness, buffer), ==, GST_FLOW_ERROR);
  error = bus_pop_error (rig->bus);
  g_assert_true (error && strstr (error, "deinterlace"));
}

void
add_interlace_tests (void)
{
  add_test_on_every_route ("/interlace/interleaved", test_interleaved);
  g_test_add_func ("/interlace/caps", test_caps);
  add_test_on_both_backends ("/interlace/chroma-row", test_added_chroma_row);
  add_test_on_both_backends ("/interlace/mixed", test_mixed);
  add_test_on_both_backends ("/interlace/alternate", test_alternate);
  g_test_add_func ("/interlace/refused", test_turns_are_refused);
  g_test_add_func (
      "/interlace/refused-later", test_mixed_turns_until_interlaced);
}

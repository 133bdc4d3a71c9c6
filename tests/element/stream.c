/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames through the element, and changes in mid-stream. */
#include "suites.h"

#include "rig/rig.h"
#include "support/job.h"
#include "support/pattern.h"
#include "support/program.h"

static void
test_formats (const Route *route)
{
  g_autoptr (GPtrArray) jobs =
      job_expand (EVERY_FORMAT " 133x76|98x75 -> 71x50|150x97");

  for (guint j = 0; j < jobs->len; j += program_is_quick () ? 7 : 1) {
    RefJob job = job_parse (jobs->pdata[j]);
    g_autoptr (Rig) rig = NULL;

    if (!route_carries (route, &job))
      continue;
    rig = rig_new (route);
    if (!rig)
      return;
    rig_set_job (rig, jobs->pdata[j]);
    rig_check_frame (rig, j);
  }
}

/* Two frames of each job in one stream. Properties carry over to the next, so
 * each job names all that are not at their defaults or have just returned. */
static void
run_jobs (const Route *route, const char *const *jobs)
{
  g_autoptr (Rig) rig = rig_new (route);

  for (guint32 j = 0; rig && jobs[j]; j++) {
    RefJob job = job_parse (jobs[j]);

    if (program_is_quick () && job_is_huge (&job))
      continue;
    rig_set_job (rig, jobs[j]);
    if (!rig_check_frame (rig, 2 * j) || !rig_check_frame (rig, 2 * j + 1))
      return;
  }
}

static void
test_caps_changes (const Route *route)
{
  run_jobs (route,
      (const char *[]){ "NV12 1848x1173 -> 320x180",
          "NV12 1266x1068 -> 320x180", "NV12 200x100 -> 320x180",
          "NV12 200x100 -> 99x77", "NV12 200x100 -> 200x100",
          "NV12 200x100 -> 400x300",
          "NV12 200x100 bt601 full center -> 400x300 border-color=0xffc04020",
          "BGRA 120x90 -> 64x64 border-color=0xffc04020",
          "P010_10LE 120x90 -> 64x64 border-color=0xff000000", NULL });
}

static void
test_property_changes (const Route *route)
{
#define JOB "NV12 160x90 -> 100x100 "
  run_jobs (route,
      (const char *[]){ JOB "filter-mode=auto", JOB "filter-mode=point",
          JOB "filter-mode=linear antialias=false",
          JOB "filter-mode=cubic antialias=true address-mode=wrap",
          JOB "filter-mode=auto address-mode=auto border-color=0xff20c0e0 "
              "align-y=0",
          JOB "border-color=0xff000000 align-y=0.5 fit=cover n-threads=2",
          JOB "add-borders=true n-threads=0", JOB "add-borders=false", NULL });
#undef JOB
}

static void
test_passthrough (const Route *route)
{
  static const struct {
    const char *job;
    gboolean nothing_to_do;
  } steps[] = {
    { "NV12 64x48 -> 64x48", TRUE },
    { "NV12 64x48 -> 64x48 filter-mode=mitchell", TRUE },
    { "NV12 64x48 -> 32x24 filter-mode=auto", FALSE },
    { "NV12 64x48 -> 64x48", TRUE },
    { "NV12 64x48 -> 64x48 par:2/1", FALSE },
  };
  g_autoptr (Rig) rig = rig_new (route);

  for (guint32 i = 0; rig && i < G_N_ELEMENTS (steps); i++) {
    gboolean passes =
        steps[i].nothing_to_do && route->cuda_in == route->cuda_out;

    rig_set_job (rig, steps[i].job);
    if (!rig_check_frame (rig, i))
      return;
    if ((rig->last_in == rig->last_out) != passes)
      fail_test ("%s: the buffer should %spass through", rig->text,
          passes ? "" : "not ");
  }
}

static void
test_timing_is_kept (const Route *route)
{
  g_autoptr (Rig) rig = rig_new (route);
  g_autoptr (RefImage) input = NULL;
  g_autoptr (GstBuffer) output = NULL;
  GstBuffer *buffer;

  if (!rig)
    return;
  rig_set_job (rig, "NV12 64x48 -> 32x24");
  input = pattern_new (PATTERN_BARS, &rig->job.in, 0);
  buffer = buffer_of_image (input);
  GST_BUFFER_PTS (buffer) = 7 * GST_SECOND;
  GST_BUFFER_DURATION (buffer) = 40 * GST_MSECOND;
  output = rig_push (rig, buffer);
  if (!rig_check (rig, input, output))
    return;
  g_assert_cmpuint (GST_BUFFER_PTS (output), ==, 7 * GST_SECOND);
  g_assert_cmpuint (GST_BUFFER_DURATION (output), ==, 40 * GST_MSECOND);
}

/* A real pipeline, whose source draws into the pool that it is offered. */

#define PIPELINE_FRAMES 6

typedef struct {
  const char *text;
  RefJob job;
  GstElement *scaler;
  RefImage *input;
  int n_right;
} Watch;

static GstPadProbeReturn
on_input (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Watch *watch = data;

  ref_image_free (watch->input);
  watch->input = image_of_buffer (info->data, &watch->job.in);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
on_output (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Watch *watch = data;

  if (watch->input)
    watch->n_right += check_output (
        watch->scaler, watch->text, &watch->job, watch->input, info->data);
  return GST_PAD_PROBE_OK;
}

static void
add_probe (GstElement *pipeline, const char *name, GstPadProbeCallback callback,
    Watch *watch)
{
  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (pipeline), name);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "src");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, callback, watch, NULL);
}

static void
play_to_end (GstElement *pipeline, const char *description)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GstMessage) message = NULL;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  message = gst_bus_timed_pop_filtered (
      bus, 60 * GST_SECOND, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (!message || GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    g_autofree char *why = gst_info_strdup_printf ("%" GST_PTR_FORMAT, message);

    fail_test ("%s does not finish: %s", description, why);
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

static void
test_pipeline (const Route *route)
{
  g_autofree char *middle = route_describe (route);
  g_autofree char *description = g_strdup_printf (
      "videotestsrc num-buffers=%d horizontal-speed=7 ! capsfilter name=in "
      "caps=video/x-raw,format=NV12,width=480,height=270,colorimetry=bt709,"
      "chroma-site=mpeg2 ! %s ! capsfilter name=out caps=video/x-raw,width=160 "
      "! "
      "queue ! fakesink",
      PIPELINE_FRAMES, middle);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch_full (
      description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  Watch watch = { .text = description,
    .job = job_parse ("NV12 480x270 -> 160x90") };

  if (!pipeline) {
    fail_test ("%s: %s", description, error->message);
    return;
  }
  watch.scaler = gst_bin_get_by_name (GST_BIN (pipeline), "scaler");
  add_probe (pipeline, "in", on_input, &watch);
  add_probe (pipeline, "out", on_output, &watch);
  /* The second time is a restart. */
  play_to_end (pipeline, description);
  play_to_end (pipeline, description);
  g_assert_cmpint (watch.n_right, ==, 2 * (gint64) PIPELINE_FRAMES);
  ref_image_free (watch.input);
  gst_object_unref (watch.scaler);
}

static void
test_empty_gap (const Route *route)
{
  for (int passes = 0; passes < 2; passes++) {
    g_autoptr (Rig) rig = rig_new (route);
    GstBuffer *gap = gst_buffer_new ();
    GstClockTime start = 0, duration = 0;
    GstEvent *event;

    rig_set_job (rig, passes ? "NV12 64x48 -> 64x48" : "NV12 64x48 -> 32x24");
    GST_BUFFER_FLAG_SET (gap, GST_BUFFER_FLAG_GAP);
    GST_BUFFER_PTS (gap) = GST_SECOND;
    GST_BUFFER_DURATION (gap) = GST_MSECOND;
    g_assert_cmpint (gst_harness_push (rig->harness, gap), ==, GST_FLOW_OK);
    g_assert_cmpuint (gst_harness_buffers_received (rig->harness), ==, 0);
    for (; (event = gst_harness_try_pull_event (rig->harness));
         gst_event_unref (event))
      if (GST_EVENT_TYPE (event) == GST_EVENT_GAP)
        gst_event_parse_gap (event, &start, &duration);
    g_assert_cmpuint (start, ==, GST_SECOND);
    g_assert_cmpuint (duration, ==, GST_MSECOND);
    rig_check_frame (rig, 0);
  }
}

void
add_stream_tests (void)
{
  add_route_test ("/stream/empty-gap", &route_cpu, test_empty_gap);
  add_test_on_every_route ("/stream/formats", test_formats);
  add_test_on_every_route ("/stream/caps-changes", test_caps_changes);
  add_test_on_every_route ("/stream/property-changes", test_property_changes);
  add_test_on_every_route ("/stream/passthrough", test_passthrough);
  add_test_on_every_route ("/stream/timing", test_timing_is_kept);
  add_test_on_every_route ("/stream/pipeline", test_pipeline);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Settings that cannot work, and the one that the CPU can only imitate. */
#include "suites.h"

#include "rig/rig.h"
#include "rig/spot.h"
#include "support/program.h"

#include <string.h>

#define JOB "NV12 96x64 -> 48x32"
#define SQUARE "<0,0,40,0,40,30,0,30>"

typedef struct {
  const char *good; /* works alone, and is set first */
  const char *bad;
  const char *names; /* that the message must hold */
  const char *cure; /* NULL: @bad is refused, so none is needed */
} Row;

static const Row rows[] = {
  { "matrix=<1,0,2,0,1,0>", "matrix=<1,2,0,2,4,0>", "matrix", NULL },
  { "zoom=2", "matrix=<1,0,0,0,1,0,0,0,0>", "matrix", NULL },
  { "zoom=2", "matrix=<1,0,(double)nan,0,1,0>", "matrix", NULL },
  { "zoom=2", "matrix=<1,0,(double)inf,0,1,0>", "matrix", NULL },
  { "zoom=2", "matrix=<1,0,0,0,1>", "matrix", NULL },
  { "zoom=2", "matrix=<1,0,0,0,1,0,0,0,1,0>", "matrix", NULL },
  { "zoom=2", "src-corners=<0,0,20,20,40,40,0,30>", "src-corners", NULL },
  { "zoom=2", "dest-corners=<0,0,20,0,40,0,0,30>", "dest-corners", NULL },
  { "zoom=2", "dest-corners=<0,0,40,0,40,30>", "dest-corners", NULL },
  { "zoom=2", "video-direction=custom", "video-direction", NULL },
  { "crop-left=48", "crop-right=48", "crop-left crop-right", "crop-right=0" },
  { "zoom=2", "crop-top=64", "crop-top", "crop-top=0" },
  { "matrix=<1,0,2,0,1,0>", "src-corners=" SQUARE, "matrix src-corners",
      "src-corners=<>" },
  { "dest-corners=" SQUARE, "matrix=<1,0,2,0,1,0>", "matrix dest-corners",
      "matrix=<>" },
  { "read-mode=element-type", "texture-memory=mipmap",
      "texture-memory read-mode", "texture-memory=auto" },
  { "filter-mode=cubic", "texture-memory=mipmap", "texture-memory filter-mode",
      "texture-memory=auto" },
};

static void
expect_names (const Row *row, const char *message)
{
  g_auto (GStrv) names = g_strsplit (row->names, " ", -1);

  for (char **name = names; *name; name++)
    if (!message || !strstr (message, *name))
      fail_test ("%s %s: %s is not named in: %s", row->good, row->bad, *name,
          message ? message : "(no message)");
}

/* A whole pipeline, as the refusal may come at any step of starting. */
static void
check_launch (const Row *row, const char *asked)
{
  g_autofree char *description = g_strdup_printf (
      "videotestsrc num-buffers=2 ! video/x-raw,format=NV12,width=96,height=64 "
      "! cudatexscale name=scaler backend=cpu %s %s ! %s ! fakesink",
      row->good, row->bad, asked);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch_full (
      description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  g_autoptr (GstBus) bus = NULL;
  g_autoptr (GstMessage) message = NULL;

  if (!pipeline) {
    fail_test ("%s: %s", description, error->message);
    return;
  }
  bus = gst_element_get_bus (pipeline);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  /* A frame that reached the sink would end the change of state. */
  message = gst_bus_timed_pop_filtered (
      bus, 20 * GST_SECOND, GST_MESSAGE_ASYNC_DONE | GST_MESSAGE_ERROR);
  if (message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &error, NULL);
  expect_names (row, error ? error->message : NULL);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

static void
test_before_first_frame (void)
{
  for (guint r = 0; r < G_N_ELEMENTS (rows); r++) {
    check_launch (&rows[r], "video/x-raw");
    check_launch (&rows[r], "video/x-raw,width=48,height=32");
  }
}

static void
check_while_playing (Rig *rig, const Row *row)
{
  g_autofree char *job = g_strconcat (JOB " ", row->good, NULL);
  g_autofree char *next = g_strconcat (job, " pan-y=3", NULL);
  g_autoptr (GPtrArray) warnings = NULL;

  rig_set_job (rig, job);
  rig_check_frame (rig, 0);
  scaler_set_properties (rig->scaler, row->bad);
  for (guint32 frame = 1; frame < 4; frame++)
    if (!rig_check_frame (rig, frame))
      note ("after %s", row->bad);

  scaler_set_properties (rig->scaler, row->cure ? row->cure : "");
  rig_set_job (rig, next);
  if (!rig_check_frame (rig, 4))
    note ("once %s is over", row->bad);

  warnings = bus_pop_warnings (rig->bus);
  if (warnings->len != 1)
    fail_test ("%s gives %u warnings", row->bad, warnings->len);
  expect_names (row, warnings->len ? warnings->pdata[0] : NULL);
}

static void
test_while_playing (const Route *route)
{
  for (guint r = 0; r < G_N_ELEMENTS (rows); r++) {
    g_autoptr (Rig) rig = rig_new (route);

    if (rig)
      check_while_playing (rig, &rows[r]);
  }
}

/* Downstream may reconfigure at any time, as when a window is resized. */
static void
test_reconfigure_while_bad (const Route *route)
{
  g_autoptr (Rig) rig = rig_new (route);
  g_autoptr (GPtrArray) warnings = NULL;

  if (!rig)
    return;
  rig_set_job (rig, JOB " crop-left=48");
  rig_check_frame (rig, 0);
  scaler_set_properties (rig->scaler, "crop-right=48");
  rig_check_frame (rig, 1);
  gst_harness_push_upstream_event (rig->harness, gst_event_new_reconfigure ());
  rig_check_frame (rig, 2);
  warnings = bus_pop_warnings (rig->bus);
  g_assert_cmpuint (warnings->len, ==, 1);
}

/* Mipmaps */

static void
test_mipmap_on_cpu (const Route *route)
{
  static const char *const jobs[] = { JOB " filter-mode=linear",
    JOB " filter-mode=linear zoom=0.7", JOB " filter-mode=linear zoom=1.3" };
  g_autoptr (Rig) rig = rig_new_with (
      route, "", "texture-memory=mipmap max-anisotropy=4 antialias=false");
  g_autoptr (GPtrArray) warnings = NULL;

  if (!rig)
    return;
  rig_set_job (rig, JOB);
  for (guint32 j = 0; j < G_N_ELEMENTS (jobs); j++) {
    rig_expect (rig, jobs[j]);
    g_object_set (rig->scaler, "zoom", rig->job.settings.zoom, NULL);
    rig_check_frame (rig, j);
  }
  warnings = bus_pop_warnings (rig->bus);
  g_assert_cmpuint (warnings->len, ==, 1);
  g_assert_true (warnings->len && strstr (warnings->pdata[0], "mipmap"));
}

/* The hardware's filter has no bound, but it puts things in their places. */
static void
test_mipmap_on_gpu (const Route *route)
{
  const Point in = { 100, 50 }, want = { 50, 25 };
  g_autoptr (Rig) rig = rig_new (route);
  g_autoptr (RefImage) input = NULL;
  g_autoptr (GPtrArray) warnings = NULL;

  if (!rig)
    return;
  rig_set_job (rig, "NV12 256x128 full -> 128x64 texture-memory=mipmap");
  input = spot_new (&rig->job.in, in);
  for (int anisotropy = 1; anisotropy <= 16; anisotropy *= 4) {
    g_autoptr (GstBuffer) output = NULL;
    g_autoptr (RefImage) image = NULL;
    Point got = { 0, 0 };

    g_object_set (rig->scaler, "max-anisotropy", anisotropy, NULL);
    output = rig_push (rig, buffer_of_image (input));
    image = output ? image_of_buffer (output, &rig->job.out) : NULL;
    if (image)
      got = spot_find (image);
    if (!point_is_near (got, want, 0.1))
      fail_test ("%s max-anisotropy=%d, kernel %s: the spot is at %.3f,%.3f",
          rig->text, anisotropy, stats_string (rig->scaler, "kernel"), got.x,
          got.y);
  }
  warnings = bus_pop_warnings (rig->bus);
  g_assert_cmpuint (warnings->len, ==, 0);
}

void
add_bad_setting_tests (void)
{
  g_test_add_func ("/bad-settings/at-start", test_before_first_frame);
  add_test_on_both_backends ("/bad-settings/playing", test_while_playing);
  add_route_test (
      "/bad-settings/reconfigure", &route_cpu, test_reconfigure_while_bad);
  add_route_test ("/mipmap", &route_cpu, test_mipmap_on_cpu);
  add_route_test ("/mipmap", &route_cuda, test_mipmap_on_gpu);
  add_route_test ("/mipmap", &route_cuda_both, test_mipmap_on_gpu);
}

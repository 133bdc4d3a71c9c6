/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* linear-light, premultiplied-alpha, dither and lut-file. */
#include "element/suites.h"

#include "rig/cube.h"
#include "rig/rig.h"
#include "support/pattern.h"
#include "support/program.h"

#include <glib/gstdio.h>
#include <string.h>

#define JOB "NV12 48x32 -> RGBx 36x24"
#define MISSING "/nonexistent/look.cube"

/* One element runs them in turn, so each is also a change while playing. */
static void
test_properties_reach_pixels (const Route *route)
{
  static const char *const jobs[] = {
    "RGBx 48x32 -> 30x20 linear-light=true",
    "RGBx 48x32 gamma709 -> 30x20 linear-light=true",
    "NV12 48x32 -> 30x20 linear-light=true",
    "P010_10LE 48x32 bt2020 pq -> 30x20 linear-light=true",
    "NV12 48x32 -> 30x20 linear-light=false",
    "RGBA 48x32 -> 30x20 premultiplied-alpha=true",
    "RGBA 48x32 -> 30x20 premultiplied-alpha=false",
    "NV12 48x32 -> RGBx 36x24 lut-file=1d",
    "NV12 48x32 -> RGBx 36x24 lut-file=3d",
    "RGBx 48x32 -> 48x32 lut-file=3d",
    "NV12 48x32 -> 30x20 lut-file=3d",
  };
  g_autoptr (Rig) rig = rig_new (route);

  for (guint j = 0; rig && j < G_N_ELEMENTS (jobs); j++) {
    rig_set_job (rig, jobs[j]);
    rig_check_frame (rig, j);
  }
}

/* The caps name no transfer, and the job names the documented default. */
static void
test_default_transfer (void)
{
  static const char *const jobs[] = {
    "GRAY8 48x32 srgb -> 30x20 linear-light=true",
    "RGBx 48x32 srgb -> 30x20 linear-light=true",
    "Y444 48x32 gamma709 -> 30x20 linear-light=true",
  };

  for (guint j = 0; j < G_N_ELEMENTS (jobs); j++) {
    g_autoptr (Rig) rig = rig_new (&route_cpu);
    GstVideoInfo untagged;

    if (!rig)
      return;
    scaler_set_properties (rig->scaler, jobs[j]);
    rig_expect (rig, jobs[j]);
    untagged = rig->job.in;
    untagged.colorimetry.transfer = GST_VIDEO_TRANSFER_UNKNOWN;
    rig_set_caps (rig, gst_video_info_to_caps (&untagged),
        gst_caps_from_string ("video/x-raw,width=30,height=20"));
    rig_check_frame (rig, j);
  }
}

/* The middle of 16 bits is 127.502 at 8. */
static void
test_dither (const Route *route)
{
  g_autoptr (Rig) rig = rig_new (route);

  for (int dither = 1; rig && dither >= 0; dither--) {
    g_autoptr (RefImage) input = NULL;
    g_autoptr (RefImage) got = NULL;
    g_autoptr (GstBuffer) output = NULL;
    double sum = 0;

    rig_set_job (rig,
        dither ? "GRAY16_LE 16x16 -> GRAY8 16x16"
               : "GRAY16_LE 16x16 -> GRAY8 16x16 dither=false");
    input = pattern_new (PATTERN_GREY, &rig->job.in, 0);
    output = rig_push (rig, buffer_of_image (input));
    got = output ? image_of_buffer (output, &rig->job.out) : NULL;
    for (int i = 0; got && i < 256; i++)
      sum += got->components[0].codes[i];
    g_assert_cmpfloat_with_epsilon (sum / 256, dither ? 127.5 : 128, 0.02);
  }
}

static char *
get_path (Rig *rig)
{
  char *path = NULL;

  g_object_get (rig->scaler, "lut-file", &path, NULL);
  return path;
}

static void
test_lut_clears (void)
{
  g_autoptr (Rig) rig = rig_new (&route_cpu);

  for (int empty = 0; rig && empty < 2; empty++) {
    g_autofree char *path = NULL;

    rig_set_job (rig, "RGBx 32x24 -> 32x24 lut-file=3d");
    rig_check_frame (rig, 0);
    g_object_set (rig->scaler, "lut-file", empty ? "" : NULL, NULL);
    rig_expect (rig, "RGBx 32x24 -> 32x24");
    rig_check_frame (rig, 1);
    g_assert_true (rig->last_out == rig->last_in);
    path = get_path (rig);
    g_assert_null (path);
  }
}

static void
expect_error (const char *path, const char *cause)
{
  g_autoptr (Rig) rig = rig_new (&route_cpu);
  g_autofree char *error = NULL;

  if (!rig)
    return;
  g_object_set (rig->scaler, "lut-file", path, NULL);
  error = rig_expect_refusal (rig, JOB);
  if (!strstr (error, "lut-file") || !strstr (error, path) ||
      !g_regex_match_simple (cause, error, 0, 0))
    fail_test ("%s gives: %s", path, error);
}

static void
test_bad_lut_before_first_frame (void)
{
  g_autofree char *path = temporary_cube ("LUT_1D_SIZE 2\n0 0 0\n1 one 1\n");

  expect_error (MISSING, "No such file");
  expect_error (path, "(line |:)3\\b");
  g_unlink (path);
}

static void
test_bad_lut_while_playing (void)
{
  g_autoptr (Rig) rig = rig_new (&route_cpu);
  g_autoptr (GPtrArray) warnings = NULL;
  g_autofree char *before = NULL, *after = NULL;

  if (!rig)
    return;
  rig_set_job (rig, JOB " lut-file=3d");
  rig_check_frame (rig, 0);
  before = get_path (rig);
  g_object_set (rig->scaler, "lut-file", MISSING, NULL);
  rig_check_frame (rig, 1);
  after = get_path (rig);
  g_assert_nonnull (before);
  g_assert_cmpstr (after, ==, before);
  warnings = bus_pop_warnings (rig->bus);
  g_assert_true (warnings->len == 1 && strstr (warnings->pdata[0], MISSING));

  /* The last settings that worked outlive the property's hold on their table,
   * and are planned again for new input. */
  g_object_set (rig->scaler, "crop-top", 500., "lut-file", NULL, NULL);
  rig_check_frame (rig, 2);
  rig_expect (rig, "I420 48x32 -> RGBx 36x24 lut-file=3d");
  rig_set_caps (rig, gst_video_info_to_caps (&rig->job.in),
      gst_video_info_to_caps (&rig->job.out));
  rig_check_frame (rig, 3);
}

static gpointer
reload_lut (gpointer data)
{
  Rig *rig = data;

  for (int i = 0; i < 40; i++)
    scaler_set_properties (rig->scaler, "lut-file=1d");
  return NULL;
}

static void
test_lut_from_another_thread (void)
{
  g_autoptr (Rig) rig = rig_new (&route_cpu);
  GThread *thread;

  if (!rig)
    return;
  rig_set_job (rig, JOB " lut-file=1d");
  thread = g_thread_new ("reload", reload_lut, rig);
  for (guint32 frame = 0; frame < 40 && rig_check_frame (rig, frame); frame++)
    g_thread_yield ();
  g_thread_join (thread);
}

void
add_look_tests (void)
{
  add_test_on_both_backends ("/look/pixels", test_properties_reach_pixels);
  g_test_add_func ("/look/default-transfer", test_default_transfer);
  add_test_on_both_backends ("/look/dither", test_dither);
  g_test_add_func ("/look/lut/clears", test_lut_clears);
  g_test_add_func ("/look/lut/bad-at-first", test_bad_lut_before_first_frame);
  g_test_add_func ("/look/lut/bad-later", test_bad_lut_while_playing);
  g_test_add_func ("/look/lut/threads", test_lut_from_another_thread);
}

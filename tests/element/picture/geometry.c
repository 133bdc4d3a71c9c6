/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Crops, turns and warps: each property's effect on pixels and on caps. */
#include "element/suites.h"

#include "rig/rig.h"
#include "support/job.h"
#include "support/program.h"

#define SMALL "NV12 96x64 -> "
#define QUAD "<8,4,90,10,84,60,4,56>"

/* No warp here widens its filter, so every sample of noise has a bound. */
static const char *const pixel_rows[] = {
  SMALL "60x60 crop-left=10|7.25",
  SMALL "60x60 crop-right=21.5",
  SMALL "60x60 crop-top=9",
  SMALL "60x60 crop-bottom=12.75",
  SMALL "60x60 video-direction=90r|180|90l|horiz|vert|ul-lr|ur-ll",
  SMALL "96x64 zoom=0.6|1.7",
  SMALL "96x64 pan-x=3.25",
  SMALL "96x64 pan-y=-6",
  SMALL "96x64 rotation=20|90|-135",
  SMALL "96x64 matrix=<1.5,0,-3,0,0.75,4>",
  SMALL "96x64 antialias=false matrix=<1,0.2,-3,-0.1,1,4,0.001,0.002,1> "
        "matrix-inverse=false|true",
  SMALL "96x64 antialias=false src-corners=" QUAD,
  SMALL "96x64 antialias=false dest-corners=" QUAD,
  SMALL "60x60 normalized-coords=true crop-left=0.25 pan-y=0.1",
  SMALL "96x64 normalized-coords=true matrix=<0.5,0,0.25,0,1,0>",
  SMALL "96x64 rotation=20 address-mode=mirror texture-memory=pitch|array",
  SMALL "60x40 texture-memory=array",
  SMALL "80x120 crop-left=6 crop-top=3.5 video-direction=90l zoom=1.2 "
        "rotation=-10 pan-x=2.5 border-color=0xff3080c0",
};

static void
test_pixels (const Route *route)
{
  for (guint r = 0; r < G_N_ELEMENTS (pixel_rows); r++) {
    if (!rig_check_row (route, pixel_rows[r], r))
      return;
  }
}

/* Arrays */

static void
test_arrays_in_launch_strings (const Route *route)
{
  static const struct {
    const char *written, *meant;
  } rows[] = {
    { "matrix=\"<2,0,-5,0,1,3>\"", "matrix=<2,0,-5,0,1,3>" },
    { "matrix=\"<2.0,0.0,-5.0,0.0,1.0,3.0>\"", "matrix=<2,0,-5,0,1,3>" },
    { "matrix=\"< 2, 0.0, -5.5, 0, 1e0, 3, 0, 0, 1 >\"",
        "matrix=<2,0,-5.5,0,1,3>" },
    { "matrix=<(float)2,(int)0,(gint64)-5,(uint)0,(double)1,3>",
        "matrix=<2,0,-5,0,1,3>" },
    { "src-corners=\"<8,4.0,56,4,56.0,36,8,36.0>\"",
        "src-corners=<8,4,56,4,56,36,8,36>" },
    { "dest-corners=\"<8.0,4,56,4,56,36.0,8,36>\"",
        "dest-corners=<8,4,56,4,56,36,8,36>" },
    { "matrix=\"<2,0,-5,0,1,3>\" matrix=\"<>\"", "zoom=1" },
  };

  for (guint32 r = 0; r < G_N_ELEMENTS (rows); r++) {
    g_autoptr (Rig) rig = rig_new_with (route, "", rows[r].written);
    g_autofree char *job = g_strconcat (SMALL "96x64 ", rows[r].meant, NULL);

    if (!rig)
      continue;
    rig_set_open_job (rig, job);
    if (!rig_check_frame (rig, r))
      note ("written as %s", rows[r].written);
  }
}

static void
test_arrays_read_back (const Route *route)
{
  static const char *const names[] = { "matrix", "src-corners",
    "dest-corners" };
  static const double want[] = { 8, 4.5, 56, 4, 56, 36, 8, 36 };

  for (guint n = 0; n < G_N_ELEMENTS (names); n++) {
    g_autoptr (Rig) rig = rig_new (route);
    g_auto (GValue) array = G_VALUE_INIT;
    const guint count = n ? 8 : 6;

    if (!rig)
      return;
    g_value_init (&array, GST_TYPE_ARRAY);
    g_object_get_property (G_OBJECT (rig->scaler), names[n], &array);
    g_assert_cmpuint (gst_value_array_get_size (&array), ==, 0);
    gst_util_set_object_arg (G_OBJECT (rig->scaler), names[n],
        n ? "<8,4.5,56,4,56,36,8,36>" : "<8,4.5,56,4,56,36>");
    g_object_get_property (G_OBJECT (rig->scaler), names[n], &array);
    g_assert_cmpuint (gst_value_array_get_size (&array), ==, count);
    for (guint i = 0; i < MIN (count, gst_value_array_get_size (&array)); i++)
      g_assert_cmpfloat (
          g_value_get_double (gst_value_array_get_value (&array, i)), ==,
          want[i]);
  }
}

/* Changes in mid-stream, with a downstream that takes any size */

typedef struct {
  const char *orientation; /* a tag to send, or NULL */
  const char *properties;
  const char *want;
  int n_caps_events; /* new ones */
} Step;

static void
send_orientation (Rig *rig, const char *orientation)
{
  gst_harness_push_event (rig->harness,
      gst_event_new_tag (
          gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, orientation, NULL)));
}

/* The first step's caps events are not counted: it may start at any size. */
static void
run_steps (const Route *route, const Step *steps)
{
  g_autoptr (Rig) rig = rig_new_with (route, "", steps[0].properties);

  if (!rig)
    return;
  rig_set_open_job (rig, steps[0].want);
  for (guint32 s = 0; steps[s].want; s++) {
    const int before = rig->n_caps_events;

    scaler_set_properties (rig->scaler, steps[s].properties);
    if (steps[s].orientation)
      send_orientation (rig, steps[s].orientation);
    rig_expect (rig, steps[s].want);
    if (!rig_check_frame (rig, 2 * s) || !rig_check_frame (rig, 2 * s + 1))
      return;
    if (s > 0 && rig->n_caps_events - before != steps[s].n_caps_events)
      fail_test ("%s: %d new caps events, not %d", rig->text,
          rig->n_caps_events - before, steps[s].n_caps_events);
  }
}

static void
test_orientation_tag (const Route *route)
{
#define TURNED SMALL "64x96 video-direction="
#define LEVEL SMALL "96x64 video-direction="
  run_steps (route,
      (const Step[]){ { "rotate-90", "video-direction=auto", TURNED "90r", 0 },
          { "rotate-270", "", TURNED "90l", 0 },
          { "flip-rotate-90", "", TURNED "ur-ll", 0 },
          { "flip-rotate-270", "", TURNED "ul-lr", 0 },
          { "rotate-0", "", LEVEL "identity", 1 },
          { "rotate-180", "", LEVEL "180", 0 },
          { "flip-rotate-0", "", LEVEL "horiz", 0 },
          { "flip-rotate-180", "", LEVEL "vert", 0 },
          /* Only auto follows the tag, but it remembers one sent before. */
          { "rotate-90", "video-direction=horiz", LEVEL "horiz", 0 },
          { NULL, "video-direction=auto", TURNED "90r", 1 }, { 0 } });
#undef TURNED
#undef LEVEL
}

static void
expect_tag_downstream (Rig *rig, const char *want)
{
  g_autoptr (GstEvent) event =
      gst_pad_get_sticky_event (rig->harness->sinkpad, GST_EVENT_TAG, 0);
  g_autofree char *got = NULL;
  GstTagList *tags;

  if (event) {
    gst_event_parse_tag (event, &tags);
    gst_tag_list_get_string (tags, GST_TAG_IMAGE_ORIENTATION, &got);
  }
  g_assert_cmpstr (got ? got : "rotate-0", ==, want);
}

/* A sink that follows the tag must not turn the picture a second time. */
static void
test_tag_is_used_once (const Route *route)
{
  g_autoptr (Rig) rig = rig_new_with (route, "", "video-direction=auto");

  if (!rig)
    return;
  rig_set_open_job (rig, SMALL "64x96 video-direction=90r");
  send_orientation (rig, "rotate-90");
  rig_check_frame (rig, 0);
  expect_tag_downstream (rig, "rotate-0");

  scaler_set_properties (rig->scaler, "video-direction=identity");
  rig_expect (rig, SMALL "96x64");
  rig_check_frame (rig, 1);
  expect_tag_downstream (rig, "rotate-90");
}

static void
test_crop_keeps_size (const Route *route)
{
  run_steps (route,
      (const Step[]){ { NULL, "crop-left=16", SMALL "80x64 crop-left=16", 0 },
          { NULL, "crop-left=30.5", SMALL "80x64 crop-left=30.5", 0 },
          { NULL, "crop-left=0", SMALL "80x64", 0 },
          { NULL, "crop-top=20", SMALL "80x64 crop-top=20", 0 },
          /* A quarter turn renegotiates, for the picture as it is by then. */
          { NULL, "video-direction=90r",
              SMALL "44x96 crop-top=20 video-direction=90r", 1 },
          { 0 } });
  /* Leaving passthrough needs a pool, but no new size. */
  run_steps (route,
      (const Step[]){ { NULL, "", SMALL "96x64", 0 },
          { NULL, "crop-right=32", SMALL "96x64 crop-right=32", 0 },
          { NULL, "crop-right=0", SMALL "96x64", 0 },
          { NULL, "crop-bottom=8", SMALL "96x64 crop-bottom=8", 0 }, { 0 } });
}

static void
test_reconfigure_follows_crop (const Route *route)
{
  g_autoptr (Rig) rig = rig_new (route);

  if (!rig)
    return;
  rig_set_open_job (rig, SMALL "96x64");
  rig_check_frame (rig, 0);
  scaler_set_properties (rig->scaler, "crop-left=32");
  rig_expect (rig, SMALL "96x64 crop-left=32");
  rig_check_frame (rig, 1);
  gst_harness_push_upstream_event (rig->harness, gst_event_new_reconfigure ());
  rig_expect (rig, SMALL "64x64 crop-left=32");
  rig_check_frame (rig, 2);
}

static void
test_direction_interface (const Route *route)
{
  g_autoptr (Rig) rig = rig_new (route);

  g_assert_true (rig && GST_IS_VIDEO_DIRECTION (rig->scaler));
}

void
add_geometry_tests (void)
{
  add_test_on_both_backends ("/geometry/pixels", test_pixels);
  add_route_test ("/geometry/pixels", &route_cuda_both, test_pixels);
  add_route_test (
      "/geometry/arrays/launch", &route_cpu, test_arrays_in_launch_strings);
  add_route_test ("/geometry/arrays/read", &route_cpu, test_arrays_read_back);
  add_test_on_every_route ("/geometry/orientation-tag", test_orientation_tag);
  add_route_test ("/geometry/tag-used-once", &route_cpu, test_tag_is_used_once);
  add_test_on_every_route ("/geometry/crop-keeps-size", test_crop_keeps_size);
  add_route_test (
      "/geometry/reconfigure", &route_cpu, test_reconfigure_follows_crop);
  add_route_test ("/geometry/interface", &route_cpu, test_direction_interface);
}

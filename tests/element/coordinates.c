/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Coordinates travel with the picture: metas, navigation events and signals.
 * The expected numbers are worked out by hand. */
#include "suites.h"

#include "rig/rig.h"
#include "rig/spot.h"
#include "support/pattern.h"
#include "support/program.h"

#include <math.h>

#define CUSTOM_META "CtsTestMeta"
#define PRECISION 1e-6
#define WIDE "NV12 200x120 -> "

/* Every case maps this region. */
static const CtsRect region = { 40, 20, 60, 40 };

typedef struct {
  const char *job;
  Point in, out;
  CtsRect region; /* all zero where the output shows none of it */
} Case;

static const Case cases[] = {
  { WIDE "200x120", { 40, 20 }, { 40, 20 }, { 40, 20, 60, 40 } },
  { WIDE "100x100", { 41, 21 }, { 20.5, 30.5 }, { 20, 30, 30, 20 } },
  /* A point in a bar lies beyond the input's edge. */
  { WIDE "100x100", { 40, -20 }, { 20, 10 }, { 20, 30, 30, 20 } },
  { WIDE "140x60", { 40, 20 }, { 40, 10 }, { 40, 10, 30, 20 } },
  { WIDE "120x200 video-direction=90r", { 40, 20 }, { 100, 40 },
      { 60, 40, 40, 60 } },
  { WIDE "100x100 video-direction=90l", { 40, 20 }, { 30, 80 },
      { 30, 50, 20, 30 } },
  { WIDE "200x120 video-direction=horiz", { 40, 20 }, { 160, 20 },
      { 100, 20, 60, 40 } },
  { WIDE "150x110 crop-left=50 crop-top=10", { 70, 20 }, { 20, 10 },
      { 0, 10, 50, 40 } },
  { WIDE "80x120 crop-left=120", { 130, 20 }, { 10, 20 }, { 0 } },
  { WIDE "200x120 zoom=2 pan-x=10", { 70, 40 }, { 50, 20 }, { 0, 0, 110, 60 } },
  /* Pixels, whatever the properties count in. */
  { WIDE "200x120 normalized-coords=true pan-x=0.25", { 40, 20 }, { 90, 20 },
      { 90, 20, 60, 40 } },
  { WIDE "200x120 antialias=false matrix=<1,0.5,0,0,1,0>", { 40, 20 },
      { 49.75, 20 }, { 49, 20, 81, 40 } },
  /* The angle's cosine is 0.8. */
  { "NV12 200x200 -> 200x200 rotation=36.86989764584402 pan-x=0.5 pan-y=10.5",
      { 40, 20 }, { 100.5, 10.5 }, { 76, 10, 73, 69 } },
  /* x and y are divided by 1 + y / 120. */
  { WIDE "200x120 antialias=false dest-corners=<0,0,200,0,100,60,0,60>",
      { 90, 60 }, { 60, 40 }, { 26, 17, 60, 23 } },
};

/* Metas */

static GstBuffer *
annotated_buffer (const GstVideoInfo *info)
{
  g_autoptr (RefImage) image = pattern_new (PATTERN_BARS, info, 0);
  GstBuffer *buffer = buffer_of_image (image);
  GstVideoRegionOfInterestMeta *meta =
      gst_buffer_add_video_region_of_interest_meta (
          buffer, "face", region.x, region.y, region.width, region.height);

  meta->id = 7;
  meta->parent_id = 3;
  gst_video_region_of_interest_meta_add_param (
      meta, gst_structure_new ("detection", "score", G_TYPE_INT, 93, NULL));
  gst_structure_set (gst_custom_meta_get_structure (
                         gst_buffer_add_custom_meta (buffer, CUSTOM_META)),
      "serial", G_TYPE_INT, 42, NULL);
  return buffer;
}

static int
int_field (const GstStructure *structure, const char *name)
{
  int value = -1;

  if (structure)
    gst_structure_get_int (structure, name, &value);
  return value;
}

static void
check_metas (const Rig *rig, GstBuffer *output, CtsRect want)
{
  const GType api = GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;
  GstVideoRegionOfInterestMeta *meta =
      (GstVideoRegionOfInterestMeta *) gst_buffer_get_meta (output, api);
  GstCustomMeta *custom = gst_buffer_get_custom_meta (output, CUSTOM_META);
  const guint n_regions = gst_buffer_get_n_meta (output, api);

  if (!custom ||
      int_field (gst_custom_meta_get_structure (custom), "serial") != 42)
    fail_test ("%s: the custom meta is lost", rig->text);
  if (n_regions != (want.width > 0))
    fail_test ("%s: %u regions come out", rig->text, n_regions);
  if (!meta)
    return;
  if ((int) meta->x != want.x || (int) meta->y != want.y ||
      (int) meta->w != want.width || (int) meta->h != want.height)
    fail_test ("%s: the region is %ux%u at %u,%u, not %dx%d at %d,%d",
        rig->text, meta->w, meta->h, meta->x, meta->y, want.width, want.height,
        want.x, want.y);
  if (meta->roi_type != g_quark_from_string ("face") || meta->id != 7 ||
      meta->parent_id != 3 ||
      int_field (
          gst_video_region_of_interest_meta_get_param (meta, "detection"),
          "score") != 93)
    fail_test ("%s: the region has lost its type, ids or params", rig->text);
}

/* Navigation */

static void
expect_point (const Rig *rig, const char *what, Point got, Point want)
{
  if (isnan (want.x) ? !isnan (got.x) : !point_is_near (got, want, PRECISION))
    fail_test ("%s: %s gives %.9g,%.9g, not %.9g,%.9g", rig->text, what, got.x,
        got.y, want.x, want.y);
}

/* Takes @event, and returns what gets upstream of it, or NULL. */
static GstEvent *
navigate (Rig *rig, GstEvent *event)
{
  gst_harness_push_upstream_event (rig->harness, event);
  while ((event = gst_harness_try_pull_upstream_event (rig->harness)) &&
      GST_EVENT_TYPE (event) != GST_EVENT_NAVIGATION)
    gst_event_unref (event);
  return event;
}

static void
check_navigation (Rig *rig, Point out, Point in)
{
  const GstNavigationModifierType none = GST_NAVIGATION_MODIFIER_NONE;
  GstEvent *events[] = {
    gst_navigation_event_new_mouse_move (out.x, out.y, none),
    gst_navigation_event_new_mouse_button_press (1, out.x, out.y, none),
    gst_navigation_event_new_touch_down (0, out.x, out.y, 1, none),
  };
  g_autoptr (GstEvent) key =
      navigate (rig, gst_navigation_event_new_key_press ("a", none));

  g_assert_nonnull (key);
  for (guint e = 0; e < G_N_ELEMENTS (events); e++) {
    g_autoptr (GstEvent) event = navigate (rig, events[e]);
    Point got = { NAN, NAN };

    if (event)
      gst_navigation_event_get_coordinates (event, &got.x, &got.y);
    expect_point (rig, "a navigation event", got, in);
  }
}

/* Signals */

static const Point nowhere = { NAN, NAN };

static void
expect_signal (const Rig *rig, const char *signal, Point from, Point want)
{
  g_autoptr (GstStructure) result = NULL;
  Point got = nowhere;

  g_signal_emit_by_name (rig->scaler, signal, from.x, from.y, &result);
  if (result &&
      (!gst_structure_get_double (result, "x", &got.x) ||
          !gst_structure_get_double (result, "y", &got.y) || isnan (got.x)))
    fail_test ("%s: %s gives a structure with no point", rig->text, signal);
  expect_point (rig, signal, got, want);
}

static void
test_cases (const Route *route)
{
  for (guint c = 0; c < G_N_ELEMENTS (cases); c++) {
    g_autoptr (Rig) rig = rig_new (route);

    if (!rig)
      return;
    rig_set_job (rig, cases[c].job);
    /* A recycled buffer must not keep the last frame's metas. */
    for (int frame = 0; frame < 2; frame++) {
      g_autoptr (GstBuffer) output =
          rig_push (rig, annotated_buffer (&rig->job.in));

      if (output)
        check_metas (rig, output, cases[c].region);
    }
    check_navigation (rig, cases[c].out, cases[c].in);
    expect_signal (rig, "map-point", cases[c].in, cases[c].out);
    expect_signal (rig, "unmap-point", cases[c].out, cases[c].in);
  }
}

static void
test_signals_use_last_frame (const Route *route)
{
  const Point in = { 40, 20 }, halved = { 20, 10 }, panned = { 25, 10 };
  g_autoptr (Rig) rig = rig_new (route);

  if (!rig)
    return;
  rig_expect (rig, WIDE "100x60");
  expect_signal (rig, "map-point", in, nowhere);
  rig_set_caps (rig, gst_video_info_to_caps (&rig->job.in),
      gst_video_info_to_caps (&rig->job.out));
  expect_signal (rig, "map-point", in, nowhere);
  expect_signal (rig, "unmap-point", halved, nowhere);
  rig_check_frame (rig, 0);

  rig_set_job (rig, WIDE "100x60 pan-x=5");
  expect_signal (rig, "map-point", in, halved);
  rig_check_frame (rig, 1);
  expect_signal (rig, "map-point", in, panned);
  expect_signal (rig, "map-point", nowhere, nowhere);
  expect_signal (rig, "unmap-point", (Point){ INFINITY, 0 }, nowhere);
}

static void
test_horizon (const Route *route)
{
  const Point in = { 100.5, 100.5 }, out = { 50.5, 50.5 };
  g_autoptr (Rig) rig = rig_new (route);
  g_autoptr (GstBuffer) output = NULL;

  if (!rig)
    return;
  rig_set_job (rig,
      "NV12 200x200 -> 200x200 matrix=<1,0,0,0,1,0,0,-0.01,1> "
      "matrix-inverse=true");
  output = rig_push (rig, annotated_buffer (&rig->job.in));
  if (output)
    check_metas (rig, output, (CtsRect){ 25, 16, 59, 22 });
  expect_signal (rig, "map-point", in, out);
  expect_signal (rig, "unmap-point", out, in);
  expect_signal (rig, "unmap-point", (Point){ 50, 150 }, nowhere);
  expect_signal (rig, "map-point", (Point){ 50, -200 }, nowhere);
  /* A click in the sky must not pass for one on the picture. */
  check_navigation (rig, (Point){ 50, 150 }, nowhere);
}

void
add_coordinate_tests (void)
{
  static const char *no_tags[] = { NULL };

  gst_meta_register_custom (CUSTOM_META, no_tags, NULL, NULL, NULL);
  add_test_on_both_backends ("/coordinates/cases", test_cases);
  add_route_test (
      "/coordinates/last-frame", &route_cpu, test_signals_use_last_frame);
  add_test_on_both_backends ("/coordinates/horizon", test_horizon);
}

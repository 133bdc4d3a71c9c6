/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lenses, map files and projections: pixels, coordinates, sizes and errors. */
#include "element/suites.h"

#include "support/pattern.h"
#include "support/program.h"
#include "rig/view-rig.h"

#include <gst/controller/controller.h>
#include <math.h>

/* In input pixels. */
#define POINT_PRECISION 0.025

#define SIZED_META "CtsTestSizedMeta"
#define TURNED_META "CtsTestTurnedMeta"
#define PLAIN_META "CtsTestPlainMeta"

static const struct {
  const char *job;
  Optics optics;
} cases[] = {
  { CAMERA "320x240", { PINHOLE } },
  { "NV12 640x480 full -> 240x180", { PINHOLE } },
  { CAMERA "320x240", { STEREO, .model = "pinhole" } },
  { CAMERA "320x240", { STEREO, .model = "fisheye", .camera = 1 } },
  { CAMERA "320x240", { PINHOLE, .fov = 50, .aim = { -6, 4, 20 } } },
  { CAMERA "200x100", { PINHOLE, .output = "cylindrical", .fov = 60 } },
  { CAMERA "200x150", { MAP (200, 150) } },
  { CAMERA "200x150", { MAP (100, 75) } },
  { CAMERA "320x240", { .input_fov = 70, .fov = 60, .aim = { -8, 0, 0 } } },
  { SPHERE "160x90", { EQUIRECT } },
  { SPHERE "120x160", { EQUIRECT, .fov = 60, .aim = { 125, -20, 15 } } },
  { SPHERE "160x90",
      { EQUIRECT, .aim = { -40, 10, 5 }, .input_aim = { 30, 15, -25 } } },
  { SPHERE "400x200",
      { EQUIRECT, .output = "equirect", .aim = { -50, 0, 0 } } },
  { SPHERE "400x120", { EQUIRECT, .output = "cylindrical" } },
  { SPHERE "200x160", { EQUIRECT, .output = "stereographic" } },
  { CAMERA "160x120", { .input = "fisheye", .input_fov = 200 } },
  { CAMERA "160x120",
      { .input = "fisheye",
          .fov = 70,
          .aim = { 70, -50, 0 },
          .input_aim = { 0, -90, 0 } } },
  { SPHERE "160x90", { .input = "dual-fisheye", .aim = { -10, 5, 0 } } },
  { SPHERE "160x90",
      { .input = "dual-fisheye", .input_fov = 190, .aim = { 170, 5, 0 } } },
};

static const Optics pinhole = { PINHOLE }, sphere = { EQUIRECT };

/* Pixels and coordinates */

static Point
ask (const Rig *rig, const char *signal, Point from)
{
  g_autoptr (GstStructure) result = NULL;
  Point got = { NAN, NAN };

  g_signal_emit_by_name (rig->scaler, signal, from.x, from.y, &result);
  if (result)
    gst_structure_get (
        result, "x", G_TYPE_DOUBLE, &got.x, "y", G_TYPE_DOUBLE, &got.y, NULL);
  return got;
}

static void
test_cases (const Route *route)
{
  for (guint c = 0; c < G_N_ELEMENTS (cases); c++) {
    const Optics *optics = &cases[c].optics;
    g_autoptr (Rig) rig = view_rig_new (route, optics, cases[c].job);
    Point in;

    if (!rig)
      return;
    in = source_of (rig, optics, target_of (rig));
    check_spot (rig, optics, 0);
    expect_near (rig, "unmap-point", ask (rig, "unmap-point", target_of (rig)),
        in, POINT_PRECISION);
    expect_near (rig, "map-point",
        source_of (rig, optics, ask (rig, "map-point", in)), in,
        POINT_PRECISION);
    expect_warning (rig, NULL);
  }
}

/* The left, top, right and bottom of the pixels that look into @region. */
static void
find_region (const Rig *rig, const Optics *optics, CtsRect region, int box[4])
{
  box[0] = box[1] = G_MAXINT;
  box[2] = box[3] = 0;
  for (int y = 0; y < rig->job.out.height; y++)
    for (int x = 0; x < rig->job.out.width; x++) {
      const Point in = source_of (rig, optics, (Point){ x + .5, y + .5 });

      if (in.x < region.x || in.x > region.x + region.width ||
          in.y < region.y || in.y > region.y + region.height)
        continue;
      box[0] = MIN (box[0], x);
      box[1] = MIN (box[1], y);
      box[2] = MAX (box[2], x + 1);
      box[3] = MAX (box[3], y + 1);
    }
}

static void
check_region (Rig *rig, const Optics *optics, CtsRect region)
{
  g_autoptr (RefImage) input = pattern_new (PATTERN_GREY, &rig->job.in, 0);
  GstBuffer *buffer = buffer_of_image (input);
  g_autoptr (GstBuffer) output = NULL;
  const GstVideoRegionOfInterestMeta *meta;
  int want[4];

  gst_buffer_add_video_region_of_interest_meta (
      buffer, "face", region.x, region.y, region.width, region.height);
  gst_buffer_add_custom_meta (buffer, SIZED_META);
  gst_buffer_add_custom_meta (buffer, TURNED_META);
  gst_buffer_add_custom_meta (buffer, PLAIN_META);
  output = rig_push (rig, buffer);
  if (!output)
    return;
  g_assert_null (gst_buffer_get_custom_meta (output, SIZED_META));
  g_assert_null (gst_buffer_get_custom_meta (output, TURNED_META));
  g_assert_nonnull (gst_buffer_get_custom_meta (output, PLAIN_META));

  find_region (rig, optics, region, want);
  meta = gst_buffer_get_video_region_of_interest_meta_id (output, 0);
  if ((meta != NULL) != (want[2] > 0)) {
    fail_test ("%s: the region at %d,%d is %s", rig->text, region.x, region.y,
        meta ? "kept, though out of view" : "lost");
  } else if (meta) {
    const int got[4] = { (int) meta->x, (int) meta->y,
      (int) (meta->x + meta->w), (int) (meta->y + meta->h) };

    /* It may also touch a pixel whose centre it does not hold. */
    for (int side = 0; side < 4; side++) {
      const int spare = (got[side] - want[side]) * (side < 2 ? -1 : 1);

      if (spare < 0 || spare > 1)
        fail_test ("%s: side %d of the region at %d,%d is at %d, not %d",
            rig->text, side, region.x, region.y, got[side], want[side]);
    }
  }
}

static void
test_regions (const Route *route)
{
  const Optics turned = { EQUIRECT, .aim = { 30, 10, 0 } };
  g_autoptr (Rig) lens = view_rig_new (route, &pinhole, CAMERA "320x240");
  g_autoptr (Rig) view = view_rig_new (route, &turned, SPHERE "160x90");

  if (!lens || !view)
    return;
  check_region (lens, &pinhole, (CtsRect){ 40, 30, 200, 60 });
  check_region (lens, &pinhole, (CtsRect){ 280, 100, 40, 40 });
  check_region (view, &turned, (CtsRect){ 260, 90, 50, 30 });
  check_region (view, &turned, (CtsRect){ 0, 100, 40, 40 });
  /* The frame cuts it: its part beyond the right edge is also higher. */
  check_region (view, &turned, (CtsRect){ 310, 95, 50, 10 });
  g_assert_true (isnan (ask (view, "map-point", (Point){ 20, 120 }).x));
}

static int
count_black (Rig *rig)
{
  g_autoptr (RefImage) input = pattern_new (PATTERN_GREY, &rig->job.in, 0);
  g_autoptr (RefImage) image = show (rig, buffer_of_image (input));
  int count = 0;

  for (int i = 0; image && i < image->info.width * image->info.height; i++)
    count += image->components[0].codes[i] < 64;
  return count;
}

/* How far the input's outline keeps within the output; negative if it leaves.
 */
static double
find_margin (const Rig *rig)
{
  const double width = CALIBRATED_WIDTH, height = CALIBRATED_HEIGHT;
  double margin = INFINITY;

  for (int y = 0; y <= 2; y++)
    for (int x = 0; x <= 2; x++) {
      const Point at =
          ask (rig, "map-point", (Point){ x * width / 2, y * height / 2 });

      if (isnan (at.x))
        return NAN;
      margin = fmin (
          margin, fmin (fmin (at.x, width - at.x), fmin (at.y, height - at.y)));
    }
  return margin;
}

static void
test_balance (const Route *route)
{
  g_autoptr (Rig) rig = view_rig_new (route, &pinhole, CAMERA "320x240");

  if (!rig)
    return;
  scaler_set_properties (rig->scaler, "lens-balance=1");
  g_assert_cmpint (count_black (rig), >, 1000);
  g_assert_cmpfloat_with_epsilon (find_margin (rig), 0, 0.1);
  scaler_set_properties (rig->scaler, "lens-balance=0");
  g_assert_cmpint (count_black (rig), ==, 0);
  scaler_set_properties (rig->scaler, "zoom=0.98");
  g_assert_cmpint (count_black (rig), >, 0);
}

/* Sizes */

static gboolean
push_grey (Rig *rig)
{
  g_autoptr (RefImage) input = pattern_new (PATTERN_GREY, &rig->job.in, 0);
  g_autoptr (GstBuffer) output = rig_push (rig, buffer_of_image (input));

  return output != NULL;
}

static void
test_sizes (void)
{
  static const struct {
    Optics optics;
    const char *properties, *asked;
    int width, height;
  } rows[] = {
    { { PINHOLE }, "crop-left=40", "", 320, 240 },
    { { MAP (200, 100) }, "", "", 200, 100 },
    { { MAP (200, 100) }, "video-direction=90r", "", 100, 200 },
    { { MAP (200, 100) }, "", ",width=100", 100, 50 },
    { { EQUIRECT }, "filter-mode=point", "", 1920, 1080 },
    { { EQUIRECT }, "", ",width=160", 160, 90 },
    { { EQUIRECT }, "fit=stretch", ",width=64,height=100", 64, 100 },
    { { .input = "fisheye", .output = "equirect" }, "", "", 320, 160 },
    { { PINHOLE, .output = "cylindrical" }, "", "", 320, 160 },
  };

  for (guint r = 0; r < G_N_ELEMENTS (rows); r++) {
    g_autoptr (Rig) rig = view_rig_new (&route_cpu, &rows[r].optics, NULL);
    g_autofree char *asked = g_strconcat ("video/x-raw", rows[r].asked, NULL);

    if (!rig)
      return;
    scaler_set_properties (rig->scaler, rows[r].properties);
    rig_expect (rig, CAMERA "320x240");
    rig_set_caps (rig, gst_video_info_to_caps (&rig->job.in),
        gst_caps_from_string (asked));
    if (push_grey (rig))
      has_size (rig, rows[r].width, rows[r].height);
    g_assert_cmpint (rig->n_caps_events, ==, 1);
  }
}

static void
test_new_map (const Route *route)
{
  static const struct {
    Optics optics;
    const char *job;
    int n_caps_events;
  } steps[] = {
    { { MAP (200, 150) }, CAMERA "200x150", 1 },
    { { MAP (120, 160) }, CAMERA "120x160", 2 },
    { { MAP (120, 160) }, CAMERA "120x160", 2 },
    { { MAP (200, 150) }, CAMERA "200x150", 3 },
  };
  g_autoptr (Rig) rig = rig_new (route);

  if (!rig)
    return;
  for (guint s = 0; s < G_N_ELEMENTS (steps); s++) {
    optics_set_file (&steps[s].optics, rig->scaler);
    (s ? rig_expect : rig_set_open_job) (rig, steps[s].job);
    check_spot (rig, &steps[s].optics, 0);
    g_assert_cmpint (rig->n_caps_events, ==, steps[s].n_caps_events);
  }
  g_object_set (rig->scaler, "map-file", NULL, NULL);
  rig_expect (rig, CAMERA "320x240");
  rig_check_frame (rig, 0);
  expect_warning (rig, NULL);
}

static void
test_new_projection (void)
{
  static const struct {
    const char *properties;
    int width, height;
  } steps[] = {
    { "filter-mode=point", 320, 240 },
    { "input-projection=equirect", 1920, 1080 },
    { "output-projection=cylindrical", 320, 160 },
    { "crop-left=40 yaw=20 fov=100", 320, 160 },
    { "output-projection=equirect", 280, 140 },
  };
  g_autoptr (Rig) rig = rig_new (&route_cpu);

  if (rig)
    rig_set_open_job (rig, CAMERA "320x240");
  for (guint s = 0; rig && s < G_N_ELEMENTS (steps); s++) {
    scaler_set_properties (rig->scaler, steps[s].properties);
    if (push_grey (rig))
      has_size (rig, steps[s].width, steps[s].height);
  }
}

/* Bad settings */

static void
test_errors (void)
{
  static const struct {
    Optics optics, second;
    const char *properties, *pattern;
  } rows[] = {
    { { PINHOLE }, { MAP (8, 8) }, "", "lens-file and map-file" },
    { { PINHOLE, EQUIRECT }, { 0 }, "", "lens-file and input-projection" },
    { { MAP (8, 8), EQUIRECT }, { 0 }, "", "map-file and input-projection" },
    { { MAP (8, 8) }, { 0 }, "yaw=5", "map-file and yaw" },
    { { PINHOLE }, { 0 }, "", "320x240.*480x240" },
    { { STEREO }, { 0 }, "", "lens-model" },
    { { PINHOLE, .camera = 1 }, { 0 }, "", "lens-camera" },
    { { 0 }, { 0 }, "lens-file=/nonexistent/a", "lens-file.*/a.*No such" },
    { { 0 }, { 0 }, "map-file=/nonexistent/b", "map-file.*/b.*No such" },
    { { 0 }, { 0 }, "lens-balance=-0.5", "lens-balance" },
    { { EQUIRECT, .fov = 180 }, { 0 }, "", "fov.*under 180" },
  };

  for (guint r = 0; r < G_N_ELEMENTS (rows); r++) {
    g_autoptr (Rig) rig = view_rig_new (&route_cpu, &rows[r].optics, NULL);
    g_autofree char *error = NULL;

    if (!rig)
      return;
    optics_set_file (&rows[r].second, rig->scaler);
    scaler_set_properties (rig->scaler, rows[r].properties);
    error = rig_expect_refusal (rig, SPHERE "160x90");
    if (!g_regex_match_simple (rows[r].pattern, error, 0, 0))
      fail_test ("wanted '%s', and got: %s", rows[r].pattern, error);
  }
}

static void
test_lens_in_any_order (void)
{
  static const char *const orders[] = { "fcm", "fmc", "cfm", "cmf", "mfc",
    "mcf" };
  const Optics optics = { STEREO, .model = "fisheye", .camera = 1 };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (orders); i++) {
    g_autoptr (Rig) rig = rig_new (&route_cpu);
    const gboolean playing = i % 2 != 0;

    if (!rig)
      return;
    rig_set_job (rig, CAMERA "160x120");
    if (playing)
      push_grey (rig);
    for (const char *step = orders[i / 2]; *step; step++)
      if (*step == 'f')
        optics_set_file (&optics, rig->scaler);
      else
        scaler_set_properties (
            rig->scaler, *step == 'c' ? "lens-camera=1" : "lens-model=fisheye");
    check_spot (rig, &optics, 0);
    expect_warning (rig, NULL);
  }
}

static void
test_bad_while_playing (void)
{
  const Optics stereo = { STEREO, .model = "fisheye" },
               map = { MAP (200, 100) };
  g_autoptr (Rig) rig = view_rig_new (&route_cpu, &pinhole, NULL);

  if (!rig)
    return;
  rig_set_open_job (rig, CAMERA "320x240");
  check_spot (rig, &pinhole, 0);
  scaler_set_properties (rig->scaler, "lens-file=/nonexistent/a");
  check_spot (rig, &pinhole, 0);
  expect_warning (rig, "lens-file keeps its value");

  optics_set_file (&stereo, rig->scaler);
  check_spot (rig, &pinhole, 0);
  check_spot (rig, &pinhole, 0);
  expect_warning (rig, "lens-model");
  scaler_set_properties (rig->scaler, "lens-model=fisheye");
  check_spot (rig, &stereo, 0);

  optics_set_file (&map, rig->scaler);
  check_spot (rig, &stereo, 0);
  expect_warning (rig, "lens-file and map-file");
  g_object_set (rig->scaler, "lens-file", NULL, NULL);
  rig_expect (rig, CAMERA "200x100");
  check_spot (rig, &map, 0);
  expect_warning (rig, NULL);
}

/* Virtual cameras */

static void
test_yaw_by_controller (const Route *route)
{
  g_autoptr (Rig) rig = view_rig_new (route, &sphere, SPHERE "160x90");
  g_autoptr (GstControlSource) curve = gst_interpolation_control_source_new ();
  GstTimedValueControlSource *points = GST_TIMED_VALUE_CONTROL_SOURCE (curve);

  if (!rig)
    return;
  g_object_set (curve, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (points, 0, 0);
  gst_timed_value_control_source_set (points, 8 * GST_SECOND, 400);
  gst_object_add_control_binding (GST_OBJECT (rig->scaler),
      gst_direct_control_binding_new_absolute (
          GST_OBJECT (rig->scaler), "yaw", curve));
  /* Steps of 100 degrees keep the spot off the seam. */
  for (int second = 0; second <= 8; second += 2)
    check_spot (rig, &(Optics){ EQUIRECT, .aim = { 50. * second, 0, 0 } },
        second * GST_SECOND);
  g_assert_cmpint (rig->n_caps_events, ==, 1);
  expect_warning (rig, NULL);
}

static gboolean
shows_the_same (const Rig *rig, GstBuffer *a, GstBuffer *b)
{
  const GstVideoInfo *info = &rig->job.out;
  g_autoptr (RefImage) first = a ? image_of_buffer (a, info) : NULL;
  g_autoptr (RefImage) second = b ? image_of_buffer (b, info) : NULL;

  for (int i = 0; first && second && i < info->width * info->height; i++)
    if (first->components[0].codes[i] != second->components[0].codes[i])
      return FALSE;
  return first && second;
}

static GstBuffer *
last_buffer_of (const Rig *rig, guint branch)
{
  g_autofree char *name = g_strdup_printf ("sink%u", branch);
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (rig->harness->element), name);
  g_autoptr (GstSample) sample = NULL;

  g_object_get (sink, "last-sample", &sample, NULL);
  return sample ? gst_buffer_ref (gst_sample_get_buffer (sample)) : NULL;
}

static void
test_cameras_after_tee (const Route *route)
{
  static const char job[] = "GRAY8 480x240 -> 160x90";
  static const Optics views[] = { { EQUIRECT, .aim = { 180, 0, 0 } },
    { EQUIRECT, .fov = 40, .aim = { -60, 20, 0 } },
    { EQUIRECT, .fov = 120, .aim = { 45, -80, 10 } } };
  g_autoptr (GString) line = g_string_new ("tee name=t");
  g_autoptr (Rig) first = view_rig_new (route, &sphere, job);
  g_autoptr (GstContext) context =
      first ? element_cuda_context (first->scaler) : NULL;
  g_autoptr (Rig) rig = NULL;
  g_autoptr (RefImage) input = NULL;
  g_autoptr (GstBuffer) ahead = NULL;

  for (guint v = 0; v < G_N_ELEMENTS (views); v++) {
    g_autofree char *properties = optics_describe (&views[v]);

    g_string_append_printf (line,
        " t. ! cudatexscale backend=%s%s ! video/x-raw,width=160,height=90 ! "
        "fakesink name=sink%u async=false",
        route->backend, properties, v);
  }
  g_string_append_printf (line,
      " t. ! cudatexscale name=scaler backend=%s input-projection=equirect",
      route->backend);
  rig = rig_new_described (route, line->str, context);
  if (!first || !rig)
    return;
  rig_set_job (rig, job);
  input = pattern_new (PATTERN_NOISE, &rig->job.in, 1);
  ahead = rig_push (rig, buffer_of_image (input));

  for (guint v = 0; v < G_N_ELEMENTS (views); v++) {
    g_autoptr (Rig) solo = view_rig_new (route, &views[v], job);
    g_autoptr (GstBuffer) got = last_buffer_of (rig, v);
    g_autoptr (GstBuffer) want =
        solo ? rig_push (solo, buffer_of_image (input)) : NULL;

    g_assert_true (shows_the_same (rig, got, want));
    g_assert_false (shows_the_same (rig, got, ahead));
  }
}

void
add_view_tests (void)
{
  static const char *sized[] = { GST_META_TAG_VIDEO_SIZE_STR, NULL };
  static const char *turned[] = { GST_META_TAG_VIDEO_ORIENTATION_STR, NULL };
  static const char *plain[] = { GST_META_TAG_VIDEO_STR, NULL };

  gst_meta_register_custom (SIZED_META, sized, NULL, NULL, NULL);
  gst_meta_register_custom (TURNED_META, turned, NULL, NULL, NULL);
  gst_meta_register_custom (PLAIN_META, plain, NULL, NULL, NULL);
  add_test_on_both_backends ("/views/cases", test_cases);
  add_route_test ("/views/cases", &route_cuda_both, test_cases);
  add_test_on_both_backends ("/views/regions", test_regions);
  add_test_on_both_backends ("/views/balance", test_balance);
  g_test_add_func ("/views/sizes", test_sizes);
  add_test_on_both_backends ("/views/new-map", test_new_map);
  g_test_add_func ("/views/new-projection", test_new_projection);
  g_test_add_func ("/views/errors", test_errors);
  g_test_add_func ("/views/any-order", test_lens_in_any_order);
  g_test_add_func ("/views/bad-later", test_bad_while_playing);
  add_test_on_both_backends ("/views/controller", test_yaw_by_controller);
  add_test_on_both_backends ("/views/tee", test_cameras_after_tee);
}

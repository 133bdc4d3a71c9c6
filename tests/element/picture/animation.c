/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Properties that change at every frame, by controller and by thread. */
#include "element/suites.h"

#include "rig/rig.h"
#include "rig/spot.h"
#include "support/program.h"

#include <gst/controller/controller.h>
#include <math.h>

#define WIDTH 128
#define HEIGHT 96
#define JOB "NV12 128x96 full -> 128x96"
#define FRAME_TIME (40 * GST_MSECOND)

static const Point spot = { 50, 40 };

static void
test_scalars_are_controllable (const Route *route)
{
  g_autoptr (Rig) rig = rig_new (route);
  g_autofree GParamSpec **specs = NULL;
  guint n_specs = 0, n_scalars = 0;

  if (!rig)
    return;
  specs = g_object_class_list_properties (
      G_OBJECT_GET_CLASS (rig->scaler), &n_specs);
  for (guint i = 0; i < n_specs; i++) {
    const GParamSpec *spec = specs[i];

    if (spec->owner_type != G_OBJECT_TYPE (rig->scaler) &&
        spec->owner_type != GST_TYPE_VIDEO_DIRECTION)
      continue;
    if (!g_value_type_transformable (spec->value_type, G_TYPE_INT) ||
        g_str_equal (spec->name, "backend") ||
        g_str_equal (spec->name, "cuda-device-id"))
      continue;
    n_scalars++;
    if (!(spec->flags & GST_PARAM_CONTROLLABLE))
      fail_test ("%s is not controllable", spec->name);
  }
  g_assert_cmpuint (n_scalars, >=, 37);
}

/* Returns where the spot comes out: NaN if no frame does. */
static Point
follow_spot (Rig *rig, const RefImage *input, GstClockTime time)
{
  GstBuffer *buffer = buffer_of_image (input);
  g_autoptr (GstBuffer) output = NULL;
  g_autoptr (RefImage) image = NULL;

  GST_BUFFER_PTS (buffer) = time;
  output = rig_push (rig, buffer);
  if (output) {
    g_assert_cmpuint (GST_BUFFER_PTS (output), ==, time);
    image = image_of_buffer (output, &rig->job.out);
  }
  return image ? spot_find (image) : (Point){ NAN, NAN };
}

static void
expect_calm (Rig *rig)
{
  g_autoptr (GPtrArray) warnings = bus_pop_warnings (rig->bus);

  if (warnings->len > 0)
    fail_test ("%s warns: %s", rig->text, (char *) warnings->pdata[0]);
  g_assert_cmpint (rig->n_caps_events, ==, 1);
}

/* Controllers */

/* Each is a distance from the property's default. */
typedef struct {
  double zoom, rotation, pan_x, pan_y, crop_left, crop_bottom;
} Pose;

#define LEG 12 /* frames */

/* Out, back through the identity, and out the other way. */
static const double swings[] = { 0, 1, 0, -1 };

static double
swing_at (int frame)
{
  const int leg = MIN (frame / LEG, 2);

  return swings[leg] +
      (swings[leg + 1] - swings[leg]) * (frame - leg * LEG) / LEG;
}

static void
drive (Rig *rig, const char *property, double rest, double reach)
{
  g_autoptr (GstControlSource) curve = gst_interpolation_control_source_new ();
  const gboolean never_negative = g_str_has_prefix (property, "crop");

  g_object_set (curve, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  for (guint64 k = 0; k < G_N_ELEMENTS (swings); k++)
    gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (curve),
        k * LEG * FRAME_TIME,
        rest + reach * (never_negative ? fabs (swings[k]) : swings[k]));
  g_assert_true (gst_object_add_control_binding (GST_OBJECT (rig->scaler),
      gst_direct_control_binding_new_absolute (
          GST_OBJECT (rig->scaler), property, curve)));
}

/* Under fit=stretch, which does not round the picture's size. */
static Point
posed_spot (const Pose *reach, double swing)
{
  double left = reach->crop_left * fabs (swing);
  double bottom = reach->crop_bottom * fabs (swing);
  double x = (spot.x - left) * WIDTH / (WIDTH - left) - WIDTH / 2.0;
  double y = spot.y * HEIGHT / (HEIGHT - bottom) - HEIGHT / 2.0;
  double zoom = 1 + reach->zoom * swing;
  double angle = reach->rotation * swing * G_PI / 180;

  return (Point){ WIDTH / 2.0 + zoom * (x * cos (angle) - y * sin (angle)) +
        reach->pan_x * swing,
    HEIGHT / 2.0 + zoom * (x * sin (angle) + y * cos (angle)) +
        reach->pan_y * swing };
}

static void
check_animation (const Route *route, const char *name, Pose reach)
{
  g_autoptr (Rig) rig = rig_new_with (route, "", "fit=stretch");
  g_autoptr (RefImage) input = NULL;

  if (!rig)
    return;
  drive (rig, "zoom", 1, reach.zoom);
  drive (rig, "rotation", 0, reach.rotation);
  drive (rig, "pan-x", 0, reach.pan_x);
  drive (rig, "pan-y", 0, reach.pan_y);
  drive (rig, "crop-left", 0, reach.crop_left);
  drive (rig, "crop-bottom", 0, reach.crop_bottom);
  rig_set_open_job (rig, JOB);
  input = spot_new (&rig->job.in, spot);

  for (int frame = 0; frame <= 3 * LEG; frame += program_is_quick () ? 6 : 1) {
    Point got = follow_spot (rig, input, frame * FRAME_TIME);
    Point want = posed_spot (&reach, swing_at (frame));

    if (!point_is_near (got, want, SPOT_PRECISION)) {
      fail_test ("%s, %s, frame %d: the spot is at %.3f,%.3f, not %.3f,%.3f",
          rig->text, name, frame, got.x, got.y, want.x, want.y);
      break;
    }
  }
  expect_calm (rig);
}

/* Alone, each property moves the spot by about a tenth of a pixel a frame. */
static void
test_controller (const Route *route)
{
  check_animation (route, "zoom", (Pose){ .zoom = 0.1 });
  check_animation (route, "rotation", (Pose){ .rotation = 5 });
  check_animation (route, "pan", (Pose){ .pan_x = 1.3, .pan_y = -0.7 });
  check_animation (route, "crop", (Pose){ .crop_left = 2, .crop_bottom = 1.7 });
  check_animation (route, "all", (Pose){ 0.3, 100, 9.1, -5.3, 11.5, 7.7 });
}

/* Threads */

/* The first four move the spot. */
static const struct {
  const char *name, *values[2];
} switches[] = {
  { "video-direction", { "identity", "horiz" } },
  { "matrix", { "<1,0,0,0,1,0>", "<1,0.25,-4,0,1,3>" } },
  { "zoom", { "1", "1.25" } },
  { "pan-y", { "0", "7.5" } },
  { "crop-bottom", { "0", "5.5" } },
  { "filter-mode", { "auto", "cubic" } },
  { "antialias", { "true", "false" } },
  { "address-mode", { "auto", "clamp" } },
  { "texture-memory", { "pitch", "array" } },
  { "n-threads", { "0", "2" } },
};

#define N_POSES 16

/* Bit n of @pose is switch n. */
static Point
switched_spot (int pose)
{
  Point p = { pose & 1 ? WIDTH - spot.x : spot.x, spot.y };
  double zoom = pose & 4 ? 1.25 : 1;

  if (pose & 2)
    p = (Point){ p.x + 0.25 * (p.y - 0.5) - 4, p.y + 3 };
  return (Point){ WIDTH / 2.0 + zoom * (p.x - WIDTH / 2.0),
    HEIGHT / 2.0 + zoom * (p.y - HEIGHT / 2.0) + (pose & 8 ? 7.5 : 0) };
}

typedef struct {
  GstElement *scaler;
  int stop, n_rounds; /* atomic */
} Meddler;

static gpointer
meddle (gpointer data)
{
  Meddler *meddler = data;
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  while (!g_atomic_int_get (&meddler->stop)) {
    g_autoptr (GstStructure) point = NULL;
    int s = g_rand_int_range (rand, 0, G_N_ELEMENTS (switches));

    gst_util_set_object_arg (G_OBJECT (meddler->scaler), switches[s].name,
        switches[s].values[g_rand_int_range (rand, 0, 2)]);
    g_signal_emit_by_name (meddler->scaler, "unmap-point", 1.0, 2.0, &point);
    stats_number (meddler->scaler, "frames");
    g_atomic_int_inc (&meddler->n_rounds);
  }
  return NULL;
}

/* Every frame shows one whole set of values, and never half of a change. */
static void
test_other_thread (const Route *route)
{
  g_autoptr (Rig) rig = rig_new_with (route, "", "matrix=<1,0,0,0,1,0>");
  g_autoptr (RefImage) input = NULL;
  Meddler meddler = { 0 };
  GThread *thread;
  guint seen = 0;

  if (!rig)
    return;
  rig_set_open_job (rig, JOB);
  input = spot_new (&rig->job.in, spot);
  follow_spot (rig, input, 0);
  meddler.scaler = rig->scaler;
  thread = g_thread_new ("meddler", meddle, &meddler);

  for (int frame = 1; frame <= (program_is_quick () ? 20 : 150); frame++) {
    const int n_rounds = g_atomic_int_get (&meddler.n_rounds);
    Point got = follow_spot (rig, input, frame * FRAME_TIME);
    int pose = 0;

    while (pose < N_POSES &&
        !point_is_near (got, switched_spot (pose), SPOT_PRECISION))
      pose++;
    if (pose == N_POSES) {
      fail_test ("%s, frame %d: no settings put the spot at %.3f,%.3f",
          rig->text, frame, got.x, got.y);
      break;
    }
    seen |= 1u << pose;
    while (g_atomic_int_get (&meddler.n_rounds) < n_rounds + 10)
      g_usleep (50);
  }
  g_atomic_int_set (&meddler.stop, TRUE);
  g_thread_join (thread);
  g_assert_cmpint (__builtin_popcount (seen), >=, 4);
  expect_calm (rig);
}

void
add_animation_tests (void)
{
  add_route_test (
      "/animation/controllable", &route_cpu, test_scalars_are_controllable);
  add_test_on_every_route ("/animation/controller", test_controller);
  add_test_on_both_backends ("/animation/thread", test_other_thread);
  add_route_test ("/animation/thread", &route_cuda_both, test_other_thread);
}

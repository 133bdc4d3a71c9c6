/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a plan says of its map: points, rectangles, the matrix and the shape. */
#include "suites.h"

#include "frame.h"
#include "reference/map.h"
#include "support/job.h"
#include "support/program.h"
#include "support/walk.h"

#include <math.h>
#include <string.h>

#define SEED 7
#define RANDOM_MAPS 400
#define PROBES 12

typedef gboolean (*PointMap) (const CtsPlan *, const double[2], double[2]);

/* A job with both ideas of its map. */
typedef struct {
  const char *text;
  RefJob job;
  RefMap map;
  CtsPlan *plan;
} Subject;

static gboolean
subject_init (Subject *subject, const char *text)
{
  g_autoptr (GError) error = NULL;

  subject->text = text;
  subject->job = job_parse (text);
  subject->map = ref_map_of (&subject->job);
  subject->plan = resampler_plan_new (&subject->job, &error);
  if (!subject->plan)
    fail_test ("%s: %s", text, error->message);
  return subject->plan != NULL;
}

static gboolean
is_close (const double got[2], const double want[2])
{
  return hypot (got[0] - want[0], got[1] - want[1]) <=
      1e-7 * (1 + hypot (want[0], want[1]));
}

/* @want is NULL where there is no such point. */
static gboolean
maps (const Subject *subject, PointMap func, const double from[2],
    const double *want)
{
  double got[2] = { NAN, NAN };
  gboolean found = func (subject->plan, from, got);

  if (want ? found && is_close (got, want) : !found)
    return TRUE;
  fail_test ("%s: %s (%g, %g) gave %d (%.9g, %.9g), not (%.9g, %.9g)",
      subject->text, func == cts_plan_map_point ? "map" : "unmap", from[0],
      from[1], found, got[0], got[1], want ? want[0] : NAN,
      want ? want[1] : NAN);
  return FALSE;
}

static gboolean
points_agree (const Subject *subject, const double at[2])
{
  double want[2], got[2];
  RefMatrix matrix;

  if (!maps (subject, cts_plan_unmap_point, at,
          ref_map_back (&subject->map, at, want) ? want : NULL))
    return FALSE;
  if (!ref_map_forth (&subject->map, at, want))
    return maps (subject, cts_plan_map_point, at, NULL);

  g_assert_true (cts_plan_get_homography (subject->plan, (double *) matrix.m));
  ref_matrix_apply (&matrix, at, got);
  if (is_close (got, want))
    return maps (subject, cts_plan_map_point, at, want);
  fail_test ("%s: the homography takes (%g, %g) to (%g, %g), not (%g, %g)",
      subject->text, at[0], at[1], got[0], got[1], want[0], want[1]);
  return FALSE;
}

static gboolean
rects_agree (const Subject *subject, CtsRect in)
{
  double low[2], high[2];
  CtsRect got = { 0 }, want = { 0 };
  gboolean found = cts_plan_map_rect (subject->plan, &in, &got);

  if (ref_map_rect (&subject->job, &in, low, high)) {
    want.x = (int) floor (low[0] + REF_TIE);
    want.y = (int) floor (low[1] + REF_TIE);
    want.width = (int) ceil (high[0] - REF_TIE) - want.x;
    want.height = (int) ceil (high[1] - REF_TIE) - want.y;
  }
  if (want.width ? found && memcmp (&got, &want, sizeof got) == 0 : !found)
    return TRUE;
  fail_test ("%s: %dx%d+%d+%d gave %d %dx%d+%d+%d, not %dx%d+%d+%d",
      subject->text, in.width, in.height, in.x, in.y, found, got.width,
      got.height, got.x, got.y, want.width, want.height, want.x, want.y);
  return FALSE;
}

static gboolean
probe (const char *text, GRand *rand)
{
  Subject subject;
  gboolean agree = subject_init (&subject, text);
  int width = subject.job.in.width, height = subject.job.in.height;

  if (agree &&
      !cts_plan_get_choices (subject.plan)->separable != !subject.map.separable)
    fail_test ("%s: separable should be %d", text, subject.map.separable);
  for (int i = 0; agree && i < PROBES; i++) {
    double at[2];
    CtsRect rect;

    at[0] = g_rand_double_range (rand, -width, 2 * width);
    at[1] = g_rand_double_range (rand, -height, 2 * height);
    rect.x = g_rand_int_range (rand, -4, width);
    rect.y = g_rand_int_range (rand, -4, height);
    rect.width = g_rand_int_range (rand, 1, width);
    rect.height = g_rand_int_range (rand, 1, height);
    agree = points_agree (&subject, at) && rects_agree (&subject, rect);
  }
  g_clear_pointer (&subject.plan, cts_plan_unref);
  return agree;
}

static void
test_random_maps (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);

  for (int i = 0, n_faults = 0; i < RANDOM_MAPS && n_faults < 5; i++) {
    g_autofree char *text = walk_map (rand, "address-mode=auto");

    n_faults += !probe (text, rand);
  }
}

static void
test_horizons (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);
  g_autoptr (GPtrArray) jobs = job_expand (
      "GRAY8 200x200 -> video-direction=identity|90r|horiz rotation=0|20 "
      "matrix-inverse=true|false matrix=<1,0,0,0,1,0,0,-0.01,1>|"
      "<-1,0,0,0,-1,0,0,0.01,-1>|<-1,0,199,0,1,0,0.004,-0.01,1>");

  for (guint j = 0; j < jobs->len; j++)
    probe (jobs->pdata[j], rand);
}

/* Worked by hand, so they check the reference too. */
static void
test_known_points (void)
{
  static const struct {
    const char *job;
    double in[2], out[2];
  } rows[] = {
    { "RGBx 1920x1080 -> 640x640", { 960, 0 }, { 320, 140 } },
    { "RGBx 40x20 -> 20x40 video-direction=90r", { 1, 2 }, { 18, 1 } },
    { "RGBx 40x20 -> 20x40 video-direction=90l", { 1, 2 }, { 2, 39 } },
    { "RGBx 40x20 -> video-direction=180", { 1, 2 }, { 39, 18 } },
    { "RGBx 40x20 -> video-direction=horiz", { 1, 2 }, { 39, 2 } },
    { "RGBx 40x20 -> video-direction=vert", { 1, 2 }, { 1, 18 } },
    { "RGBx 40x20 -> 20x40 video-direction=ul-lr", { 1, 2 }, { 2, 1 } },
    { "RGBx 40x20 -> 20x40 video-direction=ur-ll", { 1, 2 }, { 18, 39 } },
    { "RGBx 720x576 window:688x480+16+48 -> 680x480 crop-left=8", { 30, 50 },
        { 6, 2 } },
    { "RGBx 50x20 window:40x20+10+0 -> 30x20 normalized-coords=true "
      "crop-left=0.25 pan-y=0.5",
        { 21, 2 }, { 1, 12 } },
    { "RGBx 40x20 -> zoom=2 rotation=90 pan-x=3", { 21, 10 }, { 23, 12 } },
    { "RGBx 40x20 par:2/1 -> rotation=90", { 21, 10 }, { 20, 12 } },
    { "RGBx 9x9 -> 90x90 matrix=<10,0,4.5,0,10,4.5>", { 4.5, 1 }, { 45, 10 } },
    { "RGBx 10x20 -> 40x40 normalized-coords=true matrix=<0.5,0,0.5,0,1,0>",
        { 5, 5 }, { 30, 10 } },
    { "RGBx 40x20 -> src-corners=<9,2,30,4,35,18,3,15>", { 35, 18 },
        { 40, 20 } },
    { "RGBx 40x20 -> dest-corners=<10,0,30,0,40,18,0,18>", { 20, 10 },
        { 20, 6 } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    Subject subject;
    double out[2];

    if (!subject_init (&subject, rows[i].job))
      continue;
    if (!ref_map_forth (&subject.map, rows[i].in, out) ||
        !is_close (out, rows[i].out))
      fail_test (
          "%s: the reference gives (%g, %g)", rows[i].job, out[0], out[1]);
    maps (&subject, cts_plan_map_point, rows[i].in, rows[i].out);
    maps (&subject, cts_plan_unmap_point, rows[i].out, rows[i].in);
    cts_plan_unref (subject.plan);
  }
}

static void
test_shapes (void)
{
  static const struct {
    const char *job;
    CtsShape want;
  } rows[] = {
    { "NV12 64x32 -> input-projection=equirect", { 1920, 1080, 1, 1, TRUE } },
    { "NV12 64x64 -> input-projection=fisheye output-projection=equirect",
        { 64, 32, 1, 1, TRUE } },
    { "NV12 64x48 -> lens-file=barrel crop-left=8", { 64, 48, 1, 1, FALSE } },
    { "NV12 720x576 par:16/15 -> zoom=2 rotation=90",
        { 720, 576, 16, 15, FALSE } },
    { "NV12 720x576 par:16/15 -> video-direction=90l",
        { 576, 720, 15, 16, FALSE } },
    { "NV12 720x576 window:688x480+16+48 -> crop-left=0.5 crop-bottom=10",
        { 687.5, 470, 1, 1, FALSE } },
    { "NV12 64x48 -> normalized-coords=true crop-right=0.25 "
      "video-direction=ul-lr crop-top=0.5",
        { 24, 48, 1, 1, FALSE } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    RefJob job = job_parse (rows[i].job);
    CtsLayout in = resampler_layout (&job.in);
    CtsShape got = { 0 }, want = rows[i].want;

    if (!cts_settings_get_shape (&job.settings, &in, &got, NULL) ||
        got.width != want.width || got.height != want.height ||
        got.par_n != want.par_n || got.par_d != want.par_d ||
        got.projected != want.projected)
      fail_test ("%s: the shape is %gx%g at %d/%d", rows[i].job, got.width,
          got.height, got.par_n, got.par_d);
  }
}

void
add_map_tests (void)
{
  g_test_add_func ("/map/known-points", test_known_points);
  g_test_add_func ("/map/random", test_random_maps);
  g_test_add_func ("/map/horizons", test_horizons);
  g_test_add_func ("/map/shapes", test_shapes);
}

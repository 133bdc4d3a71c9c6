/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What warps promise beyond the tolerance: no aliasing, sharpness, smooth
 * motion, OpenCV's conventions, and the little that mipmaps promise. */
#include "suites.h"

#include "resampler/table/cases.h"
#include "opencv.h"
#include "runner.h"
#include "support/job.h"
#include "support/pattern.h"
#include "support/program.h"
#include "support/zoneplate.h"

#include <math.h>
#include <string.h>

#define MIN_OPENCV_DB 45.0
/* Mipmaps have no bound. This one catches a wrong level, position or edge. */
#define MIN_MIPMAP_DB 30.0
/* Clamping repeats a reduced level's edge texel, which is the mean of several
 * pixels near the edge, where the reference repeats the last pixel alone. */
#define MIN_CLAMPED_MIPMAP_DB 27.0
#define MAX_WOBBLE_PIXELS 0.03

#define MIPMAP " texture-memory=mipmap"
#define SHRUNK \
  "NV12 96x64 -> 48x40 zoom=0.6 rotation=20 crop-left=0|21 " \
  "crop-bottom=9 border-color=0xff608090"

static gboolean
skips_photograph (void)
{
  if (photograph_absence ())
    g_test_skip (photograph_absence ());
  return photograph_absence () != NULL;
}

/* An alpha of two bits is left out: rounding alone leaves it at 20 dB. */
static double
lowest_psnr (const RefImage *want, const RefImage *got)
{
  double db = INFINITY;

  for (int c = 0; c < want->n_components; c++)
    if (ref_max_code (&want->info, c) >= 255)
      db = fmin (db, compare_psnr (want, got, c));
  return db;
}

/* Aliasing */

/* Past 1.5 times the output's limit, and past twice it. */
static void
expect_aliasing (Runner *runner, const char *text, const RefImage *plate,
    const double least_db[2], const double most_db[2])
{
  RefJob job = job_parse (text);
  g_autoptr (RefImage) got = runner_render (runner, text, plate);

  for (int i = 0; got && i < 2; i++) {
    const double times = i ? 2 : 1.5;
    const double db =
        zone_plate_warp_aliasing_db (&job, got->components, times);

    note ("zone plate past %.1f times the limit, %s %s [%s]: %.1f dB", times,
        runner->spec.name, runner_stats (runner).kernel, text, db);
    g_assert_cmpfloat (db, >=, least_db[i]);
    g_assert_cmpfloat (db, <=, most_db[i]);
  }
}

/* The cubic's own response lets -38 dB through between 1.5 and 2 times the
 * limit. Beyond that, what is left comes from the approximations. */
static void
test_zone_plates (Runner *runner)
{
  static const struct {
    const char *text;
    double most_db[2];
  } jobs[] = {
    { "GRAY8 1200x720 -> 240x210 "
      "matrix=<0.1443376,-0.0833333,63,0.0833333,0.1443376,3>",
        { -36, -50 } },
    { "GRAY8 1200x720 -> 600x360 dest-corners=<225,0,375,0,600,360,0,360>",
        { -36, -45 } },
    { "GRAY8 1200x720 -> 1200x400 dest-corners=<525,0,675,0,1200,400,0,400>",
        { -36, -45 } },
  };
  const double silence[2] = { -INFINITY, -INFINITY }, loud[2] = { -6, -6 },
               whole[2] = { 3, 3 };
  g_autoptr (RefImage) plate =
      pattern_for_job (jobs[0].text, PATTERN_ZONE_PLATE);

  for (guint j = 0; j < (program_is_quick () ? 1 : G_N_ELEMENTS (jobs)); j++) {
    g_autofree char *raw = g_strconcat (jobs[j].text, " antialias=false", NULL);

    expect_aliasing (runner, jobs[j].text, plate, silence, jobs[j].most_db);
    /* Without this, a blind measure would pass. */
    expect_aliasing (runner, raw, plate, loud, whole);
  }
}

/* One map, spelled two ways */

static void
test_same_pictures (Runner *runner)
{
  static const struct {
    Pattern pattern;
    const char *first, *second;
  } rows[] = {
    { PATTERN_DOT, "GRAY8 9x9 -> 90x90",
        "GRAY8 9x9 -> 90x90 matrix=<10,0,4.5,0,10,4.5>" },
    { PATTERN_SCENE, "NV12 320x180 -> 120x160 matrix=" ROAD,
        "NV12 320x180 -> 120x160 matrix=" NEGATED_ROAD },
    { PATTERN_NOISE, "I420 40x30 -> 30x40 video-direction=90r",
        "I420 40x30 -> 30x40 matrix=<0,-1,29,1,0,0>" },
    { PATTERN_NOISE, "RGBA 40x40 -> video-direction=90l",
        "RGBA 40x40 -> rotation=-450" },
    { PATTERN_NOISE, "NV12 64x48 window:40x30+6+4 ->",
        "NV12 64x48 -> crop-left=6 crop-top=4 crop-right=18 crop-bottom=14" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_autoptr (RefImage) input =
        pattern_for_job (rows[i].first, rows[i].pattern);
    g_autoptr (RefImage) first = runner_render (runner, rows[i].first, input);
    g_autoptr (RefImage) second = runner_render (runner, rows[i].second, input);

    if (first && second && !isinf (lowest_psnr (first, second)))
      fail_test ("%s: [%s] differs from [%s]: %.1f dB", runner->spec.name,
          rows[i].second, rows[i].first, lowest_psnr (first, second));
  }
}

static void
test_opencv (Runner *runner)
{
  static const char *const matrices[] = { ROAD, NEGATED_ROAD,
    "<0.9,0.25,-20,-0.15,1.05,30,0.0004,0.0007,1>" };

  if (skips_photograph ())
    return;
  for (guint i = 0; i < G_N_ELEMENTS (matrices); i++) {
    g_autofree char *text = g_strdup_printf (
        "RGBx 512x512 -> %s filter-mode=linear antialias=false "
        "address-mode=border matrix=%s",
        i < 2 ? "120x160" : "480x400", matrices[i]);
    RefJob job = job_parse (text);
    g_autoptr (RefImage) input = photograph_new (&job.in);
    g_autoptr (RefImage) want = opencv_warp_photograph (&job);
    g_autoptr (RefImage) got = runner_render (runner, text, input);

    if (!want || !got)
      return;
    note ("against OpenCV, %s %s: %.1f dB", runner->spec.name,
        runner_stats (runner).kernel, lowest_psnr (want, got));
    g_assert_cmpfloat (lowest_psnr (want, got), >=, MIN_OPENCV_DB);
  }
}

/* With default settings, and on noise, where any blur shows. */
static void
test_sharp_rotation (Runner *runner)
{
  g_autoptr (GPtrArray) jobs =
      job_expand ("NV12|RGBx|P016_LE 64x48 -> rotation=0.1|30|45|-100");

  for (guint j = 0; j < jobs->len; j++) {
    RefJob plain = job_parse (jobs->pdata[j]);
    g_autoptr (RefImage) input =
        pattern_for_job (jobs->pdata[j], PATTERN_NOISE);
    g_autoptr (RefImage) got = runner_render (runner, jobs->pdata[j], input);
    g_autoptr (RefImage) want = NULL;
    g_autofree char *fault = NULL;

    plain.settings.filter = CTS_FILTER_CUBIC;
    plain.settings.antialias = FALSE;
    want = ref_resample (&plain, input);
    if (got)
      fault = compare_with_reference (want, &runner->dst->layout,
          runner->dst->host, TOLERANCE_FULL_PRECISION);
    if (fault)
      fail_test (
          "%s [%s]: %s", runner->spec.name, (char *) jobs->pdata[j], fault);
  }
}

/* Motion */

static double
centroid_x (const RefComponent *plane)
{
  double sum = 0, moment = 0;

  for (int i = 0; i < plane->width * plane->height; i++) {
    sum += plane->codes[i];
    moment += plane->codes[i] * (i % plane->width + 0.5);
  }
  return moment / sum;
}

/* A soft spot lies 16 pixels right of the centre, and each step should move it
 * by 1/16 of a pixel. */
static void
test_smooth_motion (Runner *runner)
{
  g_autoptr (RefImage) spot =
      pattern_for_job ("GRAY16_LE 80x48 ->", PATTERN_GREY);

  for (int y = 0; y < 48; y++)
    for (int x = 0; x < 80; x++)
      spot->components[0].codes[y * 80 + x] =
          round (60000 * exp (-(pow (x - 55.5, 2) + pow (y - 23.5, 2)) / 8));

  for (int run = 0; run < 4; run++) {
    for (int step = -10; step <= 10; step++) {
      int degrees = run / 2 * 10;
      double pan = run % 2 ? 0 : step / 16.0,
             zoom = run % 2 ? 1 + step / 256.0 : 1;
      double want = 40 + pan + 16 * zoom * cos (degrees * G_PI / 180);
      g_autofree char *text = g_strdup_printf (
          "GRAY16_LE 80x48 -> rotation=%d pan-x=%.8f zoom=%.8f", degrees, pan,
          zoom);
      g_autoptr (RefImage) got = runner_render (runner, text, spot);

      if (got &&
          !(fabs (centroid_x (got->components) - want) <= MAX_WOBBLE_PIXELS))
        fail_test ("%s [%s]: the spot is at %.3f, not %.3f", runner->spec.name,
            text, centroid_x (got->components), want);
    }
  }
}

/* Mipmaps */

/* NAN after failing the test. */
static double
mipmap_psnr (Runner *runner, const char *text, const RefImage *input)
{
  RefJob job = job_parse (text);
  g_autoptr (RefImage) want = ref_resample (&job, input);
  g_autoptr (RefImage) got = runner_render (runner, text, input);
  g_autofree char *fault = NULL;

  if (got && !runner->spec.gpu)
    fault = compare_with_reference (want, &runner->dst->layout,
        runner->dst->host, TOLERANCE_FULL_PRECISION);
  if (fault)
    fail_test ("%s [%s]: %s", runner->spec.name, text, fault);
  return got ? lowest_psnr (want, got) : NAN;
}

static void
expect_close (
    Runner *runner, const char *jobs_text, gboolean photograph, double min_db)
{
  g_autoptr (GPtrArray) jobs = job_expand (jobs_text);
  double lowest = INFINITY;

  for (guint j = 0; j < jobs->len; j += program_is_quick () ? 5 : 1) {
    const char *text = jobs->pdata[j];
    RefJob job = job_parse (text);
    g_autoptr (RefImage) input = photograph
        ? photograph_new (&job.in)
        : pattern_for_job (text, PATTERN_SCENE);
    double db = mipmap_psnr (runner, text, input);

    if (!(db >= min_db))
      fail_test ("%s [%s]: %.1f dB", runner->spec.name, text, db);
    lowest = fmin (lowest, db);
  }
  note ("%s [%s]: at least %.1f dB", runner->spec.name, jobs_text, lowest);
}

static void
test_mipmap_scene (Runner *runner)
{
  expect_close (runner,
      EVERY_RESAMPLER_FORMAT " 67x45 -> 40x30 rotation=20" MIPMAP, FALSE,
      MIN_MIPMAP_DB);
  expect_close (runner,
      "NV12 128x96 -> 40x30|150x112 antialias=true|false" MIPMAP, FALSE,
      MIN_MIPMAP_DB);
  expect_close (runner, SHRUNK " address-mode=auto|wrap|mirror|border" MIPMAP,
      FALSE, MIN_MIPMAP_DB);
  expect_close (runner, SHRUNK " address-mode=clamp" MIPMAP, FALSE,
      MIN_CLAMPED_MIPMAP_DB);
}

static void
test_mipmap_photograph (Runner *runner)
{
  if (!skips_photograph ())
    expect_close (
        runner, "NV12 " RECEDING " rotation=0|25" MIPMAP, TRUE, MIN_MIPMAP_DB);
}

/* The greatest distance from @code in a rectangle. */
static double
furthest_from (const RefComponent *plane, CtsRect rect, double code)
{
  double furthest = 0;

  for (int y = rect.y; y < rect.y + rect.height; y++)
    for (int x = rect.x; x < rect.x + rect.width; x++)
      furthest =
          fmax (furthest, fabs (plane->codes[y * plane->width + x] - code));
  return furthest;
}

static void
expect_flat (Runner *runner, const char *jobs_text, Pattern pattern)
{
  g_autoptr (GPtrArray) jobs = job_expand (jobs_text);

  for (guint j = 0; j < jobs->len; j++) {
    const char *text = jobs->pdata[j];
    g_autoptr (RefImage) input = pattern_for_job (text, pattern);
    g_autoptr (RefImage) got = runner_render (runner, text, input);
    gboolean transparent = ref_has_alpha (&input->info) &&
        input->components[REF_ALPHA].codes[0] == 0 && pattern == PATTERN_FLAT;

    for (int c = transparent ? REF_ALPHA : 0; got && c < got->n_components;
         c++) {
      const RefComponent *in = &input->components[c],
                         *out = &got->components[c];
      double off =
          furthest_from (out, (CtsRect){ 0, 0, out->width, out->height },
              in->codes[in->height / 2 * in->width + in->width / 2]);

      /* A level holds colour times alpha in 16 bits. */
      const gboolean is_weighed = ref_has_alpha (&input->info) &&
          GST_VIDEO_INFO_COMP_DEPTH (&input->info, 0) == 16;

      if (off > (is_weighed && c != REF_ALPHA
                        ? 65535 / input->components[REF_ALPHA].codes[0] + 1
                        : 0))
        fail_test ("%s [%s]: component %d is up to %.0f from flat",
            runner->spec.name, text, c, off);
    }
  }
}

static void
test_mipmap_flat (Runner *runner)
{
  expect_flat (runner,
      EVERY_RESAMPLER_FORMAT
      " 67x45 -> 21x15 rotation=20 address-mode=clamp" MIPMAP,
      PATTERN_FLAT);
  expect_flat (runner,
      "NV12|RGBA 70x46 -> 21x15 rotation=20 zoom=0.5 crop-left=8 crop-right=8 "
      "crop-top=8 crop-bottom=8 address-mode=clamp|wrap|mirror" MIPMAP,
      PATTERN_FRAMED);
}

static void
test_mipmap_far_side (Runner *runner)
{
  const char *text = "GRAY8 " RECEDING MIPMAP;
  g_autoptr (RefImage) board = pattern_for_job (text, PATTERN_CHECKERBOARD);
  g_autoptr (RefImage) got = runner_render (runner, text, board);

  if (got)
    g_assert_cmpfloat (
        furthest_from (got->components, (CtsRect){ 116, 2, 24, 10 }, 127.5), <=,
        3);
}

/* Squeezed on one axis, a mipmap without anisotropy blurs the other too. */
static void
test_anisotropy (Runner *runner)
{
#define SQUEEZED \
  "GRAY8 128x256 -> 128x32 fit=stretch rotation=1 address-mode=clamp" MIPMAP
  g_autoptr (RefImage) input = pattern_for_job (SQUEEZED, PATTERN_SCENE);
  double most = mipmap_psnr (runner, SQUEEZED " max-anisotropy=16", input);
  double none = mipmap_psnr (runner, SQUEEZED " max-anisotropy=1", input);

  note ("%s: %.1f dB with max-anisotropy 16, and %.1f dB with 1",
      runner->spec.name, most, none);
  if (runner->spec.gpu)
    g_assert_cmpfloat (most, >, none + 3);
  else
    g_assert_cmpfloat (most, ==, none);
}

/* Depth maps and labels have no values in between. */
static void
test_point_invents_nothing (Runner *runner)
{
  static const char *const views[] = {
    "input-projection=fisheye yaw=60",
    "input-projection=dual-fisheye input-fov=170 yaw=90",
    "input-projection=dual-fisheye input-fov=200 yaw=90",
    "input-projection=eac yaw=40 pitch=30",
    "lens-file=folding lens-balance=1",
    "lens-file=folding-fisheye lens-balance=1",
    "map-file=holes",
    "rotation=20 address-mode=border",
  };

  for (guint v = 0; v < G_N_ELEMENTS (views); v++) {
    g_autofree char *text =
        g_strconcat ("GRAY16_LE 64x48 -> filter-mode=point ", views[v], NULL);
    const RefJob job = job_parse (text);
    g_autoptr (RefImage) input = ref_image_new (&job.in);

    for (int i = 0; i < 64 * 48; i++)
      input->components[0].codes[i] = i % 64 < 32 ? 3000 : 6000;
    g_autoptr (RefImage) got = runner_render (runner, text, input);
    for (int i = 0; got && i < 64 * 48; i++) {
      const double code = got->components[0].codes[i];
      if (code != 0 && code != 3000 && code != 6000) {
        fail_test ("%s gives %.0f at %d,%d", text, code, i % 64, i / 64);
        break;
      }
    }
  }
}

void
add_quality_tests (void)
{
  static const RunnerSpec specs[] = {
    { "cpu-general", FALSE, FALSE, 0, PACKING_PITCHED, FALSE, FALSE },
    { "cpu-fast", FALSE, TRUE, 0, PACKING_PITCHED, FALSE, FALSE },
    { "cuda-general", TRUE, FALSE, 0, PACKING_SKEWED, FALSE, FALSE },
    { "cuda-fast", TRUE, TRUE, 0, PACKING_PITCHED, TRUE, TRUE },
  };

  for (const RunnerSpec *spec = specs; spec < specs + G_N_ELEMENTS (specs);
       spec++) {
    runner_add_test ("/quality/zone-plates", spec, test_zone_plates);
    runner_add_test ("/quality/same-pictures", spec, test_same_pictures);
    runner_add_test ("/quality/sharp-rotation", spec, test_sharp_rotation);
    runner_add_test ("/quality/smooth-motion", spec, test_smooth_motion);
    runner_add_test ("/quality/point", spec, test_point_invents_nothing);
    if (spec->gpu || spec->fast) {
      runner_add_test ("/quality/opencv", spec, test_opencv);
      runner_add_test ("/mipmap/scene", spec, test_mipmap_scene);
      runner_add_test ("/mipmap/photograph", spec, test_mipmap_photograph);
      runner_add_test ("/mipmap/flat", spec, test_mipmap_flat);
      runner_add_test ("/mipmap/far-side", spec, test_mipmap_far_side);
      runner_add_test ("/mipmap/anisotropy", spec, test_anisotropy);
    }
  }
}

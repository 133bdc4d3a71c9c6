/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPU's kernels that read a pyramid. Frames this small would not repay one,
 * so they are forced. */
#include "suites.h"

#include "runner.h"
#include "support/job.h"
#include "support/pattern.h"
#include "support/program.h"
#include "support/zoneplate.h"

#define MAP " matrix-inverse=true matrix="
/* It shrinks 1.7 times at the bottom, and 12 by 94 times at the top. The
 * horizon is 8 rows above the frame. */
#define FLOOR " 48x52" MAP "<100,60,-1920,0,150,-4800,0,1,8>"
#define SLANTED_FLOOR " 40x40" MAP "<100,-30,-900,90,150,-4800,0.5,0.8,9>"
#define PANORAMA " output-projection=equirect input-roll=17 yaw=40"

static const char *const kernels[] = { "warp-pyramid-splat",
  "warp-pyramid-filter" };

static RefImage *
render_with (
    Runner *runner, const char *kernel, const char *text, const RefImage *input)
{
  cts_backend_prefer_kernel (runner->backend, kernel);
  RefImage *got = runner_render (runner, text, input);
  /* A420's scratch frames leave no room for a pyramid. */
  if (got && !g_str_equal (runner_stats (runner).kernel, kernel) &&
      !g_str_has_prefix (text, "A420"))
    fail_test ("[%s] gets %s", text, runner_stats (runner).kernel);
  return got;
}

static void
check_jobs (Runner *runner, const char *row, Pattern pattern)
{
  g_autoptr (GPtrArray) jobs = job_expand (row);

  for (guint j = 0; j < jobs->len; j += program_is_quick () ? 5 : 1) {
    const char *text = jobs->pdata[j];
    const RefJob job = job_parse (text);
    if (!program_takes_job (text))
      continue;
    g_autoptr (RefImage) input = pattern_for_job (text, pattern);
    g_autoptr (RefImage) want = ref_resample (&job, input);

    for (guint k = 0; k < G_N_ELEMENTS (kernels); k++) {
      g_autoptr (RefImage) got = render_with (runner, kernels[k], text, input);
      g_autofree char *fault = got
          ? compare_with_reference (want, &runner->dst->layout,
                runner->dst->host, TOLERANCE_FULL_PRECISION)
          : NULL;
      if (fault)
        fail_test ("%s [%s]: %s", kernels[k], text, fault);
    }
  }
}

static void
test_floors (Runner *runner)
{
  check_jobs (runner,
      "NV12|RGBA 202x151|256x256 ->" FLOOR " address-mode=wrap|mirror|clamp",
      PATTERN_SCENE);
  check_jobs (runner,
      "NV12|RGBA 202x151 ->" SLANTED_FLOOR " address-mode=wrap|mirror|clamp",
      PATTERN_SCENE);
  check_jobs (runner,
      "GBR_16LE 256x256 -> RGBx" FLOOR " address-mode=wrap linear-light=true",
      PATTERN_SCENE);
  check_jobs (runner,
      "GRAY8 256x256 ->" FLOOR " address-mode=wrap address-mode-y=same|clamp "
      "filter-mode=linear|mitchell|lanczos|area crop-left=0|31",
      PATTERN_SCENE);
  check_jobs (runner,
      "NV12 256x256 -> NV12|RGBA" FLOOR " address-mode=wrap|border "
      "address-mode-y=mirror border-color=0x803080c0",
      PATTERN_SCENE);
}

static void
test_formats (Runner *runner)
{
  check_jobs (runner,
      EVERY_RESAMPLER_FORMAT " 256x256 ->" FLOOR " address-mode=mirror "
                             "read-mode=auto|normalized-float",
      PATTERN_SCENE);
  check_jobs (runner,
      EVERY_RESAMPLER_FORMAT " 256x256 ->" FLOOR " address-mode=wrap",
      PATTERN_FLAT);
  check_jobs (runner,
      "NV12|RGBx 272x272 ->" FLOOR " crop-left=8 crop-right=8 crop-top=8 "
      "crop-bottom=8 address-mode=wrap|mirror|clamp",
      PATTERN_FRAMED);
}

/* Probes cross seams, poles and the overlap of two lenses. */
static void
test_spheres (Runner *runner)
{
  check_jobs (runner,
      "NV12|RGB 960x480|1438x722 -> 128x64" PANORAMA
      " input-projection=equirect|cubemap|eac|dual-fisheye",
      PATTERN_SCENE);
  check_jobs (runner,
      "NV12 1440x720 -> 128x64" PANORAMA
      " input-projection=dual-fisheye input-fov=195",
      PATTERN_SCENE);
  check_jobs (runner,
      "NV12 480x240 -> RGBA 40x20" PANORAMA
      " input-projection=eac|dual-fisheye "
      "filter-mode=linear|lanczos",
      PATTERN_SCENE);
  check_jobs (runner,
      "GRAY8 1920x960 -> 48x48 input-projection=equirect|cubemap "
      "output-projection=stereographic pitch=-90|-40 fov=220",
      PATTERN_SCENE);
}

static void
test_zone_plate (Runner *runner)
{
  static const char text[] =
      "GRAY8 1200x720 -> 300x120 dest-corners=<105,0,195,0,300,120,0,120>";
  const RefJob job = job_parse (text);
  g_autoptr (RefImage) plate = pattern_for_job (text, PATTERN_ZONE_PLATE);

  for (guint k = 0; k < G_N_ELEMENTS (kernels); k++) {
    g_autoptr (RefImage) got = render_with (runner, kernels[k], text, plate);
    const double db =
        got ? zone_plate_warp_aliasing_db (&job, got->components, 2) : 0;

    note ("%s [%s]: %.1f dB", kernels[k], text, db);
    g_assert_cmpfloat (db, <=, -45);
  }
}

/* Footprints of over 4096 taps, a few samples wide and up to 100 times as long.
 */
static void
test_estimates (Runner *runner)
{
  g_autoptr (GPtrArray) jobs =
      job_expand ("GRAY8 512x512 -> 16x8 address-mode=wrap|mirror" MAP
                  "<1.7,34,0,0,170,0,0,0.001,1>|<3,30,0,0,300,0,0,0.001,1>|"
                  "<3.9,60,0,-2,90,0,0,0.001,1>");

  for (guint j = 0; j < jobs->len; j++) {
    const char *text = jobs->pdata[j];
    const RefJob job = job_parse (text);
    g_autoptr (RefImage) input = pattern_for_job (text, PATTERN_SCENE);
    g_autoptr (RefImage) want = ref_resample (&job, input);
    g_autoptr (RefImage) got = render_with (runner, kernels[0], text, input);

    if (got && !(compare_psnr (want, got, 0) >= 45))
      fail_test ("[%s]: %.1f dB", text, compare_psnr (want, got, 0));
  }
}

void
add_pyramid_tests (void)
{
  static const RunnerSpec gpu = { "cuda", TRUE, TRUE, 0, PACKING_PITCHED, TRUE,
    TRUE };

  runner_add_test ("/pyramids/floors", &gpu, test_floors);
  runner_add_test ("/pyramids/formats", &gpu, test_formats);
  runner_add_test ("/pyramids/spheres", &gpu, test_spheres);
  runner_add_test ("/pyramids/zone-plate", &gpu, test_zone_plate);
  runner_add_test ("/pyramids/estimates", &gpu, test_estimates);
}

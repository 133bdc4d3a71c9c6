/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU's short cuts for large footprints, against the reference: levels
 * of a pyramid, and kernels projected onto a clamping edge. */
#include "judge.h"

#include "host/warp/pyramid/pyramid.h"
#include "plan/plan.h"
#include "support/compare.h"
#include "support/job.h"
#include "support/program.h"
#include "support/zoneplate.h"

#define MAP " matrix-inverse=true matrix="
#define SHEARED MAP "<2.6,1.6,-20,-0.5,3.2,9>"
/* Its rows read different bases. */
#define TILTED MAP "<400,20,-12800,0,600,-4000,0,1,92>"
/* Thin kernels along each axis, a diagonal, and two slopes between. */
#define THIN \
  MAP "<20,0.1,0,0,1,0>|<1,0,0,0.2,24,0>|<10.5,9.5,0,9.5,10.5,0>|" \
      "<1,6,0,-1,15,0>|<15,1,0,-4,1,0>"

typedef struct {
  const char *name, *jobs;
  Pattern pattern;
  gboolean has_levels;
} Case;

static const Case cases[] = {
  { "filters",
      "GRAY8 40x30 -> 70x22 address-mode=wrap|mirror "
      "filter-mode=linear|cubic|mitchell|lanczos|area" MAP "<3,7,0,-2.5,6,0>",
      PATTERN_SCENE, TRUE },
  { "components",
      "NV12|RGB|RGBA|Y410|GBRA 24x16 -> 64x20 address-mode=wrap" SHEARED,
      PATTERN_SCENE, TRUE },
  { "directions", "GRAY8 40x30 -> 64x18 address-mode=wrap|mirror" THIN,
      PATTERN_SCENE, TRUE },
  { "areas",
      "GRAY8 40x30 -> 64x18 address-mode=wrap filter-mode=area" MAP
      "<11,12,0,10,11.5,0>|<11,12,0,10,14,0>|<14,6,0,8,2,0>|<1,20,0,-1,20,0>|"
      "<6,-4,0,-4,-6,0>",
      PATTERN_SCENE, TRUE },
  { "noise",
      "GRAY16_LE 24x16 -> 64x32 address-mode=wrap filter-mode=lanczos" MAP
      "<3.7,0.03,0,-0.03,3.7,0>|<3.05,0.03,0,-0.03,3.05,0>",
      PATTERN_NOISE, TRUE },
  { "one-clamps",
      "GRAY8 40x200 -> 64x20 address-mode=mirror address-mode-y=clamp "
      "filter-mode=cubic|area" MAP "<3,9,-20,-1,12,9>",
      PATTERN_SCENE, TRUE },
  /* Beyond the edge, kernels span several of its periods. */
  { "repeating-edge",
      "GRAY8 20x30 -> 128x16 address-mode=clamp address-mode-y=wrap|mirror "
      "filter-mode=linear|cubic|lanczos" MAP
      "<1,0.5,-200,0.3,140,0>|<1,0,200,0.3,290,0>",
      PATTERN_SCENE, TRUE },
  { "bases", "GRAY8 24x16 -> 64x32 address-mode=wrap" TILTED, PATTERN_SCENE,
      TRUE },
  { "horizon",
      "GRAY8 40x40 -> 64x16 address-mode=wrap" MAP
      "<45,0,-1440,0,80,-100,0,1,7>",
      PATTERN_SCENE, TRUE },
  { "poles",
      "GRAY8 320x160 -> 96x48 input-projection=equirect "
      "output-projection=equirect pitch=70",
      PATTERN_SCENE, TRUE },
  /* Of over 4096 taps, which would otherwise be estimated. */
  { "countless",
      "GRAY8 60x40 -> 64x8 address-mode=wrap" MAP
      "<2.4,60,0,-1.8,80,0>|<600,0.01,0,0.2,1,0>",
      PATTERN_SCENE, TRUE },
  { "countless-light",
      "RGBx 30x20 -> 16x3 address-mode=wrap linear-light=true" MAP
      "<2.4,60,0,-1.8,80,0>",
      PATTERN_SCENE, FALSE },
  { "flat",
      "Y444_16LE|RGBA 24x16 -> 40x12 address-mode=wrap "
      "filter-mode=lanczos" SHEARED,
      PATTERN_FLAT, TRUE },
  { "cropped",
      "RGBx 44x36 -> 64x16 crop-left=8 crop-right=8 crop-top=8 crop-bottom=8 "
      "address-mode=wrap|mirror filter-mode=lanczos" SHEARED,
      PATTERN_FRAMED, TRUE },
  { "transparent",
      "RGBA 80x80 -> 64x48 address-mode=wrap" MAP "<3,4,0,-0.5,6,0>",
      PATTERN_NOISE, TRUE },
  { "transparent-beyond",
      "RGBA 40x100 -> 24x32 address-mode=clamp filter-mode=cubic|lanczos" MAP
      "<0.8,3,-400,-0.6,1.9,20>",
      PATTERN_NOISE, FALSE },
  { "linear-light",
      "RGBx 24x16 -> 64x20 linear-light=true address-mode=wrap "
      "filter-mode=lanczos" SHEARED,
      PATTERN_EXTREMES, FALSE },
  { "thinner-than-a-pixel",
      "GRAY8 26x10 -> 32x24" MAP "<9.1,-7.5,-14,-12.6,11.9,16>", PATTERN_WHITE,
      FALSE },
  /* Too many rows for a table of weights, and positions on whole columns. */
  { "long-beyond",
      "GRAY8 20x90 -> 8x2 address-mode=clamp" MAP
      "<1,0.1,100,0,70,0>|<70,0,0,0.1,1,200>",
      PATTERN_SCENE, FALSE },
  { "beyond",
      "GRAY8 90x90 -> 24x20 address-mode=clamp "
      "filter-mode=linear|cubic|mitchell|lanczos" MAP
      "<3,4,-160,-0.5,3,20>|<4,0.5,0,3,3,100>|<9,0.2,0,0,1,-8>",
      PATTERN_SCENE, FALSE },
  { "steps-beyond",
      "GRAY8 40x40 -> 32x24 address-mode=clamp "
      "filter-mode=linear|cubic|mitchell|lanczos" MAP
      "<1.3,0.6,0,0.5,1.4,-40>|<1.5,-0.9,-50,-0.8,1.7,20>|<1,0.4,0,0.6,9,-250>",
      PATTERN_EXTREMES, FALSE },
};

/* The share of the first pass's samples that come from levels. */
static double
find_share (const char *text)
{
  const RefJob job = job_parse (text);
  g_autoptr (CtsPlan) plan = resampler_plan_new (&job, NULL);
  const CtsStep *step = plan->mapping;
  const CtsPass *pass = &step->passes[0];
  const CtsCpuKernel kernel = { .dsp = &cts_dsp_c, .step = step, .pass = pass };
  g_autoptr (RefImage) input = pattern_for_job (text, PATTERN_GREY);
  g_autoptr (Frame) src = source_new (input, PACKING_TIGHT);
  float values[4 * CTS_WARP_AREA];
  CtsWarpRow row = { .values = values, .step = step, .pass = pass };
  CtsCpuTasks tasks = { 0 };
  int n_samples = 0;

  if (step != &plan->steps[0] || !cts_pyramid_may_serve (step, pass, 0))
    return 0;
  CtsPyramid *pyramid = cts_pyramid_new (&kernel, 0);
  cts_cpu_tasks_begin (&tasks, step, 1);
  g_assert_true (cts_pyramid_update (pyramid, &src->planes, &tasks, NULL));
  for (row.y = 0; row.y < pass->height; row.y++)
    for (row.x = 0; row.x < pass->width; row.x += CTS_WARP_WIDTH)
      n_samples += __builtin_popcountll (cts_pyramid_sample (pyramid, &row,
          cts_warp_locate_row (&cts_dsp_c, &row, cts_warp_row_samples (&row))));
  cts_pyramid_free (pyramid);
  cts_cpu_tasks_forget_scratch (&tasks);
  cts_thread_pool_release (tasks.pool);
  return (double) n_samples / (pass->width * pass->height);
}

static void
test_case (gconstpointer data)
{
  const Case *row = data;
  g_autoptr (GPtrArray) jobs = job_expand (row->jobs);

  for (guint i = 0; i < jobs->len; i++) {
    if (row->has_levels && find_share (jobs->pdata[i]) < .5)
      fail_test ("%s is left to its taps", (char *) jobs->pdata[i]);
    check_job (jobs->pdata[i], row->pattern);
  }
}

static RefImage *
render (const char *text, const RefImage *input)
{
  const RefJob job = job_parse (text);
  g_autoptr (CtsPlan) plan = resampler_plan_new (&job, NULL);
  g_autoptr (Frame) src = source_new (input, PACKING_TIGHT);
  g_autoptr (Frame) dst = run_job (&job, plan, CTS_CPU_BEST, 1, src);

  return ref_image_unpack (&dst->layout, dst->host);
}

/* The first of the plate's repeats is measured, at several angles. */
static void
test_zone_plates (void)
{
  g_autoptr (GPtrArray) jobs = job_expand (
      "GRAY8 400x400 -> 320x320 address-mode=wrap filter-mode=lanczos" MAP
      "<3.9,0.2,0,-0.2,3.9,20>|<5,3,-500,3,5,-500>|"
      "<3.8,0.7,-60,-0.7,3.8,20>|<2.8,2.7,-400,-2.7,2.8,240>");
  g_autoptr (RefImage) plate =
      pattern_for_job (jobs->pdata[0], PATTERN_ZONE_PLATE);

  for (guint i = 0; i < jobs->len; i++) {
    g_autofree char *once =
        g_strconcat (jobs->pdata[i], " address-mode=auto", NULL);
    const RefJob job = job_parse (once);
    g_autoptr (RefImage) got = render (jobs->pdata[i], plate);
    const double db =
        zone_plate_warp_aliasing_db (&job, &got->components[0], 2);

    note ("%s: %.1f dB", (char *) jobs->pdata[i], db);
    g_assert_cmpfloat (find_share (jobs->pdata[i]), >=, 1);
    g_assert_cmpfloat (db, <=, -50);
  }
}

/* Levels are made again from each frame, and hold a flat one exactly. */
static void
test_frames (void)
{
  static const char text[] =
      "GRAY16_LE 24x16 -> 64x20 address-mode=wrap" SHEARED;
  static const Pattern patterns[] = { PATTERN_SCENE, PATTERN_FLAT,
    PATTERN_WHITE };
  const RefJob job = job_parse (text);
  g_autoptr (CtsPlan) plan = resampler_plan_new (&job, NULL);
  g_autoptr (Frame) dst = frame_new (&job.out, (FramePlace){ 0 }, NULL);
  CtsBackend *backend = cts_backend_new_cpu (CTS_CPU_BEST);

  g_assert_cmpfloat (find_share (text), >=, 1);
  g_assert_true (cts_backend_set_plan (backend, plan, NULL));
  for (guint i = 0; i < G_N_ELEMENTS (patterns); i++) {
    g_autoptr (RefImage) input = pattern_for_job (text, patterns[i]);
    g_autoptr (RefImage) want = ref_resample (&job, input);
    g_autoptr (Frame) src = source_new (input, PACKING_TIGHT);

    g_assert_true (cts_backend_run (backend, &src->planes, &dst->planes, NULL));
    g_assert_cmpstr (compare_with_reference (want, &dst->layout, dst->host,
                         TOLERANCE_FULL_PRECISION),
        ==, NULL);
  }
  cts_backend_free (backend);
}

int
main (int argc, char **argv)
{
  program_init (&argc, &argv, FALSE);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *path = g_strconcat ("/footprints/", cases[i].name, NULL);
    g_test_add_data_func (path, &cases[i], test_case);
  }
  g_test_add_func ("/footprints/zone-plates", test_zone_plates);
  g_test_add_func ("/footprints/frames", test_frames);
  return program_run (NULL);
}

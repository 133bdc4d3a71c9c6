/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What conversions promise beyond the tolerance. */
#include "suites.h"

#include "runner.h"
#include "support/job.h"
#include "support/pattern.h"
#include "support/program.h"

#include <math.h>

/* In codes, over one tile of an 8x8 pattern. Rounding alone is off by 1/2. */
#define MAX_DITHERED_MEAN_ERROR 0.05

typedef void (*Check) (Runner *runner, const char *text);

static void
check_each (Runner *runner, const char *jobs_text, Check check)
{
  g_autoptr (GPtrArray) jobs = job_expand (jobs_text);

  for (guint j = 0; j < jobs->len; j += program_is_quick () ? 17 : 1)
    check (runner, jobs->pdata[j]);
}

static void
expect_same (
    Runner *runner, const char *text, const RefImage *want, const RefImage *got)
{
  for (int c = 0; want && got && c < want->n_components; c++) {
    const RefComponent *a = &want->components[c], *b = &got->components[c];

    for (int i = 0; i < a->width * a->height; i++) {
      if (a->codes[i] != b->codes[i]) {
        fail_test ("%s %s [%s]: component %d (%d,%d) got %.0f, want %.0f",
            runner->spec.name, runner_stats (runner).kernel, text, c,
            i % a->width, i / a->width, b->codes[i], a->codes[i]);
        return;
      }
    }
  }
}

/* Round trips */

static void
check_round_trip (Runner *runner, const char *text)
{
  RefJob job = job_parse (text);
  g_autofree char *back = g_strdup_printf ("%s %dx%d -> %s dither=%s",
      GST_VIDEO_INFO_NAME (&job.out), job.out.width, job.out.height,
      GST_VIDEO_INFO_NAME (&job.in), job.settings.dither ? "true" : "false");
  g_autoptr (RefImage) input = pattern_for_job (text, PATTERN_NOISE);
  g_autoptr (RefImage) between = runner_render (runner, text, input);
  g_autoptr (RefImage) again =
      between ? runner_render (runner, back, between) : NULL;

  expect_same (runner, text, input, again);
}

static void
test_round_trips (Runner *runner)
{
  static const char *const rows[] = {
    "NV12|I420 131x37 -> "
    "NV21|YV12|P010_10LE|P012_LE|P016_LE|I420_10LE|I420_12LE",
    "P010_10LE 131x37 -> I420_10LE|I420_12LE|P016_LE",
    "YUY2|NV16 131x37 -> UYVY|Y42B|I422_10LE|I422_12LE",
    "Y444 131x37 -> VUYA|Y444_10LE|Y444_12LE|Y444_16LE",
    "RGB|RGBP 131x37 -> " RGB_8_FORMATS,
    "RGB 131x37 -> " RGB_DEEP_FORMATS "|GBR_16LE|Y444_12LE|Y444_16LE"
    " dither=false",
    "RGBA|GBRA 131x37 -> BGRA|ARGB|ABGR|GBRA",
    "RGB10A2_LE 131x37 -> BGR10A2_LE",
    "GBR_10LE 131x37 -> RGB10A2_LE|GBR_12LE|GBR_16LE dither=false",
    "GRAY8 131x37 -> GRAY16_LE|RGB|BGRA|P010_10LE dither=false",
  };

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++)
    check_each (runner, rows[i], check_round_trip);
}

/* Dither */

/* Each tile of 8x8 holds one code of a 10-bit ramp. */
static void
check_dithered_ramp (Runner *runner, const char *text)
{
  g_autoptr (RefImage) input = pattern_for_job (text, PATTERN_GREY);
  g_autoptr (RefImage) got = NULL;
  const RefComponent *ramp = input->components;

  for (int i = 0; i < ramp->width * ramp->height; i++)
    ramp->codes[i] = 400 + (i % ramp->width >> 3);
  got = runner_render (runner, text, input);

  for (int left = 0; got && left < ramp->width; left += 8) {
    double mean = 0, want = ramp->codes[left] / 4;

    for (int i = 0; i < 64; i++)
      mean += got->components->codes[i / 8 * ramp->width + left + i % 8] / 64;
    if (fabs (mean - want) > MAX_DITHERED_MEAN_ERROR) {
      fail_test ("%s %s [%s]: the tile at x = %d has a mean of %.3f, not %.3f",
          runner->spec.name, runner_stats (runner).kernel, text, left, mean,
          want);
      return;
    }
  }
}

static void
check_undithered (Runner *runner, const char *text)
{
  g_autofree char *plain = g_strconcat (text, " dither=false", NULL);
  g_autoptr (RefImage) input = pattern_for_job (text, PATTERN_NOISE);
  g_autoptr (RefImage) want = runner_render (runner, plain, input);
  g_autoptr (RefImage) got = runner_render (runner, text, input);

  expect_same (runner, text, want, got);
}

static void
test_dither (Runner *runner)
{
  check_each (runner, "P010_10LE|Y444_10LE 256x8 -> NV12|I420|YUY2|VUYA",
      check_dithered_ramp);
  check_each (runner,
      "NV12|RGB 67x45 -> I420|BGRA|P010_10LE 50x40 rotation=0|10",
      check_undithered);
  check_each (runner, "P010_10LE 67x45 -> RGB10A2_LE|I420_10LE|P016_LE 50x40",
      check_undithered);
  check_each (runner,
      "NV12 67x45 -> NV12|RGB 50x40 lut-file=3d linear-light=false|true",
      check_undithered);
}

/* Fields */

static void
check_flat_fields (Runner *runner, const char *text)
{
  g_autoptr (RefImage) input = pattern_for_job (text, PATTERN_FIELDS);
  g_autoptr (RefImage) got = runner_render (runner, text, input);
  g_autoptr (RefImage) want =
      got ? pattern_new (PATTERN_FIELDS, &got->info, 1) : NULL;

  expect_same (runner, text, want, got);
}

static void
test_flat_fields (Runner *runner)
{
  check_each (runner,
      "NV12|YUY2|P010_10LE|BGRx 24x36 interleaved -> 18x12|31x50 "
      "fit=stretch " EVERY_FILTER
      " antialias=true|false video-direction=identity|vert crop-top=0|3",
      check_flat_fields);
  check_each (runner,
      "I420|RGB 24x20 interleaved -> 16x48 "
      "address-mode=wrap|clamp|mirror " EVERY_FILTER
      " video-direction=identity|180 crop-bottom=0|2.5",
      check_flat_fields);
}

/* Ties */

#define N_TIES 6

/* Takes the colour that @want has nearest to the middle between two codes, and
 * keeps it from being taken again. */
static void
take_nearest_tie (const RefImage *input, RefImage *want, double color[3])
{
  const int size = input->info.width * input->info.height;
  double nearest = 1;
  double *taken = NULL;

  for (int k = 0; k < 3 * size; k++) {
    double *code = &want->components[k / size].codes[k % size];
    const double distance = fabs (*code - floor (*code) - .5);

    if (distance >= nearest || *code < 0 ||
        *code > ref_max_code (&want->info, 0))
      continue;
    nearest = distance;
    taken = code;
    for (int c = 0; c < 3; c++)
      color[c] = input->components[c].codes[k % size];
  }
  g_assert_cmpfloat (nearest, <, 1e-3);
  g_assert (taken);
  *taken = 0;
}

static RefImage *
flat_new (const GstVideoInfo *info, const double color[4])
{
  RefImage *image = ref_image_new (info);

  for (int c = 0; c < image->n_components; c++) {
    RefComponent *plane = &image->components[c];

    for (int i = 0; i < plane->width * plane->height; i++)
      plane->codes[i] = color[c];
  }
  return image;
}

/* Finds colours by the conversion @probe, and runs each through @jobs_text. */
static void
check_ties (Runner *runner, const char *probe, const char *jobs_text)
{
  const RefJob job = job_parse (probe);
  g_autoptr (RefImage) noise = pattern_new (PATTERN_NOISE, &job.in, 1);
  g_autoptr (RefImage) converted = ref_resample (&job, noise);
  g_autoptr (GPtrArray) jobs = job_expand (jobs_text);

  for (int tie = 0; tie < (program_is_quick () ? 1 : N_TIES); tie++) {
    double color[4] = { 0 }, first[4] = { 0 };

    take_nearest_tie (noise, converted, color);
    for (guint j = 0; j < jobs->len; j++) {
      const RefJob each = job_parse (jobs->pdata[j]);
      g_autoptr (RefImage) input = flat_new (&each.in, color);
      g_autoptr (RefImage) got = runner_render (runner, jobs->pdata[j], input);

      if (!got)
        return;
      for (int c = 0; c < got->n_components; c++)
        first[c] = got->components[c].codes[0];
      g_autoptr (RefImage) want = flat_new (&got->info, first);
      expect_same (runner, jobs->pdata[j], want, got);
    }
  }
}

#define EVERY_KERNEL \
  " 38x26|50x40|20x12 fit=stretch address-mode=clamp rotation=0|20 " \
  "filter-mode=auto|linear|area antialias=true|false"

/* A filter's rounding noise must not send such a colour both ways. */
static void
test_flat_near_ties (Runner *runner)
{
  check_ties (runner, "Y444 512x512 -> RGBx",
      "NV12|I420|Y444 38x26 -> RGBx" EVERY_KERNEL);
  check_ties (
      runner, "RGBx 512x512 -> Y444", "RGBx 38x26 -> NV12" EVERY_KERNEL);
  check_ties (runner, "RGB10A2_LE 256x256 -> Y444 dither=false",
      "RGB10A2_LE 38x26 -> NV12" EVERY_KERNEL " dither=false");
  check_ties (runner, "Y444 64x64 -> Y444 full",
      "NV12 38x26 -> NV12 full" EVERY_KERNEL);
  check_ties (runner, "Y444 512x512 bt709 -> Y444 bt601",
      "NV12|YUY2 38x26 bt709 -> I420|Y42B bt601" EVERY_KERNEL);
  check_ties (runner, "RGBx 256x256 -> Y444_10LE",
      "RGBx|GBR 38x26 -> P010_10LE" EVERY_KERNEL);
  check_ties (runner, "Y444_12LE 64x64 full -> Y444_10LE dither=false",
      "I420_12LE 38x26 full -> I420_10LE" EVERY_KERNEL " dither=false");
}

/* A back end's life */

static const struct {
  const char *job;
  guint most_launches;
} lives[] = {
  { "NV12 128x72 -> RGBP 64x64", 1 },
  { "NV12 128x72 -> RGBP 64x64 filter-mode=linear antialias=false", 1 },
  { "NV12 128x72 -> RGBP 64x64 lut-file=3d", 2 },
  { "RGB 128x72 -> NV12 64x64", 1 },
  { "NV12 128x72 -> I420 64x64 lut-file=both", 2 },
  { "NV12 128x72 -> I420 64x64 linear-light=true", 3 },
  { "P010_10LE 128x72 -> NV12 64x64", 1 },
  { "P010_10LE 128x72 pq -> NV12 64x64 linear-light=true lut-file=domains", 3 },
  { "YUY2 128x72 interleaved -> NV12 64x64", 1 },
  { "RGBA 128x72 -> BGRA 64x64 linear-light=true lut-file=1d", 3 },
  { "RGB10A2_LE 128x72 -> YUY2 64x64 rotation=10 antialias=false", 3 },
  { "GRAY8 128x72 -> RGB 64x64", 1 },
};

static void
check_steady (Runner *runner, guint life)
{
  g_autoptr (GError) error = NULL;
  CtsStats warm = runner_stats (runner), steady;

  if (!cts_backend_run (runner->backend, &runner->src->planes,
          &runner->dst->planes, &error) ||
      !cts_backend_wait (runner->backend, &error)) {
    fail_test (
        "%s [%s]: %s", runner->spec.name, lives[life].job, error->message);
    return;
  }
  steady = runner_stats (runner);
  const guint second_stages = g_str_equal (steady.kernel, "two-stage");
  if (runner->spec.gpu &&
      (steady.launches == warm.launches ||
          steady.launches - warm.launches >
              lives[life].most_launches + second_stages))
    fail_test ("%s %s [%s]: %u launches a frame", runner->spec.name,
        steady.kernel, lives[life].job,
        (guint) (steady.launches - warm.launches));
  if (steady.textures_created != warm.textures_created ||
      steady.device_bytes != warm.device_bytes)
    fail_test ("%s [%s]: a steady frame allocates", runner->spec.name,
        lives[life].job);
}

static void
check_result (const Runner *runner, const char *text, const RefImage *input)
{
  RefJob job = job_parse (text);
  g_autoptr (RefImage) want = ref_resample (&job, input);
  g_autofree char *fault = compare_with_reference (want, &runner->dst->layout,
      runner->dst->host, runner_tolerance (runner, &job));

  if (fault)
    fail_test ("%s %s [%s]: %s", runner->spec.name,
        runner_stats (runner).kernel, text, fault);
}

/* One step of the walk below. Each job keeps its own frames in @frames, as a
 * pool would, so that textures of freed frames do not blur the counts. */
static void
live_through (Runner *runner, guint life, Frame *frames[2])
{
  g_autoptr (RefImage) input = pattern_for_job (lives[life].job, PATTERN_NOISE);
  g_autoptr (RefImage) got = NULL;

  runner->src = frames[0];
  runner->dst = frames[1];
  got = runner_render (runner, lives[life].job, input);
  if (got) {
    check_result (runner, lives[life].job, input);
    check_steady (runner, life);
  }
  frames[0] = g_steal_pointer (&runner->src);
  frames[1] = g_steal_pointer (&runner->dst);
}

static void
test_changes (Runner *runner)
{
  Frame *frames[G_N_ELEMENTS (lives)][2] = { 0 };
  CtsStats early = { 0 };

  for (int round = 0; round < (program_is_quick () ? 3 : 6); round++) {
    for (guint i = 0; i < G_N_ELEMENTS (lives); i++)
      live_through (runner, i, frames[i]);
    if (round == 1)
      early = runner_stats (runner);
  }
  g_assert_cmpuint (runner_stats (runner).device_bytes, <=, early.device_bytes);
  g_assert_cmpuint (
      runner_stats (runner).textures_live, <=, early.textures_live);
  for (guint i = 0; i < 2 * G_N_ELEMENTS (lives); i++)
    frame_free (frames[i / 2][i % 2]);
}

void
add_color_tests (void)
{
  static const RunnerSpec specs[] = {
    { "cpu-general", FALSE, FALSE, 0, PACKING_PITCHED, FALSE, FALSE },
    { "cpu-fast", FALSE, TRUE, 0, PACKING_PITCHED, FALSE, FALSE },
    { "cuda-general", TRUE, FALSE, 0, PACKING_PITCHED, TRUE, TRUE },
    { "cuda-fast", TRUE, TRUE, 0, PACKING_PITCHED, TRUE, TRUE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (specs); i++) {
    runner_add_test ("/color/round-trips", &specs[i], test_round_trips);
    runner_add_test ("/color/dither", &specs[i], test_dither);
    runner_add_test ("/color/flat-fields", &specs[i], test_flat_fields);
    runner_add_test ("/color/flat-near-ties", &specs[i], test_flat_near_ties);
    runner_add_test ("/color/changes", &specs[i], test_changes);
  }
}

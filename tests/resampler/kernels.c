/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Goes through each back end's own table of kernels, forces every entry onto
 * the jobs that it can run, and holds it to the reference. */
#include "suites.h"

#include "runner.h"
#include "support/job.h"
#include "support/program.h"

#include <string.h>

#define MAX_KERNELS 64
/* Ratios from an enlargement to 1:21, and so bands of every length that has a
 * loop of its own. */
#define SOURCES \
  "40x300|134x70|200x90|280x170|360x70|440x40|540x70|720x40|1000x70|1400x40"
#define ONE_FETCH \
  " filter-mode=linear antialias=false read-mode=normalized-float"

/* Each row follows every format of the input. With no format of its own, the
 * output has the input's. */
static const char *const rows[] = {
  SOURCES " -> 66x50 fit=stretch",
  SOURCES " -> RGBx 66x50 fit=stretch",
  "40x30|134x70|440x170 -> I420 67x51 fit=stretch",
  "134x70|440x170 -> P010_10LE|YUY2|GBR_10LE 66x50 fit=stretch",
  "300x500 -> 20x18 fit=stretch zoom=1|0.8 border-color=0x80402010",
  "300x500 -> RGBA 20x18 fit=stretch zoom=0.8 border-color=0x80402010",
  "331x170|35x21 -> 66x50 zoom=1|0.4 pan-x=9 crop-left=0|5 address-mode=wrap",
  "134x70 -> 60x84 video-direction=90r|180 address-mode=wrap",
  "131x70 -> 66x50|70x131 video-direction=90r read-mode=normalized-float",
  "134x70 -> 134x70 zoom=0.9 address-mode=auto|border",
  "660x170 -> 100x52 fit=stretch zoom=0.9 address-mode=border",
  "50x70|134x70|540x70 -> 60x84 fit=stretch video-direction=90r",
  "134x70 -> RGBx 60x84 fit=stretch video-direction=90l",
  "331x70 -> 70x331 video-direction=90l",
  "900x20 -> 20x300 fit=stretch",
  "131x70 left|center -> RGBA|I420|YUY2 131x70",
  "134x70 -> 90x52" ONE_FETCH,
  "134x70 -> RGBx 90x52" ONE_FETCH,
  "90x70 -> 90x70 rotation=12 antialias=false",
  "90x70 -> RGBx 90x70 rotation=12 antialias=false",
  "200x150 -> 70x40|150x110 rotation=12 antialias=true",
  "200x150 -> RGBA 70x40 rotation=12 antialias=true",
  "200x150 -> 70x40 fit=stretch rotation=30 antialias=true",
  "90x70 -> 43x29 rotation=12 antialias=true address-mode=mirror|border",
  "90x70 -> NV12 44x30 rotation=12 antialias=true read-mode=normalized-float",
  "90x70 -> 90x70 rotation=12" ONE_FETCH,
  "90x70 -> RGBx 90x70 rotation=12" ONE_FETCH,
};

static void
force_each (Runner *runner, const char *text, guint n_runs[MAX_KERNELS])
{
  const RefJob job = job_parse (text);
  /* The bound on a widened filter is for photographs. */
  g_autoptr (RefImage) input = pattern_new (
      strstr (text, "antialias=true") ? PATTERN_SCENE : PATTERN_NOISE, &job.in,
      g_str_hash (text));
  g_autoptr (RefImage) want = ref_resample (&job, input);
  g_autoptr (CtsPlan) plan = resampler_plan_new (&job, NULL);
  const char *name;

  for (guint k = 0; (name = cts_backend_nth_kernel (runner->backend, k)); k++) {
    g_autoptr (GError) error = NULL;
    g_autofree char *fault = NULL;

    cts_backend_prefer_kernel (runner->backend, name);
    if (cts_backend_set_plan (runner->backend, plan, NULL) &&
        !g_str_has_prefix (runner_stats (runner).kernel, name))
      continue;
    n_runs[k]++;
    if (runner_run (runner, &job, plan, input, &error))
      fault = compare_with_reference (want, &runner->dst->layout,
          runner->dst->host, runner_tolerance (runner, &job));
    if (error || fault)
      fail_test ("%s [%s]: %s", name, text, error ? error->message : fault);
  }
}

static void
test_every_kernel (Runner *runner)
{
  guint n_runs[MAX_KERNELS] = { 0 };
  const char *name;

  for (guint r = 0; r < G_N_ELEMENTS (rows) && !g_test_failed (); r++) {
    g_autofree char *row = g_strconcat (program_is_quick () || !runner->spec.gpu
            ? "NV12|RGBA "
            : EVERY_RESAMPLER_FORMAT " ",
        rows[r], NULL);
    g_autoptr (GPtrArray) jobs = job_expand (row);

    for (guint j = 0; j < jobs->len; j++)
      if (program_takes_job (jobs->pdata[j]))
        force_each (runner, jobs->pdata[j], n_runs);
  }
  /* These are each the only kernel for their steps, and have tests of their
   * own. */
  for (guint k = 0; (name = cts_backend_nth_kernel (runner->backend, k)); k++) {
    note ("%s ran %u jobs", name, n_runs[k]);
    if (n_runs[k] == 0 && !g_getenv ("CTS_TEST_PART") &&
        !g_regex_match_simple (
            "^(mipmap|batch|deinterlace|repack)", name, 0, 0))
      fail_test ("no job reaches %s", name);
  }
}

/* Holds @kernel to the reference on @n rows of @large jobs. */
static void
force_one (
    Runner *runner, const char *kernel, const char *const *large, guint n)
{
  cts_backend_prefer_kernel (runner->backend, kernel);
  for (guint r = 0; r < n; r++) {
    g_autoptr (GPtrArray) jobs = job_expand (large[r]);

    for (guint j = 0; j < jobs->len; j++) {
      const char *text = jobs->pdata[j];
      const RefJob job = job_parse (text);
      if (!program_takes_job (text))
        continue;
      g_autoptr (RefImage) input = pattern_for_job (text, PATTERN_NOISE);
      g_autoptr (RefImage) want = ref_resample (&job, input);
      g_autoptr (CtsPlan) plan = resampler_plan_new (&job, NULL);

      g_assert_true (runner_run (runner, &job, plan, input, NULL));
      g_assert_cmpstr (runner_stats (runner).kernel, ==, kernel);
      g_autofree char *fault =
          compare_with_reference (want, &runner->dst->layout, runner->dst->host,
              runner_tolerance (runner, &job));
      if (fault)
        fail_test ("[%s]: %s", text, fault);
    }
  }
}

/* Frames that have many strips, of each height and number of warps. */
static void
test_paired_strips (Runner *runner)
{
  static const char *const strips[] = {
    "BGRx|RGB|BGR10A2_LE 1920x1080 -> NV12 1280x720|960x540|426x240|2560x1440",
    "xRGB|VUYA|Y410 1301x733 left|center -> I420|UYVY 651x367|333x901 "
    "fit=stretch",
    "BGR 1280x720 -> NV12 642x642 zoom=0.3|1.7 pan-y=33 "
    "address-mode=auto|border|clamp|mirror|wrap border-color=0xff204080",
    "BGRx|RGB 1283x721 -> NV12 854x854 crop-left=0|21.5 crop-top=0|37 "
    "video-direction=identity|180 address-mode=wrap pan-x=0|400",
    "ABGR 1283x721 -> NV21 854x480 crop-left=13.5 crop-top=7 "
    "video-direction=180 " EVERY_FILTER " antialias=true|false",
    "RGBx 1440x1080 interleaved -> NV12|Y42B 720x576|1920x1200 fit=stretch",
    "BGRA 1280x720 -> NV12 640x360 read-mode=normalized-float",
    "BGRx|RGB|RGB10A2_LE 1923x1081 -> P010_10LE|I422_10LE 960x540|426x1200 "
    "fit=stretch zoom=1|0.8",
  };

  force_one (runner, "paired", strips, G_N_ELEMENTS (strips));
}

/* Warps that make several bands, or share one; bands of border, which the first
 * stage leaves out; slabs; and a frame that is read in several waves. */
static void
test_two_stage_bands (Runner *runner)
{
  static const char *const bands[] = {
    "NV12|I420_10LE|RGB|ARGB|GBRA|RGB10A2_LE 1922x1082 -> "
    "1280x720|640x640|150x150 border-color=0x80204080",
    "BGRA|BGR|YUY2|BGR10A2_LE|GBR_10LE 1080x1920 -> NV12|P010_10LE 640x640 "
    "video-direction=identity|90r",
    "NV12|RGBA 1280x720 -> 1920x1080 zoom=0.4 pan-y=333|3000 "
    "address-mode=auto|border|wrap",
    "P010_10LE 1440x1080 interleaved -> 720x720",
    "ABGR|GBRA|P010_10LE 1283x721 -> 320x320 read-mode=normalized-float",
    "ABGR|GBRA 1283x721 -> 320x320 texture-memory=array",
    "Y444_12LE 4096x2160 -> 416x416",
  };

  force_one (runner, "two-stage", bands, G_N_ELEMENTS (bands));
}

/* Strips of many bands, whose rings turn either way, or start again. */
static void
test_rolling_strips (Runner *runner)
{
  static const char *const strips[] = {
    "NV12|I420_10LE|P016_LE|RGB|ARGB|RGB10A2_LE|YUY2 853x481 -> "
    "2562x1442|1922x2001 border-color=0x80204080",
    "NV12|BGRx|Y444_12LE 1700x956 -> I420|P010_10LE|RGBA 1920x1080 "
    "video-direction=identity|180",
    "I420|P010_10LE 3001x1689 -> 1600x900",
    "NV12|RGBA 640x360 -> 2560x1440 zoom=0.4 pan-y=33 "
    "address-mode=auto|border|wrap|mirror|clamp",
    "P010_10LE 720x576 interleaved -> NV12|P010_10LE 2560x1440 fit=stretch",
    "ABGR|I420 1283x721 -> 2560x1440 read-mode=normalized-float",
    "NV21 1283x721 -> 2560x1440 texture-memory=array",
  };

  force_one (runner, "rolling", strips, G_N_ELEMENTS (strips));
}

/* A warp fetches several rows at once, and tiles end anywhere among them. */
static void
test_convert_tiles (Runner *runner)
{
  static const char *const tiles[] = {
    "YUY2|UYVY|YVYU|Y42B 3840x2160|1921x1081|640x74 -> NV12",
    "UYVY 1920x1080 interleaved -> I420|P010_10LE",
    "YUY2 1280x720 -> NV21 read-mode=normalized-float",
  };

  force_one (runner, "convert", tiles, G_N_ELEMENTS (tiles));
}

static void
test_everyday_jobs_are_fast (Runner *runner)
{
  static const struct {
    const char *row, *kernel;
  } choices[] = {
    { "NV12|I420|P010_10LE|RGBx 3840x2160 -> 1920x1080 "
      "video-direction=identity|90r",
        "banded" },
    { "NV12|P010_10LE|RGBA|RGB 1920x1080|4096x2304 -> 3840x2160", "rolling" },
    { "BGRx|BGR|RGB10A2_LE 3840x2160 -> NV12|P010_10LE 1920x1080|640x360",
        "paired" },
    { "NV12|P010_10LE|RGBA|RGB 3840x2160 -> 640x360|1280x720 rotation=10",
        "warp-splat" },
    { "RGBA 3840x2160 -> 1920x1080 rotation=10", "warp-splat" },
    { "NV12 3840x2160 -> 1920x960 input-projection=eac "
      "output-projection=equirect",
        "warp-splat" },
    { "NV12 1920x1080|3840x2160 -> 1920x1080 rotation=10", "warp-filter" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (choices); i++) {
    g_autoptr (GPtrArray) jobs = job_expand (choices[i].row);

    for (guint j = 0; j < jobs->len; j++) {
      const RefJob job = job_parse (jobs->pdata[j]);
      g_autoptr (CtsPlan) plan = resampler_plan_new (&job, NULL);

      g_assert_true (cts_backend_set_plan (runner->backend, plan, NULL));
      if (!g_str_has_prefix (runner_stats (runner).kernel, choices[i].kernel))
        fail_test ("[%s] gets %s", (char *) jobs->pdata[j],
            runner_stats (runner).kernel);
    }
  }
}

static void
test_memory_is_bounded (Runner *runner)
{
  static const char *const jobs[] = {
    "RGBA 1440x1280 -> 720x640 linear-light=true",
    "NV12 1920x1080 -> 256x144 linear-light=true",
    "BGR10A2_LE 960x540 -> 1920x1080",
    "RGB 1920x1080 -> NV12 1280x720 rotation=10",
  };

  for (guint i = 0; i < G_N_ELEMENTS (jobs); i++) {
    const RefJob job = job_parse (jobs[i]);
    g_autoptr (RefImage) input = pattern_for_job (jobs[i], PATTERN_FLAT);
    g_autoptr (RefImage) got = runner_render (runner, jobs[i], input);

    g_assert_cmpuint (runner_stats (runner).device_bytes, <,
        5 * (job.in.size + job.out.size));
  }
}

/* Other than clamping progressive video, a launch of its own builds the tables.
 * A warp has one to fit its map, and another only if it may queue samples, or
 * reads a staged copy. */
static void
test_table_launches (Runner *runner)
{
  static const struct {
    const char *text;
    guint launches;
  } jobs[] = {
    { "NV12 134x70 -> 90x52 zoom=0.6", 1 },
    { "NV12 134x70 -> 90x52 zoom=0.6 address-mode=clamp", 1 },
    { "NV12 134x70 -> 90x52 zoom=0.6 address-mode=mirror", 2 },
    { "NV12 134x72 interleaved -> 90x52", 2 },
    { "RGBP 134x70 -> 200x100", 1 },
    { "NV12 134x70 -> rotation=10", 2 },
    { "NV12 134x70 -> rotation=10 address-mode=wrap", 3 },
    { "RGB 134x70 -> rotation=10", 3 },
    { "GBRA 134x70 -> rotation=10", 3 },
    { "RGB 402x70 -> 67x70 fit=stretch rotation=1", 3 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (jobs); i++) {
    const guint64 before = runner_stats (runner).launches;
    g_autoptr (RefImage) input = pattern_for_job (jobs[i].text, PATTERN_NOISE);
    g_autoptr (RefImage) got = runner_render (runner, jobs[i].text, input);

    g_assert_cmpuint (
        runner_stats (runner).launches - before, ==, jobs[i].launches);
  }
}

static void
test_cropped_pixels_are_unseen (Runner *runner)
{
  g_autoptr (GPtrArray) jobs =
      job_expand ("GRAY16_LE 200x160 -> 40x32|70x20 fit=stretch crop-left=20 "
                  "crop-right=20 crop-top=20 crop-bottom=20 rotation=0|25 "
                  "zoom=1|0.8 address-mode=auto|border|mirror");

  for (guint j = 0; j < jobs->len; j++) {
    const char *text = jobs->pdata[j];
    g_autoptr (RefImage) input = pattern_for_job (text, PATTERN_NOISE);
    g_autoptr (RefImage) before = runner_render (runner, text, input);

    for (int k = 0; k < 200 * 160; k++)
      if (MIN (k % 200, k / 200) < 20 || k % 200 >= 180 || k / 200 >= 140)
        input->components[0].codes[k] = 65535 - input->components[0].codes[k];
    g_autoptr (RefImage) after = runner_render (runner, text, input);
    const RefComponent *plane = after->components;
    if (memcmp (before->components[0].codes, plane->codes,
            sizeof *plane->codes * plane->width * plane->height) != 0)
      fail_test ("[%s] depends on cropped pixels", text);
  }
}

/* Formats are data, so a test can bring its own: grey in half precision. Its
 * frames are handled as 16-bit integers. */
static void
test_halves (Runner *runner)
{
  static const CtsFormat halves = { "halves", CTS_MODEL_GRAY, 1, 1,
    { { 0, 2, 0, 16, CTS_TYPE_FLOAT } } };
  /* -2, 0, the smallest half, 0.5 and 1000. */
  static const int words[] = { 0xc000, 0, 1, 0x3800, 0x63d0 };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (words); i++) {
    const int word = words[i / 2];
    const RefJob job = job_parse (i % 2
            ? "GRAY16_LE 40x30 -> 28x21 rotation=10 address-mode=clamp"
            : "GRAY16_LE 40x30 -> 28x21");
    CtsLayout in = resampler_layout (&job.in),
              out = resampler_layout (&job.out);
    g_autoptr (RefImage) input = ref_image_new (&job.in);

    for (int k = 0; k < 40 * 30; k++)
      input->components[0].codes[k] = word;
    in.format = out.format = &halves;
    g_autoptr (CtsPlan) plan = cts_plan_new (&job.settings, &in, &out, NULL);
    g_assert_true (runner_run (runner, &job, plan, input, NULL));
    g_autoptr (RefImage) got =
        ref_image_unpack (&runner->dst->layout, runner->dst->host);
    for (int k = 0; k < 28 * 21 && !g_test_failed (); k++)
      g_assert_cmpfloat (got->components[0].codes[k], ==, word);
  }
}

void
add_kernel_tests (void)
{
  static const RunnerSpec cpu = { "cpu", FALSE, TRUE, 0, PACKING_PITCHED, FALSE,
    FALSE };
  static const RunnerSpec gpu = { "cuda", TRUE, TRUE, 0, PACKING_PITCHED, TRUE,
    TRUE };

  runner_add_test ("/kernels/every", &cpu, test_every_kernel);
  runner_add_test ("/kernels/every", &gpu, test_every_kernel);
  runner_add_test ("/kernels/crop", &cpu, test_cropped_pixels_are_unseen);
  runner_add_test ("/kernels/crop", &gpu, test_cropped_pixels_are_unseen);
  runner_add_test ("/kernels/halves", &cpu, test_halves);
  runner_add_test ("/kernels/halves", &gpu, test_halves);
  runner_add_test ("/kernels/paired", &gpu, test_paired_strips);
  runner_add_test ("/kernels/rolling", &gpu, test_rolling_strips);
  runner_add_test ("/kernels/two-stage", &gpu, test_two_stage_bands);
  runner_add_test ("/kernels/convert", &gpu, test_convert_tiles);
  runner_add_test ("/kernels/everyday", &gpu, test_everyday_jobs_are_fast);
  runner_add_test ("/kernels/memory", &gpu, test_memory_is_bounded);
  runner_add_test ("/kernels/table-launches", &gpu, test_table_launches);
}

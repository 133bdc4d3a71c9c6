/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Changes of format against the reference, with every instruction set. */
#include "judge.h"

#include "support/compare.h"
#include "support/job.h"
#include "support/program.h"

/* One of each way in which samples lie in a row. */
#define YUV_LAYOUTS \
  "NV21|I420|NV16|YVYU|Y444|AYUV|A420|P010_10LE|I422_12LE|Y444_16LE|v210|" \
  "Y210|Y410"
#define LAYOUTS YUV_LAYOUTS "|GRAY8|GRAY16_LE|BGR|xRGB|GBRA|RGB10A2_LE|ARGB64"
#define CHROMA_LAYOUTS "NV12|UYVY|Y444|v210|BGRx"

typedef struct {
  const char *name, *jobs;
  Pattern pattern;
} Case;

static const Case cases[] = {
  { "pairs", LAYOUTS " 133x7 -> " LAYOUTS, PATTERN_NOISE },
  { "flat", LAYOUTS " 13x3 -> " LAYOUTS " dither=false", PATTERN_FLAT },
  { "ends",
      "I420|YUY2|Y444|v210 1x1|2x3|5x2|64x2|65x2|127x3 -> "
      "I420|YUY2|AYUV|v210|Y210|RGB",
      PATTERN_NOISE },
  { "filters",
      "I420|Y42B|Y444 70x30 " SITES
      " -> NV12|YUY2|VUYA|v210|I422_12LE " EVERY_FILTER " antialias=true|false",
      PATTERN_NOISE },
  { "ringing",
      "A420|YUY2|VUYA|RGBA|Y410 70x14 left|center -> A420|UYVY|AYUV|ARGB "
      "dither=false",
      PATTERN_EXTREMES },
  { "fields",
      CHROMA_LAYOUTS
      " 37x2|37x27 interleaved center|top-left -> " CHROMA_LAYOUTS,
      PATTERN_NOISE },
  { "ranges",
      "NV12|YUY2|AYUV|A420|v210|ARGB64 37x9 full|limited -> "
      "I420|A420|Y444|GRAY8|RGBA full|limited bt601|bt709",
      PATTERN_NOISE },
  /* Several tiles, down and then across. */
  { "tall", CHROMA_LAYOUTS " 7x139 progressive|interleaved -> " CHROMA_LAYOUTS,
      PATTERN_NOISE },
  { "wide", CHROMA_LAYOUTS " 4243x2 center -> " CHROMA_LAYOUTS, PATTERN_NOISE },
};

static void
test_case (gconstpointer data)
{
  const Case *row = data;
  g_autoptr (GPtrArray) jobs = job_expand (row->jobs);

  for (guint i = 0; i < jobs->len; i++)
    check_job (jobs->pdata[i], row->pattern);
}

/* A job that reads v210 directly makes no planes for the next region to use. */
static void
test_repeats (void)
{
  static const char *const texts[] = { "v210 48x16 -> I420",
    "v210 48x16 -> I420 crop-left=6 fit=stretch" };
  static const int order[] = { 0, 1, 0, 0, 1 };
  g_autoptr (RefImage) input = pattern_for_job (texts[0], PATTERN_NOISE);
  g_autoptr (Frame) src = source_new (input, PACKING_TIGHT);
  CtsBackend *backend = cts_backend_new_cpu (CTS_CPU_BEST);

  for (guint i = 0; i < G_N_ELEMENTS (order); i++) {
    const RefJob job = job_parse (texts[order[i]]);
    g_autoptr (CtsPlan) plan = resampler_plan_new (&job, NULL);
    g_autoptr (Frame) want = run_job (&job, plan, CTS_CPU_BEST, 1, src);
    g_autoptr (Frame) got = frame_new (&job.out, (FramePlace){ 0 }, NULL);
    CtsFrame planes = src->planes;

    planes.is_repeat = i > 0;
    g_assert_true (frame_fill (got, NULL, NULL));
    g_assert_true (cts_backend_set_plan (backend, plan, NULL));
    g_assert_true (cts_backend_run (backend, &planes, &got->planes, NULL));
    g_assert_cmpstr (
        compare_bytes (&got->layout, got->host, &want->layout, want->host), ==,
        NULL);
  }
  cts_backend_free (backend);
}

/* The same among the items of a tensor. */
static void
test_items (void)
{
  const CtsTensor tensor = { 1, 48, 16, 3, 2, FALSE };
  const CtsRegion regions[] = { { 0, 0, 48, 16 }, { 6, 0, 24, 16 } };
  g_autoptr (RefImage) input =
      pattern_for_job ("v210 48x16 -> RGBP", PATTERN_NOISE);
  g_autoptr (Frame) src = source_new (input, PACKING_TIGHT);
  const CtsLayout in = resampler_layout (&input->info);
  guint8 items[2][2][3 * 48 * 16];
  CtsSettings settings;

  cts_settings_init (&settings);
  g_autoptr (CtsPlan) plan =
      cts_plan_new_for_tensor (&settings, &in, &tensor, NULL);
  for (int first = 0; first < 2; first++) {
    CtsBackend *backend = cts_backend_new_cpu (CTS_CPU_BEST);
    g_autoptr (CtsBatch) batch =
        cts_batch_new (plan, regions + first, 2 - first, NULL);
    const CtsFrame dst = { .data = { items[first][0] } };

    g_assert_true (
        cts_backend_run_tensor (backend, batch, &src->planes, &dst, NULL));
    cts_backend_free (backend);
  }
  g_assert_cmpmem (
      items[0][1], sizeof items[0][1], items[1][0], sizeof items[1][0]);
}

int
main (int argc, char **argv)
{
  program_init (&argc, &argv, FALSE);
  g_test_add_func ("/formats/repeats", test_repeats);
  g_test_add_func ("/formats/items", test_items);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *path = g_strconcat ("/formats/", cases[i].name, NULL);
    g_test_add_data_func (path, &cases[i], test_case);
  }
  return program_run (NULL);
}

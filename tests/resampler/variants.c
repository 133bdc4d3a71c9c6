/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Forces every compiled variant of the GPU's fast kernels, proves that it ran,
 * and holds it to the reference. */
#include "suites.h"

#include "runner.h"
#include "support/gpu.h"
#include "support/job.h"
#include "support/pattern.h"
#include "support/program.h"

static void
check_variant (
    Runner *runner, const char *text, const char *kernel, const char *variant)
{
  const RefJob job = job_parse (text);
  g_autoptr (RefImage) input =
      pattern_new (PATTERN_NOISE, &job.in, g_str_hash (text));
  g_autoptr (RefImage) got = runner_render (runner, text, input);
  if (!got)
    return;

  const CtsStats stats = runner_stats (runner);
  if (!g_str_equal (stats.kernel, kernel) ||
      !g_str_equal (stats.variant, variant))
    fail_test ("[%s] ran %s %s, not %s %s", text, stats.kernel, stats.variant,
        kernel, variant);

  g_autoptr (RefImage) want = ref_resample (&job, input);
  g_autofree char *fault = compare_with_reference (want, &runner->dst->layout,
      runner->dst->host, runner_tolerance (runner, &job));
  if (fault)
    fail_test ("%s %s [%s]: %s", kernel, variant, text, fault);
}

typedef enum {
  SHORT,
  TALL,
  TRANSPOSED,
  LONG,
  N_TILES,
} Tile;

/* One pair of formats for each of the kernel's instances. For each tile that it
 * has: the lengths of band with a loop of their own, for the first component
 * and, after a slash, for chroma that lies apart. */
static const struct {
  const char *in, *out;
  const char *held[N_TILES];
  gboolean stages;
} banded_pairs[] = {
  { "NV12", "NV12", { "12/34", "1/12", "1/", "234/3456" }, TRUE },
  { "I420", "I420", { "12/12", "1/1", "1/1", "234/234" }, TRUE },
  { "YUY2", "NV16", { "/", "/", "/" }, TRUE },
  { "NV12", "P010_10LE", { "1/", "1/", "1/" }, FALSE },
  { "I420", "I420_10LE", { "1/1", "1/1", "1/1" }, FALSE },
  { "P010_10LE", "P010_10LE", { "2/3", "2/3", "/" }, FALSE },
  { "I420_10LE", "I420_10LE", { "2/2", "2/2", "/" }, FALSE },
  { "P016_LE", "P016_LE", { "/", "/", "/" }, FALSE },
  { "I420_12LE", "I420_12LE", { "/", "/", "/" }, FALSE },
  { "RGBx", "RGBx", { "", "3", "" }, FALSE },
  { "RGB", "BGR", { "", "", "" }, FALSE },
  { "RGBA", "RGBA", { "", "", "" }, FALSE },
  { "NV12", "RGBx", { "1/", "1/", "1/", "123/234" }, FALSE },
  { "I420", "RGBP", { "1/1", "1/1", "1/1", "123/123" }, FALSE },
  { "YUY2", "BGRx", { "/", "/", "/" }, FALSE },
  { "P010_10LE", "RGB10A2_LE", { "/", "/", "/" }, FALSE },
  { "I420_10LE", "GBR_10LE", { "/", "/", "/" }, FALSE },
};

/* The input's width sets the length of the bands. */
static const struct {
  const char *variant, *out;
  int height, widths[9];
} tile_jobs[N_TILES] = {
  [SHORT] = { "short", "100x52", 70, { 54, 200, 330, 500, 660 } },
  /* Enough tiles for a GPU of 192 multiprocessors. */
  [TALL] = { "tall", "1030x642", 330, { 520, 2060, 6600 } },
  [TRANSPOSED] = { "transposed", "60x84 video-direction=90r", 70,
      { 50, 134, 540 } },
  [LONG] = { "long-4-4", "66x50", 300,
      { 40, 280, 360, 440, 540, 720, 1000, 1400 } },
};

/* Spells @loops as banded_pairs does, with a mark where the loop for any length
 * did not run. */
static char *
spell_loops (const guint32 loops[2])
{
  GString *text = g_string_new (NULL);
  for (int c = 0; c < 2 && loops[c]; c++) {
    g_string_append_printf (
        text, "%s%s", c ? "/" : "", loops[c] & 1 ? "" : "!");
    for (int n = 1; n < 32; n++)
      if (loops[c] >> n & 1)
        g_string_append_printf (text, "%d", n);
  }
  return g_string_free (text, FALSE);
}

static void
check_pair (Runner *runner, guint pair, Tile tile)
{
  const char *in = banded_pairs[pair].in, *out = banded_pairs[pair].out;
  const char *variant = tile == TALL && banded_pairs[pair].stages
      ? "tall-staged"
      : tile_jobs[tile].variant;
  guint32 loops[2] = { 0 };
  guint8 *trace;
  g_assert_null (gpu_alloc (sizeof loops, &trace));
  g_assert_null (gpu_copy (trace, (guint8 *) loops, sizeof loops));
  cts_backend_trace_loops (runner->backend, (guint32 *) trace);

  for (const int *width = tile_jobs[tile].widths; *width; width++) {
    g_autofree char *text = g_strdup_printf ("%s %dx%d -> %s %s fit=stretch",
        in, *width, tile_jobs[tile].height, out, tile_jobs[tile].out);
    check_variant (runner, text, "banded", variant);
  }

  cts_backend_trace_loops (runner->backend, NULL);
  g_assert_null (gpu_copy ((guint8 *) loops, trace, sizeof loops));
  gpu_free (trace);
  g_autofree char *ran = spell_loops (loops);
  if (!loops[0] || !g_str_equal (ran, banded_pairs[pair].held[tile]))
    fail_test ("%s to %s, %s: ran the loops [%s], not [%s]", in, out, variant,
        loops[0] ? ran : "none", banded_pairs[pair].held[tile]);
}

static void
check_tile (Runner *runner, Tile tile)
{
  for (guint pair = 0; pair < G_N_ELEMENTS (banded_pairs); pair++)
    if (banded_pairs[pair].held[tile])
      check_pair (runner, pair, tile);
}

static void
test_short (Runner *runner)
{
  check_tile (runner, SHORT);
  /* As many tiles as the tall jobs have, but of many rows. */
  check_variant (
      runner, "NV12 200x2568 -> 1030x642 fit=stretch", "banded", "short");
}

static void
test_tall (Runner *runner)
{
  check_tile (runner, TALL);
  check_variant (runner, "NV12 520x330 -> 1030x642 zoom=0.9", "banded", "tall");
}

static void
test_transposed (Runner *runner)
{
  check_tile (runner, TRANSPOSED);
  check_variant (runner, "NV12 331x270 -> 270x331 video-direction=90l",
      "banded", "transposed-copy");
}

static void
test_long (Runner *runner)
{
  check_tile (runner, LONG);
  for (guint i = 0; i < G_N_ELEMENTS (banded_pairs); i++) {
    /* The last tiles have fewer blocks of rows than sharers. */
    g_autofree char *text = g_strdup_printf (
        "%s 660x170 -> %s 100x52 fit=stretch zoom=0.9 address-mode=border",
        banded_pairs[i].in, banded_pairs[i].out);
    if (banded_pairs[i].held[LONG])
      check_variant (runner, text, "banded", "long-4-4");
  }
}

/* Which size gets which sharing depends on the GPU. So the output grows until
 * its tiles are no longer long, and each new variant is checked. */
static void
check_sharings (
    Runner *runner, const char *in, const char *out, const char *want)
{
  g_autoptr (GString) ran = g_string_new (NULL);
  const char *last = "long";

  for (int height = 14; g_str_has_prefix (last, "long");
       height += MAX (16, height / 10)) {
    g_autofree char *text = g_strdup_printf (
        "%s 300x%d -> %s 250x%d fit=stretch", in, 5 * height, out, height);
    const RefJob job = job_parse (text);
    g_autoptr (RefImage) input = pattern_new (PATTERN_NOISE, &job.in, height);
    g_autoptr (RefImage) got = runner_render (runner, text, input);
    if (!got)
      return;
    const char *variant = runner_stats (runner).variant;
    if (!g_str_equal (variant, last)) {
      check_variant (runner, text, "banded", variant);
      g_string_append_printf (ran, "%s%s", ran->len ? " " : "", variant);
    }
    last = variant;
  }
  g_assert_cmpstr (ran->str, ==, want);
}

static void
test_sharings (Runner *runner)
{
  static const char all[] =
      "long-4-4 long-2-4 long-2-2 long-1-2 long-1-1 short";
  static const char alike[] = "long-4-4 long-2-2 long-1-1 short";

  check_sharings (runner, "NV12", "NV12", all);
  check_sharings (runner, "I420", "I420", all);
  check_sharings (runner, "NV12", "YUY2", all);
  check_sharings (runner, "GRAY8", "GRAY8", alike);
  check_sharings (runner, "NV12", "Y444", alike);
  check_sharings (runner, "NV12", "RGBx", alike);
}

/* Other than clamping progressive video, a launch of its own builds the tables.
 */
static void
test_builders (Runner *runner)
{
  static const struct {
    const char *text;
    guint launches;
  } rows[] = {
    { "NV12 134x70 -> 90x52 zoom=0.6", 1 },
    { "NV12 134x70 -> 90x52 zoom=0.6 address-mode=clamp", 1 },
    { "NV12 134x70 -> 90x52 zoom=0.6 address-mode=mirror", 2 },
    { "NV12 134x70 -> 90x52 zoom=0.6 address-mode-y=border", 2 },
    { "NV12 134x72 interleaved -> 90x52", 2 },
  };
  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    const guint64 before = runner_stats (runner).launches;
    check_variant (runner, rows[i].text, "banded", "short");
    g_assert_cmpuint (
        runner_stats (runner).launches - before, ==, rows[i].launches);
  }
}

static void
test_unscaled (Runner *runner)
{
  check_variant (
      runner, "NV12 131x70 left -> RGBA 131x70", "unscaled", "cosited-pairs");
  check_variant (
      runner, "I420 131x70 left -> RGBA 131x70", "unscaled", "cosited");
  check_variant (
      runner, "I420 131x70 center -> RGBA 131x70", "unscaled", "any-site");
}

static void
test_other_scalers (Runner *runner)
{
  check_variant (runner,
      "NV12 134x70 -> 90x52 filter-mode=linear antialias=false", "bilinear",
      "apart");
  check_variant (runner,
      "NV12 134x70 -> RGBx 90x52 filter-mode=linear antialias=false",
      "bilinear", "full");
  check_variant (
      runner, "NV12 134x70 -> 90x52 address-mode=wrap", "separable", "");
}

static void
test_warps (Runner *runner)
{
  static const char *const rows[][3] = {
    { "NV12", "NV12", "apart" },
    { "NV12", "RGBx", "split" },
    { "RGBx", "RGBx", "packed-3" },
    { "RGBA", "RGBA", "packed-4" },
  };
  for (guint i = 0; i < G_N_ELEMENTS (rows); i++)
    for (int linear = 0; linear < 2; linear++) {
      g_autofree char *text = g_strdup_printf (
          "%s 90x70 -> %s 90x70 rotation=12 antialias=false filter-mode=%s",
          rows[i][0], rows[i][1], linear ? "linear" : "cubic");
      check_variant (
          runner, text, linear ? "warp-linear" : "warp-cubic", rows[i][2]);
    }
  check_variant (
      runner, "P010_10LE 90x70 -> 90x70 rotation=12", "warp-cubic", "deep");
  check_variant (runner, "NV12 90x70 -> 90x70 rotation=12 filter-mode=lanczos",
      "warp", "any");
}

void
add_variant_tests (void)
{
  static const RunnerSpec spec = { "cuda-fast", TRUE, CTS_FAST_ALL, 0,
    PACKING_PITCHED, TRUE, TRUE };
  runner_add_test ("/variants/short", &spec, test_short);
  runner_add_test ("/variants/tall", &spec, test_tall);
  runner_add_test ("/variants/transposed", &spec, test_transposed);
  runner_add_test ("/variants/long", &spec, test_long);
  runner_add_test ("/variants/sharings", &spec, test_sharings);
  runner_add_test ("/variants/builders", &spec, test_builders);
  runner_add_test ("/variants/unscaled", &spec, test_unscaled);
  runner_add_test ("/variants/other-scalers", &spec, test_other_scalers);
  runner_add_test ("/variants/warps", &spec, test_warps);
}

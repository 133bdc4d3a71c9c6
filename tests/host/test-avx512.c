/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The loops for AVX-512 must give exactly what those for AVX2 do. Other tests
 * hold the best that the processor has to the reference. */
#include "frames.h"
#include "host/warp/bilinear8.h"

#define N_JOBS 400

static gboolean
has_avx512 (void)
{
  const CtsLayout layout = layout_of ("GRAY8", 2, 2);
  CtsBackend *backend = cts_backend_new_cpu (CTS_CPU_AVX512);
  CtsSettings settings;
  CtsStats stats;

  cts_settings_init (&settings);
  g_autoptr (CtsPlan) plan = cts_plan_new (&settings, &layout, &layout, NULL);
  cts_backend_set_plan (backend, plan, NULL);
  cts_backend_get_stats (backend, &stats);
  cts_backend_free (backend);
  return g_str_has_suffix (stats.kernel, "avx512");
}

static void
check_plan (CtsPlan *plan, const char *kernel, guint seed)
{
  CtsFrame src = noise_new (&plan->slots[CTS_SLOT_INPUT], 0);
  CtsFrame want = frame_resample (plan, CTS_CPU_AVX2, 1, &src, kernel);
  CtsFrame got = frame_resample (plan, CTS_CPU_BEST, 1, &src, kernel);
  for (int p = 0; p < cts_layout_n_planes (&plan->slots[CTS_SLOT_OUTPUT]);
       p++) {
    g_assert (got.data[p] && want.data[p]);
    if (memcmp (got.data[p], want.data[p],
            got.stride_bytes[p] *
                cts_layout_rows (&plan->slots[CTS_SLOT_OUTPUT], p)) != 0)
      g_test_fail_printf ("seed %u: plane %d of %s differs", seed, p,
          plan->slots[CTS_SLOT_OUTPUT].format->name);
  }
  frame_clear (&src);
  frame_clear (&want);
  frame_clear (&got);
}

static void
check_scale (guint seed)
{
  static const char *const formats[] = { "GRAY8", "I420", "NV12", "YUY2",
    "RGBx", "RGBP", "P010_10LE", "I420_12LE", "GRAY16_LE" };
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  const char *format = formats[seed % G_N_ELEMENTS (formats)];
  const int width = g_rand_int_range (rand, 20, seed % 5 ? 300 : 1500);
  const int height = g_rand_int_range (rand, 20, 90);
  const CtsLayout in = layout_of (format, width, height);
  const CtsLayout out =
      layout_of (format, (int) (width * g_rand_double_range (rand, .2, 1.5)),
          (int) (height * g_rand_double_range (rand, .2, 1.2)));
  CtsSettings settings;
  cts_settings_init (&settings);
  settings.fit = CTS_FIT_STRETCH;
  settings.filter = g_rand_int_range (rand, 0, CTS_FILTER_AREA + 1);
  settings.address = g_rand_int_range (rand, 0, CTS_ADDRESS_BORDER + 1);
  settings.pan_x =
      g_rand_boolean (rand) ? g_rand_double_range (rand, -40, 40) : 0;
  g_autoptr (CtsPlan) plan = cts_plan_new (&settings, &in, &out, NULL);
  check_plan (plan, "separable-avx", seed);
}

/* Direct passes, on both sides of each limit of the windows: the picture's
 * width, the step along a row and its slope. */
static void
check_warp (guint seed)
{
  static const char *const pairs[][2] = { { "GRAY8", "GRAY8" },
    { "NV12", "NV21" }, { "I420", "YV12" }, { "RGBx", "ABGR" },
    { "xRGB", "xRGB" }, { "RGBP", "GBR" } };
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  const char *const *pair = pairs[seed % G_N_ELEMENTS (pairs)];
  const int width = g_rand_int_range (rand, 20, seed % 5 ? 900 : 70);
  const CtsLayout in =
      layout_of (pair[0], width, g_rand_int_range (rand, 40, 200));
  const int out_width = g_rand_int_range (rand, 250, 400);
  const CtsLayout out =
      layout_of (pair[1], out_width, g_rand_int_range (rand, 30, 100));
  CtsSettings settings;
  cts_settings_init (&settings);
  settings.fit = CTS_FIT_STRETCH;
  settings.filter = CTS_FILTER_LINEAR;
  settings.antialias = FALSE;
  settings.crop_left = g_rand_int_range (rand, 0, 4);
  settings.zoom = g_rand_double_range (rand, .9, 1.6);
  settings.rotation = g_rand_double_range (rand, .1, seed % 7 < 5 ? 4 : 40);
  settings.rotation *= g_rand_boolean (rand) ? 1 : -1;
  settings.rotation += g_rand_boolean (rand) ? 180 : 0;
  g_autoptr (CtsPlan) plan = cts_plan_new (&settings, &in, &out, NULL);
  g_assert_cmpint (
      cts_bilinear8_of (plan->mapping, &plan->mapping->passes[0]).n_planes, >,
      0);
  check_plan (plan, "warp-avx", seed);
}

static void
check_seeds (void (*check) (guint seed))
{
  if (!has_avx512 ()) {
    g_test_skip ("the processor has no AVX-512");
    return;
  }
  for (guint seed = 0; seed < N_JOBS; seed++)
    check (seed);
}

static void
test_scales (void)
{
  check_seeds (check_scale);
}

static void
test_warps (void)
{
  check_seeds (check_warp);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/avx512/scales", test_scales);
  g_test_add_func ("/avx512/warps", test_warps);
  return g_test_run ();
}

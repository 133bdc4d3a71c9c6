/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The vector warp loops against the scalar ones, over seeded random jobs, and
 * both against themselves at another stride and number of threads. */
#include <stdlib.h>

#include "frames.h"
#include "host/warp/bilinear8.h"

#define N_JOBS 600
/* In 255ths. The least error can tip an alpha of 2 bits by a code, which is 85.
 * Counted as this, about 3% of the samples may tip. */
#define MOST_FOR_TIE 8

static const char *
random_format (GRand *rand)
{
  int n = 0;
  while (plain_format_nth (n))
    n++;
  return plain_format_nth (g_rand_int_range (rand, 0, n))->name;
}

static void
randomise (CtsSettings *settings, GRand *rand, const CtsLayout *in)
{
  const double w = in->width, h = in->height;
  const double tilt = g_rand_double_range (rand, 0, .3);
  cts_settings_init (settings);
  settings->filter = g_rand_int_range (rand, 0, CTS_FILTER_AREA + 1);
  settings->antialias = g_rand_boolean (rand);
  settings->address = g_rand_int_range (rand, 0, CTS_ADDRESS_BORDER + 1);
  if (g_rand_int_range (rand, 0, 4) == 0)
    settings->address_y = g_rand_int_range (rand, 0, CTS_ADDRESS_BORDER + 1);
  settings->read_mode = g_rand_int_range (rand, 0, 3);
  settings->border_argb = g_rand_int (rand) | 0x40000000;
  settings->rotation = g_rand_double_range (rand, 1, 359);
  settings->zoom = g_rand_double_range (rand, .7, 2);
  if (g_rand_boolean (rand)) {
    settings->crop_left = g_rand_double_range (rand, 0, w / 4);
    settings->crop_bottom = g_rand_double_range (rand, 0, h / 4);
  } else if (g_rand_boolean (rand)) {
    settings->src_corners =
        (CtsNumbers){ 8, { tilt * w, 0, (1 - tilt) * w, 0, w, h, 0, h } };
  }
}

static CtsRemapTable *
wavy_map_new (int width, int height, const CtsLayout *in)
{
  float *positions = g_new (float, (gsize) 2 * width * height), *at = positions;
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      *at++ = (float) (x * in->width / (double) width + 2 * sin (y * .3));
      *at++ = x == y
          ? NAN
          : (float) (y * in->height / (double) height + 2 * sin (x * .2));
    }
  return cts_remap_table_new (width, height, positions);
}

/* A lens or a projection, seen from anywhere. */
static void
add_camera (CtsSettings *settings, GRand *rand, const CtsLayout *in)
{
  const double w = in->width, h = in->height;
  settings->input_projection = g_rand_int_range (rand, 0, 4);
  settings->output_projection = g_rand_int_range (rand, 0, 4);
  if (settings->input_projection == CTS_INPUT_FLAT)
    settings->lens = (CtsLens){
      .model = g_rand_boolean (rand) ? CTS_LENS_PINHOLE : CTS_LENS_FISHEYE,
      .width = in->width,
      .height = in->height,
      .camera = { w, 0, w / 2, 0, w, h / 2, 0, 0, 1 },
      .distortion = { -.2, .05, .002, -.001 },
    };
  if (settings->input_projection == CTS_INPUT_DUAL_FISHEYE)
    settings->input_fov = g_rand_double_range (rand, 170, 220);
  const double reach = settings->lens.model ? 10 : 180;
  settings->yaw = g_rand_double_range (rand, -reach, reach);
  settings->pitch = g_rand_double_range (rand, -reach, reach);
  if (g_rand_boolean (rand))
    settings->address = CTS_ADDRESS_AUTO;
}

/* The mean square of the differences in 255ths, and how many pass @limit. */
static double
compare (const CtsLayout *layout, const CtsFrame *a, const CtsFrame *b,
    int limit, int *n_over)
{
  double sum = 0;
  int n = 0;
  *n_over = 0;
  for (int c = 0; c < 4; c++) {
    const CtsComponent field = layout->format->components[c];
    const int w =
        cts_div_up (layout->width, cts_format_sub (layout->format, c, 0));
    const int h =
        cts_div_up (layout->height, cts_format_sub (layout->format, c, 1));
    for (int i = 0; field.bits && i < w * h; i++, n++) {
      const int gap = abs (
          code_at (a, field, i % w, i / w) - code_at (b, field, i % w, i / w));
      const double scaled = gap * 255. / ((1 << field.bits) - 1);
      *n_over += scaled > limit;
      sum += pow (gap == 1 ? fmin (scaled, MOST_FOR_TIE) : scaled, 2);
    }
  }
  return sum / n;
}

/* Noise has the steepest slopes, so positions that differ in their last bit
 * can pick another sample for `point`, or another of the texture unit's 256
 * steps. Stretched kernels may drop a small cross term on one side only. */
static void
check_agreement (const CtsPlan *plan, const CtsFrame dst[2], guint seed)
{
  const CtsWarp *warp = &plan->mapping->warp;
  int n_over;
  const double error = compare (&plan->slots[CTS_SLOT_OUTPUT], &dst[0], &dst[1],
      plan->mapping->interpolate && plan->mapping->read_mode_forced ? 5 : 1,
      &n_over);
  gboolean good = n_over == 0;
  if (warp->filter == CTS_FILTER_POINT)
    good = n_over <= 8;
  else if (warp->antialias)
    good = error < 255. * 255. / pow (10, 4.5);
  if (!good) {
    g_test_message ("seed %u: %s to %s, filter %d, antialias %d, address %d: "
                    "%d samples differ, mean square %g",
        seed, plan->slots[CTS_SLOT_INPUT].format->name,
        plan->slots[CTS_SLOT_OUTPUT].format->name, warp->filter,
        warp->antialias, warp->address[0], n_over, error);
    g_test_fail ();
  }
}

static void
check_job (guint seed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  const int width = g_rand_int_range (rand, 2, seed % 8 ? 100 : 8);
  const int height = g_rand_int_range (rand, 2, seed % 8 ? 60 : 8);
  const CtsLayout in = layout_of (random_format (rand), width, height);
  const CtsLayout out =
      layout_of (seed % 2 ? in.format->name : random_format (rand),
          g_rand_int_range (rand, 30, 90), g_rand_int_range (rand, 17, 40));
  CtsSettings settings;
  randomise (&settings, rand, &in);
  g_autoptr (CtsRemapTable) map = NULL;
  if (seed >= N_JOBS && seed % 7 == 0) {
    map = wavy_map_new (40, 30, &in);
    settings.map = map;
  } else if (seed >= N_JOBS)
    add_camera (&settings, rand, &in);
  g_autoptr (GError) error = NULL;
  CtsPlan *plan = cts_plan_new (&settings, &in, &out, &error);
  g_assert_no_error (error);

  CtsFrame tight = noise_new (&in, 0), padded = noise_new (&in, 509), dst[2];
  for (int i = 0; i < 2; i++) {
    const CtsCpuLevel level = i ? CTS_CPU_BEST : CTS_CPU_PLAIN;
    const char *kernel = i ? "warp-" : "warp-c";
    int n_over;
    dst[i] = frame_resample (plan, level, 1, &tight, kernel);
    CtsFrame again = frame_resample (plan, level, 3, &padded, kernel);
    g_assert_cmpfloat (compare (&out, &dst[i], &again, 0, &n_over), ==, 0);
    frame_clear (&again);
  }
  check_agreement (plan, dst, seed);
  frame_clear (&dst[0]);
  frame_clear (&dst[1]);
  frame_clear (&tight);
  frame_clear (&padded);
  cts_plan_unref (plan);
}

static void
test_random_jobs (void)
{
  for (guint seed = 0; seed < N_JOBS; seed++)
    check_job (seed);
}

static void
test_random_cameras (void)
{
  for (guint seed = N_JOBS; seed < 2 * N_JOBS; seed++)
    check_job (seed);
}

/* Alpha weighs three other planes: of bytes in GBRA, and of floats in linear
 * light. Every other pair of jobs gives alpha a stride of its own. */
static void
test_planar_alpha (void)
{
  const CtsLayout in = layout_of ("GBRA", 70, 40);
  for (guint seed = 0; seed < 80; seed++) {
    g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
    CtsSettings settings;
    randomise (&settings, rand, &in);
    settings.linear_light = (int) (seed & 1);
    g_autoptr (CtsPlan) plan = cts_plan_new (&settings, &in, &in, NULL);
    CtsFrame tight = noise_new (&in, 0), padded = noise_new (&in, 509);
    CtsFrame src = tight;
    if (seed & 2) {
      src.data[3] = padded.data[3];
      src.stride_bytes[3] = padded.stride_bytes[3];
    }
    CtsFrame dst[2] = { frame_resample (
                            plan, CTS_CPU_PLAIN, 1, &tight, "warp-c"),
      frame_resample (plan, CTS_CPU_BEST, 1, &src, "warp-") };
    check_agreement (plan, dst, seed);
    frame_clear (&dst[0]);
    frame_clear (&dst[1]);
    frame_clear (&tight);
    frame_clear (&padded);
  }
}

/* The reduced copy of a deep picture with alpha has planes of two sizes. */
static void
test_reduced_alpha (void)
{
  const CtsLayout in = layout_of ("RGB10A2_LE", 320, 200),
                  out = layout_of ("RGB10A2_LE", 61, 37);
  for (guint seed = 0; seed < 40; seed++) {
    g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
    CtsSettings settings;
    randomise (&settings, rand, &in);
    settings.filter = CTS_FILTER_LINEAR + seed % 5;
    settings.antialias = TRUE;
    settings.read_mode = CTS_READ_AUTO;
    settings.address = CTS_ADDRESS_WRAP;
    settings.zoom = g_rand_double_range (rand, .1, .3);
    settings.src_corners.count = 0;
    g_autoptr (CtsPlan) plan = cts_plan_new (&settings, &in, &out, NULL);
    g_assert_true (plan->mapping != &plan->steps[0]);

    CtsFrame src = noise_new (&in, 0);
    CtsFrame dst[2] = { frame_resample (plan, CTS_CPU_PLAIN, 1, &src, ""),
      frame_resample (plan, CTS_CPU_BEST, 1, &src, "") };
    check_agreement (plan, dst, seed);
    frame_clear (&src);
    frame_clear (&dst[0]);
    frame_clear (&dst[1]);
  }
}

/* Footprints that are @length long and a few samples wide, as near a horizon.
 * The middle ones lie on the picture, and the others reach it from beyond. */
static void
check_scatter (guint i, int side, double length, int limit)
{
  static const char *const formats[] = { "NV12", "RGBA", "RGB", "GBR_10LE",
    "YUY2", "GRAY8", "GBRA", "RGB10A2_LE" };
  const char *format = formats[i % G_N_ELEMENTS (formats)];
  const CtsLayout in = layout_of (format, side, side),
                  out = layout_of (format, 22, 6);
  const double x = .6 * length, y = .8 * length;
  CtsSettings settings;
  cts_settings_init (&settings);
  settings.filter = CTS_FILTER_LINEAR + i % 5;
  settings.address = CTS_ADDRESS_WRAP + i / 8 % 4;
  settings.matrix_inverse = TRUE;
  settings.matrix = (CtsNumbers){ 9,
    { 2.4, x, .4 * side - 2 * x, -1.8, y, .6 * side - 2 * y, 0, 0, 1 } };
  g_autoptr (CtsPlan) plan = cts_plan_new (&settings, &in, &out, NULL);

  CtsFrame src = noise_new (&in, 0);
  CtsFrame dst[2] = { frame_resample (plan, CTS_CPU_PLAIN, 1, &src, "warp-c"),
    frame_resample (plan, CTS_CPU_BEST, 1, &src, "warp-") };
  int n_over;
  compare (&out, &dst[0], &dst[1], limit, &n_over);
  if (n_over)
    g_test_fail_printf (
        "job %u, %g long: %d samples differ", i, length, n_over);
  frame_clear (&src);
  frame_clear (&dst[0]);
  frame_clear (&dst[1]);
}

/* Both draw the same places, until floats are too coarse to tell them apart:
 * then each estimate has noise of its own. */
static void
test_scatter (void)
{
  for (guint i = 0; i < 32; i++) {
    check_scatter (i, 600, 400, 1);
    check_scatter (i, 2, 1e6, 16);
  }
}

/* Views of a sphere's pole, whose long footprints pass over it. */
static void
test_pole_footprints (void)
{
  static const char *const formats[] = { "NV12", "RGBA", "P010_10LE" };
  for (guint i = 0; i < 15; i++) {
    const char *format = formats[i % G_N_ELEMENTS (formats)];
    const CtsLayout in = layout_of (format, 1024, 64),
                    out = layout_of (format, 10 + 8 * (int) (i / 5), 10);
    CtsSettings settings;
    cts_settings_init (&settings);
    settings.filter = CTS_FILTER_LINEAR + i % 5;
    settings.input_projection = CTS_INPUT_EQUIRECT;
    settings.pitch = i % 2 ? 88 : -88;
    g_autoptr (CtsPlan) plan = cts_plan_new (&settings, &in, &out, NULL);

    CtsFrame src = noise_new (&in, 0);
    CtsFrame dst[2] = { frame_resample (plan, CTS_CPU_PLAIN, 1, &src, ""),
      frame_resample (plan, CTS_CPU_BEST, 1, &src, "") };
    check_agreement (plan, dst, i);
    frame_clear (&src);
    frame_clear (&dst[0]);
    frame_clear (&dst[1]);
  }
}

/* Returns whether every pass is direct. Some rows are inside the picture, and
 * some meet its edge. */
static gboolean
check_direct (const char *from, const char *to, gboolean premultiplied)
{
  const CtsLayout in = layout_of (from, 331, 90), out = layout_of (to, 301, 70);
  CtsSettings settings;
  cts_settings_init (&settings);
  settings.filter = CTS_FILTER_LINEAR;
  settings.antialias = FALSE;
  settings.premultiplied_alpha = premultiplied;
  settings.crop_left = settings.crop_top = 6;
  settings.rotation = 7;
  settings.zoom = 1.2;
  g_autoptr (CtsPlan) plan = cts_plan_new (&settings, &in, &out, NULL);

  CtsFrame src = noise_new (&in, 0);
  CtsFrame dst[2] = { frame_resample (plan, CTS_CPU_PLAIN, 1, &src, "warp-c"),
    frame_resample (plan, CTS_CPU_BEST, 1, &src, "warp-") };
  check_agreement (plan, dst, 0);
  frame_clear (&src);
  frame_clear (&dst[0]);
  frame_clear (&dst[1]);

  gboolean direct = TRUE;
  for (int p = 0; p < plan->mapping->n_passes; p++)
    direct &=
        cts_bilinear8_of (plan->mapping, &plan->mapping->passes[p]).n_planes >
        0;
  return direct;
}

static void
test_direct_rows (void)
{
  static const char *const pairs[][2] = { { "GRAY8", "GRAY8" },
    { "NV12", "NV21" }, { "I420", "YV12" }, { "RGBx", "xBGR" },
    { "RGBx", "ARGB" }, { "BGRA", "RGBx" }, { "RGBP", "GBR" } };
  for (guint i = 0; i < G_N_ELEMENTS (pairs); i++)
    g_assert_true (check_direct (pairs[i][0], pairs[i][1], FALSE));
  g_assert_true (check_direct ("RGBA", "ABGR", TRUE));
  g_assert_false (check_direct ("RGBA", "ABGR", FALSE));

  for (guint i = 0; plain_format_nth (i); i++)
    for (guint o = 0; plain_format_nth (o); o++)
      if (plain_format_nth (i)->components[0].bits == 8 &&
          plain_format_nth (o)->components[0].bits == 8)
        check_direct (
            plain_format_nth (i)->name, plain_format_nth (o)->name, TRUE);
}

/* The middle of a small view at @yaw and @pitch of a grey picture, whose left
 * half is 200 and whose right half is 40. */
static int
view_halves (CtsCpuLevel level, CtsInputProjection projection, double input_fov,
    double yaw, double pitch)
{
  const CtsLayout in = layout_of ("GRAY8", 64, 32),
                  out = layout_of ("GRAY8", 9, 9);
  CtsSettings settings;
  cts_settings_init (&settings);
  settings.filter = CTS_FILTER_LINEAR;
  settings.antialias = FALSE;
  settings.input_projection = projection;
  settings.input_fov = input_fov;
  settings.fov = 10;
  settings.yaw = yaw;
  settings.pitch = pitch;
  g_autoptr (CtsPlan) plan = cts_plan_new (&settings, &in, &out, NULL);
  CtsFrame src = noise_new (&in, 0);
  g_assert (src.data[0]);
  for (int i = 0; i < in.width * in.height; i++)
    src.data[0][i] = i % in.width < in.width / 2 ? 200 : 40;
  CtsFrame dst = frame_resample (plan, level, 1, &src, "warp-");
  const int code = code_at (&dst, out.format->components[0], 4, 4);
  frame_clear (&src);
  frame_clear (&dst);
  return code;
}

static void
test_overlap_and_poles (void)
{
  for (int i = 0; i < 2; i++) {
    const CtsCpuLevel level = i ? CTS_CPU_BEST : CTS_CPU_PLAIN;
    /* The rear lens's share rises evenly from 70 to 110 degrees. */
    for (int yaw = 60; yaw <= 120; yaw += 5)
      g_assert_cmpint (view_halves (level, CTS_INPUT_DUAL_FISHEYE, 220, yaw, 0),
          ==, 40 + 4 * CLAMP (yaw - 70, 0, 40));
    /* A quarter of a row from a pole, a quarter comes from its far side. */
    for (int up = -1; up <= 1; up += 2)
      g_assert_cmpint (view_halves (level, CTS_INPUT_EQUIRECT, 360, 90,
                           up * (90 - 180. / 32 / 4)),
          ==, 80);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/warps/random-jobs", test_random_jobs);
  g_test_add_func ("/warps/random-cameras", test_random_cameras);
  g_test_add_func ("/warps/planar-alpha", test_planar_alpha);
  g_test_add_func ("/warps/reduced-alpha", test_reduced_alpha);
  g_test_add_func ("/warps/scatter", test_scatter);
  g_test_add_func ("/warps/pole-footprints", test_pole_footprints);
  g_test_add_func ("/warps/direct-rows", test_direct_rows);
  g_test_add_func ("/warps/overlap-and-poles", test_overlap_and_poles);
  return g_test_run ();
}

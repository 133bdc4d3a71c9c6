/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Transfers, primaries and tone mapping, held to the standards' formulas and to
 * published figures. */
#include "element/suites.h"

#include "rig/cube.h"
#include "rig/rig.h"
#include "support/program.h"

#include <glib/gstdio.h>
#include <math.h>

#define TOLERANCE (1.5 / 255)
#define WHITE 203

#define FRAME "P016_LE,width=16,height=8,colorimetry="
#define PQ FRAME "bt2100-pq"
#define HLG FRAME "bt2100-hlg"
#define SDR FRAME "bt709"
#define RAMP "P010_10LE,width=1024,height=2"
#define BARS ",width=16,height=16"
#define TO_SDR ",format=NV12"
#define TO_PQ ",colorimetry=bt2100-pq"
#define TO_HLG ",colorimetry=bt2100-hlg"

/* Formulas */

static double
pq (double nits)
{
  const double y = pow (nits / 10000, 0.1593017578125);
  return pow ((0.8359375 + 18.8515625 * y) / (1 + 18.6875 * y), 78.84375);
}

static double
nits_of_pq (double signal)
{
  const double e = pow (signal, 1 / 78.84375);
  return 10000 *
      pow ((e - 0.8359375) / (18.8515625 - 18.6875 * e), 1 / 0.1593017578125);
}

static double
hlg (double nits)
{
  const double scene = pow (nits / 1000, 1 / 1.2);
  return scene <= 1 / 12.
      ? sqrt (3 * scene)
      : 0.17883277 * log (12 * scene - 0.28466892) + 0.55991073;
}

/* What BT.2390 makes of @nits, for a peak that comes down @from @to. */
static double
eetf (double nits, double from, double to)
{
  const double e = MIN (pq (nits) / pq (from), 1), top = pq (to) / pq (from);
  const double knee = 1.5 * top - 0.5, t = (e - knee) / (1 - knee);

  if (top >= 1 || e <= knee)
    return MIN (nits, to);
  return nits_of_pq (pq (from) *
      ((2 * t * t * t - 3 * t * t + 1) * knee +
          (t * t * t - 2 * t * t + t) * (1 - knee) +
          (3 * t * t - 2 * t * t * t) * top));
}

/* The signal that shows a grey of @nits. */
static double
signal_of (const GstVideoInfo *info, double nits, double white)
{
  switch (info->colorimetry.transfer) {
    case GST_VIDEO_TRANSFER_SMPTE2084:
      return pq (nits);
    case GST_VIDEO_TRANSFER_ARIB_STD_B67:
      return hlg (nits);
    case GST_VIDEO_TRANSFER_GAMMA10:
      return nits / white;
    default:
      return pow (nits / white, 1 / 2.4);
  }
}

/* Frames. Signals are R'G'B' from 0 to 1, or Y' with Cb and Cr about 0. */

static RefImage *
new_flat (const GstVideoInfo *info, const double signals[3])
{
  RefImage *image = ref_image_new (info);
  int offset[4], scale[4];

  gst_video_color_range_offsets (
      info->colorimetry.range, info->finfo, offset, scale);
  for (int c = 0; c < 3; c++) {
    const RefComponent *plane = &image->components[c];
    for (int i = 0; i < plane->width * plane->height; i++)
      plane->codes[i] = round (offset[c] + scale[c] * signals[c]);
  }
  return image;
}

static RefImage *
new_grey (const GstVideoInfo *info, double signal)
{
  const double other = GST_VIDEO_INFO_IS_RGB (info) ? signal : 0;
  return new_flat (info, (double[]){ signal, other, other });
}

static RefImage *
convert (Rig *rig, const RefImage *input)
{
  g_autoptr (GstBuffer) output = rig_push (rig, buffer_of_image (input));
  return output ? image_of_buffer (output, &rig->job.out) : NULL;
}

/* Takes both images, and compares the first sample of each component. */
static void
expect_result (Rig *rig, RefImage *given, RefImage *wanted)
{
  g_autoptr (RefImage) input = given;
  g_autoptr (RefImage) want = wanted;
  g_autoptr (RefImage) got = convert (rig, input);

  for (int c = 0; got && c < 3; c++)
    if (fabs (got->components[c].codes[0] - want->components[c].codes[0]) >
        TOLERANCE * ref_max_code (&want->info, c))
      fail_test ("%s: from %g, component %d is %g, not %g", rig->text,
          input->components[0].codes[0], c, got->components[c].codes[0],
          want->components[c].codes[0]);
}

static void
expect_grey (Rig *rig, double in_nits, double out_nits)
{
  const GstVideoInfo *in = &rig->job.in, *out = &rig->job.out;
  double white = 0;

  g_object_get (rig->scaler, "reference-white", &white, NULL);
  expect_result (rig, new_grey (in, signal_of (in, in_nits, white)),
      new_grey (out, signal_of (out, out_nits, white)));
}

static Rig *
start (const Route *route, const char *in, const char *asked,
    const char *properties)
{
  g_autoptr (Rig) rig = rig_new_with (route, "", properties);

  if (!rig)
    return NULL;
  g_object_set (rig->scaler, "dither", FALSE, NULL);
  g_autoptr (GstCaps) caps = rig_negotiate (rig, in, asked);
  return caps ? g_steal_pointer (&rig) : NULL;
}

/* Greys */

/* From libplacebo's pl_tone_map_sample(), with the report's knee. */
static void
test_published_curve (const Route *route)
{
  static const double nits[][2] = { { 10, 10 }, { 26, 26 }, { 100, 99.4 },
    { 203, 159 }, { 400, 193.6 }, { 1000, 203 } };
  static const char *const jobs[][2] = {
    { "P010_10LE,width=16,height=8" TO_PQ, ",format=RGB" },
    { PQ, TO_SDR ",width=8" },
    { HLG, ",format=RGBx" },
    { PQ, ",colorimetry=bt709" },
  };

  for (guint j = 0; j < G_N_ELEMENTS (jobs); j++) {
    g_autoptr (Rig) rig = start (route, jobs[j][0], jobs[j][1], "");
    for (guint i = 0; rig && i < G_N_ELEMENTS (nits); i++)
      expect_grey (rig, nits[i][0], nits[i][1]);
  }
}

static void
test_peaks (const Route *route)
{
  static const struct {
    const char *in, *asked, *properties;
    double from, to;
  } rows[] = {
    { PQ, TO_SDR, "", 1000, WHITE },
    { PQ MASTER ("4000"), TO_SDR, "", 4000, WHITE },
    { PQ LIGHT ("400:100") MASTER ("4000"), TO_SDR, "", 400, WHITE },
    { PQ LIGHT ("10000:100"), TO_SDR, "", 10000, WHITE },
    { PQ LIGHT ("400:100"), TO_SDR, "peak-luminance=4000", 4000, WHITE },
    { PQ, TO_SDR, "reference-white=100", 1000, 100 },
    { PQ, TO_SDR, "tone-mapping=clip", WHITE, WHITE },
    { HLG MASTER ("4000"), TO_SDR, "", 1000, WHITE },

    /* Bad metadata falls to the next source. */
    { PQ LIGHT ("0:0") MASTER ("4000"), TO_SDR, "", 4000, WHITE },
    { PQ LIGHT ("10001:0") MASTER ("400"), TO_SDR, "", 400, WHITE },
    { PQ LIGHT ("65936:100") MASTER ("4000"), TO_SDR, "", 4000, WHITE },
    { PQ LIGHT ("-400:100") MASTER ("4000"), TO_SDR, "", 4000, WHITE },
    { PQ LIGHT ("400") MASTER ("4000"), TO_SDR, "", 4000, WHITE },
    { PQ LIGHT ("\"\"") MASTER ("4000"), TO_SDR, "", 4000, WHITE },
    { PQ ",content-light-level=(int)400", TO_SDR, "", 1000, WHITE },
    { PQ LIGHT ("bright:dim") MASTER ("0"), TO_SDR, "", 1000, WHITE },
    { PQ MASTER ("20000"), TO_SDR, "", 1000, WHITE },
    { PQ ",mastering-display-info=(string)1:2:3", TO_SDR, "", 1000, WHITE },
    { PQ ",mastering-display-info=(string)1:2:3:4:5:6:7:8:4000:1", TO_SDR, "",
        1000, WHITE },

    { PQ, TO_HLG, "", 1000, 1000 },
    { PQ MASTER ("4000"), TO_HLG, "", 4000, 1000 },
    { HLG, TO_PQ, "", 1000, 1000 },
    { PQ LIGHT ("4000:400"), LIGHT ("600:300"), "", 4000, 600 },
    { PQ LIGHT ("4000:400"), MASTER ("600"), "", 4000, 600 },
    { PQ LIGHT ("600:300"), ",width=8", "peak-luminance=4000", 4000, 4000 },
    { SDR, TO_PQ, "", WHITE, WHITE },
    { SDR, TO_HLG, "", WHITE, WHITE },
    { SDR, TO_PQ, "reference-white=100", 100, 100 },
    { FRAME "2:3:0:0", TO_PQ, "", WHITE, WHITE },
    { FRAME "2:3:99:99", TO_PQ, "", WHITE, WHITE },
    { SDR, ",colorimetry=2:3:1:1", "", WHITE, WHITE },
  };

  for (guint r = 0; r < G_N_ELEMENTS (rows); r++) {
    g_autoptr (Rig) rig =
        start (route, rows[r].in, rows[r].asked, rows[r].properties);
    for (int stops = 0; rig && stops < 8; stops++) {
      const double nits = ldexp (rows[r].from, -stops);
      expect_grey (rig, nits, eetf (nits, rows[r].from, rows[r].to));
    }
  }
}

static void
test_new_peak_applies_at_once (const Route *route)
{
  static const int peaks[] = { 400, 4000, 1000, 10000, 400 };
  static const struct {
    const char *asked;
    double peak;
  } outputs[] = { { TO_SDR, WHITE }, { TO_HLG, 1000 },
    { LIGHT ("1000:100"), 1000 } };

  for (guint o = 0; o < G_N_ELEMENTS (outputs); o++) {
    g_autoptr (Rig) rig = start (route, PQ, outputs[o].asked, "");
    for (guint i = 0; rig && i < G_N_ELEMENTS (peaks); i++) {
      g_autoptr (GstCaps) caps =
          caps_with_peak (gst_video_info_to_caps (&rig->job.in), peaks[i]);
      const double nits = MIN (outputs[o].peak, peaks[i]);

      gst_harness_push_event (rig->harness, gst_event_new_caps (caps));
      expect_grey (rig, nits, eetf (nits, peaks[i], outputs[o].peak));
    }
  }
}

static void
test_gamma_modes (const Route *route)
{
  const double gamma = pow (.2, 2.4);
  const struct {
    const char *in, *asked, *properties;
    double want; /* of a signal of 0.2 */
  } rows[] = {
    { PQ, TO_SDR, "gamma-mode=none", .2 },
    { SDR, TO_PQ, "gamma-mode=none primaries-mode=none", .2 },
    { SDR, ",format=RGB,colorimetry=sRGB", "", .2 },
    { SDR, ",format=RGB,colorimetry=sRGB", "gamma-mode=remap",
        1.055 * pow (gamma, 1 / 2.4) - .055 },
    { SDR, ",colorimetry=2:3:8:1", "gamma-mode=remap", pow (gamma, 1 / 2.8) },
    { SDR, ",colorimetry=bt601", "gamma-mode=remap", .2 },
  };

  for (guint r = 0; r < G_N_ELEMENTS (rows); r++) {
    g_autoptr (Rig) rig =
        start (route, rows[r].in, rows[r].asked, rows[r].properties);
    if (rig)
      expect_result (rig, new_grey (&rig->job.in, .2),
          new_grey (&rig->job.out, rows[r].want));
  }
}

static void
test_ramps_rise (const Route *route)
{
  static const char *const jobs[][2] = {
    { RAMP TO_PQ, TO_SDR },
    { RAMP TO_PQ, ",format=RGB" },
    { RAMP TO_PQ, ",colorimetry=bt709" },
    { RAMP TO_PQ MASTER ("10000"), ",colorimetry=bt709" },
    { RAMP TO_PQ MASTER ("4000"), TO_HLG },
    { RAMP TO_HLG, TO_SDR },
    { RAMP TO_HLG, ",colorimetry=bt709" },
    { RAMP TO_HLG, TO_PQ },
  };

  for (guint j = 0; j < G_N_ELEMENTS (jobs); j++) {
    g_autoptr (Rig) rig = start (route, jobs[j][0], jobs[j][1], "");
    if (!rig)
      return;
    g_autoptr (RefImage) input = new_grey (&rig->job.in, 0);
    for (int i = 0; i < 2 * 1024; i++)
      input->components[0].codes[i] = i % 1024;

    g_autoptr (RefImage) got = convert (rig, input);
    const int n_ramps = GST_VIDEO_INFO_IS_RGB (&rig->job.out) ? 3 : 1;
    for (int c = 0; got && c < n_ramps; c++) {
      const double *codes = got->components[c].codes;
      for (int x = 1; x < 1024; x++)
        if (codes[x] < codes[x - 1] || codes[x] > codes[x - 1] + 4)
          fail_test ("%s: code %d gives %g, after %g", rig->text, x, codes[x],
              codes[x - 1]);
      g_assert_cmpfloat (
          codes[1023] - codes[0], >, .6 * ref_max_code (&got->info, c));
    }
  }
}

/* Colours */

/* BT.709's @rgb, as a BT.2020 signal in SDR or in PQ. The matrix is
 * that of Recommendation BT.2087. */
static void
to_bt2020 (const double rgb[3], gboolean to_pq, double wide[3])
{
  static const double matrix[3][3] = { { 0.6274, 0.3293, 0.0433 },
    { 0.0691, 0.9195, 0.0114 }, { 0.0164, 0.0880, 0.8956 } };

  for (int r = 0; r < 3; r++) {
    double light = 0;
    for (int c = 0; c < 3; c++)
      light += matrix[r][c] * pow (rgb[c], 2.4);
    wide[r] = to_pq ? pq (WHITE * light) : pow (light, 1 / 2.4);
  }
}

static RefImage *
new_color (const GstVideoInfo *info, const double rgb[3])
{
  double kr = 0, kb = 0;

  if (!gst_video_color_matrix_get_Kr_Kb (info->colorimetry.matrix, &kr, &kb))
    return new_flat (info, rgb);
  const double y = kr * rgb[0] + (1 - kr - kb) * rgb[1] + kb * rgb[2];
  return new_flat (info,
      (double[]){
          y, (rgb[2] - y) / (2 - 2 * kb), (rgb[0] - y) / (2 - 2 * kr) });
}

static void
test_primaries (const Route *route)
{
  static const double colors[][3] = { { .1, 189 / 255., .1 }, { .9, .6, .5 },
    { .2, .3, .8 } };

  for (guint i = 0; i < G_N_ELEMENTS (colors); i++) {
    g_autoptr (Rig) narrows =
        start (route, FRAME "bt2020", ",colorimetry=bt709", "");
    g_autoptr (Rig) to_rgb = start (route, FRAME "bt2020", ",format=RGB", "");
    g_autoptr (Rig) widens = start (route, SDR, ",colorimetry=bt2020", "");
    g_autoptr (Rig) relabels =
        start (route, SDR, ",colorimetry=bt2020", "primaries-mode=none");
    const double *rgb = colors[i];
    double wide[3];

    if (!narrows || !to_rgb || !widens || !relabels)
      return;
    to_bt2020 (rgb, FALSE, wide);
    expect_result (narrows, new_color (&narrows->job.in, wide),
        new_color (&narrows->job.out, rgb));
    expect_result (to_rgb, new_color (&to_rgb->job.in, wide),
        new_color (&to_rgb->job.out, rgb));
    expect_result (widens, new_color (&widens->job.in, rgb),
        new_color (&widens->job.out, wide));
    expect_result (relabels, new_color (&relabels->job.in, rgb),
        new_color (&relabels->job.out, rgb));
  }
}

/* SMPTE 170M's red, in BT.709's light, is 0.9395, 0.0178 and -0.0016. */
static void
test_sd_primaries (const Route *route)
{
  static const double red[3] = { 1, 0, 0 };
  const double converted[3] = { pow (.9395, 1 / 2.4), pow (.0178, 1 / 2.4), 0 };

  for (int fast = 0; fast < 2; fast++) {
    g_autoptr (Rig) rig = start (
        route, FRAME "bt601", ",format=RGB", fast ? "primaries-mode=fast" : "");
    if (rig)
      expect_result (rig, new_color (&rig->job.in, red),
          new_color (&rig->job.out, fast ? converted : red));
  }
}

/* The first sample is on a bar. */
static void
test_border (const Route *route)
{
  static const double orange[3] = { 1, 128 / 255., 0 };
  g_autoptr (Rig) kept = start (route, PQ, BARS, "border-color=0xffff8000");
  g_autoptr (Rig) mapped =
      start (route, PQ, TO_SDR BARS, "border-color=0xffff8000");
  g_autoptr (Rig) white = start (route, HLG, BARS, "border-color=0xffffffff");
  double wide[3];

  if (!kept || !mapped || !white)
    return;
  to_bt2020 (orange, TRUE, wide);
  expect_result (
      kept, new_grey (&kept->job.in, .3), new_color (&kept->job.out, wide));
  expect_result (mapped, new_grey (&mapped->job.in, .3),
      new_color (&mapped->job.out, orange));
  expect_grey (white, 10, WHITE);
  g_object_set (white->scaler, "reference-white", 100., NULL);
  expect_grey (white, 10, 100);
}

/* Tables */

static void
set_cube (Rig *rig, const char *text)
{
  g_autofree char *path = temporary_cube (text);

  g_object_set (rig->scaler, "lut-file", path, NULL);
  g_unlink (path);
}

static void
test_lut_is_the_conversion (const Route *route)
{
  g_autoptr (Rig) rig = start (route, PQ, ",format=I420", "");

  if (!rig)
    return;
  set_cube (rig, "LUT_1D_SIZE 2\n0 0 0\n0.5 0.5 0.5\n");
  expect_result (
      rig, new_grey (&rig->job.in, .6), new_grey (&rig->job.out, .3));
}

/* The table keeps black and white, and tints the other corners. Trilinear
 * gives each corner an eighth of mid-grey. */
static void
test_lut_keeps_greys (const Route *route)
{
  g_autoptr (Rig) rig = start (route, "RGBx,width=16,height=8", "", "");

  if (!rig)
    return;
  set_cube (rig,
      "LUT_3D_SIZE 2\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 0\n0 1 0\n1 1 "
      "1\n");
  for (int code = 0; code < 256; code += 15)
    expect_result (rig, new_grey (&rig->job.in, code / 255.),
        new_grey (&rig->job.out, code / 255.));
  scaler_set_properties (rig->scaler, "lut-interpolation=trilinear");
  expect_result (rig, new_grey (&rig->job.in, .5),
      new_flat (&rig->job.out, (double[]){ .5, .5, .25 }));
}

/* Highlights */

/* Of light in BT.2020, in degrees. */
static double
ictcp_hue (const double nits[3])
{
  const double l =
      pq ((1688 * nits[0] + 2146 * nits[1] + 262 * nits[2]) / 4096);
  const double m = pq ((683 * nits[0] + 2951 * nits[1] + 462 * nits[2]) / 4096);
  const double s = pq ((99 * nits[0] + 309 * nits[1] + 3688 * nits[2]) / 4096);
  return atan2 (
             17933 * l - 17390 * m - 543 * s, 6610 * l - 13613 * m + 7003 * s) *
      180 / G_PI;
}

/* Returns the luminance that a lamp of @nits is shown with. */
static double
show_lamp (Rig *rig, const double nits[3])
{
  static const double to_bt2020[3][3] = { { .6274, .3293, .0433 },
    { .0691, .9195, .0114 }, { .0164, .0880, .8956 } };
  g_autoptr (RefImage) input = new_flat (
      &rig->job.in, (double[]){ pq (nits[0]), pq (nits[1]), pq (nits[2]) });
  g_autoptr (RefImage) got = convert (rig, input);
  double shown[3] = { 0 };

  for (int i = 0; got && i < 9; i++)
    shown[i / 3] += to_bt2020[i / 3][i % 3] * WHITE *
        pow (got->components[i % 3].codes[0] / 4095, 2.4);
  /* Clipping turns some by 50 degrees. */
  const double turn = remainder (ictcp_hue (shown) - ictcp_hue (nits), 360);
  if (fabs (turn) > 15)
    fail_test ("%g, %g, %g nits turns by %.1f degrees", nits[0], nits[1],
        nits[2], turn);
  return .2627 * shown[0] + .678 * shown[1] + .0593 * shown[2];
}

static void
test_highlights_keep_hue_and_shading (const Route *route)
{
  static const double lamps[][3] = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 },
    { 1, .3, 0 }, { 1, .7, .1 }, { 0, 1, 1 }, { .1, .3, 1 }, { 1, 0, 1 },
    { 1, .7, .5 } };
  g_autoptr (Rig) rig =
      start (route, "GBR_12LE,width=16,height=8,colorimetry=1:1:14:7",
          ",format=GBR_12LE,colorimetry=1:1:5:1", "");

  for (guint i = 0; rig && i < G_N_ELEMENTS (lamps); i++) {
    double before = 0;
    for (int step = 8; step >= 0; step--) {
      const double peak = 1000 * exp2 (-.5 * step);
      const double now = show_lamp (rig,
          (double[]){
              peak * lamps[i][0], peak * lamps[i][1], peak * lamps[i][2] });
      if (now < 1.001 * before)
        fail_test ("lamp %u is no brighter at %.0f nits", i, peak);
      before = now;
    }
  }
}

void
add_color_space_tests (void)
{
  add_test_on_both_backends ("/spaces/published-curve", test_published_curve);
  add_test_on_both_backends ("/spaces/peaks", test_peaks);
  add_test_on_both_backends ("/spaces/new-peak", test_new_peak_applies_at_once);
  add_test_on_both_backends ("/spaces/gamma-modes", test_gamma_modes);
  add_test_on_both_backends ("/spaces/ramps", test_ramps_rise);
  add_test_on_both_backends (
      "/spaces/highlights", test_highlights_keep_hue_and_shading);
  add_test_on_both_backends ("/spaces/primaries", test_primaries);
  add_test_on_both_backends ("/spaces/sd-primaries", test_sd_primaries);
  add_test_on_both_backends ("/spaces/border", test_border);
  add_test_on_both_backends (
      "/spaces/lut/converts", test_lut_is_the_conversion);
  add_test_on_both_backends ("/spaces/lut/greys", test_lut_keeps_greys);
}

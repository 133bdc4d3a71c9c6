/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What tensors hold: every type and layout, with and without regions. */
#include "element/suites.h"

#include "rig/tensor.h"
#include "support/job.h"
#include "support/program.h"

#define IMAGENET \
  " tensor-mean=<0.485,0.456,0.406> tensor-std=<0.229,0.224,0.225>"
#define N_BOXES ((int) G_N_ELEMENTS (boxes))

/* For a frame of 96x64. */
static const CtsRegion boxes[] = {
  { 8, 6, 40, 30 },
  { 0, 0, 96, 64 },
  { 11, 7, 24, 20 }, /* a copy */
  { 10.25, 20.6, 33.3, 17.9 },
  { 50, 31, 1, 1 },
  { 70.3, 12.3, .41, .33 },
  { 31, 2, 3, 60 },
  { -12, -7.5, 40, 30 },
  { 80, 50, 30.5, 30 },
  { 95.5, 10, 8, 8 },
  { -300, -200, 700, 500 },
  { 20, 20, 0, 10 },
  { 20, 20, 10, -4 },
  { 96, 0, 20, 20 },
  { -50, -50, 20, 20 },
};

static const char *const types[] = { "float32", "float16", "uint8" };

static void
check_job (const Route *route, const char *text, TensorSpec spec,
    const CtsRegion *regions, int count)
{
  g_autoptr (Rig) rig = tensor_rig_new (route);

  if (!rig)
    return;
  if (regions)
    set_regions (rig->scaler, regions, count);
  tensor_rig_set_job (rig, text, spec);
  /* The tolerance of a warp that reduces is one for photographs. */
  g_autoptr (RefImage) input = pattern_new (
      g_regex_match_simple ("rotation|projection", text, 0, 0) ? PATTERN_SCENE
                                                               : PATTERN_NOISE,
      &rig->job.in, count);
  g_autoptr (GstBuffer) output = rig_push (rig, buffer_of_image (input));

  for (int first = 0; first < count; first += spec.n_items) {
    if (first > 0) {
      gst_clear_buffer (&output);
      output = gst_harness_try_pull (rig->harness);
    }
    if (!tensor_check (rig, spec, input, regions ? regions + first : NULL,
            MIN (spec.n_items, count - first), output))
      return;
  }
  g_assert_cmpuint (gst_harness_buffers_in_queue (rig->harness), ==, 0);
}

static void
test_types_and_layouts (const Route *route)
{
  static const char *const rows[][2] = {
    { "NV12 96x64 -> RGBP 24x20 border-color=0xff204080", IMAGENET },
    { "NV12 96x64 -> RGBP 37x21 tensor-channels=bgr", IMAGENET },
    { "NV12 96x64 -> GRAY8 23x19", " tensor-mean=<0.5> tensor-std=<-0.5>" },
    { "GBR 96x64 -> RGBP 40x21 tensor-channels=bgr", IMAGENET },
    { "RGBx 96x64 -> RGBP 20x36 tensor-channels=bgr video-direction=90r",
        IMAGENET },
    { "NV12 96x64 -> GRAY8 24x19", " tensor-mean=<0.5>" },
    { "NV12 1600x900 -> RGBP 32x32 tensor-channels=bgr", IMAGENET },
    { "RGBx 96x64 -> RGBP 96x64", " tensor-std=<0.0039>" },
    { "NV12 480x270 -> RGBP 76x60 rotation=9 tensor-channels=bgr", IMAGENET },
    { "RGBx 480x270 -> GRAY8 76x60 rotation=9", " tensor-mean=<0.5>" },
    { "RGB 1600x900 -> GRAY8 32x32", " tensor-mean=<0.5>" },
  };

  for (guint r = 0; r < (program_is_quick () ? 1 : G_N_ELEMENTS (rows)); r++)
    for (guint i = 0; i < 2 * G_N_ELEMENTS (types); i++) {
      g_autofree char *text =
          g_strconcat (rows[r][0], i / 2 < 2 ? rows[r][1] : "", NULL);

      check_job (route, text,
          (TensorSpec){ types[i / 2], (int) i % 2, 1 + (int) r % 2 }, NULL, 1);
      if (r < 3)
        check_job (route, text, (TensorSpec){ types[i / 2], (int) i % 2, 6 },
            boxes, N_BOXES);
    }
}

static void
check_rows (const Route *route, const char *const *rows,
    const CtsRegion *regions, int count)
{
  guint turn = 0;

  for (; *rows; rows++) {
    g_autoptr (GPtrArray) jobs = job_expand (*rows);

    for (guint j = 0; j < (program_is_quick () ? 1 : jobs->len); j++, turn++) {
      const char *text = jobs->pdata[j];
      const TensorSpec spec = { types[turn % 3], (int) turn % 2,
        turn % 5 < 4 ? count + 1 : 1 };

      check_job (route, text, spec, NULL, 1);
      check_job (route, text, spec, regions, count);
    }
  }
}

static void
test_formats (const Route *route)
{
  check_rows (route,
      (const char *[]){ EVERY_FORMAT " 96x64 -> RGBP 24x20",
          "NV12|P010_10LE|GRAY8 96x64 full|limited -> GRAY8 24x20 full",
          "RGB|GBR_10LE 96x64 -> GRAY8 24x20 bt601",
          "I420 95x63 bt601|bt2020 " SITES " -> RGBP 24x20", NULL },
      boxes, N_BOXES);
}

static void
test_settings (const Route *route)
{
#define SMALL "NV12 96x64 -> RGBP 24x20 "
  check_rows (route,
      (const char *[]){ SMALL EVERY_FILTER " antialias=true|false",
          SMALL "border-color=0xff727272 address-mode=" ADDRESSES
                " fit=contain|cover|stretch",
          SMALL "address-mode=wrap address-mode-y=auto|mirror align-x=0",
          SMALL "video-direction=" DIRECTIONS, SMALL "zoom=0.7|1.6 pan-x=2.5",
          SMALL "rotation=20 border-color=0xff4080c0 address-mode=" ADDRESSES,
          SMALL "rotation=-70 " EVERY_FILTER " antialias=false",
          SMALL "texture-memory=array rotation=0|10",
          SMALL "linear-light=true rotation=0|10", SMALL "lut-file=3d|both",
          "NV12 96x64 par:4/3 -> RGBP 24x20 par:1/1",
          "RGBA|VUYA 96x64 -> RGBP 24x20 rotation=0|10",
          "P010_10LE 96x64 bt2020 pq|hlg primaries:bt2020 -> RGBP 24x20 srgb "
          "primaries:bt709",
          "P010_10LE 96x64 bt2020 pq|hlg primaries:bt709 -> RGBP 24x20 srgb "
          "primaries:bt709 rotation=10",
          /* At the gamut's edge, a stretched kernel has no bound on a sample.
           */
          "P010_10LE 96x64 bt2020 pq|hlg primaries:bt2020 -> RGBP 24x20 srgb "
          "primaries:bt709 rotation=10 antialias=false",
          NULL },
      boxes, N_BOXES);
}

static void
test_views (const Route *route)
{
  static const CtsRegion circles[] = { { 0, 0, 96, 64 }, { 10, 4, 56.5, 56 } };

  check_rows (route,
      (const char *[]){
          "P010_10LE 96x64 bt2020 pq primaries:bt2020 -> RGBP 24x20 srgb "
          "primaries:bt709 input-projection=fisheye pitch=20",
          "NV12 96x64 -> RGBP 40x30 input-projection=equirect|dual-fisheye|eac "
          "yaw=80",
          NULL },
      circles, G_N_ELEMENTS (circles));
}

/* Sizes as a detector and a classifier have them, and strong reductions. */
static void
test_large (const Route *route)
{
  static const CtsRegion large[] = { { 100, 50, 60, 71 }, { 0, 0, 960, 540 },
    { 700.5, 300, 400, 333 }, { 3, 500, 900, 9 } };

  if (program_is_quick ())
    g_test_skip ("too slow for a quick run");
  else
    check_rows (route,
        (const char *[]){ "NV12 960x540 -> RGBP 224x224|7x5",
            "RGB 960x540 -> RGBP 130x70 fit=stretch filter-mode=linear|area",
            NULL },
        large, G_N_ELEMENTS (large));
}

/* On a GPU, such items are made in strips. */
static void
test_enlarged (const Route *route)
{
  static const char *const jobs[] = {
    "NV12 640x360 -> RGBP 1284x1000 border-color=0xff204080",
    "GBR 640x360 -> RGBP 1284x1000 read-mode=normalized-float",
    "NV12 640x360 -> GRAY8 1284x1000 read-mode=normalized-float",
  };

  if (program_is_quick ()) {
    g_test_skip ("too slow for a quick run");
    return;
  }
  for (int i = 0; i < 2 * (int) G_N_ELEMENTS (jobs); i++)
    check_job (
        route, jobs[i / 2], (TensorSpec){ types[i % 2], i == 1, 1 }, NULL, 1);
}

/* Rounding to 8 bits would leave errors of half a code. */
static void
test_floats_are_not_rounded (const Route *route)
{
  const TensorSpec spec = { "float32", FALSE, 1 };
  g_autoptr (GPtrArray) jobs =
      job_expand ("NV12|RGBx|P010_10LE 960x540 -> RGBP 32x18|320x180");
  g_autoptr (Rig) rig = tensor_rig_new (route);

  for (guint i = 0; rig && i < (program_is_quick () ? 1 : jobs->len); i++) {
    rig->most_error = .3;
    tensor_rig_set_job (rig, jobs->pdata[i], spec);
    g_autoptr (RefImage) input = pattern_new (PATTERN_NOISE, &rig->job.in, i);
    g_autoptr (GstBuffer) output = rig_push (rig, buffer_of_image (input));

    tensor_check (rig, spec, input, NULL, 1, output);
  }
}

void
add_tensor_pixel_tests (void)
{
  add_test_on_every_route ("/tensor/types", test_types_and_layouts);
  add_test_on_both_backends ("/tensor/formats", test_formats);
  add_test_on_both_backends ("/tensor/settings", test_settings);
  add_test_on_both_backends ("/tensor/views", test_views);
  add_test_on_both_backends ("/tensor/large", test_large);
  add_test_on_both_backends ("/tensor/enlarged", test_enlarged);
  add_test_on_both_backends ("/tensor/unrounded", test_floats_are_not_rounded);
}

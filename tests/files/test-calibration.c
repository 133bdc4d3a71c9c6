/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Calibration files of every kind, clean, untidy and broken. */
#include <glib/gstdio.h>
#include <string.h>

#include "comma.h"
#include "files/calibration/read.h"

#define K "[500.5, 0, 320.25, 0, 501, 240, 0, 0, 1]"
#define D4 "[-0.25, 0.125, 0.001, 0.002]"
#define D5 "[-0.25, 0.125, 0.001, 0.002, 0]"
#define KD "K: " K "\nD: " D5 "\n"
#define TURN "[0, 1, 0, -1, 0, 0, 0, 0, 1]"
#define VIEW "[400, 0, 300, -9, 0, 410, 200, 0, 0, 0, 1, 0]"
#define LOOSE(before, is, after) \
  before "fx" is "500.5" after before "fy" is "501" after before "cx" is \
         "320.25" after before "cy" is "240" after
#define LOOSE_D(before, is, after) \
  before "k1" is "-0.25" after before "k2" is "0.125" after before "p1" is \
         "0.001" after before "p2" is "0.002" after
#define LOOSE_FISHEYE(before, a, b, c, d) \
  before a ": -0.25\n" before b ": 0.125\n" before c ": 0.001\n" before d \
           ": 0.002\n"
#define OTHER "[9, 0, 9, 0, 9, 9, 0, 0, 1]"

/* Each holds K and D4 for its last camera. */
static const struct {
  guint camera;
  gboolean fisheye, sized, rectified;
  const char *text;
} samples[] = {
  { 0, FALSE, TRUE, FALSE,
      "%YAML:1.0\n# caf\xc3\xa9\ntime: \"5 o\\'clock\"\n"
      "imageSize: { width:640, height:480 }\ncamera_matrix: !!opencv-matrix\n"
      "  rows: 3\n  cols:3\n  dt: d\n  data: [ 5.005e+002, 0., 320.25, 0.,\n"
      "    501., 240., 0., 0., 1. ]\ndist_coeffs: " D5 "\n" },
  { 0, FALSE, TRUE, FALSE,
      "<?xml version=\"1.0\"?>\n<!-- caf\xc3\xa9 -->\n"
      "<opencv_storage><cameraResolution>640 480</cameraResolution>\n"
      "<cameraMatrix_std_dev>1 2 3 4</cameraMatrix_std_dev>\n<cameraMatrix "
      "type_id=\"opencv-matrix\"><rows>3</rows><cols>3</cols><data>500.5 0 "
      "320.25"
      "\n<!-- x -->0 501 240 0 0 "
      "1</data></cameraMatrix><dist_coeffs><_>-0.25</_>"
      "<_>0.125</_><_>0.001</_><_>0.002</_><_>0</_></dist_coeffs>"
      "</opencv_storage>\n" },
  { 0, FALSE, TRUE, FALSE,
      "// caf\xc3\xa9\n{\"url\": \"a//b\", \"rms\": NaN,\n"
      "/* height\nfirst */ \"resolution\": [480.0, 640.0], \"e\": [[], {}],\n"
      "\"mtx\": " K ", \"dist\": [" D5 "]}\n" },
  { 1, FALSE, FALSE, FALSE,
      "%YAML 1.2\n---\nM2: " K "\nD2: " D5 "\nM1: " OTHER "\nD1: []\nR: " TURN
      "\nT: [1, 2, 3]\n" },
  { 1, FALSE, TRUE, TRUE,
      "image_size: [640, 480]\nK1: " OTHER "\nD1: []\nK2: " K "\nD2: " D5
      "\nR: " OTHER "\nT: [1, 2, 3]\nR2: " TURN "\nP2: " VIEW },
  { 0, FALSE, FALSE, FALSE, KD "k1: 3\nR: " TURN "\nP: " TURN "\n" },
  { 0, FALSE, TRUE, TRUE,
      "image_width: 640\nimage_height: 480\n"
      "camera_matrix: {data: " K "}\ndistortion_model: plumb_bob\nD: " D4
      "\nrectification_matrix: " TURN "\nprojection_matrix: " VIEW "\n---\n" },
  { 1, TRUE, TRUE, FALSE,
      "cam10:\n  <<: &a {resolution: [640, 480], "
      "distortion_model: fov}\n  camera_model: pinhole\n  distortion_model: "
      "equidistant\n  intrinsics: [500.5, 501, 320.25, 240]\n  "
      "distortion_coeffs: " D4
      "\ncam2:\n  <<: *a\n  intrinsics: [1, 2, 3, 4]\n" },
  { 0, TRUE, TRUE, FALSE,
      "{\"camera_model\": \"Omni\", \"distortion_model\": "
      "null, \"calib_dimension\": {\"w\": 640, \"h\": 480}, "
      "\"asymmetrical\": \"true\", \"calib_params\": {\"camera_matrix\": []}, "
      "\"fisheye_params\": "
      "{\"camera_matrix\": [[500.5, 0, 320.25], [0, 501, 240], [0, 0, 1]], "
      "\"distortion_coeffs\": " D4 "}}" },
  { 1, TRUE, TRUE, FALSE,
      "# caf\xc3\xa9: 2\n7 OPENCV_FISHEYE 640 480 500.5 501 "
      "320.75 240.5 -0.25 0.125 0.001 0.002\n3 SIMPLE_RADIAL 9 9 1 2 3 4\n" },
  { 0, FALSE, TRUE, FALSE,
      LOOSE ("", ": ", "\n") LOOSE_D ("", ": ", "\n") "w: 640\nh: 480\n" },
  { 0, FALSE, FALSE, FALSE,
      "%YAML:1.0\nrows: 6\ncols: 9\n" LOOSE ("Camera.", ":", "\n")
          LOOSE_D ("Camera.", ": ", "\n") },
  { 1, TRUE, TRUE, FALSE,
      "Camera.type: KannalaBrandt8\nCamera.width: 640\nCamera.height: "
      "480\n" LOOSE ("Camera1.", ": 1", "\n") LOOSE ("Camera2.", ": ", "\n")
          LOOSE_FISHEYE ("Camera2.", "k1", "k2", "k3", "k4") },
  { 0, FALSE, TRUE, FALSE,
      "image_width: 640\nimage_height: 480\ndistortion_parameters:\n" LOOSE_D (
          "  ", ": ", "\n") "projection_parameters:\n" LOOSE ("  ", ": ",
          "\n") },
  { 0, TRUE, FALSE, FALSE,
      "model_type: KANNALA_BRANDT\nprojection_parameters:\n"
      "  mu: 500.5\n  mv: 501\n  u0: 320.25\n  v0: 240\n" LOOSE_FISHEYE (
          "  ", "k2", "k3", "k4", "k5") },
  { 0, FALSE, TRUE, TRUE,
      "Camera: {model: perspective, fx: 400, fy: 410, cx: 300, cy: 200, k1: 0, "
      "cols: 640, rows: 480}\n"
      "Rectifier:\n  K_left: " K "\n  D_left: " D5 "\n  R_left: " TURN "\n" },
  { 1, FALSE, FALSE, TRUE,
      "left_K: " OTHER "\nleft_D: []\nright_K: " K "\nright_D: " D5
      "\nR1: " TURN "\nP1: " OTHER "\nR2: " TURN "\nP2: " VIEW "\n" },
  { 0, FALSE, TRUE, TRUE,
      "calib_time: 09-Jan-2012 13:58:50\nS_02: 6.4e+02 4.8e+02\n"
      "K_02: 500.5 0 320.25 0 501 240 0 0 1\nD_02: -0.25 0.125 0.001 0.002 0\n"
      "R_02: 0 0 1 0 1 0 -1 0 0\nT_02: 1 2 3\nS_rect_02: 600 400\nR_rect_02: 0 "
      "1 0 -1 0 0 0 0 1\n"
      "P_rect_02: 400 0 300 -9 0 410 200 0 0 0 1 0\n" },
  { 1, FALSE, TRUE, TRUE,
      "# oST caf\xc3\xa9\n[image]\nwidth\n9\nheight\n9\n[stereo/left]\ncamera "
      "matrix\n"
      "9 0 9\n0 9 9\n0 0 1\ndistortion\n0 0 0 0 "
      "0\n[image]\nwidth\n640\nheight\n480\n[stereo/right]\n"
      "camera matrix\n500.5 0 320.25\n0 501 240\n0 0 1\ndistortion\n-0.25 "
      "0.125 0.001 0.002 0\n"
      "rectification\n0 1 0\n-1 0 0\n0 0 1\nprojection\n400 0 300 -9\n0 410 "
      "200 0\n0 0 1 0\n" },
  { 0, FALSE, TRUE, FALSE,
      "; caf\xc3\xa9\n[camera] \nwidth = 640 # pixels\nheight = 480\n" LOOSE (
          "", "=", " \n")
          LOOSE_D ("  ", " = ", "\n") "[other]\nbaseline=120\n" },
  { 0, FALSE, FALSE, FALSE, "K = " K "\nD = -0.25 0.125 0.001 0.002 0\n" },
  { 1, FALSE, TRUE, FALSE,
      "{\"cameraData\": [[3, {\"intrinsicMatrix\": " OTHER
      ", \"distortionCoeff\": " D5 "}],\n"
      "[1, {\"intrinsicMatrix\": " K ", \"distortionCoeff\": " D5
      ", \"width\": 640, \"height\": 480}]]}" },
  { 0, FALSE, TRUE, FALSE, KD "image_shape: [480, 640, 3]\n" },
  { 0, FALSE, TRUE, TRUE,
      "width: 1280\nheight: 960\nK: [500.5, 0, 330.25, 0, 501, 260, 0, 0, "
      "1]\nD: " D5 "\nR: " TURN
      "\nP: [400, 0, 310, 0, 0, 410, 220, 0, 0, 0, 1, 0]\n"
      "roi: {x_offset: 10, y_offset: 20, width: 640, height: 480}\n" },
};

static char *folder;

static void
expect_sample (guint i, const char *data, gssize size)
{
  static const double camera[9] = { 500.5, 0, 320.25, 0, 501, 240, 0, 0, 1 };
  static const double distortion[14] = { -.25, .125, .001, .002 };
  static const double turn[9] = { 0, 1, 0, -1, 0, 0, 0, 0, 1 };
  static const double view[9] = { 400, 0, 300, 0, 410, 200, 0, 0, 1 };
  g_autofree char *name =
      g_strdup_printf ("%s/\xc3\xa9t\xc3\xa9 %u", folder, i);
  g_autoptr (GError) error = NULL;
  CtsLens lens;

  g_assert_true (g_file_set_contents (name, data, size, NULL));
  g_autoptr (CtsCalibration) file = cts_calibration_read (name, &error);
  g_unlink (name);
  g_assert_no_error (error);
  cts_calibration_get_lens (
      file, samples[i].camera, CTS_LENS_NONE, &lens, &error);
  g_assert_no_error (error);
  g_assert_cmpint (lens.model == CTS_LENS_FISHEYE, ==, samples[i].fisheye);
  g_assert_cmpint (lens.width, ==, samples[i].sized ? 640 : 0);
  g_assert_cmpint (lens.height, ==, samples[i].sized ? 480 : 0);
  g_assert_cmpint (lens.has_projection, ==, samples[i].rectified);
  g_assert_cmpint (lens.has_rectification, ==, samples[i].rectified);
  for (int j = 0; j < 14; j++)
    g_assert_cmpfloat (lens.distortion[j], ==, distortion[j]);
  for (int j = 0; j < 9; j++) {
    g_assert_cmpfloat (lens.camera[j], ==, camera[j]);
    g_assert_cmpfloat (
        lens.rectification[j], ==, samples[i].rectified * turn[j]);
    g_assert_cmpfloat (lens.projection[j], ==, samples[i].rectified * view[j]);
  }
}

static void
test_kinds (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (samples); i++) {
    const char *text = samples[i].text;
    g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
    g_autofree char *crlf = g_strjoinv ("\r\n", lines);
    g_autofree char *marked = g_strconcat ("\xef\xbb\xbf", crlf, NULL);
    g_autoptr (GString) upper = g_string_ascii_up (g_string_new (text));
    g_autofree char *spaced = g_strjoinv ("\n\n", lines);
    gsize size;
    g_autofree char *latin =
        g_convert (text, -1, "ISO-8859-1", "UTF-8", NULL, NULL, NULL);
    g_autofree char *wide =
        g_convert (marked, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL);

    expect_sample (i, text, -1);
    expect_sample (i, marked, -1);
    expect_sample (i, spaced, -1);
    /* JSON's own words have one spelling. */
    g_string_replace (upper, "NULL", "null", 0);
    g_string_replace (upper, "NAN", "NaN", 0);
    expect_sample (i, upper->str, -1);
    expect_sample (i, latin, -1);
    expect_sample (i, wide, size);
  }
}

static void
test_locale (void)
{
  with_decimal_comma (folder, test_kinds);
}

/* A NULL @cause expects success. */
static void
expect (const char *text, guint camera, CtsLensModel model, const char *cause)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (CtsCalibration) file =
      cts_calibration_parse (text, strlen (text), "cam", &error);
  CtsLens lens = { 0 };

  if (file)
    cts_calibration_get_lens (file, camera, model, &lens, &error);
  if (!cause) {
    g_assert_no_error (error);
    g_assert_cmpint (lens.model, ==, model);
    return;
  }
  g_assert_error (error, CTS_ERROR, CTS_ERROR_SETTINGS);
  if (!g_str_has_prefix (error->message, "cam: ") ||
      !strstr (error->message, cause))
    g_error ("wanted \"%s\" in \"%s\"", cause, error->message);
}

static void
test_choices (void)
{
  expect ("K: " K "\nD: " D4, 0, CTS_LENS_NONE, "set lens-model");
  expect ("K: " K "\nD: " D4, 0, CTS_LENS_FISHEYE, NULL);
  expect ("K: " K "\nD: " D4, 0, CTS_LENS_PINHOLE, NULL);
  expect ("fisheye_model: 1\nK: " K "\nD: " D4, 0, CTS_LENS_PINHOLE,
      "lens-model is pinhole");
  expect (LOOSE ("", ": ", "\n") LOOSE_FISHEYE ("", "k1", "k2", "k3", "k4"), 0,
      CTS_LENS_NONE, "set lens-model");
  expect (KD, 0, CTS_LENS_FISHEYE, "lens-model is fisheye");
  expect (KD, 1, CTS_LENS_NONE, "lens-camera is 1");
}

static void
test_broken (void)
{
  static const char *const cases[][2] = {
    { "a: 1", "no calibration found" },
    { "\nK: " K, "line 2: K has no distortion" },
    { "K: [1, 2]", "K has 2 numbers" },
    { "K: [0, 0, 0, 0, 0, 0, 0, 0, 0]", "not calibrated" },
    { "K: [5, 0, 0, 0, 5, 0, 3, 2, 1]", "by rows" },
    { "K: [[1, 2], [3]]", "rows differ" },
    { "K: {rows: 3, cols: 4, data: " K "}", "K: line 1: data has 9" },
    { "K: " K "\nD: [1, 2, 3]", "line 2: D has 3" },
    { "K: [1,\n  .nan]", "K: line 2: \".nan\"" },
    { "{\"K\": [1,\n\nNaN]}", "K: line 3: \"NaN\"" },
    { "<s><K>\n1\n0,5\n1\n</K></s>", "K: line 3: \"0,5\" has a comma" },
    { KD "K: " OTHER, "line 3: K disagrees with K on line 1" },
    { "{\"K\": " K ",\n\"K\": " OTHER "}", "line 2: K disagrees" },
    { KD "image_width: 640", "image_width has no height" },
    { KD "dim: [640.5, 480]", "dim must be two whole" },
    { KD "resolution: 720p", "resolution must be" },
    { KD "camera_model: omni", "camera_model \"omni\"" },
    { KD "input_vertical_stretch: 1.5", "input_vertical_stretch" },
    { KD "x: [1\ny: 2", "line 4: bad YAML" },
    { "a:\n\tb: 1", "line 2: bad YAML: indent with spaces" },
    { "a: 1\nK:\xc2\xa0[1]", "line 2: K has 1" },
    { "a: &a [*a]", "alias *a" },
    { "{\n\"a\": 1\n\"b\": 2}", "line 3: bad JSON" },
    { "{\n\"a\": [1", "line 2: bad JSON" },
    { "{}\n{}", "line 2: bad JSON: The document root must not be followed" },
    { "<a>\n<b></a>", "line 2: bad XML" },
    { "fx: 5\nfy: 5\ncx: 3\n", "line 1: fx has no cy" },
    { LOOSE ("", ": ", "\n"), "fx has no distortion" },
    { LOOSE ("", ": ", "\n") LOOSE_D ("", ": ", "\n") "model: fisheye",
        "line 7: p1 is not 0" },
    { "camera_type: ds\nintrinsics:\n" LOOSE (" ", ": ", "\n"),
        "camera_type \"ds\"" },
    { KD "R: " TURN, "line 3: R may be a rectification or a pose" },
    { KD "R1: " TURN "\nP1: " VIEW, "line 3: R1 would change the map" },
    { "[a]\nfx=1\nfx=2\n", "the same key twice" },
    { "[a]\nfx=1\nstray\n", "bad INI" },
    { "[a]\n" LOOSE ("", "=", "\n") "k1=0,5\n", "k1: \"0,5\" has a comma" },
    { "[image]\n640\n", "line 2: these numbers have no name" },
    { "\x80\x04\x95", "a Python pickle" },
    { "PK\x03\x04 and no more", "bad .npz archive" },
    { "1 FOV 9 9 1 1 1 1 1", "\"FOV\"" },
    { "#\n1 PINHOLE 9 9 1 1 1", "line 2: PINHOLE takes 4" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    expect (cases[i][0], 0, CTS_LENS_NONE, cases[i][1]);
}

static CtsLens
read_lens (const char *text, guint camera)
{
  g_autoptr (CtsCalibration) file =
      cts_calibration_parse (text, strlen (text), "cam", NULL);
  CtsLens lens;

  g_assert_true (
      cts_calibration_get_lens (file, camera, CTS_LENS_NONE, &lens, NULL));
  return lens;
}

static void
test_gyroflow (void)
{
  const CtsLens lens = read_lens ("calib_dimension: {w: 600, h: 400}\ncrop: 2\n"
                                  "fisheye_params: {camera_matrix: " K
                                  ", distortion_coeffs: " D4 "}",
      0);

  g_assert_cmpfloat (lens.camera[0], ==, 250.25);
  g_assert_cmpfloat (lens.camera[4], ==, 250.5);
  g_assert_cmpfloat (lens.camera[2], ==, 300);
  g_assert_cmpfloat (lens.camera[5], ==, 200);
}

static void
test_sensor_modes (void)
{
#define SECTION(name) "[" name "]\n" LOOSE ("", "=", "\n") "k1=0.1\n"
  static const char text[] =
      SECTION ("LEFT_CAM_HD") SECTION ("RIGHT_CAM_HD") SECTION ("LEFT_CAM_VGA");

  for (guint i = 0; i < 3; i++) {
    const CtsLens lens = read_lens (text, i);
    g_assert_cmpint (lens.width, ==, i < 2 ? 1280 : 672);
    g_assert_true (lens.is_sensor_mode);
  }
}

static void
expect_nested (const char *head, const char *open, const char *close, int count,
    const char *cause)
{
  g_autoptr (GString) text = g_string_new (head);

  for (int i = 0; i < 2 * count; i++)
    g_string_append (text, i < count ? open : close);
  expect (text->str, 0, CTS_LENS_PINHOLE, cause);
}

static void
test_limits (void)
{
  expect_nested (KD "x: ", "[", "]", 63, NULL);
  expect_nested (KD "x: ", "[", "]", 64, "64 levels");
  expect_nested (KD "x: ", "[", "]", 1000000, "64 levels");
  expect_nested ("", "[", "]", 1000000, "64 levels");
  expect_nested ("", "<a>", "</a>", 100000, "64 levels");
  expect_nested ("[", "0,", "0,", 600000, "values");
  expect_nested (KD, "#       ", "       \n", 1 << 20, "16 MiB");

  g_autoptr (GString) bomb = g_string_new ("a0: &a0 {x: 1}\n");
  for (int i = 1; i < 60; i++) {
    g_string_append_printf (bomb, "a%d: &a%d {", i, i);
    for (int j = 0; j < 30; j++)
      g_string_append_printf (bomb, "x%d: *a%d, ", j, i - 1);
    g_string_append (bomb, "}\n");
  }
  expect (bomb->str, 0, CTS_LENS_NONE, "too many keys");
  expect_nested (bomb->str, KD, "", 1, NULL);
  expect_nested (
      bomb->str, "K: [[*a59]]", "", 1, "K: line 61: expected a list");
}

static void
test_damage (void)
{
  static const char bytes[] = "{}[]<>/\\\"':,&*!%#-. \n\t019e\xff";
  g_autoptr (GRand) rand = g_rand_new_with_seed (5);

  for (int round = 0; round < 20000; round++) {
    const char *text = samples[round % G_N_ELEMENTS (samples)].text;
    g_autofree char *data = g_strdup (text);
    g_autoptr (GError) error = NULL;
    int size = strlen (text);
    CtsLens lens;

    for (int n = g_rand_int_range (rand, 1, 4); n > 0; n--)
      data[g_rand_int_range (rand, 0, size)] =
          bytes[g_rand_int_range (rand, 0, sizeof bytes)];
    if (round % 7 == 0)
      size = g_rand_int_range (rand, 0, size);
    g_autoptr (CtsCalibration) file =
        cts_calibration_parse (data, size, "cam", &error);
    if (file &&
        cts_calibration_get_lens (file, 0, CTS_LENS_NONE, &lens, &error)) {
      g_assert_true (lens.camera[0] > 0 && lens.camera[4] > 0);
    } else {
      g_assert_error (error, CTS_ERROR, CTS_ERROR_SETTINGS);
      g_assert_true (g_utf8_validate (error->message, -1, NULL));
    }
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/calibration/kinds", test_kinds);
  g_test_add_func ("/calibration/locale", test_locale);
  g_test_add_func ("/calibration/choices", test_choices);
  g_test_add_func ("/calibration/broken", test_broken);
  g_test_add_func ("/calibration/gyroflow", test_gyroflow);
  g_test_add_func ("/calibration/sensor-modes", test_sensor_modes);
  g_test_add_func ("/calibration/limits", test_limits);
  g_test_add_func ("/calibration/damage", test_damage);

  folder = g_dir_make_tmp ("cts-calibration-XXXXXX", NULL);
  g_assert_nonnull (folder);
  int status = g_test_run ();
  g_rmdir (folder);
  g_free (folder);
  return status;
}

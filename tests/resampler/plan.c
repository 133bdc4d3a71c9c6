/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What plans accept, refuse and choose. */
#include "suites.h"

#include "frame.h"
#include "support/job.h"
#include "support/program.h"

#include <math.h>
#include <string.h>

typedef struct {
  CtsSettings settings;
  CtsLayout in, out;
} Request;

static Request
good_request (void)
{
  RefJob job = job_parse ("NV12 64x48 -> 32x32");

  return (Request){ job.settings, resampler_layout (&job.in),
    resampler_layout (&job.out) };
}

static void
expect_refusal (const Request *request, const char *change, CtsError code,
    const char *named)
{
  g_autoptr (GError) error = NULL;
  CtsPlan *plan =
      cts_plan_new (&request->settings, &request->in, &request->out, &error);

  if (plan) {
    fail_test ("%s was accepted", change);
    cts_plan_unref (plan);
  } else if (!g_error_matches (error, CTS_ERROR, (int) code) ||
      !strstr (error->message, named)) {
    fail_test ("%s should give error %d naming '%s', not %d: %s", change, code,
        named, error ? error->code : -1, error ? error->message : "none");
  }
}

#define REFUSES(change, code, named) \
  G_STMT_START \
  { \
    Request r = good_request (); \
    change; \
    expect_refusal (&r, #change, code, named); \
  } \
  G_STMT_END

static void
test_bad_settings (void)
{
  REFUSES (r.settings.align_x = NAN, CTS_ERROR_SETTINGS, "align-x");
  REFUSES (r.settings.align_x = -0.01, CTS_ERROR_SETTINGS, "align-x");
  REFUSES (r.settings.align_y = 1.01, CTS_ERROR_SETTINGS, "align-y");
  REFUSES (r.settings.align_y = INFINITY, CTS_ERROR_SETTINGS, "align-y");
  REFUSES (r.settings.filter = 99, CTS_ERROR_SETTINGS, "filter-mode");
  REFUSES (r.settings.address = CTS_ADDRESS_SAME, CTS_ERROR_SETTINGS,
      "address-mode");
  REFUSES (r.settings.address_y = 99, CTS_ERROR_SETTINGS, "address-mode-y");
  REFUSES (r.settings.read_mode = 99, CTS_ERROR_SETTINGS, "read-mode");
  REFUSES (r.settings.fit = 99, CTS_ERROR_SETTINGS, "fit");
  REFUSES (r.settings.direction = 8, CTS_ERROR_SETTINGS, "video-direction");
  REFUSES (
      r.settings.texture_memory = 99, CTS_ERROR_SETTINGS, "texture-memory");
  REFUSES (
      r.settings.input_projection = 99, CTS_ERROR_SETTINGS, "input-projection");
  REFUSES (r.settings.output_projection = 99, CTS_ERROR_SETTINGS,
      "output-projection");
  REFUSES (r.settings.lens.model = CTS_LENS_PINHOLE, CTS_ERROR_SETTINGS,
      "lens-file");
}

typedef struct {
  const char *settings; /* for job_expand() */
  const char *names; /* the message holds each of these words */
} Refusal;

static void
expect_refusals (const Refusal *row, gboolean bad_in_itself)
{
  g_autofree char *text =
      g_strconcat ("NV12 64x48 -> 32x32 ", row->settings, NULL);
  g_autoptr (GPtrArray) jobs = job_expand (text);
  g_auto (GStrv) names = g_strsplit (row->names, " ", -1);

  for (guint j = 0; j < jobs->len; j++) {
    const char *job = jobs->pdata[j];
    Request request = good_request ();
    RefJob parsed = job_parse (job);
    g_autoptr (CtsRemapTable) map =
        parsed.points ? resampler_map_new (parsed.points) : NULL;
    g_autoptr (GError) error = NULL;

    request.settings = parsed.settings;
    request.settings.map = map;
    if (cts_settings_check (&request.settings, &error) == bad_in_itself)
      fail_test (
          "%s: the check alone %s", job, error ? error->message : "passes");
    for (char **name = names; *name; name++) {
      expect_refusal (&request, job, CTS_ERROR_SETTINGS, *name);
      if (error && !strstr (error->message, *name))
        fail_test ("%s: '%s' does not name %s", job, error->message, *name);
    }
  }
}

#define BAD_CORNERS \
  "<0,0,9,0,9,9>|<0,0,9,0,9,9,0,9,1>|<0,0,nan,0,9,9,0,9>|<0,0,9,0,9,inf,0,9>|" \
  "<0,0,5,5,9,9,0,9>|<0,0,9,0,9,0,0,9>|<0,0,9,0,0,9,9,9>|<0,0,9,0,2,2,0,9>"

static void
test_bad_values (void)
{
  static const Refusal rows[] = {
    { "crop-left=-1|nan|inf", "crop-left" },
    { "crop-right=-1|nan|inf", "crop-right" },
    { "crop-top=-1|nan|inf", "crop-top" },
    { "crop-bottom=-1|nan|inf", "crop-bottom" },
    { "zoom=0|-1|nan|inf", "zoom" },
    { "rotation=nan|inf", "rotation" },
    { "pan-x=nan|-inf", "pan-x" },
    { "pan-y=nan|inf", "pan-y" },
    { "yaw=nan|inf", "yaw" },
    { "pitch=nan|inf", "pitch" },
    { "roll=nan|inf", "roll" },
    { "input-yaw=nan|inf", "input-yaw" },
    { "input-pitch=nan|inf", "input-pitch" },
    { "input-roll=nan|inf", "input-roll" },
    { "fov=-1|361|nan", "fov" },
    { "input-fov=-1|361|nan", "input-fov" },
    { "lens-balance=-2|-0.5|1.1|nan", "lens-balance" },
    { "max-anisotropy=0|17", "max-anisotropy" },
    { "matrix=<1>|<1,0,0,0,1,0,0>|<1,0,0,0,1,0,0,0,1,0>|<1,0,nan,0,1,0>|"
      "<inf,0,0,0,1,0>|<0,0,0,0,0,0>|<1,2,0,2,4,0>|<1,0,0,0,1,0,0,0,0>|"
      "<0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9> matrix-inverse=false|true",
        "matrix" },
    { "input-circle=<9,9>|<9,9,0>|<nan,9,9>", "input-circle" },
    { "src-corners=" BAD_CORNERS, "src-corners" },
    { "dest-corners=" BAD_CORNERS, "dest-corners" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++)
    expect_refusals (&rows[i], TRUE);
}

static void
test_bad_combinations (void)
{
  static const Refusal rows[] = {
    { "crop-left=32|100 crop-right=32", "crop-left crop-right" },
    { "crop-top=40 crop-bottom=8|8.5", "crop-top crop-bottom" },
    { "crop-left=0.5 crop-right=0.5 normalized-coords=true", "crop-left" },
    { "window:16x16+8+8 crop-top=16", "crop-top" },
    { "matrix=<1,0,0,0,1,0> src-corners=<0,0,9,0,9,9,0,9>",
        "matrix src-corners" },
    { "matrix=<1,0,0,0,1,0> dest-corners=<0,0,9,0,9,9,0,9>",
        "matrix dest-corners" },
    { "lens-file=barrel map-file=waves", "lens-file map-file" },
    { "lens-file=barrel input-projection=equirect|fisheye",
        "lens-file input-projection" },
    { "map-file=waves input-projection=dual-fisheye",
        "map-file input-projection" },
    { "lens-file=wide", "1920x1080 64x48" },
    { "input-projection=equirect fov=180|200", "fov" },
    { "input-projection=equirect output-projection=stereographic fov=360",
        "fov" },
    { "input-fov=180", "input-fov" },
    { "input-projection=cubemap|eac input-fov=90", "input-fov" },
    { "input-projection=cubemap|eac texture-memory=mipmap", "texture-memory" },
    { "input-projection=eac crop-top=40", "input-projection" },
    { "input-projection=flat|equirect|dual-fisheye input-circle=<9,9,9>",
        "input-circle input-projection" },
    { "input-projection=fisheye input-circle=<9,9,9,9,9,9>", "input-circle" },
    { "output-projection=flat|stereographic|fisheye top-angle=10",
        "top-angle output-projection" },
    { "output-projection=equirect top-angle=-10", "top-angle bottom-angle" },
    { "output-projection=cylindrical bottom-angle=-90", "bottom-angle" },
    { "texture-memory=mipmap read-mode=element-type",
        "texture-memory read-mode" },
    { "texture-memory=mipmap filter-mode=point|cubic|mitchell|lanczos|area",
        "texture-memory filter-mode" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++)
    expect_refusals (&rows[i], FALSE);
}

/* Each must be refused, whoever is blamed, or else give a map that is finite.
 */
static void
test_extremes (void)
{
  g_autoptr (GPtrArray) jobs = job_expand (
      "NV12 64x48 -> 32x32 zoom=1e-300|1|1e300 pan-x=0|1e300 rotation=0|1e300 "
      "matrix=<>|<1e300,0,0,0,1e300,0>|<1e-300,0,0,0,1e-300,0,0,0,1e-300>");

  for (guint j = 0; j < jobs->len; j++) {
    RefJob job = job_parse (jobs->pdata[j]);
    g_autoptr (GError) error = NULL;
    CtsPlan *plan = resampler_plan_new (&job, &error);
    double in[2] = { 0, 0 };

    if (plan && cts_plan_unmap_point (plan, (double[]){ 3, 5 }, in) &&
        !isfinite (in[0] + in[1]))
      fail_test ("%s: the map is not finite", (char *) jobs->pdata[j]);
    if (!plan)
      g_assert_error (error, CTS_ERROR, CTS_ERROR_SETTINGS);
    g_clear_pointer (&plan, cts_plan_unref);
  }
}

static void
test_bad_windows (void)
{
  static const CtsRect windows[] = { { -1, 0, 8, 8 }, { 60, 0, 8, 8 },
    { 0, 41, 8, 8 }, { 0, 0, -8, 8 }, { G_MAXINT, 0, 8, 8 } };

  for (guint i = 0; i < G_N_ELEMENTS (windows); i++) {
    Request request = good_request ();
    g_autoptr (GError) error = NULL;

    request.settings.crop_meta = windows[i];
    g_assert_null (
        cts_plan_new (&request.settings, &request.in, &request.out, &error));
    g_assert_true (error && strstr (error->message, "crop meta"));
  }
}

static void
test_bad_layouts (void)
{
  REFUSES (r.in.format = NULL, CTS_ERROR_LAYOUT, "format");
  REFUSES (r.out.format = NULL, CTS_ERROR_LAYOUT, "format");
  REFUSES (r.in.width = 0, CTS_ERROR_LAYOUT, "0x48");
  REFUSES (r.out.height = -1, CTS_ERROR_LAYOUT, "32x-1");
  REFUSES (r.in.width = 32769, CTS_ERROR_LAYOUT, "32769");
  REFUSES (r.out.height = G_MAXINT, CTS_ERROR_LAYOUT, "2147483647");
  REFUSES (r.in.width = r.in.height = 16385, CTS_ERROR_LAYOUT, "16385");
  REFUSES (r.in.par_n = 0, CTS_ERROR_LAYOUT, "aspect");
  REFUSES (r.out.par_d = 0, CTS_ERROR_LAYOUT, "aspect");
}

static void
test_mixed_fields (void)
{
  g_autoptr (GPtrArray) jobs =
      job_expand ("NV12|RGBA 64x48 interleaved|alternate -> 32x32 "
                  "rotation=1|90|-90");
  g_autoptr (GPtrArray) turns =
      job_expand ("NV12|YUY2 64x48 interleaved|alternate -> 32x32 "
                  "video-direction=90r|90l|ul-lr|ur-ll");

  g_ptr_array_extend_and_steal (jobs, g_steal_pointer (&turns));
  g_ptr_array_add (jobs,
      g_strdup ("I420 64x48 interleaved -> matrix=<1,0,0,0,1,0,0.001,0,1>"));
  for (guint j = 0; j < jobs->len; j++) {
    RefJob job = job_parse (jobs->pdata[j]);
    Request request = { job.settings, resampler_layout (&job.in),
      resampler_layout (&job.out) };

    expect_refusal (
        &request, jobs->pdata[j], CTS_ERROR_INTERLACED, "deinterlace");
  }
}

static void
test_defaults (void)
{
  CtsSettings want = good_request ().settings, got;

  memset (&got, 0x55, sizeof got);
  cts_settings_init (&got);
  g_assert_cmpint (got.filter, ==, want.filter);
  g_assert_cmpint (got.antialias, ==, want.antialias);
  g_assert_cmpint (got.address, ==, want.address);
  g_assert_cmpint (got.address_y, ==, want.address_y);
  g_assert_cmphex (got.border_argb, ==, want.border_argb);
  g_assert_cmpint (got.read_mode, ==, want.read_mode);
  g_assert_cmpint (got.fit, ==, want.fit);
  g_assert_cmpfloat (got.align_x, ==, want.align_x);
  g_assert_cmpfloat (got.align_y, ==, want.align_y);
  g_assert_cmpint (got.texture_memory, ==, want.texture_memory);
  g_assert_cmpint (got.max_anisotropy, ==, want.max_anisotropy);
  g_assert_cmpint (got.direction, ==, want.direction);
  g_assert_cmpfloat (got.zoom, ==, want.zoom);
  g_assert_false (got.normalized_coords || got.matrix_inverse);
  g_assert_false (
      got.matrix.count || got.src_corners.count || got.dest_corners.count);
  g_assert_cmpmem (&got.crop_meta, sizeof got.crop_meta, &want.crop_meta,
      sizeof want.crop_meta);
  g_assert_true (got.crop_left == 0 && got.crop_right == 0 &&
      got.crop_top == 0 && got.crop_bottom == 0);
  g_assert_true (got.dither && !got.premultiplied_alpha);
  g_assert_true (!got.linear_light && !got.lut);
  g_assert_cmpint (got.gamma_mode, ==, want.gamma_mode);
  g_assert_cmpint (got.primaries_mode, ==, want.primaries_mode);
  g_assert_cmpint (got.tone_mapping, ==, want.tone_mapping);
  g_assert_cmpint (got.lut_interpolation, ==, want.lut_interpolation);
  g_assert_cmpfloat (got.peak_luminance, ==, want.peak_luminance);
  g_assert_cmpfloat (got.reference_white, ==, want.reference_white);
  g_assert_true (got.rotation == 0 && got.pan_x == 0 && got.pan_y == 0);
}

static void
test_choices (void)
{
  static const struct {
    const char *job;
    CtsChoices want;
  } rows[] = {
    { "NV12 64x48 -> 32x24",
        { .identity = FALSE,
            .filter = CTS_FILTER_LANCZOS,
            .read_mode = CTS_READ_ELEMENT_TYPE } },
    { "NV12 64x48 -> 64x48",
        { .identity = TRUE,
            .filter = CTS_FILTER_LANCZOS,
            .read_mode = CTS_READ_ELEMENT_TYPE } },
    { "NV12 64x48 left -> center",
        { .identity = FALSE,
            .filter = CTS_FILTER_LANCZOS,
            .read_mode = CTS_READ_ELEMENT_TYPE } },
    { "NV12 64x48 -> par:2/1",
        { .identity = FALSE,
            .filter = CTS_FILTER_LANCZOS,
            .read_mode = CTS_READ_ELEMENT_TYPE } },
    { "NV12 16384x16384 -> 1x1",
        { .identity = FALSE,
            .filter = CTS_FILTER_LANCZOS,
            .read_mode = CTS_READ_ELEMENT_TYPE } },
    { "NV12 64x48 -> 32x24 filter-mode=linear antialias=false",
        { .identity = FALSE,
            .filter = CTS_FILTER_LINEAR,
            .read_mode = CTS_READ_NORMALIZED_FLOAT } },
    { "NV12 64x48 -> rotation=360",
        { .identity = TRUE,
            .filter = CTS_FILTER_LANCZOS,
            .read_mode = CTS_READ_ELEMENT_TYPE } },
    { "NV12 64x48 -> video-direction=horiz",
        { .identity = FALSE,
            .filter = CTS_FILTER_LANCZOS,
            .read_mode = CTS_READ_ELEMENT_TYPE } },
    { "NV12 64x48 -> crop-left=0.25",
        { .identity = FALSE,
            .filter = CTS_FILTER_LANCZOS,
            .read_mode = CTS_READ_ELEMENT_TYPE } },
    { "NV12 64x48 -> pan-y=0.01",
        { .identity = FALSE,
            .filter = CTS_FILTER_LANCZOS,
            .read_mode = CTS_READ_ELEMENT_TYPE } },
    { "P010_10LE 64x48 -> rotation=0.01",
        { .identity = FALSE,
            .filter = CTS_FILTER_CUBIC,
            .read_mode = CTS_READ_ELEMENT_TYPE } },
    { "NV12 64x48 -> rotation=9 texture-memory=mipmap",
        { .identity = FALSE,
            .filter = CTS_FILTER_LINEAR,
            .read_mode = CTS_READ_NORMALIZED_FLOAT } },
    { "P010_10LE 64x48 -> 32x24 filter-mode=linear antialias=false",
        { .identity = FALSE,
            .filter = CTS_FILTER_LINEAR,
            .read_mode = CTS_READ_ELEMENT_TYPE } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    RefJob job = job_parse (rows[i].job);
    g_autoptr (GError) error = NULL;
    CtsPlan *plan = resampler_plan_new (&job, &error);
    const CtsChoices *got, *want = &rows[i].want;

    if (!plan) {
      fail_test ("%s: %s", rows[i].job, error->message);
      continue;
    }
    got = cts_plan_get_choices (plan);
    if (!got->identity != !want->identity || got->filter != want->filter ||
        got->read_mode != want->read_mode)
      fail_test (
          "%s: identity, filter and read mode are %d %d %d, not %d %d %d",
          rows[i].job, got->identity, got->filter, got->read_mode,
          want->identity, want->filter, want->read_mode);
    cts_plan_unref (plan);
  }
}

/* A format missing from EVERY_RESAMPLER_FORMAT would go untested. */
static void
test_formats (void)
{
  g_autoptr (GPtrArray) jobs = job_expand (EVERY_RESAMPLER_FORMAT " 33x17 ->");

  g_assert_nonnull (cts_format_nth (jobs->len - 1));
  g_assert_null (cts_format_nth (jobs->len));
  g_assert_null (cts_format_find ("v216"));
  for (guint j = 0; j < jobs->len; j++) {
    GstVideoInfo info = job_parse (jobs->pdata[j]).in;
    CtsLayout layout = resampler_layout (&info);
    int n_planes = (int) GST_VIDEO_INFO_N_PLANES (&info);

    if (!layout.format || cts_layout_n_planes (&layout) != n_planes) {
      fail_test (
          "%s is missing, or has other planes", GST_VIDEO_INFO_NAME (&info));
      continue;
    }
    for (int p = 0; p < n_planes; p++)
      if (cts_layout_row_bytes (&layout, p) != ref_plane_row_bytes (&info, p) ||
          cts_layout_rows (&layout, p) != ref_plane_rows (&info, p))
        fail_test ("%s: plane %d has the wrong size", layout.format->name, p);
  }
}

void
add_plan_tests (void)
{
  g_test_add_func ("/plan/bad-settings", test_bad_settings);
  g_test_add_func ("/plan/bad-values", test_bad_values);
  g_test_add_func ("/plan/bad-combinations", test_bad_combinations);
  g_test_add_func ("/plan/bad-windows", test_bad_windows);
  g_test_add_func ("/plan/extremes", test_extremes);
  g_test_add_func ("/plan/bad-layouts", test_bad_layouts);
  g_test_add_func ("/plan/mixed-fields", test_mixed_fields);
  g_test_add_func ("/plan/defaults", test_defaults);
  g_test_add_func ("/plan/choices", test_choices);
  g_test_add_func ("/plan/formats", test_formats);
}

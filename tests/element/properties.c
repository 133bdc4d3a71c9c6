/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The properties: their defaults, their effect on pixels, and the back end. */
#include "suites.h"

#include "rig/rig.h"
#include "support/gpu.h"
#include "support/job.h"
#include "support/program.h"

static GstElement *
scaler_new (void)
{
  return gst_object_ref_sink (gst_element_factory_make ("cudatexscale", NULL));
}

static void
expect_property (GstElement *scaler, const char *name, const char *text)
{
  GParamSpec *spec =
      g_object_class_find_property (G_OBJECT_GET_CLASS (scaler), name);
  g_auto (GValue) got = G_VALUE_INIT;
  g_auto (GValue) want = G_VALUE_INIT;

  if (!spec) {
    fail_test ("there is no property '%s'", name);
    return;
  }
  g_value_init (&want, spec->value_type);
  g_object_get_property (G_OBJECT (scaler), name, &got);
  if (!gst_value_deserialize (&want, text) ||
      g_param_values_cmp (spec, &got, &want) != 0) {
    g_autofree char *actual = gst_value_serialize (&got);

    fail_test ("%s is %s, not %s", name, actual, text);
  }
}

static void
test_defaults (void)
{
  static const struct {
    const char *name, *value;
    gboolean live;
  } rows[] = {
    { "filter-mode", "auto", TRUE },
    { "antialias", "true", TRUE },
    { "address-mode", "auto", TRUE },
    { "address-mode-y", "same", TRUE },
    { "border-color", "0xff000000", TRUE },
    { "read-mode", "auto", TRUE },
    { "fit", "contain", TRUE },
    { "add-borders", "true", TRUE },
    { "align-x", "0.5", TRUE },
    { "align-y", "0.5", TRUE },
    { "normalized-coords", "false", TRUE },
    { "texture-memory", "auto", TRUE },
    { "max-anisotropy", "16", TRUE },
    { "crop-left", "0", TRUE },
    { "crop-right", "0", TRUE },
    { "crop-top", "0", TRUE },
    { "crop-bottom", "0", TRUE },
    { "video-direction", "identity", TRUE },
    { "zoom", "1", TRUE },
    { "rotation", "0", TRUE },
    { "pan-x", "0", TRUE },
    { "pan-y", "0", TRUE },
    { "matrix-inverse", "false", TRUE },
    { "lens-camera", "0", TRUE },
    { "lens-model", "auto", TRUE },
    { "lens-balance", "-1", TRUE },
    { "input-projection", "flat", TRUE },
    { "output-projection", "flat", TRUE },
    { "input-fov", "0", TRUE },
    { "fov", "0", TRUE },
    { "top-angle", "0", TRUE },
    { "bottom-angle", "0", TRUE },
    { "yaw", "0", TRUE },
    { "pitch", "0", TRUE },
    { "roll", "0", TRUE },
    { "input-yaw", "0", TRUE },
    { "input-pitch", "0", TRUE },
    { "input-roll", "0", TRUE },
    { "linear-light", "false", TRUE },
    { "gamma-mode", "auto", TRUE },
    { "primaries-mode", "auto", TRUE },
    { "tone-mapping", "bt2390", TRUE },
    { "peak-luminance", "0", TRUE },
    { "reference-white", "203", TRUE },
    { "lut-interpolation", "tetrahedral", TRUE },
    { "deinterlace-method", "bwdif", TRUE },
    { "premultiplied-alpha", "false", TRUE },
    { "dither", "true", TRUE },
    { "tensor-channels", "rgb", TRUE },
    { "region-metas", "false", TRUE },
    { "region-margin", "0", TRUE },
    { "n-threads", "0", TRUE },
    { "backend", "auto", FALSE },
    { "cuda-device-id", "-1", FALSE },
  };
  g_autoptr (GstElement) scaler = scaler_new ();

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    GParamSpec *spec = g_object_class_find_property (
        G_OBJECT_GET_CLASS (scaler), rows[i].name);
    g_auto (GValue) value = G_VALUE_INIT;

    expect_property (scaler, rows[i].name, rows[i].value);
    if (!spec)
      continue;
    g_object_get_property (G_OBJECT (scaler), spec->name, &value);
    if (!g_param_value_defaults (spec, &value))
      fail_test ("%s does not start at its stated default", spec->name);
    if (((spec->flags & GST_PARAM_MUTABLE_PLAYING) != 0) != rows[i].live)
      fail_test (
          "%s misstates whether it can change while playing", spec->name);
  }
}

static void
test_add_borders_is_fit (void)
{
  g_autoptr (GstElement) scaler = scaler_new ();

  g_object_set (scaler, "add-borders", FALSE, NULL);
  expect_property (scaler, "fit", "stretch");
  g_object_set (scaler, "add-borders", TRUE, NULL);
  expect_property (scaler, "fit", "contain");
  gst_util_set_object_arg (G_OBJECT (scaler), "fit", "stretch");
  expect_property (scaler, "add-borders", "false");
}

static char *
describe_properties (GstElement *scaler, gboolean write_back)
{
  GString *text = g_string_new (NULL);
  guint count;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (scaler), &count);

  for (guint i = 0; i < count; i++) {
    g_auto (GValue) value = G_VALUE_INIT;
    if (specs[i]->owner_type != G_OBJECT_TYPE (scaler) ||
        !(specs[i]->flags & G_PARAM_WRITABLE))
      continue;
    g_object_get_property (G_OBJECT (scaler), specs[i]->name, &value);
    if (write_back)
      g_object_set_property (G_OBJECT (scaler), specs[i]->name, &value);
    g_autofree char *shown = gst_value_serialize (&value);
    g_string_append_printf (text, "%s=%s ", specs[i]->name, shown ? shown : "");
  }
  return g_string_free (text, FALSE);
}

/* As an application does that saves a pipeline's settings and restores them. */
static void
test_writing_back (void)
{
  g_autoptr (GPtrArray) rows = job_expand (
      "fit=contain|cover|stretch address-mode-y=same|wrap "
      "video-direction=auto|90r matrix=<>|<1,0,0.5,0,1,0> zoom=1.1");

  for (guint r = 0; r < rows->len; r++) {
    g_autoptr (GstElement) scaler = scaler_new ();
    scaler_set_properties (scaler, rows->pdata[r]);
    g_autofree char *before = describe_properties (scaler, TRUE);
    g_autofree char *after = describe_properties (scaler, FALSE);
    g_assert_cmpstr (after, ==, before);
  }
}

/* Each value is set on a new element, before its first frame. */
static void
test_properties_reach_pixels (const Route *route)
{
  static const char *const rows[] = {
    "n-threads=0|1|3", EVERY_FILTER, "filter-mode=linear|cubic antialias=false",
    "address-mode=wrap|clamp|mirror|border",
    "address-mode=mirror address-mode-y=auto|wrap|clamp|border",
    "border-color=0xff3080c0", "fit=cover|stretch", "add-borders=false",
    "align-y=0|1", "fit=cover align-x=0|0.25",
    "filter-mode=linear antialias=false read-mode=element-type|normalized-float"
  };

  for (guint r = 0; r < G_N_ELEMENTS (rows); r++) {
    g_autofree char *row = g_strconcat ("NV12 96x54 -> 50x60 ", rows[r], NULL);

    if (!rig_check_row (route, row, r))
      return;
  }
}

static void
test_stats (const Route *route)
{
  g_autoptr (Rig) rig = rig_new (route);
  gboolean gpu = route != &route_cpu;
  guint64 textures = 0, bytes = 0;

  if (!rig)
    return;
  g_assert_cmpuint (stats_number (rig->scaler, "frames"), ==, 0);
  rig_set_job (rig, "NV12 256x144 -> 128x72");
  for (guint32 frame = 0; frame < 24; frame++) {
    if (!rig_check_frame (rig, frame))
      return;
    if (frame == 11) {
      textures = stats_number (rig->scaler, "textures-created");
      bytes = stats_number (rig->scaler, "device-bytes");
    }
  }
  g_assert_cmpuint (stats_number (rig->scaler, "frames"), ==, 24);
  g_assert_cmpstr (stats_string (rig->scaler, "backend"), ==, route->backend);
  g_assert_cmpint (textures > 0, ==, gpu);
  g_assert_cmpint (bytes > 0, ==, gpu);
  g_assert_cmpuint (
      stats_number (rig->scaler, "textures-created"), ==, textures);
  g_assert_cmpuint (stats_number (rig->scaler, "device-bytes"), ==, bytes);
  if (gpu)
    g_assert_true (
        g_str_has_prefix (stats_string (rig->scaler, "kernel"), "banded"));
  else
    g_assert_true (
        g_str_has_prefix (stats_string (rig->scaler, "kernel"), "separable-"));

  rig_set_job (rig,
      "NV12 256x144 -> 128x72 filter-mode=linear antialias=false "
      "read-mode=normalized-float");
  rig_check_frame (rig, 0);
  g_assert_true (
      g_str_has_prefix (stats_string (rig->scaler, "kernel"), "bilinear"));
}

static void
expect_auto_to_choose (const Route *route)
{
  g_autoptr (Rig) rig =
      rig_new_described (route, "cudatexscale name=scaler", NULL);

  if (!rig)
    return;
  rig_set_job (rig, "I420 64x48 -> 40x30");
  rig_check_frame (rig, 1);
  g_assert_cmpstr (stats_string (rig->scaler, "backend"), ==, route->backend);
}

static void
test_auto_without_gpu (void)
{
  if (gpu_absence ())
    expect_auto_to_choose (&route_cpu);
  else
    g_test_skip ("there is a GPU");
}

/* With a GPU, the device asked for is one that no machine has. */
static void
test_unusable_gpu_is_an_error (void)
{
  g_autoptr (GstElement) scaler = scaler_new ();
  g_autoptr (GstBus) bus = gst_bus_new ();
  g_autofree char *error = NULL;

  gst_element_set_bus (scaler, bus);
  gst_util_set_object_arg (G_OBJECT (scaler), "backend", "cuda");
  if (!gpu_absence ())
    g_object_set (scaler, "cuda-device-id", 999, NULL);
  g_assert_cmpint (gst_element_set_state (scaler, GST_STATE_READY), ==,
      GST_STATE_CHANGE_FAILURE);
  error = bus_pop_error (bus);
  note ("the error: %s", error ? error : "none");
  g_assert_true (error &&
      g_regex_match_simple (gpu_absence ()
              ? "driver|without CUDA|no CUDA|no GPU|toolkit|device"
              : "999",
          error, G_REGEX_CASELESS, 0));

  /* The element is still of use. */
  gst_util_set_object_arg (G_OBJECT (scaler), "backend", "cpu");
  g_assert_cmpint (gst_element_set_state (scaler, GST_STATE_READY), ==,
      GST_STATE_CHANGE_SUCCESS);
  gst_element_set_state (scaler, GST_STATE_NULL);
  gst_bus_set_flushing (bus, TRUE);
}

void
add_property_tests (void)
{
  g_test_add_func ("/properties/defaults", test_defaults);
  g_test_add_func ("/properties/add-borders", test_add_borders_is_fit);
  g_test_add_func ("/properties/writing-back", test_writing_back);
  add_route_test (
      "/properties/pixels", &route_cpu, test_properties_reach_pixels);
  add_route_test (
      "/properties/pixels", &route_cuda, test_properties_reach_pixels);
  add_test_on_every_route ("/properties/stats", test_stats);
  g_test_add_func ("/backend/auto/cpu", test_auto_without_gpu);
  add_route_test ("/backend/auto", &route_cuda, expect_auto_to_choose);
  g_test_add_func ("/backend/unusable-gpu", test_unusable_gpu_is_an_error);
}

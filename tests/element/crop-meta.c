/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The crop meta. Decoders give the whole frame's size in the caps; videocrop
 * gives the cropped size there, and the whole frame's in the video meta. */
#include "suites.h"

#include "rig/rig.h"
#include "support/pattern.h"
#include "support/program.h"

#define CUSTOM_META "CtsCropTestMeta"
#define SMALL "NV12 96x64 -> "

/* Metas are added at the element's pad, as cudaupload would drop them. */
typedef struct {
  CtsRect window; /* none if all zero */
  CtsRect region;
  gboolean arrived; /* with a crop meta from further upstream */
} Metas;

static GstPadProbeReturn
add_metas (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Metas *metas = data;
  const CtsRect *window = &metas->window, *region = &metas->region;
  GstBuffer *buffer = gst_buffer_make_writable (info->data);

  info->data = buffer;
  metas->arrived = gst_buffer_get_video_crop_meta (buffer) != NULL;
  if (window->width > 0) {
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

    crop->x = window->x;
    crop->y = window->y;
    crop->width = window->width;
    crop->height = window->height;
  }
  if (region->width > 0)
    gst_buffer_add_video_region_of_interest_meta (
        buffer, "face", region->x, region->y, region->width, region->height);
  gst_buffer_add_custom_meta (buffer, CUSTOM_META);
  return GST_PAD_PROBE_OK;
}

static void
attach_metas (Rig *rig, Metas *metas)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (rig->scaler, "sink");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, add_metas, metas, NULL);
}

/* Checks that a frame is made of @window alone, and returns it or NULL. */
static GstBuffer *
push_cropped (Rig *rig, CtsRect window, guint32 seed)
{
  g_autoptr (RefImage) input = pattern_new (PATTERN_NOISE, &rig->job.in, seed);
  g_autoptr (GstBuffer) output = rig_push (rig, buffer_of_image (input));
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);
  GstVideoInfo info;

  if (!output || !gst_video_info_from_caps (&info, caps))
    return NULL;
  if (info.width != rig->job.out.width || info.height != rig->job.out.height) {
    fail_test ("%s: the output is %dx%d", rig->text, info.width, info.height);
    return NULL;
  }
  if (gst_buffer_get_video_crop_meta (output))
    fail_test ("%s: the crop meta is still there", rig->text);
  if (!gst_buffer_get_custom_meta (output, CUSTOM_META))
    fail_test ("%s: the custom meta is lost", rig->text);
  rig->job.settings.crop_meta = window;
  if (!check_output (rig->scaler, rig->text, &rig->job, input, output))
    note ("the crop meta was %dx%d at %d,%d", window.width, window.height,
        window.x, window.y);
  return g_steal_pointer (&output);
}

static void
check_cropped (Rig *rig, CtsRect window, guint32 seed)
{
  GstBuffer *output = push_cropped (rig, window, seed);

  gst_clear_buffer (&output);
}

static void
test_with_other_metas (const Route *route)
{
  Metas metas = { .window = { 16, 48, 688, 480 },
    .region = { 116, 148, 200, 100 } };
  g_autoptr (Rig) rig = rig_new (route);
  g_autoptr (GstBuffer) output = NULL;
  g_autoptr (GstStructure) point = NULL;
  const GstVideoRegionOfInterestMeta *meta;
  g_autofree char *got = NULL;
  double x = 0, y = 0;

  if (!rig)
    return;
  attach_metas (rig, &metas);
  rig_set_job (rig, "NV12 720x576 -> 344x240");
  output = push_cropped (rig, metas.window, 0);
  if (!output)
    return;
  meta = (GstVideoRegionOfInterestMeta *) gst_buffer_get_meta (
      output, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
  if (meta)
    got =
        g_strdup_printf ("%ux%u at %u,%u", meta->w, meta->h, meta->x, meta->y);
  g_assert_cmpstr (got, ==, "100x50 at 50,50");

  g_signal_emit_by_name (rig->scaler, "unmap-point", 50.0, 50.0, &point);
  g_assert_true (point &&
      gst_structure_get (
          point, "x", G_TYPE_DOUBLE, &x, "y", G_TYPE_DOUBLE, &y, NULL));
  g_assert_cmpfloat_with_epsilon (x, 116, 1e-6);
  g_assert_cmpfloat_with_epsilon (y, 148, 1e-6);
}

/* Without the meta the first job would pass buffers through. */
static void
test_changing_meta (const Route *route)
{
  static const char *const jobs[] = { SMALL "96x64",
    SMALL "50x50 crop-left=4 crop-bottom=2.5 video-direction=90r",
    SMALL "96x64 rotation=15 address-mode=wrap" };
  static const CtsRect windows[] = { { 16, 8, 48, 32 }, { 0 },
    { 33, 17, 63, 47 }, { 2, 4, 48, 32 }, { 0, 0, 96, 64 }, { 0 } };

  for (guint j = 0; j < G_N_ELEMENTS (jobs); j++) {
    Metas metas = { 0 };
    g_autoptr (Rig) rig = rig_new (route);

    if (!rig)
      return;
    attach_metas (rig, &metas);
    rig_set_job (rig, jobs[j]);
    for (guint32 w = 0; w < G_N_ELEMENTS (windows); w++) {
      metas.window = windows[w];
      check_cropped (rig, metas.window, w);
    }
    g_assert_cmpint (rig->n_caps_events, ==, 1);
  }
}

static void
test_first_meta_sets_size (const Route *route)
{
  Metas metas = { .window = { 16, 8, 64, 48 } };
  g_autoptr (Rig) rig = rig_new (route);

  if (!rig)
    return;
  attach_metas (rig, &metas);
  rig_set_open_job (rig, SMALL "64x48");
  check_cropped (rig, metas.window, 0);
  metas.window = (CtsRect){ 0, 0, 40, 40 };
  check_cropped (rig, metas.window, 1);
}

static void
test_after_videocrop (const Route *route)
{
  static const char *const jobs[] = { SMALL "32x24", SMALL "64x48",
    SMALL "48x60 crop-left=4 video-direction=90r", SMALL "64x48 rotation=15" };
  const CtsRect window = { 20, 10, 64, 48 };

  for (guint j = 0; j < G_N_ELEMENTS (jobs); j++) {
    Metas metas = { 0 };
    g_autoptr (Rig) rig = rig_new_with (
        route, "videocrop left=20 top=10 right=12 bottom=6 ! ", "");

    if (!rig)
      return;
    attach_metas (rig, &metas);
    rig_set_job (rig, jobs[j]);
    for (guint32 frame = 0; frame < 2; frame++) {
      check_cropped (rig, window, frame);
      if (!metas.arrived)
        fail_test ("%s: videocrop copies the frame", rig->text);
    }
  }
}

static void
test_meta_outside_frame (const Route *route)
{
  Metas metas = { .window = { 64, 32, 64, 64 } };
  g_autoptr (Rig) rig = rig_new (route);
  g_autoptr (RefImage) input = NULL;
  g_autofree char *error = NULL;

  if (!rig)
    return;
  attach_metas (rig, &metas);
  rig_set_job (rig, SMALL "48x32");
  input = pattern_new (PATTERN_NOISE, &rig->job.in, 0);
  g_assert_cmpint (gst_harness_push (rig->harness, buffer_of_image (input)), <,
      GST_FLOW_EOS);
  error = bus_pop_error (rig->bus);
  if (!error || !g_strrstr (error, "crop meta"))
    fail_test ("the error is: %s", error ? error : "none");
}

static void
add_test_on_each_input (const char *path, RouteTest test)
{
  add_test_on_both_backends (path, test);
  add_route_test (path, &route_cuda_in, test);
}

void
add_crop_meta_tests (void)
{
  static const char *no_tags[] = { NULL };

  gst_meta_register_custom (CUSTOM_META, no_tags, NULL, NULL, NULL);
  add_test_on_each_input ("/crop-meta/other-metas", test_with_other_metas);
  add_test_on_each_input ("/crop-meta/changing", test_changing_meta);
  add_test_on_each_input ("/crop-meta/size", test_first_meta_sets_size);
  add_test_on_each_input ("/crop-meta/videocrop", test_after_videocrop);
  add_route_test ("/crop-meta/outside", &route_cpu, test_meta_outside_frame);
}

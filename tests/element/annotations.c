/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Overlays and the results of inference go through the map. The expected
 * numbers are worked out by hand. */
#include "suites.h"

#include "rig/rig.h"
#include "support/pattern.h"
#include "support/program.h"

#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define OVERLAY "meta:GstVideoOverlayComposition"

static GstBuffer *
new_frame (const Rig *rig)
{
  g_autoptr (RefImage) image = pattern_new (PATTERN_BARS, &rig->job.in, 0);
  return buffer_of_image (image);
}

/* Overlays */

static void
add_overlay (GstBuffer *buffer)
{
  g_autoptr (GstBuffer) pixels = gst_buffer_new_wrapped (g_malloc0 (64), 64);
  gst_buffer_add_video_meta (
      pixels, 0, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, 4, 4);
  g_autoptr (GstVideoOverlayRectangle) rectangle =
      gst_video_overlay_rectangle_new_raw (pixels, 40, 20, 60, 40, 0);
  g_autoptr (GstVideoOverlayComposition) overlay =
      gst_video_overlay_composition_new (rectangle);
  gst_buffer_add_video_overlay_composition_meta (buffer, overlay);
}

static char *
describe_overlay (GstBuffer *buffer)
{
  const GstVideoOverlayCompositionMeta *meta =
      buffer ? gst_buffer_get_video_overlay_composition_meta (buffer) : NULL;
  int x, y;
  guint width, height;

  if (!meta)
    return g_strdup ("none");
  gst_video_overlay_rectangle_get_render_rectangle (
      gst_video_overlay_composition_get_rectangle (meta->overlay, 0), &x, &y,
      &width, &height);
  return g_strdup_printf ("%ux%u at %d,%d", width, height, x, y);
}

static GstCaps *
caps_with (const GstVideoInfo *info, const char *features)
{
  GstCaps *caps = gst_video_info_to_caps (info);
  gst_caps_set_features (caps, 0, gst_caps_features_from_string (features));
  return caps;
}

static void
test_overlay (void)
{
  static const char *const features[] = { "memory:SystemMemory," OVERLAY,
    OVERLAY };
  static const char *const rows[][2] = {
    { "NV12 200x120 -> 200x120", "60x40 at 40,20" },
    { "NV12 200x120 -> RGBx 200x120", "60x40 at 40,20" },
    { "NV12 200x120 -> 100x100", "30x20 at 20,30" },
    { "NV12 200x120 -> 150x120 crop-left=50", "60x40 at -10,20" },
    { "NV12 200x120 -> 80x120 crop-left=120", "none" },
    { "NV12 200x120 -> 120x200 video-direction=90r", "60x40 at 50,50" },
  };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (rows); i++) {
    g_autoptr (Rig) rig = rig_new (&route_cpu);

    rig_expect (rig, rows[i / 2][0]);
    scaler_set_properties (rig->scaler, rows[i / 2][0]);
    rig_set_caps (rig, caps_with (&rig->job.in, features[i % 2]),
        caps_with (&rig->job.out, features[i % 2]));
    GstBuffer *input = new_frame (rig);
    add_overlay (input);
    g_autoptr (GstBuffer) output = rig_push (rig, input);
    g_autofree char *got = describe_overlay (output);
    g_assert_cmpstr (got, ==, rows[i / 2][1]);
  }
}

/* Analytics */

#ifdef HAVE_ANALYTICS

/* Each box is related to a class of the same name. */
static void
add_object (GstAnalyticsRelationMeta *meta, const char *name, CtsRect box)
{
  const GQuark label = g_quark_from_static_string (name);
  GstAnalyticsMtd object, class;

  gst_analytics_relation_meta_add_one_cls_mtd (meta, .5f, label, &class);
  gst_analytics_relation_meta_add_od_mtd (
      meta, label, box.x, box.y, box.width, box.height, .75f, &object);
  gst_analytics_relation_meta_set_relation (
      meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, object.id, class.id);
}

static char *
describe_objects (GstBuffer *buffer)
{
  GstAnalyticsRelationMeta *meta =
      gst_buffer_get_analytics_relation_meta (buffer);
  GString *text = g_string_new (NULL);
  GstAnalyticsMtd object, class;
  gpointer state = NULL;
  CtsRect box;
  float confidence;

  while (meta &&
      gst_analytics_relation_meta_iterate (
          meta, &state, gst_analytics_od_mtd_get_mtd_type (), &object)) {
    const gboolean has_class = gst_analytics_relation_meta_get_direct_related (
        meta, object.id, GST_ANALYTICS_REL_TYPE_RELATE_TO,
        gst_analytics_cls_mtd_get_mtd_type (), NULL, &class);
    gst_analytics_od_mtd_get_location (
        &object, &box.x, &box.y, &box.width, &box.height, &confidence);
    g_assert_cmpfloat (confidence, ==, .75f);
    g_string_append_printf (text, "%s %dx%d at %d,%d; ",
        has_class
            ? g_quark_to_string (gst_analytics_cls_mtd_get_quark (&class, 0))
            : "?",
        box.width, box.height, box.x, box.y);
  }
  g_string_append_printf (
      text, "%zu in all", meta ? gst_analytics_relation_get_length (meta) : 0);
  return g_string_free (text, FALSE);
}

static void
test_objects (void)
{
  /* One class describes the whole frame. */
  static const char *const rows[][2] = {
    { "NV12 200x120 -> 100x60",
        "cat 30x20 at 20,10; dog 10x10 at 75,45; 5 in all" },
    { "NV12 200x120 -> 90x110 crop-left=50 crop-right=60 crop-top=10",
        "cat 50x40 at 0,10; 3 in all" },
    { "NV12 200x120 -> 80x120 crop-left=120", "dog 20x20 at 30,90; 3 in all" },
    { "NV12 200x120 -> 20x120 crop-left=180", "1 in all" },
    { "NV12 200x120 -> 200x120 antialias=false matrix=<1,0.5,0,0,1,0>",
        "cat 81x40 at 49,20; dog 6x11 at 194,90; 5 in all" },
  };

  for (guint r = 0; r < G_N_ELEMENTS (rows); r++) {
    g_autoptr (Rig) rig = rig_new (&route_cpu);
    GstAnalyticsMtd scene;

    rig_set_job (rig, rows[r][0]);
    GstBuffer *input = new_frame (rig);
    GstAnalyticsRelationMeta *meta =
        gst_buffer_add_analytics_relation_meta (input);
    add_object (meta, "cat", (CtsRect){ 40, 20, 60, 40 });
    gst_analytics_relation_meta_add_one_cls_mtd (
        meta, 1, g_quark_from_static_string ("garden"), &scene);
    add_object (meta, "dog", (CtsRect){ 150, 90, 20, 20 });
    g_autoptr (GstBuffer) output = rig_push (rig, input);
    g_autofree char *got = output ? describe_objects (output) : NULL;
    g_assert_cmpstr (got, ==, rows[r][1]);
  }
}

#if GST_CHECK_VERSION(1, 26, 0)
static void
test_tilted_box_and_mask (void)
{
  g_autoptr (Rig) rig = rig_new (&route_cpu);
  g_autoptr (GstBuffer) mask = gst_buffer_new_wrapped (g_malloc0 (16), 16);
  GstAnalyticsMtd entry;
  CtsRect box;
  guint region = 0, width = 0;
  float angle;

  rig_set_job (rig, "NV12 200x120 -> 100x60");
  GstBuffer *input = new_frame (rig);
  GstAnalyticsRelationMeta *meta =
      gst_buffer_add_analytics_relation_meta (input);
  gst_buffer_add_video_meta (mask, 0, GST_VIDEO_FORMAT_GRAY8, 4, 4);
  gst_analytics_relation_meta_add_oriented_od_mtd (
      meta, 1, 40, 20, 60, 40, .5f, 1, &entry);
  gst_analytics_relation_meta_add_segmentation_mtd (meta, gst_buffer_ref (mask),
      GST_SEGMENTATION_TYPE_INSTANCE, 1, &region, 40, 20, 60, 40, &entry);
  GstBuffer *output = rig_push (rig, input);
  if (!output)
    return;

  meta = gst_buffer_get_analytics_relation_meta (output);
  gst_analytics_od_mtd_get_oriented_location (&(GstAnalyticsMtd){ 0, meta },
      &box.x, &box.y, &box.width, &box.height, &angle, NULL);
  g_assert_cmpmem (
      &box, sizeof box, (&(CtsRect){ 20, 10, 30, 20 }), sizeof box);
  g_assert_cmpfloat_with_epsilon (angle, .5, 1e-6);
  gst_buffer_unref (gst_analytics_segmentation_mtd_get_mask (
      &(GstAnalyticsMtd){ 1, meta }, NULL, NULL, &width, NULL));
  g_assert_cmpuint (width, ==, 30);
  gst_buffer_unref (output);
  g_assert_cmpint (GST_MINI_OBJECT_REFCOUNT_VALUE (mask), ==, 1);
}
#endif

#else

static void
test_objects (void)
{
  g_test_skip ("this GStreamer has no analytics library");
}

#endif

void
add_annotation_tests (void)
{
  g_test_add_func ("/annotations/overlay", test_overlay);
  g_test_add_func ("/annotations/objects", test_objects);
#if defined(HAVE_ANALYTICS) && GST_CHECK_VERSION(1, 26, 0)
  g_test_add_func (
      "/annotations/tilted-box-and-mask", test_tilted_box_and_mask);
#endif
}

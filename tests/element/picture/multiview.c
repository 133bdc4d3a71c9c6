/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stereo video that packs both eyes into one frame. */
#include "element/suites.h"

#include "rig/rig.h"
#include "support/program.h"

static void
start (Rig *rig, const char *mode, const char *asked)
{
  g_autofree char *in = g_strdup_printf (
      "video/x-raw,format=GRAY8,width=64,height=32,framerate=30/"
      "1,multiview-mode=%s",
      mode);
  g_autofree char *out = g_strconcat ("video/x-raw", asked, NULL);
  GstCaps *caps = gst_caps_from_string (in);

  gst_caps_set_simple (caps, "multiview-flags",
      GST_TYPE_VIDEO_MULTIVIEW_FLAGSET,
      GST_VIDEO_MULTIVIEW_FLAGS_RIGHT_VIEW_FIRST, GST_FLAG_SET_MASK_EXACT,
      NULL);
  rig_set_caps (rig, caps, gst_caps_from_string (out));
}

static void
push_frame (Rig *rig)
{
  const gsize size = sizeof (guint8[32][64]);
  g_autoptr (GstBuffer) output =
      rig_push (rig, gst_buffer_new_wrapped (g_malloc0 (size), size));
}

/* Returns the output's width. */
static int
expect_mode (Rig *rig, const char *mode)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);
  GstVideoInfo info = { 0 };

  g_assert_true (caps && gst_video_info_from_caps (&info, caps));
  g_assert_cmpstr (gst_video_multiview_mode_to_caps_string (
                       GST_VIDEO_INFO_MULTIVIEW_MODE (&info)),
      ==, mode);
  g_assert_cmphex (GST_VIDEO_INFO_MULTIVIEW_FLAGS (&info), ==,
      g_str_equal (mode, "mono") ? 0
                                 : GST_VIDEO_MULTIVIEW_FLAGS_RIGHT_VIEW_FIRST);
  return info.width;
}

static void
test_modes (void)
{
  static const struct {
    const char *mode, *properties, *asked;
    gboolean kept;
  } rows[] = {
    { "side-by-side", "", "", TRUE },
    { "side-by-side", "", ",width=32", TRUE },
    { "side-by-side", "crop-top=8", "", TRUE },
    { "side-by-side", "video-direction=vert", "", TRUE },
    { "side-by-side", "", ",width=32,height=32", TRUE },
    { "side-by-side", "", ",width=128,height=32", FALSE },
    { "side-by-side", "crop-right=32", "", FALSE },
    { "side-by-side", "crop-right=32", ",multiview-mode=mono", FALSE },
    { "side-by-side", "video-direction=horiz", "", FALSE },
    { "side-by-side", "video-direction=90r", "", FALSE },
    { "side-by-side", "input-projection=equirect", ",width=64,height=32",
        FALSE },
    { "top-bottom", "crop-right=32", "", TRUE },
    { "top-bottom", "crop-bottom=16", "", FALSE },
    { "top-bottom", "", ",width=32,height=32", FALSE },
    { "row-interleaved", "crop-left=8", "", TRUE },
    { "row-interleaved", "", ",width=32", FALSE },
    { "checkerboard", "", ",format=RGB", TRUE },
    { "left", "rotation=10", "", TRUE },
  };

  for (guint r = 0; r < G_N_ELEMENTS (rows) && !g_test_failed (); r++) {
    g_autoptr (Rig) rig = rig_new_with (&route_cpu, "", rows[r].properties);

    note ("%s with '%s' to '%s'", rows[r].mode, rows[r].properties,
        rows[r].asked);
    start (rig, rows[r].mode, rows[r].asked);
    push_frame (rig);
    expect_mode (rig, rows[r].kept ? rows[r].mode : "mono");
    g_assert_cmpint (rig->n_caps_events, ==, 1);
  }
}

static void
test_change_while_playing (void)
{
  g_autoptr (Rig) rig = rig_new (&route_cpu);

  start (rig, "side-by-side", "");
  for (int i = 0; i < 4; i++) {
    g_object_set (rig->scaler, "crop-right", i % 2 * 32., NULL);
    push_frame (rig);
    g_assert_cmpint (
        expect_mode (rig, i % 2 ? "mono" : "side-by-side"), ==, 64);
  }
}

void
add_multiview_tests (void)
{
  g_test_add_func ("/multiview/modes", test_modes);
  g_test_add_func ("/multiview/while-playing", test_change_while_playing);
}

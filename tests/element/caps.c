/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the element negotiates. */
#include "suites.h"

#include "rig/rig.h"
#include "support/job.h"
#include "support/program.h"

#define HD "NV12,width=1920,height=1080"
#define PAL "I420,width=720,height=576,pixel-aspect-ratio=16/15"
#define QVGA "I420,width=320,height=240"
#define TALL "I420,width=1920,height=2560,pixel-aspect-ratio=1/1"
#define SQUARE ",pixel-aspect-ratio=1/1"

typedef struct {
  const char *in, *asked, *properties;
  const char *want; /* size and pixel aspect ratio */
} Fixation;

static const Fixation fixations[] = {
  { HD, "", "", "1920x1080 1/1" },
  { HD, ",width=640", "", "640x360 1/1" },
  { HD, ",height=480", "", "854x480 1/1" },
  { HD, ",width=640,height=640", "", "640x640 1/1" },
  { HD, ",width=640,height=640", "fit=cover", "640x640 1/1" },
  { HD, ",width=640,height=640", "fit=stretch", "640x640 16/9" },
  { HD, ",width=640,height=640", "add-borders=false", "640x640 16/9" },
  { HD, ",width=640,height=640" SQUARE, "fit=stretch", "640x640 1/1" },
  { HD, ",width=2", "", "2x2 1/1" },
  { "RGBA,width=1920,height=1080", ",height=480", "", "853x480 1/1" },
  { "Y42B,width=1920,height=1080", ",width=854", "", "854x480 1/1" },
  { "NV12,width=321,height=241", "", "", "321x241 1/1" },
  { HD ",colorimetry=bt2020,chroma-site=cosited", ",width=640", "",
      "640x360 1/1" },
  { QVGA ",chroma-site=mpeg2", ",width=160", "", "160x120 1/1" },
  { QVGA, ",height=1080", "", "1440x1080 1/1" },
  { QVGA, ",width=640,height=320", "", "640x320 1/1" },
  { PAL, "", "", "720x576 16/15" },
  { PAL, ",width=360", "", "360x270 1/1" },
  { PAL, ",height=576", "", "720x576 16/15" },
  { "I420,width=720,height=480,pixel-aspect-ratio=32/27", ",height=720", "",
      "1280x720 1/1" },
  { PAL, ",width=360,height=288", "", "360x288 16/15" },
  { PAL, SQUARE, "", "768x576 1/1" },
  /* The picture is what crops and quarter turns leave. */
  { HD, "", "crop-left=240 crop-right=240", "1440x1080 1/1" },
  { HD, "", "crop-top=0.25 crop-bottom=79.75", "1920x1000 1/1" },
  { HD, "", "normalized-coords=true crop-right=0.5", "960x1080 1/1" },
  { HD, ",width=720", "crop-left=480", "720x540 1/1" },
  { HD, "", "video-direction=90r", "1080x1920 1/1" },
  { HD, "", "video-direction=ur-ll", "1080x1920 1/1" },
  { HD, "", "video-direction=180", "1920x1080 1/1" },
  { HD, ",height=640", "video-direction=90l", "360x640 1/1" },
  { HD, "", "video-direction=90r crop-left=120 crop-top=80", "1000x1800 1/1" },
  { HD, "", "zoom=2 rotation=90 pan-x=100", "1920x1080 1/1" },
  { HD, "", "matrix=<0.5,0,0,0,0.5,0>", "1920x1080 1/1" },
  { PAL, "", "crop-left=8 crop-right=8", "704x576 16/15" },
  { PAL, "", "video-direction=90r", "576x720 15/16" },
  { PAL, "", "video-direction=vert", "720x576 16/15" },
  { PAL, ",width=288", "video-direction=ul-lr", "288x384 1/1" },
  { PAL, ",width=576" SQUARE, "video-direction=90l", "576x768 1/1" },
  /* videoscale's own cases */
  { PAL, ",width=768,height=576", "", "768x576 1/1" },
  { QVGA, ",width=640,height=320", "fit=stretch", "640x320 2/3" },
  { QVGA, ",width=640,height=320,pixel-aspect-ratio=[0/1,1/1]", "fit=stretch",
      "640x320 2/3" },
  { TALL, ",width=[1,2048],height=[1,2048]" SQUARE, "", "1536x2048 1/1" },
  { TALL, ",width=1200,height=[1,2048]" SQUARE, "", "1200x1600 1/1" },
  { QVGA SQUARE, ",width=200,height=200,pixel-aspect-ratio=1/2", "",
      "200x200 1/2" },
  { "I420,width=854,height=480", ",width=[2,512,2],height=[2,512,2]" SQUARE, "",
      "512x288 1/1" },
};

static GstCaps *
input_caps (const char *fields)
{
  g_autofree char *text =
      g_strconcat ("video/x-raw,framerate=30/1,format=", fields, NULL);

  return gst_caps_from_string (text);
}

static void
check_fixation (Rig *rig, const Fixation *row)
{
  g_autofree char *asked = g_strconcat ("video/x-raw", row->asked, NULL);
  g_autoptr (GstCaps) in_caps = input_caps (row->in);
  g_autoptr (GstCaps) out_caps = NULL;
  g_autofree char *got = NULL;
  GstVideoInfo in, out;

  scaler_set_properties (rig->scaler, row->properties);
  rig_set_caps (rig, gst_caps_ref (in_caps), gst_caps_from_string (asked));
  out_caps = gst_pad_get_current_caps (rig->harness->sinkpad);
  if (out_caps && gst_video_info_from_caps (&in, in_caps) &&
      gst_video_info_from_caps (&out, out_caps)) {
    /* GStreamer forgets a site that is stated without colorimetry. */
    const char *stated = gst_structure_get_string (
        gst_caps_get_structure (in_caps, 0), "chroma-site");
    GstVideoChromaSite site =
        stated ? gst_video_chroma_site_from_string (stated) : in.chroma_site;
    gboolean same_colors = in.finfo == out.finfo && site == out.chroma_site &&
        gst_video_colorimetry_is_equal (&in.colorimetry, &out.colorimetry);

    got = g_strdup_printf ("%dx%d %d/%d%s", out.width, out.height, out.par_n,
        out.par_d,
        same_colors ? "" : " in another format, colorimetry or siting");
  }
  if (g_strcmp0 (got, row->want) != 0)
    fail_test ("%s to '%s' with '%s' gives %s, not %s", row->in, asked,
        row->properties, got ? got : "nothing", row->want);
}

static void
test_fixation (const Route *route)
{
  for (guint i = 0; i < G_N_ELEMENTS (fixations); i++) {
    g_autoptr (Rig) rig = rig_new (route);

    if (!rig)
      return;
    check_fixation (rig, &fixations[i]);
  }
}

static GstCaps *
pad_caps (GstElement *element, const char *name)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, name);

  return gst_pad_query_caps (pad, NULL);
}

static gboolean
offers (GstCaps *caps, const char *text)
{
  g_autoptr (GstCaps) wanted = gst_caps_from_string (text);

  return gst_caps_can_intersect (caps, wanted);
}

static void
test_offers (const Route *route)
{
  g_autoptr (Rig) rig = rig_new (route);
  g_auto (GStrv) formats = g_strsplit (EVERY_FORMAT, "|", -1);

  for (int side = 0; rig && side < 2; side++) {
    g_autoptr (GstCaps) caps = pad_caps (rig->scaler, side ? "src" : "sink");

    for (char **format = formats; *format; format++) {
      g_autofree char *text =
          g_strconcat ("video/x-raw,format=", *format, NULL);

      if (!offers (caps, text))
        fail_test ("%s is not offered", text);
    }
    g_assert_true (offers (caps, "video/x-raw,width=32768,height=1"));
    g_assert_false (offers (caps, "video/x-raw,width=32769"));
    g_assert_false (offers (caps, "video/x-raw,format=v216"));
    g_assert_cmpint (offers (caps, "video/x-raw(" CUDA_FEATURE ")"), ==,
        route != &route_cpu);
  }
}

/* GStreamer's allocator may abort on a format that it does not know. */
static void
test_cuda_formats (const Route *route)
{
  g_autoptr (Rig) rig = rig_new (&route_cuda);
  g_autoptr (GstElement) upload =
      gst_object_ref_sink (gst_element_factory_make ("cudaupload", NULL));
  g_autoptr (GstCaps) theirs = pad_caps (upload, "src");
  g_autoptr (GstCaps) ours = rig ? pad_caps (rig->scaler, "src") : NULL;
  g_auto (GStrv) formats = g_strsplit (EVERY_FORMAT, "|", -1);

  for (char **format = formats; ours && *format; format++) {
    g_autofree char *text =
        g_strconcat ("video/x-raw(" CUDA_FEATURE "),format=", *format, NULL);

    if (offers (ours, text) != offers (theirs, text))
      fail_test ("%s is offered only by %s", text,
          offers (ours, text) ? "the element" : "cudaupload");
  }
}

static void
test_formats_are_known (void)
{
  g_autoptr (Rig) rig = rig_new (&route_cpu);
  g_autoptr (GstCaps) caps = gst_caps_normalize (pad_caps (rig->scaler, "src"));

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const char *format =
        gst_structure_get_string (gst_caps_get_structure (caps, i), "format");
    if (gst_structure_has_name (
            gst_caps_get_structure (caps, i), "video/x-raw") &&
        gst_video_format_from_string (format) == GST_VIDEO_FORMAT_UNKNOWN)
      fail_test ("%s is offered, and this GStreamer lacks it", format);
  }
}

/* Nothing downstream fills in the fields that the input leaves out. */
static void
test_source_pad_unlinked (void)
{
  g_autoptr (GstHarness) harness =
      gst_harness_new_with_padnames ("cudatexscale", "sink", NULL);

  gst_harness_set_src_caps (harness, input_caps (QVGA));
  g_assert_true (gst_pad_has_current_caps (harness->element->srcpads->data));
}

/* Each side is allowed, but together they pass the limit on pixels. */
static void
test_too_many_pixels (const Route *route)
{
  g_autoptr (Rig) rig = rig_new (route);
  g_autofree char *error = NULL;

  if (!rig)
    return;
  rig_set_job (rig, "GRAY8 16x16 -> 20000x20000");
  g_assert_cmpint (gst_harness_push (rig->harness,
                       gst_buffer_new_wrapped (g_malloc0 (256), 256)),
      <, GST_FLOW_EOS);
  error = bus_pop_error (rig->bus);
  g_assert_true (error && g_strrstr (error, "20000"));
}

void
add_caps_tests (void)
{
  add_route_test ("/caps/fixation", &route_cpu, test_fixation);
  add_route_test ("/caps/fixation", &route_cuda_both, test_fixation);
  add_route_test ("/caps/offers", &route_cpu, test_offers);
  add_route_test ("/caps/offers", &route_cuda, test_offers);
  add_route_test ("/caps/formats", &route_cuda_both, test_cuda_formats);
  g_test_add_func ("/caps/known-formats", test_formats_are_known);
  g_test_add_func ("/caps/unlinked", test_source_pad_unlinked);
  add_route_test ("/caps/too-many-pixels", &route_cpu, test_too_many_pixels);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Conversion: what is negotiated, and the pixels that follow. */
#include "element/suites.h"

#include "rig/rig.h"
#include "support/job.h"
#include "support/pattern.h"
#include "support/program.h"

#define RAW "video/x-raw"
#define SD ",width=64,height=48"
#define HD ",width=1280,height=720"
#define HDR "P010_10LE" SD ",colorimetry=bt2100-pq" LIGHT ("4000:400")
#define HLG_8 "NV12" SD ",colorimetry=bt2100-hlg"

typedef struct {
  const char *in, *asked;
  const char *want; /* format, colorimetry and chroma-site; * is anything */
} Choice;

/* Colorimetry in numbers is range:matrix:transfer:primaries. */
static const Choice choices[] = {
  { "I420" SD, ",format={NV12,RGBA,I420}", "I420 bt601 *" },
  { "RGBA" SD, ",format={RGBx,Y444_16LE,VUYA}", "VUYA *" },
  { "RGBA" SD, ",format={RGB10A2_LE,BGRx,GBRA}", "GBRA sRGB none" },
  { "RGBA" SD, ",format={NV12,Y444,BGR}", "BGR sRGB none" },
  { "RGBx" SD, ",format={GBR_10LE,BGRA,BGRx}", "BGRx sRGB none" },
  { "RGB" SD, ",format={GRAY8,NV12,YUY2}", "YUY2 *" },
  { "P010_10LE" SD, ",format={GRAY16_LE,NV12}", "NV12 *" },
  { "P010_10LE" SD, ",format={NV12,Y444,GBR_10LE}", "GBR_10LE *" },
  { "P010_10LE" SD, ",format={P016_LE,I422_10LE,I420_10LE}", "I420_10LE *" },
  { "P016_LE" SD, ",format={NV12,P010_10LE,P012_LE}", "P012_LE *" },
  { "YUY2" SD, ",format={NV12,RGBx}", "RGBx *" },
  { "YUY2" SD, ",format={RGBx,Y444,Y42B}", "Y42B *" },
  { "NV12" SD, ",format={RGBx,P010_10LE,Y444}", "Y444 *" },
  { "GRAY8" SD, ",format={RGBA,NV12,GRAY16_LE}", "GRAY16_LE *" },
  { "NV12" SD, ",format=RGBA;" RAW ",format=I420", "I420 *" },

  { "NV12" HD, ",format=I420,width=64", "I420 bt709 mpeg2" },
  { "NV12" HD, ",format=Y444,width=64", "Y444 bt709 none" },
  { "NV12" HD, ",format=RGBP", "RGBP 1:1:5:1 none" },
  { "NV12" HD, ",format=GRAY8", "GRAY8 1:3:5:1 none" },
  { "NV12" HD ",colorimetry=0:0:0:0", ",width=64", "NV12 bt709 mpeg2" },
  { "I420" SD ",colorimetry=1:4:7:1,chroma-site=jpeg", ",format=P010_10LE",
      "P010_10LE 1:4:7:1 jpeg" },
  { HDR, ",format=RGB10A2_LE", "RGB10A2_LE 1:1:14:7 none" },
  { "RGBA" HD, ",format=NV12", "NV12 2:3:7:1 mpeg2" },
  { "RGBA" HD, ",format=NV12,width=64", "NV12 2:4:7:1 mpeg2" },
  { "RGBA" HD ",colorimetry=1:1:16:4", ",format=NV12", "NV12 bt601 mpeg2" },
  { "GBR_10LE" SD ",colorimetry=1:1:14:7", ",format=P010_10LE",
      "P010_10LE bt2100-pq mpeg2" },
  { "GRAY8" SD, ",format=NV12", "NV12 2:4:0:0 mpeg2" },

  { "NV12" HD, ",colorimetry=bt601,chroma-site=jpeg", "NV12 bt601 jpeg" },
  { "NV12" HD, ",colorimetry={bt601,bt709},chroma-site={jpeg,mpeg2}",
      "NV12 bt709 mpeg2" },
  { "NV12" HD, ",chroma-site={jpeg,cosited}", "NV12 bt709 cosited" },
  { "NV12" HD, ",colorimetry=bt601;" RAW ",colorimetry=bt709", "NV12 bt709 *" },
  { "RGBA" HD, ",format=NV12,colorimetry={bt2020,bt601,bt709}",
      "NV12 bt709 mpeg2" },

  { HDR, "", "P010_10LE bt2100-pq *" },
  { HDR, ",format=NV12", "NV12 bt709 *" },
  { HDR, ",format=RGB", "RGB sRGB none" },
  { HDR, ",format=GRAY8", "GRAY8 1:3:5:1 none" },
  { HDR, ",format=NV12,colorimetry=bt2100-pq", "NV12 bt2100-pq *" },
  { "GBR_10LE" SD ",colorimetry=1:1:15:7", ",format=I420", "I420 bt709 *" },
  { HLG_8, ",format=I420", "I420 bt2100-hlg *" },
  { HLG_8, ",format=BGRx", "BGRx sRGB none" },
  { "RGBA" SD ",colorimetry=1:1:14:7", "", "RGBA sRGB none" },
  { "RGBA" SD ",colorimetry=1:1:7:11", "", "RGBA sRGB none" },
  { "NV12" SD ",colorimetry=bt2020", ",format=RGB", "RGB 1:1:11:1 none" },
  { "P010_10LE" SD ",colorimetry=bt2020", ",format=NV12", "NV12 bt2020 *" },

  { HDR, ",format=NV12,colorimetry={bt2100-pq,bt601,bt709}", "NV12 bt709 *" },
  { HDR, ",format=NV12,colorimetry={bt2100-pq,bt601}", "NV12 bt601 *" },
  { HDR, ",colorimetry={bt709,bt2020,bt2100-hlg}", "P010_10LE bt2100-hlg *" },
  { HDR, ",colorimetry={bt709,bt2020}", "P010_10LE bt2020 *" },
  { "NV12" SD, ",colorimetry={bt2100-hlg,bt2020,2:4:1:4,bt709}",
      "NV12 bt709 *" },
};

static void
test_choices (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (choices); i++) {
    const Choice *row = &choices[i];
    g_autoptr (Rig) rig = rig_new (&route_cpu);
    g_autoptr (GstCaps) caps =
        rig ? rig_negotiate (rig, row->in, row->asked) : NULL;
    g_autofree char *got = g_strjoin (" ", caps_field (caps, "format"),
        caps_field (caps, "colorimetry"), caps_field (caps, "chroma-site"),
        NULL);

    if (!g_pattern_match_simple (row->want, got))
      fail_test (
          "%s to '%s' gives %s, not %s", row->in, row->asked, got, row->want);
  }
}

/* Upstream may send any format, and is asked first for downstream's. */
static void
test_upstream_offer (void)
{
  g_autoptr (Rig) rig = rig_new (&route_cpu);
  g_auto (GStrv) formats = g_strsplit (EVERY_FORMAT, "|", -1);
  g_autoptr (GstCaps) caps = NULL;

  if (!rig)
    return;
  gst_harness_set_sink_caps_str (
      rig->harness, RAW ",format=RGBP,colorimetry=sRGB" SD);
  caps = gst_pad_peer_query_caps (rig->harness->srcpad, NULL);
  g_assert_cmpstr (caps_field (caps, "format"), ==, "RGBP");
  for (char **format = formats; *format; format++) {
    g_autofree char *text =
        g_strconcat (RAW HD ",colorimetry=bt2020,format=", *format, NULL);
    g_autoptr (GstCaps) wanted = gst_caps_from_string (text);

    if (!gst_caps_can_intersect (caps, wanted))
      fail_test ("%s is not offered", text);
  }
}

/* Runs every @step'th job of @row through one element. */
static void
check_jobs (const Route *route, const char *row, guint step)
{
  g_autoptr (Rig) rig = rig_new (route);
  g_autoptr (GPtrArray) jobs = job_expand (row);
  int n_failed = 0;

  for (guint j = 0; rig && j < jobs->len && n_failed < 10; j += step) {
    RefJob job = job_parse (jobs->pdata[j]);

    if (!route_carries (route, &job))
      continue;
    rig_set_job (rig, jobs->pdata[j]);
    n_failed += !rig_check_frame (rig, j);
  }
}

static void
test_every_pair (const Route *route)
{
  check_jobs (route, EVERY_FORMAT " 26x18 -> " EVERY_FORMAT " 18x14",
      program_is_quick () ? 43 : 1);
}

static void
test_caps_reach_pixels (const Route *route)
{
  const guint step = program_is_quick () ? 5 : 1;

  check_jobs (route,
      "NV12 32x24 bt601|bt709|bt2020 limited|full -> RGB|BGRx 32x24", step);
  check_jobs (route,
      "RGBx 32x24 -> I420 32x24 bt601|bt709|bt2020 limited|full " SITES, step);
  check_jobs (route,
      "NV12 32x24 left|center -> 32x24 bt601|bt709 limited|full " SITES, step);
}

static void
test_detector_letterbox (const Route *route)
{
  g_autoptr (Rig) rig = rig_new (route);
  g_autoptr (RefImage) input = NULL;
  g_autoptr (RefImage) got = NULL;
  g_autoptr (GstBuffer) output = NULL;

  if (!rig)
    return;
  rig_set_job (rig,
      "NV12 1920x1080 -> RGBP 640x640 border-color=0xff727272 "
      "filter-mode=linear antialias=false");
  input = pattern_new (PATTERN_LUMA_235, &rig->job.in, 0);
  output = rig_push (rig, buffer_of_image (input));
  got = output ? image_of_buffer (output, &rig->job.out) : NULL;
  for (int c = 0; got && c < 3; c++)
    for (int i = 0; i < 640 * 640; i++) {
      const double code = got->components[c].codes[i];

      if (code != (i / 640 >= 140 && i / 640 < 500 ? 255 : 114)) {
        fail_test ("component %d at %d,%d is %g", c, i % 640, i / 640, code);
        return;
      }
    }
}

static void
test_color_metas (void)
{
  static const char *tags[] = { GST_META_TAG_VIDEO_STR,
    GST_META_TAG_VIDEO_COLORSPACE_STR, NULL };
  static const char *no_tags[] = { NULL };
  static const struct {
    const char *in, *asked, *properties;
    gboolean kept;
  } rows[] = {
    { "NV12" SD, ",width=16", "", TRUE },
    { "NV12" SD, ",format=RGBx", "", FALSE },
    { "NV12" SD, ",colorimetry=bt709", "", FALSE },
    { "NV12" SD, ",width=16", "lut-file=1d", FALSE },
    { HDR, ",width=16", "", TRUE },
    { HDR, ",colorimetry=bt2100-hlg", "", FALSE },
    { HDR, LIGHT ("600:300"), "", FALSE },
  };

  gst_meta_register_custom ("OfColors", tags, NULL, NULL, NULL);
  gst_meta_register_custom ("OfMastering", no_tags, NULL, NULL, NULL);
  for (guint r = 0; r < G_N_ELEMENTS (rows); r++) {
    g_autoptr (Rig) rig = rig_new (&route_cpu);
    g_autoptr (GstBuffer) output = NULL;
    GstBuffer *input;

    if (!rig)
      return;
    scaler_set_properties (rig->scaler, rows[r].properties);
    g_autoptr (GstCaps) caps = rig_negotiate (rig, rows[r].in, rows[r].asked);
    if (!caps)
      continue;
    input =
        gst_buffer_new_wrapped (g_malloc0 (rig->job.in.size), rig->job.in.size);
    gst_buffer_add_custom_meta (input, "OfColors");
    gst_buffer_add_custom_meta (input, "OfMastering");
    output = rig_push (rig, input);
    if (output &&
        (!gst_buffer_get_custom_meta (output, "OfMastering") ||
            (gst_buffer_get_custom_meta (output, "OfColors") != NULL) !=
                rows[r].kept))
      fail_test ("%s: the wrong metas survive", rig->text);
  }
}

void
add_format_tests (void)
{
  g_test_add_func ("/formats/choices", test_choices);
  g_test_add_func ("/formats/upstream", test_upstream_offer);
  add_test_on_both_backends ("/formats/pairs", test_every_pair);
  add_route_test ("/formats/pairs", &route_cuda_both, test_every_pair);
  add_test_on_both_backends ("/formats/colorimetry", test_caps_reach_pixels);
  add_test_on_every_route ("/formats/detector", test_detector_letterbox);
  g_test_add_func ("/formats/metas", test_color_metas);
}

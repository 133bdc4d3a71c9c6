/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The HDR fields of the caps: what goes out, and what a change of them costs.
 */
#include "suites.h"

#include "rig/rig.h"
#include "support/pattern.h"
#include "support/program.h"

#include <string.h>

#define SIZE ",width=64,height=48"
#define PQ "P010_10LE" SIZE ",colorimetry=bt2100-pq"
#define HLG "P010_10LE" SIZE ",colorimetry=bt2100-hlg"
#define SDR "P010_10LE" SIZE ",colorimetry=bt709"
#define TO_PQ ",colorimetry=bt2100-pq"
#define TO_HLG ",colorimetry=bt2100-hlg"
#define BRIGHT LIGHT ("3000:1200") MASTER ("4000")

typedef struct {
  const char *in, *asked, *properties;
  const char *light, *master; /* of the output */
  gboolean passes;
} Row;

static const Row rows[] = {
  { PQ BRIGHT, "", "", "3000:1200", DISPLAY ("4000"), TRUE },
  { PQ BRIGHT, "", "peak-luminance=10000", "3000:1200", DISPLAY ("4000"),
      TRUE },
  { PQ BRIGHT, "", "peak-luminance=500", "3000:1200", DISPLAY ("4000"), TRUE },
  { PQ BRIGHT, BRIGHT, "peak-luminance=9000", "3000:1200", DISPLAY ("4000"),
      TRUE },
  { PQ, "", "peak-luminance=4000", "none", "none", TRUE },
  { HLG BRIGHT, "", "", "3000:1200", DISPLAY ("4000"), TRUE },
  { PQ LIGHT ("bright"), "", "", "bright", "none", TRUE },
  { PQ BRIGHT, ",width=32", "", "3000:1200", DISPLAY ("4000"), FALSE },
  { PQ BRIGHT, ",format=NV12" TO_PQ, "", "3000:1200", DISPLAY ("4000"), FALSE },

  { PQ BRIGHT, ",format=NV12", "", "none", "none", FALSE },
  { PQ BRIGHT, ",format=RGB", "", "none", "none", FALSE },
  { PQ BRIGHT, ",colorimetry=bt709", "", "none", "none", FALSE },
  { PQ BRIGHT, ",format=I420", "lut-file=3d", "none", "none", FALSE },
  { PQ BRIGHT, ",format=I420,colorimetry=bt709", "lut-file=3d", "none", "none",
      FALSE },
  { SDR, TO_PQ, "", "none", "none", FALSE },
  { SDR BRIGHT, TO_PQ, "", "none", "none", FALSE },

  { PQ BRIGHT, TO_HLG, "", "1000:1000", DISPLAY ("1000"), FALSE },
  { HLG BRIGHT, TO_PQ, "", "1000:1000", DISPLAY ("1000"), FALSE },
  { PQ LIGHT ("600:200") MASTER ("4000"), TO_HLG, "", "600:200",
      DISPLAY ("1000"), FALSE },
  { PQ LIGHT ("0:0") MASTER ("600"), TO_HLG, "", "0:0", DISPLAY ("600"),
      FALSE },
  { PQ LIGHT ("bright"), TO_HLG, "", "none", "none", FALSE },

  { PQ BRIGHT, LIGHT ("600:300"), "", "600:300", DISPLAY ("600"), FALSE },
  { PQ BRIGHT, MASTER ("2000"), "", "2000:1200", DISPLAY ("2000"), FALSE },
  { PQ BRIGHT, LIGHT ("5000:400"), "", "5000:400", DISPLAY ("4000"), TRUE },
  { PQ BRIGHT, LIGHT ("{600:300,3000:1200}"), "", "3000:1200", DISPLAY ("4000"),
      TRUE },
  { PQ BRIGHT, LIGHT ("{600:300,700:300}"), "", "600:300", DISPLAY ("600"),
      FALSE },
  { PQ BRIGHT, LIGHT ("600:300") ";video/x-raw", "", "3000:1200",
      DISPLAY ("4000"), TRUE },
  { SDR, TO_PQ LIGHT ("600:300"), "", "600:300", "none", FALSE },
};

static gboolean
push_noise (Rig *rig)
{
  g_autoptr (RefImage) input = pattern_new (PATTERN_NOISE, &rig->job.in, 0);
  g_autoptr (GstBuffer) output = rig_push (rig, buffer_of_image (input));

  return output != NULL;
}

static void
test_fields (void)
{
  for (guint r = 0; r < G_N_ELEMENTS (rows); r++) {
    const Row *row = &rows[r];
    g_autoptr (Rig) rig = rig_new (&route_cpu);

    if (!rig)
      return;
    scaler_set_properties (rig->scaler, row->properties);
    g_autoptr (GstCaps) caps = rig_negotiate (rig, row->in, row->asked);
    if (!caps || !push_noise (rig))
      continue;

    const char *light = caps_field (caps, "content-light-level");
    const char *master = caps_field (caps, "mastering-display-info");
    const gboolean passes = rig->last_out == rig->last_in;
    g_autoptr (GPtrArray) warnings = bus_pop_warnings (rig->bus);
    if (!g_str_equal (light, row->light) ||
        !g_str_equal (master, row->master) || passes != row->passes ||
        warnings->len > 0)
      fail_test ("%s with '%s' gives %s and %s, %s, with %u warnings",
          rig->text, row->properties, light, master,
          passes ? "passed" : "drawn", warnings->len);
  }
}

static void
test_upstream_is_free (void)
{
  g_autoptr (Rig) rig = rig_new (&route_cpu);

  if (!rig)
    return;
  gst_harness_set_sink_caps_str (rig->harness, "video/x-raw,format=" PQ BRIGHT);
  g_autoptr (GstCaps) caps =
      gst_pad_peer_query_caps (rig->harness->srcpad, NULL);
  g_autoptr (GstCaps) other = gst_caps_from_string (
      "video/x-raw,format=" PQ LIGHT ("600:300") MASTER ("1000"));
  g_assert_true (gst_caps_can_intersect (caps, other));
}

static GstPadProbeReturn
count_allocations (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  *(int *) count += GST_QUERY_TYPE (info->data) == GST_QUERY_ALLOCATION;
  return GST_PAD_PROBE_OK;
}

static void
send_input_caps (Rig *rig, const char *in)
{
  g_autofree char *text =
      g_strconcat ("video/x-raw,framerate=30/1,format=", in, NULL);
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);

  g_assert_true (
      gst_harness_push_event (rig->harness, gst_event_new_caps (caps)));
}

/* An allocation query waits for every queue downstream to empty. */
static void
test_sdr_output_is_undisturbed (void)
{
  int n_queries = 0;
  g_autoptr (Rig) rig = rig_new (&route_cpu);

  if (!rig)
    return;
  g_autoptr (GstCaps) caps = rig_negotiate (rig, PQ BRIGHT, ",format=NV12");
  push_noise (rig);
  gst_pad_add_probe (rig->harness->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      count_allocations, &n_queries, NULL);
  send_input_caps (rig, PQ LIGHT ("600:200"));
  push_noise (rig);
  send_input_caps (rig, PQ);
  push_noise (rig);
  g_assert_cmpint (n_queries, ==, 0);
  g_assert_cmpint (rig->n_caps_events, ==, 1);

  send_input_caps (rig, HLG);
  push_noise (rig);
  g_assert_cmpint (n_queries, >, 0);
}

/* Other new caps would size the output afresh, for the crop. */
static void
test_hdr_output_keeps_its_size (void)
{
  g_autoptr (Rig) rig = rig_new (&route_cpu);
  GstVideoInfo out;

  if (!rig)
    return;
  g_autoptr (GstCaps) before = rig_negotiate (rig, PQ BRIGHT, TO_HLG);
  push_noise (rig);
  g_object_set (rig->scaler, "crop-left", 16., NULL);
  push_noise (rig);
  send_input_caps (rig, PQ LIGHT ("600:200"));
  push_noise (rig);

  g_autoptr (GstCaps) after = gst_pad_get_current_caps (rig->harness->sinkpad);
  g_assert_cmpstr (caps_field (after, "content-light-level"), ==, "600:200");
  g_assert_cmpstr (caps_field (after, "mastering-display-info"), ==, "none");
  g_assert_true (gst_video_info_from_caps (&out, after) && out.width == 64);
}

#ifndef GST_DISABLE_GST_DEBUG
/* GStreamer leaks when a log function is swapped, so a child process logs. */
static void
test_bad_fields_are_logged (void)
{
  static const char *const inputs[] = { PQ BRIGHT, PQ,
    PQ LIGHT ("0:0") MASTER ("1000"), PQ LIGHT ("bright") MASTER ("10001") };

  if (!g_test_subprocess ()) {
    g_test_trap_subprocess (NULL, 0, 0);
    g_test_trap_assert_passed ();
    g_test_trap_assert_stderr ("*<0><1><2>*no peak*<3>*no peak*no peak*");
    g_test_trap_assert_stderr_unmatched ("*no peak*no peak*no peak*no peak*");
    return;
  }
  gst_debug_set_threshold_from_string ("cudatexscale:WARNING", TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (inputs); i++) {
    g_autoptr (Rig) rig = rig_new (&route_cpu);

    g_printerr ("<%u>", i);
    g_autoptr (GstCaps) caps =
        rig ? rig_negotiate (rig, inputs[i], ",format=NV12") : NULL;
    for (int frame = 0; caps && frame < 3; frame++)
      push_noise (rig);
  }
}
#endif

void
add_hdr_caps_tests (void)
{
  g_test_add_func ("/hdr-caps/fields", test_fields);
  g_test_add_func ("/hdr-caps/upstream", test_upstream_is_free);
  g_test_add_func ("/hdr-caps/change/sdr", test_sdr_output_is_undisturbed);
  g_test_add_func ("/hdr-caps/change/hdr", test_hdr_output_keeps_its_size);
#ifndef GST_DISABLE_GST_DEBUG
  g_test_add_func ("/hdr-caps/log", test_bad_fields_are_logged);
#endif
}

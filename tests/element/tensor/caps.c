/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* When a tensor is chosen, what open fields become, and what is refused. */
#include "element/suites.h"

#include "rig/tensor.h"
#include "support/program.h"

#define FRAME "NV12 96x64 -> 96x64"
#define TENSORS "other/tensors,format=static,num_tensors=1"
#define FLOATS TENSORS ",types=float32,dimensions=(string)"

static GstFlowReturn
push_to (Rig *rig, const char *allowed, const char *properties)
{
  rig_expect (rig, FRAME);
  scaler_set_properties (rig->scaler, properties);
  rig_set_caps (rig, gst_video_info_to_caps (&rig->job.in),
      gst_caps_from_string (allowed));
  g_autoptr (RefImage) input = pattern_new (PATTERN_BARS, &rig->job.in, 0);
  return gst_harness_push (rig->harness, buffer_of_image (input));
}

static void
test_choice (const Route *route)
{
  static const char *const rows[][2] = {
    { "ANY", "video/x-raw,format=NV12,width=96" },
    { TENSORS "; video/x-raw,format=GRAY8", "video/x-raw,format=GRAY8" },
    { "other/tensors", FLOATS "96:64:3:1" },
    { TENSORS ",types={int64,float16},dimensions=(string)3:8:8",
        TENSORS ",types=float16,dimensions=(string)3:8:8" },
    { FLOATS "8:8:3:1:1:1:1:1", FLOATS "8:8:3:1:1:1:1:1" },
  };

  for (guint r = 0; r < G_N_ELEMENTS (rows); r++) {
    g_autoptr (Rig) rig = tensor_rig_new (route);
    g_autoptr (GstCaps) want = gst_caps_from_string (rows[r][1]);

    if (!rig)
      return;
    g_assert_cmpint (push_to (rig, rows[r][0], ""), ==, GST_FLOW_OK);
    g_autoptr (GstCaps) got = gst_pad_get_current_caps (rig->harness->sinkpad);
    if (!got || !gst_caps_is_subset (got, want))
      fail_test ("%s does not become %s", rows[r][0], rows[r][1]);
  }
}

static void
test_refusals (const Route *route)
{
  static const char *const rows[][3] = {
    { FLOATS "640x640", "", "dimensions=640x640.*W:H:C:N" },
    { FLOATS "8:-8:3:1", "", "whole number" },
    { FLOATS "8:8:4:1", "", "C must be 1 or 3" },
    { FLOATS "0:8:3:1", "", "from 1 to 32768" },
    { FLOATS "8:8:3:4097", "", "N must be" },
    { FLOATS "8:8:3:1:2", "", "after the fourth" },
    { FLOATS "4096:4096:3:4096", "", "bytes at most" },
    { FLOATS "8:8:3:99999999999999999999", "", "whole number" },
    { TENSORS ",types=int8", "", "types=int8 is not supported" },
    { FLOATS "8:8:3:1", "tensor-std=<1,0,1>", "tensor-std" },
    { FLOATS "8:8:3:1", "tensor-std=<(double)inf>", "tensor-std" },
    { FLOATS "8:8:3:1", "tensor-mean=<0,0>", "tensor-mean" },
    { FLOATS "8:8:1:1", "tensor-mean=<0,0,0>", "tensor-mean.*1 channel" },
    { TENSORS ",types=uint8", "tensor-std=<2>", "tensor-std.*uint8" },
    { FLOATS "8:8:3:1", "regions=<0,0,8>", "4 numbers" },
    { FLOATS "8:8:3:1", "regions=<0,0,8,(double)nan>", "Value 4 of regions" },
    { FLOATS "8:8:3:1", "regions=<0,0,8,8> region-metas=true", "both" },
    { TENSORS, "regions=<0,0,8,8>", "must fix its dimensions" },
    { "video/x-raw,width=8", "region-metas=true", "must fix its width and" },
  };

  for (guint r = 0; r < G_N_ELEMENTS (rows); r++) {
    g_autoptr (Rig) rig = tensor_rig_new (route);

    if (!rig)
      return;
    g_assert_cmpint (push_to (rig, rows[r][0], rows[r][1]), <, GST_FLOW_EOS);
    g_autofree char *error = bus_pop_error (rig->bus);
    if (!error || !g_regex_match_simple (rows[r][2], error, 0, 0))
      fail_test (
          "wanted '%s', and got: %s", rows[r][2], error ? error : "none");
    g_assert_cmpuint (stats_number (rig->scaler, "device-bytes"), ==, 0);
  }
}

static void
test_switching (const Route *route)
{
  static const TensorSpec specs[] = { { "float16", TRUE, 1 },
    { "float32", FALSE, 3 } };
  g_autoptr (Rig) rig = tensor_rig_new (route);

  for (guint32 i = 0; rig && i < 4; i++) {
    tensor_rig_set_job (rig,
        i < 2 ? "NV12 96x64 -> RGBP 20x20" : "I420 40x40 -> GRAY8 20x20",
        specs[i % 2]);
    g_autoptr (RefImage) input = pattern_new (PATTERN_NOISE, &rig->job.in, i);
    g_autoptr (GstBuffer) output = rig_push (rig, buffer_of_image (input));
    tensor_check (rig, specs[i % 2], input, NULL, 1, output);
    if (i == 1 && !route->cuda_out) {
      rig_set_job (rig, "NV12 96x64 -> 20x20");
      rig_check_frame (rig, i);
    }
  }
}

void
add_tensor_caps_tests (void)
{
  add_test_on_both_backends ("/tensor/choice", test_choice);
  add_test_on_both_backends ("/tensor/refusals", test_refusals);
  add_test_on_every_route ("/tensor/switching", test_switching);
}

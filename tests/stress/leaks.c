/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Nothing grows, and nothing of upstream's is kept. */
#include "suites.h"

#include "rig/line.h"
#include "support/job.h"
#include "support/pattern.h"
#include "support/program.h"
#include "usage.h"

#define WARM_UP 20

/* Allocators and the driver keep some freed blocks. */
static gint64
slack_of (const Route *route)
{
  return route == &route_cpu ? 16 << 10 : 256 << 10;
}

static void
test_sizes_in_turn (const Route *route)
{
  static const char *const jobs[2] = {
    "NV12 640x360 -> 160x90 filter-mode=linear",
    "NV12 1280x720 -> 128x72 filter-mode=point"
  };
  const int frames = program_is_quick () ? 100 : 1000;
  g_autoptr (Line) line = line_new_playing (route, jobs[1]);
  GstBuffer *inputs[2] = { NULL };
  GBytes *outputs[2] = { NULL };
  Usage before = { 0 };

  for (int frame = 0; line && frame < WARM_UP + frames && !g_test_failed ();
       frame++) {
    const int i = frame % 2;

    if (frame == WARM_UP)
      before = usage_measure (&line, 1);
    line_set_job (line, jobs[i]);
    g_autoptr (RefImage) image =
        inputs[i] ? NULL : pattern_new (PATTERN_NOISE, &line->job.in, i);
    if (image)
      inputs[i] = line_buffer_new (line, image);
    if (line_pass (line, gst_buffer_ref (inputs[i])) &&
        (!image || line_check (line, image)))
      line_repeats (line, &outputs[i]);
  }
  if (!g_test_failed ()) {
    const Usage after = usage_measure (&line, 1);
    usage_expect_flat (&before, &after, slack_of (route));
  }
  for (int i = 0; i < 2; i++) {
    gst_clear_buffer (&inputs[i]);
    g_clear_pointer (&outputs[i], g_bytes_unref);
  }
}

static void
test_starts_and_stops (const Route *route)
{
  static const char job[] = "NV12 96x64 -> 48x32 n-threads=3 lut-file=both";
  const int runs = program_is_quick () ? 20 : 100;
  g_autoptr (Line) line = line_new_playing (route, job);
  g_autoptr (RefImage) image =
      line ? pattern_new (PATTERN_SCENE, &line->job.in, 1) : NULL;
  g_autoptr (GBytes) output = NULL;
  Usage before = { 0 };

  for (int run = 0; line && run < WARM_UP + runs; run++) {
    if (!line_pass (line, line_buffer_new (line, image)) ||
        !line_repeats (line, &output))
      return;
    const Usage now = usage_measure (&line, 1);
    line_stop (line);
    g_assert_null (bus_pop_error (line->bus));
    if (run == WARM_UP - 1)
      before = now;
    if (run == WARM_UP + runs - 1)
      usage_expect_flat (&before, &now, slack_of (route));
    g_assert_true (line_start (line));
    line_set_job (line, job);
  }
}

/* A decoder has few buffers, and stops for good if one is not given back. */
static void
test_input_is_returned (const Route *route)
{
  g_autoptr (Line) line = line_new_playing (route, "NV12 96x64 -> 48x32");
  g_autoptr (GstBufferPool) pool = line ? line_ask_for_pool (line) : NULL;
  g_autoptr (GstBufferList) queued = gst_buffer_list_new ();
  GstBufferPoolAcquireParams now = {
    .flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT
  };
  GstCaps *caps;
  guint size;

  g_assert_nonnull (pool);
  if (!pool)
    return;
  GstStructure *config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_get_params (config, &caps, &size, NULL, NULL);
  gst_buffer_pool_config_set_params (config, caps, size, 1, 1);
  g_assert_true (gst_buffer_pool_set_config (pool, config));
  g_assert_true (gst_buffer_pool_set_active (pool, TRUE));

  for (int frame = 0; frame < 50; frame++) {
    GstBuffer *buffer = NULL;

    g_assert_cmpint (
        gst_buffer_pool_acquire_buffer (pool, &buffer, &now), ==, GST_FLOW_OK);
    if (!buffer || !line_pass (line, buffer))
      break;
    gst_buffer_list_add (queued, g_steal_pointer (&line->output));
  }
  gst_buffer_pool_set_active (pool, FALSE);
}

void
add_leak_tests (void)
{
  add_test_on_every_route ("/leaks/sizes-in-turn", test_sizes_in_turn);
  add_test_on_every_route ("/leaks/starts-and-stops", test_starts_and_stops);
  add_test_on_every_route ("/leaks/input-is-returned", test_input_is_returned);
}

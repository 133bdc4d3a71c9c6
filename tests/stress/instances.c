/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Elements in one process, on a host with or without a GPU. */
#include "suites.h"

#include "rig/line.h"
#include "support/job.h"
#include "support/pattern.h"
#include "support/program.h"
#include "support/gpu.h"

#define N_INPUTS 3

static const char *const jobs[] = {
  "NV12 160x90 -> 100x56",
  "NV12 160x90 -> 100x100 filter-mode=linear antialias=false "
  "border-color=0xff204060",
  "RGBA 96x64 -> 80x48 rotation=25 address-mode=mirror n-threads=2",
  "P010_10LE 96x64 -> I420 48x72 video-direction=90l lut-file=both",
};

typedef struct {
  Line *line;
  GstBuffer *inputs[N_INPUTS];
  GBytes *outputs[N_INPUTS];
  int frames;
} Instance;

static gpointer
run_instance (gpointer data)
{
  Instance *it = data;

  for (int frame = 0; frame < it->frames; frame++)
    if (!line_pass (it->line, gst_buffer_ref (it->inputs[frame % N_INPUTS])) ||
        !line_repeats (it->line, &it->outputs[frame % N_INPUTS]))
      break;
  return NULL;
}

static void
open_instance (Instance *it, const Route *route, const char *job)
{
  it->line = line_new_playing (route, job);
  for (int i = 0; it->line && i < N_INPUTS; i++) {
    g_autoptr (RefImage) image =
        pattern_new (PATTERN_NOISE, &it->line->job.in, i);
    it->inputs[i] = line_buffer_new (it->line, image);
  }
  if (!it->line)
    it->frames = 0;
}

static void
close_instance (Instance *it)
{
  for (int i = 0; i < N_INPUTS; i++)
    gst_clear_buffer (&it->inputs[i]);
  g_clear_pointer (&it->line, line_free);
}

static void
test_parallel (const Route *route)
{
  Instance all[G_N_ELEMENTS (jobs)] = { 0 };
  GThread *threads[G_N_ELEMENTS (jobs)];

  for (guint j = 0; j < G_N_ELEMENTS (jobs); j++) {
    all[j].frames = N_INPUTS;
    open_instance (&all[j], route, jobs[j]);
    run_instance (&all[j]);
    close_instance (&all[j]);
  }
  for (guint j = 0; j < G_N_ELEMENTS (jobs); j++) {
    all[j].frames = program_is_quick () ? 50 : 1000;
    open_instance (&all[j], route, jobs[j]);
  }
  for (guint j = 0; j < G_N_ELEMENTS (jobs); j++)
    threads[j] = g_thread_new ("instance", run_instance, &all[j]);
  for (guint j = 0; j < G_N_ELEMENTS (jobs); j++) {
    g_thread_join (threads[j]);
    close_instance (&all[j]);
    for (int i = 0; i < N_INPUTS; i++)
      g_clear_pointer (&all[j].outputs[i], g_bytes_unref);
  }
}

/* Upstream stops last, so its allocation query can meet a stopped element,
 * whose context may be going. */
static void
test_late_query (const Route *route)
{
  g_autoptr (Line) line = line_new_playing (route, jobs[0]);

  for (GstState state = GST_STATE_PAUSED; line && state >= GST_STATE_NULL;
       state--) {
    gst_element_set_state (line->scaler, state);
    g_autoptr (GstBufferPool) pool = line_ask_for_pool (line);
    g_assert_true ((pool != NULL) == (state == GST_STATE_PAUSED));
  }
}

static void
test_log_says_why (void)
{
  if (g_test_subprocess ()) {
    g_autoptr (GstElement) scaler =
        gst_object_ref_sink (gst_element_factory_make ("cudatexscale", NULL));

    gst_debug_set_threshold_for_name ("cudatexscale", GST_LEVEL_INFO);
    gst_element_set_state (scaler, GST_STATE_READY);
    g_print ("%s", stats_string (scaler, "backend"));
    gst_element_set_state (scaler, GST_STATE_NULL);
    return;
  }
  g_test_trap_subprocess (NULL, 0, 0);
  g_test_trap_assert_passed ();
  g_test_trap_assert_stdout (gpu_absence () ? "*cpu*" : "*cuda*");
  g_test_trap_assert_stderr (gpu_absence () ? "*on the CPU, not the GPU: The *"
                                            : "*Running on the GPU*");
}

void
add_instance_tests (void)
{
  add_test_on_every_route ("/threads/instances", test_parallel);
  add_test_on_both_backends ("/threads/late-query", test_late_query);
  g_test_add_func ("/host/log-says-why", test_log_says_why);
}

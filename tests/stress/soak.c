/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Eight streams go round the same jobs, lap after lap. Every lap must give the
 * first one's pictures, and end holding what the second ended with.
 *
 * CTS_SOAK_FRAMES sets the length. It also brings in two measures that need a
 * quiet machine: the resident size, and the memory in use on the whole GPU. */
#include "suites.h"

#include "rig/line.h"
#include "support/job.h"
#include "support/pattern.h"
#include "support/program.h"
#include "support/gpu.h"
#include "usage.h"

#define N_STREAMS 8
#define N_INPUTS 3
#define LAPS 12
#define WARM_LAPS 2
#define FRAMES_A_SETTING 50
#define PQ "bt2020 pq primaries:bt2020 peak:4000"
#define SDR "bt709 gamma709 primaries:bt709"

static const struct {
  const char *text;
  int share; /* of the frames; costly jobs get few */
  gboolean checked; /* against the reference too */
} jobs[] = {
  { "NV12 640x360 -> 320x180", 16, TRUE },
  { "I420 322x242 -> RGBA 200x200 filter-mode=cubic", 16, TRUE },
  { "P010_10LE 320x180 -> NV12 214x120 dither=false", 16, TRUE },
  { "RGBA 80x46 -> 160x90 address-mode=wrap", 4, TRUE },
  { "NV12 160x90 -> 160x90 rotation=20", 8, FALSE },
  { "NV12 320x180 -> RGBx 320x180", 16, TRUE },
  { "NV12 160x90 -> 90x160 video-direction=90r texture-memory=array", 1, TRUE },
  { "NV12 160x90 -> 96x54 lut-file=both linear-light=true", 1, FALSE },
  { "P010_10LE 160x90 " PQ " -> NV12 96x54 " SDR, 1, FALSE },
  { "RGBx 160x80 -> 96x54 input-projection=equirect yaw=30", 4, FALSE },
  { "NV12 64x36 -> 32x18 rotation=5 texture-memory=mipmap", 1, FALSE },
  { "NV12 640x360 -> 426x240 filter-mode=linear antialias=false", 16, TRUE },
  { "NV12 320x180 interleaved -> progressive 214x120", 8, FALSE },
  { "I420 320x180 interleaved -> progressive deinterlace-method=bob", 4,
      FALSE },
};

typedef struct {
  Line *line;
  guint first_job;
  guint frames_a_share;
  guint64 frames;
  GBytes *outputs[G_N_ELEMENTS (jobs)];
  RefImage *(*images)[N_INPUTS];
} Stream;

static void
run_job (Stream *stream, guint j)
{
  Line *line = stream->line;
  const guint frames = jobs[j].share * stream->frames_a_share;
  GstBuffer *inputs[N_INPUTS];
  gboolean ok = TRUE;

  line_set_job (line, jobs[j].text);
  for (int i = 0; i < N_INPUTS; i++)
    inputs[i] = line_buffer_new (line, stream->images[j][i]);
  if (job_deinterlaces (&line->job))
    line_push (line, gst_buffer_ref (inputs[0]));
  /* It counts down, so that the last frame has the job's own settings. */
  for (guint left = frames; ok && left-- > 0;) {
    if (left % FRAMES_A_SETTING == 0)
      g_object_set (
          line->scaler, "pan-x", left / FRAMES_A_SETTING % 8 * .25, NULL);
    ok = line_pass (line, gst_buffer_ref (inputs[left % N_INPUTS]));
    stream->frames += ok;
  }
  if (ok && jobs[j].checked && !stream->outputs[j])
    line_check (line, stream->images[j][0]);
  if (ok)
    line_repeats (line, &stream->outputs[j]);
  for (int i = 0; i < N_INPUTS; i++)
    gst_buffer_unref (inputs[i]);
}

static gpointer
run_lap (gpointer data)
{
  Stream *stream = data;

  for (guint j = 0; j < G_N_ELEMENTS (jobs); j++)
    run_job (stream, (stream->first_job + j) % G_N_ELEMENTS (jobs));
  g_ptr_array_unref (bus_pop_warnings (stream->line->bus));
  return NULL;
}

static void
run_laps (Stream streams[N_STREAMS], gboolean on_gpu, gboolean strict)
{
  const gint64 began = g_get_monotonic_time ();
  Usage before = { 0 }, now = { 0 };
  guint64 used_before = 0, used = 0;

  for (int lap = 1; lap <= (strict ? LAPS : WARM_LAPS + 2) && !g_test_failed ();
       lap++) {
    GThread *threads[N_STREAMS];
    Line *lines[N_STREAMS];
    guint64 frames = 0;

    for (int s = 0; s < N_STREAMS; s++)
      threads[s] = g_thread_new ("stream", run_lap, &streams[s]);
    for (int s = 0; s < N_STREAMS; s++) {
      g_thread_join (threads[s]);
      lines[s] = streams[s].line;
      frames += streams[s].frames;
    }
    used = on_gpu && strict ? gpu_used_bytes () : 0;
    g_assert_true (used > 0 || !on_gpu || !strict);
    now = usage_measure (lines, N_STREAMS);
    note ("%.1f s, %" G_GUINT64_FORMAT " frames: heap %" G_GINT64_FORMAT
          " kB, resident %" G_GINT64_FORMAT " kB, GPU %" G_GUINT64_FORMAT
          " kB, ours %" G_GINT64_FORMAT " kB, %" G_GINT64_FORMAT " textures",
        (double) (g_get_monotonic_time () - began) / 1e6, frames,
        now.heap_bytes >> 10, now.resident_bytes >> 10, used >> 10,
        now.device_bytes >> 10, now.textures);
    if (lap == WARM_LAPS) {
      before = now;
      used_before = used;
    }
  }
  if (g_test_failed ())
    return;

  /* How the streams' allocations interleave moves each total a little. */
  usage_expect_flat (&before, &now, 1 << 20);
  g_assert_cmpuint (used, <=, used_before + (8 << 20));
  if (strict)
    g_assert_cmpint (
        now.resident_bytes, <=, before.resident_bytes + (32 << 20));
}

static void
test_soak (const Route *route)
{
  const char *asked = g_getenv ("CTS_SOAK_FRAMES");
  const gboolean on_gpu = route != &route_cpu;
  RefImage *images[G_N_ELEMENTS (jobs)][N_INPUTS];
  Stream streams[N_STREAMS] = { 0 };
  guint64 shares = 0;

  if (program_is_quick ()) {
    g_test_skip ("CTS_TEST_QUICK leaves out long loops");
    return;
  }
  for (guint j = 0; j < G_N_ELEMENTS (jobs); j++) {
    const RefJob job = job_parse (jobs[j].text);

    shares += jobs[j].share;
    for (int i = 0; i < N_INPUTS; i++)
      images[j][i] = pattern_new (PATTERN_NOISE, &job.in, i);
  }
  /* On the GPU two streams use system memory, and so wait for each frame. They
   * get a tenth as many. */
  shares *= LAPS * (guint64) (on_gpu ? N_STREAMS - 2 : N_STREAMS);
  const guint64 frames = asked ? g_ascii_strtoull (asked, NULL, 10) : 0;
  const guint frames_a_share = (guint) (frames / shares + 1);

  for (int s = 0; s < N_STREAMS; s++) {
    const gboolean waits = on_gpu && s >= N_STREAMS - 2;

    streams[s] = (Stream){
      .line = line_new_playing (
          waits ? (s % 2 ? &route_cuda : &route_cuda_out) : route,
          jobs[0].text),
      .first_job = s,
      .frames_a_share = waits ? frames_a_share / 10 + 1 : frames_a_share,
      .images = images,
    };
  }
  if (!g_test_failed ())
    run_laps (streams, on_gpu, asked != NULL);

  for (guint j = 0; j < G_N_ELEMENTS (jobs); j++) {
    for (int s = 0; s < N_STREAMS; s++)
      g_clear_pointer (&streams[s].outputs[j], g_bytes_unref);
    for (int i = 0; i < N_INPUTS; i++)
      ref_image_free (images[j][i]);
  }
  for (int s = 0; s < N_STREAMS; s++)
    line_free (streams[s].line);
}

void
add_soak_tests (void)
{
  add_route_test ("/soak", &route_cpu, test_soak);
  add_route_test ("/soak", &route_cuda_both, test_soak);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The method: open a job's runners, warm them, and time them in turns. */
#include "bench.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

#define ROUND_US 15000.0
#define BRIEF_ROUND_US 2000.0
#define MIN_ROUND_FRAMES 3
#define RING_CACHES 3
#define BRIEF_RING_CACHES 2
/* The element keeps the textures of 128 buffers. A longer ring would time the
 * making of textures. */
#define MAX_RING_FRAMES 120
/* A nominal share of the CPU's last cache, whose stated size on a server is
 * that of the whole socket. */
#define CPU_CACHE_BYTES (32 << 20)

static const char *const role_names[BENCH_N_ROLES] = { "ours", "peer",
  "floor" };

static gsize
tensor_bytes (const GstStructure *fields)
{
  const char *type = gst_structure_get_string (fields, "types");
  g_auto (GStrv) sizes =
      g_strsplit (gst_structure_get_string (fields, "dimensions"), ":", -1);
  gsize bytes =
      g_str_equal (type, "float32") ? 4 : 1 + g_str_equal (type, "float16");

  for (char **size = sizes; *size; size++)
    bytes *= g_ascii_strtoull (*size, NULL, 10);
  return bytes;
}

/* YUV that names no colorimetry is BT.709: GStreamer's defaults go by frame
 * size, and would add a colour conversion to the job. */
GstCaps *
bench_parse_caps (
    const char *text, GstVideoInfo *info, gboolean *in_cuda_memory)
{
  GstCaps *caps = gst_caps_from_string (text);

  *in_cuda_memory = strstr (text, "memory:CUDAMemory") != NULL;
  if (caps && g_str_has_prefix (text, "other/tensors")) {
    gst_video_info_init (info);
    info->size = tensor_bytes (gst_caps_get_structure (caps, 0));
    return caps;
  }
  if (!caps || !gst_video_info_from_caps (info, caps))
    g_error ("a job has bad caps: %s", text);
  gst_caps_set_simple (caps, "framerate", GST_TYPE_FRACTION, 30, 1,
      "pixel-aspect-ratio", GST_TYPE_FRACTION, 1, 1, "interlace-mode",
      G_TYPE_STRING, gst_video_interlace_mode_to_string (info->interlace_mode),
      NULL);
  if (GST_VIDEO_INFO_IS_YUV (info) &&
      !gst_structure_has_field (
          gst_caps_get_structure (caps, 0), "colorimetry"))
    gst_caps_set_simple (caps, "colorimetry", G_TYPE_STRING, "bt709", NULL);
  gst_video_info_from_caps (info, caps);
  return caps;
}

static gboolean
work_init (BenchWork *work, const BenchJob *job, const BenchOptions *options,
    GError **error)
{
  gsize caches = options->brief ? BRIEF_RING_CACHES : RING_CACHES;
  gsize cache_bytes = CPU_CACHE_BYTES;

  work->job = job;
  work->in_caps = bench_parse_caps (job->in_caps, &work->in, &work->in_cuda);
  work->out_caps =
      bench_parse_caps (job->out_caps, &work->out, &work->out_cuda);
  if (job->device == BENCH_GPU) {
    const BenchGpu *gpu = bench_gpu_get (error);

    if (!gpu)
      return FALSE;
    if (work->in_cuda)
      cache_bytes = gpu->l2_bytes;
  }
  work->ring_frames =
      CLAMP (caches * cache_bytes / work->in.size + 1, 2, MAX_RING_FRAMES);
  return TRUE;
}

static BenchRunner *
open_ours (const BenchWork *work, const BenchOptions *options, GError **error)
{
  const BenchJob *job = work->job;
  g_autoptr (GString) launch = g_string_new (NULL);
  g_autofree char *lut = NULL, *lens = NULL;
  BenchRunner *runner = NULL;

  g_string_printf (launch, "cudatexscale backend=%s %s",
      job->device == BENCH_GPU ? "cuda" : "cpu", job->properties);
  if (job->lut_size) {
    if (!(lut = bench_lut_write (job->lut_size, error)))
      return NULL;
    g_string_append_printf (launch, " lut-file=\"%s\"", lut);
  }
  if (job->lens && (lens = bench_lens_write (job->lens, &work->in, error)))
    g_string_append_printf (launch, " lens-file=\"%s\"", lens);
  if (options->properties)
    g_string_append_printf (launch, " %s", options->properties);

  if (job->rungs)
    runner = bench_ladder_open (work, launch->str, error);
  else if (!job->lens || lens)
    runner = (job->streams > 1 ? bench_streams_open : bench_element_open) (
        work, g_string_append (launch, " name=ours")->str, error);
  if (lens)
    g_unlink (lens);
  if (lut)
    g_unlink (lut);
  return runner;
}

static BenchRunner *
open_runner (const BenchWork *work, BenchRole role, const BenchOptions *options,
    GError **error)
{
  const BenchJob *job = work->job;
  gboolean gpu = job->device == BENCH_GPU;

  if (role == BENCH_PEER)
    return job->peer->open (work, job->peer->argument, error);
  if (role == BENCH_FLOOR)
    return (gpu ? bench_gpu_floor_open : bench_host_floor_open) (work, error);
  return open_ours (work, options, error);
}

static gboolean
time_frames (BenchRunner *runner, guint frames, double *us, GError **error)
{
  GstClockTime begin = gst_util_get_timestamp ();

  if (!runner->run (runner, frames, error))
    return FALSE;
  *us = (double) (gst_util_get_timestamp () - begin) / GST_USECOND / frames;
  return TRUE;
}

/* One lap of the ring pays for what is done once for each buffer. Three trial
 * rounds then raise the clocks, and find how many frames fill a round. */
static gboolean
warm_up (BenchRunner *runner, const BenchOptions *options, guint lap,
    guint *round_frames, GError **error)
{
  double round_us = options->brief ? BRIEF_ROUND_US : ROUND_US, us;

  if (!runner->run (runner, lap, error))
    return FALSE;
  *round_frames = MIN_ROUND_FRAMES;
  for (int trial = 0; trial < 3; trial++) {
    if (!time_frames (runner, *round_frames, &us, error))
      return FALSE;
    *round_frames = MAX ((guint) (round_us / us), MIN_ROUND_FRAMES);
  }
  return TRUE;
}

static int
compare_doubles (const void *a, const void *b)
{
  double x = *(const double *) a, y = *(const double *) b;

  return (x > y) - (x < y);
}

static void
summarise (double *us, int rounds, BenchRole role, BenchResult *result)
{
  double median, spread;

  qsort (us, rounds, sizeof *us, compare_doubles);
  median = (us[(rounds - 1) / 2] + us[rounds / 2]) / 2;
  spread = (us[rounds - 1 - rounds / 4] - us[rounds / 4]) / median;
  result->figures[role] = median;
  result->spread = MAX (result->spread, spread);
}

static guint64
read_count (BenchRunner *ours, const char *name)
{
  g_autoptr (GstStructure) stats = ours->get_stats (ours);
  guint64 count = 0;

  gst_structure_get_uint64 (stats, name, &count);
  return count;
}

static void
read_kernel (BenchRunner *ours, BenchResult *result)
{
  g_autoptr (GstStructure) stats = ours->get_stats (ours);
  const char *kernel = gst_structure_get_string (stats, "kernel");

  g_strlcpy (result->kernel, kernel ? kernel : "?", sizeof result->kernel);
}

typedef struct {
  BenchWork work;
  BenchRunner *runner; /* NULL: left out */
  guint round_frames;
  double *us; /* for a frame, in each round */
} Entrant;

/* Only our own failure fails the job: without the others it still has a time.
 */
static gboolean
enter (Entrant *entrant, const BenchJob *job, BenchRole role,
    const BenchOptions *options, BenchResult *result, GError **error)
{
  gboolean baseline = role == BENCH_PEER && job->baseline;
  BenchWork *work = &entrant->work;
  g_autoptr (GError) cause = NULL;

  if (!work_init (work, baseline ? bench_job_find (job->baseline) : job,
          options, error))
    return FALSE;
  entrant->us = g_new0 (double, options->rounds);
  entrant->round_frames = options->frames;
  entrant->runner =
      open_runner (work, baseline ? BENCH_OURS : role, options, &cause);
  if (entrant->runner &&
      (options->frames > 0 ||
          warm_up (entrant->runner, options, work->ring_frames,
              &entrant->round_frames, &cause)))
    return TRUE;

  if (role == BENCH_OURS) {
    g_propagate_error (error, g_steal_pointer (&cause));
    return FALSE;
  }
  g_snprintf (result->note, sizeof result->note, "no %s: %s", role_names[role],
      cause->message);
  if (entrant->runner)
    entrant->runner->free (entrant->runner);
  entrant->runner = NULL;
  return TRUE;
}

static void
leave (Entrant *entrant)
{
  if (entrant->runner)
    entrant->runner->free (entrant->runner);
  gst_clear_caps (&entrant->work.in_caps);
  gst_clear_caps (&entrant->work.out_caps);
  g_free (entrant->us);
}

/* Taking turns spreads any drift in clocks or load over all entrants. */
static gboolean
time_rounds (Entrant *entrants, int rounds, GError **error)
{
  for (int round = 0; round < rounds; round++) {
    for (BenchRole role = 0; role < BENCH_N_ROLES; role++) {
      Entrant *entrant = &entrants[role];

      if (entrant->runner &&
          !time_frames (entrant->runner, entrant->round_frames,
              &entrant->us[round], error)) {
        g_prefix_error (error, "%s: ", role_names[role]);
        return FALSE;
      }
    }
  }
  return TRUE;
}

/* Times the runners of @entrants, and reads the kernel's name. */
static gboolean
compare (Entrant *entrants, const BenchOptions *options, BenchResult *result,
    GError **error)
{
  int rounds = options->frames > 0 ? 1 : options->rounds;
  Entrant *ours = &entrants[BENCH_OURS];
  guint64 textures = read_count (ours->runner, "textures-created");

  if (!time_rounds (entrants, rounds, error))
    return FALSE;
  textures = read_count (ours->runner, "textures-created") - textures;
  if (textures > 0 && options->frames == 0)
    g_snprintf (result->note, sizeof result->note,
        "%" G_GUINT64_FORMAT " textures were made after the warm-up, on a "
        "ring of %u frames",
        textures, ours->work.ring_frames);

  for (BenchRole role = 0; role < BENCH_N_ROLES; role++) {
    BenchRunner *runner = entrants[role].runner;

    if (runner && ours->work.job->metric == BENCH_DEVICE_MEMORY)
      result->figures[role] =
          (double) read_count (runner, "device-bytes") / 1e6;
    else if (runner)
      summarise (entrants[role].us, rounds, role, result);
  }
  return TRUE;
}

/* There is one such frame in a process: later ones find the kernels loaded. */
static gboolean
time_first_frame (Entrant *ours, const BenchJob *job,
    const BenchOptions *options, BenchResult *result, GError **error)
{
  double *us = &result->figures[BENCH_OURS];

  if (!work_init (&ours->work, job, options, error) ||
      !(ours->runner = open_ours (&ours->work, options, error)) ||
      !time_frames (ours->runner, 1, us, error))
    return FALSE;
  *us += (double) bench_element_get_startup_time (ours->runner) / GST_USECOND;
  return TRUE;
}

static gboolean
takes_part (const BenchJob *job, BenchRole role, const BenchOptions *options)
{
  if (role == BENCH_PEER)
    return !options->alone && (job->peer || job->baseline);
  if (role == BENCH_FLOOR)
    return !options->alone && job->metric == BENCH_FRAME_TIME && !job->rungs;
  return TRUE;
}

gboolean
bench_measure (const BenchJob *job, const BenchOptions *options,
    BenchResult *result, GError **error)
{
  static gboolean used;
  Entrant entrants[BENCH_N_ROLES] = { 0 };
  gboolean ok = TRUE;

  *result = (BenchResult){ 0 };
  if (job->metric == BENCH_FIRST_FRAME_TIME) {
    ok = time_first_frame (&entrants[BENCH_OURS], job, options, result, error);
    if (used)
      g_strlcpy (result->note, "too low: an earlier job has loaded the plugin",
          sizeof result->note);
  } else {
    for (BenchRole role = 0; ok && role < BENCH_N_ROLES; role++) {
      if (takes_part (job, role, options))
        ok = enter (&entrants[role], job, role, options, result, error);
    }
    ok = ok && compare (entrants, options, result, error);
  }
  used = TRUE;
  if (ok) {
    read_kernel (entrants[BENCH_OURS].runner, result);
    result->device_bytes =
        read_count (entrants[BENCH_OURS].runner, "device-bytes");
  }

  for (BenchRole role = 0; role < BENCH_N_ROLES; role++)
    leave (&entrants[role]);
  return ok;
}

gboolean
bench_measure_one (const BenchJob *job, const BenchOptions *options,
    const BenchPicture *picture, double *us, GError **error)
{
  BenchRole role = job->peer ? BENCH_PEER : BENCH_OURS;
  Entrant entrants[BENCH_N_ROLES] = { 0 };
  Entrant *entrant = &entrants[role];
  BenchResult result = { 0 };
  gboolean ok;

  entrant->us = g_new0 (double, options->rounds);
  if (work_init (&entrant->work, job, options, error))
    entrant->runner = open_runner (&entrant->work, role, options, error);
  ok = entrant->runner &&
      (!picture ||
          picture->scale (entrant->runner, picture->in, picture->out, error)) &&
      warm_up (entrant->runner, options, entrant->work.ring_frames,
          &entrant->round_frames, error) &&
      time_rounds (entrants, options->rounds, error);
  if (ok)
    summarise (entrant->us, options->rounds, role, &result);
  *us = result.figures[role];
  leave (entrant);
  return ok;
}

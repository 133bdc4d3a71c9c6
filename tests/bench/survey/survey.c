/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Picks the survey's jobs, and times them. */
#include "survey.h"

#include <stdlib.h>
#include <string.h>

#define LAUNCH_US 3.0
/* No limit is lower, which leaves room for the host's share. */
#define LEAST_LIMIT_US 14.0
/* A tensor is waited for. */
#define LEAST_TENSOR_LIMIT_US 25.0
#define GPU_TIMEOUT_SECONDS 20
#define CPU_TIMEOUT_SECONDS 120

static gboolean wanted, only_drawn, on_cpu;
static guint32 seed = 1;
static int draws = 200;
static char **given_jobs, *tsv_path, *first_filter;

/* What follows --survey is a filter, unless it is a number. */
static gboolean
read_seed (const char *name, const char *value, gpointer data, GError **error)
{
  guint64 number;

  wanted = TRUE;
  if (!value)
    return TRUE;
  if (g_ascii_string_to_unsigned (value, 10, 0, G_MAXUINT32, &number, NULL)) {
    seed = (guint32) number;
  } else {
    g_free (first_filter);
    first_filter = g_strdup (value);
  }
  return TRUE;
}

GOptionGroup *
survey_option_group (void)
{
  static const GOptionEntry entries[] = {
    { "survey", 0, G_OPTION_FLAG_OPTIONAL_ARG, G_OPTION_ARG_CALLBACK,
        G_GNUC_EXTENSION (gpointer) read_seed,
        "Time everyday jobs, and random ones from SEED (1), against their "
        "floors. A filter is any part of a job's text",
        "SEED" },
    { "draws", 0, 0, G_OPTION_ARG_INT, &draws, "Draw N random jobs (200)",
        "N" },
    { "only-drawn", 0, 0, G_OPTION_ARG_NONE, &only_drawn,
        "Leave out the everyday jobs", NULL },
    { "job", 0, 0, G_OPTION_ARG_STRING_ARRAY, &given_jobs,
        "Time this job, written as the survey prints them. May be repeated",
        "TEXT" },
    { "tsv", 0, 0, G_OPTION_ARG_FILENAME, &tsv_path,
        "Write each job's figures to FILE as it ends", "FILE" },
    { "cpu", 0, 0, G_OPTION_ARG_NONE, &on_cpu,
        "Use the CPU back end. The limits are still the GPU's", NULL },
    { NULL },
  };
  GOptionGroup *group = g_option_group_new (
      "survey", "Survey Options:", "Show the survey's options", NULL, NULL);

  g_option_group_add_entries (group, entries);
  return group;
}

gboolean
survey_is_wanted (void)
{
  return wanted || given_jobs;
}

/* Choosing jobs */

static gboolean
passes (const char *text, char **filters)
{
  for (char **filter = filters; *filter; filter++) {
    if (strstr (text, *filter))
      return TRUE;
  }
  return first_filter ? strstr (text, first_filter) != NULL : !*filters;
}

static gboolean
add_job (GPtrArray *jobs, const char *text, gboolean drawn, GError **error)
{
  SurveyJob *job = survey_job_new (text, on_cpu ? BENCH_CPU : BENCH_GPU, error);

  if (!job)
    return FALSE;
  job->drawn = drawn;
  g_ptr_array_add (jobs, job);
  return TRUE;
}

static gboolean
pick_jobs (GPtrArray *jobs, char **filters, GError **error)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);

  for (char **text = given_jobs; text && *text; text++) {
    if (!add_job (jobs, *text, FALSE, error))
      return FALSE;
  }
  if (!wanted)
    return TRUE;
  for (const char *const *text = survey_rows; !only_drawn && *text; text++) {
    if (passes (*text, filters) && !add_job (jobs, *text, FALSE, error))
      return FALSE;
  }
  for (int i = 0; i < draws; i++) {
    g_autofree char *text = survey_draw (rand);

    if (passes (text, filters) && !add_job (jobs, text, TRUE, error))
      return FALSE;
  }
  if (jobs->len == 0)
    g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED,
        "No job matches; --survey --list shows them.");
  return jobs->len > 0;
}

/* Timing */

/* What the processes that run jobs leave for the one that reports. */
typedef struct {
  double bytes_per_us; /* of a copy, counting both reads and writes */
  SurveyResult results[];
} Shared;

typedef struct {
  BenchBatch batch;
  const GPtrArray *jobs;
  BenchOptions options;
  Shared *shared;
  FILE *tsv; /* may be NULL */
} Survey;

static gboolean
survey_begin (BenchBatch *batch)
{
  double *rate = &((Survey *) batch)->shared->bytes_per_us;
  g_autoptr (GError) error = NULL;

  if (on_cpu) {
    *rate = bench_host_copy_rate ();
  } else if (!bench_gpu_get (&error) || !bench_gpu_copy_rate (rate, &error)) {
    g_printerr ("No survey on the GPU: %s. Try --cpu.\n", error->message);
    return FALSE;
  }
  printf ("Microseconds a frame. Floor: the frames' bytes at %.0f GB/s, plus "
          "%.0f. Ratio: ours over the limit. Seed: %u.\n",
      *rate / 1000, LAUNCH_US, seed);
  return TRUE;
}

/* Adds a frame's size to @bytes. An older GStreamer has fewer formats in CUDA
 * memory. */
static gboolean
count_frame (const char *text, double *bytes, GError **error)
{
  g_autoptr (GstElementFactory) factory =
      gst_element_factory_find ("cudatexscale");
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  GstVideoInfo info;

  if (!caps || !gst_element_factory_can_src_any_caps (factory, caps)) {
    g_set_error (error, BENCH_ERROR, BENCH_ERROR_UNAVAILABLE,
        "the element does not offer %s", text);
    return FALSE;
  }
  gst_caps_unref (bench_parse_caps (text, &info, &(gboolean){ FALSE }));
  *bytes += (double) info.size;
  return TRUE;
}

static gboolean
time_ours (
    Survey *self, const SurveyJob *job, SurveyResult *result, GError **error)
{
  const BenchJob *bench = &job->bench;
  BenchOptions options = self->options;
  double bytes = 0, floor, limit;
  BenchResult timed;

  if (!count_frame (bench->in_caps, &bytes, error) ||
      !count_frame (bench->out_caps, &bytes, error))
    return FALSE;
  for (const char *const *rung = bench->rungs; rung && *rung; rung++) {
    if (!count_frame (*rung, &bytes, error))
      return FALSE;
  }

  options.alone = !job->crosses_bus;
  if (!bench_measure (bench, &options, &timed, error))
    return FALSE;
  floor = bytes / self->shared->bytes_per_us + LAUNCH_US +
      timed.figures[BENCH_FLOOR];
  limit = job->floors * floor;
  if (bench->rungs &&
      !bench_measure_one (bench_job_find ("ladder-after-upload"), &options,
          NULL, &limit, error))
    return FALSE;

  result->floor = floor;
  result->limit = MAX (limit,
      g_str_has_prefix (bench->out_caps, "video") ? LEAST_LIMIT_US
                                                  : LEAST_TENSOR_LIMIT_US);
  result->ours = timed.figures[BENCH_OURS];
  result->memory = (double) timed.device_bytes / bytes;
  g_strlcpy (result->kernel, timed.kernel, sizeof result->kernel);
  g_strlcpy (result->note, timed.note, sizeof result->note);
  return TRUE;
}

static void
record (Survey *self, guint index)
{
  if (self->tsv)
    survey_write_tsv_row (
        self->tsv, self->jobs->pdata[index], &self->shared->results[index]);
}

/* Our figures are safe before the peer starts, which refuses many formats. */
static gboolean
survey_run (BenchBatch *batch, guint index)
{
  Survey *self = (Survey *) batch;
  const SurveyJob *job = self->jobs->pdata[index];
  SurveyResult *result = &self->shared->results[index];
  g_autoptr (GError) error = NULL;

  if (!time_ours (self, job, result, &error)) {
    result->skipped =
        g_error_matches (error, BENCH_ERROR, BENCH_ERROR_UNAVAILABLE);
    g_strlcpy (result->note, g_strdelimit (error->message, "\n", ' '),
        sizeof result->note);
  } else if (job->bench.peer && !self->options.alone) {
    bench_measure_one (
        &job->bench, &self->options, NULL, &result->peer, &error);
  }
  record (self, index);
  /* A new process is slow to start, and only a spoilt context needs one. */
  return !error || on_cpu || bench_gpu_wait (NULL);
}

static void
survey_lose (BenchBatch *batch, guint index, const char *reason)
{
  Survey *self = (Survey *) batch;
  SurveyResult *result = &self->shared->results[index];

  g_snprintf (result->note, sizeof result->note, "%s%s",
      result->ours > 0 ? "the peer: " : "", reason);
  record (self, index);
}

static int
run_survey (const GPtrArray *jobs, const BenchOptions *options, FILE *tsv)
{
  Survey self = {
    .batch = { jobs->len, on_cpu ? CPU_TIMEOUT_SECONDS : GPU_TIMEOUT_SECONDS,
        survey_begin, survey_run, survey_lose },
    .jobs = jobs,
    .options = *options,
    .shared =
        bench_shared_new (sizeof (Shared) + jobs->len * sizeof (SurveyResult)),
    .tsv = tsv,
  };
  const SurveyResult *results = self.shared->results;
  gint64 begin = g_get_monotonic_time ();
  gboolean failed = FALSE;

  self.options.brief = TRUE;
  bench_batch_run (&self.batch, options);
  if (self.shared->bytes_per_us == 0)
    return EXIT_FAILURE;

  survey_print (jobs, results);
  printf ("%u jobs in %.1f s.\n", jobs->len,
      (double) (g_get_monotonic_time () - begin) / G_USEC_PER_SEC);
  for (guint i = 0; i < jobs->len; i++)
    failed |= results[i].ours == 0 && !results[i].skipped;
  return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int
survey_main (char **filters, const BenchOptions *options, gboolean list)
{
  g_autoptr (GPtrArray) jobs =
      g_ptr_array_new_with_free_func ((GDestroyNotify) survey_job_free);
  g_autoptr (GError) error = NULL;
  FILE *tsv = NULL;
  int outcome;

  if (!pick_jobs (jobs, filters, &error)) {
    g_printerr ("%s\n", error->message);
    return EXIT_FAILURE;
  }
  if (list) {
    for (guint i = 0; i < jobs->len; i++)
      puts (((const SurveyJob *) jobs->pdata[i])->text);
    return EXIT_SUCCESS;
  }
  if (tsv_path) {
    if (!(tsv = fopen (tsv_path, "w"))) {
      perror (tsv_path);
      return EXIT_FAILURE;
    }
    /* Several processes write to it, and any of them may be killed. */
    setvbuf (tsv, NULL, _IOLBF, 0);
    survey_write_tsv_heading (tsv);
  }
  outcome = run_survey (jobs, options, tsv);
  if (tsv)
    fclose (tsv);
  return outcome;
}

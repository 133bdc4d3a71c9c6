/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cts-bench: picks jobs, and prints the table. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/survey/survey.h"

#define JOB_TIMEOUT_SECONDS 120
#define ROW_FORMAT "%-28s %8s %-22s %8s %7s %6s %-12s %6s  %s\n"

/* clang-format off */
G_DEFINE_QUARK (cts-bench-error, bench_error)
/* clang-format on */

static BenchOptions options = { .rounds = 7 };
static gboolean list_only, all_jobs;
static char *aliasing_folder;

static const GOptionEntry option_entries[] = {
  { "list", 'l', 0, G_OPTION_ARG_NONE, &list_only, "List the jobs", NULL },
  { "all", 0, 0, G_OPTION_ARG_NONE, &all_jobs,
      "With no filter, take the jobs that have no target too", NULL },
  { "rounds", 'r', 0, G_OPTION_ARG_INT, &options.rounds,
      "Take the median of N rounds (7)", "N" },
  { "frames", 'n', 0, G_OPTION_ARG_INT, &options.frames,
      "Run just N frames, with no warm-up: for profilers", "N" },
  { "alone", 'a', 0, G_OPTION_ARG_NONE, &options.alone,
      "Leave out the peer and the floor", NULL },
  { "set", 's', 0, G_OPTION_ARG_STRING, &options.properties,
      "Set these properties too, as on a launch line", "PROPERTIES" },
  { "aliasing", 0, 0, G_OPTION_ARG_FILENAME, &aliasing_folder,
      "Measure each scaler's aliasing instead, and write the results to DIR",
      "DIR" },
  { NULL },
};

/* Choosing jobs */

/* A job's whole name picks it alone, though it may be part of others. */
static gboolean
filter_picks (const char *filter, const BenchJob *job)
{
  const BenchJob *named = bench_job_find (filter);

  if (!*filter)
    return all_jobs || list_only || bench_job_has_target (job);
  return named ? named == job : strstr (job->name, filter) != NULL;
}

static GPtrArray *
pick_jobs (char **filters)
{
  static char *everything[] = { "", NULL };
  g_autoptr (GPtrArray) jobs = g_ptr_array_new ();

  for (char **filter = *filters ? filters : everything; *filter; filter++) {
    const BenchJob *job;
    gboolean found = FALSE;

    for (guint i = 0; (job = bench_job_nth (i)); i++) {
      if (!filter_picks (*filter, job))
        continue;
      found = TRUE;
      if (!g_ptr_array_find (jobs, job, NULL))
        g_ptr_array_add (jobs, (gpointer) job);
    }
    if (!found) {
      g_printerr ("No job matches \"%s\"; --list shows them.\n", *filter);
      return NULL;
    }
  }
  return g_steal_pointer (&jobs);
}

/* Printing */

static gboolean
print_heading (BenchBatch *batch)
{
  if (aliasing_folder) {
    bench_aliasing_print_heading ();
    return TRUE;
  }
  printf ("Microseconds a frame. Ratio: ours over the peer's. Target: the most "
          "for the ratio, or for ours where there is none.\nSpread: the "
          "widest interquartile range of the three.\n\n");
  printf (ROW_FORMAT, "job", "ours", "against", "peer", "floor", "ratio",
      "target", "spread", "kernel");
  return TRUE;
}

typedef struct {
  char text[24];
} Cell;

/* A dash stands for a figure that there is not. */
static Cell
figure (double value, int decimals, const char *suffix)
{
  Cell cell = { "-" };

  if (value > 0)
    g_snprintf (cell.text, sizeof cell.text, "%.*f%s", decimals, value, suffix);
  return cell;
}

static Cell
amount (const BenchJob *job, double value)
{
  if (job->metric == BENCH_DEVICE_MEMORY)
    return figure (value, 3, "MB");
  return figure (value, value < 1000 ? 1 : 0, "");
}

static const char *
opponent (const BenchJob *job)
{
  if (job->against_floor)
    return "the floor";
  if (job->baseline)
    return job->baseline;
  return job->peer ? job->peer->name : "-";
}

static void
print_row (const BenchJob *job, const BenchResult *result)
{
  const double *figures = result->figures;
  double ours = figures[BENCH_OURS];
  double theirs = figures[job->against_floor ? BENCH_FLOOR : BENCH_PEER];
  double ratio = theirs > 0 ? ours / theirs : 0;
  Cell target = figure (job->target, 3, "");

  if (job->limit > 0)
    target = figure (job->limit, 0, ours > job->limit ? " MISS" : " ok");
  else if (theirs > 0)
    target = figure (job->target, 3, ratio > job->target ? " MISS" : " ok");

  printf (ROW_FORMAT, job->name, amount (job, ours).text, opponent (job),
      amount (job, figures[BENCH_PEER]).text,
      amount (job, figures[BENCH_FLOOR]).text, figure (ratio, 3, "").text,
      target.text, figure (100 * result->spread, 1, "%").text, result->kernel);
  if (result->note[0])
    printf ("  ^ %s\n", result->note);
}

/* Running */

typedef struct {
  BenchBatch batch;
  const GPtrArray *jobs;
} Table;

/* Returns FALSE if the job failed. A skip or a missed target is no failure. */
static gboolean
run_job (BenchBatch *batch, guint index)
{
  const BenchJob *job = ((Table *) batch)->jobs->pdata[index];
  g_autoptr (GError) error = NULL;
  BenchResult result;
  gboolean skipped;

  if (aliasing_folder) {
    if (bench_aliasing_run (job, &options, aliasing_folder, &error))
      return TRUE;
  } else if (bench_measure (job, &options, &result, &error)) {
    print_row (job, &result);
    return TRUE;
  }
  skipped = g_error_matches (error, BENCH_ERROR, BENCH_ERROR_UNAVAILABLE);
  printf ("%-28s %s: %s\n", job->name, skipped ? "skipped" : "FAILED",
      g_strdelimit (error->message, "\n", ' '));
  return skipped;
}

static void
lose_job (BenchBatch *batch, guint index, const char *reason)
{
  const BenchJob *job = ((Table *) batch)->jobs->pdata[index];

  printf ("%-28s FAILED: %s\n", job->name, reason);
}

static int
run_jobs (const GPtrArray *jobs)
{
  Table table = {
    { jobs->len, JOB_TIMEOUT_SECONDS, print_heading, run_job, lose_job }, jobs
  };

  return bench_batch_run (&table.batch, &options) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int
measure_aliasing (gboolean filtered)
{
  g_autoptr (GPtrArray) jobs = NULL;
  g_autoptr (GError) error = NULL;

  if (filtered || list_only || options.frames > 0 || options.properties) {
    g_printerr ("--aliasing takes no filter, --list, --frames or --set.\n");
    return EXIT_FAILURE;
  }
  if (!(jobs = bench_aliasing_begin (aliasing_folder, &error))) {
    g_printerr ("%s\n", error->message);
    return EXIT_FAILURE;
  }
  return run_jobs (jobs);
}

int
main (int argc, char **argv)
{
  g_autoptr (GOptionContext) parser = g_option_context_new ("[FILTER...]");
  g_autoptr (GPtrArray) jobs = NULL;
  g_autoptr (GError) error = NULL;

  setvbuf (stdout, NULL, _IOLBF, 0);
  g_option_context_set_summary (parser,
      "Times cudatexscale beside a peer, and beside only moving the bytes.\n"
      "A filter is a job's name, or part of the names of several.\n"
      "With none, it runs the jobs that have a target.\n"
      "--survey times hundreds of other jobs briefly: see --help-survey.");
  g_option_context_add_main_entries (parser, option_entries, NULL);
  g_option_context_add_group (parser, survey_option_group ());
  if (!g_option_context_parse (parser, &argc, &argv, &error)) {
    g_printerr ("%s\n", error->message);
    return EXIT_FAILURE;
  }
  if (options.rounds < 1 || options.rounds > 1000 || options.frames < 0) {
    g_printerr ("--rounds takes 1 to 1000, and --frames a positive number.\n");
    return EXIT_FAILURE;
  }
  if (survey_is_wanted ())
    return survey_main (argv + 1, &options, list_only);
  if (aliasing_folder)
    return measure_aliasing (argc > 1);
  if (!(jobs = pick_jobs (argv + 1)))
    return EXIT_FAILURE;

  if (list_only) {
    for (guint i = 0; i < jobs->len; i++) {
      const BenchJob *job = jobs->pdata[i];

      printf ("%-28s %s -> %s %s\n", job->name, job->in_caps, job->out_caps,
          job->properties);
    }
    return EXIT_SUCCESS;
  }
  return run_jobs (jobs);
}

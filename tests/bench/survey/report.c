/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The survey's figures, for people and for programs. */
#include "survey.h"

/* Device memory beyond the pools, over the bytes of the frames. */
#define MEMORY_LIMIT 5

void
survey_write_tsv_heading (FILE *file)
{
  fputs ("job\tours\tpeer\tfloor\tlimit\tkernel\tmemory\tset\n", file);
}

void
survey_write_tsv_row (
    FILE *file, const SurveyJob *job, const SurveyResult *result)
{
  const double times[] = { result->ours, result->peer, result->floor,
    result->limit };

  fputs (job->text, file);
  for (guint i = 0; i < G_N_ELEMENTS (times); i++) {
    fputc ('\t', file);
    if (times[i] > 0)
      fprintf (file, "%.2f", times[i]);
  }
  fprintf (file, "\t%s\t%.2f\t%s\n", result->kernel, result->memory,
      job->drawn ? "drawn" : "listed");
}

static int
compare_falling (double a, double b)
{
  return (a < b) - (a > b);
}

/* A failure is worse than any time, and a skip better. */
static double
badness (const SurveyResult *result)
{
  if (result->ours > 0)
    return result->ours / result->limit;
  return result->skipped ? 0 : G_MAXDOUBLE;
}

static int
compare_badness (gconstpointer a, gconstpointer b, gpointer data)
{
  const SurveyResult *results = data;

  return compare_falling (badness (&results[*(const guint *) a]),
      badness (&results[*(const guint *) b]));
}

static int
compare_floors (gconstpointer a, gconstpointer b)
{
  return compare_falling (*(const double *) a, *(const double *) b);
}

static void
print_line (const SurveyJob *job, const SurveyResult *result)
{
  char peer[16] = "-";

  if (result->ours == 0) {
    printf ("%s %s: %s\n", result->skipped ? "skipped" : "FAILED", job->text,
        result->note);
    return;
  }
  if (result->peer > 0)
    g_snprintf (peer, sizeof peer, "%.1f", result->peer);
  printf ("%6.1f %5.1f %5.1f %5.2f %5s %-12s %c%s", result->ours, result->floor,
      result->limit, badness (result), peer, result->kernel,
      job->drawn ? '~' : ' ', job->text);
  if (result->memory > MEMORY_LIMIT)
    printf (" [memory: %.1f times the frames]", result->memory);
  if (result->note[0])
    printf (" [%s]", result->note);
  putchar ('\n');
}

static void
print_summary (
    const GPtrArray *jobs, const SurveyResult *results, gboolean drawn)
{
  g_autoptr (GArray) floors = g_array_new (FALSE, FALSE, sizeof (double));
  guint count = 0, within = 0, past_twice = 0, heavy = 0;

  for (guint i = 0; i < jobs->len; i++) {
    const SurveyJob *job = jobs->pdata[i];
    const SurveyResult *result = &results[i];

    if (job->drawn != drawn || result->skipped)
      continue;
    count++;
    if (result->ours > 0) {
      double ratio = result->ours / result->floor;

      g_array_append_val (floors, ratio);
      within += badness (result) <= 1;
      past_twice += badness (result) > 2;
      heavy += result->memory > MEMORY_LIMIT;
    }
  }
  if (floors->len == 0)
    return;

  g_array_sort (floors, compare_floors);
  printf ("%s: %u of %u within the limit (%.1f%%), %u past twice it, %u "
          "failed, %u over in memory. Floors: median %.2f, worst %.1f.\n",
      drawn ? "Drawn" : "Listed", within, count, 100.0 * within / count,
      past_twice, count - floors->len, heavy,
      (g_array_index (floors, double, (floors->len - 1) / 2) +
          g_array_index (floors, double, floors->len / 2)) /
          2,
      g_array_index (floors, double, 0));
}

void
survey_print (const GPtrArray *jobs, const SurveyResult *results)
{
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < jobs->len; i++)
    g_array_append_val (order, i);
  g_array_sort_with_data (order, compare_badness, (gpointer) results);

  printf ("\n%6s %5s %5s %5s %5s %-12s  %s\n", "ours", "floor", "limit",
      "ratio", "peer", "kernel", "job (~: drawn)");
  for (guint i = 0; i < order->len; i++) {
    guint index = g_array_index (order, guint, i);

    print_line (jobs->pdata[index], &results[index]);
  }
  putchar ('\n');
  print_summary (jobs, results, FALSE);
  print_summary (jobs, results, TRUE);
}

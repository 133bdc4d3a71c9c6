/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs the table of cases on every back end. A group's first test does the work
 * for both, so that each reference is computed once; the second only reports.
 */
#include "resampler/suites.h"

#include "cases.h"
#include "resampler/opencv.h"
#include "resampler/runner.h"
#include "support/gpu.h"
#include "support/job.h"
#include "support/program.h"

#include <math.h>
#include <string.h>

/* For each row and runner. */
#define MAX_PRINTED 3

/* A runner whose name has no slash leads those that follow it: with the same
 * kernel they must give its bytes, whatever their strides, memory or threads.
 * Those named after a texture-memory use it, and must do so with any kernel.
 */
/* clang-format off */
static const RunnerSpec specs[] = {
  { "cpu-general", FALSE, FALSE, 0, PACKING_PITCHED, FALSE, FALSE },
  { "cpu-general/skewed", FALSE, FALSE, 1, PACKING_SKEWED, FALSE, FALSE },
  { "cpu-general/bytes", FALSE, FALSE, 1, PACKING_BYTES, FALSE, FALSE },
  { "cpu-fast", FALSE, TRUE, 0, PACKING_PITCHED, FALSE, FALSE },
  { "cpu-fast/tight,1-thread", FALSE, TRUE, 1, PACKING_TIGHT, FALSE, FALSE },
  { "cpu-fast/skewed,3-threads", FALSE, TRUE, 3, PACKING_SKEWED, FALSE, FALSE },
  { "cpu-fast/tight,8-threads", FALSE, TRUE, 8, PACKING_TIGHT, FALSE, FALSE },
  { "cpu-fast/bytes", FALSE, TRUE, 2, PACKING_BYTES, FALSE, FALSE },
  { "cuda-general", TRUE, FALSE, 0, PACKING_PITCHED, TRUE, TRUE },
  { "cuda-general/tight", TRUE, FALSE, 0, PACKING_TIGHT, TRUE, TRUE },
  { "cuda-general/skewed", TRUE, FALSE, 0, PACKING_SKEWED, TRUE, TRUE },
  { "cuda-general/host", TRUE, FALSE, 0, PACKING_SKEWED, FALSE, FALSE },
  { "cuda-general/bytes", TRUE, FALSE, 0, PACKING_BYTES, TRUE, TRUE },
  { "cuda-general/pitch", TRUE, FALSE, 0, PACKING_PITCHED, TRUE, TRUE },
  { "cuda-general/array", TRUE, FALSE, 0, PACKING_SKEWED, TRUE, TRUE },
  { "cuda-fast", TRUE, TRUE, 0, PACKING_PITCHED, TRUE, TRUE },
  { "cuda-fast/tight", TRUE, TRUE, 0, PACKING_TIGHT, TRUE, TRUE },
  { "cuda-fast/skewed", TRUE, TRUE, 0, PACKING_SKEWED, TRUE, TRUE },
  { "cuda-fast/host", TRUE, TRUE, 0, PACKING_TIGHT, FALSE, FALSE },
  { "cuda-fast/host-in", TRUE, TRUE, 0, PACKING_SKEWED, FALSE, TRUE },
  { "cuda-fast/host-out", TRUE, TRUE, 0, PACKING_PITCHED, TRUE, FALSE },
  { "cuda-fast/host,bytes", TRUE, TRUE, 0, PACKING_BYTES, FALSE, FALSE },
  { "cuda-fast/pitch", TRUE, TRUE, 0, PACKING_PITCHED, TRUE, TRUE },
  { "cuda-fast/array", TRUE, TRUE, 0, PACKING_PITCHED, TRUE, TRUE },
  { "cuda-fast/array,host", TRUE, TRUE, 0, PACKING_TIGHT, FALSE, FALSE },
  { "cuda-fast/bytes", TRUE, TRUE, 0, PACKING_BYTES, TRUE, TRUE },
  { "cuda-rolling", TRUE, FALSE, 0, PACKING_PITCHED, TRUE, TRUE },
  { "cuda-rolling/skewed", TRUE, FALSE, 0, PACKING_SKEWED, TRUE, TRUE },
  { "cuda-rolling/bytes", TRUE, FALSE, 0, PACKING_BYTES, TRUE, TRUE },
};
/* clang-format on */
#define N_RUNNERS G_N_ELEMENTS (specs)

typedef struct {
  const Case *rows;
  guint n_rows;
  gboolean has_run;
  guint n_runs[2], n_failures[2]; /* on the CPU, and on the GPU */
} Group;

/* A group while it runs. */
typedef struct {
  Group *group;
  const Case *row;
  Runner *runners[N_RUNNERS];
  guint n_row_failures[N_RUNNERS];
  guint32 seed;
  RefImage *input;
  const char *text;
  RefJob job;
  CtsPlan *plans[CTS_TEXTURE_ARRAY + 1]; /* by texture-memory */
  RefImage *want;
} Trial;

static void
report (Trial *trial, guint r, const char *kernel, const char *fault)
{
  trial->group->n_failures[specs[r].gpu]++;
  if (++trial->n_row_failures[r] <= MAX_PRINTED)
    note ("FAIL %s %s [%s] seed=%u: %s", specs[r].name, kernel, trial->text,
        trial->seed, fault);
}

static CtsTextureMemory
texture_memory_of (const RunnerSpec *spec)
{
  if (strstr (spec->name, "/array"))
    return CTS_TEXTURE_ARRAY;
  return strstr (spec->name, "/pitch") ? CTS_TEXTURE_PITCH : CTS_TEXTURE_AUTO;
}

/* Pixels */

static char *
check_literals (const Literal *literal, const Frame *frame)
{
  const char *names = GST_VIDEO_INFO_IS_RGB (&frame->layout) ? "RGBA" : "YUVA";
  g_autoptr (RefImage) got = ref_image_unpack (&frame->layout, frame->host);

  for (; literal->component; literal++) {
    gsize c = strchr (names, literal->component) - names;
    const RefComponent *component = &got->components[c];

    g_assert (literal->right < component->width);
    g_assert (literal->bottom < component->height);
    for (int y = literal->top; y <= literal->bottom; y++) {
      for (int x = literal->left; x <= literal->right; x++) {
        int word = (int) component->codes[y * component->width + x]
            << frame->layout.finfo->shift[c];
        int lowest = literal->word + literal->per_x * x;

        if (word < lowest || word > lowest + literal->range)
          return g_strdup_printf ("%c (%d,%d) got %d, want %d to %d",
              literal->component, x, y, word, lowest, lowest + literal->range);
      }
    }
  }
  return NULL;
}

/* After colour operations, a flat colour may lie between two codes of 16 bits.
 */
static gboolean
is_near_tie (const Trial *trial, int c)
{
  const RefImage *want = trial->want;
  return want && trial->job.linear_light &&
      ref_max_code (&want->info, c) > 4095 &&
      fabs (fmod (want->components[c].codes[0], 1) - 0.5) < 0.1;
}

static char *
check_flatness (const Trial *trial, const Frame *frame)
{
  g_autoptr (RefImage) got = ref_image_unpack (&frame->layout, frame->host);

  for (int c = 0; c < got->n_components; c++) {
    const RefComponent *plane = &got->components[c];

    for (int i = 0; i < plane->width * plane->height; i++)
      if (fabs (plane->codes[i] - plane->codes[0]) > is_near_tie (trial, c))
        return g_strdup_printf (
            "component %d is not flat: %.0f at (0,0), %.0f at (%d,%d)", c,
            plane->codes[0], plane->codes[i], i % plane->width,
            i / plane->width);
  }
  return NULL;
}

/* The CPU's vector warp reads four planes only if they share a stride. The
 * plain loop that takes over may round the other way. */
static gboolean
leaves_vector_loop (const Runner *runner)
{
  const GstVideoInfo *in = &runner->src->layout;

  return g_str_has_prefix (runner_stats (runner).kernel, "warp-avx") &&
      GST_VIDEO_INFO_N_PLANES (in) == 4 && in->stride[0] != in->stride[3];
}

static char *
check_pixels (const Trial *trial, const Runner *runner, const Runner *leader)
{
  const Frame *dst = runner->dst;
  g_autofree char *difference = NULL;
  char *fault = NULL;

  if (leader && !leaves_vector_loop (runner) &&
      (texture_memory_of (&runner->spec) != CTS_TEXTURE_AUTO ||
          g_str_equal (
              runner_stats (runner).kernel, runner_stats (leader).kernel))) {
    difference = compare_bytes (
        &dst->layout, dst->host, &leader->dst->layout, leader->dst->host);
    if (!difference)
      return NULL;
  }
  if (trial->want)
    fault = compare_with_reference (trial->want, &dst->layout, dst->host,
        runner_tolerance (runner, &trial->job));
  if (!fault && trial->row->literals)
    fault = check_literals (trial->row->literals, dst);
  if (!fault && trial->row->flags & CASE_FLAT)
    fault = check_flatness (trial, dst);
  if (!fault && difference)
    fault = g_strdup_printf ("unlike %s: %s", leader->spec.name, difference);
  return fault;
}

/* Running */

static gboolean
leads (guint r)
{
  return !strchr (specs[r].name, '/');
}

static gboolean
takes_part (const Trial *trial, guint r)
{
  CaseFlags flags = trial->row->flags;

  if (runner_spec_rolls (&specs[r]) &&
      !cts_plan_get_choices (trial->plans[0])->separable)
    return FALSE;
  if (!trial->runners[r] || leads (r))
    return trial->runners[r] != NULL;
  if (flags & CASE_ODD_ADDRESSES || specs[r].packing == PACKING_BYTES)
    return flags & CASE_ODD_ADDRESSES && specs[r].packing == PACKING_BYTES;
  return !(flags & CASE_SWEEP) || g_str_hash (trial->text) % 7 == r % 7;
}

/* Returns whether there is a frame for others to be compared with. */
static gboolean
run_on (Trial *trial, guint r, const Runner *leader)
{
  Runner *runner = trial->runners[r];
  g_autoptr (GError) error = NULL;
  g_autofree char *pixel_fault = NULL;

  trial->group->n_runs[specs[r].gpu]++;
  if (!runner_run (runner, &trial->job,
          trial->plans[texture_memory_of (&specs[r])], trial->input, &error)) {
    report (trial, r, runner_stats (runner).kernel, error->message);
    return FALSE;
  }
  pixel_fault = check_pixels (trial, runner, leader);
  if (pixel_fault)
    report (trial, r, runner_stats (runner).kernel, pixel_fault);
  return TRUE;
}

static gboolean
make_plans (Trial *trial)
{
  g_autoptr (GError) error = NULL;
  RefJob job = trial->job;

  for (guint i = 0; i < G_N_ELEMENTS (trial->plans) && !error; i++) {
    job.settings.texture_memory = i;
    g_clear_pointer (&trial->plans[i], cts_plan_unref);
    trial->plans[i] = resampler_plan_new (&job, &error);
  }
  if (error)
    report (trial, 0, "no plan", error->message);
  return !error;
}

static void
run_job (Trial *trial, const char *text)
{
  const Runner *leader = NULL;

  trial->text = text;
  trial->job = job_parse (text);
  if (!make_plans (trial))
    return;
  if (!trial->input || trial->input->info.finfo != trial->job.in.finfo ||
      !gst_video_info_is_equal (&trial->input->info, &trial->job.in)) {
    ref_image_free (trial->input);
    trial->seed = g_str_hash (text) % 1000;
    trial->input = trial->row->flags & CASE_PHOTOGRAPH
        ? photograph_new (&trial->job.in)
        : pattern_new (trial->row->pattern, &trial->job.in, trial->seed);
  }
  if (!(trial->row->flags & CASE_NO_REFERENCE))
    trial->want = ref_resample (&trial->job, trial->input);

  for (guint r = 0; r < N_RUNNERS; r++) {
    if (leads (r))
      leader = NULL;
    if (takes_part (trial, r) && run_on (trial, r, leader) && leads (r))
      leader = trial->runners[r];
  }
  g_clear_pointer (&trial->want, ref_image_free);
}

static void
run_row (Trial *trial, const Case *row)
{
  g_autoptr (GPtrArray) jobs = case_jobs (row);

  trial->row = row;
  memset (trial->n_row_failures, 0, sizeof trial->n_row_failures);
  for (guint j = 0; j < jobs->len; j++)
    if (program_takes_job (jobs->pdata[j]))
      run_job (trial, jobs->pdata[j]);
  g_clear_pointer (&trial->input, ref_image_free);

  for (guint r = 0; r < N_RUNNERS; r++)
    if (trial->n_row_failures[r] > MAX_PRINTED)
      note ("FAIL %s: %u more in this row of %u jobs", specs[r].name,
          trial->n_row_failures[r] - MAX_PRINTED, jobs->len);
}

static void
run_group (Group *group)
{
  Trial trial = { .group = group, .text = group->rows->group };
  gboolean have_gpu = !gpu_absence ();

  for (guint r = 0; r < N_RUNNERS; r++) {
    g_autoptr (GError) error = NULL;

    if (have_gpu || !specs[r].gpu)
      trial.runners[r] = runner_new (&specs[r], &error);
    /* One that cannot start says the same as its leader. */
    if (error && leads (r))
      report (&trial, r, "none", error->message);
    else if (error)
      group->n_failures[specs[r].gpu]++;
  }
  for (guint i = 0; i < group->n_rows; i++)
    run_row (&trial, &group->rows[i]);
  for (guint r = 0; r < N_RUNNERS; r++)
    runner_free (trial.runners[r]);
  for (guint i = 0; i < G_N_ELEMENTS (trial.plans); i++)
    g_clear_pointer (&trial.plans[i], cts_plan_unref);
  group->has_run = TRUE;
}

static void
conclude (Group *group, gboolean gpu)
{
  if (group->rows->flags & CASE_PHOTOGRAPH && photograph_absence ()) {
    g_test_skip (photograph_absence ());
    return;
  }
  if (!group->has_run)
    run_group (group);
  if (group->n_failures[gpu] > 0)
    fail_test (
        "%u faults in %u runs", group->n_failures[gpu], group->n_runs[gpu]);
  else if (group->n_runs[gpu] == 0)
    g_test_skip ("CTS_TEST_QUICK or CTS_TEST_PART leaves it no job");
}

static void
test_on_cpu (gconstpointer group)
{
  conclude ((Group *) group, FALSE);
}

static void
test_on_gpu (gconstpointer group)
{
  if (!skip_without_gpu ())
    conclude ((Group *) group, TRUE);
}

static void
add_groups (const Case *rows, guint n_rows)
{
  for (guint i = 0; i < n_rows;) {
    const char *name = rows[i].group;
    g_autofree char *cpu = g_strdup_printf ("/table/%s/cpu", name);
    g_autofree char *cuda = g_strdup_printf ("/table/%s/cuda", name);
    Group *group = g_rc_box_new0 (Group);

    group->rows = &rows[i];
    for (; i < n_rows && g_str_equal (rows[i].group, name); i++)
      group->n_rows++;
    g_test_add_data_func_full (
        cpu, g_rc_box_acquire (group), test_on_cpu, g_rc_box_release);
    g_test_add_data_func_full (cuda, group, test_on_gpu, g_rc_box_release);
  }
}

void
add_table_tests (void)
{
  add_groups (color_cases, n_color_cases);
  add_groups (cases, n_cases);
  add_groups (warp_cases, n_warp_cases);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A back end's life: misuse, changes of plan and stream, its textures, and the
 * aliasing that it leaves. */
#include "suites.h"

#include "runner.h"
#include "support/gpu.h"
#include "support/job.h"
#include "support/pattern.h"
#include "support/program.h"
#include "support/zoneplate.h"

#define MORE_THAN_ANY_CACHE 200
#define MAX_ALIASING_DB (-52.0)

/* A job with its plan, input and right result. */
typedef struct {
  const char *text;
  RefJob job;
  CtsPlan *plan;
  RefImage *input, *want;
} Task;

static Task *
task_new (const char *text, Pattern pattern, guint32 seed)
{
  Task *task = g_new0 (Task, 1);
  g_autoptr (GError) error = NULL;

  task->text = text;
  task->job = job_parse (text);
  task->plan = resampler_plan_new (&task->job, &error);
  if (!task->plan)
    g_error ("%s: %s", text, error->message);
  task->input = pattern_new (pattern, &task->job.in, seed);
  task->want = ref_resample (&task->job, task->input);
  return task;
}

static void
task_free (Task *task)
{
  cts_plan_unref (task->plan);
  ref_image_free (task->input);
  ref_image_free (task->want);
  g_free (task);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Task, task_free)

static gboolean
passes (const Runner *runner, const Task *task, const char *fault)
{
  if (fault)
    fail_test ("%s %s [%s] frame %" G_GUINT64_FORMAT ": %s", runner->spec.name,
        runner_stats (runner).kernel, task->text, runner_stats (runner).frames,
        fault);
  return !fault;
}

static gboolean
holds_result (const Runner *runner, const Task *task, const Frame *dst)
{
  g_autofree char *fault = compare_with_reference (task->want, &dst->layout,
      dst->host, runner_tolerance (runner, &task->job));

  return passes (runner, task, fault);
}

static gboolean
run_task (Runner *runner, const Task *task)
{
  g_autoptr (GError) error = NULL;

  if (!runner_run (runner, &task->job, task->plan, task->input, &error))
    return passes (runner, task, error->message);
  return holds_result (runner, task, runner->dst);
}

static void
expect_refusal (
    Runner *runner, const CtsFrame *src, const CtsFrame *dst, const char *what)
{
  g_autoptr (GError) error = NULL;

  if (cts_backend_run (runner->backend, src, dst, &error) || !error)
    fail_test ("%s: %s gave no error", runner->spec.name, what);
}

static void
test_bad_frames (Runner *runner)
{
  g_autoptr (Task) task = task_new ("NV12 64x48 -> 32x24", PATTERN_NOISE, 1);
  CtsFrame none = { 0 }, src, dst;

  g_assert_cmpstr (runner_stats (runner).kernel, ==, "none");
  expect_refusal (runner, &none, &none, "a frame before any plan");
  if (!run_task (runner, task))
    return;

  src = runner->src->planes;
  src.stride_bytes[1] = 63;
  expect_refusal (runner, &src, &runner->dst->planes, "a short input stride");
  dst = runner->dst->planes;
  dst.stride_bytes[0] = 31;
  expect_refusal (runner, &runner->src->planes, &dst, "a short output stride");
  src = runner->src->planes;
  src.data[1] = NULL;
  expect_refusal (runner, &src, &runner->dst->planes, "a missing plane");
  if (!runner->spec.gpu) {
    src = runner->src->planes;
    src.on_device = TRUE;
    expect_refusal (runner, &src, &runner->dst->planes, "a device frame");
  }

  run_task (runner, task);
  g_assert_cmpuint (runner_stats (runner).frames, ==, 2);
  g_assert_cmpstr (
      runner_stats (runner).backend, ==, runner->spec.gpu ? "cuda" : "cpu");
}

static void
test_plan_changes (Runner *runner)
{
  g_autoptr (Task) small = task_new ("NV12 64x36 -> 128x72", PATTERN_NOISE, 1);
  g_autoptr (Task) large = task_new ("RGBA 320x180 -> 99x99", PATTERN_NOISE, 2);
  g_autoptr (Task) fetch =
      task_new ("NV12 64x36 -> 128x72 filter-mode=linear "
                "antialias=false read-mode=normalized-float",
          PATTERN_NOISE, 3);
  guint64 early_bytes = 0;

  for (guint round = 0; round < (program_is_quick () ? 4 : 100); round++) {
    cts_backend_set_threads (runner->backend, round % 4);
    if (!run_task (runner, small) || !run_task (runner, fetch) ||
        !run_task (runner, large))
      return;
    if (round == 2)
      early_bytes = runner_stats (runner).device_bytes;
  }
  g_assert_cmpuint (runner_stats (runner).device_bytes, <=, early_bytes);
  g_assert_cmpuint (
      runner_stats (runner).textures_live, <, 4 * MORE_THAN_ANY_CACHE);
}

static void
test_zone_plate (Runner *runner)
{
  g_autoptr (Task) task = NULL;
  const GstVideoInfo *layout;
  double db;

  if (program_is_quick ()) {
    g_test_skip ("a huge frame, and CTS_TEST_QUICK is set");
    return;
  }
  task = task_new ("NV12 3840x2160 -> 640x360", PATTERN_ZONE_PLATE, 0);
  if (!run_task (runner, task))
    return;
  layout = &runner->dst->layout;
  db = zone_plate_aliasing_db (runner->dst->host + layout->offset[0],
      layout->stride[0], layout->width, layout->height, 6, 4);
  note ("zone plate, %s %s: %.1f dB", runner->spec.name,
      runner_stats (runner).kernel, db);
  g_assert_cmpfloat (db, <=, MAX_ALIASING_DB);
}

/* Without this, a blind measure would pass the test above. */
static void
test_zone_plate_measure (void)
{
  g_autofree guint8 *plate = g_malloc ((gsize) 960 * 540);
  guint8 skipped[90][160];

  zone_plate_draw (plate, 960, 960, 540);
  for (int y = 0; y < 90; y++)
    for (int x = 0; x < 160; x++)
      skipped[y][x] = plate[(6 * y + 3) * 960 + 6 * x + 3];
  g_assert_cmpfloat_with_epsilon (
      zone_plate_aliasing_db (skipped[0], 160, 160, 90, 6, 4), 0, 0.5);
}

/* Device frames */

static const char *const texture_jobs[] = { "NV12 128x72 -> 64x36",
  "I420 128x72 -> 80x46 filter-mode=linear antialias=false" };

/* Frames that are queued one after another, with no wait between them. */
typedef struct {
  Task *task;
  Frame *src, *dst;
} Slot;

static void
slot_clear (gpointer data)
{
  Slot *slot = data;

  frame_free (slot->src);
  frame_free (slot->dst);
  task_free (slot->task);
}

/* Each slot has a picture of its own, and a plan of its own for one of @jobs.
 */
static GArray *
slots_new (
    const char *const *jobs, guint n_jobs, guint n_slots, Packing packing)
{
  GArray *slots = g_array_new (FALSE, FALSE, sizeof (Slot));

  g_array_set_clear_func (slots, slot_clear);
  for (guint i = 0; i < n_slots; i++) {
    g_autoptr (GError) error = NULL;
    Slot slot = { .task = task_new (jobs[i % n_jobs], PATTERN_NOISE, i) };
    const RefJob *job = &slot.task->job;

    slot.src =
        frame_new (&job->in, (FramePlace){ packing, TRUE, FALSE }, &error);
    if (!error)
      slot.dst =
          frame_new (&job->out, (FramePlace){ packing, TRUE, TRUE }, &error);
    g_array_append_val (slots, slot);
    if (error || !frame_fill (slot.src, slot.task->input, &error)) {
      fail_test ("%s", error->message);
      g_array_unref (slots);
      return NULL;
    }
  }
  return slots;
}

static gboolean
queue_slots (Runner *runner, GArray *slots, gboolean own_plans, GError **error)
{
  Slot *all = (Slot *) slots->data;

  for (guint i = 0; i < slots->len; i++)
    if (!frame_fill (all[i].dst, NULL, error))
      return FALSE;
  for (guint i = 0; i < slots->len; i++)
    if (!cts_backend_set_plan (
            runner->backend, all[own_plans ? i : 0].task->plan, error) ||
        !cts_backend_run (
            runner->backend, &all[i].src->planes, &all[i].dst->planes, error))
      return FALSE;
  return TRUE;
}

/* With a @stream, waits for that alone. */
static gboolean
run_slots (Runner *runner, GArray *slots, gboolean own_plans, gpointer stream)
{
  g_autoptr (GError) error = NULL;
  const Slot *all = slots ? (Slot *) slots->data : NULL;

  if (!all)
    return FALSE;
  if (!queue_slots (runner, slots, own_plans, &error) ||
      (!stream && !cts_backend_wait (runner->backend, &error)))
    return passes (runner, all->task, error->message);
  if (stream && !passes (runner, all->task, gpu_stream_wait (stream)))
    return FALSE;

  for (guint i = 0; i < slots->len; i++) {
    if (!frame_fetch (all[i].dst, &error))
      return passes (runner, all[i].task, error->message);
    if (!holds_result (runner, all[i].task, all[i].dst))
      return FALSE;
  }
  return TRUE;
}

static void
test_recycled_buffers (Runner *runner)
{
  for (guint i = 0; i < 2 * G_N_ELEMENTS (texture_jobs); i++) {
    g_autoptr (GArray) slots = slots_new (
        &texture_jobs[i / 2], 1, 8, i % 2 ? PACKING_SKEWED : PACKING_PITCHED);
    CtsStats start = runner_stats (runner), warm, end;

    if (!run_slots (runner, slots, FALSE, NULL))
      return;
    warm = runner_stats (runner);
    for (int round = 0; round < 3; round++)
      if (!run_slots (runner, slots, FALSE, NULL))
        return;
    end = runner_stats (runner);

    g_assert_cmpuint (end.textures_created, ==, warm.textures_created);
    g_assert_cmpuint (end.device_bytes, ==, warm.device_bytes);
    g_assert_cmpuint (end.frames - warm.frames, ==, 24);
    if (i % 2 == 0) {
      g_assert_cmpuint (warm.textures_created, >, start.textures_created);
      g_assert_cmpuint (end.launches - warm.launches, ==, 24);
    }
  }
}

static void
test_many_buffers (Runner *runner)
{
  for (guint j = 0; j < G_N_ELEMENTS (texture_jobs); j++) {
    guint64 live[2];

    for (int round = 0; round < 2; round++) {
      /* The second round's frames lie where the first's were freed. */
      g_autoptr (GArray) slots =
          slots_new (&texture_jobs[j], 1, MORE_THAN_ANY_CACHE, PACKING_PITCHED);

      if (!run_slots (runner, slots, FALSE, NULL) ||
          (!program_is_quick () && !run_slots (runner, slots, FALSE, NULL)))
        return;
      live[round] = runner_stats (runner).textures_live;
    }
    note ("%s: %" G_GUINT64_FORMAT " then %" G_GUINT64_FORMAT " live textures",
        runner->spec.name, live[0], live[1]);
    g_assert_cmpuint (live[1], <=, live[0] + live[0] / 2);
  }
}

static void
test_queued_plans_and_streams (Runner *runner)
{
  static const char *const jobs[] = { "NV12 640x360 -> 320x180",
    "RGBA 200x150 -> 333x200 filter-mode=cubic",
    "P010_10LE 320x200 -> 100x100 address-mode=wrap" };
  g_autoptr (GArray) slots =
      slots_new (jobs, G_N_ELEMENTS (jobs), 9, PACKING_PITCHED);
  g_autoptr (GError) error = NULL;
  gpointer stream = NULL;

  if (!run_slots (runner, slots, TRUE, NULL))
    return;
  g_assert_cmpstr (gpu_stream_new (&stream), ==, NULL);
  if (cts_backend_set_stream (runner->backend, stream, &error)) {
    run_slots (runner, slots, TRUE, stream);
    cts_backend_set_stream (runner->backend, NULL, &error);
  }
  g_assert_no_error (error);
  gpu_stream_free (stream);
  run_slots (runner, slots, TRUE, NULL);
}

/* The frames take longer than their launches, so each one's weights are built
 * while the one before is running. */
static void
test_animation (Runner *runner)
{
  static const char *const jobs[][3] = {
    { "NV12 1280x720 -> 2560x1440 zoom=1.31",
        "NV12 1280x720 -> 2560x1440 zoom=0.9",
        "NV12 1280x720 -> 2560x1440 zoom=0.3 address-mode=mirror" },
    { "RGBA 1280x720 -> 1920x1080 zoom=1.31",
        "RGBA 1280x720 -> 1920x1080 zoom=0.9",
        "RGBA 1280x720 -> 1920x1080 zoom=0.07" },
  };
  const int rounds = program_is_quick () ? 1 : 6;

  for (guint j = 0; j < G_N_ELEMENTS (jobs); j++) {
    g_autoptr (GArray) slots = slots_new (jobs[j], 3, 7, PACKING_PITCHED);

    for (int round = 0; round < rounds; round++)
      if (!run_slots (runner, slots, TRUE, NULL))
        return;
  }
}

static void
test_pinned (Runner *runner)
{
  g_autoptr (GError) error = NULL;
  gpointer data = cts_pinned_alloc (1 << 20, &error);

  g_assert_no_error (error);
  g_assert_true (data && gpu_is_pinned (data));
  g_assert_false (gpu_is_pinned (runner));
  g_clear_pointer (&data, cts_pinned_free);
}

static void
test_no_gpu (void)
{
  g_autoptr (GError) error = NULL;

  if (!gpu_absence ()) {
    g_test_skip ("there is a GPU");
    return;
  }
  g_assert_null (cts_backend_new_cuda (&error));
  g_assert_error (error, CTS_ERROR, CTS_ERROR_NO_DEVICE);
}

void
add_backend_tests (void)
{
  static const RunnerSpec specs[] = {
    { "cpu-general", FALSE, FALSE, 0, PACKING_PITCHED, FALSE, FALSE },
    { "cpu-fast", FALSE, TRUE, 0, PACKING_PITCHED, FALSE, FALSE },
    { "cuda-general", TRUE, FALSE, 0, PACKING_PITCHED, TRUE, TRUE },
    { "cuda-fast", TRUE, TRUE, 0, PACKING_PITCHED, TRUE, TRUE },
    { "cuda-host", TRUE, TRUE, 0, PACKING_TIGHT, FALSE, FALSE },
  };

  g_test_add_func ("/backend/no-gpu", test_no_gpu);
  g_test_add_func ("/backend/zone-plate-measure", test_zone_plate_measure);
  for (const RunnerSpec *spec = specs; spec < specs + G_N_ELEMENTS (specs);
       spec++) {
    runner_add_test ("/backend/bad-frames", spec, test_bad_frames);
    runner_add_test ("/backend/plan-changes", spec, test_plan_changes);
    runner_add_test ("/backend/zone-plate", spec, test_zone_plate);
    if (spec->src_on_device && spec->fast)
      runner_add_test ("/backend/animation", spec, test_animation);
    if (spec->src_on_device) {
      runner_add_test (
          "/backend/recycled-buffers", spec, test_recycled_buffers);
      runner_add_test ("/backend/many-buffers", spec, test_many_buffers);
      runner_add_test ("/backend/queued-plans-and-streams", spec,
          test_queued_plans_and_streams);
    } else if (spec->gpu) {
      runner_add_test ("/backend/pinned-memory", spec, test_pinned);
    }
  }
}

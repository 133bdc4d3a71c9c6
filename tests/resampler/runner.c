/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "runner.h"

#include "support/gpu.h"
#include "support/job.h"
#include "support/program.h"

Runner *
runner_new (const RunnerSpec *spec, GError **error)
{
  g_autoptr (Runner) runner = g_new0 (Runner, 1);
  const char *failure = spec->gpu ? gpu_use_primary_context () : NULL;

  if (failure) {
    g_set_error (error, CTS_ERROR, CTS_ERROR_DEVICE, "no context: %s", failure);
    return NULL;
  }
  runner->spec = *spec;
  runner->backend = spec->gpu
      ? cts_backend_new_cuda (error)
      : cts_backend_new_cpu (spec->fast ? CTS_CPU_BEST : CTS_CPU_PLAIN);
  if (!runner->backend)
    return NULL;
  cts_backend_set_threads (runner->backend, spec->n_threads);
  return g_steal_pointer (&runner);
}

void
runner_free (Runner *runner)
{
  if (!runner)
    return;
  cts_backend_free (runner->backend);
  frame_free (runner->src);
  frame_free (runner->dst);
  g_free (runner);
}

static gboolean
prepare_frame (Frame **frame, const GstVideoInfo *info, FramePlace place,
    const RefImage *image, GError **error)
{
  const GstVideoInfo *old = *frame ? &(*frame)->layout : NULL;

  if (!old || old->finfo != info->finfo || old->width != info->width ||
      old->height != info->height) {
    frame_free (*frame);
    *frame = frame_new (info, place, error);
  }
  return *frame && frame_fill (*frame, image, error);
}

gboolean
runner_run (Runner *runner, const RefJob *job, CtsPlan *plan,
    const RefImage *input, GError **error)
{
  const RunnerSpec *spec = &runner->spec;
  FramePlace src = { spec->packing, spec->src_on_device, FALSE };
  FramePlace dst = { spec->packing, spec->dst_on_device, TRUE };

  /* Small frames would seldom reach these. */
  if (runner_spec_rolls (spec))
    cts_backend_prefer_kernel (runner->backend, "rolling");
  else if (spec->gpu && !spec->fast)
    cts_backend_prefer_kernel (runner->backend,
        cts_plan_get_choices (plan)->separable ? "two-stage" : "warp-filter");
  if (!prepare_frame (&runner->src, &job->in, src, input, error) ||
      !prepare_frame (&runner->dst, &job->out, dst, NULL, error) ||
      !cts_backend_set_plan (runner->backend, plan, error) ||
      !cts_backend_run (
          runner->backend, &runner->src->planes, &runner->dst->planes, error))
    return FALSE;
  /* Any other arrangement promises a complete frame on return. */
  if (src.on_device && dst.on_device &&
      !cts_backend_wait (runner->backend, error))
    return FALSE;
  return frame_fetch (runner->dst, error);
}

RefImage *
runner_render (Runner *runner, const char *text, const RefImage *input)
{
  RefJob job = job_parse (text);
  g_autoptr (GError) error = NULL;
  CtsPlan *plan = resampler_plan_new (&job, &error);

  if (plan) {
    runner_run (runner, &job, plan, input, &error);
    cts_plan_unref (plan);
  }
  if (error) {
    fail_test ("%s [%s]: %s", runner->spec.name, text, error->message);
    return NULL;
  }
  if (runner->spec.gpu && job.settings.texture_memory == CTS_TEXTURE_MIPMAP)
    g_assert_cmpstr (runner_stats (runner).kernel, ==, "mipmap");
  return ref_image_unpack (&runner->dst->layout, runner->dst->host);
}

CtsStats
runner_stats (const Runner *runner)
{
  CtsStats stats;

  cts_backend_get_stats (runner->backend, &stats);
  return stats;
}

Tolerance
runner_tolerance (const Runner *runner, const RefJob *job)
{
  return tolerance_of_kernel (job, runner_stats (runner).kernel);
}

typedef struct {
  const RunnerSpec *spec;
  void (*func) (Runner *runner);
} Entry;

static void
run_entry (gconstpointer data)
{
  const Entry *entry = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (Runner) runner = NULL;

  if (entry->spec->gpu && skip_without_gpu ())
    return;
  runner = runner_new (entry->spec, &error);
  if (runner)
    entry->func (runner);
  else
    fail_test (
        "%s: %s", entry->spec->name, error ? error->message : "no back end");
}

void
runner_add_test (
    const char *name, const RunnerSpec *spec, void (*func) (Runner *runner))
{
  g_autofree char *path = g_strdup_printf ("%s/%s", name, spec->name);
  Entry *entry = g_new (Entry, 1);

  *entry = (Entry){ spec, func };
  g_test_add_data_func_full (path, entry, run_entry, g_free);
}

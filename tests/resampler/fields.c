/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Deinterlacing in every format, by itself and with other work. */
#include "suites.h"

#include "reference/deinterlace.h"
#include "runner.h"
#include "support/job.h"
#include "support/program.h"

#define PLAIN " interleaved -> progressive"
#define METHODS " deinterlace-method=bwdif|bob"

static const char *const rows[] = {
  EVERY_RESAMPLER_FORMAT " 37x24|70x13" PLAIN METHODS,
  "NV12|I420_10LE|RGB|v210 1x1|2x2|3x3|5x4|1100x6" PLAIN METHODS,
  "NV12|UYVY|P010_10LE|RGBA|v210|A420 48x36" PLAIN
  " NV12|RGBA|v210|A420 30x20|60x50" METHODS,
  "NV12|v210 48x36" PLAIN " rotation=10 antialias=false" METHODS,
  "NV12|YUY2 48x36" PLAIN " 36x48 video-direction=90r" METHODS,
  "NV12|YUY2 48x36" PLAIN " 40x18|40x44 video-direction=identity|vert "
  "crop-top=0|3 crop-bottom=0|4.5 address-mode=auto|mirror" METHODS,
  "I420|RGBx 48x36" PLAIN " 40x24 window:40x24+4+4|window:40x21+4+7" METHODS,
  "NV12 48x36" PLAIN " 30x20 linear-light=true|false lut-file=both" METHODS,
  "P010_10LE 48x36 pq" PLAIN " NV12 gamma709 48x36|30x20" METHODS,
};

/* Returns the back end's copy, or NULL. */
static const CtsFrame *
keep (Runner *runner, int place, const RefImage *image, GError **error)
{
  const CtsLayout layout = resampler_layout (&image->info);
  const FramePlace where = { runner->spec.packing, runner->spec.src_on_device,
    FALSE };
  g_autoptr (Frame) frame = frame_new (&image->info, where, error);
  const CtsFrame *kept = frame && frame_fill (frame, image, error)
      ? cts_backend_keep (
            runner->backend, place, &frame->planes, &layout, error)
      : NULL;

  return kept && cts_backend_wait (runner->backend, error) ? kept : NULL;
}

/* Shows a field of the middle frame. */
static Frame *
render (Runner *runner, const RefJob *job, RefField field, GError **error)
{
  const RefImage *images[] = { field.before, field.own, field.after };
  const CtsLayout layout = resampler_layout (&job->in);
  const FramePlace where = { runner->spec.packing, runner->spec.dst_on_device,
    TRUE };
  g_autoptr (CtsPlan) plan = resampler_plan_new (job, error);
  const CtsFrame *kept[3];
  CtsFields fields = { .parity = field.parity,
    .alone = job->settings.deinterlace_method == CTS_DEINTERLACE_BOB };

  for (int i = 0; i < 3; i++)
    if (!plan || !(kept[i] = keep (runner, i, images[i], error)))
      return NULL;
  for (int f = 0; f < CTS_N_FIELDS; f++)
    fields.fields[f] = cts_frame_get_field (
        kept[(f + field.is_second) / 2], &layout, field.parity ^ (f & 1));

  CtsFrame shown = fields.fields[CTS_SHOWN_FIELD];
  g_autoptr (Frame) dst = frame_new (&job->out, where, error);
  shown.fields = &fields;
  return dst && frame_fill (dst, NULL, error) &&
          cts_backend_set_plan (runner->backend, plan, error) &&
          cts_backend_run (runner->backend, &shown, &dst->planes, error) &&
          cts_backend_wait (runner->backend, error) && frame_fetch (dst, error)
      ? g_steal_pointer (&dst)
      : NULL;
}

static void
check_job (Runner *runner, const char *text)
{
  RefJob job = job_parse (text);
  const guint32 seed = g_str_hash (text);
  g_autoptr (RefImage) before = pattern_new_moving (&job.in, seed, 0);
  g_autoptr (RefImage) own = pattern_new_moving (&job.in, seed, 1);
  g_autoptr (RefImage) after = pattern_new_moving (&job.in, seed, 2);

  for (job.parity = 0; job.parity < 2; job.parity++) {
    const RefField field = { before, own, after, job.parity,
      (seed + job.parity) % 2 };
    g_autoptr (GError) error = NULL;
    g_autoptr (Frame) got = render (runner, &job, field, &error);
    g_autoptr (RefImage) want = ref_deinterlace (&job, field);
    g_autofree char *fault = got
        ? compare_with_reference (
              want, &got->layout, got->host, runner_tolerance (runner, &job))
        : g_strdup (error->message);

    if (fault)
      fail_test ("[%s] parity %d, %s: %s", text, job.parity,
          runner_stats (runner).kernel, fault);
  }
}

static void
test_fields (Runner *runner)
{
  for (guint r = 0; r < G_N_ELEMENTS (rows); r++) {
    g_autoptr (GPtrArray) jobs = job_expand (rows[r]);

    for (guint j = 0; j < jobs->len; j += program_is_quick () ? 5 : 1)
      check_job (runner, jobs->pdata[j]);
  }
}

void
add_field_tests (void)
{
  static const RunnerSpec specs[] = {
    { "cpu-general", FALSE, FALSE, 1, PACKING_BYTES, FALSE, FALSE },
    { "cpu-fast", FALSE, TRUE, 3, PACKING_TIGHT, FALSE, FALSE },
    { "cuda", TRUE, TRUE, 0, PACKING_PITCHED, TRUE, TRUE },
    { "cuda-bytes", TRUE, TRUE, 0, PACKING_BYTES, TRUE, TRUE },
    { "cuda-host", TRUE, FALSE, 0, PACKING_SKEWED, FALSE, FALSE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (specs); i++)
    runner_add_test ("/fields", &specs[i], test_fields);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "judge.h"

#include "support/compare.h"
#include "support/job.h"
#include "support/program.h"

Frame *
run_job (const RefJob *job, CtsPlan *plan, CtsCpuLevel level, guint n_threads,
    const Frame *src)
{
  CtsBackend *backend = cts_backend_new_cpu (level);
  g_autoptr (GError) error = NULL;
  Frame *dst = frame_new (
      &job->out, (FramePlace){ PACKING_BYTES, .is_output = TRUE }, NULL);

  cts_backend_set_threads (backend, n_threads);
  if (frame_fill (dst, NULL, &error) &&
      cts_backend_set_plan (backend, plan, &error) &&
      cts_backend_run (backend, &src->planes, &dst->planes, &error))
    frame_fetch (dst, &error);
  g_assert_no_error (error);
  cts_backend_free (backend);
  return dst;
}

Frame *
source_new (const RefImage *image, Packing packing)
{
  Frame *src =
      frame_new (&image->info, (FramePlace){ .packing = packing }, NULL);
  g_assert_true (frame_fill (src, image, NULL));
  return src;
}

void
check_job (const char *text, Pattern pattern)
{
  const RefJob job = job_parse (text);
  g_autoptr (CtsPlan) plan = resampler_plan_new (&job, NULL);
  g_autoptr (RefImage) input = pattern_for_job (text, pattern);
  g_autoptr (RefImage) want = ref_resample (&job, input);
  g_autoptr (Frame) padded = source_new (input, PACKING_BYTES);
  g_autoptr (Frame) tight = source_new (input, PACKING_TIGHT);

  for (CtsCpuLevel level = CTS_CPU_PLAIN; level <= CTS_CPU_BEST; level++) {
    g_autoptr (Frame) got = run_job (&job, plan, level, 1, padded);
    g_autoptr (Frame) again =
        run_job (&job, plan, level, job.out.height > 16 ? 2 : 1, tight);
    g_autofree char *fault = compare_with_reference (
        want, &got->layout, got->host, TOLERANCE_FULL_PRECISION);
    if (!fault)
      fault =
          compare_bytes (&again->layout, again->host, &got->layout, got->host);
    if (fault)
      fail_test ("%s, at level %d: %s", text, level, fault);
  }
}

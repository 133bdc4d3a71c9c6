/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A back end with frames of its own, and the checks on what it makes. */
#pragma once

#include "frame.h"
#include "support/compare.h"

typedef struct {
  const char *name;
  gboolean gpu;
  gboolean
      fast; /* otherwise the plain C loops, or the GPU kernels for any job */
  guint n_threads;
  Packing packing;
  gboolean src_on_device, dst_on_device;
} RunnerSpec;

/* Whether it prefers the kernel for large outputs. */
static inline gboolean
runner_spec_rolls (const RunnerSpec *spec)
{
  return g_str_has_prefix (spec->name, "cuda-rolling");
}

typedef struct {
  RunnerSpec spec;
  CtsBackend *backend;
  Frame *src, *dst; /* recycled while their format and size stay */
} Runner;

/* On the GPU this makes the primary context current. */
Runner *runner_new (const RunnerSpec *spec, GError **error);
void runner_free (Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Runner, runner_free)

/* Resamples @input into dirty memory, and leaves the result in @dst's host
 * block. Fails if anything but its samples was written. */
gboolean runner_run (Runner *runner, const RefJob *job, CtsPlan *plan,
    const RefImage *input, GError **error);

/* Runs the job that @text spells. Returns NULL after failing the test. */
RefImage *runner_render (
    Runner *runner, const char *text, const RefImage *input);

CtsStats runner_stats (const Runner *runner);

/* The tolerance that the last kernel has earned for @job. */
Tolerance runner_tolerance (const Runner *runner, const RefJob *job);

/* Adds the test @name/<the spec's name>, which gives @func a new runner. */
void runner_add_test (
    const char *name, const RunnerSpec *spec, void (*func) (Runner *runner));

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One input scaled to several sizes: behind a tee, and rung by rung. */
#include "bench.h"

#define MAX_RUNGS 8

BenchRunner *
bench_ladder_open (const BenchWork *work, const char *element, GError **error)
{
  g_autoptr (GString) launch = g_string_new (NULL);

  g_string_printf (launch, "tee name=t ! %s %s", element,
      g_str_has_prefix (element, "cudatexscale") ? "name=ours" : "");
  for (const char *const *rung = work->job->rungs; *rung; rung++)
    g_string_append_printf (launch,
        " t. ! %s ! %s,pixel-aspect-ratio=1/1,colorimetry=bt709 ! fakesink "
        "async=false",
        element, *rung);
  return bench_element_open (work, launch->str, error);
}

typedef struct {
  BenchRunner runner;
  BenchWork works[MAX_RUNGS];
  BenchRunner *rungs[MAX_RUNGS];
  int count;
} Rungs;

static gboolean
rungs_run (BenchRunner *runner, guint frames, GError **error)
{
  Rungs *self = (Rungs *) runner;

  for (int i = 0; i < self->count; i++)
    if (!self->rungs[i]->run (self->rungs[i], frames, error))
      return FALSE;
  return TRUE;
}

static void
rungs_free (BenchRunner *runner)
{
  Rungs *self = (Rungs *) runner;

  for (int i = 0; i < self->count; i++) {
    if (self->rungs[i])
      self->rungs[i]->free (self->rungs[i]);
    gst_caps_unref (self->works[i].out_caps);
  }
  g_free (self);
}

BenchRunner *
bench_rungs_open (const BenchWork *work, const char *element, GError **error)
{
  Rungs *self = g_new0 (Rungs, 1);
  const char *caps = work->job->out_caps;

  self->runner = (BenchRunner){ rungs_run, rungs_free, NULL };
  for (int i = 0; caps && i < MAX_RUNGS; caps = work->job->rungs[i++]) {
    BenchWork *own = &self->works[self->count++];

    *own = *work;
    own->out_caps = bench_parse_caps (caps, &own->out, &own->out_cuda);
    self->rungs[i] = bench_element_open (own, element, error);
    if (!self->rungs[i]) {
      rungs_free (&self->runner);
      return NULL;
    }
  }
  return &self->runner;
}

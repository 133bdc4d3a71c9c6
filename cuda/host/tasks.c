/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/tasks.h"

#include "host/prefetch.h"

/* Where each thread needs much scratch memory, fewer of them work. */
#define MAX_SCRATCH_BYTES ((gsize) 128 << 20)

typedef struct {
  CtsCpuTask task;
  gpointer data;
  guint8 *scratch;
  gsize worker_bytes;
} Job;

gboolean
cts_cpu_lack_memory (const CtsStep *step, const char *what, GError **error)
{
  g_set_error (error, CTS_ERROR, CTS_ERROR_MEMORY,
      "Not enough memory for the %s that take %dx%d to %dx%d", what,
      step->in.width, step->in.height, step->out.width, step->out.height);
  return FALSE;
}

void
cts_cpu_tasks_begin (CtsCpuTasks *self, const CtsStep *step, guint n_threads)
{
  self->step = step;
  if (self->pool && self->n_threads == n_threads)
    return;
  g_clear_pointer (&self->pool, cts_thread_pool_release);
  self->pool = cts_thread_pool_acquire (n_threads);
  self->n_threads = n_threads;
}

void
cts_cpu_tasks_forget_scratch (CtsCpuTasks *self)
{
  g_clear_pointer (&self->scratch, g_free);
  self->scratch_bytes = 0;
}

/* Returns @bytes on a cache line, or NULL. They start as zeros, since the loops
 * compute with lanes that nothing has filled. */
static guint8 *
reserve_scratch (CtsCpuTasks *self, gsize bytes)
{
  bytes += CTS_CACHE_LINE_BYTES;
  if (bytes > self->scratch_bytes) {
    g_free (self->scratch);
    self->scratch = g_try_malloc0 (bytes);
    self->scratch_bytes = self->scratch ? bytes : 0;
  }
  if (!self->scratch)
    return NULL;
  return self->scratch + -(guintptr) self->scratch % CTS_CACHE_LINE_BYTES;
}

static void
run_task (gpointer data, int index, int worker)
{
  const Job *job = data;
  job->task (
      job->data, index, (float *) (job->scratch + worker * job->worker_bytes));
}

gboolean
cts_cpu_tasks_run (CtsCpuTasks *self, int n_tasks, gsize scratch_floats,
    CtsCpuTask task, gpointer data, GError **error)
{
  const gsize bytes = sizeof (float) * MAX (scratch_floats, 1);
  Job job = { task, data,
    .worker_bytes = bytes + -bytes % CTS_CACHE_LINE_BYTES };
  const int affordable = (int) MAX (MAX_SCRATCH_BYTES / job.worker_bytes, 1);
  const int useful = MIN (n_tasks, affordable);
  const int n_workers = MIN (cts_thread_pool_size (self->pool), useful);

  job.scratch = reserve_scratch (self, n_workers * job.worker_bytes);
  if (!job.scratch)
    return cts_cpu_lack_memory (self->step, "buffers", error);
  return cts_thread_pool_run (
      self->pool, n_tasks, n_workers, run_task, &job, error);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Deals tasks out to threads, each of which has scratch memory of its own. */
#pragma once

#include "thread-pool.h"
#include "plan/step.h"

typedef struct {
  CtsThreadPool *pool; /* from the first frame on */
  guint n_threads; /* that @pool was acquired for */
  const CtsStep *step; /* whose tasks these are */
  guint8 *scratch;
  gsize scratch_bytes;
} CtsCpuTasks;

/* @scratch is on a cache line, and holds leftovers. */
typedef void (*CtsCpuTask) (gpointer data, int index, float *scratch);

/* The tasks that follow are for @step. */
void cts_cpu_tasks_begin (
    CtsCpuTasks *self, const CtsStep *step, guint n_threads);

/* Returns when all @n_tasks have ended. */
gboolean cts_cpu_tasks_run (CtsCpuTasks *self, int n_tasks,
    gsize scratch_floats, CtsCpuTask task, gpointer data, GError **error);

void cts_cpu_tasks_forget_scratch (CtsCpuTasks *self);

/* Says that there is no memory for @what @step needs, and returns FALSE. */
gboolean cts_cpu_lack_memory (
    const CtsStep *step, const char *what, GError **error);

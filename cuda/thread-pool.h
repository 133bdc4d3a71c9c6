/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Threads that help a caller through a list of independent tasks. Any number
 * of callers may use one pool at once. */
#pragma once

#include "cts.h"

typedef struct CtsThreadPool CtsThreadPool;

/* @worker is below the n_seats given to cts_thread_pool_run(), and no two tasks
 * of that call hold the same one at once: it picks the scratch memory. */
typedef void (*CtsTaskFunc) (gpointer data, int task, int worker);

/* A pool for @n_threads, the caller counted. With 0 it is the process's shared
 * pool, sized to the cores that it may run on. Starts no thread. */
CtsThreadPool *cts_thread_pool_acquire (guint n_threads);
void cts_thread_pool_release (CtsThreadPool *pool);

/* How many threads can work on one call's tasks, the caller counted. */
int cts_thread_pool_size (const CtsThreadPool *pool);

/* Returns when tasks 0 to @n_tasks - 1 are done, by the caller and up to
 * @n_workers - 1 threads. Starts threads when they are first needed, and fails,
 * with no task run, only if the system refuses one. */
gboolean cts_thread_pool_run (CtsThreadPool *pool, int n_tasks, int n_workers,
    CtsTaskFunc func, gpointer data, GError **error);

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GThreadPool allocates for each task, and ThreadSanitizer cannot see GLib's
 * locks; hence POSIX threads. */
#include "thread-pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

/* Lives on its caller's stack. */
typedef struct {
  GList link;
  CtsTaskFunc func;
  gpointer data;
  int n_tasks, n_workers;
  atomic_int next_task;
  int workers_taken, n_helping;
  pthread_cond_t helpers_left;
} Job;

struct CtsThreadPool {
  int size;
  int n_users; /* under shared_lock */

  pthread_mutex_t lock;
  pthread_cond_t wake;
  GQueue jobs;
  GArray *threads;
  gboolean stopping;
};

static pthread_mutex_t shared_lock = PTHREAD_MUTEX_INITIALIZER;
static CtsThreadPool *shared_pool;

static guint
count_usable_cores (void)
{
#ifdef CPU_COUNT
  cpu_set_t cores;
  if (sched_getaffinity (0, sizeof cores, &cores) == 0)
    return CPU_COUNT (&cores);
#endif
  return g_get_num_processors ();
}

static void
run_tasks (Job *job, int worker)
{
  for (int task; (task = job->next_task++) < job->n_tasks;)
    job->func (job->data, task, worker);
}

static Job *
find_open_job (const CtsThreadPool *pool)
{
  for (GList *link = pool->jobs.head; link; link = link->next) {
    Job *job = link->data;
    if (job->workers_taken < job->n_workers && job->next_task < job->n_tasks)
      return job;
  }
  return NULL;
}

static void *
help (void *data)
{
  CtsThreadPool *pool = data;
  pthread_mutex_lock (&pool->lock);
  while (!pool->stopping) {
    Job *job = find_open_job (pool);
    if (!job) {
      pthread_cond_wait (&pool->wake, &pool->lock);
      continue;
    }
    int worker = job->workers_taken++;
    job->n_helping++;
    pthread_mutex_unlock (&pool->lock);
    run_tasks (job, worker);
    pthread_mutex_lock (&pool->lock);
    if (--job->n_helping == 0)
      pthread_cond_signal (&job->helpers_left);
  }
  pthread_mutex_unlock (&pool->lock);
  return NULL;
}

static CtsThreadPool *
pool_new (guint size)
{
  CtsThreadPool *pool = g_new0 (CtsThreadPool, 1);
  pool->size = (int) MIN (size, G_MAXINT);
  pool->threads = g_array_new (FALSE, FALSE, sizeof (pthread_t));
  pthread_mutex_init (&pool->lock, NULL);
  pthread_cond_init (&pool->wake, NULL);
  return pool;
}

static void
pool_free (CtsThreadPool *pool)
{
  pthread_mutex_lock (&pool->lock);
  pool->stopping = TRUE;
  pthread_cond_broadcast (&pool->wake);
  pthread_mutex_unlock (&pool->lock);

  for (guint i = 0; i < pool->threads->len; i++)
    pthread_join (g_array_index (pool->threads, pthread_t, i), NULL);
  g_array_free (pool->threads, TRUE);
  pthread_cond_destroy (&pool->wake);
  pthread_mutex_destroy (&pool->lock);
  g_free (pool);
}

CtsThreadPool *
cts_thread_pool_acquire (guint n_threads)
{
  pthread_mutex_lock (&shared_lock);
  if (!n_threads && !shared_pool)
    shared_pool = pool_new (count_usable_cores ());
  CtsThreadPool *pool = n_threads ? pool_new (n_threads) : shared_pool;
  pool->n_users++;
  pthread_mutex_unlock (&shared_lock);
  return pool;
}

void
cts_thread_pool_release (CtsThreadPool *pool)
{
  pthread_mutex_lock (&shared_lock);
  gboolean last = --pool->n_users == 0;
  if (last && pool == shared_pool)
    shared_pool = NULL;
  pthread_mutex_unlock (&shared_lock);
  if (last)
    pool_free (pool);
}

int
cts_thread_pool_size (const CtsThreadPool *pool)
{
  return pool->size;
}

static gboolean
start_threads (CtsThreadPool *pool, guint count, GError **error)
{
  while (pool->threads->len < count) {
    pthread_t thread;
    int status = pthread_create (&thread, NULL, help, pool);
    if (status != 0) {
      g_set_error (error, CTS_ERROR, CTS_ERROR_MEMORY,
          "Could not start thread %u of %u (%s); lower n-threads",
          pool->threads->len + 2, count + 1, g_strerror (status));
      return FALSE;
    }
    g_array_append_val (pool->threads, thread);
  }
  return TRUE;
}

static gboolean
open_job (CtsThreadPool *pool, Job *job, GError **error)
{
  pthread_mutex_lock (&pool->lock);
  gboolean ok = start_threads (pool, job->n_workers - 1, error);
  if (ok) {
    pthread_cond_init (&job->helpers_left, NULL);
    g_queue_push_tail_link (&pool->jobs, &job->link);
    for (int worker = 1; worker < job->n_workers; worker++)
      pthread_cond_signal (&pool->wake);
  }
  pthread_mutex_unlock (&pool->lock);
  return ok;
}

static void
close_job (CtsThreadPool *pool, Job *job)
{
  pthread_mutex_lock (&pool->lock);
  g_queue_unlink (&pool->jobs, &job->link);
  while (job->n_helping > 0)
    pthread_cond_wait (&job->helpers_left, &pool->lock);
  pthread_mutex_unlock (&pool->lock);
  pthread_cond_destroy (&job->helpers_left);
}

gboolean
cts_thread_pool_run (CtsThreadPool *pool, int n_tasks, int n_workers,
    CtsTaskFunc func, gpointer data, GError **error)
{
  Job job = {
    .link = { .data = &job },
    .func = func,
    .data = data,
    .n_tasks = n_tasks,
    .n_workers = MIN (n_workers, pool->size),
    .workers_taken = 1,
  };
  const gboolean helped = job.n_workers > 1;

  if (helped && !open_job (pool, &job, error))
    return FALSE;
  run_tasks (&job, 0);
  if (helped)
    close_job (pool, &job);
  return TRUE;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The thread pool's contract, with several callers at once. */
#include <pthread.h>
#include <stdatomic.h>

#include "thread-pool.h"

#define N_TASKS 37
#define N_SEATS 3
#define N_CALLERS 4
#define N_ROUNDS 300

typedef struct {
  int runs[N_TASKS];
  atomic_int seated[N_SEATS];
} Tally;

static void
count_task (gpointer data, int task, int seat)
{
  Tally *tally = data;
  g_assert_cmpint (seat, <, N_SEATS);
  g_assert_cmpint (tally->seated[seat]++, ==, 0);
  tally->runs[task]++;
  if (task % 16 == 0)
    g_usleep (1);
  tally->seated[seat]--;
}

/* With no @pool, each round takes the shared one and lets it go. */
static void *
call_repeatedly (void *pool)
{
  for (int round = 0; round < N_ROUNDS; round++) {
    CtsThreadPool *used = pool ? pool : cts_thread_pool_acquire (0);
    Tally tally = { 0 };
    g_assert_true (
        cts_thread_pool_run (used, N_TASKS, N_SEATS, count_task, &tally, NULL));
    for (int task = 0; task < N_TASKS; task++)
      g_assert_cmpint (tally.runs[task], ==, 1);
    if (!pool)
      cts_thread_pool_release (used);
  }
  return NULL;
}

static void
call_at_once (CtsThreadPool *pool)
{
  pthread_t callers[N_CALLERS];
  for (int i = 0; i < N_CALLERS; i++)
    g_assert_cmpint (
        pthread_create (&callers[i], NULL, call_repeatedly, pool), ==, 0);
  for (int i = 0; i < N_CALLERS; i++)
    pthread_join (callers[i], NULL);
}

static void
test_each_task_once (void)
{
  CtsThreadPool *pool = cts_thread_pool_acquire (8);
  call_at_once (pool);
  cts_thread_pool_release (pool);
}

static void
test_shared_comes_and_goes (void)
{
  call_at_once (NULL);
}

static void
test_only_0_is_shared (void)
{
  CtsThreadPool *pools[] = { cts_thread_pool_acquire (0),
    cts_thread_pool_acquire (0), cts_thread_pool_acquire (5),
    cts_thread_pool_acquire (5) };
  g_assert_true (pools[0] == pools[1]);
  g_assert_true (pools[2] != pools[3]);
  g_assert_cmpint (cts_thread_pool_size (pools[2]), ==, 5);
  for (guint i = 0; i < G_N_ELEMENTS (pools); i++)
    cts_thread_pool_release (pools[i]);
}

static void
wait_for_all_seats (gpointer data, int task, int seat)
{
  atomic_int *arrived = data;
  const gint64 deadline = g_get_monotonic_time () + 20 * G_TIME_SPAN_SECOND;
  for ((*arrived)++; *arrived < N_SEATS; g_usleep (100))
    g_assert_cmpint (g_get_monotonic_time (), <, deadline);
}

/* Two threads and the caller must all be inside a task at once. */
static void
test_all_seats_work (void)
{
  CtsThreadPool *pool = cts_thread_pool_acquire (N_SEATS);
  for (int round = 0; round < 3; round++) {
    atomic_int arrived = 0;
    g_assert_true (cts_thread_pool_run (
        pool, N_SEATS, N_SEATS, wait_for_all_seats, &arrived, NULL));
  }
  cts_thread_pool_release (pool);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/pool/each-task-once", test_each_task_once);
  g_test_add_func ("/pool/shared-comes-and-goes", test_shared_comes_and_goes);
  g_test_add_func ("/pool/only-0-is-shared", test_only_0_is_shared);
  g_test_add_func ("/pool/all-seats-work", test_all_seats_work);
  return g_test_run ();
}

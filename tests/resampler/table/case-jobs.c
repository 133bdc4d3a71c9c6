/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns a row of the table into the jobs that it stands for. */
#include "cases.h"

#include "support/job.h"
#include "support/program.h"
#include "support/walk.h"

#define WALK_SEED 20240229
#define WALK_JOBS 600
#define WALK_MAPS 150
#define QUICK_JOBS 20

GPtrArray *
case_jobs (const Case *row)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (WALK_SEED);
  gboolean maps = (row->flags & CASE_RANDOM_MAPS) != 0;
  GPtrArray *jobs = row->jobs && !maps
      ? job_expand (row->jobs)
      : g_ptr_array_new_with_free_func (g_free);

  while (!row->jobs && jobs->len < WALK_JOBS)
    g_ptr_array_add (jobs, walk_scale (rand));
  while (maps && jobs->len < WALK_MAPS)
    g_ptr_array_add (jobs, walk_map (rand, row->jobs));
  if (!program_is_quick ())
    return jobs;

  for (guint i = jobs->len; i-- > 0;) {
    RefJob job = job_parse (jobs->pdata[i]);

    if (job_is_huge (&job))
      g_ptr_array_remove_index (jobs, i);
  }
  while (jobs->len > QUICK_JOBS)
    g_ptr_array_remove_index (
        jobs, g_rand_int_range (rand, 0, (int) jobs->len));
  return jobs;
}

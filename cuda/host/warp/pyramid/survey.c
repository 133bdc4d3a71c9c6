/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/warp/pyramid/survey.h"

#include "host/warp/pyramid/costs.h"

#define N_HELD 509

typedef struct {
  const CtsCpuKernel *kernel;
  const CtsLevels *levels;
  CtsDemand *demands;
  bool *tiles;
  GMutex lock; /* for @demands */
} Survey;

/* A task holds demands by their keys, so that it seldom needs the lock. */
typedef struct {
  Survey *survey;
  CtsWarpRow row;
  CtsDemand held[N_HELD];
} Task;

static void
hand_in (Survey *self, CtsDemand *demand)
{
  if (cts_demand_is_empty (demand))
    return;
  g_mutex_lock (&self->lock);
  cts_demand_add (&self->demands[demand->key], demand);
  g_mutex_unlock (&self->lock);
  *demand = (CtsDemand){ 0 };
}

/* What one row of a tile asks for. */
typedef struct {
  CtsDemand each[CTS_WARP_WIDTH];
  int n;
} Demands;

static void
survey_row (Task *task, int y, Demands *demands)
{
  const CtsCpuKernel *kernel = task->survey->kernel;

  task->row.y = y;
  const guint64 shown = cts_warp_locate_row (
      kernel->dsp, &task->row, cts_warp_row_samples (&task->row));
  demands->n = shown ? kernel->dsp->readers->survey (task->survey->levels,
                           &task->row, shown, demands->each)
                     : 0;
}

static void
hold (Task *task, const Demands *demands)
{
  for (int i = 0; i < demands->n; i++) {
    const CtsDemand *demand = &demands->each[i];
    CtsDemand *held = &task->held[demand->key % N_HELD];
    if (held->key != demand->key)
      hand_in (task->survey, held);
    cts_demand_add (held, demand);
  }
}

static gint64
add_savings (const Demands *demands)
{
  gint64 total = 0;
  for (int i = 0; i < demands->n; i++)
    total += demands->each[i].saving_ns;
  return total;
}

static bool
have_same_keys (const Demands *a, const Demands *b)
{
  bool same = a->n == b->n;
  for (int i = 0; same && i < a->n; i++)
    same = a->each[i].key == b->each[i].key;
  return same;
}

/* Lets @demand speak for half of a tile's @n_rows. From one row to the next, a
 * window moves by no more than its size over the kernel's diameter. So the
 * demand grows by that for each row, as far as the picture's edges. */
static void
spread (CtsDemand *demand, const CtsLevels *levels, int n_rows)
{
  const CtsLevelName name = cts_level_name (demand->key);
  const int *size = levels->bases[name.octave].grid.size;
  const int ends[2] = { size[name.is_transposed],
    size[!name.is_transposed] >> name.depth };
  const int diameter = (int) (2 * levels->warp->radius);

  for (int a = 0; a < 2; a++) {
    const int way = (demand->window[a] / diameter + 1) * n_rows;
    const int margin = demand->window[a] / 2 + 2;
    demand->lo[a] = MAX (demand->lo[a] - way, MIN (demand->lo[a], -margin));
    demand->hi[a] =
        MIN (demand->hi[a] + way, MAX (demand->hi[a], ends[a] + margin));
  }
  demand->taps_ns = demand->taps_ns * n_rows / 2;
  demand->saving_ns = demand->saving_ns * n_rows / 2;
}

/* Returns whether the tile has a use for levels, by its first and last rows.
 * Where those ask for the same ones, they speak for the rest. */
static bool
survey_tile (Task *task, int top, int n_rows)
{
  const int width = __builtin_popcountll (cts_warp_row_samples (&task->row));
  Demands ends[2];

  survey_row (task, top, &ends[0]);
  survey_row (task, top + n_rows - 1, &ends[1]);
  if (add_savings (&ends[0]) + add_savings (&ends[1]) <=
      (gint64) 2 * CTS_CHOOSE_NS * width)
    return false;

  const bool is_even = have_same_keys (&ends[0], &ends[1]);
  for (int k = 0; k < 2; k++) {
    for (int i = 0; is_even && i < ends[k].n; i++)
      spread (&ends[k].each[i], task->survey->levels, n_rows);
    hold (task, &ends[k]);
  }
  for (int y = 1; !is_even && y < n_rows - 1; y++) {
    survey_row (task, top + y, &ends[0]);
    hold (task, &ends[0]);
  }
  return true;
}

static void
survey_tiles (gpointer data, int row, float *scratch)
{
  Survey *self = data;
  const CtsPass *pass = self->kernel->pass;
  const int n_columns = cts_div_up (pass->width, CTS_WARP_WIDTH);
  const int top = row * CTS_WARP_HEIGHT;
  Task task = { self, .row = { .step = self->kernel->step, .pass = pass } };

  for (int column = 0; column < n_columns; column++) {
    task.row.x = column * CTS_WARP_WIDTH;
    self->tiles[row * n_columns + column] =
        survey_tile (&task, top, MIN (CTS_WARP_HEIGHT, pass->height - top));
  }
  for (int i = 0; i < N_HELD; i++)
    hand_in (self, &task.held[i]);
}

gboolean
cts_survey_run (const CtsCpuKernel *kernel, const CtsLevels *levels,
    CtsDemand *demands, bool *tiles, CtsCpuTasks *tasks, GError **error)
{
  Survey self = { kernel, levels, demands, .tiles = tiles };

  g_mutex_init (&self.lock);
  const gboolean ok = cts_cpu_tasks_run (tasks,
      cts_div_up (kernel->pass->height, CTS_WARP_HEIGHT), 0, survey_tiles,
      &self, error);
  g_mutex_clear (&self.lock);
  return ok;
}

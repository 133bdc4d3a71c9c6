/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/warp/pyramid/update.h"

/* The picture's first sample is a whole number of steps, so a flat picture is
 * kept exactly. */
static void
choose_steps (CtsLevels *levels, const CtsDsp *dsp, const CtsFrame *src)
{
  const CtsBase *base = levels->bases;
  const CtsStep *step = base->step;
  const CtsComponent *components = step->in.format->components + base->first;
  float first[4];

  dsp->unpack (&(CtsUnpackArgs){ &step->color, src, components, base->count,
      base->grid.lo[0], base->grid.lo[1], 1, 1, first, .component_stride = 1 });
  for (int c = 0; c < base->count; c++) {
    const float range = c == 3 || cts_component_is_float (components[c])
        ? 1.f
        : cts_component_max (components[c]) + 1.f;
    const float unit = levels->steps[c] = range / (2 * CTS_LEVEL_ONE);
    levels->zeros[c] = range / 2 + remainderf (first[c], unit);
  }
}

/* One base, or the levels of one tree at one depth. */
typedef struct {
  const CtsDsp *dsp;
  const CtsLevels *levels;
  const CtsFrame *src;
  const CtsBase *base;
  const CtsLevel *first;
  int n_levels;
} Stage;

static void
make_base (gpointer data, int band, float *scratch)
{
  const Stage *stage = data;
  stage->dsp->makers->make_base (
      stage->dsp, stage->base, stage->src, band, scratch);
}

/* A root's bands are rows of its base. */
static int
count_bands (const CtsLevel *level)
{
  return cts_div_up (
      level->size[level->parent || !level->name.is_transposed], CTS_LEVEL_BAND);
}

/* Siblings follow each other, and so find their parent's rows in the cache. */
static void
make_level (gpointer data, int task, float *scratch)
{
  const Stage *stage = data;
  const CtsLevel *level = stage->first + task % stage->n_levels;
  const int band = task / stage->n_levels;

  if (band < count_bands (level))
    stage->dsp->makers->make_level (
        stage->dsp, stage->levels, level, stage->src, band, scratch);
}

static gboolean
make_levels (Stage *stage, CtsCpuTasks *tasks, GError **error)
{
  const CtsLevels *levels = stage->levels;
  const CtsLevel *level = levels->levels + 1,
                 *end = levels->levels + levels->n_levels;

  while (level < end) {
    const CtsLevel *first = stage->first = level;
    int n_bands = count_bands (first);

    while (++level < end && level->parent &&
        level->name.depth == first->name.depth)
      n_bands = MAX (n_bands, count_bands (level));
    stage->n_levels = (int) (level - first);
    if (!cts_cpu_tasks_run (tasks, n_bands * stage->n_levels,
            cts_root_count_scratch (&levels->bases[first->name.octave]),
            make_level, stage, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
cts_levels_update (CtsLevels *self, const CtsDsp *dsp, const CtsFrame *src,
    CtsCpuTasks *tasks, GError **error)
{
  Stage stage = { dsp, self, .src = src };

  choose_steps (self, dsp, src);
  for (int i = 1; i < self->n_bases; i++) {
    stage.base = &self->bases[i];
    if (!cts_cpu_tasks_run (tasks,
            cts_div_up (stage.base->grid.size[1], CTS_BASE_BAND),
            cts_base_count_scratch (stage.base), make_base, &stage, error))
      return FALSE;
  }
  return make_levels (&stage, tasks, error);
}

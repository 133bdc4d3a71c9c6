/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/warp/lattice/pyramid.h"

#include "host/warp/lattice/loops.h"

/* Of making a level, for each number that it reads or writes, as in lattice.c.
 */
#define REDUCE_NS 2.
/* All the levels may hold this many floats, or so many for each output sample.
 */
#define MOST_FLOATS 0x1p26
#define MOST_FLOATS_EACH 12.

#define MAX_LEVELS (CTS_OCTAVES * CTS_OCTAVES)

typedef CtsLattice Lattices[CTS_N_LATTICES];

struct CtsPyramid {
  const CtsCpuKernel *kernel;
  CtsSurvey survey;
  int source, tiles[2];
  Lattices *lattices; /* of each tile, by row */
  bool is_surveyed;
  /* By index_of(), which puts each after its parent. NULL where not in use. */
  CtsLevel *levels[MAX_LEVELS];
  CtsProbeTables tables;
};

typedef struct {
  const CtsDsp *dsp;
  const CtsLevel *level;
  const CtsFrame *src;
} Reduction;

static int
index_of (const CtsLattice *lattice)
{
  return lattice->octaves[1] * CTS_OCTAVES + lattice->octaves[0];
}

static void
init_tables (CtsProbeTables *tables, const CtsWarp *warp)
{
  const int n_taps = tables->n_taps = warp->radius > 2.f ? CTS_PROBE_TAPS : 4;
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int phase = 0; phase <= CTS_PROBE_PHASES; phase++) {
    const float first = (float) phase / CTS_PROBE_PHASES - (float) n_taps / 2;
    float *weights = tables->weights[phase], total = 0.f;
    for (int t = 0; t < n_taps; t++)
      total += weights[t] = cts_filter_kernel (warp->filter, first + (float) t);
    for (int t = 0; t < n_taps; t++)
      weights[t] /= total;
  }
  for (gsize i = 0; i < G_N_ELEMENTS (tables->jitters); i++)
    tables->jitters[i] = (float) g_rand_double_range (rand, -.5, .5);
}

CtsPyramid *
cts_pyramid_new (const CtsCpuKernel *kernel, const CtsSurvey *survey)
{
  const CtsPass *pass = kernel->pass;
  CtsPyramid *self = g_new0 (CtsPyramid, 1);

  self->kernel = kernel;
  self->survey = *survey;
  self->source = (int) (survey->source - pass->sources);
  self->tiles[0] = cts_div_up (pass->width, CTS_WARP_WIDTH);
  self->tiles[1] = cts_div_up (pass->height, CTS_WARP_HEIGHT);
  self->lattices =
      g_try_new (Lattices, (gsize) self->tiles[0] * self->tiles[1]);
  if (!self->lattices)
    g_clear_pointer (&self, g_free);
  return self;
}

static void
clear_levels (CtsPyramid *self)
{
  for (int i = 0; i < MAX_LEVELS; i++)
    g_clear_pointer (&self->levels[i], cts_level_free);
}

void
cts_pyramid_free (CtsPyramid *self)
{
  clear_levels (self);
  g_free (self->lattices);
  g_free (self);
}

static void
survey_row (gpointer data, int row, float *scratch)
{
  const CtsPyramid *self = data;
  for (int column = 0; column < self->tiles[0]; column++)
    cts_survey_tile (&self->survey, column * CTS_WARP_WIDTH,
        row * CTS_WARP_HEIGHT, self->lattices[row * self->tiles[0] + column]);
}

/* Of level @index, or of the source for -1. */
static double
count_samples (const CtsPyramid *self, int index, int size[2])
{
  for (int a = 0; a < 2; a++)
    size[a] = index < 0 ? self->survey.source->plane.size[a]
                        : cts_survey_count_samples (&self->survey, a,
                              a ? index / CTS_OCTAVES : index % CTS_OCTAVES);
  return (double) size[0] * size[1];
}

/* The smallest of the @wanted levels that level @index can be made from, or -1.
 */
static int
find_parent (const CtsPyramid *self, guint64 wanted, int index)
{
  int parent = -1, size[2];
  for (int i = 0; i < index; i++)
    if (wanted >> i & 1 && i % CTS_OCTAVES <= index % CTS_OCTAVES &&
        count_samples (self, i, size) < count_samples (self, parent, size))
      parent = i;
  return parent;
}

/* What the @wanted levels save in all, or 0 if they are too large. */
static double
estimate_gain_ns (
    const CtsPyramid *self, guint64 wanted, const double savings_ns[MAX_LEVELS])
{
  const CtsPass *pass = self->kernel->pass;
  double gain_ns = 0, total = 0;
  int size[2];

  for (int i = 0; i < MAX_LEVELS; i++) {
    if (!(wanted >> i & 1))
      continue;
    const double own = count_samples (self, i, size);
    total += own * cts_level_count_texel_floats (self->survey.source);
    gain_ns += savings_ns[i] -
        REDUCE_NS * self->survey.source->count *
            (count_samples (self, find_parent (self, wanted, i), size) + own);
  }
  return total >
          MAX (MOST_FLOATS, MOST_FLOATS_EACH * pass->width * pass->height)
      ? 0
      : gain_ns;
}

/* The levels that lattices read, less as many of the finest as gains most. */
static guint64
find_wanted (const CtsPyramid *self)
{
  double savings_ns[MAX_LEVELS] = { 0 }, best_ns = 0;
  guint64 wanted = 0, best = 0;

  for (int tile = 0; tile < self->tiles[0] * self->tiles[1]; tile++)
    for (int kind = 0; kind < CTS_N_LATTICES; kind++) {
      const CtsLattice *lattice = &self->lattices[tile][kind];
      if (lattice->cells)
        savings_ns[index_of (lattice)] += lattice->saving_ns;
    }
  for (int octaves = 2 * (CTS_OCTAVES - 1); octaves >= 0; octaves--) {
    for (int i = 0; i < MAX_LEVELS; i++)
      if (savings_ns[i] > 0 && i / CTS_OCTAVES + i % CTS_OCTAVES == octaves)
        wanted |= (guint64) 1 << i;

    const double gain_ns = estimate_gain_ns (self, wanted, savings_ns);
    if (gain_ns > best_ns) {
      best_ns = gain_ns;
      best = wanted;
    }
  }
  return best;
}

/* Returns false when memory runs out. */
static bool
add_levels (CtsPyramid *self)
{
  const guint64 wanted = find_wanted (self);

  clear_levels (self);
  for (int i = 0; i < MAX_LEVELS; i++) {
    if (!(wanted >> i & 1))
      continue;
    const int parent = find_parent (self, wanted, i);
    int size[2];
    count_samples (self, i, size);
    self->levels[i] = cts_level_new (self->kernel->step, self->kernel->pass,
        self->source, parent < 0 ? NULL : self->levels[parent], size);
    if (!self->levels[i])
      return false;
  }
  if (wanted)
    init_tables (&self->tables, self->survey.warp);
  return true;
}

static void
reduce_band (gpointer data, int band, float *scratch)
{
  const Reduction *job = data;
  job->dsp->reduce (job->dsp, job->level, job->src, band, scratch);
}

gboolean
cts_pyramid_update (
    CtsPyramid *self, const CtsFrame *src, CtsCpuTasks *tasks, GError **error)
{
  if (!self->is_surveyed &&
      !(cts_cpu_tasks_run (tasks, self->tiles[1], 0, survey_row, self, error) &&
          (add_levels (self) ||
              cts_cpu_lack_memory (
                  self->kernel->step, "reduced copies", error))))
    return FALSE;
  self->is_surveyed = true;

  for (int i = 0; i < MAX_LEVELS; i++) {
    const CtsLevel *level = self->levels[i];
    Reduction job = { self->kernel->dsp, level, src };
    if (level &&
        !cts_cpu_tasks_run (tasks,
            cts_div_up (level->grid.size[1], CTS_LEVEL_BAND),
            cts_level_count_scratch (level), reduce_band, &job, error))
      return FALSE;
  }
  return TRUE;
}

guint32
cts_pyramid_fill (const CtsPyramid *self, const CtsTile *tile, float *values)
{
  guint32 cells = 0;

  for (int kind = 0; kind < CTS_N_LATTICES; kind++) {
    const CtsLattice *lattice =
        &self->lattices[tile->row * self->tiles[0] + tile->column][kind];
    const CtsLevel *level = self->levels[index_of (lattice)];
    if (!lattice->cells || !level)
      continue;
    self->kernel->dsp->probe (&(CtsProbeArgs){ &self->tables, lattice, level,
        &self->kernel->pass->grid, tile->column * CTS_WARP_WIDTH,
        tile->row * CTS_WARP_HEIGHT,
        values + cts_source_first (self->source) * CTS_WARP_AREA });
    cells |= lattice->cells;
  }
  return cells;
}

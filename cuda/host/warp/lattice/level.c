/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/warp/lattice/level.h"

/* Its samples for each that it resolves. With fewer, what bilinear probes add
 * to the picture would alias. */
#define OVERSAMPLING 3.
/* This much of Lanczos's second difference undoes a probe's blur. */
#define SHARPENING (1 / (12 * OVERSAMPLING * OVERSAMPLING))
#define RADIUS (4 * OVERSAMPLING)
/* Past the radius, a level that clamps has the edge's own value. */
#define MARGIN ((int) RADIUS + 1)

/* The samples before the picture's first, and those of the picture. */

static int
find_margin (const CtsLevel *level, const CtsSourceGrid *grid, int a)
{
  return level ? MARGIN : grid->margin[a];
}

static int
find_size (const CtsLevel *level, const CtsSourceGrid *grid, int a)
{
  return grid->size[a] - 2 * find_margin (level, grid, a);
}

static double
find_ratio (const CtsLevel *self, int a)
{
  return (double) find_size (self->parent, &self->from, a) /
      find_size (self, &self->grid, a);
}

/* The index among @from that sample @i lies at. */
static double
find_centre (const CtsLevel *self, int a, int i)
{
  return find_margin (self->parent, &self->from, a) - .5 +
      (i - MARGIN + .5) * find_ratio (self, a);
}

int
cts_level_count_samples (const CtsSourceGrid *plane, int a, float spacing)
{
  return (int) ceil (OVERSAMPLING * cts_source_period (plane, a) / spacing);
}

static bool
is_copied (const CtsLevel *self, int a)
{
  return self->parent && self->from.size[a] == self->grid.size[a];
}

/* Sets @n @weights that add up to 1, for taps from @first past a centre. */
static void
weigh (const CtsLevel *self, int a, float first, int n, float *weights)
{
  const double ratio = find_ratio (self, a);
  const float step =
      (float) (1 / (ratio * (is_copied (self, a) ? 1 : OVERSAMPLING)));
  /* A parent has its share of the sharpening already. */
  const float amount =
      (float) (SHARPENING * (self->parent ? 1 - 1 / (ratio * ratio) : 1));
  double total = 0;

  for (int k = 0; k < n; k++) {
    const float x = step * (first + (float) k);
    total += weights[k] = (1.f + 2.f * amount) * cts_lanczos (x) -
        amount * (cts_lanczos (x - 1.f) + cts_lanczos (x + 1.f));
  }
  for (int k = 0; k < n; k++)
    weights[k] *= (float) (1 / total);
}

gsize
cts_level_count_scratch (const CtsLevel *self)
{
  return (CTS_LEVEL_BAND + CTS_LEVEL_ROWS) * cts_level_count_floats (self) +
      (gsize) CTS_LEVEL_BAND * self->n_columns;
}

static void
init_grid (CtsLevel *self, const CtsSourceGrid *plane, int a, int size)
{
  const double scale = (double) size / cts_source_period (plane, a);
  CtsSourceGrid *grid = &self->grid;

  grid->size[a] = size + 2 * MARGIN;
  grid->margin[a] =
      cts_address_repeats (self->step->warp.address[a]) ? MARGIN : 0;
  grid->scale[a] = (float) (plane->scale[a] * scale);
  grid->offset[a] =
      (float) (MARGIN + (plane->offset[a] - (double) plane->margin[a]) * scale);
}

/* These two return false when memory runs out. */

static bool
init_axis (CtsLevel *self, int a)
{
  const double reach = is_copied (self, a) ? .5 : RADIUS * find_ratio (self, a);
  const int size = self->grid.size[a];
  CtsLevelAxis *axis = &self->axes[a];

  axis->n_taps = (int) ceil (2 * reach);
  axis->starts = g_try_new0 (int, size);
  axis->weights = g_try_new0 (
      float, CTS_LEVEL_ROWS + (gsize) size * (axis->n_taps + CTS_LEVEL_ROWS));
  if (!axis->starts || !axis->weights)
    return false;
  for (int i = 0; i < size; i++) {
    const double centre = find_centre (self, a, i);
    axis->starts[i] = (int) ceil (centre - reach);
    weigh (self, a, (float) (axis->starts[i] - centre), axis->n_taps,
        cts_level_weights (axis, i));
  }
  return true;
}

static bool
init_columns (CtsLevel *self)
{
  const CtsLevelAxis *axis = &self->axes[0];
  const int first = axis->starts[0];

  self->n_columns = axis->starts[self->grid.size[0] - 1] + axis->n_taps - first;
  self->columns = g_try_new (int, self->n_columns);
  for (int i = 0; self->columns && i < self->n_columns; i++)
    self->columns[i] =
        cts_source_fold (&self->step->warp, &self->from, 0, first + i);
  return self->columns != NULL;
}

CtsLevel *
cts_level_new (const CtsStep *step, const CtsPass *pass, int s,
    const CtsLevel *parent, const int size[2])
{
  const CtsSource *source = &pass->sources[s];
  CtsLevel *self = g_new (CtsLevel, 1);

  *self = (CtsLevel){ step, parent, cts_source_first (s), source->count,
    .from = parent ? parent->grid : source->plane,
    .texel_floats = cts_level_count_texel_floats (source) };
  for (int a = 0; a < 2; a++)
    init_grid (self, &source->plane, a, size[a]);

  self->samples = g_try_new0 (float,
      (gsize) self->grid.size[0] * self->grid.size[1] * self->texel_floats);
  if (!self->samples || !init_axis (self, 0) || !init_axis (self, 1) ||
      !init_columns (self))
    g_clear_pointer (&self, cts_level_free);
  return self;
}

void
cts_level_free (CtsLevel *self)
{
  g_free (self->samples);
  for (int a = 0; a < 2; a++) {
    g_free (self->axes[a].weights);
    g_free (self->axes[a].starts);
  }
  g_free (self->columns);
  g_free (self);
}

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

CtsRange
cts_level_find_taps (const CtsLevel *self, int a, int i)
{
  const double reach = is_copied (self, a) ? .5 : RADIUS * find_ratio (self, a);
  const int first = (int) ceil (find_centre (self, a, i) - reach);
  return (CtsRange){ first, first + (int) ceil (2 * reach) };
}

void
cts_level_weigh (
    const CtsLevel *self, int a, int i, CtsRange taps, float *weights)
{
  const double ratio = find_ratio (self, a);
  const float step =
      (float) (1 / (ratio * (is_copied (self, a) ? 1 : OVERSAMPLING)));
  const float first = (float) (taps.lo - find_centre (self, a, i));
  /* A parent has its share of the sharpening already. */
  const float amount =
      (float) (SHARPENING * (self->parent ? 1 - 1 / (ratio * ratio) : 1));

  for (int k = 0; k < taps.hi - taps.lo; k++) {
    const float x = step * (first + (float) k);
    weights[k] = (1.f + 2.f * amount) * cts_lanczos (x) -
        amount * (cts_lanczos (x - 1.f) + cts_lanczos (x + 1.f));
  }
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

static void
init_columns (CtsLevel *self)
{
  const int first = cts_level_find_taps (self, 0, 0).lo;

  for (int i = 0; i < self->n_columns; i++)
    self->columns[i] =
        cts_source_fold (&self->step->warp, &self->from, 0, first + i);
  for (int x = 0; x < self->grid.size[0]; x++) {
    const CtsRange taps = cts_level_find_taps (self, 0, x);
    float *weights = self->weights + (gsize) x * self->n_taps;
    double total = 0;

    self->starts[x] = taps.lo - first;
    cts_level_weigh (self, 0, x, taps, weights);
    for (int k = 0; k < self->n_taps; k++)
      total += weights[k];
    for (int k = 0; k < self->n_taps; k++)
      weights[k] *= (float) (1 / total);
  }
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

  const gsize width = self->grid.size[0];
  const CtsRange last = cts_level_find_taps (self, 0, (int) width - 1);
  self->n_taps = last.hi - last.lo;
  self->n_columns = last.hi - cts_level_find_taps (self, 0, 0).lo;
  self->samples =
      g_try_new0 (float, width * self->grid.size[1] * self->texel_floats);
  self->weights = g_try_new0 (float, width * self->n_taps);
  self->starts = g_try_new (int, width);
  self->columns = g_try_new (int, self->n_columns);
  if (!self->samples || !self->weights || !self->starts || !self->columns) {
    cts_level_free (self);
    return NULL;
  }
  init_columns (self);
  return self;
}

void
cts_level_free (CtsLevel *self)
{
  g_free (self->samples);
  g_free (self->weights);
  g_free (self->starts);
  g_free (self->columns);
  g_free (self);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/warp/pyramid/pyramid.h"

#include "host/warp/pyramid/layout.h"
#include "host/warp/pyramid/survey.h"
#include "host/warp/pyramid/update.h"
#include "host/warp/pyramid/weights.h"
#include "plan/filter/faces.h"

#include <string.h>

/* All the levels may have this many samples, or so many for each of the
 * output's. An integer must hold the place of any. */
#define MOST_SAMPLES 0x1p27
#define MOST_SAMPLES_EACH 24.
#define MOST_IN_COMPONENT 0x1p29

#define PLACES 17 /* along each axis, at which the map is first looked at */
#define LEAST_STRETCH 1.25f
#define LEAST_SPACING 1.15f /* a finer base would not repay its making */
#define MOST_SPACING 8.f /* levels go on from there */
#define SLACK 1.001f /* for rounding */

/* Smaller boxes have corners that a level's ramps would show. */
#define LEAST_AREA_TAPS 64.f

struct CtsPyramid {
  const CtsCpuKernel *kernel;
  bool *tiles; /* by row: whether it has a use for the levels */
  bool is_surveyed;
  CtsLevels levels;
};

/* At some places of a map, in one source's samples. */
typedef struct {
  float most; /* by which it shrinks any direction */
  float details[2]; /* the finest that it shows along each axis */
} Stretches;

static Stretches
find_stretches (const CtsStep *step, const CtsPass *pass, int s)
{
  const float here[2] = { 0 };
  Stretches found = { 0.f, { CTS_FAR, CTS_FAR } };

  for (int i = 0; i < PLACES * PLACES; i++) {
    const int indices[2] = { i % PLACES, i / PLACES };
    float at[2];
    for (int a = 0; a < 2; a++)
      at[a] =
          pass->grid.last[a] * (2.f * (float) indices[a] / (PLACES - 1) - 1);
    const CtsPosition pos =
        cts_warp_project (&step->warp, false, false, at[0], at[1], here);
    const CtsFootprint footprint =
        cts_footprint_of (&pos, &pass->grid, &pass->sources[s].plane);
    if (!pos.exists)
      continue;
    found.most = cts_maxf (cts_jacobian_most (footprint.jacobian), found.most);
    for (int a = 0; a < 2; a++)
      found.details[a] =
          cts_minf (cts_find_detail (footprint.jacobian, a), found.details[a]);
  }
  return found;
}

bool
cts_pyramid_may_serve (const CtsStep *step, const CtsPass *pass, int s)
{
  const CtsWarp *warp = &step->warp;
  const bool stretches = warp->filter == CTS_FILTER_AREA ||
      (warp->antialias && warp->filter != CTS_FILTER_POINT);

  return pass->sources[s].count && stretches && !cts_warp_has_seams (warp) &&
      find_stretches (step, pass, s).most > LEAST_STRETCH;
}

/* Of base 1. Some base is then just fine enough where the map shrinks least. */
static void
choose_spacings (const CtsCpuKernel *kernel, int s, float spacings[2])
{
  const CtsWarp *warp = &kernel->step->warp;
  const Stretches found = find_stretches (kernel->step, kernel->pass, s);
  const float unit = SLACK * cts_filter_fineness (warp->filter);
  const float least = MIN (found.details[0], found.details[1]) / unit;
  const int octaves = ilogbf (MAX (least / LEAST_SPACING, 1.f));

  for (int a = 0; a < 2; a++) {
    const float most = warp->sphere ? least : found.details[a] / unit;
    spacings[a] = most < LEAST_SPACING ? 1.f : ldexpf (most, -octaves);
    while (spacings[a] > MOST_SPACING)
      spacings[a] /= 2.f;
  }
  if (spacings[0] == 1.f && spacings[1] == 1.f)
    spacings[0] = spacings[1] = 2.f;
}

/* Colour operations magnify errors. But a level's are less than the noise of an
 * estimate. */
static float
find_least_taps (const CtsStep *step)
{
  if (step->color.isolates)
    return CTS_MAX_EXACT_TAPS;
  return step->warp.filter == CTS_FILTER_AREA ? LEAST_AREA_TAPS : 0.f;
}

CtsPyramid *
cts_pyramid_new (const CtsCpuKernel *kernel, int s)
{
  CtsPyramid *self = g_try_new0 (CtsPyramid, 1);
  if (!self)
    return NULL;

  CtsLevels *levels = &self->levels;
  self->kernel = kernel;
  levels->warp = &kernel->step->warp;
  levels->grid = &kernel->pass->grid;
  levels->source = &kernel->pass->sources[s];
  choose_spacings (kernel, s, levels->spacings);
  levels->least_taps = find_least_taps (kernel->step);
  for (int i = 0; i < CTS_N_BASES; i++)
    cts_base_init (&levels->bases[i], kernel->step, kernel->pass, s,
        i ? &levels->bases[i - 1] : NULL,
        (float[]){ ldexpf (levels->spacings[0], i - 1),
            ldexpf (levels->spacings[1], i - 1) });
  cts_levels_init_weights (levels);
  return self;
}

static void
forget_survey (CtsPyramid *self)
{
  for (int i = 0; i < CTS_N_BASES; i++)
    cts_base_clear (&self->levels.bases[i]);
  g_clear_pointer (&self->levels.levels, g_free);
  g_clear_pointer (&self->levels.samples, g_free);
  g_clear_pointer (&self->tiles, g_free);
  self->levels.n_bases = self->levels.n_levels = 0;
}

void
cts_pyramid_free (CtsPyramid *self)
{
  forget_survey (self);
  g_free (self);
}

/* Returns false when memory runs out. The samples start as zeros, since rows
 * are read past their ends. */
static bool
add_levels (CtsPyramid *self, const CtsDemand *demands)
{
  const CtsPass *pass = self->kernel->pass;
  CtsLevels *levels = &self->levels;
  const int count = levels->source->count;
  const double most =
      MAX (MOST_SAMPLES, MOST_SAMPLES_EACH * pass->width * pass->height);

  if (!cts_levels_lay_out (
          levels, demands, (gsize) MIN (most / count, MOST_IN_COMPONENT)))
    return false;
  for (int i = 1; i < levels->n_levels; i++)
    levels->n_bases = MAX (levels->n_bases, levels->levels[i].name.octave + 1);
  for (int i = 1; i < levels->n_bases; i++)
    if (!cts_base_alloc (&levels->bases[i]))
      return false;
  levels->samples = g_try_new0 (gint16, count * levels->component_stride + 1);
  return levels->samples != NULL;
}

static gboolean
survey (CtsPyramid *self, CtsCpuTasks *tasks, GError **error)
{
  const CtsPass *pass = self->kernel->pass;
  const gsize n_tiles = (gsize) cts_div_up (pass->width, CTS_WARP_WIDTH) *
      cts_div_up (pass->height, CTS_WARP_HEIGHT);
  g_autofree CtsDemand *demands = g_try_new0 (CtsDemand, CTS_N_KEYS);

  forget_survey (self);
  self->tiles = g_try_new (bool, n_tiles);
  if (demands && self->tiles) {
    if (!cts_survey_run (
            self->kernel, &self->levels, demands, self->tiles, tasks, error))
      return FALSE;
    self->is_surveyed =
        !memchr (self->tiles, true, n_tiles) || add_levels (self, demands);
    if (self->is_surveyed)
      return TRUE;
  }
  return cts_cpu_lack_memory (self->kernel->step, "reduced copies", error);
}

gboolean
cts_pyramid_update (
    CtsPyramid *self, const CtsFrame *src, CtsCpuTasks *tasks, GError **error)
{
  if (!self->is_surveyed && !survey (self, tasks, error))
    return FALSE;
  return self->levels.n_levels <= 1 ||
      cts_levels_update (&self->levels, self->kernel->dsp, src, tasks, error);
}

guint64
cts_pyramid_sample (
    const CtsPyramid *self, const CtsWarpRow *row, guint64 wanted)
{
  const int tile =
      row->y / CTS_WARP_HEIGHT * cts_div_up (row->pass->width, CTS_WARP_WIDTH) +
      row->x / CTS_WARP_WIDTH;

  return self->levels.n_levels > 1 && self->tiles[tile]
      ? self->kernel->dsp->readers->sample (&self->levels, row, wanted)
      : 0;
}

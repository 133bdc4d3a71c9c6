/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/warp/lattice/lattice.h"

#include "host/warp/fetcher.h"
#include "host/warp/lattice/level.h"

/* Samples that a level must resolve, for each of the output's. */
#define FINENESS 2.f
/* The finest patterns that come through a level and through the filter, in
 * cycles for each of their own samples. */
#define LEVEL_CYCLES .7f
#define FILTER_CYCLES 1.f
/* For each output sample, along each axis: fewer would not follow the filter.
 */
#define LEAST_PROBES 3
/* Along each axis of an estimate. It is as quiet as cts_sample_scattered(). */
#define ESTIMATE_PROBES 12
/* The depth's change for each output sample, times the filter's radius squared.
 * Probes follow the perspective, where the kernel is defined by its slope. */
#define MOST_BEND .1f
/* Of the source's samples. Further out, floats cannot tell probes apart. */
#define MOST_DISTANCE 0x1p21f
#define MOST_SPACING 128.f
/* A level or a lattice may be this much coarser than asked, for the sake of
 * rounding. */
#define SLACK 1.02f

/* Taps are more exact, and are kept unless they cost this many times as much.
 */
#define LEAST_GAIN 1.2f

#define POINTS_ACROSS (CTS_CELLS_ACROSS + 1)
#define N_POINTS (POINTS_ACROSS * (CTS_CELLS_DOWN + 1))

/* What the map does at a corner of a cell. */
typedef struct {
  bool exists; /* or the rest means nothing */
  bool is_countless, is_resolved;
  CtsFootprint footprint;
  float spacing[2]; /* of the coarsest level that would not show */
  float reach[2]; /* of the taps */
  float taps, taps_ns;
} Point;

/* Costs, in nanoseconds of one core with AVX2. Only their ratios matter. */

static float
estimate_taps_ns (const CtsSurvey *self, const CtsStretch *stretch, float taps)
{
  const float count = (float) self->source->count;
  if (taps > CTS_MAX_EXACT_TAPS)
    return CTS_SCATTER * CTS_SCATTER * (2.f + .3f * count);
  return taps *
      (.1f + .09f * count + (cts_stretch_is_upright (stretch) ? 0.f : .8f));
}

static float
estimate_probes_ns (const CtsSurvey *self, const CtsLattice *lattice)
{
  const CtsRect rect = cts_cells_bound (lattice->cells);
  return (float) (rect.width + CTS_CELL_WIDTH) *
      ((float) rect.height + 2.f * self->warp->radius) *
      (float) lattice->probes[0] * (float) lattice->probes[1] *
      (self->source->count > 2 ? 7.f
                               : 1.9f + .8f * (float) self->source->count);
}

/* At @x, @y among the pass's samples. */
static Point
look (const CtsSurvey *self, float x, float y)
{
  const CtsGrid *grid = &self->pass->grid;
  const CtsPosition pos = cts_position_project (&self->warp->first,
      grid->origin[0] + grid->step[0] * x, grid->origin[1] + grid->step[1] * y);
  Point point = { .exists = pos.exists };
  CtsStretch stretch;

  if (!point.exists)
    return point;
  point.footprint = cts_footprint_of (&pos, grid, &self->source->plane);
  cts_footprint_stretch (&point.footprint, &stretch);
  point.taps = cts_stretch_count_taps (&stretch, self->warp->radius);
  point.taps_ns = estimate_taps_ns (self, &stretch, point.taps);
  point.is_countless = point.taps > CTS_MAX_EXACT_TAPS;
  point.is_resolved = fabsf (pos.bend[0]) * grid->step[0] +
          fabsf (pos.bend[1]) * grid->step[1] <=
      MOST_BEND / (self->warp->radius * self->warp->radius);

  float (*j)[2] = point.footprint.jacobian;
  const float area = fabsf (j[0][0] * j[1][1] - j[0][1] * j[1][0]);
  for (int a = 0; a < 2; a++) {
    const float *other = j[1 - a];
    /* A row of J^-1 says how fine a pattern along this axis can be seen. */
    point.spacing[a] = cts_minf (area /
            (FINENESS *
                sqrtf (other[0] * other[0] + other[1] * other[1] + 1e-12f)),
        MOST_SPACING);
    point.reach[a] = self->warp->radius * cts_stretch_reach (&stretch, a);
    point.is_resolved &= SLACK * point.spacing[a] >= self->finest[a];
  }
  return point;
}

/* Taps cost little unless they are drawn beyond the picture, and so do those of
 * `linear`, whose corners a level would round. */
static bool
suits_warp (const CtsWarp *warp)
{
  const CtsAddress *address = warp->address;
  return cts_warp_is_plain (warp) && warp->antialias && warp->radius >= 2.f &&
      (address[0] != CTS_ADDRESS_AUTO || address[1] != CTS_ADDRESS_AUTO) &&
      address[0] != CTS_ADDRESS_BORDER && address[1] != CTS_ADDRESS_BORDER;
}

bool
cts_survey_init (
    CtsSurvey *self, const CtsStep *step, const CtsPass *pass, int s)
{
  const CtsWarp *warp = &step->warp;
  float finest[2] = { MOST_SPACING, MOST_SPACING };
  bool may_gain = false;

  *self = (CtsSurvey){ warp, pass, &pass->sources[s], { 1.f, 1.f } };
  if (!self->source->count || !suits_warp (warp))
    return false;

  for (int k = 0; k < 4; k++) {
    const Point point = look (self, (float) (k & 1 ? pass->width : 0) - .5f,
        (float) (k & 2 ? pass->height : 0) - .5f);
    may_gain |= !point.exists ||
        SLACK * MIN (point.spacing[0], point.spacing[1]) >= 1.f;
    for (int a = 0; point.exists && a < 2; a++)
      finest[a] = MIN (finest[a], point.spacing[a]);
  }
  for (int a = 0; a < 2; a++)
    self->finest[a] = MAX (finest[a], 1.f);
  return may_gain;
}

int
cts_survey_count_samples (const CtsSurvey *self, int a, int octave)
{
  return cts_level_count_samples (
      &self->source->plane, a, ldexpf (self->finest[a], octave));
}

/* Cells */

/* Where a cell lies along one axis of the source. */
typedef struct {
  float lo, hi; /* its positions */
  float first, last; /* its taps */
  float nearest; /* of its positions' distances from 0 */
} Extent;

static Extent
find_extent (const Point *const corners[4], int a)
{
  Extent extent = { INFINITY, -INFINITY, INFINITY, -INFINITY, INFINITY };
  for (int k = 0; k < 4; k++) {
    const float at = corners[k]->footprint.at[a], reach = corners[k]->reach[a];
    extent = (Extent){ MIN (extent.lo, at), MAX (extent.hi, at),
      MIN (extent.first, at - reach), MAX (extent.last, at + reach),
      MIN (extent.nearest, fabsf (at)) };
  }
  return extent;
}

/* Whether axis @a lets a lattice of this @kind make the cell, and gain by it.
 */
static bool
suits_axis (const CtsSurvey *self, const Point *const corners[4], int a,
    CtsLatticeKind kind)
{
  const CtsSourceGrid *plane = &self->source->plane;
  const Extent extent = find_extent (corners, a);
  const float size = 2.f * self->warp->half_size[a] * plane->scale[a];
  const float start = plane->offset[a] - size / 2;

  if (self->warp->address[a] == CTS_ADDRESS_AUTO)
    return extent.hi > start && extent.lo < start + size;
  if (self->warp->address[a] == CTS_ADDRESS_CLAMP)
    return extent.last > start && extent.first < start + size;
  /* Probes repeat as positions do. Taps repeat by whole samples, which differs
   * across the seam of a picture that has none. */
  return extent.nearest < MOST_DISTANCE &&
      (kind == CTS_LATTICE_ESTIMATED ||
          fabsf (size - (float) cts_source_period (plane, a)) < .01f ||
          floorf ((extent.first - start) / size) ==
              floorf ((extent.last - start) / size));
}

/* CTS_N_LATTICES where the cell is left to its taps. */
static CtsLatticeKind
classify (const CtsSurvey *self, const Point *const corners[4])
{
  int n_countless = 0;
  for (int k = 0; k < 4; k++) {
    if (!corners[k]->is_resolved)
      return CTS_N_LATTICES;
    n_countless += corners[k]->is_countless;
  }
  const CtsLatticeKind kind =
      n_countless == 4 ? CTS_LATTICE_ESTIMATED : CTS_LATTICE_EXACT;
  return suits_axis (self, corners, 0, kind) &&
          suits_axis (self, corners, 1, kind)
      ? kind
      : CTS_N_LATTICES;
}

/* Lattices. Each of these takes the @chosen bits of a tile's points. */

#define EACH_POINT(point, points, chosen) \
  for (guint64 rest = (chosen); \
       rest && ((point) = &(points)[__builtin_ctzll (rest)]); \
       rest &= rest - 1)

/* Also gives its @density: how many samples it resolves, for each of the
 * source's. */
static void
choose_level (const CtsSurvey *self, const Point *points, guint64 chosen,
    CtsLattice *lattice, float density[2])
{
  for (int a = 0; a < 2; a++) {
    const Point *point;
    float spacing = MOST_SPACING;
    EACH_POINT (point, points, chosen)
      spacing = MIN (spacing, point->spacing[a]);
    lattice->octaves[a] = ilogbf (MAX (SLACK * spacing / self->finest[a], 1.f));
    density[a] = 1.f / ldexpf (self->finest[a], lattice->octaves[a]);
  }
}

/* Slides the rows so that, in the level, they follow each other at right
 * angles. Then the fewest probes leave no gap. */
static float
find_shear (const Point *point, const float density[2])
{
  const float (*j)[2] = point->footprint.jacobian;
  float along = 1e-12f, across = 0.f;
  for (int a = 0; a < 2; a++) {
    const float square = density[a] * density[a];
    along += square * j[a][0] * j[a][0];
    across += square * j[a][0] * j[a][1];
  }
  return -across / along;
}

/* For each output sample, along axis @b of a lattice. The finest pattern in the
 * level must not alias to one that the filter passes. */
static float
count_probes (const Point *point, const float density[2], float shear, int b)
{
  float squares = 0.f;
  for (int a = 0; a < 2; a++) {
    const float *j = point->footprint.jacobian[a];
    const float step = density[a] * (b ? j[1] + shear * j[0] : j[0]);
    squares += step * step;
  }
  return LEVEL_CYCLES * sqrtf (squares) + FILTER_CYCLES;
}

static void
choose_probes (const Point *points, guint64 chosen, const float density[2],
    CtsLatticeKind kind, CtsLattice *lattice)
{
  const Point *point, *leader = &points[__builtin_ctzll (chosen)];
  int needed[2], *n = lattice->probes;

  /* The largest footprint that is sure to be resolved. */
  EACH_POINT (point, points, chosen)
    if ((point->taps > leader->taps) == (kind == CTS_LATTICE_EXACT))
      leader = point;
  lattice->shear = find_shear (leader, density);
  for (int b = 0; b < 2; b++) {
    float most = 0.f;
    EACH_POINT (point, points, chosen)
      most = cts_maxf (count_probes (point, density, lattice->shear, b), most);
    n[b] = needed[b] =
        (int) cts_clampf (ceilf (most / SLACK), LEAST_PROBES, CTS_FAR);
  }
  if (kind == CTS_LATTICE_ESTIMATED) {
    const int fewer = n[1] < n[0];
    n[fewer] = MIN (n[fewer], ESTIMATE_PROBES);
    n[1 - fewer] =
        MIN (n[1 - fewer], ESTIMATE_PROBES * ESTIMATE_PROBES / n[fewer]);
  }
  for (int b = 0; b < 2; b++)
    lattice->jitters[b] = n[b] < needed[b];
}

void
cts_survey_tile (
    const CtsSurvey *self, int x, int y, CtsLattice lattices[CTS_N_LATTICES])
{
  const int width = self->pass->width - x, height = self->pass->height - y;
  guint64 chosen[CTS_N_LATTICES] = { 0 };
  Point points[N_POINTS];

  for (int i = 0; i < N_POINTS; i++) {
    const int column = MIN (i % POINTS_ACROSS * CTS_CELL_WIDTH, width),
              row = MIN (i / POINTS_ACROSS * CTS_CELL_HEIGHT, height);
    points[i] =
        look (self, (float) (x + column) - .5f, (float) (y + row) - .5f);
  }
  memset (lattices, 0, CTS_N_LATTICES * sizeof *lattices);

  for (int cell = 0; cell < CTS_CELLS_ACROSS * CTS_CELLS_DOWN; cell++) {
    const int column = cell % CTS_CELLS_ACROSS, row = cell / CTS_CELLS_ACROSS;
    const int n_columns = MIN (width - column * CTS_CELL_WIDTH, CTS_CELL_WIDTH),
              n_rows = MIN (height - row * CTS_CELL_HEIGHT, CTS_CELL_HEIGHT);
    const Point *first = &points[row * POINTS_ACROSS + column];
    const Point *const corners[4] = { first, first + 1, first + POINTS_ACROSS,
      first + POINTS_ACROSS + 1 };
    const CtsLatticeKind kind = classify (self, corners);

    if (n_columns <= 0 || n_rows <= 0 || kind == CTS_N_LATTICES)
      continue;
    lattices[kind].cells |= 1u << cell;
    for (int k = 0; k < 4; k++) {
      chosen[kind] |= (guint64) 1 << (corners[k] - points);
      lattices[kind].saving_ns +=
          corners[k]->taps_ns * (float) (n_columns * n_rows) / 4;
    }
  }

  for (CtsLatticeKind kind = 0; kind < CTS_N_LATTICES; kind++) {
    CtsLattice *lattice = &lattices[kind];
    if (!lattice->cells)
      continue;
    float density[2];
    choose_level (self, points, chosen[kind], lattice, density);
    choose_probes (points, chosen[kind], density, kind, lattice);
    lattice->saving_ns -= LEAST_GAIN * estimate_probes_ns (self, lattice);
    if (lattice->saving_ns <= 0.f)
      lattice->cells = 0;
  }
}

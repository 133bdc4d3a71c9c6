/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes a lattice's cells. A loop takes the same probe of each output sample in
 * a row, so they all share their weights. It is compiled once for each
 * instruction set. */
#include "host/warp/fetcher.h"
#include "host/warp/lattice/loops.h"

#ifdef __AVX2__
#include "host/x86/simd-avx2.h"
#endif

/* One axis of the way from the map's positions to a level's samples. Every
 * address mode takes the same steps, with other numbers. */
typedef struct {
  float period, frequency, phase; /* 0 where it does not repeat */
  float scale, offset;
  float mirror; /* twice the place of the edge that reflects */
  float last;
} Route;

/* From the first output sample that the lattice's probes lie on. */
typedef struct {
  CtsHomography map;
  Route routes[2];
  float jitter[2];
  int stride;
} Walk;

/* A row of probes: the first of their 2x2 samples, and how far past that. */
typedef struct {
  _Alignas(CTS_CACHE_LINE_BYTES) float parts[2][CTS_PROBE_COLUMNS];
  guint32 starts[CTS_PROBE_COLUMNS];
} Probes;

static Route
route_of (const CtsLevel *level, int a)
{
  const CtsWarp *warp = &level->step->warp;
  const bool reflects = cts_warp_reflects (warp, a);
  const float period = warp->half_size[a] * (reflects ? 4.f : 2.f);
  /* Samples are centred on whole numbers here. */
  return (Route){
    .period = cts_address_repeats (warp->address[a]) ? period : 0.f,
    .frequency = 1.f / period,
    .phase = reflects ? .75f : .5f,
    .scale = level->grid.scale[a],
    .offset = level->grid.offset[a] - .5f,
    .mirror = reflects ? 2.f * (float) level->grid.margin[a] - 1.f : -1e35f,
    .last = (float) level->grid.size[a] - 1.5f,
  };
}

static Walk
walk_of (const CtsProbeArgs *args, int left, int top)
{
  const CtsLevel *level = args->level;
  const CtsLattice *lattice = args->lattice;
  const double x = cts_grid_position (args->grid, 0, left),
               y = cts_grid_position (args->grid, 1, top);
  Walk walk = { .stride = level->grid.size[0] };

  for (int r = 0; r < 3; r++) {
    const float *m = level->step->warp.first.m[r];
    walk.map.m[r][0] = m[0] * args->grid->step[0];
    walk.map.m[r][1] = m[1] * args->grid->step[1];
    walk.map.m[r][2] = (float) (m[0] * x + m[1] * y + m[2]);
  }
  for (int a = 0; a < 2; a++) {
    walk.routes[a] = route_of (level, a);
    walk.jitter[a] = (float) lattice->jitters[a] / (float) lattice->probes[a];
  }
  return walk;
}

CTS_INLINE float
follow (const Route *route, float at)
{
  at -= route->period * floorf (at * route->frequency + route->phase);
  at = route->offset + route->scale * at;
  return cts_clampf (cts_maxf (at, route->mirror - at), 0.f, route->last);
}

/* Places @n probes, an output sample apart, from @x, @y. In one loop, each
 * would wait too long for its own last step. */
CTS_INLINE void
place (const Walk *walk, float x, float y, const float *const jitters[2], int n,
    Probes *probes)
{
  const float (*m)[3] = walk->map.m;
  float (*at)[CTS_PROBE_COLUMNS] = probes->parts;

  CTS_INDEPENDENT
  for (int i = 0; i < n; i++) {
    const float u = (float) i + (walk->jitter[0] * jitters[0][i] + x),
                v = walk->jitter[1] * jitters[1][i] + y;
    /* The rectangle around the cells may cross a horizon. */
    const float scale = cts_reciprocal (
        cts_maxf (fabsf (m[2][0] * u + (m[2][1] * v + m[2][2])), 1e-20f));
    CTS_UNROLL
    for (int a = 0; a < 2; a++)
      at[a][i] = (m[a][0] * u + (m[a][1] * v + m[a][2])) * scale;
  }
  for (int a = 0; a < 2; a++)
    for (int i = 0; i < n; i++)
      at[a][i] = follow (&walk->routes[a], at[a][i]);
  for (int i = 0; i < n; i++) {
    const float whole[2] = { floorf (at[0][i]), floorf (at[1][i]) };
    probes->starts[i] = (int) at[1][i] * walk->stride + (int) at[0][i];
    at[0][i] -= whole[0];
    at[1][i] -= whole[1];
  }
}

#define MIX(a, b, part) ((a) + (part) * ((b) - (a)))

typedef float Four __attribute__ ((
    vector_size (4 * sizeof (float)), aligned (sizeof (float))));

/* Each of these reads @n probes, from texels of its own size. */

CTS_INLINE void
fetch_ones (const float *samples, gsize stride, const Probes *probes, int n,
    float *values)
{
#ifdef __AVX2__
  for (int i = 0; i < n; i += LANES) {
    const Floats x = _mm256_load_ps (probes->parts[0] + i);
    guint64 at[LANES];
    Floats rows[2];
    CTS_UNROLL
    for (int l = 0; l < LANES; l++)
      at[l] = sizeof (float) * probes->starts[i + l];
    CTS_UNROLL
    for (int y = 0; y < 2; y++) {
      Ints pair[4];
      load_lanes ((const guint8 *) (samples + y * stride), at, 8, pair);
      rows[y] = MIX ((Floats) pair[0], (Floats) pair[1], x);
    }
    _mm256_storeu_ps (values + i,
        MIX (rows[0], rows[1], _mm256_load_ps (probes->parts[1] + i)));
  }
#else
  for (int i = 0; i < n; i++) {
    const float *above = samples + probes->starts[i], *below = above + stride;
    const float x = probes->parts[0][i];
    values[i] = MIX (MIX (above[0], above[1], x), MIX (below[0], below[1], x),
        probes->parts[1][i]);
  }
#endif
}

CTS_INLINE void
fetch_twos (const float *samples, gsize stride, const Probes *probes, int n,
    float *values)
{
  for (gsize i = 0; i < (gsize) n; i += 2) {
    Four rows[2];
    CTS_UNROLL
    for (int k = 0; k < 2; k++) {
      const float *above = samples + (gsize) 2 * probes->starts[i + k];
      rows[k] = MIX (*(const Four *) above,
          *(const Four *) (above + 2 * stride), probes->parts[1][i + k]);
    }
    const float *x = probes->parts[0] + i;
    const Four left = { rows[0][0], rows[0][1], rows[1][0], rows[1][1] },
               right = { rows[0][2], rows[0][3], rows[1][2], rows[1][3] },
               parts = { x[0], x[0], x[1], x[1] };
    *(Four *) (values + 2 * i) = MIX (left, right, parts);
  }
}

CTS_INLINE void
fetch_fours (const float *samples, gsize stride, const Probes *probes, int n,
    float *values)
{
  for (int i = 0; i < n; i++) {
    const Four *above = (const Four *) samples + probes->starts[i],
               *below = above + stride;
    const float y = probes->parts[1][i];
    const Four left = MIX (above[0], below[0], y),
               right = MIX (above[1], below[1], y);
    ((Four *) values)[i] = MIX (left, right, probes->parts[0][i]);
  }
}

CTS_INLINE const float *
weights_at (const CtsProbeTables *tables, float part)
{
  return tables->weights[(int) (part * CTS_PROBE_PHASES + .5f)];
}

/* The lengths of the loops. Pass it as a constant. */
typedef struct {
  int texel; /* in floats */
  int n_taps;
} Shape;

/* A row of a tile's texels. */
typedef struct {
  _Alignas(CTS_CACHE_LINE_BYTES) float floats[4 * CTS_PROBE_COLUMNS];
} Line;

/* Sets @line to the row of probes at @y, filtered across to @width samples. */
CTS_INLINE void
filter_row (const CtsProbeArgs *args, const Walk *walk, Shape shape, float y,
    int width, guint32 *draws, Line *line)
{
  const float *samples = args->level->samples;
  const int n = args->lattice->probes[0], n_columns = width + CTS_CELL_WIDTH;
  const double slide = (double) args->lattice->shear * y * n;
  const float first = (float) (slide - floor (slide));

  for (int k = 0; k < n; k++) {
    const float x = ((float) k + first) / (float) n;
    const float *weights = weights_at (args->tables, x), *jitters[2];
    Probes probes;
    Line values;

    for (int a = 0; a < 2; a++)
      jitters[a] = args->tables->jitters +
          (cts_sample_seed ((int) (*draws)++, 0) >> 16) % CTS_JITTERS;
    place (walk, x, y, jitters, n_columns, &probes);
    if (shape.texel == 1)
      fetch_ones (samples, walk->stride, &probes, n_columns, values.floats);
    else if (shape.texel == 2)
      fetch_twos (samples, walk->stride, &probes, n_columns, values.floats);
    else
      fetch_fours (samples, walk->stride, &probes, n_columns, values.floats);
    CTS_INDEPENDENT
    for (int i = 0; i < width * shape.texel; i++) {
      float sum = k ? line->floats[i] : 0.f;
      CTS_UNROLL
      for (int t = 0; t < shape.n_taps; t++)
        sum += weights[t] * values.floats[i + t * shape.texel];
      line->floats[i] = sum;
    }
  }
}

/* Adds the probes around @rect to @sums, which start at its corner. */
CTS_INLINE void
add_probes (const CtsProbeArgs *args, Shape shape, CtsRect rect, Line *sums)
{
  const int left = args->x + rect.x - shape.n_taps / 2,
            top = args->y + rect.y - shape.n_taps / 2;
  const int width = rect.width & -CTS_CELL_WIDTH, n = args->lattice->probes[1];
  const Walk walk = walk_of (args, left, top);
  guint32 draws = cts_sample_seed (left, top);
  Line line = { 0 };

  for (int row = 0; row < rect.height + shape.n_taps - 1; row++)
    for (int k = 0; k < n; k++) {
      const float part = ((float) k + .5f) / (float) n;
      const float *weights = weights_at (args->tables, part);

      filter_row (args, &walk, shape, (float) row + part, width, &draws, &line);
      for (int y = MAX (row - shape.n_taps + 1, 0);
           y <= MIN (row, rect.height - 1); y++) {
        const float weight = weights[row - y];
        for (int i = 0; i < width * shape.texel; i++)
          sums[y].floats[i] += weight * line.floats[i];
      }
    }
}

CTS_INLINE void
make_cells (const CtsProbeArgs *args, int texel)
{
  const CtsLattice *lattice = args->lattice;
  const CtsRect rect = cts_cells_bound (lattice->cells);
  const float gain =
      1.f / ((float) lattice->probes[0] * (float) lattice->probes[1]);
  Line sums[CTS_WARP_HEIGHT];

  for (int y = 0; y < rect.height; y++)
    memset (&sums[y], 0, sizeof (float) * texel * CTS_WARP_WIDTH);
  if (args->tables->n_taps == CTS_PROBE_TAPS)
    add_probes (args, (Shape){ texel, CTS_PROBE_TAPS }, rect, sums);
  else
    add_probes (args, (Shape){ texel, 4 }, rect, sums);

  for (int y = 0; y < rect.height; y++) {
    const guint64 made =
        cts_cells_in_row (lattice->cells, rect.y + y) >> rect.x;
    float *out = args->values + (gsize) (rect.y + y) * CTS_WARP_WIDTH + rect.x;
    for (int c = 0; c < args->level->count; c++)
      for (int x = 0; x < rect.width; x += CTS_CELL_WIDTH)
        if (made >> x & 1)
          for (int i = x; i < x + CTS_CELL_WIDTH; i++)
            out[c * CTS_WARP_AREA + i] = gain * sums[y].floats[i * texel + c];
  }
}

void
PROBE (const CtsProbeArgs *args)
{
  if (args->level->texel_floats == 1)
    make_cells (args, 1);
  else if (args->level->texel_floats == 2)
    make_cells (args, 2);
  else
    make_cells (args, 4);
}

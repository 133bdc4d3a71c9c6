/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel that evaluates the map and its footprint at each sample. */
#include "host/warp/bilinear8-taps.h"
#include "host/warp/pyramid/pyramid.h"

/* Colour is divided by alpha, and so is the error of a pyramid or a projection.
 * Under this much alpha, a sample is made again from its own taps. */
#define LEAST_ROUGH_ALPHA .4f

typedef struct {
  CtsCpuKernel parent;
  CtsBilinear8 bilinear8;
  CtsPyramid *pyramids[CTS_N_SOURCES]; /* NULL where there can be none */
} Warp;

/* The locate of host/dsp.h, for any processor. */
static guint64
locate (CtsWarpRow *row, guint64 wanted)
{
  const CtsWarp *warp = &row->step->warp;
  guint64 shown = 0;
  for (; wanted; wanted &= wanted - 1) {
    const int i = __builtin_ctzll (wanted);
    cts_warp_row_set (row, i,
        cts_warp_locate_on (warp, &row->pass->grid, false, row->is_other_lens,
            row->x + i, row->y));
    shown |= (guint64) (row->edge[i] > 0.f) << i;
  }
  row->has_border = true;
  return shown;
}

/* Samples that are not shown hold leftovers, which may not be numbers. */
static void
fade (float *values, const float *edge)
{
  CTS_INDEPENDENT
  for (int i = 0; i < CTS_WARP_WIDTH; i++) {
    const uint32_t shown = edge[i] > 0.f ? ~0u : 0;
    values[i] = cts_bits_float (cts_float_bits (values[i] * edge[i]) & shown);
  }
}

/* cts_sample_finish() for a whole row, by the loop that finishes tiles. */
static void
complete_row (const CtsDsp *dsp, CtsWarpRow *row, const CtsSums *tile,
    const CtsFrame *dst)
{
  static const float one = 1.f;
  CtsSums sums = *tile;
  sums.y = row->y;
  sums.height = 1;
  sums.values = row->values;

  for (int s = 0; s < CTS_N_SOURCES; s++) {
    const int count = row->pass->sources[s].count;
    sums.coverage_x[s] = row->coverage[cts_source_or_other (row->pass, s)];
    sums.coverage_y[s] = &one;
    if (!row->has_border)
      continue;
    fade (row->coverage[s], row->edge);
    for (int c = cts_source_first (s); c < cts_source_first (s) + count; c++)
      fade (row->values + c * CTS_WARP_AREA, row->edge);
  }
  dsp->complete (row->step, row->pass->kind, row->has_border, &sums, dst);
}

guint64
cts_warp_locate_row (const CtsDsp *dsp, CtsWarpRow *row, guint64 wanted)
{
  return wanted & (dsp->locate ? dsp->locate (row) : locate (row, wanted));
}

static void
sample_source (const CtsDsp *dsp, CtsWarpRow *row, int s, guint64 wanted)
{
  if (wanted && dsp->sample)
    wanted = dsp->sample (row, s, wanted);
  if (wanted)
    cts_warp_sample (row, s, wanted);
}

/* Those of the @rough samples that have too little alpha. */
static guint64
find_faint (const CtsWarpRow *row)
{
  const float *alpha = row->values + 3 * CTS_WARP_AREA;
  guint64 faint = 0;
  for (int i = 0; row->rough && i < CTS_WARP_WIDTH; i++)
    faint |= (guint64) (alpha[i] < LEAST_ROUGH_ALPHA) << i;
  return faint & row->rough;
}

static void
sample_row (const CtsDsp *dsp, CtsWarpRow *row, guint64 shown)
{
  for (int s = 0; shown && s < CTS_N_SOURCES; s++) {
    const int count = row->pass->sources[s].count;
    if (!count)
      continue;
    for (int i = 0; i < CTS_WARP_WIDTH; i++)
      row->coverage[s][i] = 1.f;
    row->rough = row->pyramids[s]
        ? cts_pyramid_sample (row->pyramids[s], row, shown)
        : 0;
    /* The colour operations that follow would magnify a projection's error. */
    row->is_strict = row->step->color.isolates;
    sample_source (dsp, row, s, shown & ~row->rough);
    if (count < 4 || !row->step->color.premultiply)
      continue;
    const guint64 faint = shown & find_faint (row);
    for (guint64 rest = faint; rest; rest &= rest - 1)
      row->coverage[s][__builtin_ctzll (rest)] = 1.f;
    row->is_strict = true;
    sample_source (dsp, row, s, faint);
  }
}

/* Where two fisheyes overlap, the row is made again through the other one. */
static void
add_other_lens (const CtsDsp *dsp, CtsWarpRow *row, guint64 shown)
{
  guint64 shared = 0;
  for (int i = 0; i < CTS_WARP_WIDTH; i++)
    shared |= (guint64) (row->other_lens[i] > 0.f) << i;
  if (!(shared & shown))
    return;

  CtsWarpRow other = *row;
  other.is_other_lens = true;
  other.values = row->spare_values;
  const guint64 seen = cts_warp_locate_row (dsp, &other, shared & shown);
  sample_row (dsp, &other, seen);
  cts_warp_blend (row, &other, seen);
}

/* Returns whether @n_rows have gone straight to @dst. */
static bool
fill_bilinear8 (
    const CtsDsp *dsp, const CtsWarpRow *row, int n_rows, const CtsFrame *dst)
{
  CtsBilinear8Taps taps[CTS_WARP_HEIGHT];
  if (!row->bilinear8->n_planes || !dsp->place_taps (row, n_rows, taps))
    return false;
  dsp->fill_bilinear8 (row, n_rows, taps, dst);
  return true;
}

/* Returns false if the row has gone straight to @dst, and left no values. */
static bool
fill_row (const CtsDsp *dsp, CtsWarpRow *row, const CtsSums *tile,
    const CtsFrame *dst)
{
  const guint64 shown =
      cts_warp_locate_row (dsp, row, cts_warp_row_samples (row));
  if (shown == G_MAXUINT64 && !row->has_border &&
      fill_bilinear8 (dsp, row, 1, dst))
    return false;
  sample_row (dsp, row, shown);
  if (row->step->warp.camera.sensor == CTS_SENSOR_DUAL_FISHEYE)
    add_other_lens (dsp, row, shown);
  complete_row (dsp, row, tile, dst);
  return true;
}

static void
store_rows (const CtsCpuKernel *self, const CtsSums *tile, int from, int to,
    const CtsFrame *dst)
{
  if (from == to)
    return;
  CtsSums sums = *tile;
  sums.y += from;
  sums.height = to - from;
  sums.values += from * sums.row_stride;
  self->dsp->store (&self->step->color, self->pass, &sums, dst);
}

static void
warp_fill (const CtsCpuKernel *self, const CtsTile *tile)
{
  const Warp *warp = (const Warp *) self;
  CtsSums sums = cts_tile_sums (self, tile);
  sums.component_stride = CTS_WARP_AREA;
  CtsWarpRow row = { .step = self->step,
    .pass = self->pass,
    .bilinear8 = &warp->bilinear8,
    .pyramids = warp->pyramids,
    .src = tile->src };
  row.x = sums.x;
  row.y = sums.y;
  if (self->dsp->place_tile)
    self->dsp->place_tile (&row);
  if (row.tile_place == CTS_WARP_WITHIN && sums.width == CTS_WARP_WIDTH &&
      sums.height > 1 &&
      fill_bilinear8 (self->dsp, &row, sums.height, tile->dst))
    return;

  row.spare_values = sums.values + CTS_WARP_HEIGHT * sums.row_stride;
  int written = 0;
  for (int y = 0; y < sums.height; y++) {
    row.y = sums.y + y;
    row.values = sums.values + y * sums.row_stride;
    if (!fill_row (self->dsp, &row, &sums, tile->dst)) {
      store_rows (self, &sums, written, y, tile->dst);
      written = y + 1;
    }
  }
  store_rows (self, &sums, written, sums.height, tile->dst);
}

static gboolean
warp_begin (
    CtsCpuKernel *self, const CtsFrame *src, CtsCpuTasks *tasks, GError **error)
{
  for (int s = 0; s < CTS_N_SOURCES; s++) {
    CtsPyramid *pyramid = ((Warp *) self)->pyramids[s];
    if (pyramid && !cts_pyramid_update (pyramid, src, tasks, error))
      return FALSE;
  }
  return TRUE;
}

static void
warp_free (CtsCpuKernel *self)
{
  for (int s = 0; s < CTS_N_SOURCES; s++)
    g_clear_pointer (&((Warp *) self)->pyramids[s], cts_pyramid_free);
  g_free (self);
}

CtsCpuKernel *
cts_cpu_kernel_new_warp (
    const CtsDsp *dsp, const CtsStep *step, const CtsPass *pass)
{
  Warp *self = g_try_new0 (Warp, 1);
  if (!self)
    return NULL;
  if (dsp->fill_bilinear8)
    self->bilinear8 = cts_bilinear8_of (step, pass);
  self->parent = (CtsCpuKernel){
    .fill = warp_fill,
    .begin = warp_begin,
    .free = warp_free,
    .dsp = dsp,
    .step = step,
    .pass = pass,
    .size = { CTS_WARP_WIDTH, CTS_WARP_HEIGHT },
    .scratch_floats = 4 * CTS_WARP_AREA,
  };
  for (int s = 0; s < CTS_N_SOURCES; s++) {
    if (cts_pyramid_may_serve (step, pass, s) &&
        !(self->pyramids[s] = cts_pyramid_new (&self->parent, s))) {
      warp_free (&self->parent);
      return NULL;
    }
  }
  return &self->parent;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the CPU's kernels share: each cuts a pass into tiles, and fills any one
 * of them on any thread, with nothing carried from tile to tile. So the result
 * cannot depend on the number of threads. */
#pragma once

#include "host/dsp.h"
#include "host/tasks.h"

struct CtsTile {
  const CtsFrame *src, *dst;
  int column, row; /* among the tiles */
  float *scratch; /* on a cache line; holds leftovers */
};

/* One pass made ready; the first member of each kernel's own structure. */
struct CtsCpuKernel {
  void (*fill) (const CtsCpuKernel *self, const CtsTile *tile);
  /* Optional. It may set @size before a frame, if that changes no result. */
  void (*share) (CtsCpuKernel *self, int n_threads);
  /* Optional. It makes what all the tiles of a frame read. */
  gboolean (*begin) (CtsCpuKernel *self, const CtsFrame *src,
      CtsCpuTasks *tasks, GError **error);
  /* Frees @self too. */
  void (*free) (CtsCpuKernel *self);

  const CtsDsp *dsp;
  const CtsStep *step;
  const CtsPass *pass;
  int size[2]; /* of a tile, in output samples */
  gsize scratch_floats;
};

/* Exact weights are no slower here than the texture unit, so it is used only
 * where read-mode asks for it. */
CTS_INLINE bool
cts_step_uses_texture_unit (const CtsStep *step)
{
  return step->interpolate && step->read_mode_forced;
}

/* All return NULL when memory runs out. @step must outlive their use. */
CtsCpuKernel *cts_cpu_kernel_new_separable (
    const CtsDsp *dsp, const CtsStep *step, const CtsPass *pass);
CtsCpuKernel *cts_cpu_kernel_new_warp (
    const CtsDsp *dsp, const CtsStep *step, const CtsPass *pass);
/* For the first pass; it makes them all. */
CtsCpuKernel *cts_cpu_kernel_new_convert (
    const CtsDsp *dsp, const CtsStep *step, const CtsPass *pass);
/* For steps that have no passes. */
CtsCpuKernel *cts_cpu_kernel_new_words (
    const CtsDsp *dsp, const CtsStep *step, const CtsPass *pass);
/* For separable steps that may interpolate. */
CtsCpuKernel *cts_cpu_kernel_new_bilinear (
    const CtsDsp *dsp, const CtsStep *step, const CtsPass *pass);

/* The rectangle of @tile, with its values at the start of the scratch memory,
 * which must hold 4 whole tiles for them. The covers are left to the caller. */
CTS_INLINE CtsSums
cts_tile_sums (const CtsCpuKernel *kernel, const CtsTile *tile)
{
  const int x = tile->column * kernel->size[0], y = tile->row * kernel->size[1];
  return (CtsSums){
    .x = x,
    .y = y,
    .width = MIN (kernel->size[0], kernel->pass->width - x),
    .height = MIN (kernel->size[1], kernel->pass->height - y),
    .values = tile->scratch,
    .row_stride = kernel->size[0],
    .component_stride = (gsize) kernel->size[0] * kernel->size[1],
  };
}

/* Source @s, or the other if the pass does without it. */
CTS_INLINE int
cts_source_or_other (const CtsPass *pass, int s)
{
  return pass->sources[s].count ? s : CTS_N_SOURCES - 1 - s;
}

/* Repeats the edges of @range over the rest of a line of @count from @start. */
static inline void
cts_clamp_line (float *line, int start, int count, CtsRange range)
{
  const int lo = range.lo - start, hi = range.hi - start;
  for (int x = 0; x < lo && lo < count; x++)
    line[x] = line[lo];
  for (int x = hi; x < count && hi > 0; x++)
    line[x] = line[hi - 1];
}

static inline bool
cts_sums_meet_border (const CtsSums *sums)
{
  int n_partial = 0;
  for (int s = 0; s < CTS_N_SOURCES; s++) {
    for (int x = 0; x < sums->width; x++)
      n_partial += sums->coverage_x[s][x] != 1.f;
    for (int y = 0; y < sums->height; y++)
      n_partial += sums->coverage_y[s][y] != 1.f;
  }
  return n_partial > 0;
}

/* Completes and stores @sums. */
static inline void
cts_kernel_finish (
    const CtsCpuKernel *kernel, const CtsSums *sums, const CtsFrame *dst)
{
  const CtsPass *pass = kernel->pass;
  kernel->dsp->complete (kernel->step, pass->kind,
      pass->has_border && cts_sums_meet_border (sums), sums, dst);
  kernel->dsp->store (&kernel->step->color, pass, sums, dst);
}

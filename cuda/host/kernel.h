/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the CPU's kernels share: each cuts a pass into tiles, and fills any one
 * of them on any thread, with nothing carried from tile to tile. So the result
 * cannot depend on the number of threads. */
#pragma once

#include "host/dsp.h"

typedef struct CtsTiling CtsTiling;

typedef struct {
  const CtsFrame *src, *dst;
  int column, row; /* among the tiles */
  float *scratch; /* on a cache line; holds leftovers */
} CtsTile;

/* One pass made ready; the first member of each kernel's own structure. */
struct CtsTiling {
  void (*fill) (const CtsTiling *self, const CtsTile *tile);
  /* Frees @self too. */
  void (*free) (CtsTiling *self);

  const CtsLoops *loops;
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
CtsTiling *cts_tiling_new_separable (
    const CtsLoops *loops, const CtsStep *step, const CtsPass *pass);
CtsTiling *cts_tiling_new_warp (
    const CtsLoops *loops, const CtsStep *step, const CtsPass *pass);
/* For separable steps that may interpolate. */
CtsTiling *cts_tiling_new_bilinear (
    const CtsLoops *loops, const CtsStep *step, const CtsPass *pass);

/* The rectangle of @tile, with its values at the start of the scratch memory,
 * which must hold 4 whole tiles for them. The covers are left to the caller. */
CTS_INLINE CtsSums
cts_tile_sums (const CtsTiling *tiling, const CtsTile *tile)
{
  const int x = tile->column * tiling->size[0], y = tile->row * tiling->size[1];
  return (CtsSums){
    .x = x,
    .y = y,
    .width = MIN (tiling->size[0], tiling->pass->width - x),
    .height = MIN (tiling->size[1], tiling->pass->height - y),
    .values = tile->scratch,
    .row_stride = tiling->size[0],
    .component_stride = (gsize) tiling->size[0] * tiling->size[1],
  };
}

/* Source @s, or the other if the pass does without it. */
CTS_INLINE int
cts_source_or_other (const CtsPass *pass, int s)
{
  return pass->sources[s].count ? s : CTS_N_SOURCES - 1 - s;
}

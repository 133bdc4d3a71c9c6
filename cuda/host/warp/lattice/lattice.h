/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a homography reduces on both axes, a tile is supersampled: a lattice of
 * bilinear probes reads a level of a pyramid, and is filtered along the
 * output's axes. Neighbours share their probes, so the cost follows the level's
 * samples seen, whatever the filter. This chooses each tile's lattices. */
#pragma once

#include "host/warp/row.h"

/* A tile's cells are the bits of a guint32, by row. */
#define CTS_CELL_WIDTH 8
#define CTS_CELL_HEIGHT 4
#define CTS_CELLS_ACROSS (CTS_WARP_WIDTH / CTS_CELL_WIDTH)
#define CTS_CELLS_DOWN (CTS_WARP_HEIGHT / CTS_CELL_HEIGHT)

/* Along each axis, a level's spacing is the finest times a power of 2. */
#define CTS_OCTAVES 8

/* Footprints of over CTS_MAX_EXACT_TAPS are estimated, and have a lattice of
 * their own. */
typedef enum {
  CTS_LATTICE_EXACT,
  CTS_LATTICE_ESTIMATED,
  CTS_N_LATTICES,
} CtsLatticeKind;

typedef struct {
  guint32 cells; /* that it makes; with none, the rest means nothing */
  int octaves[2]; /* its level */
  int probes[2]; /* for each output sample */
  float shear; /* columns by which it slides for each output row */
  bool jitters[2]; /* too few for its level, so each moves at random */
  float saving_ns; /* by an estimate, against weighing taps */
} CtsLattice;

/* What the lattices of one source of a pass share. */
typedef struct {
  const CtsWarp *warp;
  const CtsPass *pass;
  const CtsSource *source;
  float finest[2]; /* the least spacing that a level resolves, in the source's
                      samples */
} CtsSurvey;

/* False if no tile of source @s can have a lattice. */
bool cts_survey_init (
    CtsSurvey *self, const CtsStep *step, const CtsPass *pass, int s);

/* For the tile whose first sample is @x, @y. */
void cts_survey_tile (
    const CtsSurvey *self, int x, int y, CtsLattice lattices[CTS_N_LATTICES]);

/* The picture's samples along axis @a of a level. */
int cts_survey_count_samples (const CtsSurvey *self, int a, int octave);

/* The least rectangle of a tile's samples that holds @cells. */
CTS_INLINE CtsRect
cts_cells_bound (guint32 cells)
{
  const guint columns =
      (guint8) (cells | cells >> 8 | cells >> 16 | cells >> 24);
  const int left = __builtin_ctz (columns),
            top = __builtin_ctz (cells) / CTS_CELLS_ACROSS;
  const int right = (int) g_bit_storage (columns),
            bottom = cts_div_up ((int) g_bit_storage (cells), CTS_CELLS_ACROSS);
  return (CtsRect){ left * CTS_CELL_WIDTH, top * CTS_CELL_HEIGHT,
    (right - left) * CTS_CELL_WIDTH, (bottom - top) * CTS_CELL_HEIGHT };
}

/* The samples of a tile's row @y that lie in @cells. */
CTS_INLINE guint64
cts_cells_in_row (guint32 cells, int y)
{
  guint64 samples = 0;
  cells >>= y / CTS_CELL_HEIGHT * CTS_CELLS_ACROSS;
  for (int i = 0; i < CTS_CELLS_ACROSS; i++)
    samples |= (guint64) (cells >> i & 1) * 0xff << i * CTS_CELL_WIDTH;
  return samples;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One row of a warp's tile, on its way from positions to pixels. */
#pragma once

#include "host/warp/bilinear8.h"
#include "host/kernel.h"
#include "plan/filter/footprint.h"

/* A tile's size. A set of a row's samples is the bits of a guint64. */
#define CTS_WARP_WIDTH 64
#define CTS_WARP_HEIGHT 16
/* The room for one component; the spare row holds the other lens's samples, and
 * keeps components off the same lines of the cache. */
#define CTS_WARP_AREA ((gsize) CTS_WARP_WIDTH * (CTS_WARP_HEIGHT + 1))

/* The greatest cross term of a cubic that is weighed to first order, as a share
 * of the lesser diagonal term. */
#define CTS_MAX_TILT .2f

typedef struct CtsPyramid CtsPyramid;

typedef enum {
  CTS_WARP_UNKNOWN,
  CTS_WARP_WITHIN, /* no position needs an address mode */
  CTS_WARP_BEYOND, /* no position is drawn */
} CtsWarpPlace;

/* Loops may work on the whole of each array, whatever the row's width. */
struct CtsWarpRow {
  /* The members of each sample's CtsPosition. Slopes may be stale where the
   * filter has no use for them. */
  _Alignas(CTS_CACHE_LINE_BYTES) float at[2][CTS_WARP_WIDTH];
  float jacobian[2][2][CTS_WARP_WIDTH];
  float edge[CTS_WARP_WIDTH];
  float other_lens[CTS_WARP_WIDTH]; /* stale but for two fisheyes */
  /* Each source's CtsSample. Components are CTS_WARP_AREA apart. */
  float coverage[CTS_N_SOURCES][CTS_WARP_WIDTH];
  float *values, *spare_values;
  guint64 rough; /* marks those that came from a pyramid, or from beyond.h */
  bool is_strict; /* none may */
  CtsWarpPlace tile_place;
  bool has_border; /* some edge or cover may be other than 1 */
  bool is_other_lens; /* these are the samples' second positions */

  const CtsStep *step;
  const CtsPass *pass;
  const CtsBilinear8 *bilinear8;
  CtsPyramid *const *pyramids; /* by source; NULL where there can be none */
  const CtsFrame *src;
  int x, y;
};

CTS_INLINE CtsPosition
cts_warp_row_get (const CtsWarpRow *row, int i)
{
  return (CtsPosition){
    .at = { row->at[0][i], row->at[1][i] },
    .jacobian = { { row->jacobian[0][0][i], row->jacobian[0][1][i] },
        { row->jacobian[1][0][i], row->jacobian[1][1][i] } },
    .coverage = row->edge[i],
  };
}

CTS_INLINE void
cts_warp_row_set (CtsWarpRow *row, int i, CtsPosition pos)
{
  CTS_UNROLL
  for (int a = 0; a < 2; a++) {
    row->at[a][i] = pos.at[a];
    row->jacobian[a][0][i] = pos.jacobian[a][0];
    row->jacobian[a][1][i] = pos.jacobian[a][1];
  }
  row->edge[i] = pos.coverage;
  row->other_lens[i] = pos.other_lens;
}

/* Those that lie within the pass. */
CTS_INLINE guint64
cts_warp_row_samples (const CtsWarpRow *row)
{
  return G_MAXUINT64 >> MAX (row->x + CTS_WARP_WIDTH - row->pass->width, 0);
}

/* Fills in @row's positions, and returns those of @wanted that are shown. */
guint64 cts_warp_locate_row (
    const CtsDsp *dsp, CtsWarpRow *row, guint64 wanted);

/* Filters source @s at the @wanted samples, by plan/filter/warp-sample.h. */
void cts_warp_sample (CtsWarpRow *row, int s, guint64 wanted);

/* Mixes the @wanted samples of @other into @row's, by its shares. */
void cts_warp_blend (CtsWarpRow *row, const CtsWarpRow *other, guint64 wanted);

/* The loops of host/dsp.h. */
void cts_warp_place_tile_avx2 (CtsWarpRow *row);
guint64 cts_warp_locate_avx2 (CtsWarpRow *row);
guint64 cts_warp_sample_avx2 (CtsWarpRow *row, int s, guint64 wanted);

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A warp's row as groups of eight samples. A lane that is not wanted may hold
 * NaN: it reads a safe place, and is not stored. */
#pragma once

#include "host/x86/simd-avx2.h"
#include "host/warp/row.h"

#define GROUPS (CTS_WARP_WIDTH / LANES)
#define ALL_LANES 0xffu

/* A number for each sample of a row. */
typedef union {
  float each[CTS_WARP_WIDTH];
  Floats groups[GROUPS];
} Numbers;

/* The rows or columns of a box in which each has one weight. */
typedef struct {
  Ints start;
  const Floats *weights;
  int n;
} Axis;

typedef struct Spans Spans;
typedef struct Work Work;

/* The loops that read taps, made for one packing. */
typedef struct {
  Floats (*sum_upright) (
      const Work *w, const Axis *columns, const Axis *rows, Floats out[4]);
  void (*add_spans) (const Work *w, Spans *spans);
} Loops;

/* One source of one row. */
struct Work {
  Reader readers[3];
  Numbers at[2], xx, yy, xy; /* footprints and their stretches */
  Numbers jacobian[2][2]; /* for `area` */
  /* Of fixed footprints: the first tap, and the weights along each axis, or
   * for `linear` by rows. */
  Ints start[2][GROUPS];
  Numbers weights[2][4];
  guint64 stretched, slight; /* the second, too little to show */
  CtsWarpRow *row;
  const CtsWarp *warp;
  const CtsSourceGrid *plane;
  float *values, *coverage;
  const Loops *loops;
  int count, n_readers;
};

CTS_INLINE void
store_lanes (float *out, guint lanes, Floats v)
{
  if (G_UNLIKELY (lanes != ALL_LANES))
    v = choose (mask_of (lanes), v, _mm256_loadu_ps (out));
  _mm256_storeu_ps (out, v);
}

/* Stores what reader @r gave for @lanes of group @g. */
CTS_INLINE void
store_sums (const Work *w, Packing packing, int r, gsize g, guint lanes,
    const Floats sums[4])
{
  float *out = w->values + r * CTS_WARP_AREA + g * LANES;
  CTS_UNROLL
  for (int c = 0; c < packing.count; c++)
    store_lanes (out + c * CTS_WARP_AREA, lanes, sums[c]);
}

CTS_INLINE void
store_coverage (const Work *w, gsize g, guint lanes, Floats coverage)
{
  store_lanes (w->coverage + g * LANES, lanes, coverage);
  w->row->has_border |= (bits_of (coverage != 1.f) & lanes) != 0;
}

/* The lanes whose @taps from @start are all in the picture. */
CTS_INLINE Ints
lanes_inside (
    const CtsSourceGrid *plane, const Ints start[2], int taps_x, int taps_y)
{
  return ((start[0] | start[1]) > -1) &
      (start[0] < plane->size[0] - taps_x + 1) &
      (start[1] < plane->size[1] - taps_y + 1);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel for convert steps that change no code: each byte of the output is
 * a byte of the input, or a constant. Between 4:2:2 and 4:2:0 in 8 bits, chroma
 * is first filtered along y, in fixed point. */
#pragma once

#include "host/kernel.h"

#define CTS_MOVE_WIDTH 2048
#define CTS_MOVE_HEIGHT 128

#define CTS_CHUNK_BYTES 16
#define CTS_MAX_LOADS 4

/* Sources are the input's planes, and this row of filtered chroma. */
#define CTS_FILTERED CTS_MAX_PLANES

/* In the row of a source, @offset + @step times the number of the unit. */
typedef struct {
  int source, step, offset;
} CtsBytePlace;

/* A byte is (what lies at @from & @keep) ^ @flip. */
typedef struct {
  CtsBytePlace from; /* unused where nothing is kept */
  guint8 keep, flip;
  int pixel; /* of its unit, without which it does not exist */
} CtsByteMove;

/* Makes a row out of units, which are its longest words. */
typedef struct {
  int unit_bytes, unit_pixels;
  CtsByteMove bytes[4];

  /* The same for a chunk of units at once. Each load gives the bytes that its
   * @picks name; those with the top bit set name none. */
  int chunk_units, n_loads;
  CtsBytePlace loads[CTS_MAX_LOADS];
  guint8 picks[CTS_MAX_LOADS][CTS_CHUNK_BYTES];
  guint8 keep[CTS_CHUNK_BYTES], flip[CTS_CHUNK_BYTES];
  int overreach; /* units past a chunk that its loads and its store touch */
} CtsShuffle;

/* Weights have this many bits after the point. */
#define CTS_MOVE_WEIGHT_BITS 14

typedef struct {
  CtsCpuKernel parent;
  int n_planes;
  CtsShuffle planes[CTS_MAX_PLANES];
  int sub_y[CTS_MAX_PLANES], rows[CTS_MAX_PLANES];

  int n_taps; /* 0 where chroma is not filtered */
  CtsShuffle widen; /* to pairs of signed 16 bits: 256 (code - 128) */
  gint16 weights[2][2][CTS_DOWN_TAPS]; /* by field and by the row's parity */
} CtsMover;

/* A thread's working memory. The padding spreads the ring over the cache. */
typedef struct {
  gint16 ring[CTS_DOWN_TAPS][CTS_MOVE_WIDTH + 3 * CTS_CACHE_LINE_BYTES / 2];
  guint8 filtered[CTS_MOVE_WIDTH];
} CtsMoveLines;

/* Returns whether the kernel can run @step. Leaves the parent alone. */
bool cts_mover_init (CtsMover *self, const CtsStep *step);

void cts_move_fill_c (const CtsCpuKernel *kernel, const CtsTile *tile);
void cts_move_fill_avx2 (const CtsCpuKernel *kernel, const CtsTile *tile);
void cts_move_fill_avx512 (const CtsCpuKernel *kernel, const CtsTile *tile);

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel for convert steps that change no code: each byte of the output is
 * a byte of the input, or a constant. Chroma of 8 bits may first be halved or
 * doubled along either axis, in fixed point. */
#pragma once

#include "host/kernel.h"

#define CTS_MOVE_WIDTH 2048
#define CTS_MOVE_HEIGHT 128

#define CTS_CHUNK_BYTES 16
#define CTS_MAX_LOADS 4

/* Sources are the input's planes, and from here on the filtered chroma. */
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

/* Those taps of a filter that have any weight. */
typedef struct {
  int count;
  int places[CTS_DOWN_TAPS]; /* from the filter's first */
  gint16 weights[CTS_DOWN_TAPS];
} CtsMoveTaps;

typedef enum {
  CTS_CHROMA_KEPT,
  CTS_CHROMA_HALVED,
  CTS_CHROMA_DOUBLED,
} CtsChromaChange;

typedef struct {
  CtsCpuKernel parent;
  int n_planes;
  CtsShuffle planes[CTS_MAX_PLANES];
  int sub_y[CTS_MAX_PLANES], rows[CTS_MAX_PLANES];

  bool filters;
  CtsChromaChange changes[2]; /* along x and y */
  CtsMoveTaps taps[2][2][2]; /* by axis, by field, and by the output's parity */
} CtsMover;

/* Samples on either side of a line, for the taps along x. */
#define CTS_MOVE_MARGIN 32

/* One component of a row of subsampled chroma, about 128, in fixed point. The
 * padding holds what whole vectors overrun, and spreads lines over the cache.
 */
typedef gint16 CtsMoveLine[CTS_MOVE_WIDTH / 2 + 7 * CTS_MOVE_MARGIN];

/* A thread's working memory. */
typedef struct {
  CtsMoveLine ring[CTS_DOWN_TAPS][2]; /* rows, of each component */
  CtsMoveLine phases[2][2]; /* each component's even and odd pixels */
  /* Pairs of both components, or if they are doubled along x, each apart. */
  CtsMoveLine filtered[2];
} CtsMoveLines;

/* Returns whether the kernel can run @step. Leaves the parent alone. */
bool cts_mover_init (CtsMover *self, const CtsStep *step);

void cts_move_fill_c (const CtsCpuKernel *kernel, const CtsTile *tile);
void cts_move_fill_avx2 (const CtsCpuKernel *kernel, const CtsTile *tile);
void cts_move_fill_avx512 (const CtsCpuKernel *kernel, const CtsTile *tile);

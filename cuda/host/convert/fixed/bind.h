/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes a row program ready for one tile: a list of calls for each stage, and
 * the order in which to ask for memory. */
#pragma once

#include "host/convert/fixed/loops.h"
#include "host/convert/fixed/program.h"
#include "host/kernel.h"

typedef struct {
  CtsCpuKernel parent;
  CtsPass pixels;
  CtsRowLoop loops[CTS_MAX_ROW_OPS][2][2]; /* each like a filter's taps */
  CtsRowProgram program;
} CtsFixedKernel;

/* Tiles and their margins start on whole units of every format, and on whole
 * periods of dither. Memory is quickest when they hold whole rows. */
#define CTS_WALK_STEP 48
#define CTS_WALK_MAX_WIDTH (88 * CTS_WALK_STEP)
#define CTS_WALK_MAX_PIXELS (CTS_WALK_MAX_WIDTH + 2 * CTS_WALK_STEP)

/* The bytes of a line with its margins. It has room on both sides. */
#define CTS_LINE_BYTES(width) \
  (2 * ((width) + 2 * CTS_WALK_STEP + CTS_TURN_LANES) + \
      2 * CTS_CACHE_LINE_BYTES)
#define CTS_N_LINES (CTS_LINE_RING - CTS_LINE_FIRST + CTS_DOWN_TAPS)
/* The most that a load reads of a row, which may have 8 bytes for a pixel. */
#define CTS_MAX_REACH (8 * (CTS_WALK_MAX_PIXELS + CTS_MAX_CHUNK_BYTES))

/* Memory is asked for this many rows of pixels at a time. */
#define CTS_WALK_PERIOD 2

typedef struct {
  CtsRowLoop loop;
  CtsRowArgs args;
  int turns, cost; /* of its loop, and roughly the instructions in each */
  guint8 *lines[CTS_DOWN_TAPS]; /* for a filter that does not read the ring */
  /* By load: the bytes that it reads of a row, and those from the first row's
   * to the end of the plane. */
  gssize reaches[CTS_MAX_LOADS], sizes[CTS_MAX_LOADS];
} CtsRowCall;

/* A thread's working memory. */
typedef struct {
  guint8 lines[CTS_N_LINES *
      (CTS_LINE_BYTES (CTS_WALK_MAX_WIDTH) + 2 * CTS_CACHE_LINE_BYTES)];
  guint8 last_rows[CTS_MAX_LOADS][CTS_MAX_REACH];
  CtsRowCall calls[2 * CTS_MAX_ROW_OPS];
  CtsPiece pieces[2 * CTS_WALK_PERIOD *
      (CTS_MAX_REACH / CTS_PIECE_BYTES + CTS_MAX_PLANES)];
} CtsWalkScratch;

typedef struct {
  CtsRowCall *first, *end;
  int halved; /* it has a row for every second one of the pixels */
  int safe_rows; /* in later ones, a load may pass the end of its plane */
} CtsStageCalls;

/* The tile's part of a plane. */
typedef struct {
  const guint8 *start;
  gssize stride;
  int bytes;
  CtsStage stage; /* the first that has a use for it */
  const guint8 *rows[CTS_WALK_PERIOD]; /* that are being asked for */
} CtsStream;

typedef struct {
  CtsWalkScratch *scratch;
  CtsStageCalls stages[CTS_N_STAGES];
  guint8 *ring[2 * CTS_DOWN_TAPS]; /* twice round */
  CtsRowCall *ring_writer, *ring_reader;
  CtsStream streams[CTS_LINE_FIRST];
  int n_streams, n_pieces;
} CtsBinding;

void cts_binding_init (
    CtsBinding *self, const CtsFixedKernel *kernel, const CtsTile *tile);

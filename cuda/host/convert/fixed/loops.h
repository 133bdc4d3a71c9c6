/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The loops of a row program's operations, for each instruction set. */
#pragma once

#include "host/convert/fixed/ahead.h"
#include "host/convert/fixed/op.h"
#include "host/dsp.h"

/* A turn of a filter's loop or a shuffle's makes this many vectors, and one of
 * a matrix's this many lanes. Lines must have room for whole turns. */
#define CTS_TURN_VECTORS 2
#define CTS_TURN_LANES 64

/* An operation in one tile. Lines have a stride of 0. */
typedef struct {
  const CtsRowOp *op;
  /* The bytes that a shuffle makes, and no more; otherwise a line's lanes. */
  gssize count;
  gssize pace; /* for each turn of the loop */
  guint8 *out[3]; /* its own, and then the lines of even and odd pixels */
  gssize out_stride;
  /* For a shuffle, which reads all the loads of whole vectors of chunks. */
  const guint8 *in[CTS_MAX_LOADS];
  gssize in_strides[CTS_MAX_LOADS];
  /* For a filter. */
  const CtsFixedTaps *taps;
  guint8 *const *lines; /* by a tap's place */
} CtsRowArgs;

typedef CtsAhead (*CtsRowLoop) (
    const CtsRowArgs *args, gssize row, CtsAhead ahead);

/* Defines one as @loop with constant arguments. */
#define CTS_ROW_LOOP(name, loop, ...) \
  static CtsAhead name (const CtsRowArgs *args, gssize row, CtsAhead ahead) \
  { \
    return loop (args, row, ahead, __VA_ARGS__); \
  }

struct CtsRowLoops {
  int chunk_bytes, vector_bytes;
  /* NULL if there is none. For a filter, it depends on which @taps too. */
  CtsRowLoop (*find) (const CtsRowOp *op, const CtsFixedTaps *taps);
};

extern const CtsRowLoops cts_row_loops_c, cts_row_loops_avx2;
extern const CtsRowLoops cts_row_loops_avx512; /* needs VBMI too */

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One operation of a row program: it makes a row of a line, or of a plane. */
#pragma once

#include "host/convert/fixed/shuffle.h"
#include "host/convert/fixed/taps.h"

/* The rows for which an operation runs, in the order in which they do. */
typedef enum {
  CTS_STAGE_IN, /* of the input's chroma */
  CTS_STAGE_OUT, /* of the output's */
  CTS_STAGE_PIXELS,
  CTS_N_STAGES,
} CtsStage;

/* Dither repeats after this many rows, and lanes of any line. */
#define CTS_DITHER_ROWS 8
#define CTS_DITHER_LANES 32

/* Takes a fine line to codes: what is over a lane's floor, shifted down. */
typedef struct {
  int shift, max;
  bool to_even; /* in a tie; otherwise upwards */
  guint16 floors[CTS_DITHER_ROWS][CTS_DITHER_LANES];
} CtsRounding;

typedef enum {
  CTS_ALONG_NONE, /* its one tap is the lane itself */
  CTS_ALONG_Y,
  CTS_ALONG_X_DOUBLING,
  CTS_ALONG_X_HALVING,
} CtsAlong;

typedef struct {
  CtsAlong along;
  CtsFixedTaps taps[2][2]; /* by field, and by the row's parity */
  /* It makes the odd pixels too. Each has the taps of the even one after it,
   * with the two weights of each term swapped. */
  bool mirrors;
  bool rounds; /* a quick filter does so to bytes, with no @rounding */
  CtsRounding rounding;
} CtsLineFilter;

/* One component, in floats: a row of a matrix, a clip, and the nearest whole
 * number to that times @scale, plus @zero. */
typedef struct {
  float row[4], lo, hi, scale;
  int zero;
} CtsRecoding;

/* In place. With one input, all lanes of a line are recoded alike. */
typedef struct {
  int n_in, n_out;
  int zeros[3]; /* of the input's components */
  CtsRecoding out[3];
  int n_dithered; /* the first of those */
  /* For the even lanes of the operation's line, and for the odd. */
  float dither[CTS_DITHER_ROWS][2][CTS_DITHER_LANES / 2];
} CtsLineMatrix;

typedef enum {
  CTS_ROW_SHUFFLE,
  CTS_ROW_FILTER,
  CTS_ROW_MATRIX,
} CtsRowOpKind;

typedef struct {
  CtsRowOpKind kind;
  CtsStage stage;
  CtsBuffer out;
  union {
    CtsShuffle shuffle;
    CtsLineFilter filter;
    CtsLineMatrix matrix;
  };
} CtsRowOp;

#define CTS_MAX_ROW_OPS 16

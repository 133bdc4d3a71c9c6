/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes a row out of the samples of other rows, a chunk of bytes at a time. It
 * unpacks, packs and moves every format. */
#pragma once

#include "host/convert/fixed/samples.h"

#define CTS_MAX_CHUNK_BYTES 64
#define CTS_MAX_LOADS 4
#define CTS_NO_PICK 0x80

/* Samples to be copied, or @constant where @from has none. */
typedef struct {
  CtsSamples from, to;
  guint constant;
} CtsMove;

/* How samples get to other bits of their bytes. */
typedef enum {
  CTS_SHUFFLE_BYTES, /* they need not, and fill them; it ignores @keep */
  CTS_SHUFFLE_BITS, /* they need not */
  CTS_SHUFFLE_UNPACKS, /* the result is multiplied, and then shifted down */
  CTS_SHUFFLE_PACKS, /* each load is multiplied */
} CtsShuffleKind;

typedef struct {
  CtsBuffer buffer;
  CtsUnit unit;
  int offset, step; /* in bytes: into a chunk's pixels, and to the next's */
  guint8 picks[CTS_MAX_CHUNK_BYTES]; /* for each byte of the result */
  guint16 factors[CTS_MAX_CHUNK_BYTES / 2];
} CtsLoad;

/* A chunk is (all that its loads pick & @keep) | @set. */
typedef struct {
  CtsShuffleKind kind;
  CtsUnit unit;
  int step; /* the bytes of a chunk that count */
  int n_loads;
  bool loads_halves; /* nothing is picked from the second half of any */
  CtsLoad loads[CTS_MAX_LOADS];
  guint16 factors[CTS_MAX_CHUNK_BYTES / 2];
  int shift;
  guint8 keep[CTS_MAX_CHUNK_BYTES], set[CTS_MAX_CHUNK_BYTES];
  /* The bits of a row's last unit that belong to no pixel. */
  guint8 beyond[CTS_MAX_UNIT_BYTES];
  bool ends_inside_unit;
} CtsShuffle;

/* One row of @buffer. */
typedef struct {
  CtsBuffer buffer;
  int width;
  guint16 spare; /* for each two bytes, in the bits that no sample has */
  const CtsMove *moves; /* of which only those into @buffer count */
  int n_moves;
} CtsShuffleRequest;

/* Whether each sample has the same bits of its bytes on both sides. */
bool cts_move_is_aligned (const CtsMove *self);

/* Fails if a chunk would take too many loads. */
bool cts_shuffle_init (
    CtsShuffle *self, const CtsShuffleRequest *request, int chunk_bytes);

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Asks for the next rows of both frames at an even pace, from inside every
 * loop. So memory is busy while lines are filtered, and no burst stalls them.
 */
#pragma once

#include "host/prefetch.h"

#define CTS_PACE_BITS 16
#define CTS_PIECE_BYTES (2 * CTS_CACHE_LINE_BYTES)

typedef struct {
  const guint8 *const *row;
  gsize offset;
} CtsPiece;

typedef struct {
  const CtsPiece *next;
  gssize debt; /* in pieces, with CTS_PACE_BITS after the point */
} CtsAhead;

/* Takes on a debt of @pace, and pays what is owed. */
CTS_INLINE CtsAhead
cts_ahead_advance (CtsAhead self, gssize pace)
{
  for (self.debt += pace; self.debt > 0; self.debt -= 1 << CTS_PACE_BITS) {
    CTS_UNROLL
    for (int i = 0; i < CTS_PIECE_BYTES; i += CTS_CACHE_LINE_BYTES)
      __builtin_prefetch (*self.next->row + self.next->offset + i);
    self.next++;
    /* Keeps the compiler from counting the turns first, which takes longer. */
    __asm__("" : "+r"(self.debt));
  }
  return self;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The step that fills in the rows that a field lacks. */
#pragma once

#include "plan/format.h"

#include <stdlib.h>

typedef struct {
  int row_bytes, rows;
  int first[2], last[2]; /* by parity: the field's rows that may be read */
} CtsFieldPlane;

typedef struct {
  CtsLanes lanes;
  uint32_t used; /* the bits of 4 bytes that are not spare */
  int n_planes;
  CtsFieldPlane planes[CTS_MAX_PLANES];
} CtsDeinterlace;

/* Each field's taps are centred on the missing row. */
#define CTS_FIELD_TAPS 5

CTS_INLINE int
cts_field_count_taps (int field)
{
  return field == CTS_SHOWN_FIELD ? 4 : (field % 2 ? CTS_FIELD_TAPS : 2);
}

/* The row of @field under @tap, for the @k'th missing row. */
CTS_INLINE int
cts_field_tap_row (
    const CtsFieldPlane *plane, int parity, int field, int k, int tap)
{
  const int own = parity ^ (field & 1);
  const int row = k + tap - (cts_field_count_taps (field) - 1) / 2 -
      (field % 2 ? 0 : parity);
  return MAX (MIN (row, plane->last[own]), plane->first[own]);
}

typedef struct {
  uint32_t at[CTS_N_FIELDS][CTS_FIELD_TAPS];
} CtsFieldWords;

#define BWDIF cts_bwdif
#define SAMPLES int
#define LEAST(a, b) MIN (a, b)
#define MOST(a, b) MAX (a, b)
#define GAP(a, b) abs ((a) - (b))
#define IF_ABOVE(a, b, then) ((a) > (b) ? (then) : 0)
#define WEIGH(fine, fine_weights, a, a_weight, b, b_weight) \
  (((((fine)[0] * (fine_weights)[0] + (fine)[1] * (fine_weights)[1] + \
         (fine)[2] * (fine_weights)[2]) >> \
        2) + \
       (a) * (a_weight) + (b) * (b_weight)) >> \
      13)
#include "plan/words/bwdif-tmpl.h"

/* The missing word, of @word_bytes. */
CTS_INLINE uint32_t
cts_deinterlace_word (
    const CtsFieldWords *words, int word_bytes, CtsLanes lanes, bool alone)
{
  const bool tens = lanes.bytes == 4;
  const int count = tens ? 4 : word_bytes / lanes.bytes;
  uint32_t word = 0;

  CTS_UNROLL
  for (int i = 0; i < count; i++) {
    const int shift = tens ? 10 * i : 8 * lanes.bytes * i + lanes.shift;
    const int bits = tens ? (i < 3 ? 10 : 2) : lanes.bits;
    const int max = (1 << bits) - 1;
    int at[CTS_N_FIELDS][CTS_FIELD_TAPS];

    CTS_UNROLL
    for (int f = 0; f < CTS_N_FIELDS; f++) {
      CTS_UNROLL
      for (int t = 0; t < CTS_FIELD_TAPS; t++)
        at[f][t] = (int) (words->at[f][t] >> shift) & max;
    }
    word |= (uint32_t) cts_bwdif (at, max, alone) << shift;
  }
  return word;
}

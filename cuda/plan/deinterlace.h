/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows that a field lacks, by the bwdif filter: a vertical interpolation,
 * held near the mean of the fields before and after where little moves. */
#pragma once

#include "plan/format.h"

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

CTS_INLINE int
cts_mini (int a, int b)
{
  return a < b ? a : b;
}

CTS_INLINE int
cts_maxi (int a, int b)
{
  return a > b ? a : b;
}

CTS_INLINE int
cts_gap (int a, int b)
{
  return cts_maxi (a, b) - cts_mini (a, b);
}

/* The missing sample, from those in @words that are @max wide at @shift. */
CTS_INLINE int
cts_bwdif (const CtsFieldWords *words, int shift, int max, bool alone)
{
#define AT(field, tap) ((int) (words->at[field][tap] >> shift) & max)
#define BOTH(tap) (AT (1, tap) + AT (3, tap))
  const int above = AT (2, 1), below = AT (2, 2);
  const int inner = above + below, outer = AT (2, 0) + AT (2, 3);
  const int spatial = 5077 * inner - 981 * outer;
  if (alone)
    return cts_mini (cts_maxi (spatial >> 13, 0), max);

  const int mean = BOTH (2) >> 1, change = cts_gap (AT (1, 2), AT (3, 2));
  const int motion =
      cts_maxi (change,
          cts_maxi (cts_gap (AT (0, 0), above) + cts_gap (AT (0, 1), below),
              cts_gap (AT (4, 0), above) + cts_gap (AT (4, 1), below))) >>
      1;

  /* A mean that would stand out from the rows around it is a comb. */
  const int over = (BOTH (1) >> 1) - above, under = (BOTH (3) >> 1) - below;
  const int peak =
      cts_mini (mean - cts_maxi (above, below), cts_maxi (over, under));
  const int trough =
      cts_maxi (mean - cts_mini (above, below), cts_mini (over, under));
  const int leeway = motion ? cts_maxi (motion, cts_maxi (peak, -trough)) : 0;

  const int detail = 5570 * BOTH (2) - 3801 * (BOTH (1) + BOTH (3)) +
      1016 * (BOTH (0) + BOTH (4));
  const int guess = cts_gap (above, below) > change
      ? (detail >> 2) + 4309 * inner - 213 * outer
      : spatial;
#undef BOTH
#undef AT
  return cts_mini (cts_maxi (guess >> 13, cts_maxi (mean - leeway, 0)),
      cts_mini (mean + leeway, max));
}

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
    word |= (uint32_t) cts_bwdif (words, shift, (1 << bits) - 1, alone)
        << shift;
  }
  return word;
}

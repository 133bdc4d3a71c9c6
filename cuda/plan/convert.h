/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A step in which no pixel moves. Chroma is doubled or halved along each axis,
 * so a few rows of weights serve the whole frame. */
#pragma once

#include "plan/portable.h"

/* Pixel 2k + p weighs the input's chroma from k + p - 3 on. */
#define CTS_UP_TAPS 6
/* The output's chroma sample k weighs the pixels from 2k - 5 on. After colour
 * operations, only the middle CTS_SHORT_DOWN_TAPS have any weight. */
#define CTS_DOWN_TAPS 12
#define CTS_SHORT_DOWN_TAPS 4

/* From @lo to before @hi, among the stored samples. */
typedef struct {
  int lo, hi;
} CtsRange;

typedef struct {
  /* By field; x has only the first. */
  float up[2][2][CTS_UP_TAPS], down[2][CTS_DOWN_TAPS];
  CtsRange pixels, chroma; /* the input's picture, to which taps clamp */
  CtsRange shown[2]; /* by pass; the rest is border */
} CtsConvertAxis;

typedef struct {
  CtsConvertAxis axes[2];
  int n_fields; /* whose rows are interleaved; each is filtered by itself */
  bool reads_chroma;
  /* Both sides are subsampled, and chroma goes from one to the other without
   * being brought to the pixels. */
  bool keeps_chroma;
  bool has_bars; /* something is not shown */
} CtsConvert;

/* The nearest row to @field's @i that is in @range, counted in that field. */
CTS_INLINE int
cts_field_clamp (const CtsConvert *convert, int field, CtsRange range, int i)
{
  const int shift = convert->n_fields - 1;
  const int lo = (range.lo + shift - field) >> shift;
  const int last = ((range.hi + shift - field) >> shift) - 1;
  return MAX (MIN (i, last), lo);
}

/* The same row among those stored. A picture of one row serves both fields. */
CTS_INLINE int
cts_field_row (const CtsConvert *convert, int field, CtsRange range, int i)
{
  const int row =
      cts_field_clamp (convert, field, range, i) * convert->n_fields + field;
  return MIN (row, range.hi - 1);
}

CTS_INLINE bool
cts_range_holds (CtsRange range, int i)
{
  return i >= range.lo && i < range.hi;
}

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
  /* By field, the first and last of its rows of pixels, and of chroma. */
  CtsRange rows[2][2];
  bool reads_chroma;
  /* Both sides are subsampled, and chroma goes from one to the other without
   * being brought to the pixels. */
  bool keeps_chroma;
  bool has_bars; /* something is not shown */
} CtsConvert;

/* The stored row that is nearest to @field's @i. @s is 1 for the input's
 * chroma, and 0 for its pixels. */
CTS_INLINE int
cts_field_row (const CtsConvert *convert, int field, int s, int i)
{
  const CtsRange rows = convert->rows[field][s];
  return cts_clampi (i * convert->n_fields + field, rows.lo, rows.hi - 1);
}

/* The same for pixels, counted in the field. */
CTS_INLINE int
cts_field_clamp (const CtsConvert *convert, int field, int i)
{
  return cts_field_row (convert, field, 0, i) >> (convert->n_fields - 1);
}

CTS_INLINE bool
cts_range_holds (CtsRange range, int i)
{
  return i >= range.lo && i < range.hi;
}

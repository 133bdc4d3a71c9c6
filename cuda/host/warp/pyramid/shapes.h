/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A row's footprints, on their way from the source to taps on a level. Loops
 * over them are left to the compiler's vectoriser. */
#pragma once

#include "host/warp/pyramid/loops.h"

/* Samples are made in such groups, whose largest sets the cost. */
#define GROUP 8
#define WHOLE_GROUP 0xff
#define FIRST_IN_GROUPS (G_MAXUINT64 / WHOLE_GROUP)

/* For each sample of a row, with room for find_runs(). */
typedef float Numbers[CTS_WARP_WIDTH + GROUP];
typedef int Integers[CTS_WARP_WIDTH + GROUP];

/* A tap at offset d has the place e in its kernel, where d = axes e. */
typedef struct {
  /* Among the source's samples, and later the root's, whose centres are at
   * whole numbers. */
  Numbers at[2];
  Numbers axes[2][2]; /* S, or for `area` J */
  Numbers
      exact_ns; /* what its own taps would cost, or 0 if it must have them */
  Integers octave, depth, key;

  /* On the root. Its rows are those that the kernel's longer axis crosses. */
  Numbers slide; /* the columns by which the kernel's middle moves in a row */
  Numbers across[2],
      down[2]; /* how e moves by a column, and along that middle */
  Numbers units[2]; /* the columns and rows in which e moves by 1 */
  Numbers boxes[2]; /* along each axis, `area` is these two convolved */
} Shapes;

/* A sample's taps on its level. Row k has @size[0] of them, from the first
 * column at or after @left + k @slide. */
typedef struct {
  Numbers left, slide, e[2]; /* the last is at @left, in the first row */
  Numbers down[2];
  Integers top, size[2];
  /* Each component of e weighs what it lacks of @ends, up to @caps, in `area`.
   */
  Numbers ends[2], caps[2];
  Numbers taps_ns;
} Windows;

/* Where the windows lie among a component's samples. */
typedef struct {
  Integers start, stride, period; /* the first is of the window's top row */
} Places;

/* A bit for each of @flags, which are 0 or 1. */
CTS_INLINE guint64
pack_flags (const Integers flags)
{
  guint32 halves[2] = { 0 };
  CTS_NO_UNROLL
  for (int i = 0; i < 32; i++) {
    halves[0] |= (guint32) flags[i] << i;
    halves[1] |= (guint32) flags[32 + i] << i;
  }
  return (guint64) halves[1] << 32 | halves[0];
}

/* Neighbours mostly share their @values. So what depends on those is looked up
 * only at the samples of this set, and written to GROUP from each. */
CTS_INLINE guint64
find_runs (const Integers values)
{
  Integers differs;
  differs[0] = 1;
  for (int i = 1; i < CTS_WARP_WIDTH; i++)
    differs[i] = values[i] != values[i - 1];
  return pack_flags (differs) | FIRST_IN_GROUPS;
}

/* The columns of sample @i's taps, with one to spare for rounding. */
CTS_INLINE CtsRange
find_columns (const Windows *windows, int i)
{
  const float first = windows->left[i];
  const float last =
      first + windows->slide[i] * (float) (windows->size[1][i] - 1);
  return (CtsRange){ (int) floorf (cts_minf (first, last)),
    (int) ceilf (cts_maxf (first, last)) + windows->size[0][i] + 1 };
}

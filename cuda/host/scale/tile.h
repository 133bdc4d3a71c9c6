/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel that filters one axis and then the other, from weight tables.
 *
 * There is one filter loop, which sums whole lines. Along y the lines are rows.
 * Along x they are columns, CTS_BLOCK rows tall, and the loop can write its
 * result transposed, which turns either into the other:
 *
 *   y first:  rows -y-> columns -x-> sums
 *   x first:  rows ---> columns -x-> narrow rows -y-> sums
 *
 * Here x and y are the input's. A transposed step's sums are turned last.
 */
#pragma once

#include "host/kernel.h"

/* The buffer for unpacked rows has at least this room, for copies of rows. */
#define CTS_ROW_COPY_BYTES ((gsize) 256 << 10)

/* Wider tiles are stored in parts. */
#define CTS_STORED_WIDTH (24 * CTS_BLOCK)
G_STATIC_ASSERT (CTS_STORED_WIDTH <= CTS_MAX_STORE_WIDTH);

/* An axis that only shifts, by part of a sample: output o weighs the samples
 * from o + @first on, clamped to @picture. */
typedef struct {
  CtsRange outputs; /* for which that holds; empty for other axes */
  CtsRange picture;
  int first;
  float weights[CTS_SLIDE_TAPS];
} CtsSlide;

typedef struct {
  const CtsComponent *components;
  int first, count; /* components */
  CtsTapGroups x, y;
  CtsElement element; /* float where the planes must be unpacked first */
  gboolean fixed_point; /* where it is read from its planes */
  CtsQ14Weights x_q14, y_q14;
  CtsSlide slide; /* along x */
  int piece_width;
} CtsGroupedSource;

typedef struct {
  CtsCpuKernel parent;
  int size[2]; /* of a tile, along the input's x and y */
  gboolean x_first;
  CtsGroupedSource sources[CTS_N_SOURCES];
  gsize columns_at, unpacked_at, narrow_at,
      turned_at; /* in the scratch memory */
} CtsSeparable;

CTS_INLINE int
cts_round_up (int n, int step)
{
  return cts_div_up (n, step) * step;
}

/* The elements in a word of @component, for a source read from its planes. */
CTS_INLINE int
cts_elements_per_word (const CtsGroupedSource *source, CtsComponent component)
{
  return component.word_bytes / (source->element == CTS_ELEMENT_U8 ? 1 : 2);
}

void cts_separable_fill (const CtsCpuKernel *kernel, const CtsTile *tile);

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One source's picture in floats, weighed by alpha. Base 0 is the frame, and
 * base 1 a reduced copy. Each of the others halves the one before. The address
 * modes apply to each, so a base stands for an endless picture. */
#pragma once

#include "host/dsp.h"

/* Rows that are made together, and rows that are weighed together. */
#define CTS_BASE_BAND 8
#define CTS_BASE_ROWS 4

/* Of the filter that halves, in the samples that it makes. */
#define CTS_LOWPASS_RADIUS 4

/* Along one axis, sample i weighs @n_taps of its parent's from starts[i]. */
typedef struct {
  int *starts;
  float *weights; /* see cts_base_weights() */
  int n_taps;
} CtsBaseAxis;

typedef struct CtsBase CtsBase;
struct CtsBase {
  const CtsStep *step;
  const CtsBase *parent;
  int first, count; /* the source's components */
  /* Its scale and offset apply to positions among the source's samples. */
  CtsSourceGrid grid;
  float *samples; /* by row, and then by component; NULL for the frame's own */

  CtsBaseAxis axes[2];
  int *columns; /* folded by the address mode, from the first start on */
  int n_columns;
};

/* A windowed sinc. It passes up to 0.3 cycles a sample, and from 0.7 leaves
 * under -50 dB. */
float cts_lowpass (float x);

/* How far apart, along axis @a, the details that a footprint with these @axes
 * can tell apart may lie. */
CTS_INLINE float
cts_find_detail (const float axes[2][2], int a)
{
  const float *other = axes[!a];
  return fabsf (axes[0][0] * axes[1][1] - axes[0][1] * axes[1][0]) /
      cts_sqrt (other[0] * other[0] + other[1] * other[1] + 1e-12f);
}

/* Sets out a base of source @s: base 0 with no @parent, and otherwise one whose
 * samples are at most @spacings of the source's apart. */
void cts_base_init (CtsBase *self, const CtsStep *step, const CtsPass *pass,
    int s, const CtsBase *parent, const float spacings[2]);
/* Returns false when memory runs out. */
bool cts_base_alloc (CtsBase *self);
void cts_base_clear (CtsBase *self);

/* Row @y of the endless picture, one component after another. It may be put in
 * @room, which holds a row. */
const float *cts_base_read (const CtsBase *self, const CtsDsp *dsp,
    const CtsFrame *src, int y, float *room);

/* Those of sample @i. CTS_BASE_ROWS zeros lie before and after them. */
CTS_INLINE float *
cts_base_weights (const CtsBaseAxis *axis, int i)
{
  return axis->weights + CTS_BASE_ROWS +
      (gsize) i * (axis->n_taps + CTS_BASE_ROWS);
}

CTS_INLINE gsize
cts_base_count_in_row (const CtsBase *self)
{
  return (gsize) self->grid.size[0] * self->count;
}

/* The floats that making a band needs. */
CTS_INLINE gsize
cts_base_count_scratch (const CtsBase *self)
{
  return (CTS_BASE_BAND + CTS_BASE_ROWS) *
      cts_base_count_in_row (self->parent) +
      (gsize) CTS_BASE_BAND * self->n_columns;
}

/* Where tap @i lies along axis @a. Levels are not read near a border, so there
 * it may clamp. */
CTS_INLINE int
cts_base_fold (const CtsBase *self, int a, int i)
{
  const int folded = cts_source_fold (&self->step->warp, &self->grid, a, i);
  return folded < 0 ? cts_clampi (i, 0, self->grid.size[a] - 1) : folded;
}

/* The samples after which it repeats along axis @a, or 0. */
CTS_INLINE int
cts_base_period (const CtsBase *self, int a)
{
  const CtsAddress address = self->step->warp.address[a];
  return cts_source_period (&self->grid, a) *
      (address == CTS_ADDRESS_MIRROR ? 2 : address == CTS_ADDRESS_WRAP);
}

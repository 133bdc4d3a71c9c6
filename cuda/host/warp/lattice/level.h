/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One level of a source's pyramid: a copy in floats, weighed by alpha and
 * low-passed with Lanczos. It is oversampled and sharpened for bilinear probes.
 */
#pragma once

#include "host/dsp.h"

/* Rows that are made together. */
#define CTS_LEVEL_BAND 8
/* Source rows that are weighed together. */
#define CTS_LEVEL_ROWS 4

/* Along one axis, sample i weighs @n_taps samples from starts[i]. */
typedef struct {
  int *starts;
  float *weights; /* see cts_level_weights() */
  int n_taps;
} CtsLevelAxis;

struct CtsLevel {
  const CtsStep *step;
  const CtsLevel *parent; /* NULL: it is made from the frame */
  int first, count; /* the source's components */
  /* Its own samples, and those that it is made from. A margin holds what the
   * address mode puts beyond the picture. */
  CtsSourceGrid grid, from;
  int texel_floats;
  float *samples;

  CtsLevelAxis axes[2];
  int *columns; /* folded by the address mode, from the first start on */
  int n_columns;
};

/* A sample's components, and a spare one after 3. */
CTS_INLINE int
cts_level_count_texel_floats (const CtsSource *source)
{
  return source->count + (source->count == 3);
}

/* The samples along axis @a of the picture, to resolve ones @spacing apart. */
int cts_level_count_samples (const CtsSourceGrid *plane, int a, float spacing);

/* Of source @s, with @size samples of the picture. NULL when memory runs out.
 */
CtsLevel *cts_level_new (const CtsStep *step, const CtsPass *pass, int s,
    const CtsLevel *parent, const int size[2]);
void cts_level_free (CtsLevel *self);

/* Those of sample @i. CTS_LEVEL_ROWS zeros lie before and after them. */
CTS_INLINE float *
cts_level_weights (const CtsLevelAxis *axis, int i)
{
  return axis->weights + CTS_LEVEL_ROWS +
      (gsize) i * (axis->n_taps + CTS_LEVEL_ROWS);
}

/* The room that making a band needs. */
gsize cts_level_count_scratch (const CtsLevel *self);

/* Of one row of what it is made from. */
CTS_INLINE gsize
cts_level_count_floats (const CtsLevel *self)
{
  return (gsize) self->from.size[0] *
      (self->parent ? self->texel_floats : self->count);
}

CTS_INLINE float *
cts_level_row (const CtsLevel *self, int y)
{
  return self->samples + (gsize) y * self->grid.size[0] * self->texel_floats;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Asks for a rectangle of a plane a little at a time, from a loop that only
 * computes. A long burst would stall just as the loads themselves do. */
#pragma once

#include "plan/portable.h"

#define CTS_CACHE_LINE_BYTES 64

/* All zeros is an empty one. */
typedef struct {
  const guint8 *row;
  gsize stride_bytes;
  int row_bytes, n_rows;
  int done; /* bytes of @row */
} CtsPrefetch;

/* The words of @component in a rectangle of its samples. */
CTS_INLINE CtsPrefetch
cts_prefetch_of (const CtsFrame *frame, CtsComponent component, gsize x,
    gsize y, int width, int height)
{
  const gsize stride = frame->stride_bytes[component.plane];
  return (CtsPrefetch){ frame->data[component.plane] + y * stride +
        x * component.word_bytes,
    stride, width * component.word_bytes, height, 0 };
}

/* The lines to ask for each time, so that @n_times are enough. */
CTS_INLINE int
cts_prefetch_share (const CtsPrefetch *self, int n_times)
{
  return cts_div_up (
      self->n_rows * cts_div_up (self->row_bytes, CTS_CACHE_LINE_BYTES),
      MAX (n_times, 1));
}

CTS_INLINE void
cts_prefetch_lines (CtsPrefetch *self, int n_lines)
{
  for (int i = 0; i < n_lines && self->n_rows > 0; i++) {
    __builtin_prefetch (self->row + self->done, 0, 2);
    self->done += CTS_CACHE_LINE_BYTES;
    if (self->done >= self->row_bytes && --self->n_rows) {
      self->row += self->stride_bytes;
      self->done = 0;
    }
  }
}

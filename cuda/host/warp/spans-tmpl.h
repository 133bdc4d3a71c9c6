/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sums taps that each have a weight of their own. They are weighed and folded
 * into a list that suits any packing, and then read together. */
#pragma once

#include "host/warp/fold-tmpl.h"

#define MAX_SPAN 64
#define MAX_LISTED (2 * MAX_SPAN)

/* 2x2 taps that share one weight. */
#define SQUARE 0

/* Neighbours in a row of the picture, which has room to read whole runs. */
typedef struct {
  Ints x, y;
  const Floats *weights;
  int n; /* or SQUARE */
} Span;

struct Spans {
  Span spans[MAX_LISTED];
  Floats weights[MAX_LISTED];
  Floats sums[4], total, lost; /* the last is the border's part of the total */
  Folder folders[2];
  int n_spans, n_weights;
};

/* The words that are read for @n taps. */
CTS_INLINE int
count_read (int n)
{
  return n == 1 ? 1 : round_to_runs (n);
}

/* Adds the listed taps to the sums. */
CTS_INLINE void
add_spans (const Work *w, Packing packing, Spans *self)
{
  for (int r = 0; r < w->n_readers; r++) {
    const Reader *reader = &w->readers[r];
    Floats sums[4] = { 0 };
    for (int i = 0; i < self->n_spans; i++) {
      const Span *span = &self->spans[i];
      guint64 at[LANES];
      Floats line[4] = { 0 };
      Loaded loaded;
      reader_find (reader, packing, span->x, span->y, at);
      if (span->n == 1) {
        load_taps (reader, packing, at, 0, 1, &loaded);
        add_tap (reader, packing, &loaded, 0, span->weights[0], line);
      } else if (span->n == SQUARE) {
        CTS_UNROLL
        for (int y = 0; y < 2; y++) {
          /* Four bytes are quicker to load than two. */
          load_taps (reader, packing, at, y * reader->stride_bytes,
              packing.word_bytes == 1 ? RUN : 2, &loaded);
          add_tap (reader, packing, &loaded, 0, span->weights[0], line);
          add_tap (reader, packing, &loaded, 1, span->weights[0], line);
        }
      } else {
        add_line (reader, packing, at, 0, span->weights, span->n, line);
      }
      CTS_UNROLL
      for (int c = 0; c < packing.count; c++)
        sums[c] += line[c];
    }
    CTS_UNROLL
    for (int c = 0; c < packing.count; c++)
      self->sums[r + c] += sums[c];
  }
}

CTS_INLINE void
spans_init (Spans *self, const Work *w)
{
  self->n_spans = self->n_weights = 0;
  self->total = self->lost = (Floats){ 0 };
  for (int c = 0; c < 4; c++)
    self->sums[c] = (Floats){ 0 };
  for (int a = 0; a < 2; a++)
    self->folders[a] = folder_of (w, a);
}

CTS_INLINE void
spans_flush (Spans *self, const Work *w)
{
  w->loops->add_spans (w, self);
  self->n_spans = self->n_weights = 0;
}

/* Room for the weights of @n taps, up to MAX_SPAN. */
CTS_INLINE Floats *
spans_reserve (Spans *self, const Work *w, int n)
{
  if (self->n_weights + n > MAX_LISTED)
    spans_flush (self, w);
  self->n_weights += n;
  return self->weights + self->n_weights - n;
}

CTS_INLINE void
spans_list (Spans *self, Ints x, Ints y, const Floats *weights, int n)
{
  self->spans[self->n_spans++] = (Span){ x, y, weights, n };
}

/* The same for a folded @x and @y, which may be border. */
CTS_INLINE void
spans_list_folded (Spans *self, Ints x, Ints y, Floats *weights, int n)
{
  const Ints is_border = (x | y) < 0;
  const bool has_border = bits_of (is_border) != 0;
  for (int k = 0; has_border && k < n; k++) {
    self->lost += keep (is_border, weights[k]);
    weights[k] = keep (~is_border, weights[k]);
  }
  spans_list (self, x & ~is_border, y & ~is_border, weights, n);
}

/* Lists @n taps from @x in the folded row @y, if they stay neighbours. */
CTS_INLINE bool
spans_try (Spans *self, Ints x, Ints y, Floats *weights, int n)
{
  const int last = count_read (n) - 1;
  const bool is_inside =
      !bits_of ((x < 0) | (x >= self->folders[0].size - last));
  const Ints first = is_inside ? x : fold (&self->folders[0], x);
  if (!is_inside &&
      bits_of (
          (first < 0) | (fold (&self->folders[0], x + last) != first + last)))
    return false;
  spans_list_folded (self, first, y, weights, n);
  return true;
}

/* Lists @n taps from @x, @y, wherever the address modes or a pole put them.
 * Only a run that an edge cuts is taken apart. */
CTS_INLINE void
spans_fold (Spans *self, const Work *w, Ints x, Ints y, Floats *weights, int n)
{
  if (w->warp->sphere)
    x += lanes_past_pole (w->plane, y) & self->folders[0].size / 2;
  y = fold (&self->folders[1], y);
  if (n > RUN && spans_try (self, x, y, weights, n))
    return;
  for (int from = 0; from < n; from += RUN) {
    const int to = MIN (from + RUN, n);
    if (spans_try (self, x + from, y, weights + from, to - from))
      continue;
    for (int k = from; k < to; k++)
      spans_list_folded (
          self, fold (&self->folders[0], x + k), y, weights + k, 1);
  }
}

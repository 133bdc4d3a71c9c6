/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An upright box that meets an edge. Its weights are folded instead of its
 * taps, which leaves boxes inside the picture: one, or up to four where it
 * wraps. */
#pragma once

#include "host/warp/fold-tmpl.h"
#include "host/warp/upright-tmpl.h"

/* One axis of a box, folded. */
typedef struct {
  Floats weights[2][MAX_TAPS];
  Axis windows[2];
  Floats total, coverage; /* of the weights, and the picture's share of that */
  int n_windows;
} Windows;

/* Gives the next window the taps at @places that are less than @room from the
 * first, and takes them out. Returns whether any are left. */
CTS_INLINE bool
open_window (Windows *self, const Axis *axis, Ints *places, int room, int size)
{
  Floats *weights = self->weights[self->n_windows];
  __m256i start = _mm256_set1_epi32 (size - room);
  Ints last = { 0 }, left = { 0 };
  for (int k = 0; k < axis->n; k++)
    start = _mm256_min_epu32 (start, (__m256i) places[k]);
  memset (weights, 0, room * sizeof *weights);

  for (int k = 0; k < axis->n; k++) {
    const Ints offset = places[k] - (Ints) start;
    const Ints takes = (places[k] >= 0) & (offset < room);
    const Ints index = offset & takes;
    const Floats weight = keep (takes, axis->weights[k]);
    places[k] |= takes;
    left |= ~places[k];
    last = (Ints) _mm256_max_epi32 ((__m256i) last, (__m256i) index);
    for (int l = 0; bits_of (takes) && l < LANES; l++)
      weights[index[l]][l] += weight[l];
  }
  self->windows[self->n_windows++] =
      (Axis){ (Ints) start, weights, highest_lane (last) + 1 };
  return bits_of (left) != 0;
}

/* Rows are read in whole runs, so the picture must be that wide. */
CTS_INLINE void
fold_axis (Windows *self, const Work *w, int a, const Axis *axis, guint lanes)
{
  const int size = w->plane->size[a];
  const int room = a ? MIN (axis->n, size) : round_to_runs (axis->n);
  self->total = sum_of (axis->weights, axis->n);
  self->coverage = _mm256_set1_ps (1.f);
  self->windows[0] = *axis;
  self->n_windows = 1;
  if (!bits_of ((axis->start < 0) | (axis->start > size - MAX (room, axis->n))))
    return;

  const Folder folder = folder_of (w, a);
  const Ints unwanted = ~mask_of (lanes);
  Ints places[MAX_TAPS];
  Floats covered = { 0 };
  for (int k = 0; k < axis->n; k++) {
    places[k] = fold (&folder, axis->start + k) | unwanted;
    covered += keep (places[k] >= 0, axis->weights[k]);
  }
  self->coverage = covered / self->total;
  self->n_windows = 0;
  if (open_window (self, axis, places, room, size))
    open_window (self, axis, places, room, size);
}

/* Whether sum_windows() can do @box, and it has enough taps to gain by that. */
CTS_INLINE bool
suits_windows (const Work *w, const Box *box)
{
  return box->taps[0] * box->taps[1] > RUN &&
      round_to_runs (box->taps[0]) <= w->plane->size[0] &&
      !(w->warp->sphere &&
          bits_of ((box->start[1] < 0) |
              (box->start[1] > w->plane->size[1] - box->taps[1])));
}

/* Adds each component to @sums, and returns the sum of the weights. */
static Floats
sum_windows (const Work *w, const Axis axes[2], guint lanes, Floats sums[4],
    Floats *coverage)
{
  Windows folded[2];
  for (int a = 0; a < 2; a++)
    fold_axis (&folded[a], w, a, &axes[a], lanes);
  Floats summed = { 0 };
  for (int y = 0; y < folded[1].n_windows; y++)
    for (int x = 0; x < folded[0].n_windows; x++)
      summed += w->loops->sum_upright (
          w, &folded[0].windows[x], &folded[1].windows[y], sums);

  /* Rounded weights have a sum of their own, which keeps flat areas exact. */
  const Floats total = folded[0].total * folded[1].total;
  *coverage = folded[0].coverage * folded[1].coverage;
  return choose (*coverage > .01f, summed / *coverage, total);
}

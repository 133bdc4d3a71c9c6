/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the address modes put a tap, for each lane. */
#pragma once

#include "host/warp/lanes.h"

/* One axis of a source. Loops keep a copy, which stays in registers. */
typedef struct {
  CtsAddress address;
  int margin, size;
  int period; /* of `wrap` or `mirror` */
  float frequency;
} Folder;

CTS_INLINE Folder
folder_of (const Work *w, int a)
{
  const CtsAddress address = w->warp->address[a];
  const int size = cts_source_period (w->plane, a);
  const int period = address == CTS_ADDRESS_WRAP ? size : 2 * size;
  return (Folder){ address, w->plane->margin[a], size, period,
    1.f / (float) period };
}

/* Takes @places back by whole periods, to about the first. */
CTS_INLINE Ints
drop_periods (const Folder *self, Ints places)
{
  return places -
      self->period *
      ints_of (_mm256_floor_ps (floats_of (places) * self->frequency));
}

/* cts_source_fold() for each lane. */
CTS_INLINE Ints
fold (const Folder *self, Ints places)
{
  const int n = self->size, period = self->period;
  if (self->address == CTS_ADDRESS_BORDER)
    return places | (places >= n);
  if (!cts_address_repeats (self->address))
    return (Ints) _mm256_min_epi32 (
        _mm256_max_epi32 ((__m256i) places, _mm256_setzero_si256 ()),
        _mm256_set1_epi32 (n - 1));

  places = drop_periods (self, places - self->margin);
  places += (period & (places < 0)) - (period & (places >= period));
  return self->margin +
      (Ints) _mm256_min_epi32 (
          (__m256i) places, (__m256i) (2 * n - 1 - places));
}

/* The lanes whose @rows of a sphere lie over a pole, and so half a turn round.
 */
CTS_INLINE Ints
lanes_past_pole (const CtsSourceGrid *plane, Ints rows)
{
  const Floats turns =
      (floats_of (rows - plane->margin[1]) + .5f) / (float) plane->size[1];
  return -(ints_of (_mm256_floor_ps (turns)) & 1);
}

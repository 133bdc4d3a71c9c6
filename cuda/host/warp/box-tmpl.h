/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which taps a group of samples takes, and how they are weighed. Every lane
 * takes as many as the widest needs; its kernel is zero at the spare ones. */
#pragma once

#include "host/warp/fetcher.h"
#include "host/warp/lanes.h"

/* The most rows or columns that have weights of their own. */
#define MAX_TAPS 256
#define MAX_TILTED_TAPS 64
/* A cross term under this share of the lesser diagonal term is rounding error.
 */
#define ROUNDING_LEAN 1e-4f

typedef enum {
  UPRIGHT, /* one weight for each row and column */
  TILTED, /* three, to first order in the stretch's cross term */
  LEANING,
  AREA,
} Weighing;

/* A tap at offset d from the centre weighs k(e.x) k(e.y), with e = S^-1 d. */
typedef struct {
  Ints start[2];
  Floats first_d[2], xx, yy, xy; /* the first tap's d, and S^-1 */
  int taps[2];
  bool is_single[2]; /* all the taps along that axis are one sample */
  bool folds;
  Weighing weighing;
} Box;

/* As in sample-scalar.c, a cross term is dropped or approximated only inside
 * the picture; at its edges, only one that is rounding error. */
CTS_INLINE Ints
lanes_at_edge (const Work *w, int g, const Floats size[2])
{
  Ints at_edge = { 0 };
  for (int a = 0; a < 2; a++) {
    const Floats reach = w->warp->radius *
        _mm256_max_ps (CTS_TRIM * size[a], _mm256_set1_ps (1.f));
    const Floats start =
        _mm256_floor_ps (w->at[a].groups[g] - .5f - reach) + 1.f;
    at_edge |= (start < 0.f) |
        (start + 2.f * _mm256_ceil_ps (reach) > (float) w->plane->size[a]);
  }
  return at_edge;
}

/* The quickest way that serves all of @lanes. */
CTS_INLINE Weighing
choose_weighing (const Work *w, int g, guint lanes, const Floats size[2])
{
  const Floats lean = magnitude (w->xy.groups[g]);
  const Floats least = _mm256_min_ps (size[0], size[1]);
  const Floats reach = w->warp->radius * _mm256_max_ps (size[0], size[1]);
  const guint leaning = lanes & bits_of (lean > ROUNDING_LEAN * least);
  if (!leaning)
    return UPRIGHT;
  if (leaning &
      bits_of (lanes_at_edge (w, g, size) | (lean > CTS_MAX_TILT * least)))
    return LEANING;
  if (!(lanes & bits_of (lean > CTS_MAX_SHEAR * least)))
    return UPRIGHT;
  return w->warp->radius == 2.f &&
          !(lanes & bits_of (2.f * reach > MAX_TILTED_TAPS - 2.f))
      ? TILTED
      : LEANING;
}

CTS_INLINE Floats
area_reach (const Work *w, int g, int a)
{
  return .5f *
      (magnitude (w->jacobian[a][0].groups[g]) +
          magnitude (w->jacobian[a][1].groups[g]) + 1.f);
}

/* Both find how far the taps lie along each axis, and return the lanes that
 * have few enough, and for `area` some. */

CTS_INLINE Ints
reach_areas (Box *box, const Work *w, int g, Floats reach[2])
{
  Floats j[2][2];
  for (int a = 0; a < 2; a++) {
    for (int b = 0; b < 2; b++)
      j[a][b] = w->jacobian[a][b].groups[g];
    reach[a] = area_reach (w, g, a);
  }
  box->weighing = AREA;
  box->xx = box->yy = box->xy = (Floats){ 0 };
  return (4.f * reach[0] * reach[1] <= CTS_MAX_EXACT_TAPS) &
      (magnitude (j[0][0] * j[1][1] - j[0][1] * j[1][0]) >=
          1e-3f * (reach[0] + reach[1]));
}

CTS_INLINE Ints
reach_kernels (Box *box, const Work *w, int g, guint lanes, Floats reach[2])
{
  const float radius = w->warp->radius;
  Floats size[2] = { _mm256_set1_ps (1.f), _mm256_set1_ps (1.f) },
         cross = { 0 };

  box->weighing = UPRIGHT;
  if (w->stretched >> g * LANES & lanes) {
    size[0] = w->xx.groups[g];
    size[1] = w->yy.groups[g];
    box->weighing = choose_weighing (w, g, lanes, size);
    if (box->weighing != UPRIGHT)
      cross = w->xy.groups[g];
  }
  const Floats area = size[0] * size[1] - cross * cross, scale = 1.f / area;
  box->xx = size[1] * scale;
  box->yy = size[0] * scale;
  box->xy = -cross * scale;
  const Floats corners = magnitude (cross) * (float) (box->weighing == LEANING);
  for (int a = 0; a < 2; a++)
    reach[a] = radius * (size[a] + corners);
  return 4.f * radius * radius *
      _mm256_max_ps (area, size[0] + size[1] - 1.f) <=
      CTS_MAX_EXACT_TAPS;
}

/* Returns those of @lanes that the box is for. Of the others, @beyond have
 * only border under them, and the rest have too many taps. */
CTS_INLINE guint
box_init (Box *box, const Work *w, int g, guint lanes, guint *beyond)
{
  const CtsFilter filter = w->warp->filter;
  Floats reach[2], first[2], taps[2];
  Ints is_outside[2];
  const Ints fits = filter == CTS_FILTER_AREA
      ? reach_areas (box, w, g, reach)
      : reach_kernels (box, w, g, lanes, reach);

  *beyond = 0;
  for (int a = 0; a < 2; a++) {
    const Floats at = w->at[a].groups[g];
    const float size = (float) w->plane->size[a];
    if (filter == CTS_FILTER_POINT) {
      first[a] = _mm256_floor_ps (at);
      taps[a] = _mm256_set1_ps (1.f);
    } else {
      first[a] = _mm256_floor_ps (at + .5f - reach[a]);
      taps[a] = _mm256_ceil_ps (at - .5f - first[a] + reach[a]);
    }
    box->first_d[a] = first[a] + .5f - at;
    is_outside[a] = (first[a] + taps[a] <= 0.f) | (first[a] >= size);
    if (w->warp->address[a] == CTS_ADDRESS_BORDER)
      *beyond |= lanes & bits_of (is_outside[a]);
    if (w->warp->address[a] != CTS_ADDRESS_CLAMP)
      is_outside[a] = (Ints){ 0 };
  }
  lanes &= bits_of (fits & (taps[0] + taps[1] <= 2.f * CTS_MAX_EXACT_TAPS)) &
      ~*beyond;
  if (!lanes)
    return 0;

  /* Beyond a clamping edge, all the taps along that axis are one sample. */
  const Ints mask = mask_of (lanes);
  if (!(lanes & ~bits_of (is_outside[0] & is_outside[1])))
    box->weighing = UPRIGHT;
  for (int a = 0; a < 2; a++) {
    box->is_single[a] = filter == CTS_FILTER_POINT ||
        (box->weighing == UPRIGHT && !(lanes & ~bits_of (is_outside[a])));
    if (box->is_single[a])
      box->first_d[a] = (Floats){ 0 };
    box->start[a] = ints_of (first[a]) & mask;
    box->taps[a] =
        box->is_single[a] ? 1 : highest_lane (ints_of (taps[a]) & mask);
  }
  if (box->weighing == UPRIGHT && MAX (box->taps[0], box->taps[1]) > MAX_TAPS)
    box->weighing = LEANING;
  /* Where rows take only some of the taps, any of them may start a run. */
  const int width = box->weighing == LEANING || box->weighing == AREA
      ? box->taps[0] + RUN - 1
      : round_to_runs (box->taps[0]);
  box->folds = (lanes &
                   ~bits_of (lanes_inside (
                       w->plane, box->start, width, box->taps[1]))) != 0;
  return lanes;
}

/* The taps of each row that hold a parallelogram. They slide along with its
 * narrower pair of sides. */
typedef struct {
  Floats slide, lead, last;
  int taps;
} Outline;

/* For the taps where both components of @axes d are within their @limits. */
CTS_INLINE Outline
outline_of (
    const Box *box, guint lanes, Floats axes[2][2], const Floats limits[2])
{
  const Ints mask = mask_of (lanes);
  const Ints is_first =
      magnitude (axes[0][0]) * limits[1] >= magnitude (axes[1][0]) * limits[0];
  const Floats size = 1.f / choose (is_first, axes[0][0], axes[1][0]);
  const Floats reach =
      choose (is_first, limits[0], limits[1]) * magnitude (size);
  const Floats span =
      _mm256_min_ps (2.f * reach, _mm256_set1_ps ((float) box->taps[0]));
  const int taps = highest_lane (ints_of (_mm256_ceil_ps (span)) & mask);
  return (Outline){ -choose (is_first, axes[0][1], axes[1][1]) * size,
    reach + box->first_d[0],
    keep (mask, _mm256_set1_ps ((float) (box->taps[0] - taps))), taps };
}

/* How many of the box's taps the row at @dy skips. */
CTS_INLINE Floats
outline_skip (const Outline *self, Floats dy)
{
  return _mm256_min_ps (
      above_zero (_mm256_ceil_ps (self->slide * dy - self->lead)), self->last);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the samples of a row whose taps cross a cube's seam. */
#pragma once

#include "host/warp/box-tmpl.h"
#include "plan/filter/faces.h"

/* How far the taps of group @g lie along axis @a, and a little more. It is
 * over 1, so a face that holds the taps is the sample's own. */
CTS_INLINE Floats
reach_along (const Work *w, int g, int a)
{
  const Numbers *size = a ? &w->yy : &w->xx;
  Floats reach = _mm256_set1_ps (w->warp->radius);
  if (w->warp->filter == CTS_FILTER_AREA)
    reach = area_reach (w, g, a);
  else if (w->stretched)
    reach *= size->groups[g] + magnitude (w->xy.groups[g]);
  return _mm256_max_ps (reach, _mm256_set1_ps (1.f)) + .02f;
}

static guint64
find_seams (const Work *w, guint64 wanted)
{
  CtsFace face = { .first = { CTS_MAX_SIDE } };
  guint64 crossing = 0;

  for (int g = 0; g < GROUPS; g++) {
    const Floats reach[2] = { reach_along (w, g, 0), reach_along (w, g, 1) };
    /* Neighbours mostly share a face. */
    guint rest = wanted >> g * LANES & ALL_LANES, own = 0;
    while (true) {
      guint held = ALL_LANES;
      for (int a = 0; a < 2; a++) {
        const Floats at = w->at[a].groups[g];
        held &= bits_of ((at - reach[a] >= (float) face.first[a] - .5f) &
            (at + reach[a] <= (float) face.last[a] + 1.5f));
      }
      crossing |= (guint64) (own & ~held) << g * LANES;
      rest &= ~(held | own);
      if (!rest)
        break;
      const int l = __builtin_ctz (rest), i = g * LANES + l;
      const float at[2] = { w->at[0].each[i], w->at[1].each[i] };
      face = cts_face_at (w->warp, w->plane, at);
      own = 1u << l;
    }
  }
  return crossing;
}

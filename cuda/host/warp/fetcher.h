/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* plan/filter/warp-sample.h, with its reads done by the software texture unit.
 */
#pragma once

#include "host/pixel/hardware-bilinear.h"

/* Each component's plane, up to the picture's far corner. */
typedef struct {
  CtsTexture textures[4];
} CtsFetcher;

CTS_INLINE void
cts_fetch (const CtsFetcher *fetcher, int first, int count, int x, int y,
    float pixel[4])
{
  CTS_UNROLL
  for (int c = first; c < first + count; c++)
    pixel[c] = cts_component_value (fetcher->textures[c].component,
        cts_texture_word (&fetcher->textures[c], x, y));
}

typedef struct {
  int x[4], y[4];
} CtsQuad;

CTS_INLINE void
cts_ask_taps (const CtsFetcher *fetcher, int first, int count, const int x[4],
    const int y[4], CtsQuad *asked)
{
  *asked = (CtsQuad){ { x[0], x[1], x[2], x[3] }, { y[0], y[1], y[2], y[3] } };
}

CTS_INLINE void
cts_ask_quad (const CtsFetcher *fetcher, int first, int count, float u, float v,
    CtsQuad *asked)
{
  const int x = (int) u, y = (int) v;
  *asked = (CtsQuad){ { x - 1, x, x - 1, x }, { y - 1, y - 1, y, y } };
}

CTS_INLINE void
cts_take_quad (const CtsFetcher *fetcher, int first, int count,
    const CtsQuad *asked, float quad[2][2][4])
{
  CTS_UNROLL
  for (int k = 0; k < 4; k++)
    cts_fetch (
        fetcher, first, count, asked->x[k], asked->y[k], quad[k / 2][k % 2]);
}

CTS_INLINE void
cts_fetch_linear (const CtsFetcher *fetcher, int first, int count, float u,
    float v, float pixel[4])
{
  const int x = cts_texture_fixed (u), y = cts_texture_fixed (v);
  for (int c = first; c < first + count; c++) {
    const CtsTexture *texture = &fetcher->textures[c];
    pixel[c] = (float) cts_texture_bilinear (texture, x, y) /
        (float) cts_texture_gain (texture->component);
  }
}

#include "plan/filter/warp-sample.h"

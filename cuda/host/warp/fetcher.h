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

CTS_INLINE void
cts_fetch_quad (const CtsFetcher *fetcher, int first, int count, float u,
    float v, float quad[2][2][4])
{
  const int x = (int) u - 1, y = (int) v - 1;
  CTS_UNROLL
  for (int k = 0; k < 4; k++)
    cts_fetch (fetcher, first, count, x + k % 2, y + k / 2, quad[k / 2][k % 2]);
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

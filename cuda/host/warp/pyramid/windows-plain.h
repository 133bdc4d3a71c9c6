/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sums the taps of a row's windows, on any processor. */
#pragma once

#include "host/warp/pyramid/shapes.h"

/* What component @k of e weighs in sample @i. */
CTS_INLINE float
weigh (CtsFilter filter, const Windows *windows, int k, int i, float e)
{
  if (filter != CTS_FILTER_AREA)
    return cts_filter_kernel (filter, e);
  return cts_clampf (windows->ends[k][i] - fabsf (e), 0.f, windows->caps[k][i]);
}

CTS_INLINE float
sum_window (CtsFilter filter, const CtsLevels *levels, const Shapes *shapes,
    const Windows *windows, const Places *places, int i, float sums[4])
{
  const int n = windows->size[0][i], period = places->period[i];
  const float across[2] = { shapes->across[0][i], shapes->across[1][i] };
  float total = 0.f;

  for (int y = 0; y < windows->size[1][i]; y++) {
    const float left = windows->left[i] + windows->slide[i] * (float) y;
    const int x = (int) ceilf (left);
    const gint16 *taps = levels->samples + places->start[i] +
        (gssize) y * places->stride[i] + (period ? cts_mod (x, period) : x);
    float e[2], weights[CTS_LEVEL_COLUMNS];

    for (int k = 0; k < 2; k++)
      e[k] = windows->e[k][i] + windows->down[k][i] * (float) y +
          across[k] * ((float) x - left);
    for (int k = 0; k < n; k++)
      weights[k] = weigh (filter, windows, 0, i, e[0] + across[0] * (float) k) *
          weigh (filter, windows, 1, i, e[1] + across[1] * (float) k);
    for (int k = 0; k < n; k++) {
      total += weights[k];
      for (int c = 0; c < levels->source->count; c++)
        sums[c] += weights[k] * (float) taps[c * levels->component_stride + k];
    }
  }
  return total;
}

static void
sum_windows (const CtsLevels *levels, const Shapes *shapes,
    const Windows *windows, const Places *places, guint64 wanted, float *values)
{
  for (; wanted; wanted &= wanted - 1) {
    const int i = __builtin_ctzll (wanted);
    float sums[4] = { 0 };
    const float total = sum_window (
        levels->warp->filter, levels, shapes, windows, places, i, sums);

    for (int c = 0; c < levels->source->count; c++)
      values[c * CTS_WARP_AREA + i] =
          levels->zeros[c] + levels->steps[c] * sums[c] / total;
  }
}

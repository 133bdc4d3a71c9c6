/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The slide of host/dsp.h, left to the compiler's vectoriser. */
#pragma once

#include <string.h>

#include "host/dsp.h"

static void
slide (const float *in, const float *shared, int width, float *out)
{
  const gsize count = (width + CTS_SLIDE_STEP - 1) & -CTS_SLIDE_STEP;
  float weights[CTS_SLIDE_TAPS];
  memcpy (weights, shared, sizeof weights);

  CTS_INDEPENDENT
  for (gsize x = 0; x < count; x++) {
    float sum = 0.f;
    CTS_UNROLL
    for (int t = 0; t < CTS_SLIDE_TAPS; t++)
      sum += weights[t] * in[x + t];
    out[x] = sum;
  }
}

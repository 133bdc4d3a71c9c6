/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What decides between a pyramid and a sample's own taps, in nanoseconds of one
 * core with AVX2. Only the ratios matter. */
#pragma once

#include "host/warp/fetcher.h"
#include "host/warp/row.h"

/* For each output sample: choosing a level, and a window before its taps. */
#define CTS_CHOOSE_NS 6
#define CTS_WINDOW_NS 11.f

/* For each sample of a component. */
#define CTS_HALVE_NS .4
#define CTS_COPY_NS .6 /* to a root */
#define CTS_READ_NS .4 /* from a base, for a root */
#define CTS_REDUCE_NS 2. /* of the frame, for all the bases */

/* These are for one output sample, of @count components. */

/* @lean is the cross term's share of the lesser diagonal term. */
CTS_INLINE float
cts_estimate_taps_ns (float taps, float lean, float count)
{
  const float reading = count < 4.f ? .06f * count : .3f;
  const float weighing = lean > CTS_MAX_TILT ? .9f : .4f;
  return 12.f + taps * (reading + (lean > CTS_MAX_SHEAR ? weighing : 0.f));
}

CTS_INLINE float
cts_estimate_scatter_ns (float count)
{
  return CTS_SCATTER * CTS_SCATTER * (2.f + .3f * count);
}

CTS_INLINE float
cts_estimate_window_ns (float taps, bool leans, float count)
{
  return taps * (.04f * count + (leans ? .15f : .02f));
}

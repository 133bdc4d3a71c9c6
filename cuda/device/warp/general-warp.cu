/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The warp kernel for any step. */
#include "device/warp/filter.cuh"

bool
cts_general_warp_prepare (const CtsKernel *, const CtsStep *step,
    const CtsCapabilities *, CtsPrepared *prepared)
{
  prepared->launch = launch_warp<Filtered<CTS_FILTER_AUTO>, CTS_READS_ANY>;
  Queue::prepare (step, prepared);
  return step->kind == CTS_STEP_WARP;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The warp kernels for cubics and `linear`, which read 2x2 words at a time. */
#include "device/warp/filter.cuh"

bool
cts_warp_cubic_prepare (const CtsKernel *, const CtsStep *step,
    const CtsCapabilities *, CtsPrepared *prepared)
{
  if (step->in.format->components[0].bits == 8)
    prepared->launch =
        find_warp_launcher<Filtered<CTS_FILTER_CUBIC, true>> (step);
  else if (step->reads == CTS_READS_PER_PLANE)
    prepared->launch =
        launch_warp<Filtered<CTS_FILTER_CUBIC>, CTS_READS_PER_PLANE>;
  Queue::prepare (step, prepared);
  return step->kind == CTS_STEP_WARP && is_cubic (step->filter) &&
      prepared->gathers && prepared->launch && !step->color.float_bits;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The warp kernels for cubics and `linear`, which read 2x2 words at a time. */
#include "device/warp/filter.cuh"

bool
cts_warp_cubic_prepare (const CtsKernel *, const CtsStep *step,
    const CtsCapabilities *, CtsPrepared *prepared)
{
  const CtsComponent first = step->in.format->components[0];
  if (first.word_bytes == 3)
    prepared->launch =
        launch_warp<Filtered<CTS_FILTER_CUBIC, true, true>, CTS_READS_PACKED_3>;
  else if (first.bits == 8 &&
      (first.word_bytes == 1 || step->reads == CTS_READS_PACKED_3 ||
          step->reads == CTS_READS_PACKED_4))
    prepared->launch =
        find_warp_launcher<Filtered<CTS_FILTER_CUBIC, true>> (step);
  else if (step->reads == CTS_READS_PER_PLANE)
    prepared->launch =
        launch_warp<Filtered<CTS_FILTER_CUBIC>, CTS_READS_PER_PLANE>;
  else if (step->reads == CTS_READS_SPLIT)
    prepared->launch = launch_warp<Filtered<CTS_FILTER_CUBIC>, CTS_READS_SPLIT>;
  Queue::prepare (step, prepared);
  return step->kind == CTS_STEP_WARP && is_cubic (step->filter) &&
      prepared->gathers && prepared->launch && !step->color.float_bits;
}

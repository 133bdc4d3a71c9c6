/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The warp kernels for the default filter, which read 2x2 words at a time. */
#include "device/filtered.cuh"

static bool
has_bytes (const CtsPlan *plan)
{
  return plan->in.format->fields[0].bits == 8;
}

bool
cts_warp_cubic_accepts (const CtsPlan *plan)
{
  const Sources sources = sources_of (plan);
  return plan->choices.filter == CTS_FILTER_CUBIC &&
      (has_bytes (plan) ? sources != Sources::ANY : sources == Sources::APART);
}

cudaError_t
cts_warp_cubic_launch (const CtsLaunch *launch)
{
  if (has_bytes (launch->plan))
    return launch_warp_by_sources<Filtered<CTS_FILTER_CUBIC, true>> (launch);
  return launch_warp<Filtered<CTS_FILTER_CUBIC>, Sources::APART> (
      launch, "deep");
}

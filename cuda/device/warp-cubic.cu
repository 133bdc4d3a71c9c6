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

static __global__ void
probe_gather (cudaTextureObject_t texture, uint4 *words)
{
  *words = gather_words (texture, 0, 0);
}

cudaError_t
cts_gather_probe_launch (
    cudaTextureObject_t texture, guint32 words[4], cudaStream_t stream)
{
  void *arguments[] = { &texture, &words };
  return cudaLaunchKernel (
      (const void *) probe_gather, 1, 1, arguments, 0, stream);
}

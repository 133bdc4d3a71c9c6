/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filtering warp kernel's instances for components of 8 bits. */
#include "device/warp/filter/kernel.cuh"

warp_filter::Kernel
warp_filter::find_for_bytes (const CtsStep *step)
{
  const CtsComponent first = step->in.format->components[0];
  if (first.bits != 8 || step->color.float_bits)
    return nullptr;
  if (first.word_bytes == 3)
    return kernel<Words::TRIPLES, CTS_READS_PACKED_3>;
  if (step->reads == CTS_READS_PACKED_3)
    return kernel<Words::BYTES, CTS_READS_PACKED_3>;
  if (step->reads == CTS_READS_PACKED_4)
    return kernel<Words::BYTES, CTS_READS_PACKED_4>;
  return first.word_bytes == 1 && !step->color.has_alpha
      ? kernel<Words::BYTES, CTS_READS_SPLIT>
      : nullptr;
}

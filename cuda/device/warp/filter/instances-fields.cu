/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filtering warp kernel's instances for deeper components, and floats. */
#include "device/warp/filter/kernel.cuh"

warp_filter::Kernel
warp_filter::find_for_fields (const CtsStep *step)
{
  if (step->in.format->components[0].word_bytes == 3)
    return nullptr;
  return step->color.has_alpha ? kernel<Words::FIELDS, CTS_READS_PACKED_4>
                               : kernel<Words::FIELDS, CTS_READS_SPLIT>;
}

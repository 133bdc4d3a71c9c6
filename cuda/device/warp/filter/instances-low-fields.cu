/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filtering warp kernel's instance for components that each take one
 * operation to unpack, as those in 16 bits do. */
#include "device/warp/filter/kernel.cuh"

warp_filter::Kernel
warp_filter::find_for_low_fields (const CtsStep *step)
{
  const CtsComponent *components = step->in.format->components;
  auto end_of = [&] (
                    int c) { return components[c].shift + components[c].bits; };
  const bool shares = step->color.has_chroma &&
      cts_components_share_words (components[1], components[2]);

  return !step->color.has_alpha && !step->color.float_bits &&
          components[0].word_bytes <= 2 &&
          !cts_component_is_float (components[0]) && end_of (1) <= 24 &&
          (!shares || end_of (2) == 8 * components[2].word_bytes)
      ? kernel<Words::LOW_FIELDS, CTS_READS_SPLIT>
      : nullptr;
}

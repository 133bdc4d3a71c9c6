/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The banded kernel's instances for steps whose passes read all components,
 * from 8 bits to 8. */
#include "device/banded/kernel.cuh"

banded::Instances
banded::joint_bytes ()
{
  static const Instance all[] = {
    instance<Input<Samples::BYTES, 4, 3>, true> (), /* RGBx */
    instance<Input<Samples::BYTES, 3, 3>, true> (), /* RGB */
    instance<Input<Samples::BYTES, 1, 1, 2, 2>, true> (), /* NV12 */
    instance<Input<Samples::BYTES, 1, 1, 1, 1>, true> (), /* I420, RGBP */
    instance<Input<Samples::BYTES, 2, 1, 4, 2>, true> (), /* YUY2 */
  };
  return { all, G_N_ELEMENTS (all) };
}

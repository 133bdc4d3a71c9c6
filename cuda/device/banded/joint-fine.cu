/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The banded kernel's instances for steps whose passes read all components, and
 * need more than 8 bits. */
#include "device/banded/kernel.cuh"

banded::Instances
banded::joint_fine ()
{
  static const Instance all[] = {
    instance<Input<Samples::PREMULTIPLIED, 4, 4>, true> (), /* RGBA */
    instance<Input<Samples::PREMULTIPLIED_TEN, 4, 4>, true> (), /* RGB10A2_LE */
    instance<Input<Samples::FINE_BYTES, 4, 3>, true> (), /* RGBx */
    instance<Input<Samples::FINE_BYTES, 3, 3>, true> (), /* RGB */
    instance<Input<Samples::FINE_BYTES, 1, 1, 2, 2>, true> (), /* NV12 */
    instance<Input<Samples::FINE_BYTES, 1, 1, 1, 1>, true> (), /* I420, RGBP */
    instance<Input<Samples::FINE_BYTES, 2, 1, 4, 2>, true> (), /* YUY2 */
    instance<Input<Samples::TEN_BITS, 4, 3>, true> (), /* RGB10A2_LE */
    instance<Input<Samples::TEN_BITS, 2, 1, 4, 2>, true> (), /* P010 */
    instance<Input<Samples::TEN_BITS, 2, 1, 2, 1>, true> (), /* I420_10LE */
    instance<Input<Samples::WORDS, 2, 1, 4, 2>, true> (), /* P016 */
    instance<Input<Samples::WORDS, 2, 1, 2, 1>, true> (), /* I420_12LE */
  };
  return { all, G_N_ELEMENTS (all) };
}

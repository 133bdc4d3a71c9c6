/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The banded kernel's instances for steps that keep luma and chroma apart, and
 * need more than 8 bits. */
#include "device/banded/kernel.cuh"

banded::Instances
banded::per_plane_fine ()
{
  static const Instance all[] = {
    instance<Input<Samples::FINE_BYTES, 1, 1, 2, 2>, false> (), /* NV12 */
    instance<Input<Samples::FINE_BYTES, 1, 1, 1, 1>, false> (), /* I420 */
    instance<Input<Samples::FINE_BYTES, 2, 1, 4, 2>, false> (), /* YUY2 */
    instance<Input<Samples::TEN_BITS, 2, 1, 4, 2>, false> (), /* P010 */
    instance<Input<Samples::TEN_BITS, 2, 1, 2, 1>, false> (), /* I420_10LE */
    instance<Input<Samples::WORDS, 2, 1, 4, 2>, false> (), /* P016 */
    instance<Input<Samples::WORDS, 2, 1, 2, 1>, false> (), /* I420_12LE */
  };
  return { all, G_N_ELEMENTS (all) };
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The banded kernel's instances for steps that keep luma and chroma apart, from
 * 8 bits to 8. */
#include "device/banded/kernel.cuh"

banded::Instances
banded::per_plane_bytes ()
{
  static const Instance all[] = {
    instance<Input<Samples::BYTES, 1, 1, 2, 2>, false> (), /* NV12 */
    instance<Input<Samples::BYTES, 1, 1, 1, 1>, false> (), /* I420, GRAY8 */
    instance<Input<Samples::BYTES, 2, 1, 4, 2>, false> (), /* YUY2 */
  };
  return { all, G_N_ELEMENTS (all) };
}

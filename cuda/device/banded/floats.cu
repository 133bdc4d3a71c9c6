/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The banded kernel's instances for linear light in floats. */
#include "device/banded/kernel.cuh"

banded::Instances
banded::per_plane_floats ()
{
  static const Instance it =
      instance<Input<Samples::FLOATS, 4, 1, 4, 1>, false> ();
  return { &it, 1 };
}

banded::Instances
banded::joint_floats ()
{
  static const Instance it = instance<Input<Samples::FLOATS, 4, 4>, true> ();
  return { &it, 1 };
}
